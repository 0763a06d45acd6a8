"""Seeded input is rows for a specification, and the same rows as lines for a job."""

import random
from collections import namedtuple
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Source = Sequence[Any] | Callable[[random.Random], Any]  # to choose from, or to call
Rows = dict[str, list[Any]]  # by file name

_SEPARATORS = [",", ";", "|", ":", "/", "~", "#", "@", "::", "||", "&", "="]


@dataclass(frozen=True)
class Unique:
    """This is a column in which no value comes twice. The table is as short as that needs.

    >>> files = {"towns": {"name": Unique(["oslo", "lima"]), "people": range(100)}}
    """

    values: Sequence[Any]


def drawn(source: Source, rng: random.Random) -> Any:
    return source(rng) if callable(source) else rng.choice(source)


def narrowed(files: Mapping[str, Mapping[str, Any]], rng: random.Random) -> dict[str, Any]:
    """Give the files fewer values to choose from, so that a few rows have repeats."""
    everywhere = [name for fields in files.values() for name in fields]

    def fewer(name: str, source: Any) -> Any:
        values = source.values if isinstance(source, Unique) else source
        if callable(source):
            return rng.choices([source(rng) for _ in range(5)], k=8)
        if everywhere.count(name) > 1:  # it joins the files
            return Unique(values[:5]) if isinstance(source, Unique) else values[:5]
        if isinstance(source, Unique) or len(values) > 500:
            return source
        return rng.sample(values, min(3, len(values)))

    return {file: {n: fewer(n, s) for n, s in fields.items()} for file, fields in files.items()}


def draw_rows(fields: Mapping[str, Source | Unique], size: int, rng: random.Random) -> list[Any]:
    """Draw named tuples. The last field, `ref`, is a number that no specification needs."""
    unique = [len(source.values) for source in fields.values() if isinstance(source, Unique)]
    size = min([size, *(count - count // 5 for count in unique)])  # some are left out, for joins
    columns = [
        rng.sample(s.values, size)
        if isinstance(s, Unique)
        else [drawn(s, rng) for _ in range(size)]
        for s in fields.values()
    ]
    columns.append([f"r{number}" for number in rng.sample(range(1000, 10_000), size)])
    row: Any = namedtuple("row", [*fields, "ref"])  # type: ignore[misc]
    return [row(*values) for values in zip(*columns, strict=True)]


@dataclass(frozen=True)
class Layout:
    """A layout says how one course writes its files."""

    separator: str
    columns: dict[str, list[str]]  # by file name

    @classmethod
    def seeded(cls, files: Mapping[str, Mapping[str, Any]], rng: random.Random) -> "Layout":
        orders = {name: rng.sample([*f, "ref"], len(f) + 1) for name, f in files.items()}
        return cls(rng.choice(_SEPARATORS), orders)

    @classmethod
    def plain(cls, files: Mapping[str, Mapping[str, Any]], separator: str) -> "Layout":
        return cls(separator, {name: list(fields) for name, fields in files.items()})

    def lines(self, name: str, rows: Sequence[Any], null: str = "None") -> list[str]:
        fields = ([getattr(row, column) for column in self.columns[name]] for row in rows)
        return [self.separator.join(null if f is None else str(f) for f in row) for row in fields]

    def texts(self, tables: Rows, null: str = "None") -> dict[str, str]:
        return {
            name: "".join(f"{line}\n" for line in self.lines(name, rows, null))
            for name, rows in tables.items()
        }
