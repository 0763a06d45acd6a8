"""What a query asks for, as a graph of relational steps. Both languages translate to these."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

from mrlab.relational.aggregates import Aggregate
from mrlab.relational.expressions import Column, Expr
from mrlab.relational.graphs import inputs_first
from mrlab.relational.sources import Source


@dataclass(frozen=True, eq=False)
class Node:
    reducers: int | None = field(default=None, kw_only=True)  # of its job, if it needs one
    columns: list[Column] = field(init=False)

    def __post_init__(self) -> None:
        # They are kept, or each question would go down a whole chain of steps.
        object.__setattr__(self, "columns", self._columns())

    def _columns(self) -> list[Column]:
        raise NotImplementedError

    @cached_property
    def column_set(self) -> frozenset[Column]:
        return frozenset(self.columns)

    @property
    def inputs(self) -> "Sequence[Node]":
        return ()

    def with_inputs(self, inputs: "Sequence[Node]") -> Self:
        """Return a copy of this step that reads other steps."""
        return replace(self)


@dataclass(frozen=True, eq=False)
class Scan(Node):
    source: Source

    def _columns(self) -> list[Column]:
        return self.source.columns


@dataclass(frozen=True, eq=False)
class Unary(Node):
    child: Node

    def _columns(self) -> list[Column]:
        return self.child.columns

    @property
    def inputs(self) -> Sequence[Node]:
        return (self.child,)

    def with_inputs(self, inputs: Sequence[Node]) -> Self:
        return replace(self, child=inputs[0])


class Shared(Unary):
    """One job writes the child's rows, and several steps read them."""


@dataclass(frozen=True, eq=False)
class Filter(Unary):
    conditions: Sequence[Expr]  # a row must meet them all


@dataclass(frozen=True, eq=False)
class Project(Unary):
    exprs: dict[Column, Expr]

    def _columns(self) -> list[Column]:
        return list(self.exprs)


@dataclass(frozen=True, eq=False)
class Explode(Unary):
    """A row for each tuple that `rows` gives. If there is none, `outer` makes one of NULLs."""

    rows: Expr
    added: list[Column]
    outer: bool = False

    def _columns(self) -> list[Column]:
        return self.child.columns + self.added


@dataclass(frozen=True, eq=False)
class Group(Unary):
    """Without aggregates, it is DISTINCT. With `always`, no rows still make one group."""

    keys: dict[Column, Expr]
    aggregates: Sequence[Aggregate] = ()
    always: bool = False

    def _columns(self) -> list[Column]:
        return [*self.keys, *(aggregate.column for aggregate in self.aggregates)]


class SortKey(NamedTuple):
    expr: Expr
    descending: bool = False


@dataclass(frozen=True, eq=False)
class Sort(Unary):
    """With a `bucket`, each row goes to the reducer of that number, and is sorted only there."""

    keys: Sequence[SortKey]
    bucket: Expr | None = None


@dataclass(frozen=True, eq=False)
class Limit(Unary):
    count: int


@dataclass(frozen=True, eq=False)
class Join(Node):
    """`kind` is inner, left, right, full or semi. The `small` side, 0 or 1, is held in memory."""

    sides: tuple[Node, Node]
    kind: str
    keys: Sequence[tuple[Expr, Expr]] = ()
    others: Sequence[Expr] = ()  # the rest of its condition
    small: int | None = None

    def _columns(self) -> list[Column]:
        return self.sides[0].columns + self.sides[1].columns * (self.kind != "semi")

    @property
    def inputs(self) -> Sequence[Node]:
        return self.sides

    def with_inputs(self, inputs: Sequence[Node]) -> Self:
        return replace(self, sides=(inputs[0], inputs[1]))

    def keeps(self, side: int) -> bool:
        """Do that side's rows stay, though they find no partner?"""
        return self.kind in ("full", ("left", "right")[side])


class Bag(NamedTuple):
    child: Node
    key: Expr
    row: Expr  # what goes into the bag
    column: Column
    inner: bool = False  # if so, groups where it is empty are dropped


@dataclass(frozen=True, eq=False)
class CoGroup(Node):
    key: Column
    bags: Sequence[Bag]

    def _columns(self) -> list[Column]:
        return [self.key, *(bag.column for bag in self.bags)]

    @property
    def inputs(self) -> Sequence[Node]:
        return [bag.child for bag in self.bags]

    def with_inputs(self, inputs: Sequence[Node]) -> Self:
        pairs = zip(self.bags, inputs, strict=True)
        return replace(self, bags=[bag._replace(child=child) for bag, child in pairs])


@dataclass(frozen=True, eq=False)
class Union(Node):
    """Each child's columns, in order, become these."""

    children: Sequence[Node]
    united: list[Column]

    def _columns(self) -> list[Column]:
        return self.united

    @property
    def inputs(self) -> Sequence[Node]:
        return self.children

    def with_inputs(self, inputs: Sequence[Node]) -> Self:
        return replace(self, children=inputs)


def steps_of(root: Node) -> list[Node]:
    """List a step and all that it is made from, each once and after its inputs."""
    return inputs_first([root], lambda node: node.inputs)


def project(child: Node, exprs: Sequence[Expr], names: Sequence[str] | None = None) -> Project:
    """With new columns, so that a relation can be joined with itself."""
    texts = names or [expr.text for expr in exprs]
    return Project(child, {Column(e.type, text): e for e, text in zip(exprs, texts, strict=True)})


def distinct(child: Node, reducers: int | None = None) -> Group:
    return Group(child, {column: column for column in child.columns}, reducers=reducers)
