"""What a statement gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any

from mrlab.counters import Counters
from mrlab.errors.messages import many
from mrlab.formats.store import Pair
from mrlab.relational import types as t
from mrlab.relational.casts import as_text
from mrlab.relational.expressions import Row
from mrlab.relational.intervals import interval_text
from mrlab.relational.plan import QueryPlan
from mrlab.relational.sources import ALL_FIELDS
from mrlab.relational.stages import as_row
from mrlab.relational.tally import TOO_LARGE, UNEVEN, UNPARSED
from mrlab.relational.types import Type
from mrlab.run import Run, series_of
from mrlab.views.query_rows import QueryRows
from mrlab.views.query_view import QueryView
from mrlab.views.view import Shown

if TYPE_CHECKING:
    import pandas as pd

_UNEVEN = {
    "empty": "had no text, and so gave no row.",
    "short": "with too few fields, filled with NULL. Is the separator right?",
    "cut": "had more fields than AS names, and lost the rest. For a row per word, use TOKENIZE.",
    "long": "had too many fields, and lost the extra ones. "
    "Is the separator right, or does a field hold it?",
}


def _with_times_as_text(value: Any) -> Any:
    """Write each datetime as Pig does, also in a tuple without a schema."""
    if isinstance(value, tuple):
        return tuple(map(_with_times_as_text, value))
    return as_text(value) if isinstance(value, datetime) else value


def _series(column: Sequence[Any]) -> "pd.Series[Any]":
    """Make a column for pandas. It can plot only floats, so decimals that fit one become one."""
    known = [value for value in column if value is not None]
    if all(isinstance(value, Decimal) and Decimal(repr(float(value))) == value for value in known):
        column = [None if value is None else float(value) for value in column]
    return series_of(column)


@dataclass(eq=False, repr=False)
class Result(Shown):
    """A statement's result has `rows`, `columns`, a `plan`, its jobs' `runs` and `counters`.

    `output` has the rows as the last job gave them: the first field as the key.
    """

    language: str
    message: str = ""  # of a statement that gives no rows
    names: Sequence[str] = ()
    types: Sequence[Type] = ()
    output: Sequence[Pair] = ()
    plan: QueryPlan | None = None
    runs: list[Run] = field(default_factory=list)
    counters: Counters = field(default_factory=Counters)
    stand_in: bool = False
    is_description: bool = False
    notes: Sequence[str] = ()  # on how the files that were read look

    def told(self, message: str) -> "Result":
        """Replace the rows with a message, for a statement whose rows went to files."""
        return replace(self, message=message, names=(), types=(), output=())

    def __iter__(self) -> Iterator[Row]:
        for key, value in self.output:
            row = zip(as_row(key, value, len(self.types)), self.types, strict=True)
            values = tuple(self._as_python(value, type) for value, type in row)
            yield values[0] if self._is_loose else values

    @property
    def _is_loose(self) -> bool:
        """Say whether this is a Pig relation without a schema, whose one column is the row."""
        return list(self.types) == [t.LOOSE] and list(self.names) == [ALL_FIELDS]

    def _as_python(self, value: Any, type: Type) -> Any:
        if value is None:
            return None
        if type in t.INTERVALS:
            return interval_text(type, value)
        if not type.parts:
            return _with_times_as_text(value)
        if type.name == "map":
            return {key: self._as_python(item, type.parts[1]) for key, item in value.items()}
        if type.name == "array":
            return [self._as_python(item, type.parts[0]) for item in value]
        fields = tuple(map(self._as_python, value, type.parts))
        return dict(zip(type.fields, fields, strict=True)) if self.language == "Hive" else fields

    @cached_property
    def rows(self) -> list[Row]:
        return list(self)

    @property
    def columns(self) -> list[str]:
        return self._header(self.rows if self._is_loose else [])

    def _header(self, rows: Sequence[Row]) -> list[str]:
        if not self._is_loose:
            return list(self.names)
        return [f"${place}" for place in range(max(map(len, rows), default=0))]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        names = self.columns
        columns = [
            [row[at] if at < len(row) else None for row in self.rows] for at in range(len(names))
        ]
        return pd.concat(map(_series, columns), axis=1, keys=names) if names else pd.DataFrame()

    @property
    def unparsed(self) -> int:
        """Count the fields that were read as NULL because they did not fit their type."""
        return sum(self.counters.groups.get(UNPARSED, {}).values())

    @property
    def warnings(self) -> list[str]:
        found = []
        for name, count in self.counters.groups.get(UNPARSED, {}).items():
            found.append(f"{name}: {many(count, 'field')} did not parse, and became NULL.")
        for name, count in self.counters.groups.get(TOO_LARGE, {}).items():
            found.append(f"{name}: {many(count, 'number')} did not fit. Use a wider type.")
        for counter, count in self.counters.groups.get(UNEVEN, {}).items():
            name, _, kind = counter.rpartition(": ")
            found.append(f"{name}: {many(count, 'line')} {_UNEVEN[kind]}")
        return [*found, *self.notes]

    def _page(self, places: slice) -> tuple[list[str], list[Any]]:
        rows = list(replace(self, output=self.output[places]))
        return self._header(rows), rows

    def show(self) -> QueryView:
        return QueryView(
            self.language,
            self.message,
            QueryRows(self._page, len(self.output), self.is_description),
            self.warnings,
            (self.plan.tree, list(self.plan.lines())) if self.plan else None,
            [(run.trace, run.rerun) for run in self.runs],
            self.stand_in,
        )
