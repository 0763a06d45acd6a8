"""A plan as its reader sees it: what each job reads, and what its phases do."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from mrlab.relational.expressions import listed
from mrlab.relational.stages import Branch, Flow, Stage, Table, stages_of
from mrlab.relational.steps import map_listing, reduce_listing

if TYPE_CHECKING:
    import networkx as nx

Node = dict[str, Any]  # with a "label" and its "inputs"; a job also has a "number" and "phases"


def last_stage(flow: Flow) -> Stage:
    """Give the job whose output is the flow. If no reducer is at its end, that job is map-only."""
    first, *others = flow.branches
    if isinstance(first.source, Stage) and not others and not first.operators:
        return first.source
    return Stage("rows", flow.branches)


class QueryPlan:
    """`jobs` is how many there are. It prints as text, and `graph` is for networkx."""

    def __init__(self, root: Stage | Flow) -> None:
        """A flow is one that the driver reads with no job."""
        self._jobs: dict[Stage, Node] = {}
        if isinstance(root, Stage):
            for stage in stages_of(root):
                self._jobs[stage] = self._job(stage)
        # A job that several others read is one object, among the inputs of each of them.
        self.tree = self._jobs[root] if isinstance(root, Stage) else self._local(root)

    @property
    def jobs(self) -> int:
        return len(self._jobs)

    def _job(self, stage: Stage) -> Node:
        inputs = [self._input(branch) for branch in stage.branches]
        inputs += [self._table(table) for table in stage.tables]
        phases = [
            ["map", [f"read {input['short']}" + self._reads(branch), *map_listing(branch)]]
            for branch, input in zip(stage.branches, inputs, strict=False)
        ]
        phases += [["combine", [stage.combines]]] * bool(stage.combine)
        phases += [["reduce", reduce_listing(stage)]] * bool(stage.reduce)
        number = len(self._jobs) + 1
        label = f"job {number}: {stage.name if stage.reduce else 'map only'}"
        return {
            "label": label,
            "short": f"job {number}",
            "number": number,
            "phases": phases,
            "inputs": inputs,
        }

    def _reads(self, branch: Branch) -> str:
        return (
            "" if isinstance(branch.source, Stage) else f": {listed(branch.reads) or 'no column'}"
        )

    def _input(self, branch: Branch) -> Node:
        if isinstance(branch.source, Stage):
            return self._jobs[branch.source]
        return {"label": branch.source.label, "short": branch.source.label, "inputs": []}

    def _table(self, table: Table) -> Node:
        node = self._jobs[table.stage] if table.stage else self._local(table.flow)
        return node | {"cached": True}

    def _local(self, flow: Flow) -> Node:
        labels = [", ".join([self._input(b)["label"], *map_listing(b)]) for b in flow.branches]
        return {"label": " and ".join(labels), "inputs": []}

    def lines(self) -> Iterator[tuple[str, str, str]]:
        """(job, phase, what it does)"""
        if not self._jobs:
            yield "no job", "fetch", f"read {self.tree['label']}"
        for job in self._jobs.values():
            cached = [
                node.get("short", node["label"]) for node in job["inputs"] if node.get("cached")
            ]
            phases: list[Any] = [["cache", cached], *job["phases"]]
            rows = [
                (name * (not at), line) for name, lines in phases for at, line in enumerate(lines)
            ]
            yield from ((job["label"] * (not at), *row) for at, row in enumerate(rows))

    def phases(self) -> Iterator[tuple[str, str, str]]:
        """As `lines`, but with each phase in one piece."""
        for job in self._jobs.values():
            yield from ((job["short"], name, "; ".join(lines)) for name, lines in job["phases"])

    @property
    def graph(self) -> "nx.DiGraph[str]":
        import networkx as nx

        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_edge(self.tree["label"], "result")
        for job in self._jobs.values():
            graph.add_node(job["label"], phases=job["phases"])
            graph.add_edges_from((node["label"], job["label"]) for node in job["inputs"])
        return graph

    def __repr__(self) -> str:
        return "\n".join(f"{job:16} {phase:8} {does}" for job, phase, does in self.lines())
