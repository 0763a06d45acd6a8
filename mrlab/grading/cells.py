"""This module makes an assignment's cells from its problems, and the student's copy."""

import hashlib
import re
from pathlib import Path
from typing import Any

from mrlab.grading.exercises import load
from mrlab.grading.job_problem import JobProblem
from mrlab.grading.problem import PRACTICE, Problem
from mrlab.resources import write_whole

STUB = "# Your code here"
_SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION\n.*?### END SOLUTION *$", re.DOTALL | re.MULTILINE)
_HIDDEN = re.compile(r"\n?### BEGIN HIDDEN TESTS\n.*?### END HIDDEN TESTS *", re.DOTALL)
_CONSTANT = re.compile(r"^(\w+) = .*  # of this course$", re.MULTILINE)
_LOADING = re.compile(r'(load\("problems_\w+\.py", ")(\w+)"\)')
_MARKING = re.compile(r'\.mark\("\w+", "\w+"')
_KERNEL = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}
_HOW = """Run the first cell. Then write each answer in its own cell, in place of the `...`, and \
run the check below it. If you are stuck, run `exercises.hint("name")` with the problem's name, \
which gives one hint at a time."""
_HOW_FOR_JOBS = """

To try a job yourself, run it on the problem's example: `job.run(exercises.example("name"))`. Some \
inputs have a field called `ref`, which you can ignore. An answer may not import from \
`mrlab.examples`, so copy any function that you need from the lesson.

A job is marked on other inputs than the example. Unless the problem says otherwise:

- Half of the points are for the right output.
- 30% are for staying right however a cluster runs the job, for example wherever it cuts the input.
- 20% are for the job's cost. It must stay within the problem's *par*, which is a limit on what it \
sends over the network, and it must share its work among several reducers. One reducer may get all \
of the pairs only in a later job, after the first has made them few.

<details><summary>If you have gone further in the course, click here for other \
ways to answer.</summary>

Besides an `mr.Job`, an answer may be an `mr.Pipeline`, an mrjob class, a job of Streaming \
scripts, or a driver, which is a function that takes the input and runs jobs on it. You may also \
leave the cell as it is, and hand in plain files: `name.py`, or `name_mapper.py` and \
`name_reducer.py`.

If a problem has a file in the cache, `job.replace(cache=exercises.cache("name"))` gives your job \
that file when you try it yourself.

</details>"""


def derived(seed: str, *purpose: str) -> str:
    """Derive a seed that reveals neither the course's seed nor any other."""
    return hashlib.sha256(" ".join([seed, *purpose]).encode()).hexdigest()[:16]


def variant_of(seed: str) -> str:
    return seed if seed == PRACTICE else derived(seed, "variant")


def variant_in(source: str) -> str | None:
    """Return the variant of the problems that a setup cell loads."""
    loading = _LOADING.search(source)
    return loading[2] if loading else None


def with_variant(source: str, variant: str) -> str:
    return _LOADING.sub(rf'\g<1>{variant}")', source)


def problem_file(notebook: Path) -> Path:
    """Find a notebook's problems: `03-combiners.ipynb` has `problems_03_combiners.py`."""
    return notebook.with_name(f"problems_{re.sub(r'[^A-Za-z0-9]', '_', notebook.stem)}.py".lower())


def _nbformat() -> Any:
    """Import nbformat late, for it takes a second, which `mrlab run` should not wait for."""
    import nbformat

    return nbformat


def read(path: Path) -> Any:
    return _nbformat().reads(path.read_text(encoding="utf-8-sig"), 4)


def write(notebook: Any, path: Path) -> None:
    write_whole(path, _nbformat().writes(notebook).encode() + b"\n")


def refreshed(path: Path, seed: str) -> Any:
    """Bring the source notebook into step with its problems. Cells written by hand are kept."""
    notebook = read(path) if path.exists() else _nbformat().v4.new_notebook()
    notebook.metadata.update(kernelspec=_KERNEL)
    old = {cell.get("id"): cell for cell in notebook.cells}
    new = {cell.id: cell for cell in _generated(path, seed, old)}
    cells = []
    for cell in notebook.cells:
        fresh = new.pop(cell.get("id"), None)
        if fresh is None and role_of(cell) == "answer":
            cell.metadata.pop("mrlab")  # its problem has gone, but its solution stays
        if fresh and is_edited(cell) and not _is_part_of(cell, fresh):
            cell.source = _for_this_course(cell.source, fresh.source)
            cells.append(cell)
        elif not fresh and (not role_of(cell) or is_edited(cell)):
            cells.append(cell)
        elif fresh:
            cells.append(fresh)
    notebook.cells = cells + list(new.values())
    return notebook


def _is_part_of(cell: Any, fresh: Any) -> bool:
    """Say whether a setup cell has only lost lines, as when a linter removes an unused import."""
    lines = _for_this_course(cell.source, fresh.source).splitlines()
    return bool(cell.id.endswith("-setup") and set(lines) <= set(fresh.source.splitlines()))


def _for_this_course(edited: str, fresh: str) -> str:
    """Give an edited cell the seeds and the constants that the generated one has."""
    if variant := variant_in(fresh):
        edited = with_variant(edited, variant)
    if marking := _MARKING.search(fresh):
        edited = _MARKING.sub(marking[0], edited)
    lines = {line[1]: line[0] for line in _CONSTANT.finditer(fresh)}
    return _CONSTANT.sub(lambda line: lines.get(line[1], line[0]), edited)


