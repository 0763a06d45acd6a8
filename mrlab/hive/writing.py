"""How a table gets its files: from the rows of a query, or unread from LOAD DATA."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from sqlglot import exp

from mrlab.errors import QueryError, RuleError
from mrlab.errors.messages import many, suggestion
from mrlab.formats.files import SIMULATED_HDFS, File, is_local, list_files, locate
from mrlab.formats.sequence import MAGIC
from mrlab.hive import typed
from mrlab.hive.catalog import Catalog
from mrlab.hive.changes import changing
from mrlab.hive.expressions import Scope
from mrlab.hive.functions import bucket_of
from mrlab.hive.metastore import MULTI, REGEX, SEQUENCEFILE, TEXTFILE, Entry, Field, Table
from mrlab.hive.parsing import errors_at, only, refuse
from mrlab.hive.row_formats import syntax_of
from mrlab.hive.storage import free_name, partition_folder
from mrlab.relational import nodes as n
from mrlab.relational import operators as op
from mrlab.relational import types as t
from mrlab.relational.expressions import Const, Expr, call, lenient, strict


def fixed_partition(table: Table, clause: Any) -> dict[str, Const]:
    """Read the values in PARTITION (day='mon', hour). The other columns come from the rows."""
    fields = {field.name: field for field in table.partitioned_by}
    fixed: dict[str, Const] = {}
    from_rows: list[str] = []
    if not clause:
        return fixed
    for item in clause.expressions:
        name = (item.this if isinstance(item, exp.EQ) else item).name.lower()
        if name not in fields or name in fixed:
            others = f" It has {', '.join(fields) or 'no partitions'}."
            advice = suggestion(name, fields.keys() - fixed) or others
            refuse(item, f"{table} has no partition column {name}, or it is named twice.{advice}")
        if isinstance(item, exp.EQ):
            with errors_at(item.expression):
                [written] = typed.inserted_values([Scope([], "PARTITION").expr(item.expression)])
                value = op.cast(written, fields[name].type)
                if not isinstance(value, Const) or value.value in (None, ""):
                    raise QueryError(f"{name} needs a value of type {fields[name].type}.")
            fixed[name] = value
        else:
            from_rows.append(name)
    if from_rows != [name for name in fields if name in from_rows]:
        order = ", ".join(fields)
        refuse(clause, f"Name these columns, and select them, in the table's order: {order}.")
    return fixed


def fixed_folder(table: Table, fixed: dict[str, Const]) -> str | None:
    """Name the one partition that is written, or give None if the rows decide."""
    fields = table.partitioned_by
    if len(fixed) < len(fields):
        return None
    return partition_folder(fields, [fixed[field.name].value for field in fields])


def as_lines(node: n.Node, table: Table, fixed: dict[str, Const], names: Sequence[Any]) -> n.Node:
    """Add the steps that turn each row into its partition's folder, a line and its bucket."""
    values = _values_for(node, table, fixed, names)
    _refuse_unwritten_format(table)
    bucket: Expr = op.literal(0)
    if table.buckets:
        bucket = bucket_of([values[name] for name in table.clustered_by], table.buckets)
        keys = [n.SortKey(values[name], descending) for name, descending in table.sorted_by]
        node = n.Sort([node], keys, bucket, reducers=table.buckets)
    syntax, partitions = syntax_of(table), table.partitioned_by
    types = [f.type for f in table.columns]
    to_folder = lenient(lambda *row: partition_folder(partitions, row))
    to_line = lenient(lambda *row: syntax.line(row, types))
    in_path, in_file = [values[f.name] for f in partitions], [values[f.name] for f in table.columns]
    place = "the partition" if partitions else "the table's folder"
    folder = call("folder", t.STRING, to_folder, in_path, place)
    line = call("line", t.STRING, to_line, in_file, f"the row as text for {table}")
    return n.project(node, [folder, line, bucket])


def _refuse_unwritten_format(table: Table) -> None:
    if table.serde in (REGEX, MULTI):
        raise QueryError(
            f"The SerDe of {table} only reads, and cannot write rows. Use LOAD DATA, or INSERT "
            "into another table."
        )
    if table.footer:
        raise QueryError(f"{table} skips a footer, so the last rows of an INSERT would be lost.")


