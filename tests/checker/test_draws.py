"""A sample may change with what is drawn from ctx.random. An answer may not change with a salt."""

import statistics

import pytest

import mrlab as mr
from tests.checker.test_rounding import add_fields, average, step
from tests.checker.wrong_jobs import Best, count_values, keyed, mean

pytestmark = pytest.mark.usefixtures("shared_interpreters")

SQUARES = [keyed("a", *(n * n / 10 for n in range(14))), keyed("b", 1.5, 2.5, 9.0, 4.0)]


def salt(key, value, ctx):
    yield (key, ctx.random.randrange(3)), value


def unsalt(key, value):
    yield key[0], value


def salted(first, second, **options):
    return mr.Pipeline(mr.Job(salt, first, **options), mr.Job(unsalt, second))


def sample(key, value, ctx):
    if ctx.random.random() < 0.8:
        yield key, value


def pick(key, values, ctx):
    yield key, ctx.random.choice(list(values))


def salt_again(key, value, ctx):
    yield (key[0], ctx.random.randrange(2)), value


WRONG = {
    "mean": ("mean of means", salted(mean, mean)),
    "rounded mean": ("mean of means", salted(mean, step(lambda xs: f"{average(xs):.1f}"))),
    "mean after a first job": ("mean of means", mr.Pipeline(mr.Job(), salted(mean, mean))),
    "mean of a sample": ("mean of means", mr.Pipeline(mr.Job(sample), salted(mean, mean))),
    "mean with a salt in text": (
        "mean of means",
        mr.Pipeline(
            mr.Job(lambda key, x, ctx: [(f"{key}#{ctx.random.randint(0, 3)}", x)], mean),
            mr.Job(lambda key, x: [(key.split("#")[0], x)], mean),
        ),
    ),
    "mean whose reducer removes the salt": (
        "mean of means",
        mr.Pipeline(
            mr.Job(salt, lambda key, xs: mean(key[0], xs)), mr.Job(reducer=mean, reducers=1)
        ),
    ),
    "mean with two salts": (
        "mean of means",
        mr.Pipeline(mr.Job(salt, mean), mr.Job(salt_again, mean), mr.Job(unsalt, mean)),
    ),
    "median": ("salt changes answer", salted(step(statistics.median), step(statistics.median))),
    "largest of sums": ("salt changes answer", salted(mr.sum_reducer, step(max))),
    "a later fault": (
        "answer per reducer",
        mr.Pipeline(mr.Job(), salted(count_values, mr.sum_reducer), mr.Job(reducer=Best)),
    ),
}

RIGHT = {
    "salted sum": salted(mr.sum_reducer, mr.sum_reducer, combiner=mr.sum_reducer),
    "salted mean from sums and counts": salted(
        step(lambda xs: (sum(xs), len(xs))),
        step(lambda rows: round(add_fields(rows)[0] / add_fields(rows)[1], 2)),
    ),
    "sample of salted sums": mr.Pipeline(salted(mr.sum_reducer, mr.sum_reducer), mr.Job(sample)),
    "salted sum of a sample": mr.Pipeline(mr.Job(sample), salted(mr.sum_reducer, mr.sum_reducer)),
    "mean of a sample": mr.Pipeline(mr.Job(sample, mean), mr.Job(reducer=mean)),
    "choice in the reducer": mr.Job(reducer=pick),
    "choice among salted means": salted(mean, pick),
    "means of random groups": mr.Job(salt, mean),
    "sums by random group": mr.Pipeline(
        mr.Job(salt, mr.sum_reducer), mr.Job(lambda key, x: [(key[1], x)], mr.sum_reducer)
    ),
    "one random group": mr.Pipeline(
        mr.Job(salt, mean), mr.Job(lambda key, x: [(key[0], x)] if key[1] == 0 else [], mean)
    ),
    "least random keys": mr.Pipeline(
        mr.Job(lambda key, x, ctx: [(ctx.random.random(), x)]),
        mr.Job(lambda draw, x: [(0, (draw, x))], step(lambda rows: sorted(rows)[:3])),
    ),
    "noise": mr.Job(lambda key, x, ctx: [(key, x + ctx.random.gauss(0, 1))], mean),
    "declared median of means": mr.Pipeline(
        mr.Job(salt, mean), mr.Job(unsalt, step(statistics.median), may_vary="sample")
    ),
}


@pytest.mark.parametrize("name", WRONG)
def test_drawing_does_not_excuse_a_fault(name):
    kind, job = WRONG[name]
    report = mr.check(job, SQUARES)
    assert [finding.kind for finding in report.findings] == [kind], report


@pytest.mark.parametrize("name", RIGHT)
def test_a_sample_or_a_harmless_salt_is_not_accused(name):
    report = mr.check(RIGHT[name], SQUARES)
    assert report.ok, report


def test_the_printed_code_shows_what_the_salt_changes(capsys):
    job = salted(mean, mean)
    report = mr.check(job, SQUARES)
    exec(report.findings[0].code, {"mr": mr, "job": job, "report": report})
    first, second = capsys.readouterr().out.splitlines()
    assert first != second
