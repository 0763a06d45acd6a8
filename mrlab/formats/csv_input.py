"""Tables, whose records are rows. A row may span lines, so splits are cut between rows."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from itertools import chain, islice, tee, zip_longest
from typing import Any

from mrlab.config import Config
from mrlab.errors import JobError
from mrlab.errors.arguments import keywords_of, refuse_unknown, whole_number
from mrlab.errors.messages import brief
from mrlab.formats.base import InputFormat, bad_rows_skipped
from mrlab.formats.columns import KINDS, AmbiguousCellError, typed_columns
from mrlab.formats.csv_header import Header
from mrlab.formats.csv_layout import Layout
from mrlab.formats.csv_parts import typed_rows, whole_rows
from mrlab.formats.csv_rows import Fields, filled, has_width
from mrlab.formats.csv_totals import CLOSING_ROWS, is_total
from mrlab.formats.files import File
from mrlab.formats.row import Row
from mrlab.formats.schema import Schema, schema_beside
from mrlab.formats.source import Source
from mrlab.formats.splits import FileRange, Split, with_cuts_moved
from mrlab.writables import Long

_NO_LAYOUT = Layout(None, "auto", None, [], Row(), None)


class CsvInput(InputFormat):
    """This format gives a record per row: (byte offset, dict of column name to value).

    The separator is detected from each file's first rows. Empty rows and a title above the header
    are skipped and counted.

    types: a dict that gives some columns the type int, float, date or datetime. Their missing
        cells become None, and other columns stay text. A single type applies to all columns, and
        the file then needs no header.
    decimal: "." or ",". Pass it if the file does not show which is the decimal mark.
    dates: a format such as "%d/%m/%Y". Pass it if the file's dates are ambiguous.
    quote: the character that encloses cells, or None. Pass it if it cannot be detected.
    columns: the names of the columns, for a file that may have no header.
    skip: the number of lines above the header. Pass it if the header cannot be detected.
    total_row: whether a last row such as "Total sales" sums up the others, and is to be skipped.
    bad_rows: "skip" skips and counts rows of the wrong width or type, instead of failing.
    pairs: True gives back the pairs that a job wrote with `output_format="csv"`.

    >>> import mrlab as mr
    >>> table = mr.CsvInput(mr.text("city;rain\\nOslo;12,5\\n"), types={"rain": float})
    >>> mr.Job().run(table).output
    [(10, {'city': 'Oslo', 'rain': 12.5})]
    """

    unit, uses_delimiter = "row", False

    def __init__(
        self,
        paths: Any,
        encoding: str = "utf-8",
        errors: str = "strict",
        *,
        separator: str | None = None,
        quote: str | None = "auto",
        skip: int | None = None,
        columns: Sequence[str] | None = None,
        types: Mapping[str, type] | type | None = None,
        decimal: str | None = None,
        dates: str | None = None,
        total_row: bool | None = None,
        bad_rows: str = "error",
        pairs: bool = False,
        mapper: Any = None,
        **unknown: Any,
    ) -> None:
        refuse_unknown(type(self).__name__, unknown, keywords_of(CsvInput.__init__))
        super().__init__(paths, encoding, errors, mapper=mapper)
        if quote not in (None, "auto") and (not isinstance(quote, str) or len(quote) != 1):
            raise JobError(f"quote must be one character or None, not {brief(quote)}.")
        if separator is not None and not _is_separator(separator, quote):
            raise JobError(f'separator must be text such as ";" or "::", not {brief(separator)}.')
        if decimal not in (None, ".", ","):
            raise JobError(f'decimal must be "." or ",", not {brief(decimal)}.')
        skip = None if skip is None else whole_number("skip", skip, 0)
        names, self.dates = list(columns or ()), dates
        self.layout = Layout(separator, quote, skip, names, _checked(types or {}), decimal)
        self.total_row, self.skips_bad_rows = total_row, bad_rows_skipped(bad_rows)
        self.pairs = pairs
        self._has_options = self.layout != _NO_LAYOUT or self.skips_bad_rows or dates is not None
        if pairs and self._has_options:
            raise JobError(
                "pairs=True reads the parts as the job wrote them, and takes no options."
            )

    def read(self, source: Source) -> Iterator[tuple[Any, Any]]:
        schema = self._schema(source.file)
        if schema is None:
            return self._rows(source)
        rows, names = typed_rows(source, schema), [column.name for column in schema.columns]
        if self.pairs:
            return (schema.pair(values) for _, values in rows)
        return ((Long(start), Row(zip(names, values, strict=True))) for start, values in rows)

    def _schema(self, file: File) -> Schema | None:
        """Return the schema of a job's part file, unless the options say how to read it."""
        return None if self._has_options else schema_beside(file, needed=self.pairs)

    def _rows(self, source: Source) -> Iterator[tuple[Long, Row]]:
        header = self.layout.header(source)
        if header is None:
            return
        if header.title_rows and source.start == 0 and source.length:
            source.skipped["rows above the table"] = header.title_rows
        names, width, dialect = header.names, len(header.names), header.dialect
        columns = typed_columns(header, self.layout.types, self.layout.decimal, self.dates)
        converters = [(column.place, column.converter()) for column in columns]
        rows, ahead = tee(_data(source, header))

        def closes_table(row: Fields) -> bool:
            below = chain(copy(rows), dialect.cut(source.spans_beyond()))
            return is_total(source, row, below, self.total_row)

        cells: list[Any]
        for row, far_below in zip_longest(rows, islice(ahead, CLOSING_ROWS, None)):
            start, end, cells = row
            if far_below is None and closes_table(row):
                source.skipped["total rows"] += 1
            elif len(cells) != width and not has_width(cells, width):
                self._bad_row(source, start, _wrong_width(cells, header))
            else:
                try:
                    for place, convert in converters:
                        cells[place] = convert(cells[place])
                except AmbiguousCellError as error:
                    raise source.error(start, f"in {names[place]!r}, {error}") from None
                except ValueError as error:
                    self._bad_row(source, start, f"in {names[place]!r}, {error}")
                else:
                    source.record_span = start, end
                    yield Long(start), Row(zip(names, cells))  # noqa: B905 (strict= is slow)

    def _bad_row(self, source: Source, start: int, problem: str) -> None:
        if not self.skips_bad_rows:
            advice = 'Correct the row, or pass bad_rows="skip" to skip and count such rows instead.'
            raise source.error(start, f"{problem} {advice}") from None
        source.skipped["bad rows"] += 1

    def aligned(self, splits: list[Split], conf: Config) -> list[Split]:
        """Move each split boundary to the start of a row, as a quoted cell may span lines."""
        return with_cuts_moved(splits, lambda file, cuts: self._between_rows(file, cuts, conf))

    def _between_rows(self, file: File, cuts: list[int], conf: Config) -> Iterator[int]:
        """Move each cut forward to the last byte of its row."""
        with self.source(FileRange(file, 0, file.size), conf) as source:
            ends, end = self._row_ends(source), 0
            for cut in cuts:
                while end <= cut:
                    end = next(ends, cut + 1)
                yield end - 1

    def _row_ends(self, source: Source) -> Iterator[int]:
        if self._schema(source.file):
            yield from (end for _, end, _ in whole_rows(source))
        elif header := self.layout.header(source):
            yield from (end for _, end, _ in header.dialect.cut(source.spans(header.start)))


