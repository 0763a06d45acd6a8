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
from mrlab.formats.source import Source
from mrlab.writables import Long

_DOCUMENT = re.compile(r"\s*(\[\s*(\{|$)|\{\s*$)")  # how an array or an indented object begins
MAX_DEPTH = 64  # the engine, the checker and the views go through a value by recursion
_TOO_DEEP = (
    f"this value is nested too deeply. The limit is {MAX_DEPTH} levels of objects and arrays."
)


class JsonInput(InputFormat):
    """This format gives a record per line of JSON: (byte offset, value). An object is a dict.

    Empty lines are skipped and counted. A line that is not JSON, or is nested more than 64 levels
    deep, is an error, or is skipped and counted with `bad_rows="skip"`.

    >>> import mrlab as mr
    >>> mr.Job().run(mr.JsonInput(mr.text('{"city": "Oslo", "rain": [3, 0]}'))).output
    [(0, {'city': 'Oslo', 'rain': [3, 0]})]
    """

    unit = "line"

    def __init__(self, *args: Any, bad_rows: str = "error", **options: Any) -> None:
        super().__init__(*args, **options)
        self.skips_bad_rows = bad_rows_skipped(bad_rows)

    def read(self, source: Source) -> Iterator[tuple[Long, Any]]:
        _refuse_document(source)
        for offset, line in source.lines():
            if not line.strip():
                source.skipped["empty rows"] += 1
                continue
            try:
                value = _parsed(line)
            except ValueError as error:
                if not self.skips_bad_rows:
                    advice = 'To skip and count such lines, pass bad_rows="skip".'
                    raise source.error(offset, f"{error} {advice}") from None
                source.skipped["bad rows"] += 1
            else:
                yield offset, Row(value) if isinstance(value, dict) else value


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
            "line. If the file fits in memory, give pandas.read_json(path, dtype=False) instead.",
        )
