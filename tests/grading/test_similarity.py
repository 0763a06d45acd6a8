"""Hand-ins that are alike: copies are found, and honest work is left alone."""

import random
import re
import shutil

import nbformat
import pytest

from mrlab.grading.teach import batch, reports
from mrlab.grading.teach.folder import Course
from mrlab.grading.teach.similarity import alike_html
from tests.grading.classroom import NAME, blank, changed, hand_in, place_of, solved

NAMES = ["row", "rec", "parts", "fields", "item", "x", "data", "key", "vals", "n", "total", "acc"]
PARSING = [
    "{r} = {l}.split({s})",
    "{r} = {l}.strip().split({s})",
    "{r} = [{v}.strip() for {v} in {l}.split({s})]",
    "if not {l}:\n        return\n    {r} = {l}.split({s})",
]
CHOOSING = [
    "if int({r}[2]) > {n}:\n        yield {r}[1], {e}",
    "if {n} < int({r}[2]):\n        yield ({r}[1], {e})",
    "if int({r}[2]) <= {n}:\n        return\n    yield {r}[1], {e}",
    "{v} = int({r}[2])\n    if {v} > {n}:\n        yield {r}[1], {e}",
    "{k}, {v} = {r}[1], float({r}[2])\n    if {v} > {n}:\n        yield {k}, {e}",
]
ADDING = [
    "{p} = mr.Job({m}, mr.sum_reducer)",
    "{p} = mr.Job(mapper={m}, reducer=mr.sum_reducer)",
    "def {f}({k}, {v}):\n    yield {k}, sum({v})\n{p} = mr.Job({m}, {f})",
    "def {f}({k}, {v}):\n    {r} = 0\n    for {l} in {v}:\n        {r} += {l}\n    yield {k}, {r}\n"
    "{p} = mr.Job({m}, {f}, combiner={f})",
]
EMITTED = {"warm_days": "1", "takings": "int({r}[0]) * int({r}[3])", "readers": "{r}[3]"}
UNUSUAL = """def {m}(_, {l}):
    {r} = dict(enumerate({l}.rstrip().split({s})))
    while len({r}) > 3 and not {r}.get(2, "").isalpha():
        yield {r}.pop(1), int(max(int({r}[2]) - {n}, 0) != 0)
def {f}({k}, {v}):
    {r} = sorted(filter(None, {v}), reverse=True)
    if any({r}):
        yield {k}, len({r}[:])
{p} = mr.Job({m}, reducer={f}, reducers=2 + 1)"""
QUERY = """SELECT {r}.page, sum({r}.views) AS {v} FROM visits {r} JOIN pages {k} ON {r}.id = {k}.id
WHERE {r}.hour BETWEEN {n} AND 23 AND NOT {k}.title LIKE 'x%' GROUP BY {r}.page ORDER BY {v} DESC"""


def worded(template, rng, problem="warm_days"):
    """Fill in a student's own names and constants."""
    names = dict(zip("rlvkmf", rng.sample(NAMES, 6), strict=True))
    return template.format(**names, s=repr(rng.choice(":|;")), n=rng.randrange(99), p=problem)


def honest(rng, problems=EMITTED):
    """Answer in one of a few usual ways. A student keeps to one way of parsing and of adding."""
    parsing, adding, answers = rng.choice(PARSING), rng.choice(ADDING), {}
    for problem in problems:
        body = f"{parsing}\n    {rng.choice(CHOOSING)}".replace("{e}", EMITTED[problem])
        answers[problem] = worded(f"def {{m}}(_, {{l}}):\n    {body}\n{adding}", rng, problem)
    return answers


def answered(notebook, answers):
    for problem, code in answers.items():
        notebook = changed(notebook, "", code, f"{problem}-answer")
    return notebook


def report(course):
    return alike_html(batch.submissions(Course.open(course))[0])


def leads(course):
    lines = re.findall(r"<(?:summary|p)>(.*?)</", report(course).replace("</b>", "|"))
    return sorted(re.findall(r"<b>(.*?)\|", line) for line in lines)


