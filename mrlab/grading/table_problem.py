"""A table problem draws seeded tables, and knows what is expected of each."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import Any

from mrlab.errors import JobError
from mrlab.formats.store import Pair
from mrlab.grading.problem import Problem
from mrlab.grading.tables import Layout, Rows, draw_rows, narrowed
from mrlab.views.spans import clip
from mrlab.writables.closeness import unmatched

SMALL, MEDIUM, LARGE = 8, 30, 600  # lines
_DRAWS = 100
_SHOWN = 12  # lines or pairs


@dataclass(frozen=True, kw_only=True)
class TableProblem(Problem):
    files: Mapping[str, Mapping[str, Any]]
    ordered: bool = False
    slips: Mapping[str, Callable[..., Any]] = field(default_factory=dict)

    def in_order(self, rows: list[Any]) -> list[Any]:
        return rows if self.ordered else sorted(rows, key=repr)

    def reprs(self, rows: list[Any]) -> list[str]:
        return list(map(repr, self.in_order(rows)))

    def laid_out(self, tables: Rows, files: Mapping[str, Any], yours: Mapping[str, Any]) -> str:
        """Show the lines of an input that fails, what is expected, and what the answer gives."""
        lines = []
        case = {**files, "expected": self.reprs(self.expected(tables)), **yours}
        for name, items in case.items():
            if len(items) > _SHOWN:
                items = [*items[:_SHOWN], f"and {len(items) - _SHOWN} more"]
            for number, item in enumerate(items or ["nothing"]):
                lines.append(f"{'' if number else name:11}{clip(item, 120)}")
        return "\n".join(lines)

    def expected(self, tables: Rows, slip: Callable[..., Any] | None = None) -> list[Pair]:
        result = (slip or self.specification)(*tables.values(), **self.values)
        return list(result.items() if isinstance(result, Mapping) else result)

    @cached_property
    def all_slips(self) -> list[tuple[str, Callable[..., Any]]]:
        """List the given slips, and being one off in a parameter, as with > for >=."""

        def with_value(name: str, value: int) -> Callable[..., Any]:
            return lambda *rows, **values: self.specification(*rows, **values | {name: value})

        whole = {name: value for name, value in self.values.items() if isinstance(value, int)}
        near = [with_value(name, n + step) for name, n in whole.items() for step in (1, -1)]
        return [*self.slips.items(), *(("A limit or a constant is off by one", s) for s in near)]

    def matching_slip(
        self, outputs: Sequence[tuple[Rows, Any]], same: Callable[[Any, Any], bool]
    ) -> str | None:
        """Name the mistake that gives these outputs. On one input alone, a match may be chance."""
        for cause, slip in self.all_slips:
            if all(same(got, self.expected(tables, slip)) for tables, got in outputs):
                return cause
        return None

    def _shows(self, tables: Rows, slip: Callable[..., Any]) -> bool:
        return unmatched(self.expected(tables), self.expected(tables, slip)) != ([], [])

    def _draws(self, size: int, secret: str | None, narrow: bool = False) -> Iterator[Rows]:
        """Draw inputs with some expected output, so that a job that emits nothing is wrong."""
        for attempt in range(_DRAWS):
            rng = self.rng("rows", size, secret, attempt)
            files = narrowed(self.files, rng) if narrow else self.files
            tables = {name: draw_rows(fields, size, rng) for name, fields in files.items()}
            if self.expected(tables):
                yield tables

    def tables(self, size: int, secret: str | None = None) -> Rows:
        for tables in chain(self._draws(size, secret), self._draws(4 * size, secret)):
            return tables
        raise JobError(f"The specification of {self.name} gives no pairs for any input.")

    def tricky(self, size: int, secret: str | None) -> list[Rows]:
        """Find an input on which each slip shows, since chance alone may not hit a boundary."""
        found = (
            next((t for t in self._draws(size, secret) if self._shows(t, slip)), None)
            for _, slip in self.all_slips
        )
        return [tables for tables in found if tables]

    def example(self, narrow: bool = True) -> Rows:
        """Choose a few lines in which keys repeat, and as many slips show as can be had."""

        def merit(tables: Rows) -> tuple[int, int]:
            shown = sum(self._shows(tables, slip) for _, slip in self.all_slips)
            return shown, min(2, len(self.expected(tables)))

        draws = islice(self._draws(6, None, narrow), 40)
        return max(draws, key=merit, default=None) or self.tables(6)


@dataclass(frozen=True, kw_only=True)
class JobOptions(TableProblem):
    """A job is judged by these options, which docs/teaching.md describes."""

    cached: Sequence[str] = ()
    par: float | None = None
    gathers: bool = False
    practice: bool = False
    with_format: bool = False
    rule: Callable[..., str | None] | None = None

    @cached_property
    def layout(self) -> Layout:
        if self.practice:
            return Layout.plain(self.files, " ")
        return Layout.seeded(self.files, self.rng("layout"))

    def example(self, narrow: bool = True) -> Rows:
        return super().example(narrow and not self.cached)
