"""Windows, subqueries, scripts and sorts: their rows against SQLite's, and their jobs."""

import random
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

import mrlab as mr

FRAMES = [
    "",
    "ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING",
    "ROWS BETWEEN 3 PRECEDING AND 2 PRECEDING",
    "ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING",
]
RANGES = ["", "RANGE BETWEEN 1 PRECEDING AND 2 FOLLOWING", "RANGE 2 PRECEDING"]
FRAMED = "sum(x)", "count(x)", "min(x)", "first_value(x)", "last_value(x)"
RANKS = "rank()", "dense_rank()", "percent_rank()", "cume_dist()"
PLACES = "row_number()", "ntile(4)", "lag(x, 2, id)", "lead(x)"


def windows(functions, specs):
    return f"SELECT id, {', '.join(f'{f} OVER ({s})' for f in functions for s in specs)} FROM l"


AS_IN_SQLITE = [
    windows(FRAMED, [f"PARTITION BY k ORDER BY x DESC, id {frame}" for frame in FRAMES]),
    windows(["sum(id)"], [f"ORDER BY x {way} {r}" for r in RANGES for way in ("", "DESC")]),
    windows(RANKS, ["PARTITION BY k ORDER BY x NULLS LAST", "PARTITION BY k, x", ""]),
    windows(PLACES, ["PARTITION BY k ORDER BY id DESC"]),
    "SELECT k, sum(x), rank() OVER (ORDER BY sum(x)) FROM l GROUP BY k HAVING count(*) > 2",
    "SELECT id FROM l WHERE x NOT IN (SELECT y FROM r)",
    "SELECT id FROM l WHERE x NOT IN (SELECT y FROM r WHERE y > 1)",
    "SELECT id FROM l WHERE x NOT IN (SELECT y FROM r WHERE j = k) AND id > 2",
    "SELECT id FROM l WHERE NOT (x IN (SELECT y FROM r WHERE j > k))",
    "SELECT id FROM l WHERE EXISTS (SELECT * FROM r WHERE j = k AND y < x LIMIT 1)",
    "SELECT id FROM l WHERE NOT EXISTS (SELECT j FROM r WHERE j = k GROUP BY j HAVING sum(y) > 2)",
    "SELECT id FROM l WHERE NOT EXISTS (SELECT 1 FROM r WHERE y > 9)",
    "SELECT id FROM l WHERE EXISTS (SELECT 1 FROM r WHERE x > 2) OR id = 1",
    "SELECT id, x IN (SELECT y FROM r WHERE j = k), x NOT IN (SELECT y FROM r) FROM l",
    "SELECT id, (SELECT count(*) + 1 FROM r WHERE j = k), (SELECT max(y) FROM r) FROM l",
    "SELECT id FROM l a WHERE x IN (SELECT max(x) FROM l WHERE k = a.k)",
    "SELECT k FROM l GROUP BY k HAVING max(x) IN (SELECT y FROM r WHERE j = l.k)",
    "SELECT sum(CASE WHEN x IN (SELECT y FROM r) THEN 1 ELSE 0 END) FROM l",
    "SELECT id FROM l WHERE k IN (SELECT j FROM r WHERE y IN (SELECT x FROM l WHERE id < 4))",
    "WITH w AS (SELECT DISTINCT x FROM l) SELECT x FROM w WHERE x + 1 IN (SELECT x FROM w)",
    "SELECT * FROM l LEFT JOIN (SELECT j AS k, y FROM r) t USING (k) WHERE t.k IS NULL",
    "SELECT k, x FROM l INTERSECT SELECT j, y FROM r",
    "SELECT id, t.y FROM (l LEFT JOIN r ON k = r.j) JOIN r t ON t.j = r.y",
    "SELECT k, x FROM l EXCEPT SELECT j, y FROM r",
    "SELECT id FROM l UNION SELECT j FROM r INTERSECT SELECT y FROM r",
    "SELECT id FROM l ORDER BY id DESC LIMIT 3, 4",
]


def tables(seed):
    draw = random.Random(seed)

    def pair():
        return tuple(draw.choice([None, 0, 1, 2, 3, 5]) for _ in range(2))

    return {"l": [(*pair(), id) for id in range(25)], "r": [pair() for _ in range(8)]}