def _values_for(
    node: n.Node, table: Table, fixed: dict[str, Const], names: Sequence[Any]
) -> dict[str, Expr]:
    fields = {f.name: f for f in table.columns + table.partitioned_by if f.name not in fixed}
    given = [name.name.lower() for name in names] or list(fields)
    for name in names:
        if name.name.lower() not in fields or given.count(name.name.lower()) > 1:
            advice = suggestion(name.name, fields) or " Leave it out."
            refuse(
                name, f"{table} has no column {name.name} to fill, or it is named twice.{advice}"
            )
    if len(given) != len(node.columns):
        raise QueryError(
            f"This gives {len(node.columns)} columns, and {table} needs {len(given)}: "
            f"{', '.join(given)}."
        )
    found = dict(zip(given, node.columns, strict=True))
    stored = {name: _stored(found.get(name, op.literal(None)), f) for name, f in fields.items()}
    return {**stored, **fixed}


def _stored(expr: Expr, field: Field) -> Expr:
    """Cast a value for its column. A number that is too large is refused, where Hive wraps it."""
    if not expr.type.is_number or field.type not in t.BITS:
        return typed.cast(expr, field.type, explicit=False)
    if expr.type == t.FLOAT:
        expr = op.cast(expr, t.DOUBLE)
    bound = 2 ** (t.BITS[field.type] - 1)

    def fitted(number: float) -> int:
        if not -bound <= number < bound:
            raise RuleError(
                f"{number} does not fit the column {field.name}, of type {field.type}. Use a "
                "wider type."
            )
        return int(number)

    return call("fitted", field.type, strict(fitted), [expr], expr.text)


def refuse_unwritable(catalog: Catalog, table: Table, overwrite: bool) -> None:
    if overwrite:
        catalog.refuse_shared_folder(table)
    if table.location:
        fs, path = locate(table.location)
        if not is_local(fs) or "://" in table.location or fs.isfile(path):
            raise QueryError(
                f"{table} can only be read, because its LOCATION is not a local folder. Write to "
                "another table."
            )


# LOAD DATA


def load(catalog: Catalog, tree: Any, path_of: Callable[[str], str]) -> str:
    only(tree, "this", "local", "overwrite", "inpath", "partition")
    if not tree.args.get("inpath"):
        refuse(tree, "INPATH needs a path in quotes.", "INPATH")
    table = catalog.table_with_files(tree.this)
    home = catalog.home_of(table)
    local, overwrite = bool(tree.args.get("local")), bool(tree.args.get("overwrite"))
    refuse_unwritable(home, table, overwrite)
    folder = _target(table, tree)
    with errors_at(tree.args["inpath"]):
        files = _files(path_of(tree.args["inpath"].name), local)
        _refuse_other_format(files, table)
    # Without LOCAL, files move out of the simulated HDFS and out of other managed tables.
    movable = [] if local else files
    on_hdfs = [file for file in movable if hasattr(file.fs, "namenode")]
    managed = [entry for file in movable if (entry := _managed_entry(home, file, table))]
    with changing(home.storage, home.locks) as change:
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
        problem = (
            "This table has buckets, and LOAD cannot divide rows among them. Load a plain table, "
            "and INSERT from it."
        )
        refuse(tree.this, problem)
    return folder


def _files(path: str, local: bool) -> list[File]:
    hdfs = SIMULATED_HDFS.get()
    on_hdfs = hdfs and not local and "://" not in path and hdfs.glob(path)
    if not (files := list_files(hdfs.unstrip_protocol(path) if on_hdfs else path)):
        raise QueryError(f"{path} holds no files. Name a file, or a folder with some.")
    return files


def _refuse_other_format(files: Sequence[File], table: Table) -> None:
    """LOAD only copies files, so they must be in the table's format already."""
    advice = "LOAD them into a table of their format, and INSERT from that."
    if table.stored_as not in (TEXTFILE, SEQUENCEFILE):
        raise QueryError(f"Loading files into {table.stored_as} tables is not supported. {advice}")
    for file in files:
        with file.open_raw() as stream:
            found = SEQUENCEFILE if stream.read(len(MAGIC)) == MAGIC else TEXTFILE
        if found != table.stored_as:
            raise QueryError(
                f"{file.name} is not a {table.stored_as}, which is the format of {table}. {advice}"
            )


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
