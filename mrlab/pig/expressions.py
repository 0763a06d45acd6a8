"""From the grammar's expressions to typed ones, with each field looked up."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any

from mrlab.errors import QueryError
from mrlab.errors.messages import suggestion
from mrlab.pig import functions
from mrlab.pig.choices import alike, first_true
from mrlab.pig.constants import bag_of, map_of
from mrlab.pig.declarations import declared, type_in
from mrlab.pig.parsing import errors_at
from mrlab.pig.places import field_of, is_named, place_in, place_of, spelled_out
from mrlab.pig.schemas import TYPES
from mrlab.relational import operators as op
from mrlab.relational import types as t
from mrlab.relational.casts import single
from mrlab.relational.closures import compiled
from mrlab.relational.expressions import Column, Const, Expr, call, strict
from mrlab.relational.functions import Function
from mrlab.relational.nodes import SortKey

_SIGNS = {"==": "=", "eq": "=", "neq": "!=", "lt": "<", "lte": "<=", "gt": ">", "gte": ">="}
_BUILT_IN = "org.apache.pig.builtin."
_OF_EACH_FIELD = ("TOTUPLE", "TOBAG", "TOMAP", "CONCAT")  # other functions get * as one tuple


@dataclass
class Fields:
    """This translates the expressions over one relation."""

    owner: str
    names: Sequence[str] | None  # None without a schema. Then the one column is the whole row
    columns: Sequence[Expr]
    functions: Mapping[str, Function]
    _: KW_ONLY
    # This gives the fields of another relation's only tuple, or None if it is not such a relation.
    scalar: "Callable[[str, bool], Fields | None]" = lambda name, must_be_sure: None
    aliases: dict[str, Expr] = field(default_factory=dict)  # of a nested FOREACH block

    def expr(self, tree: Any) -> Expr:
        links = []  # a + b + c is a tree as deep as it is long
        while tree.data in ("arithmetic", "connective"):
            links.append(tree)
            tree = tree.children[0]
        with errors_at(tree):
            result: Expr = getattr(self, f"_{tree.data}")(*tree.children)
        for link in reversed(links):
            with errors_at(link):
                result = getattr(self, f"_{link.data}")(result, *link.children[1:])
        return result

    def spelled_out(self, trees: Sequence[Any]) -> list[Any]:
        return [each for tree in trees for each in spelled_out(tree, self.names, self.owner)]

    def exprs(self, trees: Sequence[Any]) -> list[Expr]:
        """Translate a list, in which a range or a star stands for its fields."""
        return list(map(self.expr, self.spelled_out(trees)))

    def sort_keys(self, tree: Any) -> list[SortKey]:
        keys = []
        for key, way in (each.children for each in tree.children):
            descending = way is not None and way.type == "DESC"
            with errors_at(key):
                keys += [SortKey(op.keyed(expr), descending) for expr in self.exprs([key])]
        return keys

    def knows(self, name: str) -> bool:
        return name.startswith("$") or name in self.aliases or is_named(name, self.names)

    def place(self, token: str) -> int:
        if token in self._places:
            return self._places[token]
        return place_of(token, self.names or (), self.owner)

    @cached_property
    def _places(self) -> dict[str, int]:
        return t.unique_places(self.names or ())

    def row(self) -> Expr:
        return self.columns[0] if self.names is None else op.struct(self.names, self.columns)

    def _star(self, token: Any) -> Expr:
        return replace(self.row(), text="*") if self.names is not None else self.row()

    def _range(self, *ends: Any) -> Expr:
        raise QueryError("A range of fields cannot be used here, where one value is needed.")

    def _reference(self, token: str) -> Expr:
        if token in self.aliases:
            return self.aliases[token]
        if self.names is None:
            return field_of(self.columns[0], token, self.owner)
        try:
            return self.columns[self.place(token)]
        except QueryError:
            for name, column in zip(self.names, self.columns, strict=True):
                if column.type.name == "array" and token in column.type.parts[0].fields:
                    problem = f"{token} is inside the bag {name}. Write {name}.{token}."
                    raise QueryError(problem) from None
            if token != self.owner and not self.knows(token) and self.scalar(token, False):
                problem = f"{token} is a relation. If it has just one tuple, write {token}.field."
                raise QueryError(problem) from None
            raise

    def _literal(self, token: Any) -> Expr:
        if token.type == "TEXT":
            return op.literal(str(token))
        if token.type != "NUMBER":
            return op.literal({"NULL": None, "TRUE": True, "FALSE": False}[token.type])
        digits, suffix = token.rstrip("lLfF"), token[-1].lower()
        if suffix == "f":
            return Const(t.FLOAT, digits, single(float(digits)))
        if not digits.removeprefix("-").isdecimal() or len(digits) >= 20:
            return op.literal(float(digits))
        return Const(t.BIGINT, digits, int(digits)) if suffix == "l" else op.literal(int(digits))

    def _arithmetic(self, left: Expr, sign: str, right: Any) -> Expr:
        first, second = alike(left, self.expr(right))
        if first.type == t.STRING:
            raise QueryError(
                f"{first.text} is a chararray. Cast it, as (int) {first.text}, or use CONCAT."
            )
        if sign == "/" and first.type in t.BITS:  # whole numbers give a whole number
            quotient = op.arithmetic("DIV", first, second)
            return replace(quotient, text=quotient.text.replace(" DIV ", " / "))
        result = op.arithmetic(str(sign), first, second)
        return op.cast(result, t.FLOAT) if first.type == t.FLOAT else result

    def _compare(self, left: Any, sign: str, right: Any) -> Expr:
        sides = alike(self.expr(left), self.expr(right))
        return op.compare(_SIGNS.get(sign.lower(), str(sign)), *sides)

    def _among(self, value: Any, *options: Any) -> Expr:
        expr = self.expr(value)
        return op.among(expr, [alike(expr, self.expr(option))[1] for option in options])

    def _matches(self, left: Any, right: Any) -> Expr:
        text, pattern = self.expr(left), self.expr(right)
        made = functions.MATCHES("MATCHES", [text, pattern])
        return replace(made, text=f"{text.text} MATCHES {pattern.text}")

    def _connective(self, left: Expr, word: str, right: Any) -> Expr:
        return op.connective(word.upper(), _as_condition(left), self.condition(right))

    def condition(self, tree: Any) -> Expr:
        with errors_at(tree):
            return _as_condition(self.expr(tree))

    def _negation(self, tree: Any) -> Expr:
        return op.negation(self.condition(tree))

    def _is_null(self, tree: Any, negated: Any) -> Expr:
        return op.negation(op.is_null(self.expr(tree))) if negated else op.is_null(self.expr(tree))

    def _choice(self, test: Any, first: Any, second: Any) -> Expr:
        """Translate `a ? b : c`, and any chain of them in the place of `c`, as one call."""
        cases = [(self.condition(test), self.expr(first))]
        while second.data == "choice":
            test, first, second = second.children
            cases.append((self.condition(test), self.expr(first)))
        return first_true(cases, self.expr(second))

    def _case(self, word: Any, subject: Any, *rest: Any) -> Expr:
        """Translate CASE as Pig does, to a chain of `?`. So a null condition gives null."""
        *branches, otherwise = rest
        cases = []
        for test, result in (branch.children for branch in branches):
            with errors_at(test):
                holds = self._compare(subject, "==", test) if subject else self.condition(test)
            cases.append((holds, self.expr(result)))
        return first_true(cases, self.expr(otherwise) if otherwise else op.literal(None))

    def _negative(self, tree: Any) -> Expr:
        return op.negative(self.expr(tree))

    def _cast(self, token: str, tree: Any) -> Expr:
        name, expr = token[1:-1].strip().lower(), self.expr(tree)
        if name not in TYPES:
            raise QueryError(f"The type {name} is not supported. Use long or double.")
        made = op.cast(expr, TYPES[name])
        return made if made is expr else replace(made, text=f"({name}) {expr.text}")

    def _complex_cast(self, bracket: Any, shape: Any, tree: Any) -> Expr:
        return declared(self.expr(tree), type_in(shape))

    def _tuple(self, *trees: Any) -> Expr:
        return functions.FUNCTIONS["TOTUPLE"]("TOTUPLE", self.exprs(trees))

    def _bag_of(self, bracket: Any, *trees: Any) -> Expr:
        return bag_of(self.exprs(trees))

    def _map_of(self, bracket: Any, *parts: Any) -> Expr:
        return map_of([op.literal(str(p)) if isinstance(p, str) else self.expr(p) for p in parts])

    def _look_up(self, tree: Any, key: Any) -> Expr:
        items = declared(self.expr(tree), t.map_of(t.STRING, t.ANY))
        args, text = [items, op.literal(str(key))], f"{items.text}#'{key}'"
        return call("look up", items.type.parts[1], strict(dict.get), args, text)

    def _dot(self, tree: Any, *references: Any) -> Expr:
        """Take fields of a tuple, or of each tuple in a bag."""
        tokens = [str(reference.children[0]) for reference in references]
        if other := self._relation_in(tree, tokens[0]):
            return other._tuple(*references) if references[1:] else other.expr(references[0])
        whole = self.expr(tree)
        text = f"{whole.text}.{tokens[0] if len(tokens) == 1 else '(' + ', '.join(tokens) + ')'}"
        if whole.type.name not in ("array", "struct", "tuple", "bytearray"):
            raise QueryError(f"{whole.text} is neither a bag nor a tuple, so it has no fields.")
        row = Column(whole.type.parts[0], whole.text) if whole.type.name == "array" else whole
        with errors_at(references[0]):
            fields = [field_of(row, token, whole.text) for token in tokens]
        names = [each.text.rpartition(".")[2].lstrip("$0123456789") for each in fields]
        picked = op.struct(names, fields)
        if not isinstance(row, Column) or row is whole:
            return replace(fields[0] if len(fields) == 1 else picked, text=text)
        pick = compiled(picked, [row])
        each = strict(lambda bag: tuple([pick((item,)) for item in bag]))
        places = tuple(place_in(row.type, token, whole.text) for token in tokens)
        return call(f"each {tokens}", t.array_of(picked.type), each, [whole], text, places)

    def _relation_in(self, tree: Any, field: str) -> "Fields | None":
        """Find the relation in `relation.field`, which must have one tuple.

        Where this looks like SQL's `table.column`, it is refused unless that is sure to be so.
        """
        if tree.data != "reference" or self.knows(name := str(tree.children[0])):
            return None
        is_joined = f"{name}::{field}" in (self.names or ())
        if other := self.scalar(name, is_joined or name == self.owner):
            return other
        if is_joined:
            raise QueryError(f"After a join, write {name}::{field}.")
        if name == self.owner:
            raise QueryError(f"Write {field} alone. For a bag of them, first GROUP {name}.")
        return None

    def _call(self, name: str, *trees: Any) -> Expr:
        name = built_in(name)
        if name not in self.functions:
            raise QueryError(f"There is no function {name}.{self._advice_for(name)}")
        args = []
        for tree in trees:
            is_whole = tree.data == "star" and name not in _OF_EACH_FIELD
            args += [self.expr(tree)] if is_whole else self.exprs([tree])
        return self.functions[name](name, args)

    def _advice_for(self, function: str) -> str:
        if function.upper() == "FLATTEN":
            return " FLATTEN can be used only directly in GENERATE."
        own = function.rpartition(".")[2]
        define = f" To use a Python function, first write DEFINE {own} {own};"
        if own != function:
            return f" Functions from a jar or a registered file cannot run here.{define}"
        return suggestion(function, self.functions, 0.75) or define


def built_in(name: str) -> str:
    """Leave the package out of a built-in function's full name."""
    return str(name).removeprefix(_BUILT_IN)


def _as_condition(expr: Expr) -> Expr:
    return op.condition(op.cast(expr, t.BOOLEAN) if expr.type == t.ANY else expr)
