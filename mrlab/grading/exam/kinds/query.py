"""How many jobs does a query need?"""

import tempfile
from random import Random
from typing import TYPE_CHECKING

import mrlab as mr
from mrlab.grading.exam.question import Block, Code, Question, Room, Table

if TYPE_CHECKING:
    from mrlab.relational.plan import QueryPlan

# The first table has the columns id, tag and amount. The second has id and kind.
_NAMES = "first", "second", "id", "tag", "amount", "kind"
_THEMES = (
    ("sales", "shops", "shop", "item", "price", "city"),
    ("loans", "books", "book", "reader", "days", "genre"),
    ("plays", "songs", "song", "fan", "secs", "band"),
    ("trips", "bikes", "bike", "rider", "km", "model"),
    ("marks", "pupils", "pupil", "subject", "score", "school"),
)
_JOIN = "FROM {first} a JOIN {second} b ON a.{id} = b.{id}"
_NO_SHUFFLE = "SELECT {tag}, {amount} * 2 AS n\nFROM {first} WHERE {amount} > {least}"
_JOINS = (
    "SELECT {hint}b.{kind}, a.{amount} AS n\n" + _JOIN + "\nWHERE a.{amount} > {least}",
    "SELECT {hint}b.{kind}, sum(a.{amount}) AS n\n" + _JOIN + "\nGROUP BY b.{kind}",
)
_GROUPS = (
    "SELECT {tag}, max({amount}) AS n FROM {first}\nGROUP BY {tag} HAVING count(*) > {least}",
    "SELECT total, count(*) AS n\nFROM (SELECT {tag}, sum({amount}) AS total\n"
    "      FROM {first} GROUP BY {tag}) t\nGROUP BY total",
)


def ask(rng: Random) -> Question:
    names = dict(zip(_NAMES, rng.choice(_THEMES), strict=True))
    tables = (
        "CREATE TABLE {first} ({id} STRING, {tag} STRING, {amount} INT);\n"
        "CREATE TABLE {second} ({id} STRING, {kind} STRING);"
    ).format(**names)
    queries = _queries(rng, names)
    with tempfile.TemporaryDirectory() as folder:
        warehouse = mr.hive.Warehouse(folder)
        warehouse.execute(tables)
        plans = [warehouse.execute(f"EXPLAIN {query}").plan for query in queries]
    given: list[Block] = [
        "Hive has these two tables.",
        Code(tables),
        "How many MapReduce jobs does each query need? A job has at most one shuffle, and each "
        "grouping, join and sort needs a shuffle of its own. The exception is a join with a "
        "`MAPJOIN(b)` hint, which copies the table `b` to the mappers of the job that reads `a`, "
        "and joins there. All other work, including a `LIMIT` after a sort, is done inside a "
        "neighbouring job. A query without any shuffle runs as one map-only job.",
    ]
    spaces = [Table(["Query", "Jobs"], [[Code(query), Room()] for query in queries])]
    rows = [(Code(q), plan.jobs, _jobs(plan)) for q, plan in zip(queries, plans, strict=True)]
    solution: list[Block] = [
        Table(["Query", "Jobs", "The plan"], rows),
        "Give 1 point for each query.",
    ]
    answers = [plan.jobs for plan in plans]
    return Question("How many jobs does a query need?", len(rows), given, spaces, solution, answers)


def _jobs(plan: "QueryPlan") -> str:
    """Name each job of a plan, with the reason for its shuffle, and explain a map-side join."""
    lines = []
    for job, phase, does in plan.lines():
        if job:
            lines.append(job.capitalize())
        if phase == "shuffle":
            lines[-1] += f", {does}"
    if any(phase == "cache" for _, phase, _ in plan.lines()):
        lines.append("The join runs in the mappers, so it needs no shuffle")
    return "\n".join(f"{line}." for line in lines)


def _queries(rng: Random, names: dict[str, str]) -> list[str]:
    """Draw five queries. One needs no shuffle, one of two joins has a hint, and two are sorted."""
    hints = rng.sample(["", "/*+ MAPJOIN(b) */ "], 2)
    endings = rng.sample(["", "", "\nORDER BY n", "\nORDER BY n DESC LIMIT {least}"], 4)
    templates = [join.replace("{hint}", hint) for join, hint in zip(_JOINS, hints, strict=True)]
    templates = [each + end for each, end in zip([*templates, *_GROUPS], endings, strict=True)]
    shuffled = rng.sample([*templates, _NO_SHUFFLE], 5)
    return [template.format(**names, least=rng.randint(2, 9)) for template in shuffled]
