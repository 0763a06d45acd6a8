"""Ways to look at a warehouse, and to stop a statement at any one of its steps."""

import errno
import multiprocessing
import os
import shutil
import signal
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

import mrlab as mr

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")
FINISHED, FAILED = 0, 3  # a child's exit codes


def rows(hive, sql):
    return hive.execute(sql).rows


def numbers(hive, table="t"):
    return sorted(row[0] for row in rows(hive, f"SELECT * FROM {table}"))


def tree_of(folder):
    """Each file's bytes, and None for each folder, without the metastore and the locks."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in Path(folder).rglob("*")
        if "_locks" not in path.parts and not path.name.startswith("metastore.")
    }


def files_in(folder):
    return {name: data for name, data in tree_of(folder).items() if data is not None}


def tables_of(hive):
    """The rows of every table, by database and name."""
    return {
        database: {
            name: sorted(rows(hive, f"SELECT * FROM {database}.{name}"), key=repr)
            for (name,) in rows(hive, f"SHOW TABLES IN {database}")
        }
        for (database,) in rows(hive, "SHOW DATABASES")
    }


def copy_of_version_1(top):
    """Copy the sample that mrlab wrote with version 1, and restore what git does not keep."""
    shutil.copytree(Path(__file__).with_name("warehouse-1"), top, dirs_exist_ok=True)
    dump = top / "warehouse/metastore.sql"
    with closing(sqlite3.connect(dump.with_suffix(".sqlite"))) as store:
        ours = top / "outside/p=ours/000000_0"
        sql = dump.read_text("utf-8").replace("SAMPLE_FOLDER", top.as_posix())
        store.executescript(sql.replace("SAMPLE_TIME", str(ours.stat().st_mtime_ns)))
    dump.unlink()
    return top / "warehouse"


def in_child(function, *arguments):
    """Start a process that calls the function. It is forked, which saves importing mrlab."""

    def call():
        try:
            function(*arguments)
        except (mr.MapReduceError, KeyboardInterrupt):
            sys.exit(FAILED)

    child = multiprocessing.get_context("fork").Process(target=call, daemon=True)
    child.start()
    return child


def exit_code(child):
    child.join(60)
    return child.exitcode


def before_each_step(top, action):
    """Call `action(event)` before this process changes a file under `top`, or ends a transaction.

    This cannot be switched off, so it is for child processes.
    """

    def audit(event, arguments):
        if event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
            return
        if event in ("open", "os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.utime"):
            path = str(arguments[0])
            if path.startswith(str(top)) and "_locks" not in path:
                action(event)
        elif event == "shutil.rmtree" and str(arguments[0]).startswith(str(top)):
            action("os.remove")

    class Connection(sqlite3.Connection):
        def __exit__(self, kind, *details):
            if self.in_transaction and not kind:
                action("commit")
            return super().__exit__(kind, *details)

    connect = sqlite3.connect
    sqlite3.connect = lambda *given, **options: connect(*given, **options, factory=Connection)
    sys.addaudithook(audit)


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def make_another_disk(disk):
    """Let no file be renamed into or out of this folder, in a child process."""

    def audit(event, arguments):
        if event == "os.rename":
            source, target = (Path(path).is_relative_to(disk) for path in arguments[:2])
            if source != target:
                raise OSError(errno.EXDEV, "Invalid cross-device link")

    sys.addaudithook(audit)
