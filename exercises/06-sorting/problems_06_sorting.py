"""Sorting and bytes

These go with lessons [6](../../notebooks/06-sorting.ipynb) and
[7](../../notebooks/07-bytes.ipynb).
"""

from itertools import pairwise
from typing import Any

import mrlab as mr
from mrlab.grading import Unique, job_problem, prediction
from mrlab.trace import Emit

SENSORS = ["attic", "barn", "cellar", "gate", "hall", "pond", "roof", "yard"]


@job_problem(
    files={"games": {"player": Unique(range(900)), "score": range(120), "level": range(1, 9)}},
    parameters={"tutorial": range(1, 9)},
    ordered=True,
    hints=[
        "Give the job a sort_key. In it, mr.descending reverses the order of one field.",
        "For a total order, the partitioner must give each reducer a range of keys.",
    ],
)
def leaderboard(games: list[Any], tutorial: int) -> Any:
    """Write a job that emits the key `(score, player)` with the value `level` for each line, all as
    integers. Ignore the lines with level $tutorial. The highest score must come first, and for
    equal scores the lowest player number. Scores run from 0 to 119. The output must be in this
    order across all its parts, for any number of reducers."""
    ranked = sorted(games, key=lambda game: (-game.score, game.player))
    return [((g.score, g.player), g.level) for g in ranked if g.level != tutorial]


@job_problem(
    files={"log": {"sensor": SENSORS, "minute": Unique(range(1440)), "level": range(1, 30)}},
    parameters={"faulty": range(1, 30)},
    starter="""
    def level_of(offset, line):
        # row is a dictionary from the name of each field to its text.
        row = dict(zip($log, line.split("$separator"), strict=True))
        if int(row["level"]) != $faulty:
            yield row["sensor"], int(row["level"])


    def last_one(sensor, levels):
        yield sensor, list(levels)[-1]


    latest_level = mr.Job(level_of, last_one)
    """,
    hints=[
        "Neither the lines of the file nor the values of a key are in order of time.",
        "The reducer needs to know the minute, so emit it together with the level.",
    ],
    slips={
        "A faulty level is not ignored": lambda log, faulty: {
            r.sensor: r.level for r in sorted(log, key=lambda r: r.minute)
        }
    },
)
def latest_level(log: list[Any], faulty: int) -> Any:
    """The job below should give the level that each sensor measured at its latest minute, which is
    the one with the highest number. Lines with the level $faulty come from a fault, and are to be
    ignored. The job often gives a level from an earlier minute. Correct it."""
    return {r.sensor: r.level for r in sorted(log, key=lambda r: r.minute) if r.level != faulty}


def sorted_by_the_shuffle(run: Any, *tables: Any, **parameters: Any) -> str | None:
    keys = (e.key for r in run.runs if "group_key" in r.trace.job.steps for e in r.trace.of(Emit))
    composite = any(not isinstance(key, str | int) for key in keys)
    return None if composite else "A secondary sort needs a composite key and a group_key"


@job_problem(
    files={"log": {"sensor": SENSORS, "minute": range(1440), "level": range(30)}},
    parameters={"noise": range(2, 12)},
    rule=sorted_by_the_shuffle,
    hints=[
        "Put the minute into the key, and keep it as the value too.",
        "Group and partition by the sensor alone. Then the minutes arrive in order, and the "
        "reducer can compare each with the one before.",
    ],
)
def longest_silence(log: list[Any], noise: int) -> Any:
    """Take each sensor's lines with a level above $noise, in order of their minutes. Write a job
    that gives the sensor's longest gap, in minutes, from one such line to the next. The gap is 0
    if the sensor has only one such line. Leave out a sensor that has none. Use a secondary sort,
    with a `group_key`."""
    times = {s: sorted(r.minute for r in log if r.sensor == s and r.level > noise) for s in SENSORS}
    return {s: max((b - a for a, b in pairwise(t)), default=0) for s, t in times.items() if t}


@prediction(
    parameters={"letters": range(3, 40), "pairs": range(20, 200), "reducers": range(2, 9)},
    given="""
    key = "k" * $letters
    data = mr.records([(key, (n, 0.5)) for n in range($pairs)])
    run = mr.Job(reducers=$reducers).run(data)
    """,
    hints=[
        "A short string costs its bytes and 1 more. An int costs 4 bytes, and a float costs 8.",
        "The shuffle adds 2 bytes for each pair, and 6 for each segment, even an empty one.",
    ],
)
def count_the_bytes(run: mr.Run) -> Any:
    """This problem needs lesson 7. The job below passes its pairs on unchanged, and has one map
    task. Work out two counters of the run without running it."""
    return {name: run.counters[name] for name in ["Map output bytes", "Reduce shuffle bytes"]}
