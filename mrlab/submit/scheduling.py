"""Runs all the jobs of a driver under one schedule."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any

from mrlab.backends.factory import BackendFactory
from mrlab.config import Config
from mrlab.engine.runtime.schedule import Schedule
from mrlab.errors import JobError
from mrlab.errors.arguments import whole_number
from mrlab.errors.messages import brief, many
from mrlab.run import Run
from mrlab.submit.interception import Interceptor, intercepting
from mrlab.submit.submission import Submission


def scheduled(
    schedule: Schedule, *, conf: Mapping[str, Any] | None = None, max_jobs: int | None = None
) -> AbstractContextManager[None]:
    """Run every job of a `with` block in this process under this schedule, as `mr.check` does.

    `conf` adds properties to each job. After `max_jobs`, the next job raises an error.

    >>> import mrlab as mr
    >>> with mr.scheduled(mr.Schedule(reducers=2)):
    ...     len(mr.Job().run(mr.text("a")).parts)
    2
    """
    if not isinstance(schedule, Schedule):
        raise JobError(f"mr.scheduled takes an mr.Schedule, not {brief(schedule)}.")
    if max_jobs is not None:
        whole_number("max_jobs", max_jobs, 1)
    return intercepting(_Scheduling(schedule, conf, max_jobs))


@dataclass
class _Scheduling(Interceptor):
    schedule: Schedule
    conf: Any
    max_jobs: int | None
    jobs: int = 0

    def run(self, submission: Submission) -> Run:
        if self.jobs == self.max_jobs:
            raise JobError(f"The driver has not finished after {many(self.jobs, 'job')}.")
        self.jobs += 1
        return under_schedule(settled(submission, self.conf), self.schedule).run()


def settled(submission: Submission, conf: Any) -> Submission:
    """Move the reducers and the properties that were given to `run` into the job itself."""
    job = submission.job
    if not (submission.conf or conf or submission.schedule or submission.reducers is not None):
        return submission
    properties = Config(job.conf, submission.conf, conf)
    reducers = submission.reducers
    if reducers is None and job.fixed_reducers(properties) != 0:
        reducers = submission.plan().schedule.reducers
    if reducers is None:
        reducers = job.reducers
    job = job.replace(conf=properties, reducers=reducers)
    return replace(submission, job=job, reducers=None, conf=None)


def schedule_for(job: Any, schedule: Schedule, conf: Any) -> Schedule:
    """Adapt a schedule to a job that sets its own reducers. One reducer is always legal."""
    fixed = job.fixed_reducers(conf)
    if fixed is None or (fixed and schedule.reducers == 1):
        return schedule
    return schedule.replace(reducers=None)


def under_schedule(submission: Submission, schedule: Schedule) -> Submission:
    """Give a settled submission a schedule, which beats its own splits but not its reducers."""
    schedule = schedule_for(submission.job, schedule, None)
    if not all(input.follows_split_size for input in submission.inputs):
        schedule = schedule.replace(splits=None)
    if schedule.splits is not None:
        submission = replace(submission, splits=None, split_size=None)
    backend = BackendFactory()
    if submission.backend.cluster:  # hdfs:// must still be that cluster's
        backend = submission.backend.for_replay({})
    return replace(submission, schedule=schedule, backend=backend)
