"""The search looks for two legal schedules that give different answers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from mrlab.checker import words
from mrlab.checker.choices import CHOICES, candidates, one_each, reset, used
from mrlab.checker.diagnosis import divided_key
from mrlab.checker.explain import Explainer
from mrlab.checker.report import Finding, Report
from mrlab.checker.salting import kinds_that_drew
from mrlab.checker.shrink import Case
from mrlab.checker.trial import Trial
from mrlab.engine.runtime.schedule import Schedule
from mrlab.errors import JobError, UnsendableError, WorkerError
from mrlab.errors.messages import listed, many
from mrlab.submit.may_vary import PER_PARTITION, SAMPLE
from mrlab.views.spans import show
from mrlab.writables.closeness import close

_MOST_FINDINGS = 3
_REPEATS = 4
_DATA_FLOW = {"splits", "reducers", "combiner", "value order"}  # which pairs meet, in what order


class Search:
    """Compare each run with the plainest: one split per file, no combiner, input order."""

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
        self.fixed = {choice for choice, is_free in free.items() if not is_free}
        self.declared = self._declared()
        # These may change the answer, but must not break the job.
        self.excused = self.declared | self._changing_draws()
        self._trials: dict[Schedule, Trial] = {}

    def _declared(self) -> set[str]:
        may_vary, excused = self.explainer.agreement.may_vary, set()
        if SAMPLE in may_vary:
            excused |= _DATA_FLOW
        if PER_PARTITION in may_vary:
            excused.add("reducers" if self.usual.runs[-1].trace.job.reducers else "splits")
        return excused

    def _changing_draws(self) -> set[str]:
        """Return the choices under which a pair may get another number from ctx.random."""
        choices = set()
        for number, run in enumerate(self.usual.runs):
            drew = kinds_that_drew(run.trace)
            if "reduce" in drew or (drew and number):
                choices |= _DATA_FLOW
            elif drew:
                choices.add("splits")
        return choices

    def trial(self, schedule: Schedule) -> Trial:
        if schedule not in self._trials:
            self._trials[schedule] = self.runner.run(self.explainer.inputs, schedule)
        return self._trials[schedule]

    def trials(self) -> list[Trial]:
        """Return the trials that ran to their end with a legal number of reducers."""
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

    def _candidates(self) -> list[dict[str, Any]]:
        return list(candidates(self.records, self.seed))

    def _schedules(self) -> Iterator[Schedule]:
        for changes in self._candidates():
            schedule = self.base.replace(**changes)
            for choice in self.fixed:
                schedule = reset(schedule, choice, self.base)
            yield schedule

    def _try(self, schedule: Schedule) -> None:
        reference = self.base  # the plain schedule, but for the choices that may change the answer
        if not self.trial(schedule).error:
            for choice in self.excused:
                reference = reset(reference, choice, schedule)
        if not self.differs(reference, schedule):
            return
        schedule = self._fewest_choices(schedule, reference)
        choice = used(schedule, reference)[0]
        if unrepeatable := self._not_repeatable(schedule):
            self.report.findings += unrepeatable
        else:
            self._add(schedule, choice)

    def _fewest_choices(self, schedule: Schedule, reference: Schedule) -> Schedule:
        for choice in reversed(used(schedule, reference)):
            if self.differs(reference, simpler := reset(schedule, choice, reference)):
                return self._fewest_choices(simpler, reference)
        return schedule

    def _other_draws(self) -> None:
        """Check that ctx.random explains the differences that it excused. A salt explains none."""
        choices = self.excused - self.declared - self.fixed
        if not choices or self.report.findings:
            return
        watching = replace(self.explainer, watches_draws=True)
        quick = replace(self.explainer, thorough=False)
        traced = cache(lambda schedule: self.runner.run(watching.inputs, schedule, "all"))
        for schedule in self._schedules():
            changes = used(schedule, self.base)
            if len(changes) != 1 or changes[0] not in choices:
                continue
            trial = self.trial(schedule)
            if trial.error or not quick.symptom(self.trial(self.base), trial):
                continue
            if watching.symptom(traced(self.base), traced(schedule)):
                self.report.findings.append(watching.difference(schedule, changes[0], self.base)[0])
                return

    def _add(self, schedule: Schedule, choice: str, base: Schedule | None = None) -> None:
        finding, alike = self.explainer.difference(schedule, choice, base or self.base)
        same_cause = [earlier for earlier in self.report.findings if earlier.kind == finding.kind]
        # A finding that looked harmless gives way to a real fault of the same kind.
        if not same_cause or (not alike and any(earlier.declare for earlier in same_cause)):
            if same_cause:
                self.report.findings = [f for f in self.report.findings if f.kind != finding.kind]
            self.report.findings.append(finding)
        if alike:  # go on as if it were declared, for a real fault may hide behind it
            self.explainer.agreement = self.explainer.agreement.allowing(alike)
        else:
            self.fixed.add(choice)
            if len(self.runner.jobs) > 1:  # one job's reducers decide the next one's splits
                self.fixed.add("reducers")
        self.explainer.found = len(self.report.findings)

    def _not_repeatable(self, schedule: Schedule) -> list[Finding]:
        explainer = self.explainer
        for repeat in range(1, _REPEATS if self.records <= 200 else 2):
            again = self.runner.run(explainer.inputs, schedule, repeat=repeat)
            if explainer.symptom(self.trial(schedule), again):
                explainer.repeat = repeat
                finding, _, _ = explainer.explain(Case(schedule, None, schedule))
                reason = (
                    "Both runs were set up alike, so the code probably uses random numbers or the "
                    "time."
                )
                finding.kind, finding.message = "not repeatable", f"{finding.message}\n{reason}"
                return [finding]
        return []

    def _shared_variables(self) -> list[Finding]:
        runner, schedules = self.runner, [self.base]
        if "splits" not in self.fixed:
            schedules.append(self.base.replace(splits=one_each(self.records)))
        if "reducers" not in self.fixed:
            schedules.append(schedules[-1].replace(reducers=3))
        if "combiner" not in self.fixed:
            schedules.append(schedules[-1].replace(combiner_passes=1))
        for resets in {}, runner.leftovers(self.explainer.inputs, self.base):
            runner.resets, self._trials = resets, {}
            if not runner.written and not resets:
                continue
            for schedule in schedules:
                if self.differs(schedule, isolated := schedule.replace(isolate=True)):
                    return [self.explainer.difference(isolated, "isolation", self.base)[0]]
        runner.resets, self._trials = {}, {}
        return []

    def _side_effects(self) -> list[Finding]:
        """Look for a variable that a retried task changes twice, though the answer is right."""
        if not self.runner.written:
            return []
        once, retried = self.usual.schedule, self.usual.schedule.replace(retries=1)
        if not _repeated_effects(self.trial(once), self.trial(retried)):
            return []
        finding, left, right = self.explainer.explain(
            Case(retried, "retries", once), lambda *both: bool(_repeated_effects(*both))
        )
        finding.kind, finding.table = "side effect", None
        finding.message = f"{listed(_repeated_effects(left, right))} when tasks are retried."
        return [finding]

    def _one_reducer(self) -> None:
        """Check that a job with several fixed reducers brings each key together, in order."""
        last, agreement = self.usual.runs[-1].trace, self.explainer.agreement
        if last.job.reducers < 2 or "reducers" in self.excused or self.report.findings:
            return
        single = self.base.replace(reducers=1)
        if not self.differs(single, self.base) or self.trial(single).error:
            return
        outputs = self.trial(single).output, self.trial(self.base).output
        if divided_key(last) or agreement.same_pairs(*outputs):
            self._add(self.base, "reducers", base=single)
        elif "partitioner" not in last.job.steps:
            when = "with 1 reducer", f"with its {last.job.reducers}"
            message = f"Your job gives {words.contrast(*outputs, when, agreement.tolerance)}."
            declare = (
                "If you want one result for each task, declare that with mr.Job(..., "
                f'may_vary="{PER_PARTITION}").'
            )
            self.report.advice.append(Finding("answer per reducer", message, declare=declare))

    def _hash_seeds(self) -> None:
        base = plain = self.base.replace(hash_seeds=[1], isolate=False)
        if "reducers" not in self.fixed:
            base = base.replace(reducers=3)
        if "splits" not in self.fixed:
            base = base.replace(splits=[1] if self.records <= 8 else [self.records // 4 + 1])
        try:
            error = self.trial(base).error
            if isinstance(error, UnsendableError):
                self.report.findings.append(Finding("cannot be sent", str(error), error=error))
                return
            for seed in hash_seeds_for(self.runner.state)[1:]:
                for seeds in [1, seed], [seed]:
                    if self.differs(base, schedule := base.replace(hash_seeds=seeds)):
                        self._add(schedule, "hash seed", base=plain)
                        return
        except WorkerError as failure:
            self.report.notes.append(f"Other hash seeds were not tried. {failure}")

    def tried(self) -> list[str]:
        trials = self._trials.values()
        counts = sorted({len(trial.runs[0].splits) for trial in trials if trial.runs})
        reducers = sorted({schedule.reducers or 1 for schedule in self._trials})
        seeds = {seed for t in trials if not t.error for seed in t.schedule.hash_seeds or ()}
        each = {
            "splits": f"{counts[0]} to {counts[-1]} splits, even and uneven" if counts[1:] else "",
            "reducers": f"{reducers[0]} to {reducers[-1]} reducers",
            "combiner": "the combiner 0, 1 and 2 times, and on partial lists",
            "value order": "values reversed and shuffled",
            "retries": "retried tasks",
            "isolation": "tasks with their own variables" if seeds or self.runner.written else "",
            "hash seed": many(len(seeds), "hash seed") if seeds else "",
        }
        return [each[name] for name in reversed(CHOICES) if each[name] and name not in self.fixed]


def hash_seeds_for(state: Any) -> range:
    """Choose more hash seeds for code that hashes, since two may agree on one key by chance."""
    if state.mentions("hash", "__hash__"):
        return range(1, 7)
    return range(1, 4 if state.mentions("set") else 3)


def _repeated_effects(once: Trial, retried: Trial) -> list[str]:
    if once.error or retried.error:
        return []
    return [
        f"{name[0].upper()}{name[1:]} ends as {show(value)}, but as {show(retried.variables[name])}"
        for name, value in once.variables.items()
        if _is_data(value) and not close(value, retried.variables[name])
    ]


def _is_data(value: Any) -> bool:
    """Tell data from a function or a random generator, which a retry may move on harmlessly."""
    return not hasattr(value, "random") and not callable(value)
