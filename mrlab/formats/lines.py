"""Which lines belong to a byte range: the rule that lets a cut fall anywhere.

A line that starts at offset p belongs to the range with start < p <= end, and the file's first
line to the range that starts at 0. So a reader drops whatever comes before its first line
break, which its neighbour has read, and itself reads past its end to finish its last line.
"""

import re
from collections.abc import Iterator
from typing import IO

BLOCK = 2**16  # read at a time, to be decoded and cut into lines by one call each

_LINE_BREAK = re.compile(rb"\r\n?|\n")


class RecordTooLongError(Exception):
    """This error holds the offset of a record that is longer than the limit."""


def owned_blocks(
    stream: IO[bytes], start: int, end: float, delimiter: bytes | None, limit: int
) -> Iterator[tuple[int, bytes]]:
    """Yield the range's lines in blocks of whole lines, each block with its offset.

    >>> import io
    >>> list(owned_blocks(io.BytesIO(b"one\\ntwo\\nsix\\n"), 2, 5, None, 100))
    [(4, b'two\\n')]
    """
    slack = len(delimiter) - 1 if delimiter else 0  # a delimiter counts where its first byte is
    after, last = (start + slack if start else -1), end + slack
    position = _sure_start(stream, start, delimiter) if delimiter else start
    if start:
        stream.seek(position)
    for offset, block in _whole_lines(stream, position, delimiter, limit):
        first, stop = (_next_line(block, at - offset, delimiter) for at in (after, last))
        if first < stop:
            yield offset + first, block[first:stop]
        if offset + len(block) > last:
            return


def cut_lines(block: bytes, delimiter: bytes | None) -> list[bytes]:
    """Cut a block into lines, which keep their ends."""
    if delimiter is None:
        return block.splitlines(keepends=True)  # for bytes, that is at LF, CR and CRLF only
    *whole, last = block.split(delimiter)
    return [piece + delimiter for piece in whole] + ([last] if last else [])


def _next_line(block: bytes, position: float, delimiter: bytes | None) -> int:
    """Return where the first line after `position` starts, or else the block's end."""
    if position < 0:
        return 0
    if position >= len(block):
        return len(block)
    breaks = re.compile(re.escape(delimiter)) if delimiter else _LINE_BREAK
    ends = (found.end() for found in breaks.finditer(block, 0 if delimiter else int(position)))
    return next((end for end in ends if end > position), len(block))


def _sure_start(stream: IO[bytes], position: int, delimiter: bytes) -> int:
    """Step back until no delimiter straddles the position.

    In three line feeds, "\\n\\n" matches twice. Only a reader that began before both knows
    which match ends the record.
    """
    while position:
        before = max(0, position - len(delimiter) + 1)
        stream.seek(before)
        found = stream.read(position - before + len(delimiter) - 1).find(delimiter)
        if found < 0:
            break
        position = before + found
    return position


def _whole_lines(
    stream: IO[bytes], position: int, delimiter: bytes | None, limit: int
) -> Iterator[tuple[int, bytes]]:
    rest = b""
    while more := stream.read(max(BLOCK, len(rest))):  # doubling keeps a long line linear
        data = rest + more
        if len(data) > limit:
            _refuse_long_line(data, position, delimiter, limit)
        if delimiter:
            whole = len(data) - len(data.split(delimiter)[-1])
        else:  # a CR at the very end may be half of a CRLF
            whole = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1
        if whole:
            yield position, data[:whole]
        position, rest = position + whole, data[whole:]
    if rest:
        yield position, rest


def _refuse_long_line(data: bytes, offset: int, delimiter: bytes | None, limit: int) -> None:
    for line in cut_lines(data, delimiter):
        if len(line.removesuffix(delimiter) if delimiter else line.rstrip(b"\r\n")) > limit:
            raise RecordTooLongError(offset)
        offset += len(line)
