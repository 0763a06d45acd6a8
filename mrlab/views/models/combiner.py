"""Each map task's pairs before and after the combiner, and what that saves."""

from collections import defaultdict
from heapq import nlargest
from typing import Any, NamedTuple

from mrlab import counters as c
from mrlab.engine.accounting.segment_bytes import TRAILER_SIZE
from mrlab.errors.messages import many
from mrlab.formats.store import Pairs
from mrlab.trace import CombineCall, Combined, Fetch, Shuffle, Sort, Spill, TaskId, Trace
from mrlab.views.palette import Palette, identity, maps_of
from mrlab.views.sketch import Sketch, Table
from mrlab.views.spans import Model, Rich, bar, bold, percent, show, show_key, show_values, spaced
from mrlab.writables.closeness import differences

_MOST_TASKS, _MOST_KEYS, _MOST_VALUES = 8, 12, 4


def model(trace: Trace, palette: Palette) -> Model:
    if not trace.job.reducers:
        sentence = ["A ", bold("map-only"), " job has no shuffle, so a combiner would never run."]
        return {"sentence": sentence, "tasks": [], "bars": [], "footer": "", "note": ""}
    n, shuffles = trace.counters, trace.of(Shuffle)
    emitted, sent = n[c.MAP_OUTPUT_RECORDS], n[c.REDUCE_INPUT_RECORDS]
    sent_bytes, data = sum(s.raw_bytes for s in shuffles), sum(s.data_bytes for s in shuffles)
    segments = sum(s.segments for s in shuffles)
    trailers = TRAILER_SIZE * segments
    tasks = [task for task in maps_of(trace) if trace.of(Sort, task)]
    tasks = tasks[: _MOST_TASKS if trace.complete else 2]
    whole = trace.complete and len(tasks) == sum(bool(trace.of(Spill, m)) for m in maps_of(trace))
    drawn = f"Some keys of {many(len(tasks), 'task')}" if tasks else "No pairs were traced"
    return {
        "sentence": _sentence(trace, emitted, sent),
        "tasks": [_task(trace, palette, task) for task in tasks],
        "bars": [
            _bar("Records", sent, emitted),
            _bar("Bytes", sent_bytes, sum(spill.bytes for spill in trace.of(Spill)) + trailers),
        ],
        "footer": (
            f"Sent: {data:,} bytes of keys and values + {sent_bytes - data - trailers:,} for their "
            f"lengths + {many(segments, 'segment')} × {TRAILER_SIZE} = {sent_bytes:,} bytes"
            + (", before compression." if sent_bytes != n[c.SHUFFLE_BYTES] else ".")
        ),
        "note": "" if whole or not emitted else f"{drawn}. The totals are exact.",
    }


def options(trace: Trace) -> list[int]:
    return [0, 1, 2] if "combiner" in trace.job.steps else []


def setting(trace: Trace) -> int:
    ran = trace.counters[c.COMBINE_INPUT_RECORDS] > 0 or not trace.counters[c.MAP_OUTPUT_RECORDS]
    return min(2, 1 + max((event.repeat for event in trace.of(Combined)), default=0)) if ran else 0


def verdict(before: Pairs, after: Pairs) -> Model:
    """Say whether the whole answer changed. A correct combiner changes only the traffic."""
    lost, new = differences(before, after)
    if not lost and not new:
        return {"same": True, "text": "The answer is the same."}
    key = (lost or new)[0][0]
    change = f"{show_key(key)} gave {_values_of(key, lost)} and now gives {_values_of(key, new)}"
    return {"same": False, "text": f"The answer changed: {change}. Hadoop may do either."}


def _values_of(key: Any, pairs: list[Any]) -> str:
    return ", ".join(show(v) for k, v in pairs if identity(k) == identity(key))[:80] or "nothing"


def _sentence(trace: Trace, emitted: int, sent: int) -> Rich:
    if not trace.counters[c.COMBINE_INPUT_RECORDS]:
        state = "With the combiner off" if "combiner" in trace.job.steps else "With no combiner"
        return [f"{state}, ", bold(f"all {many(emitted, 'pair')}"), " cross the network."]
    if sent >= emitted:
        figures = f": {emitted:,} pairs are emitted and {sent:,} sent."
        return ["The combiner ", bold("saves nothing"), figures]
    saved = bold(f"{emitted - sent:,} of {emitted:,} pairs")
    return ["Combining early keeps ", saved, " off the network."]


