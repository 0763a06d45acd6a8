"""Casts, comparisons, arithmetic and three-valued logic, with their rules for types."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, NoReturn

from mrlab.errors import QueryError
from mrlab.relational import types as t
from mrlab.relational.casts import Convert, converter
from mrlab.relational.expressions import Call, Const, Evaluate, Expr, Row, call, lenient, strict
from mrlab.relational.graphs import inputs_first
from mrlab.relational.tally import UNPARSED, count
from mrlab.relational.types import Type

COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_BINDING = {"OR": 1, "AND": 2, "NOT": 3, "+": 5, "-": 5, "*": 6, "/": 6, "%": 6, "DIV": 6}
_BINDING |= dict.fromkeys(COMPARISONS, 4)


def refuse_type(expr: Expr, problem: str) -> NoReturn:
    raise QueryError(f"{expr.text} is of type {expr.type}, {problem}")


def infix(name: str, type: Type, make: Any, left: Expr, right: Expr) -> Expr:
    def side(expr: Expr, binding: int) -> str:
        is_looser = isinstance(expr, Call) and _BINDING.get(expr.name, 9) < binding
        return f"({expr.text})" if is_looser else expr.text

    own = _BINDING.get(name, 4)
    return call(name, type, make, [left, right], f"{side(left, own)} {name} {side(right, own + 1)}")


def cast(expr: Expr, type: Type, explicit: bool = False) -> Expr:
    if expr.type == type:
        return expr
    if (convert := converter(expr.type, type)) is None:
        refuse_type(expr, f"which cannot be made {type}.")
    if not explicit and type in t.BITS and t.wider(expr.type, type) == type and expr.type in t.BITS:
        convert = int  # a sum may have outgrown its type, and stays exact
    if expr.type in (t.STRING, t.ANY) and type not in (t.STRING, t.ANY):
        convert = _counting(convert, f"{expr.text[:60]} as {type}")
    text = f"cast({expr.text} as {type})" if explicit else expr.text
    return call("cast", type, strict(convert), [expr], text)


def _counting(convert: Convert, name: str) -> Convert:
    def counted(value: Any) -> Any:
        if (result := convert(value)) is None:
            count(UNPARSED, name)
        return result

    return counted


def unified(exprs: Sequence[Expr]) -> list[Expr]:
    type = t.NULL
    for expr in exprs:
        if (both := t.wider(type, expr.type)) is None:
            refuse_type(expr, f"which does not go with {type}. Cast it.")
        type = both
    return [cast(expr, type) for expr in exprs]


def number(expr: Expr) -> Expr:
    """Cast to a number. Text is read as a double, as in Hive."""
    if expr.type not in (*t.NUMBERS, t.STRING, t.ANY, t.NULL):
        refuse_type(expr, "and a number is needed.")
    return expr if expr.type in t.NUMBERS else cast(expr, t.DOUBLE)


def comparable(left: Expr, right: Expr) -> list[Expr]:
    """Cast two sides to one type. Beside a number or a date, text is read as one."""
    types = {left.type, right.type}
    if t.STRING in types and types & set(t.NUMBERS):
        return [cast(left, t.DOUBLE), cast(right, t.DOUBLE)]
    if t.STRING in types and (moments := types & {t.DATE, t.TIMESTAMP}):
        return [cast(expr, next(iter(moments))) for expr in (left, right)]
    return [keyed(expr) for expr in unified([left, right])]


def keyed(expr: Expr) -> Expr:
    """Refuse what can be neither compared nor a key."""
    if not expr.type.is_comparable:
        raise QueryError(
            f"{expr.text} holds a map, which cannot be compared, sorted or grouped by."
        )
    return expr


def compare(sign: str, left: Expr, right: Expr) -> Expr:
    left, right = comparable(left, right)
    if left.type.is_complex and sign not in ("=", "!="):
        refuse_type(left, f"which has no {sign}. Compare its parts.")
    return infix(sign, t.BOOLEAN, strict(COMPARISONS[sign]), left, right)


def _truncated(a: Any, b: Any) -> int | None:
    """Divide as Java does, which rounds towards zero and not down."""
    return None if b == 0 else int(abs(a) // abs(b)) * (1 if (a < 0) == (b < 0) else -1)


def _remainder(a: Any, b: Any) -> Any:
    if b == 0:
        return None
    if isinstance(a, int):
        return abs(a) % abs(b) * (-1 if a < 0 else 1)
    return math.fmod(a, b) if math.isfinite(a) else math.nan


_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: None if b == 0 else a / b,
    "%": _remainder,
    "DIV": _truncated,
}


def arithmetic(sign: str, left: Expr, right: Expr) -> Expr:
    left, right = unified([number(expr) if expr.type != t.NULL else expr for expr in (left, right)])
    type = t.DOUBLE if sign == "/" else left.type
    if sign == "DIV" and type not in t.BITS:
        type = t.BIGINT
    return infix(sign, type, strict(_ARITHMETIC[sign]), left, right)


def negative(expr: Expr) -> Expr:
    expr = number(expr)
    text = f"-({expr.text})" if isinstance(expr, Call) else f"-{expr.text}"
    return call("negative", expr.type, strict(operator.neg), [expr], text)


def condition(expr: Expr) -> Expr:
    if expr.type not in (t.BOOLEAN, t.NULL):
        refuse_type(expr, "and a condition is needed. Compare it with something.")
    return expr


def connective(name: str, left: Expr, right: Expr) -> Expr:
    """Make AND or OR. One side can decide it, even if the other is unknown."""
    decisive = name == "OR"

    def make(first: Evaluate, second: Evaluate) -> Evaluate:
        def evaluate(row: Row) -> Any:
            if (a := first(row)) is decisive or (b := second(row)) is decisive:
                return decisive
            return None if a is None or b is None else not decisive

        return evaluate

    return infix(name, t.BOOLEAN, make, condition(left), condition(right))


def all_of(conditions: Sequence[Expr]) -> Expr:
    return reduce(lambda left, right: connective("AND", left, right), conditions)


def conjuncts(expr: Expr) -> list[Expr]:
    def sides(part: Expr) -> Sequence[Expr]:
        return part.args if isinstance(part, Call) and part.name == "AND" else ()

    parts = (part for part in inputs_first([expr], sides) if not sides(part))
    return [part for part in parts if not (isinstance(part, Const) and part.value is True)]


def negation(expr: Expr) -> Expr:
    return call("NOT", t.BOOLEAN, strict(operator.not_), [condition(expr)], f"NOT ({expr.text})")


def is_null(expr: Expr) -> Expr:
    return call("is null", t.BOOLEAN, lenient(lambda x: x is None), [expr], f"{expr.text} IS NULL")


def among(expr: Expr, options: Sequence[Expr]) -> Expr:
    tests = _membership_tests(expr, options)

    def any_of(*answers: bool | None) -> bool | None:
        if True in answers:
            return True
        return None if None in answers else False

    text = f"{expr.text} IN ({', '.join(option.text for option in options)})"
    return call("in", t.BOOLEAN, lenient(any_of), tests, text)


def _membership_tests(expr: Expr, options: Sequence[Expr]) -> list[Expr]:
    """Make one look-up in a set for the constants of each type, and compare the other options."""
    tests: list[Expr] = []
    sets: dict[Type, tuple[Expr, set[Any]]] = {}  # the value as that type, and the constants
    for option in options:
        value, other = comparable(expr, option)
        # A field without a type may hold a map, which has no hash. NaN is equal to nothing.
        if isinstance(other, Const) and value.type != t.ANY and other.value == other.value:
            sets.setdefault(value.type, (value, set()))[1].add(other.value)
        else:
            tests.append(compare("=", value, other))
    return [_look_up(value, frozenset(members)) for value, members in sets.values()] + tests


def _look_up(value: Expr, members: frozenset[Any]) -> Expr:
    def holds(item: Any, members: frozenset[Any]) -> bool | None:
        if item in members:
            return True
        return None if None in members else False

    return call("in set", t.BOOLEAN, strict(holds), [value, Const(t.LOOSE, "a set", members)])


def choice(tests: Sequence[Expr], results: Sequence[Expr]) -> Expr:
    """Make CASE. The last of the results is that of ELSE."""
    results, count = unified(results), len(tests)

    def make(*args: Evaluate) -> Evaluate:
        branches = list(zip(args[:count], args[count:], strict=False))
        return lambda row: next((then for test, then in branches if test(row)), args[-1])(row)

    cases = " ".join(f"WHEN {a.text} THEN {b.text}" for a, b in zip(tests, results, strict=False))
    text = f"CASE {cases} ELSE {results[-1].text} END"
    return call("case", results[0].type, make, [*map(condition, tests), *results], text)


def field(expr: Expr, place: int) -> Expr:
    text, pick = f"{expr.text}.{expr.type.fields[place]}", strict(operator.itemgetter(place))
    return call(f"field {place}", expr.type.parts[place], pick, [expr], text)


def struct(names: Sequence[str], exprs: Sequence[Expr]) -> Expr:
    type = Type("struct", tuple(expr.type for expr in exprs), tuple(names))
    made = call("struct", type, lenient(lambda *fields: fields), exprs)
    return replace(made, text=made.text.removeprefix("struct"))


def literal(value: Any, text: str = "") -> Const:
    if value is None:
        return Const(t.NULL, "NULL", None)
    type = {bool: t.BOOLEAN, int: t.INT, float: t.DOUBLE, str: t.STRING}[value.__class__]
    if type == t.INT and not -(2**31) <= value < 2**31:
        type = t.BIGINT
    return Const(type, text or (repr(value) if type == t.STRING else str(value).lower()), value)
