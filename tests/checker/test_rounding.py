"""A difference is excused only if floating-point arithmetic can explain it."""

import math
import random
import statistics
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal

import networkx as nx
import numpy as np
import pytest

import mrlab as mr
from mrlab.examples import graphs
from tests.checker.wrong_jobs import keyed, mean

pytestmark = pytest.mark.usefixtures("shared_interpreters")

MILLISECONDS = 1_700_000_000_000.0
CANCELLING = 25_000_000_000.1, -25_000_000_000.1, 5.01
ON_A_TIE = 3.85, 35.35, 23.8, 2.1  # their mean is 16.275
SUM = mr.Job(combiner=mr.sum_reducer, reducer=mr.sum_reducer)


def step(result):
    def reduce(key, values):
        yield key, result(list(values))

    return reduce


def reducing(result, **options):
    return mr.Job(reducer=step(result), **options)


def twice(result):
    return reducing(result, combiner=step(result))


def average(values):
    return sum(values) / len(values)


def variance(values):
    return average([value * value for value in values]) - average(values) ** 2


def add_fields(rows):
    return tuple(map(sum, zip(*rows, strict=True)))


def first(values):
    return values[0]


def readings(make, count=120, keys=12, seed=1):
    rng = random.Random(seed)
    return mr.records([(rng.randrange(keys), make(rng)) for _ in range(count)])


def lines(*values):
    return mr.text("".join(f"a {value}\n" for value in values))


def parsed(offset, line):
    key, value = line.split()
    yield key, float(value)


def unparsed(offset, line):
    yield line.split()


class SumsInTheMapper(mr.Mapper):
    def setup(self):
        self.sums = defaultdict(float)

    def map(self, offset, line):
        key, value = line.split()
        self.sums[key] += float(value)

    def cleanup(self):
        yield from self.sums.items()


@dataclass
class Total:
    amount: float


def nearest(number, point):
    yield min((-5, 5), key=lambda centre: abs(centre - point[0])), (*point, 1)


def at_least(threshold):
    return lambda key, values: [(key, "enough")] if sum(values) >= threshold else []


SCORES = {"good": 0.1, "fine": 0.2, "bad": -0.3}

