"""The locks by which several notebooks, or threads, share one warehouse.

A statement that writes holds the write lock from start to end, so writers take turns. A statement
that reads shares the read lock with other readers. A writer shuts readers out only while it moves
files. The operating system releases the locks of a process that dies.
"""

import os
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from mrlab.errors import InputError
from mrlab.system import browser, browser_storage

_ATTEMPT_SECONDS = 0.5  # an interrupt is noticed between two attempts


class Locks:
    """The locks of the warehouse in `root` are files in its folder `_locks`."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._write_lock = root / "_locks" / "write_lock"
        self._read_lock = root / "_locks" / "read_lock"
        self._holder = root / "_locks" / "write_lock_holder"

    @contextmanager
    def writing(self, purpose: str, wait: bool = True) -> Iterator[None]:
        """Hold the write lock. Without `wait`, raise TimeoutError if another has it."""
        self._open_read_lock().close()  # this makes it, for readers who may not write
        from filelock import FileLock  # only here, because a browser has other locks

        lock = FileLock(self._write_lock)
        try:
            if wait:
                self._wait(lambda: _acquired(lock), self._writer)
            else:
                lock.acquire(blocking=False)
            with suppress(OSError):  # only a message needs it, and the disk may be full
                self._holder.write_text(f"{purpose} in process {os.getpid()}", encoding="utf-8")
            yield
        finally:
            if lock.is_locked:
                with suppress(OSError):
                    self._holder.unlink()
                lock.release()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Share the read lock, which keeps all writers from moving files."""
        try:
            database = self._open_read_lock()
        except OSError:  # a read-only warehouse, in which no writer has made the lock's file
            database = sqlite3.connect(":memory:")
        with closing(database):
            self._wait(lambda: _began(database, "BEGIN; SELECT * FROM sqlite_master"), self._writer)
            yield

    @contextmanager
    def without_readers(self) -> Iterator[None]:
        """Wait until all readers have ended, and keep new ones waiting."""
        begin = "PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE"  # this way it needs no disk space
        with closing(self._open_read_lock()) as database:
            self._wait(lambda: _began(database, begin), lambda: "a query in another notebook")
            yield

    def _open_read_lock(self) -> sqlite3.Connection:
        """Open the empty SQLite database whose transactions are the read lock.

        Unlike the shared lock of filelock, SQLite's needs no permission to write.
        """
        self._read_lock.parent.mkdir(exist_ok=True)
        try:
            return sqlite3.connect(self._read_lock, timeout=_ATTEMPT_SECONDS)
        except sqlite3.Error as error:
            raise OSError(f"{self._read_lock}: {error}") from None

    def _wait(self, attempt: Callable[[], bool], holder: Callable[[], str]) -> None:
        if attempt():
            return
        print(
            f"Waiting for {holder()}, which is using the warehouse {self._root}. "
            "Interrupt to stop waiting.",
            file=sys.stderr,
            flush=True,
        )
        while not attempt():
            pass

    def _writer(self) -> str:
        with suppress(OSError):
            if holder := self._holder.read_text("utf-8"):
                return holder
        return "a statement in another notebook"


AnyLocks = Locks | browser_storage.Locks


def locks_of(root: Path) -> AnyLocks:
    return browser_storage.Locks(root) if browser.IN_BROWSER else Locks(root)


def _acquired(lock: Any) -> bool:
    try:
        lock.acquire(timeout=_ATTEMPT_SECONDS)
    except TimeoutError:
        return False
    return True


def _began(database: sqlite3.Connection, begin: str) -> bool:
    try:
        database.executescript(begin)
    except sqlite3.Error as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise InputError(f"Cannot lock the warehouse: {error}.") from None
        database.rollback()
        return False
    return True
