"""Fill in the phases of a small job."""

from collections.abc import Iterable
from random import Random

import mrlab as mr
from mrlab import trace as t
from mrlab.examples import Emits
from mrlab.grading.exam.listing import listing
from mrlab.grading.exam.question import Block, Question
from mrlab.grading.exam.words import of_length
from mrlab.views.figures.flow import worksheet


def mapper(offset: int, line: str) -> Emits:
    word, number = line.split()
    if int(number) > 2:
        yield word, int(number)


def partitioner(word: str, number: int, reducers: int) -> int:
    return len(word) % reducers


def reducer(word: str, numbers: Iterable[int]) -> Emits:
    yield word, sum(numbers)


def ask(rng: Random) -> Question:
    job = mr.Job(mapper=mapper, partitioner=partitioner, reducer=reducer, reducers=2)
    run = job.run(mr.text(_input(rng)), schedule=mr.Schedule(splits=[4]))
    given: list[Block] = [
        "This job has two map tasks, two reduce tasks and no combiner. The partitioner returns the "
        "number of the reduce task that gets a pair, and `reducers` is 2.",
        listing(mapper, partitioner, reducer),
        "Fill in the pairs that the mapper emits for each line, or a dash if there is none. Then "
        "fill in each reduce task's groups, as in `key [1, 2]`, and the pairs that it emits. Write "
        "the groups in the order in which the reducer gets them. Keys sort alphabetically, and "
        "the order of a group's values does not matter.",
    ]
    marking = (
        "Give 1 point for each map task. For each reduce task, give 1 point for the right groups "
        "in the right order, and 1 point for its output."
    )
    answers = [(call.key, call.pairs) for call in run.trace.of(t.ReduceCall)]
    spaces = [worksheet(run.trace, blank=True)]
    solution: list[Block] = [worksheet(run.trace, blank=False), marking]
    return Question("Fill in the phases", 6, given, spaces, solution, answers)


def _input(rng: Random) -> str:
    """Draw eight lines. One is dropped, and each reduce task's two keys come in the wrong order."""
    while True:
        lengths = rng.sample([3, 4], 2)
        (a, b), (c, d) = (rng.sample(of_length(length), 2) for length in lengths)
        halves = [
            [(word, rng.randint(3, 9)) for word in half] for half in ([a, c, d], [a, a, b, c])
        ]
        halves[0].append((rng.choice([a, b, c, d]), 2))  # only its number shows that it is dropped
        for half in halves:
            rng.shuffle(half)
        rng.shuffle(halves)
        first, second = ("".join(f"{word} {n}\n" for word, n in half) for half in halves)
        words = [word for word, number in halves[0] + halves[1] if number > 2]
        is_unsorted = all(
            words.index(max(keys)) < words.index(min(keys)) for keys in ((a, b), (c, d))
        )
        # The larger split is map 0, and the cut gives the first half's last byte to the second.
        if is_unsorted and len(first) - 1 >= len(second) + 1:
            return first + second
