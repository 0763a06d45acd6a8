"""Traces a reduce task: its shuffle, the keys that the map tasks followed, and its hottest keys.

A reducer that filters may emit nothing for those keys. Its first results are then traced as well.
"""

import heapq
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any

from mrlab import trace
from mrlab.engine.runtime.attempt import Attempt
from mrlab.engine.runtime.plan import ReduceTask
from mrlab.engine.runtime.segments import Segment
from mrlab.engine.tracing.call_taps import CallTap
from mrlab.engine.tracing.tap import FEW, Tap, copy_for_trace, yield_fields
from mrlab.writables import size_of, vint_size
from mrlab.writables.copying import snapshot

_MOST_EMPTY = 12  # empty segments that get an event each
_HOT_KEYS = 5
_FIRST_RESULTS = 6


class ReduceTap(CallTap):
    def __init__(self, attempt: Attempt, inbox: list[Segment]) -> None:
        followed = [key for segment in inbox for key, _, _ in segment.sample]
        tap = Tap(attempt, attempt.tracing.budget + 2 * len(followed))
        super().__init__(tap, attempt.step, attempt.plan.ordering.groups(followed))
        self._hottest: list[tuple[int, int, Any]] = []  # a heap of (values, -call, key)
        self.few_values = 0
        self._results_wanted = min(_FIRST_RESULTS, attempt.tracing.least_pairs)
        self._first_results: list[trace.Output] = []
        self._their_calls: list[trace.ReduceCall] = []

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

    def before_calls(self) -> None:
        super().before_calls()
        if self._results_wanted:
            self.step.watch(self._note_result)

    def _note_result(self, key: Any, value: Any) -> None:
        fields = yield_fields(self.step, copy_for_trace(key), value)
        self._first_results.append(trace.Output(self.tap.task, *fields))
        self.few_values = 0  # so that `end` is told of this call, however small its group
        if len(self._first_results) == self._results_wanted:
            self.step.unwatch(self._note_result)

    def end(self, group_key: Any, first_values: Sequence[Any], pairs: int) -> None:
        super().end(group_key, first_values, pairs)
        call, key = self.step.calls - 1, self.step.key
        if self._first_results and self._first_results[-1].call == call:
            # The call is over, so only values that it cannot have changed are still as it got them.
            values = takewhile(lambda value: snapshot(value) is value, first_values[:FEW])
            given = [(key, copy_for_trace(value)) for value in values]
            event = trace.ReduceCall(self.tap.task, call, key, group_key, given, pairs)
            self._their_calls.append(event)
        if len(self._hottest) < _HOT_KEYS:
            heapq.heappush(self._hottest, (pairs, -call, key))
        elif pairs > self._hottest[0][0]:
            heapq.heapreplace(self._hottest, (pairs, -call, key))
        if len(self._hottest) == _HOT_KEYS:
            self.few_values = self._hottest[0][0]

    def finish(self) -> None:
        events = self.tap.events
        if not any(isinstance(e, trace.Output) and e.method != "setup" for e in events):
            traced = {event.call for event in events if isinstance(event, trace.ReduceCall)}
            events += [event for event in self._their_calls if event.call not in traced]
            events += self._first_results
        for count, _, key in sorted(self._hottest, reverse=True):
            self.tap.events.append(trace.HotKey(self.tap.task, key, count))


def _with_length(value: Any) -> int:
    size = value.size if isinstance(value, trace.Clipped) else size_of(value)
    return vint_size(size) + size
