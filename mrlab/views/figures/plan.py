"""A query's plan: its jobs in the order that they run, with arrows for what each one reads."""

from collections import Counter
from collections.abc import Sequence

from mrlab.errors.messages import many
from mrlab.views.figures.graphs import bottom, data, route, top
from mrlab.views.figures.layout import END, START, column, framed, grid, row, sized
from mrlab.views.figures.page import WIDTH, figure, table
from mrlab.views.figures.shapes import INK, WHITE, Area, Box
from mrlab.views.figures.text import CODE, SMALL, STRONG, label, paragraph
from mrlab.views.sketch import Sketch
from mrlab.views.spans import Model, visible

_MOST_JOBS, _MOST_TABLES = 12, 6
_CODE_WIDTH, _GAP, _LANE = 440, 32, 12
_CACHE = "A dashed arrow goes to the distributed cache, from which every task reads all the rows."


def draw(sketch: Sketch, root: Model, written: Sequence[int]) -> Box:
    """Draw the rows beside the plan. `written` counts each job's rows, if the jobs have run."""
    jobs, notes = _jobs(root), list(sketch.notes)
    rows_of = {number: many(count, "row") for number, count in enumerate(written, 1)}
    if len(jobs) > _MOST_JOBS + 1:
        notes.append(f"The first {_MOST_JOBS} of {len(jobs):,} jobs are drawn.")
        rows_of[_MOST_JOBS + 1] = rows_of.get(len(jobs), "")
        jobs[_MOST_JOBS:] = [_as_one(jobs[_MOST_JOBS:])]
    if any(node.get("cached") for job in jobs for node in job["inputs"]):
        notes.append(_CACHE)
    plan = _graph(jobs, rows_of) if jobs else _fetch(root)
    body = [plan]
    if sketch.tables[0].rows:
        rows = table(sketch.tables[0])
        is_narrow = rows.width + plan.width <= WIDTH
        body = [row([rows, plan], 40, START)] if is_narrow else [rows, plan]
    return figure(sketch.title, sketch.sentence, body, notes)


def _jobs(root: Model) -> list[Model]:
    """List each job once, even if several others read it."""
    found: dict[int, Model] = {}
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if "number" in node and node["number"] not in found:
            found[node["number"]] = node
            waiting += node["inputs"]
    return [found[number] for number in sorted(found)]


def _as_one(jobs: list[Model]) -> Model:
    """Make one box of the last jobs, so that the arrows of earlier ones have somewhere to end."""
    first = jobs[0]["number"]
    inputs = [node for job in jobs for node in job["inputs"] if node.get("number", first) < first]
    return {"number": first, "label": f"{len(jobs):,} more jobs", "phases": [], "inputs": inputs}


def _fetch(root: Model) -> Box:
    source = data(f"read {visible(root['label'])}", _CODE_WIDTH)
    whole, y = row([source, data("result")], 2 * _GAP), source.height / 2
    return whole.add(route([(source.width, y), (source.width + 2 * _GAP, y)]))


def _graph(jobs: list[Model], counts: dict[int, str]) -> Box:
    contents, tables = [_content(job) for job in jobs], [_tables(job) for job in jobs]
    width = max(content.width for content in contents)
    margin = max(each.width for each in tables)
    lines = []
    for job, content, read in zip(jobs, contents, tables, strict=True):
        box = framed(sized(content, width, read.height - 16), fill=WHITE, stroke=INK)
        box.name = job["number"]
        lines.append(row([sized(read, margin, across=END), box]))
    last = data("result")
    last.name = "end"
    lines.append(row([Box(margin, 0), sized(last, width + 20, across=0.5)]))
    whole = column(lines, _GAP)
    areas = whole.areas()
    places = {job["number"]: areas[job["number"]] for job in jobs}
    number = jobs[-1]["number"]
    whole.add(_down(places[number], areas["end"], counts.get(number, ""), False))
    _join_jobs(whole, jobs, places, counts)
    return whole


def _content(job: Model) -> Box:
    phases = [
        [label(name, SMALL), column((_step(line) for line in lines), 1)]
        for name, lines in job["phases"]
    ]
    title = paragraph(visible(job["label"]), _CODE_WIDTH, STRONG)
    return column([title, grid(phases, (10, 4), START)], 4)


def _step(line: str) -> Box:
    return paragraph(visible(line), _CODE_WIDTH, CODE)


def _tables(job: Model) -> Box:
    """Draw the tables that a job reads, each with an arrow that ends at the right edge."""
    tables = [node for node in job["inputs"] if "number" not in node]
    if len(tables) > _MOST_TABLES:
        tables[_MOST_TABLES - 1 :] = [{"label": f"{len(tables) - _MOST_TABLES + 1:,} more"}]
    lines = []
    for node in tables:
        arrow = Box(_GAP, 0).add(route([(0, 0), (_GAP, 0)], node.get("cached", False)))
        lines.append(row([data(visible(node["label"])), arrow]))
    return column(lines, 6, END)


def _down(source: Area, target: Area, rows: str, cached: bool) -> Box:
    x, y = bottom(source)
    return route([(x, y), top(target)], cached).add(label(rows, SMALL), x + 8, y + 6)


def _join_jobs(
    whole: Box, jobs: list[Model], places: dict[int, Area], counts: dict[int, str]
) -> None:
    """Join neighbours straight down. Other arrows pass on the right, in a lane for each source."""
    passing = []
    for job in jobs:
        read = [(n["number"], n.get("cached", False)) for n in job["inputs"] if "number" in n]
        for source, cached in sorted(set(read), reverse=True):
            if source == job["number"] - 1 and (not cached or (source, False) not in read):
                rows = counts.get(source, "")
                whole.add(_down(places[source], places[job["number"]], rows, cached))
            else:
                passing.append((source, job["number"], cached))
    edge = whole.width
    labels = {source: label(counts.get(source, ""), SMALL) for source, _, _ in passing}
    whole.width += max((each.width + _LANE for each in labels.values()), default=0)
    lanes = {}
    for source in sorted(labels, reverse=True):
        whole.width += _LANE
        lanes[source] = whole.width, bottom(places[source])[1] - 8
        whole.add(labels[source], edge + 6, lanes[source][1] - 17)
    arriving, arrived = Counter(target for _, target, _ in passing), Counter[int]()
    for source, target, cached in passing:
        arrived[target] += 1
        (x, start), place = lanes[source], places[target]
        end = place.y + max(place.height - 24, 20) * arrived[target] / (arriving[target] + 1)
        whole.add(route([(edge, start), (x, start), (x, end), (edge, end)], cached))
