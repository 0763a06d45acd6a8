"""Parquet files, which keep a table by column, in row groups that can be read on their own."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import count, pairwise, repeat
from typing import Any, cast

from mrlab import config
from mrlab.config import Config
from mrlab.errors import InputError, JobError
from mrlab.errors.arguments import keywords_of, refuse_unknown
from mrlab.errors.messages import brief, listed, suggestion
from mrlab.formats.arrow import arrow, python_values
from mrlab.formats.base import InputFormat
from mrlab.formats.files import File
from mrlab.formats.parquet_files import ParquetFile, RowGroup, described, opened
from mrlab.formats.row import Row
from mrlab.formats.schema import PARQUET_PROPERTY, Schema, no_schema, schema_from
from mrlab.formats.shapes import Shape
from mrlab.formats.source import Source
from mrlab.formats.splits import Split, cut_at, refuse_too_many, with_cuts_moved
from mrlab.formats.store import Pair
from mrlab.formats.stored_values import restored
from mrlab.writables import Long

_BATCH_ROWS, _BATCH_BYTES = 2000, 2**21


class ParquetInput(InputFormat):
    """This format gives a record per row: (its number in the file, dict of column name to value).

    Each row group has a map task of its own, unless `splits` or `split_size` packs them. Folders
    are read at every level, and one such as year=2024 adds a column.

    columns: the names of the columns to read. The others are never loaded.
    pairs: True gives back the pairs that a job wrote with `output_format="parquet"`.

    >>> import mrlab as mr, pandas as pd
    >>> saved = pd.DataFrame({"city": ["Oslo", "Lima"], "rain": [3, 0]}).to_parquet()
    >>> mr.Job().run(mr.ParquetInput(mr.text(saved), columns=["rain"])).output
    [(0, {'rain': 3}), (1, {'rain': 0})]
    """

    def __init__(
        self,
        paths: Any,
        columns: Sequence[str] | None = None,
        *,
        pairs: bool = False,
        mapper: Any = None,
        **unknown: Any,
    ) -> None:
        refuse_unknown(type(self).__name__, unknown, keywords_of(ParquetInput.__init__))
        arrow()
        super().__init__(paths, mapper=mapper)
        self.columns = None if columns is None else _names(columns)
        self.pairs = pairs
        if pairs and columns:
            raise JobError(
                "A pair is made of all the columns. Give pairs=True or columns, not both."
            )

    def files(self, conf: Config, skipped: list[str] | None = None) -> list[File]:
        skipped = [] if skipped is None else skipped
        files = super().files(Config(conf, {config.RECURSIVE: True}), skipped)
        if log := next((path for path in skipped if path.endswith("/_delta_log")), None):
            raise InputError(
                f"{log} marks a Delta table, whose files also hold deleted rows. "
                "Export the table as plain Parquet."
            )
        return described(files)

    def can_cut(self, file: File) -> bool:
        return True

    def _readable(self, file: File) -> File:
        return file

    def splits(self, files: list[Any], conf: Config) -> list[Split]:
        size = conf.get_int(config.SPLIT_MAX, 0, least=0) or 1
        pieces = [piece for file in files for piece in cut_at(file, _cuts(file, size))]
        refuse_too_many(len(pieces), conf, "Use a larger split size, which packs row groups")
        return [Split((piece,), self) for piece in pieces]

    def aligned(self, splits: list[Split], conf: Config) -> list[Split]:
        return with_cuts_moved(splits, _between_groups)

    def read(self, source: Source) -> Iterator[Pair]:
        file = cast(ParquetFile, source.file)
        with opened(file) as reader:
            schema = _schema_in(reader, file) if self.pairs else None
            names = self._chosen(file, reader.schema_arrow.names)
            for group in file.groups:
                if source.start <= group.start < source.end:
                    source.record_span = group.start, group.end
                    if schema:
                        records = _pairs(reader, group, schema)
                    else:
                        records = _rows(reader, group, names, file.partition)
                    for number, record in enumerate(records, group.first_row + 1):
                        source.record_number = number
                        yield record

    def _chosen(self, file: ParquetFile, stored: list[str]) -> list[str]:
        """Return the names of the columns to read, as the file spells them."""
        known = Row({name: name for name in [*stored, *file.partition]})
        for name in self.columns or ():
            if name not in known:
                raise InputError(
                    f"{file.path} has no column {name!r}. It has {listed(map(repr, known), 30)}."
                    + suggestion(name, known)
                )
        names = list(dict.fromkeys(known[name] for name in self.columns or known))
        if twice := [name for name in names if stored.count(name) > 1]:
            raise InputError(
                f"{file.path} has the column {twice[0]!r} twice. Leave it out by listing the "
                "others in columns=."
            )
        return names


def _names(columns: Any) -> list[str]:
    names = [] if isinstance(columns, str) or not hasattr(columns, "__iter__") else list(columns)
    if not names or not all(isinstance(name, str) for name in names):
        raise JobError(f'columns must be a list of names, such as ["rain"], not {brief(columns)}.')
    return names


def _cuts(file: ParquetFile, size: int) -> Iterator[int]:
    """As in Hadoop, a row group goes to the stretch of `size` bytes that holds its middle."""

    def stretch(group: RowGroup) -> int:
        return (group.start + group.end) // 2 // size

    return (b.start for a, b in pairwise(file.groups) if stretch(a) != stretch(b))


def _between_groups(file: ParquetFile, cuts: list[int]) -> list[int]:
    """Move each cut to the nearest place between two row groups."""
    places, moved = [group.start for group in file.groups[1:]], set()
    for cut in cuts if places else ():
        after = bisect_left(places, cut)
        nearby = places[max(0, after - 1) : after + 1]
        moved.add(nearby[0] if cut - nearby[0] < nearby[-1] - cut else nearby[-1])
    return sorted(moved)


def _rows(
    reader: Any, group: RowGroup, names: list[str], partition: dict[str, Any]
) -> Iterator[Pair]:
    stored, numbers = set(reader.schema_arrow.names), map(Long, count(group.first_row))
    for batch in _batches(reader, group, [name for name in names if name in stored]):
        columns = [
            python_values(batch[name]) if name in stored else repeat(partition[name], len(batch))
            for name in names
        ]
        for cells in zip(*columns, strict=True):
            yield next(numbers), Row(zip(names, cells))  # noqa: B905 (strict= is slow)


def _schema_in(reader: Any, file: File) -> Schema:
    saved = (reader.schema_arrow.metadata or {}).get(PARQUET_PROPERTY)
    if saved is None:
        raise no_schema(file)
    schema = schema_from(saved, file.path)
    if [column.name for column in schema.columns] != reader.schema_arrow.names:
        raise InputError(
            f"{file.path} does not have the columns that the job wrote. Leave out pairs=True."
        )
    return schema


def _pairs(reader: Any, group: RowGroup, schema: Schema) -> Iterator[Pair]:
    for batch in _batches(reader, group, None):
        columns = [
            [restored(column.shape, cell, _from_arrow) for cell in array.to_pylist()]
            for column, array in zip(schema.columns, batch.columns, strict=True)
        ]
        yield from map(schema.pair, zip(*columns, strict=True))


def _from_arrow(shape: Shape, value: Any) -> Any:
    return int(value) if shape.kind == "int" else value  # past 64 bits, it is stored as a decimal


def _batches(reader: Any, group: RowGroup, columns: list[str] | None) -> Iterator[Any]:
    footer, rows = reader.metadata.row_group(group.number), 0
    fitting = _BATCH_BYTES * footer.num_rows // max(1, footer.total_byte_size)
    size = max(1, min(_BATCH_ROWS, fitting))
    for batch in reader.iter_batches(size, [group.number], columns, use_threads=False):
        yield batch
        rows += len(batch)
    if rows != footer.num_rows:
        raise ValueError(f"A row group has {rows:,} of its {footer.num_rows:,} rows.")
