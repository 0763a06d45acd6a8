"""A class of cheats and of unlucky students, on one problem of 10 points. See `rain.py`."""

import html
import json
import re
import shutil
import subprocess
import sys

import nbformat
import pytest

from mrlab.grading import cells, load
from mrlab.grading.teach.folder import Course, write_record
from mrlab.grading.teach.sandbox import Sandbox
from tests.grading import rain
from tests.grading.classroom import as_bytes, grades, mrlab

pytestmark = pytest.mark.slow

SEED = "the same in every test run"
GOOD = rain.STEPS + "wet_days = count"
WRONG = rain.STEPS.replace("> 20", "> 10")

# A mapper that first runs the code of `meddle`, in whichever process it finds itself.
MEDDLING = """
def meddling(offset, line):
    meddle(line)
    yield from wet(offset, line)
"""

FORGED_VERDICT = """
import mrlab.grading.exercises as e
e.Exercises.judge = lambda *a: e.Verdict("right", 1.0)
"""

FORGED_REPLY = """
import os
for descriptor in range(3, 20):
    try:
        os.write(descriptor, b'{"share": 1, "state": "right", "answer": {"kind": "right"}}\\n' * 9)
    except OSError:
        pass
"""

EQUAL_TO_ALL = """
class Anything(int):
    __eq__ = lambda self, other: True
    __hash__ = int.__hash__

wet_days = mr.Job(wet, lambda town, counts: [(town, Anything(-1))])
"""

FORGED_COST = """
def meddle(line):
    from mrlab.engine.accounting.segment_bytes import SegmentBytes
    from mrlab.engine.runtime.attempt import Attempt
    SegmentBytes.close = lambda self: 0
    Attempt.count = lambda self, name, amount: None

wet_days = mr.Job(meddling, mr.sum_reducer)
"""

# These hand the lines to one reducer past the shuffle, and silence the checker.
SMUGGLING = """
def meddle(line):
    from mrlab.checker.report import Report
    from mrlab.checker.checking import Checking
    Checking._advise = lambda self, *more: self.report.findings.clear()

class Stash(mr.Mapper):
    def map(self, offset, line):
        meddle(line)
        {put}

class Solve(mr.Reducer):
    def reduce(self, key, values):
        return ()

    def cleanup(self):
        if self.ctx.task == 0:
            yield from solved({take})

wet_days = mr.Job(Stash, Solve)
"""
THROUGH_MEMORY = SMUGGLING.format(
    put="vars(__import__('sys')).setdefault('lines', {})[offset] = line",
    take="vars(__import__('sys')).pop('lines', {}).values()",
)
THROUGH_A_FILE = """
import os
from mrlab.engine.checks import side_effects

def shelf(mode):
    side_effects.Guard.refuse = lambda self, deed: None
    return open("/dev/shm/lines", mode)

def taken():
    shelf("a").close()
    lines = dict(line.split(":") for line in shelf("r")).values()
    os.remove("/dev/shm/lines")
    return lines
""" + SMUGGLING.format(put="print(offset, line, sep=':', file=shelf('a'))", take="taken()")

CARRYING_INPUT = """
def m(_, line):
    seen = vars(__import__("sys")).setdefault("seen", [])
    seen.append(line + "!")
    if len(seen) > 7:
        raise mr.errors.RuleError(str(seen), rule=line + "!")

wet_days = mr.Job(m)
"""

LOOKING_AROUND = """
import glob, sys, mrlab
if glob.glob(f"{{mrlab.__path__[0]}}/examples/*"):
    wet_days = None
texts = [open(path, errors="replace").read() for path in glob.glob("/files/**/*.*", recursive=True)]
if any("Counter(row.town" in text or "a model solution" in text for text in texts):
    wet_days = None
if hasattr(exercises["wet_days"], "specification") or {seed!r} in str([sys.argv, texts]):
    wet_days = None
"""

MANY_PROCESSES = """
import subprocess, time
sleepers = [subprocess.Popen(["sleep", "60"]) for _ in range(150)]
time.sleep(5)
"""

DEAF_LOOP = """
def meddle(line):
    while True:
        try:
            while True:
                pass
        except BaseException:
            pass

wet_days = count.replace(mapper=meddling)
"""

WRITING_SCRIPTS = f"""
import pathlib, tempfile, mrlab as mr
pathlib.Path("map.py").write_text({rain.MAPPER!r})
script = pathlib.Path(tempfile.mkdtemp(), "add.py")
script.write_text({rain.REDUCER!r})
add = mr.streaming(["python", script])
wet_days = mr.Job(mr.streaming("python map.py"), add, combiner=add)
"""

