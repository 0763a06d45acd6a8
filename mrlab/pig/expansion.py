"""Calling a macro. Of the relations that its statements name, only its results are kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from mrlab.errors import QueryError
from mrlab.pig.names import Names
from mrlab.pig.operators import PREVIOUS
from mrlab.pig.parsing import refuse, statements
from mrlab.relational.names import hint
from mrlab.relational.result import Result

_MOST_CALLS = 1000  # of macros, from one statement

Perform = Callable[[Any], Result | str]


@dataclass
class Expansion:
    _calling: list[str] = field(default_factory=list)  # the macros under way, outermost first
    _calls: int = 0

    def perform(
        self, call: Any, targets: Sequence[str], names: Names, perform: Perform
    ) -> Result | str:
        name, *arguments = call.children
        self._admit(name, names)
        macro, outer = names.macros[name], names.relations
        texts = macro.texts(arguments, targets)
        body = macro.body_apart_from({*targets, *(outer.keys() & texts.values())})
        names.relations = inner = dict(outer)
        self._calling.append(name)
        try:
            result = _perform_body(name, body, names.parameters | texts, perform)
        finally:
            names.relations = outer
            self._calling.pop()
        for target, returned in zip(targets, macro.results, strict=True):
            if inner.get(target) is outer.get(target):
                refuse(
                    name,
                    f"The macro {name} never assigns ${returned}, which it is declared to return.",
                )
        for target in targets:
            outer |= {str(target): inner[target], PREVIOUS: inner[target]}
        return result

    def _admit(self, name: Any, names: Names) -> None:
        if name not in names.macros:
            refuse(name, f"There is no macro {name}.{hint(name, names.macros)}")
        if name in self._calling:
            refuse(name, f"The macro {name} calls itself, and so would never end.")
        self._calls = self._calls + 1 if self._calling else 1
        if self._calls > _MOST_CALLS:
            refuse(name, f"One statement can lead to at most {_MOST_CALLS:,} calls of macros.")


def _perform_body(name: str, body: str, texts: dict[str, str], perform: Perform) -> Result | str:
    result: Result | str = "Nothing has run yet."
    start = 0
    try:
        for start, statement in statements(body, texts, set(texts)):  # noqa: B007
            result = perform(statement)
    except QueryError as error:
        if error.script:  # it has a place in a file that the macro ran
            raise
        line = body.split("\n")[error.placed(body, start).line - 1].strip()
        raise QueryError(f"In the macro {name}, at `{line[:100]}`: {error.args[0]}") from None
    return result
