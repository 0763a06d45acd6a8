"""Plans, tables and their files, and the cases where the oracles are not Hive."""

import gzip
import subprocess
import sys
from pathlib import Path

import pytest

import mrlab as mr
from tests.queries.warehouses import files_in, rows
from tests.views.drawn import decoded

COMMA = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"


@pytest.mark.parametrize(
    ("sql", "jobs"),
    [
        ("SELECT * FROM people", []),
        ("SELECT * FROM people LIMIT 2", []),
        ("SELECT * FROM people WHERE id > 1", ["map only"]),
        (
            "SELECT upper(city), sum(id) + 1 FROM people WHERE age > 0 GROUP BY city HAVING "
            "count(*) > 1",
            ["group"],
        ),
        (
            "SELECT city, count(*) n FROM people GROUP BY city ORDER BY n LIMIT 1",
            ["group", "order"],
        ),
        ("SELECT name FROM people, orders WHERE id = who AND amount > 5", ["join"]),
        ("SELECT /*+ MAPJOIN(o) */ name FROM people JOIN orders o ON id = who", ["map only"]),
        (
            "SET hive.auto.convert.join=true; SELECT name, sum(amount) FROM people JOIN orders "
            "ON id = who GROUP BY name",
            ["group"],
        ),
        (
            "SELECT DISTINCT id FROM (SELECT id FROM people UNION ALL SELECT who FROM orders) t",
            ["distinct"],
        ),
    ],
)
def test_only_a_shuffle_makes_a_job(hive, sql, jobs):
    result = hive.execute(sql)
    assert [run.trace.job.name.partition(": ")[2] for run in result.runs] == jobs
    explained = hive.execute("EXPLAIN " + sql.rpartition(";")[2])
    assert (explained.runs, explained.plan.jobs) == ([], len(jobs))
    assert [row for row in explained.rows if row[1] != "shuffle"] == list(result.plan.lines())
    assert len(result.plan.graph) >= len(jobs) + 2


def test_counters_show_the_combiner_the_early_filter_and_the_narrow_rows(hive):
    def shuffled(sql):
        return hive.execute(sql).counters["Reduce input records"]

    assert shuffled("SELECT city, avg(age), stddev(id) FROM people GROUP BY city") == 4
    assert shuffled("SELECT city, collect_list(age) FROM people GROUP BY city") == 8
    assert (
        shuffled(
            "SELECT name FROM people JOIN orders ON id = who WHERE city = 'oslo' AND amount > 10"
        )
        == 3
    )
    assert shuffled("SET hive.map.aggr=false; SELECT city, avg(age) FROM people GROUP BY city") == 8
    count = "SELECT city, count(*) FROM {} GROUP BY city"
    hive.execute("CREATE TABLE narrow AS SELECT city FROM people")
    wide, narrow = (hive.execute(count.format(table)).counters for table in ("people", "narrow"))
    assert wide["Map output bytes"] == narrow["Map output bytes"] > 0


def test_fields_that_do_not_parse_are_null_and_counted(hive):
    result = hive.execute("SELECT * FROM people")
    assert result.counters.groups["Fields that did not parse"] == {
        "people: age": 2,
        "people: member": 1,
        "people: score": 1,
    }
    assert result.counters.groups["Uneven lines"] == {"people: long": 1, "people: short": 1}
    summed = hive.execute("SELECT sum(age) FROM people")
    assert summed.unparsed == 2 and "people: age: 2 fields did not parse" in str(summed)
    assert list(result.to_frame()["age"][:2]) == [36, None]


def test_by_hand_where_the_oracles_differ(hive):
    assert rows(
        hive, "SELECT 7 / 2, CAST('x' AS INT), CAST(3e10 AS INT), 2147483647 + 1L, hash('cat')"
    ) == [(3.5, None, 2**31 - 1, 2**31, 98262)]
    assert rows(hive, "SELECT DISTINCT x FROM (SELECT 0.0 x UNION ALL SELECT -0.0) t") == [(0.0,)]
    assert rows(hive, "SELECT age FROM people ORDER BY age LIMIT 1") == [(None,)]


