"""What all taps share: a budget of events, and copies of values that are fit to keep."""

import linecache
from collections.abc import Sequence
from typing import Any

from mrlab import trace
from mrlab.engine.runtime.attempt import Attempt
from mrlab.engine.runtime.step import Step
from mrlab.errors import RuleError
from mrlab.errors.messages import brief
from mrlab.writables import size_of
from mrlab.writables.copying import snapshot

FEW = 12  # values of a key, or pairs from a call, that a sample shows
LARGE = 4096  # bytes; of a larger value, only the start is kept


class Tap:
    def __init__(self, attempt: Attempt, budget: int) -> None:
        self.attempt, self.task, self.events = attempt, attempt.id, attempt.result.events
        self.budget = budget

    def affords(self, events: int = 1) -> bool:
        """Pay for so many events, or else note that the trace is only a sample."""
        if self.budget <= 0:
            self.attempt.result.complete = False
            return False
        self.budget -= events
        return True

    def some(self, values: Sequence[Any], have: int = 0) -> list[Any]:
        """Return all of a key's values while the trace is complete, and else the first few."""
        shown = values if self.attempt.result.complete else values[: max(0, FEW - have)]
        return list(map(copy_for_trace, shown))


def copy_for_trace(value: Any) -> Any:
    """Copy a value for an event, since the job may change it. A large one is clipped."""
    if type(value) in (int, float):
        return value
    try:
        size = size_of(value)
        return snapshot(value) if size <= LARGE else trace.Clipped(brief(value), size)
    except (RuleError, TypeError):  # a custom format's record may be anything, even an open file
        return trace.Clipped(type(value).__name__, 0)


def yield_fields(step: Step, key: Any, value: Any) -> tuple[Any, ...]:
    """Return the fields of a `trace.Yield` for the pair that this step has just emitted."""
    frame, line, code = step.frame, None, ""
    if frame is not None:
        line = frame.f_lineno
        code = linecache.getline(frame.f_code.co_filename, line, frame.f_globals).strip()
    method = trace.SCRIPT if step.is_script else step.method
    return step.call, method, key, copy_for_trace(value), size_of(key), size_of(value), line, code
