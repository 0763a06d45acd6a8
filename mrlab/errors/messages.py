"""Pieces of an error's message."""

import difflib
import reprlib
from collections.abc import Iterable


def brief(value: object) -> str:
    """Quote a user's value in a message, at a length that fits on a line."""
    quoter = reprlib.Repr()
    quoter.maxstring = quoter.maxother = 120
    quoter.maxlist = quoter.maxtuple = quoter.maxdict = 8
    return quoter.repr(value)


def suggestion(name: object, known: Iterable[str], cutoff: float = 0.6) -> str:
    """Offer the known name that is nearest to a mistyped one, or nothing.

    >>> suggestion("reduser", ["mapper", "reducer"])
    " Did you mean 'reducer'?"
    """
    spellings = {candidate.lower(): candidate for candidate in known}
    typed = str(name).lower()
    close = difflib.get_close_matches(typed, spellings, 3, cutoff)
    close.sort(key=lambda each: sorted(each) != sorted(typed))  # swapped letters come first
    return f" Did you mean {spellings[close[0]]!r}?" if close else ""


def many(number: int, noun: str) -> str:
    """Write a number with its noun, in the plural where that is needed.

    >>> many(1, "pair"), many(1200, "pass")
    ('1 pair', '1,200 passes')
    """
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}{'es' if noun.endswith('s') else 's'}"


def listed(texts: Iterable[str], most: int = 6) -> str:
    """Join some words as a sentence does. Of more than `most`, the last are only counted.

    >>> listed(["a", "b", "c"]), listed(["a", "b", "c", "d"], most=3)
    ('a, b and c', 'a, b and 2 more')
    """
    items = list(texts)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} and {items[-1]}"
