"""A pipeline, or one round of an iteration, as a chain of jobs from left to right."""

from mrlab.errors.messages import many
from mrlab.views.figures.graphs import bottom, data, route, top
from mrlab.views.figures.layout import END, START, column, framed, row, sized
from mrlab.views.figures.page import WIDTH, table
from mrlab.views.figures.shapes import INK, WHITE, Area, Box
from mrlab.views.figures.text import SMALL, STRONG, label, paragraph
from mrlab.views.sketch import Table
from mrlab.views.spans import Model, code

_MOST_JOBS = 16
_NAME_WIDTH, _BETWEEN_LINES, _LOOP_HEIGHT = 170, 44, 34


def chain(round: Model, loop: str) -> Box:
    """Draw a round's graph. `loop` names what an arrow carries back from the output, if any."""
    inputs, *middle, _ = round["columns"]
    jobs = [job for [job] in middle]
    if len(jobs) > _MOST_JOBS:
        hidden = jobs[_MOST_JOBS - 2 : -1]
        stand_in = {"label": f"{len(hidden):,} more jobs", "out": hidden[-1]["out"]}
        jobs[_MOST_JOBS - 2 : -1] = [stand_in]
    sources = _inputs(inputs)
    boxes = [_job(jobs[0], sources.height), *map(_job, jobs[1:]), data("output")]
    for number, box in enumerate(boxes):
        box.name = number
    labels = [label(job["out"], SMALL) for job in jobs]
    whole = _lines(sources, boxes, labels)
    if loop:
        whole = Box(whole.width + 20, whole.height + _LOOP_HEIGHT).add(whole, 0, _LOOP_HEIGHT)
    areas = whole.areas()
    places = [areas[number] for number in range(len(boxes))]
    for number, records in enumerate(labels):
        whole.add(_edge(places[number], places[number + 1 :], records))
    if loop:
        target = areas["input" if loop.endswith("input") else 0]
        whole.add(_loop(areas[len(jobs)], target, whole.width, loop))
    return whole


def _job(job: Model, height: float = 0) -> Box:
    if "maps" not in job:
        return data(job["label"])
    tasks = f"{job['maps']:,} map, {job['reducers']:,} reduce"
    shuffled = f"{many(job['shuffled'], 'pair')} shuffled" if job["reducers"] else "no shuffle"
    name = paragraph(job["label"], _NAME_WIDTH, STRONG)
    content = column([name, label(tasks, SMALL), label(shuffled, SMALL)], 2)
    return framed(sized(content, height=height - 16), fill=WHITE, stroke=INK)


def _inputs(inputs: list[Model]) -> Box:
    """Draw the input files, each with an arrow that ends at the right edge."""
    labels = [label(each["out"], SMALL) for each in inputs]
    length = max(each.width for each in labels) + 22
    files = [data(each["label"]) for each in inputs]
    files[0].name = "input"
    lines = []
    for file, records in zip(files, labels, strict=True):
        arrow = Box(length, 0).add(route([(0, 0), (length, 0)])).add(records, 7, -18)
        lines.append(row([file, arrow]))
    return column(lines, 8, END)


def _lines(sources: Box, boxes: list[Box], labels: list[Box]) -> Box:
    """Leave room for each arrow's label, and start a new line where the page ends."""
    lines = [[sources, boxes[0]]]
    for box, records in zip(boxes[1:], labels, strict=True):
        longer = [*lines[-1], Box(records.width + 22, 0), box]
        if row(longer).width <= WIDTH:
            lines[-1] = longer
        else:
            lines.append([box])
    return column(map(row, lines), _BETWEEN_LINES)


def _edge(source: Area, later: list[Area], records: Box) -> Box:
    target = later[0]
    if target.x > source.x:
        x, y = source.right
        return route([source.right, target.left]).add(records, x + 7, y - 18)
    (x, _), (end, _) = bottom(source), top(target)
    y = min(area.y for area in later) - _BETWEEN_LINES / 2
    line = route([bottom(source), (x, y), (end, y), top(target)])
    return line.add(records, end + 8, y + 2)


def _loop(output: Area, target: Area, width: float, name: str) -> Box:
    x, y = top(target)[0], _LOOP_HEIGHT / 2
    points = [output.right, (width, output.right[1]), (width, y), (x, y), top(target)]
    return route(points, dashed=True).add(label(name, SMALL), x + 8, y - 18)


def beside(graph: Box, tables: list[Box]) -> Box:
    """Put tables beside the graph if there is room, and otherwise below it."""
    both = row([graph, column(tables, 14)], 40 if tables else 0, START)
    return both if both.width <= WIDTH else column([graph, *tables], 14)


def facts(round: Model) -> list[Box]:
    """Draw a round's state before and after it, and the job's own counters."""
    state = [
        [code(name), code(before), code(after), "changed" if changed else ""]
        for name, before, after, changed in round["state"]
    ]
    tables = Table(["", "before", "after", ""], state), Table(["counter", ""], round["counters"])
    return [table(each) for each in tables if each.rows]
