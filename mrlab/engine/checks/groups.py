"""Under a `group_key`, a bad sort order or partitioner can have one group reduced twice.

Hadoop would not notice. Here each reduce task lists the groups that it reduced, in sorted
segments. A group that was reduced twice shows up when those are merged, however large the job.
"""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, NamedTuple

from mrlab.engine.runtime.attempt import Attempt
from mrlab.engine.runtime.binding import name_of
from mrlab.engine.runtime.failures import broken_rule
from mrlab.engine.runtime.ordering import ORDER, Ordering
from mrlab.engine.runtime.plan import Plan
from mrlab.engine.runtime.segments import Segment
from mrlab.engine.runtime.values import Group
from mrlab.errors import StepError
from mrlab.errors.messages import brief
from mrlab.writables import sortable

_IN_MEMORY = 200_000  # groups


class _Call(NamedTuple):
    key: Any
    reducer: int


class GroupCheck:
    """Lists the groups of one reduce task."""

    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self._first_keys: dict[Any, Any] = {}  # by group key

    def groups(self, groups: Iterable[Group]) -> Iterator[Group]:
        """Pass the groups on. One that comes again is refused before the reducer trips over it."""
        number = self._attempt.id.number
        for group_key, entries in groups:
            first = _, key, _ = next(entries)
            if group_key in self._first_keys:
                earlier = _Call(self._first_keys[group_key], number)
                raise _reduced_twice(self._attempt.plan.ordering, earlier, _Call(key, number))
            self._first_keys[group_key] = key
            if len(self._first_keys) >= _IN_MEMORY:
                self.store()
            yield group_key, chain([first], entries)

    def store(self) -> None:
        names, number = map(repr, self._first_keys), self._attempt.id.number  # text has an order
        keys = self._first_keys.values()
        entries = [(name, name, [(key, number)]) for name, key in zip(names, keys, strict=True)]
        self._attempt.result.groups.append(self._attempt.write_segment(sorted(entries, key=ORDER)))
        self._first_keys = {}


@dataclass(frozen=True)
class GroupCheckTask:
    lists: list[Segment]
    ordering: Ordering


def refuse_reduced_twice(task: GroupCheckTask) -> None:
    """Merge the lists of all reduce tasks, and raise if a group is in two of them."""
    entries = heapq.merge(*(segment.entries(Ordering()) for segment in task.lists), key=ORDER)
    for (name, _, [first]), (next_name, _, [second]) in pairwise(entries):
        if name == next_name and len(set(task.ordering.groups([first[0], second[0]]))) == 1:
            calls = sorted([_Call(*first), _Call(*second)], key=lambda call: call.reducer)
            raise _reduced_twice(task.ordering, *calls)


def _reduced_twice(ordering: Ordering, first: _Call, second: _Call) -> StepError:
    assert ordering.group_key is not None
    group = brief(ordering.group_key(first.key))
    keys = f"The keys {brief(first.key)} and {brief(second.key)} are both in the group {group}"
    if sortable(first.key) == sortable(second.key):
        keys = f"The pairs of key {brief(first.key)} are all in the group {group}"
    if first.reducer == second.reducer:
        rule = "grouping against sorting"
        problem = (
            f"{keys}, but other keys sort between them, so the group is reduced twice. Only "
            "neighbours are grouped: make sort_key begin with what group_key returns."
        )
    else:
        rule = "grouping against partitioning"
        problem = (
            f"{keys}, but went to the partitions {first.reducer} and {second.reducer}, so each "
            "reducer saw only some of it. The partitioner must look only at what group_key "
            "returns: partitioner=lambda key, value, n: "
            "mr.hash_partitioner(group_key(key), value, n)."
        )
    failure = broken_rule(problem, rule, "group_key", name_of(ordering.group_key))
    failure.task = f"reduce {second.reducer}"
    return failure


def partial_group_hint(plan: Plan, error: StepError) -> str:
    """Return a hint if the reducer may have failed because it got only some of its group."""
    spread = plan.ordering.group_key and plan.reducers > 1 and not plan.partitioner
    if error.phase != "reduce" or not spread:
        return ""
    return (
        "This job groups by group_key but partitions by the whole key, so this call may "
        "have got only part of its group. Give it a partitioner that uses group_key."
    )