def test_every_type_survives_a_table_and_a_restart(hive):
    hive.execute("""
        CREATE DATABASE shop; USE shop;
        CREATE TABLE all_types (a TINYINT COMMENT 'small', b SMALLINT, c BIGINT, d FLOAT, e BINARY,
            f TIMESTAMP, g ARRAY<MAP<STRING,ARRAY<INT>>>, h STRUCT<x:BOOLEAN,y:ARRAY<DATE>>);
        INSERT INTO all_types SELECT 1, -2, 3000000000, 0.1, 'ab', '2020-1-2 3:04:05.60',
            array(map('k', array(1, NULL)), NULL),
            named_struct('x', true, 'y', array(DATE '2020-01-02'));
        INSERT INTO all_types (b) VALUES (5)""")
    code = (
        "import mrlab as mr; print(mr.hive.Warehouse().execute('SELECT * FROM "
        "Shop.ALL_TYPES').rows)"
    )
    expected = [
        (
            1,
            -2,
            3000000000,
            0.1,
            b"ab",
            "2020-01-02 03:04:05.6",
            [{"k": [1, None]}, None],
            {"x": True, "y": ["2020-01-02"]},
        ),
        (None, 5, *[None] * 6),
    ]
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == f"{expected}\n"
    assert rows(hive, "DESCRIBE all_types")[::6] == [
        ("a", "tinyint", "small"),
        ("g", "array<map<string,array<int>>>", ""),
    ]
    assert rows(hive, "SHOW DATABASES") == [("default",), ("shop",)]
    assert rows(hive, "SHOW TABLES IN default LIKE 'n*'") == [("nested",), ("nothing",)]
    hive.execute("DROP DATABASE shop CASCADE")
    assert files_in("warehouse") == {} and len(rows(hive, "SHOW TABLES")) == 4


def test_partitions_are_folders_and_are_pruned(hive):
    hive.execute("""
        CREATE TABLE p (id INT) PARTITIONED BY (year INT, city STRING);
        INSERT INTO p PARTITION (year=2020, city) SELECT id, city FROM people;
        INSERT INTO p PARTITION (year=2021, city='../x=y') VALUES (8);
        INSERT OVERWRITE TABLE p PARTITION (year=2020, city) SELECT 9, 'oslo'""")
    assert [name for (name,) in rows(hive, "SHOW PARTITIONS p")] == [
        *(
            f"year=2020/city={city}"
            for city in ("__HIVE_DEFAULT_PARTITION__", "lima", "oslo", "rome")
        ),
        "year=2021/city=..%2Fx%3Dy",
    ]
    result = hive.execute("SELECT id, year FROM p WHERE (city = 'oslo' OR year > 2020) AND id > 0")
    assert (
        sorted(result.rows) == [(8, 2021), (9, 2020)] and result.counters["Map input records"] == 2
    )
    assert "2 of 5 partitions" in str(result.plan)
    bare = hive.execute("SELECT * FROM p WHERE city IS NULL")
    assert (bare.rows, bare.runs) == ([(4, 2020, None), (5, 2020, None)], [])
    assert rows(hive, "SELECT count(*) FROM p WHERE year = 1") == [(0,)]
    hive.execute(
        "INSERT OVERWRITE TABLE p PARTITION (year=2020, city='lima') SELECT id FROM nothing"
    )
    assert rows(hive, "SELECT id FROM p WHERE city = 'lima'") == []


@pytest.mark.parametrize(("chosen", "of", "files"), [(1, 4, 1), (2, 2, 2), (3, 8, 1), (2, 3, 4)])
def test_buckets_and_samples(hive, chosen, of, files):
    values = ", ".join(f"({n})" for n in range(-4, 20))
    hive.execute(
        "CREATE TABLE b (n INT) CLUSTERED BY (n) SORTED BY (n DESC) INTO 4 BUCKETS; INSERT INTO "
        f"b VALUES {values}"
    )
    assert files_in("warehouse/b")["000001_0"] == b"17\n13\n9\n5\n1\n-3\n"
    result = hive.execute(f"SELECT n FROM b TABLESAMPLE (BUCKET {chosen} OUT OF {of}) s")
    assert sorted(result.rows) == [
        (n,) for n in range(-4, 20) if (n & 0x7FFFFFFF) % of == chosen - 1
    ]
    assert len(result.runs[0].splits) == files
    by_name = rows(hive, "SELECT name FROM people TABLESAMPLE (BUCKET 2 OUT OF 2 ON name)")
    assert by_name == [
        (name,) for name in ("Bo", "Ed", "Ed", "Flo")
    ]  # the codes add up to an odd sum


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT 3000000000, 'a'", "does not fit the column n"),
        ("SELECT id, concat(name, ',') FROM people", "holds a separator"),
        ("SELECT 1, 'a\\nb'", "line break"),
        ("SELECT id, regexp_extract(name, 'o', 1) FROM people", "has no group 1"),
        ("SELECT 1", "needs 2: n, s"),
    ],
)
def test_a_failed_insert_overwrite_leaves_the_old_data(hive, sql, message):
    hive.execute(f"CREATE TABLE t (n INT, s STRING) {COMMA}; INSERT INTO t VALUES (1, 'a')")
    before = files_in("warehouse")
    with pytest.raises(mr.MapReduceError, match=message):
        hive.execute(f"INSERT OVERWRITE TABLE t {sql}")
    assert files_in("warehouse") == before
    hive.execute("INSERT OVERWRITE TABLE t SELECT n + 1, s FROM t")
    assert files_in("warehouse/t") == {"000000_0": b"2,a\n"}


