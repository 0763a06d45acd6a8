"""Traces a reduce task: its shuffle, the keys that the map tasks followed, and its hottest keys."""

import heapq
from collections.abc import Iterable
from typing import Any

from mrlab import trace
from mrlab.engine.runtime.attempt import Attempt
from mrlab.engine.runtime.plan import ReduceTask
from mrlab.engine.runtime.segments import Segment
from mrlab.engine.tracing.call_taps import CallTap
from mrlab.engine.tracing.tap import Tap
from mrlab.writables import size_of, vint_size

_MOST_EMPTY = 12  # empty segments that get an event each
_HOT_KEYS = 5


class ReduceTap(CallTap):
    def __init__(self, attempt: Attempt, inbox: list[Segment]) -> None:
        followed = [key for segment in inbox for key, _, _ in segment.sample]
        tap = Tap(attempt, attempt.tracing.budget + 2 * len(followed))
        super().__init__(tap, attempt.step, attempt.plan.ordering.groups(followed))
        self._hottest: list[tuple[int, int, Any]] = []  # a heap of (values, -call, key)
        self.few_values = 0

    def shuffled(self, task: ReduceTask, empty: Segment) -> None:
        """Trace what the task fetched from each map task, and the merge of it all."""
        sources: Iterable[int] = task.maps
        empties = len(task.maps) - len(task.segments)
        if empties > _MOST_EMPTY:
            sizes = empties * empty.size, 0, empties * empty.raw_bytes
            self.tap.events.append(trace.Shuffle(task.id, None, 0, *sizes, segments=empties))
            sources = task.segments
        for source in sources:
            self._fetched(source, task.segments.get(source, empty))
        runs = sum(segment.records > 0 for segment in task.segments.values())
        records = self.step.input_pairs
        self.tap.events.append(trace.Merge(task.id, task.id.number, runs, records, final=True))

    def _fetched(self, source: int, segment: Segment) -> None:
        task, events = self.tap.task, self.tap.events
        sizes = segment.size, segment.data_bytes, segment.raw_bytes
        events.append(trace.Shuffle(task, source, segment.records, *sizes))
        for key, values, count in segment.sample:
            each = [_with_length(key) + _with_length(value) for value in values]
            events.append(trace.Fetch(task, key, values, count, source, each))
        if sum(len(values) for _, values, _ in segment.sample) < segment.records:
            self.tap.attempt.result.complete = False

    def end(self, pairs: int) -> None:
        super().end(pairs)
        if pairs > self.few_values:
            heapq.heappush(self._hottest, (pairs, -self.step.calls, self.step.key))
            if len(self._hottest) > _HOT_KEYS:
                heapq.heappop(self._hottest)
            if len(self._hottest) == _HOT_KEYS:
                self.few_values = self._hottest[0][0]

    def finish(self) -> None:
        for count, _, key in sorted(self._hottest, reverse=True):
            self.tap.events.append(trace.HotKey(self.tap.task, key, count))


def _with_length(value: Any) -> int:
    size = value.size if isinstance(value, trace.Clipped) else size_of(value)
    return vint_size(size) + size
