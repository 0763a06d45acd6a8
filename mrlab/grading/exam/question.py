"""A question is made of blocks: paragraphs, code, tables and pictures."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from random import Random

from mrlab.views.figures.shapes import Box


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Room:
    """An empty cell in which a student writes. Its height must not depend on the answer."""

    lines: int = 1


Cell = str | int | Code | Room


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


# A string is a paragraph of our own, with code between backticks. Users' text goes in the others.
Block = str | Code | Table | Box


@dataclass(frozen=True)
class Question:
    """A paper shows `given` and then `spaces`. A key shows `given` and then `solution`.

    answers: what a neighbour could copy, with one item for each place on the paper.
    misfit: how far the question is from the size that its kind aims at.
    """

    title: str
    points: int
    given: Sequence[Block]
    spaces: Sequence[Block]
    solution: Sequence[Block]
    answers: Sequence[object]
    misfit: int = 0


Ask = Callable[[Random], Question]


def joined(items: Iterable[object]) -> str:
    """Write the items of an answer in one cell.

    >>> joined([3, 5]), joined([])
    ('3, 5', 'none')
    """
    return ", ".join(map(str, items)) or "none"
