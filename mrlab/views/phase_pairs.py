"""The pairs of one phase of a run, as the answer to a prediction."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from mrlab.errors import JobError
from mrlab.trace import Emit, Fetch, ReduceCall, Trace
from mrlab.views.answer_key import MOST_PAIRS, AnyOrder
from mrlab.views.palette import identity

QUESTIONS = {
    "map": "Which pairs do the mappers emit?",
    "shuffle": "Which pairs cross the network?",
    "group": "Which key and list of values does each call of the reducer get?",
    "output": "Which pairs are in the output?",
}
_OTHER_NAMES = {"sort": "group", "sort and group": "group", "reduce": "output"}


def phase_named(name: object, trace: Trace) -> str | None:
    """Return the phase of this name, if there is one and the job has no counter of that name."""
    word = str(name).strip().lower()
    phase = _OTHER_NAMES.get(word, word)
    if phase not in QUESTIONS:
        return None
    return None if name in trace.counters else phase


def pairs(phase: str, trace: Trace, output: Iterable[tuple[Any, Any]]) -> list[tuple[Any, Any]]:
    if phase == "output":
        return list(islice(output, MOST_PAIRS + 1))  # one more, so that too many are refused
    if phase != "map" and not trace.job.reducers:
        raise JobError(f"This job has no reducers, so it has no {phase} phase to ask about.")
    if not trace.complete:
        raise JobError(
            f"This run's trace is only a sample, so it lacks some pairs of the {phase} phase. "
            "Ask about a run on a smaller input."
        )
    if phase == "map":
        return [(emit.key, emit.value) for emit in trace.of(Emit)]
    if phase == "shuffle":
        return [(fetch.key, value) for fetch in trace.of(Fetch) for value in fetch.values]
    return [(call.key, _values(call)) for call in trace.of(ReduceCall)]


def _values(call: ReduceCall) -> list[Any]:
    """Return a group's values. Hadoop promises their order only if their keys differ."""
    values = [value for _, value in call.pairs]
    is_secondary_sort = len({identity(key) for key, _ in call.pairs}) > 1
    return values if is_secondary_sort else AnyOrder(values)
