"""What an input format reads from: one byte range of one file."""

import codecs
import lzma
import math
import zlib
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, count, islice, repeat
from operator import add, length_hint
from typing import IO, Any, cast

from mrlab import config
from mrlab.config import Config
from mrlab.errors import InputError, JobError
from mrlab.formats import signatures
from mrlab.formats.lines import RecordTooLongError, cut_lines, owned_blocks
from mrlab.formats.splits import FileRange
from mrlab.writables import Long

_OTHER_BREAKS = (
    "\v\f\x1c\x1d\x1e\x85\u2028\u2029"  # Python ends lines at these too; Hadoop does not
)
_READ_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError)

Line = tuple[int, int, str]  # where it starts, where it ends, and its text with its line break


def without_delimiter(conf: Config) -> Config:
    """Give the properties for a format whose records end at line breaks, whatever the job sets."""
    return Config(conf, {config.DELIMITER: ""}) if conf.get(config.DELIMITER) else conf


@dataclass(frozen=True)
class Decoding:
    """Says how a file's bytes become text."""

    encoding: str = "utf-8"
    errors: str = "strict"
    keep_bom: bool = False

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding)
            codecs.lookup_error(self.errors)
        except (LookupError, TypeError) as error:
            raise JobError(f"Cannot read text this way: {error}.") from None

    @property
    def splittable(self) -> bool:
        """Whether lines can be cut as bytes. In UTF-16, 0x0A may be half of another character."""
        return "a\n".encode(self.encoding).removeprefix(codecs.BOM_UTF8) == b"a\n"

    @property
    def of_lines(self) -> str:
        """The encoding of the lines once they are cut. What cannot be cut is made UTF-8 first."""
        signed = codecs.lookup(self.encoding).name == "utf-8-sig"
        return self.encoding if self.splittable and not signed else "utf-8"


