"""Every problem has a statement, hints, and parameters that depend on the course."""

import inspect
import random
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from string import Template
from typing import Any

from mrlab.errors import JobError
from mrlab.errors.messages import suggestion
from mrlab.grading.marking.cases import Scheme
from mrlab.grading.tables import Source, drawn

PRACTICE = "practice"  # the variant outside any course
SECONDS = 6  # of processor time, for one run of an answer

_FORMULA = re.compile(r"\$[^$\s]([^$\n]*[^$\s])?\$(?!\w)")  # as in Markdown's $x^2$


@dataclass(frozen=True, kw_only=True)
class Problem:
    specification: Callable[..., Any]  # its name is the answer's, and its docstring the statement
    hints: Sequence[str] = ()
    parameters: Mapping[str, Source] = field(default_factory=dict)
    points: float = 10
    starter: str = ""  # code for the answer cell
    variant: str = PRACTICE

    @property
    def name(self) -> str:
        return self.specification.__name__

    def rng(self, *purpose: object) -> random.Random:
        return random.Random(" ".join(map(str, (self.variant, self.name, *purpose))))

    @cached_property
    def values(self) -> dict[str, Any]:
        return {name: drawn(source, self.rng(name)) for name, source in self.parameters.items()}

    def constants(self) -> dict[str, Any]:
        """Return what a model solution needs to know of this course."""
        return {name.upper(): value for name, value in self.values.items()}

    def filled(self, template: str) -> str:
        """Replace each `$name` by its constant. Unlike `format`, this leaves braces alone."""
        return Template(inspect.cleandoc(template)).safe_substitute(self._placeholders())

    def _placeholders(self) -> dict[str, Any]:
        return {name.lower(): value for name, value in self.constants().items()} | self.values

    def templates(self) -> list[str]:
        return [self.specification.__doc__ or "", self.starter]

    def refuse_mistakes(self) -> None:
        """Raise if the problem should not be released. One that has been is still graded."""
        known = self._placeholders()
        for template in self.templates():
            for name in Template(_FORMULA.sub("", template)).get_identifiers():
                if name not in known:
                    raise JobError(
                        f"{self.name} mentions ${name}, which is not one of its "
                        f"parameters.{suggestion(name, known)} For a dollar sign, write $$."
                    )

    def statement(self) -> str:
        return self.filled(self.specification.__doc__ or self.name)

    def starter_code(self) -> str:
        return self.filled(self.starter) or f"{self.name} = ..."

    def scheme(self, secret: str | None) -> Scheme:
        """Return what marks an answer on the public inputs, or on those that `secret` seeds."""
        raise NotImplementedError
