"""Draws the few records on which a paper runs an instructor's job."""

from collections.abc import Callable, Iterable
from itertools import islice
from random import Random
from typing import Any

import mrlab as mr
from mrlab.checker.sample import as_inputs, read_sample
from mrlab.engine.runtime.binding import name_of
from mrlab.errors import CourseError
from mrlab.errors.messages import brief
from mrlab.formats.base import InputFormat
from mrlab.submit.inputs import input_formats

MOST_RECORDS = 12  # on one paper
_POOL = 2000  # records of a large input, from which the samples are drawn

Draw = Callable[[Random], list[InputFormat]]


def samples_of(path: str, job: mr.Job, size: int) -> tuple[Draw, int]:
    """Return a function that draws `size` of an input's records, and how many it chooses from."""
    pool, _ = read_sample(input_formats(path, job.input_format), job.conf, _POOL)
    if not pool:
        raise CourseError(f"The input {path} has no records.")

    def draw(rng: Random) -> list[InputFormat]:
        places = rng.sample(range(len(pool)), min(size, len(pool)))
        return as_inputs([pool[place] for place in sorted(places)])

    return draw, len(pool)


def made_by(generator: Callable[[Random], Any], job: mr.Job) -> Draw:
    """Return a function that gets text, lines or pairs from an instructor's own function."""
    name = name_of(generator)

    def draw(rng: Random) -> list[InputFormat]:
        try:
            made = generator(rng)
            items = made.splitlines() if isinstance(made, str) else made
            if isinstance(items, Iterable):
                items = list(islice(items, MOST_RECORDS + 1))
        except Exception as error:
            raise CourseError(f"{name}(rng) raised {type(error).__name__}: {error}") from error
        return input_formats(_as_input(items, name), job.input_format)

    return draw


def _as_input(items: Any, name: str) -> Any:
    if isinstance(items, list) and len(items) > MOST_RECORDS:
        raise CourseError(
            f"{name} returned over {MOST_RECORDS} records, which is too many for paper."
        )
    if items and isinstance(items, list):
        if all(isinstance(item, str) for item in items):
            return mr.text("".join(line.removesuffix("\n") + "\n" for line in items))
        if all(isinstance(item, tuple) and len(item) == 2 for item in items):
            return mr.records(items)
    raise CourseError(
        f"{name} must return text, a list of lines or a list of pairs, but gave {brief(items)}."
    )
