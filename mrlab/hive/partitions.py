"""The statements about partitions: ADD, DROP, RENAME, SET LOCATION, TRUNCATE and MSCK."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from sqlglot import exp

from mrlab.errors import InputError, OutputError, QueryError
from mrlab.errors.messages import many
from mrlab.hive.catalog import Catalog
from mrlab.hive.changes import changing
from mrlab.hive.expressions import Named, Scope
from mrlab.hive.metastore import Table
from mrlab.hive.parsing import errors_at, refuse
from mrlab.hive.storage import Storage, exists, partition_folder, real
from mrlab.hive.writing import fixed_folder, fixed_partition
from mrlab.relational import operators as op
from mrlab.relational.closures import compiled
from mrlab.relational.expressions import Column, Row
from mrlab.relational.sources import absolute

PathOf = Callable[[str], str]


def chosen(storage: Storage, table: Table, clause: Any) -> dict[str, Row]:
    """Give the partitions that meet PARTITION (year < 2020, day = 'mon'), or all without one."""
    partitions = storage.partitions(table, must_exist=False)
    if not clause:
        return partitions
    _refuse_unpartitioned(table, clause)
    columns = [Column(field.type, field.name) for field in table.partitioned_by]
    scope = Scope([Named("", column.text, column) for column in columns], "PARTITION")
    for item in clause.expressions:
        if not isinstance(item, exp.Column):  # a name alone stands for all its values
            with errors_at(item):
                holds = compiled(op.condition(scope.expr(item)), columns)
            partitions = {folder: row for folder, row in partitions.items() if holds(row)}
        else:
            scope.expr(item)
    return partitions


def _refuse_unpartitioned(table: Table, clause: Any) -> None:
    if not table.partitioned_by:
        refuse(clause, f"{table} has no partitions. A table gets them from PARTITIONED BY.")


def _name_in(table: Table, clause: Any) -> str:
    """Name the one partition for which the clause gives all values."""
    _refuse_unpartitioned(table, clause)
    name = fixed_folder(table, fixed_partition(table, clause))
    if name is None:
        wanted = ", ".join(f"{field.name}=..." for field in table.partitioned_by)
        refuse(clause, f"Give each partition column a value: PARTITION ({wanted}).")
    return name


def _by_name(table: Table, partitions: dict[str, Row]) -> dict[str, str]:
    return {partition_folder(table.partitioned_by, row): path for path, row in partitions.items()}


def _existing(storage: Storage, table: Table, clause: Any) -> tuple[str, str]:
    name, folders = _name_in(table, clause), _by_name(table, chosen(storage, table, None))
    if name not in folders:
        refuse(clause, f"{table} has no partition {name}. SHOW PARTITIONS lists them.")
    return name, folders[name]


def _list(storage: Storage, table: Table, partitions: dict[str, Row]) -> None:
    """Enter partitions in an external table's list. From then on, it has only those listed."""
    for name, folder in _by_name(table, partitions).items():
        table.listed.setdefault(name, storage.relative(table, folder))
    table.lists_all = True


def _written_here(storage: Storage, table: Table) -> dict[str, Row]:
    """Give the partitions whose folders the warehouse made, which Hive would know unasked."""
    with suppress(InputError):  # the folders have other names, so none was ever written
        partitions = storage.partitions(table)
        return {path: row for path, row in partitions.items() if storage.entry_of(Path(path))}
    return {}


def add(home: Catalog, table: Table, tree: Any, path_of: PathOf) -> str:
    storage, count, note = home.storage, 0, ""
    if table.external and not table.lists_all:
        _list(storage, table, _written_here(storage, table))
    known = {*table.listed, *_by_name(table, chosen(storage, table, None))}
    with changing(storage, home.locks) as change:
        for clause in tree.expressions:
            name = _name_in(table, clause)
            if name in known:
                if not tree.args.get("exists"):
                    refuse(
                        clause,
                        f"{table} has the partition {name} already. Write ADD IF NOT EXISTS to "
                        "skip it.",
                    )
                continue
            known.add(name)
            count += 1
            if location := clause.args.get("location"):
                note += _place(storage, table, name, path_of(location.name))
            elif table.external:
                table.listed[name] = name
            else:
                change.publish(table, [name], overwrite=False)
        change.update.new_tables.append(table)
    return f"Added {many(count, 'partition')} to {table}.{note}"


