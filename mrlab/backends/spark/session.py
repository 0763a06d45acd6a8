"""Finds or starts a Spark session, and gives mrlab to its executors."""

import atexit
import functools
import importlib
import os
import shutil
import sys
import tempfile
import warnings
import weakref
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from mrlab.errors import JobError, WorkerError

_NEEDED = "mrlab", "cloudpickle", "fsspec"  # all that a task imports; each is plain Python
_QUIET = {"spark.log.level": "ERROR", "spark.ui.showConsoleProgress": "false"}
_LOOPBACK = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
}
_supplied: "weakref.WeakSet[Any]" = weakref.WeakSet()


def context_for(backend: Any) -> Any:
    """Return the SparkContext for a name, a session or a context, ready for our tasks."""
    session = _session(backend) if isinstance(backend, str) else backend
    if "connect" in type(session).__module__:
        raise JobError(
            "A Spark Connect session cannot run Python tasks on RDDs. Use a classic one."
        )
    context = getattr(session, "sparkContext", session)
    if has_stopped(context):
        raise JobError(
            'This Spark session has been stopped. Start another, or pass backend="spark".'
        )
    if context not in _supplied:
        path = list(sys.path)
        context.addPyFile(str(_archive()))
        sys.path[:] = path  # this process has the originals
        _supplied.add(context)
    return context


def has_stopped(context: Any) -> bool:
    return context._jsc is None or context._jsc.sc().isStopped()  # pyspark has no public way


def _session(name: str) -> Any:
    try:
        from pyspark.sql import SparkSession
    except ImportError:
        raise JobError(
            "The Spark backend needs the extra `spark`, and Java 17 or newer. In mrlab's folder, "
            'run: pip install ".[spark]"'
        ) from None
    builder = SparkSession.builder
    running = SparkSession._instantiatedSession  # getActiveSession knows only this thread's
    if running and name not in ("spark", running.sparkContext.master):
        raise JobError(
            f"A Spark session on {running.sparkContext.master} is running, and a process can have "
            f"only one. Stop it before using {name}."
        )
    if running:
        return running
    if name != "spark":
        builder = builder.appName("mrlab").master(name).config(map=_QUIET)
    elif "PYSPARK_GATEWAY_PORT" not in os.environ:  # else spark-submit has chosen the cluster
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        builder = builder.appName("mrlab").master("local[*,4]").config(map=_QUIET | _LOOPBACK)
    with _muffled() as log:
        try:
            return builder.getOrCreate()
        except Exception as error:
            log.seek(0)
            said = f"{error}\n{log.read(2000).decode(errors='replace')}".partition("\n\tat ")[0]
    raise WorkerError(f"Spark did not start. It needs Java 17 or newer. {said.strip()}")


@contextmanager
def _muffled() -> Iterator[IO[bytes]]:
    """Send stderr to a file for Java to inherit, or its warnings would land under every cell."""
    original = os.dup(2)
    with tempfile.TemporaryFile() as log, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
        os.dup2(log.fileno(), 2)
        try:
            yield log
        finally:
            os.dup2(original, 2)
            os.close(original)


@functools.cache
def _archive() -> Path:
    """Zip mrlab for the executors. The file stays until exit, for those that join later."""
    folder = Path(tempfile.mkdtemp(prefix="mrlab-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    with zipfile.ZipFile(folder / "mrlab.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in _NEEDED:
            package = Path(importlib.import_module(name).__path__[0])
            for path in sorted(package.rglob("*.py")):
                archive.write(path, path.relative_to(package.parent))
    return folder / "mrlab.zip"
