"""Turns `workers=` and `backend=` into a backend for each job of a call."""

import os
import sys
from collections.abc import Sequence
from typing import Any, Self

from mrlab.backends.in_process import InProcess
from mrlab.backends.isolation import SharedState
from mrlab.backends.pool import WorkerPool
from mrlab.config import Config
from mrlab.engine.runtime.plan import Backend
from mrlab.errors import JobError
from mrlab.errors.arguments import whole_number
from mrlab.errors.messages import brief
from mrlab.formats.files import SIMULATED_HDFS
from mrlab.formats.store import Part
from mrlab.system import browser

MOST_WORKERS = 256


class BackendFactory:
    """The jobs of a pipeline or an iteration share one factory, so its workers start only once.

    `writes` says that the result goes to part files, so nothing need come to this process.
    """

    def __init__(self, workers: Any = None, backend: Any = None, writes: bool = False) -> None:
        if workers is not None and backend is not None:
            raise JobError("Give workers or backend, not both: a backend has workers of its own.")
        self.workers = None if workers is None else _number_of(workers)
        self.cluster = backend if hasattr(type(backend), "simulation") else None
        self.spark = None if backend is None or self.cluster else _spark(backend)
        self.simulates = self.cluster is not None
        self.writes = writes
        self.result: Sequence[Part] = ()  # of the latest job
        self.keeps_workers = True  # warm, for the next call
        self._pool: WorkerPool | None = None
        self._said: set[str] = set()
        self._depth = 0

    @classmethod
    def among(cls, options: dict[str, Any]) -> "BackendFactory":
        """Return the factory for these keywords of `run`, and put it in their place."""
        workers, backend = options.pop("workers", None), options.get("backend")
        if not isinstance(backend, BackendFactory):
            backend = options["backend"] = cls(workers, backend, options.get("output") is not None)
        return backend

    @property
    def is_here(self) -> bool:
        return self.workers is None and self.spark is None

    def __enter__(self) -> Self:
        self._depth += 1
        if self._depth == 1:
            self._mounted = SIMULATED_HDFS.set(self.cluster and self.cluster.hdfs)
        return self

    def __exit__(self, kind: object, *failure: object) -> None:
        self._depth -= 1
        if self._depth:
            return
        SIMULATED_HDFS.reset(self._mounted)
        result, self.result = self.result, ()
        if self._pool:
            pool, self._pool = self._pool, None
            pool.keeps_warm = self.keeps_workers
            pool.__exit__(kind)
        if kind is None and not self.writes:
            for part in result:
                part.fetch()

    def backend(self, conf: Config, code: Sequence[Any], progress: bool = True) -> Backend:
        if self.cluster and self.simulates:
            return self.cluster.simulation(conf, progress)  # type: ignore[no-any-return]
        if self.spark is not None:
            from mrlab.backends.spark.backend import OnSpark

            return OnSpark(self.spark, SharedState(code), self.writes, progress)
        if self.workers is None:
            return InProcess(progress)
        from mrlab.backends.workers import Workers

        self._pool = self._pool or WorkerPool(keeps_warm=True)
        return Workers(self._pool, self.workers, SharedState(code), conf, progress)

    def for_replay(self, changes: dict[str, Any]) -> "BackendFactory":
        """Return the factory for a view's replay.

        Only the timeline's changes need the simulation.
        """
        if not self.cluster:
            return BackendFactory(self.workers, self.spark, writes=True)
        own = {name: changes.pop(name) for name in ("faults", "backups") if name in changes}
        factory = BackendFactory(backend=self.cluster.replace(**own))
        factory.simulates = bool(own)
        return factory

    def new_notes(self, notes: list[str]) -> list[str]:
        """Return those of the notes that no earlier job or round has made."""
        fresh = [note for note in notes if note not in self._said]
        self._said.update(fresh)
        return fresh


def _number_of(workers: Any) -> int:
    browser.refuse("workers=", JobError)
    if workers == "all":
        from loky import cpu_count

        return int(cpu_count())
    if isinstance(workers, str) or whole_number("workers", workers, 1) > MOST_WORKERS:
        raise JobError(
            f'workers must be a number up to {MOST_WORKERS}, or "all" for the {os.cpu_count()} '
            f"cores here, not {brief(workers)}."
        )
    return int(workers)


def _spark(backend: Any) -> Any:
    """Refuse a backend that is not Spark. A name is kept as it is until a job needs a session."""
    named = isinstance(backend, str) and (backend == "spark" or backend.startswith("spark://"))
    if named or ("pyspark" in sys.modules and type(backend).__name__ in _SESSIONS):
        browser.refuse("Spark", JobError)
        return backend
    raise JobError(
        'backend must be an mr.Cluster, "spark", "spark://host:7077" or a SparkSession, not '
        f"{brief(backend)}. For the cores of this machine, pass workers=."
    )


_SESSIONS = "SparkSession", "SparkContext"
