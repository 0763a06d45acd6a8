"""The grammar of ALTER and TRUNCATE, of which sqlglot reads only a few forms."""

from collections.abc import Callable
from typing import Any

from sqlglot import exp
from sqlglot.tokenizer_core import TokenType

from mrlab.errors import QueryError

Parts = dict[str, Any]


class Alteration(exp.Expression):
    """This is ALTER or TRUNCATE. `action` has the words that follow the table's name."""


def parse_alteration(parser: Any) -> Any:
    if parser._match_text_seq("TRUNCATE"):
        parser._match_text_seq("TABLE")
        table = parser._parse_table_parts(schema=True)
        return Alteration(this=table, action="TRUNCATE", partition=parser._parse_partition())
    parser._match_text_seq("ALTER")
    if not parser._match_texts(("TABLE", "VIEW")):
        words = f"ALTER {_next_words(parser, 1)}".strip()
        raise QueryError(f"{words} is not supported. Write ALTER TABLE or ALTER VIEW.")
    kind, table = parser._prev.text.upper(), parser._parse_table_parts(schema=True)
    if kind == "VIEW" and parser._match_text_seq("AS"):
        query = parser._parse_ddl_select()
        return exp.Create(this=table, kind=kind, replace=True, refresh=True, expression=query)
    partition = parser._parse_partition()
    for action, parse_rest in _ACTIONS.items():
        if parser._match_text_seq(*action.split()):
            parts = parse_rest(parser)
            cascade = parser._match_text_seq("CASCADE")
            parser._match_texts(("RESTRICT", "PURGE"))
            return Alteration(
                this=table, kind=kind, action=action, partition=partition, cascade=cascade, **parts
            )
    raise QueryError(
        f"ALTER {kind} ... {_next_words(parser, 2)} is not supported. The supported actions are "
        f"{', '.join(_ACTIONS)}."
    )


def _next_words(parser: Any, count: int) -> str:
    return " ".join(token.text.upper() for token in parser._tokens[parser._index :][:count])


def _needed(parser: Any, part: Any, what: str) -> Any:
    if not part:
        parser.raise_error(f"Expected {what}")
    return part


def _text(parser: Any) -> Any:
    return _needed(parser, parser._parse_string(), "text in quotes")


def _location(parser: Any) -> Any:
    return exp.LocationProperty(this=_text(parser))


def _columns(parser: Any) -> Parts:
    return {"expressions": parser._parse_wrapped_csv(parser._parse_field_def)}


def _changed_column(parser: Any) -> Parts:
    parser._match_text_seq("COLUMN")
    old = _needed(parser, parser._parse_id_var(), "the column's name")
    new = _needed(parser, parser._parse_field_def(), "its new name and type")
    return {"old": old, "expressions": [new]}


def _new_partitions(parser: Any) -> Parts:
    exists, partitions = parser._parse_exists(not_=True), []
    while partition := parser._parse_partition():
        if parser._match_text_seq("LOCATION"):
            partition.set("location", _location(parser))
        partitions.append(partition)
    return {"exists": exists, "expressions": _needed(parser, partitions, "PARTITION or COLUMNS")}


def _old_partitions(parser: Any) -> Parts:
    parser._parse_exists()  # as in Hive, a missing partition is no error either way
    partitions = parser._parse_csv(parser._parse_partition)
    wanted = "PARTITION. To drop a column, use REPLACE COLUMNS"
    return {"expressions": _needed(parser, partitions, wanted)}


def _property(parser: Any) -> Any:
    name = _text(parser)
    _needed(parser, parser._match(TokenType.EQ), "=")
    return exp.Property(this=name, value=_text(parser))


def _properties(parser: Any) -> Parts:
    return {"expressions": parser._parse_wrapped_csv(lambda: _property(parser))}


def _property_names(parser: Any) -> Parts:
    parser._parse_exists()
    return {"expressions": parser._parse_wrapped_csv(lambda: _text(parser))}


def _serde(parser: Any) -> Parts:
    name = _text(parser)
    properties = parser._parse_serde_properties(parser._match(TokenType.WITH))
    return {"new": exp.RowFormatSerdeProperty(this=name, serde_properties=properties)}


def _new_name(parser: Any) -> Parts:
    return {"new": parser._parse_partition() or parser._parse_table_parts(schema=True)}


_ACTIONS: dict[str, Callable[[Any], Parts]] = {
    "RENAME TO": _new_name,
    "ADD COLUMNS": _columns,
    "REPLACE COLUMNS": _columns,
    "CHANGE": _changed_column,
    "ADD": _new_partitions,
    "DROP": _old_partitions,
    "SET TBLPROPERTIES": _properties,
    "UNSET TBLPROPERTIES": _property_names,
    "SET SERDEPROPERTIES": _properties,
    "SET SERDE": _serde,
    "SET LOCATION": lambda parser: {"new": _location(parser)},
}
