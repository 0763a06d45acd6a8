"""The reducers that the question on combiners offers as combiners, in four families.

A plain sum is not among them, because another question uses it as a combiner.
"""

from collections.abc import Iterable

from mrlab.examples import Emits


def largest(key: str, values: Iterable[int]) -> Emits:
    yield key, max(values)


def smallest(key: str, values: Iterable[int]) -> Emits:
    yield key, min(values)


def last_digit(key: str, values: Iterable[int]) -> Emits:
    yield key, sum(values) % 10


def capped(key: str, values: Iterable[int]) -> Emits:
    yield key, min(sum(values), 30)


def count(key: str, values: Iterable[int]) -> Emits:
    yield key, len(list(values))


def doubled(key: str, values: Iterable[int]) -> Emits:
    yield key, 2 * sum(values)


def with_fee(key: str, values: Iterable[int]) -> Emits:
    yield key, sum(values) + 5


def mean(key: str, values: Iterable[int]) -> Emits:
    values = list(values)
    yield key, sum(values) / len(values)


def large_total(key: str, values: Iterable[int]) -> Emits:
    total = sum(values)
    if total >= 10:
        yield key, total


def distinct_total(key: str, values: Iterable[int]) -> Emits:
    yield key, sum(set(values))


FAMILIES = (
    (largest, smallest),  # These are plainly safe.
    (last_digit, capped),  # These are safe, although they change the sum.
    (count, doubled, with_fee),  # These go wrong on the question's data.
    (mean, large_total, distinct_total),  # These are right on that data, and wrong on other data.
)

# A key gives these after its verdicts, which come from the checker.
REASONS = {
    largest: "The largest value of all is also the largest of its part, so it is passed on.",
    smallest: "The smallest value of all is also the smallest of its part, so it is passed on.",
    last_digit: "The last digit of a sum depends only on the last digits of its terms.",
    capped: "No value is negative, so if a part reaches 30, the whole does too.",
    count: "The reducer counts the combiner's results instead of adding them up.",
    doubled: "The values are doubled again each time that the combiner runs.",
    with_fee: "The fee is added again each time that the combiner runs.",
    mean: "A mean of means gives a small part as much weight as a large one.",
    large_total: "The combiner drops a part below 10, which the total needs.",
    distinct_total: "Once values are added up, the reducer cannot tell which were repeated.",
}
