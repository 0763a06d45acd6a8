"""Runs tasks one after another, in the caller's process."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from mrlab.backends.progress import progress_bar
from mrlab.engine.runtime.attempt import Attempt

T = TypeVar("T")
R = TypeVar("R")


class InProcess:
    def __init__(self, progress: bool = True) -> None:
        self._progress = progress
        self._started = time.monotonic()

    def run(self, phase: str, function: Callable[[T], R], tasks: Sequence[T]) -> Iterator[R]:
        done = 0

        def fraction() -> float:
            return (done + Attempt.current_progress()) / max(1, len(tasks))

        with progress_bar(phase, fraction, self._started, self._progress):
            for task in tasks:
                yield function(task)
                done += 1
