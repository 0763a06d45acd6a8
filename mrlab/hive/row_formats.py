"""The SerDes beside the plain one: how each cuts a line into fields, and reads and writes them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from mrlab.errors import RuleError
from mrlab.errors.messages import brief
from mrlab.hive.metastore import CSV, MULTI, REGEX, Table
from mrlab.hive.serde import HiveText
from mrlab.relational import types as t
from mrlab.relational.casts import parser
from mrlab.relational.functions import java_regex
from mrlab.relational.line_formats import Escaped, LineFormat, Matched, OpenCsv, Separated
from mrlab.relational.types import Type

Parse = Callable[[str], Any]

_BREAKS = {"n": "\n", "r": "\r"}  # after the escape character
_PRIVATE = 0xF0000  # where Unicode's characters for private use begin


@dataclass(frozen=True)
class EscapedText(HiveText):
    """With ESCAPED BY, text may hold the table's separators, each after the escape character."""

    escape: str = "\\"

    def parser(self, type: Type, failed: Callable[[], None], level: int = 1) -> Parse:
        if type.is_text:
            convert = parser(type)
            return lambda text: None if text == self.null else convert(self._unescaped(text))
        parse = super().parser(type, failed, level)
        if type.parts:
            return lambda text: parse(self._with_escapes(text, self._disguised))
        return parse

    def _with_escapes(self, text: str, replace: Callable[[str], str]) -> str:
        if self.escape not in text:
            return text
        return re.sub(f"(?s){re.escape(self.escape)}(.)", lambda found: replace(found[1]), text)

    def _disguised(self, sign: str) -> str:
        """Swap an escaped separator for a private character, so that no collection is cut there."""
        return self.escape + (
            chr(_PRIVATE + self.levels.index(sign)) if sign in self.levels else sign
        )

    def _unescaped(self, text: str) -> str:
        def meaning(sign: str) -> str:
            if 0 <= ord(sign) - _PRIVATE < len(self.levels):
                return self.levels[ord(sign) - _PRIVATE]
            return _BREAKS.get(sign, sign)

        return self._with_escapes(text, meaning)

    def _text(self, value: Any, type: Type, level: int) -> str:
        if value is None or not type.is_text:
            return super()._text(value, type, level)
        escapes = {sign: self.escape + sign for sign in self.levels + self.escape}
        escapes |= {sign: self.escape + letter for letter, sign in _BREAKS.items()}
        text: str = value.translate(str.maketrans(escapes))
        if text == self.null:
            raise RuleError(
                f"{brief(value)} is the table's text for NULL, so it would be read back as NULL. "
                "Choose another text with NULL DEFINED AS."
            )
        return text


@dataclass(frozen=True)
class CsvText:
    """To OpenCSVSerde, every field is text. It writes NULL as empty text."""

    separator: str
    quote: str
    escape: str

    @property
    def line_format(self) -> OpenCsv:
        # The default escape for writing is the quote, and that for reading is a backslash.
        return OpenCsv(self.separator, self.quote, "\\" if self.escape == '"' else self.escape)

    def parser(self, type: Type, failed: Callable[[], None]) -> Parse:
        return str

    def line(self, row: Sequence[Any], types: Sequence[Type]) -> str:
        line = self.separator.join("" if text is None else self._quoted(text) for text in row)
        read_back = self.line_format.fields(line) or [""]
        if read_back != [text or "" for text in row] or "\n" in line or "\r" in line:
            raise RuleError(
                f"OpenCSVSerde would read {brief(line)} back wrongly, because it cannot keep a "
                "line break or a backslash. Use ROW FORMAT DELIMITED with ESCAPED BY."
            )
        return line

    def _quoted(self, text: str) -> str:
        escapes = {sign: self.escape + sign for sign in (self.quote, self.escape)}
        return self.quote + text.translate(str.maketrans(escapes)) + self.quote


@dataclass(frozen=True)
class GroupText:
    """RegexSerDe converts each group as Java does. It knows no text for NULL, and cannot write."""

    separator: str = " "

    def parser(self, type: Type, failed: Callable[[], None]) -> Parse:
        if type == t.BOOLEAN:
            return lambda text: (text or "").lower() == "true"
        convert = parser(type)

        def parse(text: str | None) -> Any:
            if text is None:
                return None
            value = None if type in t.BITS and "." in text else convert(text)
            if value is None:
                failed()
            return value

        return parse


def syntax_of(table: Table) -> Any:
    if table.serde == CSV:
        return CsvText(*table.csv_signs)
    if table.serde == REGEX:
        return GroupText()
    if table.escape:
        return EscapedText(table.separators, table.null, escape=table.escape)
    return HiveText(table.separators, table.null, table.loose_times)


def line_format_of(table: Table) -> LineFormat | None:
    if table.serde == CSV:
        return CsvText(*table.csv_signs).line_format
    if table.serde == REGEX:
        return Matched(pattern_of(table))
    if table.serde == MULTI:
        return Separated(table.pattern)
    return Escaped(table.separators[0], table.escape) if table.escape else None


def pattern_of(table: Table) -> Any:
    return java_regex.compiled(("(?si)" if table.ignores_case else "(?s)") + table.pattern)
