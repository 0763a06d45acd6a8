"""Puts boxes beside and below one another, and joins them with arrows."""

import math
from collections.abc import Iterable, Sequence

from mrlab.views.figures.shapes import SOFT_INK, Box, Path, Point, Rectangle

# An alignment is the share of the spare room that comes before a box.
START, MIDDLE, END = 0.0, 0.5, 1.0
_HEAD = 7  # the length of an arrow's head


def row(boxes: Iterable[Box], gap: float = 0, align: float = MIDDLE) -> Box:
    """Put boxes side by side.

    >>> line = row([Box(10, 4), Box(20, 8)], gap=5)
    >>> line.width, line.height
    (35, 8)
    """
    boxes = list(boxes)
    whole, x = Box(0, max((box.height for box in boxes), default=0)), 0.0
    for box in boxes:
        whole.add(box, x, (whole.height - box.height) * align)
        x += box.width + gap
    whole.width = sum(box.width for box in boxes) + gap * max(0, len(boxes) - 1)
    return whole


def column(boxes: Iterable[Box], gap: float = 0, align: float = START) -> Box:
    """Put boxes below one another. One with no height is left out, and so leaves no gap."""
    boxes = [box for box in boxes if box.height]
    whole, y = Box(max((box.width for box in boxes), default=0), 0), 0.0
    for box in boxes:
        whole.add(box, (whole.width - box.width) * align, y)
        whole.height = y + box.height
        y = whole.height + gap
    return whole


def wrapped(boxes: Iterable[Box], width: float, gap: float = 4, align: float = MIDDLE) -> Box:
    """Put boxes side by side, and start a new line where the next one does not fit."""
    lines: list[list[Box]] = []
    room = -1.0
    for box in boxes:
        if box.width > room:
            lines.append([])
            room = width
        lines[-1].append(box)
        room -= box.width + gap
    return column((row(line, gap, align) for line in lines), gap)


def sized(
    box: Box, width: float = 0, height: float = 0, across: float = START, down: float = MIDDLE
) -> Box:
    """Give a box at least this much room."""
    room = Box(max(width, box.width), max(height, box.height))
    return room.add(box, (room.width - box.width) * across, (room.height - box.height) * down)


def framed(
    box: Box,
    padding: Point = (10, 8),
    fill: str = "none",
    stroke: str = "none",
    thickness: float = 1,
    dashed: bool = False,
) -> Box:
    """Surround a box with a margin, across and down, and with a rounded rectangle."""
    frame = Box(box.width + 2 * padding[0], box.height + 2 * padding[1])
    frame.add(Rectangle(frame.width, frame.height, fill, stroke, thickness, 6, dashed))
    return frame.add(box, *padding)


def grid(rows: Sequence[Sequence[Box]], gap: Point = (16, 6), down: float = MIDDLE) -> Box:
    """Lay rows of equal length out so that their cells line up in columns."""
    widths = [max(box.width for box in cells) for cells in zip(*rows, strict=True)]
    lines = []
    for cells in rows:
        padded = [sized(box, width) for box, width in zip(cells, widths, strict=True) if width]
        lines.append(row(padded, gap[0], down))
    return column(lines, gap[1])


def arrow(start: Point, end: Point, colour: str = SOFT_INK, thickness: float = 1.2) -> Box:
    """Draw a straight arrow. Its box has no size, and is added to the box that holds both ends."""
    angle = math.atan2(end[1] - start[1], end[0] - start[0])
    neck = end[0] - _HEAD * math.cos(angle), end[1] - _HEAD * math.sin(angle)
    return Box().add(Path([start, neck], colour, thickness)).add(_head(end, angle, colour))


def wire(
    start: Point, end: Point, colour: str = SOFT_INK, thickness: float = 1.2, dashed: bool = False
) -> Box:
    """Draw a curved arrow that leaves and arrives from left to right."""
    neck = end[0] - _HEAD, end[1]
    middle = (start[0] + neck[0]) / 2
    points = [start, (middle, start[1]), (middle, end[1]), neck]
    curve = Path(points, colour, thickness, curved=True, dashed=dashed)
    return Box().add(curve).add(_head(end, 0, colour))


def _head(tip: Point, angle: float, colour: str) -> Path:
    corners = [tip]
    for side in (angle - 0.45, angle + 0.45):
        corners.append((tip[0] - 8 * math.cos(side), tip[1] - 8 * math.sin(side)))
    return Path(corners, stroke="none", fill=colour)
