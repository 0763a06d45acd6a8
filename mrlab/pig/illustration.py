"""ILLUSTRATE: a few tuples of each relation on the way to one, made from a sample of the input."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from mrlab.config import Config
from mrlab.formats.base import InputFormat
from mrlab.formats.records import RecordInput
from mrlab.formats.store import Part
from mrlab.relational import nodes as n
from mrlab.relational.closures import row_maker
from mrlab.relational.expressions import Column
from mrlab.relational.graphs import inputs_first
from mrlab.relational.sources import Reader, Source
from mrlab.relational.stages import as_row

SAMPLE, SHOWN = 1000, 3  # tuples of each input, and of each relation


@dataclass(frozen=True)
class _Stored(Source):
    parts: Sequence[Part]

    def opened(self, wanted: Sequence[Column], conf: Config) -> tuple[InputFormat, Reader]:
        pick, width = row_maker(wanted, self.columns), len(self.columns)

        return RecordInput(self.parts), lambda ctx: lambda k, v: pick(as_row(k, v, width))


def stored(node: n.Node, parts: Sequence[Part]) -> n.Scan:
    """Scan the rows that a step gave, so that later steps need not run it again."""
    return n.Scan(_Stored("sample", node.columns, parts))


def on_sample(
    root: n.Node, known: dict[n.Node, n.Node], sample: Callable[[n.Scan], n.Scan]
) -> n.Node:
    """Return the same steps, with a sample for each file and stored rows for each `known` step."""
    made: dict[n.Node, n.Node] = {}
    for node in inputs_first([root], lambda each: () if each in known else each.inputs):
        if node in known:
            made[node] = known[node]
        elif isinstance(node, n.Scan):
            made[node] = sample(node)
        else:
            made[node] = replace(node, inputs=[made[child] for child in node.inputs])
    return made[root]
