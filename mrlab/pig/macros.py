"""Macros: statements with parameters, whose text is filled in and read at each call."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Any

from mrlab.errors import QueryError
from mrlab.errors.messages import many
from mrlab.pig.parameters import sealed
from mrlab.pig.parsing import refuse

_ASSIGNED = re.compile(r"(?<![$\w{])(\w+)(?=\s*=(?!=)|\s+(?:if|otherwise)\b)", re.I)
_WORDS = re.compile(r"'(?:\\.|[^'\\\n])*'|`[^`]*`|\$\{?\w+|\w+")


@dataclass(frozen=True)
class Macro:
    name: str
    parameters: Sequence[str]
    results: Sequence[str]
    body: str

    def texts(self, arguments: Sequence[Any], targets: Sequence[str]) -> dict[str, str]:
        """Give the text for each parameter and result in one call."""
        if len(arguments) != len(self.parameters):
            takes = many(len(self.parameters), "argument")
            raise QueryError(f"The macro {self.name} takes {takes}, and is given {len(arguments)}.")
        if len(targets) != len(self.results):
            gives = many(len(self.results), "relation")
            raise QueryError(
                f"The macro {self.name} returns {gives}, but this statement assigns {len(targets)}."
            )
        written = ["".join(argument.children) for argument in arguments]
        texts = [sealed(text[1:-1] if text.startswith("'") else text) for text in written]
        return dict(zip([*self.parameters, *self.results], [*texts, *targets], strict=True))

    def body_apart_from(self, outer: Container[str]) -> str:
        """Rename the macro's own relations that have the name of one that is passed in or out."""
        clashes = {name for name in _ASSIGNED.findall(self.body) if name in outer}

        def renamed(word: re.Match[str]) -> str:
            return f"macro_{self.name}_{word[0]}" if word[0] in clashes else word[0]

        return _WORDS.sub(renamed, self.body)


def macro_in(name: Any, parameters: Any, results: Any, body: Any, taken: Container[str]) -> Macro:
    """Read DEFINE of a macro. As in Pig, its parameters cannot have the names of the script's."""
    ins = parameters.children if parameters else []
    outs = [each for each in results.children if each.lower() != "void"]
    for at, each in enumerate(both := [*ins, *outs]):
        if each in both[:at] or each in taken:
            refuse(each, f"There is another parameter named {each}. Rename one.")
    return Macro(str(name), ins, outs, body.children[0])
