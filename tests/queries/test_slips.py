"""What learners get wrong, and what must never pass unseen."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import mrlab as mr
from tests.queries.test_pig import dumped


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("INSERT INTO p PARTITION (m, y) SELECT 1, 12, 2020", "in the table's order: y, m"),
        ("INSERT OVERWRITE INTO TABLE p SELECT 1, 2, 3", "column 1: Write INSERT INTO table"),
        ("INSERT p SELECT 1, 2, 3", "Write INSERT INTO table"),
        ("SELECT id FROM p LIMIT 2 WHERE id > 3", "column 26: WHERE must come before LIMIT"),
        ("SELECT id FROM p HAVING id > 1 GROUP BY id", "GROUP BY must come before HAVING"),
        ("SELECT id, FROM p", "column 10: Something is missing"),
        ("SELECT id BETWEEN 1 3 FROM p", "needs AND"),
        ("SELECT id IN () FROM p", "at least one"),
        ("LOAD DATA LOCAL 'e.txt' INTO TABLE p", "INPATH"),
        ("LOAD DATA LOCAL INPATH INTO TABLE p", "INPATH needs a path"),
        ("SELECT /*+ MAPJOIN(p x */ id FROM p", "The only hint"),
        ("SELECT id, explode(array(1)) FROM p", "LATERAL VIEW"),
        ('SELECT id FROM p ORDER BY "id"', "this is text"),
        ("SELECT id FROM p WHERE id = '${hiveconf:who}'", "no variable who"),
    ],
)
def test_hive_refuses(hive, sql, message):
    hive.execute("CREATE TABLE p (id INT) PARTITIONED BY (y INT, m INT)")
    with pytest.raises(mr.QueryError, match=message):
        hive.execute(sql)


def test_a_variable_is_only_ever_a_value(hive, pig):
    variables = {"who": "x' OR 'a'='a", "n": -2}
    sql = "SET m=5; SELECT '${hivevar:who}!', ${who}, ${n} * ${hiveconf:m}, '$n $${n}', '$$5'"
    assert hive.execute(sql, variables).rows == [
        ("x' OR 'a'='a!", "x' OR 'a'='a", -10, "$n ${n}", "$5")
    ]
    script = "a = FILTER people BY id + $n == 0; b = FOREACH a GENERATE name, '$who'; DUMP b;"
    assert pig.execute(script, variables).rows == [("Bo", "x' OR 'a'='a")]


def test_values_that_are_lost_in_a_conversion_are_counted(hive, pig):
    hive.execute("CREATE TABLE t (s STRING); INSERT INTO t VALUES ('a'), ('1'), ('b')")
    hive.execute("CREATE TABLE n (n INT)")
    assert hive.execute("INSERT INTO n SELECT s FROM t").unparsed == 2
    assert hive.execute("INSERT INTO n VALUES ('x')").unparsed == 1
    assert pig.execute("a = FOREACH people GENERATE (int) name; DUMP a;").unparsed == 3
    cut = pig.execute("a = FOREACH people GENERATE FLATTEN(STRSPLIT(name)) AS w; DUMP a;")
    assert "1 line had more fields than AS names" in cut.warnings[0]


def test_overwrite_replaces_only_what_the_warehouse_wrote(hive):
    Path("ext").mkdir()
    Path("x.txt").write_text("1\n")
    hive.execute("CREATE EXTERNAL TABLE x (n INT) LOCATION 'ext'")
    for _ in range(2):
        hive.execute("LOAD DATA LOCAL INPATH 'x.txt' OVERWRITE INTO TABLE x")
    hive.execute("INSERT OVERWRITE TABLE x SELECT 2")
    Path("ext/000000_0").write_text("from a real cluster\n")
    with pytest.raises(mr.OutputError, match="your own file"):
        hive.execute("INSERT OVERWRITE TABLE x SELECT 3")


def test_a_loaded_file_never_takes_a_name_that_some_disks_cannot_tell_apart(hive):
    hive.execute("CREATE TABLE t (n INT)")
    for name in "Data.txt", "data.txt":
        Path(name).write_text("1\n")
        hive.execute(f"LOAD DATA LOCAL INPATH '{name}' INTO TABLE t")
    assert {path.name for path in Path("warehouse/t").iterdir()} == {"Data.txt", "data_copy_1.txt"}


def test_rows_are_printed_in_utf8_whatever_the_locale(tmp_path):
    command = [sys.executable, "-m", "mrlab", "hive", "-e", "SELECT 'Łódź'"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert subprocess.check_output(command, cwd=tmp_path, env=environment) == "Łódź\n".encode()


def test_odd_but_right_hive(hive):
    sql = (
        "SELECT array(1, 2)[0], hour('12:13:14'), minute(TIMESTAMP '2020-01-01 01:02:03'), "
        "size(NULL)"
    )
    assert hive.execute(sql).rows == [(1, 12, 2, -1)]


@pytest.mark.parametrize(
    ("operator", "message"),
    [
        ("LOAD 'people' AS (a:string)", "string is not a type. Pig's type for text is chararray"),
        ("FILTER people BY people.id > 1", "Write id alone"),
        ("FILTER people BY id <> 1", "write == or !="),
        ("FOREACH joined GENERATE people.name", "write people::name"),
        ("FOREACH grouped GENERATE SUM(people.age * 2)", "Compute with the field before GROUP"),
        ("FOREACH people GENERATE id AS a, name AS a", "Two fields are named a"),
        ("GROUP people BY id, age", r"BY \(first, second\)"),
    ],
)
def test_pig_refuses(pig, operator, message):
    pig.execute("joined = JOIN people BY id, orders BY id; grouped = GROUP people ALL;")
    with pytest.raises(mr.QueryError, match=message):
        dumped(pig, operator)


def test_odd_but_right_pig(pig):
    split = "SPLIT people INTO old IF age > 30, others OTHERWISE;"
    assert dumped(pig, "FOREACH others GENERATE STRSPLIT('a b c', ' ', 2), name", split) == [
        (("a", "b c"), "Cy")
    ]
    assert ("3", None, None, None) in dumped(pig, "JOIN raw BY $0 LEFT, people BY id")


def test_an_error_at_run_time_names_its_statement(pig):
    with pytest.raises(mr.InputError, match=r"^Line 3: Input path does not exist"):
        pig.execute("a = LOAD 'nope';\n\nDUMP a;")
