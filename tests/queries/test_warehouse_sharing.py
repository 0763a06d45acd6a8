"""Several processes and threads use one warehouse."""

import multiprocessing
import os
import signal
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import mrlab as mr
from tests.queries.warehouses import (
    FAILED,
    FINISHED,
    before_each_step,
    copy_of_version_1,
    exit_code,
    in_child,
    kill,
    needs_fork,
    numbers,
    tree_of,
)

pytestmark = needs_fork


@pytest.fixture
def hive(tmp_path):
    warehouse = mr.hive.Warehouse(tmp_path / "warehouse")
    warehouse.execute("CREATE TABLE t (n INT); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)")
    return warehouse


class Notebook:
    """A process that runs a script, and sends what it prints to stderr and then the rows."""

    def __init__(self, hive, sql, hold_at=None):
        self._pipe, theirs = multiprocessing.Pipe()
        self.process = in_child(self._run, hive.folder, sql, hold_at, theirs)
        if hold_at:
            assert self.hear() == "holding"

    def _run(self, folder, sql, hold_at, pipe):
        holds = [hold_at]

        def hold(event):
            if event in holds:
                holds.clear()
                pipe.send("holding")
                pipe.recv()

        def audit(event, arguments):
            if event == "open" and str(arguments[0]).endswith("t/000000_0_copy_1"):
                hold("second file")

        class Stderr:
            def write(self, text):
                if text.strip():
                    pipe.send(text)

            def flush(self):
                pass

        sys.stderr = Stderr()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        before_each_step(folder, hold)
        sys.addaudithook(audit)
        pipe.send(sorted(mr.hive.Warehouse(folder).execute(sql).rows))

    def hear(self):
        assert self._pipe.poll(60)
        return self._pipe.recv()

    def release(self):
        self._pipe.send(None)

    def go_on(self):
        self.release()
        return self.hear()


def test_processes_that_make_one_warehouse_and_write_to_it_lose_no_row(tmp_path):
    def work(first):
        hive = mr.hive.Warehouse(tmp_path)
        hive.execute("CREATE TABLE IF NOT EXISTS t (n INT)")
        for number in range(first, first + 5):
            hive.execute(f"INSERT INTO t VALUES ({number})")

    children = [in_child(work, first) for first in (0, 5, 10)]
    assert list(map(exit_code, children)) == [FINISHED] * 3
    assert numbers(mr.hive.Warehouse(tmp_path)) == list(range(15))


@pytest.mark.parametrize("own_object", [False, True])
def test_threads_see_whole_tables_and_lose_no_update(hive, own_object):
    def work(_):
        warehouse = mr.hive.Warehouse(hive.folder) if own_object else hive
        warehouse.execute("INSERT OVERWRITE TABLE t SELECT n + 1 FROM t")
        low, high = numbers(warehouse)
        return high - low

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(work, range(12))) == [1] * 12
    assert numbers(hive) == [13, 14]


def test_a_writer_is_told_whom_it_waits_for_and_then_reads_that_ones_rows(hive):
    first = Notebook(hive, "INSERT INTO t SELECT n + 10 FROM t", hold_at="second file")
    second = Notebook(hive, "INSERT INTO t SELECT n + 100 FROM t")
    assert second.hear().startswith(
        f"Waiting for INSERT in process {first.process.pid}, which is using the warehouse "
        f"{hive.folder}."
    )
    assert first.go_on() == second.hear() == []
    assert numbers(hive) == [1, 2, 11, 12, 101, 102, 111, 112]


@pytest.mark.parametrize("hold_at", ["second file", "open"])
def test_a_reader_does_not_wait_for_a_writers_job_and_leaves_its_files_alone(hive, hold_at):
    writer = Notebook(hive, "INSERT OVERWRITE TABLE t SELECT n + 10 FROM t", hold_at)
    assert Notebook(hive, "SELECT * FROM t").hear() == [(1,), (2,)]
    assert writer.go_on() == [] and numbers(hive) == [11, 12]


