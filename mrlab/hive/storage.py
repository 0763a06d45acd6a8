"""Where a table's files are, and which of them the warehouse wrote."""

import hashlib
import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from mrlab.errors import InputError, OutputError, RuleError
from mrlab.errors.messages import brief
from mrlab.formats.files import children, is_hidden, locate
from mrlab.hive.metastore import DEFAULT, Entry, Field, Metastore, Table
from mrlab.relational.casts import as_text, parser
from mrlab.relational.decimals import trimmed
from mrlab.relational.expressions import Row
from mrlab.relational.sources import absolute

NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def partition_folder(fields: Sequence[Field], values: Sequence[Any]) -> str:
    """Name the folder of the partition with these values.

    >>> partition_folder([Field("a", None), Field("b", None)], ["x/y", None])
    'a=x%2Fy/b=__HIVE_DEFAULT_PARTITION__'
    """
    values = [trimmed(value) if isinstance(value, Decimal) else value for value in values]
    texts = (NULL_PARTITION if value in (None, "") else as_text(value) for value in values)
    escaped = [
        re.sub(r"""[\x00-\x1f"#%'*/:=?\\<>|{\[\]^]|[. ]$""", lambda m: f"%{ord(m[0]):02X}", text)
        for text in texts
    ]
    if long := [text for text in escaped if len(text.encode(errors="replace")) > 200]:
        raise RuleError(f"{brief(long[0])} is too long for the name of a partition's folder.")
    return "/".join(f"{field.name}={text}" for field, text in zip(fields, escaped, strict=True))


class Storage:
    """A table is a folder, with one folder inside for each partition."""

    def __init__(self, root: Path, metastore: Metastore) -> None:
        self.root, self.metastore = root, metastore
        self._real_root = real(root)

    def database_folder(self, database: str) -> Path:
        return self.root if database == DEFAULT else self.root / f"{database}.db"

    def folder(self, table: Table) -> str:
        if table.folder and not table.location:
            return (self.root / table.folder).as_posix()
        return table.location or (self.database_folder(table.database) / table.name).as_posix()

    def listed_folders(self, table: Table) -> dict[str, str]:
        """Give the folder of each partition that the table's definition lists."""
        return {
            name: path if path == absolute(path) else f"{self.folder(table).rstrip('/')}/{path}"
            for name, path in table.listed.items()
        }

    def relative(self, table: Table, folder: str) -> str:
        """Name a folder from that of its table, if it is inside, so that both can be moved."""
        return folder.removeprefix(self.folder(table).rstrip("/") + "/")

    def partitions(self, table: Table, must_exist: bool = True) -> dict[str, Row]:
        """Give each partition's folder and its values. A listed folder need not exist."""
        found = {} if table.lists_all else self.in_folders(table, must_exist=must_exist)
        for name, folder in self.listed_folders(table).items():
            if folder in found:
                raise InputError(f"Two partitions of {table} have the folder {folder}.")
            texts = [part.partition("=")[2] for part in name.split("/")]
            found[folder] = tuple(map(_value, table.partitioned_by, texts))
        return found

    def in_folders(
        self, table: Table, strict: bool = True, must_exist: bool = False
    ) -> dict[str, Row]:
        """Find partitions by their folders' names. If `strict`, refuse any other name."""
        found: dict[str, Row] = {self.folder(table): ()} if exists(self.folder(table)) else {}
        if not found and must_exist and table.location and table.external:
            raise InputError(f"The LOCATION of {table}, {table.location}, does not exist.")
        for field in table.partitioned_by:
            found = {
                inner: (*row, value)
                for top, row in found.items()
                for inner, value in _below(top, field, strict)
            }
        return found

    def key(self, path: Path) -> str:
        """Give the one name by which the metastore and the journal know a file or folder.

        Links to folders are followed, so a link cannot make another folder's files seem ours.
        """
        path = real(path.parent) / path.name
        if path.is_relative_to(self._real_root):
            path = path.relative_to(self._real_root)
        return path.as_posix()

    def entry_of(self, path: Path) -> Entry | None:
        """Give the entry of a file or folder that the warehouse made, and nobody edited since."""
        entry = self.metastore.entry(self.key(path))
        if entry is None or path.is_symlink():
            return None
        is_intact = has_content(path, entry.digest) if entry.digest else path.is_dir()
        return entry if is_intact else None

    def contents(self, table: Table) -> list[Path]:
        """List a table's folder and all that is in it, down to the files of its partitions."""
        level = [Path(self.folder(table))]
        found = list(level)
        for _ in range(len(table.partitioned_by) + 1):
            level = [path for folder in level for path in visible_in(folder)]
            found += level
        return found

    def folders_by_values(self, table: Table) -> dict[str | None, list[Path]]:
        """Group the folders of a table's partitions, as month=1 and month=01 are one partition."""
        top = Path(self.folder(table))
        groups: dict[str | None, list[Path]] = {}
        for path in self.contents(table):
            groups.setdefault(values_of(table, path.relative_to(top)), []).append(path)
        return groups


