"""How many bytes Hadoop's file of a segment would have."""

from itertools import chain
from operator import mul
from typing import Any

from mrlab.formats.codecs import Codec
from mrlab.writables import measure, serialize, sizes, vint, vint_size

END_MARK = vint(-1) + vint(-1)  # where the next pair's two lengths would be
CHECKSUM_SIZE = 4
TRAILER_SIZE = len(END_MARK) + CHECKSUM_SIZE


class SegmentBytes:
    """Hadoop writes the key again with every value, and a length before each of the two.

    >>> counted = SegmentBytes(None)
    >>> counted.add(["the"], [[1, 1]])
    >>> counted.records, counted.data, counted.close()
    (2, 16, 26)
    """

    def __init__(self, codec: Codec | None) -> None:
        self.records = self.data = 0
        self.raw = TRAILER_SIZE  # the data, with the lengths and the trailer
        self._compressor = codec.compressor() if codec else None
        self._compressed = 0

    def add(self, keys: list[Any], lists: list[list[Any]]) -> None:
        """Count these keys, each with its list of values."""
        counts, key_sizes = list(map(len, lists)), sizes(keys)
        records = sum(counts)
        data, lengths = measure(list(chain.from_iterable(lists)))
        data += sum(map(mul, key_sizes, counts))
        if vint_size(max(key_sizes)) == 1:
            lengths += records
        else:
            lengths += sum(map(mul, map(vint_size, key_sizes), counts))
        self.records += records
        self.data += data
        self.raw += data + lengths
        if self._compressor:
            self._compressed += len(self._compressor.compress(_hadoop_bytes(keys, lists)))

    def close(self) -> int:
        """Return the size on the wire."""
        if not self._compressor:
            return self.raw
        end = self._compressor.compress(END_MARK) + self._compressor.flush()
        return self._compressed + len(end) + CHECKSUM_SIZE


def _hadoop_bytes(keys: list[Any], lists: list[list[Any]]) -> bytes:
    """Only compression needs the real bytes, since how far they shrink cannot be worked out."""
    pieces = []
    for key, values in zip(map(serialize, keys), lists, strict=True):
        key_length = vint(len(key))
        pieces += [key_length + vint(len(value)) + key + value for value in map(serialize, values)]
    return b"".join(pieces)
