import json
import os
import re
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from mrlab.grading import cells, load
from mrlab.grading.teach.folder import Course
from mrlab.grading.teach.submission import HandIn
from tests.grading.classroom import (
    NAME,
    blank,
    changed,
    feedback,
    grades,
    hand_in,
    mrlab,
    place_of,
    solved,
)

pytestmark = pytest.mark.slow


def nbgrader(course, *arguments):
    command = [sys.executable, "-m", "nbgrader", *arguments]
    result = subprocess.run(command, cwd=course, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def source_of(course):
    return course / "source" / NAME / f"{NAME}.ipynb"


def test_init_makes_a_secret_course_and_never_overwrites(tmp_path, course):
    mrlab("course", "init", other := tmp_path / "other")
    seed = Course.open(other).seed
    released = [path for path in (other / "release").rglob("*") if path.is_file()]
    assert len(released) == 34 and blank(other) != blank(course)
    for text in (path.read_text(encoding="utf-8") for path in released):
        assert not re.search(f"SOLUTION|HIDDEN|of this course|[.]mark[(]|{seed}", text)
    assert "nothing was changed" in mrlab("course", "init", other, fails=True)
    assert Course.open(other).seed == seed
    assert "cannot work in" in mrlab("course", "init", tmp_path / "a[1]", fails=True)
    assert "course init" in mrlab("course", "grade", tmp_path, fails=True)


def test_start_gives_what_nbgrader_releases_and_it_runs_without_nbgrader(tmp_path, course):
    mrlab("start", tmp_path, "--no-lab")
    path = tmp_path / "exercises" / NAME / f"{NAME}.ipynb"
    master = cells.read(source_of(course))
    assert [cells.for_students(c.source) for c in master.cells] == [
        c.source for c in blank(course).cells
    ]
    assert "SOLUTION" not in path.read_text(encoding="utf-8")
    notebook = cells.read(path)
    notebook.cells.insert(
        0, nbformat.v4.new_code_cell("import sys; sys.modules['nbgrader'] = None")
    )
    NotebookClient(notebook, resources={"metadata": {"path": path.parent}}).execute()
    assert json.dumps(notebook).count("Not attempted.") == 2 * 4  # as text and as HTML


def test_hints_come_one_at_a_time(course, capsys):
    exercises = load(cells.problem_file(source_of(course)))
    for expected in 1, 2, 3:
        exercises.hint("warm_days")
        assert len(lines := capsys.readouterr().out.splitlines()) == expected
    assert lines[-1] == "There are no more hints."


def test_release_keeps_what_was_written_by_hand_and_plain_cells_are_graded(course, sandbox):
    notebook = changed(cells.read(source_of(course)), "", "Due on Friday.", "title")
    notebook.cells[place_of(notebook, "takings-check")].metadata.nbgrader.points = 20
    for id, new, source, kind in [
        ("plain", nbformat.v4.new_code_cell, "assert warm_days.reducer", {"locked": True}),
        ("essay", nbformat.v4.new_markdown_cell, "Because.", {"solution": True}),
    ]:
        grading = {"grade": True, "grade_id": id, "points": 2, "schema_version": 3}
        grading |= {"locked": False, "solution": False, **kind}
        notebook.cells.append(new(source, metadata={"nbgrader": grading}))
    cells.write(notebook, source_of(course))
    hand_in(course, "a", solved_before := solved_copy(course))
    assert "course release" in mrlab("course", "grade", course, fails=True)
    assert "was edited by hand" in mrlab("course", "release", course)
    assert "Due on Friday." in blank(course).cells[0].source
    solved_before.cells.append(blank(course).cells[-1])
    hand_in(course, "b", changed(solved_before, "", "My reasons.", solved_before.cells[-1].id))
    mrlab("course", "grade", course)
    assert grades(course) == {"a": ("52", "graded"), "b": ("", "needs manual marks")}


def test_an_edit_that_cannot_be_released_changes_nothing(course):
    hand_in(course, "a", released := blank(course))
    mrlab("course", "grade", course, "--no-sandbox")
    problems = cells.problem_file(source_of(course))
    original = problems.read_text(encoding="utf-8")
    problems.write_text(original.replace("def takings", "def income"), encoding="utf-8")
    assert "new assignment" in mrlab("course", "release", course, fails=True)
    assert blank(course) == released
    for edit, words in ("range(20, 25)", "course release"), ("range((", "SyntaxError"):
        problems.write_text(original.replace("range(5, 20)", edit), encoding="utf-8")
        assert words in mrlab("course", "grade", course, "--no-sandbox", fails=True)
    problems.write_text(original, encoding="utf-8")
    mrlab("course", "release", course)
    assert blank(course) == released and grades(course) == {"a": ("0", "graded")}


def solved_copy(course):
    notebook = cells.read(source_of(course))
    notebook.cells = [cell for cell in notebook.cells if cells.role_of(cell)]
    return notebook


def test_grading_resumes_and_a_regrade_keeps_manual_marks(course, sandbox, monkeypatch):
    for student in "ab":
        hand_in(course, student, blank(course))
    real = HandIn.grade

    def interrupted(submission, sandbox):
        if submission.student == "b":
            raise KeyboardInterrupt
        real(submission, sandbox)

    with monkeypatch.context() as patch:
        patch.setattr(HandIn, "grade", interrupted)
        mrlab("course", "grade", course, "--workers", 1, fails=True)
    assert "ran 1 this time" in mrlab("course", "grade", course)
    cell = blank(course).cells[place_of(blank(course), "takings-check")].id
    with Course.open(course).gradebook() as gradebook:
        gradebook.find_grade(cell, NAME, NAME, "a").manual_score = 7
        gradebook.db.commit()
    hand_in(course, "b", solved(course))
    assert "ran 1 this time" in mrlab("course", "grade", course)
    assert "ran 2 this time" in mrlab("course", "grade", course, "--force")
    assert grades(course) == {"a": ("7", "graded"), "b": ("40", "graded")}
    assert "set by hand" in feedback(course, "a")
    hand_in(course, "a", solved(course))
    (course / "source" / "other").mkdir()
    mrlab("course", "grade", course, "--assignment", "other")
    assert grades(course)["a"][1].startswith("graded (out of date)")
    mrlab("course", "grade", course)
    assert grades(course)["a"] == ("37", "graded (resubmitted: check the manual marks)")


def test_nbgraders_own_tools_agree_and_late_and_missing_are_reported(course, sandbox):
    off = "get_ipython().ast_node_interactivity = 'none'"
    partly = changed(
        changed(solved(course), "KINDS + 1", "0", "first_counters-answer"),
        "",
        off,
        "readers-answer",
    )
    (hand_in(course, "a", partly) / "timestamp.txt").write_text("2030-01-02 00:00:00 UTC")
    nbgrader(course, "db", "assignment", "add", NAME, "--duedate", "2030-01-01 00:00:00 UTC")
    nbgrader(course, "db", "student", "add", "absent")
    nbgrader(course, "autograde", NAME)
    nbgrader(course, "generate_feedback", NAME)
    assert "HIDDEN" not in feedback(course, "a")
    with Course.open(course).gradebook() as gradebook:
        assert gradebook.find_submission(NAME, "a").score == 36.67
    said = mrlab("course", "grade", course)
    assert grades(course) == {"a": ("36.67", "graded")}
    assert "Late: a" in said and "Missing: absent" in said
    nbgrader(course, "generate_feedback", NAME, "--force")
    nbgrader(course, "export", "--to", "csv", "--CsvExportPlugin.to=theirs.csv")
    assert "36.67" in (course / "theirs.csv").read_text()


@pytest.mark.parametrize("bwrap", [None, "#!/bin/sh\necho no namespaces >&2; exit 1"])
def test_without_a_sandbox_grading_refuses_unless_told(bwrap, course, tmp_path, monkeypatch):
    if bwrap:
        (tmp_path / "bwrap").write_text(bwrap)
        os.chmod(tmp_path / "bwrap", 0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}")
    hand_in(course, "a", blank(course))
    said = mrlab("course", "grade", course, fails=True)
    assert "install bubblewrap" in said and "--no-sandbox" in said
    assert not (course / "autograded").exists()
    mrlab("course", "grade", course, "--no-sandbox")
    assert grades(course) == {"a": ("0", "graded")}
