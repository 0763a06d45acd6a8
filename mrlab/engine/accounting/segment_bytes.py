"""Counts the bytes that Hadoop's file of a segment would have."""

from itertools import chain, repeat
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
    >>> counted.add(["the"], [2], [1, 1])
    >>> counted.records, counted.data, counted.close()
    (2, 16, 26)
    """

    def __init__(self, codec: Codec | None) -> None:
        self.records = self.data = 0
        self.raw = TRAILER_SIZE  # the data, with the lengths and the trailer
        self._compressor = codec.compressor() if codec else None
        self._compressed = 0

    def add(self, keys: list[Any], counts: list[int] | None, values: list[Any]) -> None:
        """Count these keys, which have so many of the values each. Without `counts`, it is one."""
        key_data, key_lengths = measure(keys) if counts is None else _repeated(keys, counts)
        data, lengths = measure(values)
        self.records += len(values)
        self.data += key_data + data
        self.raw += key_data + data + key_lengths + lengths
        if self._compressor:
            each_key = chain.from_iterable(map(repeat, map(serialize, keys), counts or repeat(1)))
            pairs = map(_framed, each_key, map(serialize, values))
            self._compressed += len(self._compressor.compress(b"".join(pairs)))

    def close(self) -> int:
        """Return the size on the wire."""
        if not self._compressor:
            return self.raw
        end = self._compressor.compress(END_MARK) + self._compressor.flush()
        return self._compressed + len(end) + CHECKSUM_SIZE


class KnownBytes(SegmentBytes):
    """Stands in for counting where the totals are known already."""

    def __init__(self, records: int, data: int, lengths: int) -> None:
        super().__init__(None)
        self.records, self.data = records, data
        self.raw += data + lengths

    def add(self, keys: list[Any], counts: list[int] | None, values: list[Any]) -> None:
        pass


def _repeated(keys: list[Any], counts: list[int]) -> tuple[int, int]:
    """Return the bytes of the keys, each written so many times, and the bytes of their lengths."""
    each = sizes(keys)
    data = sum(map(mul, each, counts))
    if vint_size(max(each)) == 1:
        return data, sum(counts)
    return data, sum(map(mul, map(vint_size, each), counts))


def _framed(key: bytes, value: bytes) -> bytes:
    """Write a pair as Hadoop does. Only compression needs real bytes, to see how they shrink."""
    return vint(len(key)) + vint(len(value)) + key + value
