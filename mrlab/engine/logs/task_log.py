"""The log of one task, which takes the place of stdout and stderr while the task runs."""

import builtins
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, ClassVar


class Logs(dict[str, str]):
    """The logs of a run, by the task's name. Only tasks that printed something are listed."""

    def __missing__(self, task: str) -> str:
        return ""


class TaskLog(io.TextIOBase):
    """Keeps the start and the end of what is written, and says how much lay between."""

    encoding = "utf-8"
    prompts: ClassVar[int] = 0  # that tasks have shown in this process; they end a progress bar

    def __init__(self, limit: int) -> None:
        self._half = limit // 2
        self._ended = False
        self._screen = sys.stdout
        self._head = ""
        self._tail = io.StringIO()
        self._dropped_lines = 0

    @contextmanager
    def capturing(self) -> Iterator[None]:
        """Take what the block prints. Prompts and a debugger's words still reach the user."""
        usual_input, usual_hook = builtins.input, sys.breakpointhook

        def input_on_screen(*prompt: Any) -> str:
            TaskLog.prompts += 1
            with redirect_stdout(self._screen):
                return usual_input(*prompt)

        builtins.input = input_on_screen
        if _is_idle(usual_hook):
            sys.breakpointhook = sys.__breakpointhook__
        try:
            with redirect_stdout(self), redirect_stderr(self):
                yield
        finally:
            builtins.input, sys.breakpointhook, self._ended = usual_input, usual_hook, True

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        if self._ended:  # a logging handler that was made in a task keeps this stream for good
            return sys.stderr.write(text) if sys.stderr is not self else 0
        if _is_debugging():
            TaskLog.prompts += 1
            self._screen.write(text)
            self._screen.flush()
            return len(text)
        self._tail.write(text)
        if self._tail.tell() > 4 * self._half:
            self._trim()
        return len(text)

    def _trim(self) -> None:
        text = self._tail.getvalue()
        if not self._head:
            self._head, text = text[: self._half], text[self._half :]
        self._dropped_lines += text[: -self._half].count("\n")
        self._tail = io.StringIO()
        self._tail.write(text[-self._half :])

    def text(self) -> str:
        if not self._head and self._tail.tell() <= 2 * self._half:
            return self._tail.getvalue()
        self._trim()
        gap = f"\n[... {self._dropped_lines:,} lines left out ...]\n"
        return self._head + gap + self._tail.getvalue()


def _is_idle(breakpoint_hook: Any) -> bool:
    """Say whether this is Jupyter's hook, which does nothing unless the lab's debugger is on."""
    is_the_labs = str(getattr(breakpoint_hook, "__module__", "")).startswith("debugpy")
    return is_the_labs and not sys.modules["debugpy"].is_client_connected()


def _is_debugging() -> bool:
    """Say whether a debugger has stopped the step. Python's and IPython's build on `bdb`."""
    frame: Any = sys._getframe()
    while frame and frame.f_globals.get("__name__") not in ("bdb", "mrlab.engine.runtime.step"):
        frame = frame.f_back
    return frame is not None and frame.f_globals["__name__"] == "bdb"
