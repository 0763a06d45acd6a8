"""The statements around a query: what they do to files, and what they refuse."""

import gc
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import mrlab as mr
from tests.queries.warehouses import copy_of_version_1, files_in, numbers, rows, tables_of, tree_of

SERDE = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.{}'"
CSV, REGEX = SERDE.format("OpenCSVSerde"), SERDE.format("RegexSerDe")
COMMAS = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"


@pytest.fixture
def hive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    warehouse = mr.hive.Warehouse("warehouse")
    warehouse.execute("""
        CREATE TABLE t (n INT); INSERT INTO t VALUES (1), (2), (3);
        CREATE TABLE p (n INT) PARTITIONED BY (k INT); INSERT INTO p VALUES (1, 1), (2, 2)""")
    return warehouse


@pytest.mark.parametrize(
    "sql",
    [
        "TRUNCATE TABLE p",
        "ALTER TABLE p DROP PARTITION (k > 0)",
        "ALTER TABLE p RENAME TO q",
        "ALTER TABLE p PARTITION (k=2) RENAME TO PARTITION (k=3)",
        "INSERT OVERWRITE LOCAL DIRECTORY 'mine' SELECT 1",
        "INSERT OVERWRITE DIRECTORY '.' SELECT 1",
        "CREATE TABLE c LOCATION 'mine' AS SELECT 1",
        "FROM t INSERT OVERWRITE TABLE t SELECT 9 INSERT OVERWRITE DIRECTORY 'mine' SELECT n",
    ],
)
def test_a_statement_that_would_delete_your_file_changes_nothing(hive, tmp_path, sql):
    Path("mine").mkdir()
    for name in "mine/000000_0", "warehouse/p/k=2/mine":
        Path(name).write_text("7\n")
    before = tables_of(hive), tree_of(tmp_path)
    with pytest.raises(mr.OutputError, match="your own file"):
        hive.execute(sql)
    assert (tables_of(hive), tree_of(tmp_path)) == before


def test_a_managed_table_with_a_location_deletes_only_what_it_wrote(hive):
    Path("mine").mkdir()
    Path("mine/a").write_text("7\n")
    hive.execute("""
        CREATE TABLE m (n INT) LOCATION 'mine'; CREATE TABLE twin LIKE m LOCATION 'mine';
        INSERT INTO m VALUES (8); ALTER TABLE m RENAME TO o""")
    assert numbers(hive, "o") == [7, 8]
    assert "stays" in hive.execute("DROP TABLE twin; DROP TABLE o").message
    assert files_in("mine") == {"a": b"7\n"}


def test_renamed_tables_own_their_files_after_the_warehouse_moves(hive):
    hive.execute("""
        CREATE DATABASE d; ALTER TABLE p RENAME TO d.q; ALTER TABLE t RENAME TO u;
        CREATE EXTERNAL TABLE e (n INT) PARTITIONED BY (k INT); ALTER TABLE e ADD PARTITION (k=1);
        INSERT INTO e VALUES (5, 2); ALTER TABLE e RENAME TO f""")
    shutil.move("warehouse", "moved")
    moved = mr.hive.Warehouse("moved")
    assert [numbers(moved, name) for name in ("d.q", "u", "f")] == [[1, 2], [1, 2, 3], [5]]
    assert rows(moved, "SHOW PARTITIONS f") == [("k=1",), ("k=2",)]
    moved.execute("DROP DATABASE d CASCADE; DROP TABLE u")
    assert set(tree_of("moved")) == {"e", "e/k=2", "e/k=2/000000_0"}


def test_a_table_changes_between_managed_and_external(hive):
    change = "ALTER TABLE t SET TBLPROPERTIES ('EXTERNAL'='{}');"
    hive.execute(change.format("TRUE") + "DROP TABLE t; CREATE EXTERNAL TABLE t (n INT)")
    assert numbers(hive) == [1, 2, 3]
    Path("warehouse/t/mine").write_text("7\n")
    hive.execute(change.format("FALSE") + "DROP TABLE t")
    assert files_in("warehouse/t") == {"mine": b"7\n"}


def test_a_warehouse_of_version_1_takes_the_new_statements(tmp_path):
    hive = mr.hive.Warehouse(copy_of_version_1(tmp_path))
    before = tables_of(hive)
    hive.execute("ALTER TABLE numbers RENAME TO n; CREATE VIEW numbers AS SELECT * FROM n")
    after = tables_of(mr.hive.Warehouse(hive.folder))
    assert after["default"].pop("n") == before["default"]["numbers"] != []
    assert after == before


