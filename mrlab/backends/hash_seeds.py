"""Runs tasks in other Python interpreters, each with the hash seed that the schedule gives it."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from typing import TypeVar

from mrlab.backends.isolation import SharedState
from mrlab.backends.outcomes import in_order
from mrlab.backends.pool import WorkerPool
from mrlab.backends.trimming import TaskTrimmer
from mrlab.errors import WorkerError

T = TypeVar("T")
R = TypeVar("R")


class WithHashSeeds:
    """This backend lets the tasks of a phase take turns over the seeds."""

    def __init__(self, pool: WorkerPool, seeds: Sequence[int], state: SharedState) -> None:
        self._pool, self._seeds, self._state = pool, seeds, state

    def run(self, phase: str, function: Callable[[T], R], tasks: Sequence[T]) -> Iterator[R]:
        from mrlab.backends.sending import TaskSender

        trimmer = TaskTrimmer(tasks, same_disk=True)
        seeds, sender = self._seeds, TaskSender(trimmer.common, self._state)
        try:
            futures = [
                self._pool.worker(0, seeds[n % len(seeds)]).submit(function, sender.data, packed)
                for n, packed in enumerate(list(map(sender.pack, trimmer)))
            ]
            return in_order({n: sender.unpack(f.result()) for n, f in enumerate(futures)})
        except BrokenExecutor as error:
            raise WorkerError(f"Another interpreter could not run the job: {error}") from None
