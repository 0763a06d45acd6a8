"""These are the `mrlab course` commands."""

import importlib.util
import os
import sysconfig
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mrlab.errors import CourseError
from mrlab.errors.messages import many
from mrlab.grading.teach.folder import Course, subfolders

if TYPE_CHECKING:
    from mrlab.grading.teach.batch import Row

_DIR = click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_ASSIGNMENT = click.option(
    "--assignment", help="The assignment, named as its folder in DIR/source is."
)


@click.group()
def course() -> None:
    """Make a course and grade it. These commands are for instructors."""
    if not importlib.util.find_spec("nbgrader"):
        remedy = 'To install it, run this in mrlab\'s folder: pip install ".[teach]"'
        raise CourseError(f"This needs the extra `teach`. {remedy}")
    # nbgrader runs the program `alembic`, which is not on the path unless the venv is activated.
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])


@course.command()
@_DIR
def init(folder: Path) -> None:
    """Make a new course in DIR, with its own numbers in the problems."""
    from mrlab.grading.teach import release as copies

    copies.release(Course.create(folder))
    click.echo(f"Hand out the folders in {folder / 'release'}, and keep all the rest private.")


@course.command()
@_DIR
def release(folder: Path) -> None:
    """Make the students' copies again, after edits in DIR/source."""
    from mrlab.grading.teach import release as copies

    course = Course.open(folder)
    for note in copies.release(course):
        click.echo(note)
    for copy in subfolders(folder / "release"):
        if copy.name not in course.assignments():
            click.echo(f"{copy} has no source any more. Delete it, or do not hand it out.")
    click.echo(f"The copies in {folder / 'release'} are up to date.")


@course.command("import")
@_DIR
@click.argument("archive", metavar="ZIP", type=_FILE)
@_ASSIGNMENT
def import_submissions(folder: Path, archive: Path, assignment: str | None) -> None:
    """Unpack a zip from Canvas or Moodle into DIR/submitted."""
    from mrlab.grading.teach.lms_import import import_zip

    count, skipped = import_zip(Course.open(folder), archive, assignment)
    _say([f"Skipped {entry}" for entry in skipped])
    click.echo(f"{count} submissions are in {folder / 'submitted'}.")


@course.command()
@_DIR
@_ASSIGNMENT
@click.option(
    "--force", is_flag=True, help="Also grade the work that has not changed since the last time."
)
@click.option(
    "--workers",
    type=click.IntRange(1),
    help="How many submissions to run at once. The default is one for each core.",
)
@click.option(
    "--time-limit",
    type=click.FloatRange(1),
    default=120,
    show_default=True,
    metavar="SECONDS",
    help="The processor time that one notebook and its jobs may use. Sleeping counts too, but "
    "waiting for a busy machine does not. A cell may use half of what is left. A limit above the "
    "default also gives each run of a job longer, in proportion.",
)
@click.option(
    "--no-sandbox",
    is_flag=True,
    help="Run the students' code without a sandbox, so that it has all your rights.",
)
def grade(
    folder: Path,
    assignment: str | None,
    force: bool,
    workers: int | None,
    time_limit: float,
    no_sandbox: bool,
) -> None:
    """Grade DIR/submitted, and write grades.csv, report.html and feedback.

    Only new or changed work is run. Run it again after marking by hand, to bring those marks
    and comments into the results.
    """
    from mrlab.grading.teach import batch
    from mrlab.grading.teach.sandbox import Sandbox

    course = Course.open(folder)
    chosen = [course.assignment(assignment)] if assignment else course.assignments()
    sandbox = Sandbox([course.root], not no_sandbox, time_limit)
    sandbox.probe()
    found, others = batch.submissions(course)
    with course.gradebook() as gradebook:
        batch.refuse_unreleased(course, gradebook, {s.assignment for s in found})
        due = [s for s in found if not batch.is_current(s, time_limit) or force]
        waiting = [s for s in due if s.assignment in chosen]
        batch.grade_all(waiting, sandbox, workers)
        _write_results(course, [batch.entered(s, gradebook) for s in found], gradebook)
    _say([f"submitted/{name} was not graded: it is not an assignment's folder." for name in others])
    click.echo(
        f"Of {many(len(found), 'submission')}, the grader ran {len(waiting)} this time. "
        f"See grades.csv, report.html and feedback/ in {Path(folder).resolve()}."
    )


def _write_results(course: Course, rows: "list[Row]", gradebook: Any) -> None:
    from mrlab.grading.teach import batch, feedback, reports

    missing = batch.missing(course, rows, gradebook)
    reports.write_grades(rows, course.root / "grades.csv")
    reports.write_report(rows, missing, course.root / "report.html")
    feedback.write_feedback(rows)
    for name, absent in missing.items():
        own = [row for row in rows if row.submission.assignment == name]
        _say([f"{name}: {line}" for line in reports.attention(own, absent)])


@course.command()
@_DIR
@click.argument("sheet", type=_FILE)
@_ASSIGNMENT
@click.option("--column", help="The heading of the assignment's column in Canvas's gradebook.")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write the copy. The default is the sheet's name with -graded added.",
)
def export(
    folder: Path, sheet: Path, assignment: str | None, column: str | None, output: Path | None
) -> None:
    """Fill in a copy of a Canvas gradebook or a Moodle grading worksheet."""
    from mrlab.grading.teach import batch
    from mrlab.grading.teach.lms_export import fill_in

    course = Course.open(folder)
    found = batch.submissions(course)[0]
    names = [course.assignment(assignment)] if assignment else sorted({s.assignment for s in found})
    if len(names) > 1:
        raise CourseError(
            "There is work for several assignments. Say which with --assignment: "
            f"{', '.join(names)}."
        )
    found = [submission for submission in found if submission.assignment in names]
    if not found or not all(map(batch.is_current, found)):
        raise CourseError("There are no grades, or they are out of date. Run `mrlab course grade`.")
    output = output or sheet.with_name(f"{sheet.stem}-graded.csv")
    with course.gradebook() as gradebook:
        rows = [batch.entered(submission, gradebook) for submission in found]
    filled, notes = fill_in(rows, sheet, output, column)
    _say([*notes, f"{filled} grades are filled in. Upload {output}."])


def _say(lines: list[str]) -> None:
    for line in lines:  # names come from students, and may hold a terminal's control codes
        click.echo("".join(c if c.isprintable() else "?" for c in line))
