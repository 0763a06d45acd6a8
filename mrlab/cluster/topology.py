"""Nodes in racks: how far apart they are, and where a block's replicas go."""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from mrlab.trace import NODE_LOCAL, RACK_LOCAL, REMOTE

DISTANCES = NODE_LOCAL, RACK_LOCAL, REMOTE


@dataclass(frozen=True)
class Topology:
    nodes: int
    racks: int

    def rack(self, node: int) -> int:
        """Neighbours share a rack.

        >>> [Topology(5, 2).rack(node) for node in range(5)]
        [0, 0, 0, 1, 1]
        """
        return node * self.racks // self.nodes

    def distance(self, first: int, second: int) -> int:
        """Return 0 for the same node, 1 for the same rack, and otherwise 2."""
        if first == second:
            return 0
        return 1 if self.rack(first) == self.rack(second) else 2

    def new_replicas(
        self, old: Sequence[int], wanted: int, dead: Collection[int], rng: random.Random
    ) -> list[int]:
        """Choose nodes by Hadoop's rule: any, another rack, the second's rack, and then any.

        Two racks survive the loss of one, and only one copy has to cross between them.
        """
        replicas = list(old)
        free = [node for node in range(self.nodes) if node not in dead and node not in old]
        while free and len(replicas) < wanted:
            racks, best = set(map(self.rack, replicas)), free
            if len(racks) == 1:
                best = [node for node in free if self.rack(node) not in racks]
            elif len(replicas) == 2:
                best = [node for node in free if self.rack(node) == self.rack(replicas[1])]
            replicas.append(rng.choice(best or free))
            free.remove(replicas[-1])
        return replicas[len(old) :]
