"""These jobs multiply sparse matrices, and compare all pairs."""

from collections.abc import Iterable
from itertools import combinations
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
        text = self.ctx.cache["vector"].read_text(encoding="utf-8-sig")
        self.vector = [float(number) for number in text.split()]

    def map(self, place: tuple[int, int], value: float) -> Emits:
        i, j = place
        yield i, value * self.vector[j - 1]  # columns count from 1, and lists from 0


def times(vector: Any) -> mr.Job:
    """`vector` is a file with a number per line. Rows of zeros give no output."""
    return mr.Job(mapper=TimesVector, combiner=total, reducer=total, cache={"vector": vector})


def left_entry(place: tuple[int, int], value: float) -> Emits:
    i, j = place
    yield j, ("left", i, value)


def right_entry(place: tuple[int, int], value: float) -> Emits:
    j, k = place
    yield j, ("right", k, value)


def multiply(j: int, entries: Iterable[tuple[str, int, float]]) -> Emits:
    sides: dict[str, list[tuple[int, float]]] = {"left": [], "right": []}
    for side, index, value in entries:
        sides[side].append((index, value))
    for i, left_value in sides["left"]:
        for k, right_value in sides["right"]:
            yield (i, k), left_value * right_value


# Its two inputs bring the mappers left_entry and right_entry.
matrix_product = mr.Pipeline(mr.Job(reducer=multiply), mr.Job(combiner=total, reducer=total))


def later_pictures(i: int, picture: Any, ctx: mr.Context) -> Emits:
    for j in range(i, ctx.conf["pictures"]):
        yield i, j


def similar_ones(i: int, others: Iterable[int], ctx: mr.Context) -> Emits:
    alike = [j for j in others if abs(i - j) <= ctx.conf["within"]]
    yield i, sorted(alike)


similarity = mr.Job(later_pictures, similar_ones, conf={"pictures": 20, "within": 1})


def to_group_pairs(number: int, picture: float, ctx: mr.Context) -> Emits:
    own = number % ctx.conf["groups"]
    for other in range(ctx.conf["groups"]):
        if other != own:
            pair = (min(own, other), max(own, other))
            yield pair, (number, picture)


def is_compared_here(i: int, j: int, pair: tuple[int, int], groups: int) -> bool:
    """Say whether the reduce call for this pair of groups is the one to compare i and j."""
    if i % groups != j % groups:
        return True
    next_group = (i + 1) % groups
    return next_group in pair


def compare_groups(pair: tuple[int, int], pictures: Iterable[Any], ctx: mr.Context) -> Emits:
    for first, second in combinations(sorted(pictures), 2):
        i, picture_i = first
        j, picture_j = second
        if is_compared_here(i, j, pair, ctx.conf["groups"]):
            ctx.count("Pictures", "compared")
            if abs(picture_i - picture_j) <= ctx.conf["within"]:
                yield i, j


all_pairs = mr.Job(to_group_pairs, compare_groups, conf={"groups": 4, "within": 1})
