"""This module unpacks the zip of submissions that Canvas or Moodle hands out."""

import re
import shutil
import zipfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from mrlab.errors import CourseError
from mrlab.grading import cells
from mrlab.grading.answer_files import files_for
from mrlab.grading.teach.folder import Course, read_record, subfolders, write_record
from mrlab.grading.teach.lms_files import DAMAGED, Upload, arranged, entries, without_copy_numbers
from mrlab.grading.teach.notebooks import LARGEST, cells_in, likeness
from mrlab.resources import write_whole

_RECORD = ".lms.json"
_CANVAS_FILE = r"(?:(?P<upload>\d+)_|(?=(?:text|link)\.html$))(?P<file>[^/]+)"
_NAMES = [
    # Moodle's number is a participant's in one assignment, or a group's, if it has one.
    (
        "moodle",
        r"(?P<name>[^/]+?)(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext)_?/?(?P<file>.+)",
    ),
    ("canvas", r"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]{5})_" + _CANVAS_FILE),
    ("canvas", r"(?P<name>[^/]*?)_(?P<late>LATE_|late_)?(?P<id>\d+)_" + _CANVAS_FILE),
]


class Sender(NamedTuple):
    lms: str
    name: str
    id: str


@dataclass
class Delivery:
    """A delivery is all that the zip holds from one sender."""

    uploads: list[Upload] = field(default_factory=list)
    numbers: list[str] = field(default_factory=list)  # Canvas's, of the uploads
    late: bool = False


def is_anonymous(name: str) -> bool:
    """Say whether this is the name that Canvas or Moodle gives all under anonymous grading."""
    return name.lower() in ("anon", "participant")


def import_zip(course: Course, path: Path, assignment: str | None) -> tuple[int, list[str]]:
    """Store the submissions. Return their number, and the entries that were skipped."""
    skipped: list[str] = []
    deliveries = _read(path, skipped)
    if not deliveries:
        raise CourseError(
            f"No file in {path} is named as Canvas or Moodle name submissions. Use the zip as you "
            "downloaded it from there."
        )
    masters = [(a, cells.read(s)) for a in course.assignments() for s in course.sources(a)]
    problems = {name.lower() for _, master in masters for name in _problems_in(master)}
    files = {}
    for sender, delivery in deliveries.items():
        uploads, unopened = delivery.uploads, list[str]()
        if sender.lms == "canvas":
            uploads = without_copy_numbers(uploads)
        files[sender] = arranged(uploads, problems, unopened)
        skipped += [f"the files in {sender.name}'s {name}" for name in unopened]
    usual = course.assignment(assignment or _usual_assignment(path, list(files.values()), masters))
    namesakes = Counter(_slug(sender.name) for sender in files)
    records = _records(course, usual)
    for sender, delivery in deliveries.items():
        record = sender._asdict() | {"anonymous": is_anonymous(sender.name)}
        record |= {"late": delivery.late, "uploads": delivery.numbers}
        earlier = (student for student, old in records.items() if _is_same_sender(old, record))
        student = next(earlier, None) or _new_name(sender, records, namesakes)
        folder = course.root / "submitted" / student / usual
        _store(course, folder, files[sender])
        write_record(folder / _RECORD, **record)
        records[student] = record
    return len(files), skipped


def _read(path: Path, skipped: list[str]) -> dict[Sender, Delivery]:
    deliveries: dict[Sender, Delivery] = defaultdict(Delivery)
    try:
        with zipfile.ZipFile(path) as archive:
            for name, entry in entries(archive):
                if not (parts := _parsed(name)):
                    skipped.append(f"{name} (no student in its name)")
                    continue
                delivery = deliveries[Sender(parts["lms"], parts["name"], parts["id"])]
                delivery.late |= bool(parts.get("late"))
                if parts.get("upload"):
                    delivery.numbers.append(parts["upload"])
                if entry.file_size > LARGEST:  # the student still gets a row, with no score
                    skipped.append(f"{name} (over {LARGEST >> 20} MB)")
                    delivery.uploads.append(("too-large.txt", name.encode()))
                else:
                    delivery.uploads.append((parts["file"], archive.read(entry)))
    except DAMAGED as error:
        raise CourseError(f"Cannot unpack {path}: {error}.") from None
    return deliveries


