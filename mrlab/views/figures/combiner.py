"""Each map task's pairs before and after the combiner, above bars of what is sent and saved."""

from mrlab.errors.messages import many
from mrlab.views.figures.layout import END, column, grid, row, sized, wrapped
from mrlab.views.figures.page import WIDTH, figure
from mrlab.views.figures.parts import POINTER_WIDTH, chips, fitting, heading, meter, panel, pointer
from mrlab.views.figures.shapes import Box
from mrlab.views.figures.text import SMALL, STRONG, label, paragraph
from mrlab.views.spans import Model, bold

_INNER, _CELL, _METER = WIDTH - 32, 270, 380
_TASK_HEIGHT, _HEIGHT, _MOST_PAIRS = 340, 620, 100


def draw(title: str, model: Model) -> Box:
    panels = [_task(task) for task in _first_tasks(model["tasks"])]
    while len(panels) > 1 and wrapped(panels, _INNER, 10).height > _HEIGHT:
        panels.pop()
    notes = [model["footer"], model["note"]]
    if len(panels) < len(model["tasks"]):
        notes[1] = f"The figure has room for {many(len(panels), 'map task')}. The totals are exact."
    savings = grid([_saving(bar) for bar in model["bars"]], (12, 8))
    return figure(title, model["sentence"], [wrapped(panels, _INNER, 10, 0), savings], notes)


def _first_tasks(tasks: list[Model]) -> list[Model]:
    """Take tasks until they have more pairs than a reader can take in."""
    taken: list[Model] = []
    pairs = 0
    for task in tasks:
        pairs += sum(len(cell["chips"]) for cells in task["rows"] for cell in cells)
        if taken and pairs > _MOST_PAIRS:
            break
        taken.append(task)
    return taken


def _task(task: Model) -> Box:
    rows = [[_cell(cell) for cell in cells] for cells in task["rows"]]
    rows = rows[: len(fitting(map(row, rows), _TASK_HEIGHT, 4))]
    heads = [heading(name) for name in task["columns"]]
    first = max(cells[0].width for cells in [heads, *rows])
    lines = [_line(heads, first, Box(POINTER_WIDTH, 0))]
    lines += [_line(cells, first, pointer()) for cells in rows]
    hidden = len(task["rows"]) - len(rows)
    more = task["more"]
    if hidden:
        more = f"and {many(hidden + task['moreKeys'], 'more key')}"
    return panel(task["name"], task["about"], column([grid(lines, (0, 4)), label(more, SMALL)], 4))


def _line(cells: list[Box], first_width: float, between: Box) -> list[Box]:
    line = [sized(cells[0], first_width, across=END)]
    for cell in cells[1:]:
        line += [between, cell]
    return line


def _cell(cell: Model) -> Box:
    if not cell["chips"] and not cell["more"]:
        return label("dropped", SMALL)
    return chips(cell["chips"], _CELL, cell["more"])


def _saving(bar: Model) -> list[Box]:
    sent, whole = bar["sent"], bar["whole"]
    saved = f", {whole - sent:,} saved" if sent < whole else ""
    return [
        label(bar["name"], STRONG),
        meter(sent / max(1, sent, whole), _METER, 18),
        paragraph([bold(f"{sent:,} sent"), f" of {whole:,}{saved}"], _METER),
        label(bar["change"], STRONG),
    ]
