"""A reduce task: shuffle, merge, group, reduce."""

import heapq
from collections.abc import Iterable, Iterator
from typing import Any

from mrlab import counters
from mrlab.engine.attempt import Attempt, attempting
from mrlab.engine.census import Census
from mrlab.engine.focus import ResultTap
from mrlab.engine.group import groups, in_value_order
from mrlab.engine.merge import merge
from mrlab.engine.plan import ReduceTask, TaskResult
from mrlab.engine.segments import Chunk, Segment, empty_segment, write_segment
from mrlab.engine.step import Step
from mrlab.engine.taps import CallTap, Tap, shuffle_events
from mrlab.trace import HotKey, Merge, Shuffle

_MOST_SEGMENTS = 100  # merged at once, for each has a block in memory
_MOST_EMPTY = 12  # empty segments that get an event each
_HOT_KEYS = 5


def run_reduce(task: ReduceTask) -> TaskResult:
    """Turn one segment from every map task into one part of the output."""
    plan, ordering = task.plan, task.plan.ordering
    with attempting(task) as attempt:
        reducer = Step("reducer", plan.reducer, attempt.context("reducer"), None)
        segments = _shuffle(attempt, task, reducer)
        observer = _Groups(attempt, reducer, segments)
        chunks = _merged(attempt, segments)
        chunks = in_value_order(chunks, plan.schedule, str(task.id))

        def labels(chunk: Chunk) -> list[Any]:
            return ordering.groups(chunk.keys) if ordering.group_key else chunk.orders

        part = attempt.new_part()
        for batch in reducer.run(observer.traced(groups(chunks, labels, observer))):
            part.write(batch.keys, batch.values, batch.size)
        attempt.result.part = part.close()
        observer.finish()
        attempt.count(counters.REDUCE_INPUT_GROUPS, reducer.calls)
        attempt.count(counters.REDUCE_OUTPUT_RECORDS, reducer.emitted)
    return attempt.result


def _shuffle(attempt: Attempt, task: ReduceTask, reducer: Step) -> list[Segment]:
    segments, empty = list(task.segments.values()), empty_segment(attempt.conf)
    reducer.input_pairs = sum(segment.records for segment in segments)
    reducer.input_bytes = sum(segment.data_bytes for segment in segments)
    attempt.count(counters.SHUFFLED_MAPS, len(task.maps))
    attempt.count(counters.MERGED_MAP_OUTPUTS, len(task.maps))
    attempt.count(counters.SHUFFLE_BYTES, sum(segment.size for segment in segments))
    empties = len(task.maps) - len(segments)
    attempt.count(counters.SHUFFLE_BYTES, empties * empty.size)
    attempt.count(counters.REDUCE_INPUT_RECORDS, reducer.input_pairs)
    attempt.count(counters.SPILLED_RECORDS, reducer.input_pairs)  # Hadoop writes them once more
    if empties > _MOST_EMPTY:
        sizes = empties * empty.size, 0, empties * empty.raw_bytes
        attempt.result.events.append(Shuffle(attempt.id, None, 0, *sizes, segments=empties))
    for source in task.segments if empties > _MOST_EMPTY else task.maps:
        segment = task.segments.get(source, empty)
        attempt.result.events += shuffle_events(attempt.id, source, segment)
        if sum(len(values) for _, values, _ in segment.sample) < segment.records:
            attempt.result.complete = False
    return segments


def _merged(attempt: Attempt, segments: list[Segment]) -> Iterable[Chunk]:
    ordering, segments = attempt.plan.ordering, [s for s in segments if s.records]
    runs = len(segments)
    segments = [piece for segment in segments for piece in segment.pieces or [segment]]
    total, done = sum(segment.records for segment in segments), 0
    attempt.result.events.append(Merge(attempt.id, attempt.id.number, runs, total, True))
    while len(segments) > _MOST_SEGMENTS:
        file = attempt.new_file()
        shares = (
            segments[at : at + _MOST_SEGMENTS] for at in range(0, len(segments), _MOST_SEGMENTS)
        )
        segments = [write_segment(merge(share, ordering), file) for share in shares]
    attempt.progress = lambda: done / max(1, total)

    def counted() -> Iterator[Chunk]:
        nonlocal done
        for chunk in merge(segments, ordering):
            yield chunk
            done += sum(map(len, chunk.runs))

    return counted()


class _Groups(CallTap):
    """Besides tracing, finds the largest groups, and sees that no group is reduced twice."""

    def __init__(self, attempt: Attempt, reducer: Step, segments: list[Segment]) -> None:
        ordering = attempt.plan.ordering
        followed = [key for segment in segments for key, _, _ in segment.sample]
        budget = attempt.tracing.budget + 2 * len(followed)
        super().__init__(Tap(attempt, budget), reducer, ordering.groups(followed))
        focus = attempt.tracing.focus
        self._results = ResultTap(Tap(attempt, budget), reducer, focus) if focus else None
        self._census = Census(attempt) if ordering.group_key else None
        self._hottest: list[tuple[int, int, Any]] = []  # a heap of (values, -call, key)
        self._key, self._count = None, 0

    def wanted(self, labels: list[Any]) -> Iterable[int]:
        return range(len(labels)) if self._census else super().wanted(labels)

    def begin(self, label: Any, key: Any) -> None:
        if self._census:
            self._census.add(label, key)
        self._key, self._count = key, 0
        super().begin(label, key)

    def given(self, keys: list[Any], runs: list[list[Any]]) -> None:
        self._count += sum(map(len, runs))
        super().given(keys, runs)
        if self._results and self.call:
            for key, run in zip(keys, runs, strict=True):
                self._results.given(self.call.call, key, run)

    def end(self) -> None:
        self._offer(self._count, self.step.calls - 1, self._key)

    def bulk(self, chunk: Chunk) -> None:
        super().bulk(chunk)
        if len(self._hottest) < _HOT_KEYS or max(map(len, chunk.runs)) > self._hottest[0][0]:
            counts = list(map(len, chunk.runs))
            for at in heapq.nlargest(_HOT_KEYS, range(len(counts)), key=counts.__getitem__):
                self._offer(counts[at], self.step.calls + at, chunk.keys[at])

    def _offer(self, count: int, call: int, key: Any) -> None:
        full = len(self._hottest) == _HOT_KEYS
        (heapq.heappushpop if full else heapq.heappush)(self._hottest, (count, -call, key))

    def finish(self) -> None:
        for count, _, key in sorted(self._hottest, reverse=True):
            self.tap.events.append(HotKey(self.tap.task, key, count))
        if self._results:
            self._results.finish()
        if self._census:
            self._census.store()
