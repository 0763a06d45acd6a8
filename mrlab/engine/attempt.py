"""One try at a task: its counters, log and temporary files."""

import copy
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from typing import ClassVar

from mrlab import config
from mrlab.config import Config
from mrlab.engine.context import Context
from mrlab.engine.logs import TaskLog
from mrlab.engine.plan import Task, TaskResult
from mrlab.engine.segments import shuffle_codec
from mrlab.engine.side_effects import side_effects_refused
from mrlab.errors import StepError
from mrlab.formats.store import IN_MEMORY, BlockFile, PartWriter

# A task takes over sys.stdout, which all threads share.
_ONE_AT_A_TIME = threading.RLock()


class Attempt:
    current: "ClassVar[Attempt | None]" = None  # in this process, for a progress bar to ask

    def __init__(self, task: Task) -> None:
        self.plan, self.id, self.tracing = task.plan, task.id, task.tracing
        self.number, self.result, self.resources = task.attempt, TaskResult(task.id), ExitStack()
        self.progress: Callable[[], float] = lambda: 0.0
        about = {config.TASK_PARTITION: task.id.number, config.TASK_IS_MAP: task.id.kind == "map"}
        self.conf = Config(copy.deepcopy(task.plan.conf), about)  # as on a node of its own
        self.codec = shuffle_codec(self.conf)
        # An attempt that was killed may have left files.
        self._name = f"{task.id.kind}-{task.id.number}-{secrets.token_hex(6)}"
        self._files = count()

    def context(self, role: str) -> Context:
        ctx = Context(self.conf, self.plan.cache, self.id.number, self.result.counters, role)
        ctx.on_random = lambda: setattr(self.result, "drew_random", True)
        ctx.attempt, ctx.resources, ctx.scratch = self.number, self.resources, self.plan.scratch
        return ctx

    def count(self, name: str, amount: int) -> None:
        self.result.counters[name] = self.result.counters.get(name, 0) + amount

    def new_file(self) -> BlockFile:
        path = self.plan.scratch / f"{self._name}-{next(self._files)}"
        return BlockFile(path, self.codec is not None, 0 if self.plan.in_files else IN_MEMORY)

    def new_part(self) -> PartWriter:
        kind = f"{self.id.kind[0]}-" if self.conf.get_bool(config.NEW_API, True) else ""
        name = f"part-{kind}{self.id.number:05}"
        return PartWriter(name, self.plan.results / self._name)


@contextmanager
def attempting(task: Task) -> Iterator[Attempt]:
    attempt = Attempt(task)
    log = TaskLog(1024 * attempt.conf.get_int(config.LOG_KB, least=1))
    with _ONE_AT_A_TIME, log.capturing():
        outer, Attempt.current = Attempt.current, attempt
        try:
            with side_effects_refused(task.plan.scratch), attempt.resources:
                yield attempt
        except BaseException as error:
            if isinstance(error, StepError):
                error.task = error.task or str(task.id)
            error.task_log = (str(task.id), log.text())  # type: ignore[attr-defined]
            raise
        finally:
            Attempt.current = outer
    attempt.result.log = log.text()
