"""Each file as a ruler with its cuts and the owners of its records, and the line on a boundary."""

from itertools import accumulate, groupby, pairwise

from mrlab.errors.messages import many
from mrlab.views.figures.layout import MIDDLE, column, row
from mrlab.views.figures.page import WIDTH, figure
from mrlab.views.figures.parts import centred, heading
from mrlab.views.figures.shapes import INK, LINE, PANEL, WHITE, Box, Font, Path, Rectangle
from mrlab.views.figures.text import BODY, CODE, SMALL, STRONG, label, paragraph
from mrlab.views.spans import Model

_LEFT = 68  # the room for the names of a ruler's rows
_LENGTH = WIDTH - _LEFT - 60
_MOST_SPLITS, _MOST_NOTES = 12, 3
_BANDS, _RECORDS, _OWNERS, _BOTTOM = 20, 82, 114, 140  # where a ruler's rows start
_BAND_HEIGHT, _RECORD_HEIGHT, _CELL_HEIGHT = 56, 28, 34
_SHADE = "#d5dae3"
_CHARACTER = Font(16, mono=True)


def draw(title: str, model: Model) -> Box:
    files = [_first_splits(file) for file in model["files"]]
    largest = max((file["extent"] for file in files), default=0)
    boundaries = [boundary for file in files for boundary in file["boundaries"]]
    body = []
    for file in files:
        # A small file is drawn shorter than a large one, but long enough for its labels.
        length = max(_LENGTH * file["extent"] / max(1, largest), _room_for(file["splits"]), 220)
        enlarged = file["boundaries"][0] if file["boundaries"] else None
        is_first = enlarged is not None and enlarged is boundaries[0]
        body.append(_Ruler(file, min(length, _LENGTH)).draw(enlarged if is_first else None))
    notes = [f"At byte {b['at']:,}: {b['footer']}" for b in boundaries[:_MOST_NOTES]]
    sentence = boundaries[0]["sentence"] if boundaries else model["sentence"]
    return figure(title, sentence, body, [*notes, model["filesNote"]])


def _first_splits(file: Model) -> Model:
    """Keep as many of a file's splits as have room for their labels."""
    splits = file["splits"][:_MOST_SPLITS]
    while _room_for(splits) > _LENGTH:
        splits.pop()
    if len(splits) == file["count"]:
        return file
    tasks = {split["task"] for split in splits}
    extent = splits[-1]["start"] + splits[-1]["length"]
    return file | {
        "splits": splits,
        "extent": extent,
        "owned": [r for r in file["owned"] if r["task"] in tasks and r["start"] < extent],
        "boundaries": file["boundaries"][: len(splits) - 1],
    }


def _room_for(splits: list[Model]) -> float:
    return len(splits) * (max(_split_label(split).width for split in splits) + 10)


def _split_label(split: Model) -> Box:
    sizes = many(split["length"], "byte"), many(split["records"], split["unit"])
    lines = [label(f"Split {split['task']}", STRONG), *(label(size, SMALL) for size in sizes)]
    return column(lines, 0, MIDDLE)


def _first_that_fits(texts: list[str], width: float, font: Font) -> Box:
    boxes = (label(text, font) for text in texts)
    return next((box for box in boxes if box.width + 4 <= width), Box())


def _cut(height: float) -> Path:
    return Path([(0, 0), (0, height)], INK, 1.8, dashed=True)