def test_a_partition_with_a_location_is_written_there_and_outlasts_its_table(hive):
    hive.execute("""
        ALTER TABLE p ADD PARTITION (k=3) LOCATION 'away';
        INSERT INTO p PARTITION (k=3) VALUES (8); INSERT OVERWRITE TABLE p VALUES (9, 3)""")
    assert numbers(hive, "p") == [1, 2, 9]
    hive.execute("ALTER TABLE p DROP PARTITION (k=3)")
    assert numbers(hive, "p") == [1, 2] and files_in("away") == {"000000_0": b"9\n"}


def test_a_temporary_table_belongs_to_one_session(hive):
    before = tree_of("warehouse")
    other = mr.hive.Warehouse("warehouse")
    other.execute("CREATE TEMPORARY TABLE t AS SELECT 9 AS n; ALTER TABLE t ADD COLUMNS (m INT)")
    assert rows(other, "SELECT * FROM t") == [(9, None)] and numbers(hive) == [1, 2, 3]
    described = {name: value for name, value, _ in rows(other, "DESCRIBE FORMATTED t")}
    assert Path(described["Location:"]).is_dir()
    del other
    gc.collect()
    assert not Path(described["Location:"]).exists() and tree_of("warehouse") == before


def test_a_view_keeps_its_database_and_its_values(hive):
    view = "CREATE VIEW v AS WITH w AS (SELECT n FROM t) SELECT n FROM w WHERE n > ${least}"
    hive.execute(view, {"least": 1})
    later = mr.hive.Warehouse("warehouse")
    later.execute("CREATE DATABASE d; USE d; CREATE TABLE t AS SELECT 9 AS n")
    sql = "WITH t AS (SELECT 8 AS n) SELECT * FROM default.v"
    assert later.execute(sql, {"least": 5}).rows == [(2,), (3,)]


def test_several_targets_share_a_subquery_and_keep_buckets_and_order(hive):
    result = hive.execute("""
        CREATE TABLE b (n INT) CLUSTERED BY (n) INTO 2 BUCKETS;
        WITH w AS (SELECT n FROM t) FROM (SELECT n, count(*) AS c FROM w GROUP BY n) g
        INSERT INTO b SELECT g.n
        INSERT OVERWRITE DIRECTORY 'out' SELECT n, c ORDER BY n DESC""")
    assert files_in("warehouse/b") == {"000000_0": b"2\n", "000001_0": b"1\n3\n"}
    assert files_in("out") == {"000000_0": b"3\x011\n2\x011\n1\x011\n"}
    assert result.plan.jobs == len(result.runs)
    assert sum("group" in job for job, _, _ in result.plan.lines()) == 1


def test_a_sequence_file_table_is_one_that_jobs_read(hive):
    hive.execute("CREATE TABLE s STORED AS SEQUENCEFILE AS SELECT n, 'é' AS e FROM t")
    pairs = mr.Job(reducers=0).run(mr.SequenceInput("warehouse/s")).output
    assert list(pairs) == [(b"", f"{n}\x01é") for n in (1, 2, 3)]


@pytest.mark.parametrize("clause", [f"{COMMAS} ESCAPED BY '\\\\'", "STORED AS ORC"])
def test_escaped_text_is_read_back_as_it_was(hive, clause):
    text = "a,\\b\n\x01\x02\\N\r"
    hive.execute(f"CREATE TABLE e {clause} AS SELECT ${{x}} a, map(${{x}}, ${{x}}) m", {"x": text})
    assert rows(hive, "SELECT * FROM e") == [(text, {text: text})]


def test_a_separator_of_several_characters(hive):
    Path("films").write_text("1::Up: a film::9\n")
    serde = SERDE.format("MultiDelimitSerDe") + " WITH SERDEPROPERTIES ('field.delim'='::')"
    hive.execute(f"CREATE EXTERNAL TABLE f (a INT, b STRING, c INT) {serde} LOCATION 'films'")
    assert rows(hive, "SELECT * FROM f") == [(1, "Up: a film", 9)]


def test_a_saved_page_hides_the_quoted_fields_that_were_not_read(hive):
    Path("staff").write_text('"Lo, Secretname",blue\n')
    hive.execute(f"CREATE EXTERNAL TABLE s (name STRING, team STRING) {CSV} LOCATION 'staff'")
    [run] = hive.execute("SELECT team, count(*) FROM s GROUP BY team").runs
    page = Path(run.save_html("page.html")).read_text("utf-8")
    assert "*blue" in page and "Secretname" not in page


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("name,n\nann,1\n", ["skip.header.line.count"]),
        ("Who,How many\nann,1\nbob,2\n", ["skip.header.line.count"]),
        ('"Lo, Ann",1\nbob,2\n', ["OpenCSVSerde"]),
        ('"name","n"\n"ann","1"\n', ["OpenCSVSerde", "skip.header.line.count"]),
        ('ann,\\N\n5" nail,2\n', []),
    ],
)
def test_a_header_and_quotes_are_noted_with_the_clause_to_add(hive, text, advice):
    Path("file").write_text(text)
    hive.execute(f"CREATE TABLE c (name STRING, n INT) {COMMAS}")
    loaded = hive.execute("LOAD DATA LOCAL INPATH 'file' INTO TABLE c")
    assert len(loaded.notes) == len(advice)
    assert all(words in note for words, note in zip(advice, loaded.warnings, strict=True))
    assert hive.execute("SELECT count(*) FROM c").notes == loaded.notes
    in_pig = mr.pig.Grunt().execute("c = LOAD 'file' USING PigStorage(',') AS (name, n); DUMP c;")
    assert sum("CSVExcelStorage" in note for note in in_pig.warnings) == len(advice)


