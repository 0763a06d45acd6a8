"""Casts, comparisons, arithmetic and three-valued logic, with their rules for types."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any, NoReturn

from mrlab.errors import QueryError
from mrlab.relational import decimals
from mrlab.relational import types as t
from mrlab.relational.arithmetic import operation
from mrlab.relational.casts import Convert, converter
from mrlab.relational.expressions import Call, Const, Evaluate, Expr, Row, call, lenient, strict
from mrlab.relational.graphs import inputs_first
from mrlab.relational.tally import TOO_LARGE, UNPARSED, count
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


def cast(expr: Expr, type: Type, explicit: bool = False, convert: Convert | None = None) -> Expr:
    """Make a cast, which counts the values that it loses. `convert` replaces the usual rule."""
    if expr.type == type:
        return expr
    name = "cast" if convert is None else "own cast"
    if (convert := convert or converter(expr.type, type)) is None:
        refuse_type(expr, f"which cannot be converted to {type}.")
    counter = f"{expr.text[:60]} as {type}"
    if (expr.type.is_text or expr.type == t.ANY) and not (type.is_text or type == t.ANY):
        convert = _counting(convert, UNPARSED, counter)
    elif expr.type.is_number and type.is_number and t.wider(expr.type, type) != type:
        convert = _counting(convert, TOO_LARGE, counter)
    text = f"cast({expr.text} as {type})" if explicit else expr.text
    return call(name, type, strict(convert), [expr], text)


def _counting(convert: Convert, group: str, name: str) -> Convert:
    def counted(value: Any) -> Any:
        result = convert(value)
        # Only a number that has wrapped around can be a whole 1 away from what it was.
        wrapped = group == TOO_LARGE and isinstance(result, int) and not abs(result - value) < 1
        if result is None or wrapped:
            count(group, name)
        return result

    return counted


def unified(exprs: Sequence[Expr]) -> list[Expr]:
    type = t.NULL
    for expr in exprs:
        if (both := t.wider(type, expr.type)) is None:
            refuse_type(expr, f"which cannot be combined with {type}. Cast it.")
        type = both
    return [cast(expr, type) for expr in exprs]


def number(expr: Expr) -> Expr:
    """Cast to a number. Text is read as a double, as in Hive."""
    if expr.type.is_number:
        return expr
    if not expr.type.is_text and expr.type not in (t.ANY, t.NULL):
        refuse_type(expr, "and a number is needed.")
    return cast(expr, t.DOUBLE)


def comparable(left: Expr, right: Expr) -> list[Expr]:
    """Cast two sides to one type. Beside a number or a date, text is read as one."""
    types = {left.type, right.type}
    has_text = any(type.is_text for type in types)
    if has_text and any(type.is_number for type in types):
        return [cast(left, t.DOUBLE), cast(right, t.DOUBLE)]
    if has_text and (moments := types & {t.DATE, t.TIMESTAMP}):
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
        refuse_type(left, f"which cannot be compared with {sign}. Compare its parts.")
    test = COMPARISONS[sign]
    if left.type in (t.FLOAT, t.DOUBLE):
        test = _with_nan_last(test)
    return infix(sign, t.BOOLEAN, strict(test), left, right)


def _with_nan_last(test: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Compare as the shuffle sorts, where NaN is equal to itself and above all numbers."""
    return lambda a, b: test(a, b) if a == a and b == b else test(a != a, b != b)


def arithmetic(sign: str, left: Expr, right: Expr) -> Expr:
    left, right = (expr if expr.type == t.NULL else number(expr) for expr in (left, right))
    type = t.wider(left.type, right.type) or t.DOUBLE
    if type.is_decimal and t.NULL in (left.type, right.type):
        type = t.DOUBLE
    if type.is_decimal:
        type = decimals.result_type(sign, _as_operand(left), _as_operand(right))
    else:
        type = t.DOUBLE if sign == "/" else type
        left, right = cast(left, type), cast(right, type)
    function = operation(sign, type, f"{left.text} {sign} {right.text}")
    return infix(sign, type, strict(function), left, right)


def _as_operand(expr: Expr) -> Type:
    """Give the type of a decimal's operand. A constant has only the digits that it needs."""
    if isinstance(expr, Const) and expr.value is not None:
        return decimals.smallest_type(expr.value) or expr.type
    return expr.type


def negative(expr: Expr) -> Expr:
    expr = expr if expr.type in t.INTERVALS else number(expr)
    text = f"-({expr.text})" if isinstance(expr, Call) else f"-{expr.text}"
    negate: Convert = decimals.EXACT.minus if expr.type.is_decimal else operator.neg
    if expr.type in t.BITS:
        negate = partial(operation("-", expr.type, text), 0)
    return call("negative", expr.type, strict(negate), [expr], text)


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
        # A field without a type may hold a map, which has no hash. A set never finds NaN.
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
