"""Calls a job's own partitioner, for each pair as the mapper emits it."""

from typing import Any

from mrlab.engine.runtime.binding import name_of
from mrlab.engine.runtime.failures import failure_on
from mrlab.engine.runtime.plan import Plan
from mrlab.engine.runtime.step import Step
from mrlab.errors import RuleError
from mrlab.errors.messages import brief
from mrlab.writables.types import plain


class OwnPartitioner:
    """Keeps the partitioner's choices until the sort buffer takes them. Most jobs have none."""

    def __init__(self, plan: Plan, mapper: Step) -> None:
        self._function, self._reducers, self._mapper = plan.partitioner, plan.reducers, mapper
        self.choices: list[int] = []
        if self._function and self._reducers:
            mapper.watch(self._choose)

    def take(self) -> list[int]:
        """Return the choices made since the last call: one for each pair of a batch, or none."""
        choices, self.choices = self.choices, []
        return choices

    def _choose(self, key: Any, value: Any) -> None:
        try:
            choice = self._function(key, value, self._reducers)
            if type(choice) is not int or not 0 <= choice < self._reducers:
                choice = self._checked(plain(choice))
        except Exception as error:
            failure = failure_on(error, "partitioner", name_of(self._function), (key, value))
            if self._mapper.call is not None:
                failure.where["record"] = brief((self._mapper.key, self._mapper.value))
            raise failure from failure.__cause__
        self.choices.append(choice)

    def _checked(self, choice: Any) -> int:
        if not hasattr(choice, "__index__") or not 0 <= choice < self._reducers:
            raise RuleError(
                f"The partitioner returned {brief(choice)}, but with reducers={self._reducers} a "
                f"partition is a whole number from 0 to {self._reducers - 1}. End the calculation "
                "with `% reducers`, or give the job more reducers.",
                "partition out of range",
            )
        return int(choice)
