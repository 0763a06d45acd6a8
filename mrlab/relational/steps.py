"""A stage's mappers, combiner and reducer, as ordinary mrlab steps."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar

from mrlab.engine.runtime.classes import Mapper, Reducer
from mrlab.engine.runtime.context import Context
from mrlab.relational.expressions import Row
from mrlab.relational.sources import HIDDEN, Delimited, Reader
from mrlab.relational.stages import Branch, Onward, Pairs, Stage, as_pair
from mrlab.relational.tally import COUNT

Build = Callable[[Onward, Context], Onward]

_MOST_FUSED = 32  # operators that call each other directly


def _fused(builds: Sequence[Build], last: Onward, ctx: Context) -> Onward:
    if len(builds) > _MOST_FUSED:
        return _in_turns(builds, last, ctx)
    for build in reversed(builds):
        last = build(last, ctx)
    return last


def _in_turns(builds: Sequence[Build], last: Onward, ctx: Context) -> Onward:
    """Take a row through a long chain of operators, a few at a time, with no deep recursion."""
    starts = range(0, len(builds), _MOST_FUSED)
    turns = [_fused(builds[at : at + _MOST_FUSED], lambda row: [row], ctx) for at in starts]

    def onward(row: Row) -> Pairs:
        rows = [row]
        for turn in [*turns, last]:
            rows = [result for each in rows for result in turn(each)]
        return rows

    return onward


class RowMapper(Mapper):
    parts: ClassVar[tuple[Reader, list[Build], Onward]]

    def setup(self) -> None:
        COUNT.set(self.ctx.count)
        reader, builds, emit = self.parts
        self.read, self.onward = reader(self.ctx), _fused(builds, emit, self.ctx)

    def map(self, key: Any, value: Any) -> Pairs:
        if (row := self.read(key, value)) is not None:
            for new_key, new_value in self.onward(row):  # noqa: UP028  (the engine's quickest form)
                yield new_key, new_value


class RowCombiner(Reducer):
    parts: ClassVar[tuple[Callable[[Iterator[Any]], Any]]]

    def reduce(self, key: Any, values: Iterator[Any]) -> Pairs:
        yield key, self.parts[0](values)


class RowReducer(Reducer):
    parts: ClassVar[tuple[Any, list[Build], Row | None]]

    def setup(self) -> None:
        COUNT.set(self.ctx.count)
        self.rows_of, builds, self.if_empty = self.parts
        self.onward = _fused(builds, as_pair, self.ctx)

    def reduce(self, key: Any, values: Iterator[Any]) -> Pairs:
        self.if_empty = None
        for row in self.rows_of(key, values):
            for new_key, new_value in self.onward(row):  # noqa: UP028
                yield new_key, new_value

    def cleanup(self) -> Pairs:
        if self.if_empty is not None:
            yield from self.onward(self.if_empty)


def _step(base: type, name: str, listing: list[str], *parts: Any) -> Any:
    """Make a step's class. The views show its `listing` in place of source code."""
    return type(name, (base,), {"parts": parts, "listing": listing, "__module__": __name__})


def mapper_of(branch: Branch, reader: Reader) -> Any:
    builds = [operator.build for operator in branch.operators]
    listing = branch.listing or ["pass the row on"]
    if isinstance(branch.source, Delimited) and branch.source.skips_fields(branch.reads):
        listing = [f"skip the unused fields, shown as {HIDDEN * 3}", *listing]
    return _step(RowMapper, "rows", listing, reader, builds, branch.emit or as_pair)


def combiner_of(stage: Stage) -> Any:
    return stage.combine and _step(RowCombiner, "merge", [stage.combines], stage.combine)


def reducer_of(stage: Stage) -> Any:
    builds = [operator.build for operator in stage.operators]
    parts = stage.reduce, builds, stage.if_empty
    return stage.reduce and _step(RowReducer, stage.name, stage.listing, *parts)
