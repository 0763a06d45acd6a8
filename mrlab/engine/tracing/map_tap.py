"""Traces a map task: its first records, the first that emit, and then the keys that they gave."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain, compress
from operator import itemgetter
from typing import Any

from mrlab import trace
from mrlab.engine.runtime.attempt import Attempt
from mrlab.engine.runtime.ordering import ORDER
from mrlab.engine.runtime.partitioner import OwnPartitioner
from mrlab.engine.runtime.plan import MapTask
from mrlab.engine.runtime.segments import Segment
from mrlab.engine.runtime.values import Entry
from mrlab.engine.tracing.tap import LARGE, Tap, copy_for_trace, yield_fields
from mrlab.formats.source import Source
from mrlab.formats.store import Pair
from mrlab.writables import hash_code, sortable, sortables
from mrlab.writables.hashing import hash_partition

_BYTES_PER_EVENT = 256  # a large pair costs the budget as much as several small ones
_SEARCHED = 30  # entries per followed key, from which bisection beats looking at each
_LATER_EVENTS = 12  # allowed after the map, for each event in the budget

KeyRun = tuple[Any, list[Any], int]  # a key, some of its values, and how many it has


class MapTap(Tap):
    def __init__(self, attempt: Attempt, task: MapTask, partitioner: OwnPartitioner) -> None:
        super().__init__(attempt, attempt.tracing.budget)
        self.followed: dict[Any, Any] = {}  # keys, by their sortable form
        self._pairs_wanted = attempt.tracing.least_pairs
        self.later = Tap(attempt, _LATER_EVENTS * max(self.budget, self._pairs_wanted))
        self._source: Source | None = None
        self._latest_read: int | None = None  # the call whose record was traced last
        self._mapper, self._partitioner, self._input = attempt.step, partitioner, task.split.input
        self._mapper.watch(self._emitted)

    def records(self, records: Iterator[Pair], source: Source) -> Iterator[Pair]:
        self._source = source
        return chain(self._traced(records, source), records)

    def _traced(self, records: Iterator[Pair], source: Source) -> Iterator[Pair]:
        for record in records:
            if not self.affords():
                yield record
                return
            self._read(self._mapper.calls, record, source)
            yield record

    def shown(self, record: Pair, source: Source) -> Pair:
        """Return the current record as the trace and errors may show it."""
        key, value = record
        if not source.with_offsets and source.span:  # the mapper has no use for its offset
            key = source.span[0]
        return key, self._input.value_for_views(value)

    def _read(self, call: int, record: Pair, source: Source) -> None:
        self._latest_read = call
        start, end = source.span or (None, None)
        key, value = map(copy_for_trace, self.shown(record, source))
        self.events.append(trace.Read(self.task, call, source.path, start, end, key, value))

    def range_read(self, source: Source, first: tuple[int, int] | None, records: int) -> None:
        """Trace one byte range of the split. `first` is where its first record starts and ends."""
        event = trace.SplitRead(
            self.task,
            source.path,
            source.file.size,
            source.start,
            source.length,
            records,
            first=None,
            last=None,
            end=None,
            last_record=None,
            unit=self._input.unit,
            splittable=self._input.can_cut(source.file),
        )
        if records:
            event.first = first[0] if first else None
            event.last, event.end = source.span or (None, None)
            event.last_record = copy_for_trace(self._input.value_for_views(self._mapper.value))
        self.events.append(event)

    def _emitted(self, key: Any, value: Any) -> None:
        """Trace a pair with its record. Waiting here for a late pair costs no time."""
        mapper = self._mapper
        if not self.affords(0) and self._pairs_wanted <= 0:
            mapper.unwatch(self._emitted)
            return
        if mapper.call is not None and mapper.call != self._latest_read and self._source:
            self._read(mapper.call, (mapper.key, mapper.value), self._source)
        event = trace.Emit(self.task, *yield_fields(mapper, key, value))
        cost = 1 + (event.key_bytes + min(event.value_bytes, LARGE)) // _BYTES_PER_EVENT
        self.budget -= cost
        self._pairs_wanted -= cost
        self.events.append(event)
        if self.attempt.plan.reducers:
            self.events.append(self._partition_of(key))
            self.followed.setdefault(sortable(key), key)

    def _partition_of(self, key: Any) -> trace.Partition:
        if self.attempt.plan.partitioner:
            return trace.Partition(self.task, key, None, self._partitioner.choices[-1])
        partition = hash_partition(key, self.attempt.plan.reducers)
        return trace.Partition(self.task, key, hash_code(key), partition)

    def finish(self) -> None:
        mapper = self._mapper
        value_bytes = mapper.emitted_bytes - mapper.key_bytes
        self.events.append(
            trace.MapOutput(self.task, mapper.emitted, mapper.key_bytes, value_bytes)
        )

    def sorted(self, entries: list[Entry], spill: int, partition: int) -> None:
        for order, key, values in self.followed_among(entries):
            if self.later.affords():
                shown, place = self.some(values), (spill, partition, order)
                self.events.append(trace.Sort(self.task, key, shown, len(values), *place))

    def followed_among(self, entries: list[Entry]) -> Iterable[Entry]:
        """Return those of these sorted entries whose keys are followed."""
        if not self.followed:
            return []
        if self.attempt.plan.ordering.sort_key:
            labels: Iterable[Any] = sortables(list(map(itemgetter(1), entries)))
        elif len(entries) > _SEARCHED * len(self.followed):
            return self._found_by_bisection(entries)
        else:
            labels = map(ORDER, entries)
        return compress(entries, map(self.followed.__contains__, labels))

    def _found_by_bisection(self, entries: list[Entry]) -> list[Entry]:
        found = []
        for order in sorted(self.followed):
            start = bisect_left(entries, order, key=ORDER)
            found += entries[start : bisect_right(entries, order, start, key=ORDER)]
        return found

    def merged_sample(self, segments: list[Segment]) -> list[KeyRun]:
        """Return the sample that these segments would have if they were merged."""
        runs = [run for segment in segments for run in segment.sample]
        ordering, sample = self.attempt.plan.ordering, SegmentSample(self)
        with ordering.comparing():
            orders = ordering.orders([key for key, _, _ in runs])
            for _, run in sorted(zip(orders, runs, strict=True), key=ORDER):
                sample.append(*run)
        return sample.runs


class SegmentSample:
    """The followed pairs that go into one segment, for the reduce task that will fetch it."""

    def __init__(self, tap: MapTap) -> None:
        self._tap = tap
        self.runs: list[KeyRun] = []

    def add(self, entries: list[Entry]) -> None:
        for _, key, values in self._tap.followed_among(entries):
            have = len(self.runs[-1][1]) if self._goes_on_with(key) else 0
            self.append(key, self._tap.some(values, have), len(values))

    def append(self, key: Any, shown: list[Any], count: int) -> None:
        if self._goes_on_with(key):
            _, earlier, earlier_count = self.runs.pop()
            shown, count = earlier + shown, earlier_count + count
        self.runs.append((key, shown, count))

    def _goes_on_with(self, key: Any) -> bool:
        return bool(self.runs) and bool(sortable(self.runs[-1][0]) == sortable(key))
