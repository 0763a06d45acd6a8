"""Hive's text files: a separator for each level of nesting, and \\N for NULL."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any

from mrlab.errors import RuleError
from mrlab.errors.messages import brief
from mrlab.relational import types as t
from mrlab.relational.casts import as_text, lenient_parser, parser
from mrlab.relational.intervals import interval_text
from mrlab.relational.types import Type

LEVELS = "\x01\x02\x03\x04\x05\x06\x07\x08"


@dataclass(frozen=True)
class HiveText:
    levels: str = LEVELS  # between fields, between items, between a map's key and value, and so on
    null: str = "\\N"
    loose_times: bool = False

    @property
    def separator(self) -> str:
        return self.levels[0]

    def parser(
        self, type: Type, failed: Callable[[], None], level: int = 1
    ) -> Callable[[str], Any]:
        """Return the function that reads a field, and calls `failed` if it does not parse.

        >>> HiveText(",|:").parser(t.map_of(t.STRING, t.INT), lambda: None)("a:1|b:x|c")
        {'a': 1, 'b': None, 'c': None}
        """
        null = self.null
        if type == t.STRING:
            return lambda text: None if text == null else text
        convert = self._complex(type, failed, level) if type.parts else self._simple(type)

        def parse(text: str) -> Any:
            if text == null:
                return None
            if (value := convert(text)) is None:
                failed()
            return value

        return parse

    def _simple(self, type: Type) -> Callable[[str], Any]:
        if self.loose_times and type in (t.DATE, t.TIMESTAMP):
            cast = lenient_parser(type)
            return lambda text: cast(text.replace("T", " "))
        return parser(type)

    def _complex(self, type: Type, failed: Callable[[], None], level: int) -> Callable[[str], Any]:
        between, is_map = self.levels[level], type.name == "map"
        inner = level + 2 if is_map else level + 1
        parts = [self.parser(part, failed, inner) for part in type.parts]

        def items(text: str) -> list[str]:
            return text.split(between) if text else []

        def entries(text: str) -> dict[Any, Any]:
            found: dict[Any, Any] = {}
            for item in items(text):
                key, has_value, value = item.partition(self.levels[level + 1])
                found.setdefault(parts[0](key), parts[1](value) if has_value else None)
            return {key: value for key, value in found.items() if key is not None}

        def fields(text: str) -> tuple[Any, ...]:
            found = [parse(item) for parse, item in zip(parts, text.split(between), strict=False)]
            return tuple(found) + (None,) * (len(parts) - len(found))

        if type.name == "array":
            return lambda text: tuple(map(parts[0], items(text)))
        return entries if is_map else fields

    def line(self, row: Sequence[Any], types: Sequence[Type]) -> str:
        return self.separator.join(map(self._text, row, types, repeat(1)))

    def _text(self, value: Any, type: Type, level: int) -> str:
        if value is None:
            return self.null
        if type.name == "map":
            texts = (map(self._text, pair, type.parts, repeat(level + 2)) for pair in value.items())
            return self.levels[level].join(map(self.levels[level + 1].join, texts))
        if type.parts:
            types = type.parts * len(value) if type.name == "array" else type.parts
            return self.levels[level].join(map(self._text, value, types, repeat(level + 1)))
        text = interval_text(type, value) if type in t.INTERVALS else as_text(value)
        if text == self.null or any(sign in text for sign in self.levels[:level] + "\n\r"):
            raise RuleError(
                f"{brief(text)} would be read back wrongly, because it holds a separator of the "
                "table or a line break, or is the table's text for NULL. Use ESCAPED BY, or "
                "another ROW FORMAT."
            )
        return text


def separators_needed(type: Type) -> int:
    own = {"map": 2, "array": 1, "struct": 1}.get(type.name, 0)
    return own + max(map(separators_needed, type.parts), default=0)
