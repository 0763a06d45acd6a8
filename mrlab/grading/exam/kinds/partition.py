"""Which reduce task gets a key?"""

from random import Random
from string import ascii_lowercase

import mrlab as mr
from mrlab import trace as t
from mrlab.grading.exam.question import Block, Question, Room, Table
from mrlab.grading.exam.words import of_length

_REDUCERS = 4
_ANAGRAMS = "tea eat", "rat art", "net ten", "pot top", "arm ram", "gum mug", "nap pan", "bat tab"
_LETTERS = {letter: number for number, letter in enumerate(ascii_lowercase, 1)}


def letter_hash(key: str) -> int:
    return sum(_LETTERS[letter] for letter in key)


def partitioner(key: str, value: int, reducers: int) -> int:
    return letter_hash(key) % reducers


def ask(rng: Random) -> Question:
    pairs = _pairs(rng)
    job = mr.Job(partitioner=partitioner, reducer=mr.sum_reducer, reducers=_REDUCERS)
    trace = job.run(mr.records(pairs)).trace
    given: list[Block] = [
        f"A job has {_REDUCERS} reduce tasks, which are numbered from 0. Its partitioner adds up "
        "the numbers of a key's letters, as given below. That sum is the key's hash. A pair goes "
        f"to the reduce task `hash % {_REDUCERS}`, where `%` gives the remainder of a division.",
        Table(list(_LETTERS)[:13], [list(_LETTERS.values())[:13]]),
        Table(list(_LETTERS)[13:], [list(_LETTERS.values())[13:]]),
        "The mappers emit only the pairs below. Find the hash and the reduce task of each pair. "
        "Then say how many times each reduce task calls the reducer.",
    ]
    names = [f"({key}, {value})" for key, value in pairs]
    tasks = [t.TaskId("reduce", number) for number in range(_REDUCERS)]
    header, calls_header = ["Pair", "Hash", "Reduce task"], ["Task", *map(str, tasks)]
    spaces = [
        Table(header, [[name, Room(), Room()] for name in names]),
        Table(calls_header, [["Calls of the reducer", *[Room()] * _REDUCERS]]),
    ]
    choices = trace.of(t.Partition)
    calls = [len(trace.of(t.ReduceCall, task)) for task in tasks]
    rows = [(n, _sum(c.key), c.partition) for n, c in zip(names, choices, strict=True)]
    solution: list[Block] = [
        Table(header, rows),
        Table(calls_header, [["Calls of the reducer", *calls]]),
        "The reducer is called once for each different key, even if two keys have the same hash. "
        "Give half a point for each pair whose hash and task are both right, and 2 points if all "
        "the numbers of calls are right.",
    ]
    answers = [choice.partition for choice in choices] + calls
    return Question("Which reduce task gets a key?", 5, given, spaces, solution, answers)


def _sum(key: str) -> str:
    return " + ".join(str(_LETTERS[letter]) for letter in key) + f" = {letter_hash(key)}"


def _pairs(rng: Random) -> list[tuple[str, int]]:
    """Draw six pairs. One key comes twice, two keys are anagrams, and one task gets nothing."""
    while True:
        others = rng.sample(of_length(3), 3)
        keys = [*rng.choice(_ANAGRAMS).split(), *others, others[0]]
        if len({partitioner(key, 0, _REDUCERS) for key in keys}) == _REDUCERS - 1:
            rng.shuffle(keys)
            return list(zip(keys, rng.sample(range(1, 10), len(keys)), strict=True))
