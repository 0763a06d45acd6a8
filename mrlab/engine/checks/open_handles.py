"""Finds the files and SQLite connections that a job has open, and makes them read-only for a time.

No audit event tells of a write through a handle that is open already.
"""

import gc
import io
import logging
import os
import stat
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from types import FrameType, FunctionType, ModuleType
from typing import Any
from urllib.parse import unquote, urlsplit

from mrlab.engine.runtime.bytecode import names_in
from mrlab.errors import RuleError
from mrlab.errors.user_code import is_users_module

Refuse = Callable[[str], None]  # takes what the step is about to do, and raises if it may not

_MOST_OBJECTS = 20_000  # that are searched for handles
_LARGE = 1000  # items; a container of more is taken for data
_WRITING_METHODS = "write", "writelines", "truncate", "close"


def handles_reached_by(code: Iterable[Any]) -> list[Any]:
    """Return the SQLite connections and writable files that these functions and classes reach."""
    skipped = sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__
    seen = {id(stream): stream for stream in skipped}
    waiting, handles = deque(code), []
    while waiting and len(seen) < _MOST_OBJECTS:
        value = waiting.popleft()
        if id(value) in seen:
            continue
        seen[id(value)] = value
        if _is_connection(value) or _is_writable_file(value):
            handles.append(value)
        waiting.extend(filter(gc.is_tracked, _neighbours(value)))
    return handles


def _neighbours(value: Any) -> Iterable[Any]:
    """Return what code can reach through this value. Libraries' globals and logs are left out."""
    kind = type(value)
    if kind is FunctionType:
        own = [value.__closure__, value.__defaults__, value.__kwdefaults__, vars(value)]
        if not is_users_module(value.__globals__.get("__name__")):
            return own
        return own + [value.__globals__.get(name) for name in names_in(value.__code__)]
    if issubclass(kind, ModuleType):
        is_own = value.__name__ != "__main__" and is_users_module(value.__name__)
        return [v for k, v in vars(value).items() if not k.startswith("__")] if is_own else []
    if issubclass(kind, type):
        return [*vars(value).values(), *value.__bases__] if _has_users_code(value) else []
    if issubclass(kind, logging.Logger | logging.Handler | FrameType):
        return []
    if issubclass(kind, dict | list | tuple | set) and len(value) > _LARGE:
        return []
    referents = gc.get_referents(value)
    return [item for item in referents if type(item) is not dict or "__builtins__" not in item]


def _has_users_code(cls: type) -> bool:
    return is_users_module(cls.__module__) or "<locals>" in cls.__qualname__


def _is_connection(value: Any) -> bool:
    sqlite = sys.modules.get("sqlite3")
    return sqlite is not None and issubclass(type(value), sqlite.Connection)


def _is_writable_file(value: Any) -> bool:
    if not issubclass(type(value), io.IOBase):
        return False
    try:
        return bool(value.writable()) and stat.S_ISREG(os.fstat(value.fileno()).st_mode)
    except (OSError, ValueError):  # it is closed, or it is text in memory
        return False


def read_only(handle: Any, refuse: Refuse) -> AbstractContextManager[None]:
    """Within the block, each write through this file or connection asks `refuse` first."""
    if _is_connection(handle):
        return _read_only_connection(handle, refuse)
    return _read_only_file(handle, refuse)


@contextmanager
def _read_only_file(file: Any, refuse: Refuse) -> Iterator[None]:
    deed = f"writes to {getattr(file, 'name', 'an open file')}"

    def guarded(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            refuse(deed)
            return method(*arguments)

        return call

    # A csv.writer holds the text file's own `write`. Its text is stopped one layer further down,
    # where it arrives when the text file is flushed.
    text_layers = [file] if isinstance(file, io.TextIOWrapper) and not file.closed else []
    layer = file.buffer if text_layers else file
    for text in text_layers:
        text.flush()
    before = dict(vars(layer))
    vars(layer).update({name: guarded(getattr(layer, name)) for name in _WRITING_METHODS})
    try:
        yield
    finally:
        for text in text_layers:
            with suppress(RuleError):  # the guard remembers it
                text.flush()
        for name in _WRITING_METHODS:
            del vars(layer)[name]
            if name in before:
                vars(layer)[name] = before[name]


@contextmanager
def _read_only_connection(connection: Any, refuse: Refuse) -> Iterator[None]:
    import sqlite3

    names = ["INSERT", "UPDATE", "DELETE", "ALTER_TABLE"]
    for kind in "TABLE", "VTABLE", "INDEX", "VIEW", "TRIGGER":
        names += [f"CREATE_{kind}", f"DROP_{kind}"]
    writes = {getattr(sqlite3, f"SQLITE_{name}") for name in names}

    def authorize(action: int, table: Any, _: Any, database: Any, trigger: Any) -> int:
        if action in writes and database != "temp" and table != "sqlite_master":
            refuse(f"changes {table} in an SQLite database")  # SQLite takes an exception for no
        return sqlite3.SQLITE_OK

    with suppress(sqlite3.ProgrammingError):  # it is closed, or only another thread may use it
        connection.set_authorizer(authorize)
    try:
        yield
    finally:
        with suppress(sqlite3.ProgrammingError):
            connection.set_authorizer(None)


def database_path(name: Any) -> str:
    """Return the file that `sqlite3.connect(name)` opens, or "" for a database in memory.

    >>> database_path("file:a%20b.db?mode=ro"), database_path(":memory:")
    ('a b.db', '')
    """
    path = os.fsdecode(name)
    if path.startswith("file:"):
        from urllib.request import url2pathname

        url = urlsplit(path)
        in_memory = "mode=memory" in url.query or unquote(url.path) == ":memory:"
        return "" if in_memory else url2pathname(url.path)
    return "" if path == ":memory:" else path


def when_connected(action: Callable[[], Any]) -> None:
    """Do this just before the thread's next call.

    SQLite announces a new connection a moment before the connection can be used.
    """
    profiler = sys.getprofile()

    def once(*event: Any) -> None:
        sys.setprofile(profiler if callable(profiler) else None)
        action()

    sys.setprofile(once)
