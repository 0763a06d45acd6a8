"""This module has the advice that only an mrjob class needs, and puts a report into its words."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from mrlab import trace as t
from mrlab.counters import PRINTED_TO_STDOUT
from mrlab.errors.messages import many
from mrlab.job import Job
from mrlab.mrjobs.wording import in_mrjobs_words
from mrlab.trace import Trace
from mrlab.views.mrjob_steps import sorts_values
from mrlab.views.palette import identity
from mrlab.views.spans import show_key

if TYPE_CHECKING:
    from mrlab.checker.report import Report

_NO_HEADER = "Make the mapper recognise the header by its text, and return without yielding."
_ONE_KEY = "add an MRStep whose reducer gets them all under one key, such as None."
_HINTS = {
    "header per task": f"Only a file's first split starts with the header. {_NO_HEADER}",
    "header as data": _NO_HEADER,
    "quoted line break": "A mapper gets one line at a time. Read the file whole, in mapper_raw.",
    "mapper remembers": (
        "A split can begin at any line, and each map task has its own self. Can you give related "
        "lines the same key, so that one reducer call gets them all? If a file must be read in "
        "order, use mapper_raw."
    ),
    "answer per map task": (
        "What could each mapper_final yield, so that a reducer can work out the answer for the "
        "whole input?"
    ),
    "answer per reducer": f"reducer_final sees only its task's keys. Yield them, and {_ONE_KEY}",
    "reducer remembers": (
        "reducer_init runs once for a task, not for each key. Reset your variables in every call "
        "of the reducer. Values that must be handled together need the same key."
    ),
    "key in two partitions": "Take PARTITIONER out, or have it look at the key alone, with -k1,1.",
    "total order": f"To sort all results, {_ONE_KEY}",
    "value order": (
        "Hadoop sorts keys, but not values. Sort the values in the reducer, or set SORT_VALUES = "
        "True and begin each value with the field to sort by."
    ),
    "shared variable": (
        "Tasks share no globals and no attributes of the class. Yield the data under a key of its "
        "own, and use it in a later MRStep."
    ),
    "side effect": (
        "Hadoop discards the pairs and counters of a failed attempt, but cannot undo anything "
        "else. Yield the data, or use self.increment_counter."
    ),
    "not repeatable": (
        "A task that is retried must give the same output. Seed a random.Random in mapper_init, "
        "and pass the current time in with add_passthru_arg."
    ),
    "hash seed": (
        "Use zlib.crc32 or hashlib instead of hash(), and call sorted() on a set before you loop "
        "over it."
    ),
    "cannot be sent": "Make that object in mapper_init or reducer_init.",
    "digits as text": (
        'mrjob sorts the encoded text, even of numbers. To keep their order, pad them: "%09d" % n.'
    ),
}


def advice_on_mrjob(trace: Trace) -> Iterator[tuple[str, str]]:
    if printed := trace.counters[PRINTED_TO_STDOUT]:
        problem = "On Hadoop, stdout carries the pairs, so these lines would be read as pairs."
        yield "print to stdout", f"The job prints {many(printed, 'line')}. {problem}"
    calls = trace.of(t.ReduceCall)
    if message := _equal_keys(calls):
        yield "unusable key", message
    if "sort_key" in trace.job.steps:
        return
    in_order = [[call.key for call in calls if call.task == task] for task in _tasks(calls)]
    if sorts_values(trace):
        in_order += [[value for _, value in call.pairs] for call in calls]
    for first, second in (pair for items in in_order for pair in pairwise(items)):
        if _is_misordered(first, second):
            yield "digits as text", f"{show_key(first)} sorts before {show_key(second)}."
            return


def _tasks(calls: list[t.ReduceCall]) -> list[t.TaskId | None]:
    return list(dict.fromkeys(call.task for call in calls))


def _is_misordered(first: Any, second: Any) -> bool:
    """Say whether the first field in which two neighbours differ has numbers in the other order."""
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        differing = ((a, b) for a, b in zip(first, second, strict=False) if a != b)
        return _is_misordered(*next(differing, (None, None)))
    return {type(first), type(second)} <= {int, float} and bool(first > second)


def _equal_keys(calls: list[t.ReduceCall]) -> str | None:
    """Find two keys that Python calls equal, but that are encoded in different ways."""
    seen: dict[str, t.ReduceCall] = {}
    for call in calls:
        other = seen.setdefault(identity(_normal(call.key)), call)
        if identity(other.key) != identity(call.key):
            return (
                f"The keys {show_key(other.key)} and {show_key(call.key)} are equal in Python, but "
                "Hadoop groups keys by their encoded text, so each is reduced by itself. Yield "
                "one type of number, and sorted(d.items()) in place of a dict."
            )
    return None


def _normal(key: Any) -> Any:
    if isinstance(key, dict):
        return {name: _normal(key[name]) for name in sorted(key, key=identity)}
    if isinstance(key, list | tuple):
        return [_normal(item) for item in key]
    return int(key) if isinstance(key, float) and key.is_integer() else key


def reworded(report: "Report", jobs: Sequence[Job]) -> "Report":
    """Give the report mrjob's words, if all of the jobs are steps of mrjob classes."""
    if not all(job.protocols for job in jobs):
        return report
    for finding in [*report.findings, *report.advice]:
        finding.own_hint = _HINTS.get(finding.kind, "")
        finding.message = in_mrjobs_words(finding.message)
        finding.declare = in_mrjobs_words(finding.declare)
    # One run proves that equal keys were reduced apart, so it is more than advice.
    report.findings += [finding for finding in report.advice if finding.kind == "unusable key"]
    report.advice = [finding for finding in report.advice if finding.kind != "unusable key"]
    return report
