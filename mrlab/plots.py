"""The lessons' plots. Each returns its matplotlib axes, or a view with a slider over rounds.

>>> import mrlab as mr
>>> run = mr.Job(mr.token_count_mapper, mr.sum_reducer).run(mr.text("to be or not to be"))
>>> mr.plots.bars(run.output, "Words", "times").get_title()
'Words'
"""

import calendar
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

import matplotlib.pyplot as plt
import networkx as nx
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from mrlab import trace
from mrlab.views.frames import Frames
from mrlab.views.palette import COLOURS

# The views' seven colours come first. The other thirteen are far from those and from each other.
_FILLS = [fill for fill, _ in COLOURS] + [
    *("#5B2A86", "#8C510A", "#7FDB3B", "#B2002D", "#F032E6", "#808080", "#1F2FD0"),
    *("#14532D", "#FFB59E", "#8A8F00", "#5FF0D0", "#A98BFF", "#101840"),
]
_HATCHES = ["", "//", ".."]
_MARKERS = "os^Dvh<"  # so that colour is never the only signal
_LEGEND_ROWS = 12
_INK, _UNREACHED = "#3d4757", "#e3e6ea"


def _axes(title: str, xlabel: str, ylabel: str, height: float = 3.2) -> Axes:
    _, axes = plt.subplots(figsize=(7.5, height), layout="constrained")
    return _labelled(axes, title, xlabel, ylabel)


def _labelled(axes: Axes, title: str, xlabel: str, ylabel: str) -> Axes:
    axes.set_title(title, parse_math=False)
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _legend_beside(axes: Axes, *entries: Any, **options: Any) -> None:
    count = len(entries[0] if entries else axes.get_legend_handles_labels()[0])
    options["ncols"] = max(1, math.ceil(count / _LEGEND_ROWS))
    axes.legend(*entries, frameon=False, loc="center left", bbox_to_anchor=(1, 0.5), **options)


def _style(number: int) -> dict[str, Any]:
    return {"color": _FILLS[number % len(_FILLS)], "marker": _MARKERS[number % len(_MARKERS)]}


def _figure(value: float) -> str:
    """Write a number in full. Only a fraction with over twelve digits is rounded, and marked so.

    >>> _figure(54321.06), _figure(2286.0), _figure(2 / 3), _figure(1e6 / 3)
    ('54,321.06', '2,286', '≈0.6667', '≈333,333')
    """
    if not math.isfinite(value):
        return str(value)
    if value == int(value):
        return f"{int(value):,}"
    short = Decimal(f"{value:.12g}")
    if math.isclose(short, value, rel_tol=1e-15):  # so that 0.1 + 0.2 is 0.3
        return f"{short:,f}" if abs(value) >= 1e-6 else f"{short:g}"
    return f"≈{value:,.0f}" if abs(value) >= 1000 else f"≈{value:.4g}"


def bars(values: Mapping[Any, float] | Iterable[tuple[Any, float]], title: str, unit: str) -> Axes:
    """Draw a bar for each name, from the top down, with its figure.

    >>> axes = bars({"the": 3, "cat": 1}, "Words", "times")
    """
    items = dict(values)
    axes = _axes(title, unit, "", height=1.1 + 0.28 * len(items))
    drawn = axes.barh(range(len(items)), list(items.values()), color=_INK)
    axes.bar_label(drawn, list(map(_figure, items.values())), padding=3)
    axes.set_yticks(range(len(items)), list(map(str, items)), parse_math=False)
    axes.margins(x=0.12, y=0.02)
    axes.invert_yaxis()
    return axes


def columns(
    series: Mapping[str, Mapping[Any, float]], title: str, xlabel: str, ylabel: str
) -> Axes:
    """Draw upright bars, side by side for several series.

    >>> axes = columns({"by hash": {0: 5, 1: 4}, "by letter": {0: 8}}, "Load", "reducer", "pairs")
    """
    axes, width = _axes(title, xlabel, ylabel), 0.8 / len(series)
    names = list(dict.fromkeys(name for values in series.values() for name in values))
    for number, (label, values) in enumerate(series.items()):
        places = [n + (number - (len(series) - 1) / 2) * width for n in range(len(names))]
        heights = [values.get(name, 0) for name in names]
        colour = _style(number)["color"] if len(series) > 1 else _INK
        hatch = _HATCHES[number % len(_HATCHES)]
        axes.bar(places, heights, width, label=label, color=colour, hatch=hatch)
    axes.set_xticks(range(len(names)), list(map(str, names)), parse_math=False)
    axes.tick_params("x", labelsize=7 if len(names) > 15 else 10)
    if len(series) > 1:
        _legend_beside(axes)
    return axes


