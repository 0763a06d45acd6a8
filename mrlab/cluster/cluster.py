"""`mr.Cluster` is the user's handle on the simulated cluster."""

import copy
import dataclasses
from typing import TYPE_CHECKING, Any

from mrlab.cluster.costs import Costs
from mrlab.cluster.faults import read_faults
from mrlab.cluster.filesystem import Hdfs
from mrlab.cluster.namenode import NameNode
from mrlab.cluster.settings import Settings
from mrlab.cluster.shell import run_command
from mrlab.cluster.topology import Topology
from mrlab.config import Config
from mrlab.errors import JobError
from mrlab.errors.arguments import number_from, refuse_unknown, whole_number
from mrlab.views.block_map import BlockMap
from mrlab.views.view import Shown

if TYPE_CHECKING:
    from mrlab.cluster.simulation import Simulation

MOST_NODES = 200
_FIXED = ["nodes", "racks", "block_size", "replication"]
_CHANGEABLE = [field.name for field in dataclasses.fields(Settings) if field.name != "topology"]


class Cluster(Shown):
    """A simulated cluster, to pass as `backend=`. Its time is simulated, but its tasks really run.

    nodes, racks: the number of machines, and of racks that hold them.
    slots: how many map tasks a node runs at once. It runs as many reduce tasks.
    block_size, replication: the size and the number of copies of each block in its HDFS.
    faults: what goes wrong in each job, such as "kill node 2 at 30 s".
    failure_rate: the chance that an attempt at a task fails.
    seed: decides which attempts fail, and where the blocks are placed.
    backups: whether an unusually slow task (a straggler) gets a second attempt.
    heartbeat: the seconds between a node's reports to the master.
    timeout: the seconds without a report after which a node counts as dead.
    costs: an `mr.Costs`, which sets the simulated speeds.

    >>> import mrlab as mr
    >>> cluster = mr.Cluster(nodes=4, faults="fail map 0")
    >>> run = mr.Job().run(mr.text("a\\nb\\n"), splits=2, backend=cluster)
    >>> run.counters["Launched map tasks"], run.counters["Failed map tasks"], len(run.output)
    (3, 1, 2)
    """

    def __init__(
        self,
        nodes: int = 6,
        failure_rate: float = 0,
        seed: int = 0,
        *,
        racks: int | None = None,
        slots: int = 2,
        block_size: int | str = "128m",
        replication: int | None = None,
        faults: Any = (),
        backups: bool = True,
        heartbeat: float = 3,
        timeout: float = 30,
        costs: Costs | None = None,
        **unknown: Any,
    ) -> None:
        refuse_unknown("Cluster", unknown, [*_FIXED, *_CHANGEABLE])
        number_from("nodes", whole_number("nodes", nodes, 1), 1, MOST_NODES)
        racks = min(2, nodes) if racks is None else whole_number("racks", racks, 1)
        number_from("racks", racks, 1, nodes)
        topology = Topology(nodes, racks)
        script, costs = read_faults(faults, topology), costs or Costs()
        self.settings = Settings(
            topology, slots, seed, failure_rate, script, backups, heartbeat, timeout, costs
        )
        size = Config({"block_size": block_size}).get_int("block_size", least=1)
        copies = min(3, nodes) if replication is None else replication
        copies = whole_number("replication", copies, 1)
        self.hdfs = Hdfs.around(NameNode(topology, size, copies, seed))

    def replace(self, **changes: Any) -> "Cluster":
        """Return a cluster with the same nodes and files, and other faults or rules."""
        refuse_unknown("Cluster.replace", changes.keys() - _CHANGEABLE, _CHANGEABLE)
        if "faults" in changes:
            changes["faults"] = read_faults(changes["faults"], self.settings.topology)
        variant = copy.copy(self)
        variant.settings = dataclasses.replace(self.settings, **changes)
        return variant

    def url(self, path: str) -> str:
        """Return the URL by which any job, or pandas, can open a path of this HDFS."""
        return self.hdfs.unstrip_protocol(path)

    def shell(self, command: str) -> Any:
        """Run a command of `%hdfs`, such as `cluster.shell("-ls /")`."""
        return run_command(self.hdfs, command)

    def kill(self, *nodes: int) -> None:
        """Kill these nodes until they are revived. A fault, in contrast, lasts for one job."""
        self.hdfs.namenode.dead |= self._checked(nodes)

    def revive(self, *nodes: int) -> None:
        """Bring these nodes back, with the replicas that they had."""
        self.hdfs.namenode.dead -= self._checked(nodes)

    def heal(self) -> int:
        """Let the name node replace lost replicas, and return how many it made."""
        return self.hdfs.namenode.replicate()

    def show(self, path: str = "/") -> BlockMap:
        """Show which nodes hold each block of the files under a path."""
        return self.hdfs.namenode.block_map(self.hdfs._strip_protocol(path))

    def simulation(self, conf: Config, progress: bool) -> "Simulation":
        """Make the backend for one job. SimPy is imported only now."""
        from mrlab.cluster.simulation import Simulation

        return Simulation(self.settings, self.hdfs.namenode, conf, progress)

    def _checked(self, nodes: tuple[int, ...]) -> set[int]:
        count = self.settings.topology.nodes
        if not nodes or any(whole_number("A node", node, 0) >= count for node in nodes):
            raise JobError(f"Name one or more of the nodes 0 to {count - 1}.")
        return set(nodes)
