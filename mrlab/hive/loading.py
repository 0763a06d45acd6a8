"""LOAD DATA, which puts files into a table's folder unread."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from mrlab.errors import QueryError
from mrlab.errors.messages import many
from mrlab.formats.files import SIMULATED_HDFS, File, is_local, list_files
from mrlab.hive.catalog import Catalog
from mrlab.hive.changes import changing
from mrlab.hive.metastore import Entry, Table
from mrlab.hive.parsing import errors_at, only, refuse
from mrlab.hive.storage import free_name
from mrlab.hive.writing import fixed_folder, fixed_partition, refuse_unwritable


def load(catalog: Catalog, tree: Any, path_of: Callable[[str], str]) -> str:
    only(tree, "this", "local", "overwrite", "inpath", "partition")
    table = catalog.table_at(tree.this)
    local, overwrite = bool(tree.args.get("local")), bool(tree.args.get("overwrite"))
    refuse_unwritable(catalog, table, overwrite)
    folder = _target(table, tree)
    with errors_at(tree.args["inpath"]):
        files = _files(path_of(tree.args["inpath"].name), local)
    # Without LOCAL, files move out of the simulated HDFS and out of other managed tables.
    movable = [] if local else files
    on_hdfs = [file for file in movable if hasattr(file.fs, "namenode")]
    managed = [entry for file in movable if (entry := _managed_entry(catalog, file, table))]
    with changing(catalog.storage, catalog.locks) as change:
        _copy(files, change.staged / folder)
        change.publish(table, [folder], overwrite)
        for entry in managed:
            change.remove(entry)
    for file in on_hdfs:
        file.fs.rm_file(file.path)
    how = "Moved" if len(on_hdfs) + len(managed) == len(files) else "Copied"
    return f"{how} {many(len(files), 'file')} into {table}.{change.note}"


def _target(table: Table, tree: Any) -> str:
    folder = fixed_folder(table, fixed_partition(table, tree.args.get("partition")))
    if folder is None:
        wanted = ", ".join(f"{field.name}=..." for field in table.partitioned_by)
        refuse(tree.this, f"{table} has partitions. Say which one: PARTITION ({wanted}).")
    if table.buckets:
        problem = "LOAD would not hash rows into buckets. Load a plain table, and INSERT from it."
        refuse(tree.this, problem)
    return folder


def _files(path: str, local: bool) -> list[File]:
    hdfs = SIMULATED_HDFS.get()
    on_hdfs = hdfs and not local and "://" not in path and hdfs.glob(path)
    if not (files := list_files(hdfs.unstrip_protocol(path) if on_hdfs else path)):
        raise QueryError(f"{path} holds no files. Name a file, or a folder with some.")
    return files


def _managed_entry(catalog: Catalog, file: File, table: Table) -> Entry | None:
    """Give the entry of a file that the warehouse wrote for another managed table."""
    holder = catalog.holder_of(file.path) if is_local(file.fs) else None
    if holder is None:
        return None
    if holder == table:
        raise QueryError(f"{file.name} is in {table} already. To copy rows, use INSERT.")
    entry = catalog.storage.entry_of(Path(file.path))
    if entry is None or entry.owner != holder.owner:
        return None
    catalog.refuse_shared_folder(holder)
    return entry


def _copy(files: Sequence[File], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    taken: set[str] = set()
    for file in files:
        with file.open_raw() as source, (folder / free_name(file.name, taken)).open("wb") as copy:
            shutil.copyfileobj(source, copy)
