"""The sandbox runs a submission in a process of its own, by default inside bubblewrap."""

import json
import os
import shutil
import site
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

import mrlab
from mrlab.errors import CourseError
from mrlab.grading.teach.notebooks import NotGradedError
from mrlab.processes import kill_with_children

_PACKAGE = Path(mrlab.__file__).resolve().parent
_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives", "/etc/fonts")
_SCRATCH = str(256 * 2**20)  # bytes
_REMEDY = """Submissions must run in a sandbox, and it cannot start: {}
On Linux, install bubblewrap 0.7 or newer (sudo apt install bubblewrap) and allow user namespaces.
On macOS or Windows, grade in a Linux virtual machine or in WSL 2: see docs/teaching.md.
To run them unprotected, with access to all your files, pass --no-sandbox."""


class StoppedError(Exception):
    """The batch was interrupted, so this run says nothing about the submission."""


@dataclass
class Sandbox:
    private: Sequence[Path]  # hidden even if they lie within Python's folders
    enabled: bool = True
    seconds: float = 120
    stop: threading.Event = field(default_factory=threading.Event)

    def probe(self) -> None:
        """Check that bubblewrap starts, since it can be installed and still be unable to."""
        if not self.enabled:
            return
        if not shutil.which("bwrap"):
            raise CourseError(_REMEDY.format("bwrap is not installed."))
        with tempfile.TemporaryDirectory() as files:
            command = [*self._bwrap_command(files), sys.executable, "-P", "-c", "import mrlab"]
            env = _environment("/tmp")
            result = subprocess.run(command, capture_output=True, text=True, env=env)
        if result.returncode:
            raise CourseError(_REMEDY.format(result.stderr.strip()[-300:]))

    def run(self, files: str, request: dict[str, Any]) -> list[dict[str, Any]]:
        """Return a result for each step. `files` are copied to where the notebook runs."""
        command = [sys.executable, "-P", "-m", "mrlab.grading.teach.runner"]
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
            tempfile.TemporaryFile() as steps,
            tempfile.TemporaryFile() as results,
        ):
            request = {**request, "files": "/files" if self.enabled else files}
            steps.write(json.dumps(request).encode())
            steps.seek(0)
            process = subprocess.Popen(
                [*self._bwrap_command(files), *command] if self.enabled else command,
                stdin=steps,
                stdout=results,
                stderr=subprocess.DEVNULL,
                cwd=scratch,
                env=_environment("/tmp" if self.enabled else scratch),
                start_new_session=True,
            )
            self._wait(process)
            results.seek(0)
            return _parsed(results.read(2**24), len(request["steps"]))

    def _wait(self, process: "subprocess.Popen[bytes]") -> None:
        deadline = time.monotonic() + self.seconds
        try:
            while process.poll() is None:
                if self.stop.wait(0.02):
                    raise StoppedError
                if time.monotonic() > deadline:
                    raise NotGradedError(f"timed out after {self.seconds:g} s")
        finally:
            kill_with_children(process)

    def _bwrap_command(self, files: str) -> list[str]:
        """Make the command that shows only system programs, Python and mrlab, all read-only."""
        python = [sys.base_prefix, sys.prefix, *site.getsitepackages(), site.getusersitepackages()]
        visible = [*_SYSTEM, *python, str(_PACKAGE)]
        command = [shutil.which("bwrap") or "bwrap"]
        command += ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
        command += ["--proc", "/proc", "--dev", "/dev"]
        for scratch in "/tmp", "/dev/shm":
            command += ["--size", _SCRATCH, "--tmpfs", scratch]
        for folder in visible:
            command += ["--ro-bind-try", folder, folder]
        for alias in self._aliases(visible):
            command += ["--tmpfs", alias, "--remount-ro", alias]
        command += ["--ro-bind", files, "/files", "--remount-ro", "/dev", "--remount-ro", "/"]
        return [*command, "--chdir", "/tmp", "--"]

    def _aliases(self, visible: list[str]) -> list[str]:
        """List the places where private folders would show through the visible ones."""
        private = [p.resolve() for p in (*self.private, _PACKAGE / "course_files" / "exercises")]
        aliases = set()
        for folder, path in product(visible, private):
            if path.is_dir() and path.is_relative_to(real := Path(folder).resolve()):
                aliases.add(str(Path(folder, path.relative_to(real))))
        return sorted(aliases)


def _environment(home: str) -> dict[str, str]:
    """Make an environment without the instructor's variables, which may hold passwords."""
    return {
        **{name: value for name, value in os.environ.items() if name == "SYSTEMROOT"},
        **dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR"], home),
        **dict.fromkeys(
            ["MRLAB_OFFLINE", "PYTHONUTF8", "OMP_NUM_THREADS", "MALLOC_ARENA_MAX"], "1"
        ),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "PYTHONPATH": str(_PACKAGE.parent) if _PACKAGE.parent.name != "site-packages" else "",
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",
        "MPLBACKEND": "agg",
    }


def _parsed(lines: bytes, steps: int) -> list[dict[str, Any]]:
    try:
        results = [dict(json.loads(line)) for line in lines.splitlines()]
    except (ValueError, TypeError, RecursionError):
        raise NotGradedError("kernel died") from None
    if not results:
        raise NotGradedError("the grader could not start")
    if results[-1].get("stopped"):
        raise NotGradedError("out of memory")
    if len(results) != steps + 1:
        raise NotGradedError("kernel died")
    return results[1:]
