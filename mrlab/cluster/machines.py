"""The nodes during one job, and the replicas of its input. Faults leave the HDFS alone."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from mrlab.cluster.namenode import NameNode
from mrlab.cluster.settings import Settings
from mrlab.formats.splits import FileRange, Split


@dataclass(eq=False)
class Node:
    number: int
    alive: bool
    slowdowns: list[tuple[float, float]] = field(default_factory=list)  # (from when, how much)
    suspect: bool = False  # it has run a straggler, so it gets no backup

    def finish(self, now: float, seconds: float) -> float:
        """Return the time at which the node will have done so many seconds' work.

        >>> Node(0, True, [(4, 10)]).finish(1, 5)
        24.0
        """
        slowness = 1.0
        for time, next_slowness in [*self.slowdowns, (math.inf, 1)]:
            if now + seconds * slowness <= time:
                break
            if time > now:
                now, seconds = time, seconds - (time - now) / slowness
            slowness = next_slowness
        return now + seconds * slowness


@dataclass(eq=False)
class Replicas:
    """This holds the nodes that have a copy of one block, and how many copies it should have."""

    path: str
    index: int
    length: int
    wanted: int
    nodes: list[int]


class Share(NamedTuple):
    """A share is the number of a split's bytes that lie in one block."""

    size: int
    block: Replicas


class Machines:
    def __init__(self, settings: Settings, namenode: NameNode) -> None:
        self.settings, self.topology, self._namenode = settings, settings.topology, namenode
        self.nodes = [Node(n, n not in namenode.dead) for n in range(self.topology.nodes)]
        self.blocks: dict[tuple[str, int], Replicas] = {}
        self._rng = random.Random(f"{settings.seed} replicas")
        for fault in sorted(settings.faults, key=lambda fault: fault.time):
            if fault.verb == "slow":
                for number in fault.nodes(self.topology):
                    self.nodes[number].slowdowns.append((fault.time, fault.amount))

    def shares_of(self, split: Split) -> list[Share]:
        """List the split's shares of blocks, the largest first."""
        shares = (share for piece in split.ranges for share in self._shares(piece, split.place))
        return sorted(shares, key=lambda share: -share.size)

    def _shares(self, piece: FileRange, place: int) -> Iterator[Share]:
        if getattr(piece.file.fs, "namenode", None) is not self._namenode:
            # Other input counts as stored here too, with a block for each split.
            wanted = self._namenode.replication
            nodes = self.topology.new_replicas([], wanted, self._namenode.dead, self._rng)
            block = Replicas(piece.file.name, place, piece.length, wanted, nodes)
            self.blocks["", len(self.blocks)] = block
            yield Share(piece.length, block)
            return
        path = piece.file.fs._strip_protocol(piece.path)
        entry = self._namenode.entry(path)
        size = entry.block_size
        for index in range(piece.start // size, -(-piece.end // size)):
            stored = entry.blocks[index]
            copy = Replicas(path, index, stored.length, entry.replication, list(stored.replicas))
            overlap = min(piece.end, (index + 1) * size) - max(piece.start, index * size)
            yield Share(overlap, self.blocks.setdefault((path, index), copy))

    def live(self, block: Replicas) -> list[int]:
        return [number for number in block.nodes if self.nodes[number].alive]

    def nearest(self, block: Replicas, node: Node) -> tuple[int, int] | None:
        """Return the distance to the nearest live replica, and its node."""
        distances = ((self.topology.distance(node.number, n), n) for n in self.live(block))
        return min(distances, default=None)

    def new_homes(self, block: Replicas) -> list[int]:
        dead = {node.number for node in self.nodes if not node.alive}
        live = self.live(block)
        return self.topology.new_replicas(live, block.wanted, dead, self._rng) if live else []
