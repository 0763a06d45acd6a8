"""This module makes the students' copies of a course's assignments."""

import hashlib
import json
import logging
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.converters import GenerateAssignment
from nbgrader.utils import capture_log

from mrlab import __version__
from mrlab.errors import CourseError
from mrlab.grading import cells
from mrlab.grading.exercises import load
from mrlab.grading.released import as_released, released_file
from mrlab.grading.teach import release_checks
from mrlab.grading.teach.folder import (
    Course,
    blaming_problems,
    files_for_students,
    helpers_in,
    read_record,
    write_record,
)
from mrlab.grading.teach.release_folder import Files, ReleaseFolder
from mrlab.grading.teach.roster import ROSTER, students_of
from mrlab.resources import course_folder

PERSONAL = "personal"  # the folder that has each student's own copies

_CHECKED_STUDENTS = 3
_DEFINES_PROBLEMS = re.compile(
    rb"^@(\w+\.)*(job_problem|query_problem|prediction|breaking)\(", re.M
)


def release(course: Course) -> list[str]:
    """Release every assignment, and return what the instructor should know."""
    return [note for name in course.assignments() for note in _Release(course, name).run()]


class _Release:
    def __init__(self, course: Course, name: str) -> None:
        self._course, self._name = course, name
        self._source = course.root / "source" / name
        self._paths = course.generated_sources(name)
        self._students = students_of(self._source)
        self._record_path = course.root / ".released" / f"{name}.json"
        self._record = read_record(self._record_path) or {}
        self._folder = ReleaseFolder(course.root, name, self._record.get("files"))

    def run(self) -> list[str]:
        self._refuse_misnamed_problems()
        if not (self._paths or self._course.sources(self._name)):
            usual = cells.problem_file(Path(f"{self._name}.ipynb"))
            return [f"source/{self._name} has no {usual} and no notebook, so it is not released."]
        with _undone_on_failure(self._paths):
            notes = [note for path in self._paths for note in self._refresh(path)]
            content = _fingerprint(self._source)
            fingerprint = cells.derived(self._course.seed, __version__, content)
            is_unchanged = self._record.get("fingerprint") == fingerprint
            unchecked = self._record["notes"] if is_unchanged else self._check(content)
            files = self._copies(is_unchanged)
        notes += unchecked + self._folder.replace(files)
        record = {"fingerprint": fingerprint, "notes": unchecked, "files": self._folder.written}
        write_record(self._record_path, **record)
        if self._students:
            notes.append(f"Hand out {self._name} from {PERSONAL}/, which has each student's copy.")
        return notes

    def _refuse_misnamed_problems(self) -> None:
        used = {cells.problem_file(path).name for path in self._paths}
        used |= {helper.as_posix() for helper in helpers_in(self._source)}
        usual = cells.problem_file(Path(f"{self._name}.ipynb"))
        for path in sorted(self._source.glob("*.py")):
            is_kept_back = self._paths and path.name.startswith("problems_")
            if path.name in used or is_kept_back:
                continue
            if _DEFINES_PROBLEMS.search(path.read_bytes()):
                raise CourseError(
                    f"source/{self._name}/{path.name} defines problems, but they are looked for in "
                    f"{usual}. Rename it, or move it to private/."
                )

    def _refresh(self, path: Path) -> list[str]:
        with blaming_problems(path):
            notebook = cells.refreshed(path, self._course.seed)
        cells.write(notebook, path)
        edited = [cell.id for cell in notebook.cells if cells.is_edited(cell)]
        for id in edited:
            if self._students and id.endswith(("-text", "-answer")):
                raise CourseError(
                    f"The cell {id} of {path.name} was edited by hand, so it cannot follow each "
                    f"student's numbers. Make that edit in {cells.problem_file(path).name}, and "
                    f"undo it in the notebook. Or else delete {ROSTER.as_posix()}."
                )
        notes = "This cell was edited by hand, so it is no longer updated from its problem"
        return [f"{notes}: {path.name}: {id}" for id in edited]

    def _check(self, content: str) -> list[str]:
        shipped = course_folder("exercises") / self._name
        if shipped.is_dir() and _fingerprint(shipped) == content:
            return []  # mrlab's own tests check these
        seeds = [student.seed(self._course.seed) for student in self._students]
        notes = []
        for path in self._paths:
            # What was typed by hand has the numbers of the source notebook.
            release_checks.refuse_given_answers(path, self._course.seed, content)
            for seed in seeds[:_CHECKED_STUDENTS] or [self._course.seed]:
                notes += release_checks.check_model(path, seed, content)
        return list(dict.fromkeys(notes))

    def _copies(self, is_unchanged: bool) -> Files:
        """Return all the files to hand out, by their paths within the course's folder."""
        seed = self._course.seed
        seeds = {Path(PERSONAL, s.id, self._name): s.seed(seed) for s in self._students}
        seeds = seeds or {Path("release", self._name): seed}
        files: Files = {}
        for folder, own_seed in seeds.items():
            for path in self._paths:
                target = folder / released_file(cells.problem_file(path)).name
                kept = self._folder.intact(target) if is_unchanged else None
                files[target] = kept or _public_cases(path, own_seed)
        common = self._made_by_nbgrader()  # last, because it changes the gradebook
        for folder, own_seed in seeds.items():
            files = {folder / name: content for name, content in common.items()} | files
            for path in self._paths if self._students else ():
                files[folder / path.name] = _personal(common[Path(path.name)], path, own_seed)
        return files

    def _made_by_nbgrader(self) -> Files:
        """Let nbgrader work in a new folder, for it deletes whatever is in the old one."""
        with tempfile.TemporaryDirectory(prefix=".release-", dir=self._course.root) as temporary:
            settings = self._course.settings()
            settings.assignment_id, settings.release_directory = self._name, Path(temporary).name
            log = logging.Logger("nbgrader", logging.ERROR)
            converter = GenerateAssignment(settings, config=settings.config, force=True, log=log)
            self._raise_failure(capture_log(converter))
            made = Path(temporary, self._name)
            names = [n for n in files_for_students(self._source) if (made / n).is_file()]
            return {name: (made / name).read_bytes() for name in names}

    def _raise_failure(self, result: dict[str, Any]) -> None:
        if "submissions associated" in result.get("log", ""):
            raise CourseError(
                f"{self._name} has been graded, so it cannot gain or lose a problem. Undo that "
                "edit, and put new problems into a new assignment. Its notebooks are as they were."
            )
        if not result["success"]:
            errors = [line for line in result["log"].split("\n") if "Error: " in line]
            reason = errors[-1] if errors else result["log"]
            raise CourseError(f"nbgrader cannot release {self._name}. {reason}")


