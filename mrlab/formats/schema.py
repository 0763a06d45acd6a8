"""A schema has the shapes of an output's keys and values, and lays its pairs out as a table."""

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from mrlab.errors import InputError
from mrlab.formats.files import File
from mrlab.formats.shapes import Shape, joined, shape_of
from mrlab.formats.store import Pair, Part
from mrlab.formats.stored_values import DAMAGE

VERSION = 1
SCHEMA_FILE = r"_[^/]+\.schema"
PARQUET_PROPERTY = b"mrlab.schema"

_PART = re.compile(r"(.+)-[mr]-\d{5,}(\.\w+)*")
_BATCH_PAIRS, _BATCH_BYTES = 1000, 2**20
_KEY, _VALUE = 0, 1


class Column(NamedTuple):
    name: str
    shape: Shape
    side: int  # of the pair
    field: int | str | None = None  # of a tuple or a dict; None means the whole side


@dataclass(frozen=True)
class Schema:
    key: Shape
    value: Shape

    @cached_property
    def columns(self) -> list[Column]:
        """Each field of a tuple or a dict is a column. A side that is always None has none.

        >>> schema = Schema(shape_of([("Oslo", 2024)]), shape_of([{"rain": 3}]))
        >>> [column.name for column in schema.columns]
        ['key_1', 'key_2', 'rain']
        """
        keys, values = _columns("key", self.key, _KEY), _columns("value", self.value, _VALUE)
        if self.key.kind == "null" and _fills_a_row(values):
            keys = []
        elif self.value.kind == "null" and _fills_a_row(keys):
            values = []
        taken = {column.name.casefold() for column in keys}
        if all(isinstance(c.field, str) and c.field.casefold() not in taken for c in values):
            values = [column._replace(name=str(column.field)) for column in values]
        return keys + values

    def cells(self, pairs: list[Pair], column: Column) -> list[Any]:
        """Return what these pairs have in one column."""
        side, field = column.side, column.field
        if isinstance(field, str):
            return [dict.get(pair[side], field) for pair in pairs]
        return [pair[side] if field is None else pair[side][field] for pair in pairs]

    def pair(self, cells: Sequence[Any]) -> Pair:
        """Put a pair together from the cells of its row."""
        sides: list[Any] = [None, None]
        for (_, shape, side, field), cell in zip(self.columns, cells, strict=True):
            if field is None:
                sides[side] = cell
            elif isinstance(field, int):
                sides[side] = (*(sides[side] or ()), cell)
            else:
                sides[side] = sides[side] or {}
                if cell is not None or shape.has_none:
                    sides[side][field] = cell
        return sides[_KEY], sides[_VALUE]

    @property
    def is_of_rows(self) -> bool:
        """Whether the pairs are only dicts, under the key None."""
        return (self.key.kind, self.value.kind, self.value.has_none) == ("null", "record", False)

    def joined(self, other: "Schema") -> "Schema":
        return Schema(joined(self.key, other.key), joined(self.value, other.value))

    def to_bytes(self) -> bytes:
        saved = asdict(self, dict_factory=lambda fields: {n: v for n, v in fields if v})
        return json.dumps({"version": VERSION} | saved).encode() + b"\n"


def _columns(name: str, shape: Shape, side: int) -> list[Column]:
    # An empty cell can have only one meaning: that its field is None, or that it is absent.
    ambiguous = shape.has_none or any(item.optional and item.has_none for item in shape.items)
    if shape.kind not in ("tuple", "record") or ambiguous or not shape.items:
        return [Column(name, shape, side)]
    if shape.kind == "tuple":
        return [Column(f"{name}_{n + 1}", item, side, n) for n, item in enumerate(shape.items)]
    fields = zip(shape.names, shape.items, strict=True)
    return [Column(f"{name}_{field}", item, side, field) for field, item in fields]


def _fills_a_row(columns: list[Column]) -> bool:
    """A single column with an empty cell would give an empty line, which other readers skip."""
    return len(columns) > 1 or not (columns[0].shape.has_none or columns[0].shape.optional)


def batches_of(part: Part) -> Iterator[list[Pair]]:
    fitting = _BATCH_BYTES * len(part) // max(1, part.size)
    pairs = iter(part)
    while batch := list(islice(pairs, max(1, min(_BATCH_PAIRS, fitting)))):
        yield batch


def schema_of(part: Part) -> Schema:
    schema = Schema(Shape(), Shape())
    for batch in batches_of(part):
        keys, values = map(list, zip(*batch, strict=True))
        schema = schema.joined(Schema(shape_of(keys), shape_of(values)))
    return schema


def schema_file_name(part_name: str) -> str | None:
    """Name the file that has a part's schema. Hadoop, Spark and pandas skip a name with _.

    >>> schema_file_name("part-r-00000.csv"), schema_file_name("rain.csv")
    ('_part.schema', None)
    """
    found = _PART.fullmatch(part_name)
    return f"_{found[1]}.schema" if found else None


def schema_beside(file: File, needed: bool) -> Schema | None:
    """Load the schema that a job wrote beside this part file."""
    if file.fs and (name := schema_file_name(file.name)):
        path = posixpath.join(posixpath.dirname(file.path), name)
        if file.fs.exists(path):
            return schema_from(file.fs.cat_file(path), path)
    if needed:
        raise no_schema(file)
    return None


def no_schema(file: File) -> InputError:
    return InputError(
        f"pairs=True is for the part files of an mrlab job, and {file.path} has no schema from "
        "such a job. Parts in JSON and CSV need the file _part.schema beside them. For any other "
        "file, leave out pairs=True."
    )


def schema_from(data: bytes, path: str) -> Schema:
    try:
        saved = json.loads(data)
        if saved["version"] == VERSION:
            return Schema(_shape_from(saved["key"]), _shape_from(saved["value"]))
    except DAMAGE:
        raise InputError(f"The schema in {path} is damaged.") from None
    raise InputError(f"{path} was written by a later release of mrlab. Upgrade to read it.")


def _shape_from(saved: dict[str, Any]) -> Shape:
    items, names = tuple(map(_shape_from, saved.get("items", ()))), tuple(saved.get("names", ()))
    return replace(Shape(**saved), items=items, names=names)