RIGHT = {
    "terms that cancel": (SUM, keyed("a", *CANCELLING)),
    "a term that is absorbed": (SUM, keyed("a", 1e16, 1.0, -1e16, 0.0)),
    "many terms that are absorbed": (SUM, keyed("a", 1e16, *[1.0] * 100)),
    "many equal terms": (SUM, keyed("a", *[0.1] * 300)),
    "tiny terms": (SUM, keyed("a", 1e-31, 2e-31, 3e-31, -6e-31)),
    "a mean that equals its terms": (reducing(average), keyed("a", 0.3, 0.1 + 0.2, 0.3, 0.3)),
    "terms of both signs": (SUM, readings(lambda rng: rng.uniform(-1e6, 1e6))),
    "a credit and an equal debit": (
        reducing(lambda rows: sum(x if kind == "in" else -x for kind, x in rows)),
        keyed("a", ("in", 25e9 + 0.1), ("out", 25e9 + 0.1), ("in", 5.01)),
    ),
    "variance in the reducer": (reducing(variance), readings(lambda rng: 1e8 + rng.random())),
    "variance from sums": (
        mr.Job(
            lambda key, x: [(key, (1, x, x * x))],
            step(lambda rows: (lambda n, s, q: q / n - (s / n) ** 2)(*add_fields(rows))),
            step(add_fields),
        ),
        readings(lambda rng: rng.gauss(1e6, 1)),
    ),
    "a dot product": (
        reducing(lambda rows: sum(x * y for x, y in rows)),
        keyed("a", (1e8 + 0.1, 3e7), (0.3, 0.7), (-3e7, 1e8 + 0.1)),
    ),
    "variance of times": (
        reducing(variance),
        readings(lambda rng: MILLISECONDS + rng.randrange(5), 60),
    ),
    "deviations from the mean": (
        reducing(lambda xs: sum(x - average(xs) for x in xs)),
        readings(lambda rng: rng.choice([-1, 1]) * 10 ** rng.uniform(-12, 12), 60),
    ),
    "centres of points": (
        mr.Job(
            nearest,
            step(lambda rows: [total / add_fields(rows)[2] for total in add_fields(rows)[:2]]),
            step(add_fields),
        ),
        readings(lambda rng: (rng.gauss(0, 5), rng.gauss(0, 1e6))),
    ),
    "a zero with either sign": (
        reducing(lambda xs: f"{sum(xs):.1f}"),
        keyed("a", -0.1, -0.2, -0.3, 0.6),
    ),
    "a rounded tie": (reducing(lambda xs: round(average(xs), 2)), keyed("a", *ON_A_TIE)),
    "many rounded ties": (
        reducing(lambda xs: round(average(xs), 1)),
        readings(lambda rng: rng.randrange(300) / 10, 200, 50),
    ),
    "a printed tie from lines": (
        mr.Job(parsed, step(lambda xs: f"{average(xs):.2f} mm")),
        lines(*ON_A_TIE),
    ),
    "a tie parsed by the reducer": (
        mr.Job(unparsed, step(lambda xs: round(average([*map(float, xs)]), 2))),
        lines(*ON_A_TIE),
    ),
    "a tie of integers divided by the reducer": (
        reducing(lambda xs: round(average([x / 100 for x in xs]), 2)),
        keyed("a", 385, 3535, 2380, 210),
    ),
    "a tie under an input's own mapper": (
        reducing(lambda xs: round(average(xs), 2)),
        mr.text("".join(f"a {x}\n" for x in ON_A_TIE), mapper=parsed),
    ),
    "a rounded share": (
        reducing(lambda xs: round(max(xs) / sum(xs), 2)),
        keyed("a", 0.9, 0.2, 0.6, 0.7),
    ),
    "a sum cut to an integer": (reducing(lambda xs: int(sum(xs))), keyed("a", 0.1, 0.2, 0.7)),
    "a sum on a threshold": (mr.Job(reducer=at_least(1)), keyed("a", 0.1, 0.2, 0.7)),
    "a printed zero": (
        reducing(lambda xs: f"{sum(xs):.2f} or {sum(xs):g}"),
        keyed("a", -0.1, -0.2, -0.3, 0.6),
    ),
    "cancelling in the mapper": (mr.Job(SumsInTheMapper, mr.sum_reducer), lines(5.01, *CANCELLING)),
    "terms that the reducer looks up": (
        reducing(lambda words: sum(SCORES[word] for word in words)),
        keyed("a", *SCORES),
    ),
    "logarithms of counts": (
        reducing(lambda counts: sum(math.log(count / 6) for count in counts)),
        keyed("a", 2, 18, 3, 12, 4, 9),
    ),
    "sums in a dataclass": (
        twice(lambda totals: Total(sum(total.amount for total in totals))),
        keyed("a", *map(Total, CANCELLING)),
    ),
    "sums in arrays": (SUM, keyed("a", *(np.array([x, 1.0]) for x in CANCELLING))),
    "single precision that cancels": (
        SUM,
        keyed("a", *(np.array([x], "f4") for x in (1000.1, -1000.1, 0.3))),
    ),
    "decimals": (SUM, keyed("a", *(Decimal(n) / 7 for n in (1, 30, 500, 2)))),
    "a sum inside a key": (
        mr.Pipeline(SUM, mr.Job(lambda key, total: [((key, (total, 1)), None)])),
        keyed("a", *CANCELLING),
    ),
    "equal sums in a total order": (
        mr.Pipeline(SUM, mr.Job(mr.inverse_mapper, reducers=1, total_order=True)),
        [keyed("a", 0.1, 0.2, 0.3), keyed("b", 0.3, 0.2, 0.1)],
    ),
    "the best of equal sums": (
        mr.Pipeline(SUM, mr.Job(lambda k, x: [(0, (x, k))], step(max), may_vary="ties")),
        [keyed("b", 0.1, 0.2, 0.3), keyed("a", 0.6)],
    ),
    "a sum beside an unordered list": (
        reducing(lambda xs: (sum(xs), xs), may_vary="list order"),
        keyed("a", *CANCELLING),
    ),
    "a sum over a set": (
        mr.Job(lambda offset, line: [(offset, sum(map(float, set(line.split()))))]),
        mr.text("25000000000.1 -25000000000.1 5.01 0.3\n"),
    ),
}

