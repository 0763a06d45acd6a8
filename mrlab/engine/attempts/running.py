"""What surrounds every attempt while it runs: its log, the guard of a replay, and its errors."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from mrlab import config
from mrlab.engine.checks.side_effects import side_effects_refused
from mrlab.engine.logs.task_log import TaskLog
from mrlab.engine.runtime.attempt import Attempt
from mrlab.engine.runtime.garbage import fewer_full_collections
from mrlab.errors import StepError

# A task takes over sys.stdout, which all threads share.
_ONE_AT_A_TIME = threading.RLock()


@contextmanager
def running(attempt: Attempt) -> Iterator[None]:
    log = TaskLog(1024 * attempt.conf.get_int(config.LOG_KB, least=1))
    with _ONE_AT_A_TIME, fewer_full_collections(), log.capturing():
        outer, Attempt.current = Attempt.current, attempt
        try:
            with side_effects_refused(attempt.plan.scratch), attempt.resources:
                yield
        except BaseException as error:
            if isinstance(error, StepError):
                error.task = error.task or str(attempt.id)
            error.task_log = (str(attempt.id), log.text())  # type: ignore[attr-defined]
            raise
        finally:
            Attempt.current = outer
    attempt.result.log = log.text()
