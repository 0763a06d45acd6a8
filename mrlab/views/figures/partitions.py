"""Arrows from each key through its hash to a reducer, and the load on the reducers."""

from mrlab.views.figures.layout import END, START, column, framed, grid, row, sized, wire, wrapped
from mrlab.views.figures.page import WIDTH, figure, table
from mrlab.views.figures.parts import centred, chips, fitting, heading, meter, named, pointer
from mrlab.views.figures.shapes import LINE, PANEL, Box
from mrlab.views.figures.text import BODY, CODE, SMALL, STRONG, chip, label, paragraph
from mrlab.views.sketch import Table
from mrlab.views.spans import Model

_INNER, _KEY, _WIRES, _PAIRS = WIDTH - 32, 220, 90, 300
_KEYS_HEIGHT = 480
_FEW_REDUCERS = 4  # each has room for all of its pairs
_MOST_PANELS = 10  # with more reducers, only those that an arrow reaches get a panel


def draw(title: str, model: Model) -> Box:
    reducers = model["reducers"]
    if not reducers:
        return figure(title, model["sentence"], [])
    room = fitting((chip(key["chip"], _KEY) for key in model["keys"]), _KEYS_HEIGHT, 10)
    keys, notes = model["keys"][: len(room)], [model["note"]]
    if len(reducers) <= _MOST_PANELS:
        body = [wrapped([_routing(model, keys, reducers), _traffic(model)], _INNER, 24, START)]
    else:
        wanted = {key["partition"] for key in keys}
        wanted.add(max(reducers, key=lambda reducer: reducer["pairs"])["number"])
        reached = [reducer for reducer in reducers if reducer["number"] in wanted]
        body = [_routing(model, keys, reached), _loads(reducers)]
        notes = [model["note"].removesuffix(model["trafficNote"])]
    if len(keys) < len(model["keys"]):
        notes.append(f"The figure has room for only {len(keys)} of the keys.")
    if keys:
        # A negative hash takes one more step, so it makes the better example.
        example = next((key for key in keys if (key["hash"] or 0) < 0), keys[0])
        body.append(paragraph(example["how"], _INNER))
    return figure(title, model["sentence"], body, notes)


def _routing(model: Model, keys: list[Model], reducers: list[Model]) -> Box:
    loads = _panels(reducers, is_roomy=len(model["reducers"]) <= _FEW_REDUCERS)
    if not keys:
        return loads
    routes = _routes(model, keys, 10)
    spare = max(0, loads.height - routes.height)
    board = row([_routes(model, keys, 10 + min(16, spare / len(keys))), loads], _WIRES, START)
    areas = board.areas()
    for number, key in enumerate(keys):
        if target := areas.get(("reducer", key["partition"])):
            # The arrows to one reducer arrive below one another, so that each can be followed.
            fellows = [n for n, other in enumerate(keys) if other["partition"] == key["partition"]]
            share = (fellows.index(number) + 1) / (len(fellows) + 1)
            end = target.x, target.y + share * target.height
            board.add(wire(areas["key", number].right, end))
    return board


def _routes(model: Model, keys: list[Model], gap: float) -> Box:
    rule = heading(model["rule"])
    hashing = [Box(), heading("hash")] if model["hashed"] else []
    lines = [[heading("key"), *hashing, Box(), rule]]
    for number, key in enumerate(keys):
        hashing = [pointer(), label(str(key["hash"]), CODE)] if model["hashed"] else []
        partition = centred(label(str(key["partition"]), STRONG), rule.width)
        lines.append(
            [chip(key["chip"], _KEY), *hashing, pointer(), named(partition, ("key", number))]
        )
    return grid(lines, (0, gap))


def _panels(reducers: list[Model], is_roomy: bool) -> Box:
    shows_all = is_roomy and reducers[0]["cells"] is not None
    names = [label(f"Reduce {reducer['number']}", STRONG) for reducer in reducers]
    counts = [label(reducer["about"]) for reducer in reducers]
    name_width, count_width = (max(box.width for box in boxes) for boxes in (names, counts))
    contents = []
    for reducer, name, count in zip(reducers, names, counts, strict=True):
        bar = meter(reducer["share"], 130 if is_roomy else 70)
        load = row([sized(name, name_width), bar, sized(count, count_width)], 8)
        pairs = chips(reducer["cells"] if shows_all else reducer["hot"], _PAIRS)
        contents.append(column([load, pairs], 6) if is_roomy else row([load, pairs], 8))
    width = max(content.width for content in contents)
    panels = [
        named(
            framed(sized(content, width, 22), (10, 7), PANEL, LINE, 0.8), ("reducer", r["number"])
        )
        for r, content in zip(reducers, contents, strict=True)
    ]
    return column(
        [heading("load, with each pair" if shows_all else "load, and the hottest keys"), *panels], 6
    )


def _traffic(model: Model) -> Box:
    header = ["pairs sent", *(f"reduce {reducer['number']}" for reducer in model["reducers"])]
    rows = [[m["name"], *(f"{pairs:,}" for pairs in m["pairs"])] for m in model["traffic"]]
    return table(Table(header, rows), _INNER) if rows else Box()


def _loads(reducers: list[Model]) -> Box:
    """Draw a bar for each of many reducers, in four columns."""
    lines = [
        [
            sized(label(f"reduce {reducer['number']}", SMALL), 56, across=END),
            meter(reducer["share"], 80, 11),
            label(f"{reducer['pairs']:,}", BODY._replace(size=12)),
        ]
        for reducer in reducers
    ]
    length = (len(lines) + 3) // 4
    columns = [
        grid(lines[start : start + length], (6, 2)) for start in range(0, len(lines), length)
    ]
    return column([heading("pairs at each reducer"), row(columns, 24, START)], 4)
