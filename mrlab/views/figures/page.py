"""The parts that all figures share: a title, a sentence, tables and notes around a drawing."""

from collections.abc import Iterable

from mrlab.views.figures.layout import START, column, framed, grid
from mrlab.views.figures.shapes import LINE, PANEL, Box, Font, Path
from mrlab.views.figures.text import BODY, CODE, HEADLINE, SMALL, paragraph
from mrlab.views.sketch import Sketch, Table
from mrlab.views.spans import Rich

WIDTH = 960  # A drawing aims to fit this width, at which a slide or a landscape page is legible.
_LEAST_WIDTH, _MARGIN = 600, 16
_HEADER = Font(12, bold=True, colour=SMALL.colour)
_LEAST_COLUMN = 90


def figure(title: str, sentence: Rich, body: Iterable[Box], notes: Iterable[str] = ()) -> Box:
    """Put a title and a sentence above some drawings, and notes below them."""
    drawing = column(body, 14)
    width = max(drawing.width, _LEAST_WIDTH)
    head = column([paragraph(title, width, SMALL), paragraph(sentence, width, HEADLINE)], 4)
    foot = column((paragraph(note, width, SMALL._replace(size=13)) for note in notes), 2)
    return framed(column([head, drawing, foot], 12), (_MARGIN, _MARGIN))


def from_sketch(sketch: Sketch) -> Box:
    """Draw a view that consists of sentences and tables."""
    body = [column((paragraph(line, WIDTH) for line in sketch.lead), 4)]
    body += [table(each) for each in sketch.tables if each.rows]
    if sketch.code:
        body.append(framed(paragraph(sketch.code, WIDTH, CODE), fill=PANEL))
    return figure(sketch.title, sketch.sentence, body, sketch.notes)


def table(content: Table, width: float = WIDTH) -> Box:
    """Draw a table. Its widest columns wrap until it fits the width."""
    limit = _column_limit([box.width for box in _widest_cells(content, width)], width)
    cells = [[paragraph(name, limit, _HEADER) for name in content.header]]
    cells += [[paragraph(cell, limit, BODY) for cell in line] for line in content.rows]
    drawn = grid(cells, (16, 7), START)
    header_height = max(box.height for box in cells[0])
    if header_height:
        drawn.add(Path([(0, 0), (drawn.width, 0)], LINE, 1), 0, header_height + 3)
    return drawn


def _widest_cells(content: Table, width: float) -> list[Box]:
    widest = [paragraph(name, width, _HEADER) for name in content.header]
    for line in content.rows:
        for number, cell in enumerate(line):
            widest[number] = max(widest[number], paragraph(cell, width), key=lambda b: b.width)
    return widest


def _column_limit(widths: list[float], width: float) -> float:
    """Find the width to which the wide columns must shrink, when the narrow ones keep theirs."""
    room = width - 16 * (len(widths) - 1)
    for narrower, own in enumerate(sorted(widths)):
        share = room / (len(widths) - narrower)
        if own > share:
            return max(share, _LEAST_COLUMN)
        room -= own
    return width
