"""Marks a job for correctness, then for robustness, then for cost."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from mrlab.backends.pool import WorkerPool
from mrlab.checker.agreement import Agreement
from mrlab.checker.checking import Checking
from mrlab.checker.explain import signature
from mrlab.checker.report import Finding
from mrlab.checker.shrink import drop
from mrlab.checker.trial import Runner, Trial
from mrlab.engine.runtime.schedule import Schedule
from mrlab.errors.messages import brief
from mrlab.formats.base import InputFormat
from mrlab.formats.text import text
from mrlab.grading import cost
from mrlab.grading.causes import likely_cause
from mrlab.grading.tables import Rows
from mrlab.grading.verdict import FRAGILE, OVER_PAR, RIGHT, WRONG, Verdict
from mrlab.job import Job
from mrlab.pipeline import Pipeline, PipelineRun
from mrlab.views.spans import clip

if TYPE_CHECKING:
    from mrlab.grading.job_problem import JobProblem

SMALL, MEDIUM, LARGE = 8, 30, 600  # lines
_CORRECT, _ROBUST = 0.5, 0.3  # shares of the points; the rest is for cost
_SHRINKING_RUNS = 150
_SHOWN = 12  # lines or pairs


class Judge:
    def __init__(
        self, problem: "JobProblem", answer: Any, secret: str | None, pool: WorkerPool
    ) -> None:
        self.problem, self.answer, self.secret, self.pool = problem, answer, secret, pool
        self.agreement = Agreement(total_order=problem.ordered)
        self.format: Callable[[Any], InputFormat] = lambda files: files

    def verdict(self) -> Verdict:
        if complaint := self._unpack():
            return Verdict(WRONG, cause=complaint, details=[f"It is {brief(self.answer)}."])
        cases = [self.problem.tables(size, self.secret) for size in (SMALL, MEDIUM, LARGE)]
        sets = [cases[:1], [cases[1], *self.problem.tricky(MEDIUM, self.secret)], cases[2:]]
        failed = [
            tables for inputs in sets if (tables := next(filter(self._symptom, inputs), None))
        ]
        passed = len(cases) - len(failed)
        reason = f"Correctness: right on {passed} of {len(cases)} sizes of input."
        if not failed:
            return self._beyond_correctness(cases[1], cases[2], reason)
        verdict = self._wrong(failed[0])
        # Small inputs can be right by luck, so a fixed output earns nothing.
        verdict.share = _CORRECT * passed / len(cases) if passed > 1 else 0
        verdict.share *= not self.problem.starter  # and a job to be mended was half right already
        verdict.reasons = [reason, "Robustness and cost count only for a correct job."]
        return verdict

    def _unpack(self) -> str:
        if self.problem.with_format:
            first = self.answer[0] if isinstance(self.answer, tuple) and self.answer[1:] else None
            if not (isinstance(first, type) and issubclass(first, InputFormat)):
                return "The answer must be a pair of an input format's class and a job"
            self.format, self.answer = first, self.answer[1]
        if not isinstance(self.answer, Job | Pipeline):
            return "The answer must be an mr.Job or an mr.Pipeline"
        return ""

    def _prepared(self, tables: Rows) -> tuple[list[Job], list[InputFormat]]:
        """The problem says what may vary, and not the answer."""
        texts = self.problem.layout.texts(tables)
        cache = {name: text(texts.pop(name)) for name in self.problem.cached}
        jobs = [
            job.replace(
                may_vary=None, total_order=False, allow_writes=False, cache={**job.cache, **cache}
            )
            for job in Pipeline(self.answer).jobs
        ]
        return jobs, [self.format(text(texts))]

    def _run(self, tables: Rows, schedule: Schedule, trace: int | str = False) -> Trial:
        jobs, inputs = self._prepared(tables)
        return Runner(jobs, inputs, None, 0, self.pool).run(inputs, schedule, trace)

    def _plainly(self, tables: Rows) -> Trial:
        """As `run` would run it. If only the combiner spoils that, it is a matter of robustness."""
        trace = bool(self.problem.rule)  # which a rule may look at
        trial, expected = self._run(tables, Schedule(), trace), self.problem.expected(tables)
        if trial.error or not self.agreement.same(trial.output, expected):
            bare = self._run(tables, Schedule(combiner_passes=0), trace)
            if not bare.error and self.agreement.same(bare.output, expected):
                return bare
        return trial

    def _broken_rule(self, trial: Trial, tables: Rows) -> str | None:
        rule, run = self.problem.rule, PipelineRun(trial.runs)
        return rule(run, *tables.values(), **self.problem.values) if rule else None

    def _symptom(self, tables: Rows) -> Any:
        """Falsy if the job is right on the plainest schedule. Shrinking keeps the symptom."""
        trial = self._plainly(tables)
        if trial.error:
            return signature(trial.error)
        if not self.agreement.same(trial.output, self.problem.expected(tables)):
            return "differs", bool(trial.output)
        return self._broken_rule(trial, tables)

    def _smallest(self, tables: Rows) -> Rows:
        smallest, wanted, runs = dict(tables), self._symptom(tables), iter(range(_SHRINKING_RUNS))

        def still_fails(name: str, rows: list[Any]) -> bool:
            with suppress(Exception):  # the specification may have no answer for these rows
                if (
                    next(runs, None) is not None
                    and self._symptom(smallest | {name: rows}) == wanted
                ):
                    smallest[name] = rows
                    return True
            return False

        for name in [*tables, *tables]:  # what goes from one file may free rows of another
            drop(smallest[name], partial(still_fails, name))
        return smallest

    def _wrong(self, tables: Rows) -> Verdict:
        tables = tables if self.secret else self._smallest(tables)
        trial = self._plainly(tables)
        expected = self.problem.expected(tables)
        case = {name: self.problem.layout.lines(name, rows) for name, rows in tables.items()}
        for name, pairs in ("expected", expected), ("your job", trial.output):
            case[name] = list(map(repr, pairs if self.problem.ordered else sorted(pairs, key=repr)))
        return Verdict(
            WRONG,
            cause=self._cause(trial, tables),
            details=clip(str(trial.error), 1500).split("\n") if trial.error else [],
            case=laid_out(
                "The smallest input found to fail:",
                case | ({"your job": ["an error"]} if trial.error else {}),
            ),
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
        if not finding and (
            on_cluster.error
            or not self.agreement.same(on_cluster.output, self.problem.expected(large))
        ):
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
        checking.agree({}, self.problem.ordered, self.agreement.tolerance)
        return next(iter(checking.report_on(self.problem.expected(tables), 2**50).findings), None)

    def _excess(self, trial: Trial, tables: Rows) -> cost.Excess | None:
        read = {name: rows for name, rows in tables.items() if name not in self.problem.cached}
        size = sum(len(lines.encode()) for lines in self.problem.layout.texts(read).values())
        lines, par = sum(map(len, read.values())), self.problem.par
        excess = None if self.problem.gathers else cost.bottleneck(trial.runs, lines, size)
        return excess or (None if par is None else cost.over_par(trial.runs, size, par))


def laid_out(heading: str, case: dict[str, list[str]]) -> str:
    lines = [heading]
    for name, items in case.items():
        shown = items[:_SHOWN] + [f"and {len(items) - _SHOWN} more"] * (len(items) > _SHOWN)
        for number, item in enumerate(shown or ["nothing"]):
            lines.append(f"{'' if number else name:11}{clip(item, 120)}")
    return "\n".join(lines)


def _lowered(sentence: str) -> str:
    return sentence if sentence.startswith("Python") else sentence[0].lower() + sentence[1:]
