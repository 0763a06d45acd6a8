"""Cutting a table's lines into rows and cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from unicodedata import normalize

from mrlab.errors import InputError
from mrlab.formats.cells import is_like_number
from mrlab.formats.source import Line, Source

Fields = tuple[int, int, list[str]]  # where a row starts, where it ends, and its cells

_QUOTES_TELL_WITHIN = 2**20  # bytes after the first quote
_UNUSED = "\ud800"  # no text has this character, so it can replace a longer separator


class Dialect:
    """A dialect is one way to cut a file into cells, from the offset `begin` on."""

    def __init__(self, source: Source, separator: str, quote: str | None, begin: int) -> None:
        self.source, self.separator, self.begin = source, separator, begin
        # Files with commas or semicolons need quotes. Most others are written without.
        self._doubts_quotes = quote == "auto" and separator not in (",", ";")
        self._quote = '"' if quote == "auto" else quote or _UNUSED
        self._opens = re.compile(f"(?:^|{re.escape(separator)}) *{re.escape(self._quote)}").search
        self._delimiter = separator if len(separator) == 1 else _UNUSED
        csv.field_size_limit(max(csv.field_size_limit(), min(source.max_record, 2**31 - 1)))
        quoting = self._quote if quote else None
        self._csv = csv.reader(
            [], delimiter=self._delimiter, quotechar=quoting, strict=True, skipinitialspace=True
        ).dialect

    def cut(self, lines: Iterator[Line], beyond: Iterator[Line] | None = None) -> Iterator[Fields]:
        """Cut lines into rows. A row whose quote is still open goes on into the lines `beyond`."""
        separator, quote = self.separator, self._quote
        more = chain(lines, beyond or ())
        for start, end, line in lines:
            if not line.isascii():  # é is one key, whether saved as one character or two
                line = normalize("NFC", line).removeprefix("\ufeff")  # where files were joined
            if quote in line and (not self._doubts_quotes or self._is_quoted(line)):
                try:
                    yield self._quoted(start, end, line, more)
                except csv.Error as error:
                    raise self._stray_quote(start, error) from None
            elif separator == " ":  # several spaces count as one
                yield start, end, filled(line.split(" ")) or [""]
            else:
                yield start, end, [*map(str.strip, line.split(separator))]

    def _is_quoted(self, line: str) -> bool:
        return bool(self._opens(line)) and self._quoting_since is not None

    def _quoted(self, start: int, end: int, text: str, more: Iterator[Line]) -> Fields:
        try:
            cells = self._cells([text])
        except csv.Error:
            taken = [(start, end, text)]
            cells = self._cells(chain([text], self._continued(taken, more)))
            end, text = taken[-1][1], "".join(line for _, _, line in taken)
            if self._doubts_quotes and self._are_rows([line for _, _, line in taken], len(cells)):
                raise csv.Error("it would join lines that look like rows") from None
        bare, quote = [*map(str.strip, cells)], self._quote
        if bare != cells:  # spaces around a cell are data only inside quotes
            bare = [
                cell if quote + cell.replace(quote, 2 * quote) + quote in text else cell.strip()
                for cell in cells
            ]
        return start, end, bare

    def _cells(self, lines: Iterable[str]) -> list[str]:
        if self._delimiter == self.separator:
            return next(csv.reader(lines, self._csv))
        reader = csv.reader((line.replace(self.separator, _UNUSED) for line in lines), self._csv)
        return [cell.replace(_UNUSED, self.separator) for cell in next(reader)]

    def _continued(self, taken: list[Line], more: Iterator[Line]) -> Iterator[str]:
        for start, end, line in more:
            if start - taken[0][0] > self.source.max_record:
                raise csv.Error(f"it is open for more than {self.source.max_record:,} bytes")
            taken.append((start, end, normalize("NFC", line)))
            yield taken[-1][2]

    def _are_rows(self, lines: list[str], width: int) -> bool:
        """Tell whether the lines that two quotes would join are rather rows of their own."""
        first, *others = (line.split(self.separator) for line in lines if line.strip())
        whole = [row for row in others if len(row) == width]
        if len(first) != width or width == 1 or len(whole) < 0.75 * len(others):
            return False
        text = "".join(lines)
        if len(set(re.findall(r"\r\n|\r|\n", text))) > 1:
            return False  # a spreadsheet ends a row with CRLF, and a line within a cell with LF
        if is_like_number(first[0]):  # then rows are numbered, and lines of prose are not
            return any(is_like_number(row[0]) for row in whole)
        return '""' not in text and f'"{self.separator}"' not in text  # which quoting would write

    @cached_property
    def _quoting_since(self) -> int | None:
        """This is the offset of the row that shows quoting, or None if quotes are plain text."""
        lines = self.source.whole_file().spans(self.begin)
        since, above, width = None, 0, 0
        for start, end, line in lines:
            if since is not None and start > since + _QUOTES_TELL_WITHIN:
                break
            if line.strip():
                above, width = width, line.count(self.separator) + 1
            if '"' in line and self._opens(line):
                try:
                    _, row_end, cells = self._quoted(start, end, line, lines)
                except csv.Error:
                    return None
                if len(cells) != width and width == above > 1:
                    return None  # without quoting, the line is as wide as the one above
                if row_end > end or len(cells) != width or f'"{self.separator}"' in line:
                    return start
                since = start if since is None else since
        return since

    def _stray_quote(self, start: int, error: csv.Error) -> InputError:
        problem = f"a quote in this row is not closed where its field ends ({error})."
        fix = "If quotes are ordinary characters in this file, pass quote=None."
        if self._doubts_quotes:
            line = self.source.line_number(self._quoting_since or 0)
            fix = f"Line {line:,} has a quoted cell. {fix} If they enclose cells, pass quote='\"'."
        return self.source.error(start, f"{problem} {fix}")


def filled(cells: list[str]) -> list[str]:
    """Give the cells that hold more than spaces."""
    return list(filter(None, map(str.strip, cells)))


def has_width(cells: list[str], width: int) -> bool:
    return len(cells) >= width and not filled(cells[width:])
