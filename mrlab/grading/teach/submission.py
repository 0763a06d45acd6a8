"""This module grades one student's assignment, unless that has been done already."""

import hashlib
import shutil
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import nbformat

from mrlab import __version__
from mrlab.grading import cells
from mrlab.grading.teach import notebooks
from mrlab.grading.teach.folder import Course, read_record, write_record
from mrlab.grading.teach.notebooks import NotGradedError
from mrlab.grading.teach.sandbox import Sandbox
from mrlab.grading.verdict import NOT_ATTEMPTED, RIGHT, WRONG

GRADED = "graded"


@dataclass
class Mark:
    """A mark is for one graded cell. The score is None if a person has to give it."""

    notebook: str
    cell: str
    name: str
    points: float
    score: float | None = None
    state: str = ""
    cause: str = ""
    reasons: list[str] = field(default_factory=list)
    details: str = ""


@dataclass
class HandIn:
    course: Course
    student: str
    assignment: str
    status: str = "not graded: not run yet"
    is_stale: bool = False
    was_resubmitted: bool = False
    marks: list[Mark] = field(default_factory=list)

    def folder(self, step: str = "submitted") -> Path:
        return self.course.root / step / self.student / self.assignment

    def recall(self) -> bool:
        """Load the stored result, and say whether the work and the source are unchanged."""
        if not (record := read_record(self.folder("autograded") / "mrlab.json")):
            return False
        fingerprint = self._fingerprint()
        self.status, self.marks = record["status"], [Mark(**mark) for mark in record["marks"]]
        self.was_resubmitted = record["resubmitted"] or record["fingerprint"][0] != fingerprint[0]
        self.is_stale = record["fingerprint"] != fingerprint
        return not self.is_stale

    def grade(self, sandbox: Sandbox) -> None:
        fingerprint, self.is_stale = self._fingerprint(), False
        self.folder("autograded").mkdir(parents=True, exist_ok=True)
        try:
            sources = self.course.sources(self.assignment)
            self.marks = [mark for source in sources for mark in self._graded(source, sandbox)]
            self.status = GRADED
        except NotGradedError as reason:
            self.status, self.marks = f"not graded: {reason}", []
        marks = [asdict(mark) for mark in self.marks]
        record: dict[str, Any] = {"resubmitted": self.was_resubmitted, "fingerprint": fingerprint}
        record |= {"status": self.status, "marks": marks}
        write_record(self.folder("autograded") / "mrlab.json", **record)

    def _files(self) -> list[tuple[Path, Path]]:
        """List each file with its folder. The source's come last, and replace the student's."""
        folders = self.folder(), self.course.root / "source" / self.assignment
        return [(folder, path) for folder in folders for path in notebooks.files_in(folder)]

    def _fingerprint(self) -> list[str]:
        """Make one hash of the student's files, and one of all else that decides the marks."""
        own, ours = hashlib.sha256(), hashlib.sha256(f"{__version__} {self.course.seed}".encode())
        for folder, path in self._files():
            with path.open("rb") as file:
                content = bytes(path.relative_to(folder)) + file.read(notebooks.LARGEST)
            (own if folder == self.folder() else ours).update(content)
        return [own.hexdigest(), ours.hexdigest()]

    def _graded(self, source: Path, sandbox: Sandbox) -> list[Mark]:
        master = cells.read(source)
        submitted = notebooks.submitted_cells(self.folder(), master)
        notebook = notebooks.assembled(submitted, master)
        code = [cell for cell in notebook.cells if cell.cell_type == "code"]
        for cell in code:
            cell.update(outputs=[], execution_count=None)
        copy = self.folder("autograded") / source.name
        cells.write(notebook, copy)  # to be read by hand, even if it cannot be run
        problems = cells.problem_file(source)
        request = {
            "problems": problems.name if problems.exists() else None,
            "variant": cells.variant_of(self.course.seed),
            "steps": [self._step(cell, source) for cell in code],
        }
        with tempfile.TemporaryDirectory() as files:
            self._copy_files(Path(files))
            results = dict(zip(map(id, code), sandbox.run(files, request), strict=True))
        marks = _marks(source.stem, notebook, master, results)
        cells.write(notebook, copy)
        return marks

    def _step(self, cell: Any, source: Path) -> dict[str, Any]:
        if cells.role_of(cell) == "check" and not cells.is_edited(cell):
            name = cell.metadata.mrlab["problem"]
            secret = cells.derived(self.course.seed, source.stem, name)
            return {"kind": "mark", "problem": name, "secret": secret}
        if notebooks.is_protected(cell) and cell.metadata.nbgrader.get("grade"):
            return {"kind": "test", "source": cell.source, "points": cell.metadata.nbgrader.points}
        return {"kind": "run", "source": cell.source}

    def _copy_files(self, target: Path) -> None:
        for folder, path in self._files():
            if ".ipynb" not in path.name.lower() and path.stat().st_size <= notebooks.LARGEST:
                (target / path.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, target / path.relative_to(folder))


def _marks(name: str, notebook: Any, master: Any, results: dict[int, dict[str, Any]]) -> list[Mark]:
    """Make the marks, and put the results into the notebook for nbgrader's formgrader."""
    blanks = {notebooks.cell_id(cell): cells.for_students(cell.source) for cell in master.cells}
    marks, error, untouched = [], "", False
    for cell in notebook.cells:
        result, grading = results.get(id(cell), {}), cell.metadata.get("nbgrader", {})
        if grading.get("solution"):
            error, untouched = _text(result.get("error")), cell.source == blanks[grading.grade_id]
        shown = _text(result.get("output"))
        if grading.get("grade") or grading.get("task"):
            title = cell.metadata.get("mrlab", {}).get("problem", grading.grade_id)
            marks.append(mark := Mark(name, grading.grade_id, title, grading.points))
            if notebooks.is_protected(cell) and result:
                _fill(mark, result, error, untouched)
                shown = f"{mark.score:g} of {mark.points:g}: {mark.state}. {mark.cause}"
            elif grading.get("solution") and untouched:
                mark.score, mark.state = 0.0, NOT_ATTEMPTED
        if shown:
            cell.outputs = [nbformat.v4.new_output("stream", text=shown)]  # type: ignore[no-untyped-call]
    return marks


def _fill(mark: Mark, result: dict[str, Any], error: str, untouched: bool) -> None:
    """Fill in a mark. The result is from the student's process, so it is not trusted."""
    share = result.get("share")
    if not isinstance(share, int | float) or not 0 <= share <= 1:
        raise NotGradedError("a test gave no score")
    mark.score = min(mark.points, round(share * mark.points, 2))
    mark.state = _text(result.get("state")) or (RIGHT if share == 1 else WRONG)
    mark.cause, mark.details = _text(result.get("cause")), _text(result.get("details"))
    mark.reasons = list(map(_text, result.get("reasons", ())))
    if not share and untouched and mark.state != WRONG:  # a job to be mended, as it was given
        mark.state, mark.cause, mark.reasons = NOT_ATTEMPTED, "", []
    if not share and error:
        mark.state, mark.cause, mark.details = WRONG, "The answer's cell fails", error


def _text(value: Any) -> str:
    return str(value or "")[:4000].encode(errors="replace").decode()
