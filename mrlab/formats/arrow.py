"""Loads pyarrow, which is an extra, and turns its values into plain Python ones."""

from collections.abc import Callable
from typing import Any

from mrlab.errors import JobError
from mrlab.writables.types import plain

Convert = Callable[[Any], Any]


def arrow() -> Any:
    """Return pyarrow, with its module for Parquet loaded."""
    try:
        import pyarrow.parquet
    except ImportError:
        raise JobError(
            "Parquet needs pyarrow, on every machine that runs tasks. It is in the extra "
            '`parquet`. In mrlab\'s folder, run: pip install ".[parquet]"'
        ) from None
    return pyarrow


def python_values(column: Any) -> list[Any]:
    """Return a column's values. A map becomes a dict, and a timestamp a datetime."""
    values: list[Any] = column.to_pylist()
    if _needs_converting(column.type):
        return list(map(_converter(column.type), values))
    return values


def _needs_converting(kind: Any) -> bool:
    if arrow().types.is_map(kind) or arrow().types.is_timestamp(kind):
        return True
    return any(_needs_converting(kind.field(n).type) for n in range(kind.num_fields))


def _converter(kind: Any) -> Convert:
    convert = _converter_of_present(kind)
    return lambda value: None if value is None else convert(value)


def _converter_of_present(kind: Any) -> Convert:
    if arrow().types.is_map(kind):
        key, item = _converter(kind.key_type), _converter(kind.item_type)
        if kind.key_type.num_fields:  # a list or a struct cannot be the key of a dict
            return lambda pairs: [(key(k), item(v)) for k, v in pairs]
        return lambda pairs: {key(k): item(v) for k, v in pairs}
    if arrow().types.is_struct(kind):
        fields = {field.name: _converter(field.type) for field in kind}
        return lambda struct: {name: fields[name](item) for name, item in struct.items()}
    if kind.num_fields:  # any kind of list
        item = _converter(kind.value_type)
        return lambda items: list(map(item, items))
    return plain
