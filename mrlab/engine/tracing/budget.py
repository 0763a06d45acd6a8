"""Shares the trace's budget among tasks before they run, so that it is the same anywhere."""

from collections.abc import Sequence

from mrlab.engine.runtime.plan import Tracing
from mrlab.errors import JobError
from mrlab.errors.messages import brief
from mrlab.trace import Focus

LESSON_BYTES = 2**15  # input up to this size is worth tracing whole
LESSON_BUDGET = 5000
SAMPLE_BUDGET = 80
_LEAST_SHARE = 25
_LEAST_TASKS = 32


def job_tracing(trace: bool | int | str | Focus, input_bytes: int) -> Tracing:
    if isinstance(trace, Focus):
        return Tracing(trace.budget, trace)
    return Tracing(_budget(trace, input_bytes))


def _budget(trace: bool | int | str, input_bytes: int) -> int:
    """Return the number of records and pairs that the map tasks may trace."""
    if trace is True:
        return LESSON_BUDGET if input_bytes <= LESSON_BYTES else SAMPLE_BUDGET
    if trace == "all":
        return 2**50
    if isinstance(trace, int) and trace >= 0:
        return int(trace)
    raise JobError(f'trace must be True, False, "all" or a number of records, not {brief(trace)}.')


def shares(tracing: Tracing, weights: Sequence[int]) -> list[Tracing]:
    """Share the budget by each task's work. Of very many tasks, only the first get a share."""
    if tracing.focus:  # no one knows beforehand which tasks have the key
        return [tracing] * len(weights)
    budget = tracing.budget
    total, least = max(1, sum(weights)), min(budget, _LEAST_SHARE)
    sharing = max(_LEAST_TASKS, budget // _LEAST_SHARE)
    return [
        Tracing(max(least, budget * weight // total) if number < sharing else 0)
        for number, weight in enumerate(weights)
    ]
