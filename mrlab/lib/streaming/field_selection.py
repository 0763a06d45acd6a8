"""Hadoop's FieldSelectionMapReduce, which picks fields as Unix `cut` does."""

import re
from collections.abc import Iterator
from typing import Any

from mrlab.engine.runtime.classes import Mapper, Reducer
from mrlab.errors import RuleError
from mrlab.formats.text import TextInput
from mrlab.writables import printed

_FIELDS = re.compile(r"(\d+)|(\d*)-(\d*)")


class FieldSelection(Mapper, Reducer):
    """A spec such as `4,0-1:2-` gives the fields of the key and, after the colon, of the value."""

    def setup(self) -> None:
        side = "map" if self.ctx.role == "mapper" else "reduce"
        name = f"{side}.output.key.value.fields.spec"
        key, _, value = self._property(f"mapreduce.fieldsel.{name}", name, "0-:").partition(":")
        self._separator = self._property(
            "mapreduce.fieldsel.data.field.separator", "mapred.data.field.separator", "\t"
        )
        self._key_fields, _ = _parsed(key)  # Hadoop ignores an open range in the key
        self._value_fields, self._rest = _parsed(value)
        if re.search(r"[.|*+?^$\\()\[{]", self._separator):
            self.ctx.notes.append(
                f"As in Hadoop, FieldSelectionMapReduce treats its separator {self._separator} as "
                "a regular expression, so it may not find the fields."
            )

    def map(self, key: Any, value: Any) -> Iterator[tuple[str, str]]:
        keyless = self.ctx.split and type(self.ctx.split.input) is TextInput
        new_key, new_value = self._select(("" if keyless else printed(key)) + printed(value))
        if new_key is None:
            new_key, new_value = new_value, None
        yield new_key or "", new_value or ""

    def reduce(self, key: Any, values: Iterator[Any]) -> Iterator[tuple[Any, Any]]:
        for value in values:
            yield self._select(key + self._separator + value)

    def _property(self, name: str, old_name: str, default: str) -> str:
        return str(self.ctx.conf.get(name, self.ctx.conf.get(old_name, default)))

    def _select(self, line: str) -> tuple[str | None, str | None]:
        fields = re.split(self._separator, line)
        if line and re.fullmatch(self._separator, ""):  # Java makes no field before an empty match
            del fields[0]
        while line and fields and not fields[-1]:  # nor any empty ones at the end
            del fields[-1]
        key = self._joined(fields, self._key_fields, None)
        return key, self._joined(fields, self._value_fields, self._rest)

    def _joined(self, fields: list[str], numbers: list[int], rest: int | None) -> str | None:
        if not numbers and rest is None:
            return None
        chosen = [fields[number] if number < len(fields) else "" for number in numbers]
        if rest is not None:
            chosen += fields[rest:]
        # Hadoop ends each field with the separator, and then takes off one character.
        return "".join(field + self._separator for field in chosen)[:-1]


def _parsed(spec: str) -> tuple[list[int], int | None]:
    """Return the fields' numbers, and where an open range begins.

    >>> _parsed("4,0-1,6-")
    ([4, 0, 1], 6)
    """
    numbers, rest = [], None
    for item in filter(None, spec.split(",")):
        match = _FIELDS.fullmatch(item)
        if not match:
            raise RuleError(f"Cannot read the fields {spec!r}. Write them as in 4,0-1:2-.")
        single, start, end = match.groups()
        if single:
            numbers.append(int(single))
        elif end:
            numbers += range(int(start or 0), int(end) + 1)
        else:
            rest = int(start or 0)
    return numbers, rest
