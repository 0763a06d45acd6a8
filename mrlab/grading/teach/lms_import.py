"""This module unpacks the zip of submissions that Canvas or Moodle hands out."""

import re
import shutil
import unicodedata
import zipfile
from collections import Counter, defaultdict
from itertools import count
from pathlib import Path
from typing import NamedTuple

from mrlab.errors import CourseError
from mrlab.grading import cells
from mrlab.grading.teach.folder import Course, read_record, subfolders, write_record
from mrlab.grading.teach.notebooks import LARGEST, cells_in, likeness
from mrlab.resources import write_whole

_NAMES = {
    # Moodle's number is a participant's in one assignment, not a student's.
    "moodle": re.compile(
        r"(?:.*/)?(?P<name>[^/]+?)_(?P<id>\d+)_assignsubmission_file_?/?(?:.*/)?(?P<file>[^/]+)"
    ),
    "canvas": re.compile(
        r"(?:.*/)?(?P<name>[^/]*?)_(?P<late>LATE_|late_)?(?P<id>\d+)_\d+_(?P<file>[^/]+)"
    ),
}


class Sender(NamedTuple):
    lms: str
    name: str
    id: str


def import_zip(course: Course, path: Path, assignment: str | None) -> tuple[int, list[str]]:
    """Store the submissions. Return their number, and the entries that were skipped."""
    skipped: list[str] = []
    files, late = _read(path, skipped)
    if not files:
        raise CourseError(f"No file in {path} is named as Canvas or Moodle name submissions.")
    masters = [(a, cells.read(s)) for a in course.assignments() for s in course.sources(a)]
    # A zip is one assignment. Whoever sent something else gets a status for this one.
    votes: Counter[str] = Counter()
    for own in files.values():
        sent = [cells_in(content) or [] for content in own.values()]
        votes.update(sorted({a for a, master in masters for s in sent if likeness(s, master)}))
    if not assignment and not votes:
        raise CourseError(f"No notebook in {path} is one of this course's. Pass --assignment.")
    usual = course.assignment(assignment or votes.most_common(1)[0][0])
    namesakes = Counter(_slug(sender.name) for sender in files)
    for sender, own in files.items():
        folder = _folder(course, sender, usual, namesakes[_slug(sender.name)] > 1)
        _store(course, folder, own)
        write_record(folder / ".lms.json", lms=sender.lms, id=sender.id, late=sender in late)
    return len(files), skipped


def _read(path: Path, skipped: list[str]) -> tuple[dict[Sender, dict[str, bytes]], set[Sender]]:
    files: dict[Sender, dict[str, bytes]] = defaultdict(dict)
    late = set()
    try:
        with zipfile.ZipFile(path) as archive:
            for entry in archive.infolist():
                if entry.is_dir() or re.search(r"__MACOSX|/\.ipynb_checkpoints/", entry.filename):
                    continue
                found = ((lms, form.fullmatch(entry.filename)) for lms, form in _NAMES.items())
                lms, match = next(((lms, match) for lms, match in found if match), ("", None))
                if not match:
                    skipped.append(f"{entry.filename} (no student in its name)")
                    continue
                sender = Sender(lms, match["name"], match["id"])
                name = re.sub(r"[^\w.-]", "_", match["file"]).lstrip("._")[-100:] or "file"
                if lms == "canvas":  # it numbers a file that is uploaded again
                    name = re.sub(r"-\d+\.py$", ".py", name)
                while name in files[sender]:
                    name = f"another-{name}"
                if entry.file_size > LARGEST:  # the student still gets a row, with no score
                    skipped.append(f"{entry.filename} (over {LARGEST >> 20} MB)")
                    files[sender]["too-large.txt"] = entry.filename.encode()
                else:
                    files[sender][name] = archive.read(entry)
                if match.groupdict().get("late"):
                    late.add(sender)
    except (zipfile.BadZipFile, RuntimeError) as error:
        raise CourseError(f"Cannot unpack {path}: {error}.") from None
    return files, late


def _slug(name: str) -> str:
    words = re.findall(r"\w+", unicodedata.normalize("NFC", name).lower())
    return "-".join(words).strip("_")[:60] or "student"


def _folder(course: Course, sender: Sender, assignment: str, has_namesake: bool) -> Path:
    submitted, name = course.root / "submitted", _slug(sender.name)
    needs_number = sender.lms == "canvas" or has_namesake
    for student in subfolders(submitted):
        if record := read_record(student / assignment / ".lms.json"):
            if (record.get("lms"), record.get("id")) == (sender.lms, sender.id):
                return student / assignment
            needs_number |= student.name == name
    return submitted / (f"{name}-{sender.id}" if needs_number else name) / assignment


def _store(course: Course, folder: Path, files: dict[str, bytes]) -> None:
    """Write a submission's files. An earlier, different one is moved to `replaced/`."""
    there = {p.name: p.is_file() and p.read_bytes() for p in folder.glob("[!.]*")}
    if there and there != files:
        replaced = course.root / "replaced" / folder.parent.name
        replaced.mkdir(parents=True, exist_ok=True)
        places = (replaced / f"{folder.name}-{number}" for number in count(1))
        shutil.move(folder, next(place for place in places if not place.exists()))
    for name, content in files.items():
        write_whole(folder / name, content)