def _bar(name: str, sent: int, whole: int) -> Model:
    change = f"{'−' if sent <= whole else '+'}{percent(abs(whole - sent), whole)}"
    return {"name": name, "sent": sent, "whole": whole, "change": change if sent != whole else "0%"}


def _task(trace: Trace, palette: Palette, task: TaskId) -> Model:
    """Lay out one map task, with a row per key and a column for its pairs at each stage."""
    stages: list[dict[str, list[Any]]] = [defaultdict(lambda: [[], 0]) for _ in range(3)]
    keys: dict[str, Any] = {}

    def add(stage: int, key: Any, values: list[Any], count: int) -> None:
        keys.setdefault(identity(key), key)
        cell = stages[stage][identity(key)]
        cell[0] += values
        cell[1] += count

    for run in trace.of(Sort, task):
        add(0, run.key, run.values, run.count)
    combined = trace.of(Combined, task)
    twice = any(event.repeat for event in combined)
    for event in combined:
        if twice and event.repeat == 0 and event.spill is not None:
            add(1, event.key, [event.value], 1)
    for fetch in trace.of(Fetch):
        if fetch.source == task.number:
            add(2, fetch.key, fetch.values, fetch.count)

    def cell(stage: int, name: str) -> Model:
        values, count = stages[stage][name]
        shown = values[: _MOST_VALUES if count <= _MOST_VALUES else _MOST_VALUES - 2]
        return {"chips": [palette.chip(keys[name], v) for v in shown], "more": count - len(shown)}

    fullest = nlargest(_MOST_KEYS if trace.complete else 6, keys, lambda name: stages[0][name][1])
    hidden = len(keys) - len(fullest)
    columns = [0, 1, 2] if twice else [0, 2]
    before = sum(spill.records for spill in trace.of(Spill, task))
    after = sum(s.records for s in trace.of(Shuffle) if s.source == task.number)
    return {
        "name": str(task).capitalize(),
        "about": f"{before:,} → {many(after, 'pair')}",
        "columns": ["before", "once", "twice"] if twice else ["before", "after"],
        "rows": [[cell(stage, name) for stage in columns] for name in keys if name in fullest],
        "moreKeys": hidden,
        "more": f"and {many(hidden, 'more key')}" if hidden and trace.complete else "",
    }


def sketch(trace: Trace, model: Model) -> Sketch:
    def spans(cell: Model) -> Rich:
        more = [f"+{cell['more']:,}"] if cell["more"] else []
        return spaced(cell["chips"] + more) or ["dropped"]

    tables = [
        Table([task["name"], *task["columns"]], [[[], *map(spans, row)] for row in task["rows"]])
        for task in model["tasks"]
    ]
    bars = []
    for b in model["bars"]:
        sent = [bar(b["sent"], max(b["sent"], b["whole"])), f"{b['sent']:,}"]
        bars.append([b["name"], sent, f"{b['whole']:,}", b["change"]])
    tables.append(Table(["", "sent", "of", "change"], bars))
    return Sketch("", model["sentence"], tables, [model["footer"], model["note"]])


class Origin(NamedTuple):
    made: Combined
    values: str  # that went into the call
    where: str


def origins(trace: Trace, task: TaskId, fetch: Fetch) -> list[Origin | None]:
    """Find the combiner call behind each fetched value. The list is empty if none ran."""
    place = identity(fetch.key), fetch.task and fetch.task.number
    made = [e for e in trace.of(Combined, task) if (identity(e.key), e.partition) == place]
    calls = [e for e in trace.of(CombineCall, task) if (identity(e.key), e.partition) == place]
    if not made:
        return []
    last_pass = {event.spill: event.repeat for event in made}
    merged = [e for e in made if e.spill is None]
    final = merged or [e for e in made if e.repeat == last_pass[e.spill]]
    several = len(trace.of(Spill, task)) > 1
    found: list[Origin | None] = []
    for value in fetch.values:
        event = next((e for e in final if identity(e.value) == identity(value)), None)
        when = event and (event.spill, event.repeat)
        call = next((c for c in calls if (c.spill, c.repeat) == when), None)
        if event is None or call is None:  # from a spill that was not combined
            found.append(None)
            continue
        final = [other for other in final if other is not event]
        values = show_values([item for _, item in call.pairs], call.count, 6)
        found.append(Origin(event, values, _where(event, several)))
    return found


def _where(event: Combined, several_spills: bool) -> str:
    if event.spill is None:
        return f"as {event.task} merges its spills"
    where = f"in spill {event.spill} of {event.task}" if several_spills else f"on {event.task}"
    return f"{where}, in pass {event.repeat + 1}" if event.repeat else where
