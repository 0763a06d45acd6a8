"""A job can be wrong in the same way under every schedule. Only an expectation shows that."""

from collections.abc import Iterable
from typing import Any

from mrlab import trace as t
from mrlab.checker import words
from mrlab.checker.agreement import Agreement
from mrlab.checker.report import Finding
from mrlab.checker.rounding import Difference
from mrlab.checker.trial import Runner, Trial
from mrlab.errors import InputError, JobError
from mrlab.errors.messages import brief
from mrlab.formats.records import pairs_in
from mrlab.formats.store import Pair


class Expectation:
    """An expectation is the right pairs, or a function that says whether an output is right."""

    def __init__(self, expected: Any, agreement: Agreement, runner: Runner | None) -> None:
        # With a runner, the output may differ from the pairs by what rounding explains.
        self._agreement, self._runner = agreement, runner
        self._property = expected if callable(expected) else None
        self._pairs = [] if callable(expected) else _as_pairs(expected)
        self.allows_rounding = runner is not None and not callable(expected)

    def finding(self, trial: Trial) -> Finding | None:
        problem = self._broken_property(trial) if self._property else self._difference(trial)
        if problem is None:
            return None
        return Finding("unexpected", problem, schedules=(trial.schedule,), runs=(trial.runs[-1],))

    def _is_met_by(self, trial: Trial) -> bool:
        wanted = self._pairs + trial.named_pairs  # nothing is expected of the named outputs
        if self._runner is None:
            return self._agreement.same(trial.output, wanted)
        return Difference(self._runner, self._agreement, trial, wanted).investigate()

    def _difference(self, trial: Trial) -> str | None:
        if self._is_met_by(trial):
            return None
        when = "here,", "was expected"
        contrast = words.contrast(trial.main_pairs, self._pairs, when, self._agreement.tolerance)
        message = f"Your job gives {contrast}."
        calls = (call for run in trial.runs for call in run.trace.of(t.ReduceCall))
        values = [value for call in calls for _, value in call.pairs]
        if values and all(isinstance(value, str) and value.isdigit() for value in values):
            message += "\nThe values are digits in text, and as text '9' is greater than '100'."
        return message

    def _subject(self, trial: Trial) -> Any:
        """Return what a function that was given as the expectation is called with."""
        return trial.main_pairs

    def _broken_property(self, trial: Trial) -> str | None:
        assert self._property is not None
        try:
            verdict, reason = self._property(self._subject(trial)), ""
        except Exception as error:
            verdict, reason = False, f" {type(error).__name__}: {error}".split("\n")[0].rstrip(": ")
        if isinstance(verdict, Iterable):  # a list of pairs would be true, whatever is in it
            raise JobError(
                "A function given as expected= gets the output and returns True or False, or "
                "asserts. To compare with a reference answer, pass the answer itself."
            )
        if verdict is None or verdict:
            return None
        output = words.pairs_text(trial.main_pairs)
        return f"The output, {output}, does not pass the test given as expected=.{reason}"


def _as_pairs(expected: Any) -> list[Pair]:
    if len(getattr(expected, "columns", ())) == 2:  # keys and values, as from `to_frame`
        expected = expected.itertuples(index=False, name=None)
    try:
        return list(pairs_in(getattr(expected, "output", expected), "expected"))
    except InputError:
        raise JobError(
            f"expected must be pairs, a dict or a function of the output, not {brief(expected)}."
        ) from None
