"""TBLPROPERTIES and SERDEPROPERTIES, which Hive looks up as one."""

import codecs
from collections.abc import Callable
from typing import Any

from sqlglot import exp

from mrlab.errors.messages import suggestion
from mrlab.hive.metastore import CSV, DELIMITED, MULTI, REGEX, Table
from mrlab.hive.parsing import items_in, refuse, whole_number_in

_SERDES = {
    "LazySimpleSerDe": DELIMITED,
    "OpenCSVSerde": CSV,
    "RegexSerDe": REGEX,
    "MultiDelimitSerDe": MULTI,
}
_CSV_SIGNS = ["separatorChar", "quoteChar", "escapeChar"]
_LEVELS = {
    "field.delim": 0,
    "serialization.format": 0,
    "colelction.delim": 1,  # so spelt up to Hive 2
    "collection.delim": 1,
    "mapkey.delim": 2,
}
# These would change how Hive reads or writes a table. All other names are the user's own notes.
_UNSUPPORTED = ("serialization.", "skip.", "timestamp.", "hive.", "textinputformat.", "line.")
_UNSUPPORTED_IF_TRUE = "transactional", "immutable"


def set_serde(table: Table, clause: Any) -> None:
    package, _, name = clause.name.rpartition(".")
    if name not in _SERDES or not package.startswith("org.apache.hadoop.hive."):
        advice = (
            f"The supported SerDes are {', '.join(_SERDES)}, each in org.apache.hadoop.hive.serde2."
        )
        if "json" in name.lower():
            advice = "Load each line into one STRING column, and use get_json_object."
        refuse(clause, f"The SerDe {clause.name} is not supported. {advice}")
    table.serde = _SERDES[name]
    for each in items_in(clause, "serde_properties"):
        set_property(table, each)


def set_property(table: Table, clause: Any) -> None:
    name, value = clause.name, clause.args.get("value")
    if not isinstance(value, exp.Literal):
        refuse(clause, "Write a property as 'name'='value'.")
    if name in _SETTERS:
        _SETTERS[name](table, name, value)
    elif name.upper() == "EXTERNAL":
        table.external = value.name.upper() == "TRUE"
    else:
        is_on = name in _UNSUPPORTED_IF_TRUE and value.name.lower() == "true"
        hint = suggestion(name, _SETTERS, 0.85)
        if hint or is_on or name.startswith(_UNSUPPORTED):
            refuse(clause, f"The property {name!r} is not supported.{hint or ' Leave it out.'}")
    table.properties[name] = value.name


def unset_property(table: Table, name: Any) -> None:
    if name.name in _FIELDS:
        field = _FIELDS[name.name]
        setattr(table, field, getattr(Table("", ""), field))
    elif name.name in _SETTERS:
        refuse(name, f"{name.name!r} cannot be unset. Set it to another value.")
    table.properties.pop(name.name, None)


def sign_in(node: Any) -> str:
    """Read a separator. As in Hive, a number stands for the character with that code."""
    text: str = node.name
    if text.isascii() and text.isdecimal() and len(text) < 4 and int(text) < 128:
        return chr(int(text))
    if len(text) != 1 or text == "\r":
        refuse(
            node,
            "A separator must be one character, such as ',' or '\\t', and not a line break. For "
            "a longer one, use ROW FORMAT SERDE "
            "'org.apache.hadoop.hive.serde2.MultiDelimitSerDe' WITH SERDEPROPERTIES "
            "('field.delim'='::').",
        )
    return text


def set_separator(table: Table, level: int, node: Any) -> None:
    table.separators = _replaced(table.separators, level, sign_in(node))


def _replaced(signs: str, place: int, sign: str) -> str:
    return signs[:place] + sign + signs[place + 1 :]


def _separator(table: Table, name: str, value: Any) -> None:
    if name == "serialization.format" and (
        table.serde != DELIMITED or "field.delim" in table.properties
    ):
        return  # Hive looks at it only where there is no field.delim
    if table.serde == MULTI and name == "field.delim":
        table.pattern = value.name
    else:
        set_separator(table, _LEVELS[name], value)


def _csv_sign(table: Table, name: str, value: Any) -> None:
    if len(value.name) != 1 or value.name in "\r\n":
        refuse(value, f"{name} must be one character, such as ',' or '\\t', and not a line break.")
    table.csv_signs = _replaced(table.csv_signs, _CSV_SIGNS.index(name), value.name)


def _lines(table: Table, name: str, value: Any) -> None:
    setattr(table, _FIELDS[name], whole_number_in(value, name, 0, 1000))


def _encoding(table: Table, name: str, value: Any) -> None:
    try:
        "".encode(value.name)
    except LookupError:
        refuse(value, f"There is no encoding {value.name}. Try 'cp1252' or 'utf-16'.")
    table.encoding = codecs.lookup(value.name).name


def check_line_end(table: Table, name: str, value: Any) -> None:
    if value.name not in ("\n", "10"):
        refuse(
            value,
            "As in Hive, lines must end with '\\n'. Files with Windows line ends need no setting.",
        )


def _text(table: Table, name: str, value: Any) -> None:
    setattr(table, _FIELDS[name], value.name)


def _escape(table: Table, name: str, value: Any) -> None:
    table.escape = sign_in(value)


def _ignore_case(table: Table, name: str, value: Any) -> None:
    table.ignores_case = value.name.lower() == "true"


_FIELDS = {
    "skip.header.line.count": "header",
    "skip.footer.line.count": "footer",
    "serialization.encoding": "encoding",
    "serialization.null.format": "null",
    "comment": "comment",
    "input.regex": "pattern",
}
_SETTERS: dict[str, Callable[[Table, str, Any], None]] = {
    **dict.fromkeys(_FIELDS, _text),
    **dict.fromkeys(_LEVELS, _separator),
    **dict.fromkeys(_CSV_SIGNS, _csv_sign),
    "skip.header.line.count": _lines,
    "skip.footer.line.count": _lines,
    "serialization.encoding": _encoding,
    "input.regex.case.insensitive": _ignore_case,
    "escape.delim": _escape,
    "line.delim": check_line_end,
}
