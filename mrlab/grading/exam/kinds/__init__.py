"""The kinds of question. Each module's `ask` draws data, runs a job and words the question."""

from collections.abc import Iterable

from mrlab.errors import UnknownNameError
from mrlab.errors.messages import brief, listed, suggestion
from mrlab.grading.exam.kinds import (
    combiner,
    failure,
    network,
    partition,
    phases,
    query,
    secondary_sort,
    splits,
)
from mrlab.grading.exam.question import Ask

KINDS: dict[str, Ask] = {
    "phases": phases.ask,
    "splits": splits.ask,
    "network": network.ask,
    "combiner": combiner.ask,
    "partition": partition.ask,
    "secondary-sort": secondary_sort.ask,
    "failure": failure.ask,
    "query": query.ask,
}
OWN = "own"  # the question on an instructor's job


def kinds_named(names: Iterable[str]) -> list[str]:
    """Check the names of kinds, and return each one once."""
    known = [*KINDS, OWN]
    chosen = list(dict.fromkeys(name.strip().lower() for name in names))
    for name in chosen:
        if name not in known:
            raise UnknownNameError(
                f"There is no kind of question {brief(name)}.{suggestion(name, known)} "
                f"The kinds are {listed(known, len(known))}."
            )
    return chosen
