"""Reading CREATE TABLE."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sqlglot import exp

from mrlab.hive.catalog import Catalog
from mrlab.hive.functions import hashed
from mrlab.hive.metastore import CSV, MULTI, REGEX, SEQUENCEFILE, TEXTFILE, Field, Table
from mrlab.hive.parsing import errors_at, only, refuse, type_of, whole_number_in
from mrlab.hive.properties import check_line_end, set_property, set_separator, set_serde, sign_in
from mrlab.hive.row_formats import pattern_of
from mrlab.hive.serde import LEVELS, separators_needed
from mrlab.relational import types as t
from mrlab.relational.expressions import Column
from mrlab.relational.names import hint
from mrlab.relational.nodes import Node
from mrlab.relational.sources import absolute

_INPUT_FORMATS = {"TextInputFormat": TEXTFILE, "SequenceFileInputFormat": SEQUENCEFILE}
_KEPT_AS_TEXT = "ORC", "PARQUET", "RCFILE", "AVRO"


def checked_name(node: Any) -> str:
    """Return a name in lower case, and refuse one that could not name a folder."""
    if not re.fullmatch(r"[A-Za-z0-9]\w{0,127}", node.name, re.ASCII):
        refuse(
            node,
            f"{node.name!r} cannot be a name. Use letters, digits and _, and do not start with _.",
        )
    return str(node.name.lower())


def table_named(catalog: Catalog, name: Any) -> Table:
    """Start the definition of a new table or view."""
    if not isinstance(name, exp.Table):
        refuse(name, "This needs the name of a table, written as table or as database.table.")
    only(name, "this", "db")
    with errors_at(name):
        return Table(catalog.database_named(name.db), checked_name(name))


def fields_of(rows: Node, numbered: bool = False) -> list[Field]:
    """Give the columns of a table that would hold a query's rows."""
    return [
        Field(f"_c{at}" if numbered else c.text, t.STRING if c.type == t.NULL else c.type)
        for at, c in enumerate(rows.columns)
    ]


