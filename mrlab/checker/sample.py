"""A sample is the input as a list of records, which can be cut down and run again."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any, NamedTuple

from mrlab.config import Config
from mrlab.engine.runtime.schedule import Schedule
from mrlab.formats.base import InputFormat
from mrlab.formats.files import File
from mrlab.formats.records import RecordInput, records
from mrlab.formats.splits import FileRange, Split, cut_at
from mrlab.writables import size_of
from mrlab.writables.copying import snapshot

LARGEST_INPUT = 32 * 2**20  # bytes that are worth going through once, from start to end
_BYTES_PER_RECORD = 100  # of the budget; longer records use it up sooner
_STRETCHES = 4  # of a large file, besides its start
_MOST_FILES = 50


@dataclass(frozen=True, eq=False)
class Origin:
    input: InputFormat
    file: File

    @property
    def name(self) -> str:
        return posixpath.basename(self.file.path)


class Record(NamedTuple):
    origin: Origin
    key: Any
    value: Any
    split: int = 0  # neighbours of one file with the same number are one split


def by_file(sample: Sequence[Record]) -> list[tuple[Origin, list[Record]]]:
    return [(origin, list(group)) for origin, group in groupby(sample, lambda r: r.origin)]


def as_inputs(sample: Sequence[Record]) -> list[InputFormat]:
    """Make inputs that give the records under their own keys, file names and mappers."""
    inputs: list[InputFormat] = []
    for origin, group in by_file(sample):
        pairs = ((record.key, record.value) for record in group)
        input = records(pairs, name=origin.file.path, mapper=origin.input.mapper)
        input.splittable = origin.input.can_cut(origin.file)
        input.keyless = origin.input.keyless
        inputs.append(input)
    return inputs or [RecordInput([])]


def split_sizes(sample: Sequence[Record]) -> list[int]:
    return [len(list(group)) for _, group in groupby(sample, lambda r: (r.origin, r.split))]


def in_splits(sample: Sequence[Record], schedule: Schedule) -> list[Record]:
    """Number the records by the splits that a schedule makes. Each file begins a new split."""
    wanted = schedule.splits if isinstance(schedule.splits, tuple) else (len(sample),)
    splits: list[list[Record]] = []
    for origin, rest in by_file(sample):
        while rest:
            share = wanted[min(len(splits), len(wanted) - 1)]
            size = share if origin.input.can_cut(origin.file) else len(rest)
            splits.append(rest[:size])
            del rest[:size]
    return [record._replace(split=n) for n, split in enumerate(splits) for record in split]


def origins_of(inputs: list[InputFormat], conf: Config) -> list[Origin]:
    return [Origin(input, file) for input in inputs for file in input.files(conf)]


def read_sample(inputs: list[InputFormat], conf: Config, budget: int) -> tuple[list[Record], bool]:
    """Return at most `budget` records, and whether that is all there are."""
    origins = origins_of(inputs, conf)
    everything = (record for origin in origins for record in _read(origin, conf))
    sample, whole = _take(everything, budget)
    if whole:
        return sample, True
    # Small files first: what they leave of their share goes to the larger ones.
    chosen = origins[:: -(-len(origins) // _MOST_FILES)]
    taken: dict[Origin, list[Record]] = {}
    for done, origin in enumerate(sorted(chosen, key=lambda origin: origin.file.size)):
        left = budget - sum(map(len, taken.values()))
        taken[origin] = _stretches(origin, conf, max(1, left // (len(chosen) - done)))
    return [record for origin in chosen for record in taken[origin]], False


def _stretches(origin: Origin, conf: Config, budget: int) -> list[Record]:
    """Take runs of neighbouring records from all over a file, for a mapper may rely on them."""
    head, whole = _take(_read(origin, conf), budget)
    if whole:
        return head
    share = max(1, len(head) // (_STRETCHES + 1))
    if origin.input.can_cut(origin.file):
        parts = (_read(origin, conf, piece) for piece in _pieces(origin, conf))
        return [record for part in parts for record in islice(part, share)]
    return _in_one_pass(origin, conf, share) if origin.input.splittable else head


def _pieces(origin: Origin, conf: Config) -> list[FileRange]:
    """Cut a file evenly, at places where its format can start to read."""
    input, size = origin.input, origin.file.size
    cuts = [size * n // (_STRETCHES + 1) for n in range(1, _STRETCHES + 1)]
    splits = [Split((piece,), input) for piece in cut_at(origin.file, cuts)]
    return [piece for split in input.aligned(splits, conf) for piece in split.ranges]


def _in_one_pass(origin: Origin, conf: Config, share: int) -> list[Record]:
    """Sample a compressed file. It can only be read from its start, so it is counted first."""
    count, room = 0, LARGEST_INPUT
    for record in _read(origin, conf):
        count, room = count + 1, room - size_of(record.value)
        if room <= 0:
            break
    step = max(share, -(-count // (_STRETCHES + 1)))
    numbered = enumerate(islice(_read(origin, conf), count))
    return [record for number, record in numbered if number % step < share]


def _take(stream: Iterator[Record], budget: int) -> tuple[list[Record], bool]:
    taken: list[Record] = []
    room = budget * _BYTES_PER_RECORD
    for record in stream:
        if taken and (len(taken) == budget or room <= 0):
            return taken, False
        taken.append(record)
        room -= size_of(record.value)
    return taken, True


def _read(origin: Origin, conf: Config, piece: FileRange | None = None) -> Iterator[Record]:
    piece = piece or FileRange(origin.file, 0, origin.file.size)
    with origin.input.source(piece, conf) as source:
        for key, value in origin.input.read(source):
            yield Record(origin, snapshot(key), snapshot(value))
