"""The cluster's timeline: a lane for each node, a bar for each attempt, and an axis of time."""

from mrlab import trace as t
from mrlab.views.figures import attempts
from mrlab.views.figures.layout import arrow
from mrlab.views.figures.page import WIDTH, figure
from mrlab.views.figures.shapes import INK, LINE, PANEL, Box, Font, Path, Rectangle
from mrlab.views.figures.text import SMALL, label
from mrlab.views.spans import Model

_MOST_ROWS, _MOST_BARS = 120, 500
_SAMPLED_ROWS = 30  # so few that each node of a sample has room for its name
_LEFT, _TOP, _PLOT_WIDTH, _PLOT_HEIGHT = 150, 20, 780, 440
_NARROW = 6  # pixels, below which like attempts that follow one another are drawn as one
_NAME = Font(12, bold=True)


def draw(title: str, model: Model) -> Box:
    scale = _PLOT_WIDTH / model["end"]
    nodes, notes = dict(enumerate(model["nodes"])), []
    if _count_bars(nodes) > _MOST_BARS:
        nodes = {n: node | {"bars": _joined(node["bars"], scale)} for n, node in nodes.items()}
    nodes = _sample(nodes)
    if len(nodes) < len(model["nodes"]):
        notes.append(f"{len(nodes):,} of {len(model['nodes']):,} nodes are drawn.")
    if _count_bars(nodes) < _count_bars({n: model["nodes"][n] for n in nodes}):
        notes.append("Short attempts that follow one another are drawn as one bar.")
    chart = _lanes(nodes, model["end"], scale)
    if model["barrier"] is not None:
        chart.add(_barrier(chart.height), _LEFT + scale * model["barrier"])
    chart.add(_axis(model["ticks"], scale), _LEFT, chart.height + 2)
    chart.height += 42
    body = [chart, attempts.legend(list(nodes.values()), model["end"], WIDTH)]
    return figure(title, model["sentence"], body, [*notes, *model["story"], *model["warnings"]])


def _count_bars(nodes: dict[int, Model]) -> int:
    return sum(len(node["bars"]) for node in nodes.values())


def _count_rows(nodes: dict[int, Model]) -> int:
    return sum(node["rows"] for node in nodes.values())


def _joined(bars: list[Model], scale: float) -> list[Model]:
    joined: list[Model] = []
    for bar in sorted(bars, key=lambda bar: (bar["row"], bar["start"])):
        last = joined[-1] if joined else {}
        is_alike = all(last.get(name) == bar[name] for name in ("row", "kind", "state", "critical"))
        if is_alike and scale * (bar["end"] - last["end"]) < _NARROW:
            joined[-1] = last | {"end": bar["end"], "name": "", "moving": []}
        else:
            joined.append(bar)
    return joined


def _sample(nodes: dict[int, Model]) -> dict[int, Model]:
    """Choose the nodes that fit: first those with a fault, then those on the critical path."""

    def interest(number: int) -> tuple[bool, bool, bool]:
        node = nodes[number]
        is_critical = any(bar["critical"] for bar in node["bars"])
        return t.DIED in node or t.SLOWED in node, is_critical, bool(node["bars"])

    if _count_rows(nodes) <= _MOST_ROWS and _count_bars(nodes) <= _MOST_BARS:
        return nodes
    chosen: list[int] = []
    rows = bars = 0
    for number in sorted(nodes, key=interest, reverse=True):
        rows, bars = rows + nodes[number]["rows"], bars + len(nodes[number]["bars"])
        if chosen and (rows > _SAMPLED_ROWS or bars > _MOST_BARS):
            break
        chosen.append(number)
    return {number: nodes[number] for number in sorted(chosen)}


def _lanes(nodes: dict[int, Model], end: float, scale: float) -> Box:
    height = min(26, _PLOT_HEIGHT / _count_rows(nodes))
    gap = min(5, height / 3)
    chart, rack = Box(WIDTH, _TOP), None
    free = {"rack": 0.0, "node": 0.0}  # how far down the names have come, so that none overlap
    for number, node in nodes.items():
        names = {"node": label(f"node {number}{' (slow)' if t.SLOWED in node else ''}", _NAME)}
        if node["rack"] != rack:
            if rack is not None:
                chart.add(Path([(0, 0), (_PLOT_WIDTH, 0)], LINE, 1), _LEFT, chart.height)
                chart.height += gap
            rack = node["rack"]
            names["rack"] = label(f"rack {rack}", SMALL)
        lane = _lane(node, end, scale, height)
        for kind, name in names.items():
            y = chart.height + (lane.height - name.height) / 2
            if y >= free[kind]:
                chart.add(name, 0 if kind == "rack" else _LEFT - 8 - name.width, y)
                free[kind] = y + 13
        chart.add(lane, _LEFT, chart.height)
        chart.height += lane.height + gap
    return chart


def _lane(node: Model, end: float, scale: float, height: float) -> Box:
    lane = Box(_PLOT_WIDTH, node["rows"] * height)
    lane.add(Rectangle(lane.width, lane.height, PANEL))
    for name, start, stop in attempts.outages(node, end):
        lane.add(attempts.outage(name, scale * (stop - start), lane.height), scale * start)
    for bar in sorted(node["bars"], key=lambda bar: bar["critical"]):
        lane.add(attempts.attempt(bar, scale, height), scale * bar["start"], bar["row"] * height)
    if t.SLOWED in node:
        lane.add(attempts.slowdown(), scale * min(node[t.SLOWED], end), 2)
    return lane


def _barrier(height: float) -> Box:
    name = label("barrier", Font(12))
    line = Path([(0, _TOP - 4), (0, height + 2)], INK, 1.4, dashed=True)
    return Box().add(line).add(name, -name.width / 2)


def _axis(ticks: list[float], scale: float) -> Box:
    axis = arrow((0, 0), (_PLOT_WIDTH + 16, 0), INK, 1)
    for time in ticks:
        text = label(f"{time:,.10g}", SMALL)
        axis.add(Path([(0, 0), (0, 5)], INK, 1), scale * time)
        axis.add(text, scale * time - text.width / 2, 6)
    name = label("simulated time in seconds", SMALL)
    return axis.add(name, (_PLOT_WIDTH - name.width) / 2, 23)
