"""From what the user has said about a table, and its first rows, to its header."""

import re
from dataclasses import dataclass
from itertools import islice

from mrlab.formats.csv_header import Header, Top, best_top, find_header, named_header
from mrlab.formats.csv_headless import Kinds, typed_data
from mrlab.formats.csv_rows import Dialect
from mrlab.formats.row import Row
from mrlab.formats.source import Source


@dataclass(frozen=True)
class Layout:
    """A layout holds options of `CsvInput`. What is None is found out for each file."""

    separator: str | None
    quote: str | None
    skip: int | None
    columns: list[str] | None
    types: Row | type
    decimal: str | None

    def header(self, source: Source) -> Header | None:
        lines = islice(source.whole_file().spans(), self.skip or 0, None)
        begin, end, line = next((span for span in lines if span[2].strip()), (0, 0, ""))
        if not line:
            return None
        separators = [",", ";", "\t", "|", "::"] if "::" in line else [",", ";", "\t", "|"]
        if found := re.fullmatch(r"sep=(.)[\r\n]*", line):  # Excel's way to name the separator
            begin, separators = end, [found[1]]
        separators = [self.separator] if self.separator else separators
        tops = [Top(Dialect(source, each, self.quote, begin)) for each in separators]
        if header := self._header_by_options(tops):
            return header
        top = best_top(tops)
        if self.columns or not top.rows:  # if its first row is broken, reading it will say so
            return Header(self.columns or [], top.dialect, begin, begin)
        return find_header(top) if self.skip is None else top.header(0)

    def _header_by_options(self, tops: list[Top]) -> Header | None:
        """Find the header by the given names, or the first row of data by the given types."""
        kinds: Kinds
        if self.columns and (header := named_header(tops, self.columns)):
            return header
        if isinstance(self.types, type):
            kinds = self.types
        elif self.columns and self.types:
            kinds = [self.types.get(name, str) for name in self.columns]
        else:  # the typed columns' names tell the header from an export's details above it
            header = named_header(tops, list(self.types)) if self.types else None
            return header if header and header.title_rows and self.skip is None else None
        if len(tops) > 1:  # numbers are often kept apart by spaces alone
            spaces = Dialect(tops[0].dialect.source, " ", self.quote, tops[0].dialect.begin)
            tops = [top for top in [*tops, Top(spaces)] if top.dialect.separator != self.decimal]
        return typed_data(tops, kinds, self.columns, doubts=self.skip is None)
