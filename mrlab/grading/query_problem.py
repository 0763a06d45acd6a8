"""A query problem is one whose answer is a Hive query or a Pig script."""

import weakref
from collections.abc import Callable
from dataclasses import dataclass
from textwrap import fill
from typing import TYPE_CHECKING, Any

from mrlab.backends.pool import WorkerPool
from mrlab.backends.replay import Replay
from mrlab.engine.checks.side_effects import side_effects_refused
from mrlab.engine.runtime.schedule import Schedule
from mrlab.errors import JobError, MapReduceError
from mrlab.errors.messages import brief, many
from mrlab.formats.folders import TemporaryFolder
from mrlab.grading import cost
from mrlab.grading.table_problem import LARGE, MEDIUM, SMALL, TableProblem
from mrlab.grading.tables import Layout, Rows, drawn
from mrlab.grading.verdict import NOT_ATTEMPTED, OVER_PAR, RIGHT, WRONG, Verdict, wrong_type
from mrlab.writables.closeness import close, unmatched

if TYPE_CHECKING:
    from mrlab.relational.session import Session

_CORRECT = 0.8  # of the points; the rest is for cost
_TYPES = {
    "Hive": {int: "INT", float: "DOUBLE", str: "STRING"},
    "Pig": {int: "int", float: "double", str: "chararray"},
}
# Rows that only a tie keeps apart come out another way round on the second.
_SCHEDULES = [Schedule(), Schedule(splits=cost.MAP_TASKS, value_order="reversed")]


