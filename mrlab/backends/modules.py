"""Rebuilds the user's own modules in another process.

They go by value, as they are now, and only as far as the job uses them. For the time of a task,
each has a copy in `sys.modules`, so that its functions, `import` and `pickle` all see one module.
"""

import ast
import importlib.util
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any, NamedTuple

from mrlab.errors.user_code import is_users_file, is_users_module


class ModuleSource(NamedTuple):
    name: str
    file: str | None
    folders: list[str] | None  # of a package
    source: str


def module_sources(name: str) -> list[ModuleSource]:
    """Return the sources of a loaded module's packages, and then its own."""
    module = sys.modules[name]
    source, package = "", name.rpartition(".")[0]
    with suppress(Exception):  # it was not made from a file, or that has gone
        source = module.__loader__.get_source(name) or ""  # type: ignore[union-attr]
    folders = list(module.__path__) if hasattr(module, "__path__") else None
    own = ModuleSource(name, getattr(module, "__file__", None), folders, source)
    return [*(module_sources(package) if package in sys.modules else []), own]


def module_copy(*chain: ModuleSource) -> ModuleType:
    """In the other process, return the copy of the last of these modules. It starts empty."""
    *packages, own = chain
    if own.name not in sys.modules:
        module = sys.modules[own.name] = ModuleType(own.name)
        module.__file__, module.__getattr__ = own.file, _MissingNames(module, own)  # type: ignore[method-assign]
        module.__package__ = own.name if own.folders is not None else own.name.rpartition(".")[0]
        if own.folders is not None:
            sent = (os.path.join(folder, *own.name.split(".")) for folder in sys.path)
            module.__path__ = [*own.folders, *filter(os.path.isdir, sent)]
        if packages:
            setattr(module_copy(*packages), own.name.rpartition(".")[2], module)
    return sys.modules[own.name]


def globals_of(*chain: ModuleSource) -> dict[str, Any]:
    return vars(module_copy(*chain))


def remade(name: str, kind: str, *chain: ModuleSource) -> Any:
    """Have a module's own code make again what cannot be sent, such as a lock."""
    value = getattr(module_copy(*chain), name, None)
    if type(value).__name__ != kind:
        raise TypeError(
            f"`{chain[-1].name}.{name}` is a {kind}, which cannot be sent, and importing the "
            "module does not make one. Create it in the `setup` method of an mr.Mapper or "
            "mr.Reducer class."
        )
    return value


class _MissingNames:
    """Runs a module's code when its copy is asked for a name that was not sent."""

    def __init__(self, module: ModuleType, source: ModuleSource) -> None:
        self._module, self._source = module, source

    def __call__(self, name: str) -> Any:
        if name.startswith("__") and name != "__all__":
            raise AttributeError(name)
        names = vars(self._module)
        del names["__getattr__"]
        sent = dict(names)
        try:
            exec(compile(self._source.source, self._source.file or "<module>", "exec"), names)
        except Exception as error:  # pickle asks for names too, and can do without them
            names["__getattr__"] = self
            raise AttributeError(
                f"{self._source.name}.{name} was not sent, and the module fails here: {error!r}"
            ) from error
        finally:
            names.update(sent)
        return getattr(self._module, name)


def forget_users_modules(but: set[str]) -> None:
    """Unload the user's Python modules, so that the next task starts afresh."""
    forgotten = []
    for name in set(sys.modules) - but:
        names = getattr(sys.modules[name], "__dict__", {})
        # A folder without __init__.py is a package too, and would keep its modules as attributes.
        paths = [names.get("__file__") or ""] if "__path__" not in names else names["__path__"]
        is_python = "__path__" in names or paths[0].endswith(".py")
        is_own = is_python and is_users_module(name) and all(map(is_users_file, paths))
        if is_own or isinstance(names.get("__getattr__"), _MissingNames):
            forgotten.append(name)
    for name in forgotten:
        del sys.modules[name]


def sources(names: Iterable[str]) -> dict[str, str]:
    """Return the user's files that importing these modules would need, by relative path."""
    found: dict[str, str] = {}
    todo, seen = list(names), set()
    while todo:
        for spec in _specs(todo.pop()):
            if spec.name in seen or not hasattr(spec.loader, "get_source"):
                continue
            seen.add(spec.name)
            if (source := spec.loader.get_source(spec.name)) is not None:  # type: ignore[union-attr]
                ending = "/__init__.py" if spec.submodule_search_locations else ".py"
                found[spec.name.replace(".", "/") + ending] = source
                with suppress(SyntaxError, ImportError):  # the task will say so
                    todo += _imported(source, spec.parent or "")
    return found


def _specs(name: str) -> Iterator[ModuleSpec]:
    """Find the user's files of a module and of its packages, without importing any."""
    folders, parts = None, name.split(".")
    if parts[0] in ("mrlab", *sys.stdlib_module_names):
        return
    for end in range(1, len(parts) + 1):
        try:
            spec = PathFinder.find_spec(".".join(parts[:end]), folders)
        except KeyError:  # a namespace package asks for its parent, which may not be loaded
            return
        if spec is None or (spec.origin and not is_users_file(spec.origin)):
            return
        if spec.origin:
            yield spec
        folders = list(spec.submodule_search_locations or ())
        if not folders:
            return


def _imported(source: str, package: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)