COLUMNS = {"l": "k INT, x INT, id INT", "r": "j INT, y INT"}


def warehouse(seed=1, **options):
    hive = mr.hive.Warehouse("warehouse", **options)
    for name, rows in tables(seed).items():
        lines = ("\x01".join(map(str, row)).replace("None", "\\N") + "\n" for row in rows)
        Path(name).write_text("".join(lines))
        hive.execute(f"CREATE TABLE {name} ({COLUMNS[name]})")
        hive.execute(f"LOAD DATA LOCAL INPATH '{name}' INTO TABLE {name}")
    return hive


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("seed", range(3))
def test_rows_are_those_of_sqlite(seed):
    schedule = mr.Schedule(splits=seed + 1, value_order="reversed")
    hive = warehouse(seed, reducers=seed + 1, schedule=schedule, trace=False)
    with closing(sqlite3.connect(":memory:")) as sqlite:
        for name, rows in tables(seed).items():
            sqlite.execute(f"CREATE TABLE {name} ({COLUMNS[name]})")
            sqlite.executemany(f"INSERT INTO {name} VALUES ({','.join('?' * len(rows[0]))})", rows)
        for sql in AS_IN_SQLITE:
            assert Counter(hive.execute(sql).rows) == Counter(sqlite.execute(sql)), sql


OPERATORS = [
    "SELECT id, row_number() OVER w, sum(x) OVER w FROM l WINDOW w AS (PARTITION BY k ORDER BY x)",
    "SELECT id FROM l WHERE x NOT IN (SELECT y FROM r WHERE j = k)",
    "SELECT id FROM l DISTRIBUTE BY k SORT BY x DESC",
    "SELECT TRANSFORM(k, id) USING 'python twice.py' AS (k INT, id INT) FROM l",
    "FROM (FROM l SELECT k, id CLUSTER BY k) t REDUCE k, id USING 'python twice.py' AS k, id",
]


@pytest.fixture
def twice(own_folder):
    Path("twice.py").write_text("import sys\nfor line in sys.stdin: print(line * 2, end='')\n")


@pytest.mark.slow
@pytest.mark.parametrize("sql", OPERATORS)
def test_each_job_passes_the_checker(sql, twice, monkeypatch):
    submitted, run = [], mr.Job.run

    def noted(job, inputs, **options):
        submitted.append((job, inputs))
        return run(job, inputs, **options)

    with monkeypatch.context() as patch:
        patch.setattr(mr.Job, "run", noted)
        result = warehouse(reducers=2).execute(sql)
    assert len(submitted) == len(result.runs) > 0
    for job, inputs in submitted:
        report = mr.check(job, inputs)
        assert report.ok, report


@pytest.mark.slow
@pytest.mark.parametrize("where", [{"workers": 2}, {"backend": "spark"}], ids=["workers", "spark"])
def test_other_backends_give_the_same_rows(where, twice):
    if "backend" in where:
        pytest.importorskip("pyspark")
    here = warehouse(reducers=2, splits=2)
    there = mr.hive.Warehouse("warehouse", reducers=2, splits=2, **where)
    script = ";".join(OPERATORS)
    assert [each.rows for each in there.results(script)] == [e.rows for e in here.results(script)]


def test_explain_gives_a_reason_for_each_shuffle():
    sql = """SELECT k, rank() OVER (PARTITION BY k ORDER BY count(*) DESC) FROM l
        WHERE x IN (SELECT y FROM r) GROUP BY k, x CLUSTER BY k"""
    rows = warehouse().execute(f"EXPLAIN {sql}").rows
    assert [does.removeprefix("because ") for _, phase, does in rows if phase == "shuffle"] == [
        "the rows of each x, from both sides, must meet in one reducer",
        "the rows of each (k, x) must meet in one reducer",
        "a window needs the rows of each k in one reducer, sorted by count(*) descending: "
        "a secondary sort",
        "hash(k) chooses each row's reducer, and each reducer is to get its own rows in order",
    ]


def test_windows_that_sort_alike_share_a_job():
    specs = [f"PARTITION BY k ORDER BY id {frame}" for frame in FRAMES]
    assert warehouse().execute(windows(FRAMED, specs)).plan.jobs == 1


