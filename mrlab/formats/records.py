"""Input that is already pairs: a list, a DataFrame, or the parts of an earlier run."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from mrlab.errors import InputError, RuleError
from mrlab.errors.messages import brief
from mrlab.formats.base import InputFormat
from mrlab.formats.files import File
from mrlab.formats.source import Source
from mrlab.formats.splits import FileRange
from mrlab.formats.store import Pair, Part, PartWriter
from mrlab.writables import total_size
from mrlab.writables.copying import snapshot


class RecordInput(InputFormat):
    """This format reads each part as a file in which every record has the average size."""

    def __init__(
        self, parts: Iterable[Part], mapper: Any = None, stand_in: bool = False, folder: Any = None
    ) -> None:
        files = [File(p.name, _width(p) * len(p), content=p, stand_in=stand_in) for p in parts]
        super().__init__(files or [""], mapper=mapper)
        self.paths = files
        self.folder = folder

    def can_cut(self, file: File) -> bool:
        return self.splittable  # whatever its name says, it is not compressed

    def _readable(self, file: File) -> File:
        return file

    def read(self, source: Source) -> Iterator[Pair]:
        part: Part = source.file.content
        width = _width(part)
        first, stop = indexes_in(FileRange(source.file, source.start, source.length))
        for index, pair in enumerate(part.between(first, stop), first):
            source.record_number = index + 1
            source.record_span = index * width, (index + 1) * width
            yield pair


def indexes_in(piece: FileRange) -> tuple[int, int]:
    """Return the index of the first pair in this range of a part, and of the first after it."""
    width = _width(piece.file.content)
    return -(-piece.start // width), -(-piece.end // width)  # rounded up


def _width(part: Part) -> int:
    return max(1, part.size // max(1, len(part)))


def records(pairs: Any, *, name: str = "records", mapper: Any = None) -> RecordInput:
    """Use (key, value) pairs as the input: a list, a dict, a DataFrame or an earlier run.

    The mapper finds `name` in `ctx.path`.

    >>> import mrlab as mr
    >>> mr.Job(reducer=mr.sum_reducer).run(mr.records([("a", 1), ("a", 2)])).output
    [('a', 3)]
    """
    if hasattr(pairs, "as_input"):
        return pairs.as_input(mapper)  # type: ignore[no-any-return]
    writer, copies = PartWriter(name), pairs_in(pairs, "mr.records")
    while batch := list(islice(copies, 1000)):
        keys, values = map(list, zip(*batch, strict=True))
        writer.write(keys, values, total_size(keys) + total_size(values))
    return RecordInput([writer.close()], mapper)


def pairs_in(pairs: Any, taker: str) -> Iterator[Pair]:
    """Copy the pairs of a list, a dict or a DataFrame. An error names the function `taker`."""
    if hasattr(pairs, "iterrows"):
        pairs = _rows(pairs)
    elif isinstance(pairs, Mapping) or hasattr(pairs, "iloc"):
        pairs = pairs.items()
    if isinstance(pairs, str | bytes) or not isinstance(pairs, Iterable):
        raise InputError(f"{taker} takes (key, value) pairs, not {brief(pairs)}.")
    return (_copied(pair, taker) for pair in pairs)


def _rows(frame: Any) -> Iterable[Pair]:
    if not frame.columns.is_unique:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise InputError(f"The DataFrame has the column {twice!r} twice. Rename one.")
    rows = frame.itertuples(name=None)
    return ((index, dict(zip(frame.columns, cells, strict=True))) for index, *cells in rows)


def _copied(pair: Any, taker: str) -> Pair:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise InputError(
            f"{taker} takes (key, value) pairs, and {brief(pair)} is not one. "
            "To number a list of values, pass enumerate(values)."
        )
    try:
        return snapshot(pair[0]), snapshot(pair[1])
    except RuleError as error:
        raise InputError(str(error)) from None
