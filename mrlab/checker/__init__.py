"""The checker finds jobs that work here and fail on a cluster, and shows the smallest case."""

import sys
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from mrlab.backends.pool import WorkerPool
from mrlab.engine.runtime.binding import name_of
from mrlab.errors import JobError
from mrlab.errors.arguments import whole_number
from mrlab.errors.messages import brief
from mrlab.errors.tracebacks import EngineFramesHidden
from mrlab.job import Job
from mrlab.mrjobs import from_mrjob, is_mrjob
from mrlab.pipeline import Pipeline
from mrlab.submit.inputs import input_formats
from mrlab.submit.may_vary import declared

if TYPE_CHECKING:
    from mrlab.checker.report import Report

BUDGET = 1500  # records


def check(
    job: Job | Pipeline | type | Callable[[Any], Any],
    input: Any,
    *,
    expected: Any = None,
    may_vary: Any = None,
    total_order: bool = False,
    conf: Mapping[str, Any] | None = None,
    tolerance: float | None = None,
    budget: int | None = BUDGET,
    seed: int = 0,
    allow_writes: bool = False,
) -> "Report":
    """Run a job in many ways that a cluster might, and report where its answer changes.

    job: a job, a pipeline, or a driver, which is a function that takes the input and runs jobs.
    expected: the right pairs, or a function that says whether an output is right. For a
        driver, it is compared with what the driver returns.
    may_vary, total_order: as for `mr.Job`, in addition to what the job says.
    tolerance: a relative difference up to which floats count as equal. Without it, they may differ
        only by what their rounding explains.
    budget: the most records to check. From larger input, a sample of this size is taken. None
        checks all of the input.
    allow_writes: whether steps may have side effects, such as writing a file, in each of the
        dozens of runs.

    >>> import mrlab as mr
    >>> def mean(city, readings):
    ...     readings = list(readings)
    ...     yield city, sum(readings) / len(readings)
    >>> readings = mr.records([("Oslo", 2), ("Oslo", 7), ("Oslo", 9)])
    >>> report = mr.check(mr.Job(combiner=mean, reducer=mean), readings)
    >>> report.ok, report.findings[0].kind
    (False, 'mean of means')
    """
    from mrlab.checker.checking import Checking  # most sessions never need all of this
    from mrlab.checker.drivers.checking import DriverChecking
    from mrlab.checker.for_mrjob import reworded

    with EngineFramesHidden():
        unnamed = "job"
        if isinstance(job, type) and is_mrjob(job):
            unnamed, job = f"mr.from_mrjob({job.__name__})", from_mrjob(job)
        elif callable(job):
            unnamed = name_of(job) if name_of(job).isidentifier() else "driver"
        elif not isinstance(job, Job | Pipeline):
            raise JobError(
                "mr.check takes an mr.Job or an mr.Pipeline, or a function that runs jobs on an "
                f"input, not {brief(job)}."
            )
        is_fraction = isinstance(tolerance, int | float) and 0 <= tolerance < 1
        if tolerance is not None and not is_fraction:
            raise JobError(f"tolerance must be at least 0 and less than 1, not {brief(tolerance)}.")
        variables = sys._getframe(1).f_locals
        name = next((n for n, value in variables.items() if value is job and n[0] != "_"), unnamed)
        budget = 2**50 if budget is None else whole_number("budget", budget, 1)
        with WorkerPool() as pool:
            checking: Checking
            if isinstance(job, Job | Pipeline):
                jobs = Pipeline(job).jobs
                if allow_writes:
                    jobs = [each.replace(allow_writes=True) for each in jobs]
                inputs = input_formats(input, jobs[0].input_format)
                checking = Checking(jobs, inputs, conf, name, seed, pool)
            else:
                checking = DriverChecking(job, input, conf, name, seed, pool, allow_writes)
            report = checking.run(expected, budget, declared(may_vary), total_order, tolerance)
            return reworded(report, checking.jobs)
