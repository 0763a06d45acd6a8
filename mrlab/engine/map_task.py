"""A map task: read, map, partition, sort, combine, spill, merge."""

from collections.abc import Iterable
from typing import Any

from mrlab import config, counters
from mrlab.engine.attempt import Attempt, attempting
from mrlab.engine.combine import Combiner
from mrlab.engine.focus import map_tap
from mrlab.engine.merge import intermediate_passes, merge, unmerged
from mrlab.engine.partition import Partitioner
from mrlab.engine.plan import MapTask, TaskResult
from mrlab.engine.reading import RecordReader
from mrlab.engine.segments import Chunk, Segment, empty_segment, write_segment
from mrlab.engine.sort_buffer import SortBuffer, Sorted
from mrlab.engine.step import Step
from mrlab.formats.splits import Split
from mrlab.formats.store import BlockFile
from mrlab.trace import Merge, Spill
from mrlab.writables.keys import KeyTypes


def run_map(task: MapTask) -> TaskResult:
    """Turn one split into a sorted segment for each reducer, or, without reducers, a part."""
    with attempting(task) as attempt:
        key_types = KeyTypes() if task.plan.reducers else None
        code = task.split.input.mapper or task.plan.mapper
        mapper = Step("mapper", code, attempt.context("mapper"), key_types)
        if key_types is None:
            _map_only(attempt, task.split, mapper)
        else:
            _MapOutput(attempt, mapper, key_types).collect(task.split)
        attempt.count(counters.MAP_INPUT_RECORDS, mapper.calls)
        attempt.count(counters.MAP_OUTPUT_RECORDS, mapper.emitted)
    return attempt.result


def _map_only(attempt: Attempt, split: Split, mapper: Step) -> None:
    """With no reducers there is nothing to sort for: pairs go straight to the output."""
    part = attempt.new_part()
    tap = map_tap(attempt, mapper, None)
    with RecordReader(attempt, split, mapper, tap) as reader:
        for batch in mapper.run(reader.records()):
            part.write(batch.keys, batch.values, batch.size)
    tap.finish()
    attempt.result.part = part.close()


class _MapOutput:
    def __init__(self, attempt: Attempt, mapper: Step, key_types: KeyTypes) -> None:
        self.attempt, self.plan = attempt, attempt.plan
        self.mapper, self.key_types = mapper, key_types
        self.partitioner = Partitioner(self.plan, mapper)
        self.tap = map_tap(attempt, mapper, self.partitioner)
        self.factor = attempt.conf.get_int(config.SORT_FACTOR, least=2)
        self.spills: list[dict[int, Segment]] = []  # each by partition

    def collect(self, split: Split) -> None:
        buffer, result = SortBuffer(self.plan, self.partitioner), self.attempt.result
        with RecordReader(self.attempt, split, self.mapper, self.tap) as reader:
            for bufferful in buffer.fill(self.mapper.run(reader.records())):
                self.spill(bufferful)
                del bufferful  # or it would stay in memory while the buffer fills again
        self.tap.finish()
        result.segments = self.final_segments()
        result.key_examples = list(self.key_types.examples.values())
        self.attempt.count(counters.MAP_OUTPUT_BYTES, self.mapper.emitted_bytes)
        written = sum(segment.size for segment in result.segments.values())
        empty = (self.plan.reducers - len(result.segments)) * empty_segment(self.plan.conf).size
        self.attempt.count(counters.MATERIALIZED_BYTES, written + empty)

    def spill(self, bufferful: Sorted) -> None:
        """Combine each partition of a sorted buffer, and write it out."""
        number, file = len(self.spills), self.attempt.new_file()
        passes = self.plan.schedule.passes(self.attempt.id.number, number)
        segments = {}
        for partition, chunk in bufferful.partitions.items():
            self.tap.sorted(chunk, number, partition)
            segments[partition] = self.write([chunk], file, passes, number, partition)
        self.spills.append(segments)
        written = sum(segment.records for segment in segments.values())
        self.attempt.count(counters.SPILLED_RECORDS, written)
        self.tap.events.append(
            Spill(self.attempt.id, number, bufferful.records, bufferful.bytes, written)
        )

    def final_segments(self) -> dict[int, Segment]:
        """One segment per partition with pairs: those of the only spill, or the spills merged."""
        if len(self.spills) <= 1:
            final = self.spills[0] if self.spills else {}
        else:
            file, partitions = self.attempt.new_file(), sorted(set().union(*self.spills))
            final = {partition: self.merged(partition, file) for partition in partitions}
            if not any(segment.pieces for segment in final.values()):
                for spill in self.spills:
                    next(iter(spill.values())).delete()
        return {partition: segment for partition, segment in final.items() if segment.records}

    def merged(self, partition: int, file: BlockFile) -> Segment:
        conf, task, events = self.attempt.conf, self.attempt.id, self.tap.events
        segments = [spill[partition] for spill in self.spills if partition in spill]
        runs = sum(segment.records > 0 for segment in segments)
        # Hadoop's extra passes change only a counter, so we count them and merge just once.
        for width, records in intermediate_passes(segments, self.factor):
            self.attempt.count(counters.SPILLED_RECORDS, records)
            events.append(Merge(task, partition, width, records, final=False))
            runs -= width - 1
        worthwhile = len(self.spills) >= conf.get_int(config.MIN_SPILLS)
        passes = int(worthwhile and self.plan.schedule.passes(task.number, len(self.spills)) > 0)
        if (passes and self.plan.combiner) or self.attempt.codec:
            segment = self.write(merge(segments, self.plan.ordering), file, passes, None, partition)
        else:  # merging would change no size, and the reduce task merges anyway
            segment = unmerged(segments, self.plan.ordering)
        self.attempt.count(counters.SPILLED_RECORDS, segment.records)
        events.append(Merge(task, partition, runs, segment.records, final=True))
        return segment

    def write(
        self,
        chunks: Iterable[Chunk],
        file: BlockFile,
        passes: int,
        spill: int | None,
        partition: int,
    ) -> Segment:
        for repeat in range(passes if self.plan.combiner else 0):
            place = {"spill": spill, "partition": partition, "repeat": repeat}
            combiner = Combiner(self.attempt, self.mapper, self.key_types, self.tap, **place)
            chunks = combiner.combine(chunks)
        sample: list[Any] = []
        segment = write_segment(self.tap.sampled(chunks, sample), file, self.attempt.codec)
        segment.sample = sample
        return segment
