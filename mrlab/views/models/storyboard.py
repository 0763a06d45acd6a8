"""The stepper's script: what is on the stage, and the steps that bring each thing in."""

from collections import Counter
from typing import Any

from mrlab.views.spans import Model, Rich


class Storyboard:
    def __init__(self, totals: dict[str, int]) -> None:
        self.items: list[Model] = []
        self.steps: list[Model] = []
        self.phases: list[Model] = []
        self.totals = totals
        self._counted: Counter[str] = Counter()

    def begin(self, phase: str) -> None:
        self.phases.append({"name": phase, "first": len(self.steps)})

    def step(self, sentence: Rich, add: dict[str, int] | None = None, **extra: Any) -> None:
        added = {name: n for name, n in (add or {}).items() if n and name in self.totals}
        self._counted.update(added)
        self.steps.append({"sentence": sentence, "add": added} | extra)

    def bring(
        self, item: Model, parents: list[int], sentence: Rich, add: dict[str, int], **extra: Any
    ) -> int:
        """Add a step that puts a new item on the stage, and return the item's number."""
        self.items.append(item | {"at": len(self.steps), "from": parents})
        self.step(sentence, add, focus=len(self.items) - 1, **extra)
        return len(self.items) - 1

    def missing(self, *names: str) -> dict[str, int]:
        """Return what the steps so far have not added to these counters."""
        rest = {name: self.totals.get(name, 0) - self._counted[name] for name in names}
        return {name: amount for name, amount in rest.items() if amount}
