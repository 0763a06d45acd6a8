"""Hive's variables. One that a script sets is text, and one from Python is only ever a value."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from mrlab.errors import QueryError, blaming
from mrlab.hive.parsing import SET, bare_statements
from mrlab.relational.names import BRACED, filled
from mrlab.relational.session import MOST_CHARACTERS

_REFERENCE = re.compile(r"\$\$|\$\{(?:(?P<space>\w+):)?(?P<name>[\w.]+)\}")
_DEEPEST = 40  # variables within variables, as in Hive

Texts = dict[tuple[str, str], str]  # by namespace and name


class Variables:
    """These are the variables that a warehouse's scripts have set.

    In `SET a=${b}`, a value from Python is not copied into the text of `a`. It is held here under
    a new name, and the text refers to that, so it is still a value wherever `a` is used.
    """

    def __init__(self) -> None:
        self.texts: Texts = {}
        self.held: dict[str, str] = {}

    def expanded(self, script: str, given: Mapping[str, Any]) -> str:
        """Put in the text of each variable, as the SET statements before it will have left it.

        >>> Variables().expanded("SET t=pets; SELECT ${n} FROM ${t}", {"n": 1})
        'SET t=pets; SELECT ${n} FROM pets'
        """
        texts, set_here = dict(self.texts), set[str]()

        def text_of(reference: re.Match[str]) -> str:
            space, name = reference["space"], reference["name"]
            if space not in (None, "hivevar", "hiveconf"):
                raise QueryError(
                    f"Variables that start with {space}: are not supported. Pass {name} from "
                    "Python."
                )
            if not name or (name in given and name not in set_here and not space):
                return reference[0]
            keys = (space or "hivevar", name), ("hivevar", name), ("hiveconf", name)
            return next((texts[key] for key in keys if key in texts), reference[0])

        pieces, end, size = [], 0, 0
        for start, statement in bare_statements(script):
            with blaming(start):
                text = _substituted(statement, text_of, MOST_CHARACTERS - size)
            if (setting := re.fullmatch(SET, text, re.IGNORECASE)) and setting["value"] is not None:
                value = self._holding(setting["value"], given)
                text = text[: setting.start("value")] + value
                texts[key_of(setting["space"], setting["name"])] = value.strip()
                set_here.add(setting["name"])
            if text != statement:
                pieces += [script[end:start], text]
                end = start + len(statement)
            size += len(text)
        return "".join(pieces) + script[end:]

    def _holding(self, text: str, given: Mapping[str, Any]) -> str:
        def held(reference: re.Match[str]) -> str:
            if reference["name"] not in given:
                return reference[0]
            name = f"{reference['name']}_from_python_{len(self.held) + 1}"
            self.held[name] = str(given[reference["name"]])
            return f"${{{name}}}"

        return _REFERENCE.sub(held, text)

    def as_value(self, text: str) -> str:
        """Give a variable's text with the values from Python in it, for what is never parsed."""
        return filled(text, lambda name: self.held.get(name, f"${{{name}}}"), BRACED)


def key_of(space: str | None, name: str) -> tuple[str, str]:
    return (space or "hiveconf").lower(), name


def _substituted(text: str, text_of: Callable[[re.Match[str]], str], most: int) -> str:
    for _ in range(_DEEPEST):
        growth = sum(len(text_of(found)) - len(found[0]) for found in _REFERENCE.finditer(text))
        if len(text) + growth > most:
            raise QueryError(
                f"With its variables put in, this script has over {MOST_CHARACTERS:,} characters, "
                "which is the limit."
            )
        before, text = text, _REFERENCE.sub(text_of, text)
        if text == before:
            return text
    raise QueryError(
        f"A variable here refers to itself, or to a chain of over {_DEEPEST} other variables."
    )
