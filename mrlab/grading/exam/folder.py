"""Puts an exam's files into their two folders, either all of them or none."""

import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from mrlab.errors import OutputError
from mrlab.grading.exam import pages
from mrlab.grading.exam.question import Question
from mrlab.resources import move_all

PAPERS, KEYS, SEED = "papers", "keys", "seed.txt"
# File managers leave the last three behind in any folder that they have shown.
_REPLACEABLE = re.compile(r"(paper|key)-\d{3}\.html|seed\.txt|\.DS_Store|Thumbs\.db|desktop\.ini")


def files_of(title: str, variants: Sequence[Sequence[Question]], seed: str) -> dict[str, str]:
    files = {f"{KEYS}/{SEED}": seed + "\n"}
    for number, questions in enumerate(variants, 1):
        files[f"{PAPERS}/paper-{number:03}.html"] = pages.paper(title, number, questions)
        files[f"{KEYS}/key-{number:03}.html"] = pages.key(title, number, questions)
    return files


def refuse_to_replace(folder: Path, overwrite: bool) -> None:
    """Raise an error if writing an exam here would lose anything that was not meant to go."""
    for old in folder / PAPERS, folder / KEYS:
        if old.is_symlink() or old.is_file():
            raise OutputError(f"{old} is a file or a link. Move it, or choose another folder.")
        for path in sorted(old.glob("*")):
            if not (path.is_file() and _REPLACEABLE.fullmatch(path.name)):
                raise OutputError(
                    f"{path} is not part of an exam. Move it, or choose another folder."
                )
            if not overwrite:
                raise OutputError(
                    f"{folder} already holds an exam. Choose another folder, or give --overwrite "
                    "to replace its papers, its keys and its seed."
                )


def write(folder: Path, files: Mapping[str, str], overwrite: bool) -> None:
    refuse_to_replace(folder, overwrite)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as name:
        staging = Path(name)
        (staging / PAPERS).mkdir()
        (staging / KEYS).mkdir(mode=0o700)
        for path, text in files.items():
            (staging / path).write_bytes(text.encode())  # as bytes, so that Windows adds no CR
        old = [name for name in (PAPERS, KEYS) if (folder / name).exists()]
        moves = [(folder / name, staging / f"old-{name}") for name in old]
        move_all(moves + [(staging / name, folder / name) for name in (KEYS, PAPERS)])