WRONG = {
    "first price": (reducing(first), keyed("a", 19.98, 19.99)),
    "first version": (reducing(first), keyed("a", "v2.4", "v2.5")),
    "first version that is the same number": (reducing(first), keyed("a", "v3.1", "v3.10")),
    "first text like a huge number": (reducing(first), keyed("a", "1e+" + "9" * 30, "1e+9999")),
    "first second": (reducing(first), keyed("a", 1.7e9, 1.7e9 + 1)),
    "first microsecond": (reducing(first), keyed("a", *[1.7e9] * 200, 1.7e9 + 1e-6)),
    "first of neighbouring floats": (reducing(first), keyed("a", 0.3, 0.1 + 0.2)),
    "first tiny number": (reducing(first), keyed("a", 1e-40, 7e-30)),
    "first tiny power of two": (reducing(first), keyed("a", 2.0**-60, 2.0**-61)),
    "first in a tuple": (reducing(lambda xs: (len(xs), [xs[0]])), keyed("a", 1e-15, 7e-13)),
    "first as a key": (
        mr.Job(reducer=lambda key, xs: [((key, next(xs)), 1)]),
        keyed("a", MILLISECONDS, MILLISECONDS + 1),
    ),
    "last line's time": (
        mr.Job(parsed, step(lambda xs: xs[-1] / 1000)),
        lines(*(1_700_000_000_000 + n % 2 for n in range(100))),
    ),
    "first time parsed by the reducer": (
        mr.Job(unparsed, step(lambda xs: float(xs[0]))),
        lines(1_700_000_000_000, 1_700_000_000_001),
    ),
    "last time less the first": (
        reducing(lambda xs: xs[-1] - xs[0]),
        keyed("a", MILLISECONDS, MILLISECONDS + 1),
    ),
    "first rounded, of which one is on a tie": (
        reducing(lambda xs: round(xs[0], 2)),
        keyed("a", 0.375, 0.37),
    ),
    "first beside terms that cancel": (
        reducing(lambda rows: (sum(x for x, _ in rows), rows[0][1])),
        keyed("a", *zip(CANCELLING, (1.0, 1.0, 1.000001), strict=True)),
    ),
    "first of a tie that is none": (
        reducing(first, may_vary="ties"),
        keyed("a", ("x", 1.7e9), ("y", 1.7e9 + 1)),
    ),
    "first that equals a constant": (
        reducing(lambda xs: xs[0] == 4.0),
        keyed("a", 4.0, 3.0),
    ),
    "rounded mean of means": (
        twice(lambda xs: round(average(xs), 1)),
        keyed("a", 20.0, 20.0, 20.6),
    ),
    "printed mean of means": (
        mr.Job(parsed, step(lambda xs: f"{average(xs):.1f}"), mean),
        lines(20.0, 20.0, 20.6),
    ),
    "mean of means of times": (
        twice(average),
        keyed("a", MILLISECONDS, MILLISECONDS, MILLISECONDS + 1),
    ),
    "mean of means on a threshold": (
        twice(lambda xs: average([x for x in xs if x >= 4.0] or [0.0])),
        keyed("a", 4.0, 4.0, 4.5),
    ),
    "a combiner that rounds": (
        twice(lambda xs: round(sum(xs), 2)),
        keyed("a", 10.004, 10.004),
    ),
    "variance of variances": (twice(statistics.pvariance), keyed("a", 1e-9, 2e-9, 4e-9)),
}


@pytest.mark.parametrize("name", RIGHT)
def test_rounding_is_no_fault(name):
    report = mr.check(*RIGHT[name])
    assert report.ok, report
    assert "no more than rounding explains" in repr(report)


@pytest.mark.parametrize("name", WRONG)
def test_a_small_difference_is_still_a_fault(name):
    report = mr.check(*WRONG[name])
    assert not report.ok
    assert report.findings[0].kind != "error", report


def test_the_smallest_case_shows_the_fault_and_not_the_rounding_beside_it():
    job = reducing(lambda xs: xs[0] if len(xs) > 3 else sum(xs))
    [finding] = mr.check(job, [keyed("a", *CANCELLING), keyed("b", 1.0, 2.0, 3.0, 4.0)]).findings
    assert [key for key, _ in finding.runs[0].output] == ["b"]


def test_ranks_as_keys_are_not_accused():
    graph = graphs.as_records(nx.gnm_random_graph(30, 120, seed=1), lambda node: 1 / 30)
    by_rank = mr.Job(lambda node, value: [(value[0], node)], reducers=1)
    job = mr.Pipeline(graphs.rank_round, graphs.rank_round, by_rank)
    report = mr.check(job, graph, conf={"pages": 30, "state": 0.0})
    assert report.ok and "no more than rounding explains" in repr(report)


def test_a_tolerance_that_is_given_is_kept():
    job, close = reducing(first), keyed("a", 100.0, 100.01)
    assert mr.check(job, close, tolerance=1e-3).ok
    assert not mr.check(job, close, tolerance=1e-5).ok
    assert mr.check(SUM, close, expected={"a": 200}, tolerance=1e-3).ok
    assert mr.check(SUM, keyed("a", *CANCELLING), tolerance=1e-12).ok


@pytest.mark.parametrize(
    ("job", "values", "expected", "ok"),
    [
        (SUM, (0.1, 0.2, 0.7), 1, True),
        (SUM, (0.1, 0.2, -0.3), 0, True),
        (SUM, CANCELLING[::-1], 5.01, True),
        (SUM, CANCELLING[::-1], 5.02, False),
        (reducing(average), (0.0, 0.0, 1.0), 0.3333333333, True),
        (reducing(lambda xs: round(average(xs), 2)), ON_A_TIE, round(average(ON_A_TIE), 2), True),
        (reducing(min), (1.7e9, 1.7e9 + 1), 1.7e9 + 1, False),
        (reducing(min), (1e-15, 7e-13), 7e-13, False),
        (reducing(lambda xs: sum(x for x in xs if x > 4.0)), (4.0, 5.0), 9.0, False),
    ],
)
def test_an_expected_answer_is_met_but_for_rounding(job, values, expected, ok):
    assert mr.check(job, keyed("a", *values), expected={"a": expected}).ok == ok
