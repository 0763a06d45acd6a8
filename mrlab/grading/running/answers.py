"""Says what kind of answer a notebook's variable holds, and packs a job for another process."""

import base64
import inspect
import pickletools
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from mrlab.backends.isolation import SharedState
from mrlab.backends.picklers import dumps_by_value
from mrlab.backends.sending import TaskReceiver, TaskSender
from mrlab.engine.runtime.schedule import Schedule
from mrlab.errors.messages import brief
from mrlab.formats.base import InputFormat
from mrlab.grading.running.values import LIBRARY_CLASSES, encode
from mrlab.job import Job
from mrlab.mrjobs import is_mrjob
from mrlab.pipeline import Pipeline

# The kinds of answer.
MISSING, JOB, FORMAT_AND_JOB, SCHEDULE = "missing", "job", "format and job", "schedule"
DATA, OTHER, UNSENDABLE, FROM_EXAMPLES = "data", "other", "unsendable", "from examples"
_EXAMPLES = re.compile(r"mrlab\.examples(\.\w+)*")


def described(answer: Any) -> dict[str, Any]:
    """Return an answer's kind and how it prints. One that is plain data comes with its value.

    >>> described({"lines": 3, "words": ...})["value"]
    ['dict', ['tuple', 'lines', 3]]
    """
    about = {"shown": brief(answer)}
    if answer is ...:
        return about | {"kind": MISSING}
    if (is_runnable(answer) or _is_format_and_job(answer)) and uses_examples(answer):
        return about | {"kind": FROM_EXAMPLES}
    if is_runnable(answer):
        return about | {"kind": JOB}
    if _is_format_and_job(answer):
        return about | {"kind": FORMAT_AND_JOB}
    if isinstance(answer, Schedule):
        return about | {"kind": SCHEDULE, "value": encode(vars(answer))}
    if isinstance(answer, Mapping):
        answer = {name: value for name, value in answer.items() if value is not ...}
    if isinstance(answer, dict | str | list | tuple):
        return about | {"kind": DATA, "value": encode(answer)}
    return about | {"kind": OTHER}


def is_runnable(answer: Any) -> bool:
    return isinstance(answer, Job | Pipeline) or is_mrjob(answer) or _is_driver(answer)


def _is_driver(answer: Any) -> bool:
    """Tell a function of the input, and perhaps of `cache`, from a mapper or a reducer."""
    if not callable(answer) or isinstance(answer, type):
        return False
    try:
        inspect.signature(answer).bind("input", **({"cache": {}} if takes_cache(answer) else {}))
    except (TypeError, ValueError):
        return False
    return True


def takes_cache(driver: Any) -> bool:
    return "cache" in inspect.signature(driver).parameters


def _is_format_and_job(answer: Any) -> bool:
    if not (isinstance(answer, tuple) and len(answer) >= 2 and isinstance(answer[0], type)):
        return False
    return issubclass(answer[0], InputFormat) and is_runnable(answer[1])


def uses_examples(answer: Any) -> bool:
    """Say whether a job takes code from `mrlab.examples`, which a sandbox does not have."""
    imported = SharedState(code_of(answer)).modules
    with suppress(Exception):  # packing it will say what cannot be sent
        pickled = dumps_by_value([code_of(answer), imported])
        # Only a module's whole name counts, so that a docstring may mention the package.
        return any(_EXAMPLES.fullmatch(str(item)) for _, item, _ in pickletools.genops(pickled))
    return False


def code_of(value: Any) -> list[Any]:
    """List the functions and classes of an answer, a job or an input."""
    if isinstance(value, tuple | list):
        return [code for item in value for code in code_of(item)]
    if isinstance(value, Job | Pipeline):
        return [code for job in Pipeline(value).jobs for code in job.functions()]
    if isinstance(value, InputFormat):
        return [type(value), value.mapper]
    return [value]


def packed(value: Any, classes: Sequence[type] = ()) -> tuple[list[str], list[type]]:
    """Pickle jobs with their code. Also return the numbered classes, with theirs added."""
    state = SharedState(code_of(value))
    classes = list(dict.fromkeys([*LIBRARY_CLASSES, *classes, *TaskSender([value], state).classes]))
    sender = TaskSender([value, classes], state)
    pickles = sender.data, sender.pack((value, classes))
    return [base64.b64encode(data).decode() for data in pickles], classes


def unpacked(pickles: list[str]) -> tuple[Any, list[type]]:
    """Open what `packed` made. This runs the student's code, so the grader never calls it."""
    value, classes = TaskReceiver(*map(base64.b64decode, pickles)).opened()
    return value, classes
