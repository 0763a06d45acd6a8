"""The judge marks a job for correctness, then for robustness, then for cost."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

from mrlab.backends.pool import WorkerPool
from mrlab.checker.agreement import Agreement
from mrlab.checker.checking import Checking
from mrlab.checker.explain import signature
from mrlab.checker.report import Finding
from mrlab.checker.shrink import drop
from mrlab.checker.trial import Runner, Trial
from mrlab.engine.runtime.schedule import Schedule
from mrlab.formats.base import InputFormat
from mrlab.formats.text import text
from mrlab.grading import cost
from mrlab.grading.causes import likely_cause
from mrlab.grading.table_problem import LARGE, MEDIUM, SMALL, JobOptions
from mrlab.grading.tables import Rows
from mrlab.grading.verdict import FRAGILE, OVER_PAR, RIGHT, WRONG, Verdict, wrong_type
from mrlab.job import Job
from mrlab.pipeline import Pipeline, PipelineRun
from mrlab.views.spans import clip

_CORRECT, _ROBUST = 0.5, 0.3  # shares of the points; the rest is for cost
_SHRINKING_RUNS = 150


@dataclass
class Judge:
    problem: JobOptions
    answer: Any
    secret: str | None
    pool: WorkerPool
    format: Callable[[Any], InputFormat] | None = None

    def __post_init__(self) -> None:
        self.agreement = Agreement(total_order=self.problem.ordered)

    def verdict(self) -> Verdict:
        if self.problem.with_format:
            first = self.answer[0] if isinstance(self.answer, tuple) and self.answer[1:] else None
            if not (isinstance(first, type) and issubclass(first, InputFormat)):
                return wrong_type(self.answer, "a pair of an input format's class and a job")
            self.format, self.answer = self.answer[:2]
        if not isinstance(self.answer, Job | Pipeline):
            return wrong_type(self.answer, "an mr.Job or an mr.Pipeline")
        small, medium, large = (self.problem.tables(n, self.secret) for n in (SMALL, MEDIUM, LARGE))
        failed = []
        for inputs in [small], [medium, *self.problem.tricky(MEDIUM, self.secret)], [large]:
            if tables := next(filter(self._symptom, inputs), None):
                failed.append(tables)
        passed = 3 - len(failed)
        reason = f"Correctness: right on {passed} of 3 sizes of input."
        if not failed:
            return self._beyond_correctness(medium, large, reason)
        verdict = self._wrong(failed[0])
        # One size can be right by luck, and a job to be mended was half right already.
        if passed > 1 and not self.problem.starter:
            verdict.share = _CORRECT * passed / 3
        verdict.reasons = [reason, "Robustness and cost count only for a correct job."]
        return verdict

    def _prepared(self, tables: Rows) -> tuple[list[Job], list[InputFormat]]:
        """Return the jobs and their input. The problem says what may vary, and not the answer."""
        texts = self.problem.layout.texts(tables)
        cache = {name: text(texts.pop(name)) for name in self.problem.cached}
        strict = {"may_vary": None, "total_order": False, "allow_writes": False}
        jobs = Pipeline(self.answer).jobs
        jobs = [job.replace(**strict, cache={**job.cache, **cache}) for job in jobs]
        return jobs, [self.format(text(texts)) if self.format else text(texts)]

    def _run(self, tables: Rows, schedule: Schedule, trace: int | str = False) -> Trial:
        jobs, inputs = self._prepared(tables)
        return Runner(jobs, inputs, None, 0, self.pool).run(inputs, schedule, trace)

    def _is_right(self, trial: Trial, tables: Rows) -> bool:
        return not trial.error and self.agreement.same(trial.output, self.problem.expected(tables))

    def _plainly(self, tables: Rows) -> Trial:
        """Run the job as usual. If only the combiner spoils that, it is a matter of robustness."""
        trace = bool(self.problem.rule)  # which a rule may look at
        trial = self._run(tables, Schedule(), trace)
        if self._is_right(trial, tables):
            return trial
        bare = self._run(tables, Schedule(combiner_passes=0), trace)
        return bare if self._is_right(bare, tables) else trial

    def _broken_rule(self, trial: Trial, tables: Rows) -> str | None:
        rule, run = self.problem.rule, PipelineRun(trial.runs)
        return rule(run, *tables.values(), **self.problem.values) if rule else None

    def _symptom(self, tables: Rows) -> Any:
        """Classify what is wrong on the plainest schedule, if anything. Shrinking keeps that."""
        trial = self._plainly(tables)
        if trial.error:
            return signature(trial.error)
        if not self._is_right(trial, tables):
            return "differs", bool(trial.output)
        return self._broken_rule(trial, tables)

    def _smallest(self, tables: Rows) -> Rows:
        smallest, wanted, runs = dict(tables), self._symptom(tables), count()

        def still_fails(name: str, rows: list[Any]) -> bool:
            with suppress(Exception):  # the specification may have no answer for these rows
                has_runs_left = next(runs) < _SHRINKING_RUNS
                if has_runs_left and self._symptom(smallest | {name: rows}) == wanted:
                    smallest[name] = rows
                    return True
            return False

        for name in [*tables, *tables]:  # what goes from one file may free rows of another
            drop(smallest[name], partial(still_fails, name))
        return smallest

    def _wrong(self, tables: Rows) -> Verdict:
        tables = tables if self.secret else self._smallest(tables)
        trial = self._plainly(tables)
        files = {name: self.problem.layout.lines(name, rows) for name, rows in tables.items()}
        output = ["an error"] if trial.error else self.problem.reprs(trial.output)
        case = self.problem.laid_out(tables, files, {"your job": output})
        return Verdict(
            WRONG,
            share=0,
            cause=self._cause(trial, tables),
            details=clip(str(trial.error), 1500).split("\n") if trial.error else [],
            case=f"The smallest input found to fail:\n{case}",
        )

    def _cause(self, trial: Trial, tables: Rows) -> str:
        if trial.error:
            if isinstance(trial.error.__cause__, MemoryError):
                return "The job runs out of memory"
            return Finding(getattr(trial.error, "rule", "") or "error", "").title
        expected = self.problem.expected(tables)
        if self.agreement.same(trial.output, expected):
            return self._broken_rule(trial, tables) or "The same run gives another answer"
        if not self.problem.all_slips:
            return likely_cause(trial.output, expected)
        large = self.problem.tables(LARGE, self.secret)
        outputs = (tables, trial.output), (large, self._plainly(large).output)
        slip = self.problem.matching_slip(outputs, self.agreement.same)
        return slip or likely_cause(trial.output, expected)

    def _beyond_correctness(self, medium: Rows, large: Rows, reason: str) -> Verdict:
        on_cluster = self._run(large, cost.CLUSTER, "all")
        finding = self._fragility(medium)
        if not finding and not self._is_right(on_cluster, large):
            finding = self._fragility(large) or Finding("not repeatable", "")
        excess = None if on_cluster.error else self._excess(on_cluster, large)
        verdict = Verdict(RIGHT, 1.0)
        verdict.reasons = [
            reason,
            f"Robustness: {_lowered(finding.title) if finding else 'right under every schedule'}.",
            f"Cost: {_lowered(excess[0]) if excess else 'within par'}.",
        ]
        if excess:
            verdict.state, verdict.share = OVER_PAR, _CORRECT + _ROBUST
            verdict.cause, verdict.details = excess[0], [excess[1]]
        if finding:
            # A saving that changes the answer is none. And a job to be mended began like this.
            verdict.state, verdict.share = FRAGILE, 0 if self.problem.starter else _CORRECT
            verdict.reasons[2] = "Cost counts only for a robust job."
            verdict.cause, verdict.details = finding.title, finding.message.split("\n")
            verdict.table, verdict.hint = finding.table, finding.hint
        return verdict

    def _fragility(self, tables: Rows) -> Finding | None:
        jobs, inputs = self._prepared(tables)
        checking = Checking(jobs, inputs, None, self.problem.name, 0, self.pool)
        expected, tolerance = self.problem.expected(tables), self.agreement.tolerance
        report = checking.run(expected, 2**50, {}, self.problem.ordered, tolerance)
        return next(iter(report.findings), None)

    def _excess(self, trial: Trial, tables: Rows) -> cost.Excess | None:
        read = {name: rows for name, rows in tables.items() if name not in self.problem.cached}
        size = sum(len(lines.encode()) for lines in self.problem.layout.texts(read).values())
        lines, par = sum(map(len, read.values())), self.problem.par
        excess = None if self.problem.gathers else cost.bottleneck(trial.runs, lines, size)
        return excess or (None if par is None else cost.over_par(trial.runs, size, par))


def _lowered(sentence: str) -> str:
    return sentence if sentence.startswith("Python") else sentence[0].lower() + sentence[1:]