@dataclass(frozen=True, kw_only=True)
class QueryProblem(TableProblem):
    language: str
    jobs: int  # par

    def __post_init__(self) -> None:
        if self.language not in _TYPES:
            raise JobError(f'language is "Hive" or "Pig", not {brief(self.language)}.')

    def _type_of(self, source: Any) -> str:
        rng = self.rng("type")
        values = (drawn(getattr(source, "values", source), rng) for _ in range(1000))
        return _TYPES[self.language][type(next(value for value in values if value is not None))]

    def definitions(self) -> str:
        """Write the statements that come before the answer."""
        lines = []
        for name, fields in self.files.items():
            between = " " if self.language == "Hive" else ":"
            schema = ", ".join(f"{f}{between}{self._type_of(s)}" for f, s in fields.items())
            lines.append(
                f"CREATE EXTERNAL TABLE {name} ({schema})\n"
                f"    ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '${name}';"
                if self.language == "Hive"
                else f"{name} = LOAD '${name}' USING PigStorage(',') AS ({schema});"
            )
        return "\n".join(lines)

    def _texts(self, tables: Rows) -> dict[str, str]:
        null = r"\N" if self.language == "Hive" else ""
        return Layout.plain(self.files, ",").texts(tables, null)

    def session(self, tables: Rows, folder: Any = None, **options: Any) -> "Session":
        """Make a warehouse or a shell that knows these tables, in a temporary folder."""
        from mrlab import hive, pig

        folder = folder or TemporaryFolder()
        for name, text in self._texts(tables).items():
            (folder.path / name).mkdir(parents=True)
            (folder.path / name / "rows").write_bytes(text.encode())
        if self.language == "Hive":
            session: Session = hive.Warehouse(folder.path / ".warehouse", **options)
        else:
            session = pig.Grunt(**options)
        weakref.finalize(session, lambda: folder.remove())  # the files last as long as it does
        session.execute(self.definitions(), {name: folder.path / name for name in tables})
        return session

    def statement(self) -> str:
        tables = self.example()
        kind = "a Hive query" if self.language == "Hive" else "a Pig script that ends with DUMP"
        parts = [
            super().statement(),
            f"Write {kind}, as a string. This has been run before it:",
            f"```sql\n{self.definitions()}\n```",
            *(f"If `{name}` holds\n\n```text\n{t}```" for name, t in self._texts(tables).items()),
            f"then the rows are, in {'this' if self.ordered else 'any'} order:",
            f"```text\n{fill(repr(self.in_order(self.expected(tables))), 90)}\n```",
            f"To try it, run `exercises.example({self.name!r}).execute({self.name})`. Being right "
            f"earns {_CORRECT:.0%}. **Par**, for the rest: {many(self.jobs, 'job')}.",
        ]
        return "\n\n".join(parts)

    def _same(self, rows: list[Any], expected: list[Any]) -> bool:
        return close(rows, expected) if self.ordered else unmatched(rows, expected) == ([], [])

    def _run(self, script: str, tables: Rows, schedule: Schedule) -> tuple[list[Any], int]:
        """Return the last statement's rows, and the number of jobs that all have run."""
        folder = TemporaryFolder()
        session = self.session(tables, folder, schedule=schedule, reducers=3, trace=False)
        with Replay([]).protected(), side_effects_refused(folder.path):  # a script may STORE
            results = list(session.results(script))
        return results[-1].rows if results else [], sum(len(each.runs) for each in results)

    def judge(self, answer: Any, secret: str | None, pool: WorkerPool) -> Verdict:
        if not isinstance(answer, str):
            return wrong_type(answer, "a string")
        if not answer.strip():
            return Verdict(NOT_ATTEMPTED)
        sizes = [self.tables(size, secret) for size in (SMALL, MEDIUM, LARGE)]
        cases = [self.example(), *sizes[:2], *self.tricky(MEDIUM, secret), sizes[2]]
        try:
            for tables in cases:
                for schedule in _SCHEDULES:
                    rows, jobs = self._run(answer, tables, schedule)
                    if not self._same(rows, self.expected(tables)):
                        return self._wrong(answer, tables, rows)
        except MapReduceError as error:
            return Verdict(WRONG, cause="The script cannot be run", case=str(error))
        reasons = ["Correctness: right on every input.", f"Cost: {many(jobs, 'job')}."]
        if jobs <= self.jobs:
            return Verdict(RIGHT, 1.0, reasons=reasons)
        details = [f"It runs {many(jobs, 'job')}, and par is {self.jobs}. EXPLAIN shows them."]
        return Verdict(OVER_PAR, _CORRECT, "It runs more jobs than it needs to", reasons, details)

    def _wrong(self, script: str, tables: Rows, rows: list[Any]) -> Verdict:
        large = self.tables(LARGE)
        outputs = (tables, rows), (large, self._run(script, large, Schedule())[0])
        slip = self.matching_slip(outputs, self._same)
        cause = slip or _likely_cause(rows, self.expected(tables))
        files = {name: text.splitlines() for name, text in self._texts(tables).items()}
        case = self.laid_out(tables, files, {"your rows": self.reprs(rows)})
        case = f"An input that fails:\n{case}"
        return Verdict(WRONG, 0, cause, ["Correctness: wrong on some input."], case=case)


def _likely_cause(rows: list[Any], expected: list[Any]) -> str:
    extra, lost = unmatched(rows, expected)
    if not rows:
        return "The last statement gives no rows here"
    if expected and len(rows[0]) != len(expected[0]):
        return f"A row should have {many(len(expected[0]), 'field')}"
    if not extra and not lost:
        return "The rows are right, but their order is not"
    if not extra or not lost:
        return "Some rows are missing" if lost else "Some rows should have been left out"
    return "Some rows are not the right ones"


def query_problem(**options: Any) -> Callable[[Callable[..., Any]], QueryProblem]:
    """Make a problem of a plain function from tables to the expected rows.

    >>> @query_problem(language="Pig", jobs=1, files={"days": {"city": ["oslo", "lima"]}})
    ... def cities(days):
    ...     "List each city once."
    ...     return {(day.city,) for day in days}
    >>> cities.definitions()
    "days = LOAD '$days' USING PigStorage(',') AS (city:chararray);"
    """
    return lambda function: QueryProblem(specification=function, **options)
