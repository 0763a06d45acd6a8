"""Functions with OVER. Those that partition and sort alike share one job."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from datetime import date
from typing import Any, NamedTuple

from sqlglot import exp

from mrlab.errors import QueryError
from mrlab.errors.messages import suggestion
from mrlab.hive.ordering import Rewrite, rewritten_keys, sort_keys, without_brackets
from mrlab.hive.parsing import only, refuse, whole_number_in
from mrlab.hive.scopes import QueryScope, as_tree
from mrlab.relational import nodes as n
from mrlab.relational import operators as op
from mrlab.relational import types as t
from mrlab.relational import window_functions as w
from mrlab.relational.aggregates import AGGREGATORS
from mrlab.relational.expressions import Column, Expr, signature
from mrlab.relational.functions import count_arguments

_SHIFTS = {"lag": -1, "lead": 1}
_EDGES = "first_value", "last_value"
FUNCTIONS = (*w.RANKINGS, "ntile", *_SHIFTS, *_EDGES)  # these are nothing without OVER
_PARTS = "partition_by", "order", "spec"


class _Spec(NamedTuple):
    partition: list[Expr]
    order: list[n.SortKey]


class Windows:
    """This collects the windows of one SELECT, and adds their steps once the rows are grouped."""

    def __init__(self, select: Any) -> None:
        self._named = {each.name.lower(): each for each in select.args.get("windows") or []}
        self._jobs: dict[Hashable, tuple[_Spec, list[w.WindowFunction]]] = {}
        self._columns: dict[Any, Column] = {}  # so that a window written twice is one column

    def __bool__(self) -> bool:
        return bool(self._jobs)

    @property
    def columns(self) -> set[Column]:
        return set(self._columns.values())

    @property
    def sort_exprs(self) -> list[Expr]:
        return [key.expr for spec, _ in self._jobs.values() for key in spec.order]

    def column(self, scope: QueryScope, tree: Any) -> Column:
        if scope.clause not in ("SELECT", "ORDER BY", "SORT BY", "DISTRIBUTE BY", "CLUSTER BY"):
            advice = "Give it a name in a subquery, and use that name."
            raise QueryError(f"A window function cannot be used in {scope.clause}. {advice}")
        only(tree, "this", "alias", "over", *_PARTS)
        if tree not in self._columns:
            inner = replace(scope, clause="a window", aliases={})
            self._columns[tree] = self._added(inner, tree)
        return self._columns[tree]

    def _added(self, scope: QueryScope, tree: Any) -> Column:
        partition, order, frame = self._parts(tree)
        keys = sort_keys(order.expressions if order else [], scope, [])
        spec = _Spec(list(map(scope.key, without_brackets(partition or []))), keys)
        function = _function(scope, tree.this, frame, order, keys)
        alike = (*map(signature, spec.partition), *((signature(e), down) for e, down in keys))
        self._jobs.setdefault(alike, (spec, []))[1].append(function)
        return function.column

    def _parts(self, tree: Any) -> list[Any]:
        """Give PARTITION BY, ORDER BY and the frame. A named window fills in those left out."""
        chain = [tree]
        while name := chain[-1].alias.lower():
            if name not in self._named:
                advice = suggestion(name, self._named) or f" Add WINDOW {name} AS (...)."
                refuse(chain[-1].args["alias"], f"There is no window {name}.{advice}")
            if len(chain) > len(self._named):
                refuse(
                    tree,
                    f"The window {name} is defined by itself. Give it a PARTITION BY or an ORDER "
                    "BY instead.",
                )
            chain.append(self._named[name])
        return [next(filter(None, (e.args.get(part) for e in chain)), None) for part in _PARTS]

    def after(self, node: n.Node, rewrite: Rewrite) -> n.Node:
        for (partition, order), functions in self._jobs.values():
            own = [replace(each, args=list(map(rewrite, each.args))) for each in functions]
            node = n.Window([node], [*map(rewrite, partition)], rewritten_keys(order, rewrite), own)
        return node


def _function(
    scope: QueryScope, call: Any, spec: Any, order: Any, keys: Sequence[n.SortKey]
) -> w.WindowFunction:
    skips_nulls = isinstance(call, exp.IgnoreNulls)
    if isinstance(call, exp.IgnoreNulls | exp.RespectNulls):
        call = call.this
    name = call.name.lower() if isinstance(call, exp.Anonymous) else ""
    if name not in FUNCTIONS and name not in AGGREGATORS:
        known = f" It takes an aggregate, or one of {', '.join(FUNCTIONS)}."
        hint = suggestion(name, [*FUNCTIONS, *AGGREGATORS], 0.75) or known
        raise QueryError(f"OVER cannot follow {name or 'this'}.{hint}")
    if skips_nulls and name not in _EDGES:
        raise QueryError("IGNORE NULLS can be used only with first_value and last_value.")
    frame = _frame(spec, order, keys)
    if name in _EDGES:
        return _edge(scope, name, call.expressions, frame, skips_nulls)
    if name in AGGREGATORS:
        return _aggregate(scope, call, frame)
    if frame.start is not None or (spec and frame.end is not None):
        raise QueryError(f"{name} looks at the whole partition, so leave out ROWS or RANGE.")
    if name in _SHIFTS:
        return _shift(scope, name, call.expressions)
    if name == "ntile":
        count_arguments(name, call.expressions, 1, 1)
        tiles = whole_number_in(call.expressions[0], "The number of tiles", 1, 2**31)
        return w.WindowFunction(Column(t.INT, f"ntile({tiles})"), w.ntile(tiles))
    count_arguments(name, call.expressions, 0, 0)
    return w.ranking(name)


def _shift(scope: QueryScope, name: str, args: Sequence[Any]) -> w.WindowFunction:
    count_arguments(name, args, 1, 3)
    value = scope.expr(args[0])
    distance = whole_number_in(args[1], f"The distance of {name}", 0, 2**31) if args[1:] else 1
    default = op.cast(scope.expr(args[2] if args[2:] else exp.Null()), value.type)
    column = Column(value.type, f"{name}({value.text}, {distance})")
    return w.WindowFunction(column, w.shifted(_SHIFTS[name] * distance), [value, default])


def _edge(
    scope: QueryScope, name: str, args: Sequence[Any], frame: w.Frame, skips_nulls: bool
) -> w.WindowFunction:
    count_arguments(name, args, 1, 2)
    first = args[0]
    if isinstance(first, exp.IgnoreNulls | exp.RespectNulls):
        first, skips_nulls = first.this, isinstance(first, exp.IgnoreNulls)
    if args[1:]:
        if not isinstance(args[1], exp.Boolean):
            raise QueryError(
                f"The second argument of {name} must be TRUE, to skip NULLs, or FALSE."
            )
        skips_nulls = args[1].this
    value, aggregator = scope.expr(first), w.edge_value(name == "last_value", skips_nulls)
    column = Column(value.type, f"{name}({value.text})")
    return w.WindowFunction(column, w.framed(aggregator, frame), [value])


def _aggregate(scope: QueryScope, call: Any, frame: w.Frame) -> w.WindowFunction:
    """Translate the arguments first, for they may be aggregates of GROUP BY, as in sum(sum(x))."""

    def translated(arg: Any) -> Any:
        if isinstance(arg, exp.Distinct):
            return exp.Distinct(expressions=list(map(translated, arg.expressions)))
        return arg.copy() if isinstance(arg, exp.Star) else as_tree(scope.expr(arg))

    own = replace(scope, aggregates={})
    own.expr(exp.Anonymous(this=call.name, expressions=list(map(translated, call.expressions))))
    [made] = (own.aggregates or {}).values()
    keeps_order = call.name.lower().startswith("collect")
    parts_peers = keeps_order or (frame.by_rows and (frame.start, frame.end) != (None, None))
    compute = w.framed(made.aggregator, frame)
    return w.WindowFunction(made.column, compute, [made.argument], parts_peers)


def _frame(spec: Any, order: Any, keys: Sequence[n.SortKey]) -> w.Frame:
    """Read ROWS or RANGE. Without either, a frame ends with the last peer of the current row."""
    if not spec:
        return w.Frame(False, None, 0)
    only(spec, "kind", "start", "start_side", "end", "end_side")
    if (kind := spec.text("kind").upper()) not in ("ROWS", "RANGE"):
        raise QueryError("A window's frame must begin with ROWS or RANGE.")
    start, end = _bound(spec, "start", "PRECEDING"), _bound(spec, "end", "FOLLOWING")
    if start is not None and end is not None and start > end:
        raise QueryError("This frame ends before it starts. Write the earlier bound first.")
    if kind == "ROWS" or not (start or end):
        return w.Frame(kind == "ROWS", start, end)
    if (start or 0) > 0 or (end or 0) < 0:
        raise QueryError(
            "A RANGE must include the current row, because Hive and other systems differ on "
            "where any other begins and ends. Use ROWS, or subtract one sum from another."
        )
    if not order or len(without_brackets(order.expressions)) > 1:
        raise QueryError("A RANGE with a distance needs exactly one expression in ORDER BY.")
    expr, descending = keys[-1]
    if expr.type == t.DATE:
        return w.Frame(False, start, end, descending, lambda d: date.fromisoformat(d).toordinal())
    if not expr.type.is_number:
        op.refuse_type(expr, "and a RANGE with a distance needs a number or a date. Use ROWS.")
    return w.Frame(False, start, end, descending)


def _bound(spec: Any, which: str, open_side: str) -> int | None:
    bound, side = spec.args.get(which), spec.text(f"{which}_side").upper()
    if bound is None or bound == "CURRENT ROW":
        return 0
    if not side or (bound == "UNBOUNDED" and side != open_side):
        raise QueryError(
            f"A frame must {which} at UNBOUNDED {open_side}, at CURRENT ROW, or at a distance "
            f"such as 2 {open_side}."
        )
    if bound == "UNBOUNDED":
        return None
    distance = whole_number_in(bound, "The distance of a frame", 0, 2**31)
    return -distance if side == "PRECEDING" else distance
