"""This module runs one check, from reading the input to the report. Start reading here."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from mrlab.backends.pool import WorkerPool
from mrlab.checker.advice import advice_on_input, advice_on_job
from mrlab.checker.agreement import Agreement
from mrlab.checker.expectation import Expectation
from mrlab.checker.explain import Explainer, plain_failure, signature
from mrlab.checker.report import Finding, Report
from mrlab.checker.sample import LARGEST_INPUT, Record, as_inputs, origins_of, read_sample
from mrlab.checker.search import Search, hash_seeds_for
from mrlab.checker.trial import Runner, Trial
from mrlab.config import Config
from mrlab.engine.checks.side_effects import side_effects_refused
from mrlab.engine.runtime.schedule import Schedule
from mrlab.errors import MapReduceError, StepError, WorkerError
from mrlab.errors.messages import listed, many
from mrlab.formats.base import InputFormat
from mrlab.job import Job
from mrlab.run import Run
from mrlab.submit.inputs import described
from mrlab.submit.may_vary import PER_PARTITION
from mrlab.views.spans import visible

_PAIRS = 15  # that may be emitted for each record of the budget
_FEWEST = 200  # records that are kept, however many pairs they make
_SMALL = 2**20  # bytes of input that can be run dozens of times
_TRACED = 4000  # records and pairs of the run that advice comes from


class Checking:
    explainer_class: type[Explainer] = Explainer
    search_class: type[Search] = Search
    expectation_class: type[Expectation] = Expectation

    def __init__(
        self,
        jobs: Sequence[Job],
        inputs: list[InputFormat],
        conf: Any,
        name: str,
        seed: int,
        pool: WorkerPool,
        runner: Runner | None = None,
    ) -> None:
        self.jobs, self.inputs, self.name, self.seed = jobs, inputs, name, seed
        self.conf = Config(jobs[0].conf if jobs else None, conf)
        self.runner = runner or Runner(jobs, inputs, conf, seed, pool)
        files = [file for input in inputs for file in input.files(self.conf)]  # refuses a bad path
        self._size = sum(file.size for file in files)
        self.report = Report(about=visible(f"{name} on {described(files)}"), conf=conf)

    def run(
        self, expected: Any, budget: int, declared: Any, total_order: bool, tolerance: float | None
    ) -> Report:
        with suppress(WorkerError):  # the search will say that it could not use them
            for seed in hash_seeds_for(self.runner.state):
                self.runner.pool.worker(0, seed)
        inputs, sample, usual = self._first_run(budget)
        agreement = self._agreement(self._deciding_jobs(usual), declared, total_order)
        self.agreement = agreement = replace(agreement, tolerance=tolerance or 0)
        # A tolerance that was given is all by which the expected answer may be missed.
        runner = self.runner if tolerance is None else None
        expectation = None
        if expected is not None:
            expectation = self.expectation_class(expected, agreement, runner)
        explainer = self.explainer_class(self.runner, agreement, inputs, sample, self.name)
        if usual.error:
            self.report.findings.append(explainer.failure(usual.schedule, usual.error))
            return self.report
        self.runner.learn_state(explainer.inputs, usual.schedule)
        search = self.search_class(explainer, usual, self.report, self.seed)
        search.run()
        self._describe(search)
        self._advise(explainer.sample, usual)
        if explainer.inputs is not self.inputs:
            self._beyond_the_sample(explainer, expectation)
        elif expectation:
            trials = [usual]
            # The expectation holds under any schedule, though a rounded tie may fall either way.
            if self.report.ok and (search.excused or not expectation.allows_rounding):
                trials += search.trials()
            self._compare_with(expectation, trials)
        return self.report

    def _deciding_jobs(self, usual: Trial) -> Sequence[Job]:
        """Return the jobs that say what may vary. The last one's output is the answer."""
        return self.jobs

    def _agreement(self, jobs: Sequence[Job], declared: Any, total_order: bool) -> Agreement:
        *earlier, last = jobs
        may_vary = {name: how for job in earlier for name, how in job.may_vary.items()}
        may_vary.pop(PER_PARTITION, None)  # it is harmless in any job but the last
        may_vary |= {**last.may_vary, **declared}
        return Agreement(may_vary, total_order or last.total_order)

    def _beyond_the_sample(self, explainer: Explainer, expectation: Expectation | None) -> None:
        """Run all of the input once, for a sample can miss the record on which the job fails."""
        if not expectation and not self.report.ok:
            return
        if not expectation and self._size > LARGEST_INPUT:
            self.report.only_a_sample = True
            self.report.notes.append(
                f"The input has over {LARGEST_INPUT // 2**20} MiB, so the job was not run on all "
                "of it, and may yet fail on some record. Run it once to see."
            )
            return
        trial = self.runner.run(self.inputs, Schedule(), trace=bool(expectation))
        self.report.tried.append("one run on all of the input")
        if trial.error:
            self.report.findings.append(self._late_failure(explainer, trial.error))
        elif expectation:
            self._compare_with(expectation, [trial])

    def _late_failure(self, explainer: Explainer, error: MapReduceError) -> Finding:
        """Explain a failure beyond the sample, by the mapper's record if that fails alone too."""
        if not (isinstance(error, StepError) and error.step.startswith("mapper") and error.record):
            return plain_failure(error, self.inputs)
        for origin in origins_of(self.inputs, self.conf):
            if origin.file.path == error.path:
                alone = [Record(origin, *error.record)]
                trial = self.runner.run(as_inputs(alone), Schedule())
                if signature(trial.error) == signature(error):
                    smaller = replace(explainer, inputs=trial.inputs, sample=alone)
                    return smaller.failure(Schedule(), error)
        return plain_failure(error, self.inputs)

    def _first_run(self, budget: int) -> tuple[list[InputFormat], list[Record], Trial]:
        """Run the job as `Job.run` would, on the input or on a sample of it."""
        sample, whole, inputs, usual = self._sampled_run(budget)
        pairs = usual.runs[0].counters["Map output records"] if usual.runs else 0
        if pairs > _PAIRS * budget and len(sample) > _FEWEST:
            fewer = max(_FEWEST, len(sample) * _PAIRS * budget // pairs)
            sample, whole, inputs, usual = self._sampled_run(fewer)
        # A join may fail if the sample has only one side of a row. A threshold may not be reached.
        if not whole and (usual.error or (not usual.output and self._size <= _SMALL)):
            problem = "fails" if usual.error else "emits nothing"
            usual = self.runner.run(self.inputs, Schedule(), trace=_TRACED)
            if not usual.error:
                note = f"{problem} on a sample, so all of the input was used."
                self.report.notes.append(f"The {self.report.subject} {note}")
                inputs, sample = self.inputs, self._sample(2**50)[0]
        elif not whole:
            self.report.notes.append(
                f"The check used a sample of {many(len(sample), 'record')}, because its limit is "
                f"{budget:,}. Pass budget=None to use all of the input."
            )
        return inputs, sample, usual

    def _sampled_run(self, budget: int) -> tuple[list[Record], bool, list[InputFormat], Trial]:
        sample, whole = self._sample(budget)
        inputs = self.inputs if whole else as_inputs(sample)
        return sample, whole, inputs, self.runner.run(inputs, Schedule(), trace=_TRACED)

    def _sample(self, budget: int) -> tuple[list[Record], bool]:
        try:
            with self.runner.replay.protected(), side_effects_refused():
                return read_sample(self.inputs, self.conf, budget)
        except Exception:  # the first run meets the same fault, and reports it properly
            return [], True

    def _describe(self, search: Search) -> None:
        runs = f"{many(self.runner.count, 'run')} on {many(search.records, 'record')}"
        self.report.tried = [runs, *search.tried()]
        if excused := sorted(search.excused - search.fixed):
            self.report.notes.append(self._allowance(excused, bool(search.declared)))
        if search.explainer.rounded and self.report.ok:
            self.report.notes.append(
                "Some results differed by no more than rounding explains: the last digits of a "
                "float depend on the order in which its terms were added."
            )
        if not search.records:
            self.report.notes.append(
                "The input has no records, so the check could test very little."
            )

    def _allowance(self, choices: list[str], is_declared: bool) -> str:
        allowed = f"The answer was allowed to change with the {listed(choices)}"
        if is_declared:
            names = listed(f'"{name}"' for name in self.agreement.may_vary)
            return f"{allowed}, because may_vary includes {names}."
        if len(self.jobs) == 1:
            return f"{allowed}, because the job uses ctx.random."
        return (
            f"{allowed}, because the job uses ctx.random. A salt (a random part of a key) that a "
            "later job removes must still not change the answer."
        )

    def _advise(self, sample: list[Record], usual: Trial) -> None:
        advice = list(advice_on_input(sample, usual.runs[0].trace))
        for job, run in self._first_runs(usual):
            advice += advice_on_job(run.trace, job.fixed_reducers(self.runner.conf) == 1)
        if sample and not usual.output:
            message = f"{many(len(sample), 'record')} went in, and no pair came out."
            advice.append(("no output", message))
        self.report.advice += [Finding(kind, message) for kind, message in advice]

    def _first_runs(self, usual: Trial) -> list[tuple[Job, Run]]:
        return list(zip(self.jobs, usual.runs, strict=True))

    def _compare_with(self, expectation: Expectation, trials: Iterable[Trial]) -> None:
        for trial in trials:
            if finding := expectation.finding(trial):
                finding.input = self.inputs
                if trial.schedule != Schedule():
                    finding.message += f"\nThis happens with schedule=mr.{trial.schedule!r}."
                self.report.findings.append(finding)
                break
        self.report.tried.append("the expected answer")
