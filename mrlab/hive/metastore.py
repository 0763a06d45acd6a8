"""The metastore: the databases, the tables and a list of the files written, in SQLite."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from mrlab.errors import InputError
from mrlab.hive.serde import LEVELS
from mrlab.relational.types import Type
from mrlab.system import browser, browser_storage

VERSION = 2
DEFAULT = "default"
EXTERNAL = "external tables"
DELIMITED, CSV, REGEX, MULTI = "delimited", "csv", "regex", "multi"  # the SerDes
TEXTFILE, SEQUENCEFILE = "TEXTFILE", "SEQUENCEFILE"

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS databases (name TEXT PRIMARY KEY, comment TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS tables (
    database TEXT, name TEXT, definition TEXT NOT NULL, PRIMARY KEY (database, name)
);
CREATE TABLE entries (
    path BLOB PRIMARY KEY, owner TEXT, digest TEXT, change TEXT, is_certain INTEGER
);
CREATE INDEX entries_by_owner ON entries (owner);
CREATE TABLE commits (id TEXT PRIMARY KEY);
INSERT OR IGNORE INTO databases VALUES ('{DEFAULT}', '');
DROP TABLE IF EXISTS written;
PRAGMA user_version = {VERSION};
"""


@dataclass(frozen=True)
class Entry:
    """An entry stands for a file or folder that the warehouse made."""

    path: str  # relative if it is in the warehouse, which can then be moved or copied
    owner: str  # a database's name, or `Table.owner`
    digest: str = ""  # the SHA-256 of a file, and nothing for a folder
    change: str = ""  # the id of the change that wrote a file
    is_certain: bool = True  # false for a file that version 1 may or may not have written


@dataclass(frozen=True)
class Field:
    name: str
    type: Type
    comment: str = ""


@dataclass(frozen=True)
class View:
    statement: str  # the CREATE VIEW that has the query
    database: str  # in which the query's tables are looked up
    outputs: list[str]  # the names that the query's columns had then
    values: dict[str, str]  # of the variables from Python that it names


@dataclass
class Table:
    """This is a table's definition. What version 1 did not store has a default."""

    database: str
    name: str
    columns: list[Field] = field(default_factory=list)
    partitioned_by: list[Field] = field(default_factory=list)
    clustered_by: list[str] = field(default_factory=list)
    sorted_by: list[tuple[str, bool]] = field(default_factory=list)  # each with "descending"
    buckets: int = 0
    external: bool = False
    location: str = ""  # if its files are not in the warehouse
    separators: str = LEVELS
    null: str = "\\N"
    header: int = 0
    encoding: str = "utf-8"
    comment: str = ""
    footer: int = 0
    stored_as: str = TEXTFILE
    serde: str = DELIMITED
    escape: str = ""
    csv_signs: str = ',""'  # the separator, the quote and the escape of OpenCSVSerde
    pattern: str = ""  # of RegexSerDe, or the separator of MultiDelimitSerDe
    ignores_case: bool = False
    properties: dict[str, str] = field(default_factory=dict)  # as they were written
    listed: dict[str, str] = field(default_factory=dict)  # partitions, each with its folder
    lists_all: bool = False  # if not, partitions are also found by their folders
    folder: str = ""  # in the warehouse, of an external table that was renamed
    temporary: bool = False
    loose_times: bool = False  # whether a DATE or TIMESTAMP field may be in any ISO 8601 form
    view: View | None = None

    @property
    def kind(self) -> str:
        return "view" if self.view else "table"

    @property
    def owner(self) -> str:
        """Give the name under which the table's files are listed.

        All external tables share one, because their files outlast them.
        """
        return EXTERNAL if self.external else f"{self.database}.{self.name}"

    def __str__(self) -> str:
        return self.name if self.database == DEFAULT else f"{self.database}.{self.name}"


@dataclass
class Update:
    """An update is what one statement changes in the metastore, in one transaction."""

    new_tables: list[Table] = field(default_factory=list)  # or new definitions of old ones
    dropped_tables: list[Table] = field(default_factory=list)
    dropped_databases: list[str] = field(default_factory=list)
    new_entries: list[Entry] = field(default_factory=list)
    old_entries: list[Entry] = field(default_factory=list)


