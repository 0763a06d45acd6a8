"""The data flow as a figure: map tasks on the left, reduce tasks on the right, arrows between."""

from collections.abc import Collection, Hashable
from typing import NamedTuple

from mrlab.views.figures.layout import (
    END,
    MIDDLE,
    START,
    arrow,
    column,
    framed,
    row,
    sized,
    wire,
    wrapped,
)
from mrlab.views.figures.shapes import INK, LINE, PANEL, SOFT_INK, WHITE, Area, Box, Font, Rectangle
from mrlab.views.figures.text import CHIP_HEIGHT, CODE, SMALL, STRONG, chip, label, paragraph
from mrlab.views.spans import Model

_RECORD, _PAIRS, _CHIP, _RESULTS = 230, 250, 220, 200  # the greatest widths of the columns
_ARROW, _BETWEEN, _NETWORK, _PADDING = 28, 18, 80, 10
_MOST_WIRES = 24  # with more pairs than this, an arrow stands for all that one task sends another
_BLANK_WIDTH, _BLANK_LINE = 150, 32  # there is room to write by hand
_HEADING = Font(13, bold=True, colour=SOFT_INK)

Cells = list[tuple[Box, Box]]  # for each call, what goes in and what comes out


def draw(model: Model, step: int, blank: Collection[str], marks_step: bool) -> Box:
    """Draw the flow as far as one step. The `blank` phases are left as empty boxes."""
    focus = model["steps"][step].get("focus") if marks_step else None
    return _Flow(model, step, blank, focus).draw()


def draw_upright(model: Model, blank: bool) -> Box:
    """Draw the map tasks above the reduce tasks, for an upright page, and leave the partitions out.

    With `blank`, only the input is filled in, and no box's size depends on what belongs in it.
    """
    flow = _Flow(model, len(model["steps"]) - 1, (), None)
    maps = [flow._map_calls(lane) for lane in model["maps"]]
    reduces = [flow._reduce_calls(lane) for lane in model["reduces"]]
    if blank:
        maps = [[(given, _empty_box()) for given, _ in cells] for cells in maps]
        reduces = [[(_empty_box(3), _empty_box(3, 110))] for _ in reduces]
    shuffle = row([Box(8, 30).add(arrow((4, 3), (4, 27))), label("shuffle", _HEADING)], 6)
    above = _abreast(model["maps"], maps, "read", "map")
    below = _abreast(model["reduces"], reduces, "sort and group", "reduce")
    return framed(column([above, shuffle, below], 4, MIDDLE), (2, 2))


def _abreast(lanes: list[Model], cells: list[Cells], given: str, made: str) -> Box:
    """Draw tasks side by side, each under the names of its two phases."""
    panels = []
    for lane, own in zip(lanes, cells, strict=True):
        calls, head = _lined_up([own]), label(lane["name"], STRONG)
        panels.append(_side([head], calls.boxes, {given: 0, made: calls.second_column}, 0))
    return row(panels, 12, START)


