"""What the recordings of Hive cannot show: Pig's functions, randomness and the current time."""

import re
from datetime import UTC, date, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mrlab as mr
from mrlab.hive import functions as of_hive
from mrlab.hive.functions import calendars, date_patterns
from mrlab.hive.functions.generators import GENERATORS
from mrlab.pig import functions as of_pig
from mrlab.relational.casts import as_text
from mrlab.relational.functions.java_regex import compiled
from tests.manual import ROOT

MARCH = "ToDate('2021-03-04T10:11:12.345+01:00')"


def value_of(pig, expression):
    [(value,)] = pig.execute(f"r = FOREACH one GENERATE {expression}; DUMP r;").rows
    return as_text(value) if isinstance(value, datetime) else value


@pytest.fixture
def one(pig):
    Path("one").write_text("a😀b\t2021-03-04\t1.5\n")
    pig.execute("one = LOAD 'one' AS (s:chararray, day, f:float);")
    return pig


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("ToDate(day)", "2021-03-04T00:00:00.000Z"),
        ("ToDate(1000L)", "1970-01-01T00:00:01.000Z"),
        ("ToDate('3/4/99 1:05 pm', 'M/d/yy h:mm a')", "1999-03-04T13:05:00.000Z"),
        ("ToDate('20210304', 'YYYYMMdd', 'Asia/Tokyo')", "2021-03-04T00:00:00.000+09:00"),
        ("ToDate('4/Oct/2000:23 -0700', 'dd/MMM/yyyy:HH Z')", "2000-10-05T06:00:00.000Z"),
        (f"ToString({MARCH}, 'EEE d MMMM yy, H:mm S ZZ')", "Thu 4 March 21, 10:11 3 +01:00"),
        (f"(GetHour({MARCH}), GetWeek({MARCH}), GetMilliSecond({MARCH}))", (10, 9, 345)),
        (f"(ToUnixTime({MARCH}), ToMilliSeconds({MARCH}))", (1614849072, 1614849072345)),
        ("AddDuration(ToDate('2021-01-31'), 'P1MT1.5S')", "2021-02-28T00:00:01.500Z"),
        ("SubtractDuration(ToDate('2020-02-29'), 'P1Y1W')", "2019-02-21T00:00:00.000Z"),
        (f"(DaysBetween(ToDate('2021-03-02'), {MARCH}), HoursBetween({MARCH}, day))", (-2, 9)),
        ("MonthsBetween(ToDate('2021-02-28'), ToDate('2021-01-31'))", 1),
        ("YearsBetween(ToDate('2001-03-05'), ToDate(day))", -19),
        ("(SIZE(s), INDEXOF(s, 'b'), SUBSTRING(s, 1, 3), INDEXOF(s, 'a', -1))", (4, 3, "😀", 0)),
        ("(UCFIRST('tea'), LCFIRST('TEA'), EqualsIgnoreCase('a', 'A'))", ("Tea", "tEA", True)),
        ("SPRINTF('%5.2f|%-3s|%03d', f, 'a', 7)", " 1.50|a  |007"),
        ("REGEX_EXTRACT_ALL('tea 42 x', '([a-z]+) ([0-9]+)')", None),
        ("STRSPLITTOBAG('a,b,,', ',', -1)", [("a",), ("b",), ("",), ("",)]),
        ("(ROUND(0.49999999999999994), ROUND(1e30), ROUND_TO(2.5, 0, 4))", (0, 2**63 - 1, 3.0)),
        ("TOMAP('a', 1, 'b', 2)", {"a": 1, "b": 2}),
        ("VALUESET(TOMAP('a', 1, 'b', 1))", [(1,)]),
        ("KEYSET(TOMAP(TOBAG(('a', 1))))", [("a",)]),
        ("SUBTRACT(TOBAG(1, 1, 2), TOBAG(2, 3))", [(1,)]),
        ("BagToTuple(DIFF(TOBAG(1, 2), TOBAG(2, 3)))", (1, 3)),
    ],
)
def test_a_function_of_pig(one, expression, value):
    assert value_of(one, expression) == value


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("ToDate('2021-02-30', 'yyyy-MM-dd')", "cannot read '2021-02-30' as 'yyyy-MM-dd'"),
        ("ToDate('2021-03-04 10', 'yyyy-MM-dd')", "cannot read"),
        ("ToDate('13', 'hh')", "cannot read"),
        ("ToDate(s)", "cannot read 'a😀b' as ISO 8601"),
        ("ToDate(s, 'yyyy-MM-ddTHH')", "the letter T"),
        ("ToDate(s, 'yyyy', 'Mars')", "no time zone 'Mars'"),
        ("AddDuration(ToDate(day), '1 day')", "not a duration"),
        ("REPLACE(s, '[a', '')", "never closed"),
        ("SPRINTF('%d', s)", "%d cannot write"),
    ],
)
def test_pig_refuses(one, expression, message):
    with pytest.raises(mr.MapReduceError, match=message):
        value_of(one, expression)


