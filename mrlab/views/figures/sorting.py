"""Sorted runs on the left, and arrows from them into the merged groups and their reduce calls."""

from typing import NamedTuple

from mrlab.errors.messages import many
from mrlab.views.figures.layout import END, START, column, framed, row, sized, wire, wrapped
from mrlab.views.figures.page import WIDTH, figure
from mrlab.views.figures.parts import (
    POINTER_WIDTH,
    centred,
    chips,
    fitting,
    heading,
    heap,
    named,
    panel,
    pointer,
)
from mrlab.views.figures.shapes import INK, LINE, PANEL, WHITE, Box, Path, Rectangle
from mrlab.views.figures.text import CHIP_HEIGHT, CODE, SMALL, chip, label, paragraph
from mrlab.views.palette import COLOURS
from mrlab.views.spans import Model

_PAIRS, _CALL, _OUTPUT, _WIRES, _BRACKET = 220, 290, 170, 70, 22
_TASK_HEIGHT, _HEIGHT, _SPILLS_HEIGHT, _GAP = 560, 760, 340, 8
_DIRECTIONS = {"up": "↑", "down": "↓"}
_PARTS = (
    "The bold part of a key groups and sorts. A part with ↑ or ↓ only sorts, in that direction."
)


class _Merge(NamedTuple):
    """One task's boxes, before their columns are lined up with those of the other tasks."""

    task: Model
    runs: Box
    groups: list[list[Box]]  # the pairs, the call and the output of each

    @property
    def height(self) -> float:
        return max(self.runs.height, column(map(row, self.groups), _GAP).height)


def draw(title: str, model: Model) -> Box:
    if not model["tasks"]:
        return figure(title, model["sentence"], [])
    tasks, first = model["tasks"], model["tasks"][model["first"]]
    merges = sorted(_chosen(tasks, first), key=lambda merge: tasks.index(merge.task))
    drawn = [merge.task for merge in merges]
    notes = []
    if any("parts" in p["chip"] for task in drawn for run in task["runs"] for p in run["pairs"]):
        notes.append(_PARTS)
    others = [task for task in tasks if _is_reduce(task) and task not in drawn]
    notes += [f"{task['name']} is not drawn. It has {task['about']}." for task in others[:3]]
    if rest := model["reducers"] - sum(map(_is_reduce, drawn)) - len(others[:3]):
        notes.append(f"The figure leaves out {many(rest, 'more reduce task')}.")
    return figure(title, first["sentence"], [_panels(merges)], notes)


def _panels(merges: list[_Merge]) -> Box:
    """Put the map task to the left of the reduce tasks or, if they are too wide, above them."""
    maps = [merge for merge in merges if not _is_reduce(merge.task)]
    reduces = [merge for merge in merges if _is_reduce(merge.task)]
    sides = []
    for side in filter(None, [maps, reduces]):
        widths = _column_widths(side)
        sides.append(column((_board(merge, widths) for merge in side), 12))
    return wrapped(sides, WIDTH - 32, 12, START)


def _is_reduce(task: Model) -> bool:
    return bool(task["name"].startswith("Reduce"))


def _chosen(tasks: list[Model], first: Model) -> list[_Merge]:
    """Take the fullest reduce task, a map task with several spills, and others that fit."""
    spilled = [task for task in tasks if not _is_reduce(task) and len(task["runs"]) > 1]
    reduces = [task for task in tasks if _is_reduce(task) and task["groups"] and task is not first]
    merges: list[_Merge] = []
    room = _HEIGHT + (_SPILLS_HEIGHT if spilled else 0.0)
    for task in first, *spilled[:1], *reduces[:3]:
        merge = _merge(task, is_dense=False)
        if merge.height > _TASK_HEIGHT:
            merge = _merge(task, is_dense=True)
        needed = merge.height + 90  # with the panel's headings and its footer
        if not merges or needed <= room:
            merges.append(merge)
            room -= needed
    return merges


def _merge(task: Model, is_dense: bool) -> _Merge:
    """Draw a task. A dense one has its pairs side by side, and only the groups that fit."""
    groups = [_group(task, number, is_dense) for number in range(len(task["groups"]))]
    if is_dense:
        groups = groups[: len(fitting(map(row, groups), _TASK_HEIGHT, _GAP))]
    later = task["groups"][len(groups) :]
    left_out = {source for group in later for pair in group["pairs"] for source in pair["from"]}
    runs = [_run(run, left_out, is_dense) for run in task["runs"]]
    if is_dense:
        runs = fitting(runs, _TASK_HEIGHT, 6)
    width = max((run.width for run in runs), default=0)
    frames = [framed(sized(run, width, across=END), (6, 5), WHITE, LINE, 0.8) for run in runs]
    if is_dense:
        frames = [named(frame, ("run", number)) for number, frame in enumerate(frames)]
    if hidden := len(task["runs"]) - len(runs):
        frames.append(label(f"and {many(hidden, 'more run')}", SMALL))
    return _Merge(task, column(frames, 6), groups)


