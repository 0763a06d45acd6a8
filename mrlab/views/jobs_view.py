"""A pipeline or an iteration: the graph of its jobs, round by round, with each job's own views."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from mrlab import counters as c
from mrlab.counters import Counters
from mrlab.errors import UnknownNameError
from mrlab.errors.messages import many
from mrlab.trace import Commit, SplitRead, Trace
from mrlab.views.figures import jobs as drawing
from mrlab.views.figures import page
from mrlab.views.figures.rounds import round_named
from mrlab.views.figures.shapes import Box
from mrlab.views.models.records import file_name
from mrlab.views.palette import Palette, identity
from mrlab.views.redaction import is_large
from mrlab.views.rerun import Rerun
from mrlab.views.run_view import RunView
from mrlab.views.sketch import Sketch, Table
from mrlab.views.spans import Model, Rich, bold, show, show_key, visible
from mrlab.views.view import View
from mrlab.writables.types import is_array

if TYPE_CHECKING:
    import networkx as nx

_MOST_INPUTS, _MOST_STATE, _MOST_ROUNDS, _SAVED_RUNS, _SKETCHED_ROUNDS = 3, 8, 200, 40, 12


@dataclass
class RoundOfJobs:
    jobs: Sequence[tuple[Trace, Rerun]]
    before: Any = None
    after: Any = None


def job_graph(traces: Sequence[Trace]) -> "nx.DiGraph[str]":
    """Make a graph of the inputs, jobs and output. Each edge has its number of `records`."""
    import networkx as nx

    graph: nx.DiGraph[str] = nx.DiGraph()
    feeds: Counter[str] = Counter()
    for piece in traces[0].of(SplitRead):
        feeds[piece.path] += piece.records
    labels = {path: file_name(path) for path in feeds}
    if not 0 < len(feeds) <= _MOST_INPUTS:
        labels, feeds = {"": many(len(feeds), "file")}, Counter({"": feeds.total()})
    for number, (path, records) in enumerate(feeds.items(), 1):
        graph.add_node(f"input {number}", kind="data", label=labels[path])
        graph.add_edge(f"input {number}", "job 1", records=records)
    for number, trace in enumerate(traces, 1):
        job, shuffled = trace.job, trace.counters[c.REDUCE_INPUT_RECORDS]
        facts = {"maps": job.maps, "reducers": job.reducers, "shuffled": shuffled}
        graph.add_node(f"job {number}", kind="job", label=visible(job.name, 60), **facts)
        target = "output" if number == len(traces) else f"job {number + 1}"
        graph.add_edge(f"job {number}", target, records=sum(p.records for p in trace.of(Commit)))
    graph.add_node("output", kind="data", label="output")
    return graph


class JobsView(View):
    def __init__(self, rounds: Sequence[RoundOfJobs], loop: str = "") -> None:
        """`loop` says what one round hands to the next. A pipeline has none."""
        self._rounds, self._loop = rounds, loop
        self._first = max(0, len(rounds) - _MOST_ROUNDS)
        self._about = visible(rounds[0].jobs[0][0].job.input)
        self._hides_lines = False

    @cached_property
    def _palette(self) -> Palette | None:
        palette = None
        for trace, _ in (job for round in self._rounds[:_SKETCHED_ROUNDS] for job in round.jobs):
            palette = Palette(trace, palette)
        return palette

    def model(self) -> Model:
        rounds = [self._round(number) for number in range(self._first, len(self._rounds))]
        return {
            "kind": "jobs",
            "about": self._about,
            "loop": self._loop,
            "rounds": rounds,
            "run": self.answer(f"job:{self._first},0"),
            "note": f"The last {len(rounds)} rounds can be chosen." if self._first else "",
        }

    def _round(self, number: int) -> Model:
        import networkx as nx

        round = self._rounds[number]
        graph = job_graph([trace for trace, _ in round.jobs])
        counters = Counters(trace.counters for trace, _ in round.jobs)
        for node, facts in graph.nodes.items():
            facts |= {"id": node, "out": many(graph.out_degree(node, "records"), "record")}
        columns = [[graph.nodes[n] for n in nodes] for nodes in nx.topological_generations(graph)]
        shuffled = bold(many(counters[c.SHUFFLE_BYTES], "byte"))
        jobs, read = many(len(round.jobs), "job"), many(counters[c.MAP_INPUT_RECORDS], "record")
        sentence: Rich = [f"{jobs} in a chain shuffle ", shuffled, " in all."]
        if self._loop:
            reads = f" of {len(self._rounds)} reads {read} and shuffles "
            sentence = [bold(f"Round {number + 1}"), reads, shuffled, "."]
        own = [name for name in counters if isinstance(name, tuple)][:_MOST_STATE]
        return {
            "number": number,
            "sentence": sentence,
            "columns": columns,
            "counters": [[visible(": ".join(name)), f"{counters[name]:,}"] for name in own],
            "state": _state(round) if self._loop else [],
        }

    def answer(self, request: str) -> Model:
        """Answer "job:2,0" with round 3's first job. "job:2,0/splits:30" goes to its views."""
        place, _, inner = request.removeprefix("job:").partition("/")
        round, job = map(int, place.split(","))
        view = RunView(*self._rounds[round].jobs[job], palette=self._palette)
        return (view.without_lines() if self._hides_lines else view).answer(inner)

    def redacted(self) -> "JobsView":
        """Redact every job if one is large, because its lines may pass on to the others."""
        if not any(is_large(trace) for round in self._rounds for trace, _ in round.jobs):
            return self
        view = copy(self)
        view._hides_lines = True
        return view

    def stored_requests(self) -> Iterator[str]:
        for number in range(self._first, len(self._rounds)):
            yield from (f"job:{number},{job}" for job in range(len(self._rounds[number].jobs)))

    def offline_requests(self) -> Iterator[str]:
        rounds = enumerate(self._rounds[self._first :], self._first)
        places = [(r, j, job) for r, round in rounds for j, job in enumerate(round.jobs)]
        for r, j, job in places[:_SAVED_RUNS]:
            yield f"job:{r},{j}"
            if r == self._first:
                yield from (f"job:{r},{j}/{inner}" for inner in RunView(*job).offline_requests())

    def shows(self, trace: Trace) -> bool:
        return any(trace is own for round in self._rounds for own, _ in round.jobs)

    def figure(self) -> Box:
        sketch, round = self.sketch(), self._round(0)
        graph = drawing.chain(round, self._loop)
        if not self._loop:
            body = drawing.beside(graph, drawing.facts(round))
            return page.figure(sketch.title, sketch.sentence, [body])
        [rounds] = sketch.tables
        notes = ["The graph has the numbers of round 1."]
        if len(rounds.rows) < len(self._rounds):
            notes.append(f"The table has {len(rounds.rows)} of the {len(self._rounds):,} rounds.")
        if not any(counters for _, _, counters in rounds.rows):
            rounds.header[-1] = ""
        body = drawing.beside(graph, [page.table(rounds)])
        return page.figure(sketch.title, sketch.sentence, [body], notes)

    def figure_at(self, step: int | str | None, blank: Iterable[str]) -> Box:
        """Draw one round of an iteration. The first is round 1."""
        if not self._loop:
            raise UnknownNameError(
                "A pipeline takes no step= or blank=, but each of its jobs does. "
                "Write .runs[0].save(...) for the first."
            )
        round = self._round(round_named(step, blank, range(1, len(self._rounds) + 1)) - 1)
        body = [drawing.beside(drawing.chain(round, self._loop), drawing.facts(round))]
        notes = []
        if len(round["state"]) == _MOST_STATE:
            notes.append(f"The table has the first {_MOST_STATE} entries.")
        return page.figure(f"Iteration on {self._about}", round["sentence"], body, notes)

    def sketch(self) -> Sketch:
        return self._iteration_sketch() if self._loop else self._pipeline_sketch()

    def _pipeline_sketch(self) -> Sketch:
        round, rows = self._round(0), []
        for node in chain(*round["columns"][:-1]):
            shuffled = f"{node['shuffled']:,}" if "shuffled" in node else ""
            rows.append([bold(node["label"]), shuffled, f"→ {node['out']}"])
        table = Table(["", "pairs shuffled", "passes on"], rows)
        return Sketch(f"Pipeline on {self._about}", round["sentence"], [table])

    def _iteration_sketch(self) -> Sketch:
        count, rows = len(self._rounds), []
        for number in sorted({*range(min(count, _SKETCHED_ROUNDS - 1)), count - 1}):
            round = self._round(number)
            state = "; ".join(f"{key} {after}".strip() for key, _, after, _ in round["state"][:4])
            if len(round["state"]) > 4:
                state += "; …"
            rows.append([str(number + 1), state, "; ".join(map(" ".join, round["counters"]))])
        sentence: Rich = ["It ran for ", bold(many(count, "round")), "."]
        table = Table(["round", "result", "counters"], rows)
        return Sketch(f"Iteration on {self._about}", sentence, [table])


def _state(round: RoundOfJobs) -> list[list[Any]]:
    """List [name, before, after, changed] for the first few entries of the state."""
    before, after = _entries(round.before), _entries(round.after)
    rows = []
    for name, value in after.items():
        old = show(before[name]) if name in before else ""
        rows.append([name, old, show(value), identity(before.get(name)) != identity(value)])
    return rows


def _entries(state: Any) -> dict[str, Any]:
    if state is None:
        return {}
    if hasattr(state, "blocks") or isinstance(state, Mapping):  # a job's output, or a dict
        items = state.items() if isinstance(state, Mapping) else state
        return {show_key(key): value for key, value in islice(items, _MOST_STATE)}
    if isinstance(state, list | tuple) or is_array(state):
        return {str(index): value for index, value in enumerate(islice(state, _MOST_STATE))}
    return {"": state}