def lines(
    series: Mapping[str, Mapping[Any, float]], title: str, xlabel: str, ylabel: str, log: str = ""
) -> Axes:
    """Draw a line for each series. `log` names the logarithmic axes: "x", "y" or "xy".

    >>> axes = lines({"word count": {1: 0.2, 10: 0.9}}, "Time", "MB", "seconds", log="xy")
    """
    axes = _axes(title, xlabel, ylabel)
    for number, (label, values) in enumerate(series.items()):
        axes.plot(list(values), list(values.values()), label=label, **_style(number))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    _scaled(axes, log)
    if "y" not in log:
        axes.set_ylim(bottom=min(0, axes.get_ylim()[0]))
    if len(series) > 1:
        _legend_beside(axes)
    return axes


def scatter(
    points: Iterable[Sequence[float]], title: str, xlabel: str, ylabel: str, log: str = ""
) -> Axes:
    """Draw a dot for each (x, y).

    >>> axes = scatter([(1, 9), (2, 4), (3, 3)], "Zipf", "rank", "count")
    """
    axes = _axes(title, xlabel, ylabel, height=3.8)
    xs, ys = zip(*points, strict=True)
    size, alpha = (18, 0.45) if len(xs) > 100 else (50, 1)
    axes.scatter(xs, ys, s=size, color=_INK, alpha=alpha, linewidths=0)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    return _scaled(axes, log)


def s_curves(
    chance: Callable[[float, int, int], float],
    measured: Mapping[tuple[int, int], Mapping[float, float]],
    title: str,
) -> Axes:
    """Draw `chance(similarity, bands, rows)` as a line, and the measured shares as marks.

    `measured` gives each (bands, rows) a dict from a similarity to the share of candidates.

    >>> axes = s_curves(lambda s, bands, rows: s**rows, {(1, 2): {0.5: 0.3}}, "One band")
    >>> axes.lines[0].get_xydata()[50].tolist(), axes.lines[1].get_xydata().tolist()
    ([0.5, 0.25], [[0.5, 0.3]])
    """
    axes = _axes(title, "Jaccard similarity", "share that become candidates")
    similarities = [step / 100 for step in range(101)]
    for number, ((bands, rows), shares) in enumerate(measured.items()):
        style, name = _style(number), f"{bands} bands of {rows} rows"
        chances = [chance(similarity, bands, rows) for similarity in similarities]
        axes.plot(similarities, chances, color=style["color"], label=f"{name}: formula")
        axes.plot(list(shares), list(shares.values()), ls="", label=f"{name}: measured", **style)
    _legend_beside(axes, fontsize=9)
    return axes


def _scaled(axes: Axes, log: str) -> Axes:
    for name in log:
        axes.set(**{f"{name}scale": "log"})
        getattr(axes, f"{name}axis").set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    return axes


def reducer_loads(run: Any) -> dict[int, int]:
    """Count the pairs that each reducer of a run got.

    >>> import mrlab as mr
    >>> reducer_loads(mr.Job(mr.token_count_mapper, reducers=2).run(mr.text("a b a")))
    {0: 2, 1: 1}
    """
    ends = [end for end in run.trace.of(trace.TaskEnd) if end.task.kind == "reduce"]
    return {end.task.number: end.counters["Reduce input records"] for end in ends}


def months(means: Iterable[tuple[str, float]], title: str) -> Axes:
    """Draw a line per year, from keys MMYYYY.

    >>> axes = months([("012000", 7.8), ("022000", 12.3)], "Milan")
    """
    years: dict[str, dict[int, float]] = defaultdict(dict)
    for key, mean in sorted(means):
        years[key[2:]][int(key[:2])] = mean
    axes = _axes(title, "month", "mean daily maximum (°C)", height=4.2)
    for number, year in enumerate(sorted(years)):
        style = _style(number)
        style["color"] = colormaps["viridis"](0.9 * number / len(years))
        axes.plot(*zip(*years[year].items(), strict=True), label=year, lw=1, ms=3.5, **style)
    axes.set_xticks(range(1, 13), calendar.month_abbr[1:])
    _legend_beside(axes, title="year", fontsize=8)
    return axes


def k_means_rounds(
    title: str,
    centres: Sequence[Sequence[Any]],
    labels: Sequence[Iterable[Any]],
    objectives: Sequence[float],
) -> Frames:
    """Draw the centres, (point, cluster) pairs and objective at the start and after each round.

    >>> labels = [((0, 0), 0), ((2, 2), 0)]
    >>> view = k_means_rounds("two points", [[(0, 0)], [(1, 1)]], [labels, labels], [8, 4])
    """

    def frame(number: int) -> tuple[Figure, str]:
        legend_width = 1.3 * math.ceil(len(centres[0]) / _LEGEND_ROWS)
        figure = Figure(figsize=(7.6 + legend_width, 4), layout="constrained")
        left, right = figure.subplots(1, 2, width_ratios=(3, 2))
        _clusters(left, list(labels[number]), centres[: number + 1])
        _labelled(right, "The sum of squares", "round", "sum of squared distances")
        right.plot(objectives, color=_UNREACHED, marker="o")
        right.plot(objectives[: number + 1], color=_INK, marker="o")
        right.xaxis.set_major_locator(MaxNLocator(integer=True))
        right.set_ylim(bottom=0)
        objective = f"the sum of squared distances is {objectives[number]:,.4f}"
        return figure, f"{_when(number)}, {objective}."

    return Frames(f"k-means on {title}", map(frame, range(len(centres))))