class Definition:
    """A definition fills in a table from the clauses of the statement `tree`."""

    def __init__(self, table: Table, tree: Any, path: Callable[[str], str]) -> None:
        self.table, self._tree, self._path = table, tree, path
        if isinstance(tree.this, exp.Schema):
            table.columns = list(map(field_in, tree.this.expressions))

    def add_all(self, clauses: list[Any]) -> None:
        seen = set()
        for clause in clauses:
            if type(clause) in seen and type(clause) is not exp.Property:
                refuse(clause, "This clause appears twice. Leave one out.")
            seen.add(type(clause))
            self.add(clause)

    def add(self, clause: Any) -> None:
        if type(clause) not in _CLAUSES:
            unknown = f"{clause.sql('hive') or clause.key} is not supported. Leave it out."
            refuse(clause if clause.parent else self._tree, unknown, clause.sql("hive"))
        _CLAUSES[type(clause)](self, clause)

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
            refuse(
                tree,
                f"A type can be nested at most {most} levels deep, and a map counts as two levels.",
            )
        used = table.separators[: 1 + depth] + table.escape
        if len(set(used)) < len(used):
            refuse(
                tree,
                "Fields, collection items and map keys need separators that differ from each "
                "other.",
                "TERMINATED",
            )
        if "\n" in used[1:] or (used[0] == "\n" and len(table.columns) > 1):
            refuse(
                tree,
                "A separator cannot be a line break, because a line break ends the row.",
                "TERMINATED",
            )
        self._check_serde()
        self._check_file_format()
        return table

    def _check_serde(self) -> None:
        table, tree = self.table, self._tree
        if table.serde == CSV:  # as in Hive, whatever types the columns were given
            table.columns = [replace(field, type=t.STRING) for field in table.columns]
            if table.csv_signs[0] in table.csv_signs[1:]:
                refuse(tree, "separatorChar must differ from the quote and the escape.", "SERDE")
        if table.serde in (REGEX, MULTI) and not table.pattern:
            name = "input.regex" if table.serde == REGEX else "field.delim"
            refuse(tree, f"This SerDe needs WITH SERDEPROPERTIES ('{name}'='...').", "SERDE")
        if table.serde == REGEX:
            with errors_at(tree):
                groups, width = pattern_of(table).groups, len(table.columns)
            if groups != width:
                problem = f"input.regex has {groups} groups, and the table {width} columns."
                refuse(
                    tree,
                    f"{problem} Each group becomes a column, so write (?:...) for a group that "
                    "should not.",
                    "SERDE",
                )
            if any(field.type.is_complex for field in table.columns):
                refuse(
                    tree,
                    "RegexSerDe cannot read an ARRAY, MAP or STRUCT. Declare the column as STRING.",
                    "SERDE",
                )

    def _check_file_format(self) -> None:
        table, tree = self.table, self._tree
        if table.stored_as != TEXTFILE and (table.header or table.footer):
            refuse(tree, "Only a TEXTFILE table can skip a header or a footer.", "STORED")
        if table.stored_as in _KEPT_AS_TEXT:
            if table.external or table.location:
                problem = f"Files in the format {table.stored_as} are not supported."
                refuse(tree, f"{problem} Write STORED AS TEXTFILE or SEQUENCEFILE.", "STORED")
            table.separators, table.escape, table.null = LEVELS, "\\", "\\N"  # for any text

    def _partitions(self, clause: Any) -> None:
        self.table.partitioned_by = fields = list(map(field_in, clause.this.expressions))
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
        names = ["fields", "collection_items", "map_keys"]
        only(clause, *names, "escaped", "lines", "null")
        for level, sign in enumerate(map(clause.args.get, names)):
            if sign:
                set_separator(self.table, level, sign)
        if escape := clause.args.get("escaped"):
            self.table.escape = sign_in(escape)
        if lines := clause.args.get("lines"):
            check_line_end(self.table, "LINES", lines)
        if null := clause.args.get("null"):
            self.table.null = null.name

    def _file_format(self, clause: Any) -> None:
        name = clause.name.upper()
        if isinstance(clause.this, exp.InputOutputFormat):
            name = clause.this.text("input_format").rpartition(".")[2]
            name = _INPUT_FORMATS.get(name, f"INPUTFORMAT {name}")
        if name not in (TEXTFILE, SEQUENCEFILE, *_KEPT_AS_TEXT):
            problem = f"STORED AS {name} is not supported. Write STORED AS TEXTFILE."
            refuse(clause, problem, "STORED")
        self.table.stored_as = name

    def _location(self, clause: Any) -> None:
        with errors_at(clause):
            self.table.location = absolute(self._path(clause.name))


_CLAUSES: dict[type, Callable[[Definition, Any], None]] = {
    exp.ExternalProperty: lambda definition, _: setattr(definition.table, "external", True),
    exp.SchemaCommentProperty: lambda definition, c: setattr(definition.table, "comment", c.name),
    exp.PartitionedByProperty: Definition._partitions,
    exp.ClusteredByProperty: Definition._buckets,
    exp.RowFormatDelimitedProperty: Definition._row_format,
    exp.FileFormatProperty: Definition._file_format,
    exp.LocationProperty: Definition._location,
    exp.Property: lambda definition, clause: set_property(definition.table, clause),
    exp.RowFormatSerdeProperty: lambda definition, clause: set_serde(definition.table, clause),
    exp.TemporaryProperty: lambda definition, _: setattr(definition.table, "temporary", True),
    exp.LikeProperty: lambda definition, _: None,  # the table starts as a copy of the other
}


def field_in(node: Any) -> Field:
    if not isinstance(node, exp.ColumnDef) or not node.kind:
        rule = "A column is a name and a type, such as id INT. Tables have no keys or constraints."
        refuse(node, rule)
    only(node, "this", "kind", "constraints")
    return Field(node.name.lower(), type_of(node.kind), comment_of(node))


def comment_of(node: Any) -> str:
    rules = [constraint.args.get("kind") for constraint in node.args.get("constraints") or []]
    if not all(isinstance(rule, exp.CommentColumnConstraint) for rule in rules):
        refuse(node, f"Constraints are not supported. Give {node.name} only a type, and a COMMENT.")
    return " ".join(rule.name for rule in rules)
