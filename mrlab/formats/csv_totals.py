"""Finding a table's closing total, which would double every sum if it were read as data."""

import re
from collections.abc import Iterable
from itertools import dropwhile

from mrlab.formats.cells import is_like_number
from mrlab.formats.csv_rows import Fields, filled
from mrlab.formats.source import Source

CLOSING_ROWS = 100  # a total is looked for among so many last rows, for footnotes may follow it

_WORD = r"(?:grand |sub-?)?(?:totals?|totale|totaal|sum|summe|gesamt|gesamtsumme|overall)"
_BARE = re.compile(rf"\W*{_WORD}\W*$", re.IGNORECASE)
_MEAN = re.compile(r"\W*(?:average|mean)\W*$", re.IGNORECASE)
_FOOTNOTE = re.compile(r"(?:source|note)s?:|.*:$", re.IGNORECASE)
_LABEL = re.compile(rf"\W*{_WORD}(?:\b|_)|(?:\S+ ){{1,3}}totals?\W*$|{_MEAN.pattern}", re.I)


def is_total(source: Source, row: Fields, below: Iterable[Fields], total_row: bool | None) -> bool:
    """Tell whether a row is a total that closes the table. Only the option can say so for sure."""
    start, _, cells = row
    if total_row is False or not (total := _as_total(cells)):
        return False
    others = []
    for number, later in enumerate(filter(None, (filled(cells) for _, _, cells in below)), 1):
        other = _as_total(later)
        is_footnote = len(later) == 1 or _FOOTNOTE.match(later[0])
        if number == CLOSING_ROWS or not (other or is_footnote):
            return False
        if other and other[1:] != total[1:] and not _MEAN.match(other[0]):
            others.append(other[0])
    if total_row is None:
        if others:
            return False  # the error will be about the last of them
        raise source.error(
            start,
            f"the last row begins with {total[0]!r}. If it sums up the others, pass "
            "total_row=True to skip it. If it is data, pass total_row=False.",
        )
    if not others or _BARE.match(total[0]) or _MEAN.match(total[0]):
        return True
    if _BARE.match(others[0]):
        return False  # such as the company Total Energies, above the total
    raise source.error(
        start,
        f"{total[0]!r} may be data, or sum up the table as {others[0]!r} does. Delete the rows "
        "that are not data, and pass total_row=False.",
    )


def _as_total(cells: list[str]) -> list[str]:
    """Give the label and the figures of a row that looks like a total, or else nothing."""
    cells = list(dropwhile(is_like_number, filled(cells)))  # such as the row's number
    if cells and _LABEL.match(cells[0]) and re.search(r"\d", "".join(cells[1:])):
        return cells
    return []