def test_the_users_own_files_are_never_moved_or_deleted(hive, tmp_path):
    Path("warehouse/mine").mkdir()
    for name in "a.txt", "warehouse/b.txt", "warehouse/mine/c.txt":
        Path(name).write_text("1\n")
    Path("d.gz").write_bytes(gzip.compress(b"2\n"))
    before = files_in(tmp_path)
    hive.execute("""
        CREATE TABLE t (n INT); CREATE EXTERNAL TABLE e (n INT) LOCATION 'warehouse/mine';
        LOAD DATA INPATH 'a.txt' INTO TABLE t; LOAD DATA INPATH 'warehouse/b.txt' INTO TABLE t;
        LOAD DATA INPATH 'warehouse/mine' INTO TABLE t;
        LOAD DATA LOCAL INPATH 'd.gz' INTO TABLE t; LOAD DATA LOCAL INPATH '*.gz' INTO TABLE t""")
    assert rows(hive, "SELECT n, count(*) FROM t GROUP BY n") == [(1, 3), (2, 2)]
    for sql, message in [
        ("INSERT OVERWRITE TABLE e SELECT 1", "your own file"),
        ("LOAD DATA LOCAL INPATH 'a.txt' OVERWRITE INTO TABLE people", "your own file"),
        ("CREATE TABLE mine (n INT)", "is there already"),
        (
            "CREATE EXTERNAL TABLE inside (n INT) LOCATION 'warehouse/t'; DROP TABLE t",
            "Drop inside first",
        ),
    ]:
        with pytest.raises(mr.MapReduceError, match=message):
            hive.execute(sql)
    hive.execute(
        "DROP TABLE inside; DROP TABLE t; DROP TABLE e; DROP TABLE people; DROP TABLE IF EXISTS t"
    )
    assert files_in(tmp_path) == before


def test_load_moves_inside_the_simulated_hdfs_and_the_warehouse(hive):
    cluster = mr.Cluster(faults="fail map 0")
    cluster.hdfs.pipe({"/a": b"1\n", "/b": b"2\n", "/e/c": b"3\n"})
    hive = mr.hive.Warehouse(backend=cluster)
    hive.execute("""
        CREATE TABLE t (n INT); CREATE TABLE u (n INT); CREATE EXTERNAL TABLE e (n INT) LOCATION 'hdfs:///e';
        LOAD DATA INPATH '/a' INTO TABLE t; LOAD DATA INPATH 'hdfs:///b' OVERWRITE INTO TABLE u;
        LOAD DATA INPATH 'warehouse/u/b' INTO TABLE t""")
    assert cluster.hdfs.find("/") == ["/e/c"] and rows(hive, "SELECT * FROM u") == []
    result = hive.execute("SELECT sum(n) FROM (SELECT * FROM t UNION ALL SELECT * FROM e) x")
    assert (result.rows, result.counters["Failed map tasks"]) == ([(6,)], 1)


def test_files_as_people_save_them(hive):
    Path("t.CSV").write_bytes("Name;N\r\n\r\nMalmö;1\r\n".encode("cp1252"))
    create = """CREATE TABLE {0} (name STRING, n INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY ';'
        TBLPROPERTIES ('skip.header.line.count'='1'{1});
        LOAD DATA LOCAL INPATH 't.CSV' INTO TABLE {0};"""
    with pytest.raises(mr.InputError, match=r"line 3.*serialization\.encoding"):
        hive.execute(create.format("t", "") + "SELECT * FROM t")
    hive.execute(
        create.format("u", ", 'serialization.encoding'='cp1252'") + "INSERT INTO u VALUES ('é', 2)"
    )
    assert sorted(rows(hive, "SELECT * FROM u")) == [("Malmö", 1), ("é", 2)]


def test_text_stays_text(hive):
    nasty = "'); import os; os.remove('x') # {0} %s <b> ;--"
    quoted = nasty.replace("'", "\\'")
    result = hive.execute(f"CREATE TABLE t AS SELECT '{quoted}' AS `a'); --`; SELECT * FROM t")
    assert (result.rows, result.columns) == ([(nasty,)], ["a'); --"])
    assert "<b> " not in decoded(result.show().picture())
    with pytest.raises(mr.InputError, match="does not exist"):
        hive.execute(
            "LOAD DATA INPATH '$path' INTO TABLE t", {"path": "x' INTO TABLE t; DROP TABLE t; --"}
        )


def test_a_slip_in_a_later_statement_keeps_the_first_from_running(hive):
    with pytest.raises(mr.QueryError) as caught:
        hive.execute("DROP TABLE people; -- it's fine;\nSELECT id\n  FORM people")
    assert (caught.value.line, caught.value.column) == (3, 3)
    assert str(caught.value).endswith("Did you mean 'FROM'?\n    FORM people\n    ^")
    assert len(rows(hive, "SELECT * FROM people")) == 8


