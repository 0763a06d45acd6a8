"""From sqlglot's expressions to typed ones, with each name looked up."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sqlglot import exp

from mrlab.errors import QueryError
from mrlab.errors.messages import suggestion
from mrlab.hive import functions, intervals, typed
from mrlab.hive.functions import FUNCTIONS
from mrlab.hive.functions.generators import GENERATORS, Generated
from mrlab.hive.functions.syntax import BITWISE, bitwise_sign
from mrlab.hive.parsing import errors_at, offset_of, only, refuse, type_of
from mrlab.relational import operators as op
from mrlab.relational import types as t
from mrlab.relational.aggregates import AGGREGATORS, Aggregate, aggregate, argument_counts
from mrlab.relational.expressions import Column, Expr, call, lenient, listed, signature, strict
from mrlab.relational.functions import concat, count_arguments
from mrlab.relational.names import hint

_COMPARISONS = {exp.EQ: "=", exp.NEQ: "!=", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_ARITHMETIC = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/", exp.Mod: "%"}
# A chain of these, such as a + b + c, is a tree as deep as the chain is long.
_CHAINED = {*_COMPARISONS, *_ARITHMETIC, *BITWISE, exp.IntDiv, exp.And, exp.Or, exp.DPipe}
_SUBQUERY = "A subquery can be used only in FROM, WHERE, HAVING and the SELECT list."
_INSTEAD = {
    exp.Window: "A window function can be used only in the SELECT list, or in ORDER BY.",
    exp.Subquery: _SUBQUERY,
    exp.Select: _SUBQUERY,
    exp.Exists: _SUBQUERY,
    exp.All: "ALL is not supported. Compare with the subquery's max or min.",
    exp.Any: "ANY is not supported. Use IN, or EXISTS.",
    exp.Star: "* can be used only in the SELECT list, or in count(*).",
    exp.Escape: "ESCAPE is not supported. In a pattern, write \\\\% and \\\\_.",
}


class Named(NamedTuple):
    table: str
    name: str
    expr: Expr


class _Index:
    """This finds columns by name, so that a wide table is not searched for each of them."""

    def __init__(self, columns: Sequence[Named]) -> None:
        self.tables = dict.fromkeys(named.table for named in columns)
        self.by_name: dict[str, list[Named]] = {}
        for named in columns:
            self.by_name.setdefault(named.name, []).append(named)


@dataclass
class Scope:
    """A scope says what names mean in one clause. It collects `aggregates`, where allowed."""

    columns: Sequence[Named]
    clause: str
    aggregates: dict[Any, Aggregate] | None = None
    aliases: Mapping[str, Expr] = field(default_factory=dict)  # these beat the columns
    places: dict[Expr, Any] = field(default_factory=dict)  # where each column was named
    index: _Index = field(default=_Index([]))  # of the columns; a copy of the scope keeps it

    def __post_init__(self) -> None:
        if not self.index.tables:
            self.index = _Index(self.columns)

    def expr(self, node: Any) -> Expr:
        links = []
        while type(node) in _CHAINED:
            links.append(node)
            node = node.this
        try:
            result = self._translated(node)
            for node in reversed(links):
                result = _linked(node, result, self.expr(node.expression))
        except QueryError as error:
            error.offset = offset_of(node) if error.offset is None else error.offset
            raise
        return result

    def _translated(self, node: Any) -> Expr:
        kind = type(node)
        if kind not in _TRANSLATORS:
            unknown = "is not supported. SHOW FUNCTIONS lists what there is."
            problem = _INSTEAD.get(kind) or f"{node.sql('hive')[:60]} {unknown}"
            refuse(node, problem)
        if node.args.get("query"):
            refuse(node, _SUBQUERY)
        parts, translate = _TRANSLATORS[kind]
        only(node, "negate", *parts.split())
        result = translate(self, node)
        return op.negation(result) if node.args.get("negate") else result

    def _sides(self, node: Any) -> tuple[Expr, Expr]:
        return self.expr(node.this), self.expr(node.expression)

    def _column(self, node: Any) -> Expr:
        """Look up a name, where `a.b` is a column of a table, or else a field of a struct."""
        if isinstance(node.this, exp.Star):
            refuse(node, _INSTEAD[exp.Star])
        first, *rest = (part.name.lower() for part in node.parts)
        if rest and first in self.index.tables:
            result = self._of_table(first, rest.pop(0))
        elif first in self.aliases:
            result = self.aliases[first]
        elif rest and first not in self.index.by_name:
            tables = [table for table in self.index.tables if table]
            advice = hint(first, tables, "There is", "no table")
            raise QueryError(f"There is no table or struct {first} here.{advice}")
        else:
            result = self.look_up(first, self.index.by_name.get(first, self.columns))
        self.places.setdefault(result, node)
        for name in rest:
            result = _field(result, name)
        return result

    def _of_table(self, table: str, name: str) -> Expr:
        found = [named for named in self.index.by_name.get(name, []) if named.table == table]
        return self.look_up(name, found or [n for n in self.columns if n.table == table])

    def look_up(self, name: str, among: Sequence[Named]) -> Expr:
        found = [named for named in among if named.name == name]
        if len(found) > 1:
            options = " or ".join(dict.fromkeys(f"{named.table}.{name}" for named in found))
            advice = (
                f"Write {options}" if " or " in options else "Give them different names with AS"
            )
            raise QueryError(f"Several columns are named {name}. {advice}.")
        if not found:
            names = [*dict.fromkeys(named.name for named in among), *self.aliases]
            hint = suggestion(name, names) or f" There are {', '.join(names[:20]) or 'none'}."
            raise QueryError(f"There is no column {name} in {self.clause}.{hint}")
        return found[0].expr

    def _call(self, node: Any) -> Expr:
        name = node.name.lower()
        if name in AGGREGATORS:
            return self._aggregate(name, node)
        if name in GENERATORS:
            raise QueryError(
                f"{name} makes rows, so it cannot be part of an expression. Put it in a LATERAL "
                "VIEW, or alone in the SELECT list."
            )
        if name in t.PRIMITIVES and len(node.expressions) == 1:
            return typed.cast(self.expr(node.expressions[0]), t.PRIMITIVES[name])
        if name not in FUNCTIONS:
            hint = suggestion(name, [*FUNCTIONS, *AGGREGATORS, *GENERATORS], 0.75)
            raise QueryError(f"There is no function {name}.{hint or ' SHOW FUNCTIONS lists them.'}")
        return FUNCTIONS[name](name, list(map(self.expr, node.expressions)))

    def _aggregate(self, name: str, node: Any) -> Column:
        if self.aggregates is None:
            instead = "HAVING, after GROUP BY" if self.clause == "WHERE" else "a subquery"
            raise QueryError(
                f"The aggregate {name} cannot be used in {self.clause}. Use {instead}."
            )
        args = node.expressions
        if distinct := len(args) == 1 and isinstance(args[0], exp.Distinct):
            only(args[0], "expressions")
            args = args[0].expressions
        least, most = argument_counts(name)
        count_arguments(name, args, least, 99 if distinct and name == "count" else most)
        inner = replace(self, clause=f"the argument of {name}", aggregates=None, aliases={})
        if name == "count" and isinstance(args[0], exp.Star) and not distinct:
            exprs: list[Expr] = [op.literal(1, "*")]
        else:
            exprs = [inner.expr(arg) for arg in args]
        text = f"{name}({'DISTINCT ' if distinct else ''}{listed(exprs)})"
        key = name, distinct, *map(signature, exprs)
        if name == "count" and exprs[1:]:
            exprs = [_all_known(exprs)]
        made = aggregate(name, exprs[0], text, distinct, exprs[1:])
        return self.aggregates.setdefault(key, made).column

    def _literal(self, node: Any) -> Expr:
        return op.literal(node.name) if node.is_string else typed.number_literal(node.name)

    def _cast(self, node: Any) -> Expr:
        type = type_of(node.to)
        # sqlglot reads CAST(...) as a TryCast, and DATE '...' as a Cast.
        if not isinstance(node, exp.TryCast) and type in intervals.MOMENTS and node.this.is_string:
            return typed.moment_literal(node.this.name, type)
        return typed.cast(self.expr(node.this), type)

    def _interval(self, node: Any) -> Expr:
        unit = node.args.get("unit")
        return intervals.interval(self.expr(node.this), unit.sql().upper() if unit else "")

    def _concat(self, node: Any) -> Expr:
        return concat("concat", list(map(self.expr, node.iter_expressions())))

    def _case(self, node: Any) -> Expr:
        branches = node.args["ifs"]
        tests = [self.expr(branch.this) for branch in branches]
        if node.this:
            value = self.expr(node.this)
            tests = [op.compare("=", value, test) for test in tests]
        results = [*(branch.args["true"] for branch in branches), node.args.get("default")]
        return op.choice(tests, [self.expr(result or exp.Null()) for result in results])

    def _if(self, node: Any) -> Expr:
        if not node.args.get("false"):
            raise QueryError("Write if(condition, value, otherwise).")
        test, *results = (self.expr(node.args[arg]) for arg in ("this", "true", "false"))
        return op.choice([test], results)

    def _is(self, node: Any) -> Expr:
        if isinstance(node.expression, exp.Null):
            return op.is_null(self.expr(node.this))
        if not isinstance(node.expression, exp.Boolean):
            raise QueryError("IS takes NULL, TRUE or FALSE. To compare, write =.")
        return self._null_safe(node)

    def _null_safe(self, node: Any) -> Expr:
        return op.infix("<=>", t.BOOLEAN, lenient(operator.eq), *op.comparable(*self._sides(node)))

    def _between(self, node: Any) -> Expr:
        value, low, high = (self.expr(node.args[arg]) for arg in ("this", "low", "high"))
        return op.connective("AND", op.compare(">=", value, low), op.compare("<=", value, high))

    def _item(self, node: Any) -> Expr:
        count_arguments("An index", node.expressions, 1, 1)
        return functions.item(self.expr(node.this), self.expr(node.expressions[0]))

    def _matches(self, node: Any) -> Expr:
        name = "LIKE" if isinstance(node, exp.Like) else "RLIKE"
        left, right = self._sides(node)
        made = functions.MATCHING[name](name, [left, right])
        return replace(made, text=f"{left.text} {name} {right.text}")

    def _among(self, node: Any) -> Expr:
        return typed.among(self.expr(node.this), list(map(self.expr, node.expressions)))


def _linked(node: Any, left: Expr, right: Expr) -> Expr:
    """Apply one operator of a chain to all that came before it, and to its own operand."""
    if type(node) in _COMPARISONS:
        return typed.compare(_COMPARISONS[type(node)], left, right)
    if isinstance(node, exp.IntDiv):
        return typed.whole_quotient(left, right)
    if type(node) in _ARITHMETIC:
        is_time = not {left.type, right.type}.isdisjoint([*intervals.MOMENTS, *t.INTERVALS])
        arithmetic = intervals.arithmetic if is_time else op.arithmetic
        return arithmetic(_ARITHMETIC[type(node)], left, right)
    if type(node) in BITWISE:
        return typed.bitwise(bitwise_sign(node), left, right)
    if isinstance(node, exp.DPipe):
        return concat("concat", [left, right])
    return op.connective(node.key.upper(), left, right)


def _all_known(exprs: list[Expr]) -> Expr:
    return call("all", t.LOOSE, strict(lambda *values: values), list(map(op.keyed, exprs)))


def _field(expr: Expr, name: str) -> Expr:
    type = expr.type
    if type.name != "struct":
        advice = (
            f"Write {expr.text}['{name}']" if type.name == "map" else "Only a struct has fields"
        )
        raise QueryError(f"{expr.text} is of type {type}. {advice}.")
    if name not in type.fields:
        raise QueryError(f"{expr.text} has no field {name}.{hint(name, type.fields, 'It has')}")
    return op.field(expr, type.fields.index(name))


# For each kind of node: the parts that it may have, and its translator.
_TRANSLATORS: dict[type, tuple[str, Callable[[Scope, Any], Expr]]] = {
    exp.Column: ("this table db catalog", Scope._column),
    exp.Anonymous: ("this expressions", Scope._call),
    exp.Literal: ("this is_string", Scope._literal),
    exp.Null: ("", lambda scope, node: op.literal(None)),
    exp.Boolean: ("this", lambda scope, node: op.literal(node.this)),
    exp.Paren: ("this", lambda scope, node: scope.expr(node.this)),
    exp.Neg: ("this", lambda scope, node: op.negative(scope.expr(node.this))),
    exp.Not: ("this", lambda scope, node: op.negation(scope.expr(node.this))),
    exp.Is: ("this expression", Scope._is),
    exp.NullSafeEQ: ("this expression", Scope._null_safe),
    exp.In: ("this expressions", Scope._among),
    exp.Between: ("this low high", Scope._between),
    exp.Like: ("this expression", Scope._matches),
    exp.RegexpLike: ("this expression", Scope._matches),
    exp.Case: ("this ifs default", Scope._case),
    exp.If: ("this true false", Scope._if),
    exp.Cast: ("this to", Scope._cast),
    exp.TryCast: ("this to safe requires_string", Scope._cast),
    exp.Interval: ("this unit", Scope._interval),
    exp.BitwiseNot: ("this", lambda scope, node: typed.inverted(scope.expr(node.this))),
    exp.Concat: ("expressions safe", Scope._concat),
    exp.CurrentDate: ("", lambda scope, node: FUNCTIONS["current_date"]("", [])),
    exp.CurrentTimestamp: ("", lambda scope, node: FUNCTIONS["current_timestamp"]("", [])),
    exp.Bracket: ("this expressions", Scope._item),
    exp.Dot: ("this expression", lambda s, n: _field(s.expr(n.this), n.expression.name.lower())),
}


def generated(scope: Scope, node: Any) -> Generated:
    """Translate `explode(...)` into an expression that gives rows, with their names and types."""
    name = node.name.lower() if isinstance(node, exp.Anonymous) else ""
    if name not in GENERATORS:
        refuse(node, f"Write a function that makes rows: {', '.join(GENERATORS)}.")
    with errors_at(node):
        return GENERATORS[name](name, list(map(scope.expr, node.expressions)))
