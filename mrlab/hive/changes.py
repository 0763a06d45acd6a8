"""What one statement does to the warehouse's files and its metastore: all of it, or nothing.

One rule decides what may be deleted: a file or folder that the warehouse made for this table, and
that has not been edited since.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from mrlab.errors import OutputError
from mrlab.errors.messages import many
from mrlab.hive.journal import KEPT, Journal, NewFile, OldFile, clear, new_staging_folder
from mrlab.hive.locks import AnyLocks
from mrlab.hive.metastore import Entry, Table, Update
from mrlab.hive.storage import (
    Storage,
    digest_of,
    free_name,
    real,
    refuse_other_case,
    values_of,
    visible_in,
)

_ADVICE = "Nothing was changed. Move it away, or write to another table."


class Change:
    """A change is a plan of files to add and remove. It touches no table until it is committed."""

    def __init__(self, storage: Storage, staging: Path) -> None:
        self.staged = staging / "new"  # the statement writes its files here
        self.update = Update()
        self._storage = storage
        self._journal = Journal(storage, staging)

    @property
    def note(self) -> str:
        kept = sum(not old.is_certain for old in self._journal.old_files)
        if not kept:
            return ""
        return (
            f" Moved {many(kept, 'old file')} to {self._storage.root / KEPT}, because an earlier "
            "mrlab did not record whether they are yours. Delete those that you do not need."
        )

    def publish(
        self, table: Table, partitions: Sequence[str], overwrite: bool, staged: Path | None = None
    ) -> None:
        """Plan to move the staged files of each partition into the table."""
        top = Path(self._storage.folder(table))
        if table.lists_all:
            self._enter(table, partitions)
        listed = self._storage.listed_folders(table)
        found = self._storage.folders_by_values(table) if overwrite else {}
        for partition in partitions:
            if "://" in listed.get(partition, ""):
                raise OutputError(
                    f"{partition} can only be read, because its folder is not on this machine."
                )
            refuse_other_case(top, partition)
            folder = Path(listed.get(partition, top / partition))
            if overwrite:
                same = found.pop(values_of(table, Path(partition)), [])
                for old in [folder] if partition in listed else same:
                    self.empty(old, table, "OVERWRITE")
            self._add_folder(folder, table)
            taken = set() if overwrite else {path.name.casefold() for path in visible_in(folder)}
            for file in visible_in((staged or self.staged) / partition):
                self._add_file(file, folder / free_name(file.name, taken), table)

    def _enter(self, table: Table, partitions: Sequence[str]) -> None:
        """Enter the partitions that are written in the table's list."""
        for earlier in self.update.new_tables:  # one statement may write to a table twice
            if str(earlier) == str(table):
                table.listed |= earlier.listed
        for partition in partitions:
            if partition not in table.listed and partition in table.listed.values():
                raise OutputError(f"Another partition of {table} has the folder {partition}.")
            table.listed.setdefault(partition, partition)
        self.update.new_tables.append(table)

    def remove_partition(self, table: Table, folder: Path, statement: str) -> None:
        self.empty(folder, table, statement)
        if entry := self._storage.entry_of(folder):
            self.remove(entry)

    def move_partition(self, table: Table, folder: Path, to_table: Table, to_name: str) -> None:
        """Plan to move a partition's files. They are copied, so that all can still be undone."""
        self.remove_partition(table, folder, "RENAME")
        (self.staged / to_name).mkdir(parents=True, exist_ok=True)
        for file in visible_in(folder):
            shutil.copyfile(file, self.staged / to_name / file.name)
        self.publish(to_table, [to_name], overwrite=False)

    def move_table(self, old: Table, new: Table) -> None:
        top = Path(self._storage.folder(old))
        for folder in map(Path, self._storage.in_folders(old)):
            self.move_partition(old, folder, new, "/".join(folder.relative_to(top).parts))
        self._remove_own(list(filter(Path.is_dir, self._storage.contents(old))), old.owner)

    def hand_over(self, old: Table, new: Table) -> None:
        """Plan to list the files of one table as those of another, where they are."""
        for entry in filter(None, map(self._storage.entry_of, self._storage.contents(old))):
            if entry.owner == old.owner:
                self.update.new_entries.append(replace(entry, owner=new.owner))

    def drop_table(self, table: Table) -> None:
        self.update.dropped_tables.append(table)
        if not table.external and not table.view:
            self._remove_own(self._storage.contents(table), table.owner)

    def drop_database(self, name: str) -> None:
        self.update.dropped_databases.append(name)
        self._remove_own([self._storage.database_folder(name)], name)

    def remove(self, entry: Entry) -> None:
        """Plan to remove a file or folder that is still as the warehouse made it."""
        journal = self._journal
        self.update.old_entries.append(entry)
        if entry.digest:
            hidden = journal.hidden_name(entry.path)
            journal.old_files.append(OldFile(entry.path, hidden, entry.digest, entry.is_certain))
        else:
            journal.old_folders.append(entry.path)

    def commit(self) -> None:
        """Carry out the plan. If that fails, put everything back."""
        try:
            self._journal.apply()
            self._storage.metastore.commit(self._journal.id, self.update)
        finally:
            with suppress(OSError):  # the journal then stays, and the next statement settles it
                self._journal.settle()

    def _remove_own(self, paths: list[Path], owner: str) -> None:
        """Plan to remove the paths that were made for this owner, and to forget its entries."""
        for entry in dict.fromkeys(map(self._storage.entry_of, paths)):  # links may repeat one
            if entry and entry.owner == owner:
                self.remove(entry)
        self.update.old_entries += self._storage.metastore.entries_of(owner)

    def empty(self, folder: Path, table: Table, statement: str) -> None:
        """Plan to remove all files of a folder, or refuse if any must stay."""
        for path in visible_in(folder):
            entry = self._storage.entry_of(path)
            if entry is None or not entry.digest:
                raise OutputError(
                    f"{statement} would delete {path}, which is your own file: this warehouse "
                    f"did not write it, or it was edited since. {_ADVICE}"
                )
            if entry.owner != table.owner:
                raise OutputError(
                    f"{statement} would delete {path}, which was written for another table. "
                    f"{_ADVICE}"
                )
            self.remove(entry)

    def _add_file(self, staged: Path, target: Path, table: Table) -> None:
        storage, journal = self._storage, self._journal
        key, digest = storage.key(target), digest_of(staged)
        listed = storage.metastore.entry(key)
        replaces = listed.change if listed else None
        hidden = journal.hidden_name(key)
        journal.new_files.append(NewFile(storage.key(staged), hidden, key, digest, replaces))
        self.update.new_entries.append(Entry(key, table.owner, digest, journal.id))

    def _add_folder(self, folder: Path, table: Table) -> None:
        """Plan to make a folder and its parents, as far as they do not exist."""
        key = self._storage.key(folder)
        if folder.is_dir() or key in self._journal.new_folders:
            return
        if os.path.lexists(folder) or folder == folder.parent:
            raise OutputError(
                f"{table} needs a folder at {folder}, but none can be made there. Check whether a "
                "file is in the way."
            )
        self._add_folder(folder.parent, table)
        self._journal.new_folders.append(key)
        is_database = real(folder) == real(self._storage.database_folder(table.database))
        self.update.new_entries.append(Entry(key, table.database if is_database else table.owner))


@contextmanager
def changing(storage: Storage, locks: AnyLocks) -> Iterator[Change]:
    """Give a change to plan, and commit it at the end. The caller holds the write lock."""
    staging = new_staging_folder(storage.root)
    change = Change(storage, staging)
    try:
        change.staged.mkdir(parents=True)
        yield change
        with locks.without_readers():
            change.commit()
    finally:
        clear(staging)
