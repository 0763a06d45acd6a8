"""Marks a job for correctness, then for robustness, then for cost."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from mrlab.formats.store import Pair
from mrlab.grading.marking import cost, rules
from mrlab.grading.marking.answer import Answer, AnswerError, Message, reading_reply, title_of
from mrlab.grading.marking.as_text import as_text
from mrlab.grading.marking.cases import Case, TableScheme
from mrlab.grading.marking.causes import likely_cause
from mrlab.grading.marking.cluster_run import Choices, ClusterRun
from mrlab.grading.running.answers import FORMAT_AND_JOB, FROM_EXAMPLES, JOB, UNSENDABLE
from mrlab.grading.running.values import decode_pairs
from mrlab.grading.verdict import FRAGILE, OVER_PAR, RIGHT, SERIAL, WRONG, Verdict, wrong_type
from mrlab.views.sketch import Table

BROKEN_RULE = "The job breaks a rule of this problem"

_AWKWARD = Choices(splits=3, reducers=2, combiner_passes=(0, 2), is_reversed=True)
_MOST_IF_SERIAL = 0.5  # of the points
_NOTHING_FOR_A_CRASH = (
    "A job earns nothing if it fails under any schedule that a cluster could choose."
)


@dataclass(frozen=True, kw_only=True)
class JobScheme(TableScheme):
    cached: Sequence[str]
    par: float | None
    gathers: bool
    with_format: bool
    is_to_be_mended: bool
    parameters: dict[str, Any]  # for the rule
    rule: Callable[..., str | None] | None

    @property
    def seconds_for_many_runs(self) -> float:
        return 5 * self.seconds

    def same(self, found: list[Pair], expected: list[Pair]) -> bool:
        """Compare the order of the keys alone. Among equal keys, Hadoop promises no order."""
        keys = ([key for key, _ in pairs] for pairs in (found, expected))
        return self.same_items(found, expected) and (not self.ordered or super().same(*keys))

    def verdict(self, answer: Answer) -> Verdict:
        if answer.kind == UNSENDABLE:
            return _crashed(AnswerError("cannot be sent", answer.shown))
        if answer.kind == FROM_EXAMPLES:
            advice = (
                "That package is not there when an answer is marked. Write the mapper and the "
                "reducer yourself."
            )
            return Verdict(WRONG, cause="The answer uses mrlab.examples", details=[advice])
        if self.with_format and answer.kind != FORMAT_AND_JOB:
            return wrong_type(answer.shown, "a pair of an input format's class and a job")
        if not self.with_format and answer.kind != JOB:
            wanted = "an mr.Job, an mr.Pipeline, an mrjob class or a function of the input"
            return wrong_type(answer.shown, wanted)
        return _Judge(self, answer).verdict()


@dataclass
class _Outcome:
    """This is what came of one case."""

    case: Case
    output: list[Pair] = field(default_factory=list)
    error: AnswerError | None = None
    is_expected: bool = False
    complaint: str | None = None  # of the problem's rule

    @property
    def symptom(self) -> Any:
        """What kind of thing is wrong, or None if nothing is."""
        if self.error:
            return "fails", self.error.cause
        if not self.is_expected:
            return "differs", bool(self.output)
        return self.complaint


@dataclass
class _Judge:
    scheme: JobScheme
    answer: Answer
    is_text: bool = False
    has_scripts: bool = False

    def verdict(self) -> Verdict:
        small, medium, large = self.scheme.sizes
        failures = [self._first_failure(small)]
        fragility, excess = None, None
        if not failures[0]:
            # These come first, because the driver's process must not have seen their input.
            fragility, excess = self._on_clusters(medium[0], large[0])
        failures += [self._first_failure(medium), self._first_failure(large)]
        if any(failures):
            return self._wrong(list(filter(None, failures)))
        if not (fragility and fragility.state == WRONG):
            fragility = (
                self._finding(medium[0]) or (fragility and self._finding(large[0])) or fragility
            )
        return self._beyond_correctness(fragility, excess)

    # Correctness

    def _first_failure(self, cases: list[Case]) -> _Outcome | None:
        return next((outcome for outcome in map(self._plainly, cases) if outcome.symptom), None)

    def _plainly(self, case: Case) -> _Outcome:
        """Run the job as usual. If only the combiner spoils that, it is a matter of robustness."""
        outcome = self._run(case, combiner_passes=1)
        if outcome.is_expected or outcome.error:
            return outcome
        bare = self._run(case, combiner_passes=0)
        return bare if bare.is_expected else outcome

    def _input(self, case: Case) -> Message:
        files = dict(case.files)
        return {"cached": {name: files.pop(name) for name in self.scheme.cached}, "files": files}

    def _run(self, case: Case, combiner_passes: int) -> _Outcome:
        options: Message = {
            "combiner_passes": combiner_passes,
            "with_runs": bool(case.rows or case.counters),
        }
        try:
            reply = self.answer.ask("run", self.scheme.seconds, **self._input(case), **options)
            with reading_reply():
                self.is_text, self.has_scripts = bool(reply["is_text"]), bool(reply["has_scripts"])
                outcome = _Outcome(case, decode_pairs(reply["output"]))
                outcome.is_expected = self.scheme.same(*self._comparable(outcome.output, case))
                if outcome.is_expected:
                    outcome.complaint = self._complaint(case, reply["runs"])
                return outcome
        except AnswerError as error:
            return _Outcome(case, error=error)

    def _comparable(self, output: list[Pair], case: Case) -> tuple[list[Pair], list[Pair]]:
        if not self.is_text:
            return output, case.expected
        return as_text(output, case.expected), as_text(case.expected, case.expected)

    def _complaint(self, case: Case, runs: list[Message]) -> str | None:
        run, rule = rules.rebuilt(runs), self.scheme.rule
        for (group, name), wanted in case.counters.items():
            if run.counters[group, name] != wanted:
                return (
                    f'The counter "{name}" is {run.counters[group, name]}, and should be {wanted}'
                )
        return rule(run, *rules.tables_of(case.rows), **self.scheme.parameters) if rule else None

    def _wrong(self, failures: list[_Outcome]) -> Verdict:
        crashes = [failure for failure in failures if failure.error]
        outcome, passed = self._smallest((crashes or failures)[0]), 3 - len(failures)
        output = None if outcome.error else outcome.output
        case = self.scheme.laid_out(outcome.case, "your job", output)
        verdict = Verdict(WRONG, 0, self._cause(outcome))
        verdict.case = f"The smallest input found to fail:\n{case}"
        verdict.details = outcome.error.details if outcome.error else []
        verdict.reasons = [
            f"Correctness: right on {passed} of 3 sizes of input.",
            _NOTHING_FOR_A_CRASH
            if crashes
            else "Robustness and cost count only for a correct job.",
        ]
        # One size can be right by luck, and a job to be mended was half right already.
        if passed > 1 and not crashes and not self.scheme.is_to_be_mended:
            verdict.share = self.scheme.weights[0] * passed / 3
        return verdict

    def _smallest(self, failure: _Outcome) -> _Outcome:
        outcomes = map(self._plainly, self.scheme.tiny)
        return next((other for other in outcomes if other.symptom == failure.symptom), failure)

    def _cause(self, outcome: _Outcome) -> str:
        if outcome.error:
            return outcome.error.cause
        if outcome.complaint:  # the rule's own words may quote the input
            return outcome.complaint if self.scheme.is_public else BROKEN_RULE
        if self.scheme.slips:
            outcomes = outcome, self._plainly(self.scheme.large)
            if slip := self.scheme.matching_slip([self._for_slips(each) for each in outcomes]):
                return slip
        with reading_reply():
            return likely_cause(*self._comparable(outcome.output, outcome.case))

    def _for_slips(self, outcome: _Outcome) -> tuple[Case, list[Pair]]:
        case = outcome.case
        if self.is_text:
            slips = [slip and as_text(slip, case.expected) for slip in case.slips]
            return replace(case, slips=slips), as_text(outcome.output, case.expected)
        return case, outcome.output

    # Robustness and cost

    def _on_clusters(self, medium: Case, large: Case) -> tuple[Verdict | None, cost.Excess | None]:
        """Run the jobs task by task, and return what is fragile and what costs too much."""
        runs, fragility = [], None
        for case, choices in (large, cost.CLUSTER), (medium, _AWKWARD):
            try:
                runs.append(ClusterRun(self.answer, case.files, self.scheme, choices))
            except AnswerError as error:
                error.details.append(
                    f"This happened with {choices}, and with each task in its own process."
                )
                return _crashed(error), None
            if not self.scheme.same(*self._comparable(runs[-1].output, case)):
                fragility = Verdict(FRAGILE, cause="The answer depends on the schedule")
                fragility.details = [f"It is wrong on {choices}."]
                fragility.case = self.scheme.laid_out(case, "your job", runs[-1].output)
        return fragility, None if fragility else self._excess(runs[0])

    def _excess(self, run: ClusterRun) -> cost.Excess | None:
        scheme, excess = self.scheme, None
        if not scheme.gathers:
            excess = cost.bottleneck(run, scheme.large.expected, self._can_be_spread)
        return excess or (None if scheme.par is None else cost.over_par(run, scheme.par))

    def _can_be_spread(self, job: int) -> bool:
        case = self.scheme.large
        self.answer.home.forget()  # it has seen the output for this input
        try:
            run = ClusterRun(
                self.answer, case.files, self.scheme, replace(cost.CLUSTER, spread=job)
            )
        except AnswerError:
            return False
        is_spread = job < len(run.jobs) and not cost.has_one_busy_reducer(run.jobs[job])
        return is_spread and self.scheme.same_items(*self._comparable(run.output, case))

    def _finding(self, case: Case) -> Verdict | None:
        """Ask the checker. It runs beside the student's code, so it can only lower a mark."""
        if self.has_scripts:  # it would start thousands of processes
            return None
        scheme = self.scheme
        options: Message = {
            "name": scheme.name,
            "ordered": scheme.ordered,
            "tolerance": scheme.tolerance,
        }
        try:
            seconds = scheme.seconds_for_many_runs
            reply = self.answer.ask("check", seconds, **self._input(case), **options)
            with reading_reply():
                return _from_finding(reply["finding"]) if reply["finding"] else None
        except AnswerError as error:
            return _crashed(error)

    def _beyond_correctness(self, fragility: Verdict | None, excess: cost.Excess | None) -> Verdict:
        correct, robust, _ = self.scheme.weights
        verdict = fragility or Verdict(RIGHT, 1.0)
        robustness = _lowered(fragility.cause) if fragility else "right under every schedule"
        verdict.reasons = [
            "Correctness: right on 3 of 3 sizes of input.",
            f"Robustness: {robustness}.",
        ]
        if verdict.state == WRONG:
            verdict.reasons.append(_NOTHING_FOR_A_CRASH)
        elif fragility:
            # A saving that changes the answer is none. And a job to be mended began like this.
            verdict.share = 0 if self.scheme.is_to_be_mended else correct
            verdict.reasons.append("Cost counts only for a robust job.")
        elif excess:
            verdict.state, verdict.share = OVER_PAR, correct + robust
            verdict.cause, verdict.details = excess.cause, [excess.figures]
            verdict.reasons.append(f"Cost: {_lowered(excess.cause)}.")
            if excess.is_serial:
                verdict.state, verdict.share = SERIAL, min(correct, _MOST_IF_SERIAL)
                verdict.reasons[1] = "Robustness counts only for a job that shares out its work."
        else:
            verdict.reasons.append("Cost: within par.")
        return verdict


def _crashed(error: AnswerError) -> Verdict:
    return Verdict(WRONG, 0, error.cause, [_NOTHING_FOR_A_CRASH], error.details)


def _from_finding(finding: Message) -> Verdict:
    verdict = Verdict(WRONG if finding["crashes"] else FRAGILE, cause=title_of(finding["kind"]))
    verdict.details, verdict.hint = str(finding["message"]).split("\n"), str(finding["hint"])
    verdict.table = Table(**finding["table"]) if finding["table"] else None
    return verdict


def _lowered(sentence: str) -> str:
    return sentence if sentence.startswith("Python") else sentence[0].lower() + sentence[1:]
