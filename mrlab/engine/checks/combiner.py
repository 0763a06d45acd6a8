"""A combiner's output must be fit to stand where its input stood."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from numbers import Number
from typing import Any

from mrlab.engine.runtime.ordering import Ordering
from mrlab.engine.runtime.step import Step
from mrlab.engine.runtime.values import Entry, Group
from mrlab.errors import RuleError
from mrlab.errors.messages import brief
from mrlab.writables import sortable


class CombinerRules:
    """Refuses a combiner that changes its keys, or the shape of its values."""

    def __init__(self, step: Step, ordering: Ordering, examples: dict[type, Any]) -> None:
        """`examples` holds one value of each type that the mapper emits."""
        self._step, self._ordering, self._examples = step, ordering, examples
        self._received: set[Any] = set()  # keys that cleanup may emit
        self._checked_types: set[type] = set()
        step.rule = self._check

    def noting_keys(self, groups: Iterable[Group]) -> Iterator[Group]:
        """Pass the groups on, and remember their keys for cleanup."""
        return ((group_key, map(self._noted, entries)) for group_key, entries in groups)

    def _noted(self, entry: Entry) -> Entry:
        self._received.add(sortable(entry[1]))
        return entry

    def _check(self, key: Any, value: Any) -> None:
        step = self._step
        if (key is not step.key or step.method != "reduce") and not step.is_script:
            self._check_key(key)
        if type(value) not in self._checked_types:
            self._check_shape(value)
            self._checked_types.add(type(value))

    def _check_key(self, key: Any) -> None:
        if self._step.call is None:
            if sortable(key) in self._received:
                return
            problem = f"{brief(key)}, which it never received"
        else:
            given = self._step.key
            emitted, current = self._ordering.orders([key, given])
            if emitted == current:
                return
            problem = f"{brief(key)} when it was given {brief(given)}"
        raise RuleError(
            f"The combiner emitted the key {problem}. A combiner must not change keys: its pairs "
            "are already assigned to a reducer, and Hadoop may skip the combiner altogether. Make "
            "the key in the mapper.",
            "combiner changes key",
        )

    def _check_shape(self, value: Any) -> None:
        examples = list(self._examples.values())
        if value is None or shape_of(value) in map(shape_of, examples):
            return
        raise RuleError(
            f"The combiner emitted {shape_of(value)}, {brief(value)}, but the mapper emits "
            f"{shape_of(examples[0])}, such as {brief(examples[0])}. Hadoop may skip the combiner "
            "or run it again on its own output, so it must emit the same form that it receives. "
            "Make the mapper emit that form too. For a mean, the mapper can emit (number, 1).",
            "combiner changes shape",
        )


def shape_of(value: Any) -> str:
    """Name a value's kind, coarsely: a sum of ints may be a float, and a set may become a list."""
    if isinstance(value, Number):
        return "a number"
    if isinstance(value, str):
        return "text"
    if isinstance(value, Mapping):
        return "a dict"
    if isinstance(value, tuple | list | set | frozenset | deque) or hasattr(value, "__array__"):
        return "a sequence"
    return "None" if value is None else f"a {type(value).__name__}"
