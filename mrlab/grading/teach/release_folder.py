"""A new release replaces the files of the last one, and leaves those that a person has added."""

import hashlib
from itertools import count
from pathlib import Path

from mrlab.grading.teach.folder import files_for_students
from mrlab.resources import write_whole

Files = dict[Path, bytes]


class ReleaseFolder:
    """`written` has a hash of each file of the last release, by its path within the course."""

    def __init__(self, root: Path, assignment: str, written: dict[str, str] | None) -> None:
        self._root, self._assignment = root, assignment
        self.written = self._copies_of_sources() if written is None else written

    def _copies_of_sources(self) -> dict[str, str]:
        """Find what an earlier mrlab has released. It kept no list, and copied every file."""
        source, release = (self._root / step / self._assignment for step in ("source", "release"))
        copies = (p for p in release.rglob("*") if (source / p.relative_to(release)).is_file())
        return {p.relative_to(self._root).as_posix(): _hash(p.read_bytes()) for p in copies}

    def intact(self, name: Path) -> bytes | None:
        """Return a file's content, if it is still as it was released."""
        if not (self._root / name).is_file():
            return None
        content = (self._root / name).read_bytes()
        return content if _hash(content) == self.written.get(name.as_posix()) else None

    def replace(self, files: Files) -> list[str]:
        """Write the new release, and say which of the instructor's files were in its way."""
        notes = []
        for name in sorted({*files, *map(Path, self.written), *self._copied_secrets()}):
            path, content = self._root / name, files.get(name)
            if path.is_file() and path.read_bytes() == content:
                continue
            if path.is_file() and self.intact(name) is None:
                notes.append(
                    f"{name} was in the way, and you had added or edited it. It is now "
                    f"{self._move(name)}."
                )
            if content is not None:
                write_whole(path, content)
            else:
                self._delete(name)
        self.written = {name.as_posix(): _hash(content) for name, content in files.items()}
        return notes

    def _copied_secrets(self) -> list[Path]:
        """List what nbgrader's own `generate_assignment` copies, and students must not get."""
        source, release = (
            self._root / "source" / self._assignment,
            Path("release", self._assignment),
        )
        allowed = {release / name for name in files_for_students(source)}
        return [Path(name) for name in self._copies_of_sources() if Path(name) not in allowed]

    def _move(self, name: Path) -> Path:
        places = (Path("replaced", f"release-{number}", *name.parts[1:]) for number in count(1))
        place = next(place for place in places if not (self._root / place).exists())
        (self._root / place).parent.mkdir(parents=True, exist_ok=True)
        (self._root / name).rename(self._root / place)
        return place

    def _delete(self, name: Path) -> None:
        (self._root / name).unlink(missing_ok=True)
        for folder in (self._root / parent for parent in name.parents[:-2]):
            if folder.is_dir() and not any(folder.iterdir()):
                folder.rmdir()


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
