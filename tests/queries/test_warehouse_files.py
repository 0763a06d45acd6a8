"""The warehouse deletes only what it wrote, also if an earlier mrlab made it."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import mrlab as mr
from tests.queries.warehouses import (
    copy_of_version_1,
    files_in,
    numbers,
    rows,
    tables_of,
    tree_of,
)

needs_links = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")

# Each kind of table: how it is made, what a statement calls its target, and that one's folder.
KINDS = {
    "managed": ("TABLE t (n INT)", "t", "warehouse/d.db/t"),
    "partition": (
        "TABLE t (n INT) PARTITIONED BY (p INT, q INT)",
        "t PARTITION (p=1, q=2)",
        "warehouse/d.db/t/p=1/q=2",
    ),
    "external": ("EXTERNAL TABLE t (n INT)", "t", "warehouse/d.db/t"),
    "location": ("EXTERNAL TABLE t (n INT) LOCATION 'outside'", "t", "outside"),
}


@pytest.fixture
def hive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("seven").write_text("7\n")
    return mr.hive.Warehouse("warehouse")


def added(folder):
    return Path(shutil.copy("seven", folder / "000001_0"))


def edited(folder):
    """The file keeps its size and its modification time."""
    file = folder / "000000_0"
    before = file.stat()
    file.write_bytes(b"7\n")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    return file


def in_a_folder(folder):
    (folder / "notes").mkdir()
    return added(folder / "notes")


def linked(folder):
    """The link leads to the very file that the warehouse wrote."""
    file = folder / "000000_0"
    file.symlink_to(file.rename("moved").absolute())
    return file


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("drop", ["DROP TABLE t", "DROP DATABASE d CASCADE"])
@pytest.mark.parametrize(
    "own", [added, edited, in_a_folder, pytest.param(linked, marks=needs_links)]
)
def test_overwrite_is_refused_for_a_users_file_and_drop_leaves_it(hive, tmp_path, kind, own, drop):
    definition, target, folder = KINDS[kind]
    hive.execute(f"""CREATE DATABASE d; USE d; CREATE {definition};
        INSERT INTO {target} VALUES (1); INSERT INTO {target} VALUES (2)""")
    mine = own(Path(folder))
    before, content = tree_of(tmp_path), mine.read_bytes()
    for sql in (
        "INSERT OVERWRITE TABLE {} VALUES (3)",
        "LOAD DATA INPATH 'seven' OVERWRITE INTO TABLE {}",
    ):
        with pytest.raises(mr.OutputError, match=r"your own file.*Nothing was changed"):
            hive.execute(sql.format(target))
        assert tree_of(tmp_path) == before
    message = hive.execute(drop).message
    if "EXTERNAL" in definition:
        assert tree_of(tmp_path) == before
    else:
        assert list(files_in(folder).values()) == [content] and "d.db/t stays" in message


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("how", ["stays", "moved", "copied"])
def test_its_own_files_are_replaced_and_dropped_wherever_the_warehouse_is(hive, kind, how):
    definition, target, _ = KINDS[kind]
    hive.execute(f"""CREATE DATABASE d; USE d; CREATE {definition};
        INSERT INTO {target} VALUES (1); LOAD DATA INPATH 'seven' INTO TABLE {target}""")
    original = tree_of("warehouse")
    if how != "stays":
        shutil.copytree("warehouse", "other", copy_function=shutil.copyfile)
        hive = mr.hive.Warehouse("other")
    if how == "moved":
        shutil.rmtree("warehouse")
    hive.execute(f"USE d; INSERT OVERWRITE TABLE {target} VALUES (2)")
    assert numbers(hive) == [2]
    hive.execute("DROP DATABASE d CASCADE")
    if kind == "external":
        assert files_in(hive.folder) == {"d.db/t/000000_0": b"2\n"}
    else:
        assert tree_of(hive.folder) == {}
    if how == "copied":
        assert tree_of("warehouse") == original


def test_a_warehouse_that_was_moved_while_open_is_not_made_again(hive):
    os.rename("warehouse", "other")
    for sql in "SHOW TABLES", "CREATE TABLE t (n INT)":
        with pytest.raises(mr.InputError, match="moved or deleted"):
            hive.execute(sql)
    assert not Path("warehouse").exists()


def test_folders_that_were_there_before_stay(hive):
    for folder in "t/p=1", "d.db", ".staging-mine/notes":
        Path("warehouse", folder).mkdir(parents=True)
    before = tree_of("warehouse")
    mr.hive.Warehouse("warehouse").execute("""
        CREATE TABLE t (n INT) PARTITIONED BY (p INT); INSERT INTO t VALUES (1, 1), (2, 2);
        CREATE DATABASE d; CREATE TABLE d.t AS SELECT 1; DROP DATABASE d CASCADE; DROP TABLE t""")
    assert tree_of("warehouse") == before


def test_hidden_files_stay_and_do_not_keep_a_notebook_from_running_again(hive):
    script = """DROP TABLE IF EXISTS t; CREATE TABLE t (n INT) PARTITIONED BY (p INT);
        INSERT INTO t VALUES (1, 1); INSERT OVERWRITE TABLE t VALUES (2, 1)"""
    hive.execute(script)
    hidden = Path(shutil.copy("seven", "warehouse/t/p=1/.DS_Store"))
    hive.execute(script)
    assert numbers(hive) == [2] and hidden.exists()


def test_a_file_that_drop_left_is_not_taken_into_a_new_table(hive):
    hive.execute("CREATE TABLE t AS SELECT 1")
    mine = added(Path("warehouse/t"))
    with pytest.raises(mr.QueryError, match="is there already"):
        hive.execute("DROP TABLE t; CREATE TABLE t AS SELECT 2")
    mine.unlink()
    hive.execute("CREATE TABLE t AS SELECT 2")
    assert numbers(hive) == [2]


def test_one_refused_partition_keeps_all_and_another_spelling_of_it_counts(hive):
    hive.execute("CREATE TABLE t (n INT) PARTITIONED BY (m INT); INSERT INTO t VALUES (1, 1)")
    Path("warehouse/t/m=02").mkdir()
    added(Path("warehouse/t/m=02"))
    before = tree_of("warehouse")
    with pytest.raises(mr.OutputError, match="your own file"):
        hive.execute("INSERT OVERWRITE TABLE t VALUES (3, 1), (4, 2), (5, 3)")
    assert tree_of("warehouse") == before
    hive.execute("INSERT OVERWRITE TABLE t VALUES (3, 1)")
    assert numbers(hive) == [3, 7]


def test_external_tables_on_one_location_share_its_files(hive):
    hive.execute("""
        CREATE EXTERNAL TABLE a (n INT) LOCATION 'outside'; INSERT INTO a VALUES (1);
        CREATE EXTERNAL TABLE t (n INT) LOCATION 'outside'; INSERT INTO t VALUES (2)""")
    assert numbers(hive) == [1, 2]
    hive.execute("DROP TABLE a; INSERT OVERWRITE TABLE t VALUES (3)")
    assert numbers(hive) == [3]
    with pytest.raises(mr.OutputError, match="this warehouse did not write it"):
        mr.hive.Warehouse("other").execute("""
            CREATE EXTERNAL TABLE t (n INT) LOCATION 'outside';
            INSERT OVERWRITE TABLE t SELECT 4""")


def test_an_external_table_in_a_managed_tables_folder_and_that_table_keep_their_own(hive):
    hive.execute("""CREATE TABLE t AS SELECT 1;
        CREATE EXTERNAL TABLE e (n INT) LOCATION 'warehouse/t'; INSERT INTO e VALUES (2)""")
    with pytest.raises(mr.OutputError, match="written for another table"):
        hive.execute("INSERT OVERWRITE TABLE e VALUES (3)")
    hive.execute("DROP TABLE e; DROP TABLE t")
    assert list(files_in("warehouse").values()) == [b"2\n"]


def test_a_refused_cascade_drops_no_table(hive):
    hive.execute("""CREATE DATABASE d; CREATE TABLE d.a AS SELECT 1; CREATE TABLE d.b AS SELECT 2;
        CREATE EXTERNAL TABLE e (n INT) LOCATION 'warehouse/d.db/b'""")
    before = tables_of(hive)
    with pytest.raises(mr.QueryError, match="Drop e first"):
        hive.execute("DROP DATABASE d CASCADE")
    assert tables_of(hive) == before


def test_load_moves_only_the_files_that_the_warehouse_wrote(hive):
    hive.execute("CREATE TABLE u AS SELECT 1; CREATE TABLE t (n INT)")
    added(Path("warehouse/u"))
    hive.execute("LOAD DATA INPATH 'warehouse/u' INTO TABLE t")
    assert (numbers(hive), numbers(hive, "u")) == ([1, 7], [7])


def test_a_load_that_is_refused_leaves_its_file_in_hdfs(hive):
    cluster = mr.Cluster()
    cluster.hdfs.pipe({"/in/a": b"1\n", "/e/b": b"2\n"})
    hive = mr.hive.Warehouse(backend=cluster)
    hive.execute("CREATE TABLE t AS SELECT 3; CREATE EXTERNAL TABLE e (n INT) LOCATION 'hdfs:///e'")
    added(Path("warehouse/t"))
    with pytest.raises(mr.OutputError, match="your own file"):
        hive.execute("LOAD DATA INPATH '/in/a' OVERWRITE INTO TABLE t")
    with pytest.raises(mr.QueryError, match="can only be read"):
        hive.execute("INSERT OVERWRITE TABLE e VALUES (4)")
    hive.execute("DROP TABLE e")
    assert cluster.hdfs.find("/") == ["/e/b", "/in/a"]


@needs_links
@pytest.mark.parametrize("other", ["backup", "warehouse/u"])
def test_a_link_in_place_of_a_tables_folder_does_not_lead_to_deletion(hive, other):
    hive.execute("CREATE TABLE t AS SELECT 1; CREATE TABLE u AS SELECT 1")
    os.rename("warehouse/t", "backup")
    Path("warehouse/t").symlink_to(Path(other).absolute())
    with pytest.raises(mr.OutputError, match="OVERWRITE would delete"):
        hive.execute("INSERT OVERWRITE TABLE t VALUES (2)")
    hive.execute("DROP TABLE t")
    assert files_in(other) == {"000000_0": b"1\n"} and Path("warehouse/t").is_symlink()


@needs_links
def test_files_written_through_a_link_are_ours_but_not_a_copys(hive):
    Path("big").mkdir()
    Path("warehouse/t").symlink_to(Path("big").absolute())
    hive.execute("CREATE TABLE t AS SELECT 1; INSERT OVERWRITE TABLE t VALUES (2)")
    mr.hive.Warehouse(shutil.copytree("warehouse", "copy")).execute("DROP TABLE t")
    assert numbers(hive) == [2]
    hive.execute("DROP TABLE t")
    assert os.listdir("big") == []


# Version 1


@pytest.fixture
def old(tmp_path):
    return copy_of_version_1(tmp_path)


def test_version_1_opens_whole_and_a_newer_one_is_refused(old):
    before = tree_of(old.parent)
    hive = mr.hive.Warehouse(old)
    assert tables_of(hive) == {
        "default": {
            "birds": [("owl", 450), ("wren", 9)],
            "inside": [(3,)],
            "numbers": [(1,), (2,)],
            "outside": [(4, "ours"), (5, "mine")],
            "unused": [],
        },
        "shop": {"sales": [(1, {"k": 2.5}, "a/b"), (2, None, "a/b"), (4, None, "mon")]},
    }
    assert rows(hive, "SELECT id FROM shop.sales TABLESAMPLE (BUCKET 2 OUT OF 2)") == [(1,)]
    assert tree_of(old.parent) == before
    with closing(sqlite3.connect(old / "metastore.sqlite")) as store:
        assert store.execute("PRAGMA user_version").fetchall() == [(2,)]
        store.execute("PRAGMA user_version = 3")
    with pytest.raises(mr.InputError, match="newer mrlab"):
        mr.hive.Warehouse(old)


def test_what_version_1_inserted_is_overwritten_and_dropped(old):
    hive = mr.hive.Warehouse(old)
    hive.execute("""INSERT OVERWRITE TABLE numbers VALUES (8); DROP DATABASE shop CASCADE;
        INSERT OVERWRITE TABLE outside VALUES (9, 'ours'); DROP TABLE unused""")
    assert (numbers(hive, "numbers"), numbers(hive, "outside")) == ([8], [5, 9])
    assert sorted(os.listdir(old)) == ["_locks", "birds", "inside", "metastore.sqlite", "numbers"]
    with pytest.raises(mr.OutputError, match="your own file"):
        hive.execute("INSERT OVERWRITE TABLE outside VALUES (9, 'mine')")


@pytest.mark.parametrize(
    ("sql", "file"),
    [
        ("DROP TABLE birds; CREATE TABLE birds (n INT)", "birds/birds.txt"),
        ("INSERT OVERWRITE TABLE birds VALUES ('jay', 1)", "birds/birds.txt"),
        ("INSERT OVERWRITE TABLE inside VALUES (1)", "inside/000000_0"),
    ],
)
def test_a_file_of_version_1_that_may_be_the_users_is_kept_outside_its_table(old, sql, file):
    content = (old / file).read_bytes()
    first, *_ = mr.hive.Warehouse(old).results(sql)
    assert f"Moved 1 old file to {old / 'kept-files'}" in first.message
    assert files_in(old / "kept-files") == {file: content}
    assert content not in files_in((old / file).parent).values()


def test_a_users_files_in_version_1_stay_theirs(old):
    (old / "inside/mine.txt").write_text("7\n")
    (old.parent / "outside/p=ours/000000_0").write_text("77\n")
    hive = mr.hive.Warehouse(old)
    (old / "numbers/000001_0").write_text("7\n")
    for target in "inside", "outside PARTITION (p='ours')", "numbers":
        with pytest.raises(mr.OutputError, match="your own file"):
            hive.execute(f"INSERT OVERWRITE TABLE {target} VALUES (1)")


@pytest.mark.parametrize(("age", "expected", "kept"), [(-60, [1, 2], 0), (60, [9], 2)])
def test_a_journal_of_version_1_is_undone_unless_there_is_later_work(old, age, expected, kept):
    staging, table = old / ".staging-k2v8x1qe", old / "numbers"
    (staging / "new").mkdir(parents=True)
    (staging / "old-0").mkdir()
    moves = [(file, staging / "old-0" / file.name) for file in sorted(table.iterdir())]
    moves.append((staging / "new/000000_0", table / "000000_0"))
    (staging / "new/000000_0").write_text("9\n")
    (staging / "moves.json").write_text(json.dumps(moves, default=str))
    for source, target in moves:
        source.rename(target)
    written = (staging / "moves.json").stat().st_mtime + age
    os.utime(table / "000000_0", (written, written))
    moved = old.rename(old.with_name("moved"))
    assert numbers(mr.hive.Warehouse(moved), "numbers") == expected
    assert len(files_in(moved / "kept-files")) == kept and not list(moved.glob(".staging-*"))
