"""What is different when mrlab runs in a browser, on a site that `mrlab site` has built.

There, Python is Pyodide, which has no threads and no processes. `browser_storage.py` has the rest.
"""

import importlib.machinery
import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import CodeType
from typing import Any

IN_BROWSER = sys.platform == "emscripten"

DATA_FOLDER = "site_data"  # in the package, if the lecturer has included the real data
# The browser fetches each of these only when it is first imported. Some may be on another host.
FROM_PYODIDE = "matplotlib", "pandas", "regex"  # PyPI has no wheels of these for a browser
_ON_DEMAND = "cramjam", "numpy", *FROM_PYODIDE
_NOT_IN_A_BROWSER = {"typst": "In a browser, a figure can be saved only as .svg."}


def refuse(what: str, error: type[Exception]) -> None:
    """In a browser, raise an error that says that `what` needs an installed mrlab."""
    if IN_BROWSER:
        raise error(f"A browser cannot start other processes, so {what} needs mrlab installed.")


def prepare() -> None:
    """Set a browser's Python up for mrlab. This runs once, when mrlab is imported."""
    os.environ["MRLAB_CACHE"] = "/tmp/mrlab-cache"  # for the stand-ins
    data = Path(__file__).parents[1] / DATA_FOLDER
    if data.is_dir():
        os.environ["MRLAB_DATA"] = str(data)
    sys.meta_path.append(_PackageFetcher())


class _PackageFetcher:
    """Pyodide fetches the packages that a cell imports. This fetches those that mrlab imports."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name in _NOT_IN_A_BROWSER:
            raise ModuleNotFoundError(_NOT_IN_A_BROWSER[name], name=name)
        if name not in _ON_DEMAND or (name in FROM_PYODIDE and _a_library_asks()):
            return None
        ffi, pyodide = importlib.import_module("pyodide.ffi"), importlib.import_module("pyodide_js")
        if not ffi.can_run_sync():  # an older browser cannot wait in the middle of a cell
            raise ModuleNotFoundError(
                f"This needs the package {name}. Write `import {name}` at the top of the cell, "
                "and run it again.",
                name=name,
            )
        ffi.run_sync(pyodide.loadPackage(name, messageCallback=_ignore, errorCallback=_ignore))
        importlib.invalidate_caches()
        if spec := importlib.machinery.PathFinder.find_spec(name):
            return spec
        raise ModuleNotFoundError(
            f"This needs the package {name}, and the browser could not download it. Check your "
            "connection, restart the kernel and try again.",
            name=name,
        )


def _a_library_asks() -> bool:
    """Say whether another library is importing, which only looks for an optional package."""
    files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe(2)))
    importer = next(file for file in files if "importlib" not in file)
    return "/site-packages/" in importer and "/site-packages/mrlab/" not in importer


def _ignore(message: str) -> None:
    """Keep Pyodide's reports on its downloads out of the cell's output."""


@contextmanager
def interrupted_after(seconds: float, on_interrupt: Callable[[], None]) -> Iterator[None]:
    """Raise KeyboardInterrupt in a loop that is still running after this time, with no thread."""
    monitoring: Any = sys.monitoring  # type: ignore[attr-defined,unused-ignore]
    tool, deadline = monitoring.PROFILER_ID, time.monotonic() + seconds

    def at_jump(code: CodeType, start: int, end: int) -> Any:
        if code.co_filename.startswith("/lib/"):  # only the user's loops are slowed down
            return monitoring.DISABLE
        if time.monotonic() > deadline:
            on_interrupt()
            raise KeyboardInterrupt
        return None

    monitoring.use_tool_id(tool, "mrlab")
    monitoring.register_callback(tool, monitoring.events.JUMP, at_jump)
    monitoring.set_events(tool, monitoring.events.JUMP)
    try:
        yield
    finally:
        monitoring.free_tool_id(tool)
