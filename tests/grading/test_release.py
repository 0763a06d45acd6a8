"""What `release` hands out, what it refuses, and what it leaves alone."""

import json
import shutil
from pathlib import Path

import nbformat
import pytest

from mrlab.errors import CourseError
from mrlab.grading import cells, load
from mrlab.grading.teach import release_checks
from mrlab.grading.teach.folder import Course, write_record
from mrlab.grading.teach.release import release as release_course
from mrlab.grading.teach.roster import Student, owners_of, students_of
from mrlab.resources import course_folder
from tests.grading.classroom import NAME, grades, mrlab, place_of

PROBLEMS = '''"""Rain"""
from mrlab.grading import job_problem

@job_problem(
    files={"rain": {"town": list("abcdefgh"), "day": range(1, 29), "mm": range(50)}},
    parameters={"first": range(2, 15)},
)
def wettest(rain, first):
    """Give each town's highest rainfall, from day $first on."""
    return {row.town: row.mm for row in sorted(rain, key=lambda row: row.mm) if row.day >= first}
'''
CONSTANTS = "".join(f"{name} = 0  # of this course\n" for name in ("SEPARATOR", "RAIN", "FIRST"))
SOLUTION = """import mrlab as mr
def rainfall(offset, line):
    row = dict(zip(RAIN, line.split(SEPARATOR)))
    if int(row["day"]) >= FIRST:
        yield row["town"], int(row["mm"])
wettest = mr.Job(rainfall, lambda town, amounts: [(town, max(amounts))])
"""


@pytest.fixture
def rain(tmp_path):
    """A course with one problem of the instructor's own, which has not been released."""
    root = tmp_path / "course"
    Course.create(root)
    write_record(root / "course.json", seed="rain")
    shutil.rmtree(root / "source")
    put(root, "source/rain/problems_rain.py", PROBLEMS)
    return root


def put(root, name, text):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text, encoding="utf-8")


def release(root):
    return "\n".join(release_course(Course.open(root)))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def edit_source(root, edit):
    path = root / "source/rain/rain.ipynb"
    notebook = cells.refreshed(path, "rain")
    edit(notebook.cells, notebook.cells[place_of(notebook, "-answer")])
    cells.write(notebook, path)


def test_a_release_has_public_cases_that_check_with_the_courses_numbers(course, monkeypatch):
    folder, variant = course / "release" / NAME, cells.variant_of(Course.open(course).seed)
    assert set(contents(folder)) == {f"{NAME}.ipynb", "problems_01_first_jobs.json"}
    monkeypatch.chdir(folder)
    names = {"__name__": "__main__"}
    exec(cells.read(folder / f"{NAME}.ipynb").cells[1].source, names)
    source = cells.read(course / "source" / NAME / f"{NAME}.ipynb")
    exec(source.cells[place_of(source, "warm_days-answer")].source, names)
    assert names["exercises"].judge("warm_days", names["warm_days"]).state == "right"
    assert not hasattr(load("problems_01_first_jobs.py", variant)["warm_days"], "specification")


def test_no_shipped_cell_counts_as_edited():
    notebooks = map(cells.read, course_folder("exercises").glob("*/*.ipynb"))
    assert [cell.id for n in notebooks for cell in n.cells if cells.is_edited(cell)] == []


@pytest.mark.parametrize(("old", "new"), [("import mrlab as mr\n", ""), ("as mr", "as mr, math")])
def test_an_edited_setup_cell_follows_the_course(old, new, tmp_path):
    path = shutil.copytree(course_folder("exercises") / NAME, tmp_path / NAME) / f"{NAME}.ipynb"
    notebook = cells.read(path)
    notebook.cells[1].source = notebook.cells[1].source.replace(old, new)
    cells.write(notebook, path)
    setup = cells.refreshed(path, "seed").cells[1]
    assert cells.variant_in(setup.source) == cells.variant_of("seed")
    assert f"import mrlab {new or 'as mr'}\n" in setup.source
    assert cells.is_edited(setup) == bool(new)


