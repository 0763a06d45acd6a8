"""The engine of lesson 22 gives the real engine's parts and counters."""

import random

import pytest

import mrlab as mr
from mrlab.examples.counting import total, words
from mrlab.examples.small_engine import my_run_job


def offsets(offset, line):
    for word in line.split():
        yield (len(word), word), offset


def as_a_list(key, values):
    yield key, list(values)


def first_two(key, values):
    for value in list(values)[:2]:
        yield key, value


JOBS = [
    mr.Job(words, total),
    mr.Job(words, total, combiner=total),
    mr.Job(offsets, as_a_list),
    mr.Job(offsets, as_a_list, combiner=first_two),
]


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("seed", range(5))
def test_it_agrees_with_the_real_engine(job, seed):
    rng = random.Random(seed)
    vocabulary = ["a", "the", "cat", "Zoo", "été", "Flatland", "1884"]
    lines = [" ".join(rng.choices(vocabulary, k=rng.randrange(6))) for _ in range(30)]
    data, splits = mr.text("\n".join(lines)), rng.randint(1, 5)
    job = job.replace(reducers=rng.randint(1, 9))

    real = job.run(data, splits=splits)
    parts, counters = my_run_job(mr.Job(reducers=0).run(data, splits=splits).parts, job)

    assert parts == [list(part) for part in real.parts]
    assert len(counters) == (7 if job.combiner else 5)
    assert dict(counters) == {name: real.counters[name] for name in counters}
