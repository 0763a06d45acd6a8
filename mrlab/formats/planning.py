"""Planning a job's map tasks from its inputs."""

import heapq
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat

from mrlab import config
from mrlab.config import Config
from mrlab.formats.base import InputFormat
from mrlab.formats.files import File
from mrlab.formats.splits import FileRange, Split, cut_at, refuse_too_many, split_size

Listing = list[tuple[InputFormat, list[File]]]


@dataclass(frozen=True)
class Splitting:
    splits: list[Split]  # in task order
    size: int | None  # the split size, if one size made them

    @property
    def input_order(self) -> list[int]:
        """List the numbers of the map tasks, in the order of their input."""
        return sorted(range(len(self.splits)), key=lambda task: self.splits[task].place)


def plan_splits(listing: Listing, conf: Config, wanted: int | Sequence[int] | None) -> Splitting:
    """Cut by the configured size, into a `wanted` number, or into so many records each."""
    size: int | None
    if wanted is None:
        blocks = {file.block_size for _, files in listing for file in files} or {None}
        size = split_size(conf, block=blocks.pop()) if len(blocks) == 1 else None
        splits = _all_splits(listing, conf)
    elif isinstance(wanted, int):
        refuse_too_many(wanted, conf, "Ask for fewer splits")
        size, splits = _by_count(listing, conf, wanted)
    else:
        size, splits = None, _by_records(listing, conf, wanted)
    inputs = dict.fromkeys(input for input, _ in listing)
    aligned = [input.aligned([s for s in splits if s.input is input], conf) for input in inputs]
    splits = [replace(split, place=place) for place, split in enumerate(chain(*aligned))]
    # Hadoop starts the longest first, so task 0 need not begin at byte 0.
    return Splitting(sorted(splits, key=lambda split: -split.length), size)


def with_split_size(conf: Config, size: int) -> Config:
    return Config(conf, {config.SPLIT_MIN: size, config.SPLIT_MAX: size})


def _all_splits(listing: Listing, conf: Config) -> list[Split]:
    return [split for input, files in listing for split in input.splits(files, conf)]


def _by_count(listing: Listing, conf: Config, count: int) -> tuple[int | None, list[Split]]:
    fixed = _all_splits([item for item in listing if not item[0].follows_split_size], conf)
    sized = [item for item in listing if item[0].follows_split_size]
    total = max(1, sum(file.size for _, files in sized for file in files))

    def at(size: int) -> list[Split]:
        return fixed + _all_splits(sized, with_split_size(conf, size))

    size = -(-total // count)
    if len(at(size)) != count:  # several files: find the smallest size that gives no more
        sizes = range(max(1, size // 2), total + 1)
        fits = bisect_left(sizes, True, key=lambda candidate: len(at(candidate)) <= count)
        size = sizes[min(fits, len(sizes) - 1)]
    splits = at(size)
    return (size, splits) if len(splits) >= count else (None, _halved(splits, count))


def _halved(splits: list[Split], count: int) -> list[Split]:
    """Halve the longest split until there are `count`. No one size cuts 9 bytes into 4 splits."""

    def entry(place: int, split: Split) -> tuple[int, int, int, Split]:
        input, piece = split.input, split.ranges[0]
        can_cut = input.follows_split_size and len(split.ranges) == 1 and input.can_cut(piece.file)
        return -split.length if can_cut else 0, place, split.start, split

    heap = [entry(*item) for item in enumerate(splits)]
    heapq.heapify(heap)
    while heap and len(heap) < count and heap[0][0] <= -2:
        _, place, start, split = heapq.heappop(heap)
        half, file = (split.length + 1) // 2, split.ranges[0].file
        rest = split.length - half
        for piece in FileRange(file, start, half), FileRange(file, start + half, rest):
            heapq.heappush(heap, entry(place, Split((piece,), split.input)))
    return [item[3] for item in sorted(heap, key=lambda item: item[1:3])]


def _by_records(listing: Listing, conf: Config, counts: Sequence[int]) -> list[Split]:
    shares = chain(counts, repeat(counts[-1]))
    splits = []
    for input, files in listing:
        for file in files:
            cuts = sorted(set(_record_cuts(input, file, conf, shares)))
            splits += [Split((piece,), input) for piece in cut_at(file, cuts)]
            refuse_too_many(len(splits), conf, "Put more records in each split")
    return splits


def _record_cuts(
    input: InputFormat, file: File, conf: Config, shares: Iterator[int]
) -> Iterator[int]:
    room = next(shares)
    if not input.can_cut(file):
        return
    with input.source(FileRange(file, 0, file.size), conf) as source:
        for _ in input.read(source):
            if room <= 0 and (cut := source.cut):
                yield cut
                room = next(shares)
            room -= 1
