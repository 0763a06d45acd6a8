"""A segment is a sorted run of pairs for one partition. It is what spills and the shuffle move."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, chain
from operator import mul
from typing import Any

from mrlab import config
from mrlab.config import Config
from mrlab.engine.ordering import Ordering
from mrlab.formats.codecs import Codec, codec_named
from mrlab.formats.store import BlockFile
from mrlab.writables import measure, serialize, sizes, vint, vint_size
from mrlab.writables.types import columns_of

END_MARK = vint(-1) + vint(-1)  # where the next pair's two lengths would be
CHECKSUM_SIZE = 4
TRAILER_SIZE = len(END_MARK) + CHECKSUM_SIZE

_BLOCK_PAIRS = 20_000
_BLOCK_BYTES = 2**19


@dataclass(slots=True)
class Chunk:
    """Sorted pairs in memory. Each key is held once with its run of values, as far as may be."""

    keys: list[Any]
    runs: list[list[Any]]
    orders: list[Any]  # what the keys are sorted by
    measured: tuple[int, int] | None = None  # its bytes and those of its lengths, if known

    def columns(self) -> tuple[list[Any], list[list[Any]], list[Any]]:
        return self.keys, self.runs, self.orders

    def part(self, start: int, stop: int) -> "Chunk":
        return Chunk(self.keys[start:stop], self.runs[start:stop], self.orders[start:stop])


def sorted_chunk(
    keys: list[Any], runs: list[list[Any]], orders: list[Any], merging: bool = False
) -> Chunk:
    """Sort, leaving equal keys in the order that they came in."""
    places = list(range(len(keys)))
    # One stable sort per field, last field first, takes half the time of comparing tuples. But it
    # would not notice stretches that are in order already, as they are when `merging`.
    for column in [orders] if merging else reversed(_fields(orders)):
        places.sort(key=column.__getitem__)
    sorted_keys = list(map(keys.__getitem__, places))
    sorted_orders = sorted_keys if orders is keys else list(map(orders.__getitem__, places))
    return Chunk(sorted_keys, list(map(runs.__getitem__, places)), sorted_orders)


def _fields(orders: list[Any]) -> list[list[Any]]:
    """The columns of short tuples of text and numbers. Anything else is one column."""
    if set(map(type, orders)) != {tuple} or set(map(len, orders)) not in ({2}, {3}):
        return [orders]
    columns = columns_of(orders)
    plain = all(set(map(type, column)) in ({str}, {int}, {float}) for column in columns)
    return columns if plain else [orders]


@dataclass
class Segment:
    file: BlockFile
    blocks: list[int] = field(default_factory=list)
    records: int = 0
    data_bytes: int = 0  # the keys and values
    raw_bytes: int = TRAILER_SIZE  # with their lengths and the trailer
    size: int = TRAILER_SIZE  # on the wire: the same, unless it is compressed
    sample: list[tuple[Any, list[Any], int]] = field(default_factory=list)  # for the trace
    pieces: "list[Segment]" = field(default_factory=list)  # spills that stand for it, unmerged

    def delete(self) -> None:
        for segment in self.pieces or [self]:
            segment.file.delete()

    def chunk(self, index: int, ordering: Ordering) -> Chunk:
        keys, runs = self.file.read(self.blocks[index])
        return Chunk(keys, runs, ordering.orders(keys))


def write_segment(chunks: Iterable[Chunk], file: BlockFile, codec: Codec | None = None) -> Segment:
    """Store sorted chunks, and count the bytes that Hadoop's file of them would have."""
    segment = Segment(file)
    compressor, compressed = codec.compressor() if codec else None, 0
    for chunk in chunks:
        counts = list(map(len, chunk.runs))
        records, (data, lengths) = sum(counts), chunk.measured or _measured(chunk, counts)
        segment.records += records
        segment.data_bytes += data
        segment.raw_bytes += data + lengths
        limit = max(1, min(_BLOCK_PAIRS, _BLOCK_BYTES * records // max(1, data)))
        for block in _cut(chunk, counts, limit):
            segment.blocks.append(file.append((block.keys, block.runs)))
            compressed += len(compressor.compress(_hadoop_bytes(block))) if compressor else 0
    segment.size = segment.raw_bytes
    if compressor:
        end = compressor.compress(END_MARK) + compressor.flush()
        segment.size = compressed + len(end) + CHECKSUM_SIZE
    return segment


def shuffle_codec(conf: Config) -> Codec | None:
    return codec_named(conf[config.MAP_CODEC]) if conf.get_bool(config.MAP_COMPRESS) else None


def empty_segment(conf: Config) -> Segment:
    """Hadoop sends a few bytes even for a partition without pairs. We only count them."""
    return write_segment([], BlockFile(), shuffle_codec(conf))


def _measured(chunk: Chunk, counts: list[int]) -> tuple[int, int]:
    """Hadoop writes the key again with every value, and a length before each."""
    key_sizes = sizes(chunk.keys)
    data, lengths = measure(list(chain.from_iterable(chunk.runs)))
    short = max(key_sizes, default=0) <= 127
    key_lengths = sum(counts) if short else sum(map(mul, map(vint_size, key_sizes), counts))
    return data + sum(map(mul, key_sizes, counts)), lengths + key_lengths


def _cut(chunk: Chunk, counts: list[int], limit: int) -> Iterator[Chunk]:
    """Blocks of at most `limit` pairs, so that merging never holds much of one segment."""
    before = list(accumulate(counts, initial=0))
    start = 0
    while start < len(counts):
        stop = bisect_right(before, before[start] + limit) - 1
        if stop > start:
            yield chunk.part(start, stop)
        else:  # one key has more than a block of values
            key, run, order = chunk.keys[start], chunk.runs[start], chunk.orders[start]
            for at in range(0, len(run), limit):
                yield Chunk([key], [run[at : at + limit]], [order])
        start = max(stop, start + 1)


def _hadoop_bytes(chunk: Chunk) -> bytes:
    """Only compression needs the real bytes: how far they shrink cannot be worked out."""
    pieces = []
    for key, run in zip(map(serialize, chunk.keys), chunk.runs, strict=True):
        key_length = vint(len(key))
        pieces += [key_length + vint(len(value)) + key + value for value in map(serialize, run)]
    return b"".join(pieces)
