"""Each map task checks that its own keys have one type. They must agree between tasks too."""

from collections.abc import Sequence

from mrlab.engine.runtime.binding import name_of
from mrlab.engine.runtime.failures import step_error
from mrlab.engine.runtime.plan import MapTask, TaskResult
from mrlab.errors import RuleError
from mrlab.writables.keys import KeyTypes


def refuse_mixed_keys(tasks: Sequence[MapTask], results: Sequence[TaskResult]) -> None:
    key_types = KeyTypes()
    for task, result in zip(tasks, results, strict=True):
        try:
            for key in result.key_examples:
                key_types.admit(key)
        except RuleError as error:
            mapper = task.split.input.mapper or task.plan.mapper
            failure = step_error(error, "mapper", name_of(mapper))
            failure.task, failure.path = str(task.id), task.split.path
            failure.where["input"] = f"{task.split.path} (the first key is an earlier task's)"
            raise failure from None