class Metastore:
    """The metastore is opened anew for each question, so that notebooks can share it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def version(self) -> int:
        """Give the version of the format, which is 0 before the metastore is made."""
        if not self.path.exists():
            return 0
        [(version,)] = self._ask("PRAGMA user_version")
        if version > VERSION:
            raise InputError(f"{self.path} was made by a newer mrlab. Upgrade to open it.")
        return int(version)

    def set_up(self, entries: list[Entry]) -> None:
        """Bring a new metastore, or one of version 1, to this version in one transaction."""
        with self._opened() as store:
            store.executescript(f"BEGIN IMMEDIATE; {_SCHEMA}")
            _add_entries(store, entries)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._connected() as store, store:
                yield store
        except sqlite3.Error as error:
            raise InputError(f"Cannot use the metastore {self.path}: {error}.") from None

    def _connected(self) -> AbstractContextManager[sqlite3.Connection]:
        if browser.IN_BROWSER:
            return browser_storage.database(self.path)
        return closing(sqlite3.connect(self.path))

    def _ask(self, sql: str, *values: str | bytes) -> list[Any]:
        with self._opened() as store:
            return store.execute(sql, values).fetchall()

    def databases(self) -> list[str]:
        return [name for (name,) in self._ask("SELECT name FROM databases ORDER BY name")]

    def tables(self, database: str) -> dict[str, Table]:
        rows = self._ask(
            "SELECT name, definition FROM tables WHERE database = ? ORDER BY name", database
        )
        return {name: _table(json.loads(definition)) for name, definition in rows}

    def all_tables(self) -> list[Table]:
        return [table for name in self.databases() for table in self.tables(name).values()]

    def add_database(self, name: str, comment: str) -> None:
        self._ask("INSERT INTO databases VALUES (?, ?)", name, comment)

    def put_table(self, table: Table) -> None:
        with self._opened() as store:
            _add_table(store, table)

    def entry(self, path: str) -> Entry | None:
        rows = self._ask("SELECT * FROM entries WHERE path = ?", os.fsencode(path))
        return _entry(*rows[0]) if rows else None

    def entries_of(self, owner: str) -> list[Entry]:
        rows = self._ask("SELECT * FROM entries WHERE owner = ? ORDER BY path", owner)
        return [_entry(*row) for row in rows]

    def written_in_version_1(self) -> list[str]:
        """List what version 1 noted of each file that it wrote to a LOCATION."""
        if not self._ask("SELECT 1 FROM sqlite_master WHERE name = 'written'"):
            return []
        return [file for (file,) in self._ask("SELECT file FROM written")]

    def commit(self, change_id: str, update: Update) -> None:
        """Make the update, and note that the change with this id has happened."""
        with self._opened() as store:
            store.execute("INSERT INTO commits VALUES (?)", [change_id])
            for table in update.new_tables:
                _add_table(store, table)
            for table in update.dropped_tables:
                key = table.database, table.name
                store.execute("DELETE FROM tables WHERE database = ? AND name = ?", key)
            for name in update.dropped_databases:
                store.execute("DELETE FROM databases WHERE name = ?", [name])
            for entry in update.old_entries:
                store.execute("DELETE FROM entries WHERE path = ?", [os.fsencode(entry.path)])
            _add_entries(store, update.new_entries)

    def has_committed(self, change_id: str) -> bool:
        return bool(self._ask("SELECT 1 FROM commits WHERE id = ?", change_id))


def _add_table(store: sqlite3.Connection, table: Table) -> None:
    row = table.database, table.name, json.dumps(asdict(table))
    store.execute("INSERT OR REPLACE INTO tables VALUES (?, ?, ?)", row)


def _add_entries(store: sqlite3.Connection, entries: list[Entry]) -> None:
    # Paths are stored as bytes, because a file's name need not be valid Unicode.
    rows = [(os.fsencode(e.path), e.owner, e.digest, e.change, e.is_certain) for e in entries]
    store.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?)", rows)


def _entry(path: bytes, owner: str, digest: str, change: str, is_certain: int) -> Entry:
    return Entry(os.fsdecode(path), owner, digest, change, bool(is_certain))


def _table(stored: dict[str, Any]) -> Table:
    for name in "columns", "partitioned_by":
        stored[name] = [Field(**each | {"type": _type(each["type"])}) for each in stored[name]]
    if stored.get("view"):
        stored["view"] = View(**stored["view"])
    stored.setdefault("loose_times", True)  # only a table of version 1 lacks this
    return Table(**stored)


def _type(stored: dict[str, Any]) -> Type:
    return Type(stored["name"], tuple(map(_type, stored["parts"])), tuple(stored["fields"]))
