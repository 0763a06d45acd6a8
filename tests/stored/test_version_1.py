"""What users stored with a release opens whole in every later one.

The samples beside this file were written by commit 4ebc227, and define version 1 of their formats.
Never write them again. A new version of a format gets a new sample.
"""

import csv
import shutil
from pathlib import Path

import pytest

import mrlab as mr
from mrlab.grading.teach import batch
from mrlab.grading.teach.folder import Course
from mrlab.writables import Long
from tests.grading.classroom import mrlab

HERE = Path(__file__).parent

EVERY_TAG = [
    (("text", 1), "Zoë"),
    (("int", 2), -7),
    (("long", 3), Long(5)),
    (("long", 4), Long(2**40)),
    (("huge", 5), -(10**30)),
    (("double", 6), 2.5),
    (("boolean", 7), True),
    (("bytes", 8), b"\x00\xff"),
    (("none", 9), None),
    (("tuple", 10), (1, ("a", None))),
    (("list", 11), [1, [2.5], []]),
    (("dict", 12), {"a": 1, (1, 2): [3]}),
    (("set", 13), {1, 2}),
    (("frozenset", 14), frozenset({"a", "b"})),
]


def test_a_sequence_file_gives_every_kind_of_value_with_its_type():
    path = HERE / "tagged-1.seq"
    assert path.read_bytes().count(b"mrlab.io.TaggedV1") == 2
    pairs = list(mr.Job(reducers=0).run(mr.SequenceInput(path)).output)
    assert pairs == EVERY_TAG
    assert [type(value) for _, value in pairs] == [type(value) for _, value in EVERY_TAG]


@pytest.fixture
def course(tmp_path):
    """A course with one assignment, and a late submission from Canvas that has been graded."""
    return shutil.copytree(HERE / "course-1", tmp_path / "course")


def test_a_course_keeps_its_seed_its_submission_and_its_marks(course):
    opened = Course.open(course)
    assert (opened.seed, opened.assignments()) == ("ec8c737f7536ebabbd4f8b2e93ef9887", ["rain"])
    [submission], strays = batch.submissions(opened)
    submission.recall()
    [mark] = submission.marks
    assert (submission.student, submission.status, strays) == ("student-1", "graded", [])
    assert (mark.name, mark.score, mark.points, len(mark.reasons)) == ("wettest", 8, 10, 3)
    assert mark.details == "It shuffles 4,848 bytes for 2,885 of input, and par is 1,442."
    assert not submission.was_resubmitted
    assert batch.imported(submission).items() >= {"lms": "canvas", "id": "1", "late": True}.items()


def test_grading_goes_on_with_the_extra_credit_and_comment_of_the_gradebook(course):
    assert "Late: student-1" in mrlab("course", "grade", course, "--no-sandbox")
    with (course / "grades.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file))[1:] == [["student-1", "rain", "8.5", "10", "graded"]]
    feedback = course / "feedback" / "student-1" / "rain" / "rain.html"
    assert "A combiner would help." in feedback.read_text(encoding="utf-8")


def test_a_stored_grade_is_exported_by_the_number_from_canvas(course, tmp_path):
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("Student,ID,Section,Rain (12)\nPoints Possible,,,20.00\nanonymous,1,A,\n")
    mrlab("course", "export", course, sheet)
    graded = (tmp_path / "sheet-graded.csv").read_text(encoding="utf-8")
    assert graded.splitlines()[-1] == "anonymous,1,A,17.00"
