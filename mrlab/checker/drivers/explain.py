"""Finds the job and the round in which two runs of a driver part, and says what happens there."""

from dataclasses import dataclass, field, replace
from typing import Any

from mrlab import trace as t
from mrlab.checker import words
from mrlab.checker.diagnosis import DIAGNOSES, Diagnosis, Evidence
from mrlab.checker.drivers.answers import holds_pairs
from mrlab.checker.drivers.runner import DriverRunner, EndlessError
from mrlab.checker.explain import Explainer, Symptom, side_by_side
from mrlab.checker.report import Finding
from mrlab.checker.salting import Salt
from mrlab.checker.sample import Record
from mrlab.checker.shrink import Case
from mrlab.checker.trial import Runner, Started, Trial, all_pairs_of
from mrlab.errors.messages import brief, many
from mrlab.formats.base import InputFormat
from mrlab.iteration import NotConvergedError
from mrlab.writables.closeness import RELATIVE, unmatched
from mrlab.writables.printing import literal

Sides = tuple[Started, Started]  # one round of one job, without and with the choice


@dataclass
class DriverExplainer(Explainer):
    runner: DriverRunner
    _choice: str | None = None  # of the finding that is being made
    _headline: str = ""
    _only_there: Trial | None = None  # the trial in which only the job at fault makes the choice
    _symptoms: dict[str, Any] = field(default_factory=dict)

    def symptom(self, left: Trial, right: Trial) -> Any:
        """Judge two answers only once, since ruling out rounding takes dozens of runs."""
        if left.error or right.error or self.watches_draws or not self.thorough:
            return super().symptom(left, right)
        key = literal([left.output, right.output, list(self.agreement.may_vary)])
        if key not in self._symptoms:
            self._symptoms[key] = super().symptom(left, right)
        return self._symptoms[key]

    def explain(self, given: Case, symptom: Symptom | None = None) -> tuple[Finding, Trial, Trial]:
        finding, left, right = super().explain(given, symptom)
        self._choice, self._headline = given.choice, finding.message
        if left is right:
            if left.started and not left.started[-1].run:
                finding.job, finding.round = left.started[-1].name, left.started[-1].round
            finding.table = None
        elif given.choice is None:  # one schedule gives two answers
            if sides := self._first_difference(_rounds(left, right), 0):
                self._describe(finding, sides, left, right)
            else:
                finding.message += (
                    "\nThe jobs give the same output in both runs, so the difference comes from "
                    "the driver's own code."
                )
        return finding, left, right

    def _smallest(
        self, given: Case, symptom: Symptom | None
    ) -> tuple[Case, list[InputFormat], str | None]:
        jobs = sum(len(trial.started) for trial in self.pair(self.inputs, given)) // 2
        case, inputs, source = super()._smallest(replace(given, jobs=jobs), symptom)
        return case, inputs, self.runner.argument.source(inputs, source)

    def _at_fault(self, inputs: list[InputFormat], left: Trial, right: Trial) -> int:
        """Find a job whose schedule alone makes the difference.

        The last is tried first, since the parts of one job are the splits of the next.
        """
        self._only_there, jobs = right, range(len(self.runner.jobs))
        for job in reversed(jobs if len(jobs) > 1 else []):
            schedules = [right.schedule if n == job else left.schedule for n in jobs]
            trial = self.runner.run(inputs, schedules, "all")
            if self.symptom(left, trial):
                self._only_there = trial
                return job
        sides = self._first_difference(_rounds(left, right), RELATIVE)
        return (sides[0] if sides else left.started[-1]).number if left.started else 0

    def _first_difference(self, rounds: list[Sides], tolerance: float) -> Sides | None:
        for one, other in rounds:
            if not (one.run and other.run):
                if one.run or other.run:
                    return one, other
            elif any(unmatched(all_pairs_of(one.run), all_pairs_of(other.run), tolerance)):
                return one, other
        return None

    def _cause(self, job: int, left: Trial) -> tuple[str, Sides | None]:
        """Return what first differs in a job, and the round in which it does."""
        right = self._only_there or left
        rounds = [sides for sides in _rounds(left, right) if sides[0].number == job]
        if sides := self._first_difference(rounds, max(RELATIVE, self.agreement.tolerance)):
            return "output", sides
        if sides := next((s for s in rounds if _changed_counter(s)), None):
            return "counter", sides
        inexact = self._first_difference(rounds, 0)
        errors = left.error, right.error
        if inexact and any(isinstance(e, EndlessError | NotConvergedError) for e in errors):
            return "last digits", inexact
        if sides := next((s for s in rounds if _layout(s[0]) != _layout(s[1])), None):
            return "parts", sides
        return ("output", inexact) if inexact else ("counter", next(iter(rounds), None))

    def _diagnosis(self, choice: str, job: int, left: Trial, right: Trial) -> Diagnosis:
        if choice not in DIAGNOSES:
            return super()._diagnosis(choice, job, left, right)
        cause, sides = self._cause(job, left)
        diagnose, kind_of_failure = DIAGNOSES[choice]
        if not (sides and sides[0].run and sides[1].run):
            return kind_of_failure, "Hadoop may run the job in either way, so both must work."
        one, other = sides[0].run, sides[1].run
        if cause == "last digits":
            return "endless loop", (
                "The job's floats differ in their last digits, which is normal when numbers are "
                "added in a different order."
            )
        if cause == "counter":
            return "counter varies", _changed_counter(sides) or (
                "The job's output is the same. Only its tasks and its built-in counters differ."
            )
        if cause == "parts":
            shown = [words.pairs_text(run.output[:4]) for run in (one, other)]
            return "output order", (
                f"The job emits the same pairs either way. In {many(len(one.parts), 'part')} they "
                f"begin with {shown[0]}, and in {many(len(other.parts), 'part')} with {shown[1]}."
            )
        runner, tolerance = self._runner_for([sides[0]]), self.agreement.tolerance
        return diagnose(Evidence(runner, 0, [], one.trace, other.trace, tolerance))

    def _runner_for(self, started: list[Started]) -> Runner:
        return Runner([each.job for each in started], [], None, 0, self.runner.pool)

    def _salted(self, salt: Salt, trial: Trial) -> Diagnosis:
        runner = self._runner_for([started for started in trial.started if started.run])
        return Explainer(runner, self.agreement, [], [], "")._salted(salt, trial)

    def _locate(self, finding: Finding, job: int, left: Trial, right: Trial) -> None:
        if self.watches_draws and not finding.error:  # then `job` may count rounds too
            job = left.started[min(job, len(left.started) - 1)].number
        if sides := self._cause(job, left)[1]:
            self._describe(finding, sides, left, right)

    def _describe(self, finding: Finding, sides: Sides, left: Trial, right: Trial) -> None:
        """Word the finding by the round at fault, and show that round's two runs."""
        one, other = _alone(sides[0], left), _alone(sides[1], right)
        when = "in one run", "in the next"
        if self._choice:
            when = words.condition(one, self._choice), words.condition(other, self._choice)
            if when[0] == when[1]:  # the choice was made in an earlier job
                when = words.condition(left, self._choice), words.condition(right, self._choice)
        details = finding.message.removeprefix(self._headline)
        place = f"This happens in job {sides[0].label}, in round {sides[0].round}."
        finding.message = f"{self._difference(left, right, when)}\n{place}{details}"
        finding.job, finding.round = sides[0].name, sides[0].round
        finding.runs = sides[0].run, sides[1].run
        run = sides[0].run or sides[1].run
        reads = run.trace.of(t.Read) if run else []
        origin: Any = None
        records = [Record(origin, read.key, read.value) for read in reads]
        finding.table = side_by_side([one, other], when, records)

    def _difference(self, left: Trial, right: Trial, when: tuple[str, str]) -> str:
        if not (left.error or right.error or holds_pairs(left.result)):
            one, other = brief(left.result), brief(right.result)
            if one != other and not isinstance(left.result, tuple):
                return f"Your driver returns {one} {when[0]} but {other} {when[1]}."
        return words.difference(left, right, when, self.agreement.tolerance)