def _data(source: Source, header: Header) -> Iterator[Fields]:
    """Give the rows of a range, without empty ones and repeated headers."""
    names = header.names
    for row in header.dialect.cut(source.spans(header.end), source.spans_beyond()):
        cells = row[2]
        if not cells[0].strip() and not filled(cells):
            source.skipped["empty rows"] += 1
        elif cells == names and len(names) > 1:  # as in files joined by cat
            source.skipped["repeated headers"] += 1
        else:
            yield row


def _is_separator(separator: Any, quote: str | None) -> bool:
    forbidden = {"\r", "\n", '"' if quote == "auto" else quote}
    return isinstance(separator, str) and separator != "" and forbidden.isdisjoint(separator)


def _checked(types: Any) -> Row | type:
    kinds = types.values() if isinstance(types, Mapping) else [types]
    if not all(isinstance(kind, type) and (kind in KINDS or kind is str) for kind in kinds):
        raise JobError(
            'types must give int, float, date, datetime or str for columns, as in {"rain": '
            f"float}}, not {brief(types)}."
        )
    if isinstance(types, Mapping):
        return Row(types)
    return Row() if types is str else types


def _wrong_width(cells: list[str], header: Header) -> str:
    return (
        f"this row has {len(cells)} fields, {brief(cells)}, but the table has "
        f"{len(header.names)}, {brief(header.names)}, separated by {header.dialect.separator!r}. "
        "If the table begins further down, set skip= to the number of lines above it."
    )
