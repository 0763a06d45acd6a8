"""Runs tasks in worker processes on this machine. Map output goes from one to another in files."""

import os
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, TypeVar

from loky import BrokenProcessPool

from mrlab import config
from mrlab.backends.isolation import SharedState
from mrlab.backends.outcomes import Outcomes, in_order
from mrlab.backends.pool import WorkerPool
from mrlab.backends.progress import progress_bar
from mrlab.backends.sending import TaskSender
from mrlab.backends.trimming import TaskTrimmer
from mrlab.backends.worker import Worker
from mrlab.config import Config
from mrlab.engine.runtime.plan import TaskResult
from mrlab.errors import WorkerError

T = TypeVar("T")
R = TypeVar("R")

_WAKE = 0.5  # seconds; on Windows, a wait without a limit is deaf to Ctrl-C


def _hash_seed() -> int:
    """Return the seed that all workers share, so that `hash` agrees in their partitioners."""
    seed = os.environ.get("PYTHONHASHSEED", "")
    return int(seed) if seed.isdigit() else 0


class Workers:
    def __init__(
        self, pool: WorkerPool, size: int, state: SharedState, conf: Config, progress: bool
    ) -> None:
        self._pool, self._size, self._state = pool, size, state
        self._conf, self._progress = conf, progress
        self._started = time.monotonic()

    def run(self, phase: str, function: Callable[[T], R], tasks: Sequence[T]) -> Iterator[R]:
        slots = range(min(self._size, len(tasks)))
        for slot in slots:  # they start up while the tasks are packed
            self._pool.worker(slot, _hash_seed())
        setting = config.REDUCE_ATTEMPTS if phase == "reduce" else config.MAP_ATTEMPTS
        tries = self._conf.get_int(setting, least=1)
        work = _Phase(self._pool, slots, function, tasks, self._state, tries)
        with progress_bar(phase, lambda: work.fraction, self._started, self._progress):
            try:
                while not work.outcomes.complete:
                    work.fill_slots()
                    work.wait()
            finally:  # none may go on writing files that the job is about to remove
                for slot, _ in work.running.values():
                    self._pool.kill(slot, _hash_seed())
        return in_order(work.outcomes)


class _Phase:
    """Gives each task of one phase to the first worker that is free."""

    def __init__(
        self,
        pool: WorkerPool,
        slots: range,
        function: Any,
        tasks: Sequence[Any],
        state: SharedState,
        tries: int,
    ) -> None:
        self.outcomes = Outcomes(len(tasks))
        self.running: dict[Future[bytes], tuple[int, int]] = {}  # (slot, number of the task)
        self._pool, self._function, self._tasks, self._tries = pool, function, tasks, tries
        self._trimmer = TaskTrimmer(tasks, same_disk=True)
        self._sender = TaskSender(self._trimmer.common, state)
        self._waiting = deque(range(len(tasks)))
        self._free = list(reversed(slots))
        self._lost = Counter[int]()
        self._busy: dict[int, Worker] = {}  # by slot
        self.fraction = 0.0  # that is done, with the progress of the running tasks

    def fill_slots(self) -> None:
        while self._free and self._waiting:
            if (number := self._waiting.popleft()) >= self.outcomes.needed:
                continue
            slot, packed = (
                self._free.pop(),
                self._sender.pack(self._trimmer.of(self._tasks[number])),
            )
            try:
                worker = self._pool.worker(slot, _hash_seed())
                future = worker.submit(self._function, self._sender.data, packed)
                self._busy[slot] = worker
            except BrokenProcessPool as death:  # it died while it had no task
                (future := Future()).set_exception(death)
            self.running[future] = slot, number

    def wait(self) -> None:
        for future in wait(self.running, _WAKE, FIRST_COMPLETED).done:
            slot, number = self.running.pop(future)
            self._free.append(slot)
            self._busy.pop(slot, None)
            if isinstance(future.exception(), BrokenProcessPool):
                self._pool.kill(slot, _hash_seed())
                self._try_again(number)
                continue
            outcome = self._sender.unpack(future.result())
            if isinstance(outcome, TaskResult):
                lost = range(1, self._lost[number] + 1)
                outcome.log = (
                    "".join(f"The worker of attempt {n} died.\n" for n in lost) + outcome.log
                )
            self.outcomes.add(number, outcome)
        running = sum(worker.progress() for worker in self._busy.values())
        self.fraction = self.outcomes.fraction() + running / max(1, self.outcomes.needed)

    def _try_again(self, number: int) -> None:
        self._lost[number] += 1
        if self._lost[number] < self._tries:
            self._waiting.appendleft(number)
            return
        task = getattr(self._tasks[number], "id", "that writes the output")
        error = WorkerError(
            f"The worker process died in each of {self._tries} attempts at task {task}. It may "
            "have run out of memory (use fewer workers), or the job's code ended or crashed it."
        )
        self.outcomes.add(number, error)
