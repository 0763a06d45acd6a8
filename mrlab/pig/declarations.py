"""The types that a script declares with AS or a cast, and how a value is given such a type."""

from typing import Any

from mrlab.pig.parsing import refuse
from mrlab.pig.places import field_of
from mrlab.pig.schemas import TYPES, PigText, described
from mrlab.relational import operators as op
from mrlab.relational import types as t
from mrlab.relational.closures import compiled
from mrlab.relational.expressions import Column, Expr, call, strict
from mrlab.relational.names import hint
from mrlab.relational.tally import UNPARSED, count
from mrlab.relational.types import Type

_TUPLES = ("struct", "tuple")  # with a schema, and without


def type_in(tree: Any) -> Type:
    if tree is None:
        return t.ANY
    if tree.data == "simple_type":
        name = tree.children[0]
        if name.lower() not in TYPES:
            advice = (
                " Pig's type for text is chararray."
                if name.lower() == "string"
                else hint(name, TYPES)
            )
            refuse(name, f"{name} is not a type.{advice}")
        return TYPES[name.lower()]
    if tree.data == "map_type":
        return t.map_of(t.STRING, type_in(tree.children[0] if tree.children else None))
    if tree.data == "bag_shape":
        row = type_in(tree.children[0]) if tree.children else t.LOOSE
        if row.name not in _TUPLES:
            refuse(tree, "A bag holds tuples. Write bag{tuple(...)}.")
        return t.array_of(row)
    if tree.data == "tuple_shape":
        parts = tuple(map(type_in, tree.children))
        return Type("struct", parts, ("",) * len(parts)) if parts else t.LOOSE
    fields = [child for child in tree.children if getattr(child, "data", "") == "fields"]
    row = t.struct_of(schema_in(fields[0])) if fields else t.LOOSE
    return t.array_of(row) if tree.data == "bag_type" else row


def schema_in(tree: Any) -> dict[str, Type]:
    while tree.children[0].data != "field":
        tree = tree.children[0]
    schema: dict[str, Type] = {}
    for name, type in (field.children for field in tree.children):
        if name in schema:
            refuse(name, f"Two fields are named {name}. Rename one.")
        schema[str(name)] = type_in(type)
    return schema


def declared(expr: Expr, type: Type) -> Expr:
    """Give a value a declared type. Where that says nothing of a part, the part keeps its own."""
    own = expr.type
    if type in (t.ANY, own) or (type == t.LOOSE and own.name == "struct"):
        return expr
    if own == t.ANY and type.is_complex:
        return _parsed(expr, type)
    if own.name == type.name == "array":
        row = Column(own.parts[0], expr.text)
        typed = declared(row, type.parts[0])
        convert = compiled(typed, [row])
        each = strict(lambda bag: tuple([convert((item,)) for item in bag]))
        return call("cast", t.array_of(typed.type), each, [expr], expr.text)
    if type.name == "struct" and (own == t.LOOSE or _are_as_wide(own, type)):
        row = Column(own, expr.text)
        fields = [declared(field_of(row, f"${at}", ""), part) for at, part in enumerate(type.parts)]
        typed = op.struct(type.fields, fields)
        convert = compiled(typed, [row])
        return call("cast", typed.type, strict(lambda item: convert((item,))), [expr], expr.text)
    if own.name == type.name == "map" and type.parts[1] == t.ANY:
        return expr
    return op.cast(expr, type)


def _are_as_wide(first: Type, second: Type) -> bool:
    return first.name == second.name and len(first.parts) == len(second.parts)


def _parsed(expr: Expr, type: Type) -> Expr:
    """Read a field without a type as a tuple, bag or map, as LOAD would have."""
    name = f"{expr.text[:60]} as {described(type)}"
    parse = PigText().parser(type, lambda: count(UNPARSED, name))
    as_it_is = compiled(op.cast(column := Column(t.ANY, expr.text), type), [column])

    def convert(value: Any) -> Any:
        return parse(value) if isinstance(value, str) else as_it_is((value,))

    return call("cast", type, strict(convert), [expr], expr.text)
