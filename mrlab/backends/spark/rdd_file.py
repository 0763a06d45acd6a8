"""A job's result stays in Spark until something here reads it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cloudpickle

from mrlab.backends.spark.pieces import HEADER, Piece, figures
from mrlab.backends.spark.session import has_stopped
from mrlab.errors import WorkerError
from mrlab.formats.store import BlockFile, Part

_AT_ONCE = 2**25  # bytes of pairs; Spark limits what one call may bring to the driver

CHANGED = (
    "Spark lost part of an earlier job's result, and the job gave a different result when it was "
    "run again. If it uses random numbers, take them from ctx.random, which gives the same ones "
    "in every run."
)


class RddFile(BlockFile):
    """The blocks of a part, in one partition of an RDD. Reading one fetches those around it."""

    def __init__(self, rdd: Any, partition: int, part: Part, path: Path) -> None:
        super().__init__(path)
        self.rdd, self.partition, self._name = rdd, partition, part.name
        self.kept = part.file.kept
        self._figures, self._blocks = figures(part), len(part.blocks)
        self._stride = max(1, _AT_ONCE * self._blocks // max(1, part.size))
        self._places: dict[int, int] = {}

    @property
    def on_disk(self) -> bool:
        return False  # not under these numbers

    def raw(self, number: int) -> bytes:
        if number not in self._places:
            self._fetch_from(number - number % self._stride)
        return super().raw(self._places[number])

    def fetch(self) -> None:
        for first in range(0, self._blocks, self._stride):
            self.raw(first)

    def _fetch_from(self, first: int) -> None:
        context, part, wanted = self.rdd.context, self._name, range(first, first + self._stride)
        if has_stopped(context):
            raise WorkerError(
                "These pairs were left in Spark, and its session has been stopped. "
                "Read the part files that output= wrote."
            )

        def chosen(pieces: Iterable[Piece]) -> list[tuple[int, bytes]]:
            own = ((number, data) for (_, name, number), data in pieces if name == part)
            return [(number, data) for number, data in own if number == HEADER or number in wanted]

        blocks = dict(context.runJob(self.rdd, chosen, [self.partition]))
        segment, _ = cloudpickle.loads(blocks.pop(HEADER)) if blocks else (None, None)
        if segment is None or (segment.records, segment.data_bytes) != self._figures:
            raise WorkerError(CHANGED)
        self._places |= {number: self.append_raw(data) for number, data in blocks.items()}