@given(st.dates(date(1582, 10, 15)))
def test_the_calendar_is_pythons_since_the_gregorian_reform(day):
    moment = calendars.midnight(day.year, day.month, day.day)
    assert moment == (day - date(1970, 1, 1)).days * calendars.DAY
    assert calendars.date_text(moment) == day.isoformat()
    assert calendars.weekday_at(moment) == day.isoweekday()


@given(st.integers(-6 * 10**13, 2 * 10**14))
def test_a_moment_is_read_as_it_was_written(moment):
    pattern = "EEE, d MMM yyyy hh:mm:ss.SSS a Z"
    text = date_patterns.format_moment(moment, pattern)
    assert date_patterns.parse_moment(text, pattern) == moment


@given(st.text(r"ab\[]()^$.*+?{}|&-1,:ipQE<>=!", max_size=9))
def test_any_pattern_is_compiled_or_refused_by_name(pattern):
    try:
        assert compiled(pattern).groups <= pattern.count("(")
    except mr.QueryError as error:
        assert repr(pattern) in str(error)


def test_the_current_time_is_the_same_in_a_whole_statement(hive):
    before = datetime.now(UTC).date().isoformat()
    rows = hive.execute("SELECT current_date, current_timestamp, current_timestamp() FROM people")
    [(day, first, second)] = set(rows.rows)
    assert before <= day <= datetime.now(UTC).date().isoformat()
    assert first == second and first.startswith(day)


@pytest.fixture
def numbers(tmp_path, monkeypatch):
    """This runs a query on the numbers below 400, in a warehouse with the given options."""
    monkeypatch.chdir(tmp_path)
    Path("n").mkdir()
    Path("n/rows").write_text("".join(f"{x}\n" for x in range(400)))
    mr.hive.Warehouse("w").execute("CREATE EXTERNAL TABLE n (x INT) LOCATION 'n'")
    return lambda sql, **options: mr.hive.Warehouse("w", splits=4, **options).execute(sql)


DRAWS = "SELECT x, rand(), rand() FROM n"


def test_each_row_call_and_task_draws_its_own_number(numbers):
    drawn = [number for row in numbers(DRAWS).rows for number in row[1:]]
    assert len(set(drawn)) == 800 and all(0 <= number < 1 for number in drawn)


def test_a_retried_task_draws_the_same_numbers(numbers):
    retried = numbers(DRAWS, backend=mr.Cluster(faults="fail map 1"))
    assert retried.counters["Failed map tasks"] == 1
    assert retried.rows == numbers(DRAWS).rows


@pytest.mark.slow
def test_workers_draw_the_same_numbers(numbers):
    sql = r"SELECT rand(), from_unixtime(x), split(x, '\\p{Digit}'), md5(x), round(x / 3) FROM n"
    assert numbers(sql, workers=2).rows == numbers(sql).rows


