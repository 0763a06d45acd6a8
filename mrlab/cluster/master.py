"""The master, or job tracker: it gives tasks to free slots, and makes up for what goes wrong.

A node reports at every heartbeat, and at once when one of its attempts ends.
"""

import copy
from collections import Counter
from statistics import median

from mrlab.cluster.attempts import ClusterState, Events, SimulatedAttempt, TaskState
from mrlab.cluster.machines import Machines, Node
from mrlab.cluster.topology import DISTANCES
from mrlab.errors import JobFailedError, MapReduceError, StepError
from mrlab.trace import FAILED, KILLED, LOST, SUCCEEDED, TaskAttempt

STRAGGLING = 1.5  # times as long as the median of the finished tasks


class Master:
    def __init__(self, machines: Machines, most_attempts: dict[str, int]) -> None:
        self.cluster = ClusterState(machines)
        self.env, self.settings, self.machines = self.cluster.env, machines.settings, machines
        self.attempts: list[SimulatedAttempt] = []
        self.last: SimulatedAttempt | None = None  # the attempt that ended the latest phase
        self.error: MapReduceError | None = None
        self._most_attempts = most_attempts
        self._phase, self._over = "map", self.env.event()
        self._waiting: dict[str, list[TaskState]] = {"map": [], "reduce": []}
        self._running: list[SimulatedAttempt] = []
        self._busy: Counter[tuple[str, int]] = Counter()  # slots in use, by kind and node
        self._times: dict[str, list[float]] = {"map": [], "reduce": []}
        self.env.process(self._heartbeats())

    def run(self, phase: str, tasks: list[TaskState]) -> None:
        """Run until all these tasks have ended. That is the barrier between map and reduce."""
        self._phase, self._over = phase, self.env.event()
        self.cluster.tasks[phase], self._waiting[phase] = tasks, list(tasks)
        if tasks:
            self.env.process(self._begin())
            self.env.run(self._over)

    def _begin(self) -> Events:
        yield self.env.timeout(0)  # faults at 0 s come first
        self._assign(self.last)

    def _heartbeats(self) -> Events:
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
        """Give one task to each free node in turn, so that the work is spread."""
        for kind, waiting in self._waiting.items():
            given = not self._over.triggered
            while waiting and given:
                given = False
                for node in sorted(self._free(kind), key=lambda n: self._busy[kind, n.number]):
                    if task := self._nearest(waiting, node):
                        waiting.remove(task)
                        previous = task.attempts[-1] if task.attempts else None
                        self._launch(task, node, after or previous, backup=False)
                        given = True

    def _nearest(self, waiting: list[TaskState], node: Node) -> TaskState | None:
        """Choose a task whose block is on this node, or else in its rack, or else any."""
        best, least = None, len(DISTANCES)
        for task in waiting:
            if self._may_run(task, node) and (distance := self._distance(task, node)) < least:
                best, least = task, distance
                if not distance:
                    break
        return best

    def _distance(self, task: TaskState, node: Node) -> int:
        if not task.shares:
            return 0
        nearest = self.machines.nearest(task.shares[0].block, node)
        return nearest[0] if nearest else len(DISTANCES) - 1

    def _may_run(self, task: TaskState, node: Node) -> bool:
        """A task avoids the nodes where it has failed, unless it has failed on all live ones."""
        tried = {attempt.node for attempt in task.failed}
        return node not in tried or all(n in tried for n in self.machines.nodes if n.alive)

    def _launch(
        self, task: TaskState, node: Node, after: SimulatedAttempt | None, backup: bool
    ) -> None:
        number, cause = len(task.attempts) + 1, after.place if after else None
        record = TaskAttempt(task.id, number, node.number, self.env.now, backup, cause)
        record.locality = DISTANCES[self._distance(task, node)] if task.id.kind == "map" else ""
        place = len(self.attempts)
        attempt = SimulatedAttempt(self.cluster, task, node, record, place, self._ended)
        for attempts in self.attempts, self._running, task.attempts, task.running:
            attempts.append(attempt)
        self._busy[task.id.kind, node.number] += 1

    def _back_up_stragglers(self) -> None:
        for kind, times in self._times.items():
            if not times or self._waiting[kind]:
                continue
            limit = self.env.now - STRAGGLING * median(times)
            own = [a for a in self._running if a.task.id.kind == kind and not a.waiting]
            stragglers = [a for a in own if a.record.start + a.waited < limit]
            for attempt in stragglers:
                attempt.node.suspect = True
            for attempt in stragglers:
                task = attempt.task
                nodes = [n for n in self._free(kind) if self._may_run(task, n)]
                nodes = [n for n in nodes if n is not attempt.node]
                if nodes and len(task.running) == 1:
                    node = min(nodes, key=lambda n: (n.suspect, self._distance(task, n)))
                    self._launch(task, node, attempt, backup=True)

    # What nodes report, or fail to

    def _ended(self, attempt: SimulatedAttempt, failure: str) -> None:
        if self._over.triggered and self.error:
            return
        self._close(attempt, FAILED if failure else SUCCEEDED, failure)
        if failure:
            self._retry(attempt)
        else:
            self._commit(attempt)
        self._assign(attempt)

    def _close(self, attempt: SimulatedAttempt, state: str, reason: str) -> None:
        attempt.stop()
        attempt.record.state, attempt.record.reason = state, reason
        self._running.remove(attempt)
        attempt.task.running.remove(attempt)
        self._busy[attempt.task.id.kind, attempt.node.number] -= 1
        if state != SUCCEEDED and attempt.result:
            attempt.result.discard()

    def _commit(self, attempt: SimulatedAttempt) -> None:
        """The first attempt to end wins. Only its output and counters count."""
        assert attempt.result is not None
        task, record = attempt.task, attempt.record
        kind = task.id.kind
        for other in list(task.running):
            self._close(other, KILLED, f"attempt {record.number} ended first")
        task.winner = attempt
        task.result = task.result or copy.copy(attempt.result)
        vars(task.result).update(vars(attempt.result))  # the driver may hold a lost one already
        self._times[kind].append(record.end - record.start - attempt.waited)
        if kind == "map":
            self.cluster.outputs[attempt.node].add(task.id.number)
            for partition in attempt.result.segments:
                self.cluster.senders[partition].add(task.id.number)
            announced, self.cluster.next_map_output = self.cluster.next_map_output, self.env.event()
            announced.succeed(attempt.place)
        tasks = reversed(self.cluster.tasks[kind])  # the last are the likeliest to be unfinished
        if kind == self._phase and not self._waiting[kind] and all(t.winner for t in tasks):
            self.end(attempt, None)

    def _retry(self, attempt: SimulatedAttempt) -> None:
        task = attempt.task
        task.failed.append(attempt)
        if len(task.failed) >= self._most_attempts[task.id.kind]:
            self.end(attempt, _given_up(task))
        elif not task.running:
            self._waiting[task.id.kind].insert(0, task)

    def lose(self, node: Node) -> None:
        """Run a dead node's attempts again, and the map tasks whose output was on it."""
        again = []
        for attempt in [attempt for attempt in self._running if attempt.node is node]:
            self._close(attempt, KILLED, f"node {node.number} died")
            if not attempt.task.running:
                again.append(attempt.task)
        for task in self.cluster.tasks["map"]:
            if task.winner and task.winner.node is node and task.arguments.plan.reducers:
                task.winner.record.state = LOST
                task.winner.record.reason = f"its output was on node {node.number}"
                task.winner = None
                again.append(task)
        for task in reversed(again):
            self._waiting[task.id.kind].insert(0, task)
        if not any(other.alive for other in self.machines.nodes):
            self.end(None, JobFailedError("No node is left alive."))
        self._assign(None)

    def end(self, last: SimulatedAttempt | None, error: MapReduceError | None) -> None:
        """End the phase or, with an error, the job."""
        if not self._over.triggered:
            self.last, self.error = last, error
            self._over.succeed()

    def stop_all(self) -> None:
        for attempt in list(self._running):
            reason = "the job ended" if attempt.node.alive else f"node {attempt.node.number} died"
            self._close(attempt, KILLED, reason)


def _given_up(task: TaskState) -> MapReduceError:
    last, nodes = task.failed[-1], ", ".join(str(attempt.node.number) for attempt in task.failed)
    tries = f"{len(task.failed)} attempts failed, on the nodes {nodes}"
    if isinstance(last.error, StepError):
        last.error.where["tries"] = tries
        return last.error
    reason = last.record.reason.rstrip(".")
    error = JobFailedError(
        f"Task {task.id} fails the job: {tries}. The last time, {reason[0].lower()}{reason[1:]}."
    )
    error.__cause__ = last.error
    return error
