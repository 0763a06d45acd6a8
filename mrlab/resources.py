"""Finds the files that come with mrlab, and writes files safely."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).parent


def course_folder(name: str) -> Path:
    """Find a folder of the course: inside the package in a wheel, or beside it in a checkout."""
    packaged = _PACKAGE / "course_files" / name
    return packaged if packaged.is_dir() else _PACKAGE.parent / name


def write_whole(path: Path, content: bytes) -> None:
    """Write a file so that an interruption leaves the old one or the new, and never half."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.{os.getpid()}")
    unfinished.write_bytes(content)
    unfinished.replace(path)


def move_all(moves: list[tuple[Path, Path]]) -> None:
    """Make the moves in order. If one fails or is interrupted, undo those before it."""
    done = []
    try:
        for source, target in moves:
            source.rename(target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            target.rename(source)
        raise
