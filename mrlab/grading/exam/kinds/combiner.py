"""Is this combiner safe?"""

from functools import cache
from random import Random
from typing import Any

import mrlab as mr
from mrlab import trace as t
from mrlab.backends.pool import WorkerPool
from mrlab.checker import BUDGET
from mrlab.checker.report import Report
from mrlab.grading.exam.kinds.reducers import FAMILIES, REASONS
from mrlab.grading.exam.listing import listing
from mrlab.grading.exam.question import Block, Cell, Question, Room, Table, joined
from mrlab.views.spans import as_text

_CHECKED_ON = 2, 7, 9, 7, 15  # these values show the fault of each unsafe reducer


def ask(rng: Random) -> Question:
    steps, values = [rng.choice(family) for family in FAMILIES], _values(rng)
    rng.shuffle(steps)
    given: list[Block] = [
        "Each function below is the reducer of a job of its own, and someone proposes to use it as "
        "that job's combiner too. The mappers emit whole numbers from 1 upwards.",
        "First suppose that there is only one key. Map task 0 emits the values "
        f"{values[0]} and {values[1]}, and map task 1 emits {values[2]} and {values[3]}. Which "
        "value does each job output without the combiner, and which if the combiner runs exactly "
        "once in each map task, before the reducer?",
        "Then say whether the combiner is safe. It is safe if it never changes the job's output: "
        "whatever the input is, however that is split, and however often the combiner runs on any "
        "part of a key's values.",
    ]
    header = [
        "Function",
        "Job's output, no combiner",
        "Job's output, with combiner",
        "Is it safe?",
    ]
    spaces = [Table(header, [[listing(step), Room(), Room(), Room()] for step in steps])]
    worked = [_worked(step, values) for step in steps]
    rows: list[list[Cell]] = [
        [listing(step), *row] for step, row in zip(steps, worked, strict=True)
    ]
    solution: list[Block] = [
        Table([*header, "Combined values"], rows),
        "For each function, give 1 point if both outputs are right, and 1 point for the verdict.",
        *(block for step in steps for block in _evidence(step)),
    ]
    answers = [row[2] for row in worked]
    return Question("Is the combiner safe?", 2 * len(steps), given, spaces, solution, answers)


def _values(rng: Random) -> list[int]:
    """Draw values whose means are whole, and on which the last family does not go wrong."""
    while True:
        values = rng.sample(range(2, 14), 4)
        sums = {sum(values[:2]), sum(values[2:])}
        if len(sums) == 2 and min(sums) >= 10 and min(sums) % 2 == 0 and sum(sums) % 4 == 0:
            return values


def _worked(step: Any, values: list[int]) -> list[str]:
    """Return the output without and with the combiner, the verdict, and the combined values."""
    pairs, schedule = mr.records([("a", value) for value in values]), mr.Schedule(splits=[2])
    plain = mr.Job(reducer=step).run(pairs, schedule=schedule)
    combined = mr.Job(combiner=step, reducer=step).run(pairs, schedule=schedule)
    outputs = [f"{run.output[0][1]:g}" for run in (plain, combined)]
    passed_on = joined(f"{pair.value:g}" for pair in combined.trace.of(t.Combined))
    return [*outputs, "yes" if _reports()[step].ok else "no", passed_on]


@cache
def _reports() -> dict[Any, Report]:
    """Check each reducer as `mr.check` does, but start the checker's processes only once."""
    from mrlab.checker.checking import Checking  # the other commands start sooner without it

    reports = {}
    with WorkerPool() as pool:
        for step in (step for family in FAMILIES for step in family):
            job, pairs = mr.Job(combiner=step, reducer=step), [("a", n) for n in _CHECKED_ON]
            checking = Checking([job], [mr.records(pairs)], None, "job", 0, pool)
            reports[step] = checking.run(None, BUDGET, {}, False, None)
    return reports


def _evidence(step: Any) -> list[Block]:
    report = _reports()[step]
    name, reason = step.__name__, REASONS[step]
    if report.ok:
        return [f"`{name}` is safe. {reason}"]
    table = report.findings[0].table
    assert table is not None
    rows = [[as_text(cell) or "none" for cell in row] for row in table.rows]
    about = f"`{name}` is not safe. {reason} This is the checker's counterexample, for the key `a`."
    if any(" / " in cell for row in rows for cell in row):
        about += " A slash separates two splits."
    return [about, Table(table.header, rows)]
