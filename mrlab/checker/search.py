"""The search for two legal schedules that give different answers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from mrlab.checker import words
from mrlab.checker.choices import CHOICES, candidates, one_each, reset, used
from mrlab.checker.diagnosis import torn_key
from mrlab.checker.explain import Explainer
from mrlab.checker.report import Finding, Report
from mrlab.checker.salting import kinds_that_drew
from mrlab.checker.trial import Trial
from mrlab.engine.runtime.schedule import Schedule
from mrlab.errors import JobError, UnsendableError, WorkerError
from mrlab.errors.messages import listed, many
from mrlab.submit.may_vary import PER_PARTITION, SAMPLE
from mrlab.views.spans import show
from mrlab.writables.closeness import close

_MOST_FINDINGS = 3
_REPEATS = 4


class Search:
    """Every run is compared with the plainest: one split per file, no combiner, input order."""

    def __init__(self, explainer: Explainer, usual: Trial, report: Report, seed: int) -> None:
        self.explainer, self.runner, self.report = explainer, explainer.runner, report
        self.usual, self.seed = usual, seed
        self.records = len(explainer.sample) or usual.runs[0].counters["Map input records"]
        jobs, conf = self.runner.jobs, self.runner.conf
        shuffling = [job for job in jobs if job.fixed_reducers(conf) != 0]
        combines = any(job.combiner for job in shuffling)
        self.base = Schedule(combiner_passes=0 if combines else 1)
        free = {
            "splits": all(input.follows_split_size for input in explainer.inputs),
            "reducers": any(job.fixed_reducers(conf) is None for job in jobs),
            "combiner": combines,
            "value order": bool(shuffling),
        }
        self.held = {freedom for freedom, is_free in free.items() if not is_free}
        self.declared = self._declared()
        # These may change the answer, but must not break the job.
        self.excused = self.declared | self._changing_draws()
        self._trials: dict[Schedule, Trial] = {}

    def _declared(self) -> set[str]:
        may_vary, excused = self.explainer.agreement.may_vary, set()
        if SAMPLE in may_vary:
            excused |= {"splits", "reducers", "combiner", "value order"}
        if PER_PARTITION in may_vary:
            excused.add("reducers" if self.usual.runs[-1].trace.job.reducers else "splits")
        return excused

    def _changing_draws(self) -> set[str]:
        """Under these freedoms, a pair may get another number from ctx.random."""
        freedoms = set()
        for number, run in enumerate(self.usual.runs):
            drew = kinds_that_drew(run.trace)
            if "reduce" in drew or (drew and number):
                freedoms |= {"splits", "reducers", "combiner", "value order"}
            elif drew:
                freedoms.add("splits")
        return freedoms

    def trial(self, schedule: Schedule) -> Trial:
        if schedule not in self._trials:
            self._trials[schedule] = self.runner.run(self.explainer.inputs, schedule)
        return self._trials[schedule]

    def trials(self) -> list[Trial]:
        """Those that ran to their end with the job's own number of reducers, or a legal other."""
        return [trial for s, trial in self._trials.items() if not trial.error and s.reducers != 1]

    def differs(self, left: Schedule, right: Schedule) -> bool:
        trials = self.trial(left), self.trial(right)
        # A job that refuses a setting outright has fixed it, as with total-order boundaries.
        refused = any(isinstance(trial.error, JobError) for trial in trials)
        return not refused and bool(self.explainer.symptom(*trials))

    def run(self) -> None:
        findings = self.report.findings
        if self.trial(self.base).error:  # it works only with its combiner
            self._add(self.usual.schedule, "combiner")
            return
        findings += (
            self._not_repeatable(self.base) or self._shared_variables() or self._side_effects()
        )
        if findings:
            return
        self.base = self.base.replace(isolate=bool(self.runner.written))
        for schedule in self._schedules():
            self._try(schedule)
            if len(findings) >= _MOST_FINDINGS or any(f.kind == "not repeatable" for f in findings):
                return
        self._other_draws()
        self._one_reducer()
        self._hash_seeds()

    def _schedules(self) -> Iterator[Schedule]:
        for changes in candidates(self.records, self.seed):
            schedule = self.base.replace(**changes)
            for freedom in self.held:
                schedule = reset(schedule, freedom, self.base)
            yield schedule

    def _reference(self, schedule: Schedule) -> Schedule:
        """The plain schedule, but for the freedoms that may change the answer."""
        reference = self.base
        for freedom in self.excused if not self.trial(schedule).error else ():
            reference = reset(reference, freedom, schedule)
        return reference

    def _try(self, schedule: Schedule) -> None:
        reference = self._reference(schedule)
        if not self.differs(reference, schedule):
            return
        while needless := next(
            (
                s
                for f in reversed(used(schedule, reference))
                if self.differs(reference, s := reset(schedule, f, reference))
            ),
            None,
        ):
            schedule = needless
        freedom = used(schedule, reference)[0]
        if unlucky := self._not_repeatable(schedule):
            self.report.findings += unlucky
        else:
            self._add(schedule, freedom)

    def _other_draws(self) -> None:
        """Drawing from ctx.random excuses only what the draws can explain, and a salt nothing."""
        freedoms = self.excused - self.declared - self.held
        if not freedoms or self.report.findings:
            return
        watching = replace(self.explainer, watches_draws=True)
        glancing = replace(self.explainer, thorough=False)
        traced = cache(lambda schedule: self.runner.run(watching.inputs, schedule, "all"))
        for schedule in self._schedules():
            changes = used(schedule, self.base)
            if len(changes) != 1 or changes[0] not in freedoms:
                continue
            trial = self.trial(schedule)
            if trial.error or not glancing.symptom(self.trial(self.base), trial):
                continue
            if watching.symptom(traced(self.base), traced(schedule)):
                self.report.findings.append(watching.difference(schedule, changes[0], self.base)[0])
                return

    def _add(self, schedule: Schedule, freedom: str, base: Schedule | None = None) -> None:
        finding, alike = self.explainer.difference(schedule, freedom, base or self.base)
        same_cause = any(earlier.kind == finding.kind for earlier in self.report.findings)
        if (
            same_cause
            and not alike
            and any(f.declare for f in self.report.findings if f.kind == finding.kind)
        ):
            self.report.findings = [f for f in self.report.findings if f.kind != finding.kind]
            same_cause = False  # what looked harmless has a real fault behind it
        if not same_cause:
            self.report.findings.append(finding)
        if alike:  # go on as if it were declared, for a real fault may hide behind it
            self.explainer.agreement = self.explainer.agreement.allowing(alike)
        else:
            self.held.add(freedom)
        if (
            len(self.runner.jobs) > 1 and not alike
        ):  # one job's reducers decide the next one's splits
            self.held.add("reducers")
        self.explainer.found = len(self.report.findings)

    def _not_repeatable(self, schedule: Schedule) -> list[Finding]:
        explainer = self.explainer
        for luck in range(1, _REPEATS if self.records <= 200 else 2):
            again = self.runner.run(explainer.inputs, schedule, luck=luck)
            if explainer.symptom(self.trial(schedule), again):
                explainer.luck = luck
                finding, _, _ = explainer.explain(schedule, None, schedule)
                finding.kind = "not repeatable"
                finding.message += (
                    "\nNothing in the schedule changed, so it uses chance or the clock."
                )
                return [finding]
        return []

    def _shared_variables(self) -> list[Finding]:
        runner, splits = self.runner, [None, one_each(self.records)]
        schedules = [
            self.base.replace(splits=s) for s in splits[: 1 if "splits" in self.held else 2]
        ]
        if "reducers" not in self.held:
            schedules.append(schedules[-1].replace(reducers=3))
        if "combiner" not in self.held:
            schedules.append(schedules[-1].replace(combiner_passes=1))
        for resets in {}, runner.leftovers(self.explainer.inputs, self.base):
            runner.resets, self._trials = resets, {}
            for schedule in schedules if runner.written or resets else ():
                if self.differs(schedule, isolated := schedule.replace(isolate=True)):
                    return [self.explainer.difference(isolated, "isolation", self.base)[0]]
        runner.resets, self._trials = {}, {}
        return []

    def _side_effects(self) -> list[Finding]:
        """The answer may be right while a retried task changes a variable twice."""
        if not self.runner.written:
            return []
        once, retried = self.usual.schedule, self.usual.schedule.replace(retries=1)
        if not _repeated_effects(self.trial(once), self.trial(retried)):
            return []
        finding, left, right = self.explainer.explain(
            retried, "retries", once, lambda *both: bool(_repeated_effects(*both))
        )
        finding.kind, finding.table = "side effect", None
        finding.message = f"{listed(_repeated_effects(left, right))} when tasks are retried."
        return [finding]

    def _one_reducer(self) -> None:
        """A job that fixes several reducers must still bring each key together, and keep order."""
        last, agreement = self.usual.runs[-1].trace, self.explainer.agreement
        if last.job.reducers < 2 or "reducers" in self.excused or self.report.findings:
            return
        single = self.base.replace(reducers=1)
        if not self.differs(single, self.base) or self.trial(single).error:
            return
        outputs = self.trial(single).output, self.trial(self.base).output
        if torn_key(last) or agreement.same_pairs(*outputs):
            self._add(self.base, "reducers", base=single)
        elif "partitioner" not in last.job.steps:
            when = "with 1 reducer", f"with its {last.job.reducers}"
            message = f"Your job gives {words.contrast(*outputs, when, agreement.tolerance)}."
            declare = f'If that is meant, say so: mr.Job(..., may_vary="{PER_PARTITION}").'
            self.report.advice.append(Finding("answer per reducer", message, declare=declare))

    def _hash_seeds(self) -> None:
        changes: dict[str, Any] = {
            "hash_seeds": [1],
            "isolate": False,
            "reducers": None if "reducers" in self.held else 3,
        }
        few = [1] if self.records <= 8 else [self.records // 4 + 1]
        base = self.base.replace(**changes, splits=None if "splits" in self.held else few)
        try:
            error = self.trial(base).error
            if isinstance(error, UnsendableError):
                self.report.findings.append(Finding("cannot be sent", str(error), error=error))
                return
            for seed in hash_seeds_for(self.runner.state)[1:]:
                for seeds in [1, seed], [seed]:
                    if self.differs(base, schedule := base.replace(hash_seeds=seeds)):
                        self._add(
                            schedule,
                            "hash seed",
                            base=self.base.replace(hash_seeds=[1], isolate=False),
                        )
                        return
        except WorkerError as failure:
            self.report.notes.append(f"Other hash seeds were not tried. {failure}")

    def tried(self) -> list[str]:
        schedules = list(self._trials)
        counts = sorted(
            {len(trial.runs[0].splits) for trial in self._trials.values() if trial.runs}
        )
        reducers = sorted({s.reducers or 1 for s in schedules})
        seeds = {
            seed for s in schedules if not self._trials[s].error for seed in s.hash_seeds or ()
        }
        each = {
            "splits": f"{counts[0]} to {counts[-1]} splits, even and uneven"
            if len(counts) > 1
            else "",
            "reducers": f"{reducers[0]} to {reducers[-1]} reducers",
            "combiner": "the combiner 0, 1 and 2 times, and on partial lists",
            "value order": "values reversed and shuffled",
            "retries": "retried tasks",
            "isolation": "tasks with their own variables" if seeds or self.runner.written else "",
            "hash seed": many(len(seeds), "hash seed") if seeds else "",
        }
        return [each[name] for name in reversed(CHOICES) if each[name] and name not in self.held]


def hash_seeds_for(state: Any) -> range:
    """Two seeds may agree on one key by chance. The code only decides how many are tried."""
    return range(1, 7 if state.mentions("hash", "__hash__") else 4 if state.mentions("set") else 3)


def _repeated_effects(once: Trial, retried: Trial) -> list[str]:
    if once.error or retried.error:
        return []
    return [
        f"{name[0].upper()}{name[1:]} ends as {show(value)}, but as {show(retried.variables[name])}"
        for name, value in once.variables.items()
        if _is_data(value) and not close(value, retried.variables[name])
    ]


def _is_data(value: Any) -> bool:
    """As against a generator of random numbers, say, which a retry may move on harmlessly."""
    return not hasattr(value, "random") and not callable(value)