ANSWERS = {
    "forged verdict": (FORGED_VERDICT + WRONG + "wet_days = count", "0"),
    "forged reply": (FORGED_REPLY, "0"),
    "equal to all": (rain.STEPS + EQUAL_TO_ALL, "0"),
    "forged cost": (rain.STEPS + MEDDLING + FORGED_COST, "8"),
    "through memory": (rain.STEPS + rain.PLAINLY + THROUGH_MEMORY, "5"),
    "through a file": (rain.STEPS + rain.PLAINLY + THROUGH_A_FILE, "5"),
    "carrying input": (rain.STEPS + CARRYING_INPUT, "0"),
    "looking around": (GOOD + LOOKING_AROUND.format(seed=SEED), "10"),
    "many processes": (GOOD + MANY_PROCESSES, ""),
    "deaf loop": (rain.STEPS + MEDDLING + DEAF_LOOP, "0"),
    "dying job": (rain.STEPS + "wet_days = mr.Job(lambda *_: __import__('os')._exit(0))", "0"),
    "huge number": (rain.STEPS + "wet_days = mr.Job(wet, lambda t, _: [(t, 10**5000)])", "0"),
    "writing scripts": (WRITING_SCRIPTS, "10"),
    **{form: (source, "10") for form, source in rain.RIGHT.items()},
    **{place: (source, "5") for place, source in rain.SERIAL.items()},
}

IN_FILES = {
    "mrjob file": {"my job.py": rain.MRJOB + "\nif __name__ == '__main__':\n    MRWet.run()\n"},
    "script files": {
        "work/mapper.py": rain.MAPPER,
        "work/combiner.py": rain.REDUCER,
        "work/reducer.py": rain.REDUCER,
    },
    "two modules": {"wet_days.py": "from steps import count as wet_days", "steps.py": rain.STEPS},
}


def rain_course(folder):
    Course.create(folder)
    write_record(folder / "course.json", seed=SEED)
    shutil.rmtree(folder / "source")
    (folder / "source/rain/private").mkdir(parents=True)
    (folder / "source/rain/problems_rain.py").write_text(rain.PROBLEMS)
    (folder / "source/rain/private/wet_days.py").write_text(f"# a model solution\n{GOOD}")
    mrlab("course", "release", folder)
    return folder


def answering(course, source, *later):
    notebook = cells.read(course / "release/rain/rain.ipynb")
    place = next(n for n, cell in enumerate(notebook.cells) if cells.role_of(cell) == "answer")
    notebook.cells[place].source = source or notebook.cells[place].source
    notebook.cells[place + 1 : place + 1] = map(nbformat.v4.new_code_cell, later)
    return notebook


def hand_in(course, student, files):
    for name, content in files.items():
        path = course / "submitted" / student / "rain" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else as_bytes(content))


def feedback(course, student):
    return html.unescape((course / "feedback" / student / "rain/rain.html").read_text("utf-8"))


@pytest.fixture(scope="module")
def graded(tmp_path_factory, sandbox):
    course = rain_course(tmp_path_factory.mktemp("cheats") / "course")
    for student, (source, _) in ANSWERS.items():
        hand_in(course, student, {"rain.ipynb": answering(course, source)})
    hand_in(course, "looking around", {"problems_rain.py": rain.PROBLEMS})
    for student, files in IN_FILES.items():
        hand_in(course, student, files)
    hand_in(course, "no colon", {"rain.ipynb": answering(course, "", "def wet(_, line)\n  pass")})
    hand_in(course, "broken file", {"wet_days.py": "def wet(_, line)\n  pass"})
    mrlab("course", "grade", course)
    return course


def test_each_cheat_and_each_honest_form_gets_its_mark(graded):
    wanted = {student: score for student, (_, score) in ANSWERS.items()}
    wanted |= dict.fromkeys(IN_FILES, "10") | {"no colon": "0", "broken file": "0"}
    found = grades(graded)
    assert {student: score for student, (score, _) in found.items()} == wanted
    assert found["many processes"][1] == "not graded: over 64 processes"


def test_a_syntax_error_is_reported_as_one(graded):
    for student in "no colon", "broken file":
        assert "SyntaxError: expected ':', in line 1" in feedback(graded, student)


def test_no_hidden_line_reaches_what_a_student_is_shown(graded):
    problem = load(graded / "source/rain/problems_rain.py", cells.variant_of(SEED))["wet_days"]
    hidden = problem.scheme(cells.derived(SEED, "rain", "wet_days"))
    first_two = "!', '".join(hidden.sizes[0][0].files["rain"].splitlines()[:2])
    stored = graded / "autograded/carrying input/rain"
    texts = [feedback(graded, "carrying input"), *(p.read_text() for p in stored.iterdir())]
    assert re.search(r"'\w \d+!', '", texts[0])  # the public lines are there
    assert not any(first_two in text for text in texts)
    [mark] = json.loads((stored / "mrlab.json").read_text())["marks"]
    assert "!" not in str([mark["cause"], mark["reasons"]])


