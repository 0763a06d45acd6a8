"""This module gives a `%%spark` cell its SparkContext, and reads what the cell cost from Spark."""

import importlib.util
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from mrlab.backends.spark.session import context_for
from mrlab.errors import WorkerError
from mrlab.system import browser

_JOB_GROUP = "spark.jobGroup.id"


class NoSparkError(Exception):
    """Spark cannot be used here. The message is the reason, as the end of a sentence."""


def cell_context() -> Any:
    """Return the SparkContext that is running, or start one on this machine."""
    if os.environ.get("MRLAB_SKIP_SPARK") == "1":
        raise NoSparkError("MRLAB_SKIP_SPARK is set")
    if browser.IN_BROWSER:
        raise NoSparkError("a browser cannot run Spark")
    if importlib.util.find_spec("pyspark") is None:
        raise NoSparkError("PySpark is not installed")
    try:
        return context_for("spark")
    except WorkerError:
        raise NoSparkError("Spark did not start, as happens without Java 17 or newer") from None


@dataclass
class SparkCost:
    """These are Spark's own figures for some work.

    >>> print(SparkCost(jobs=1, stages=2, shuffle_bytes=1500))
    Spark ran 1 job in 2 stages, and wrote 1,500 bytes to the shuffle.
    >>> print(SparkCost())
    Spark ran no job.
    """

    jobs: int = 0
    stages: int = 0
    shuffle_bytes: int = 0

    def __str__(self) -> str:
        if not self.jobs:
            return "Spark ran no job."
        jobs = "1 job" if self.jobs == 1 else f"{self.jobs} jobs"
        stages = "1 stage" if self.stages == 1 else f"{self.stages} stages"
        return (
            f"Spark ran {jobs} in {stages}, and wrote {self.shuffle_bytes:,} bytes to the shuffle."
        )


@contextmanager
def measured(context: Any) -> Iterator[SparkCost]:
    """Yield a cost, which is filled in at the end with the jobs that the block ran."""
    cost = SparkCost()
    group = uuid.uuid4().hex
    earlier_group = context.getLocalProperty(_JOB_GROUP)
    context.setLocalProperty(_JOB_GROUP, group)
    try:
        yield cost
    except KeyboardInterrupt:
        context.cancelJobGroup(group)  # or Java would go on with the job
        raise
    finally:
        context.setLocalProperty(_JOB_GROUP, earlier_group)
    _add_group(cost, context, group)


def _add_group(cost: SparkCost, context: Any, group: str) -> None:
    # PySpark has no public way to a stage's bytes, except through the web page, which is off.
    java_context = context._jsc.sc()
    java_context.listenerBus().waitUntilEmpty()  # the figures arrive a little after the result
    tracker = context.statusTracker()
    stage_ids = set()
    for job_id in tracker.getJobIdsForGroup(group):
        cost.jobs += 1
        stage_ids.update(tracker.getJobInfo(job_id).stageIds)
    for stage_id in stage_ids:
        stage = java_context.statusStore().lastStageAttempt(stage_id)
        if stage.status().toString() == "COMPLETE":  # Spark skips a stage whose output it still has
            cost.stages += 1
            cost.shuffle_bytes += stage.shuffleWriteBytes()
