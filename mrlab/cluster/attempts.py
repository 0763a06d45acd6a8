"""An attempt is a SimPy process on a node: it starts, gets its input and works."""

import random
from collections import defaultdict
from collections.abc import Callable, Generator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import simpy

from mrlab.cluster.machines import Machines, Node, Share
from mrlab.cluster.namenode import missing_block
from mrlab.engine.runtime.plan import TaskResult
from mrlab.engine.runtime.segments import Segment, empty_segment
from mrlab.errors import InputError, MapReduceError
from mrlab.trace import Stretch, TaskAttempt, TaskId

Events = Generator[simpy.Event, Any, Any]


@dataclass(eq=False)
class TaskState:
    """This is the master's record of a task."""

    id: TaskId
    arguments: Any  # for `function`
    function: Callable[[Any], TaskResult]
    shares: list[Share]  # the blocks of a map task's split
    failing_attempts: int  # how many the scripted faults fail
    attempts: "list[SimulatedAttempt]" = field(default_factory=list)
    running: "list[SimulatedAttempt]" = field(default_factory=list)  # as far as the master knows
    failed: "list[SimulatedAttempt]" = field(default_factory=list)
    winner: "SimulatedAttempt | None" = None
    result: TaskResult | None = None  # what the driver holds


class ClusterState:
    """This is what the master shares with the attempts: the clock, nodes and map outputs."""

    def __init__(self, machines: Machines) -> None:
        self.env, self.machines = simpy.Environment(), machines
        self.tasks: dict[str, list[TaskState]] = {"map": [], "reduce": []}
        self.next_map_output = self.env.event()
        self.outputs: dict[Node, set[int]] = defaultdict(set)  # the map tasks whose output is there
        self.senders: dict[int, set[int]] = defaultdict(set)  # those with pairs, by partition


@dataclass(eq=False, repr=False)
class SimulatedAttempt:
    cluster: ClusterState
    task: TaskState
    node: Node
    record: TaskAttempt
    place: int  # among all attempts of the job
    on_end: Callable[["SimulatedAttempt", str], None]  # also gets the reason for a failure
    result: TaskResult | None = None
    error: MapReduceError | None = None  # if it fails by its own fault
    waiting: bool = False  # for map output that is lost
    waited: float = 0.0

    def __post_init__(self) -> None:
        self._env, self._machines = self.cluster.env, self.cluster.machines
        self._costs = self._machines.settings.costs
        self._process = self._env.process(self._run())

    def stop(self) -> None:
        if self._process.is_alive and self._process is not self._env.active_process:
            self._process.interrupt()
        if not self.record.end:
            self.record.end = self._env.now

    def _run(self) -> Events:
        reason = ""
        try:
            yield from self._spend("start", self._costs.start)
            arguments = replace(self.task.arguments, attempt=self.record.number - 1)
            if self.task.id.kind == "map":
                yield from self._read()
            else:
                arguments = replace(arguments, segments=(yield from self._fetch()))
            self.result = self.task.function(arguments)  # the job's own code really runs
            reason, reached = self._outcome()
            yield from self._spend("work", reached * self._costs.work(self.result))
        except simpy.Interrupt:
            return
        except MapReduceError as error:
            self.error, reason = error, str(error.args[0]).partition("\n")[0]
        if self.node.alive and not self.record.state:  # not stopped in this very instant
            self.on_end(self, reason)

    def _outcome(self) -> tuple[str, float]:
        """Return why the attempt crashes, if it does, and what share of its work it gets done."""
        settings = self._machines.settings
        rng = random.Random(f"{settings.seed} {self.record.task} {self.record.number}")
        if rng.random() < settings.failure_rate:
            return "it crashed, by chance", rng.uniform(0.1, 0.9)
        if len(self.task.failed) < self.task.failing_attempts:
            return "it crashed, as scripted", 0.5
        return "", 1.0

    def _read(self) -> Events:
        for size, block in self.task.shares:
            source = None
            while source is None or not source.alive:  # if it dies meanwhile, try the next
                if not (nearest := self._machines.nearest(block, self.node)):
                    raise InputError(missing_block(block.path, block.index, block.nodes))
                source = self._machines.nodes[nearest[1]]
                yield from self._spend("read", self._costs.transfer(size, nearest[0]))

    def _fetch(self) -> Events:
        """Fetch and return a segment of each map task, from the node that ran it."""
        cluster, partition, segments = self.cluster, self.task.id.number, {}
        missing, senders = set(self.task.arguments.maps), cluster.senders[partition]
        while missing:
            if all(missing.isdisjoint(maps) for n, maps in cluster.outputs.items() if n.alive):
                yield from self._wait()
            for number in sorted(missing & senders):
                source = cluster.tasks["map"][number].winner
                if source and source.result and source.node.alive:
                    segment = source.result.segments.get(partition, self._empty)
                    if (yield from self._transfer(segment.size, source.node)):
                        missing.remove(number)
                        segments[number] = segment
            # There may be millions of empty segments, so those of one node come together.
            for node, maps in list(cluster.outputs.items()):
                empty = (missing & maps) - senders
                size = len(empty) * self._empty.size
                if empty and node.alive and (yield from self._transfer(size, node)):
                    missing -= empty
        return {n: segments[n] for n in self.task.arguments.maps if n in segments}

    def _transfer(self, size: int, source: Node) -> Events:
        """Fetch so many bytes, and return whether the source lived to send them all."""
        distance = self._machines.topology.distance(source.number, self.node.number)
        yield from self._spend("fetch", self._costs.transfer(size, distance))
        return source.alive

    @cached_property
    def _empty(self) -> Segment:
        return empty_segment(self.task.arguments.plan.conf)

    def _wait(self) -> Events:
        began, self.waiting = self._env.now, True
        self.record.after = yield from self._during("wait", self.cluster.next_map_output)
        self.waited += self._env.now - began
        self.waiting = False

    def _spend(self, doing: str, seconds: float) -> Events:
        end = self.node.finish(self._env.now, seconds)
        yield from self._during(doing, self._env.timeout(max(0, end - self._env.now)))

    def _during(self, doing: str, event: simpy.Event) -> Events:
        stretches, now = self.record.stretches, self._env.now
        start = stretches.pop().start if stretches and stretches[-1].doing == doing else now
        stretches.append(Stretch(doing, start, float("inf")))  # cut short if it is stopped
        value = yield event
        stretches[-1] = Stretch(doing, start, self._env.now)
        return value