class _Flow:
    def __init__(self, model: Model, step: int, blank: Collection[str], focus: int | None) -> None:
        self.model, self.items = model, model["items"]
        self.step, self.blank, self.focus = step, blank, focus
        sent = sum(len(bin["items"]) for lane in model["maps"] for bin in lane["bins"])
        self.is_crowded = sent > _MOST_WIRES
        # A task's totals would give away a phase that is blank, or still to come.
        self.shows_totals = not blank and step == len(model["steps"]) - 1

    def draw(self) -> Box:
        if not self.model["reduces"]:
            return self._map_side(0)
        height = max(self._map_side(0).height, self._reduce_side(0).height)
        maps = self._map_side(height)
        flow = row([maps, Box(_NETWORK, 0), self._reduce_side(height)])
        heading = label("shuffle", _HEADING)
        flow.add(heading, maps.width + (_NETWORK - heading.width) / 2)
        areas = flow.areas()
        if self.is_crowded or {"partition", "shuffle"} & set(self.blank):
            self._join_tasks(flow, areas)
        self._join_pairs(flow, areas)
        return flow

    # The two sides

    def _map_side(self, height: float) -> Box:
        lanes = self.model["maps"]
        calls = _lined_up([self._map_calls(lane) for lane in lanes])
        bins = [self._sent(lane) for lane in lanes]
        calls_width, bins_width = _widest(calls.boxes), _widest(bins)
        gap = _BETWEEN if self.model["reduces"] else 0
        bodies = [
            row([sized(own, calls_width + gap), sized(sent, bins_width, across=END)])
            for own, sent in zip(calls.boxes, bins, strict=True)
        ]
        headings = {"read": 0.0, "map": calls.second_column}
        if self.model["reduces"]:
            headings[self.model["phases"][2]["name"].lower()] = calls_width + gap
        return _side([self._map_head(lane) for lane in lanes], bodies, headings, height)

    def _reduce_side(self, height: float) -> Box:
        lanes = self.model["reduces"]
        calls = _lined_up([self._reduce_calls(lane) for lane in lanes])
        bins = [self._received(lane) for lane in lanes]
        start = _widest(bins) + 2 * _BETWEEN
        bodies = [row([sized(got, start), own]) for got, own in zip(bins, calls.boxes, strict=True)]
        headings = {"sort and group": start, "reduce": start + calls.second_column}
        return _side([self._reduce_head(lane) for lane in lanes], bodies, headings, height)

    def _map_head(self, lane: Model) -> Box:
        total = f" · {lane['emitted']} → {lane['part']}" if self.shows_totals else ""
        return row([label(lane["name"], STRONG), label(lane["about"] + total, SMALL)], 8)

    def _reduce_head(self, lane: Model) -> Box:
        total = f"{lane['about']} → " if self.shows_totals else ""
        return row([label(lane["name"], STRONG), label(total + lane["part"], SMALL)], 8)

    # What a task holds

    def _map_calls(self, lane: Model) -> Cells:
        if {"read", "map"} <= set(self.blank):
            return [(_empty_box(3), _empty_box(3))]
        cells = []
        for call in lane["rows"]:
            given = _empty_box() if "read" in self.blank else self._given(call)
            made = _empty_box(1, _PAIRS) if "map" in self.blank else self._made(call, _PAIRS)
            cells.append((given, made))
        return cells or [(paragraph(lane.get("idle", ""), _RECORD, SMALL), Box())]

    def _reduce_calls(self, lane: Model) -> Cells:
        # The number of calls is part of the answer, so every task gets boxes of the same size.
        lines = max(2, *(len(each["rows"]) for each in self.model["reduces"]))
        if {"group", "reduce"} <= set(self.blank):
            return [(_empty_box(lines), _empty_box(lines))]
        cells = []
        for call in lane["rows"]:
            given = _empty_box() if "group" in self.blank else self._given(call)
            made = _empty_box() if "reduce" in self.blank else self._made(call, _RESULTS)
            cells.append((given, made))
        return cells

    def _given(self, call: Model) -> Box:
        return self._item(call["record"]) if "record" in call else label(call["hook"], CODE)

    def _made(self, call: Model, width: float) -> Box:
        if not call["pairs"]:
            return label(call["empty"], SMALL)
        return wrapped(map(self._item, call["pairs"]), width)

    def _sent(self, lane: Model) -> Box:
        bins = {bin["name"]: bin["items"] for bin in lane["bins"]}
        drawn = []
        for target in self.model["reduces"]:
            name = f"to {target['name'].lower()}"
            if "partition" in self.blank or name in bins:
                content = self._bin(bins.get(name, []), "partition", self.model["maps"])
                drawn.append(row([paragraph(name.replace(" ", "\n", 1), 70, SMALL), content], 6))
                content.name = "sent", lane["name"], target["name"]
        return column(drawn, 9, END)

    def _received(self, lane: Model) -> Box:
        bins = {bin["name"]: bin["items"] for bin in lane["bins"]}
        drawn = []
        for source in self.model["maps"]:
            name = f"from {source['name'].lower()}"
            if "shuffle" in self.blank or name in bins:
                content = self._bin(bins.get(name, []), "shuffle", self.model["reduces"])
                drawn.append(column([label(name, SMALL), content], 1))
                content.name = "received", source["name"], lane["name"]
        return column(drawn, 5)

    def _bin(self, items: list[int], phase: str, lanes: list[Model]) -> Box:
        if phase in self.blank:
            most = max((len(bin["items"]) for lane in lanes for bin in lane["bins"]), default=0)
            return _empty_box(most // 2 + 1)
        boxes = [self._item(item) for item in items]
        if self.is_crowded:
            return framed(wrapped(boxes, 170), (4, 4), WHITE, LINE)
        return column(boxes, 3, END if phase == "partition" else 0)

    def _item(self, number: int) -> Box:
        item = self.items[number]
        if "chip" in item:
            box = chip(item["chip"], _CHIP)
        else:
            box = column([label(item["label"], SMALL), paragraph(item["text"], _RECORD, CODE)])
            box = sized(box, 20, CHIP_HEIGHT)
        if item["at"] > self.step:  # it keeps its room, so that nothing moves from slide to slide
            outline = Rectangle(box.width, box.height, stroke=LINE, radius=4, dashed=True)
            box = Box(box.width, box.height).add(outline)
        if number == self.focus:
            box.add(Rectangle(box.width + 5, box.height + 5, "none", INK, 2.5, 6), -2.5, -2.5)
        return Box(box.width, box.height, name=number).add(box)

    # Arrows

    def _join_tasks(self, flow: Box, areas: dict[Hashable, Area]) -> None:
        for source in self.model["maps"]:
            for target in self.model["reduces"]:
                start = areas.get(("sent", source["name"], target["name"]))
                end = areas.get(("received", source["name"], target["name"]))
                if start and end:
                    flow.add(wire(start.right, end.left, thickness=1.6))

    def _join_pairs(self, flow: Box, areas: dict[Hashable, Area]) -> None:
        for number, item in enumerate(self.items):
            is_focus = number == self.focus
            if not item.get("wire") or item["at"] > self.step or number not in areas:
                continue
            for parent in item["from"]:
                if parent in areas and (is_focus or not self.is_crowded):
                    start, end = areas[parent].right, areas[number].left
                    flow.add(wire(start, end, INK, 2.4) if is_focus else wire(start, end))


class _Calls(NamedTuple):
    boxes: list[Box]  # one for each task
    second_column: float  # where what comes out of a call starts


def _lined_up(lanes: list[Cells]) -> _Calls:
    """Draw each call as an arrow, with the arrows of all tasks below one another."""
    width = _widest([given for cells in lanes for given, _ in cells])
    boxes = []
    for cells in lanes:
        lines = []
        for given, made in cells:
            pointer = Box(_ARROW, 0).add(arrow((5, 0), (_ARROW - 4, 0)) if made.width else Box())
            lines.append(row([sized(given, width), pointer, made]))
        boxes.append(column(lines, 7))
    return _Calls(boxes, width + _ARROW)


def _side(heads: list[Box], bodies: list[Box], headings: dict[str, float], height: float) -> Box:
    """Draw a panel for each task, under the names of the phases. They stretch to `height`."""
    names = Box(0, 20)
    for name, x in headings.items():
        heading = label(name, _HEADING)
        names.width = max(x, names.width + 10 * bool(x))  # a narrow column's name must not overlap
        names.add(heading, _PADDING + names.width)
        names.width += heading.width
    width = _widest([names, *heads, *bodies])

    def panels(extra: float) -> Box:
        drawn = []
        for head, body in zip(heads, bodies, strict=True):
            content = column([head, sized(body, width, body.height + extra)], 6)
            drawn.append(framed(sized(content, width), (_PADDING, 8), PANEL, LINE, 0.8))
        return column([names, column(drawn, 8)])

    spare = max(0, height - panels(0).height)
    return panels(spare / max(1, len(heads)))


def _empty_box(lines: int = 1, width: float = _BLANK_WIDTH) -> Box:
    height = lines * _BLANK_LINE
    return Box(width, height).add(Rectangle(width, height, WHITE, INK, 1, 4))


def _widest(boxes: list[Box]) -> float:
    return max((box.width for box in boxes), default=0)
