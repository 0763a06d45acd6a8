"""Sends tasks to another process, with the functions and classes of a notebook in them."""

import io
import linecache
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any, Self

import cloudpickle

from mrlab.backends import modules
from mrlab.backends.isolation import SharedState
from mrlab.backends.picklers import (
    Pickler,
    SendingPickler,
    Unpickler,
    is_sent_by_value,
    unsendable_in,
)
from mrlab.backends.replay import replaying
from mrlab.engine.checks.side_effects import GUARDED_HANDLES, side_effects_refused
from mrlab.errors import MapReduceError, StepError, UnsendableError, WorkerError
from mrlab.errors.messages import brief


class TaskSender:
    """Packs the tasks of one phase. What they have in `common` is packed only once.

    Classes go out by value and come back by number. If they came back by value, cloudpickle
    would overwrite the notebook's own with the copies.
    """

    def __init__(self, common: Sequence[Any], state: SharedState) -> None:
        self._common, self._state = list(common), state
        self._classes: list[type] = []
        self._remade: dict[int, tuple[str, str]] = {}  # the module and name of what cannot be sent
        source = {path: linecache.getlines(path) for path in state.files}  # for errors and traces
        own = [sys.modules[name] for name in sorted(state.modules) if is_sent_by_value(name)]
        try:
            packed = self._packed((self._common, source, own), [])
        except UnsendableError:
            self._remade = unsendable_in(own)
            packed = self._packed((self._common, source, own), [])
        self.data = bytes([GUARDED_HANDLES.get() is not None]) + packed  # first: is it a replay?
        self._common += self._classes

    @property
    def classes(self) -> list[type]:
        """The classes that have gone out by value."""
        return list(self._classes)

    def pack(self, task: Any) -> bytes:
        return self._packed(task, self._common)

    def _packed(self, value: Any, known: list[Any]) -> bytes:
        pickler = SendingPickler(
            file := io.BytesIO(), dict(enumerate(known)), self._state, self._remade
        )
        try:
            with pickler.registered:
                pickler.dump(value)
                self._classes += [cls for cls in pickler.by_value if cls not in self._classes]
                pickler.dump([(self._classes.index(cls), cls) for cls in pickler.by_value])
        except MapReduceError:
            raise
        except Exception as error:
            raise UnsendableError(self._culprit(error)) from None
        return file.getvalue()

    def unpack(self, data: bytes) -> Any:
        """Return what `TaskReceiver.reply` packed, which is a task's result or its error."""
        reply = Unpickler(data, self._classes).load()
        return reply.error_with_cause(self._classes) if isinstance(reply, _Failure) else reply

    def _culprit(self, error: Exception) -> str:
        # Helpers' variables come before the helpers.
        suspects = [(f"the variable `{v.name}`", v.get()) for v in reversed(self._state.variables)]
        for item in self._common:
            owner = type(item).__name__
            attributes = vars(item).items() if hasattr(item, "paths") else ()
            suspects += [(f"`{name}` of its {owner}", value) for name, value in attributes]
        for name, value in sorted(suspects, key=lambda suspect: callable(suspect[1])):
            try:
                cloudpickle.dumps(value)
            except Exception:
                return (
                    f"The job uses {name}, a {type(value).__name__}, which cannot be sent to "
                    f"another process ({error}). Create it in the `setup` method of an mr.Mapper "
                    "or mr.Reducer class."
                )
        return f"The job cannot be sent to another process: {brief(str(error))}."


class TaskReceiver:
    """Unpacks and runs one task in the other process, on its own copy of the job."""

    def __init__(self, common: bytes, task: bytes) -> None:
        self._is_replay, self._data = bool(common[0]), (common[1:], task)
        self._classes: dict[int, type] = {}
        self._modules = set(sys.modules)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        modules.forget_users_modules(but=self._modules)

    def run(self, work: Callable[[Any], Any]) -> Any:
        """Return the result of `work` on the task, or its error."""
        try:
            with ExitStack() as stack:
                if self._is_replay:
                    stack.enter_context(replaying([]))
                with side_effects_refused():  # loading a job may run the code of its modules
                    task = self.opened()
                return work(task)
        except MapReduceError as error:
            return error

    def opened(self) -> Any:
        """Return the task. This may run the code of the job's modules."""
        try:
            common, source, _ = self._load(self._data[0], [])
            task = self._load(self._data[1], common + list(self._classes.values()))
        except Exception as error:
            problem = f"{type(error).__name__}: {error}"
            raise WorkerError(f"Another process could not load the job. {problem}") from None
        linecache.cache.update({path: (0, None, lines, path) for path, lines in source.items()})
        for cls in self._classes.values():  # for `pickle.load` to find
            if cls.__module__ not in self._modules and cls.__module__ in sys.modules:
                vars(sys.modules[cls.__module__]).setdefault(cls.__qualname__, cls)
        return task

    def _load(self, data: bytes, known: list[Any]) -> Any:
        unpickler = Unpickler(data, known)
        value = unpickler.load()
        self._classes = dict(
            sorted([*self._classes.items(), *unpickler.load()], key=lambda c: c[0])
        )
        return value

    def reply(self, result: Any) -> bytes:
        if not isinstance(result, MapReduceError):
            return self._pickled(result)
        failure = _Failure(result)
        if cause := result.__cause__:
            failure.frames = "".join(traceback.format_tb(cause.__traceback__))
            with suppress(Exception):  # the error's own text tells what the cause was
                failure.cause = self._pickled(cause)
        with suppress(Exception):
            return self._pickled(failure)
        if isinstance(result, StepError):  # a custom format's record may be anything
            result.record = None
        return self._pickled(failure)

    def _pickled(self, value: Any) -> bytes:
        Pickler(file := io.BytesIO(), self._classes).dump(value)
        return file.getvalue()


@dataclass
class _Failure:
    """Carries an error with its cause and traceback, since pickle keeps neither."""

    error: MapReduceError
    cause: bytes = b""
    frames: str = ""

    def error_with_cause(self, classes: list[type]) -> MapReduceError:
        with suppress(Exception):  # not every exception can be rebuilt from its arguments
            self.error.__cause__ = Unpickler(self.cause, classes).load()
        if self.frames:
            (self.error.__cause__ or self.error).add_note(f"In the task:\n{self.frames.rstrip()}")
        return self.error
