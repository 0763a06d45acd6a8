"""Where the files are cut, which task owns each record, and the record on each boundary."""

from collections import defaultdict
from itertools import accumulate

from mrlab.errors.messages import many
from mrlab.trace import Read, SplitRead, Trace
from mrlab.views.models.records import file_name, unit_of
from mrlab.views.palette import Palette, maps_of
from mrlab.views.sketch import Sketch, Table
from mrlab.views.spans import Model, Rich, bar, bold, visible
from mrlab.writables.types import utf8

_MOST_FILES, _MOST_SPLITS, _MOST_RECORDS = 5, 48, 80
_AROUND = 14  # characters on each side of a boundary
_SLIDER_STOPS = 60


def model(trace: Trace, palette: Palette) -> Model:
    by_file: dict[str, list[SplitRead]] = defaultdict(list)
    for task in maps_of(trace):
        for piece in trace.of(SplitRead, task):
            by_file[piece.path].append(piece)
    files = [_file(trace, pieces) for pieces in list(by_file.values())[:_MOST_FILES]]
    left_out = []
    if len(by_file) > len(files):
        left_out.append(f"{len(files)} of {len(by_file):,} files are drawn.")
    files_note = " ".join(left_out)  # a figure draws fewer splits, and counts them itself
    if any(len(pieces) > _MOST_SPLITS for pieces in by_file.values()):
        left_out.append(f"Only a file's first {_MOST_SPLITS} splits are drawn.")
    return {
        "files": files,
        "sentence": _sentence(trace, len(by_file)),
        "note": " ".join(left_out),
        "filesNote": files_note,
    }