@pytest.mark.parametrize("splits", [1, 3])
def test_the_note_counts_the_lines_above_a_header_as_hive_does(hive, splits):
    Path("file").write_text("Our sales\n\nname,n\nann,1\nbob,2\n")
    hive = mr.hive.Warehouse("warehouse", splits=splits)
    hive.execute(f"CREATE EXTERNAL TABLE c (name STRING, n INT) {COMMAS} LOCATION 'file'")
    [note] = hive.execute("SELECT * FROM c").notes
    clause = note.partition("give the table ")[2].rstrip(".")
    result = hive.execute(f"ALTER TABLE c SET {clause}; SELECT n, name FROM c")
    assert result.rows == [(1, "ann"), (2, "bob")] and not result.warnings


@pytest.mark.parametrize("value", ["1 OR true", "x' OR 'a'='a", "1; DROP TABLE t", "${t}", "$$"])
def test_a_value_from_python_stays_a_value_through_the_scripts_variables(hive, value):
    hive.execute("SET t=t; SET hivevar:a=${given}; SET b=${a}", {"given": value})
    assert rows(hive, "SELECT ${hiveconf:b}, '<${a}>'") == [(value, f"<{value}>")]
    with pytest.raises(mr.QueryError, match="name of a table"):
        hive.execute("SET source=${given}; SELECT * FROM ${source}", {"given": "t"})


def test_which_variable_of_a_name_counts(hive):
    assert hive.execute("SET hivevar:x=1; SELECT ${x}", {"x": 2}).rows == [(1,)]
    assert hive.execute("SELECT ${x}, ${hivevar:x}", {"x": 2}).rows == [(2, 1)]
    with pytest.raises(mr.QueryError):
        hive.execute("SELECT * FROM missing; SET hivevar:x=3")
    assert rows(hive, "SELECT ${x}") == [(1,)]


def test_a_tuning_setting_says_that_it_does_nothing(hive):
    assert "does nothing" in hive.execute("SET hive.exec.parallel=true").message
    assert "does nothing" in hive.execute("SET mapreduce.map.memory.mb=4096").message
    for setting in "hive.map.aggr=true", "hive.cli.print.header=true", "mapred.reduce.tasks=2":
        assert "does nothing" not in hive.execute(f"SET {setting}").message
    assert "does nothing" not in hive.execute("SET hive.mapjoin.smalltable.filesize=9").message


DOUBLING = "SET a=xxxxxxxxxx;" + "SET a=${a}${a};" * 30
REFUSALS = {
    "SET hive.support.quoted.identifiers=none": "could change a result",
    "SELECT '${env:HOME}'": "start with env:",
    "SET a=x${a}; SELECT '${a}'": "refers to itself",
    DOUBLING: "over 1,000,000 characters",
    "SELECT TRANSFORM(n) USING '${given}' FROM t": "cannot be run",
    "SELECT TRANSFORM(n) USING 'sh -c \"echo ${given}\"' FROM t": "cannot be run",
    "ADD FILE missing.py": "there is no",
    "CREATE TEMPORARY FUNCTION f AS 'a.B'": "CREATE FUNCTION",
    "SHOW CREATE TABLE t": "SHOW CREATE TABLE is not",
    "CREATE TABLE c (a INT) ROW FORMAT SERDE 'a.JsonSerDe'": "get_json_object",
    "CREATE EXTERNAL TABLE c (a INT) STORED AS ORC": "format ORC",
    "CREATE TABLE c (a INT) TBLPROPERTIES ('skip.header.lines.count'='1')": "Did you mean",
    f"CREATE TABLE c (a INT) {REGEX}": "input.regex",
    "CREATE TABLE c (a INT) TBLPROPERTIES ('skip.footer.line.count'='1');"
    "INSERT INTO c VALUES (1)": "would be lost",
    "CREATE VIEW v AS SELECT 1 a; CREATE VIEW w AS SELECT * FROM v;"
    "ALTER VIEW v AS SELECT * FROM w": "read itself",
    "CREATE TEMPORARY TABLE c (a INT); CREATE VIEW v AS SELECT * FROM c": "temporary",
    "CREATE VIEW v AS SELECT n, n FROM t": "same name",
    "ALTER TABLE t RENAME TO p": "exists",
    "ALTER TABLE t ADD COLUMNS (n INT)": "Two columns",
    "ALTER TABLE t CHANGE m k INT": "no column m",
    "ALTER TABLE t DROP COLUMN n": "REPLACE COLUMNS",
    "ALTER TABLE t SET FILEFORMAT ORC": "SET FILEFORMAT is not supported",
    "ALTER TABLE t ADD PARTITION (k=1)": "no partitions",
    "ALTER TABLE p CHANGE n n STRING": "CASCADE",
    "ALTER TABLE p DROP PARTITION (n=1)": "no column n",
    "INSERT OVERWRITE DIRECTORY 'warehouse/t' SELECT 1": "inside the warehouse",
    "FROM t INSERT INTO p PARTITION (k=1) SELECT n INSERT INTO p SELECT n, n": "twice",
}


