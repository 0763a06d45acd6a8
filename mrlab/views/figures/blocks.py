"""The block map: nodes down, blocks across, and a square wherever a node holds a replica."""

from string import ascii_letters

from mrlab.views.figures.layout import MIDDLE, column, row, sized, wrapped
from mrlab.views.figures.page import WIDTH, figure
from mrlab.views.figures.shapes import INK, LINE, PANEL, WHITE, Box, Font, Path, Rectangle
from mrlab.views.figures.text import SMALL, STRONG, label, paragraph
from mrlab.views.palette import COLOURS
from mrlab.views.spans import Model, bold

MOST_BLOCKS = 24
_MOST_NODES = 24
_RACK_WIDTH, _NAMES_WIDTH, _BETWEEN_FILES, _SQUARE = 60, 176, 8, 16


def draw(title: str, grid: Model) -> Box:
    files, numbers = grid["files"], _chosen_nodes(grid)
    notes = [grid["note"].strip()]
    if len(numbers) < len(grid["nodes"]):
        notes.append(f"{len(numbers)} of {len(grid['nodes']):,} nodes are drawn.")
    height = 28 if len(numbers) <= 12 else 21
    cell = Box(_cell_width(files), height)
    lines = [_node(grid, numbers, place, cell) for place in range(len(numbers))]
    if not files:
        return figure(title, grid["sentence"], [column(lines)], notes)
    head, key = _head(files, cell)
    counts = [[_count(block) for block in file["blocks"]] for file in files]
    foot = _line(label("live replicas", SMALL), counts, cell)
    foot.add(Path([(0, 0), (foot.width, 0)], INK, 1))
    body = [column([head, *lines, foot]), _legend(grid), key]
    return figure(title, grid["sentence"], body, notes)


def _blocks(files: list[Model]) -> list[Model]:
    return [block for file in files for block in file["blocks"]]


def _chosen_nodes(grid: Model) -> list[int]:
    """Choose the nodes to draw: first those with a replica, and of them first the dead."""
    holders = {node for block in _blocks(grid["files"]) for node in block["replicas"]}
    nodes = grid["nodes"]
    by_interest = sorted(range(len(nodes)), key=lambda n: (n not in holders, not nodes[n]["dead"]))
    return sorted(by_interest[:_MOST_NODES])


def _cell_width(files: list[Model]) -> float:
    blocks = _blocks(files)
    widest = max((label(str(block["number"]), SMALL).width for block in blocks), default=0)
    room = WIDTH - _NAMES_WIDTH - _BETWEEN_FILES * len(files)
    return max(min(96, room / max(1, len(blocks))), widest + 6, 22)


def _line(name: Box, files: list[list[Box]], cell: Box) -> Box:
    groups = [row(sized(box, cell.width, cell.height, MIDDLE) for box in file) for file in files]
    return row([sized(name, _NAMES_WIDTH, cell.height), row(groups, _BETWEEN_FILES)])


def _head(files: list[Model], cell: Box) -> tuple[Box, Box]:
    """Name the files and number their blocks. Long paths become letters, with a key to them."""
    widths = [cell.width * len(file["blocks"]) for file in files]
    names, key = [label(file["path"], STRONG) for file in files], Box()
    if any(name.width > width for name, width in zip(names, widths, strict=True)):
        letters = ascii_letters.swapcase()[: len(files)]
        names = [label(letter, STRONG) for letter in letters]
        paths = ([bold(x), f" {file['path']}"] for x, file in zip(letters, files, strict=True))
        key = wrapped((row([paragraph(path, WIDTH - 16), Box(16, 0)]) for path in paths), WIDTH)
    for place, width in enumerate(widths):
        names[place] = sized(names[place], width, 24, MIDDLE)
        names[place].add(Path([(0, 23), (width, 23)], INK, 1))
    numbers = [[label(str(block["number"]), SMALL) for block in file["blocks"]] for file in files]
    first = row([sized(label("file", SMALL), _NAMES_WIDTH), row(names, _BETWEEN_FILES)])
    return column([first, _line(label("block", SMALL), numbers, cell)]), key


def _node(grid: Model, numbers: list[int], place: int, cell: Box) -> Box:
    number = numbers[place]
    node = grid["nodes"][number]
    starts_rack = place == 0 or node["rack"] != grid["nodes"][numbers[place - 1]]["rack"]
    rack = label(f"rack {node['rack']}" if starts_rack else "", SMALL)
    name = label(f"node {number}{' (dead)' if node['dead'] else ''}", STRONG._replace(size=13))
    replicas = []
    for file in grid["files"]:
        replica = _replica(file["c"], node["dead"])
        replicas.append([replica if number in b["replicas"] else Box() for b in file["blocks"]])
    line = _line(row([sized(rack, _RACK_WIDTH), name]), replicas, cell)
    whole = Box(line.width, line.height)
    whole.add(Rectangle(line.width - _RACK_WIDTH + 6, line.height - 2, PANEL), _RACK_WIDTH - 6, 1)
    if starts_rack:
        whole.add(Path([(0, 0), (line.width, 0)], LINE, 1.5))
    return whole.add(line)


def _replica(colour: int, dead: bool) -> Box:
    square = Box(_SQUARE, _SQUARE)
    square.add(Rectangle(_SQUARE, _SQUARE, WHITE if dead else COLOURS[colour][0], INK, radius=2))
    if dead:
        square.add(Path([(3, 3), (13, 13)], INK, 1.6)).add(Path([(13, 3), (3, 13)], INK, 1.6))
    return square


def _count(block: Model) -> Box:
    """Draw the number of live replicas, in a ring if it is too low and on black if it is 0."""
    text = label(str(block["live"]), Font(13, bold=True, colour=INK if block["live"] else WHITE))
    if block["live"] >= block["wanted"]:
        return text
    return _ring(filled=not block["live"]).add(sized(text, 18, 18, MIDDLE))


def _ring(filled: bool) -> Box:
    return Box(18, 18).add(Rectangle(18, 18, INK if filled else WHITE, INK, 1.4, radius=9))


def _legend(grid: Model) -> Box:
    blocks = _blocks(grid["files"])
    entries = [(_replica(0, False), "replica")]
    if any(block["live"] < len(block["replicas"]) for block in blocks):
        entries.append((_replica(0, True), "replica on a dead node"))
    if any(0 < block["live"] < block["wanted"] for block in blocks):
        entries.append((_ring(False), "under-replicated"))
    if any(not block["live"] for block in blocks):
        entries.append((_ring(True), "missing"))
    return row((row([sign, label(name, SMALL)], 6) for sign, name in entries), 18)
