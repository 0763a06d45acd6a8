"""Advice points out what looks wasteful or unintended in a run that may well be right."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from mrlab import counters as c
from mrlab import trace as t
from mrlab.checker.diagnosis import Diagnosis
from mrlab.checker.for_mrjob import advice_on_mrjob
from mrlab.checker.sample import Record, by_file
from mrlab.errors.messages import many
from mrlab.trace import Trace
from mrlab.views.models.partitions import is_skewed
from mrlab.views.mrjob_steps import is_mrjobs
from mrlab.views.spans import percent, quoted

_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_JOINED = re.compile(rf"[(\[]?{_NUMBER.pattern}(, ?{_NUMBER.pattern})+[)\]]?")
_FIELDS = re.compile(r"[,;\t| ]+")
_ENOUGH_PAIRS = 20  # to speak of skew


def advice_on_job(trace: Trace, single_reducer: bool) -> Iterator[Diagnosis]:
    if not single_reducer:
        yield from _skew(trace)
    given, made = trace.counters[c.COMBINE_INPUT_RECORDS], trace.counters[c.COMBINE_OUTPUT_RECORDS]
    if 1 < given <= made:
        yield "idle combiner", f"The combiner takes in {many(given, 'pair')} and emits {made:,}."
    if is_mrjobs(trace):
        yield from advice_on_mrjob(trace)
    if "sort_key" not in trace.job.steps:
        yield from _digits(trace)


def _skew(trace: Trace) -> Iterator[Diagnosis]:
    total = trace.counters[c.REDUCE_INPUT_RECORDS]
    if total < _ENOUGH_PAIRS:
        return
    hot = max(trace.of(t.HotKey), key=lambda hot: hot.count)
    loads: Counter[Any] = Counter()
    for shuffle in trace.of(t.Shuffle):
        loads[shuffle.task] += shuffle.records
    [(task, load)] = loads.most_common(1)
    if hot.count > 0.6 * total:
        share = f"{hot.count:,} of {total:,} pairs ({percent(hot.count, total)})"
        yield "skew", f"The key {quoted(hot.key)} has {share}, so more reducers would hardly help."
    elif is_skewed(load, total, len(loads)):
        yield "skew", f"Of {len(loads)} reducers, {task} gets {percent(load, total)} of the pairs."


def _digits(trace: Trace) -> Iterator[Diagnosis]:
    calls = trace.of(t.ReduceCall)
    # In a secondary sort a call shows only its first key, and its pairs show the others.
    keys = [call.key for call in calls] + [key for call in calls for key, _ in call.pairs]
    rows = [key if isinstance(key, tuple) else (key,) for key in keys]
    for column in zip(*rows, strict=False):
        is_text = all(isinstance(text, str) for text in column)
        if is_text and (message := _numbers_as_text(sorted(set(column)))):
            yield "digits as text", message
            return


def _numbers_as_text(texts: list[str]) -> str | None:
    """Advise on keys such as "2,10" at once, and on "10" or "A,2,10" if their order suffers."""
    if all(map(_NUMBER.fullmatch, texts)):
        order = _misordered(texts)
        return order and f"The keys are numbers stored as text, so {order}."
    if not all("," in text for text in texts):
        return None
    order = _misordered(texts)
    if not order and not all(map(_JOINED.fullmatch, texts)):
        return None
    effect = order or f"{quoted(texts[0])} is compared letter by letter"
    return (
        f"The keys are numbers joined by commas into text, so {effect}. "
        "A tuple, as in `yield (row, column), value`, sorts by its numbers."
    )


def _misordered(texts: list[str]) -> str | None:
    """Name two neighbours among sorted keys whose numbers are in the other order."""
    for first, second in pairwise(texts):
        fields = zip(*(text.strip("()[]").split(",") for text in (first, second)), strict=False)
        a, b = next(((a.strip(), b.strip()) for a, b in fields if a != b), ("", ""))
        if _NUMBER.fullmatch(a) and _NUMBER.fullmatch(b) and float(a) > float(b):
            return f"{first!r} sorts before {second!r}"
    return None


def advice_on_input(sample: Sequence[Record], trace: Trace) -> Iterator[Diagnosis]:
    lines = [r for r in sample if r.origin.input.unit == "line" and isinstance(r.value, str)]
    files = [(origin, [r.value for r in group]) for origin, group in by_file(lines)]
    mapped = {(emit.task, emit.call) for emit in trace.of(t.Emit)}
    used = defaultdict(set)
    for read in trace.of(t.Read):
        if (read.task, read.call) in mapped and isinstance(read.value, str):
            used[read.path].add(read.value)
    firsts = Counter(texts[0] for _, texts in files)
    later = {text for _, texts in files for text in texts[1:]}
    for origin, (first, *rest) in files:
        if origin.input.header or first not in used[origin.file.path]:
            continue
        if firsts[first] > 1 and first not in later and rest:
            reason = "other files begin with it too"
        elif _is_heading_of_numbers(first, rest):
            reason = "it has words where the others have numbers"
        else:
            continue
        message = (
            f"The first line of {origin.name}, {quoted(first)}, is mapped like data. It looks "
            f"like a header, because {reason}."
        )
        yield "header as data", message
        break
    for origin, texts in files:
        if line := _open_quote(texts[:200]):
            problem = f"the line {quoted(line)} opens a quote and does not close it"
            yield "quoted line break", f"In {origin.name}, {problem}."
            break


def _is_heading_of_numbers(first: str, rest: list[str]) -> bool:
    names = _FIELDS.split(first.strip())
    rows = [_FIELDS.split(line.strip()) for line in rest if line.strip()]
    if not rows or any(map(_NUMBER.fullmatch, names)) or len(rows[0]) != len(names):
        return False
    return any(all(map(_NUMBER.fullmatch, column)) for column in zip(*rows, strict=False))


def _open_quote(lines: list[str]) -> str | None:
    """Find a line with an odd quote, in what would be a regular table if read as CSV."""
    odd = next((line for line in lines if line.count('"') % 2), None)
    if odd is None:
        return None
    for separator in ",;\t":
        reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator)
        try:
            rows = [row for row in reader if row]
        except csv.Error:
            continue
        widths = {len(row) for row in rows[:-1] or rows}
        if len(widths) == 1 and widths != {1} and any("\n" in cell for row in rows for cell in row):
            return odd
    return None
