"""The names by which a user picks phases and moments of the stepper."""

from collections.abc import Iterable

from mrlab.errors import UnknownNameError
from mrlab.errors.messages import brief, listed, suggestion
from mrlab.views.spans import Model

# Each phase has a short name here, and a title in the stepper's model.
_NAMES = {
    "read": "read",
    "map": "map",
    "partition": "partition",
    "combine": "partition",
    "partition, combine": "partition",
    "shuffle": "shuffle",
    "sort": "group",
    "group": "group",
    "sort and group": "group",
    "reduce": "reduce",
}


def last_steps(model: Model) -> dict[str, int]:
    """Return the last step of each of the run's phases. The step after them sums the run up."""
    starts = [phase["first"] for phase in model["phases"]] + [len(model["steps"]) - 1]
    names = [_NAMES[phase["name"].lower()] for phase in model["phases"]]
    return {name: start - 1 for name, start in zip(names, starts[1:], strict=True)}


def phase_named(name: object, model: Model) -> str:
    known = last_steps(model)
    phase = _NAMES.get(str(name).strip().lower(), "")
    if phase not in known:
        raise UnknownNameError(
            f"This run has no phase {brief(name)}.{suggestion(name, known)} "
            f"Its phases are {listed(known)}."
        )
    return phase


def phases_named(names: str | Iterable[str], model: Model) -> set[str]:
    if isinstance(names, str) or not isinstance(names, Iterable):
        names = [names]
    return {phase_named(name, model) for name in names}


def step_named(step: int | str, model: Model) -> int:
    """Return the number of a step. The name of a phase stands for that phase's last step."""
    if isinstance(step, str):
        return last_steps(model)[phase_named(step, model)]
    last = len(model["steps"]) - 1
    if isinstance(step, bool) or step not in range(last + 1):
        raise UnknownNameError(
            f"This run has no step {brief(step)}. Its steps go from 0 to {last}, as in the "
            "stepper. You can also give the name of a phase."
        )
    return int(step)
