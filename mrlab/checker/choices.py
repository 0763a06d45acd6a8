"""This module lists the choices that a cluster may make, and the schedules that try them."""

import random
from collections.abc import Iterator
from typing import Any

from mrlab.engine.runtime.schedule import Schedule

# Each choice sets these fields of a schedule. When a difference needs several choices, the first
# here gets the blame, since uneven splits, for example, only expose a bad combiner.
CHOICES = {
    "hash seed": ("hash_seeds",),
    "isolation": ("isolate",),
    "retries": ("retries",),
    "combiner": ("combiner_passes", "spill_every"),
    "value order": ("value_order", "seed"),
    "reducers": ("reducers",),
    "splits": ("splits",),
}

THE_REST = 10**9  # records, in the last split
_SINGLE_RECORDS = 40  # the most splits of one record each, since every task takes time


def reset(schedule: Schedule, choice: str, to: Schedule) -> Schedule:
    return schedule.replace(**{name: getattr(to, name) for name in CHOICES[choice]})


def used(schedule: Schedule, base: Schedule) -> list[str]:
    return [choice for choice in CHOICES if reset(schedule, choice, base) != schedule]


def one_each(records: int) -> list[int]:
    return [1] if records <= _SINGLE_RECORDS else [*[1] * _SINGLE_RECORDS, THE_REST]


def candidates(records: int, seed: int) -> Iterator[dict[str, Any]]:
    """Yield changes to the plain schedule: first each choice alone, and then several at once."""
    rng = random.Random(seed)

    def uneven(pieces: int) -> list[int]:
        largest = max(2, 2 * records // pieces - 1)
        return [rng.randint(1, largest) for _ in range(pieces - 1)] + [THE_REST]

    halves, first_apart = [max(1, (records + 1) // 2)], [1, THE_REST]
    last_apart = [max(1, records - 1), THE_REST]
    yield {"combiner_passes": 1}
    for splits in [THE_REST], halves, one_each(records), uneven(3), uneven(7):
        yield {"splits": splits}
    for reducers in 2, 3, 7, 16:
        yield {"reducers": reducers}
    yield {"value_order": "reversed"}
    yield {"value_order": "shuffled", "seed": seed}
    yield {"retries": 1, "splits": halves}
    for splits in halves, first_apart, last_apart, uneven(3), uneven(5):
        yield {"combiner_passes": 1, "splits": splits}
    yield {"combiner_passes": 2}
    yield {"combiner_passes": [0, 1], "splits": halves}
    yield {"combiner_passes": 1, "spill_every": max(2, records // 4)}
    yield {"combiner_passes": [2, 0, 1], "spill_every": max(3, records // 2)}
    for number in range(1, 4 if records > 200 else 9):
        yield {
            "splits": uneven(rng.randint(2, 5)),
            "reducers": rng.choice([None, 2, 4, 5]),
            "combiner_passes": [rng.randint(0, 2) for _ in range(3)],
            "value_order": "shuffled",
            "seed": seed + number,
        }


def simpler(schedule: Schedule) -> Iterator[Schedule]:
    if schedule.spill_every:
        yield schedule.replace(spill_every=None)
    if schedule.combiner_passes not in (0, 1):
        yield schedule.replace(combiner_passes=1)
    if not isinstance(schedule.combiner_passes, int):
        yield schedule.replace(combiner_passes=2)
    if schedule.value_order == "shuffled":
        yield schedule.replace(value_order="reversed", seed=0)
    for reducers in range(2, min(schedule.reducers or 0, 8)):
        yield schedule.replace(reducers=reducers)