@pytest.mark.slow
def test_private_files_stay_back_and_the_instructors_files_stay_put(rain):
    reads = 'import towns\nfrom pathlib import Path\nopen("notes.txt").close()\n'
    reads += '(Path(__file__).parent / "private/key.txt").read_text()\n'
    put(rain, "source/rain/problems_rain.py", PROBLEMS + reads)
    for name in "towns.py", "notes.txt", "old.txt", "private/key.txt", "lib/__init__.py", "a.pyc":
        put(rain, f"source/rain/{name}", "")
    put(rain, "release/rain/README.txt", "mine")
    assert "no model solution for wettest" in release(rain)
    (rain / "source/rain/old.txt").unlink()
    put(rain, "release/rain/notes.txt", "edited")
    assert "replaced" in release(rain)
    expected = {"rain.ipynb", "problems_rain.json", "notes.txt", "README.txt", "lib/__init__.py"}
    assert set(contents(rain / "release/rain")) == expected
    assert list(contents(rain / "replaced").values()) == [b"edited"]


@pytest.mark.slow
def test_an_earlier_releases_problems_are_withdrawn(tmp_path):
    root = shutil.copytree(Path(__file__).parents[1] / "stored/course-1", tmp_path / "course")
    assert Course.open(root).is_in_step("rain")
    put(root, "release/rain/README.txt", "mine")
    release(root)
    expected = {"rain.ipynb", "problems_rain.json", "README.txt"}
    assert set(contents(root / "release/rain")) == expected


def typed_over(notebook, answer):
    answer.source = answer.source.replace("wettest = ...", SOLUTION)


def in_a_new_cell(notebook, answer):
    notebook.insert(2, nbformat.v4.new_code_cell(SOLUTION))


def under_another_name(notebook, answer):
    notebook.append(nbformat.v4.new_code_cell(SOLUTION.replace("wettest", "job")))


def as_model(solution):
    def edit(notebook, answer):
        answer.source = answer.source.replace("### END", f"{solution}### END")

    return edit


def in_markdown(notebook, answer):
    as_model(SOLUTION)(notebook, answer)
    notebook.append(nbformat.v4.new_markdown_cell(f"```\n{SOLUTION}```"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (typed_over, "answer to wettest: cell 4 earns 10 of 10"),
        (in_a_new_cell, "answer to wettest: cell 3 earns 10 of 10"),
        (under_another_name, "answer to wettest: cell 6 earns 10 of 10"),
        (in_markdown, "cell 6 quotes its solution"),
        (as_model(SOLUTION.replace("max(", "min(")), "model solution of wettest earns 0 of 10"),
    ],
)
def test_a_refused_release_leaves_the_old_one_whole(edit, words, rain):
    release(rain)
    before = contents(rain / "release")
    edit_source(rain, edit)
    with pytest.raises(CourseError, match=words):
        release(rain)
    assert contents(rain / "release") == before


@pytest.mark.slow
def test_a_skeleton_is_released_and_checked_only_once(rain, monkeypatch):
    def edit(notebook, answer):
        as_model(SOLUTION)(notebook, answer)
        answer.source = answer.source.replace("wettest = ...", "wettest = mr.Job()  # fill it in")

    edit_source(rain, edit)
    assert "no model solution" not in release(rain)
    assert b"fill it in" in contents(rain / "release")["rain/rain.ipynb"]
    monkeypatch.delattr(release_checks, "check_model")
    release(rain)


@pytest.mark.slow
def test_a_solution_in_a_file_beside_the_notebook_is_refused(rain):
    constants = load(rain / "source/rain/problems_rain.py", cells.variant_of("rain"))["wettest"]
    solution = cells.with_constants(CONSTANTS, constants.constants()) + SOLUTION
    put(rain, "source/rain/solution.py", solution)
    with pytest.raises(CourseError, match=r"solution\.py earns 10 of 10"):
        release(rain)


