"""A puzzle asks to predict what a given job does, or to find a schedule that breaks it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mrlab.backends.pool import WorkerPool
from mrlab.checker.words import pairs_text
from mrlab.engine.runtime.schedule import Schedule
from mrlab.errors import MapReduceError
from mrlab.errors.messages import listed
from mrlab.grading.problem import Problem
from mrlab.grading.verdict import NOT_ATTEMPTED, RIGHT, WRONG, Verdict, wrong_type
from mrlab.writables.closeness import close, unmatched


@dataclass(frozen=True, kw_only=True)
class Puzzle(Problem):
    given: str  # the code that the student reads is the code that is run

    def variables(self) -> dict[str, Any]:
        variables: dict[str, Any] = {"__name__": "__main__"}
        exec(f"import mrlab as mr\n{self.filled(self.given)}", variables)
        return variables

    def statement(self) -> str:
        return f"{super().statement()}\n\n```python\n{self.filled(self.given)}\n```"


class Prediction(Puzzle):
    """A prediction asks for the figures that the specification reads off the given `run`."""

    def truth(self) -> dict[str, Any]:
        return dict(self.specification(self.variables()["run"]))

    def starter_code(self) -> str:
        entries = "".join(f'    "{name}": ...,\n' for name in self.truth())
        return f"{self.name} = {{\n{entries}}}"

    def judge(self, answer: Any, secret: str | None, pool: WorkerPool) -> Verdict:
        truth = self.truth()
        if not isinstance(answer, Mapping):
            return Verdict(WRONG, cause="The answer must be a dict, with the given keys")
        if all(answer.get(name, ...) is ... for name in truth):
            return Verdict(NOT_ATTEMPTED)
        missed = [name for name in truth if not close(answer.get(name), truth[name])]
        reasons = [f"{len(truth) - len(missed)} of {len(truth)} figures are right."]
        if not missed:
            return Verdict(RIGHT, 1.0, reasons=reasons)
        share = 1 - len(missed) / len(truth)
        return Verdict(WRONG, share, f"Think again about {listed(missed)}", reasons, reasons)


class Breaking(Puzzle):
    """This puzzle asks how the given `job` and `data` can give the specified wrong output.

    The answer is a schedule or, if `given` also makes a `cluster`, a script of faults.
    """

    @cached_property
    def _on_cluster(self) -> bool:
        return "cluster" in self.variables()

    def target(self) -> list[Any]:
        return list(self.specification(**self.values))

    def statement(self) -> str:
        wanted = "an `mr.Schedule`"
        if self._on_cluster:
            wanted = "the cluster's `faults`, as one string,"
        task = f"Write {wanted} under which the output is exactly `{self.target()}`."
        return f"{super().statement()}\n\n{task}"

    def _output(self, answer: Any) -> list[Any]:
        given = self.variables()  # afresh, for the job may change them
        where = {"schedule": answer}
        if self._on_cluster:
            where = {"backend": given["cluster"].replace(faults=answer or ())}
        return list(given["job"].run(given["data"], **where).output)

    def judge(self, answer: Any, secret: str | None, pool: WorkerPool) -> Verdict:
        noun, form = ("script", "a string") if self._on_cluster else ("schedule", "an mr.Schedule")
        if not isinstance(answer, str | list | tuple if self._on_cluster else Schedule):
            return wrong_type(answer, form)
        try:
            output = self._output(answer)
        except MapReduceError as error:
            return Verdict(WRONG, cause=f"The {noun} cannot be used", details=[str(error)])
        if unmatched(output, self.target()) == ([], []):
            return Verdict(RIGHT, 1.0, reasons=[f"The {noun} gives that output."])
        harmless = unmatched(output, self._output(None)) == ([], [])
        cause = f"The job survives this {noun}" if harmless else "The job breaks in another way"
        details = [f"It gives {pairs_text(output)}, and {pairs_text(self.target())} is wanted."]
        return Verdict(WRONG, cause=cause, details=details)


def prediction(**options: Any) -> Callable[[Callable[..., Any]], Prediction]:
    """Make a problem of a function that reads figures off the `run` that is `given`.

    >>> @prediction(given="data = mr.text('a'); run = mr.Job().run(data)")
    ... def calls(run):
    ...     "How often is the mapper called?"
    ...     return {"calls": run.counters["Map input records"]}
    >>> calls.truth()
    {'calls': 1}
    """
    return lambda function: Prediction(specification=function, **options)


def breaking(**options: Any) -> Callable[[Callable[..., Any]], Breaking]:
    """Make a problem of a function that gives a wrong output of the `job` that is `given`.

    >>> given = "job = mr.Job(reducer=lambda key, values: [(key, next(values))]); "
    >>> given += "data = mr.records([('a', 1), ('a', 2)])"
    >>> @breaking(given=given)
    ... def backwards():
    ...     "Make another value come first."
    ...     return [("a", 2)]
    >>> backwards.target()
    [('a', 2)]
    """
    return lambda function: Breaking(specification=function, **options)