class Source:
    """A range of a file, given to `InputFormat.read`. It knows where the current record is."""

    def __init__(
        self,
        piece: FileRange,
        decoding: Decoding,
        conf: Config,
        header: int = 0,
        may_open: bool = True,
    ) -> None:
        self.file, self.path = piece.file, piece.path
        self.start, self.length, self.end = piece.start, piece.length, piece.end
        self.conf = conf
        self.max_record = conf.get_int(config.MAX_RECORD_BYTES, least=1)
        self._decoding, self._header, self._may_open = decoding, header, may_open
        delimiter = conf.get(config.DELIMITER)
        if not isinstance(delimiter, bytes | None):
            delimiter = str(delimiter).encode(decoding.of_lines)
        self._delimiter = delimiter or None
        self._open = ExitStack()
        self._block = _Block(0, b"", None, [])
        self.with_offsets = True  # they cost more than all the rest of reading a line
        self.record_span: tuple[int, int] | None = None  # set by readers whose record is no line
        self.record_number: int | None = None  # set by readers of files that have no lines
        self.skipped: Counter[str] = Counter()  # such as "empty rows"; they become counters

    def open(self) -> IO[bytes]:
        """Open the whole file as bytes, decompressed. It is closed when the task ends."""
        if not self._may_open:
            raise InputError(
                "source.open() gives all of the file to every task that has a split of it. "
                "Write `splittable = False` in the format's class."
            )
        return self._open.enter_context(self.file.open())

    def close(self) -> None:
        self._open.close()

    def lines(self, keep_ends: bool = False, skip_to: int = 0) -> Iterator[tuple[Long, str]]:
        """Give (offset, line) for each line of this range that starts from `skip_to` on."""
        skip_to = max(skip_to, self._end_of_header())
        blocks = self._open.enter_context(closing(self._blocks(keep_ends)))
        return chain.from_iterable(
            block.skipping(block.records(keep_ends, self.with_offsets), skip_to) for block in blocks
        )

    def spans(self, skip_to: int = 0) -> Iterator[Line]:
        """Give the lines of this range, each with the offsets of its start and its end."""
        blocks = self._open.enter_context(closing(self._blocks(keep_ends=True)))
        return chain.from_iterable(block.skipping(block.spans(), skip_to) for block in blocks)

    def spans_beyond(self) -> Iterator[Line]:
        """Give the lines that follow this range. The file is not opened until one is needed."""
        if self.end < self.file.size:
            yield from self._from(self.end).spans()

    def _end_of_header(self) -> int:
        """Return an offset past the start of the header's last line. Blank lines do not count."""
        if not self._header:
            return 0
        offsets = (offset for offset, line in self.whole_file().lines() if line.strip())
        return next(islice(offsets, self._header - 1, None), 2**63) + 1

    def whole_file(self) -> "Source":
        """Return a source for all of the same file, such as to look at its header."""
        return self._from(0)

    def _from(self, start: int) -> "Source":
        piece = FileRange(self.file, start, self.file.size - start)
        return self._open.enter_context(closing(Source(piece, self._decoding, self.conf)))

    @property
    def line_span(self) -> tuple[int, int] | None:
        """The offsets at which the latest line starts and ends."""
        return self._block.latest()

    @property
    def span(self) -> tuple[int, int] | None:
        return self.record_span or self.line_span

    @property
    def cut(self) -> int | None:
        """The offset at which to cut the file, so that the latest record begins a split."""
        if self.span is None:
            return None
        return self.span[0] - (0 if self.record_number else len(self._delimiter or b"\n"))

    def line_number(self, offset: int) -> int:
        """Count the lines before an offset. This reads the file again, so it is for errors."""
        return self.line_numbers([offset])[offset]

    def line_numbers(self, offsets: Iterable[int]) -> dict[int, int]:
        """Return the line at each of these offsets, from one pass over the file."""
        waiting, numbers, line = sorted(offsets, reverse=True), {}, 1
        with self._bytes() as stream:
            for at, data in owned_blocks(stream, 0, waiting[0], None, 2**62):
                if waiting and waiting[-1] < at + len(data):
                    starts = _Block(at, data, None, []).offsets
                    while waiting and waiting[-1] < at + len(data):
                        offset = waiting.pop()
                        numbers[offset] = line + bisect_right(starts, offset) - 1
                line += len(cut_lines(data, None))
        return numbers | dict.fromkeys(waiting, line)

    def error(self, offset: int, problem: str) -> InputError:
        return InputError(f"{self.path}, line {self.line_number(offset):,}: {problem}")

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Name the file in errors of the disk or the decompressor."""
        try:
            yield
        except _READ_ERRORS as error:
            cause = None
            if self.file.compression:
                with suppress(OSError), self.file.open_raw() as raw:
                    cause = signatures.wrong_name(self.path, raw.read(signatures.HEAD))
            raise InputError(f"Cannot read {self.path}: {cause or error}") from None

    def _refuse_disguised(self) -> None:
        """Refuse a file that is compressed or UTF-16 without saying so. Its start tells."""
        with self.reading(), self.file.open() as stream:
            head = stream.read(signatures.HEAD)
        cause = signatures.wrong_name(self.path, head)
        as_bytes = self._decoding.errors == "surrogateescape" or b"\0" in (self._delimiter or b"")
        if not cause and not as_bytes:
            cause = signatures.wide_encoding(head, self._decoding.encoding)
        if cause:
            raise InputError(f"{self.path}, line 1: {cause}") from None

    @contextmanager
    def _bytes(self) -> Iterator[IO[bytes]]:
        encoding, errors = self._decoding.encoding, self._decoding.errors
        with self.reading(), self.file.open() as stream:
            try:
                recoded = codecs.EncodedFile(cast(Any, stream), "utf-8", encoding, errors)
                yield stream if self._decoding.splittable else cast(IO[bytes], recoded)
            except UnicodeError as error:
                self._refuse_disguised()
                raise InputError(
                    f"{self.path} is not {encoding} ({error}). Check encoding=."
                ) from None

    def _blocks(self, keep_ends: bool) -> Generator["_Block", None, None]:
        # A range of the whole file reads to its end, which decompression puts past its size.
        end = math.inf if self.start == 0 and self.end >= self.file.size else self.end
        unchecked = self._decoding.splittable
        with self._bytes() as stream:
            blocks = owned_blocks(stream, self.start, end, self._delimiter, self.max_record)
            try:
                for offset, data in blocks:
                    if unchecked and b"\0" in data:  # which decodes, but is rare in text
                        self._refuse_disguised()
                        unchecked = False
                    lines = self._decoded(offset, data, keep_ends)
                    self._block = _Block(offset, data, self._delimiter, lines)
                    yield self._block
            except RecordTooLongError as error:
                raise self.too_long(error.args[0]) from None

    def too_long(self, offset: int) -> InputError:
        return self.error(
            offset,
            f"this record is longer than {self.max_record:,} bytes. If the file has no line "
            f"breaks, read it with mr.TextInput and set the property {config.DELIMITER} to what "
            f"ends its records. The limit is the property {config.MAX_RECORD_BYTES}.",
        )

    def _decoded(self, offset: int, data: bytes, keep_ends: bool) -> list[str]:
        encoding, errors, delimiter = (
            self._decoding.of_lines,
            self._decoding.errors,
            self._delimiter,
        )
        marked = offset == 0 and not self._decoding.keep_bom
        body = data.removeprefix(codecs.BOM_UTF8) if marked else data
        try:
            if delimiter:
                ending = b"" if keep_ends else delimiter
                lines = cut_lines(body, delimiter)
                return [line.removesuffix(ending).decode(encoding, errors) for line in lines]
            text = body.decode(encoding, errors)
            if not any(character in text for character in _OTHER_BREAKS):
                return text.splitlines(keep_ends)
            return [line.decode(encoding, errors) for line in body.splitlines(keep_ends)]
        except UnicodeDecodeError as error:
            self._refuse_disguised()
            each = zip(_Block(offset, data, None, []).offsets, cut_lines(data, None), strict=False)
            raise self.error(
                next(at for at, line in each if not _decodes(line, encoding)),
                f"byte 0x{error.object[error.start]:02x} is not {self._decoding.encoding}. Name "
                "the file's encoding in its input format, such as mr.TextInput. It is most likely "
                'encoding="cp1252". To keep the bad bytes instead, pass errors="surrogateescape".',
            ) from None


class _Block:
    """Holds whole lines. Its iterator tells how far they have been read, at no cost per line."""

    def __init__(self, offset: int, data: bytes, delimiter: bytes | None, lines: list[str]) -> None:
        self._offset, self._data, self._delimiter = offset, data, delimiter
        self._lines, self._unread = lines, iter(lines)

    @cached_property
    def offsets(self) -> list[int]:
        """The offset of each line, and of the block's end."""
        lengths = map(len, cut_lines(self._data, self._delimiter))
        return list(accumulate(lengths, initial=self._offset))

    def records(self, keep_ends: bool, with_offsets: bool) -> Iterator[tuple[Any, str]]:
        if not with_offsets:
            return zip(repeat(None), self._unread)
        offsets = self.offsets if keep_ends or self._delimiter else self._quick_offsets()
        return zip(map(Long, offsets), self._unread, strict=False)

    def spans(self) -> Iterator[Line]:
        return zip(self.offsets, self.offsets[1:], self._unread, strict=False)

    def skipping(self, records: Iterator[Any], skip_to: int) -> Iterator[Any]:
        """Leave out those of this block's records that start before an offset."""
        if self._offset >= skip_to:
            return records
        return islice(records, bisect_left(self.offsets, skip_to), None)

    def _quick_offsets(self) -> Iterable[int]:
        """Get the offsets from the lines' lengths, if they are ASCII with one kind of line end."""
        lost = 2 if b"\r" in self._data else 1
        ends = list(accumulate(map(len, self._lines), initial=0))
        if self._data.isascii() and ends[-1] + lost * len(self._lines) == len(self._data):
            return map(add, ends, count(self._offset, lost))
        return self.offsets

    def latest(self) -> tuple[int, int] | None:
        read = len(self._lines) - length_hint(self._unread)
        return (self.offsets[read - 1], self.offsets[read]) if read else None


def _decodes(line: bytes, encoding: str) -> bool:
    try:
        line.decode(encoding)
    except UnicodeDecodeError:
        return False
    return True
