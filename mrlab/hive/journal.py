"""The journal: the list of one statement's moves, by which they are undone after a failure.

A new file first gets a hidden name in the folder where it belongs, which may take a copy to
another disk. Then the old files get hidden names, and the new ones their real names. These are
renames within one folder, which need no space and are never half done. One transaction of the
metastore then commits the change, and only after that are the old files deleted.
"""

import json
import os
import re
import secrets
import shutil
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from mrlab.errors import InputError, OutputError
from mrlab.hive.storage import Storage, free_path, has_content

STAGING = ".staging-"
KEPT = "kept-files"  # no table can have this name
_JOURNAL, _DRAFT = "journal.json", "journal.draft"
_NAME = re.compile(r"\.staging-[0-9a-f]{16}")
_IN_VERSION_1 = re.compile(r"new|old-\d+|moves\.json")  # all that its staging folders held


class NewFile(NamedTuple):
    """This is a file that a change adds, with the three paths that it has in turn."""

    staged: str
    hidden: str
    path: str
    digest: str
    replaces: str | None  # the `Entry.change` that this path had before, if it had an entry


class OldFile(NamedTuple):
    path: str
    hidden: str
    digest: str
    is_certain: bool  # that the warehouse wrote it; if not, it is kept


@dataclass
class Journal:
    """A journal holds the moves of one change. Each path is a `Storage.key`."""

    storage: Storage
    staging: Path
    new_files: list[NewFile] = field(default_factory=list)
    old_files: list[OldFile] = field(default_factory=list)
    new_folders: list[str] = field(default_factory=list)  # outermost first
    old_folders: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, storage: Storage, staging: Path) -> "Journal | None":
        """Read the journal in a staging folder, if one was written."""
        try:
            new, old, new_folders, old_folders = json.loads((staging / _JOURNAL).read_bytes())
            new, old = [NewFile(*each) for each in new], [OldFile(*each) for each in old]
        except FileNotFoundError:
            return None
        except (ValueError, TypeError):
            raise InputError(
                "A statement was stopped halfway and cannot be undone, because the journal in "
                f"{staging} is damaged. Move that folder away, and check the table that was "
                f"written last. Its old files may have names that start with {STAGING}."
            ) from None
        return cls(storage, staging, new, old, new_folders, old_folders)

    @property
    def id(self) -> str:
        return self.staging.name.removeprefix(STAGING)

    def hidden_name(self, key: str) -> str:
        """Give the next file of this change a name in its own folder that queries skip."""
        number = len(self.new_files) + len(self.old_files)
        return Path(key).with_name(f"{self.staging.name}-{number}").as_posix()

    def is_committed(self) -> bool:
        return self.storage.metastore.has_committed(self.id)

    def is_waiting(self) -> bool:
        """Tell whether all that is left to settle is in folders that are missing for now."""
        keys = [new.path for new in self.new_files] + [old.path for old in self.old_files]
        return bool(keys) and all(map(self._is_away, keys))

    def _is_away(self, key: str) -> bool:
        """Tell whether a file's folder is outside and missing, as on an unplugged disk."""
        folder = Path(key).parent
        while folder.as_posix() in self.new_folders:
            folder = folder.parent
        return folder.is_absolute() and not folder.is_dir()

    def _write(self) -> None:
        moves = [self.new_files, self.old_files, self.new_folders, self.old_folders]
        (self.staging / _DRAFT).write_text(json.dumps(moves), encoding="utf-8")
        os.replace(self.staging / _DRAFT, self.staging / _JOURNAL)

    def apply(self) -> None:
        """Write the journal, and then make its moves."""
        root = self.storage.root
        self._write()
        for key in self.new_folders:
            (root / key).mkdir()
        for new in self.new_files:
            shutil.move(root / new.staged, root / new.hidden)
        for old in self.old_files:
            os.rename(root / old.path, root / old.hidden)
            if not has_content(root / old.hidden, old.digest):
                raise OutputError(f"{root / old.path} has just been edited. Nothing was changed.")
        for new in self.new_files:
            if self._exists(new.path):
                raise OutputError(f"Another program has just made {root / new.path}. Try again.")
            os.rename(root / new.hidden, root / new.path)

    def settle(self) -> None:
        """Finish the change if it was committed, and otherwise undo it.

        If this is stopped at any point, it can safely be done again. The journal stays only for
        the files whose folder is missing.
        """
        rest = replace(
            self,
            new_files=[new for new in self.new_files if self._is_away(new.path)],
            old_files=[old for old in self.old_files if self._is_away(old.path)],
        )
        if self.is_committed():
            self._finish()
        else:
            self._undo()
        if rest.new_files or rest.old_files:
            rest._write()
        else:
            (self.staging / _JOURNAL).unlink(missing_ok=True)

    def _finish(self) -> None:
        root = self.storage.root
        for old in self.old_files:
            if old.is_certain:
                (root / old.hidden).unlink(missing_ok=True)
            elif self._exists(old.hidden):
                keep(root / old.hidden, root / KEPT / old.path)
        self._remove_empty(self.old_folders)

    def _undo(self) -> None:
        root = self.storage.root
        # A new file can have its real name only while all old files of its folder are hidden.
        as_before = {
            Path(old.path).parent for old in self.old_files if not self._exists(old.hidden)
        }
        for new in self.new_files:
            if Path(new.path).parent not in as_before and self._is_in_place(new):
                (root / new.path).unlink()
        for old in self.old_files:
            if self._exists(old.hidden):
                os.rename(root / old.hidden, free_path(root / old.path))
        for new in self.new_files:
            if self._exists(new.hidden):
                (root / new.hidden).unlink()
        self._remove_empty(self.new_folders)

    def _is_in_place(self, new: NewFile) -> bool:
        """Tell whether the file under this real name is the one that this change put there."""
        if self._exists(new.staged) or self._exists(new.hidden):
            return False
        entry = self.storage.metastore.entry(new.path)
        if entry and entry.change != new.replaces:  # a later statement has written this file
            return False
        return has_content(self.storage.root / new.path, new.digest)

    def _exists(self, key: str) -> bool:
        return os.path.lexists(self.storage.root / key)

    def _remove_empty(self, folders: list[str]) -> None:
        for key in sorted(folders, reverse=True):  # a folder comes after those inside it
            with suppress(OSError):  # it is gone, or holds something of the user's
                (self.storage.root / key).rmdir()


def keep(file: Path, target: Path) -> None:
    """Move a file that may be the user's own, without replacing any other."""
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(file, free_path(target))


def new_staging_folder(root: Path) -> Path:
    """Choose a name for a staging folder, which is also the id of its change."""
    return root / f"{STAGING}{secrets.token_hex(8)}"


def clear(staging: Path) -> None:
    """Delete a staging folder, unless its journal has yet to be settled."""
    if not (staging / _JOURNAL).exists():
        shutil.rmtree(staging, ignore_errors=True)


def staging_folders(root: Path) -> list[Path]:
    """List a warehouse's staging folders, and not the user's folders with names like theirs."""
    return [folder for folder in sorted(root.glob(f"{STAGING}*")) if _is_staging(folder)]


def _is_staging(folder: Path) -> bool:
    try:
        names = os.listdir(folder)
    except OSError:  # it is a file, or its writer has just removed it
        return False
    return bool(_NAME.fullmatch(folder.name)) or all(map(_IN_VERSION_1.fullmatch, names))
