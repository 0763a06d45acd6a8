"""JSON Lines: a value on each line, so that a file can be cut anywhere."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any
from unicodedata import normalize

from mrlab.errors.messages import brief
from mrlab.formats.base import InputFormat, bad_rows_skipped
from mrlab.formats.row import Row
from mrlab.formats.schema import Schema, schema_beside
from mrlab.formats.source import Source
from mrlab.formats.stored_values import DAMAGE, from_json, restored

_DOCUMENT = re.compile(r"\s*(\[\s*(\{|$)|\{\s*$)")  # how an array or an indented object begins
MAX_DEPTH = 64  # the engine, the checker and the views go through a value by recursion
_TOO_DEEP = (
    f"this value is nested too deeply. The limit is {MAX_DEPTH} levels of objects and arrays."
)


class JsonInput(InputFormat):
    """This format gives a record per line of JSON: (byte offset, value). An object is a dict.

    Empty lines are skipped and counted. A line that is not JSON, or is nested more than 64 levels
    deep, is an error, or is skipped and counted with `bad_rows="skip"`.

    With `pairs=True`, it gives back the pairs that a job wrote with `output_format="json"`.

    >>> import mrlab as mr
    >>> mr.Job().run(mr.JsonInput(mr.text('{"city": "Oslo", "rain": [3, 0]}'))).output
    [(0, {'city': 'Oslo', 'rain': [3, 0]})]
    """

    unit = "line"

    def __init__(
        self, *args: Any, bad_rows: str = "error", pairs: bool = False, **options: Any
    ) -> None:
        super().__init__(*args, **options)
        self.pairs = pairs
        self.skips_bad_rows = bad_rows_skipped(bad_rows)

    def read(self, source: Source) -> Iterator[tuple[Any, Any]]:
        _refuse_document(source)
        schema = schema_beside(source.file, needed=True) if self.pairs else None
        for offset, line in source.lines():
            if not line.strip():
                source.skipped["empty rows"] += 1
                continue
            try:
                record = _pair(line, schema) if schema else (offset, _row(_parsed(line)))
            except ValueError as error:
                if not self.skips_bad_rows:
                    advice = 'To skip and count such lines, pass bad_rows="skip".'
                    raise source.error(offset, f"{error} {advice}") from None
                source.skipped["bad rows"] += 1
            else:
                yield record


def _row(value: Any) -> Any:
    return Row(value) if isinstance(value, dict) else value


def _pair(line: str, schema: Schema) -> tuple[Any, Any]:
    try:
        found = json.loads(line)
        key, value = (None, found) if schema.is_of_rows else (found["key"], found["value"])
        return restored(schema.key, key, from_json), restored(schema.value, value, from_json)
    except DAMAGE:
        raise ValueError(f"the job did not write {brief(line)}. Is the file damaged?") from None


def _parsed(line: str) -> Any:
    try:
        value = json.loads(line)
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    except ValueError as e:
        why = f"{e.msg}, column {e.colno}" if isinstance(e, json.JSONDecodeError) else e
        raise ValueError(f"{brief(line)} is not JSON ({why}).") from None
    if line.count("{") + line.count("[") > MAX_DEPTH and _is_too_deep(value):
        raise ValueError(_TOO_DEEP)
    return value if line.isascii() and "\\u" not in line else _composed(value)


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        arrays = [item for item in level if isinstance(item, list)]
        objects = [item.values() for item in level if isinstance(item, dict)]
        level = list(chain(*arrays, *objects))
    return any(isinstance(item, list | dict) for item in level)


def _composed(value: Any) -> Any:
    """Compose accents, so that é is one key whether it was saved as one character or two."""
    if isinstance(value, dict):
        return {_composed(name): _composed(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_composed, value))
    return normalize("NFC", value) if isinstance(value, str) else value


def _refuse_document(source: Source) -> None:
    filled = (record for record in source.whole_file().lines() if record[1].strip())
    offset, line = next(filled, (0, ""))
    if _DOCUMENT.match(line):
        raise source.error(
            offset,
            "this is one JSON document, which cannot be split. JSON Lines has an object on each "
            "line. If the file fits in memory, pass pandas.read_json(path, dtype=False) as the "
            "input instead.",
        )
