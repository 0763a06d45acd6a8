"""Tasks that run at once end in any order. The job sees them as if they had run in turn."""

from collections.abc import Iterator
from typing import Any

from mrlab.errors import MapReduceError


class Outcomes(dict[int, Any]):
    """The result or the error of each task that has ended, by its place in the list."""

    def __init__(self, tasks: int) -> None:
        super().__init__()
        self.needed = tasks  # no task after one that failed can matter
        self._in_a_row = 0

    def add(self, number: int, outcome: Any) -> None:
        self.setdefault(number, outcome)
        if isinstance(self[number], MapReduceError):
            self.needed = min(self.needed, number + 1)
        while self._in_a_row in self:
            self._in_a_row += 1

    @property
    def complete(self) -> bool:
        return self._in_a_row >= self.needed

    def fraction(self) -> float:
        return len(self) / max(1, self.needed)


def in_order(outcomes: dict[int, Any]) -> Iterator[Any]:
    """Yield the results in the order of their tasks, and raise the first error."""
    for number in sorted(outcomes):
        if isinstance(outcomes[number], MapReduceError):
            raise outcomes[number]
        yield outcomes[number]
