"""In a secondary sort, which parts of the key group and which only sort.

The trace has each key with what `group_key` and `sort_key` made of it. A field has a role if it
turns up in that result for every key.
"""

from typing import Any

from mrlab.trace import ReduceCall, Sort, Trace
from mrlab.views.palette import identity
from mrlab.views.spans import LONGEST_KEY, show_key, visible
from mrlab.writables import sortable
from mrlab.writables.order import Descending
from mrlab.writables.types import fields_of, is_record


class KeyParts:
    def __init__(self, trace: Trace) -> None:
        grouped = [(key, call.group) for call in trace.of(ReduceCall) for key, _ in call.pairs]
        self._groups = {identity(key): group for key, group in grouped}
        self._roles: list[str] = []
        self.apply = "group_key" in trace.job.steps and bool(grouped)
        if self.apply and all(_fields(key) for key, _ in grouped):
            ordered = [(run.key, run.order) for run in trace.of(Sort) if _fields(run.key)]
            width = min(len(_fields(key)) for key, _ in grouped + ordered)
            self._roles = [_role(field, grouped, ordered) for field in range(width)]

    def of(self, key: Any) -> list[list[str]] | None:
        """List [text, role] for each part of a key, or None if its group is not a part of it."""
        if "group" in self._roles:
            roles = self._roles + [""] * len(_fields(key))
            fields = zip(_fields(key), roles, strict=False)
            return [[show_key(field), role] for field, role in fields]
        group = self._groups.get(identity(key)) if self.apply else None
        if isinstance(key, str) and isinstance(group, str) and group and key.startswith(group):
            rest = key[len(group) :]
            return [[visible(group, LONGEST_KEY), "group"], [visible(rest, LONGEST_KEY), "up"]]
        return None


def _fields(key: Any) -> tuple[Any, ...]:
    return fields_of(key) if isinstance(key, tuple) or is_record(key) else ()


def _role(field: int, grouped: list[tuple[Any, Any]], ordered: list[tuple[Any, Any]]) -> str:
    if _directions(field, grouped):
        return "group"
    directions = _directions(field, ordered)
    if "up" in directions:
        return "up"
    return "down" if directions else ""


def _directions(field: int, results: list[tuple[Any, Any]]) -> set[str]:
    """Find how a field appears in all of the results: as it is ("up"), or reversed ("down")."""
    places: set[tuple[int, str]] | None = None
    for key, result in results:
        value, found = sortable(_fields(key)[field]), set()
        for place, (part, direction) in enumerate(_parts(result, "up")):
            if part == value:
                found.add((place, direction))
            if isinstance(value, int | float) and part == -value:
                found.add((place, "down" if direction == "up" else "up"))
        places = found if places is None else places & found
    return {direction for _, direction in places or ()}


def _parts(result: Any, direction: str) -> list[tuple[Any, str]]:
    if isinstance(result, Descending):
        return _parts(result.field, "down" if direction == "up" else "up")
    parts = [(result, direction)]
    if isinstance(result, tuple):
        parts += [part for item in result for part in _parts(item, direction)]
    return parts
