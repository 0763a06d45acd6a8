"""Ready-made mappers and reducers, as in Hadoop's library."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from mrlab.engine.runtime.context import Context
from mrlab.errors import JobError

_TOKEN = re.compile(r"[^ \t\n\r\f]+")  # as Java's StringTokenizer: str.split() cuts at more


def identity_mapper(key: Any, value: Any) -> Iterator[tuple[Any, Any]]:
    """Pass each record on. A job without a mapper uses this.

    >>> list(identity_mapper(0, "a line"))
    [(0, 'a line')]
    """
    yield key, value


def inverse_mapper(key: Any, value: Any) -> Iterator[tuple[Any, Any]]:
    """Swap key and value, so that the shuffle sorts by what was the value.

    >>> list(inverse_mapper("cat", 3))
    [(3, 'cat')]
    """
    yield value, key


def token_count_mapper(key: Any, line: str) -> Iterator[tuple[str, int]]:
    """Split the line at white space, and emit (token, 1) for each piece.

    >>> list(token_count_mapper(0, "to be"))
    [('to', 1), ('be', 1)]
    """
    for token in _TOKEN.findall(line):
        yield token, 1


def regex_mapper(
    pattern: str | re.Pattern[str], group: int | str = 0
) -> Callable[[Any, str], Iterator[tuple[str, int]]]:
    """Make a mapper that emits (match, 1) for each match of a pattern, or of one of its groups.

    >>> list(regex_mapper(r"#(\\w+)", group=1)(0, "#map and #reduce"))
    [('map', 1), ('reduce', 1)]
    """
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        raise JobError(f"{pattern!r} is not a regular expression: {error}.") from None
    if group not in compiled.groupindex and group not in range(compiled.groups + 1):
        raise JobError(f"The pattern {compiled.pattern!r} has no group {group!r}.")

    def matches(key: Any, line: str) -> Iterator[tuple[str, int]]:
        for match in compiled.finditer(line):
            if match[group] is not None:
                yield match[group], 1

    return matches


def identity_reducer(key: Any, values: Iterable[Any], ctx: Context) -> Iterator[tuple[Any, Any]]:
    """Pass each pair on, under its own key. A job without a reducer uses this.

    >>> import mrlab as mr
    >>> mr.Job(reducer=identity_reducer).run(mr.records([("b", 1), ("a", 2)])).output
    [('a', 2), ('b', 1)]
    """
    for value in values:
        yield ctx.key, value


def sum_reducer(key: Any, values: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
    """Add up the values. It is safe as a combiner too.

    >>> list(sum_reducer("the", [1, 2]))
    [('the', 3)]
    """
    yield key, sum(values)
