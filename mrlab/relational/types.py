"""The types of columns. Arrays, bags, structs and tuples are Python tuples, and NULL is None."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from mrlab.errors import QueryError

MOST_LEVELS, MOST_PARTS = 64, 1_000_000  # of one type


@dataclass(frozen=True)
class Type:
    name: str
    parts: "tuple[Type, ...]" = ()  # an array's items, a map's keys and values, a struct's fields
    fields: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self._levels > MOST_LEVELS or self._size > MOST_PARTS:
            raise QueryError(
                f"This value is nested too deeply: it has over {MOST_LEVELS} levels or "
                f"{MOST_PARTS:,} parts. Flatten it in an earlier step."
            )

    @cached_property
    def _levels(self) -> int:
        return max((part._levels + 1 for part in self.parts), default=0)

    @cached_property
    def _size(self) -> int:
        return 1 + sum(part._size for part in self.parts)

    def __str__(self) -> str:
        """Write the type as Hive does.

        >>> print(array_of(struct_of({"a": INT})))
        array<struct<a:int>>
        """
        if not self.parts:
            return self.name
        named = [f"{name}:{part}" for name, part in zip(self.fields, self.parts, strict=False)]
        return f"{self.name}<{','.join(named or map(str, self.parts))}>"

    @cached_property
    def places(self) -> dict[str, int]:
        return unique_places(self.fields)

    @property
    def is_complex(self) -> bool:
        return bool(self.parts) or self == LOOSE

    @property
    def is_comparable(self) -> bool:
        return self.name != "map" and all(part.is_comparable for part in self.parts)


NULL = Type("void")  # of the literal, which fits any type
BOOLEAN, STRING, BINARY = Type("boolean"), Type("string"), Type("binary")
TINYINT, SMALLINT, INT, BIGINT = map(Type, ("tinyint", "smallint", "int", "bigint"))
FLOAT, DOUBLE = Type("float"), Type("double")
DATE, TIMESTAMP = Type("date"), Type("timestamp")  # kept as text, in a form that sorts by time
ANY = Type("bytearray")  # in Pig, a field that was given no type
LOOSE = Type("tuple")  # in Pig, a row that was given no schema

BITS = {TINYINT: 8, SMALLINT: 16, INT: 32, BIGINT: 64}
NUMBERS = (*BITS, FLOAT, DOUBLE)  # each widens to those after it
PRIMITIVES = {type.name: type for type in (*NUMBERS, BOOLEAN, STRING, BINARY, DATE, TIMESTAMP)}


def unique_places(names: Sequence[str]) -> dict[str, int]:
    """Give the place for each name that fits just one field. Pig's `a::id` is also named `id`.

    >>> unique_places(["a::id", "b::id", "b::pay"])
    {'a::id': 0, 'b::id': 1, 'b::pay': 2, 'pay': 2}
    """
    full = [(name, at) for at, name in enumerate(names)]
    short = [(name.rpartition("::")[2], at) for name, at in full if "::" in name]
    counts = Counter(name for name, _ in full + short)
    return {name: at for name, at in full + short if counts[name] == 1}


def array_of(item: Type) -> Type:
    return Type("array", (item,))


def map_of(key: Type, value: Type) -> Type:
    return Type("map", (key, value))


def struct_of(fields: dict[str, Type]) -> Type:
    return Type("struct", tuple(fields.values()), tuple(fields))


def wider(first: Type, second: Type) -> Type | None:
    """Return the type that holds the values of both, if there is one.

    >>> print(wider(INT, DOUBLE), wider(INT, STRING), wider(INT, BOOLEAN))
    double string None
    """
    both = {first, second}
    for vague in NULL, ANY:
        both = both - {vague} or both
    if len(both) == 1:
        return both.pop()
    if both <= set(NUMBERS):
        return max(both, key=NUMBERS.index)
    if both == {DATE, TIMESTAMP}:
        return TIMESTAMP
    if STRING in both and both <= {STRING, DATE, TIMESTAMP, *NUMBERS}:
        return STRING
    if first.parts and (first.name, len(first.parts)) == (second.name, len(second.parts)):
        parts = tuple(filter(None, map(wider, first.parts, second.parts)))
        return Type(first.name, parts, first.fields) if len(parts) == len(first.parts) else None
    return None
