"""The bars of a timeline and their legend. Each look differs in shape or shade, for grey print."""

from mrlab import trace as t
from mrlab.views.figures.layout import row, wrapped
from mrlab.views.figures.shapes import INK, PANEL, SOFT_INK, WHITE, Box, Font, Path, Rectangle
from mrlab.views.figures.text import SMALL, label
from mrlab.views.spans import Model

_FILLS = {"map": "#bfe1f6", "reduce": "#e69f00"}
_FAILED, _DEAD = "#7a2900", "#6b7484"
_LEAST_LABELLED = 14  # the height of a bar that has room for its name
_PLAIN: Model = {"kind": "map", "name": "", "state": t.SUCCEEDED, "critical": False, "moving": []}
_LEGEND: dict[str, tuple[str, Model]] = {
    "map": ("map (m)", {}),
    "reduce": ("reduce (r)", {"kind": "reduce"}),
    "network": ("over the network", {"moving": [["network", 0, 1]]}),
    "wait": ("waiting", {"kind": "reduce", "moving": [["wait", 0, 1]]}),
    t.FAILED: ("failed", {"state": t.FAILED}),
    t.KILLED: ("killed", {"state": t.KILLED}),
    t.LOST: ("output lost", {"state": t.LOST}),
    "critical": ("critical path", {"critical": True}),
}


def attempt(bar: Model, scale: float, height: float) -> Box:
    """Draw one attempt, with `scale` pixels to a second."""
    width, state = max(1.5, scale * (bar["end"] - bar["start"])), bar["state"]
    fill = {t.FAILED: _FAILED, t.KILLED: WHITE}.get(state, _FILLS[bar["kind"]])
    edge = Rectangle(width, height, "none", SOFT_INK, min(0.8, height / 12))
    if state == t.KILLED:
        edge = edge._replace(dashed=True, thickness=min(1.4, height / 6))
    if bar["critical"]:
        edge = edge._replace(stroke=INK, thickness=min(2.4, height / 4))
    box = Box(width, height).add(edge._replace(fill=fill))
    for doing, start, end in bar["moving"]:
        if state != t.FAILED and scale * (end - start) >= 0.5:
            box.add(_stretch(doing, scale * (end - start), height), scale * (start - bar["start"]))
    if state == t.LOST:
        box.add(_zigzag(width, height))
    if len(box.parts) > 1:
        box.add(edge)
    name = label(bar["name"], Font(12, colour=WHITE if state == t.FAILED else INK))
    if height >= _LEAST_LABELLED and 0 < name.width <= width - 4:
        x, y = min(4, (width - name.width) / 2), min(0, height - 15.5)
        if state == t.LOST:
            box.add(Rectangle(name.width + 2, 11, fill), x - 1, y + 2.5)
        box.add(name, x, y)
    return box


def _stretch(doing: str, width: float, height: float) -> Box:
    if doing == "network":
        return Box().add(Rectangle(width, 0.3 * height, SOFT_INK), 0, 0.7 * height)
    line = Path([(0, 0.8 * height), (width, 0.8 * height)], INK, min(1, height / 8), dashed=True)
    return Box().add(Rectangle(width, height, "#fdf3dc")).add(line)


def _zigzag(width: float, height: float) -> Path:
    turns = max(2, round(width / 6))
    return Path([(width * n / turns, height * (n % 2)) for n in range(turns + 1)], thickness=0.7)


def outages(node: Model, end: float) -> list[tuple[str, float, float]]:
    """List when a node is "silent", and from when the master knows it to be "dead"."""
    if t.DIED not in node:
        return []
    died = min(node[t.DIED], end)
    noticed = min(node.get(t.NOTICED, end if died else 0), end)
    stretches = ("silent", died, noticed), ("dead", noticed, end)
    return [(name, start, stop) for name, start, stop in stretches if stop > start]


def outage(name: str, width: float, height: float) -> Box:
    is_dead = name == "dead"
    box, fill = Box(width, height), _DEAD if is_dead else PANEL
    box.add(Rectangle(width, height, fill))
    box.add(Path([(0, height / 2), (width, height / 2)], _DEAD, min(3, height / 3)))
    box.add(Path([(0, 0), (0, height)], INK, 1.5))
    text = label(name, Font(12, colour=WHITE if is_dead else INK))
    if height >= _LEAST_LABELLED and text.width + 10 < width:
        x = (width - text.width) / 2
        box.add(Rectangle(text.width + 8, height, fill), x - 4)
        box.add(text, x, (height - text.height) / 2)
    return box


def slowdown() -> Box:
    """Draw the mark for the moment at which a node becomes slow. Its tip is at the origin."""
    return Box().add(Path([(-5, -7), (5, -7), (0, 1)], "none", fill=INK))


def legend(nodes: list[Model], end: float, width: float) -> Box:
    """Explain the looks that these nodes use."""
    used = set()
    for bar in (bar for node in nodes for bar in node["bars"]):
        used |= {bar["kind"], bar["state"], *(doing for doing, _, _ in bar["moving"])}
        if bar["critical"]:
            used.add("critical")
    entries = [
        (attempt(_PLAIN | {"start": 0, "end": 1} | look, 24, 13), name)
        for key, (name, look) in _LEGEND.items()
        if key in used
    ]
    if any(t.SLOWED in node for node in nodes):
        entries.append((Box(10, 8).add(slowdown(), 5, 7), "node becomes slow"))
    states = dict.fromkeys(name for node in nodes for name, _, _ in outages(node, end))
    entries += [(outage(name, 24, 13), f"node {name}") for name in states]
    if any("′" in bar["name"] for node in nodes for bar in node["bars"]):
        entries.append((label("m0′", Font(12)), "a later attempt"))
    return wrapped((row([sign, label(name, SMALL), Box(4, 0)], 5) for sign, name in entries), width)
