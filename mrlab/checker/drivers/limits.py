"""Stops a driver whose loop does not end, by counting its jobs and the lines of its own code."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType
from typing import Any

from mrlab.errors.messages import many
from mrlab.errors.user_code import is_users_module

MOST_JOBS = 1000


class Stopped(BaseException):
    """This is no `Exception`, so that a driver which catches errors and tries again stops too."""


@dataclass
class Limits:
    """The limits of one run of a driver, and how much of them it has used."""

    most_jobs: int = MOST_JOBS
    most_lines: float = math.inf
    jobs: int = 0
    lines: int = 0

    def for_other_runs(self) -> "Limits":
        """Return limits far beyond what this run needed."""
        return Limits(4 * self.jobs + 30, 10 * self.lines + 500_000)

    def count_job(self) -> None:
        if self.jobs >= self.most_jobs:
            raise Stopped(f"The driver has not finished after {many(self.jobs, 'job')}.")
        self.jobs += 1

    def on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        return self._on_line if is_users_module(frame.f_globals.get("__name__")) else None

    def _on_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        self.lines += 1
        if self.lines > self.most_lines:
            raise Stopped(f"A loop in {frame.f_code.co_name} keeps going without running a job.")
        return self._on_line


@contextmanager
def calls_heard_by(function: Any) -> Iterator[None]:
    before = sys.gettrace()
    sys.settrace(function)
    try:
        yield
    finally:
        sys.settrace(before)