@pytest.mark.parametrize(("is_killed", "expected"), [(False, [(9,)]), (True, [(1,), (2,)])])
def test_a_reader_waits_while_files_are_moved(hive, is_killed, expected):
    writer = Notebook(hive, "INSERT OVERWRITE TABLE t VALUES (9)", hold_at="commit")
    reader = Notebook(hive, "SELECT * FROM t")
    assert reader.hear().startswith("Waiting for INSERT")
    if is_killed:
        writer.process.kill()
    else:
        writer.go_on()
    assert reader.hear() == expected


@pytest.mark.parametrize("sql", ["INSERT OVERWRITE TABLE t VALUES (9)", "DROP TABLE t"])
def test_readers_share_and_a_writer_waits_for_them(hive, sql):
    reader = Notebook(hive, "SELECT sum(n) FROM t", hold_at="second file")
    assert Notebook(hive, "SELECT * FROM t").hear() == [(1,), (2,)]
    writer = Notebook(hive, sql)
    assert writer.hear().startswith("Waiting for a query")
    assert (reader.go_on(), writer.hear()) == ([(3,)], [])


@pytest.mark.parametrize("busy", ["SELECT * FROM t", "INSERT OVERWRITE TABLE t SELECT * FROM t"])
def test_an_interrupt_ends_the_wait_and_changes_nothing(hive, busy):
    before = tree_of(hive.folder)
    other = Notebook(hive, busy, hold_at="second file")
    waiting = Notebook(hive, "INSERT INTO t VALUES (9)")
    assert waiting.hear().endswith("Interrupt to stop waiting.")
    os.kill(waiting.process.pid, signal.SIGINT)
    assert exit_code(waiting.process) == FAILED and tree_of(hive.folder) == before
    other.go_on()
    assert numbers(hive) == [1, 2]


def test_a_file_that_is_edited_while_overwrite_runs_is_kept(hive):
    writer = Notebook(hive, "INSERT OVERWRITE TABLE t VALUES (9)", hold_at="os.rename")
    (hive.folder / "t/000000_0_copy_1").write_text("7\n")
    writer.release()
    assert exit_code(writer.process) == FAILED and numbers(hive) == [1, 7]


def run_read_only(top, check):
    """Run a check in a child that may not write under `top`, and give its exit code."""

    def unprivileged():
        if os.geteuid() == 0:  # permissions do not bind root
            os.seteuid(65534)
        tempfile.tempdir = None
        check()

    for path in [top, *top.rglob("*")]:
        path.chmod(0o555 if path.is_dir() else 0o444)
    return exit_code(in_child(unprivileged))


@pytest.fixture
def public_folder(hive):
    """A folder that any user can reach. Using `hive` first loads what the child must not import."""
    numbers(hive)
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@pytest.mark.parametrize("version", [1, 2])
def test_a_read_only_warehouse_is_read_and_refuses_changes(public_folder, version):
    folder = copy_of_version_1(public_folder)
    if version == 2:
        mr.hive.Warehouse(folder)

    def check():
        hive = mr.hive.Warehouse(folder)
        hive.execute(
            "CREATE DATABASE IF NOT EXISTS shop; CREATE TABLE IF NOT EXISTS numbers (n INT)"
        )
        assert numbers(hive, "numbers") == [1, 2]
        for sql in "INSERT INTO numbers VALUES (3)", "DROP TABLE numbers":
            with pytest.raises(mr.OutputError, match="Cannot change the warehouse"):
                hive.execute(sql)

    assert run_read_only(public_folder, check) == FINISHED


def test_a_read_only_warehouse_that_is_half_changed_gives_no_rows(public_folder):
    hive = mr.hive.Warehouse(public_folder)
    hive.execute("CREATE TABLE t AS SELECT 1")

    def killed_writer():
        rename = os.rename
        os.rename = lambda *paths: (rename(*paths), kill())
        hive.execute("INSERT OVERWRITE TABLE t VALUES (2)")

    def check():
        with pytest.raises(mr.OutputError, match=r"was stopped .* cannot be undone"):
            numbers(mr.hive.Warehouse(public_folder))

    assert exit_code(in_child(killed_writer)) == -signal.SIGKILL
    assert run_read_only(public_folder, check) == FINISHED
