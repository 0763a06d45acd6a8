"""Checks that a key is of a usable type, and that all of a job's keys have the same one."""

import dataclasses
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from mrlab.errors import RuleError
from mrlab.errors.messages import brief
from mrlab.writables.types import ATOMS, Long, fields_of, is_array, is_record, plain


@dataclass(frozen=True)
class KeyType:
    """The type of a key and of each of its fields. None, in its place, fits any type."""

    name: str
    fields: "tuple[KeyType | None, ...]" = ()

    def __str__(self) -> str:
        fields = ", ".join(map(str, self.fields))
        return f"{self.name}({fields})" if self.fields else self.name


def as_key(key: Any) -> Any:
    """Return the key with plain Python fields, or refuse it."""
    key = plain(key)
    if type(key) in ATOMS:
        return key
    if isinstance(key, tuple):
        return getattr(key, "_make", tuple)(map(as_key, key))
    if is_record(key) and key.__dataclass_params__.frozen:
        if ignored := [field.name for field in dataclasses.fields(key) if not field.compare]:
            raise RuleError(
                f"The field {ignored[0]!r} of a key has compare=False, so it would be lost when "
                "equal keys meet. Move it to the value, or leave it out with group_key.",
                "unusable key",
            )
        fields = tuple(map(as_key, fields_of(key)))
        copied = object.__new__(type(key))
        for field, value in zip(dataclasses.fields(key), fields, strict=True):
            object.__setattr__(copied, field.name, value)
        return copied
    raise RuleError(
        f"A {type(key).__name__} cannot be a key or part of one: {brief(key)}. Keys are hashed "
        f"and sorted, so they must be text, numbers, bytes or tuples of these. {_remedy(key)}",
        "unusable key",
    )


def _remedy(key: Any) -> str:
    if isinstance(key, set | frozenset):
        return "Use tuple(sorted(...))."
    if isinstance(key, dict):
        return "Use a tuple, such as tuple(sorted(d.items()))."
    if isinstance(key, list) or is_array(key):
        return "Use tuple(...)."
    if is_record(key):
        return "Declare it with @dataclass(frozen=True)."
    if hasattr(key, "isoformat"):
        return "Use its .isoformat(), which sorts by time."
    return "Use str(...), a tuple of its fields or a frozen dataclass."


def key_type(key: Any) -> KeyType | None:
    """Return the type of a key that `as_key` has passed."""
    if key is None:
        return None
    if type(key) in ATOMS:
        return KeyType("int" if type(key) is Long else type(key).__name__)
    name = "tuple" if isinstance(key, tuple) else type(key).__name__
    return KeyType(name, tuple(map(key_type, fields_of(key))))


def _common(first: KeyType | None, second: KeyType | None) -> KeyType | None:
    if first is None or second is None:
        return first or second
    if first.name != second.name:
        raise TypeError
    pairs = zip_longest(first.fields, second.fields)
    return KeyType(first.name, tuple(_common(*pair) for pair in pairs))


class KeyTypes:
    """Admits keys for as long as they all have one type."""

    def __init__(self) -> None:
        self.examples: dict[KeyType | None, Any] = {}  # the first key of each variant
        self._flat: set[tuple[type, ...]] = set()  # tuples of these fields need no closer look

    def admit(self, key: Any) -> Any:
        if type(key) is tuple:
            # Most keys that are tuples are pairs, and `map` would cost four times as much.
            signature = (type(key[0]), type(key[1])) if len(key) == 2 else tuple(map(type, key))
            if signature in self._flat:
                return key
        else:
            signature = (KeyTypes, type(key))
            if type(key) in ATOMS and signature in self._flat:
                return key
        admitted = as_key(key)
        self._check(admitted)
        if type(key) in ATOMS or (type(key) is tuple and ATOMS.issuperset(signature)):
            self._flat.add(signature)
        return admitted

    def _check(self, key: Any) -> None:
        found = key_type(key)
        if found in self.examples:
            return
        for earlier, example in self.examples.items():
            try:
                _common(earlier, found)
            except TypeError:
                raise RuleError(
                    f"The keys {brief(example)} and {brief(key)} have mixed types: {earlier} and "
                    f"{found}. Hadoop can neither sort nor group them together, even where "
                    "Python calls them equal. Give every key the same type, for example with "
                    "str(...) or float(...).",
                    "unusable key",
                ) from None
        self.examples[found] = key
