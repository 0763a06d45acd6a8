"""What a warehouse needs in a browser, whose stored files can only be read or written whole."""

import importlib
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any, ClassVar

from mrlab.resources import write_whole


@contextmanager
def database(path: Path) -> Iterator[sqlite3.Connection]:
    """Work on a copy of an SQLite database in memory, and store it again if it has changed."""
    with closing(sqlite3.connect(":memory:")) as connection:
        stored = path.read_bytes() if path.exists() else b""
        if stored:
            connection.deserialize(stored)
        yield connection
        content = connection.serialize()
        if content != stored:
            write_whole(path, content)


class Locks:
    """These are the locks of `hive/locks.py`, made of the browser's Web Locks.

    The browser releases them when a kernel ends, whereas a lock file would stay for ever.
    """

    _being_written: ClassVar[set[Path]] = set()

    def __init__(self, root: Path) -> None:
        self._root = root

    @contextmanager
    def writing(self, purpose: str, wait: bool = True) -> Iterator[None]:
        if self._root in self._being_written:
            raise TimeoutError(f"This notebook is already changing {self._root}.")
        with _web_lock(f"write {self._root}", "exclusive", wait):
            self._being_written.add(self._root)
            try:
                yield
            finally:
                self._being_written.remove(self._root)

    def reading(self) -> AbstractContextManager[None]:
        return _web_lock(f"read {self._root}", "shared", wait=True)

    def without_readers(self) -> AbstractContextManager[None]:
        return _web_lock(f"read {self._root}", "exclusive", wait=True)


@contextmanager
def _web_lock(name: str, mode: str, wait: bool) -> Iterator[None]:
    """Hold a lock that all of a site's notebooks share. An older browser cannot wait for one."""
    js, ffi = importlib.import_module("js"), importlib.import_module("pyodide.ffi")
    if not ffi.can_run_sync():
        yield
        return
    granted, released = js.Promise.withResolvers(), js.Promise.withResolvers()

    def hold(lock: Any) -> Any:
        granted.resolve(bool(lock))
        return released.promise  # the browser keeps the lock until this promise is resolved

    options = ffi.to_js({"mode": mode, "ifAvailable": not wait})
    js.navigator.locks.request(name, options, ffi.create_once_callable(hold))
    try:
        if not ffi.run_sync(granted.promise):
            raise TimeoutError(f"Another notebook has the lock {name!r}.")
        yield
    finally:
        released.resolve()