def options(trace: Trace) -> list[int]:
    """List the slider's split sizes, which cut the largest file into one to about ten splits."""
    largest = max((p.file_size for p in trace.of(SplitRead) if p.splittable), default=0)
    if largest < 2:
        return []
    least = max(1, largest // 10)
    stride = (largest - least) / _SLIDER_STOPS
    sizes = {round(least + stop * stride) for stop in range(_SLIDER_STOPS + 1)}
    return sorted(sizes | {setting(trace)})


def setting(trace: Trace) -> int:
    longest = max((piece.length for piece in trace.of(SplitRead)), default=1)
    largest = max((piece.file_size for piece in trace.of(SplitRead)), default=1)
    return max(1, min(trace.job.split_size or longest, largest))


def _sentence(trace: Trace, files: int) -> Rich:
    """Explain the number of map tasks. This is shown when there is no boundary to explain."""
    pieces, maps = trace.of(SplitRead), bold(many(trace.job.maps, "map task"))
    if any(not piece.splittable for piece in pieces):
        return ["A compressed or unsplittable file is read whole, whatever its size: ", maps, "."]
    if trace.job.maps < files:
        return [f"{many(files, 'file')} are packed into ", maps, "."]
    if files > 1:
        return ["A split never spans two files, so there are ", maps, "."]
    if trace.job.maps == 1:
        return ["The input fits in one split, so there is ", maps, "."]
    return [f"The {unit_of(trace)}s are shared among ", maps, "."]


def _file(trace: Trace, pieces: list[SplitRead]) -> Model:
    by_start = {piece.start: piece for piece in reversed(pieces)}
    pieces = [by_start[start] for start in sorted(by_start)[:_MOST_SPLITS]]
    first, last = pieces[0], pieces[-1]
    return {
        "name": file_name(first.path),
        "size": first.file_size,
        "extent": max(last.start + last.length, (last.end or 0) if last.splittable else 0),
        "count": len(by_start),
        "splits": [
            {
                "task": _number(p),
                "start": p.start,
                "length": p.length,
                "records": p.records,
                "unit": p.unit,
            }
            for p in pieces
        ],
        "owned": _owned(trace, pieces),
        "boundaries": [_boundary(pieces, piece) for piece in pieces[1:]],
    }


def _number(piece: SplitRead | Read) -> int:
    assert piece.task is not None
    return piece.task.number


def _owned(trace: Trace, pieces: list[SplitRead]) -> list[Model]:
    """Say which task owns each record or, if there are many records, each range of them."""
    unit = pieces[0].unit
    reads = [r for p in pieces for r in trace.of(Read, p.task) if r.path == p.path and r.end]
    reads = sorted({r.offset: r for r in reads}.values(), key=lambda read: read.offset or 0)
    distinct = len(reads) == sum(piece.records for piece in pieces) <= _MOST_RECORDS
    if distinct and pieces[0].splittable:
        return [
            {"start": r.offset, "end": r.end, "task": _number(r), "name": f"{unit} {n}"}
            for n, r in enumerate(reads, 1)
        ]
    return [
        {
            "start": p.first if p.splittable and p.first is not None else p.start,
            "end": p.end if p.splittable and p.end else p.start + p.length,
            "task": _number(p),
            "name": many(p.records, unit),
        }
        for p in pieces
        if p.records
    ]


def _boundary(pieces: list[SplitRead], after: SplitRead) -> Model:
    at, unit = after.start, after.unit
    others = (piece for piece in pieces if piece is not after)
    owner = next((p for p in others if p.last is not None and p.last <= at < (p.end or 0)), None)
    begins = f"finds no {unit} of its own"
    if after.first is not None:
        begins = f"begins at byte {after.first:,}"
    if owner is None or owner.last is None or owner.end is None or unit != "line":
        between = f"The cut falls between {unit}s, and each goes to "
        sentence = [between, bold("exactly one"), " task."]
        # A row's cut is moved to its last byte, and a pair has no place in bytes of its own.
        if owner and unit != "record" and (owner.last or 0) < at < (owner.end or 0) - 1:
            sentence = [f"The boundary cuts a {unit}, but ", bold(owner.task), " reads all of it."]
        return {"at": at, "sentence": sentence, "footer": f"Map {_number(after)} {begins}."}
    task = bold(owner.task)
    if owner.last == at:
        sentence = [
            "A line starts right on the boundary, and the earlier task, ",
            task,
            ", reads it.",
        ]
        footer = f"Map {_number(after)} always skips its first line break, so it {begins}."
    else:
        sentence = ["The boundary cuts a line, but ", task, " reads all of it."]
        footer = f"Map {_number(after)} skips the rest of this line and {begins}."
    return {
        "at": at,
        "sentence": sentence,
        "footer": footer,
        "start": owner.last,
        "end": owner.end,
        "before": f"line starts at byte {owner.last:,}",
        "beyond": f"{many(owner.end - at, 'byte')} read past it",
        "cells": _cells(owner.last_record, owner.last, owner.end, at),
    }


def _cells(line: object, start: int, end: int, at: int) -> list[Model]:
    """List the line's characters near the boundary, with the offset and size of each."""
    if not isinstance(line, str):
        return []
    widths = [len(utf8(character)) for character in line]
    ending = end - start - sum(widths)
    if not 0 <= ending <= 2:  # the record is not simply this text in UTF-8
        return []
    signs = [*map(visible, line), *[[], ["↵"], ["\\r", "↵"]][ending]]
    widths += [1] * ending
    offsets = list(accumulate(widths, initial=start))
    cut = next(index for index, offset in enumerate(offsets[1:]) if offset > at)
    first = max(0, min(cut - _AROUND, len(signs) - 2 * _AROUND))
    shown = range(first, min(len(signs), first + 2 * _AROUND))
    return [{"text": signs[i], "at": offsets[i], "bytes": widths[i]} for i in shown]


def sketch(trace: Trace, model: Model) -> Sketch:
    boundaries = [boundary for file in model["files"] for boundary in file["boundaries"]]
    rows = []
    for file in model["files"]:
        for split in file["splits"]:
            extent = [
                bar(split["length"], max(1, file["size"])),
                f"{split['start']:,}+{split['length']:,}",
            ]
            rows.append(
                [bold(f"Map {split['task']}"), file["name"], extent, f"{split['records']:,}"]
            )
    notes = [f"At byte {b['at']:,}: {b['footer']}" for b in boundaries[:3]] + [model["note"]]
    sentence = boundaries[0]["sentence"] if boundaries else model["sentence"]
    return Sketch("", sentence, [Table(["task", "file", "start+length", "records"], rows)], notes)
