"""A typed column has one decimal mark, or one order of day and month.

Every task decides from the top of the file, and never from its own split. So all tasks decide
alike, and each can refuse the cells of its split that contradict the decision.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property, lru_cache
from itertools import islice, takewhile, tee
from typing import Any, NamedTuple

from mrlab.errors.messages import brief, suggestion
from mrlab.formats.cells import Readings, as_spelt, is_missing, readings
from mrlab.formats.csv_header import Header
from mrlab.formats.csv_rows import Dialect, Fields, has_width
from mrlab.formats.row import Row

KINDS = {int: "a whole number", float: "a number", date: "a date", datetime: "a date and time"}
_FIRST_ROWS, _FIRST_BYTES = 10_000, 4_000_000  # where a column looks for a sure cell
_SHORT_DATES = ("%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%b-%y", "%d-%m-%y", "%y-%m-%d")
_ISO_MOMENT = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d+)?Z?)?")
_WORDS = {
    ".": "a decimal point",
    ",": "a decimal comma",
    "day": "the day first",
    "month": "the month first",
}


class AmbiguousCellError(Exception):
    """A cell has two readings, or contradicts its column. Unlike a bad cell, it is not skipped."""


class Witness(NamedTuple):
    """A witness is a cell whose value depends on the convention. A sure one allows only one."""

    offset: int
    cell: str
    convention: str
    sure: bool


@dataclass(eq=False, repr=False)
class Column:
    """A column turns its cells into values. A missing one becomes None."""

    kind: type
    place: int
    given: str | None  # the option decimal= or dates=
    dialect: Dialect
    first_rows: Iterator[Fields]  # each search takes its own copy of this tee
    unseen_rows: Iterator[Fields]  # the rows that no column in `alike` has searched yet
    alike: list["Column"]  # the table's columns of numbers, or of dates
    _first: Witness | None = None  # the first witness in the rows searched so far
    _mark: str = ""  # the decimal mark, once it is decided

    def converter(self) -> Callable[[str], Any]:
        """Give the function for this column's cells. Each has a short cut for plain ones."""
        if self.kind is date:
            return lru_cache(maxsize=2**15)(self._moment)
        return {int: self._int, float: self._float}.get(self.kind, self._moment)

    def _int(self, cell: str) -> Any:
        return int(cell) if cell.removeprefix("-").isdecimal() else self._value(cell)

    def _float(self, cell: str) -> Any:
        if cell.removeprefix("-").replace(self._mark, "", 1).isdecimal():
            return float(cell.replace(",", "."))
        return self._value(cell)

    def _moment(self, cell: str) -> Any:
        if not self.given and _ISO_MOMENT.fullmatch(cell):
            with suppress(ValueError):
                return self._converted(cell, datetime.fromisoformat(cell))
        if self.given and not as_spelt(cell, self.given):
            swapped = re.sub("%[dm]", lambda code: "%m" if code[0] == "%d" else "%d", self.given)
            if as_spelt(cell, swapped):
                raise AmbiguousCellError(
                    f"{cell!r} has its day and month in the opposite order to dates=."
                )
        return self._value(cell)

    def _value(self, cell: str) -> Any:
        if is_missing(cell.strip()):
            return None
        found = readings(self.kind, cell, self.given)
        if not found:
            raise self._bad(cell)
        return self._converted(cell, found[self._convention(cell, found)])

    def _converted(self, cell: str, value: Any) -> Any:
        if isinstance(value, datetime):
            return value.date() if self.kind is date else value
        if self.kind is int and (value.is_infinite() or value != int(value)):
            raise self._bad(cell)
        return self.kind(value)

    def _convention(self, cell: str, found: Readings) -> str:
        if self.given in (".", ","):
            self._mark = self.given
        elif not _depends_on_convention(found):
            return next(iter(found))
        elif (decision := self._decision) and self._is_safe(cell, found, decision):
            self._mark = decision.convention
        else:
            raise self._doubt(cell, found, decision)
        return self._mark

    def _witness(self, row: Fields) -> Witness | None:
        start, _, cells = row
        cell = cells[self.place]
        if self.kind in (int, float) and cell.isdecimal():
            return None
        if not _depends_on_convention(found := readings(self.kind, cell, self.given)):
            return None
        return Witness(start, cell, next(iter(found)), len(found) == 1)

    def _sure_witnesses(self) -> Iterator[Witness]:
        return (w for w in map(self._witness, copy(self.first_rows)) if w and w.sure)

    def _first_witness(self) -> Witness | None:
        """Find the column's first witness anywhere in the file, in one pass for all columns."""
        while not self._first and (row := next(self.unseen_rows, None)):
            for column in self.alike:
                column._first = column._first or column._witness(row)
        return self._first

    @cached_property
    def _first_sure(self) -> Witness | None:
        return next(self._sure_witnesses(), None)

    @cached_property
    def _decision(self) -> Witness | None:
        """The column's first sure cell decides, or else those of the others if they agree."""
        first = self._first_sure or self._first_witness()
        if first is None or first.sure:
            return first
        others = {w.convention: w for column in self.alike if (w := column._first_sure)}
        if others:
            return others.popitem()[1] if len(others) == 1 else None
        if self.kind is float and "." in first.cell and self.dialect.separator != ";":
            return first  # where a point groups thousands, files have semicolons
        if self.kind is int and "," in first.cell and self.dialect.separator == ",":
            return first
        return None

    def _is_safe(self, cell: str, found: Readings, decision: Witness) -> bool:
        """Say whether the decision settles this cell. To read 1.250 as 1250 takes two signs."""
        if decision.convention not in found:
            return False
        if len(found) == 1 or self.kind not in (int, float) or decision.convention in cell:
            return True
        signs = [decision.sure, self.kind is int, self.dialect.separator == "," and "," in cell]
        return sum(signs) >= 2 or self._groups_thousands

    @cached_property
    def _groups_thousands(self) -> bool:
        """A cell such as 1.234,5 or 1.234.567 proves that the column groups thousands."""
        return any(len(re.findall("[.,]", w.cell)) > 1 for w in self._sure_witnesses())

    def _doubt(self, cell: str, found: Readings, decision: Witness | None) -> AmbiguousCellError:
        fix = 'Pass decimal="." or decimal=",".'
        if self.kind in (date, datetime):
            fix = 'Pass dates="%d/%m/%Y" or the like.'
        problem = f"could be {' or '.join(map(self._shown, found.values()))}"
        if len(found) == 1:
            problem = f"has {_WORDS[next(iter(found))]}"
            fix = "Correct one of the two." if decision and decision.sure else fix
        if decision:
            line = self.dialect.source.line_number(decision.offset)
            problem += f", and {decision.cell!r} on line {line:,} has {_WORDS[decision.convention]}"
        return AmbiguousCellError(f"{cell!r} {problem}. {fix}")

    def _shown(self, value: Any) -> str:
        if isinstance(value, datetime):
            return str(value.date())
        return f"{value.normalize():f}" if self.kind is int else str(float(value))

    def _bad(self, cell: str) -> ValueError:
        problem = f"{brief(cell)} is not {KINDS[self.kind]}."
        if self.kind in (int, float):
            return ValueError(problem)
        if re.fullmatch(r"\d{5}(\.\d+)?", cell):
            return ValueError(
                f"{problem} If it is a spreadsheet's day number, format the column as dates and "
                "export it again."
            )
        fitting = [f'dates="{s}"' for s in _SHORT_DATES if as_spelt(cell, s)]
        options = " or ".join(fitting) or "its format as dates="
        return ValueError(f"{problem} If it is one, pass {options}.")


