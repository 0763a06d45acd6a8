"""Ending a process together with whatever it has started."""

import os
import signal
import subprocess
from contextlib import suppress


def kill_with_children(process: "subprocess.Popen[bytes]") -> None:
    """Kill a process that was started with `start_new_session=True`, and wait for it."""
    if hasattr(os, "killpg"):
        with suppress(OSError):  # all have ended already
            os.killpg(process.pid, signal.SIGKILL)
    else:  # Windows has no process groups
        kill_children(process.pid)
    process.kill()
    process.wait()


def kill_children(pid: int) -> None:
    """Kill all the descendants of a process."""
    import psutil  # only here, because a Spark executor need not have it

    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
