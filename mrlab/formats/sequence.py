"""Reading SequenceFiles: binary pairs, with sync markers so that a reader can start anywhere."""

import struct
from collections.abc import Iterator
from typing import IO, Any

from mrlab import config
from mrlab.errors import InputError, JobError
from mrlab.formats.base import InputFormat
from mrlab.formats.codecs import codec_named
from mrlab.formats.files import File
from mrlab.formats.sequence_types import READERS
from mrlab.formats.source import Source
from mrlab.formats.store import Pair
from mrlab.writables.binary import read_vint

MAGIC = b"SEQ\x06"
SYNC_ESCAPE = b"\xff\xff\xff\xff"  # where a record's length would be: -1
MARKER_SIZE = 16
SYNC_INTERVAL = 102_400


class SequenceInput(InputFormat):
    """This format reads Hadoop's binary files of typed pairs. Compressed ones can be split too.

    >>> import mrlab as mr, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pairs = mr.records([("oslo", 2.5)])
    ...     _ = mr.Job().run(pairs, output=f"{folder}/out", output_format="sequence")
    ...     mr.Job().run(mr.SequenceInput(f"{folder}/out")).output
    [('oslo', 2.5)]
    """

    least_split_size = SYNC_INTERVAL

    def __init__(self, paths: Any, *, mapper: Any = None) -> None:
        super().__init__(paths, mapper=mapper)

    def can_cut(self, file: File) -> bool:
        return True

    def read(self, source: Source) -> Iterator[Pair]:
        with source.reading(), source.file.open_raw() as stream:
            try:
                yield from _Reader(source, stream).pairs()
            except (struct.error, KeyError, ValueError, ArithmeticError) as error:
                problem = error if isinstance(error, JobError) else "it is damaged or cut short"
                raise InputError(
                    f"Cannot read {source.path} at byte {stream.tell():,}: {problem}"
                ) from None


class _Reader:
    def __init__(self, source: Source, stream: IO[bytes]) -> None:
        self.source, self.stream = source, stream
        if stream.read(len(MAGIC)) != MAGIC:
            raise InputError(f"{source.path} is not a SequenceFile (of version 6).")
        self.classes = self._text(), self._text()
        for name in self.classes:
            if name not in READERS:
                raise InputError(f"{source.path} holds {name}, which mrlab cannot read.")
        compressed, self.in_blocks = self._take(2)
        self.codec = codec_named(self._text()) if compressed else None
        for _ in range(2 * self._int()):
            self._text()  # metadata
        self.marker = self._take(MARKER_SIZE)

    def pairs(self) -> Iterator[Pair]:
        """A record belongs to the range that holds the first byte of the last sync before it."""
        source = self.source
        read_key, read_value = (READERS[name] for name in self.classes)
        if source.start and not self._seek_sync():
            return
        sync, number = 0, 0
        while (position := self.stream.tell()) < source.file.size:
            length = self._int()
            if length == -1:
                if position >= source.end:
                    return
                if self._take(MARKER_SIZE) != self.marker:
                    raise ValueError
                sync = position
            pairs = self._block() if self.in_blocks else self._record(length)
            for key, value in pairs:
                number += 1
                source.record_number, source.record_span = number, (sync, self.stream.tell())
                yield read_key(key), read_value(value)

    def _seek_sync(self) -> bool:
        sync, position = SYNC_ESCAPE + self.marker, self.source.start
        while position < self.source.end:
            self.stream.seek(position)
            found = self.stream.read(SYNC_INTERVAL + len(sync)).find(sync)
            if found >= 0:
                self.stream.seek(position + found)
                return True
            position += SYNC_INTERVAL
        return False

    def _record(self, length: int) -> list[tuple[bytes, bytes]]:
        if length == -1:
            return []
        key_length = self._int()
        return [(self._take(key_length), self._inflated(self._take(length - key_length)))]

    def _block(self) -> list[tuple[bytes, bytes]]:
        count = self._vint()
        keys, values = self._column(count), self._column(count)
        return list(zip(keys, values, strict=True))

    def _column(self, count: int) -> list[bytes]:
        lengths, data = (self._inflated(self._take(self._vint())) for _ in range(2))
        items, at, start = [], 0, 0
        for _ in range(count):
            length, at = read_vint(lengths, at)
            items.append(data[start : start + length])
            start += length
        return items

    def _inflated(self, data: bytes) -> bytes:
        if self.codec is None:
            return data
        inflater = self.codec.decompressor()
        inflated: bytes = inflater.decompress(data, self.source.max_record + 1)
        self._refuse_over_limit(len(inflated))
        if not inflater.eof:
            raise ValueError
        return inflated

    def _take(self, length: int) -> bytes:
        if not 0 <= length <= self.source.file.size - self.stream.tell():
            raise ValueError
        self._refuse_over_limit(length)
        return self.stream.read(length)

    def _refuse_over_limit(self, length: int) -> None:
        if length > self.source.max_record:
            raise InputError(
                f"{self.source.path} has a record or block of over {self.source.max_record:,} "
                f"bytes. The limit is the property {config.MAX_RECORD_BYTES}."
            )

    def _int(self) -> int:
        return int.from_bytes(self._take(4), "big", signed=True)

    def _vint(self) -> int:
        start = self.stream.tell()
        number, length = read_vint(self.stream.read(9))
        self.stream.seek(start + length)
        return number

    def _text(self) -> str:
        return self._take(self._vint()).decode()