def _place(storage: Storage, table: Table, name: str, path: str) -> str:
    """Enter a partition's LOCATION. Like Hive, this also looks for it in the table's folder."""
    folder, inside = absolute(path), f"{storage.folder(table)}/{path}"
    if not exists(folder) and exists(inside):
        folder = inside
    if folder in storage.partitions(table, must_exist=False) and folder != storage.listed_folders(
        table
    ).get(name):
        raise QueryError(f"Another partition of {table} has the LOCATION {path}.")
    is_inside = real(folder).is_relative_to(real(storage.folder(table)))
    if is_inside and not table.external:
        raise QueryError(f"{path} is in the folder of the managed table. Leave out LOCATION.")
    table.listed[name] = storage.relative(table, folder)
    return "" if exists(folder) else f" {path} does not exist, so {name} has no rows yet."


def set_location(home: Catalog, table: Table, tree: Any, path_of: PathOf) -> str:
    name, _ = _existing(home.storage, table, tree.args["partition"])
    if not table.external:
        refuse(
            tree,
            "SET LOCATION needs an EXTERNAL table, and this table is managed by the warehouse.",
            "LOCATION",
        )
    _list(home.storage, table, chosen(home.storage, table, None))
    note = _place(home.storage, table, name, path_of(tree.args["new"].name))
    home.metastore.put_table(table)
    return f"Changed the partition {name} of {table}.{note}"


def drop(home: Catalog, table: Table, tree: Any) -> str:
    storage, doomed = home.storage, dict[str, Row]()
    for clause in tree.expressions:
        doomed |= chosen(storage, table, clause)
    home.refuse_shared_folder(table)
    if table.external:
        _list(storage, table, chosen(storage, table, None))
    with changing(storage, home.locks) as change:
        for folder, row in doomed.items():
            if table.listed.pop(partition_folder(table.partitioned_by, row), None) is None:
                change.remove_partition(table, Path(folder), "DROP PARTITION")
        change.update.new_tables.append(table)
    stay = " Their files stay." if table.external and doomed else ""
    return f"Dropped {many(len(doomed), 'partition')} of {table}.{stay}{change.note}"


def rename(home: Catalog, table: Table, tree: Any) -> str:
    storage = home.storage
    old, folder = _existing(storage, table, tree.args["partition"])
    if not isinstance(tree.args["new"], exp.Partition):
        refuse(tree.args["new"], "Write RENAME TO PARTITION (...).")
    new = _name_in(table, tree.args["new"])
    if new in _by_name(table, chosen(storage, table, None)):
        refuse(tree.args["new"], f"{table} has the partition {new} already.")
    home.refuse_shared_folder(table)
    if table.external:
        _list(storage, table, chosen(storage, table, None))
    with changing(storage, home.locks) as change:
        if old in table.listed:
            table.listed[new] = table.listed.pop(old)
        else:
            change.move_partition(table, Path(folder), table, new)
        change.update.new_tables.append(table)
    return f"Renamed the partition {old} of {table} to {new}.{change.note}"


def truncate(home: Catalog, table: Table, tree: Any) -> str:
    if table.external:
        refuse(tree, f"TRUNCATE needs a managed table, and {table} is EXTERNAL.")
    home.refuse_shared_folder(table)
    partitions = chosen(home.storage, table, tree.args.get("partition"))
    if located := sorted(table.listed.keys() & _by_name(table, partitions)):
        raise OutputError(
            f"{located[0]} has a LOCATION with your own files, which mrlab does not delete. Use "
            "DROP PARTITION."
        )
    with changing(home.storage, home.locks) as change:
        for folder in partitions:
            change.empty(Path(folder), table, "TRUNCATE")
    emptied = many(len(partitions), "partition") + " of " if table.partitioned_by else ""
    return f"Emptied {emptied}{table}.{change.note}"


def repair(home: Catalog, table: Table) -> str:
    """Carry out MSCK REPAIR TABLE, which enters each folder such as day=mon as a partition."""
    if table.external and table.partitioned_by:
        _list(home.storage, table, home.storage.in_folders(table, strict=False))
        home.metastore.put_table(table)
    count = len(chosen(home.storage, table, None)) if table.partitioned_by else 0
    return f"{table} has {many(count, 'partition')}."
