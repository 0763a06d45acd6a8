"""While a job is run again, its steps may not change anything outside their task.

Python tells audit hooks of a write before it happens, and an exception from a hook stops it. This
guards against accidents. It is no sandbox: code in C, for one, writes without telling anyone.
"""

import logging
import os
import re
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from mrlab.engine.checks.open_handles import database_path, read_only, when_connected
from mrlab.errors import RuleError, StepError
from mrlab.errors.user_code import is_users_module

RULE = "side effect"

# During a replay, the open files and connections that the job's code can reach. Otherwise None.
GUARDED_HANDLES: ContextVar[Sequence[Any] | None] = ContextVar("GUARDED_HANDLES", default=None)

# For each audit event that changes a file: what it does, and which of its arguments are paths.
_FILE_EVENTS = {
    "open": ("writes to", [0]),
    "os.truncate": ("writes to", [0]),
    "shutil.copyfile": ("writes to", [1]),
    "_winapi.CopyFile2": ("writes to", [1]),
    "os.mkdir": ("creates", [0]),
    "os.link": ("creates", [1]),
    "os.symlink": ("creates", [1]),
    "os.rename": ("changes", [0, 1]),
    "os.chmod": ("changes", [0]),
    "os.chown": ("changes", [0]),
    "os.utime": ("changes", [0]),
    "os.remove": ("deletes", [0]),
    "os.rmdir": ("deletes", [0]),
    "shutil.rmtree": ("deletes", [0]),
}
# What follows these events cannot be seen from here, so it may be a write.
_OTHER_EVENTS = {
    "subprocess.Popen": "starts another program",
    "os.system": "starts another program",
    "os.posix_spawn": "starts another program",
    "os.spawn": "starts another program",
    "os.fork": "starts another process",
    "socket.connect": "opens a network connection",
    "socket.sendto": "sends a message over the network",
    "smtplib.send": "sends an email",
    "mrlab.hdfs.change": "changes the simulated HDFS",
}
_TEMPORARY_EVENTS = {"tempfile.mkstemp", "tempfile.mkdtemp"}
_EVENTS = {
    *_FILE_EVENTS,
    *_OTHER_EVENTS,
    *_TEMPORARY_EVENTS,
    "http.client.send",
    "sqlite3.connect",
    "sqlite3.connect/handle",
}
_WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_WRITING_REQUEST = re.compile(rb"(POST|PUT|PATCH|DELETE) ")
_DEVICES = {os.devnull, "/dev/stdout", "/dev/stderr", "/dev/tty"}

# These modules write for reasons of their own: logs, bytecode, temporary files, the engine's
# files and a Streaming script's folder. A weak reference may clean up at any moment.
_HOUSEKEEPING = re.compile(
    r"(logging|loguru|importlib|_frozen_importlib\w*|tempfile|weakref"
    r"|mrlab\.(formats|lib\.streaming|submit\.cache))\b"
)
_HTTP_CLIENTS = re.compile(r"(http\.client|urllib3)\b")  # judged by each request's method


class Guard:
    """Decides, for one task, which changes are its own, and remembers the first that was not."""

    current: "ClassVar[Guard | None]" = None

    def __init__(self, folders: Iterable[Path]) -> None:
        self.problem = ""
        self.temporary: list[Path] = []  # made through `tempfile`
        self.resources = ExitStack()
        self._folders = [folder.resolve() for folder in folders]
        self._database = ""  # the file that SQLite is connecting to, unless it is the task's own
        self._task_thread = threading.current_thread()
        self._older_threads = set(threading.enumerate())

    def applies(self) -> bool:
        """Say whether this thread is the task's, or was started by its code."""
        thread = threading.current_thread()
        if thread is self._task_thread:
            return True
        return thread not in self._older_threads and thread.name != "fsspecIO"  # it reads our input

    def refuse(self, deed: str) -> None:
        """Stop a change outside the task, unless it is the housekeeping of a library."""
        if self.applies() and not _is_called_by(_HOUSEKEEPING):
            self.problem = self.problem or f"It {deed}, outside its task."
            raise RuleError(self.problem, RULE)

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _TEMPORARY_EVENTS:
            self.temporary.append(Path(os.fsdecode(arguments[0])).resolve())
        elif event in _FILE_EVENTS:
            self._hear_file_event(event, arguments)
        elif event == "sqlite3.connect":
            self._hear_connect(database_path(arguments[0]))
        elif event == "sqlite3.connect/handle":
            self._hear_connected(arguments[0])
        elif event == "http.client.send":
            self._hear_request(*arguments)
        elif event != "socket.connect" or not _is_called_by(_HTTP_CLIENTS):
            self.refuse(_OTHER_EVENTS[event])

    def _hear_file_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not arguments[2] & _WRITING_FLAGS:
            return
        if event == "os.mkdir" and os.path.isdir(arguments[0]):
            return
        if _is_inside_rmtree():  # its folder has been judged already
            return
        verb, places = _FILE_EVENTS[event]
        for path in (arguments[place] for place in places):
            if not isinstance(path, int) and not self._is_own(os.fsdecode(path)):
                self.refuse(f"{verb} {os.fsdecode(path)}")

    def _hear_connect(self, path: str) -> None:
        self._database = "" if not path or self._is_own(path) else path
        if self._database and not os.path.exists(path):
            self.refuse(f"creates the database {path}")

    def _hear_connected(self, connection: Any) -> None:
        if self._database:
            when_connected(lambda: self.resources.enter_context(read_only(connection, self.refuse)))

    def _hear_request(self, connection: Any, data: Any) -> None:
        if isinstance(data, bytes) and (request := _WRITING_REQUEST.match(data)):
            self.refuse(f"sends a {request[1].decode()} request to {connection.host}")

    def _is_own(self, path: str) -> bool:
        if path in _DEVICES:
            return True
        resolved = Path(path).resolve()
        return any(resolved.is_relative_to(own) for own in self._folders + self.temporary)


