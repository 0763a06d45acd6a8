"""The fault injector plays the scripted faults, and replaces the replicas of a dead node."""

from mrlab.cluster.attempts import Events
from mrlab.cluster.faults import Fault
from mrlab.cluster.machines import Node, Replicas
from mrlab.cluster.master import Master
from mrlab.errors import JobFailedError
from mrlab.trace import DIED, NOTICED, REPLICATED, SLOWED, Incident


class FaultInjector:
    def __init__(self, master: Master) -> None:
        self._master, self._env, self._machines = master, master.env, master.machines
        self.incidents: list[Incident] = []
        self.happened: set[Fault] = set()
        for fault in master.settings.faults:
            if fault.verb != "fail":  # that is up to the attempts
                self._env.process(self._inject(fault))

    def _note(self, what: str, node: Node, amount: float = 0) -> None:
        self.incidents.append(Incident(None, what, node.number, self._env.now, amount))

    def _inject(self, fault: Fault) -> Events:
        yield self._env.timeout(fault.time)
        self.happened.add(fault)
        if fault.kind == "master":
            error = JobFailedError(
                f"The master died at {fault.time:g} s. Only it knew which tasks had run where, so "
                "the job is lost, and must be started again."
            )
            self._master.end(None, error)
        for number in fault.nodes(self._machines.topology):
            node = self._machines.nodes[number]
            if node.alive and fault.verb == "slow":
                self._note(SLOWED, node, fault.amount)
            elif node.alive:
                self._kill(node)

    def _kill(self, node: Node) -> None:
        node.alive = False
        self._note(DIED, node)
        for attempt in self._master.attempts:
            if attempt.node is node and not attempt.record.state:
                attempt.stop()
        self._env.process(self._notice_death(node))

    def _notice_death(self, node: Node) -> Events:
        """Notice a death when the time-out has run from the node's last heartbeat."""
        settings = self._master.settings
        yield self._env.timeout(settings.timeout - self._env.now % settings.heartbeat)
        self._note(NOTICED, node)
        self._master.lose(node)
        blocks = [block for block in self._machines.blocks.values() if node.number in block.nodes]
        copies = [self._env.process(self._replicate(block)) for block in blocks]
        yield self._env.all_of(copies)
        if made := sum(bool(copy.value) for copy in copies):
            self._note(REPLICATED, node, made)

    def _replicate(self, block: Replicas) -> Events:
        """Copy a block to one more node, and return whether that was possible."""
        machines, costs = self._machines, self._master.settings.costs
        while targets := machines.new_homes(block):
            target = machines.nodes[targets[0]]
            distance, source = machines.nearest(block, target) or (0, target.number)
            yield self._env.timeout(costs.transfer(block.length, distance))
            if machines.nodes[source].alive and target.alive and target.number not in block.nodes:
                block.nodes.append(target.number)
                return True
        return False
