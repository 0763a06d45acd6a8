"""The explainer shrinks a difference, finds the job at fault, and puts a finding into words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mrlab import trace as t
from mrlab.checker import reproduce, words
from mrlab.checker.agreement import Agreement
from mrlab.checker.diagnosis import DIAGNOSES, Diagnosis, Evidence, averages, changed_shape
from mrlab.checker.report import Finding
from mrlab.checker.rounding import Difference
from mrlab.checker.salting import Salt, draws_may_explain, salt_at_fault
from mrlab.checker.sample import Record, as_inputs, in_splits
from mrlab.checker.shrink import Case, Shrinker
from mrlab.checker.trial import Runner, Trial
from mrlab.engine.runtime.schedule import Schedule
from mrlab.errors import InputError, MapReduceError, StepError
from mrlab.errors.messages import listed
from mrlab.formats.base import InputFormat
from mrlab.formats.store import Pair
from mrlab.submit.may_vary import LIST_ORDER, PER_PARTITION, SAMPLE, TIES
from mrlab.views.palette import Palette, maps_of
from mrlab.views.sketch import Table
from mrlab.views.spans import Rich, bold, code, show, spaced, visible
from mrlab.writables.closeness import identical

_DECLARATIONS = {
    TIES: "If these results are tied and either one is right",
    LIST_ORDER: "If the order of the items in a value does not matter",
    SAMPLE: "If the job is meant to draw a sample",
    PER_PARTITION: "If you want one result for each task",
}
_MAY_BE_MEANT = {
    "answer per reducer": PER_PARTITION,
    "key in two partitions": PER_PARTITION,
    "answer per map task": SAMPLE,
    "salt changes answer": SAMPLE,
    "mapper remembers": SAMPLE,
}
_NEVER_TIES = "header per task", "mapper remembers", "mean of means", "shared variable"
_MOST_CHIPS = 10

Symptom = Callable[[Trial, Trial], Any]  # falsy if the two agree; else what kind of difference


def signature(error: MapReduceError | None) -> Any:
    """Return what tells one failure from another, whatever record it strikes."""
    if not isinstance(error, StepError):
        return error and type(error)
    return error.rule, error.phase, type(error.__cause__), error.where.get("code")


@dataclass
class Explainer:
    runner: Runner
    agreement: Agreement
    inputs: list[InputFormat]  # what the search runs on
    sample: list[Record]
    job_name: str
    rounded: bool = False  # whether some runs differed only in the rounding of floats
    found: int = 0  # findings so far
    repeat: int = 1  # which repeat of one schedule came out differently
    thorough: bool = True  # whether to spend runs on telling rounding from a fault
    watches_draws: bool = False  # whether the two runs of a pair draw other numbers from ctx.random

    def symptom(self, left: Trial, right: Trial) -> Any:
        """Classify a difference. Shrinking keeps its class, or a fault could shrink to a tie."""
        if left.error or right.error:
            errors = signature(left.error), signature(right.error)
            return errors if not (left.error and right.error) else None
        if identical(left.output, right.output) and not self.agreement.total_order:
            return None
        if self.watches_draws and draws_may_explain(left, right):
            return None
        difference = Difference(self.runner, self.agreement, left, right)
        is_settled = difference.investigate() if self.thorough else difference.is_settled()
        if is_settled:
            self.rounded |= difference.has_rounding
            return None
        agreement, outputs = difference.agreement, difference.remainder()
        return "differs", agreement.same_pairs(*outputs), agreement.looks_like(*outputs)

    def pair(
        self, inputs: list[InputFormat], case: Case, trace: int | str = False
    ) -> tuple[Trial, Trial]:
        trace = "all" if self.watches_draws else trace
        left = self.runner.run(inputs, case.left, trace)
        if case.choice is None and left.error:
            return left, left
        repeat = 0 if case.choice else self.repeat
        return left, self.runner.run(inputs, case.right, trace, repeat)

    def explain(self, given: Case, symptom: Symptom | None = None) -> tuple[Finding, Trial, Trial]:
        """Make a finding of the smallest case that shows the symptom. The caller names its kind."""
        case, inputs, source = self._smallest(given, symptom)
        left, right = self.pair(inputs, case, trace="all")
        sides = [left] if left is right else [left, right]
        when = "in one run", "in the next"
        if case.choice:
            when = words.condition(left, case.choice), words.condition(right, case.choice)
        finding = Finding("error", "", inputs, error=left.error or right.error)
        if left is not right:
            finding.message = words.difference(left, right, when, self.agreement.tolerance)
        finding.schedules = tuple(side.schedule for side in sides)
        finding.runs = tuple(None if side.error else side.runs[-1] for side in sides)
        finding.table = side_by_side(sides, when, case.records)
        data = reproduce.printable(source) or f"report.findings[{self.found}].input"
        watch = case.choice == "retries"
        finding.code = reproduce.script(self.job_name, data, finding.schedules, self.runner, watch)
        self.found += 1
        return finding, left, right

    def _smallest(
        self, given: Case, symptom: Symptom | None
    ) -> tuple[Case, list[InputFormat], str | None]:
        whole = self.pair(self.inputs, given)

        def keeps(symptom: Symptom) -> Callable[..., bool]:
            wanted = symptom(*whole)

            def fails(case: Case, inputs: list[InputFormat] | None = None) -> bool:
                trials = self.pair(inputs or as_inputs(case.records), case)
                return bool(wanted) and symptom(*trials) == wanted

            return fails

        fails = keeps(symptom or self.symptom)
        start = replace(given, records=in_splits(self.sample, given.schedule))
        if not self.sample or not fails(start):
            return given, self.inputs, None
        # Being thorough takes many runs, so it is kept for a case that shrinks to mere rounding.
        case = Shrinker(start, keeps(symptom or replace(self, thorough=False).symptom)).shrink()
        if not fails(case):
            case = Shrinker(start, fails).shrink()
        typed = reproduce.as_text(case.records)
        if typed and fails(case, typed[0]):
            return case, *typed
        return case, as_inputs(case.records), reproduce.as_records(case.records)

    def difference(
        self, schedule: Schedule, choice: str, base: Schedule
    ) -> tuple[Finding, str | None]:
        """Return a finding, and the `may_vary` that would excuse this very difference."""
        finding, left, right = self.explain(Case(schedule, choice, base))
        job = self._at_fault(finding.input, left, right)
        is_unshrunk = finding.input is self.inputs
        if rule := getattr(finding.error, "rule", ""):
            finding.kind = rule
        elif choice == "splits" and is_unshrunk and _records_read(left) != _records_read(right):
            finding.kind = "format cannot split"
        elif self.watches_draws and not finding.error and (salt := salt_at_fault(left, right)):
            finding.kind, explanation = self._salted(salt, left)
            finding.message += f"\n{explanation}"
            job = salt.merged
        else:
            finding.kind, explanation = self._diagnosis(choice, job, left, right)
            finding.message += f"\n{explanation}"
        self._locate(finding, job, left, right)
        if finding.error:
            return finding, None
        difference = Difference(self.runner, self.agreement, left, right)
        alike = difference.agreement.looks_like(*difference.remainder())
        if alike == TIES and finding.kind in _NEVER_TIES:
            alike = None
        meant = alike or _MAY_BE_MEANT.get(finding.kind)
        if meant and (meant != SAMPLE or self._mentions_chance()):
            finding.declare = (
                f'{_DECLARATIONS[meant]}, declare that with mr.Job(..., may_vary="{meant}").'
            )
        return finding, alike

    def _locate(self, finding: Finding, job: int, left: Trial, right: Trial) -> None:
        if len(self.runner.jobs) > 1:
            finding.message += f"\nThis happens in job {job + 1} of the pipeline."

    def _mentions_chance(self) -> bool:
        return self.watches_draws or self.runner.state.mentions("Random", "default_rng", "seed")

    def _salted(self, salt: Salt, trial: Trial) -> Diagnosis:
        spread = f"Job {salt.added + 1} spreads the values of a key over groups at random"
        means = 0
        for job in range(salt.added, salt.merged + 1):
            calls = trial.runs[job].trace.of(t.ReduceCall)
            if calls and calls[0].pairs and averages(self.runner, job, "reducer", calls[0]):
                means += 1
        if means >= 2:
            return "mean of means", (
                f"{spread}. Their means are averaged again, so a small group weighs as much as a "
                "large one."
            )
        return (
            "salt changes answer",
            f"{spread}, and the answer depends on which values end up in the same group.",
        )

    def _at_fault(self, inputs: list[InputFormat], left: Trial, right: Trial) -> int:
        """Find the first job of a pipeline whose schedule alone makes the difference."""
        jobs = len(self.runner.jobs)
        for job in range(jobs - 1):
            schedules = [right.schedule if n == job else left.schedule for n in range(jobs)]
            if self.symptom(left, self.runner.run(inputs, schedules, self.watches_draws and "all")):
                return job
        return jobs - 1

    def _diagnosis(self, choice: str, job: int, left: Trial, right: Trial) -> Diagnosis:
        runner = self.runner
        if choice == "isolation":
            names = listed(v.description for v in runner.resets or runner.written)
            reason = "On a cluster, each task writes to its own copy, which no other task sees."
            return "shared variable", f"Tasks write to {names}. {reason}"
        if choice == "retries":
            return (
                "side effect",
                "When a task is run again, it sees the changes that its first attempt made.",
            )
        if choice == "hash seed":
            reason = "Each Python process gives the same text a different hash"
            return "hash seed", f"{reason}, and a cluster runs tasks in separate processes."
        if len(runner.jobs) > 1:  # so that the job at fault has the same input in both
            schedules = [*left.schedules[:job], *right.schedules[job:]]
            right = runner.run(left.inputs, schedules, trace="all")
        if choice == "combiner" and runner.jobs[job].protocols:
            finished = (side.runs[job].trace for side in (left, right) if len(side.runs) > job)
            if reshaped := next(filter(None, map(changed_shape, finished)), None):
                return reshaped
        diagnose, kind_of_failure = DIAGNOSES[choice]
        if min(len(left.runs), len(right.runs)) <= job:
            return kind_of_failure, "Hadoop may run the job in either way, so both must work."
        traces = left.runs[job].trace, right.runs[job].trace
        return diagnose(Evidence(runner, job, self.sample, *traces, self.agreement.tolerance))

    def failure(self, schedule: Schedule, error: MapReduceError) -> Finding:
        finding = plain_failure(error, self.inputs)
        if not isinstance(error, StepError):
            return finding
        case = Case(schedule, None, schedule)
        shrunk, _, _ = self.explain(case, lambda left, _: signature(left.error))
        return replace(shrunk, kind=finding.kind, error=error, message=finding.message)


def plain_failure(error: MapReduceError, inputs: list[InputFormat]) -> Finding:
    """Make a finding of an error, without looking for a smaller input."""
    if not isinstance(error, StepError):
        kind = "unreadable input" if isinstance(error, InputError) else "error"
        return Finding(kind, str(error), inputs, error=error)
    message = "\n".join(visible(line, 400) for line in str(error).split("\n"))
    return Finding(error.rule or "error", message, inputs, error=error)


def _records_read(trial: Trial) -> list[str]:
    reads = trial.runs[0].trace.of(t.Read) if trial.runs else []
    return sorted(repr(read.value) for read in reads)


def side_by_side(
    sides: list[Trial], when: tuple[str, str], sample: Sequence[Record]
) -> Table | None:
    if not sample or len(sample) > 3 * _MOST_CHIPS:
        return None
    finished = [side.runs[-1].trace for side in sides if not side.error]
    if not finished:
        return Table(["smallest input that fails"], [[_records([r.value for r in sample])]])
    palette = Palette(finished[0])

    def chips(pairs: Sequence[Pair]) -> Rich:
        spans: Rich = [palette.chip(*pair) for pair in pairs[:_MOST_CHIPS]]
        if len(pairs) > _MOST_CHIPS:
            spans.append(f"+{len(pairs) - _MOST_CHIPS}")
        return spaced(spans) or ["nothing"]

    def splits(side: Trial) -> Rich:
        if not side.runs:
            return _records([record.value for record in sample])
        trace = side.runs[0].trace
        shares = ([read.value for read in trace.of(t.Read, task)] for task in maps_of(trace))
        return [span for share in shares for span in (" / ", *_records(share))][1:]

    def output(side: Trial) -> Rich:
        return ["an error"] if side.error else chips(side.output)

    def calls(side: Trial) -> Rich:
        found = [] if side.error else side.runs[-1].trace.of(t.ReduceCall)
        groups = [(call.key, [value for _, value in call.pairs]) for call in found]
        return chips(groups) if groups else []

    rows: list[list[Rich]] = [
        [[bold("splits")], *map(splits, sides)],
        [[bold("reduce calls")], *map(calls, sides)],
        [[bold("output")], *map(output, sides)],
    ]
    return Table(["", *when], [row for row in rows if any(row[1:])])


def _records(values: list[Any]) -> Rich:
    texts = (repr(visible(v, 80)) if isinstance(v, str) else show(v) for v in values)
    return [code(f"[{', '.join(texts)}]")]
