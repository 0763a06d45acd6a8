"""Turns an exception in the job's own code into an error that says where, and what to try."""

import linecache
import traceback
from types import FrameType, TracebackType
from typing import Any

from mrlab.engine.runtime.values import Values
from mrlab.errors import MapReduceError, RuleError, StepError
from mrlab.errors.messages import brief
from mrlab.errors.tracebacks import users_frames

_PHASES = {
    "input format": "read",
    "mapper": "map",
    "partitioner": "partition",
    "sort_key": "sort",
    "combiner": "combine",
    "group_key": "group",
    "reducer": "reduce",
}


def step_error(
    error: BaseException, role: str, name: str, waiting: FrameType | None = None
) -> StepError:
    """Wrap an error in a StepError. `waiting` is the step's frame, if it stands at a `yield`."""
    if isinstance(error, RuntimeError) and isinstance(error.__cause__, StopIteration):
        error = error.__cause__  # Python's own wrapper has lost the student's frames
    frames = users_frames(error.__traceback__)
    ours = isinstance(error, MapReduceError)
    failure = StepError(str(error) if ours else _summary(error))
    failure.phase, failure.step, failure.hint = _PHASES[role], f"{role} {name}", _hint(error)
    failure.rule = error.rule if isinstance(error, RuleError) else ""
    # A rule that the engine found broken is no exception of the student's.
    failure.__cause__ = None if ours and frames is None else error.with_traceback(frames)
    if frames is None and waiting is not None:
        frames = TracebackType(None, waiting, waiting.f_lasti, waiting.f_lineno)
    if frames is not None:
        frame = frames.tb_frame
        code = linecache.getline(
            frame.f_code.co_filename, frames.tb_lineno, frame.f_globals
        ).strip()
        failure.where["code"] = f"line {frames.tb_lineno}" + (f", {code}" if code else "")
    return failure.with_traceback(frames)


def failure_on(error: BaseException, role: str, name: str, subject: Any) -> StepError:
    """Wrap an error of a plain function that was called for one key or pair."""
    failure = step_error(error, role, name)
    failure.record = subject
    failure.where["pair" if role == "partitioner" else "key"] = brief(subject)
    return failure


def broken_rule(problem: str, rule: str, role: str, name: str) -> StepError:
    return step_error(RuleError(problem, rule), role, name)


def _summary(error: BaseException) -> str:
    text = "".join(traceback.format_exception_only(error)).strip()
    return text if len(text) <= 500 else text[:500] + "…"


def _hint(error: BaseException) -> str:
    if isinstance(error, StopIteration):
        return "next(...) found nothing left. The values can be read only once."
    if isinstance(error, AttributeError) and isinstance(error.obj, Values):
        return (
            "The values are a stream, not a list. First make a list of them, as in values = "
            "list(values)."
        )
    if type(error).__name__ == "BdbQuit":
        return "The debugger was quit. It can read commands only without workers= or Spark."
    if isinstance(error, NameError) and error.name == "ctx":
        return "Add ctx as the function's third parameter, or write self.ctx in a class."
    if isinstance(error, TypeError) and "'int' and 'str'" in str(error):
        return "What is read from a file is text. Convert it with int(...) or float(...)."
    return ""
