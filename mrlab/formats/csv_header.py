"""Finding a table's separator and header among its first rows."""

import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from mrlab.errors import InputError
from mrlab.formats.cells import is_like_number, is_missing
from mrlab.formats.csv_rows import Dialect, filled
from mrlab.formats.source import Source

_LOOK_AHEAD = 30  # rows in which the header, or else the data, must begin
_HEADING = re.compile(r"(1[89]|2[01])\d\d|\d+%")  # a year or a percentile


class Header(NamedTuple):
    """A header has the columns' names, and the offset at which the data begins: `end`."""

    names: list[str]
    dialect: Dialect
    start: int
    end: int
    title_rows: int = 0


class Top(Dialect):
    """A top is a dialect with the file's first rows that are not empty, as it cuts them."""

    def __init__(self, source: Source, separator: str, quote: str | None, begin: int) -> None:
        super().__init__(source, separator, quote, begin)
        self.spans: list[tuple[int, int]] = []
        self.rows: list[list[str]] = []
        rows = self.cut(source.whole_file().spans(begin))
        with suppress(InputError):  # not this dialect, or a fault that reading the rows will report
            for start, end, cells in islice((row for row in rows if filled(row[2])), _LOOK_AHEAD):
                self.spans.append((start, end))
                self.rows.append(cells)

    def line(self, row: int) -> int:
        return self.source.line_number(self.spans[row][0])

    def error(self, row: int, problem: str) -> InputError:
        return self.source.error(self.spans[row][0], problem)

    def header(self, row: int) -> Header:
        names = without_padding([cell.strip() for cell in self.rows[row]])
        names = [name or f"column {number}" for number, name in enumerate(names, 1)]
        [(name, times)] = Counter(names).most_common(1)
        if times > 1:
            raise self.error(row, f"the header has {name!r} twice. Rename one column.")
        return Header(names, self, *self.spans[row], title_rows=row)

    def merit(self) -> tuple[int, int]:
        """Give how many rows have the most common width, and that width."""
        widths = [len(row) for row in self.rows]
        wide = [width for width in widths if width > 1]
        if not wide or (widths[0] == 1 and widths[widths.index(wide[0]) :] != wide):
            return 0, 0  # the separator turns up in only some rows of a single column
        if all(row[0].startswith('"') for row in self.rows):
            return 0, 0  # it stands inside the quoted cells of another dialect
        return Counter(wide).most_common(1)[0][::-1]


def without_padding(cells: list[str]) -> list[str]:
    """Drop the empty columns with which spreadsheets pad rows."""
    return cells[: max((n for n, cell in enumerate(cells, 1) if cell), default=0)]


def best_top(tops: list[Top]) -> Top:
    """Choose the separator that cuts most rows into the same number of columns."""
    best, *others = sorted(tops, key=Top.merit, reverse=True)
    if others and best.merit() == others[0].merit() != (0, 0):
        both = f"{best.separator!r} or by {others[0].separator!r}"
        problem = f"the columns could be separated by {both}. Say which, with separator=."
        raise best.error(0, problem)
    return best


def find_header(top: Top) -> Header:
    """Take the first row as the header, unless it is plainly a title."""
    row = _title_rows(top)
    _refuse_data_as_header(top, row)
    _refuse_units(top, row + 1)
    return top.header(row)


def _refuse_data_as_header(top: Top, row: int) -> None:
    """Refuse numbers as names, except years or percentages beside a word and above other values."""
    cells, below = top.rows[row], top.rows[row + 1 :]
    numbers = {place: cell for place, cell in enumerate(cells) if is_like_number(cell)}
    under = [other[place] for other in below for place in numbers if place < len(other)]
    words = [cell for cell in cells if not is_like_number(cell) and not is_missing(cell)]
    years = all(map(_HEADING.fullmatch, numbers.values()))
    years_below = any(under) and all(map(_HEADING.fullmatch, filter(None, under)))
    if numbers and (not years or years_below or not words):
        raise top.error(
            row,
            f"this should be the header, but {next(iter(numbers.values()))} looks like data. If "
            "the file has no header, name its columns with columns=[...]. If this is the header, "
            f"pass skip={top.line(row) - 1}.",
        )


def _refuse_units(top: Top, row: int) -> None:
    """A row of words above numbers is data, unless it has no first cell or is all in brackets."""
    rows = top.rows[row:]
    if len(rows) < 3 or any(map(is_like_number, rows[0])):
        return
    if rows[0][0] and not all(cell[0] in "([" for cell in rows[0] if cell):
        return
    for unit, *below in zip(*rows, strict=False):
        if not is_missing(unit) and all(map(is_like_number, below)):
            raise top.error(
                row,
                f"this row has {unit!r} above a column of numbers. If it holds units, pass "
                f"skip={top.line(row)} and name the columns with columns=[...]. If it is data, "
                f"pass skip={top.line(row - 1) - 1}.",
            )


def _title_rows(top: Top) -> int:
    """Count the rows of a single cell that stand above the header."""
    rows = top.rows
    titles = next((number for number, row in enumerate(rows) if len(filled(row)) > 1), 0)
    if not titles or (len(rows[0]) == 2 and not rows[0][0].strip()):
        return 0  # the second is a nameless index column, and one more
    title, header = rows[titles - 1], rows[titles]
    set_apart = top.spans[titles - 1][1] < top.spans[titles][0]
    padded = titles == 1 and len(title) >= len(filled(header)) > 2
    columns = zip(*rows[titles + 1 :], strict=False)
    numbers = len(title) != 2 and any(all(map(is_like_number, column)) for column in columns)
    if not any(map(is_like_number, header)) and (set_apart or padded or numbers):
        return titles
    raise top.error(
        0,
        f"this row has one cell but line {top.line(titles)} has {len(header)}. If it is a title "
        f"above the header, pass skip={top.line(titles) - 1}. If it is the header of a single "
        "column, pass skip=0 and a separator= that the data does not hold.",
    )
