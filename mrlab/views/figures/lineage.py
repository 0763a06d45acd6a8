"""The causes of one result from left to right: records, pairs, the reduce call and the result."""

from collections.abc import Iterable

from mrlab.errors.messages import many
from mrlab.views.figures.layout import column, framed, row, sized, wire
from mrlab.views.figures.page import WIDTH, figure
from mrlab.views.figures.parts import POINTER_WIDTH, chips, fitting, heading, named, pointer
from mrlab.views.figures.shapes import LINE, PANEL, Box, Path
from mrlab.views.figures.text import CODE, SMALL, paragraph
from mrlab.views.models.lineage import UNTESTED
from mrlab.views.spans import Model, bold

_RECORD, _PAIRS, _CALL, _RESULT, _WIRES = 300, 190, 240, 160, 56
_HEIGHT, _GAP = 620, 7


def draw(title: str, model: Model) -> Box:
    """Draw the lineage tab, which explains one result if the trace is complete."""
    if model["shown"]:
        return explanation(title, model["shown"], [UNTESTED])
    if not model["search"]:
        return figure(title, model["sentence"], [])
    sentence = [
        "The trace does not hold this whole run. To find the input behind a result, call ",
        bold("run.why(key)"),
        ".",
    ]
    results = [heading("some results"), chips(model["outputs"], WIDTH - 32)]
    return figure(title, sentence, [column(results, 4)] if model["outputs"] else [])


def explanation(title: str, shown: Model, notes: Iterable[str] = ()) -> Box:
    rows = [[_record(each), chips(each["chips"], _PAIRS, each["more"])] for each in shown["rows"]]
    rows = rows[: len(fitting(map(row, rows), _HEIGHT, _GAP))]
    sample = shown["note"]
    if len(rows) < len(shown["rows"]):
        sample = (
            f"There are {shown['inputs']}, and the figure has room for {many(len(rows), 'row')}."
        )
    warnings = [f"Not exact. {warning}" for warning in shown["warnings"]]
    return figure(title, shown["sentence"], [_diagram(shown, rows)], [sample, *warnings, *notes])


def _diagram(shown: Model, rows: list[list[Box]]) -> Box:
    columns = []  # each is a heading, and what stands below it
    if rows:
        columns.append(_inputs(rows, bool(shown["calls"] or shown["results"])))
    if shown["calls"]:
        calls = named(_calls(shown), "outcome")
        columns.append(
            (heading("reduce call"), row([calls, pointer()]) if shown["results"] else calls)
        )
    if shown["results"]:
        results = column(
            [paragraph(shown["later"], _RESULT, SMALL), chips(shown["results"], _RESULT)]
        )
        columns.append(
            (heading("result"), results if shown["calls"] else named(results, "outcome"))
        )
    widths = [max(head.width, body.width) for head, body in columns]
    heads = row(sized(head, width) for (head, _), width in zip(columns, widths, strict=True))
    board = row(sized(body, width) for (_, body), width in zip(columns, widths, strict=True))
    areas = board.areas()
    if "outcome" in areas:
        for number in range(len(rows)):
            board.add(wire(areas[number].right, areas["outcome"].left))
    return column([heads, board], 6)


def _inputs(rows: list[list[Box]], has_outcome: bool) -> tuple[Box, Box]:
    records = max(record.width for record, _ in rows)
    pairs = max(made.width for _, made in rows) + 4
    lines = [
        row(
            [
                sized(record, records),
                pointer(),
                named(_led_on(made, pairs, has_outcome), number),
                Box(_WIRES, 0),
            ]
        )
        for number, (record, made) in enumerate(rows)
    ]
    heads = row([sized(heading("input"), records + POINTER_WIDTH), heading("pairs")])
    return heads, column(lines, _GAP)


def _led_on(pairs: Box, width: float, has_outcome: bool) -> Box:
    """Fill the column with a line, so that all arrows bend at the same place."""
    box = sized(pairs, width)
    if has_outcome:
        box.add(Path([(pairs.width + 4, 0), (width, 0)]), 0, box.height / 2)
    return box


def _record(line: Model) -> Box:
    text = line["record"]["text"] if "record" in line else line["hook"]
    return column([paragraph(line["where"], _RECORD, SMALL), paragraph(text, _RECORD, CODE)])


def _calls(shown: Model) -> Box:
    boxes = []
    for call in shown["calls"]:
        where = (
            f"after the combiner, on {call['task']}" if shown["combined"] else f"on {call['task']}"
        )
        boxes.append(column([paragraph(where, _CALL, SMALL), paragraph(call["call"], _CALL, CODE)]))
    return framed(column(boxes, _GAP), (10, 8), PANEL, LINE, 0.8)
