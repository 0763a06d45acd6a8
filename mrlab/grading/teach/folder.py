"""A course's folder holds its secret seed, its sources and the copies that are released."""

import json
import os
import secrets
import shutil
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mrlab.errors import CourseError, MapReduceError
from mrlab.errors.messages import suggestion
from mrlab.grading import cells
from mrlab.grading.problem_file import helpers_of
from mrlab.resources import course_folder, write_whole

FORMAT = 1  # of course.json and .lms.json
PRIVATE = "private"  # the folder of an assignment that students and their code never get

_CONFIG = f'''"""Settings for nbgrader's own tools. Run those in this folder."""

c = get_config()  # noqa: F821
c.ClearSolutions.code_stub = {{"python": "{cells.STUB}"}}
c.OverwriteCells.add_missing_cells = True
c.ClearHiddenTests.enforce_metadata = False
c.GenerateFeedback.preprocessors = [
    "nbgrader.preprocessors.GetGrades",
    "nbgrader.preprocessors.ClearHiddenTests",
    "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
]
'''


def read_record(path: Path, latest: int = FORMAT) -> dict[str, Any] | None:
    """Read one of our JSON files, or return None if it is missing or damaged."""
    try:
        record = dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return None
    return record if record.get("format") in range(1, latest + 1) else None


def write_record(path: Path, **record: Any) -> None:
    write_whole(path, json.dumps({"format": FORMAT, **record}, indent=1).encode())


def is_for_students(path: Path) -> bool:
    """Say whether students may have a file, given its path within an assignment's folder."""
    is_hidden = any(part.startswith((".", "__pycache__")) for part in path.parts)
    is_secret = path.parts[0].lower() == PRIVATE or path.name.lower().startswith("problems_")
    return not (is_hidden or is_secret or path.suffix in (".pyc", ".pyo"))


def helpers_in(source: Path) -> set[Path]:
    """Find the modules that an assignment's problems import, which may hold a specification."""
    return {helper for file in source.glob("problems_*.py") for helper in helpers_of(file)}


def files_for_students(source: Path) -> list[Path]:
    """List the files of an assignment's source that are handed out, as relative paths."""
    names = (path.relative_to(source) for path in sorted(source.rglob("*")) if path.is_file())
    helpers = helpers_in(source)
    return [name for name in names if is_for_students(name) and name not in helpers]


def subfolders(folder: Path) -> list[Path]:
    if not folder.is_dir():
        return []
    found = folder.iterdir()
    return sorted(path for path in found if path.is_dir() and not path.name.startswith((".", "__")))


@contextmanager
def blaming_problems(notebook: Path) -> Iterator[None]:
    """Report an error in the instructor's code with its file and line."""
    try:
        yield
    except Exception as error:
        file = cells.problem_file(notebook)
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(file)]
        kind = "" if isinstance(error, MapReduceError) else f"{type(error).__name__}: "
        raise CourseError(
            f"Cannot make {notebook.name} from {file.name}{''.join(lines[-1:])}: {kind}{error}"
        ) from error


@dataclass(frozen=True)
class Course:
    root: Path
    seed: str

    @classmethod
    def open(cls, folder: Path) -> "Course":
        record = read_record(folder / "course.json")
        if not record or not isinstance(record.get("seed"), str):
            raise CourseError(
                f"{folder} has no course.json that this mrlab can read. To make a course, run "
                "`mrlab course init`."
            )
        return cls(folder.resolve(), record["seed"])

    @classmethod
    def create(cls, folder: Path) -> "Course":
        for name in "course.json", "source", "nbgrader_config.py":
            if (folder / name).exists():
                raise CourseError(
                    f"{folder} has a {name} already, and nothing was changed. After edits, run "
                    "`mrlab course release`."
                )
        if set(str(folder.resolve())) & set("[*?"):
            raise CourseError(
                "nbgrader cannot work in a path with [, * or ? in it. Choose another folder than "
                f"{folder.resolve()}."
            )
        course = cls(folder.resolve(), secrets.token_hex(16))
        skipped = shutil.ignore_patterns("__pycache__", ".*")
        shutil.copytree(course_folder("exercises"), folder / "source", ignore=skipped)
        write_whole(folder / "nbgrader_config.py", _CONFIG.encode())
        write_record(folder / "course.json", seed=course.seed)
        os.chmod(folder / "course.json", 0o600)
        (folder / "submitted").mkdir(exist_ok=True)
        return course

    def assignments(self) -> list[str]:
        return [folder.name for folder in subfolders(self.root / "source")]

    def assignment(self, name: str) -> str:
        known = self.assignments()
        if name not in known:
            raise CourseError(f"There is no assignment {name!r}.{suggestion(name, known, 0.4)}")
        return name

    def sources(self, assignment: str) -> list[Path]:
        return sorted((self.root / "source" / assignment).glob("[!.]*.ipynb"))

    def gradebook(self) -> Any:
        from nbgrader.api import Gradebook

        settings = self.settings()
        return Gradebook(settings.db_url, settings.course_id)

    def is_in_step(self, assignment: str) -> bool:
        """Say whether the assignment's notebooks still say what its problems ask."""
        for path in self.generated_sources(assignment):
            with blaming_problems(path):
                asked = cells.questions_in(cells.refreshed(path, self.seed))
            if not path.exists() or asked != cells.questions_in(cells.read(path)):
                return False
        return True

    def generated_sources(self, assignment: str) -> list[Path]:
        """List the notebooks that are made from a file of problems, even if not yet."""
        usual = self.root / "source" / assignment / f"{assignment}.ipynb"
        paths = {usual, *self.sources(assignment)}
        return sorted(path for path in paths if cells.problem_file(path).exists())

    def settings(self) -> Any:
        from nbgrader.coursedir import CourseDirectory
        from traitlets.config.loader import PyFileConfigLoader

        config = PyFileConfigLoader("nbgrader_config.py", str(self.root)).load_config()
        config.CourseDirectory.root = str(self.root)
        return CourseDirectory(config=config)
