"""From key to hash to reducer, the traffic between tasks, and the load on each reducer."""

from heapq import nlargest

from mrlab import counters as c
from mrlab.errors.messages import many
from mrlab.trace import Fetch, HotKey, Partition, Shuffle, TaskId, Trace
from mrlab.views.models.records import hash_arithmetic
from mrlab.views.palette import Palette, identity, map_events, maps_of, reduces_of
from mrlab.views.sketch import Sketch, Table
from mrlab.views.spans import Model, Rich, Span, bar, bold, code, percent, spaced

_MOST_KEYS, _MOST_REDUCERS, _MOST_CELLS, _MOST_MAPS = 8, 32, 24, 5


def model(trace: Trace, palette: Palette) -> Model:
    if not trace.job.reducers:
        sentence = ["A ", bold("map-only"), " job has no reducers, so nothing is partitioned."]
        return {"sentence": sentence, "keys": [], "reducers": [], "note": ""}
    loads = {task: sum(s.records for s in trace.of(Shuffle, task)) for task in reduces_of(trace)}
    drawn = sorted(nlargest(_MOST_REDUCERS, loads, loads.__getitem__))
    choices = {(identity(p.key), p.partition): p for p in map_events(trace, Partition)}
    cells = trace.complete and max(loads.values()) <= _MOST_CELLS
    maps = maps_of(trace)[:_MOST_MAPS]
    sent = {(s.source, task): s.records for task in drawn for s in trace.of(Shuffle, task)}
    notes = []
    if len(choices) > _MOST_KEYS or not trace.complete:
        notes.append("The keys are the input's first few.")
    if len(drawn) < len(loads):
        notes.append(f"The {len(drawn)} busiest of {len(loads):,} reducers are drawn.")
    traffic_note = f"Traffic is shown for {len(maps)} of {trace.job.maps:,} map tasks."
    if len(maps) < trace.job.maps:
        notes.append(traffic_note)
    return {
        "sentence": _sentence(trace, palette, loads),
        "rule": "partitioner" if "partitioner" in trace.job.steps else f"mod {trace.job.reducers}",
        "hashed": "partitioner" not in trace.job.steps,
        "keys": [_key(trace, palette, choice) for choice in list(choices.values())[:_MOST_KEYS]],
        "reducers": [_reducer(trace, palette, task, loads, cells) for task in drawn],
        "hottest": [_hot(palette, hot) for hot in nlargest(4, trace.of(HotKey), lambda h: h.count)],
        "traffic": [
            {"name": str(m), "pairs": [sent.get((m.number, r), 0) for r in drawn]} for m in maps
        ],
        "note": " ".join(notes),
        "trafficNote": traffic_note,
    }


def options(trace: Trace) -> list[int]:
    return sorted({*range(1, 9), trace.job.reducers}) if trace.job.reducers else []


def setting(trace: Trace) -> int:
    return trace.job.reducers


def is_skewed(busiest: int, pairs: int, reducers: int) -> bool:
    return reducers > 1 and pairs >= 20 and busiest > min(0.8, 2.5 / reducers) * pairs


def _sentence(trace: Trace, palette: Palette, loads: dict[TaskId, int]) -> Rich:
    total, busiest = trace.counters[c.REDUCE_INPUT_RECORDS], max(loads, key=lambda r: loads[r])
    if len(loads) == 1:
        return ["With one reducer, ", bold("every pair"), " goes to reduce 0."]
    if is_skewed(loads[busiest], total, len(loads)):
        hot = trace.of(HotKey, busiest)[0]
        skew = [f"Skew: {busiest} gets ", bold(f"{percent(loads[busiest], total)} of the pairs")]
        if hot.count < loads[busiest] / 3:
            return [*skew, ", as too many keys go to it."]
        return [*skew, ", and ", palette.chip(hot.key), f" alone has {hot.count:,}."]
    if "partitioner" in trace.job.steps:
        return ["Your partitioner picks the reducer for ", bold("each pair"), "."]
    return ["The hash picks the reducer, so ", bold("equal keys always meet"), "."]


def _key(trace: Trace, palette: Palette, choice: Partition) -> Model:
    chip = palette.chip(choice.key)
    how: Rich = [chip, f" was sent to reduce {choice.partition} by your partitioner."]
    if choice.hash is not None:
        arithmetic = code(hash_arithmetic(choice, trace.job.reducers))
        how = ["Hadoop's hash of ", chip, " is the same on every machine: ", arithmetic, "."]
    return {"chip": chip, "hash": choice.hash, "partition": choice.partition, "how": how}


def _reducer(
    trace: Trace, palette: Palette, task: TaskId, loads: dict[TaskId, int], cells: bool
) -> Model:
    arrivals = sorted(trace.of(Fetch, task), key=lambda fetch: palette.colour(fetch.key))
    return {
        "number": task.number,
        "pairs": loads[task],
        "about": many(loads[task], "pair"),
        "share": loads[task] / max(1, *loads.values()),
        "cells": [palette.chip(f.key) for f in arrivals for _ in f.values] if cells else None,
        "hot": [_hot(palette, hot) for hot in trace.of(HotKey, task)[:3]],
    }


def _hot(palette: Palette, hot: HotKey) -> Model:
    return palette.chip(hot.key) | {"v": f"×{hot.count:,}"}


def sketch(trace: Trace, model: Model) -> Sketch:
    keys = [
        [key["chip"], str(key["hash"]) if model["hashed"] else "", str(key["partition"])]
        for key in model["keys"]
    ]
    loads: list[list[Span | Rich]] = [
        [bold(f"Reduce {r['number']}"), [bar(r["share"], 1), f"{r['pairs']:,}"], spaced(r["hot"])]
        for r in model["reducers"]
    ]
    header = ["key", "hash" if model.get("hashed") else "", model.get("rule", "")]
    tables = [Table(header, keys), Table(["task", "pairs", "hottest keys"], loads)]
    return Sketch("", model["sentence"], tables, [model["note"]])
