"""ILLUSTRATE: a few tuples of each relation on the way to one, made from a sample of the input."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from mrlab.config import Config
from mrlab.formats.base import InputFormat
from mrlab.formats.records import RecordInput
from mrlab.formats.store import Part
from mrlab.pig.relation import Relation
from mrlab.relational import nodes as n
from mrlab.relational.closures import row_maker
from mrlab.relational.expressions import Column, Expr, Row
from mrlab.relational.graphs import inputs_first
from mrlab.relational.sources import Places, Reader
from mrlab.relational.stages import as_row

SAMPLE, SHOWN = 1000, 3  # tuples of each input, and of each relation


@dataclass(frozen=True)
class Stored:
    """These are the rows that a step gave, kept so that later steps need not run it again."""

    columns: list[Column]
    parts: Sequence[Part]
    label: str = "sample"

    def pruned(self, condition: Expr) -> None:
        return None

    def narrowed(self, places: Places) -> "Stored":
        return self

    def opened(self, wanted: Sequence[Column], conf: Config) -> tuple[InputFormat, Reader]:
        pick, width = row_maker(wanted, self.columns), len(self.columns)

        def read(key: Any, value: Any) -> Row:
            return pick(as_row(key, value, width))

        return RecordInput(self.parts), lambda ctx: read


def ancestry(relation: Relation) -> list[Relation]:
    """List a relation and all that it is made from, each after its inputs."""
    return inputs_first([relation], lambda each: each.inputs)


def on_sample(
    root: n.Node, known: dict[n.Node, n.Node], sample: Callable[[n.Scan], Stored]
) -> n.Node:
    """Return the same steps, with a sample for each file and stored rows for each `known` step."""
    made: dict[n.Node, n.Node] = {}
    for node in inputs_first([root], lambda each: () if each in known else each.inputs):
        if node in known:
            made[node] = known[node]
        elif isinstance(node, n.Scan):
            made[node] = n.Scan(sample(node))
        else:
            made[node] = node.with_inputs([made[child] for child in node.inputs])
    return made[root]
