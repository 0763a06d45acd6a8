"""From a difference to a finding: shrink it, find the job at fault, and put it into words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from mrlab import trace as t
from mrlab.checker import reproduce, words
from mrlab.checker.agreement import Agreement
from mrlab.checker.averaging import averages, averages_in_turn
from mrlab.checker.diagnosis import Diagnosis, Evidence, diagnose, emitted_by_record
from mrlab.checker.report import Finding
from mrlab.checker.rounding import Difference
from mrlab.checker.salting import Salt, draws_may_explain, salt_between
from mrlab.checker.sample import Record, as_inputs, in_splits
from mrlab.checker.shrink import Case, Shrinker, is_free_text
from mrlab.checker.trial import Runner, Trial
from mrlab.engine.runtime.schedule import Schedule
from mrlab.errors import InputError, MapReduceError, StepError
from mrlab.errors.messages import listed
from mrlab.formats.base import InputFormat
from mrlab.formats.records import records
from mrlab.formats.store import Pair
from mrlab.submit.may_vary import LIST_ORDER, PER_PARTITION, SAMPLE, TIES
from mrlab.views.palette import Palette, maps_of
from mrlab.views.sketch import Table
from mrlab.views.spans import Rich, bold, code, show, spaced, visible
from mrlab.writables.closeness import identical, unmatched

_DECLARATIONS = {
    TIES: "If these tie, and either is right",
    LIST_ORDER: "If the order within a value means nothing",
    SAMPLE: "If the job is meant to draw a sample",
    PER_PARTITION: "If one result per task is meant",
}
_WHEN_REPEATED = "in one run", "in the next"
_MOST_CHIPS = 10

Symptom = Callable[[Trial, Trial], Any]  # falsy if the two agree; else what kind of difference


def signature(error: MapReduceError | None) -> Any:
    """Tells one failure from another, whatever record it strikes."""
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
    luck: int = 1  # with which a second run of one schedule came out differently
    thorough: bool = True  # whether to spend runs on telling rounding from a fault
    watches_draws: bool = False  # whether the two runs of a pair draw other numbers from ctx.random

    def symptom(self, left: Trial, right: Trial) -> Any:
        """Shrinking must keep this, or a real fault could dwindle into a harmless tie."""
        if left.error or right.error:
            errors = signature(left.error), signature(right.error)
            return errors if not (left.error and right.error) else None
        if identical(left.output, right.output) and not self.agreement.total_order:
            return None
        if self.watches_draws and draws_may_explain(left, right):
            return None
        difference = Difference(self.runner, self.agreement, left, right)
        if self.thorough and not difference.is_settled():
            difference.investigate()
        if difference.is_settled():
            self.rounded |= difference.has_rounding
            return None
        agreement, outputs = difference.agreement, difference.remainder()
        return "differs", agreement.same_pairs(*outputs), agreement.looks_like(*outputs)

    def pair(
        self, inputs: list[InputFormat], case: Case, trace: int | str = False
    ) -> tuple[Trial, Trial]:
        trace = "all" if self.watches_draws else trace
        left = self.runner.run(inputs, case.left, trace)
        if case.freedom is None and left.error:
            return left, left
        return left, self.runner.run(
            inputs, case.right, trace, luck=0 if case.freedom else self.luck
        )

    def explain(
        self,
        schedule: Schedule,
        freedom: str | None,
        base: Schedule,
        symptom: Symptom | None = None,
    ) -> tuple[Finding, Trial, Trial]:
        """A finding about the smallest case that shows the symptom. The caller gives it words."""
        case, inputs, source = self._smallest(schedule, freedom, base, symptom)
        if case is None:
            schedules = _Unshrunk([], schedule, freedom, base)
            left, right = self.pair(inputs, schedules, trace="all")
        else:
            left, right = self.pair(inputs, case, trace="all")
        sides = [left] if left is right else [left, right]
        when = (
            (words.condition(left, freedom), words.condition(right, freedom))
            if freedom
            else _WHEN_REPEATED
        )
        finding = Finding(
            kind="error",
            message=""
            if left is right
            else words.difference(left, right, when, self.agreement.tolerance),
            input=inputs,
            schedules=tuple(side.schedule for side in sides),
            runs=tuple(None if side.error else side.runs[-1] for side in sides),
            error=left.error or right.error,
            table=_side_by_side(sides, when, case.records if case else []),
        )
        finding.code = reproduce.script(
            self.job_name, source, finding.schedules, self.runner, freedom == "retries"
        )(self.found)
        self.found += 1
        return finding, left, right

    def _smallest(
        self, schedule: Schedule, freedom: str | None, base: Schedule, symptom: Symptom | None
    ) -> tuple[Case | None, list[InputFormat], str | None]:
        whole = self.pair(self.inputs, _Unshrunk([], schedule, freedom, base))

        def keeps(symptom: Symptom) -> Callable[..., bool]:
            wanted = symptom(*whole)

            def fails(case: Case, inputs: list[InputFormat] | None = None) -> bool:
                trials = self.pair(inputs or as_inputs(case.records), case)
                return bool(wanted) and symptom(*trials) == wanted

            return fails

        fails = keeps(symptom or self.symptom)
        start = Case(in_splits(self.sample, _sizes(self.sample, schedule)), schedule, freedom, base)
        if not self.sample or not fails(start):
            return None, self.inputs, None
        # Being thorough takes many runs, so it is kept for a case that shrinks to mere rounding.
        fails_at_a_glance = keeps(symptom or replace(self, thorough=False).symptom)
        case = Shrinker(start, fails_at_a_glance, is_free_text(self.sample)).shrink()
        if not fails(case):
            case = Shrinker(start, fails, is_free_text(self.sample)).shrink()
        typed = reproduce.as_text(case.records)
        if typed and fails(case, typed[0]):
            return case, *typed
        return case, as_inputs(case.records), reproduce.as_records(case.records)

    def difference(
        self, schedule: Schedule, freedom: str, base: Schedule
    ) -> tuple[Finding, str | None]:
        """A finding, and the declaration that would excuse this very difference."""
        finding, left, right = self.explain(schedule, freedom, base)
        rule = getattr(finding.error, "rule", "")
        job = self._at_fault(finding.input, left, right)
        if rule:
            finding.kind = rule
        elif (
            freedom == "splits"
            and finding.input is self.inputs
            and _records_read(left) != _records_read(right)
        ):
            finding.kind = "format cannot split"
        elif self.watches_draws and not finding.error and (salt := _salt_at_fault(left, right)):
            finding.kind, explanation = self._salted(salt, left)
            finding.message += f"\n{explanation}"
            job = salt.merged
        else:
            finding.kind, explanation = self._diagnosis(freedom, job, finding, left, right)
            finding.message += f"\n{explanation}" if explanation else ""
        if len(self.runner.jobs) > 1:
            finding.message += f"\nThis happens in job {job + 1} of the pipeline."
        alike = None if finding.error else self._looks_like(left, right)
        if finding.kind in (
            "header per task",
            "mapper remembers",
            "mean of means",
            "shared variable",
        ):
            alike = None if alike == TIES else alike  # the cause is known, and it is no tie
        meant = alike or (None if finding.error else _MAY_BE_MEANT.get(finding.kind))
        if meant == SAMPLE and not self._mentions_chance():
            meant = alike
        if meant:
            finding.declare = f'{_DECLARATIONS[meant]}, say so: mr.Job(..., may_vary="{meant}").'
        return finding, alike

    def _looks_like(self, left: Trial, right: Trial) -> str | None:
        difference = Difference(self.runner, self.agreement, left, right)
        return difference.agreement.looks_like(*difference.remainder())

    def _mentions_chance(self) -> bool:
        return self.watches_draws or self.runner.state.mentions("Random", "default_rng", "seed")

    def _salted(self, salt: Salt, trial: Trial) -> Diagnosis:
        spread = f"Job {salt.added + 1} spreads the values of a key over groups at random"
        if averages_in_turn(self.runner, trial, salt.added, salt.merged):
            return "mean of means", (
                f"{spread}. Their means are averaged again, so a small group weighs as much as a "
                "large one."
            )
        return "salt changes answer", f"{spread}, and the answer depends on which values meet."

    def _at_fault(self, inputs: list[InputFormat], left: Trial, right: Trial) -> int:
        """The first job of a pipeline whose schedule alone makes the difference."""
        jobs = len(self.runner.jobs)
        for job in range(jobs - 1):
            schedules = [right.schedule if n == job else left.schedule for n in range(jobs)]
            if self.symptom(left, self.runner.run(inputs, schedules, self.watches_draws and "all")):
                return job
        return jobs - 1

    def _diagnosis(
        self, freedom: str, job: int, finding: Finding, left: Trial, right: Trial
    ) -> Diagnosis:
        if freedom == "isolation":
            names = listed(v.description for v in self.runner.resets or self.runner.written)
            return (
                "shared variable",
                f"Tasks write to {names}. On a cluster, each writes to its own copy, which no "
                "other task sees.",
            )
        if freedom == "retries":
            return "side effect", "The second attempt finds what the first one left behind."
        if freedom == "hash seed":
            return (
                "hash seed",
                "Every interpreter hashes text in its own way, and tasks run in different ones.",
            )
        if len(self.runner.jobs) > 1:  # so that the job at fault has the same input in both
            schedules = [
                right.schedule if n >= job else left.schedule for n in range(len(self.runner.jobs))
            ]
            right = self.runner.run(finding.input, schedules, trace="all")
        if min(len(left.runs), len(right.runs)) <= job:
            return _KIND_OF_FAILURE[freedom], "Hadoop is free to do either."
        traces = left.runs[job].trace, right.runs[job].trace
        evidence = Evidence(
            *traces,
            self.agreement.tolerance,
            lambda read: self._after_others(job, read, traces[0]),
            lambda role, call: averages(self.runner, job, role, call),
        )
        return diagnose(freedom, evidence)

    def _after_others(self, job: int, read: t.Read, trace: t.Trace) -> list[list[Pair]]:
        mapper = (
            trace.steps[trace.job.mapper_roles[0]]
            if len(set(trace.job.mapper_roles)) == 1
            else None
        )
        mapper = mapper or next(
            (r.origin.input.mapper for r in self.sample if r.origin.file.path == read.path), None
        )
        alone = self.runner.jobs[job].replace(
            mapper=mapper or self.runner.jobs[job].mapper, reducers=0
        )
        runner = Runner([alone], [], self.runner.conf, 0, self.runner.pool)
        others = [(read.key, read.value), *((r.key, r.value) for r in self.sample[-2:] if job == 0)]
        trials = (
            runner.run(
                [records([other, (read.key, read.value)], name=read.path)], Schedule(), "all"
            )
            for other in others
        )
        return [emitted_by_record(trial.runs[0].trace)[-1][1] for trial in trials if trial.runs]

    def failure(self, schedule: Schedule, error: MapReduceError) -> Finding:
        """A finding about a job that fails under an ordinary schedule."""
        finding = plain_failure(error, self.inputs)
        if not isinstance(error, StepError):
            return finding
        shrunk, _, _ = self.explain(schedule, None, schedule, lambda left, _: signature(left.error))
        return replace(shrunk, kind=finding.kind, error=error, message=finding.message)


def plain_failure(error: MapReduceError, inputs: list[InputFormat]) -> Finding:
    """Make a finding of an error, without looking for a smaller input."""
    if not isinstance(error, StepError):
        kind = "unreadable input" if isinstance(error, InputError) else "error"
        return Finding(kind, str(error), inputs, error=error)
    message = "\n".join(visible(line, 400) for line in str(error).split("\n"))
    return Finding(error.rule or "error", message, inputs, error=error)


_KIND_OF_FAILURE = {
    "combiner": "combiner changes answer",
    "splits": "mapper remembers",
    "reducers": "reducer remembers",
    "value order": "value order",
}
_MAY_BE_MEANT = {
    "answer per reducer": PER_PARTITION,
    "key in two partitions": PER_PARTITION,
    "answer per map task": SAMPLE,
    "salt changes answer": SAMPLE,
    "mapper remembers": SAMPLE,
}


class _Unshrunk(Case):
    """A case on the input as it was given."""

    @property
    def right(self) -> Schedule:
        return self.schedule


def _salt_at_fault(left: Trial, right: Trial) -> Salt | None:
    """A salt is not to blame if some job after it gives the same pairs in both runs."""
    salt = salt_between(left, right)
    if salt is None:
        return None
    later = range(salt.added, salt.merged + 1)
    if all(any(unmatched(left.runs[job].output, right.runs[job].output)) for job in later):
        return salt
    return None


def _records_read(trial: Trial) -> list[str]:
    reads = trial.runs[0].trace.of(t.Read) if trial.runs else []
    return sorted(repr(read.value) for read in reads)


def _sizes(sample: Sequence[Record], schedule: Schedule) -> list[int]:
    """The sizes of the splits that a schedule makes: each file begins a new one."""
    wanted = list(schedule.splits) if isinstance(schedule.splits, tuple) else [len(sample)]
    sizes: list[int] = []
    for origin, group in groupby(sample, lambda record: record.origin):
        left = len(list(group))
        while left:
            share = wanted[min(len(sizes), len(wanted) - 1)]
            sizes.append(min(left, share) if origin.input.can_cut(origin.file) else left)
            left -= sizes[-1]
    return sizes


def _side_by_side(
    sides: list[Trial], when: tuple[str, str], sample: Sequence[Record]
) -> Table | None:
    if not sample or len(sample) > 3 * _MOST_CHIPS:
        return None
    finished = [side.runs[-1].trace for side in sides if not side.error]
    if not finished:
        return Table(["smallest input that fails"], [[_records([r.value for r in sample])]])
    palette = Palette(finished[0])

    def chips(pairs: Sequence[Pair]) -> Rich:
        more = [f"+{len(pairs) - _MOST_CHIPS}"] * (len(pairs) > _MOST_CHIPS)
        return spaced([*(palette.chip(*pair) for pair in pairs[:_MOST_CHIPS]), *more]) or [
            "nothing"
        ]

    def splits(side: Trial) -> Rich:
        if not side.runs:
            return _records([record.value for record in sample])
        trace = side.runs[0].trace
        shares = [
            _records([read.value for read in trace.of(t.Read, task)]) for task in maps_of(trace)
        ]
        return [span for share in shares for span in (" / ", *share)][1:]

    def output(side: Trial) -> Rich:
        return ["an error"] if side.error else chips(side.output)

    def calls(side: Trial) -> Rich:
        found = [] if side.error else side.runs[-1].trace.of(t.ReduceCall)
        return (
            chips([(call.key, [value for _, value in call.pairs]) for call in found])
            if found
            else []
        )

    rows: list[list[Rich]] = [
        [[bold("splits")], *map(splits, sides)],
        [[bold("reduce calls")], *map(calls, sides)],
        [[bold("output")], *map(output, sides)],
    ]
    return Table(["", *when], [row for row in rows if any(row[1:])])


def _records(values: list[Any]) -> Rich:
    return [
        code(
            "["
            + ", ".join(repr(visible(v, 80)) if isinstance(v, str) else show(v) for v in values)
            + "]"
        )
    ]