def questions_in(notebook: Any) -> list[Any]:
    """Return what the generated cells ask. The title and the setup may change with mrlab."""
    generated = (cell for cell in notebook.cells if role_of(cell))
    asking = (cell for cell in generated if not cell.id.endswith(("-title", "-setup")))
    return [(cell.id, _digest(cell.source), cell.metadata.mrlab) for cell in asking]


def written_by_hand(cell: Any) -> Any:
    """Return what a person has put into a cell, without this course's constants."""
    return solution_lines(cell.source) if role_of(cell) and not is_edited(cell) else cell.source


def solution_lines(source: str) -> list[str]:
    """Return the code between a cell's markers, without comments and this course's constants."""
    solutions = _CONSTANT.sub("", "\n".join(found[0] for found in _SOLUTION.finditer(source)))
    return [line for line in solutions.splitlines() if line.strip()[:1] not in ("", "#")]


def with_constants(solution: str, constants: dict[str, Any]) -> str:
    """Update each line such as `LIMIT = 0  # of this course`."""
    return _CONSTANT.sub(
        lambda m: f"{m[1]} = {constants[m[1]]!r}  # of this course" if m[1] in constants else m[0],
        solution,
    )


def role_of(cell: Any) -> str:
    """Return "given", "answer" or "check", or "" if the cell does not come from a problem."""
    return str(cell.metadata.get("mrlab", {}).get("role", ""))


def is_edited(cell: Any) -> bool:
    """Say whether a generated cell has been changed by hand, outside its solution."""
    return bool(role_of(cell) and cell.metadata.mrlab["made"] != _digest(cell.source))


def _digest(source: str) -> str:
    return derived(_SOLUTION.sub("", source).strip())[:8]


def _points(problem: Problem, old: Any) -> float:
    """Return a problem's points. Those set in nbgrader's toolbar win."""
    given = old.metadata.get("nbgrader", {}).get("points") if old else None
    return problem.points if given is None or given == old.metadata.mrlab["points"] else given


def _generated(path: Path, seed: str, old: dict[str, Any]) -> list[Any]:
    file, variant = problem_file(path), variant_of(seed)
    exercises = load(file, variant)
    loading = f'load("{file.name}", "{variant}")'
    setup = f"import mrlab as mr\nfrom mrlab.grading import load\n\nexercises = {loading}"
    prefix = derived(path.stem)[:6]  # so that a renamed notebook can be known by its cell ids
    has_jobs = any(isinstance(each, JobProblem) for each in exercises.problems.values())
    how = _HOW + _HOW_FOR_JOBS if has_jobs else _HOW
    cells = [
        _cell(f"{prefix}-title", "markdown", f"# {exercises.title.strip()}\n\n{how}"),
        _cell(f"{prefix}-setup", "code", setup),
    ]
    for number, (name, problem) in enumerate(exercises.problems.items(), 1):
        secret, stem = derived(seed, path.stem, name), f"{prefix}-{name[:45]}"
        points = _points(problem, old.get(f"{stem}-check"))
        heading = f"## {number}. `{name}` ({points:g} points)"
        check = (
            f'exercises.check("{name}")\n### BEGIN HIDDEN TESTS\nfrom mrlab.grading import load\n\n'
            f'{loading}.mark("{name}", "{secret}", {points:g})\n### END HIDDEN TESTS'
        )
        answer = _answer(problem, old.get(f"{stem}-answer"))
        cells += [
            _cell(f"{stem}-text", "markdown", f"{heading}\n\n{problem.statement()}"),
            _cell(f"{stem}-answer", "code", answer, "answer", problem=name),
            _cell(f"{stem}-check", "code", check, "check", problem=name, points=problem.points),
        ]
        cells[-1].metadata.nbgrader["points"] = points
    return cells


def _answer(problem: Problem, old: Any) -> str:
    found = _SOLUTION.search(old.source) if old else None
    constants = problem.constants()
    lines = "".join(f"{name} = ...  # of this course\n" for name in constants)
    blank = f"### BEGIN SOLUTION\n{lines}### END SOLUTION"
    is_written = found and any(_CONSTANT.sub("", found[0]).splitlines()[1:-1])
    solution = with_constants(found[0] if found and is_written else blank, constants)
    # The student's lines come after the starter, so that they replace it.
    return f"{problem.starter_code()}\n\n{solution}"


def _cell(id: str, kind: str, source: str, role: str = "given", **about: Any) -> Any:
    grading = {"grade": role == "check", "solution": role == "answer", "locked": role != "answer"}
    metadata = {
        "mrlab": {"role": role, "made": _digest(source), **about},
        "nbgrader": {**grading, "grade_id": id, "schema_version": 3, "task": False},
    }
    new = _nbformat().v4.new_code_cell if kind == "code" else _nbformat().v4.new_markdown_cell
    return new(source, id=id, metadata=metadata)


def for_students(source: str) -> str:
    """Remove a cell's solution and hidden tests, as nbgrader does for a release."""
    return _HIDDEN.sub("", _SOLUTION.sub(rf"\1{STUB}", source))
