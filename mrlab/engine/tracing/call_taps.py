"""Traces the calls of a combiner or reducer for the followed keys, and what those calls emit."""

from collections.abc import Iterable, Sequence
from typing import Any

from mrlab import trace
from mrlab.engine.runtime.step import GroupObserver, Step
from mrlab.engine.runtime.values import Entry, GroupReader
from mrlab.engine.tracing.map_tap import MapTap
from mrlab.engine.tracing.tap import FEW, Tap, copy_for_trace, yield_fields


class CallTap(GroupObserver):
    """Traces the calls for the `followed` group keys, and what setup and cleanup emit."""

    def __init__(self, tap: Tap, step: Step, followed: Iterable[Any]) -> None:
        self.tap, self.step, self.followed = tap, step, set(followed)
        self._shown = 0  # pairs from the current call
        self._listen()

    def new_call(self, *fields: Any) -> trace.Call:
        return trace.ReduceCall(self.tap.task, *fields)

    def new_yield(self, *fields: Any) -> trace.Yield:
        return trace.Output(self.tap.task, *fields)

    def before_calls(self) -> None:
        self.step.unwatch(self._emitted)

    def after_calls(self) -> None:
        self._listen()

    def begin(self, group_key: Any, reader: GroupReader) -> None:
        if not self.tap.affords():
            return
        call = self.new_call(self.step.call, self.step.key, group_key, [], 0)

        def given(entry: Entry) -> None:
            _, key, some_values = entry
            call.count += len(some_values)
            call.pairs += [(key, value) for value in self.tap.some(some_values, len(call.pairs))]

        self.tap.events.append(call)
        reader.listeners.append(given)
        self._listen()

    def end(self, group_key: Any, first_values: Sequence[Any], pairs: int) -> None:
        self.step.unwatch(self._emitted)

    def _listen(self) -> None:
        self._shown = 0
        self.step.watch(self._emitted)

    def _emitted(self, key: Any, value: Any) -> None:
        enough = self.step.call is not None and self._shown >= FEW
        if (enough and not self.tap.attempt.result.complete) or not self.tap.affords():
            self.step.unwatch(self._emitted)
            return
        self._shown += 1
        self.tap.events.append(self.new_yield(*yield_fields(self.step, copy_for_trace(key), value)))


class CombineTap(CallTap):
    def __init__(self, tap: MapTap, step: Step, place: dict[str, Any]) -> None:
        keys = list(tap.followed.values()) if tap.later.budget > 0 else []
        super().__init__(tap.later, step, tap.attempt.plan.ordering.orders(keys))
        self._place = place

    def new_call(self, *fields: Any) -> trace.Call:
        return trace.CombineCall(self.tap.task, *fields, **self._place)

    def new_yield(self, *fields: Any) -> trace.Yield:
        return trace.Combined(self.tap.task, *fields, **self._place)
