"""A row is the value of a record that has named fields."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from mrlab.errors import UnknownNameError


def plain_name(name: object) -> str:
    """Reduce a name so that userId, user_id and User ID are the same."""
    return str(name).casefold().replace(" ", "").replace("_", "")


@lru_cache(maxsize=64)
def _by_plain_name(names: tuple[str, ...]) -> dict[str, str | None]:
    """Index the names that a table's rows share. A plain name that two have leads to None."""
    index: dict[str, str | None] = {}
    for name in names:
        plain = plain_name(name)
        index[plain] = None if plain in index else name
    return index


def _dropping_index(method: Callable[..., Any]) -> Any:
    """Wrap a method of dict that may add or remove a name."""

    def change(row: "Row", /, *args: Any, **keywords: Any) -> Any:
        row._index = None
        return method(row, *args, **keywords)

    return change


class Row(dict[str, Any]):
    """A row is a dict that finds a column by its name, however the file spells it."""

    _index: dict[str, str | None] | None = None  # looked up when a name is first spelt another way

    def _spelling(self, name: object) -> str | None:
        if dict.__contains__(self, name):
            return str(name)
        if self._index is None:
            self._index = _by_plain_name(tuple(self))
        return self._index.get(plain_name(name))

    def __missing__(self, name: str) -> Any:
        spelling = self._spelling(name)
        if spelling is None:
            raise UnknownNameError(f"There is no column {name!r}. This row has {list(self)}.")
        return self[spelling]

    def __contains__(self, name: object) -> bool:
        return self._spelling(name) is not None

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401

    def __reduce__(self) -> tuple[Any, ...]:
        return Row, (dict(self),)  # without the index

    __setitem__ = _dropping_index(dict.__setitem__)
    __delitem__ = _dropping_index(dict.__delitem__)
    __ior__ = _dropping_index(dict.__ior__)
    clear = _dropping_index(dict.clear)
    pop = _dropping_index(dict.pop)
    popitem = _dropping_index(dict.popitem)
    setdefault = _dropping_index(dict.setdefault)
    update = _dropping_index(dict.update)
