"""The script's faults as they happen, and how the name node answers a death."""

from collections.abc import Generator
from typing import Any

from mrlab.cluster.attempts import Life
from mrlab.cluster.faults import Fault
from mrlab.cluster.machines import Node, Replicas
from mrlab.cluster.master import Master
from mrlab.errors import JobFailedError
from mrlab.trace import DIED, NOTICED, REPLICATED, SLOWED, Incident

Copying = Generator[Any, Any, bool]  # ends with whether a replica was made


class FaultInjector:
    def __init__(self, master: Master) -> None:
        self._master, self._env, self._machines = master, master.env, master.machines
        self.incidents: list[Incident] = []
        self.happened: set[Fault] = set()
        for fault in master.settings.faults:
            if fault.verb != "fail":  # that is up to the attempts
                self._env.process(self._strike(fault))

    def _note(self, what: str, node: Node, amount: float = 0) -> None:
        self.incidents.append(Incident(None, what, node.number, self._env.now, amount))

    def _strike(self, fault: Fault) -> Life:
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
        self._env.process(self._silence(node))

    def _silence(self, node: Node) -> Life:
        """No one is told of a death. The time-out runs from the node's last heartbeat."""
        settings = self._master.settings
        yield self._env.timeout(settings.timeout - self._env.now % settings.heartbeat)
        self._note(NOTICED, node)
        self._master.lose(node)
        held = [block for block in self._machines.blocks.values() if node.number in block.nodes]
        copies = [self._env.process(self._replicate(block)) for block in held]
        yield self._env.all_of(copies)
        if made := sum(bool(copy.value) for copy in copies):
            self._note(REPLICATED, node, made)

    def _replicate(self, block: Replicas) -> Copying:
        machines, costs = self._machines, self._master.settings.costs
        for home in (machines.nodes[number] for number in machines.new_homes(block)[:1]):
            distance, source = machines.nearest(block, home) or (0, home.number)
            yield self._env.timeout(costs.transfer(block.length, distance))
            if machines.nodes[source].alive and home.alive and home.number not in block.nodes:
                block.nodes.append(home.number)
                return True
            return (yield from self._replicate(block))
        return False
