"""A table's layout: how the user's options and the file's first rows lead to its header."""

import re
from dataclasses import dataclass
from itertools import islice, repeat, takewhile

from mrlab.formats.cells import is_missing, readings
from mrlab.formats.csv_header import Header, Top, best_top, find_header, without_padding
from mrlab.formats.csv_rows import filled
from mrlab.formats.row import Row, plain_name
from mrlab.formats.source import Source

Kinds = list[type] | type  # the type of each column, or one type for all


@dataclass(frozen=True)
class Layout:
    """A layout holds options of `CsvInput`. What is None is found out for each file."""

    separator: str | None
    quote: str | None
    skip: int | None
    columns: list[str]
    types: Row | type
    decimal: str | None

    def header(self, source: Source) -> Header | None:
        lines = islice(source.whole_file().spans(), self.skip or 0, None)
        begin, end, line = next((span for span in lines if span[2].strip()), (0, 0, ""))
        if not line:
            return None
        separators = [",", ";", "\t", "|", "::"] if "::" in line else [",", ";", "\t", "|"]
        if found := re.fullmatch(r"sep=(.)[\r\n]*", line):  # Excel's way to name the separator
            begin, separators = end, [found[1]]
        separators = [self.separator] if self.separator else separators
        tops = [Top(source, separator, self.quote, begin) for separator in separators]
        if header := _named_header(tops, self.columns) or self._header_by_types(tops):
            return header
        top = best_top(tops)
        if self.columns or not top.rows:  # if its first row is broken, reading it will say so
            return Header(self.columns, top, begin, begin)
        return find_header(top) if self.skip is None else top.header(0)

    def _header_by_types(self, tops: list[Top]) -> Header | None:
        if isinstance(self.types, type):
            return self._typed_data(tops, self.types)
        if self.columns and self.types:
            return self._typed_data(tops, [self.types.get(name, str) for name in self.columns])
        # The typed columns' names tell the header from an export's details above it.
        header = _named_header(tops, list(self.types))
        return header if header and header.title_rows and self.skip is None else None

    def _typed_data(self, tops: list[Top], kinds: Kinds) -> Header | None:
        """Take the separator by which most rows fit the types. What is above them is a title."""
        if len(tops) > 1:  # numbers are often kept apart by spaces alone
            spaces = Top(tops[0].source, " ", self.quote, tops[0].begin)
            tops = [top for top in [*tops, spaces] if top.separator != self.decimal]
        fits = {top: [row for row in top.rows if _fits(row, kinds)] for top in tops}
        top = max(tops, key=lambda top: (len(fits[top]), sum(map(len, map(filled, fits[top])))))
        if not fits[top]:
            return None
        above = takewhile(lambda row: not any(_verdicts(row, kinds)), top.rows)
        titles = max((n for n, row in enumerate(above, 1) if _is_title(row, kinds)), default=0)
        if self.skip is None and top.separator != " ":
            _refuse_numbered_columns(top)
        if titles:
            _refuse_other_order(top, titles - 1, self.columns)
        width = max(len(without_padding(row)) for row in fits[top][:2])
        names = self.columns or [f"column {number + 1}" for number in range(width)]
        start, _ = top.spans[titles]
        return Header(names, top, start, start, titles)


def _named_header(tops: list[Top], names: list[str]) -> Header | None:
    """Find the row that has all these names, in any order or letter case."""
    wanted = set(map(plain_name, names))
    for top in tops:
        for row, cells in enumerate(top.rows):
            if wanted and wanted <= set(map(plain_name, cells)):
                return top.header(row)
    return None


def _typed_cells(row: list[str], kinds: Kinds) -> list[tuple[str, type]]:
    pairs = zip(row, repeat(kinds) if isinstance(kinds, type) else kinds, strict=False)
    return [(cell, kind) for cell, kind in pairs if kind is not str and not is_missing(cell)]


def _is_title(row: list[str], kinds: Kinds) -> bool:
    """Data with a missing value is no title, and nor is data with a bad one, such as #REF!."""
    if len(row) < (2 if isinstance(kinds, type) else len(kinds)):
        return True
    cells = [cell for cell, _ in _typed_cells(row, kinds)]
    return bool(cells) and not any(re.match(r"\W*\d|#\w+[!/?]", cell) for cell in cells)


def _verdicts(row: list[str], kinds: Kinds) -> list[bool]:
    """Tell for each cell that has a type and a value whether it could be of that type."""
    return [bool(readings(kind, cell)) for cell, kind in _typed_cells(row, kinds)]


def _fits(row: list[str], kinds: Kinds) -> bool:
    verdicts = _verdicts(row, kinds)
    wide = isinstance(kinds, type) or len(without_padding(row)) <= len(kinds) <= len(row)
    return wide and bool(verdicts) and all(verdicts)


def _refuse_numbered_columns(top: Top) -> None:
    """A first row of 0, 1, 2 may be the names that pandas gives to nameless columns."""
    first, *below = top.rows
    names = first if first[0] else first[1:]
    plausible = len(names) > 1 or all("." in row[-1] for row in below)
    if names == list(map(str, range(len(names)))) and below and plausible:
        raise top.error(
            0,
            f"this row may number the columns, as pandas does. If so, pass skip={top.line(0)}. "
            f"If it is data, pass skip={top.line(0) - 1}.",
        )


def _refuse_other_order(top: Top, row: int, names: list[str]) -> None:
    """A header that is passed over may still show that the columns are not as expected."""
    header = top.rows[row]
    if not names and len(filled(header)) > 1 and not header[0]:
        raise top.error(
            row,
            "the first column has no name, so it may hold row numbers and not data. "
            "Save the table without it (in pandas, index=False), or give it a name.",
        )
    if not names or len(filled(header)) != len(names):
        return
    plain = list(map(plain_name, header))
    for place, name in enumerate(map(plain_name, names)):
        found = [number for number, cell in enumerate(plain) if name in cell]
        if found and place not in found and len(name) > 2:
            raise top.error(
                row,
                f"{header[found[0]]!r} is column {found[0] + 1}, but the order {names} is "
                "expected. Give the file's columns those names, or pass columns= in its order.",
            )
