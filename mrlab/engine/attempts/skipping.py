"""Skips the records on which a step fails, up to the number that a property allows.

As in Hadoop, a task that meets bad records runs again and leaves them out. So nothing remains of a
failed call: no pair that it had emitted, no count, and no change to the step's own state.
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from mrlab import config
from mrlab.config import Config
from mrlab.engine.runtime.attempt import Attempt
from mrlab.engine.runtime.binding import Method, name_of
from mrlab.engine.runtime.failures import step_error
from mrlab.engine.runtime.plan import Task, TaskResult
from mrlab.engine.runtime.step import Step
from mrlab.engine.tracing.tap import copy_for_trace
from mrlab.errors import JobError, MapReduceError, StepError
from mrlab.errors.messages import brief, many
from mrlab.formats.store import Pair
from mrlab.trace import Skip

T = TypeVar("T")

_LIMITS = {"map": config.SKIP_RECORDS, "reduce": config.SKIP_GROUPS}
_NOUNS = {"map": "bad record", "reduce": "bad group"}


class Skipper:
    """Remembers the calls of one task that have failed, from one attempt to the next."""

    def __init__(self, task: Task) -> None:
        self._kind, self._conf = task.id.kind, task.plan.conf
        self._limit = self._conf.get_int(_LIMITS[self._kind], least=0)
        self._errors: dict[int, str] = {}  # by the number of the call
        self._over_limit = False

    def until_clean(self, attempt: Callable[["Skipper"], T]) -> T:
        """Make attempts until one meets no new bad record, and return its result."""
        while True:
            known = len(self._errors)
            try:
                result = attempt(self)
            except StepError:
                # What a failed call left behind may have caused this error, so that is ruled out.
                if self._over_limit or len(self._errors) == known:
                    raise
                continue
            if len(self._errors) == known:
                return result
            if isinstance(result, TaskResult):
                result.discard()

    def guarded(self, attempt: Attempt, on_skip: Callable[[Skip, Any], None]) -> Method:
        """Return the step's function, made to note its failures and to leave out known ones.

        `on_skip` gets the event of each call that is left out, and the call's value or values.
        """
        step = attempt.step
        function = step.function
        if not self._limit:
            return function
        self._refuse_script(step)

        def call(key: Any, value: Any) -> Iterator[Pair]:
            number = step.calls - 1
            if number in self._errors:
                event = Skip(attempt.id, number, self._errors[number], copy_for_trace(key))
                attempt.result.events.append(event)
                on_skip(event, value)
                return
            try:
                yield from function(key, value)
            except (MapReduceError, MemoryError):
                raise  # a broken rule, or the machine, is at fault and not this record
            except Exception as error:
                self._note(step, error)

        return call

    def _note(self, step: Step, error: Exception) -> None:
        if len(self._errors) < self._limit:
            self._errors[step.calls - 1] = step_error(error, step.role, "").args[0]
            if isinstance(step.code, type):
                # The call may have spoiled the object's state, so that a good record would fail
                # next. This ends the attempt, and the next one starts with a new object.
                raise step.failure(error)
            return
        self._over_limit = True
        failure = step.failure(error)
        assert isinstance(failure, StepError)
        failure.where["limit"] = _over_limit(self._kind, self._conf)
        raise failure from failure.__cause__

    def _refuse_script(self, step: Step) -> None:
        if step.is_script:
            raise JobError(
                f"{_LIMITS[self._kind]} cannot be used with the script {name_of(step.code)}, "
                "because mrlab cannot tell which line made a script fail. Have the script catch "
                "the error and go on."
            )


def refuse_too_many(results: list[TaskResult], conf: Config, step: str) -> None:
    """Hold a whole phase to the limit, so that the number of tasks cannot change the outcome."""
    skips = [event for result in results for event in result.events if isinstance(event, Skip)]
    if not skips:
        return
    kind = results[0].id.kind
    limit = conf.get_int(_LIMITS[kind])
    if len(skips) <= limit:
        return
    skip = skips[limit]
    error = StepError(skip.error)
    error.phase, error.step, error.task = kind, step, str(skip.task)
    error.path, error.line = skip.path, skip.line
    error.record = (skip.key, skip.value) if kind == "map" else skip.key
    if kind == "map":
        error.where = {"input": skip.place, "record": brief(error.record)}
    else:
        error.where = {"record": f"the values of key {brief(skip.key)}"}
    error.where["limit"] = _over_limit(kind, conf)
    raise error


def _over_limit(kind: str, conf: Config) -> str:
    allowed = many(conf.get_int(_LIMITS[kind]), _NOUNS[kind])
    return f"{_LIMITS[kind]} lets the job skip {allowed}, and this is one more"
