"""The parts that the diagrams of a run share: a task's panel, a heap of pairs, a short arrow."""

from collections.abc import Hashable, Iterable, Sequence

from mrlab.views.figures.layout import arrow, column, framed, row, sized, wrapped
from mrlab.views.figures.shapes import INK, LINE, PANEL, SOFT_INK, WHITE, Box, Font, Rectangle
from mrlab.views.figures.text import SMALL, STRONG, chip, label
from mrlab.views.spans import Model

POINTER_WIDTH = 34
DARK = "#5b6678"
_HEADING = Font(13, bold=True, colour=SOFT_INK)
_HEAP_HEIGHT = 150


def heading(text: str) -> Box:
    return label(text, _HEADING)


def panel(name: str, about: str, body: Box) -> Box:
    """Draw what a task holds, under its name."""
    head = row([label(name, STRONG), label(about, SMALL)], 8)
    return framed(column([head, body], 6), (10, 8), PANEL, LINE, 0.8)


def pointer() -> Box:
    """Draw a short arrow that stands between two boxes of a row."""
    return Box(POINTER_WIDTH, 8).add(arrow((6, 4), (POINTER_WIDTH - 6, 4)))


def named(box: Box, name: Hashable) -> Box:
    """Give a box a name, by which an arrow finds it."""
    return Box(box.width, box.height, name=name).add(box)


def meter(share: float, width: float, height: float = 14) -> Box:
    """Draw a bar in a frame that stands for the whole."""
    box = Box(width, height).add(Rectangle(width, height, WHITE, INK, 0.7))
    if share > 0:
        box.add(Rectangle(max(1.5, share * width), height, DARK))
    return box


def fitting(boxes: Iterable[Box], height: float, gap: float = 0) -> list[Box]:
    """Take as many boxes as fit below one another, and always the first.

    >>> len(fitting([Box(1, 40)] * 9, 100)), len(fitting([Box(1, 400)] * 9, 100))
    (2, 1)
    """
    taken: list[Box] = []
    for box in boxes:
        if taken and box.height > height:
            break
        taken.append(box)
        height -= box.height + gap
    return taken


def heap(boxes: Sequence[Box], width: float, more: int = 0) -> Box:
    """Lay boxes out in a few lines, and count those that find no room along with `more`."""
    shown = list(boxes)
    while len(shown) > 1 and wrapped(shown, width).height > _HEAP_HEIGHT:
        shown.pop()
    more += len(boxes) - len(shown)
    return wrapped([*shown, label(f"+{more:,} more", SMALL)] if more else shown, width)


def chips(pairs: Iterable[Model], width: float, more: int = 0) -> Box:
    return heap([chip(pair, width) for pair in pairs], width, more)


def centred(box: Box, width: float, height: float = 0) -> Box:
    return sized(box, width, height, across=0.5)
