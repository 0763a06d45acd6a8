"""Long queries are answered, and their work grows no faster than they do."""

import json
import re
import sqlite3
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mrlab as mr
from benchmarks.query_growth import CASES, Case, each, pig_chain, pig_value, prepared, where
from mrlab.hive.functions import like

NUMBERS = [(x,) for x in range(20)]


def result_of(case, folder):
    folder.mkdir(exist_ok=True)
    return prepared(case, folder).execute(case.script)


def calls_for(case, folder):
    """How many functions, in Python or built in, are called to run a case and show it."""
    folder.mkdir()
    session, calls = prepared(case, folder), 0

    def count(frame, event, argument):
        nonlocal calls
        calls += event in ("call", "c_call")

    sys.setprofile(count)
    try:
        view = session.execute(case.script).show()
        json.dumps(view.model())
        repr(view)
    finally:
        sys.setprofile(None)
    return calls


@pytest.mark.parametrize("name", [name for name in CASES if name not in ("like", "in")])
def test_three_times_the_query_takes_about_three_times_the_calls(name, tmp_path):
    size, case_of = CASES[name]
    size = size // 3
    result_of(case_of(2), tmp_path)  # for the imports
    small, large = (calls_for(case_of(n), tmp_path / str(n)) for n in (size, 3 * size))
    assert large < 3.9 * small


def test_the_work_for_a_row_does_not_grow_with_the_constants_of_in(tmp_path):
    def calls(constants, rows):
        case = where(f"x IN ({each(constants, '-{i}', ', ')})", range(rows))
        return calls_for(case, tmp_path / f"{constants}-{rows}")

    calls(1, 1)  # for the imports
    assert calls(200, 4000) - calls(200, 2000) < 1.1 * (calls(2, 4000) - calls(2, 2000))


LONG = 1200  # more than Python's limit on recursion


@pytest.mark.parametrize(
    ("case", "rows"),
    [
        (where(each(LONG, "x = {i} + 17", " OR ")), [(18,), (19,)]),
        (where(each(LONG, "x != {i}", " AND ")), [(0,)]),
        (where(f"{each(LONG, 'x', ' + ')} = {3 * LONG}"), [(3,)]),
        (where(f"length({each(LONG, 'x', ' || ')}) = {LONG}"), NUMBERS[:10]),
        (where(f"CASE x + {LONG} - 1 {each(LONG, 'WHEN {i} THEN true', ' ')} END"), NUMBERS[:2]),
        (
            Case("Hive", "SELECT {0} + 1 FROM t GROUP BY {0}".format(each(LONG, "x", "+")), [1, 1]),
            [(LONG + 1,)],
        ),
        (Case("Hive", each(LONG, "SELECT x FROM t", " UNION "), [1]), [(1,)]),
        (pig_value(each(LONG, "x", " + ")), [(x * LONG,) for x in range(20)]),
        (pig_value(each(LONG, "x == {i}", " OR ")), [(x > 0,) for x in range(20)]),
        (pig_value(each(LONG, "x == {i} ? {i} :", " ") + " 0"), NUMBERS),
        (pig_chain(LONG, "r{i} = FOREACH r{h} GENERATE $0 + $0 - $0;"), NUMBERS),
        (pig_chain(LONG, "r{i} = FILTER r{h} BY x != {i};"), [(0,)]),
    ],
)
def test_a_long_flat_chain_is_answered(case, rows, tmp_path):
    assert result_of(case, tmp_path).rows == rows


def test_long_and_nested_expressions_reach_worker_processes(tmp_path):
    (tmp_path / "t").write_text("1\n")
    nested = "x + (" * 99 + "x" + ")" * 99
    script = f"t = LOAD '$t' AS (x:int); r = FOREACH t GENERATE {each(LONG, 'x', '+')}, {nested};"
    result = mr.pig.Grunt(workers=2).execute(script + "DUMP r;", {"t": tmp_path / "t"})
    assert result.rows == [(LONG, 100)]


@pytest.mark.parametrize("depth", [150, 3000])
@pytest.mark.parametrize("case_of", [pig_value, lambda text: where(f"{text} > 0")])
def test_what_is_really_nested_too_deeply_is_refused(case_of, depth, tmp_path):
    with pytest.raises(mr.QueryError, match="nested too deeply"):
        result_of(case_of("x + (" * depth + "x" + ")" * depth), tmp_path)


@pytest.mark.parametrize("step", ["GROUP r{h} ALL", "FOREACH r{h} GENERATE TOTUPLE($0, $0)"])
def test_a_value_that_is_nested_too_deeply_is_refused(step, tmp_path):
    with pytest.raises(mr.QueryError, match="nested too deeply"):
        result_of(pig_chain(200, f"r{{i}} = {step};"), tmp_path)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("nullif(", ", -1)"),
        ("int(", ")"),
        ("struct(", ").col1"),
        ("if(1 BETWEEN ", " AND 9, 1, 2)"),
    ],
)
def test_each_level_of_nested_calls_is_read_and_worked_out_once(before, after, tmp_path):
    cases = {n: where(f"{before * n}x{after * n} > 0") for n in (4, 12)}
    assert (5,) in result_of(cases[4], tmp_path).rows
    assert calls_for(cases[12], tmp_path / "12") < 3 * calls_for(cases[4], tmp_path / "4")


