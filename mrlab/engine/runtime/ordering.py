"""The two comparisons of the shuffle: which key comes first, and which keys are one group."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from mrlab.engine.runtime.binding import name_of
from mrlab.engine.runtime.failures import failure_on, step_error
from mrlab.engine.runtime.values import Entry
from mrlab.errors import MapReduceError, RuleError
from mrlab.writables import sortable, sortables

ORDER = itemgetter(0)  # of an entry: what it is sorted by


@dataclass(frozen=True)
class Ordering:
    sort_key: Callable[[Any], Any] | None = None
    group_key: Callable[[Any], Any] | None = None

    def orders(self, keys: list[Any]) -> list[Any]:
        """Return what to sort these keys by."""
        return _applied("sort_key", self.sort_key, keys)

    def groups(self, keys: list[Any]) -> list[Any]:
        """Return what neighbouring keys must share to meet in one reduce call."""
        return _applied("group_key", self.group_key, keys) if self.group_key else self.orders(keys)

    @property
    def group_key_of(self) -> Callable[[Entry], Any]:
        """The function that gives an entry's group key."""
        function = self.group_key
        if function is None:
            return ORDER

        def group_key_of(entry: Entry) -> Any:
            try:
                group = function(entry[1])
                if type(group) is not int and not (type(group) is str and group.isascii()):
                    group = sortable(group)
                    _refuse_unordered("group_key", [group])
            except Exception as error:
                failure = failure_on(error, "group_key", name_of(function), entry[1])
                raise failure from failure.__cause__
            return group

        return group_key_of

    @contextmanager
    def comparing(self) -> Iterator[None]:
        """Blame the job's sort order for comparisons that fail."""
        try:
            yield
        except MapReduceError:
            raise
        except (TypeError, ValueError, AttributeError) as error:
            name = name_of(self.sort_key) if self.sort_key else "of the keys' class"
            failure = step_error(error, "sort_key", name)
            failure.hint = (
                "Everything that is sorted together must have the same type, and that type must "
                "support <."
            )
            raise failure from failure.__cause__


def _applied(role: str, function: Callable[[Any], Any] | None, keys: list[Any]) -> list[Any]:
    if function is None:
        return sortables(keys)
    results: list[Any] = []
    try:
        for key in keys:  # not `map`, which would take a StopIteration for the end of the keys
            results.append(function(key))
        results = sortables(results)
        _refuse_unordered(role, results)
    except Exception as error:
        failure = failure_on(error, role, name_of(function), key)
        raise failure from failure.__cause__
    return results


def _refuse_unordered(role: str, results: list[Any]) -> None:
    """Like keys, the results are looked up and sorted. For sets, `<` is no order."""
    try:
        hash(tuple(results))
    except TypeError as error:
        raise RuleError(
            f"Return text, numbers or a tuple of them, with mr.descending ({error})."
        ) from None
    if role == "sort_key" and results:
        fields = results[0] if isinstance(results[0], tuple) else results[:1]
        if any(isinstance(field, frozenset) for field in fields):
            raise RuleError("Sets have no order to sort by. Return tuple(sorted(...)).")
