"""The functions after USING, which say how LOAD reads tuples and how STORE writes them."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from mrlab.errors import QueryError
from mrlab.errors.messages import suggestion
from mrlab.formats.files import comma_separated
from mrlab.pig.parsing import errors_at, refuse
from mrlab.pig.relation import Relation, without_schema
from mrlab.pig.schemas import PigText
from mrlab.pig.syntaxes import CsvText, KeepsEmptyText
from mrlab.relational import nodes as n
from mrlab.relational import types as t
from mrlab.relational.expressions import Column, Expr, call, lenient
from mrlab.relational.line_formats import ExcelCsv
from mrlab.relational.sources import ALL_FIELDS, Delimited, absolute
from mrlab.relational.types import Type
from mrlab.relational.window_functions import ranking

_PACKAGES = r"^org\.apache\.pig\.(builtin|piggybank\.storage)\."
_CSV_OPTIONS = (  # for each argument after the separator, with its default first
    ("NO_MULTILINE", "YES_MULTILINE"),
    ("NOCHANGE", "UNIX", "WINDOWS"),
    (
        "DEFAULT",
        "READ_INPUT_HEADER",
        "SKIP_INPUT_HEADER",
        "WRITE_OUTPUT_HEADER",
        "SKIP_OUTPUT_HEADER",
    ),
)


@dataclass(frozen=True)
class Storage:
    syntax: PigText = field(default_factory=PigText)
    quotes: ExcelCsv | None = None
    header: str = "DEFAULT"

    def load(self, place: str, schema: dict[str, Type] | None, encoding: str) -> Relation:
        if schema is None and self.syntax.separator == "\n":  # TextLoader gives just one field
            lines = self.load(place, {"line": t.ANY}, encoding)
            return without_schema(lines.node, [lines.row()])
        types = schema or {ALL_FIELDS: t.LOOSE}
        name = os.path.basename(place.rstrip("/")) or place
        columns = list(map(Column, types.values(), types))
        header = int(self.header == "SKIP_INPUT_HEADER")
        source = Delimited(
            name,
            columns,
            self.syntax,
            {},
            header=header,
            encoding=encoding,
            line_format=self.quotes,
        )
        paths = map(absolute, comma_separated([place]))
        scans = [n.Scan(replace(source, folders={each: ()})) for each in paths]
        node = n.Union(scans, columns) if scans[1:] else scans[0]
        return Relation(node, list(types) if schema else None)

    def line(self, relation: Relation) -> Expr:
        row, syntax = relation.row(), self.syntax
        type = row.type
        make = lenient(lambda fields: syntax.line(fields, type))
        return call("line", t.STRING, make, [row], "a line")

    def lines(self, relation: Relation) -> n.Node:
        """Give the step whose one column is what STORE writes for each tuple."""
        line = self.line(relation)
        if self.header != "WRITE_OUTPUT_HEADER" or relation.names is None:
            return n.project(relation.node, [line])
        header, number = self.syntax.line(relation.names, t.LOOSE) + "\n", ranking("row_number")
        headed = lenient(lambda line, number: header + line if number == 1 else line)
        first = call("line", t.STRING, headed, [line, number.column], "a line, after the header")
        return n.project(n.Window([relation.node], [], [], [number]), [first])


def _separator(text: str) -> str:
    r"""Read a separator. Pig takes '\\t' and '\\u0001' too, with the backslash doubled."""
    if code := re.fullmatch(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{1,2}))", text):
        text = chr(int(code[1] or code[2], 16))
    text = "\t" if text == r"\t" else text
    if len(text) != 1 or text in "\r\n":
        raise QueryError("The separator must be one character, such as ',' or '\\t'.")
    return text


def _pig_storage(separator: str = "\t", options: str = "") -> Storage:
    if unknown := [word for word in options.split() if word.lower() != "-noschema"]:
        raise QueryError(f"PigStorage's option {unknown[0]} is not supported. Leave it out.")
    return Storage(PigText(_separator(separator)))


def _text_loader() -> Storage:
    return Storage(KeepsEmptyText("\n"))  # no line holds one, so each is one field


def _csv(separator: str = ",", *options: str) -> Storage:
    chosen = [known[0] for known in _CSV_OPTIONS]
    for at, (option, known) in enumerate(zip(options, _CSV_OPTIONS, strict=False)):
        if option.upper() not in known:
            raise QueryError(f"Argument {at + 2} of CSVExcelStorage must be {' or '.join(known)}.")
        chosen[at] = option.upper()
    separator, multiline = _separator(separator), chosen[0] == "YES_MULTILINE"
    return Storage(
        CsvText(separator, multiline, chosen[1]), ExcelCsv(separator, multiline), chosen[2]
    )


# Each with the most arguments that it takes.
_STORAGES: dict[str, tuple[Callable[..., Storage], int]] = {
    "PigStorage": (_pig_storage, 2),
    "TextLoader": (_text_loader, 0),
    "CSVExcelStorage": (_csv, 4),
    "CSVLoader": (_csv, 0),
}


def _name_in(dotted: Any) -> str:
    return re.sub(_PACKAGES, "", ".".join(dotted.children))


def is_storage(dotted: Any) -> bool:
    return _name_in(dotted) in _STORAGES


def storage_named(dotted: Any, texts: Any) -> Storage:
    name, arguments = _name_in(dotted), texts.children if texts else []
    if name not in _STORAGES:
        advice = (
            suggestion(name, _STORAGES, 0.8)
            or f" The supported formats are {', '.join(_STORAGES)}."
        )
        raise QueryError(f"Loading and storing with {name} is not supported.{advice}")
    make, most = _STORAGES[name]
    if len(arguments) > most:
        refuse(arguments[most], f"{name} takes no more than {most} arguments.")
    with errors_at(arguments[0] if arguments else dotted):
        return make(*map(str, arguments))
