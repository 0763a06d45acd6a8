"""Expressions, steps and jobs form graphs without cycles, in which one part may be used often."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def inputs_first(roots: Iterable[T], inputs_of: Callable[[T], Iterable[T]]) -> list[T]:
    """List all that the roots are made from, each thing once and after its inputs.

    This is a loop, because a long chain would exceed Python's limit on recursion.

    >>> inputs_first("d", {"d": "bc", "c": "a", "b": "a", "a": ""}.get)
    ['a', 'b', 'c', 'd']
    """
    listed: list[T] = []
    seen: set[T] = set()
    path: list[T] = []
    waiting = [iter(roots)]
    while waiting:
        item = next(waiting[-1], None)
        if item is None:
            waiting.pop()
            if path:
                listed.append(path.pop())
        elif item not in seen:
            seen.add(item)
            path.append(item)
            waiting.append(iter(inputs_of(item)))
    return listed
