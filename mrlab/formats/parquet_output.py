"""Writing part files as Parquet. Each file's footer has the schema by which it reads back equal."""

from datetime import UTC
from decimal import Decimal
from functools import partial
from typing import IO, Any

from mrlab import config
from mrlab.errors import JobError, OutputError
from mrlab.formats.arrow import arrow
from mrlab.formats.codecs import Codec
from mrlab.formats.schema import PARQUET_PROPERTY
from mrlab.formats.shapes import COLLECTIONS, Shape
from mrlab.formats.store import Pair, Part
from mrlab.formats.stored_values import stored
from mrlab.formats.table_output import Survey, TableOutput

_GROUP_BYTES = 2**24  # of a row group, which is held in memory until it is written
_COMPRESSIONS = {"SnappyCodec": "snappy"} | dict.fromkeys(
    ["GzipCodec", "DefaultCodec", "DeflateCodec"], "gzip"
)
_SCALAR_TYPES = {
    "null": "null",
    "bool": "bool",
    "int": "int64",
    "float": "float64",
    "number": "float64",
    "str": "string",
    "bytes": "binary",
    "date": "date32",
    "time": "time64[us]",
    "datetime": "timestamp[us]",
}


class ParquetOutput(TableOutput):
    """This format writes a row per pair. A codec works inside the file, and adds no suffix."""

    name, extension = "Parquet", ".parquet"
    refusals = ValueError, TypeError, OverflowError  # pyarrow's errors are of these kinds too
    unfit_kinds = frozenset({"mixed", "json"})

    def __init__(self, codec: Codec | None) -> None:
        super().__init__()
        arrow()
        if codec and codec.name not in _COMPRESSIONS:
            raise JobError(
                f"Parquet does not support {codec.name}. Set {config.OUTPUT_CODEC} to GzipCodec "
                "or SnappyCodec."
            )
        self.compression = _COMPRESSIONS[codec.name] if codec else "snappy"

    def declare(self, survey: Survey) -> None:
        super().declare(survey)
        self._arrow_schema()  # to refuse what does not fit before any part is written

    def write(self, part: Part, stream: IO[bytes]) -> None:
        pa, schema = arrow(), self._arrow_schema()
        options = {"compression": self.compression, "write_page_checksum": True}
        with pa.parquet.ParquetWriter(stream, schema, **options) as writer:
            group, size = [], 0
            for batch in self._converted(part, partial(self._batch, schema)):
                group.append(batch)
                size += batch.nbytes
                if size >= _GROUP_BYTES:
                    writer.write_table(pa.Table.from_batches(group))
                    group, size = [], 0
            if group:
                writer.write_table(pa.Table.from_batches(group))

    def _arrow_schema(self) -> Any:
        try:
            fields = [(column.name, _arrow_type(column.shape)) for column in self.schema.columns]
            return arrow().schema(fields, {PARQUET_PROPERTY: self.schema.to_bytes()})
        except UnicodeError:
            raise OutputError("Parquet cannot hold a name that is not valid Unicode.") from None

    def _batch(self, schema: Any, pairs: list[Pair]) -> Any:
        arrays = []
        for column, kind in zip(self.schema.columns, schema.types, strict=True):
            cells = self.schema.cells(pairs, column)
            arrays.append(arrow().array([stored(column.shape, c, _to_arrow) for c in cells], kind))
        return arrow().record_batch(arrays, schema=schema)


def _arrow_type(shape: Shape) -> Any:
    pa, kind = arrow(), shape.kind
    items = list(map(_arrow_type, shape.items))
    if kind == "tuple":  # Spark names a tuple's fields like this
        return pa.struct([(f"_{number}", item) for number, item in enumerate(items, 1)])
    if kind == "record":
        _refuse_absent_and_none(shape)
        fields = list(zip(shape.names, items, strict=True))
        return pa.struct(fields) if fields else pa.map_(pa.string(), pa.null())
    if kind == "map":
        if shape.items[0].has_none:
            raise OutputError("Parquet cannot hold a dict that has None as a key.")
        return pa.map_(*items)
    if kind in COLLECTIONS:
        return pa.list_(items[0])
    if _is_decimal(shape):
        return _decimal_type(shape)
    return (
        pa.timestamp("us", "UTC") if kind == "instant" else pa.type_for_alias(_SCALAR_TYPES[kind])
    )


def _refuse_absent_and_none(record: Shape) -> None:
    for name, item in zip(record.names, record.items, strict=True):
        if item.optional and item.has_none:
            raise OutputError(
                f"Some dicts lack {name!r} and others have None for it, which Parquet cannot tell "
                'apart. Give all of them that key, or pass output_format="json".'
            )


def _is_decimal(shape: Shape) -> bool:
    return shape.kind == "Decimal" or (shape.kind == "int" and shape.bits > 63)


def _decimal_type(shape: Shape) -> Any:
    digits = shape.digits + shape.scale
    if digits > 76:
        raise OutputError(
            f"A column of numbers needs {digits:,} digits, and Parquet keeps 76. Round them, or "
            'pass output_format="json".'
        )
    if digits > 38:
        return arrow().decimal256(76, shape.scale)
    return arrow().decimal128(38, shape.scale)


def _to_arrow(shape: Shape, value: Any) -> Any:
    if _is_decimal(shape):
        if not Decimal(value).is_finite():
            raise ValueError("its decimals have no NaN or infinity")
        return Decimal(value)
    if shape.kind == "number" and isinstance(value, int):
        if float(value) != value:
            raise ValueError("among floats, this integer would be rounded")
        return float(value)
    if shape.kind == "time" and value.tzinfo:
        raise ValueError("its times of day have no time zone")
    if shape.kind == "instant":
        return value.astimezone(UTC)
    return value
