"""A worker: another Python process, which runs one task at a time."""

import importlib
import linecache
import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, Pipe
from typing import Any

import psutil
from loky import BrokenProcessPool, ProcessPoolExecutor

from mrlab.backends.progress import REFRESH
from mrlab.backends.sending import TaskReceiver
from mrlab.engine.runtime.attempt import Attempt
from mrlab.system.processes import kill_children


class Worker:
    """Each worker has its own executor, since an executor ends all its processes if one dies."""

    def __init__(self, hash_seed: int) -> None:
        environment = {"PYTHONHASHSEED": str(hash_seed)}
        self._reports, their_end = Pipe(duplex=False)
        self._progress = 0.0
        self._executor = ProcessPoolExecutor(
            1, env=environment, initializer=_begin, initargs=[os.getpid(), their_end]
        )
        try:
            with ThreadPoolExecutor(1) as starter:  # Ctrl-C cannot stop another thread halfway
                starter.submit(self._start).result()
        except KeyboardInterrupt:  # the pool does not know of this worker yet
            self.kill()
            raise

    def _start(self) -> None:
        """Start the process with Ctrl-C blocked, or that would make its imports fail aloud."""
        if sys.platform != "win32":  # which has no signal masks
            resource_tracker.ensure_running()  # first, since starting it unblocks the signal
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        self._executor.submit(os.getpid)  # it starts up while the caller does other work

    def progress(self) -> float:
        """Return the share of its input that the worker's task has read, by its latest report."""
        while self._reports.poll():
            self._progress = self._reports.recv()
        return self._progress

    def tidy_up(self) -> None:
        """Have the worker end what the job's code has left running."""
        with suppress(BrokenProcessPool):
            self._executor.submit(_tidy_up)

    def is_ready(self) -> bool:
        """Prepare a worker that has waited for another job, and say whether it is still alive."""
        try:
            self._executor.submit(_forget_files).result()
        except BrokenProcessPool:
            return False
        return True

    def submit(self, function: Callable[[Any], Any], common: bytes, task: bytes) -> Future[bytes]:
        self.progress()  # these reports are about the task before
        self._progress = 0.0
        return self._executor.submit(_work, function, common, task, os.getcwd())  # type: ignore[no-any-return]

    def kill(self) -> None:
        """Kill the worker, with the processes that it has started."""
        self._executor.shutdown(kill_workers=True)


def _begin(parent: int, reports: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C, the parent ends us
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    threading.Thread(target=_report, args=[reports], daemon=True).start()


def _report(reports: Connection) -> None:
    with suppress(OSError):  # the parent has ended
        while True:
            time.sleep(REFRESH)
            if progress := Attempt.current_progress():
                reports.send(progress)


def _end_with(parent: int) -> None:
    """End this worker when its parent ends. A kernel that is restarted has no time to do so."""
    with suppress(psutil.NoSuchProcess):
        kernel = psutil.Process(parent)  # on Windows, getppid does not change when it dies
        while kernel.is_running() and kernel.status() != psutil.STATUS_ZOMBIE:
            time.sleep(1)
    kill_children(os.getpid())
    os._exit(1)


def _tidy_up() -> None:
    kill_children(os.getpid())
    if sum(not thread.daemon for thread in threading.enumerate()) > 1:
        os._exit(1)  # a thread cannot be ended, and it would keep Python from exiting
    os.chdir(tempfile.gettempdir())  # Windows cannot delete a folder that a process is in


def _forget_files() -> None:
    """Drop what Python remembers of files, since the user may have added or edited modules."""
    importlib.invalidate_caches()
    linecache.clearcache()


def _work(function: Callable[[Any], Any], common: bytes, task: bytes, folder: str) -> bytes:
    os.chdir(folder)
    with TaskReceiver(common, task) as receiver:
        return receiver.reply(receiver.run(function))
