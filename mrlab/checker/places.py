"""Lines up the numbers of two outputs, so that each can be compared with its counterpart."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from mrlab.checker.numbers import Number, gap, in_order, parts_of_pair
from mrlab.formats.store import Pair


class Place(NamedTuple):
    """A place is one number in an output, or, without a row, the count of pairs of an outline."""

    outline: Any
    row: int | None = None
    column: int = 0


class Numbers:
    """The numbers of an output, in rows by outline, so that those of two outputs line up."""

    def __init__(self, output: list[Pair]) -> None:
        self.output = output
        self.parts = [parts_of_pair(pair) for pair in output]
        self.rows: dict[Any, list[int]] = defaultdict(list)  # as indexes of the output
        for index, (outline, _) in enumerate(self.parts):
            self.rows[outline].append(index)
        for rows in self.rows.values():
            if len(rows) > 1:
                rows.sort(key=lambda index: in_order(self.parts[index]))

    def count(self, outline: Any) -> int:
        return len(self.rows.get(outline, ()))

    def row(self, outline: Any, row: int) -> list[Number]:
        return self.parts[self.rows[outline][row]][1]

    def at(self, place: Place) -> Number:
        if place.row is None:
            return Number(self.count(place.outline), 0)
        return self.row(place.outline, place.row)[place.column]

    def differences(self, other: "Numbers") -> Iterator[Place]:
        for outline in {**self.rows, **other.rows}:
            if self.count(outline) != other.count(outline):
                yield Place(outline)
                continue
            for row in range(self.count(outline)):
                both = zip(self.row(outline, row), other.row(outline, row), strict=True)
                for column, (a, b) in enumerate(both):
                    if gap(a, b) != 0 or a.spelling != b.spelling:
                        yield Place(outline, row, column)
