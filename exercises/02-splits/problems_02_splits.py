"""Splits

These go with [lesson 2](../../notebooks/02-splits.ipynb).
"""

from collections import Counter
from typing import Any

import mrlab as mr
from mrlab.grading import breaking, job_problem, prediction

SENSORS = ["attic", "barn", "cellar", "gate", "hall", "pond", "roof", "yard"]


@job_problem(
    files={"log": {"sensor": SENSORS, "hour": range(24), "level": range(40)}},
    parameters={"limit": range(15, 30)},
    par=0,
    hints=[
        "No line needs any other line, so the job needs no reducer.",
        "A job with reducers=0 is map-only, and shuffles nothing.",
    ],
)
def alarms(log: list[Any], limit: int) -> Any:
    """Each line gives the level that a sensor measured in some hour. Write a job that emits the
    sensor as the key and the hour as the value, for every line whose level is $limit or more.
    The hour must be an integer."""
    return [(r.sensor, r.hour) for r in log if r.level >= limit]


@job_problem(
    files={"log": {"sensor": SENSORS, "hour": range(4), "level": range(40)}},
    parameters={"limit": range(3, 15)},
    starter="""
    class NewHours(mr.Mapper):
        def setup(self):
            self.seen = set()

        def map(self, offset, line):
            # row is a dictionary from the name of each field to its text.
            row = dict(zip($log, line.split("$separator"), strict=True))
            if int(row["level"]) > $limit and (row["sensor"], row["hour"]) not in self.seen:
                self.seen.add((row["sensor"], row["hour"]))
                yield row["sensor"], 1


    busy_hours = mr.Job(NewHours, mr.sum_reducer)
    """,
    hints=[
        "Each map task has its own set. What happens if the same hour occurs in two splits?",
        "Only a reducer sees all of a sensor's lines. Let it remove the repeats.",
    ],
)
def busy_hours(log: list[Any], limit: int) -> Any:
    """The job below should count, for each sensor, the different hours with a level above $limit.
    It is right on one split, but not on several. Correct it."""
    return Counter(sensor for sensor, _ in {(r.sensor, r.hour) for r in log if r.level > limit})


@prediction(
    parameters={"width": range(7, 20), "size": range(100, 200)},
    given="""
    data = mr.text(("x" * $width + "\\n") * 100)
    run = mr.Job(reducers=0).run(data, split_size=$size)
    """,
    hints=[
        "The line break is a byte too.",
        "A task reads each line whose offset is greater than the start of its split, and at most "
        "the start plus the length.",
        "The first task also reads the line at byte 0.",
    ],
)
def who_reads_what(run: mr.Run) -> Any:
    """This code makes a file of 100 equal lines, and cuts it into splits. Without running it, work
    out how many lines the task of the first split reads. Then work out the offset of the first
    line that each of the next two tasks reads."""
    first, second, third, *_ = sorted(list(part) for part in run.parts if part)
    return {
        "lines of the first split": len(first),
        "offset of the second split's first line": second[0][0],
        "offset of the third split's first line": third[0][0],
    }


@breaking(
    parameters={"lost": lambda rng: sorted(rng.sample(range(1, 18), 4))},
    given="""
    class SkipHeader(mr.Mapper):
        def setup(self):
            self.seen_header = False

        def map(self, offset, line):
            if self.seen_header:
                yield "kept", int(line)
            self.seen_header = True


    def listed(key, numbers):
        yield key, sorted(numbers)


    data = mr.text("number\\n" + "".join(f"{n}\\n" for n in range(1, 19)))
    job = mr.Job(SkipHeader, listed)
    """,
    hints=[
        "Which line does each map task lose?",
        "mr.Schedule(splits=[2, 5, 100]) gives the first task two lines, the next five, and the "
        "last one the rest.",
    ],
)
def lose_lines(lost: list[int]) -> Any:
    """The input below has a header line, and then the numbers from 1 to 18, one on each line. The
    job should list all the numbers, but it has a fault. Choose the splits so that the fault
    shows."""
    return [("kept", [n for n in range(1, 19) if n not in lost])]
