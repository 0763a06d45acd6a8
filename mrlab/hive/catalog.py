"""Tables by name: finding and dropping them."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlglot import exp

from mrlab.errors import QueryError
from mrlab.errors.messages import suggestion
from mrlab.formats.files import list_files
from mrlab.formats.folders import TemporaryFolder
from mrlab.hive.changes import changing
from mrlab.hive.locks import locks_of
from mrlab.hive.metastore import CSV, DEFAULT, REGEX, SEQUENCEFILE, Field, Metastore, Table
from mrlab.hive.parsing import errors_at, refuse
from mrlab.hive.row_formats import line_format_of, syntax_of
from mrlab.hive.storage import Storage, exists, real, visible_in
from mrlab.relational.expressions import Column
from mrlab.relational.nodes import Node, Scan
from mrlab.relational.sources import Delimited


class Catalog:
    rows_of_view: Callable[[Table], Node]  # the warehouse sets this, as it needs the queries

    def __init__(self, folder: Path, is_temporary: bool = False) -> None:
        self._is_temporary = is_temporary
        self.metastore = Metastore(folder / "metastore.sqlite")
        self.storage = Storage(folder, self.metastore)
        self.locks = locks_of(folder)
        self.database = DEFAULT
        self.files: dict[str, str] = {}  # the names and paths of ADD FILE, for scripts
        self.small_bytes = -1  # up to which a table is joined in memory without a hint
        self._open_views: list[Table] = []
        self._temporary: Catalog | None = None

    def home_of(self, table: Table) -> "Catalog":
        """Give the catalog that keeps a table. Temporary ones have a warehouse of their own."""
        if not table.temporary or self._is_temporary:
            return self
        if self._temporary is None:
            self._temporary_folder = TemporaryFolder()  # it is deleted with this catalog
            self._temporary = Catalog(self._temporary_folder.path, is_temporary=True)
            self._temporary.storage.root.mkdir(exist_ok=True)
            self._temporary.metastore.set_up([])
        if table.database not in self._temporary.metastore.databases():
            self._temporary.metastore.add_database(table.database, "")
        return self._temporary

    @contextmanager
    def inside(self, view: Table, database: str) -> Iterator[None]:
        """Look up names as the query of a view does."""
        if str(view) in map(str, self._open_views):
            raise QueryError(
                f"The view {view} would read itself. Define it from tables or from other views."
            )
        self._open_views.append(view)
        outer, self.database = self.database, database
        try:
            yield
        finally:
            self.database = outer
            self._open_views.pop()

    def database_named(self, name: str | None) -> str:
        name, known = (name or self.database).strip("`").lower(), self.metastore.databases()
        if name not in known:
            advice = suggestion(name, known) or " Make it with CREATE DATABASE."
            raise QueryError(f"There is no database {name}.{advice}")
        return name

    def tables(self, database: str | None) -> dict[str, Table]:
        """Give the tables and views by name. A temporary table hides another of its name."""
        database = self.database_named(database)
        tables = self.metastore.tables(database)
        if self._temporary:
            tables |= self._temporary.metastore.tables(database)
        return dict(sorted(tables.items()))

    def find(self, database: str | None, name: str) -> Table | None:
        return self.tables(database).get(name.strip("`").lower())

    def table(self, database: str | None, name: str) -> Table:
        if table := self.find(database, name):
            if table.temporary and self._open_views:
                raise QueryError(f"A view cannot read the temporary table {table}. Use WITH.")
            return table
        database = self.database_named(database)
        names = list(self.tables(database))
        hint = suggestion(name, names) or f" There are {', '.join(names[:20]) or 'no tables yet'}."
        raise QueryError(f"There is no table {name} in the database {database}.{hint}")

    def table_at(self, node: Any) -> Table:
        is_named = isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier)
        if not is_named or node.catalog:
            refuse(node, "This needs the name of a table, written as table or as database.table.")
        with errors_at(node):
            return self.table(node.db, node.name)

    def table_with_files(self, node: Any) -> Table:
        table = self.table_at(node)
        if table.view:
            refuse(node, f"{table} is a view, and this statement works only on a table.")
        return table

    def rows_of(self, table: Table) -> Node:
        return self.rows_of_view(table) if table.view else Scan(self.source(table))

    def source(self, table: Table) -> Delimited:
        folders = self.home_of(table).storage.partitions(table)
        count = len(folders)
        if table.listed:
            folders = {folder: row for folder, row in folders.items() if exists(folder)}
        return Delimited(
            str(table),
            [Column(f.type, f.name) for f in table.columns],
            syntax_of(table),
            folders,
            constants=[Column(f.type, f.name) for f in table.partitioned_by],
            partitions=count,
            header=table.header,
            footer=table.footer,
            encoding=table.encoding,
            line_format=line_format_of(table),
            is_sequence_file=table.stored_as == SEQUENCEFILE,
            keeps_empty_lines=table.serde in (CSV, REGEX),
        )

    def is_small(self, source: Delimited) -> bool:
        sizes = (file.size for folder in source.folders for file in list_files(folder))
        return self.small_bytes >= 0 and sum(sizes) <= self.small_bytes

    def holder_of(self, path: str) -> Table | None:
        for table in self.metastore.all_tables():
            if not table.external and not table.view and self._holds(table, path):
                return table
        return None

    def _holds(self, table: Table, path: str) -> bool:
        return real(path).is_relative_to(real(self.storage.folder(table)))

    def refuse_shared_folder(self, table: Table, dropped: Sequence[Table] = ()) -> None:
        """Refuse to take files from a managed table while another table reads them."""
        if table.external or table.view:
            return
        if table.location and not self.metastore.entries_of(table.owner):
            return  # all its files are the user's own, and they stay
        leaving = {(str(each), each.temporary) for each in (table, *dropped)}
        others = self.metastore.all_tables()
        if self._temporary:
            others += self._temporary.metastore.all_tables()
        for other in others:
            # Two managed tables may have one LOCATION, and it must be possible to drop either.
            is_peer = table.location and not other.external
            if is_peer or (str(other), other.temporary) in leaving:
                continue
            if any(self._holds(table, folder) for folder in self._chosen_folders(other)):
                raise QueryError(
                    f"The table {other} has its files in the folder of {table}. Drop {other} first."
                )

    def _chosen_folders(self, table: Table) -> list[str]:
        """List the folders of a table that do not follow from its name."""
        own = [self.storage.folder(table)] if table.location or table.folder else []
        return [*own, *self.storage.listed_folders(table).values()]

    def refuse_taken_folder(self, table: Table) -> None:
        """Refuse a new managed table that would not start empty."""
        folder = Path(self.storage.folder(table))
        is_there = not table.external and not table.location and os.path.lexists(folder)
        if is_there and not _has_no_data(folder, table.partitioned_by):
            raise QueryError(
                f"{folder} is there already, and is not an empty folder. Move it away, choose "
                "another name, or make an EXTERNAL table with that LOCATION."
            )

    def drop(self, tables: Sequence[Table], database: str | None = None) -> str:
        """Drop the tables and the database in one change, and describe any files that stay."""
        for table in tables:
            self.refuse_shared_folder(table, dropped=tables)
        with changing(self.storage, self.locks) as change:
            for table in tables:
                change.drop_table(table)
            if database:
                change.drop_database(database)
        managed = [table for table in tables if not table.external and not table.view]
        folders = [Path(self.storage.folder(table)) for table in managed]
        notes = [
            (
                f" The folder {folder} stays, because it holds files that the warehouse did not "
                "write or that were edited since."
            )
            for folder in folders
            if visible_in(folder)
        ]
        return "".join(notes) + change.note

    def drop_database(self, name: str, cascade: bool) -> str:
        tables = list(self.metastore.tables(name).values())
        temporary = [table for table in self.tables(name).values() if table.temporary]
        if name == DEFAULT:
            raise QueryError("The database default cannot be dropped. Drop its tables instead.")
        if (tables or temporary) and not cascade:
            raise QueryError(f"The database {name} still has tables. Drop them, or add CASCADE.")
        note = self.drop(tables, name)
        for table in temporary:
            self.home_of(table).drop([table])
        if self.database == name:
            self.database = DEFAULT
        return note


def _has_no_data(folder: Path, partitioned_by: Sequence[Field]) -> bool:
    """Tell whether a folder holds only empty partitions and hidden files, such as .DS_Store."""
    inside = visible_in(folder)
    if not partitioned_by or not inside:
        return folder.is_dir() and not inside
    first, *others = partitioned_by
    return all(
        path.name.startswith(f"{first.name}=") and _has_no_data(path, others) for path in inside
    )
