"""The simulated cluster as the backend of one job. Start reading the cluster here."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from mrlab import config, counters, trace
from mrlab.backends.progress import progress_bar
from mrlab.cluster.attempts import SimulatedAttempt, TaskState
from mrlab.cluster.fault_injector import FaultInjector
from mrlab.cluster.machines import Machines
from mrlab.cluster.master import Master
from mrlab.cluster.namenode import NameNode
from mrlab.cluster.settings import Settings
from mrlab.config import Config
from mrlab.engine.runtime.attempt import Attempt
from mrlab.errors import JobError, JobFailedError

MOST_TASKS = 5000  # of one phase

_LOCALITY = {
    trace.NODE_LOCAL: counters.DATA_LOCAL_MAPS,
    trace.RACK_LOCAL: counters.RACK_LOCAL_MAPS,
    trace.REMOTE: counters.OTHER_LOCAL_MAPS,
}
_ENDINGS = {trace.FAILED: "Failed", trace.KILLED: "Killed", trace.LOST: "Killed"}


class Simulation:
    def __init__(
        self, settings: Settings, namenode: NameNode, conf: Config, progress: bool
    ) -> None:
        self._settings, self._down = settings, sorted(namenode.dead)
        self._machines = Machines(settings, namenode)
        limits = {"map": config.MAP_ATTEMPTS, "reduce": config.REDUCE_ATTEMPTS}
        most_attempts = {kind: conf.get_int(name, least=1) for kind, name in limits.items()}
        self._master = Master(self._machines, most_attempts)
        self._injector = FaultInjector(self._master)
        self._barrier: float | None = None
        self._progress, self._started = progress, time.monotonic()

    def run(
        self, phase: str, function: Callable[[Any], Any], tasks: Sequence[Any]
    ) -> Iterator[Any]:
        if phase not in ("map", "reduce"):  # the driver's chores take no simulated time
            return map(function, tasks)
        self._refuse_impossible(tasks)
        master, states = self._master, [self._state(function, task) for task in tasks]

        def fraction() -> float:
            done = sum(any(attempt.result for attempt in state.attempts) for state in states)
            return (done + Attempt.current_progress()) / max(1, len(states))

        with progress_bar(phase, fraction, self._started, self._progress):
            master.run(phase, states)
        if master.error:
            raise master.error
        if phase == "map":
            self._barrier = master.env.now
        return (state.result for state in states)

    def _refuse_impossible(self, tasks: Sequence[Any]) -> None:
        if len(tasks) > MOST_TASKS:
            raise JobError(
                f"The model runs at most {MOST_TASKS:,} tasks in a phase, and this one has "
                f"{len(tasks):,}. Use larger blocks or splits, or fewer reducers."
            )
        if tasks and tasks[0].plan.schedule.retries:
            raise JobError(
                "On an mr.Cluster, the cluster's faults decide which tasks are retried. Leave "
                "retries out of the schedule."
            )
        if len(self._down) == len(self._machines.nodes):
            raise JobFailedError("No node is alive. Bring one back with cluster.revive(...).")

    def _state(self, function: Callable[[Any], Any], task: Any) -> TaskState:
        shares = self._machines.shares_of(task.split) if task.id.kind == "map" else []
        faults = [f for f in self._settings.faults if (f.kind, f.which) == task.id]
        self._injector.happened.update(faults)
        return TaskState(task.id, task, function, shares, int(sum(f.amount for f in faults)))

    def report(self) -> tuple[list[trace.Event], dict[str, str]]:
        """Return the events and the attempts' logs of a job that has ended, well or badly."""
        master, settings = self._master, self._settings
        master.stop_all()
        records = [attempt.record for attempt in master.attempts]
        for record in records:
            record.stretches = [s._replace(end=min(s.end, record.end)) for s in record.stretches]
        summary = trace.ClusterRun(
            task=None,
            counters=dict(Counter(name for record in records for name in _counted_as(record))),
            racks=list(map(settings.topology.rack, range(settings.topology.nodes))),
            slots=settings.slots,
            down=self._down,
            faults=list(map(str, settings.faults)),
            too_late=[str(f) for f in settings.faults if f not in self._injector.happened],
            backups=settings.backups,
            barrier=self._barrier,
            seconds=float(master.env.now),
            last=master.last.place if master.last else None,
            failure=str(master.error.args[0]) if master.error else "",
        )
        logs = {name: log for name, log in map(_log_of, master.attempts) if log}
        return [*records, *self._injector.incidents, summary], logs


def _counted_as(attempt: trace.TaskAttempt) -> Iterator[Any]:
    """Name the counters that this attempt adds to. Hadoop's say "tasks", but count attempts."""
    assert attempt.task is not None
    yield f"Launched {attempt.task.kind} tasks"
    if attempt.state in _ENDINGS:
        yield f"{_ENDINGS[attempt.state]} {attempt.task.kind} tasks"
    if attempt.locality:
        yield _LOCALITY[attempt.locality]


def _log_of(attempt: SimulatedAttempt) -> tuple[str, str]:
    """Return an attempt's name and log. Only the attempt that counts goes by its task's name."""
    record = attempt.record
    log = attempt.result.log if attempt.result else getattr(attempt.error, "task_log", ("", ""))[1]
    if attempt is attempt.task.winner:
        return str(record.task), log
    return f"{record.task}, attempt {record.number}", log