def test_all_readers_of_a_sample_see_the_same_rows(numbers):
    sample = "WITH s AS (SELECT x FROM n WHERE rand() < 0.5)"
    rows = numbers(f"{sample} SELECT a.x, b.x FROM s a FULL JOIN s b ON a.x = b.x").rows
    assert 150 < len(rows) < 250 and all(a == b for a, b in rows)


def test_a_random_condition_samples_the_joined_rows_and_not_one_side(numbers):
    pairs = "SELECT a.x FROM n a JOIN n b WHERE a.x < 3 AND rand() < 0.5"
    rows = numbers(f"SELECT count(*) FROM ({pairs}) p GROUP BY x").rows
    assert len(rows) == 3 and all(150 < count < 250 for (count,) in rows)


def test_order_by_rand_shuffles_and_sorts_by_the_number_that_it_shows(numbers):
    rows = numbers("SELECT rand() r, x FROM n ORDER BY r", reducers=3).rows
    assert rows == sorted(rows) and sorted(x for _, x in rows) == list(range(400))
    assert numbers("SELECT x FROM n ORDER BY rand() LIMIT 5").rows != [(x,) for x in range(5)]


def test_a_random_condition_does_not_choose_partitions(numbers):
    numbers("CREATE TABLE p (x INT) PARTITIONED BY (y INT)")
    numbers("INSERT INTO p PARTITION (y = 1) SELECT x FROM n")
    assert 150 < len(numbers("SELECT x FROM p WHERE rand() < 0.5").rows) < 250


def test_a_random_split_in_pig_puts_each_row_on_one_side(numbers):
    pig = mr.pig.Grunt(splits=4)
    pig.execute("""
        n = LOAD 'n' AS (x:int); drawn = FOREACH n GENERATE x, RANDOM() AS r;
        SPLIT drawn INTO train IF r < 0.8, test OTHERWISE; late = FILTER test BY x >= 50;""")
    train, test, late = (pig.execute(f"DUMP {name};").rows for name in ("train", "test", "late"))
    assert sorted(x for x, _ in train + test) == list(range(400)) and 50 < len(test) < 110
    assert late == [row for row in test if row[0] >= 50]


def test_an_alias_in_a_nested_foreach_is_one_draw(numbers):
    script = "n = LOAD 'n'; d = FOREACH n { r = RANDOM(); GENERATE r, -r; }; DUMP d;"
    rows = mr.pig.Grunt().execute(script).rows
    assert len(set(rows)) == 400 and all(a == -b for a, b in rows)


def test_a_random_key_labels_its_own_group(numbers):
    rows = numbers("SELECT floor(rand() * 4) k, count(*) FROM n GROUP BY k").rows
    assert [key for key, _ in rows] == [0, 1, 2, 3] and sum(n for _, n in rows) == 400
    with pytest.raises(mr.QueryError, match="draws its own numbers"):
        numbers("SELECT floor(rand() * 4), count(*) FROM n GROUP BY floor(rand() * 4)")


def test_values_refuses_a_draw(numbers):
    with pytest.raises(mr.QueryError, match="VALUES takes constants"):
        numbers("CREATE TABLE d (r DOUBLE); INSERT INTO d VALUES (rand())")


@pytest.mark.slow
@pytest.mark.parametrize("sql", ["SELECT x FROM n WHERE rand() < 0.5", "SELECT rand(1) FROM n"])
def test_a_job_that_draws_passes_the_checker(numbers, sql, monkeypatch):
    jobs, run = [], mr.Job.run
    with monkeypatch.context() as patch:
        patch.setattr(mr.Job, "run", lambda *job, **how: jobs.append(job) or run(*job, **how))
        numbers(sql)
    assert jobs and all(mr.check(*job).ok for job in jobs)


def test_the_manual_names_every_function():
    words = set(re.findall(r"\w+", (ROOT / "docs/query-functions.md").read_text("utf-8")))
    assert {*of_hive.FUNCTIONS, *GENERATORS, *of_pig.FUNCTIONS} <= words
