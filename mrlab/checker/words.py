"""Two runs and their difference, in the job's own keys and numbers."""

from collections.abc import Iterable

from mrlab.checker.trial import Trial
from mrlab.engine.runtime.schedule import Schedule
from mrlab.errors import MapReduceError
from mrlab.errors.messages import listed, many
from mrlab.formats.store import Pair
from mrlab.views.palette import identity
from mrlab.views.spans import clip, quoted, show, visible
from mrlab.writables.closeness import RELATIVE, unmatched

_MOST = 6


def pairs_text(pairs: Iterable[Pair]) -> str:
    return listed(show(pair) for pair in pairs) or "nothing"


def problem_of(error: MapReduceError) -> str:
    return visible(str(error.args[0]), 400)


def condition(trial: Trial, freedom: str) -> str:
    """How a run used a freedom, such as "with 2 reducers"."""
    schedule = trial.schedule
    if freedom == "splits":
        count = len(schedule.splits) if isinstance(schedule.splits, tuple) else 0
        count = len(trial.runs[0].splits) if trial.runs else count
        return f"with {many(count, 'split')}" if count else "with its usual splits"
    if freedom == "reducers":
        usual = trial.runs[-1].trace.job.reducers if trial.runs else 1
        return f"with {many(schedule.reducers or usual, 'reducer')}"
    if freedom == "combiner":
        return _combining(schedule)
    if freedom == "value order":
        order = schedule.value_order
        return "with the values in input order" if order == "input" else f"with them {order}"
    if freedom == "hash seed":
        seeds = schedule.hash_seeds or ()
        return f"under hash seed{'s' * (len(seeds) > 1)} {listed(map(str, seeds))}"
    if freedom == "isolation":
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
    """A key on which they differ, if possible one that both have. In a list, as it may be None."""
    lost, new = unmatched(first, second, max(tolerance, RELATIVE))  # a plain difference reads best
    if not lost and not new:
        lost, new = unmatched(first, second, tolerance)
    both = {identity(key) for key, _ in first} & {identity(key) for key, _ in second}
    keys = [key for key, _ in lost + new]
    return ([key for key in keys if identity(key) in both] or keys)[:1]


def difference(left: Trial, right: Trial, when: tuple[str, str], tolerance: float) -> str:
    """Such as "Your job gives (Oslo, 6.0) with 1 split but (Oslo, 5.0) with 2 splits"."""
    if left.error or right.error:
        (works, good), (fails, bad) = sorted(
            zip((left, right), when, strict=True), key=lambda t: bool(t[0].error)
        )
        assert fails.error is not None
        return (
            f"Your job gives {pairs_text(works.output)} {good} but fails "
            f"{bad}.\n{problem_of(fails.error)}"
        )
    return f"Your job gives {contrast(left.output, right.output, when, tolerance)}."


def contrast(first: list[Pair], second: list[Pair], when: tuple[str, str], tolerance: float) -> str:
    keys = differing_key(first, second, tolerance)
    if not keys:  # only the order differs
        texts = [listed(show(key) for key, _ in side) for side in (first, second)]
        return f"the keys {texts[0]} {when[0]} but {texts[1]} {when[1]}"
    sides = [
        [pair for pair in side if identity(pair[0]) == identity(keys[0])]
        for side in (first, second)
    ]
    if not all(sides) and max(len(first), len(second)) <= 3:
        sides = [first, second]
    texts = [pairs_text(side) if side else f"no {quoted(keys[0])}" for side in sides]
    if texts[0] == texts[1]:  # they differ beyond what is usually shown
        texts = [clip(listed(map(repr, side)), 300) for side in sides]
    return f"{texts[0]} {when[0]} but {texts[1]} {when[1]}"
