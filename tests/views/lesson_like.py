"""Runs that fill a figure in the ways that lessons and real data do."""

import mrlab as mr
from tests.views.awkward import COUNT, STORY

PLAIN = COUNT.replace(combiner=None)
READINGS = mr.text("Oslo 3\nRome 21\nOslo 9\nRome 17\nOslo 5\n")


def reading(offset, line):
    city, degrees = line.split()
    yield (city, int(degrees)), int(degrees)


def warmest(key, degrees):
    yield key[0], next(iter(degrees))


def words(count, length=1):
    return mr.text("".join(f"{f'w{n}' * length} w{n % 7} the\n" for n in range(count)))


LESSON_LIKE = {
    "secondary sort": lambda: mr.Job(
        reading, warmest, sort_key=lambda k: (k[0], -k[1]), group_key=lambda k: k[0], reducers=1
    ).run(READINGS, splits=2),
    "files": lambda: PLAIN.run(
        mr.text({"a.txt": "to be or\nnot to be\n" * 4, "b.txt": "be\n", "c.txt": ""}), split_size=36
    ),
    "dense": lambda: PLAIN.run(words(20), splits=3, reducers=1),
    "eight reducers": lambda: COUNT.run(words(40), splits=8, reducers=8),
    "partitioner": lambda: PLAIN.replace(partitioner=lambda *given: len(given[0]) % 2).run(STORY),
    "large": lambda: PLAIN.run(words(4000), splits=20, reducers=16),
    "many long keys": lambda: COUNT.run(words(19, 100), splits=12, reducers=3),
    "negative hash": lambda: COUNT.run(mr.text("elephant giraffe crocodile\n"), reducers=3),
}
