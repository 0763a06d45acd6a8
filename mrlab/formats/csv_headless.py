"""Finding where the data begins, in a table that has types and so needs no header."""

import re
from collections.abc import Sequence
from itertools import repeat, takewhile

from mrlab.formats.cells import is_missing, readings
from mrlab.formats.csv_header import Header, Top, without_padding
from mrlab.formats.csv_rows import filled
from mrlab.formats.row import plain_name

Kinds = Sequence[type] | type  # of each column, or of all, however many


def typed_data(
    tops: list[Top], kinds: Kinds, names: list[str] | None, doubts: bool
) -> Header | None:
    """Take the separator by which most rows fit the types. What stands above them is a title."""
    fitting = {top: [row for row in top.rows if _fits(row, kinds)] for top in tops}
    top = max(tops, key=lambda top: (len(fitting[top]), sum(map(len, map(filled, fitting[top])))))
    if not fitting[top]:
        return None
    above = takewhile(lambda row: not any(_verdicts(row, kinds)), top.rows)
    titles = max((n for n, row in enumerate(above, 1) if _is_title(row, kinds)), default=0)
    if doubts and top.dialect.separator != " ":
        _refuse_numbered_columns(top)
    if titles:
        _refuse_other_order(top, titles - 1, names)
    if names is None:
        width = max(len(without_padding(row)) for row in fitting[top][:2])
        names = [f"column {number + 1}" for number in range(width)]
    start, _ = top.spans[titles]
    return Header(names, top.dialect, start, start, titles)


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


def _refuse_other_order(top: Top, row: int, names: list[str] | None) -> None:
    """A header that is passed over may still show that the columns are not as expected."""
    header = top.rows[row]
    if names is None and len(filled(header)) > 1 and not header[0]:
        raise top.error(
            row,
            "the first column has no name, so it may hold row numbers and not data. "
            "Save the table without it (in pandas, index=False), or give it a name.",
        )
    if names is None or len(filled(header)) != len(names):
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
