"""Reading CREATE TABLE."""

import codecs
import re
from collections.abc import Callable
from typing import Any

from sqlglot import exp

from mrlab.hive.functions import hashed
from mrlab.hive.metastore import Field, Table
from mrlab.hive.parsing import errors_at, items_in, only, refuse, type_of, whole_number_in
from mrlab.hive.serde import LEVELS, separators_needed
from mrlab.relational.expressions import Column
from mrlab.relational.names import hint
from mrlab.relational.sources import absolute

_PROPERTIES = (
    "skip.header.line.count",
    "serialization.encoding",
    "serialization.null.format",
    "comment",
)
_ABSENT = {
    exp.RowFormatSerdeProperty: "A SERDE is not supported. Use ROW FORMAT DELIMITED; for quoted "
    "CSV, a job with mr.CsvInput.",
    exp.LikeProperty: "LIKE is not supported. Write AS SELECT * FROM other LIMIT 0.",
}


def checked_name(node: Any) -> str:
    """Return a name in lower case, and refuse one that could not name a folder."""
    if not re.fullmatch(r"[A-Za-z0-9]\w{0,127}", node.name, re.ASCII):
        refuse(node, f"{node.name!r} cannot be a name. Use letters, digits and _, but not _ first.")
    return str(node.name.lower())


class Definition:
    def __init__(self, table: Table, tree: Any, path: Callable[[str], str]) -> None:
        self.table, self._tree, self._path = table, tree, path
        if isinstance(tree.this, exp.Schema):
            table.columns = list(map(_field, tree.this.expressions))
        seen = set()
        for clause in items_in(tree, "properties"):
            kind = type(clause)
            if kind not in _CLAUSES:
                unknown = f"{clause.sql('hive') or clause.key} is not supported. Leave it out."
                refuse(clause, _ABSENT.get(kind, unknown), clause.sql("hive"))
            if kind in seen and kind is not exp.Property:
                refuse(clause, "This clause stands twice. Leave one out.")
            seen.add(kind)
            _CLAUSES[kind](self, clause)

    def checked(self) -> Table:
        table, tree = self.table, self._tree
        names = [field.name for field in table.columns + table.partitioned_by]
        if not table.columns:
            refuse(tree, "A table needs columns: CREATE TABLE t (name STRING), or AS SELECT ...")
        for name in {name for name in names if names.count(name) > 1}:
            advice = "Rename one. (A partition column is listed only once.)"
            refuse(tree, f"Two columns are named {name}. {advice}", name)
        depth, most = max(separators_needed(f.type) for f in table.columns), len(LEVELS) - 1
        if depth > most:
            refuse(tree, f"A type can be nested {most} levels deep, and a map takes two.")
        used = table.separators[: 1 + depth]
        if len(set(used)) < len(used):
            refuse(tree, "Fields, items and map keys need separators that differ.", "TERMINATED")
        if table.location and not table.external:
            problem = "A managed table's files are in the warehouse. Write CREATE EXTERNAL TABLE."
            refuse(tree, problem, "LOCATION")
        return table

    def _partitions(self, clause: Any) -> None:
        self.table.partitioned_by = fields = list(map(_field, clause.this.expressions))
        for field, node in zip(fields, clause.this.expressions, strict=True):
            checked_name(node)
            if field.type.is_complex:
                refuse(
                    node, f"A partition's column cannot be of type {field.type}. Use STRING or INT."
                )

    def _buckets(self, clause: Any) -> None:
        table, order = self.table, clause.args.get("sorted_by") or []
        table.buckets = whole_number_in(clause.args["buckets"], "The number of buckets", 1, 1024)
        fields = list(map(self._column, clause.expressions))
        with errors_at(clause):
            hashed("hash", [Column(field.type, field.name) for field in fields])
        table.clustered_by = [field.name for field in fields]
        table.sorted_by = [(self._column(k.this).name, bool(k.args.get("desc"))) for k in order]

    def _column(self, node: Any) -> Field:
        fields = {field.name: field for field in self.table.columns}
        found = fields.get(node.name.lower())
        if not found or found.type.is_complex:
            advice = hint(node.name, fields, "It has")
            refuse(node, f"The table has no simple column {node.name}.{advice}")
        return found

    def _row_format(self, clause: Any) -> None:
        names, signs = ["fields", "collection_items", "map_keys"], list(LEVELS)
        only(clause, *names, "lines", "null")
        for level, sign in enumerate(map(clause.args.get, names)):
            if not sign:
                continue
            if len(sign.name) != 1 or sign.name in "\r\n":
                rule = r"A separator is one character, such as ',' or '\t', and no line break."
                refuse(sign, rule)
            signs[level] = sign.name
        if (lines := clause.args.get("lines")) and lines.name != "\n":
            refuse(lines, r"As in Hive, lines end with '\n'. Windows' line ends are read too.")
        self.table.separators = "".join(signs)
        if null := clause.args.get("null"):
            self.table.null = null.name

    def _file_format(self, clause: Any) -> None:
        if clause.name.upper() != "TEXTFILE":
            problem = f"STORED AS {clause.name} is not supported. Write STORED AS TEXTFILE."
            refuse(clause, problem, "STORED")

    def _location(self, clause: Any) -> None:
        with errors_at(clause):
            self.table.location = absolute(self._path(clause.name))

    def _property(self, clause: Any) -> None:
        name, value = clause.name, clause.args["value"]
        if name not in _PROPERTIES:
            refuse(clause, f"The property {name!r} is not supported.{hint(name, _PROPERTIES)}")
        if name == "skip.header.line.count":
            self.table.header = whole_number_in(value, name, 0, 1000)
        elif name == "serialization.encoding":
            try:
                "".encode(value.name)
            except LookupError:
                refuse(value, f"There is no encoding {value.name}. Try 'cp1252' or 'utf-16'.")
            self.table.encoding = codecs.lookup(value.name).name
        else:
            setattr(self.table, "comment" if name == "comment" else "null", value.name)


_CLAUSES: dict[type, Callable[[Definition, Any], None]] = {
    exp.ExternalProperty: lambda definition, _: setattr(definition.table, "external", True),
    exp.SchemaCommentProperty: lambda definition, c: setattr(definition.table, "comment", c.name),
    exp.PartitionedByProperty: Definition._partitions,
    exp.ClusteredByProperty: Definition._buckets,
    exp.RowFormatDelimitedProperty: Definition._row_format,
    exp.FileFormatProperty: Definition._file_format,
    exp.LocationProperty: Definition._location,
    exp.Property: Definition._property,
}


def _field(node: Any) -> Field:
    if not isinstance(node, exp.ColumnDef) or not node.kind:
        rule = "A column is a name and a type, such as id INT. Tables have no keys or constraints."
        refuse(node, rule)
    only(node, "this", "kind", "constraints")
    rules: list[Any] = [constraint.args.get("kind") for constraint in node.constraints]
    if not all(isinstance(rule, exp.CommentColumnConstraint) for rule in rules):
        refuse(node, f"Constraints are not supported. Give {node.name} only a type, and a COMMENT.")
    return Field(node.name.lower(), type_of(node.kind), " ".join(rule.name for rule in rules))