def _parsed(path: str) -> dict[str, str] | None:
    """Split an entry's path. The earliest sender counts, for the student chose all that follows.

    >>> _parsed("astudent_12_34_B_7_assignsubmission_file_a.py")["id"]
    '12'
    """
    found = [
        {"lms": lms, **match.groupdict("")}
        for lms, form in _NAMES
        if (match := re.fullmatch(rf"(?:[^/]*/)*?{form}", path))
    ]
    return max(found, key=lambda parts: len(parts["file"]), default=None)


def _problems_in(master: Any) -> set[str]:
    return {cell.metadata.get("mrlab", {}).get("problem", "") for cell in master.cells} - {""}


def _usual_assignment(
    path: Path, hand_ins: list[dict[str, bytes]], masters: list[tuple[str, Any]]
) -> str:
    """A zip is one assignment. Whoever sent something else gets a status for this one."""
    votes: Counter[str] = Counter()
    for files in hand_ins:
        sent = [cells_in(content) or [] for content in files.values()]
        by_cells = {a for a, master in masters if any(likeness(s, master) for s in sent)}
        by_names = {a for a, m in masters for p in _problems_in(m) if files_for(p, files, False)}
        votes.update(by_cells or by_names)
    if not votes:
        raise CourseError(
            f"No notebook in {path} is one of this course's, and no file is named after a problem. "
            "Pass --assignment."
        )
    best = sorted(name for name in votes if votes[name] == max(votes.values()))
    if len(best) > 1:
        raise CourseError(f"{path} fits {' and '.join(best)} equally well. Pass --assignment.")
    return best[0]


def _records(course: Course, assignment: str) -> dict[str, dict[str, Any]]:
    """Return what earlier imports of the assignment have recorded, by student."""
    students = subfolders(course.root / "submitted")
    return {s.name: record for s in students if (record := read_record(s / assignment / _RECORD))}


def _is_same_sender(old: dict[str, Any], new: dict[str, Any]) -> bool:
    if old.get("lms") != new["lms"]:
        return False
    if old.get("anonymous") and set(old.get("uploads", [])) & set(new["uploads"]):
        return True  # Canvas now tells whose files these are
    # In Moodle, a group and a participant may have the same number.
    names = {old.get("name", new["name"]), new["name"]}
    names_agree = new["lms"] == "canvas" or len(names) == 1 or any(map(is_anonymous, names))
    return old.get("id") == new["id"] and names_agree


def _slug(name: str) -> str:
    return "-".join(re.findall(r"\w+", name.lower())).strip("_")[:60] or "student"


def _new_name(sender: Sender, records: dict[str, Any], namesakes: Counter[str]) -> str:
    name = _slug(sender.name)
    is_shared = namesakes[name] > 1 or name in records or is_anonymous(name)
    if sender.id and (sender.lms == "canvas" or is_shared):
        name = f"{name}-{sender.id}"
    taken = {student.lower() for student in records}
    while name.lower() in taken:
        name += "-2"
    return name


def _store(course: Course, folder: Path, files: dict[str, bytes]) -> None:
    """Write a submission's files. An earlier, different one is moved to `replaced/`."""
    paths = (path for path in folder.rglob("[!.]*") if not path.is_dir())
    there = {p.relative_to(folder).as_posix(): p.is_file() and p.read_bytes() for p in paths}
    if there and there != files:
        replaced = course.root / "replaced" / folder.parent.name
        replaced.mkdir(parents=True, exist_ok=True)
        places = (replaced / f"{folder.name}-{number}" for number in count(1))
        shutil.move(folder, next(place for place in places if not place.exists()))
    for name, content in files.items():
        write_whole(folder / name, content)
