"""A Hive or Pig result: its rows, its plan as a graph, and under it the views of the chosen job."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from mrlab import counters as c
from mrlab.errors.messages import many
from mrlab.formats.files import STAND_IN_LABEL
from mrlab.trace import Commit, Trace
from mrlab.views.figures import plan as drawing
from mrlab.views.figures.shapes import Box
from mrlab.views.query_rows import QueryRows
from mrlab.views.redaction import is_large, redact
from mrlab.views.rerun import Rerun
from mrlab.views.run_view import RunView
from mrlab.views.sketch import Sketch, Table
from mrlab.views.spans import Model, Rich, bold, code, first_lines, visible
from mrlab.views.view import View

_MOST_WARNINGS = 5
_SAVED_PAGES = 49  # after the first, in a saved page
_MOST_JOBS = 20  # in one chain of a drawn tree


@dataclass(repr=False)
class QueryView(View):
    language: str
    message: str
    rows: QueryRows
    warnings: list[str]
    plan: tuple[Model, list[tuple[str, str, str]]] | None  # as a tree, and as text
    jobs: Sequence[tuple[Trace, Rerun]]
    stand_in: bool

    @property
    def _explains(self) -> bool:
        """Say whether this is the result of EXPLAIN, whose rows are the plan."""
        return self.plan is not None and self.rows.is_description

    def _sentence(self) -> Rich:
        if self._explains and self.plan:
            planned = sum(job.startswith("job") for job, _, _ in self.plan[1])
            return ["It would run ", bold(many(planned, "job") if planned else "no job"), "."]
        what = bold(many(self.rows.count, "row"))
        if self.message:
            what = visible(self.message.rstrip("."), 400)
        if not self.jobs:
            return [what, ", read with no job." if self.plan else "."]
        shuffled = many(sum(trace.counters[c.SHUFFLE_BYTES] for trace, _ in self.jobs), "byte")
        return [what, f", from {many(len(self.jobs), 'job')} with {shuffled} shuffled."]

    def _first_page(self) -> Model:
        if self._explains:
            return {"columns": [], "numeric": [], "rows": [], "pager": None}
        return self.rows.page()

    def _warnings(self) -> list[str]:
        return first_lines([visible(warning, 300) for warning in self.warnings], _MOST_WARNINGS)

    def _trees(self, root: Model) -> list[Model]:
        """Lay out a plan as trees in which each job is drawn once. The last tree gives the result.

        A job that several others read, or that ends a long chain, starts a tree of its own.
        Where it is read, only its name stands.
        """
        jobs, readers = {}, Counter[int]()
        waiting = [root]
        while waiting:
            for node in waiting.pop()["inputs"]:
                if "number" in node:
                    readers[node["number"]] += 1
                    if node["number"] not in jobs:
                        jobs[node["number"]] = node
                        waiting.append(node)
        apart = {number for number in jobs if readers[number] > 1 or number % _MOST_JOBS == 0}
        tops = [jobs[number] | {"cached": False} for number in sorted(apart)]
        return [self._node(top, apart) for top in [*tops, root]]

    def _node(self, node: Model, apart: set[int]) -> Model:
        drawn = {"label": visible(node["label"]), "cached": node.get("cached", False), "inputs": []}
        for each in node["inputs"]:
            if each.get("number") in apart:
                label = f"rows of {each['short']}"
                each = {"label": label, "cached": each.get("cached", False), "inputs": []}
            drawn["inputs"].append(self._node(each, apart))
        if "number" in node:
            drawn["phases"] = [[name, list(map(visible, lines))] for name, lines in node["phases"]]
            if self.jobs:
                job = node["number"] - 1
                drawn |= {"job": job, "out": many(self._written(job), "row")}
        return drawn

    def _written(self, job: int) -> int:
        return sum(part.records for part in self.jobs[job][0].of(Commit))

    def model(self) -> Model:
        trees = self._trees(self.plan[0]) if self.plan else []
        return {
            "kind": "query",
            "language": self.language,
            "about": STAND_IN_LABEL if self.stand_in else "",
            "sentence": self._sentence(),
            **self._first_page(),
            "warnings": self._warnings(),
            "plan": trees[-1] if trees else None,
            "earlier": trees[:-1],
        }

    def answer(self, request: str) -> Model:
        """Answer "job:0" with the first job. "job:0/splits:30" goes to that job's views.

        "rows:20" asks for the page that starts after 20 rows.
        """
        if request.startswith("rows:"):
            return self.rows.page(int(request.removeprefix("rows:")))
        number, _, inner = request.removeprefix("job:").partition("/")
        return RunView(*self.jobs[int(number)]).answer(inner)

    def redacted(self) -> "QueryView":
        """Redact every job if one is large, because its lines may pass on to the others."""
        if not any(is_large(trace) for trace, _ in self.jobs):
            return self
        return replace(self, jobs=[(redact(trace), rerun) for trace, rerun in self.jobs])

    def stored_requests(self) -> Iterator[str]:
        return (f"job:{number}" for number in range(len(self.jobs)))

    def offline_requests(self) -> Iterator[str]:
        yield from ["rows:0", *self.rows.later_pages(_SAVED_PAGES)]
        for number, job in enumerate(self.jobs):
            yield f"job:{number}"
            yield from (f"job:{number}/{inner}" for inner in RunView(*job).offline_requests())

    def shows(self, trace: Trace) -> bool:
        return any(trace is own for own, _ in self.jobs)

    def figure(self) -> Box:
        if not self.plan or not (self.jobs or self._explains):
            return super().figure()
        written = [self._written(job) for job in range(len(self.jobs))]
        return drawing.draw(self.sketch(), self.plan[0], written)

    def sketch(self) -> Sketch:
        page = self._first_page()
        tables, notes = [Table(page["columns"], page["rows"])], self._warnings()
        if page["pager"]:
            notes.insert(0, f"The first {len(page['rows']):,} rows are shown.")
        if self.plan and (self.jobs or self._explains):
            lines = [[bold(job), phase, code(visible(does))] for job, phase, does in self.plan[1]]
            tables.append(Table(["job", "phase", "does"], lines))
        title = f"{self.language} {STAND_IN_LABEL}" if self.stand_in else self.language
        return Sketch(title, self._sentence(), tables, notes)