def values_of(table: Table, partition: Path) -> str | None:
    """Spell the values in a partition's path in one way, or give None for any other path."""
    names = [name.partition("=") for name in partition.parts]
    if [column.lower() for column, _, _ in names] != [f.name for f in table.partitioned_by]:
        return None
    texts = [text for _, _, text in names]
    return repr(list(map(_value, table.partitioned_by, texts)))  # as text, NaN equals itself


def _value(field: Field, text: str) -> Any:
    return None if text == NULL_PARTITION else parser(field.type)(unquote(text))


def exists(path: str) -> bool:
    fs, inner = locate(path)
    return bool(fs.exists(inner))


def real(path: str | Path) -> Path:
    """Follow all links in a path. Unlike `Path.resolve`, this accepts a loop of links."""
    return Path(os.path.realpath(path))


def digest_of(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def has_content(path: Path, digest: str) -> bool:
    """Tell whether this is a file, and not a link to one, whose content has this digest."""
    return path.is_file() and not path.is_symlink() and digest_of(path) == digest


def visible_in(folder: Path) -> list[Path]:
    """List what a query would find in a folder, which need not exist."""
    if not folder.is_dir():
        return []
    return [path for path in sorted(folder.iterdir()) if not is_hidden(path.name)]


def refuse_other_case(top: Path, partition: str) -> None:
    """Refuse a partition whose folder this disk would take for that of another."""
    for name in Path(partition).parts:
        if (top / name).exists():
            names = os.listdir(top)
            if name not in names and name.casefold() in map(str.casefold, names):
                raise OutputError(
                    f"The partition {partition} differs from another only in letter case, which "
                    "this disk ignores."
                )
        top /= name


def _below(folder: str, field: Field, strict: bool) -> Iterator[tuple[str, Any]]:
    fs, path = locate(folder)
    for child in children(fs, path):
        name = posixpath.basename(child.rstrip("/"))
        column, _, text = name.partition("=")
        if is_hidden(name):
            continue
        if column.lower() != field.name or not fs.isdir(child):
            if not strict:
                continue
            raise InputError(
                f"{folder} holds {name}, but a partitioned table may have only folders such as "
                f"{field.name}=value there. Move it away."
            )
        yield f"{folder.rstrip('/')}/{name}", _value(field, text)


def free_name(name: str, taken: set[str]) -> str:
    """Name a second file as Hive does. The ending stays, as it may name a compression."""
    stem, dot, ending = name.partition(".")
    names = (f"{stem}_copy_{number}{dot}{ending}" if number else name for number in count())
    free = next(each for each in names if each.casefold() not in taken)  # as some disks compare
    taken.add(free.casefold())
    return free


def free_path(path: Path) -> Path:
    """Give this path or, if something is there, one beside it that is free."""
    if not os.path.lexists(path):
        return path
    taken = {name.casefold() for name in os.listdir(path.parent)}
    return path.with_name(free_name(path.name, taken | {path.name.casefold()}))
