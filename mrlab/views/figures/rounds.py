"""Finds the round that `step=` names, for a view that has rounds and no phases."""

from collections.abc import Iterable
from numbers import Integral

from mrlab.errors import UnknownNameError
from mrlab.errors.messages import brief


def round_named(step: object, blank: Iterable[str], rounds: range) -> int:
    """Return the round's number. Without a `step`, it is the last round."""
    if blank:
        raise UnknownNameError(
            "Only the stepper has phases, so this view takes no blank=. Save the run of one job."
        )
    if step is None:
        return rounds[-1]
    if isinstance(step, bool) or not isinstance(step, Integral) or int(step) not in rounds:
        raise UnknownNameError(
            f"There is no round {brief(step)}. The rounds go from {rounds[0]} to {rounds[-1]}."
        )
    return int(step)
