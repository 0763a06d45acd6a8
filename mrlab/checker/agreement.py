"""An agreement says when two outputs count as the same answer."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from mrlab.checker.numbers import all_within_rounding, in_order, parts_of
from mrlab.errors import JobError
from mrlab.formats.store import Pair
from mrlab.submit.may_vary import LIST_ORDER, TIES
from mrlab.writables.closeness import RELATIVE, close, unmatched
from mrlab.writables.printing import literal
from mrlab.writables.types import fields_of, is_array, is_record, plain

_SEPARATORS = re.compile(r"[\s,;|]+")


@dataclass(frozen=True)
class Agreement:
    may_vary: Mapping[str, Any] = field(default_factory=dict)
    total_order: bool = False
    tolerance: float = RELATIVE
    terms: int = 0  # of the longest sum, whose rounding must not break a tie or an order

    def comparable(self, output: list[Pair]) -> list[Pair]:
        """Return the output with its lists sorted, if their order may vary."""
        return list(map(_unordered_pair, output)) if LIST_ORDER in self.may_vary else output

    def allowing(self, name: str) -> "Agreement":
        return replace(self, may_vary={name: None, **self.may_vary})

    def same(self, first: list[Pair], second: list[Pair]) -> bool:
        return self.same_pairs(first, second) and self.same_order(first, second)

    def same_pairs(self, first: list[Pair], second: list[Pair]) -> bool:
        lost, new = unmatched(first, second, self.tolerance)
        if LIST_ORDER in self.may_vary:
            lost, new = unmatched(self.comparable(lost), self.comparable(new), self.tolerance)
        if TIES in self.may_vary and (lost or new):
            return self._tied(lost, new)
        return not lost and not new

    def same_order(self, first: list[Pair], second: list[Pair]) -> bool:
        """Compare the order of the keys alone. Among equal keys, Hadoop promises no order."""
        if not self.total_order:
            return True
        keys = [[key for key, _ in side] for side in (first, second)]
        if close(keys[0], keys[1], self.tolerance):
            return True
        if all_within_rounding(map(parts_of, keys[0]), map(parts_of, keys[1]), self.terms):
            return True
        pairs = zip(first, second, strict=False)
        return TIES in self.may_vary and all(
            self._tied([a], [b]) or self._equal([a], [b]) for a, b in pairs
        )

    def looks_like(self, first: list[Pair], second: list[Pair]) -> str | None:
        """Name the `may_vary` under which two different outputs would agree, if any."""
        if self.same_pairs(first, second):
            return None
        fits = (name for name in (LIST_ORDER, TIES) if self.allowing(name).same(first, second))
        return next(fits, None)

    def _tied(self, lost: list[Pair], new: list[Pair]) -> bool:
        """Say whether the pairs are other winners with the same scores."""
        if len(lost) != len(new):
            return False
        if score := self.may_vary.get(TIES):
            try:
                return self._equal(*([score(*pair) for pair in side] for side in (lost, new)))
            except Exception as error:
                raise JobError(
                    f"The function that scores ties in may_vary failed: {error!r}."
                ) from error
        numbers = [[_leaves(pair, numeric=True) for pair in side] for side in (lost, new)]
        names = [[_leaves(pair, numeric=False) for pair in side] for side in (lost, new)]
        if not self._equal(*names):  # the winners have names, so every number is part of the score
            # Without any score, only the value chosen for a key can be a tie, and not the key.
            keys = [key for key, _ in lost], [key for key, _ in new]
            return self._equal(*numbers) and (any(numbers[0]) or not any(unmatched(*keys)))
        # The winners are numbers too. Then some number in the value must be the score.
        scores = [[_leaves(value, True) for _, value in side] for side in (lost, new)]
        columns = [zip(*side, strict=False) for side in scores]
        return any(self._equal(list(a), list(b)) for a, b in zip(*columns, strict=False))

    def _equal(self, first: list[Any], second: list[Any]) -> bool:
        if unmatched(first, second, self.tolerance) == ([], []):
            return True
        ones, others = (sorted(map(parts_of, side), key=in_order) for side in (first, second))
        return all_within_rounding(ones, others, self.terms)


def _leaves(value: Any, numeric: bool) -> list[Any]:
    """Return the numbers in a value, or else all in it that is not a number."""
    value = plain(value.tolist() if is_array(value) else value)
    if isinstance(value, Mapping):
        value = sorted(value.items(), key=lambda item: literal(item[::-1]))
    if isinstance(value, set | frozenset):
        value = sorted(value, key=literal)
    if isinstance(value, list | tuple) or is_record(value):
        items = value if isinstance(value, list) else fields_of(value)
        return [leaf for item in items for leaf in _leaves(item, numeric)]
    return [value] if isinstance(value, int | float) == numeric else []


def _unordered_pair(pair: Pair) -> Pair:
    key, value = pair
    if isinstance(value, str):  # a list that was joined
        return key, sorted(_SEPARATORS.split(value.strip("[](){}")))
    return key, _unordered(value, top=True)


def _unordered(value: Any, top: bool = False) -> Any:
    """Sort the lists in a value. A tuple is one only if it is the whole value, of one type."""
    value = value.tolist() if is_array(value) else value
    if isinstance(value, Mapping):
        return {key: _unordered(item) for key, item in value.items()}
    is_uniform_tuple = top and isinstance(value, tuple) and len(set(map(type, value))) == 1
    if isinstance(value, list) or is_uniform_tuple:
        return sorted(map(_unordered, value), key=literal)
    if isinstance(value, tuple) or is_record(value):
        return tuple(map(_unordered, fields_of(value)))
    return sorted(_SEPARATORS.split(value)) if isinstance(value, str) else value
