"""Reads what a job says may vary in its answer, for `mr.check`."""

from collections.abc import Iterable, Mapping
from typing import Any

from mrlab.errors import JobError
from mrlab.errors.messages import brief, suggestion

TIES, SAMPLE, LIST_ORDER, PER_PARTITION = "ties", "sample", "list order", "per partition"
_ALL = TIES, SAMPLE, LIST_ORDER, PER_PARTITION


def declared(may_vary: Any) -> dict[str, Any]:
    """Turn a name, several names, or {"ties": score} into a dict of each name's score or None."""
    if may_vary is None:
        return {}
    if not isinstance(may_vary, Mapping):
        several = isinstance(may_vary, Iterable) and not isinstance(may_vary, str)
        may_vary = dict.fromkeys(may_vary if several else [may_vary])
    result = {}
    for given, score in may_vary.items():
        name = str(given).lower().replace("_", " ").replace("-", " ")
        if name not in _ALL:
            raise JobError(f"may_vary takes {_ALL}, not {brief(given)}.{suggestion(name, _ALL)}")
        if score is not None and (name != TIES or not callable(score)):
            raise JobError(
                'In may_vary, only "ties" takes a function, as in may_vary={"ties": lambda key, '
                "value: score}."
            )
        result[name] = score
    return dict(sorted(result.items()))
