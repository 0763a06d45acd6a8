"""Keeps a user's own copies of the lessons and exercises up to date, and never loses an edit.

The folder's file `.mrlab-copies.json` has a `version`, and under `copies` the fingerprint that each
file had when mrlab wrote it. A file that still has that fingerprint has not been edited. The first
release kept no such record, so `copies_of_first_release.json` has the fingerprints of its copies.
"""

import hashlib
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mrlab.errors import OutputError
from mrlab.grading.cells import for_students
from mrlab.resources import course_folder, write_whole

RECORD = ".mrlab-copies.json"
VERSION = 1
_FIRST_RELEASE = Path(__file__).with_name("copies_of_first_release.json")

Files = dict[str, bytes]  # the content of each file, by its path in the user's folder


@dataclass
class Changes:
    """What happened to each lesson and assignment, which is named by its notebook's path."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)  # edited, and mrlab has a newer version


def course_files() -> list[Files]:
    """Return the files of each lesson and each assignment, as a student gets them."""
    units = []
    for lesson in sorted(course_folder("notebooks").glob("*.ipynb")):
        units.append({f"notebooks/{lesson.name}": _for_students(lesson)})
    for notebook in sorted(course_folder("exercises").glob("[!.]*/*.ipynb")):
        files = sorted(notebook.parent.glob("[!._]*"))
        folder = f"exercises/{notebook.parent.name}"
        units.append({f"{folder}/{file.name}": _for_students(file) for file in files})
    return units


def bring_up_to_date(folder: Path) -> Changes:
    """Add the files that the folder lacks, and replace those that the user has never edited."""
    changes = Changes()
    try:
        recorded = _read_record(folder / RECORD)
        written = _read_record(_FIRST_RELEASE) | recorded
        for files in course_files():
            _update(files, folder, written, changes)
        if written != recorded:
            record = {"version": VERSION, "copies": written}
            write_whole(folder / RECORD, json.dumps(record, indent=1).encode() + b"\n")
    except OSError as error:
        raise OutputError(f"The lessons cannot be copied to {folder}: {error}") from None
    return changes


def _update(files: Files, folder: Path, written: dict[str, str], changes: Changes) -> None:
    """Update one lesson or assignment, and note in `written` what its files now hold."""
    name = next(path for path in files if path.endswith(".ipynb"))
    newest = {path: fingerprint(path, content) for path, content in files.items()}
    found = {path: _found(folder / path) for path in files if os.path.lexists(folder / path)}
    edited = [path for path in found if found[path] not in (newest[path], written.get(path))]
    replaced = False
    for path, content in files.items():
        # An answer belongs to the problem as it was set, so one edit keeps all of the old files.
        is_replaced = path in found and found[path] != newest[path] and not edited
        if is_replaced or path not in found:
            write_whole(folder / path, content)
        if is_replaced or found.get(path, newest[path]) == newest[path]:
            written[path] = newest[path]
        replaced = replaced or is_replaced
    if edited:
        changes.edited.append(name)
        if any(written.get(path) != newest[path] for path in files):
            changes.outdated.append(name)
    elif name not in found:
        changes.added.append(name)
    elif replaced:
        changes.updated.append(name)


def fingerprint(path: str, content: bytes) -> str:
    """Sum up what a person can write into a file. Running and saving a notebook changes nothing."""
    text = content.decode("utf-8-sig").replace("\r\n", "\n")
    if path.endswith(".ipynb"):
        cells = [_what_is_written(cell) for cell in json.loads(text)["cells"]]
        text = json.dumps([cell for cell in cells if cell["source"]])
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _what_is_written(cell: dict[str, Any]) -> dict[str, Any]:
    metadata = cell["metadata"]
    return {
        "type": cell["cell_type"],
        "source": "".join(cell["source"]),
        "tags": metadata.get("tags", []),
        "slide": metadata.get("slideshow", {}).get("slide_type", ""),
    }


def _found(path: Path) -> str:
    """Return a copy's fingerprint. A link or a damaged file gets one that mrlab never writes."""
    try:
        return "link" if path.is_symlink() else fingerprint(path.name, path.read_bytes())
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return "damaged"


def _read_record(path: Path) -> dict[str, str]:
    if not path.exists():
        return {}
    try:
        record = json.loads(path.read_bytes())
        version, copies = record["version"], dict(record["copies"])
    except (ValueError, LookupError, TypeError):
        return {}  # without it, an older copy is taken as edited, and so is safe
    if version != VERSION:
        raise OutputError(
            f"A newer mrlab has copied its lessons to {path.parent}. Upgrade mrlab to use them."
        )
    return copies


def _for_students(path: Path) -> bytes:
    """Return a file's content. A notebook loses its outputs, solutions and hidden tests."""
    if path.suffix != ".ipynb":
        return path.read_bytes()
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            source = for_students("".join(cell["source"])).splitlines(keepends=True)
            cell.update(source=source, outputs=[], execution_count=None)
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode() + b"\n"
