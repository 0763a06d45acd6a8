"""ALTER TABLE changes a table's definition. Only a new name moves any files."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

from sqlglot import exp

from mrlab.config import Config
from mrlab.formats.splits import FileRange
from mrlab.hive import partitions
from mrlab.hive.catalog import Catalog
from mrlab.hive.changes import changing
from mrlab.hive.definitions import Definition, field_in, table_named
from mrlab.hive.metastore import Field, Table
from mrlab.hive.parsing import refuse
from mrlab.hive.properties import set_property, set_serde, unset_property
from mrlab.relational.names import hint
from mrlab.relational.sources import absolute

_FOR_VIEWS = "RENAME TO", "SET TBLPROPERTIES", "UNSET TBLPROPERTIES"
_FOR_ONE_PARTITION = "RENAME TO", "SET LOCATION", "TRUNCATE"


def alter(catalog: Catalog, tree: Any, path_of: Callable[[str], str]) -> str:
    action, partition = tree.args["action"], tree.args.get("partition")
    find = catalog.table_at if action in _FOR_VIEWS else catalog.table_with_files
    table = find(tree.this)
    home = catalog.home_of(table)
    if tree.args.get("kind", "TABLE") != table.kind.upper():
        refuse(tree, f"{table} is a {table.kind}. Write ALTER {table.kind.upper()}.")
    if partition and action not in _FOR_ONE_PARTITION:
        refuse(
            partition,
            f"{action} for one partition is not supported. Leave out PARTITION to change the "
            "whole table.",
        )
    match action:
        case "TRUNCATE":
            return partitions.truncate(home, table, tree)
        case "ADD":
            return partitions.add(home, table, tree, path_of)
        case "DROP":
            return partitions.drop(home, table, tree)
        case "RENAME TO" if partition:
            return partitions.rename(home, table, tree)
        case "SET LOCATION" if partition:
            return partitions.set_location(home, table, tree, path_of)
        case "RENAME TO":
            return _rename(catalog, table, tree.args["new"])
    changed = deepcopy(table)
    _redefine(changed, tree, path_of)
    if not table.view:
        Definition(changed, tree, path_of).checked()
    if table.partitioned_by and partitions.chosen(home.storage, table, None):
        _refuse_mixed_partitions(catalog, table, changed, tree)
    if table.lists_all and not changed.external:
        refuse(
            tree,
            f"{table} keeps a list of the partitions that were added to it, so it must stay "
            "EXTERNAL.",
        )
    with changing(home.storage, home.locks) as change:
        if changed.external != table.external:
            change.hand_over(table, changed)
        change.update.new_tables.append(changed)
    return f"Changed the {table.kind} {table}."


def _redefine(table: Table, tree: Any, path_of: Callable[[str], str]) -> None:
    match tree.args["action"]:
        case "ADD COLUMNS":
            table.columns += map(field_in, tree.expressions)
        case "REPLACE COLUMNS":
            _replace_columns(table, list(map(field_in, tree.expressions)), tree)
        case "CHANGE":
            _replace_columns(table, _with_changed_column(table, tree), tree)
        case "SET TBLPROPERTIES" | "SET SERDEPROPERTIES":
            for each in tree.expressions:
                set_property(table, each)
        case "UNSET TBLPROPERTIES":
            for name in tree.expressions:
                unset_property(table, name)
        case "SET SERDE":
            set_serde(table, tree.args["new"])
        case "SET LOCATION":
            if not table.external:
                refuse(
                    tree,
                    "SET LOCATION needs an EXTERNAL table, and this table is managed by the "
                    "warehouse.",
                    "LOCATION",
                )
            table.location = absolute(path_of(tree.args["new"].name))


def _with_changed_column(table: Table, tree: Any) -> list[Field]:
    columns, [new] = list(table.columns), tree.expressions
    position = new.args.pop("position", None)
    place = _place_of(tree.args["old"], columns)
    old, field = columns.pop(place), field_in(new)
    if position:
        place = _place_of(position.this, columns) + 1 if position.this else 0
    columns.insert(place, replace(field, comment=field.comment or old.comment))
    return columns


def _place_of(name: Any, columns: list[Field]) -> int:
    names = [column.name for column in columns]
    if name.name.lower() not in names:
        refuse(name, f"The table has no column {name.name}.{hint(name.name, names, 'It has')}")
    return names.index(name.name.lower())


def _replace_columns(table: Table, columns: list[Field], tree: Any) -> None:
    keys = {*table.clustered_by, *(name for name, _ in table.sorted_by)}
    for old, new in zip(table.columns, [*columns, *[None] * len(table.columns)], strict=False):
        if old.name in keys and not (new and (new.name, new.type) == (old.name, old.type)):
            refuse(tree, f"The buckets of {table} depend on {old.name}, so it cannot change.")
    table.columns = columns


def _refuse_mixed_partitions(catalog: Catalog, old: Table, new: Table, tree: Any) -> None:
    """In Hive a partition keeps the definition that it was made with. Here all share one."""
    action = tree.args["action"]
    if action in ("SET SERDE", "SET SERDEPROPERTIES", "SET LOCATION"):
        refuse(
            tree,
            f"{action} is not supported once a table has partitions. Create a new table, and "
            "INSERT the rows into it.",
        )
    before, after = ([column.type for column in table.columns] for table in (old, new))
    if tree.args.get("cascade") or before == after:
        return
    if action != "ADD COLUMNS" or _has_further_fields(catalog, old):
        refuse(
            tree,
            f"Hive would leave the partitions of {old} as they were, but mrlab keeps one "
            "definition for the whole table. Add CASCADE to change the partitions too.",
        )


def _has_further_fields(catalog: Catalog, table: Table) -> bool:
    """Tell whether a line has more fields than the table has columns."""
    source, conf = catalog.source(table), Config()
    input, _ = source.opened(source.columns, conf)
    for file in input.files(conf):
        with input.source(FileRange(file, 0, file.size), conf) as lines:
            if any(len(source.cut(line)) > len(table.columns) for _, line in input.read(lines)):
                return True
    return False


def _rename(catalog: Catalog, old: Table, name: Any) -> str:
    if not isinstance(name, exp.Table):
        refuse(name, "Write ALTER TABLE table PARTITION (...) RENAME TO PARTITION (...).")
    named, home = table_named(catalog, name), catalog.home_of(old)
    new, storage = replace(old, database=named.database, name=named.name), home.storage
    if taken := catalog.home_of(new).metastore.tables(new.database).get(new.name):
        refuse(name, f"The {taken.kind} {new} exists. Choose another name.")
    with changing(storage, home.locks) as change:
        if old.external and not old.location:
            new.folder = (
                old.folder or Path(storage.folder(old)).relative_to(storage.root).as_posix()
            )
        elif not old.external and (old.location or old.folder):
            change.hand_over(old, new)
        elif not old.external and not old.view:
            home.refuse_shared_folder(old)
            home.refuse_taken_folder(new)
            change.move_table(old, new)
        change.update.dropped_tables.append(old)
        change.update.new_tables.append(new)
    return f"Renamed the {old.kind} {old} to {new}.{change.note}"
