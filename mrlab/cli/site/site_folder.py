"""A new site replaces an older one whole or not at all, and keeps the files that a person added.

The site's file `.mrlab-site.json` has a `version`, and lists the `files` that mrlab wrote.
"""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mrlab.errors import OutputError
from mrlab.resources import move_all, write_whole

RECORD = ".mrlab-site.json"
VERSION = 1


class SiteFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        if Path.cwd().resolve().is_relative_to(self._folder):
            raise OutputError(
                f"The site would replace {self._folder}, which you are working in. Name a folder "
                "for the site alone, and run the command from outside it."
            )
        self._written = self._read_record()

    def _read_record(self) -> set[str]:
        if not _files_in(self._folder):
            return set()
        try:
            record = json.loads((self._folder / RECORD).read_bytes())
            version, written = record["version"], set(record["files"])
        except (OSError, ValueError, LookupError, TypeError):
            raise OutputError(
                f"{self._folder} has other files than a site of mrlab's, and they would be "
                "published with it. Choose a new or an empty folder."
            ) from None
        if version != VERSION:
            raise OutputError(f"A newer mrlab has built the site in {self._folder}. Upgrade mrlab.")
        return written | {RECORD}

    @contextmanager
    def replaced(self) -> Iterator[Path]:
        """Yield a new folder. If the block succeeds, that folder takes the older site's place."""
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".mrlab-", dir=self._folder.parent) as scratch:
            new = Path(scratch, "new")
            yield new
            record = {"version": VERSION, "files": sorted(_files_in(new))}
            write_whole(new / RECORD, json.dumps(record).encode())
            self._keep_added_files(new)
            set_aside = [(self._folder, Path(scratch, "old"))] if self._folder.exists() else []
            move_all([*set_aside, (new, self._folder)])

    def _keep_added_files(self, new: Path) -> None:
        for name in sorted(_files_in(self._folder) - self._written):
            if (new / name).exists():
                raise OutputError(
                    f"You added {self._folder / name}, and the new site has a file of that name. "
                    "Move yours away, and build again."
                )
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(self._folder / name, new / name, follow_symlinks=False)


def _files_in(folder: Path) -> set[str]:
    files = (path for path in folder.rglob("*") if path.is_symlink() or path.is_file())
    return {path.relative_to(folder).as_posix() for path in files}
