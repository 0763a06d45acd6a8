"""An assignment's cells call check, hint and example, and its hidden tests call mark."""

import sys
import types
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from mrlab.backends.pool import WorkerPool
from mrlab.errors import InputError, JobError
from mrlab.errors.messages import suggestion
from mrlab.formats.text import text
from mrlab.grading.job_problem import JobProblem
from mrlab.grading.limits import TooSlowError, time_limit
from mrlab.grading.problem import PRACTICE, Problem
from mrlab.grading.puzzles import Puzzle
from mrlab.grading.query_problem import QueryProblem
from mrlab.grading.verdict import NOT_ATTEMPTED, RIGHT, WRONG, Verdict

SECONDS = 6  # of processor time, for judging one answer
TOO_SLOW = "The job does not end in time"


class Exercises:
    """These are the problems of one assignment, with one course's parameters.

    >>> from mrlab.resources import course_folder
    >>> exercises = load(course_folder("exercises") / "01-first-jobs/problems_01_first_jobs.py")
    >>> exercises.hint("warm_days")
    Hint 1 of ...
    """

    def __init__(self, title: str, problems: list[Problem]) -> None:
        self.title, self.problems = title, {problem.name: problem for problem in problems}
        self._hints_given: Counter[str] = Counter()

    def __getitem__(self, name: str) -> Problem:
        if name not in self.problems:
            raise JobError(f"There is no problem {name!r}.{suggestion(name, self.problems)}")
        return self.problems[name]

    def check(self, name: str) -> None:
        """Show the verdict on the notebook's variable of this name."""
        from IPython.display import display

        display(self.judge(name, sys._getframe(1).f_globals.get(name, ...)))  # type: ignore[no-untyped-call]

    def hint(self, name: str) -> None:
        """Show one more hint than last time."""
        hints = self[name].hints
        self._hints_given[name] += 1
        for number, hint in enumerate(hints[: self._hints_given[name]], 1):
            print(f"Hint {number} of {len(hints)}: {hint}")
        if self._hints_given[name] > len(hints):
            print("There are no more hints.")

    def example(self, name: str) -> Any:
        """Return the statement's input for a job, or for a query a session that knows it."""
        problem = self[name]
        if isinstance(problem, QueryProblem):
            return problem.session(problem.example())
        if isinstance(problem, Puzzle):
            return problem.variables()["data"]
        assert isinstance(problem, JobProblem)
        texts = problem.layout.texts(problem.example())
        return text({file: lines for file, lines in texts.items() if file not in problem.cached})

    def cache(self, name: str) -> dict[str, Any]:
        """Return the statement's cached files, for `job.replace(cache=...)`."""
        problem = self[name]
        if not isinstance(problem, JobProblem):
            return {}
        texts = problem.layout.texts(problem.example())
        return {file: text(texts[file]) for file in problem.cached}

    def judge(
        self, name: str, answer: Any, secret: str | None = None, pool: WorkerPool | None = None
    ) -> Verdict:
        """Judge an answer. `secret` seeds hidden inputs, and a given `pool` is left open."""
        problem, verdict = self[name], Verdict(NOT_ATTEMPTED)
        if answer is not ...:
            try:
                with WorkerPool() as own, time_limit(SECONDS):
                    verdict = problem.judge(answer, secret, pool or own)
            except TooSlowError as error:
                verdict = Verdict(WRONG, cause=TOO_SLOW, details=[f"{error}. Does every loop end?"])
        verdict.about = name
        if verdict.state != RIGHT and problem.hints and not verdict.hint:
            verdict.hint = f'For a hint, run exercises.hint("{name}").'
        return verdict

    def mark(self, name: str, secret: str, points: float) -> None:
        """Give the cell the result that `nbgrader autograde` reads as its points."""
        from IPython.core.getipython import get_ipython

        verdict = self.judge(name, sys._getframe(1).f_globals.get(name, ...), secret)
        # To nbgrader, a test cell that shows nothing has passed. So zero is an error, and the
        # score is shown even if the notebook has turned the display of results off.
        assert verdict.share, f"{verdict.state.capitalize()}. {verdict.cause}"
        shell: Any = get_ipython()
        shell.displayhook(min(float(points), round(points * verdict.share, 2)))


def load(path: str | Path, variant: str = PRACTICE) -> Exercises:
    """Load the problems that a Python file defines. `variant` picks their parameters.

    >>> from mrlab.resources import course_folder
    >>> exercises = load(course_folder("exercises") / "01-first-jobs/problems_01_first_jobs.py")
    >>> "warm_days" in exercises.problems
    True
    """
    try:
        source = Path(path).read_bytes()
    except OSError as error:
        raise InputError(
            f"Cannot read {path} ({error.strerror}). It came with this notebook, and must be in "
            "the same folder."
        ) from None
    module = types.ModuleType(Path(path).stem)
    exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
    problems = [value for value in vars(module).values() if isinstance(value, Problem)]
    return Exercises(module.__doc__ or "", [replace(p, variant=variant) for p in problems])