@pytest.mark.parametrize("sql", REFUSALS, ids=REFUSALS.values())
def test_a_refusal_names_its_cause_and_its_line(hive, sql):
    with pytest.raises(mr.QueryError, match=REFUSALS[sql]) as caught:
        hive.execute(f"USE default;\n{sql}", {"given": "cat"})
    assert caught.value.line == 2
    assert numbers(hive) == [1, 2, 3] and numbers(hive, "p") == [1, 2]


def several_formats(**options):
    """Fill two tables from one of each format, in one statement."""
    Path("lines").write_text('"a,b",1\nc,2\ntotal,3\n')
    hive = mr.hive.Warehouse("other", splits=2, **options)
    hive.execute(f"""
        CREATE EXTERNAL TABLE c (s STRING, n INT) {CSV} LOCATION 'lines'
            TBLPROPERTIES ('skip.footer.line.count'='1');
        CREATE EXTERNAL TABLE r (s STRING, n INT) {REGEX}
            WITH SERDEPROPERTIES ('input.regex'='(c),(.)') LOCATION 'lines';
        CREATE TABLE s {COMMAS} ESCAPED BY '/' STORED AS SEQUENCEFILE AS SELECT * FROM c;
        CREATE VIEW v AS SELECT s FROM c UNION ALL SELECT s FROM r UNION ALL SELECT s FROM s;
        CREATE TABLE counts (s STRING, n INT); CREATE TEMPORARY TABLE gaps (s STRING);
        FROM v INSERT INTO counts SELECT s, count(*) WHERE s IS NOT NULL GROUP BY s
            INSERT INTO gaps SELECT s WHERE s IS NULL""")
    assert sorted(rows(hive, "SELECT * FROM counts")) == [("a,b", 2), ("c", 3)]
    assert rows(hive, "SELECT * FROM gaps") == [(None,), (None,)]


@pytest.mark.slow
@pytest.mark.parametrize("where", [{"workers": 2}, {"backend": "spark"}], ids=["workers", "spark"])
def test_formats_and_several_targets_on_other_backends(hive, where):
    if "backend" in where:
        pytest.importorskip("pyspark")
    several_formats(**where)


@pytest.mark.slow
def test_the_jobs_of_formats_and_several_targets_pass_the_checker(hive, monkeypatch):
    submitted, run = [], mr.Job.run
    with monkeypatch.context() as patch:
        patch.setattr(
            mr.Job, "run", lambda *both, **more: submitted.append(both) or run(*both, **more)
        )
        several_formats()
    assert submitted and all(mr.check(job, inputs).ok for job, inputs in submitted)


def test_a_table_of_version_1_still_reads_the_times_that_it_did(tmp_path):
    (tmp_path / "times").write_text("2021-03-04,2021-03-04T10:11:12\n")
    hive = mr.hive.Warehouse(tmp_path / "warehouse")
    hive.execute(
        "CREATE TABLE t (a TIMESTAMP, b DATE) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';"
        "LOAD DATA LOCAL INPATH '${file}' INTO TABLE t",
        {"file": tmp_path / "times"},
    )
    assert rows(hive, "SELECT * FROM t") == [(None, None)]  # as in Hive
    with closing(sqlite3.connect(tmp_path / "warehouse/metastore.sqlite")) as database, database:
        database.execute("UPDATE tables SET definition = json_remove(definition, '$.loose_times')")
    assert rows(hive, "SELECT cast(a AS STRING), cast(b AS STRING) FROM t") == [
        ("2021-03-04 00:00:00", "2021-03-04")
    ]
