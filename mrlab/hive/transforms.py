"""SELECT TRANSFORM, MAP and REDUCE: rows go to a script as text, and come back as text."""

import json
from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from sqlglot import exp

from mrlab.errors import JobError
from mrlab.hive.parsing import only, refuse, type_of
from mrlab.hive.serde import LEVELS, HiveText
from mrlab.lib.streaming.command import words_of
from mrlab.relational import nodes as n
from mrlab.relational import operators as op
from mrlab.relational import types as t
from mrlab.relational.closures import compiled
from mrlab.relational.expressions import Column, Expr, Row, call, lenient
from mrlab.relational.grouping import shown
from mrlab.relational.tally import UNPARSED, count

_SEPARATORS = "fields", "collection_items", "map_keys"
_PLAIN_SERDE = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"
_QUOTED = "string", "char", "varchar", "date", "timestamp", "binary"  # in JSON


def transformed(
    node: n.Node, inputs: Sequence[Expr], tree: Any, files: Mapping[str, str]
) -> n.Node:
    formats = "row_format_before", "row_format_after"
    only(tree, "expressions", "command_script", "schema", *formats)
    before, after = (tree.args.get(name) for name in formats)
    declared = tree.args["schema"].expressions
    columns = [Column(type_of(c.kind) if c.kind else t.STRING, c.name.lower()) for c in declared]
    if len({column.text for column in columns}) < len(columns):
        refuse(
            tree.args["schema"],
            "Two columns of this script have the same name. Rename one after AS.",
        )
    columns = columns or [Column(t.STRING, "key"), Column(t.STRING, "value")]
    # Without AS, the value is all that follows the first tab, as in Hadoop Streaming.
    read = _reader(_syntax(after), columns, last_takes_rest=not declared and not after)
    line = _line(_syntax(before), inputs, as_json=not before)
    return n.Stream([node], line, _words(tree.args["command_script"]), read, columns, dict(files))


def _words(command: Any) -> list[str]:
    try:
        words_of(command.meta["command"])
    except JobError as error:
        problem = str(error).partition(" For exactly")[0].replace("mr.streaming", "USING")
        refuse(command, problem)
    return [word.name for word in command.expressions]


def _syntax(format: Any) -> HiveText:
    if not format:
        return HiveText("\t" + LEVELS[1:])
    if isinstance(format, exp.RowFormatSerdeProperty):
        if format.name != _PLAIN_SERDE or format.args.get("serde_properties"):
            refuse(format, "A script's SERDE is not supported. Use ROW FORMAT DELIMITED.", "SERDE")
        return HiveText()
    only(format, *_SEPARATORS, "lines", "null")
    if format.text("lines") not in ("", "\n"):
        refuse(format.args["lines"], "A script's lines must end with '\\n'.")
    levels = list(LEVELS)
    for level, name in enumerate(_SEPARATORS):
        if given := format.args.get(name):
            if len(given.name) != 1 or given.name.isdigit():
                refuse(given, "A separator must be one character, such as ',' or '\\t'.")
            levels[level] = given.name
    return HiveText("".join(levels), format.text("null") if format.args.get("null") else "\\N")


def _line(syntax: HiveText, inputs: Sequence[Expr], as_json: bool) -> Expr:
    """Write a row for the script. As in Hive, a tab or a line break in a value is not escaped."""
    writers = [_writer(syntax, expr.type, as_json) for expr in inputs]

    def line(*values: Any) -> str:
        pairs = zip(writers, values, strict=True)
        return syntax.separator.join(syntax.null if v is None else write(v) for write, v in pairs)

    return call("line", t.STRING, lenient(line), inputs, shown(inputs))


def _writer(syntax: HiveText, type: t.Type, as_json: bool) -> Callable[[Any], str]:
    if type.is_complex:
        return _json_writer(type) if as_json else lambda value: syntax.line([value], [type])
    column = Column(type, "value")
    as_text = compiled(op.cast(column, t.STRING), [column])
    return lambda value: as_text((value,))


def _json_writer(type: t.Type) -> Callable[[Any], str]:
    """Write a value as Hive's JSON, in which a map's keys are quoted only if they are text."""
    parts = list(map(_json_writer, type.parts))
    plain = str if parts else _writer(HiveText(), type, as_json=False)

    def write(value: Any) -> str:
        if value is None:
            return "null"
        if type.name == "array":
            return f"[{','.join(map(parts[0], value))}]"
        if type.name == "map":
            return "{" + ",".join(f"{parts[0](k)}:{parts[1](v)}" for k, v in value.items()) + "}"
        if type.name == "struct":
            fields = zip(type.fields, parts, value, strict=True)
            return "{" + ",".join(f'"{name}":{part(v)}' for name, part, v in fields) + "}"
        text = plain(value)
        return json.dumps(text, ensure_ascii=False) if type.name in _QUOTED else text

    return write


def _reader(
    syntax: HiveText, columns: Sequence[Column], last_takes_rest: bool
) -> Callable[[str], Row]:
    """Read a line of the script. Missing fields are NULL, and any beyond the last are dropped."""

    def parser(column: Column) -> Callable[[str], Any]:
        name = f"the script: {column.text}"
        return syntax.parser(column.type, lambda: count(UNPARSED, name))

    parsers, width = list(map(parser, columns)), len(columns)
    cuts = width - 1 if last_takes_rest else width

    def read(line: str) -> Row:
        fields = zip_longest(parsers, line.split(syntax.separator, cuts)[:width])
        return tuple([None if text is None else parse(text) for parse, text in fields])

    return read