def typed_columns(
    header: Header, types: Row | type, decimal: str | None, dates: str | None
) -> list[Column]:
    """Make a column for each name of the header that has another type than str."""
    dialect = header.dialect

    def all_rows() -> Iterator[Fields]:
        for row in dialect.cut(dialect.source.whole_file().spans(header.end)):
            if has_width(row[2], len(header.names)):
                yield row

    near = takewhile(lambda row: row[0] < header.end + _FIRST_BYTES, all_rows())
    [first_rows] = tee(islice(near, _FIRST_ROWS), 1)  # read once, as far as any column needs
    kinds, columns = _kinds_by_place(header, types), []
    for family, given in ((int, float), decimal), ((date, datetime), dates):
        unseen, alike = all_rows(), list[Column]()
        for place, kind in kinds.items():
            if kind in family:
                alike.append(Column(kind, place, given, dialect, first_rows, unseen, alike))
        columns += alike
    return columns


def _kinds_by_place(header: Header, types: Row | type) -> dict[int, Any]:
    if isinstance(types, type) or not header.names:
        return dict.fromkeys(range(len(header.names)), types)
    places = Row((name, place) for place, name in enumerate(header.names))
    for name in types:
        if name not in places:
            hint = suggestion(name, places) or f" It has {brief(header.names)}."
            problem = f"the header has no column {name!r}.{hint}"
            raise header.dialect.source.error(header.start, problem)
    return {places[name]: kind for name, kind in types.items()}


def _depends_on_convention(found: Readings) -> bool:
    return len(found) == 1 or len(set(found.values())) == 2