def add_class(course, size, problems=EMITTED):
    rng, empty = random.Random(size), blank(course)
    for n in range(size):
        hand_in(course, f"honest-{n}", answered(empty, honest(rng, problems)))


@pytest.mark.parametrize("problems", [EMITTED, ["warm_days"]], ids=["three", "one"])
def test_disguised_copies_stand_out_from_a_class_of_short_answers(problems, course):
    add_class(course, 60, problems)
    rng = random.Random(1)
    hand_in(course, "source", answered(blank(course), {"warm_days": worded(UNUSUAL, rng)}))
    disguised = worded(UNUSUAL, rng).replace(":\n", ":  # mine\n\n").replace(", ", " ,")
    notebook = blank(course)
    parts = disguised.split("\ndef ")
    notebook.cells += map(nbformat.v4.new_code_cell, [f"def {parts[1]}", parts[0], "print(1)"])
    hand_in(course, "copy", notebook)
    found = leads(course)
    assert ["copy", "source"] in found and len(found) <= 3
    assert report(course).index("<b>copy</b>") < f"{report(course)}honest-".index("honest-")


@pytest.mark.parametrize("others", [0, 20])
@pytest.mark.parametrize("problems", [EMITTED, ["warm_days"]], ids=["three", "one"])
def test_six_identical_notebooks_are_one_lead(others, problems, course):
    add_class(course, others, problems)
    for student in "abcdef":
        hand_in(course, student, answered(blank(course), honest(random.Random(0), problems)))
    assert list("abcdef") in [lead[:6] for lead in leads(course)]


def test_a_whole_class_of_copies_with_additions_is_found(course):
    for n, student in enumerate("abcdef"):
        addition = "print(" + " + ".join(["len(x)", "str(y)", "-z", "[1]", "a.b", "{c}"][n:]) + ")"
        hand_in(course, student, changed(solved(course), "", addition))
    assert {student for lead in leads(course) for student in lead} == set("abcdef")


def test_given_code_is_no_ones_own(course):
    library = worded(UNUSUAL, random.Random(0))
    (course / "source" / NAME / "library.py").write_text(library)
    notebook = blank(course)
    prediction = notebook.cells[place_of(notebook, "first_counters-answer")]
    prediction.source = prediction.source.replace("...", "54")
    for student in "ab":
        folder = hand_in(course, student, notebook)
        shutil.copytree(course / "release" / NAME, folder / "as released")
        (folder / "library.py").write_text(library)
    assert leads(course) == [] and "None of 2" in report(course)


def test_a_query_in_a_file_is_like_one_in_a_notebook(course):
    rng = random.Random(2)
    query = worded(QUERY, rng).lower().replace("\n", " -- mine\r\n")
    hand_in(course, "a", query.encode("utf-8-sig"), "warm_days.sql")
    cell = 'warm_days = f"""\n' + worded(QUERY, rng).replace("23", "{LAST - 1}") + '"""'
    hand_in(course, "b", changed(blank(course), "", cell))
    assert leads(course) == [["a", "b"]]


def test_code_is_shown_as_text_and_never_run(course, tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')\n'</pre><script>'\n"
    code += worded(UNUSUAL, random.Random(0)) + "\ndef broken(:\n\0 '''"
    for student in "a&b", "c":
        hand_in(course, student, code.encode() + b"\xff", "it's & mine.py")
    hand_in(course, "corrupt", b"{")
    page = report(course)
    assert "<script>" not in page and "&lt;script&gt;" in page and "a&amp;b" in page
    assert "it&#x27;s &amp; mine.py" in page and "does not prove copying" in page
    assert not (tmp_path / "ran").exists()


def test_the_class_report_has_the_leads(course):
    for student in "ab":
        hand_in(course, student, solved(course))
    found = batch.submissions(Course.open(course))[0]
    rows = [batch.Row(submission, 40, 40, "graded", False) for submission in found]
    reports.write_report(rows, {NAME: []}, course / "report.html")
    page = (course / "report.html").read_text(encoding="utf-8")
    assert "<b>a</b> and <b>b</b> have identical code" in page