@pytest.mark.slow
def test_scripts_are_a_model_solution_at_a_large_size(rain):
    problems = PROBLEMS.replace("    parameters", "    sizes=(8, 30, 50_000),\n    parameters")
    put(rain, "source/rain/problems_rain.py", problems)
    mapper = """import sys
for line in sys.stdin:
    row = dict(zip(RAIN, line.rstrip().split(SEPARATOR)))
    if int(row["day"]) >= FIRST:
        print(row["town"], row["mm"], sep="\\t")
"""
    reducer = """import itertools, sys
for town, rows in itertools.groupby(map(str.split, sys.stdin), lambda row: row[0]):
    print(town, max(int(mm) for _, mm in rows), sep="\\t")
"""
    put(rain, "source/rain/private/mapper.py", CONSTANTS + mapper)
    put(rain, "source/rain/private/reducer.py", reducer)
    put(rain, "source/rain/private/make_data.py", "raise SystemExit")
    assert "no model solution" not in release(rain)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("problems.py", PROBLEMS, r"looked for in problems_rain\.py"),
        ("problems_rain.py", PROBLEMS.replace("$first", "$frist"), r"\$frist.*'first'"),
        ("problems_rain.py", PROBLEMS + "towns", r"problems_rain\.py, line 11: NameError"),
        ("problems_rain.py", "", "defines no problem"),
    ],
)
def test_a_mistake_in_the_problems_is_named(name, text, words, rain):
    (rain / "source/rain/problems_rain.py").unlink()
    put(rain, f"source/rain/{name}", text)
    with pytest.raises(CourseError, match=words):
        release(rain)
    assert not (rain / "release").exists()


def test_a_folder_is_matched_to_its_student(tmp_path):
    lines = "\ufeff# id, name\r\ns1, Stüdent A\r\n\r\n7;Student B\r\ns3,Student B,student-b-9\r\n"
    put(tmp_path, "private/students.txt", lines)
    students = students_of(tmp_path)

    def owners(folder, **imported):
        return [student.id for student in owners_of(folder, imported, students)]

    assert owners("S1") == owners("astudent-5", lms="canvas", id="5") == ["s1"]
    assert owners("student-a", lms="moodle", id="7") == ["s1"]
    assert owners("bstudent-7", lms="canvas", id="7") == ["7"]
    assert owners("student-b-9", lms="moodle", id="9") == ["s3"]
    assert owners("student-b-7", lms="moodle", id="7") == ["7", "s3"]
    assert owners("stranger", lms="moodle", id="7") == []
    for lines, words in ("../a", "Line 1"), ("a\nA", "repeats"), ("\n", "nobody"):
        put(tmp_path, "private/students.txt", lines)
        with pytest.raises(CourseError, match=words):
            students_of(tmp_path)


@pytest.mark.slow
def test_each_student_is_graded_on_their_own_numbers(rain, sandbox):
    put(rain, "source/rain/private/students.txt", "s1, Student A\ns2\ns3\ns4\n")
    put(rain, "source/rain/private/wettest.py", CONSTANTS + SOLUTION)
    put(rain, "source/rain/wettest.py", "wettest = ...\n")
    assert "no model solution" not in release(rain)
    assert not (rain / "release/rain").exists()

    def solution(id):
        variant = cells.variant_of(Student(id, []).seed("rain"))
        problem = load(rain / "source/rain/problems_rain.py", variant)["wettest"]
        given = cells.read(rain / "personal" / id / "rain/rain.ipynb")
        assert problem.statement() in given.cells[2].source and "SOLUTION" not in json.dumps(given)
        code = cells.with_constants(CONSTANTS, problem.constants()) + SOLUTION
        given.cells[3].source = code
        return code, nbformat.writes(given)

    put(rain, "submitted/student-a/rain/work.ipynb", solution("s1")[1])
    put(rain, "submitted/s2/rain/work.ipynb", solution("s1")[1])
    put(rain, "submitted/s3/rain/wettest.py", solution("s3")[0])
    put(rain, "submitted/s4/rain/wettest.py", solution("s3")[0])
    put(rain, "submitted/stranger/rain/work.ipynb", solution("s1")[1])
    mrlab("course", "grade", rain)
    found = grades(rain)
    assert found["student-a"] == found["s3"] == ("10", "graded") and found["s4"][0] == "0"
    assert found["s2"][0] == "" and "student's copy" in found["s2"][1]
    assert found["stranger"][0] == "" and "fits nobody" in found["stranger"][1]
    put(rain, "source/rain/private/students.txt", "s1, Student A\ns2\ns3\ns4\ns5, stranger\n")
    assert "ran 1 this time" in mrlab("course", "grade", rain)
