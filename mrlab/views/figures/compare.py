"""A small bar chart for each counter in which the runs differ, and a list of the other counters."""

import math

from mrlab.errors.messages import many
from mrlab.views.figures.layout import END, START, column, row, sized
from mrlab.views.figures.page import WIDTH, figure, table
from mrlab.views.figures.parts import DARK, fitting, heading
from mrlab.views.figures.shapes import INK, Box, Path, Rectangle
from mrlab.views.figures.text import BODY, SMALL, STRONG, label, paragraph
from mrlab.views.sketch import Table
from mrlab.views.spans import Model, as_text, bold, code

_INNER, _ACROSS, _GAP = WIDTH - 32, 3, 20
_CHART = (_INNER - (_ACROSS - 1) * _GAP) / _ACROSS
_NAME, _BAR_HEIGHT = 110, 15
_HEIGHT, _MOST_EQUAL = 900, 45
_TEXT = BODY._replace(size=13)


def draw(title: str, model: Model) -> Box:
    equal = [r for r in model["rows"] if all(cell == r["cells"][0] for cell in r["cells"])]
    unequal = [r for r in model["rows"] if r not in equal]
    lines = _charts(unequal, model["runs"])
    body = [_differences(model), column(lines, 14), _equal(equal[:_MOST_EQUAL], model["runs"])]
    notes = ["Each counter has a scale of its own, which starts at 0." if lines else ""]
    if hidden := len(unequal[len(lines) * _ACROSS :]) + len(equal[_MOST_EQUAL:]):
        notes.append(f"The figure leaves out {many(hidden, 'counter')}. All are in .counters.")
    return figure(title, model["sentence"], body, [*notes, model["note"]])


def _differences(model: Model) -> Box:
    if not model["differences"]:
        return Box()
    rows = [[code(text) for text in line] for line in model["differences"]]
    header = ["key", *model["withOutput"]]
    whole = table(Table(header, rows), _INNER)
    if whole.width > _CHART:
        return whole
    # A narrow table is cut into pieces that stand side by side, above the charts.
    length = max(3, math.ceil(len(rows) / _ACROSS))
    pieces = (table(Table(header, rows[n : n + length])) for n in range(0, len(rows), length))
    return row((sized(piece, _CHART) for piece in pieces), _GAP, START)


def _charts(counters: list[Model], runs: list[str]) -> list[Box]:
    """Draw the charts in lines, as many as there is room for."""
    if not counters:
        return []
    names = [paragraph(run, _NAME, _TEXT) for run in runs]
    numbers = max(_number(cell).width for counter in counters for cell in counter["cells"])
    longest = max(40, _CHART - max(name.width for name in names) - numbers - 12)
    lines = (
        row((_chart(each, names, longest) for each in counters[n : n + _ACROSS]), _GAP, START)
        for n in range(0, len(counters), _ACROSS)
    )
    return fitting(lines, _HEIGHT, 14)


def _chart(counter: Model, names: list[Box], longest: float) -> Box:
    """Draw one bar for each run. Its name stands beside it, so the chart needs no colours."""
    axis = max(name.width for name in names) + 6
    lines = []
    for name, cell in zip(names, counter["cells"], strict=True):
        length = cell[0]["bar"] * longest if cell else 0
        bar = Box(length, _BAR_HEIGHT).add(Rectangle(length, _BAR_HEIGHT, DARK))
        lines.append(row([sized(name, axis - 6, across=END), row([bar, _number(cell)], 5)], 6))
    bars = column(lines, 3)
    bars.add(Path([(0, -1), (0, bars.height + 1)], INK, 1), axis)
    return sized(column([paragraph(counter["name"], _CHART, STRONG), bars], 4), _CHART)


def _number(cell: list[Model]) -> Box:
    return label(as_text(list(cell)), _TEXT) if cell else label("not given", SMALL)


def _equal(counters: list[Model], runs: list[str]) -> Box:
    if not counters:
        return Box()
    entries = [
        sized(paragraph([f"{c['name']}: ", bold(as_text(c["cells"][0]))], _CHART, _TEXT), _CHART)
        for c in counters
    ]
    lines = [row(entries[n : n + _ACROSS], _GAP, START) for n in range(0, len(entries), _ACROSS)]
    name = heading("the same in every run") if len(runs) > 1 else paragraph(runs[0], _INNER, STRONG)
    return column([name, *lines], 3)
