"""The block map: which node holds which block, and which blocks are in danger."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from mrlab.errors.messages import many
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
        troubles = [
            f"{len(blocks):,} {word}"
            for blocks, word in (
                (self.missing, "missing"),
                (self.under_replicated, "under-replicated"),
            )
            if blocks
        ]
        size = many(sum(block.length for block in self.blocks), "byte")
        detail = " and ".join(troubles) or "all fully replicated"
        return [bold(status), f": {size} in {many(len(self.blocks), 'block')}, {detail}."]

    def _shown(self, most: int) -> list[BlockReport]:
        """If not all fit, those in the most danger."""
        chosen = set(
            sorted(self.blocks, key=lambda b: (bool(self.live(b)), len(self.live(b)) >= b.wanted))[
                :most
            ]
        )
        return [block for block in self.blocks if block in chosen]

    def _left_out(self, shown: Sequence[BlockReport]) -> str:
        return f"{len(shown)} of {many(len(self.blocks), 'block')} are drawn. " * (
            len(shown) < len(self.blocks)
        )

    def _grid(self) -> Model:
        shown = self._shown(_MOST_BLOCKS)
        files = [list(blocks) for _, blocks in groupby(shown, lambda block: block.path)]
        return {
            "sentence": self._sentence(),
            "nodes": [
                {"rack": rack, "dead": node in self.dead} for node, rack in enumerate(self.racks)
            ],
            "files": [
                {
                    "name": visible(posixpath.basename(blocks[0].path)),
                    "path": visible(blocks[0].path),
                    "c": number % len(COLOURS),
                    "blocks": [
                        {
                            "number": b.number,
                            "length": b.length,
                            "wanted": b.wanted,
                            "nodes": b.replicas,
                            "live": len(self.live(b)),
                        }
                        for b in blocks
                    ],
                }
                for number, blocks in enumerate(files)
            ],
            "note": self._left_out(shown),
        }

    def model(self) -> Model:
        return {
            "kind": "blocks",
            "about": f"{visible(self.path)} on a simulated HDFS",
            "grid": self._grid(),
        }

    def answer(self, request: str) -> Model:
        """What if the nodes of "dead:1,4" were dead? The cluster itself stays as it is."""
        numbers = filter(None, request.removeprefix("dead:").split(","))
        return replace(self, dead=frozenset(map(int, numbers)))._grid()

    def offline_requests(self) -> Iterator[str]:
        nodes = range(len(self.racks))
        for chosen in range(2 ** len(nodes)) if len(nodes) <= _SAVED_NODES else ():
            yield "dead:" + ",".join(str(node) for node in nodes if chosen >> node & 1)

    def _mark(self, node: int, block: BlockReport) -> Rich:
        return ["·" if node not in block.replicas else "×" if node in self.dead else "■"]

    def sketch(self) -> Sketch:
        shown = self._shown(_SKETCHED_BLOCKS)
        rows: list[list[Rich]] = [
            [
                [f"rack {rack}"],
                [f"node {node}" + " (dead)" * (node in self.dead)],
                *(self._mark(node, block) for block in shown),
            ]
            for node, rack in enumerate(self.racks[:_SKETCHED_NODES])
        ]
        rows.append([[], ["live replicas"], *([bold(len(self.live(block)))] for block in shown)])
        header = ["", "block", *(str(block.number) for block in shown)]
        files = groupby(block.path for block in shown)
        named = ", then ".join(f"{len(list(blocks))} of {visible(path)}" for path, blocks in files)
        nodes = f"{_SKETCHED_NODES} of {len(self.racks)} nodes are drawn." * (
            len(self.racks) > _SKETCHED_NODES
        )
        return Sketch(
            f"Blocks: {visible(self.path)} on a simulated HDFS",
            self._sentence(),
            [Table(header, rows if shown else [])],
            [f"The blocks are {named}." * bool(shown), (self._left_out(shown) + nodes).strip()],
        )
