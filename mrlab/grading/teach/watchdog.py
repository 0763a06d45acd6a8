"""The watchdog holds a submission's processes to their limits, from outside the sandbox.

Time is the processor time that they use, plus the time for which they all sleep while the grader
waits. Waiting for a busy processor is neither, so other work on the machine costs nobody a mark.
"""

import math
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self

import psutil

from mrlab.grading.limits import TooSlowError
from mrlab.grading.teach.confinement import MEMORY, MOST_PROCESSES
from mrlab.grading.teach.notebooks import NotGradedError
from mrlab.system.processes import kill_with_children

_TICK = 0.2  # seconds
_SLOWEST = 50  # times the limit, by the clock: the last resort if time escapes the count
_BUSY = psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP


class StoppedError(Exception):
    """The batch was interrupted, so this run says nothing about the submission."""


class TimedOutError(NotGradedError):
    """The submission as a whole has used up its time."""


class Watchdog:
    def __init__(self, seconds: float, stop: threading.Event) -> None:
        self.seconds, self._stop = seconds, stop
        self.used = self.slept = 0.0
        self._ticks = 0
        self._times: dict[subprocess.Popen[bytes], float] = {}  # of each sandbox, when last seen
        self._deadline, self._allowed = math.inf, 0.0  # of the current request
        self._is_waiting = False
        self._error: Exception | None = None
        self._lock, self._done = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *failure: object) -> None:
        self._done.set()
        self._thread.join()
        self._kill_all()

    def add(self, process: "subprocess.Popen[bytes]") -> None:
        with self._lock:
            self._times[process] = 0.0

    def kill(self, process: "subprocess.Popen[bytes]") -> None:
        with self._lock:
            if self._times.pop(process, None) is not None:
                kill_with_children(process)

    @contextmanager
    def limit(self, seconds: float) -> Iterator[None]:
        outer = self._deadline, self._allowed
        self._deadline, self._allowed = min(outer, (self.used + seconds, seconds))
        try:
            yield
        finally:
            self._deadline, self._allowed = outer

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Wait for a sandbox in this block. If it is killed meanwhile, raise the reason."""
        self._is_waiting = True
        try:
            yield
        finally:
            self._is_waiting = False
            with self._lock:
                error, self._error = self._error, None
            if error:
                raise error from None

    def _watch(self) -> None:
        while not self._done.wait(_TICK):
            with self._lock:
                if error := self._error or self._broken_limit():
                    self._error = error
                    self._kill_all()

    def _kill_all(self) -> None:
        while self._times:
            kill_with_children(self._times.popitem()[0])

    def _broken_limit(self) -> Exception | None:
        self._ticks += 1
        trees = {process: _tree(process.pid) for process in self._times}
        self._count_time(trees)
        if self._stop.is_set():
            return StoppedError()
        if any(len(tree) > MOST_PROCESSES for tree in trees.values()):
            return NotGradedError(f"over {MOST_PROCESSES} processes")
        if any(
            sum(each["memory_info"].rss for each in tree) > 2 * MEMORY for tree in trees.values()
        ):
            return NotGradedError("out of memory")
        if self.used > self.seconds or self._ticks * _TICK > _SLOWEST * self.seconds:
            return TimedOutError(f"timed out after {self.seconds:g} s")
        if self._is_waiting and self.used > self._deadline:
            return TooSlowError(f"It was stopped after {self._allowed:g} seconds")
        return None

    def _count_time(self, trees: dict[Any, list[dict[str, Any]]]) -> None:
        before = self.used
        for process, tree in trees.items():
            seconds = sum(
                sum(each["cpu_times"][:4]) for each in tree
            )  # with that of ended children
            self.used += max(0.0, seconds - self._times[process])
            self._times[process] = max(seconds, self._times[process])
        is_busy = any(each["status"] in _BUSY for tree in trees.values() for each in tree)
        if self._is_waiting and not is_busy and self.used == before:
            self.used += _TICK
            self.slept += _TICK


def _tree(pid: int) -> list[dict[str, Any]]:
    """Describe a process and its descendants."""
    found = []
    with suppress(psutil.Error):
        top = psutil.Process(pid)
        for process in [top, *top.children(recursive=True)][: MOST_PROCESSES + 1]:
            with suppress(psutil.Error), process.oneshot():
                names = "cpu_times", "memory_info", "status"
                found.append({name: getattr(process, name)() for name in names})
    return found