REFUSALS = """
SELECT ^nmae FROM people | Did you mean 'name'
SELECT * FROM ^peple | Did you mean 'people'
SELECT * FROM ^shop.people | no database shop
SELECT ^p.id FROM people | no table or struct p
SELECT ^id FROM people JOIN nothing ON true | people.id or nothing.id
SELECT ^name, count(*) FROM people GROUP BY city | name is not in GROUP BY
SELECT ^* FROM people GROUP BY id | name is not in GROUP BY
SELECT DISTINCT city FROM people ORDER BY ^id | not in SELECT DISTINCT
SELECT id FROM people WHERE ^sum(id) > 1 | Use HAVING
SELECT max(^sum(id)) FROM people | cannot be used in the argument of max
SELECT id FROM people WHERE ^age | a condition is needed
SELECT ^member + 1 FROM people | a number is needed
SELECT ^uper(name) FROM people | Did you mean 'upper'
SELECT ^substr(name) FROM people | takes 2 to 3 arguments
SELECT ^split(name, '(') FROM people | not a valid regular expression
SELECT ^pair.m FROM nested | no field m
SELECT id FROM nested GROUP BY ^counts | holds a map
SELECT id FROM people ORDER BY ^2 | from 1 to 1
SELECT id FROM people LIMIT -^1 | whole number
SELECT id FROM people ^WHER id > 1 | Did you mean 'WHERE'
SELECT id FROM people ^GRUOP BY id | Did you mean 'GROUP'
^SELCT 1 | Did you mean 'SELECT'
SELECT ^'open | never closed
SELECT 1 FROM people ^SELECT 2 | semicolon
SELECT ^count(*) FILTER (WHERE id > 1) FROM people | not supported
SELECT * FROM people ^NATURAL JOIN nothing | Write ON
SELECT * FROM people LEFT ^ANTI JOIN nothing ON true | LEFT SEMI
SELECT * FROM people JOIN ^people ON true | Two tables are named people
SELECT 1, 2 UNION ALL SELECT ^1 | has 2 columns
SELECT 1 UNION ALL SELECT ^array(1) | cannot be combined with int
SELECT * FROM people TABLESAMPLE (10 ^PERCENT) | BUCKET 1 OUT OF 10
SELECT * FROM people TABLESAMPLE (BUCKET ^1 OUT OF 2) | Name a column
SELECT * FROM people TABLESAMPLE (BUCKET ^3 OUT OF 2 ON id) | from 1 to 2
SELECT * FROM people LATERAL VIEW ^explode(name) t AS c | Make one with split
CREATE TABLE t (a ^INTT) | Did you mean 'INT'
CREATE TABLE t (^a INT NOT NULL) | Constraints
CREATE TABLE t (a INT, ^b) | a name and a type
CREATE TABLE t (^a INT) PARTITIONED BY (a INT) | Two columns are named a
CREATE TABLE t (a INT) ROW FORMAT ^DELIMTED FIELDS TERMINATED BY ',' | Did you mean 'DELIMITED'
CREATE TABLE t (a INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY ^'::' | one character
CREATE TABLE t (a INT) TBLPROPERTIES (^'transactional'='true') | not supported
CREATE TABLE t (a INT) CLUSTERED BY (^b) INTO 2 BUCKETS | no simple column b
CREATE TABLE ^`../t` (a INT) | cannot be a name
CREATE TABLE ^people (a INT) | IF NOT EXISTS
INSERT INTO people PARTITION (^day='x') SELECT 1 | no partition column day
INSERT INTO nothing (^idd) VALUES (1) | Did you mean 'id'
DROP DATABASE ^default | cannot be dropped
^UPDATE people SET id = 1 | INSERT OVERWRITE
^SHOW TABELS | SHOW TABLES
^SET mapred.reduce.tasks=many | whole number
LOAD DATA INPATH ^'$nothing' INTO TABLE people | no variable nothing
"""


@pytest.mark.parametrize("case", REFUSALS.strip().split("\n"))
def test_a_refusal_has_its_place_and_advice(hive, case):
    sql, words = case.split(" | ")
    with pytest.raises(mr.QueryError) as caught:
        hive.execute("USE default;\n" + sql.replace("^", ""))
    assert words in str(caught.value)
    assert (caught.value.line, caught.value.column) == (2, sql.index("^") + 1), caught.value
    assert len(rows(hive, "SHOW TABLES")) == 4


def test_endless_nesting_is_refused(hive):
    with pytest.raises(mr.QueryError, match="nested too deeply"):
        hive.execute("SELECT " + "(" * 2000 + "1" + ")" * 2000)
