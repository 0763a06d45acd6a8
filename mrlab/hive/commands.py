"""The statements that need only the catalog, and run no job."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from sqlglot import exp

from mrlab.errors import QueryError
from mrlab.errors.messages import suggestion
from mrlab.hive.catalog import Catalog
from mrlab.hive.definitions import checked_name
from mrlab.hive.functions import FUNCTIONS
from mrlab.hive.functions.generators import GENERATORS
from mrlab.hive.metastore import DELIMITED, TEXTFILE, Table
from mrlab.hive.parsing import errors_at, items_in, only, partition_clause, refuse, target_of
from mrlab.hive.partitions import chosen
from mrlab.hive.storage import partition_folder
from mrlab.relational.aggregates import AGGREGATORS
from mrlab.relational.expressions import Row


def create_database(catalog: Catalog, tree: Any) -> str:
    only(tree, "this", "kind", "exists", "properties")
    name, metastore = checked_name(tree.this.parts[-1]), catalog.metastore
    clauses = items_in(tree, "properties")
    comments = all(isinstance(clause, exp.SchemaCommentProperty) for clause in clauses)
    if len(tree.this.parts) > 1 or not comments:
        refuse(tree, "Write CREATE DATABASE [IF NOT EXISTS] name [COMMENT 'text'].")
    if name not in metastore.databases():
        metastore.add_database(name, " ".join(clause.name for clause in clauses))
        return f"Made the database {name}."
    if not tree.args.get("exists"):
        refuse(tree, f"The database {name} exists. Choose another name, or write IF NOT EXISTS.")
    return f"The database {name} was there already."


def is_there_already(catalog: Catalog, tree: Any) -> bool:
    name = target_of(tree)
    if not isinstance(name, exp.Table) or not name.parts:
        return False
    if tree.find(exp.TemporaryProperty) or tree.args.get("replace"):
        return False
    if tree.kind not in ("TABLE", "VIEW"):
        return name.parts[-1].name.lower() in catalog.metastore.databases()
    return name.name.lower() in catalog.metastore.tables((name.db or catalog.database).lower())


def drop(catalog: Catalog, tree: Any) -> str:
    only(tree, "tables", "kind", "exists", "purge", "cascade", "restrict")
    name, *others = tree.args["tables"]
    may_lack = tree.args.get("exists")
    if tree.kind not in ("TABLE", "VIEW", "DATABASE", "SCHEMA") or others:
        refuse(tree, "DROP takes one TABLE, VIEW or DATABASE. Write a statement for each.")
    if tree.kind in ("TABLE", "VIEW"):
        return _drop_table(catalog, name, tree.kind.lower(), bool(may_lack))
    database = ".".join(part.name for part in name.parts).lower()
    if may_lack and database not in catalog.metastore.databases():
        return f"There was no database {database}."
    with errors_at(name):
        cascade = bool(tree.args.get("cascade"))
        note = catalog.drop_database(catalog.database_named(database), cascade)
    return f"Dropped the database {database}.{note}"


def _drop_table(catalog: Catalog, name: Any, kind: str, if_exists: bool) -> str:
    """Drop a table or a view. As in Hive, a missing one is no error."""
    has_database = not name.db or name.db.lower() in catalog.metastore.databases()
    is_named = isinstance(name.this, exp.Identifier) and not name.catalog
    if is_named and not (has_database and catalog.find(name.db, name.name)):
        hint = "" if if_exists or name.db else suggestion(name.name, catalog.tables(None))
        return f"There was no {kind} {name.name}.{hint}"
    table = catalog.table_at(name)
    if table.kind != kind:
        if if_exists:
            return f"There was no {kind} {table}. The {table.kind} of that name stays."
        refuse(name, f"{table} is a {table.kind}. Write DROP {table.kind.upper()}.")
    note = catalog.home_of(table).drop([table])
    if note or table.view:
        return f"Dropped the {kind} {table}.{note}"
    return f"Dropped the table {table}{', but not' if table.external else ' and'} its files."


def add_files(catalog: Catalog, paths: Sequence[str]) -> str:
    """Note the files that the tasks of TRANSFORM get in their working folder."""
    for path in paths:
        if not Path(path).is_file():
            raise QueryError(f"ADD FILE needs a file on this machine, and there is no file {path}.")
    catalog.files |= {Path(path).name: path for path in paths}
    return f"Added {', '.join(Path(path).name for path in paths)}."


def table_in(catalog: Catalog, name: str) -> Table:
    return catalog.table(*name.rpartition(".")[::2])


def listing(catalog: Catalog, command: str, **parts: Any) -> tuple[list[str], Sequence[Row]]:
    """Return the columns and rows of SHOW, DESCRIBE or LIST."""
    if command == "SHOW DATABASES":
        return ["database_name"], _like(catalog.metastore.databases(), parts["like"])
    if command == "SHOW FUNCTIONS":
        names = sorted([*FUNCTIONS, *AGGREGATORS, *GENERATORS, "cast", "if"])
        return ["function"], [(name,) for name in names]
    if command == "LIST FILES":
        return ["resource"], [(path,) for path in catalog.files.values()]
    if command in ("SHOW TABLES", "SHOW VIEWS"):
        tables = catalog.tables(parts["database"]).values()
        names = [table.name for table in tables if table.view or command == "SHOW TABLES"]
        return ["tab_name"], _like(names, parts["like"])
    table = table_in(catalog, parts["table"])
    if command == "DESCRIBE":
        return ["col_name", "data_type", "comment"], _description(catalog, table, parts["more"])
    if command == "SHOW COLUMNS":
        return ["field"], [(field.name,) for field in table.columns + table.partitioned_by]
    if command == "SHOW TBLPROPERTIES":
        return ["prpt_name", "prpt_value"], sorted(table.properties.items())
    if not table.partitioned_by:
        raise QueryError(f"{table} has no partitions. A table gets them from PARTITIONED BY.")
    try:
        clause = parts["which"] and partition_clause(parts["which"])
        rows = chosen(catalog.home_of(table).storage, table, clause).values()
    except QueryError as error:  # its offset is in the clause, and not in the script
        raise QueryError(error.args[0]) from None
    return ["partition"], sorted((partition_folder(table.partitioned_by, row),) for row in rows)


def _like(names: Sequence[str], pattern: str | None) -> list[Row]:
    patterns = (pattern or "*").lower().split("|")
    return [(name,) for name in names if any(fnmatchcase(name, each) for each in patterns)]


def _description(catalog: Catalog, table: Table, in_detail: str | None) -> list[Row]:
    rows: list[Row] = [(f.name, str(f.type), f.comment) for f in table.columns]
    rows += [(f.name, str(f.type), f.comment or "partition column") for f in table.partitioned_by]
    details: dict[str, Any] = {
        "Table Type:": "EXTERNAL_TABLE" if table.external else "MANAGED_TABLE",
        "Location:": catalog.home_of(table).storage.folder(table),
        "Separators:": repr(table.separators[:3]),
        "Num Buckets:": table.buckets,
        "Bucket Columns:": ", ".join(table.clustered_by),
        "Comment:": table.comment,
        "Stored As:": table.stored_as if table.stored_as != TEXTFILE else "",
        "SerDe:": table.serde if table.serde != DELIMITED else "",
    }
    if table.view:
        details = {
            "Table Type:": "VIRTUAL_VIEW",
            "View Text:": table.view.statement,
            "Comment:": table.comment,
        }
    if in_detail:
        rows += [(name, str(value), "") for name, value in details.items() if value]
    return rows