@contextmanager
def _undone_on_failure(paths: list[Path]) -> Iterator[None]:
    """Restore the source notebooks on failure, so that they still match the old release."""
    before = {path: cells.read(path) for path in paths if path.exists()}
    try:
        yield
    except BaseException:
        for path, notebook in before.items():
            cells.write(notebook, path)
        raise


def _fingerprint(source: Path) -> str:
    """Hash what a person has written in an assignment, which is the same in every course."""
    digest = hashlib.sha256()
    for path in sorted(source.rglob("*")):
        name = path.relative_to(source)
        if path.is_file() and not any(p.startswith((".", "__pycache__")) for p in name.parts):
            digest.update(name.as_posix().encode())
            if path.suffix == ".ipynb" and cells.problem_file(path).exists():
                written = list(map(cells.written_by_hand, cells.read(path).cells))
                digest.update(json.dumps(written).encode())
            else:
                digest.update(path.read_bytes())
    return digest.hexdigest()


def _public_cases(path: Path, seed: str) -> bytes:
    file, variant = cells.problem_file(path), cells.variant_of(seed)
    with blaming_problems(path):
        return as_released(load(file, variant), variant, file)


def _personal(common: bytes, path: Path, seed: str) -> bytes:
    """Put one student's statements and starters into the notebook that nbgrader has released."""
    own = {c.id: c.source for c in cells.refreshed(path, seed).cells if cells.role_of(c)}
    notebook = nbformat.reads(common.decode(), 4)  # type: ignore[no-untyped-call]
    for cell in notebook.cells:
        if cell.get("id") in own:
            cell.source = cells.for_students(own[cell.id])
    return str(nbformat.writes(notebook)).encode() + b"\n"  # type: ignore[no-untyped-call]
