"""A query that is ten times as long should take about ten times as long to answer and show.

python -m benchmarks.query_growth [case ...]
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import mrlab as mr

TARGET = 15  # which leaves room for noise above 10


class Case(NamedTuple):
    """This is a script over a file of lines, in which Hive's table and Pig's relation are `t`."""

    language: str
    script: str
    lines: Iterable[object] = range(20)
    width: int = 1  # the columns are x, and then c1, c2 and so on
    type: str = "int"


def each(n: int, template: str, between: str) -> str:
    """Join n copies of a template, in which `{i}` counts from 1 and `{h}` from 0."""
    return between.join(template.format(i=i, h=i - 1) for i in range(1, n + 1))


def where(condition: str, lines: Iterable[object] = range(20), type: str = "int") -> Case:
    return Case("Hive", f"SELECT x FROM t WHERE {condition}", lines, type=type)


def with_chain(n: int, query: str, start: str = "") -> Case:
    clauses = each(n, f"w{{i}} AS ({query})", ", ")
    return Case("Hive", f"{start} WITH w0 AS (SELECT x FROM t), {clauses} SELECT x FROM w{n}")


def pig_chain(n: int, statements: str, end: str = "DUMP") -> Case:
    return Case("Pig", f"r0 = FOREACH t GENERATE x; {each(n, statements, ' ')} {end} r{n};")


def pig_value(expression: str) -> Case:
    return Case("Pig", f"r = FOREACH t GENERATE {expression}; DUMP r;")


def wide(language: str, n: int, script: str) -> Case:
    columns = each(n, "c{i}", ", ")
    sums = each(n, "sum(c{i})" if language == "Hive" else "SUM(t.c{i})", ", ")
    lines = [",".join("1" * (n + 1))] * 5
    return Case(language, script.format(columns=columns, sums=sums), lines, n + 1)


_SELF_JOIN = "SELECT a.x FROM w{h} a JOIN w{h} b ON a.x = b.x WHERE a.x > -{i} AND b.x < 99"
_HALVES = "SELECT x FROM w{h} WHERE x < 9 UNION ALL SELECT x FROM w{h} WHERE x >= 9"
_PIG_SELF_JOIN = (
    "c{i} = FILTER r{h} BY x >= 0; j{i} = JOIN r{h} BY $0, c{i} BY $0; "
    "r{i} = FOREACH j{i} GENERATE $0 AS x;"
)
_PIG_HALVES = "SPLIT r{h} INTO a{i} IF x < 9, b{i} OTHERWISE; r{i} = UNION a{i}, b{i};"

# For each name: the smaller n, and the case of any n.
CASES: dict[str, tuple[int, Callable[[int], Case]]] = {
    "like": (10_000, lambda n: where("x LIKE '%a%a%a%a%a%a%b'", ["a" * n] * 20, "string")),
    "in": (200, lambda n: where(f"x IN ({each(n, '-{i}', ', ')})", range(20_000))),
    "not-in": (200, lambda n: where(f"x NOT IN ({each(n, '{i}, {i}.5', ', ')}, '7', NULL)")),
    "or": (300, lambda n: where(each(n, "x = -{i}", " OR "))),
    "and": (300, lambda n: where(each(n, "x > -{i}", " AND "))),
    "plus": (300, lambda n: where(each(n, "x", " + ") + " > 0")),
    "concat": (300, lambda n: where(each(n, "x", " || ") + " = ''")),
    "when": (300, lambda n: where(f"CASE x {each(n, 'WHEN -{i} THEN true', ' ')} END")),
    "union": (50, lambda n: Case("Hive", each(n, "SELECT x + {i} FROM t", " UNION ALL "))),
    "with-explained": (50, lambda n: with_chain(n, _SELF_JOIN, "EXPLAIN")),
    "with-joined": (20, lambda n: with_chain(n, _SELF_JOIN)),
    "with-united": (30, lambda n: with_chain(n, _HALVES)),
    "with-projected": (100, lambda n: with_chain(n, "SELECT x + x - x AS x FROM w{h}")),
    "with-filtered": (100, lambda n: with_chain(n, "SELECT x FROM w{h} WHERE x > -{i}")),
    "wide": (300, lambda n: wide("Hive", n, "SELECT {columns} FROM t ORDER BY {columns}")),
    "wide-grouped": (300, lambda n: wide("Hive", n, "SELECT {sums} FROM t GROUP BY {columns}")),
    "pig-in": (300, lambda n: pig_value(f"(x IN ({each(n, '{i}', ', ')}) ? 1 : 0)")),
    "pig-or": (300, lambda n: pig_value(each(n, "x == -{i}", " OR "))),
    "pig-plus": (300, lambda n: pig_value(each(n, "x", " + "))),
    "pig-choice": (300, lambda n: pig_value(each(n, "x == -{i} ? {i} :", " ") + " 0")),
    "pig-joined": (20, lambda n: pig_chain(n, _PIG_SELF_JOIN)),
    "pig-illustrated": (10, lambda n: pig_chain(n, _PIG_SELF_JOIN, "ILLUSTRATE")),
    "pig-split": (30, lambda n: pig_chain(n, _PIG_HALVES)),
    "pig-projected": (100, lambda n: pig_chain(n, "r{i} = FOREACH r{h} GENERATE $0 + $0 - $0;")),
    "pig-wide": (300, lambda n: wide("Pig", n, "r = FOREACH t GENERATE {columns}; DUMP r;")),
    "pig-wide-grouped": (
        300,
        lambda n: wide("Pig", n, "g = GROUP t ALL; r = FOREACH g GENERATE {sums}; DUMP r;"),
    ),
}


def prepared(case: Case, folder: Path) -> mr.hive.Warehouse | mr.pig.Grunt:
    """Write the case's lines, and give a warehouse or a shell that knows them as `t`."""
    path = folder / "t.txt"
    path.write_text("".join(f"{line}\n" for line in case.lines), encoding="utf-8")
    names = ["x", *(f"c{i}" for i in range(1, case.width))]
    session: mr.hive.Warehouse | mr.pig.Grunt
    if case.language == "Pig":
        session = mr.pig.Grunt()
        schema = ", ".join(f"{name}:{case.type}" for name in names)
        script = f"t = LOAD '$path' USING PigStorage(',') AS ({schema});"
    else:
        session = mr.hive.Warehouse(folder / "warehouse")
        schema = ", ".join(f"{name} {case.type}" for name in names)
        script = (
            f"CREATE EXTERNAL TABLE t ({schema}) "
            "ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '$path'"
        )
    session.execute(script, {"path": path.as_posix()})
    return session


def seconds(case: Case) -> float:
    """Measure the processor time to run the script, and to make its text and its widget's model."""
    with tempfile.TemporaryDirectory() as folder:
        session = prepared(case, Path(folder))
        start = time.process_time()
        view = session.execute(case.script).show()
        view.model()
        repr(view)
        return time.process_time() - start


if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(CASES):
        sys.exit(f"{__doc__}\nThe cases are {', '.join(CASES)}.")
    for name in sys.argv[1:] or CASES:
        size, case_of = CASES[name]
        seconds(case_of(2))  # for the imports
        small, large = seconds(case_of(size)), seconds(case_of(10 * size))
        print(
            f"{name}: {large / small:.1f} times as long (target {TARGET}), "
            f"{small:.2f} s at n = {size:,} and {large:.2f} s at {10 * size:,}",
            flush=True,
        )