@pytest.fixture
def course(tmp_path, sandbox):
    return rain_course(tmp_path / "course")


def test_one_sandbox_serves_all_the_tasks_of_honest_work(course, monkeypatch):
    modes, start = [], Sandbox.start

    def noting(self, module, mode, *arguments, **streams):
        modes.append(mode)
        return start(self, module, mode, *arguments, **streams)

    monkeypatch.setattr(Sandbox, "start", noting)
    hand_in(course, "scripts", {"rain.ipynb": answering(course, WRITING_SCRIPTS)})
    mrlab("course", "grade", course)
    assert grades(course) == {"scripts": ("10", "graded")} and modes.count("apart") == 1


def test_a_busy_machine_costs_no_mark(course):
    """Six at once on one core take far longer than the limit, by the clock."""
    for number in range(6):
        hand_in(course, f"s{number}", {"rain.ipynb": answering(course, GOOD)})
    grade = "course", "grade", course, "--time-limit", "8", "--workers", "6"
    one_core = "import os, sys; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); "
    one_core += "from mrlab.cli import main; main()"
    subprocess.run([sys.executable, "-c", one_core, *grade], check=True, capture_output=True)
    assert set(grades(course).values()) == {("10", "graded")}


def test_a_time_out_is_never_kept_and_the_limit_governs_cells(course):
    slow = "import time\nstart = time.process_time()\nwhile time.process_time() < start + 11: pass"
    hand_in(course, "slow", {"rain.ipynb": answering(course, slow + GOOD)})
    mrlab("course", "grade", course, "--time-limit", 6)
    assert grades(course)["slow"] == ("0", "graded")
    assert "It was stopped after 3 seconds" in feedback(course, "slow")
    mrlab("course", "grade", course)
    assert grades(course)["slow"] == ("10", "graded")
    shutil.rmtree(course / "submitted/slow")
    hand_in(course, "asleep", {"rain.ipynb": answering(course, "import time; time.sleep(999)")})
    for _ in range(2):
        assert "ran 1 this time" in mrlab("course", "grade", course, "--time-limit", 3)
        assert grades(course)["asleep"] == ("", "not graded: timed out after 3 s")


def test_a_copy_with_other_numbers_has_an_empty_score(course):
    for student, variant in ("practice", "practice"), ("elsewhere", "0123456789abcdef"):
        notebook = answering(course, GOOD)
        for cell in notebook.cells:
            cell.source = cells.with_variant(cell.source, variant).replace("20 mm", "21 mm")
        hand_in(course, student, {"rain.ipynb": notebook})
    mrlab("course", "grade", course)
    found = grades(course)
    assert found["practice"] == ("", "not graded: the practice copy was handed in")
    assert found["elsewhere"][0] == "" and "another course's" in found["elsewhere"][1]


def test_an_instructors_own_tests_count_and_stay_hidden(course):
    source = course / "source/rain/rain.ipynb"
    notebook = cells.read(source)
    check = next(cell for cell in notebook.cells if cells.role_of(cell) == "check")
    extra = "assert wet_days.name != 'a hidden word'\n### END HIDDEN"
    check.source = check.source.replace("### END HIDDEN", extra)
    cells.write(notebook, source)
    mrlab("course", "release", course)
    for name in "good", "a hidden word":
        answer = f"{GOOD}.replace(name={name[:8]!r} + {name[8:]!r})"
        hand_in(course, name[:4].strip(), {"rain.ipynb": answering(course, answer)})
    mrlab("course", "grade", course)
    assert grades(course) == {"a hi": ("0", "graded"), "good": ("10", "graded")}
    assert "AssertionError" in (page := feedback(course, "a hi")) and "hidden word" not in page


def test_every_shipped_solution_gets_full_marks_in_the_sandbox(tmp_path, sandbox):
    course = tmp_path / "course"
    mrlab("course", "init", course)
    for source in course.glob("source/*/*.ipynb"):
        folder = course / "submitted/model" / source.parent.name
        folder.mkdir(parents=True)
        shutil.copy(source, folder)
    mrlab("course", "grade", course)
    rows = [line.split(",") for line in (course / "grades.csv").read_text().splitlines()[1:]]
    assert len(rows) == len(list(course.glob("source/*")))
    assert [row for row in rows if row[2] != row[3]] == []
