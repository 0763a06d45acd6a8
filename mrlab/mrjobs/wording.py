"""Puts the engine's messages into mrjob's words, and refuses methods that would never be called."""

import inspect
import re
from typing import Any

from mrlab.engine.runtime.bytecode import names_in
from mrlab.errors import JobError, StepError
from mrlab.errors.messages import suggestion

ROLES = "mapper", "combiner", "reducer"
_METHODS = [
    *(role + end for role in ROLES for end in ("", "_init", "_final", "_cmd", "_pre_filter")),
    "mapper_raw",
    "steps",
]
_SETTINGS = ["SORT_VALUES", "JOBCONF", "INPUT_PROTOCOL", "INTERNAL_PROTOCOL", "OUTPUT_PROTOCOL"]
_OTHER_NAMES = {"map": "mapper", "configure_options": "configure_args"}

_PHRASES = {
    r"read the file with mr\.TextInput\(\.\.\., header=True\)": "make the mapper skip it",
    r"For named fields, use mr\.CsvInput or mr\.JsonInput": "Split it, or set INPUT_PROTOCOL",
    r"Add files with cache=\[\.\.\.\], or with -files": "Add files with FILES",
    r"allow_writes=True to mr\.Job( or to run\.why)?": "allow_writes=True to mr.check or run.why",
    r"Only neighbours are grouped: make sort_key .*": (
        "Only neighbours are grouped: begin mapreduce.partition.keycomparator.options with -k1,1."
    ),
    r"The partitioner must look only at what group_key .*": (
        "Set SORT_VALUES = True, which partitions by the key alone."
    ),
    r" A tuple, as in `yield \(row, column\), value`, sorts by its numbers\.": "",
    r"job (\d+) of the pipeline": r"step \1",
    r"Setup and cleanup run": "mapper_init and mapper_final run",
    r"in the `setup` method of an mr\.\w+ or mr\.\w+ class": "in mapper_init or reducer_init",
    r"mr\.Job\(\.\.\., may_vary": "mr.check(..., may_vary",
}


def in_mrjobs_words(message: str) -> str:
    for ours, theirs in _PHRASES.items():
        message = re.sub(ours, theirs, message)
    return message


def reword_error(error: StepError, class_name: str) -> None:
    role, _, name = error.step.partition(" ")
    if role in ROLES and not name.startswith(f"{class_name}."):
        name, _, hook = name.partition(" (")
        hooks = {"setup)": f"{role}_init", "cleanup)": f"{role}_final"}
        error.step = f"{role} {class_name}.{hooks.get(hook, name)}"
    elif role == "group_key":
        error.step = f"grouping of {class_name}'s keys"
    error.args = (in_mrjobs_words(str(error.args[0])),)
    error.hint = _hint(error.__cause__, class_name) or in_mrjobs_words(error.hint)


def _hint(cause: BaseException | None, class_name: str) -> str:
    if isinstance(cause, AttributeError) and type(cause.obj).__name__ == class_name:
        return (
            f"Every task has its own new {class_name}, so what a mapper or an earlier step kept on "
            "self is not here. Set it in this step's mapper_init or reducer_init, or yield it."
        )
    if isinstance(cause, FileNotFoundError):
        return "A task runs in a folder of its own. Send files there with FILES or add_file_arg."
    if isinstance(cause, TypeError) and "unhashable type: 'list'" in str(cause):
        return "JSON has no tuples, so one that was yielded arrives as a list. Use tuple(...)."
    return ""


def refuse_misspelt(cls: type, base: type) -> None:
    """Refuse a name that nothing uses, and that is almost one of mrjob's that the class lacks."""
    own: dict[str, Any] = {}
    for owner in reversed(cls.__mro__):
        if owner not in base.__mro__:
            own |= vars(owner)
    functions = {name: member for name, member in own.items() if inspect.isfunction(member)}
    used = set().union(*(names_in(inspect.unwrap(f).__code__) for f in functions.values()))
    methods = [] if "steps" in own else _METHODS  # its steps may give methods any names
    for name in sorted(own.keys() - used - set(dir(base))):
        missing = [n for n in (methods if name in functions else _SETTINGS) if n not in own]
        hint = suggestion(name, missing, 0.85)
        if (meant := _OTHER_NAMES.get(name)) and meant not in own and "steps" not in own:
            hint = f" Did you mean {meant!r}?"
        if hint:
            raise JobError(f"{cls.__name__} has {name!r}, which mrjob would never use.{hint}")
