"""A segment is a file of sorted entries for one reducer. Spills and the shuffle consist of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, pairwise
from operator import itemgetter
from typing import Any

from mrlab import config
from mrlab.config import Config
from mrlab.engine.accounting.segment_bytes import TRAILER_SIZE, SegmentBytes
from mrlab.engine.runtime.ordering import Ordering
from mrlab.engine.runtime.values import Entry
from mrlab.formats.codecs import Codec, codec_named
from mrlab.formats.store import BlockFile

# A merge holds one block of each segment in memory, so blocks are kept small.
_BLOCK_PAIRS = 20_000
_BLOCK_BYTES = 2**19


@dataclass
class Segment:
    file: BlockFile
    blocks: list[int] = field(default_factory=list)
    records: int = 0
    data_bytes: int = 0  # the keys and values
    raw_bytes: int = TRAILER_SIZE  # with their lengths and the trailer
    size: int = TRAILER_SIZE  # on the wire: the same, unless it is compressed
    source: int = 0  # the number of the map task that made it
    sample: list[tuple[Any, list[Any], int]] = field(default_factory=list)  # for the trace
    pieces: "list[Segment]" = field(default_factory=list)  # those in it, if it is a bundle

    def delete(self) -> None:
        for segment in self.pieces or [self]:
            segment.file.delete()

    def entries(self, ordering: Ordering) -> Iterator[Entry]:
        """Read the entries, a block at a time, and a bundle's pieces one after the other."""
        blocks = (
            piece.block(number, ordering)
            for piece in self.pieces or [self]
            for number in piece.blocks
        )
        return chain.from_iterable(blocks)

    def block(self, number: int, ordering: Ordering) -> Iterator[Entry]:
        keys, counts, values = self.file.read(number)
        return zip(ordering.orders(keys), keys, _cut(values, counts), strict=True)


def unpacked(segments: list[Segment], ordering: Ordering) -> list[Segment]:
    """Return the sorted files that these segments consist of, ready to be merged.

    Sorted input often gives files that follow each other in order. They become one, to be read in
    turn. Finding that out costs two blocks of each, so small files are not looked at.
    """
    files = [piece for segment in segments for piece in segment.pieces or [segment]]
    if len(files) < 2 or sum(len(file.blocks) for file in files) < 5 * len(files):
        return files
    for earlier, later in pairwise(files):
        *_, (last, _, _) = earlier.block(earlier.blocks[-1], ordering)
        first, _, _ = next(later.block(later.blocks[0], ordering))
        with ordering.comparing():
            if first < last:
                return files
    return [bundle(files)]


def _cut(values: list[Any], counts: list[int] | None) -> Iterator[Sequence[Any]]:
    """Cut a block's values into those of each key. Without `counts`, each key has one."""
    if counts is None:
        return zip(values)
    ends = list(accumulate(counts))
    return map(values.__getitem__, map(slice, chain([0], ends), ends))


def bundle(segments: list[Segment]) -> Segment:
    """Return a segment that holds these ones as they are, and is counted as if they were merged."""
    joined = Segment(BlockFile(), pieces=[segment for segment in segments if segment.records])
    joined.records = sum(segment.records for segment in segments)
    joined.data_bytes = sum(segment.data_bytes for segment in segments)
    joined.raw_bytes += sum(segment.raw_bytes - TRAILER_SIZE for segment in segments)
    joined.size = joined.raw_bytes
    return joined


def write_segment(
    entries: Iterable[Entry],
    file: BlockFile,
    pair_bytes: float,
    counted: SegmentBytes,
    on_block: Callable[[list[Entry]], None] | None = None,
) -> Segment:
    """Store sorted entries, and count their bytes. `pair_bytes` is a guess at a pair's size."""
    numbers = []

    def pairs_per_block() -> int:
        average = max(1, pair_bytes, counted.data / max(1, counted.records))
        return max(1, min(_BLOCK_PAIRS, int(_BLOCK_BYTES / average)))

    for block in _blocks(entries, pairs_per_block):
        keys, lists = list(map(itemgetter(1), block)), list(map(itemgetter(2), block))
        values = list(chain.from_iterable(lists))  # one list is quicker to store than many
        counts = None if len(values) == len(keys) else list(map(len, lists))
        counted.add(keys, counts, values)
        numbers.append(file.append((keys, counts, values)))
        if on_block:
            on_block(block)
    return Segment(file, numbers, counted.records, counted.data, counted.raw, counted.close())


def _blocks(entries: Iterable[Entry], pairs_per_block: Callable[[], int]) -> Iterator[list[Entry]]:
    """Fill blocks with entries. One that does not fit goes on in the next block."""
    block: list[Entry] = []
    room = pairs_per_block()
    for entry in entries:
        left = len(entry[2])
        if left < room:
            block.append(entry)
            room -= left
            continue
        order, key, values = entry
        while left:
            start, taken = len(values) - left, min(left, room)
            block.append((order, key, values[start : start + taken]))
            left, room = left - taken, room - taken
            if not room:
                yield block
                block, room = [], pairs_per_block()
    if block:
        yield block


def shuffle_codec(conf: Config) -> Codec | None:
    return codec_named(conf[config.MAP_CODEC]) if conf.get_bool(config.MAP_COMPRESS) else None


def empty_segment(conf: Config) -> Segment:
    """Return the few bytes that Hadoop sends even for a partition without pairs."""
    return Segment(BlockFile(), size=SegmentBytes(shuffle_codec(conf)).close())
