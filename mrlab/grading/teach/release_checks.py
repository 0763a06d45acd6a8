"""Before a release, the model solution and the blank are marked as a student's work would be."""

import copy
import re
import tempfile
from pathlib import Path
from typing import Any

import nbformat

from mrlab.errors import CourseError
from mrlab.errors.messages import listed
from mrlab.grading import cells
from mrlab.grading.answer_files import files_for
from mrlab.grading.exercises import Exercises, load
from mrlab.grading.teach import notebooks
from mrlab.grading.teach.answer_key import answer_key
from mrlab.grading.teach.folder import PRIVATE, blaming_problems, files_for_students, helpers_in
from mrlab.grading.teach.marker import Mark, Marker, ProblemKey
from mrlab.grading.teach.roster import ROSTER
from mrlab.grading.teach.sandbox import Sandbox
from mrlab.resources import write_whole

_JOB_VARIABLE = re.compile(r"^(\w+)\s*=\s*(?:mr\.)?(?:Job|Pipeline)\(", re.MULTILINE)
_JOB_CLASS = re.compile(r"^class \w+\((\w+\.)*MRJob\)", re.MULTILINE)
_CODE = ".py", ".sh", ".awk", ".sql", ".hql", ".q", ".pig", ".md"


def check_model(path: Path, seed: str, fingerprint: str) -> list[str]:
    """Refuse a model solution that loses marks, and name the problems that have none."""
    master, exercises = _loaded(path, seed)
    files = _private_code(path.parent)
    answers = _answers_among(files, exercises)
    for name, found in answers.items():
        for _, file in found:
            files[file] = cells.with_constants(files[file], exercises[name].constants())
    notebook, solved = copy.deepcopy(master), {name for name in answers if answers[name]}
    for cell in notebook.cells:
        if cells.role_of(cell) == "answer":
            if cells.solution_lines(cell.source):
                solved.add(_problem_of(cell))
            else:
                cell.source = cells.for_students(cell.source)
    solved |= {name for name in answers for c in notebook.cells if _solves(c, name)}
    notebook.cells = [c for c in notebook.cells if not _is_graded(c) or _problem_of(c) in solved]
    marks = _marks(path, seed, fingerprint, notebook, master, files, answers) if solved else []
    if faults := [_shortfall(mark) for mark in marks if mark.score != mark.points]:
        advice = "Mend the solution or the problem."
        if (path.parent / ROSTER).exists():
            advice += (
                " To use each student's numbers, the solution must take them from the lines that "
                "end in `# of this course`."
            )
        raise CourseError("\n".join([f"{path.name} is not released. {advice}", *faults]))
    if unsolved := [name for name in answers if name not in solved]:
        return [
            (
                f"{path.name} has no model solution for {listed(unsolved)}, so mrlab could not "
                "check that full marks can be earned."
            )
        ]
    return []


def refuse_given_answers(path: Path, seed: str, fingerprint: str) -> None:
    """Refuse an assignment in which what students are given earns marks, or quotes a solution."""
    master, exercises = _loaded(path, seed)
    given = _texts(path.parent, files_for_students(path.parent))
    _refuse_quoted_solutions(path, master, exercises, given)
    answers = _answers_among(given, exercises)
    checks = {_problem_of(c): c for c in master.cells if cells.role_of(c) == "check"}
    notebook, places = copy.deepcopy(master), []
    notebook.cells = []
    for number, original in enumerate(master.cells, 1):
        cell = copy.deepcopy(original)
        if cells.role_of(cell) == "check" and _problem_of(cell) in answers:
            name = _problem_of(cell)
            notebook.cells.append(cell)
            places.append(
                listed(file for _, file in answers[name]) if answers[name] else "its starter"
            )
        elif cell.cell_type == "code" and not _is_graded(cell):
            cell.source = cells.for_students(cell.source)
            for name, trial in _trials(original, exercises):
                notebook.cells += [*map(_code_cell, trial), copy.deepcopy(checks[name])]
                places.append(f"cell {number}")
            notebook.cells.append(cell)
    marks = _marks(path, seed, fingerprint, notebook, master, {}, answers)
    for mark, place in zip(marks, places, strict=True):
        if mark.score:
            raise _given_away(path, mark.name, f"{place} earns {mark.score:g} of {mark.points:g}")


def _trials(cell: Any, exercises: Exercises) -> list[tuple[str, list[str]]]:
    """List the problems that a cell written by hand may answer, each with the code to try.

    The cell is tried by itself, since another one may overwrite its answer.
    """
    if cells.role_of(cell) and not cells.is_edited(cell):
        return []
    source, trials = cells.for_students(cell.source), []
    jobs = [job for job in _JOB_VARIABLE.findall(source) if job not in exercises.problems]
    for name, problem in exercises.problems.items():
        constants = "".join(f"{key} = {value!r}\n" for key, value in problem.constants().items())
        if _defines(source, name):
            # The answer may have been typed above the line that was given.
            trials.append((name, [constants, re.sub(rf"(?m)^{name} = \.\.\.$", "", source)]))
        trials += [(name, [constants, source, f"{name} = {job}"]) for job in jobs]
    return trials


