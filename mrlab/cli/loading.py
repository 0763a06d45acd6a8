"""Finds the job, mrjob class or driver function that a command names as FILE or MODULE:NAME."""

import importlib
import importlib.util
import inspect
import os
import re
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

from mrlab.engine.runtime.bytecode import names_in
from mrlab.errors import JobError
from mrlab.errors.messages import suggestion
from mrlab.errors.tracebacks import users_frames
from mrlab.job import Job
from mrlab.mrjobs import INSTALL, is_mrjob
from mrlab.pipeline import Pipeline

_NEEDED_BY_MRJOB = "mrjob", "distutils", "pipes"


def is_job(value: Any) -> bool:
    return isinstance(value, Job | Pipeline) or is_mrjob(value)


def is_job_or_driver(value: Any) -> bool:
    return is_job(value) or inspect.isfunction(value)


def found(name: str, is_wanted: Callable[[Any], bool], what: str) -> Any:
    """Find what MODULE:NAME names."""
    return found_with_name(name, is_wanted, what)[1]


def found_with_name(name: str, is_wanted: Callable[[Any], bool], what: str) -> tuple[str, Any]:
    """Return NAME and its value. A module with only one likely candidate needs no name."""
    place, colon, attribute = name.rpartition(":")
    place, attribute = (place, attribute) if colon and attribute.isidentifier() else (name, "")
    module = imported(place)
    candidates = {n: value for n, value in vars(module).items() if is_wanted(value)}
    if attribute in candidates:
        return attribute, candidates[attribute]
    likely = _likely(module, candidates)
    if not attribute and len(likely) == 1:
        return likely[0], candidates[likely[0]]
    hint = suggestion(attribute, candidates) or f" It has {', '.join(likely) or 'none'}."
    if attribute:
        raise JobError(f"{place} has no {what} {attribute!r}.{hint}")
    raise JobError(f"Name the {what} to use, as in {place}:NAME.{hint}")


def _likely(module: ModuleType, candidates: dict[str, Any]) -> list[str]:
    """Prefer a driver to its jobs, and the mrjob class that the file runs to its other classes."""
    functions = {n: value for n, value in candidates.items() if inspect.isfunction(value)}
    if drivers := _drivers(module, functions):
        return drivers
    names = [name for name in candidates if name not in functions]
    classes = [name for name in names if is_mrjob(candidates[name])]
    if len(classes) != len(names):
        return [name for name in names if name not in classes]
    if len(classes) > 1:
        started = re.findall(r"^\s*(\w+)\.run\(\)", inspect.getsource(module), re.MULTILINE)
        own = [name for name in classes if candidates[name].__module__ == module.__name__]
        return [name for name in classes if name in started] or own or classes
    return classes


def _drivers(module: ModuleType, functions: dict[str, Any]) -> list[str]:
    """Name the module's functions that take an input and run jobs, and that no other one calls."""
    own = {n: f for n, f in functions.items() if f.__module__ == module.__name__}
    named = {name: names_in(function.__code__) - {name} for name, function in own.items()}
    running = {"run", "iterate"}
    while more := {name for name in named if named[name] & running} - running:
        running |= more
    drivers = [name for name in own if named[name] & running and _takes_an_input(own[name])]
    return [name for name in drivers if not any(name in named[other] for other in drivers)]


def _takes_an_input(function: Any) -> bool:
    try:
        inspect.signature(function).bind("input")
    except TypeError:
        return False
    return True


def imported(place: str) -> ModuleType:
    if place.lower().endswith(".ipynb"):
        raise JobError(
            f"{place} is a notebook. Put the job in a file: begin its cell with %%writefile job.py"
        )
    path = Path(place if place.endswith(".py") else f"{place}.py").absolute()
    sys.path.insert(0, str(path.parent) if path.is_file() else os.getcwd())
    try:
        with redirect_stdout(sys.stderr):
            return _from_file(path) if path.is_file() else importlib.import_module(place)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{place}.".startswith(f"{error.name}."):
            hint = suggestion(path.stem, (file.stem for file in Path.cwd().glob("*.py")))
            raise JobError(f"There is no module or file {place}.{hint}") from None
        if isinstance(error, ModuleNotFoundError) and _is_for_mrjob(error, path):
            raise JobError(f"Cannot load {place}. {INSTALL}") from None
        frames = traceback.extract_tb(users_frames(error.__traceback__))
        own = traceback.format_list([f for f in frames if "importlib" not in f.filename])
        told = "".join([*own, *traceback.format_exception_only(error)]).rstrip()
        raise JobError(f"Cannot load {place}.\n{told}") from None


def _is_for_mrjob(error: ModuleNotFoundError, path: Path) -> bool:
    is_needed = str(error.name).partition(".")[0] in _NEEDED_BY_MRJOB
    return is_needed and path.is_file() and b"mrjob" in path.read_bytes()


def _from_file(path: Path) -> ModuleType:
    name = path.stem
    if name in sys.modules or name in sys.stdlib_module_names:
        name += "_job"
    spec: Any = importlib.util.spec_from_file_location(name, path)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
