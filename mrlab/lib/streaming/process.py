"""A running script and its three pipes. A thread tends each, so that no full pipe can block us."""

import queue
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from mrlab.processes import kill_with_children

_CHUNK = 2**16
_WAKE = 0.1  # seconds


class StalledError(Exception):
    """The script has shown no sign of progress for too long."""


class Process:
    """`hear` gets each line of stderr, and says whether it reports progress."""

    def __init__(
        self,
        words: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        input: IO[bytes],
        hear: Callable[[bytes], bool],
        patience: float,
    ) -> None:
        pipe = subprocess.PIPE
        child: Any = subprocess.Popen(
            words, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder, env=environment,
            start_new_session=True,
        )  # fmt: skip
        self._child, self.took_all_input = child, False
        self._hear, self._patience = hear, patience
        self._news: queue.Queue[tuple[str, bytes]] = queue.Queue(16)  # a flood waits its turn
        self._open = {"stdin", "stdout", "stderr"}
        self._killed = False
        for name, chore in (
            ("stdin", lambda: self._feed(input)),
            ("stdout", lambda: self._drain("stdout", child.stdout.read1)),
            ("stderr", lambda: self._drain("stderr", child.stderr.readline)),
        ):
            threading.Thread(target=self._tend, args=(name, chore), daemon=True).start()

    def read(self, size: int) -> bytes:
        """The next `size` bytes of stdout, or what is left when the script has ended."""
        pieces, held, progress = [], 0, time.monotonic()
        while held < size and (self._open or self._child.poll() is None):
            if time.monotonic() - progress > self._patience:
                raise StalledError
            try:
                name, data = self._news.get(timeout=_WAKE if self._open else 0.001)
            except queue.Empty:
                continue
            if not data:
                self._open.remove(name)
            elif name != "stderr" or self._hear(data):
                progress = time.monotonic()
            if name == "stdout":
                pieces.append(data)
                held += len(data)
        return b"".join(pieces)

    @property
    def status(self) -> int:
        return int(self._child.wait())

    def kill(self) -> None:
        """With whatever it has started."""
        self._killed = True
        kill_with_children(self._child)

    def _tend(self, name: str, chore: Callable[[], None]) -> None:
        # A pipe breaks when the script ends, and our input is closed when the task does.
        with suppress(OSError, ValueError), getattr(self._child, name):
            chore()
        self._tell(name, b"")

    def _feed(self, input: IO[bytes]) -> None:
        while data := input.read(_CHUNK):
            self._child.stdin.write(data)
            self._tell("stdin", data)
        self.took_all_input = True

    def _drain(self, name: str, read: Callable[[int], bytes]) -> None:
        while not self._killed and (data := read(_CHUNK)):
            self._tell(name, data)

    def _tell(self, name: str, data: bytes) -> None:
        while not self._killed:
            with suppress(queue.Full):
                return self._news.put((name, data), timeout=_WAKE)
        return None