def test_ties_are_numbered_in_the_order_of_the_input():
    hive = warehouse(splits=4, reducers=2)
    rows = hive.execute("SELECT id, row_number() OVER (ORDER BY id * 0) FROM l").rows
    assert rows == [(id, id + 1) for id in range(25)]


def test_distribute_by_chooses_the_reducer_as_hive_does_and_sort_by_sorts_within_it():
    rows = warehouse(reducers=3).execute("SELECT id FROM l DISTRIBUTE BY id SORT BY id DESC").rows
    assert [id for (id,) in rows] == sorted(range(25), key=lambda id: (id % 3, -id))


def test_a_random_number_is_drawn_once_for_all_clauses():
    hive = warehouse()
    rows = hive.execute("SELECT rand() AS r FROM l GROUP BY id HAVING r < 0.5 ORDER BY r").rows
    assert len(rows) > 3 and rows == sorted(rows) and rows[-1] < (0.5,)
    ranks = hive.execute("SELECT dense_rank() OVER (ORDER BY rand() < 0.5) FROM l").rows
    assert set(ranks) == {(1,), (2,)}


def test_a_range_of_decimals_is_exact():
    order = "CAST(id / 10 AS DECIMAL(3, 1))"
    rows = warehouse().execute(f"SELECT count(*) OVER (ORDER BY {order} RANGE 1 PRECEDING) FROM l")
    assert [count for (count,) in rows] == [min(id + 1, 11) for id in range(25)]


def test_an_offset_is_counted_once_over_all_tasks():
    assert len(warehouse(splits=4).execute("SELECT * FROM l LIMIT 20, 10").rows) == 5


def test_scripts_in_one_task_each_get_all_rows(twice):
    inner = "SELECT TRANSFORM(j, y) USING 'python twice.py' AS j, y FROM r"
    outer = f"SELECT TRANSFORM(*) USING 'python twice.py' AS j, y FROM ({inner}) t"
    result = warehouse().execute(f"SELECT count(*) FROM ({outer}) u")
    assert (result.rows, result.plan.jobs) == ([(32,)], 1)


def test_a_value_from_python_is_one_argument_of_a_script():
    Path("args.py").write_text("import sys\nprint(sys.argv[1:])\n")
    sql = "SELECT TRANSFORM(j) USING 'python args.py ${word}' AS args FROM r"
    assert warehouse().execute(sql, {"word": "a' b"}).rows == [(str(["a' b"]),)]


@pytest.mark.parametrize(
    "case",
    [
        "SELECT (SELECT y FROM r) FROM l | gave several rows",
        "SELECT rank() OVER v FROM l WINDOW w AS (ORDER BY k) | no window v",
        "SELECT rank() OVER w FROM l WINDOW w AS v, v AS w | defined by itself",
        "SELECT rank() OVER (ORDER BY k) n FROM l GROUP BY k HAVING n = 1 | before window",
        "SELECT rank() OVER (ORDER BY x) FROM l GROUP BY k | x is not in GROUP BY",
        "SELECT sum(rank() OVER (ORDER BY x)) FROM l | cannot be used in the argument of sum",
        "SELECT id FROM l WHERE x IN (SELECT y FROM r WHERE j = k LIMIT 2) | cannot have LIMIT",
        "SELECT id FROM l WHERE x = (SELECT max(y) FROM r WHERE j < k) | only by =",
        "SELECT TRANSFORM(k) USING 'cat | sort' FROM l | no shell runs the command",
        "SELECT TRANSFORM(k) USING 'absent.py' FROM l | ADD FILE",
        "SELECT id FROM l JOIN r ON x IN (SELECT y FROM r) | subquery can be used",
        "SELECT TRANSFORM(k) FROM l | USING",
        "SELECT /*+ MAPJOIN(q) */ 1 FROM l JOIN r ON j = k | MAPJOIN names q",
    ],
)
def test_a_refusal_names_the_cause(case):
    sql, _, cause = case.rpartition(" | ")
    with pytest.raises(mr.MapReduceError, match=cause):
        warehouse().execute(sql)
