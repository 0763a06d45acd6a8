"""The life of an attempt on its node: start, get the input, work. Each is a SimPy process."""

import random
from collections.abc import Callable, Generator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import simpy

from mrlab.cluster.machines import Node, Share
from mrlab.cluster.namenode import missing_block
from mrlab.engine.runtime.plan import TaskResult
from mrlab.engine.runtime.segments import Segment, empty_segment
from mrlab.errors import InputError, MapReduceError
from mrlab.trace import Stretch, TaskAttempt

if TYPE_CHECKING:
    from mrlab.cluster.master import Master

Life = Generator[simpy.Event, Any, None]


@dataclass(eq=False)
class Work:
    """A task, as the master keeps track of it."""

    task: Any
    function: Callable[[Any], TaskResult]
    shares: list[Share]  # of a map task's split
    doomed: int  # how many of its attempts the script fails
    attempts: "list[SimulatedAttempt]" = field(default_factory=list)
    running: "list[SimulatedAttempt]" = field(default_factory=list)  # as far as the master knows
    failed: "list[SimulatedAttempt]" = field(default_factory=list)
    winner: "SimulatedAttempt | None" = None
    result: TaskResult | None = None  # what the driver holds


class SimulatedAttempt:
    def __init__(self, master: "Master", work: Work, node: Node, record: TaskAttempt) -> None:
        self.master, self.work, self.node, self.record = master, work, node, record
        self.place = len(master.attempts)
        self.result: TaskResult | None = None
        self.error: MapReduceError | None = None  # if it fails by its own fault
        self.waiting, self.waited = False, 0.0  # for map output that is lost
        self._env, self._costs = master.env, master.settings.costs
        self._process = self._env.process(self._life())

    def stop(self) -> None:
        if self._process.is_alive and self._process is not self._env.active_process:
            self._process.interrupt()
        if not self.record.end:
            self.record.end = self._env.now

    def _life(self) -> Life:
        reason = ""
        try:
            yield from self._spend("start", self._costs.start)
            task = replace(self.work.task, attempt=self.record.number - 1)
            if task.id.kind == "map":
                yield from self._read()
            else:
                segments: dict[int, Segment] = {}
                yield from self._fetch(segments)
                in_order = filter(segments.__contains__, task.maps)
                task = replace(task, segments={n: segments[n] for n in in_order})
            self.result = self.work.function(task)  # the job's own code really runs
            reason, reached = self._luck()
            yield from self._spend("work", reached * self._costs.work(self.result))
        except simpy.Interrupt:
            return
        except MapReduceError as error:
            self.error, reason = error, str(error.args[0]).partition("\n")[0]
        if self.node.alive and not self.record.state:  # not stopped in this very instant
            self.master.ended(self, reason)

    def _luck(self) -> tuple[str, float]:
        """Why it crashes, if it does, and how far it gets. Other attempts' luck plays no part."""
        settings = self.master.settings
        rng = random.Random(f"{settings.seed} {self.record.task} {self.record.number}")
        if rng.random() < settings.failure_rate:
            return "it crashed, by chance", rng.uniform(0.1, 0.9)
        if len(self.work.failed) < self.work.doomed:
            return "it crashed, as scripted", 0.5
        return "", 1.0

    def _read(self) -> Life:
        machines = self.master.machines
        for size, block in self.work.shares:
            source = None
            while source is None or not source.alive:  # if it dies meanwhile, try the next
                if not (nearest := machines.nearest(block, self.node)):
                    raise InputError(missing_block(block.path, block.index, block.nodes))
                source = machines.nodes[nearest[1]]
                yield from self._spend("read", self._costs.transfer(size, nearest[0]))

    def _fetch(self, segments: dict[int, Segment]) -> Life:
        """Map output is on the disk of the node that made it, and nowhere else."""
        master, partition = self.master, self.work.task.id.number
        missing, senders = set(self.work.task.maps), master.senders[partition]
        while missing:
            if all(missing.isdisjoint(maps) for n, maps in master.outputs.items() if n.alive):
                yield from self._wait()
            for number in sorted(missing & senders):
                source = master.works["map"][number].winner
                if source and source.result and source.node.alive:
                    segment = source.result.segments.get(partition, self._empty)
                    if (yield from self._transfer(segment.size, source.node)):
                        missing.remove(number)
                        segments[number] = segment
            # There may be millions of empty segments, so those of one node come together.
            for node, maps in list(master.outputs.items()):
                empty = (missing & maps) - senders
                size = len(empty) * self._empty.size
                if empty and node.alive and (yield from self._transfer(size, node)):
                    missing -= empty

    def _transfer(self, size: int, source: Node) -> Generator[simpy.Event, Any, bool]:
        """Fetch so many bytes, and say whether the source has lived to send them all."""
        distance = self.master.machines.topology.distance(source.number, self.node.number)
        yield from self._spend("fetch", self._costs.transfer(size, distance))
        return source.alive

    @cached_property
    def _empty(self) -> Segment:
        return empty_segment(self.work.task.plan.conf)

    def _wait(self) -> Life:
        began, self.waiting = self._env.now, True
        self.record.after = yield from self._during("wait", self.master.next_map_output)
        self.waited += self._env.now - began
        self.waiting = False

    def _spend(self, doing: str, seconds: float) -> Life:
        end = self.node.finish(self._env.now, seconds)
        yield from self._during(doing, self._env.timeout(max(0, end - self._env.now)))

    def _during(self, doing: str, event: simpy.Event) -> Generator[simpy.Event, Any, Any]:
        stretches, now = self.record.stretches, self._env.now
        start = stretches.pop().start if stretches and stretches[-1].doing == doing else now
        stretches.append(Stretch(doing, start, float("inf")))  # cut short if it is stopped
        value = yield event
        stretches[-1] = Stretch(doing, start, self._env.now)
        return value