def _when(round: int) -> str:
    return f"After round {round}" if round else "At the start"


def _clusters(axes: Axes, labelled: list[Any], history: Sequence[Sequence[Any]]) -> None:
    _labelled(axes, "Points, centres and their trails", "x", "y").set_aspect("equal", "datalim")
    for cluster, trail in enumerate(zip(*history, strict=True)):
        xs, ys = ([point[axis] for point, own in labelled if own == cluster] for axis in (0, 1))
        style, (x, y, *_) = _style(cluster), trail[-1]
        axes.scatter(xs, ys, s=16, linewidths=0, label=f"{cluster}: {len(xs)} points", **style)
        axes.plot(*zip(*trail, strict=True), color="black", marker=".", linewidth=1.2)
        axes.scatter(x, y, s=150, edgecolors="black", linewidths=2, zorder=3, **style)
    _legend_beside(axes, title="cluster", fontsize=9)


def graph(
    network: Any,
    title: str,
    groups: Mapping[Any, Any] | None = None,
    sizes: Mapping[Any, float] | None = None,
    legend: str = "",
    bold: Iterable[Any] = (),
) -> Axes:
    """Draw a graph with its nodes coloured by `groups` and sized by `sizes`, and some edges bold.

    >>> axes = graph(nx.path_graph(3), "A path", groups={0: "end", 1: "middle", 2: "end"})
    """
    axes = _axes(title, "", "", height=4.2 if len(network) > 10 else 2.8)
    _draw_graph(axes, network, groups or {}, sizes or {}, legend, list(bold))
    return axes


def graph_rounds(
    network: Any, rounds: Sequence[Mapping[Any, float]], title: str, legend: str
) -> Frames:
    """Colour the nodes by their value in each round. A node at infinity is not yet reached.

    >>> view = graph_rounds(nx.path_graph(2), [{0: 0}, {0: 0, 1: 1}], "Search", "distance")
    """

    def frame(number: int, values: Mapping[Any, float]) -> tuple[Figure, str]:
        figure = Figure(figsize=(7.5, 4.2), layout="constrained")
        reached = {node: int(value) for node, value in values.items() if value < math.inf}
        _draw_graph(_labelled(figure.subplots(), title, "", ""), network, reached, {}, legend, [])
        return figure, f"{_when(number)}: {len(reached)} of {len(network)} nodes reached."

    return Frames(title, (frame(*item) for item in enumerate(rounds)))


def _layout(network: Any) -> dict[Any, Any]:
    """Place the components side by side. One spring layout of them all would shrink each."""
    places: dict[Any, Any] = {}
    left = 0.0
    for nodes in sorted(nx.connected_components(network), key=len, reverse=True):
        part: nx.Graph[Any] = nx.Graph()
        radius = math.sqrt(len(nodes) - 1)
        part.add_nodes_from(node for node in network if node in nodes)
        part.add_edges_from(network.edges(part))
        gap, centre = 1.4 / math.sqrt(len(nodes)), (left + radius, 0)
        places |= nx.spring_layout(part, gap, iterations=300, scale=radius, center=centre, seed=4)
        left += 2 * radius + 3
    return places


def _draw_graph(
    axes: Axes,
    network: Any,
    groups: Mapping[Any, Any],
    sizes: Mapping[Any, float],
    legend: str,
    bold: list[Any],
) -> None:
    places, largest = _layout(network.to_undirected()), max(sizes.values(), default=0)
    areas = {node: 130 + 1100 * sizes[node] / largest if largest else 280 for node in network}
    nx.draw_networkx_edges(
        network, places, ax=axes, edge_color="#a9b0bc", node_size=list(areas.values())
    )
    nx.draw_networkx_edges(network, places, bold, ax=axes, edge_color=_INK, width=1.6)
    looks = {group: _style(number) for number, group in enumerate(sorted(set(groups.values())))}
    for look in looks.values():  # paler, so that black labels can be read
        look["color"] = [0.35 + 0.65 * part for part in to_rgb(look["color"])]
    for node in network:
        look = looks.get(groups.get(node), {"color": _UNREACHED, "marker": "o"})
        area = areas[node] * (1.5 if look["marker"] in "^v<" else 1)  # triangles look smaller
        x, y = places[node]
        axes.scatter(x, y, s=area, zorder=2, color=[look["color"]], marker=look["marker"])
    nx.draw_networkx_labels(network, places, ax=axes, font_size=9)
    axes.set_axis_off()
    axes.margins(0.1)
    if looks:
        handles = [Line2D([], [], linestyle="", markersize=9, **look) for look in looks.values()]
        _legend_beside(axes, handles, list(map(str, looks)), title=legend)