def _run(run: Model, left_out: set[int], is_dense: bool) -> Box:
    pairs = [pair for pair in run["pairs"] if pair["id"] not in left_out]
    if is_dense:
        content = heap([_chip(p["chip"]) for p in pairs], _PAIRS, len(run["pairs"]) - len(pairs))
    else:
        content = column([named(_chip(p["chip"]), p["id"]) for p in pairs], 3, END)
    return column([label(run["name"], SMALL), content], 3, END)


def _group(task: Model, number: int, is_dense: bool) -> list[Box]:
    group = task["groups"][number]
    boxes, more = [_chip(pair["chip"]) for pair in group["pairs"]], group.get("more", 0)
    if is_dense:
        pairs = heap(boxes, _PAIRS, more)
    else:
        boxes = [named(box, (number, place)) for place, box in enumerate(boxes)]
        pairs = column([*boxes, heap([], _PAIRS, more)], 3)
    name = paragraph(group.get("label", ""), _CALL, SMALL)
    call = column([name, paragraph(group["call"], _CALL, CODE)])
    output = Box()
    if group.get("outputs"):
        output = chips(group["outputs"], _OUTPUT, group["moreOutputs"])
    elif "outputs" in group:
        output = label(task["empty"], SMALL)
    return [pairs, call, output]


def _chip(pair: Model) -> Box:
    """Draw a pair. In a secondary sort, each part of its key has a cell of its own."""
    if "parts" not in pair:
        return chip(pair, _PAIRS)
    colour, ink = COLOURS[pair["c"]]
    cells = []
    for text, role in pair["parts"]:
        if role == "group":
            cells.append((text, CODE._replace(bold=True, colour=ink), colour))
        else:
            cells.append((text + _DIRECTIONS.get(role, ""), CODE, PANEL))
    cells.append((pair["v"], CODE, WHITE))
    texts = [paragraph(text, max(50, 1.6 * _PAIRS / len(cells)), font) for text, font, _ in cells]
    height = max(CHIP_HEIGHT, *(text.height + 4 for text in texts))
    boxes = []
    for text, (_, _, fill) in zip(texts, cells, strict=True):
        width = text.width + 8
        box = Box(width, height).add(Rectangle(width, height, fill, INK, 0.7))
        boxes.append(box.add(centred(text, width, height)))
    return row(boxes)


def _column_widths(merges: list[_Merge]) -> list[float]:
    lines = [[heading(name) for name in merge.task["heads"]] for merge in merges]
    lines += [[merge.runs, *cells] for merge in merges for cells in merge.groups]
    return [max(box.width for box in boxes) for boxes in zip(*lines, strict=True)]


def _board(merge: _Merge, widths: list[float]) -> Box:
    task = merge.task
    if not merge.groups:
        return panel(task["name"], "", paragraph(task["footer"], WIDTH - 60, SMALL))
    gaps = [_WIRES, _BRACKET, POINTER_WIDTH, 0]
    columns = zip(task["heads"], widths, gaps, strict=True)
    heads = row(sized(heading(name), width + gap) for name, width, gap in columns)
    groups = column((_group_line(cells, widths) for cells in merge.groups), _GAP)
    board = row([sized(merge.runs, widths[0], across=END), named(groups, "merged")], _WIRES)
    _add_wires(board, task)
    footer = task["footer"]
    if hidden := len(task["groups"]) - len(merge.groups):
        footer += f" The figure has no room for the last {many(hidden, 'group')}."
    body = [heads, board, paragraph(footer.strip(), heads.width, SMALL)]
    return panel(task["name"], "", column(body, 6))


def _group_line(cells: list[Box], widths: list[float]) -> Box:
    pairs, call, output = cells
    bracket = Box(_BRACKET, pairs.height)
    if pairs.height:
        bracket.add(Path([(5, 0), (11, 0), (11, pairs.height), (5, pairs.height)], INK))
    to_output = pointer() if output.width else Box()
    return row([sized(pairs, widths[1]), bracket, sized(call, widths[2]), to_output, output])


def _add_wires(board: Box, task: Model) -> None:
    """Join each pair to its place in a group or, in a dense drawing, each run to the merge."""
    areas = board.areas()
    for number, group in enumerate(task["groups"]):
        for place, pair in enumerate(group["pairs"]):
            for source in pair["from"]:
                if source in areas:
                    board.add(wire(areas[source].right, areas[number, place].left))
    merged = areas["merged"]
    meeting = merged.x - 8, merged.left[1]
    runs = [areas["run", n] for n in range(len(task["runs"])) if ("run", n) in areas]
    for run in runs:
        board.add(wire(run.right, meeting, thickness=1.6))
    if runs:
        corners = [(4, 0.0), (0, 0), (0, merged.height), (4, merged.height)]
        board.add(Path(list(corners), INK), meeting[0], merged.y)