class _Ruler:
    def __init__(self, file: Model, length: float) -> None:
        self.file, self.length = file, length
        self.box = Box(_LEFT + length + 28, _BOTTOM)

    def x(self, offset: int) -> float:
        extent: int = max(1, self.file["extent"])
        return _LEFT + self.length * min(offset, extent) / extent

    def draw(self, enlarged: Model | None) -> Box:
        file = self.file
        about = many(file["size"], "byte")
        if len(file["splits"]) < file["count"]:
            about += f". The first {len(file['splits'])} of its {file['count']:,} splits are drawn."
            self.box.add(label("…", STRONG), _LEFT + self.length + 6, _BANDS + 16)
        head = paragraph([{"b": file["name"]}, f", {about}"], WIDTH - 32)
        if not file["extent"]:
            [split] = file["splits"]
            return column([head, label(f"Map {split['task']} has nothing to read.", SMALL)], 2)
        names = {"byte": 0, "splits": _BANDS + 19, "records": _RECORDS + 5, "read by": _OWNERS + 7}
        for name, y in names.items():
            self.box.add(heading(name), 0, y)
        unlabelled = self._add_splits()
        self._add_records(enlarged)
        self._add_offsets()
        self._add_owners()
        if enlarged and enlarged.get("cells"):
            self._add_close_up(enlarged)
        return column([head, self.box, paragraph(" ".join(unlabelled), WIDTH - 32, SMALL)], 4)

    def _add_splits(self) -> list[str]:
        """Draw the splits, and return a sentence about each that is too narrow for its label."""
        sentences = []
        for split in self.file["splits"]:
            left = self.x(split["start"])
            width = self.x(split["start"] + split["length"]) - left
            text = _split_label(split)
            if text.width + 4 > width:
                text = _first_that_fits([str(split["task"])], width, STRONG)
                sentences.append(
                    f"Split {split['task']} starts at byte {split['start']:,}, and has "
                    f"{many(split['length'], 'byte')} and {many(split['records'], split['unit'])}."
                )
            self.box.add(Rectangle(width, _BAND_HEIGHT, PANEL, LINE), left, _BANDS)
            self.box.add(centred(text, width, _BAND_HEIGHT), left, _BANDS)
        return sentences

    def _add_records(self, enlarged: Model | None) -> None:
        labels = Box()
        owners = list(dict.fromkeys(record["task"] for record in self.file["owned"]))
        for record in self.file["owned"]:
            left = self.x(record["start"])
            width = self.x(record["end"]) - left
            is_enlarged = enlarged is not None and enlarged.get("start") == record["start"]
            fill = _SHADE if owners.index(record["task"]) % 2 else WHITE
            outline = Rectangle(width, _RECORD_HEIGHT, fill, INK, 2.2 if is_enlarged else 0.7)
            self.box.add(outline, left, _RECORDS)
            left, width = self._longest_uncut(record)
            text = _first_that_fits([record["name"]], width, BODY._replace(size=13))
            labels.add(centred(text, width, _RECORD_HEIGHT), left, _RECORDS)
        self.box.add(labels)

    def _longest_uncut(self, record: Model) -> tuple[float, float]:
        """Find the left edge and the width of a place for a record's name that no cut crosses."""
        cuts = [
            b["at"] for b in self.file["boundaries"] if record["start"] < b["at"] < record["end"]
        ]
        edges = [self.x(offset) for offset in (record["start"], *cuts, record["end"])]
        places = [(left, right - left) for left, right in pairwise(edges)]
        return max(places, key=lambda place: round(place[1]))

    def _add_offsets(self) -> None:
        cuts = [boundary["at"] for boundary in self.file["boundaries"]]
        for offset in cuts:
            self.box.add(_cut(_OWNERS - _BANDS + 2), self.x(offset), _BANDS - 3)
        free = 0.0
        for offset in self.file["splits"][0]["start"], *cuts, self.file["extent"]:
            text = label(f"{offset:,}", SMALL._replace(bold=offset in cuts, colour=INK))
            left = self.x(offset) - text.width / 2
            if left >= free:
                self.box.add(text, left, 1)
                free = left + text.width + 6
        self.box.width = max(self.box.width, free)

    def _add_owners(self) -> None:
        """Draw a bracket under the records of each map task."""
        for task, group in groupby(self.file["owned"], lambda record: record["task"]):
            records = list(group)
            left = self.x(records[0]["start"])
            width = self.x(records[-1]["end"]) - left
            inset = min(2, width / 2)
            corners = [(inset, 0.0), (inset, 6), (width - inset, 6), (width - inset, 0)]
            self.box.add(Path(corners, INK), left, _OWNERS)
            text = _first_that_fits([f"map {task}", str(task)], width, STRONG)
            self.box.add(centred(text, width), left, _OWNERS + 7)

    def _add_close_up(self, boundary: Model) -> None:
        close_up = _close_up(boundary)
        self.box.add(close_up, _LEFT, _BOTTOM + 14)
        self.box.add(heading("close-up"), 0, _BOTTOM + 44)
        self.box.width = max(self.box.width, _LEFT + close_up.width)
        self.box.height += 14 + close_up.height


def _close_up(boundary: Model) -> Box:
    """Draw the line on a boundary. Each character has a box as wide as its bytes."""
    cells, at = boundary["cells"], boundary["at"]
    per_byte = min(30, (_LENGTH - 40) / sum(cell["bytes"] for cell in cells))
    boxes = [_cell(cell, per_byte, is_beyond=cell["at"] >= at) for cell in cells]
    lead = label("… " if cells[0]["at"] > boundary["start"] else "")
    trail = label(" …" if cells[-1]["at"] + cells[-1]["bytes"] < boundary["end"] else "")
    line = row([lead, *boxes, trail])
    lefts = accumulate((box.width for box in boxes), initial=lead.width)
    x = next(
        left + box.width * (at - cell["at"]) / cell["bytes"]  # a cut can fall inside a character
        for cell, box, left in zip(cells, boxes, lefts, strict=False)
        if at < cell["at"] + cell["bytes"]
    )
    before, beyond = label(boundary["before"]), label(boundary["beyond"])
    callouts = row([before, beyond], max(24, line.width - before.width - beyond.width))
    whole = column([Box(0, 17), line, callouts], 5)
    name = label(f"boundary at {at:,}", STRONG)
    whole.add(name, max(0, min(x - name.width / 2, whole.width - name.width)))
    return whole.add(_cut(_CELL_HEIGHT + 8), x, 18)


def _cell(cell: Model, per_byte: float, is_beyond: bool) -> Box:
    is_escape = len(cell["text"]) > 1
    text = label(cell["text"].strip(" "), CODE._replace(size=12) if is_escape else _CHARACTER)
    width = max(cell["bytes"] * per_byte, text.width + 2)
    outline = Rectangle(width, _CELL_HEIGHT, _SHADE if is_beyond else WHITE, INK, 0.7)
    return Box(width, _CELL_HEIGHT).add(outline).add(centred(text, width, _CELL_HEIGHT))
