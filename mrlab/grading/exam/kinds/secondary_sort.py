"""What are the groups of a secondary sort?"""

from random import Random

import mrlab as mr
from mrlab import trace as t
from mrlab.grading.exam.listing import listing
from mrlab.grading.exam.question import Block, Cell, Code, Question, Room, Table, joined
from mrlab.grading.exam.words import of_length

Key = tuple[str, int]
_TASKS = t.TaskId("reduce", 0), t.TaskId("reduce", 1)


def partitioner(key: Key, value: str, reducers: int) -> int:
    return len(key[0]) % reducers


def group_key(key: Key) -> str:
    return key[0]


def by_number(key: Key) -> Key:
    return key[0], -key[1]


def by_text(key: Key) -> tuple[str, str]:
    return key[0], str(key[1])


def ask(rng: Random) -> Question:
    pairs = _pairs(rng)
    given: list[Block] = [
        "The mappers of a job emit these pairs. Each key consists of a word and a number.",
        Table(["Key", "Value"], [[f"({word}, {n})", value] for (word, n), value in pairs]),
        "There are two reduce tasks, so `reducers` is 2. The partitioner returns the number of the "
        "task that gets a pair. Each task sorts its pairs by their sort keys, from the smallest "
        "upwards. Sort keys are compared field by field, and text is compared character by "
        "character. Neighbouring pairs with the same `group_key` then go to one call of the "
        "reducer.",
        listing(partitioner, group_key, by_number, by_text),
        "List each task's calls of the reducer in order, once with `by_number` as the job's "
        "`sort_key` and once with `by_text`. Write a call as its word and its values in order, as "
        "in `word: X, Y`.",
    ]
    header, answers = ["Sort key", *map(str, _TASKS)], []
    rows: list[list[Cell]] = []
    for order in by_number, by_text:
        job = mr.Job(partitioner=partitioner, sort_key=order, group_key=group_key, reducers=2)
        trace = job.run(mr.records(pairs)).trace
        calls = [trace.of(t.ReduceCall, task) for task in _TASKS]
        rows.append([order.__name__, *(Code("\n".join(map(_call, own))) for own in calls)])
        answers += [[[value for _, value in call.pairs] for call in own] for own in calls]
    spaces = [Table(header, [[row[0], Room(3), Room(3)] for row in rows])]
    solution: list[Block] = [
        Table(header, rows),
        "The numbers after a call are those of its keys, and students need not write them. "
        "`by_number` puts the largest number first. `by_text` compares the first digits first, so "
        "that 10 would come before 9. Give 1 point for each box.",
    ]
    return Question("The groups of a secondary sort", 4, given, spaces, solution, answers)


def _call(call: t.ReduceCall) -> str:
    values, numbers = joined(v for _, v in call.pairs), joined(key[1] for key, _ in call.pairs)
    return f"{call.group}: {values} ({numbers})"


def _pairs(rng: Random) -> list[tuple[Key, str]]:
    """Draw three words, of which two share a reduce task, with three, two and two numbers.

    Sorting as text mixes the first word's numbers, and reverses the third's. It leaves the
    second's order as it is, so that word is never alone in its task, or two boxes would be alike.
    """
    lengths = rng.sample([3, 4], 2)
    shared, second = rng.sample(of_length(lengths[0]), 2)
    first, third = rng.sample([shared, rng.choice(of_length(lengths[1]))], 2)
    words = first, second, third
    small, middle, large = (
        rng.sample(range(low, high), 3) for low, high in ((3, 7), (10, 30), (70, 100))
    )
    numbers = [small[0], middle[0], large[0]], [small[1], middle[1]], [small[2], large[1]]
    keys = [(word, n) for word, own in zip(words, numbers, strict=True) for n in own]
    rng.shuffle(keys)
    return list(zip(keys, "ABCDEFG", strict=True))
