"""How many pairs cross the network, without and with a combiner?"""

from collections.abc import Iterable
from random import Random

import mrlab as mr
from mrlab import trace as t
from mrlab.examples import Emits
from mrlab.grading.exam.listing import listing
from mrlab.grading.exam.question import Block, Code, Question, Room, Table, joined
from mrlab.grading.exam.words import of_length

_MAPS, _WORDS = 3, 10  # each map task reads this many words, on two lines


def mapper(key: int, line: str) -> Emits:
    for word in line.split():
        if len(word) > 3:
            yield word, 1


def total(word: str, counts: Iterable[int]) -> Emits:
    yield word, sum(counts)


def ask(rng: Random) -> Question:
    lines, schedule = mr.records(list(enumerate(_input(rng)))), mr.Schedule(splits=[2])
    job = mr.Job(mapper=mapper, reducer=total)
    plain = job.run(lines, schedule=schedule).trace
    combined = job.replace(combiner=total).run(lines, schedule=schedule).trace
    tasks = [t.TaskId("map", number) for number in range(_MAPS)]
    reads = [Code("\n".join(read.value for read in plain.of(t.Read, task))) for task in tasks]
    given: list[Block] = [
        f"This job has {_MAPS} map tasks and one reduce task, whose reducer is `total`.",
        listing(mapper, total),
        Table(["Task", "Its two lines"], list(zip(map(str, tasks), reads, strict=True))),
        "How many pairs cross the network without a combiner, and how many with `total` as the "
        "combiner? The combiner runs exactly once in each map task, on all of that task's output. "
        "The reduce task has a machine of its own, so every pair that it gets crosses the network.",
    ]
    header = ["Sent by", "Pairs without the combiner", "Pairs with the combiner"]
    spaces = [Table(header, [[name, Room(), Room()] for name in [*map(str, tasks), "all tasks"]])]
    rows: list[list[str | int]] = [
        [str(task), _sent(plain, task), _sent(combined, task), _pairs(combined, task)]
        for task in tasks
    ]
    rows.append(
        ["all tasks", *(run.counters["Reduce input records"] for run in (plain, combined)), ""]
    )
    solution: list[Block] = [
        Table([*header, "What the combiner emits"], rows),
        "The mapper drops words of three letters. The combiner leaves one pair for each different "
        "word in a task, even if the word is on both lines. It cannot merge the pairs of different "
        "tasks. Give 1 point for each row.",
    ]
    answers = [count for row in rows for count in row[1:3]]
    return Question("What crosses the network?", len(rows), given, spaces, solution, answers)


def _sent(trace: t.Trace, task: t.TaskId) -> int:
    return sum(each.records for each in trace.of(t.Shuffle) if each.source == task.number)


def _pairs(trace: t.Trace, task: t.TaskId) -> str:
    return joined(f"({pair.key}, {pair.value})" for pair in trace.of(t.Combined, task))


def _input(rng: Random) -> list[str]:
    """Draw the lines. Each task drops some words, and all lines have one word in common."""
    common, *others = rng.sample(of_length(4, 5), 7)
    lines = []
    for _ in range(_MAPS):
        kept = rng.sample(others, rng.randint(2, 4))
        dropped = rng.choices(of_length(3), k=rng.randint(1, 3))
        words = kept + dropped
        words += rng.choices(kept, k=_WORDS - 2 - len(words))
        rng.shuffle(words)
        for half in words[::2], words[1::2]:
            half.insert(rng.randint(0, len(half)), common)
            lines.append(" ".join(half))
    return lines
