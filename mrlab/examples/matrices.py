"""These jobs multiply sparse matrices, and compare all pairs."""

from collections.abc import Iterable
from itertools import combinations, product
from typing import Any

import mrlab as mr
from mrlab.examples import Emits
from mrlab.examples.counting import total


class MatrixMarket(mr.InputFormat):
    """Read records ((i, j), value), with the mirror images that a symmetric file omits."""

    def read(self, source: Any) -> Emits:
        top = (record for record in source.whole_file().lines() if record[1].strip())
        kind = next(top, (0, ""))[1].lower().split()[2:]
        if kind[:1] != ["coordinate"] or kind[2:] not in (["general"], ["symmetric"]):
            raise source.error(0, "this is no general or symmetric coordinate Matrix Market file.")
        start, size = next(((at, line) for at, line in top if line[0] != "%"), (0, "0 0 0"))
        rows, columns, entries = map(int, size.split())
        if source.start == 0 and (found := sum(line[0] != "%" for _, line in top)) != entries:
            raise source.error(start, f"this promises {entries} entries, but {found} follow.")
        for offset, line in source.lines(skip_to=start + 1):
            if line.strip() and line[0] != "%":
                row, column, value = [*line.split(), "1"] if kind[1] == "pattern" else line.split()
                i, j = int(row), int(column)
                if not (1 <= i <= rows and 1 <= j <= columns):
                    raise source.error(offset, f"({i}, {j}) is outside (1, 1) to {rows, columns}.")
                yield (i, j), float(value)
                if kind[2] == "symmetric" and i != j:
                    yield (j, i), float(value)


class TimesVector(mr.Mapper):
    def setup(self) -> None:
        self.vector = [float(x) for x in self.ctx.cache["vector"].read_text("utf-8-sig").split()]

    def map(self, place: tuple[int, int], value: float) -> Emits:
        i, j = place
        yield i, value * self.vector[j - 1]


def times(vector: Any) -> mr.Job:
    """`vector` is a file with a number per line. Rows of zeros give no output."""
    return mr.Job(TimesVector, total, combiner=total, cache={"vector": vector})


def left_entry(place: tuple[int, int], value: float) -> Emits:
    yield place[1], ("left", place[0], value)


def right_entry(place: tuple[int, int], value: float) -> Emits:
    yield place[0], ("right", place[1], value)


def multiply(j: int, entries: Iterable[tuple[str, int, float]]) -> Emits:
    sides: dict[str, list[tuple[int, float]]] = {"left": [], "right": []}
    for side, index, value in entries:
        sides[side].append((index, value))
    for (i, a), (k, b) in product(sides["left"], sides["right"]):
        yield (i, k), a * b


# Its two inputs bring the mappers left_entry and right_entry.
matrix_product = mr.Pipeline(mr.Job(reducer=multiply), mr.Job(combiner=total, reducer=total))


def later_pictures(i: int, picture: Any, ctx: mr.Context) -> Emits:
    for j in range(i, ctx.conf["pictures"]):
        yield i, j


def similar_ones(i: int, others: Iterable[int], ctx: mr.Context) -> Emits:
    yield i, sorted(j for j in others if abs(i - j) <= ctx.conf["within"])


similarity = mr.Job(later_pictures, similar_ones, conf={"pictures": 20, "within": 1})


def to_group_pairs(number: int, picture: float, ctx: mr.Context) -> Emits:
    own = number % ctx.conf["groups"]
    for other in range(ctx.conf["groups"]):
        if other != own:
            yield (min(own, other), max(own, other)), (number, picture)


def compare_groups(pair: tuple[int, int], pictures: Iterable[Any], ctx: mr.Context) -> Emits:
    groups = ctx.conf["groups"]
    for (i, a), (j, b) in combinations(sorted(pictures), 2):
        own, following = i % groups, (i + 1) % groups
        # Two of one group meet at many reducers. Only the one with the next group compares them.
        if own != j % groups or set(pair) == {own, following}:
            ctx.count("Pictures", "compared")
            if abs(a - b) <= ctx.conf["within"]:
                yield i, j


all_pairs = mr.Job(to_group_pairs, compare_groups, conf={"groups": 4, "within": 1})
