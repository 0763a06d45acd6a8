"""The model as a backend, for one job. Start reading the cluster here."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from mrlab import config, counters
from mrlab.backends.progress import progress_bar
from mrlab.cluster.attempts import SimulatedAttempt, Work
from mrlab.cluster.fault_injector import FaultInjector
from mrlab.cluster.machines import Machines
from mrlab.cluster.master import Master
from mrlab.cluster.namenode import NameNode
from mrlab.cluster.settings import Settings
from mrlab.config import Config
from mrlab.errors import JobError, JobFailedError
from mrlab.trace import (
    FAILED,
    KILLED,
    LOST,
    NODE_LOCAL,
    RACK_LOCAL,
    REMOTE,
    ClusterRun,
    Event,
    TaskAttempt,
)

MOST_TASKS = 5000  # of one phase

_LOCALITY = {
    NODE_LOCAL: counters.DATA_LOCAL_MAPS,
    RACK_LOCAL: counters.RACK_LOCAL_MAPS,
    REMOTE: counters.OTHER_LOCAL_MAPS,
}
_ENDINGS = {FAILED: "Failed", KILLED: "Killed", LOST: "Killed"}


class Simulation:
    def __init__(
        self, settings: Settings, namenode: NameNode, conf: Config, progress: bool
    ) -> None:
        self._settings, self._down = settings, sorted(namenode.dead)
        self._machines = Machines(settings, namenode)
        limits = {"map": config.MAP_ATTEMPTS, "reduce": config.REDUCE_ATTEMPTS}
        most_attempts = {kind: conf.get_int(name, least=1) for kind, name in limits.items()}
        self._master = Master(settings, self._machines, most_attempts)
        self._injector = FaultInjector(self._master)
        self._barrier: float | None = None
        self._progress, self._started = progress, time.monotonic()

    def run(
        self, phase: str, function: Callable[[Any], Any], tasks: Sequence[Any]
    ) -> Iterator[Any]:
        if phase not in ("map", "reduce"):  # the driver's chores take no simulated time
            return map(function, tasks)
        self._refuse_impossible(tasks)
        master, works = self._master, [self._work(function, task) for task in tasks]

        def fraction() -> float:
            return sum(work.winner is not None for work in works) / max(1, len(works))

        with progress_bar(phase, fraction, self._started, self._progress):
            master.run(phase, works)
        if master.error:
            raise master.error
        if phase == "map":
            self._barrier = master.env.now
        return (work.result for work in works)

    def _refuse_impossible(self, tasks: Sequence[Any]) -> None:
        if len(tasks) > MOST_TASKS:
            raise JobError(
                f"The model runs at most {MOST_TASKS:,} tasks in a phase, and this one has "
                f"{len(tasks):,}. Use larger blocks or splits, or fewer reducers."
            )
        if tasks and tasks[0].plan.schedule.retries:
            raise JobError(
                "On a cluster, its faults decide the retries. Leave them out of the schedule."
            )
        if len(self._down) == len(self._machines.nodes):
            raise JobFailedError("No node is alive. Revive one.")

    def _work(self, function: Callable[[Any], Any], task: Any) -> Work:
        shares = self._machines.shares_of(task.split) if task.id.kind == "map" else []
        faults = [
            f for f in self._settings.faults if f.verb == "fail" and (f.kind, f.which) == task.id
        ]
        self._injector.happened.update(faults)
        return Work(task, function, shares, int(sum(fault.amount for fault in faults)))

    def report(self) -> tuple[list[Event], dict[str, str]]:
        """When the job has ended, well or badly: its events, and the logs of all attempts."""
        master, settings = self._master, self._settings
        master.stop_all()
        records = [attempt.record for attempt in master.attempts]
        for record in records:
            record.stretches = [s._replace(end=min(s.end, record.end)) for s in record.stretches]
        summary = ClusterRun(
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


def _counted_as(attempt: TaskAttempt) -> Iterator[Any]:
    """Hadoop's job counters say "tasks", but count attempts."""
    assert attempt.task is not None
    yield f"Launched {attempt.task.kind} tasks"
    if attempt.state in _ENDINGS:
        yield f"{_ENDINGS[attempt.state]} {attempt.task.kind} tasks"
    if attempt.locality:
        yield _LOCALITY[attempt.locality]


def _log_of(attempt: SimulatedAttempt) -> tuple[str, str]:
    """Only the attempt that counts goes by its task's name."""
    record = attempt.record
    log = attempt.result.log if attempt.result else getattr(attempt.error, "task_log", ("", ""))[1]
    counts = attempt is attempt.work.winner
    return str(record.task) + f", attempt {record.number}" * (not counts), log
