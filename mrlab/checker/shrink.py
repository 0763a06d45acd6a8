"""Cuts a failing case down until nothing more can go."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

from mrlab.checker.choices import reset, simpler, used
from mrlab.checker.sample import Record, split_sizes
from mrlab.engine.runtime.schedule import Schedule

T = TypeVar("T")

_EFFORT = 14_000  # in records run, with each run and task counted as a few more
_PER_RUN, _PER_TASK = 12, 4


@dataclass(frozen=True)
class Case:
    """An input and two schedules that differ only in one freedom: `right` uses it, `left` not."""

    records: list[Record]
    schedule: Schedule
    freedom: str | None  # None if one schedule fails by itself
    base: Schedule

    @property
    def right(self) -> Schedule:
        if self.schedule.splits is None:
            return self.schedule
        return self.schedule.replace(splits=split_sizes(self.records) or [1])

    @property
    def left(self) -> Schedule:
        return reset(self.right, self.freedom, self.base) if self.freedom else self.right


class Shrinker:
    def __init__(self, case: Case, fails: Callable[[Case], bool], free_text: bool) -> None:
        self.case, self._fails, self._free_text = case, fails, free_text
        self._effort = _EFFORT + 4 * len(case.records)

    @property
    def has_effort(self) -> bool:
        return self._effort > 0

    def shrink(self) -> Case:
        before = None
        while before is not self.case and self.has_effort:
            before = self.case
            drop(self.case.records, lambda records: self._try(records=records))
            self._simplify_schedule()
            self._join_splits()
            for index in range(len(self.case.records) if self._free_text else 0):
                self._drop_words(index)
        return self.case

    def _try(self, **changes: object) -> bool:
        case = replace(self.case, **changes)  # type: ignore[arg-type]
        tasks = len(split_sizes(case.records)) + (case.schedule.reducers or 1)
        self._effort -= len(case.records) + _PER_RUN + _PER_TASK * tasks
        if not self.has_effort or not self._fails(case):
            return False
        self.case = case
        return True

    def _simplify_schedule(self) -> None:
        while any(self._try(schedule=schedule) for schedule in self._simpler()):
            pass

    def _simpler(self) -> Iterator[Schedule]:
        case = self.case
        for freedom in used(case.schedule, case.base):
            if freedom != case.freedom:
                yield reset(case.schedule, freedom, case.base)
        yield from simpler(case.schedule)

    def _join_splits(self) -> None:
        for index in range(1, len(self.case.records) if self.case.schedule.splits else 0):
            first, second = self.case.records[index - 1 : index + 1]
            if first.split != second.split and first.origin is second.origin:
                moved = (
                    r._replace(split=first.split) if r.split == second.split else r
                    for r in self.case.records
                )
                self._try(records=list(moved))

    def _drop_words(self, index: int) -> None:
        record = self.case.records[index]

        def attempt(words: list[str]) -> bool:
            records = list(self.case.records)
            records[index] = record._replace(value=" ".join(words))
            return self._try(records=records)

        drop(record.value.split(), attempt)


def drop(items: list[T], still_fails: Callable[[list[T]], bool]) -> None:
    """Try without each half, then each quarter, and so on down to single items."""
    size = len(items)
    while size > 1:
        size, start = (size + 1) // 2, 0
        while start < len(items) and len(items) > size:
            rest = items[:start] + items[start + size :]
            if still_fails(rest):
                items = rest
            else:
                start += size
        size = min(size, len(items))


def is_free_text(records: list[Record]) -> bool:
    """Prose, whose lines may lose words. Lines with fixed fields would only be broken by that."""
    if not all(isinstance(record.value, str) for record in records):
        return False
    return len({len(record.value.split()) for record in records}) > 3
