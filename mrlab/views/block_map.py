"""The block map: which node holds which block, and which blocks are in danger."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from typing import NamedTuple

from mrlab.errors.messages import many
from mrlab.views.figures import blocks as drawing
from mrlab.views.figures.shapes import Box
from mrlab.views.palette import COLOURS
from mrlab.views.sketch import Sketch, Table
from mrlab.views.spans import Model, Rich, bold, visible
from mrlab.views.view import View

_MOST_BLOCKS, _SKETCHED_BLOCKS, _SKETCHED_NODES, _SAVED_NODES = 48, 16, 24, 8


class BlockReport(NamedTuple):
    path: str
    number: int
    length: int
    wanted: int
    replicas: tuple[int, ...]  # on live and dead nodes


@dataclass(frozen=True, repr=False)
class BlockMap(View):
    """The answer of `fsck`: its `blocks`, and those that are `missing` or `under_replicated`."""

    path: str
    blocks: Sequence[BlockReport]
    racks: Sequence[int]  # of each node
    dead: frozenset[int]

    def live(self, block: BlockReport) -> list[int]:
        return [node for node in block.replicas if node not in self.dead]

    @property
    def missing(self) -> list[BlockReport]:
        return [block for block in self.blocks if not self.live(block)]

    @property
    def under_replicated(self) -> list[BlockReport]:
        return [block for block in self.blocks if 0 < len(self.live(block)) < block.wanted]

    def _sentence(self) -> Rich:
        if not self.blocks:
            nodes, racks = many(len(self.racks), "node"), many(len(set(self.racks)), "rack")
            return [f"{nodes} in {racks}, with ", bold("no blocks"), " here yet."]
        status = "CORRUPT" if self.missing else "HEALTHY"
        counts = {"missing": len(self.missing), "under-replicated": len(self.under_replicated)}
        troubles = [f"{count:,} {word}" for word, count in counts.items() if count]
        size = many(sum(block.length for block in self.blocks), "byte")
        detail = " and ".join(troubles) or "all fully replicated"
        return [bold(status), f": {size} in {many(len(self.blocks), 'block')}, {detail}."]

    def _shown(self, most: int) -> list[BlockReport]:
        """Choose the blocks to draw. Missing ones have priority, then under-replicated ones."""
        by_danger = dict.fromkeys([*self.missing, *self.under_replicated, *self.blocks])
        chosen = set(islice(by_danger, most))
        return [block for block in self.blocks if block in chosen]

    def _left_out(self, shown: Sequence[BlockReport]) -> str:
        if len(shown) == len(self.blocks):
            return ""
        return f"{len(shown)} of {many(len(self.blocks), 'block')} are drawn. "

    def _grid(self, most: int = _MOST_BLOCKS) -> Model:
        shown = self._shown(most)
        files = [
            {
                "name": visible(posixpath.basename(path)),
                "path": visible(path),
                "c": number % len(COLOURS),
                "blocks": [b._asdict() | {"live": len(self.live(b))} for b in blocks],
            }
            for number, (path, blocks) in enumerate(groupby(shown, lambda block: block.path))
        ]
        nodes = [{"rack": rack, "dead": node in self.dead} for node, rack in enumerate(self.racks)]
        note = self._left_out(shown)
        return {"sentence": self._sentence(), "nodes": nodes, "files": files, "note": note}

    @property
    def _about(self) -> str:
        return f"{visible(self.path)} on a simulated HDFS"

    def model(self) -> Model:
        return {"kind": "blocks", "about": self._about, "grid": self._grid()}

    def answer(self, request: str) -> Model:
        """Draw the map as if the nodes in "dead:1,4" were dead. The cluster does not change."""
        numbers = filter(None, request.removeprefix("dead:").split(","))
        return replace(self, dead=frozenset(map(int, numbers)))._grid()

    def offline_requests(self) -> Iterator[str]:
        nodes = range(len(self.racks))
        if len(nodes) <= _SAVED_NODES:
            for chosen in range(2 ** len(nodes)):
                yield "dead:" + ",".join(str(node) for node in nodes if chosen >> node & 1)

    def figure(self) -> Box:
        return drawing.draw(f"Blocks: {self._about}", self._grid(drawing.MOST_BLOCKS))

    def sketch(self) -> Sketch:
        shown = self._shown(_SKETCHED_BLOCKS)
        sketch = Sketch(f"Blocks: {self._about}", self._sentence())
        if shown:
            files = groupby(block.path for block in shown)
            counts = (
                f"{many(len(list(blocks)), 'block')} of {visible(path)}" for path, blocks in files
            )
            sketch.notes.append(f"This shows {', then '.join(counts)}.")
            sketch.tables.append(self._table(shown))
        left_out = self._left_out(shown)
        if len(self.racks) > _SKETCHED_NODES:
            left_out += f"{_SKETCHED_NODES} of {len(self.racks)} nodes are drawn."
        sketch.notes.append(left_out.strip())
        return sketch

    def _table(self, shown: list[BlockReport]) -> Table:
        rows = []
        for node, rack in enumerate(self.racks[:_SKETCHED_NODES]):
            state, mark = (" (dead)", "×") if node in self.dead else ("", "■")
            marks = (mark if node in block.replicas else "·" for block in shown)
            rows.append([f"rack {rack}", f"node {node}{state}", *marks])
        totals: Rich = ["", "live replicas", *(bold(len(self.live(block))) for block in shown)]
        return Table(["", "block", *(str(block.number) for block in shown)], [*rows, totals])
