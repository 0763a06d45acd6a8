"""Searching, splitting and replacing with regular expressions, by Java's rules."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from mrlab.errors import QueryError
from mrlab.relational.functions.declaring import checked_text
from mrlab.relational.functions.java_regex import compiled

PATTERN = checked_text(compiled)  # a parameter that is a regular expression

_REPLACEMENT = re.compile(r"\\(?P<escaped>.)|\$(?P<number>[0-9]+)|\$\{(?P<name>\w+)\}|.", re.DOTALL)


def matches(text: str, pattern: str) -> Iterator[Any]:
    """Yield each match. After an empty one, Java goes on at the next character."""
    at = 0
    while at <= len(text):
        for match in compiled(pattern).finditer(text, at):
            yield match
            if not match[0]:
                at = match.end() + 1
                break
        else:
            return


def split(text: str, by: str, most: int = -1) -> tuple[str, ...]:
    """Split text into at most `most` pieces. A `most` of 0 drops the empty pieces at the end.

    >>> split("a,b;;", "(,|;)"), split("a,b;;", "(,|;)", 0), split("ab", "")
    (('a', 'b', '', ''), ('a', 'b'), ('a', 'b', ''))
    """
    pieces: list[str] = []
    at = 0
    for match in matches(text, by):
        if len(pieces) == most - 1:
            break
        start, end = match.span()
        if end > 0:  # an empty match at the very start cuts nothing off
            pieces.append(text[at:start])
            at = end
    pieces.append(text[at:])
    while most == 0 and text and pieces and not pieces[-1]:
        pieces.pop()
    return tuple(pieces)


def replaced(text: str, old: str, new: str) -> str:
    r"""Replace each match of a pattern, where $1 in the new text is a group.

    >>> replaced("ab", "(a)", r"$1\$")
    'a$b'
    """
    pieces: list[str] = []
    at = 0
    for match in matches(text, old):
        pieces.append(text[at : match.start()])
        for part in _replacement(old, new):
            pieces.append(part if isinstance(part, str) else match[part] or "")
        at = match.end()
    return "".join(pieces) + text[at:]


@lru_cache(maxsize=1024)
def _replacement(old: str, new: str) -> list[str | int]:
    """Cut the new text into characters and the numbers of groups."""
    pattern = compiled(old)
    parts: list[str | int] = []
    for found in _REPLACEMENT.finditer(new):
        if digits := found["number"]:
            length = min(len(digits), 9)
            while length > 1 and int(digits[:length]) > pattern.groups:  # $10 may be $1, then 0
                length -= 1
            parts += [_group_number(old, int(digits[:length])), digits[length:]]
        elif found["name"] in pattern.groupindex:
            parts.append(pattern.groupindex[found["name"]])
        elif found["name"] or found[0] in ("$", "\\"):
            raise QueryError(
                f"The replacement {new!r} has a {found[0]} that stands for no group. "
                "For the sign itself, put two backslashes before it."
            )
        else:
            parts.append(found["escaped"] or found[0])
    return parts


def _group_number(pattern: str, number: int) -> int:
    if not 0 <= number <= compiled(pattern).groups:
        raise QueryError(
            f"The pattern {pattern!r} has no group {number}. Groups are numbered from 1, and 0 is "
            "the whole match."
        )
    return number


def extracted(text: str, pattern: str, number: int = 1, missing: str | None = None) -> Any:
    match = compiled(pattern).search(text)
    return match[_group_number(pattern, number)] if match else missing
