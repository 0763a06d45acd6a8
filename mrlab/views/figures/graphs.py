"""The parts that a query's plan and a pipeline share: data, and arrows that turn corners."""

from mrlab.views.figures.layout import arrow, framed
from mrlab.views.figures.shapes import LINE, PANEL, Area, Box, Path, Point
from mrlab.views.figures.text import paragraph


def data(name: str, width: float = 150) -> Box:
    """Draw a file or a table. It is grey, whereas a job is white with a dark edge."""
    return framed(paragraph(name, width), (10, 5), PANEL, LINE)


def route(points: list[Point], dashed: bool = False) -> Box:
    """Draw an arrow through these points."""
    (x, y), tip = points[-2:]
    share = 8 / max(abs(tip[0] - x), abs(tip[1] - y))
    neck = tip[0] - share * (tip[0] - x), tip[1] - share * (tip[1] - y)
    return Box().add(Path([*points[:-1], neck], dashed=dashed)).add(arrow(neck, tip))


def top(area: Area) -> Point:
    return area.x + area.width / 2, area.y


def bottom(area: Area) -> Point:
    return area.x + area.width / 2, area.y + area.height
