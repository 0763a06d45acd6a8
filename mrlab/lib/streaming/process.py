"""A script runs with a thread for each of its three pipes, so that no full pipe can block it."""

import queue
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from mrlab.system.processes import kill_with_children

_PIPES = "stdin", "stdout", "stderr"
_CHUNK = 2**16
_WAKE = 0.1  # seconds


class StalledError(Exception):
    """The script has shown no sign of progress for too long."""


class Process:
    """This runs a script. `on_stderr` gets each line, and says whether it reports progress."""

    def __init__(
        self,
        words: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        input: IO[bytes],
        on_stderr: Callable[[bytes], bool],
        timeout: float,
    ) -> None:
        pipe = subprocess.PIPE
        child: Any = subprocess.Popen(
            words, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder, env=environment,
            start_new_session=True,
        )  # fmt: skip
        self._child, self.bytes_taken = child, 0
        self._on_stderr, self._timeout = on_stderr, timeout
        self._queue: queue.Queue[tuple[str, bytes]] = queue.Queue(16)  # when full, a script waits
        self._open = set(_PIPES)
        self._killed = False
        readers = input.read, child.stdout.read1, child.stderr.readline
        for name, read in zip(_PIPES, readers, strict=True):
            threading.Thread(target=self._serve, args=(name, read), daemon=True).start()

    def read(self, size: int) -> bytes:
        """Read the next `size` bytes of stdout, or what is left when the script has ended."""
        pieces, length, progress = [], 0, time.monotonic()
        while length < size and (self._open or self._child.poll() is None):
            if time.monotonic() - progress > self._timeout:
                raise StalledError
            try:
                name, data = self._queue.get(timeout=_WAKE if self._open else 0.001)
            except queue.Empty:
                continue
            if not data:
                self._open.remove(name)
            elif name != "stderr" or self._on_stderr(data):
                progress = time.monotonic()
            if name == "stdout":
                pieces.append(data)
                length += len(data)
        return b"".join(pieces)

    @property
    def status(self) -> int:
        return int(self._child.wait())

    def kill(self) -> None:
        self._killed = True
        kill_with_children(self._child)

    def _serve(self, name: str, read: Callable[[int], bytes]) -> None:
        # A pipe breaks when the script ends, and our input is closed when the task does.
        with suppress(OSError, ValueError), getattr(self._child, name) as pipe:
            while not self._killed and (data := read(_CHUNK)):
                if name == "stdin":
                    pipe.write(data)
                    pipe.flush()
                    self.bytes_taken += len(data)
                self._put(name, data)
        self._put(name, b"")

    def _put(self, name: str, data: bytes) -> None:
        while not self._killed:
            with suppress(queue.Full):
                return self._queue.put((name, data), timeout=_WAKE)
        return None
