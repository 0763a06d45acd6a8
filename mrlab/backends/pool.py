"""The pool of worker processes, which serves both `workers=` and the checker's hash seeds."""

import os
import sys
import threading
from typing import TYPE_CHECKING, Any, Self

from mrlab.errors import WorkerError
from mrlab.system import browser

if TYPE_CHECKING:
    from mrlab.backends.worker import Worker

IDLE_SECONDS = 300  # that warm workers wait for the next job

Workers = dict[tuple[int, int], "Worker"]  # by slot and hash seed


class WorkerPool:
    """Starts each worker when it is first needed, and ends them all with the `with` block.

    Starting a worker takes longer than a small job. So a pool that `keeps_warm` leaves its workers
    for the next such pool instead, unless the block has failed.
    """

    def __init__(self, keeps_warm: bool = False) -> None:
        self.keeps_warm = keeps_warm
        self._start = _how_workers_start()
        self._workers: Workers = _WARM.take(self._start) if keeps_warm else {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *failure: object) -> None:
        workers, self._workers = self._workers, {}
        if self.keeps_warm and kind is None:
            _WARM.leave(workers, self._start)
        else:
            _kill(workers)

    def worker(self, slot: int, hash_seed: int) -> "Worker":
        browser.refuse("running a task with another hash seed", WorkerError)
        from mrlab.backends.worker import Worker  # it imports loky, which few sessions need

        if (slot, hash_seed) not in self._workers:
            self._workers[slot, hash_seed] = Worker(hash_seed)
        return self._workers[slot, hash_seed]

    def kill(self, slot: int, hash_seed: int) -> None:
        self._workers.pop((slot, hash_seed)).kill()


class _WarmWorkers:
    """The workers that wait between two jobs. They hold none of a job's code or data."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._workers: Workers = {}
        self._start: Any = None
        self._timer: threading.Timer | None = None

    def leave(self, workers: Workers, start: Any) -> None:
        for worker in workers.values():
            worker.tidy_up()
        _kill(self._swap(workers, start)[0])

    def take(self, start: Any) -> Workers:
        """Return the waiting workers that are alive, and were started as a new one would be."""
        workers, their_start = self._swap({}, None)
        fit = {place: w for place, w in workers.items() if their_start == start and w.is_ready()}
        _kill({place: worker for place, worker in workers.items() if place not in fit})
        return fit

    def _swap(self, workers: Workers, start: Any) -> tuple[Workers, Any]:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            earlier = self._workers, self._start
            self._workers, self._start = workers, start
            if workers:
                self._timer = threading.Timer(IDLE_SECONDS, self.leave, [{}, None])
                self._timer.daemon = True
                self._timer.start()
        return earlier


_WARM = _WarmWorkers()


def _how_workers_start() -> Any:
    """Return what a new process takes over from this one, and would not see change later."""
    return os.getpid(), os.getcwd(), list(sys.path), dict(os.environ)


def _kill(workers: Workers) -> None:
    for worker in workers.values():
        worker.kill()
