"""A figure is a box, which holds shapes and smaller boxes. All lengths are in pixels."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

INK, SOFT_INK, LINE, PANEL, WHITE = "#1a202b", "#4d5666", "#aeb5c0", "#f1f3f7", "#ffffff"

Point = tuple[float, float]


class Rectangle(NamedTuple):
    width: float
    height: float
    fill: str = "none"
    stroke: str = "none"
    thickness: float = 1
    radius: float = 0
    dashed: bool = False


class Font(NamedTuple):
    size: float = 14
    bold: bool = False
    mono: bool = False
    colour: str = INK


class Text(NamedTuple):
    """One line of text. It is placed by the left end of its baseline."""

    text: str
    font: Font


class Path(NamedTuple):
    """A line through its points. If it is `curved`, its two middle points only bend it."""

    points: list[Point]
    stroke: str = SOFT_INK
    thickness: float = 1.2
    fill: str = "none"
    curved: bool = False
    dashed: bool = False


Shape = Rectangle | Text | Path


class Area(NamedTuple):
    """Where a named box has come to lie, so that an arrow can start or end there."""

    x: float
    y: float
    width: float
    height: float

    @property
    def left(self) -> Point:
        return self.x, self.y + self.height / 2

    @property
    def right(self) -> Point:
        return self.x + self.width, self.y + self.height / 2


@dataclass
class Box:
    width: float = 0
    height: float = 0
    parts: list[tuple[float, float, "Box | Shape"]] = field(default_factory=list)
    name: Hashable = None

    def add(self, part: "Box | Shape", x: float = 0, y: float = 0) -> "Box":
        """Put a part on top of the earlier ones, and return this box."""
        self.parts.append((x, y, part))
        return self

    def walk(self, x: float = 0, y: float = 0) -> Iterator[tuple[float, float, "Box | Shape"]]:
        """Yield everything inside this box with its position, in the order of drawing."""
        for left, top, part in self.parts:
            yield x + left, y + top, part
            if isinstance(part, Box):
                yield from part.walk(x + left, y + top)

    def areas(self) -> dict[Hashable, Area]:
        """Find the named boxes inside this one."""
        return {
            part.name: Area(x, y, part.width, part.height)
            for x, y, part in self.walk()
            if isinstance(part, Box) and part.name is not None
        }
