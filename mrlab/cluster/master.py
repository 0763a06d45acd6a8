"""The master, or job tracker: it gives tasks to free slots, and makes up for what goes wrong.

A node reports at every heartbeat, and at once when one of its attempts ends.
"""

import copy
from collections import Counter, defaultdict
from statistics import median

import simpy

from mrlab.cluster.attempts import Life, SimulatedAttempt, Work
from mrlab.cluster.machines import Machines, Node
from mrlab.cluster.settings import Settings
from mrlab.cluster.topology import DISTANCES
from mrlab.errors import JobFailedError, MapReduceError, StepError
from mrlab.trace import FAILED, KILLED, LOST, SUCCEEDED, TaskAttempt

STRAGGLING = 1.5  # times as long as the median of the finished tasks


class Master:
    def __init__(
        self, settings: Settings, machines: Machines, most_attempts: dict[str, int]
    ) -> None:
        self.env, self.settings, self.machines = simpy.Environment(), settings, machines
        self.works: dict[str, list[Work]] = {"map": [], "reduce": []}
        self.attempts: list[SimulatedAttempt] = []
        self.last: SimulatedAttempt | None = None  # that ended the latest phase
        self.error: MapReduceError | None = None
        self.next_map_output = self.env.event()
        self.outputs: dict[Node, set[int]] = defaultdict(set)  # the map tasks whose output is there
        self.senders: dict[int, set[int]] = defaultdict(set)  # those with pairs, by partition
        self._most_attempts = most_attempts
        self._phase, self._over = "map", self.env.event()
        self._waiting: dict[str, list[Work]] = {"map": [], "reduce": []}
        self._running: list[SimulatedAttempt] = []
        self._busy: Counter[tuple[str, int]] = Counter()  # slots in use, by kind and node
        self._times: dict[str, list[float]] = {"map": [], "reduce": []}
        self.env.process(self._heartbeats())

    def run(self, phase: str, works: list[Work]) -> None:
        """Until all these tasks have ended. That is the barrier between map and reduce."""
        self._phase, self._over = phase, self.env.event()
        self.works[phase], self._waiting[phase] = works, list(works)
        if works:
            self.env.process(self._begin())
            self.env.run(self._over)

    def _begin(self) -> Life:
        yield self.env.timeout(0)  # faults at 0 s come first
        self._assign(self.last)

    def _heartbeats(self) -> Life:
        beat = self.settings.heartbeat
        while True:  # in a very long job, most are skipped
            yield self.env.timeout(beat * max(1, self.env.now // (1000 * beat)))
            self._assign(None)
            if self.settings.backups and not self._over.triggered:
                self._back_up_stragglers()

    # Scheduling

    def _free(self, kind: str) -> list[Node]:
        slots = self.settings.slots
        return [n for n in self.machines.nodes if n.alive and self._busy[kind, n.number] < slots]

    def _assign(self, after: SimulatedAttempt | None) -> None:
        """One task to each free node in turn, so that the work is spread."""
        for kind, waiting in self._waiting.items():
            given = not self._over.triggered
            while waiting and given:
                given = False
                for node in sorted(self._free(kind), key=lambda n: self._busy[kind, n.number]):
                    if work := self._nearest(waiting, node):
                        waiting.remove(work)
                        self._launch(work, node, after or [None, *work.attempts][-1], backup=False)
                        given = True

    def _nearest(self, waiting: list[Work], node: Node) -> Work | None:
        """A task whose block is on this node, or else in its rack, or else any."""
        best, least = None, len(DISTANCES)
        for work in waiting:
            if self._may_run(work, node) and (distance := self._distance(work, node)) < least:
                best, least = work, distance
                if not distance:
                    break
        return best

    def _distance(self, work: Work, node: Node) -> int:
        if not work.shares:
            return 0
        nearest = self.machines.nearest(work.shares[0].block, node)
        return nearest[0] if nearest else len(DISTANCES) - 1

    def _may_run(self, work: Work, node: Node) -> bool:
        """Not where it has failed, unless that is everywhere."""
        tried = {attempt.node for attempt in work.failed}
        return node not in tried or all(n in tried for n in self.machines.nodes if n.alive)

    def _launch(self, work: Work, node: Node, after: SimulatedAttempt | None, backup: bool) -> None:
        task, number = work.task.id, len(work.attempts) + 1
        place = after.place if after else None
        record = TaskAttempt(task, number, node.number, self.env.now, backup, place)
        record.locality = DISTANCES[self._distance(work, node)] if task.kind == "map" else ""
        attempt = SimulatedAttempt(self, work, node, record)
        for attempts in self.attempts, self._running, work.attempts, work.running:
            attempts.append(attempt)
        self._busy[task.kind, node.number] += 1

    def _back_up_stragglers(self) -> None:
        for kind, times in self._times.items():
            if not times or self._waiting[kind]:
                continue
            limit = self.env.now - STRAGGLING * median(times)
            own = [a for a in self._running if a.work.task.id.kind == kind and not a.waiting]
            stragglers = [a for a in own if a.record.start + a.waited < limit]
            for attempt in stragglers:
                attempt.node.suspect = True
            for attempt in stragglers:
                work = attempt.work
                nodes = [
                    n for n in self._free(kind) if n is not attempt.node and self._may_run(work, n)
                ]
                if nodes and len(work.running) == 1:
                    node = min(nodes, key=lambda n: (n.suspect, self._distance(work, n)))
                    self._launch(work, node, attempt, backup=True)

    # What nodes report, or fail to

    def ended(self, attempt: SimulatedAttempt, failure: str) -> None:
        if self._over.triggered and self.error:
            return
        self.close(attempt, FAILED if failure else SUCCEEDED, failure)
        self._retry(attempt) if failure else self._commit(attempt)
        self._assign(attempt)

    def close(self, attempt: SimulatedAttempt, state: str, reason: str) -> None:
        attempt.stop()
        attempt.record.state, attempt.record.reason = state, reason
        self._running.remove(attempt)
        attempt.work.running.remove(attempt)
        self._busy[attempt.work.task.id.kind, attempt.node.number] -= 1
        if state != SUCCEEDED and attempt.result:
            attempt.result.discard()

    def _commit(self, attempt: SimulatedAttempt) -> None:
        """The first attempt to end wins. Only its output and counters count."""
        assert attempt.result is not None
        work, record = attempt.work, attempt.record
        kind = work.task.id.kind
        for other in list(work.running):
            self.close(other, KILLED, f"attempt {record.number} ended first")
        work.winner = attempt
        work.result = work.result or copy.copy(attempt.result)
        vars(work.result).update(vars(attempt.result))  # the driver may hold a lost one already
        self._times[kind].append(record.end - record.start - attempt.waited)
        if kind == "map":
            self.outputs[attempt.node].add(work.task.id.number)
            for partition in attempt.result.segments:
                self.senders[partition].add(work.task.id.number)
            announced, self.next_map_output = self.next_map_output, self.env.event()
            announced.succeed(attempt.place)
        if (
            kind == self._phase
            and not self._waiting[kind]
            and all(w.winner for w in reversed(self.works[kind]))
        ):
            self.end(attempt, None)

    def _retry(self, attempt: SimulatedAttempt) -> None:
        work = attempt.work
        work.failed.append(attempt)
        if len(work.failed) >= self._most_attempts[work.task.id.kind]:
            self.end(attempt, _given_up(work))
        elif not work.running:
            self._waiting[work.task.id.kind].insert(0, work)

    def lose(self, node: Node) -> None:
        """It has been silent for too long. Its attempts are killed, which is no fault of theirs."""
        again = []
        for attempt in [attempt for attempt in self._running if attempt.node is node]:
            self.close(attempt, KILLED, f"node {node.number} died")
            again += [] if attempt.work.running else [attempt.work]
        for work in self.works["map"]:
            if work.winner and work.winner.node is node and work.task.plan.reducers:
                work.winner.record.state = LOST
                work.winner.record.reason = f"its output was on node {node.number}"
                work.winner = None
                again.append(work)
        for work in reversed(again):
            self._waiting[work.task.id.kind].insert(0, work)
        if not any(other.alive for other in self.machines.nodes):
            self.end(None, JobFailedError("No node is left alive."))
        self._assign(None)

    def end(self, last: SimulatedAttempt | None, error: MapReduceError | None) -> None:
        """Of the phase or, with an error, of the job."""
        if not self._over.triggered:
            self.last, self.error = last, error
            self._over.succeed()

    def stop_all(self) -> None:
        for attempt in list(self._running):
            self.close(
                attempt,
                KILLED,
                "the job ended" if attempt.node.alive else f"node {attempt.node.number} died",
            )


def _given_up(work: Work) -> MapReduceError:
    last, nodes = work.failed[-1], ", ".join(str(attempt.node.number) for attempt in work.failed)
    tries = f"{len(work.failed)} attempts failed, on the nodes {nodes}"
    if isinstance(last.error, StepError):
        last.error.where["tries"] = tries
        return last.error
    reason = last.record.reason.rstrip(".")
    error = JobFailedError(
        f"Task {work.task.id} fails the job: {tries}. The last time, "
        f"{reason[0].lower()}{reason[1:]}."
    )
    error.__cause__ = last.error
    return error
