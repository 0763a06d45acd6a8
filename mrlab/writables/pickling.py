"""Pickle for the engine's own temporary data, whose classes may come from a notebook cell.

Pickle finds a class by its name, which fails for one that is local, defined again or elsewhere.
Such classes and functions are put in a list, `kept`, that travels beside the bytes.
"""

import io
import pickle
from types import FunctionType
from typing import Any

from mrlab.errors.user_code import is_users_module


def _kept(index: int) -> Any:
    """Stands in the pickle for `kept[index]`; the unpickler below replaces it."""
    raise pickle.UnpicklingError(f"Object {index} was kept beside this pickle, not in it.")


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, kept: list[Any]) -> None:
        super().__init__(file, protocol=5)
        self.kept = kept

    def reducer_override(self, obj: Any) -> Any:
        if not isinstance(obj, type | FunctionType):
            return NotImplemented
        if not is_users_module(obj.__module__) and "<" not in obj.__qualname__ and _has_name(obj):
            return NotImplemented
        self.kept.append(obj)
        return _kept, (len(self.kept) - 1,)


def _has_name(obj: Any) -> bool:
    """Say whether pickle would find this very object under its module and name."""
    try:
        return pickle.loads(pickle.dumps(obj)) is obj
    except pickle.PicklingError:
        return False


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, kept: list[Any]) -> None:
        super().__init__(file)
        self.kept = kept

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, _kept.__name__):
            return self.kept.__getitem__
        return super().find_class(module, name)


class _PlainPickler(pickle.Pickler):
    """Pickles built-in types only, without the table of seen objects that costs half the time."""

    def reducer_override(self, obj: Any) -> Any:
        raise ValueError("not a built-in type")


def dumps(value: Any, kept: list[Any]) -> bytes:
    try:
        plain = _PlainPickler(file := io.BytesIO(), protocol=5)
        plain.fast = True
        plain.dump(value)
    except (ValueError, RecursionError):  # an object, or a list that holds itself
        _Pickler(file := io.BytesIO(), kept).dump(value)
    return file.getvalue()


def loads(data: bytes, kept: list[Any]) -> Any:
    return _Unpickler(io.BytesIO(data), kept).load()
