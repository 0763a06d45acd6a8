"""These means are safe to combine, because a count travels with every sum."""

from collections.abc import Iterable
from datetime import date
from functools import partial
from typing import Any

import mrlab as mr
from mrlab.examples import Emits


def add_up(key: Any, pairs: Iterable[tuple[float, int]]) -> Emits:
    total = 0.0
    count = 0
    for partial_total, partial_count in pairs:
        total += partial_total
        count += partial_count
    yield key, (total, count)


def divide(key: Any, pairs: Iterable[tuple[float, int]]) -> Emits:
    total = 0.0
    count = 0
    for partial_total, partial_count in pairs:
        total += partial_total
        count += partial_count
    yield key, total / count


temperatures = partial(
    mr.CsvInput,
    columns=["date", "min", "max"],
    types={"date": date, "min": float, "max": float},
    dates="%d%m%Y",
)


def daily_maximum(offset: int, day: dict[str, Any], ctx: mr.Context) -> Emits:
    if day["date"] is None or day["max"] is None:
        ctx.count("Skipped", "days without a date or a maximum")
    elif day["min"] is not None and day["min"] > day["max"]:
        raise ValueError("The minimum is above the maximum. Are the columns date, min, max?")
    else:
        month = day["date"].strftime("%m%Y")
        yield month, (day["max"], 1)


monthly_mean = mr.Job(daily_maximum, divide, combiner=add_up, input_format=temperatures)


def word_lengths(offset: int, line: str) -> Emits:
    for word in line.split():
        yield word[0], (float(len(word)), 1)


mean_word_length = mr.Job(mapper=word_lengths, combiner=add_up, reducer=divide)
