"""This module describes how two runs differ, in the job's own keys and numbers."""

from collections.abc import Iterable

from mrlab.checker.trial import Trial
from mrlab.engine.runtime.schedule import Schedule
from mrlab.errors.messages import listed, many
from mrlab.formats.store import Pair
from mrlab.views.palette import identity
from mrlab.views.spans import clip, quoted, show, visible
from mrlab.writables.closeness import RELATIVE, unmatched


def pairs_text(pairs: Iterable[Pair]) -> str:
    return listed(show(pair) for pair in pairs) or "nothing"


def condition(trial: Trial, choice: str) -> str:
    """Say how a run made a choice, such as "with 2 reducers"."""
    schedule = trial.schedule
    if choice == "splits":
        count = len(schedule.splits) if isinstance(schedule.splits, tuple) else 0
        count = len(trial.runs[0].splits) if trial.runs else count
        return f"with {many(count, 'split')}" if count else "with its usual splits"
    if choice == "reducers":
        usual = trial.runs[-1].trace.job.reducers if trial.runs else 1
        return f"with {many(schedule.reducers or usual, 'reducer')}"
    if choice == "combiner":
        return _combining(schedule)
    if choice == "value order":
        order = schedule.value_order
        return "with the values in input order" if order == "input" else f"with them {order}"
    if choice == "hash seed":
        seeds = schedule.hash_seeds or ()
        noun = "seeds" if len(seeds) > 1 else "seed"
        return f"under hash {noun} {listed(map(str, seeds))}"
    if choice == "isolation":
        return "when each task has its own variables" if schedule.isolate else "in one process"
    return "when tasks are retried" if schedule.retries else "when no task is retried"


def _combining(schedule: Schedule) -> str:
    passes = schedule.combiner_passes
    if passes == 0:
        return "without the combiner"
    if schedule.spill_every:
        return f"when the combiner runs on every {many(schedule.spill_every, 'pair')}"
    if passes in (1, 2):
        return "with the combiner" if passes == 1 else "when the combiner runs twice"
    return "when the combiner runs more often for some tasks than for others"


def differing_key(first: list[Pair], second: list[Pair], tolerance: float) -> list[object]:
    """Return a list with one key on which the outputs differ, if possible a key of both."""
    lost, new = unmatched(first, second, max(tolerance, RELATIVE))  # a plain difference reads best
    if not lost and not new:
        lost, new = unmatched(first, second, tolerance)
    both = {identity(key) for key, _ in first} & {identity(key) for key, _ in second}
    keys = [key for key, _ in lost + new]
    return ([key for key in keys if identity(key) in both] or keys)[:1]


def difference(left: Trial, right: Trial, when: tuple[str, str], tolerance: float) -> str:
    """Write a sentence such as "Your job gives 6.0 with 1 split but 5.0 with 2 splits"."""
    for works, fails, (good, bad) in (left, right, when), (right, left, when[::-1]):
        if fails.error:
            problem = visible(str(fails.error.args[0]), 400)
            return f"Your job gives {pairs_text(works.output)} {good} but fails {bad}.\n{problem}"
    return f"Your job gives {contrast(left.output, right.output, when, tolerance)}."


def contrast(first: list[Pair], second: list[Pair], when: tuple[str, str], tolerance: float) -> str:
    keys = differing_key(first, second, tolerance)
    if not keys:  # only the order differs
        texts = [listed(show(key) for key, _ in side) for side in (first, second)]
        return f"the keys {texts[0]} {when[0]} but {texts[1]} {when[1]}"
    sides = [[p for p in side if identity(p[0]) == identity(keys[0])] for side in (first, second)]
    if not all(sides) and max(len(first), len(second)) <= 3:
        sides = [first, second]
    texts = [pairs_text(side) if side else f"no {quoted(keys[0])}" for side in sides]
    if texts[0] == texts[1]:  # they differ beyond what is usually shown
        texts = [clip(listed(map(repr, side)), 300) for side in sides]
    return f"{texts[0]} {when[0]} but {texts[1]} {when[1]}"