@contextmanager
def side_effects_refused(*folders: Path) -> Iterator[None]:
    """During a replay, fail the block if it tries to change anything but these folders."""
    handles = GUARDED_HANDLES.get()
    if handles is None or Guard.current:  # a job inside a step is under that step's guard
        yield
        return
    _add_audit_hook()
    guard = Guard(folders)
    try:
        with _in_force(guard), _logs_appended(), guard.resources:
            for handle in handles:
                guard.resources.enter_context(read_only(handle, guard.refuse))
            yield
    except Exception as error:
        if not guard.problem:
            raise
        raise _as_side_effect(error, guard.problem) from None
    if guard.problem:  # the step has caught the refusal, and gone on
        raise _as_side_effect(None, guard.problem)


@contextmanager
def side_effects_allowed() -> Iterator[None]:
    """Leave the tasks that start in this block unguarded, even during a replay."""
    token = GUARDED_HANDLES.set(None)
    try:
        yield
    finally:
        GUARDED_HANDLES.reset(token)


def _as_side_effect(error: Exception | None, problem: str) -> StepError:
    """Name the side effect, even if a library has turned the refusal into an error of its own."""
    if not isinstance(error, StepError):
        error = StepError(problem)
        error.step = "code"
    error.args, error.rule = (problem,), RULE
    error.hint = (
        "That was stopped, since the job is run many times here. A cluster may also run a task "
        "twice. If that would do no harm, pass allow_writes=True to mr.Job."
    )
    return error


@cache  # a hook cannot be removed, so there is only ever one
def _add_audit_hook() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS and Guard.current and Guard.current.applies():
            Guard.current.hear(event, arguments)

    sys.addaudithook(hook)


@contextmanager
def _in_force(guard: Guard) -> Iterator[None]:
    Guard.current = guard
    try:
        yield
    finally:
        Guard.current = None
        _remove_leftovers(guard.temporary)


def _remove_leftovers(temporary: list[Path]) -> None:
    """Remove temporary files that lie among the user's own, as after a refused rename."""
    for path in temporary:
        if path.parent != Path(tempfile.gettempdir()).resolve():
            shutil.rmtree(path, ignore_errors=True)
            with suppress(OSError):
                path.unlink()


@contextmanager
def _logs_appended() -> Iterator[None]:
    """Open log files for appending, so that mode="w" does not lose what the real run wrote."""
    handlers: Any = logging.FileHandler
    usual_open = handlers._open

    def open_for_appending(handler: Any) -> Any:
        handler.mode = handler.mode.replace("w", "a")
        return usual_open(handler)

    handlers._open = open_for_appending
    try:
        yield
    finally:
        handlers._open = usual_open


def _is_called_by(modules: re.Pattern[str]) -> bool:
    """Say whether one of these modules is nearer on the stack than the user's code or the task."""
    frame: Any = sys._getframe()
    while frame:
        module = frame.f_globals.get("__name__") or ""
        if modules.match(module):
            return True
        if is_users_module(module) or module == "mrlab.engine.runtime.step":
            return False
        frame = frame.f_back
    return False


def _is_inside_rmtree() -> bool:
    frame: Any = sys._getframe()
    while frame.f_globals is globals():
        frame = frame.f_back
    return frame.f_globals is vars(shutil) and frame.f_code.co_name.startswith("_rmtree")
