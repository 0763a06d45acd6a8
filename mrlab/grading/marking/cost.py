"""This module says whether a right job is also cheap, and shares out its work."""

from collections.abc import Callable
from dataclasses import dataclass

from mrlab.formats.store import Pair
from mrlab.grading.marking.cluster_run import Choices, ClusterRun, Load, Measures, load_of

MAP_TASKS = 4
CLUSTER = Choices(splits=MAP_TASKS, reducers=7)

_MOST, _NEARLY_ALL = 0.5, 0.9  # of the work


@dataclass
class Excess:
    cause: str
    figures: str
    is_serial: bool = False  # whether one place solves the problem, so that it is no MapReduce


def over_par(run: ClusterRun, par: float) -> Excess | None:
    shuffled = sum(job.shuffle_bytes for job in run.jobs)
    if shuffled <= par * run.input.size:
        return None
    figures = f"It shuffles {shuffled:,} bytes for {run.input.size:,} bytes of input"
    allowed = int(par * run.input.size)
    limit = f"and par is {allowed:,}. Par is the most that earns full marks."
    return Excess("The job shuffles more than it needs to", f"{figures}, {limit}")


def bottleneck(
    run: ClusterRun, expected: list[Pair], can_be_spread: Callable[[int], bool]
) -> Excess | None:
    """Find work that is not shared out. A later job may gather what the first has made small.

    `can_be_spread` says whether the answer stays right if that job's keys go to all reducers.
    """
    found = [_uncut_input(run), _gathered_output(run, expected)]
    shuffling = [number for number, job in enumerate(run.jobs) if job.shuffled.pairs]
    for number in shuffling:
        job = run.jobs[number]
        if number == shuffling[0] or not _is_below(0.5, job, run.input):
            found.append(_overloaded_reducer(job))
            if found[-1] and not found[-1].is_serial and has_one_busy_reducer(job):
                found[-1].is_serial = not (_is_below(0.25, job, run.input) or can_be_spread(number))
    return max(filter(None, found), key=lambda excess: excess.is_serial, default=None)


def _is_below(share: float, job: Measures, input: Load) -> bool:
    return job.shuffled.pairs < share * input.pairs and job.shuffle_bytes < share * input.size


def has_one_busy_reducer(job: Measures) -> bool:
    return any(load.share_of(job.shuffled) >= _NEARLY_ALL for load in job.reducers)


def _overloaded_reducer(job: Measures) -> Excess | None:
    share = min(1.0, max(call.share_of(job.shuffled) for call in job.calls))
    if share > _MOST:
        figures = (
            f"That call gets {share:.0%} of the shuffle. Choose keys that divide the pairs more "
            "evenly."
        )
        return Excess("One reduce call does most of the work", figures, share >= _NEARLY_ALL)
    if has_one_busy_reducer(job):
        return Excess(
            "One reducer does all the work",
            "Do not fix the number of reducers, and let your keys reach all of them.",
        )
    return None


def _uncut_input(run: ClusterRun) -> Excess | None:
    if all(job.uncut < _NEARLY_ALL * run.input.size for job in run.jobs):
        return None
    advice = "Read the input in a format that can be cut into splits."
    return Excess("One map task reads all of the input", advice, is_serial=True)


def _gathered_output(run: ClusterRun, expected: list[Pair]) -> Excess | None:
    """A driver, or a task's cache, may take the answer itself or a result that is small."""
    answer = load_of(expected)
    most = Load(max(answer.pairs, run.input.pairs // 4), max(4 * answer.size, run.input.size // 2))
    for job in run.jobs:
        if job.gathered.share_of(most) > 1:
            figures = (
                f"The driver or a cache takes {job.gathered.pairs:,} pairs and "
                f"{job.gathered.size:,} bytes from one job. Up to {most.pairs:,} pairs and "
                f"{most.size:,} bytes count as small."
            )
            return Excess("Too much of a job's output is read in one place", figures, True)
    return None
