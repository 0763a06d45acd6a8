"""Runs each task on its own copy of the job's variables, as a cluster would."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from mrlab.backends.isolation import SharedState
from mrlab.engine.runtime.plan import Backend

T = TypeVar("T")
R = TypeVar("R")


class Isolated:
    def __init__(self, backend: Backend, state: SharedState) -> None:
        self._backend, self._state = backend, state

    def run(self, phase: str, function: Callable[[T], R], tasks: Sequence[T]) -> Iterator[R]:
        def alone(task: T) -> R:
            with self._state.fresh():
                return function(task)

        return self._backend.run(phase, alone, tasks)
