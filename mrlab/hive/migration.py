"""Taking over a warehouse of version 1, which listed only the files that it wrote to a LOCATION."""

import ast
import json
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from mrlab.hive.journal import KEPT, keep
from mrlab.hive.metastore import DEFAULT, EXTERNAL, Entry, Table
from mrlab.hive.storage import Storage, digest_of, real, visible_in

_JOURNAL = "moves.json"
_INSERTED = re.compile(r"\d{6}_0(_copy_\d+)?")  # the names that INSERT gives


def entries(storage: Storage) -> list[Entry]:
    """Work out which files and folders version 1 made."""
    metastore = storage.metastore
    if metastore.version() == 0:
        return []
    found = [Entry(f"{name}.db", name) for name in metastore.databases() if name != DEFAULT]
    for table in metastore.all_tables():
        if not table.location:
            found += _entries_in(storage, Path(storage.folder(table)), table)
    for note in metastore.written_in_version_1():
        name, size, modified = ast.literal_eval(note)
        file = Path(name)
        if _is_file(file) and (file.stat().st_size, file.stat().st_mtime_ns) == (size, modified):
            found.append(Entry(storage.key(file), EXTERNAL, digest_of(file)))
    return found


def _entries_in(storage: Storage, folder: Path, table: Table, depth: int = 0) -> Iterator[Entry]:
    """List what may be ours in the folder of a table without LOCATION, or of its partition.

    A file that LOAD copied cannot be told from one that the user put there, so it is not certain.
    In an external table, only a file with a name that INSERT gives is listed, as not certain.
    """
    is_linked = real(folder) != real(storage.root) / folder.relative_to(storage.root)
    if is_linked or not folder.is_dir():
        return
    yield Entry(storage.key(folder), table.owner)
    for path in visible_in(folder):
        if depth < len(table.partitioned_by):
            if path.name.startswith(f"{table.partitioned_by[depth].name}="):
                yield from _entries_in(storage, path, table, depth + 1)
            continue
        is_inserted = bool(_INSERTED.fullmatch(path.name))
        if _is_file(path) and (is_inserted or not table.external):
            is_certain = is_inserted and not table.external
            yield Entry(storage.key(path), table.owner, digest_of(path), is_certain=is_certain)


def _is_file(path: Path) -> bool:
    return os.path.isfile(path) and not path.is_symlink() and os.access(path, os.R_OK)


def has_journal(staging: Path) -> bool:
    """Tell whether version 1 was killed while it moved the files of this staging folder."""
    return (staging / _JOURNAL).exists()


def undo(storage: Storage, staging: Path) -> None:
    """Undo the moves of version 1, except where a file newer than the journal shows later work."""
    journal = staging / _JOURNAL
    began = journal.stat().st_mtime_ns
    for source, target in reversed(_moves(storage, staging)):
        if not os.path.lexists(target) or os.path.lexists(source):
            continue
        if source.is_relative_to(staging):  # a new file, which was moved into the table
            if target.lstat().st_mtime_ns <= began:
                shutil.move(target, source)
        elif source.parent.is_dir() and not _has_newer(source.parent, began):
            shutil.move(target, source)
    for old in sorted(staging.glob("old-*/*")):  # those that could not go back
        keep(old, storage.root / KEPT / old.name)
    journal.unlink()


def _has_newer(folder: Path, moment: int) -> bool:
    return any(path.lstat().st_mtime_ns > moment for path in visible_in(folder))


def _moves(storage: Storage, staging: Path) -> list[tuple[Path, Path]]:
    """Read the journal, whose paths are those of the place where the warehouse was then."""
    try:
        moves = [tuple(map(Path, move)) for move in json.loads((staging / _JOURNAL).read_bytes())]
    except ValueError:  # it was not written to its end, so nothing has been moved
        return []
    parents = (parent for move in moves for path in move for parent in path.parents)
    then = next((parent.parent for parent in parents if parent.name == staging.name), storage.root)

    def now(path: Path) -> Path:
        return storage.root / path.relative_to(then) if path.is_relative_to(then) else path

    return [(now(source), now(target)) for source, target in moves]