def _refuse_quoted_solutions(
    path: Path, master: Any, exercises: Exercises, files: dict[str, str]
) -> None:
    """Find a copy of a model solution that does not run, as in a comment or in Markdown."""
    texts = files | {
        f"cell {number}": cells.for_students(cell.source)
        for number, cell in enumerate(master.cells, 1)
        if not cells.role_of(cell) or cells.is_edited(cell)
    }
    for cell in master.cells:
        if cells.role_of(cell) == "answer" and _problem_of(cell) in exercises.problems:
            starter = exercises[_problem_of(cell)].starter_code()
            lines = [line for line in cells.solution_lines(cell.source) if line not in starter]
            for place, text in texts.items():
                if len(lines) > 2 and all(line in text for line in lines):
                    raise _given_away(path, _problem_of(cell), f"{place} quotes its solution")


def _given_away(path: Path, problem: str, evidence: str) -> CourseError:
    return CourseError(
        f"{path.name} is not released, because students would see an answer to {problem}: "
        f"{evidence}. Put a solution between `### BEGIN SOLUTION` and `### END SOLUTION`, or into "
        f"a file in {PRIVATE}/."
    )


def _loaded(path: Path, seed: str) -> tuple[Any, Exercises]:
    with blaming_problems(path):
        exercises = load(cells.problem_file(path), cells.variant_of(seed))
        if not exercises.problems:
            raise CourseError("It defines no problem. Put @job_problem(...) above a function.")
        for problem in exercises.problems.values():
            problem.refuse_mistakes()
        return cells.refreshed(path, seed), exercises


def _answers_among(files: dict[str, str], exercises: Exercises) -> dict[str, list[list[str]]]:
    """Find each problem's files by their names or their code. Other scripts are never run."""
    is_only_problem, answers = len(exercises.problems) == 1, {}
    for name in exercises.problems:
        roles = rf"(.*/)?({name}[-_/])?(mapper|combiner|reducer)\.\w+"
        named = [p for p in files if files_for(name, [p], False) or re.fullmatch(roles, p)]
        modules = [
            path
            for path, code in files.items()
            if path.endswith(".py")
            and (_defines(code, name) or (is_only_problem and _has_a_job(code)))
        ]
        answers[name] = files_for(name, named, is_only_problem) or files_for(name, modules, True)
    return answers


def _has_a_job(code: str) -> bool:
    return bool(_JOB_VARIABLE.search(code) or _JOB_CLASS.search(code))


def _private_code(source: Path) -> dict[str, str]:
    """Read the files that may be a model solution, by their paths within the private folder."""
    folder, helpers = source / PRIVATE, {source / helper for helper in helpers_in(source)}
    paths = notebooks.files_in(folder) if folder.is_dir() else []
    return _texts(folder, [path.relative_to(folder) for path in paths if path not in helpers])


def _texts(folder: Path, names: list[Path]) -> dict[str, str]:
    code = (name for name in names if name.suffix.lower() in _CODE)
    return {name.as_posix(): (folder / name).read_text("utf-8-sig", "replace") for name in code}


def _marks(
    path: Path,
    seed: str,
    fingerprint: str,
    notebook: Any,
    master: Any,
    files: dict[str, str],
    answers: dict[str, list[list[str]]],
) -> list[Mark]:
    """Mark a notebook beside the released files. It is the instructor's, so it needs no sandbox."""
    with blaming_problems(path):
        key = answer_key(path, seed, cells.variant_of(seed), fingerprint)
    problems = {n: ProblemKey(key.hidden[n], key.public[n], answers[n]) for n in key.hidden}
    contents = {str(n): (path.parent / n).read_bytes() for n in files_for_students(path.parent)}
    contents |= key.released | {name: text.encode() for name, text in files.items()}
    with tempfile.TemporaryDirectory() as folder:
        for name, content in contents.items():
            write_whole(Path(folder, name), content)
        try:
            marker = Marker(Sandbox([], enabled=False), folder, problems)
            return marker.marks(path.stem, notebook, master)
        except notebooks.NotGradedError as reason:
            raise CourseError(f"{path.name} is not released. Running it gave: {reason}.") from None


def _shortfall(mark: Mark) -> str:
    verdict = f"The model solution of {mark.name} earns {mark.score:g} of {mark.points:g}"
    cause = mark.cause or " ".join(mark.reasons)
    return f"{verdict}: {mark.state}. {cause}\n{mark.details}".strip()


def _problem_of(cell: Any) -> str:
    return str(cell.metadata.get("mrlab", {}).get("problem", ""))


def _is_graded(cell: Any) -> bool:
    grading = cell.metadata.get("nbgrader", {})
    return bool(grading.get("grade") or grading.get("task"))


def _defines(source: str, name: str) -> bool:
    return bool(re.search(rf"^\s*({name}\s*[:=]|(def|class) {name}\b)", source, re.MULTILINE))


def _solves(cell: Any, name: str) -> bool:
    return _defines("\n".join(cells.solution_lines(cell.source)), name)


def _code_cell(source: str) -> Any:
    return nbformat.v4.new_code_cell(source)  # type: ignore[no-untyped-call]