@pytest.mark.parametrize("name", ["with-joined", "pig-joined"])
def test_a_relation_that_is_used_twice_runs_once_and_is_drawn_once(name, tmp_path):
    result = result_of(CASES[name][1](25), tmp_path)
    assert (result.rows, result.plan.jobs, len(result.runs)) == (NUMBERS, 25, 25)
    drawn = re.findall(r'"label": "job (\d+):', json.dumps(result.show().model()))
    assert sorted(map(int, drawn)) == list(range(1, 26))


@pytest.mark.parametrize("name", ["with-united", "pig-split"])
def test_a_chain_of_unions_does_not_multiply_the_tasks(name, tmp_path):
    result = result_of(CASES[name][1](30), tmp_path)
    assert sorted(result.rows) == NUMBERS
    assert max(len(run.splits) for run in result.runs) <= 16


def test_a_long_chain_of_jobs_is_explained_and_saved(tmp_path):
    result = result_of(pig_chain(LONG, "r{i} = DISTINCT r{h};", "EXPLAIN"), tmp_path)
    assert f"job {LONG}: distinct" in result.save_html(tmp_path / "plan.html").read_text("utf-8")


@pytest.mark.parametrize("seed", range(3))
def test_a_limit_on_a_shared_order_takes_the_first_rows(seed, tmp_path):
    (tmp_path / "t").write_text("".join(f"{x * 7 % 50}\n" for x in range(50)))
    schedule = mr.Schedule(value_order="shuffled", seed=seed)
    grunt = mr.pig.Grunt(
        schedule=schedule, conf={"mapreduce.input.fileinputformat.split.maxsize": 40}
    )
    script = """
        t = LOAD '$t' AS (x:int); sorted = ORDER t BY x DESC PARALLEL 3; top = LIMIT sorted 2;
        low = FILTER sorted BY x < 1; both = UNION top, low; DUMP both;"""
    assert sorted(grunt.execute(script, {"t": tmp_path / "t"}).rows) == [(0,), (48,), (49,)]


_STEPS = [
    "SELECT a.x, b.y FROM {a} a JOIN {b} b ON a.x = b.y WHERE a.y > 0",
    "SELECT /*+ MAPJOIN(b) */ a.y AS x, b.x AS y FROM {a} a LEFT JOIN {b} b ON a.x = b.x",
    "SELECT a.x, b.y FROM {a} a, {b} b WHERE a.x = b.x AND b.y < 3",
    "SELECT x, y FROM {a} WHERE x IN (1, 2) UNION ALL SELECT y, x FROM {b}",
    "SELECT x, y FROM {a} UNION SELECT x, 1 FROM {b} UNION ALL SELECT y, y FROM {a}",
    "SELECT x, count(*) AS y FROM {a} GROUP BY x",
    "SELECT y AS x, x AS y FROM {a} WHERE x != 2",
    "SELECT x, y FROM {a} ORDER BY y DESC, x LIMIT 3",
]


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """A warehouse and an SQLite database with the same table."""
    script = """CREATE TABLE w0 (x INT, y INT);
        INSERT INTO w0 VALUES (1, 2), (2, 1), (3, 3), (NULL, 1), (0, NULL)"""
    hive, sqlite = mr.hive.Warehouse(tmp_path_factory.mktemp("twins")), sqlite3.connect(":memory:")
    hive.execute(script)
    sqlite.executescript(script)
    yield hive, sqlite
    sqlite.close()


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(_STEPS), st.booleans()), min_size=2, max_size=4))
def test_shared_clauses_give_the_rows_of_sqlite(twins, steps):
    clauses = [
        f"w{at + 1} AS ({step.format(a=f'w{at}', b=f'w{max(0, at - further)}')})"
        for at, (step, further) in enumerate(steps)
    ]
    query = f"WITH {', '.join(clauses)} SELECT y FROM w{len(steps)} WHERE x >= 1"
    hive, sqlite = twins
    assert sorted(hive.execute(query).rows, key=str) == sorted(sqlite.execute(query), key=str)


@pytest.mark.parametrize(
    "options", ["1, 2", "1, NULL", "NULL", "'1', 2.0, 3.5", "'a', 3", "y, 0", "y + 1, NULL, '3'"]
)
@pytest.mark.parametrize("value", ["x", "cast(x AS STRING)", "x / 2"])
def test_in_is_a_chain_of_equalities(twins, value, options):
    chain = " OR ".join(f"{value} = {option}" for option in options.split(", "))
    hive, _ = twins
    found = hive.execute(f"SELECT {value} IN ({options}), {value} NOT IN ({options}) FROM w0")
    assert found.rows == hive.execute(f"SELECT {chain}, NOT ({chain}) FROM w0").rows


@settings(max_examples=300)
@given(st.text("ab.\n", max_size=7), st.text("ab.%_", max_size=7))
def test_like_matches_as_in_sqlite(twins, text, pattern):
    assert like(text, pattern) == twins[1].execute("SELECT ? LIKE ?", (text, pattern)).fetchone()[0]


def test_like_with_many_wildcards_is_answered():
    assert not like("a" * 5000, "%a" * 50 + "%b")
    assert like("a" * 5000 + "b", "%a" * 50 + "%b")
