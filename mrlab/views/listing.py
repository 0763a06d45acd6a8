"""Shows a function's code in a notebook, so that a lesson need not hold a copy of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mrlab.views.source_code import source_lines


@dataclass(frozen=True)
class Listing:
    """This is Python code, which a notebook shows with the colours of its own theme."""

    code: str

    def __repr__(self) -> str:
        return self.code

    def _repr_markdown_(self) -> str:
        return f"````python\n{self.code}\n````"


def code_of(function: Callable[..., Any]) -> Listing:
    """Read a function from its source file. Its docstring and blank lines are left out.

    >>> from mrlab.engine import tasks
    >>> code_of(tasks.sort)
    def sort(entries: list[Entry]) -> list[Entry]:
        return sorted(entries, key=sort_key_of)
    """
    return Listing("\n".join(text for _, text in source_lines(function)))