def _rounds(left: Trial, right: Trial) -> list[Sides]:
    """Pair up the jobs of two trials, for as long as both start the same ones."""
    rounds = []
    for one, other in zip(left.started, right.started, strict=False):
        if one.number != other.number:
            break
        rounds.append((one, other))
    return rounds


def _alone(started: Started, trial: Trial) -> Trial:
    """Return one round of a job as a trial of its own."""
    if started.run is None:
        return Trial([trial.schedule], started.inputs, error=trial.error or EndlessError())
    runs, output = [started.run], all_pairs_of(started.run)
    return Trial([trial.schedule], started.inputs, runs=runs, output=output)


def _layout(started: Started) -> list[list[str]]:
    parts = started.run.parts if started.run else []
    return [[repr(key) for key, _ in part] for part in parts]


def _changed_counter(sides: Sides) -> str:
    """Describe a counter of the job's own that the two runs count differently, if there is one."""
    one, other = (_own_counters(side) for side in sides)
    for name in sorted(one.keys() | other.keys()):
        if one.get(name, 0) != other.get(name, 0):
            counts = f"{one.get(name, 0):,} in one run and {other.get(name, 0):,} in the other"
            return f"The job's output is the same, but its counter {name[1]!r} is {counts}."
    return ""


def _own_counters(started: Started) -> dict[tuple[str, str], int]:
    counters = started.run.counters.items() if started.run else []
    return {name: count for name, count in counters if isinstance(name, tuple)}
