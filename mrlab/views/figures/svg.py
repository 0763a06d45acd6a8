"""Writes a figure as SVG. The other formats are made from this one."""

import base64
import html
import math

from mrlab.views.figures.shapes import WHITE, Box, Path, Rectangle, Text

_SANS = "Arial,'Liberation Sans',Helvetica,sans-serif"
_MONO = "'DejaVu Sans Mono',Menlo,Consolas,monospace"


def as_svg(figure: Box) -> str:
    width, height = math.ceil(figure.width), math.ceil(figure.height)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{_SANS}" xml:space="preserve">',
        _rectangle(0, 0, Rectangle(width, height, WHITE)),
    ]
    for x, y, part in figure.walk():
        if isinstance(part, Text):
            lines.append(_text(x, y, part))
        elif isinstance(part, Path):
            lines.append(_path(x, y, part))
        elif isinstance(part, Rectangle) and (part.fill, part.stroke) != ("none", "none"):
            lines.append(_rectangle(x, y, part))
    return "\n".join([*lines, "</svg>"])


def as_image(figure: Box, description: str) -> str:
    """Return the one form of HTML in which an untrusted notebook shows a vector drawing."""
    data = base64.b64encode(as_svg(figure).encode()).decode()
    alt = html.escape(_printable(description))
    return f'<img alt="{alt}" style="max-width:100%" src="data:image/svg+xml;base64,{data}">'


def _number(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")


def _printable(text: str) -> str:
    """Spell out the characters that XML cannot hold, and those that would not be seen."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def _text(x: float, y: float, text: Text) -> str:
    font = text.font
    looks = f'font-size="{_number(font.size)}" fill="{font.colour}"'
    if font.bold:
        looks += ' font-weight="bold"'
    if font.mono:
        looks += f' font-family="{_MONO}"'
    if text.text.startswith(" ") or "  " in text.text:
        looks += ' xml:space="preserve"'  # Chromium does not inherit this from the root
    content = html.escape(_printable(text.text), quote=False)
    return f'<text x="{_number(x)}" y="{_number(y)}" {looks}>{content}</text>'


def _paint(shape: Rectangle | Path) -> str:
    paint = f'fill="{shape.fill}"'
    if shape.stroke != "none":
        paint += f' stroke="{shape.stroke}" stroke-width="{_number(shape.thickness)}"'
    if shape.dashed:
        paint += ' stroke-dasharray="4 3"'
    return paint


def _rectangle(x: float, y: float, shape: Rectangle) -> str:
    place = f'x="{_number(x)}" y="{_number(y)}"'
    size = f'width="{_number(shape.width)}" height="{_number(shape.height)}"'
    return f'<rect {place} {size} rx="{_number(shape.radius)}" {_paint(shape)}/>'


def _path(x: float, y: float, shape: Path) -> str:
    first, *others = (f"{_number(x + across)} {_number(y + down)}" for across, down in shape.points)
    return f'<path d="M{first}{"C" if shape.curved else "L"}{" ".join(others)}" {_paint(shape)}/>'
