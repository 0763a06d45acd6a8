"""Reads the causes of a result off a trace, and lays them out from input to output."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from mrlab import trace as t
from mrlab.errors.messages import many
from mrlab.trace import Trace
from mrlab.views.models import records
from mrlab.views.palette import Palette, identity, maps_of
from mrlab.views.sketch import Sketch, Table
from mrlab.views.spans import Model, Rich, bold, code, spaced
from mrlab.writables import sortable

_MOST_OUTPUTS = 60  # to choose from
_MOST_ROWS, _MOST_CHIPS, _MOST_CALLS = 30, 8, 5


@dataclass
class Causes:
    key: Any
    outputs: list[t.Yield]
    calls: list[t.ReduceCall]
    pairs: list[t.Emit]
    records: list[t.Read]
    pair_count: int
    record_count: int
    notes: list[str] = field(default_factory=list)


def results_in(trace: Trace) -> list[t.Yield]:
    """The traced pairs of the job's output."""
    if not trace.job.reducers:
        return [emit for task in maps_of(trace) for emit in trace.of(t.Emit, task)]
    return [*trace.of(t.Found)] if trace.of(t.Matched) else [*trace.of(t.Output)]


def causes_in(trace: Trace, key: Any, pick: t.Yield | None = None) -> Causes:
    wanted = sortable(key)
    outputs = [result for result in results_in(trace) if sortable(result.key) == wanted]
    outputs = [o for o in outputs if pick is None or (o.task, o.call) == (pick.task, pick.call)]
    places = {(output.task, output.call) for output in outputs}
    calls = [call for call in trace.of(t.ReduceCall) if (call.task, call.call) in places]
    # A key that was reduced, but emitted later or not at all.
    calls = calls or [call for call in trace.of(t.ReduceCall) if sortable(call.key) == wanted]
    pairs = (
        _pairs(trace, calls)
        if trace.job.reducers
        else [o for o in outputs if isinstance(o, t.Emit)]
    )
    origins = {(pair.task, pair.call) for pair in pairs}
    reads = [
        r for task in maps_of(trace) for r in trace.of(t.Read, task) if (task, r.call) in origins
    ]
    causes = Causes(key, outputs, calls, pairs, reads, len(pairs), len(reads))
    matched = trace.of(t.Matched)
    if matched and (pick is None or trace.job.reducers):
        causes.pair_count = sum(match.pairs for match in matched)
        causes.record_count = sum(match.records for match in matched)
    if any(pair.method == t.SCRIPT for pair in pairs):
        causes.notes.append(
            "The mapper is a script, which answers to its input as a whole. So lineage is per "
            "task: any record of these tasks may be behind it."
        )
    elif any(pair.call is None for pair in pairs) or any(match.outside for match in matched):
        causes.notes.append(
            "The mapper keeps state: it emits this key in setup or cleanup, so any record of "
            "those tasks may be behind it."
        )
    if trace.job.reducers and any(output.call is None for output in outputs):
        note = "The reducer emits this in setup or cleanup, so any of its calls may be behind it."
        if outputs[0].method == t.SCRIPT:
            note = "The reducer is a script, so any key of its task may be behind it."
        causes.notes.append(note + " The call with the same key is shown." * bool(calls))
    elif matched and trace.job.reducers and len(places) > len(calls):
        causes.notes.append(f"More calls emit this key. The first {len(calls)} were followed.")
    return causes


def _pairs(trace: Trace, calls: list[t.ReduceCall]) -> list[t.Emit]:
    emits = [emit for task in maps_of(trace) for emit in trace.of(t.Emit, task)]
    if trace.of(t.Matched):  # a focused replay has traced no others
        return emits
    wanted = {
        (identity(key), call.task and call.task.number) for call in calls for key, _ in call.pairs
    }
    choices = [choice for task in maps_of(trace) for choice in trace.of(t.Partition, task)]
    both = zip(emits, choices, strict=True)
    return [emit for emit, choice in both if (identity(emit.key), choice.partition) in wanted]


def model(trace: Trace, palette: Palette) -> Model:
    results = results_in(trace)
    total = sum(commit.records for commit in trace.of(t.Commit))
    chips = [
        palette.chip(result.key, result.value)
        for result in results[: _MOST_OUTPUTS // (1 if trace.complete else 3)]
    ]
    sources = Counter(identity(emit.key) for emit in trace.of(t.Emit))
    first = max(range(len(chips)), key=lambda n: sources[identity(results[n].key)], default=0)
    shown = None
    if trace.complete and results:  # displaying a run must not run the job again
        shown = explanation(causes_in(trace, results[first].key, results[first]), trace, palette)
    return {
        "outputs": chips,
        "shown": shown,
        "first": first,
        "sentence": ["Choose a result, to see ", bold("the input behind it"), "."]
        if total
        else ["The job has ", bold("no output"), " to explain."],
        "note": f"{len(chips)} of {many(total, 'result')} are listed."
        if len(chips) < total
        else "",
        "search": total > 0,
    }


def explanation(causes: Causes, trace: Trace, palette: Palette) -> Model:
    unit = records.unit_of(trace)
    subject = palette.chip(
        causes.key, *[o.value for o in causes.outputs[:1] if len(causes.outputs) == 1]
    )
    origin = f"{many(causes.pair_count, 'pair')} on {many(causes.record_count, unit)}"
    if not causes.record_count:
        origin = many(causes.pair_count, "pair")
    sentence: Rich = [subject, " comes from " + "at least " * bool(causes.notes), bold(origin), "."]
    hooks = sorted({o.method for o in causes.outputs if o.call is None and trace.job.reducers})
    if hooks and not causes.calls:
        sentence = [
            subject,
            " is emitted in ",
            bold(f"the reducer's {hooks[0]}"),
            ", by no one call.",
        ]
    if not causes.outputs:
        sentence = [
            subject,
            f" was reduced from {origin}, but ",
            bold("nothing was emitted"),
            " under it.",
        ]
    rows = _rows(causes, trace, palette)
    listed = sum("record" in row for row in rows)
    return {
        "sentence": sentence,
        "rows": rows,
        "calls": [
            {
                "task": str(call.task),
                "call": records.call_text(trace, call),
            }
            for call in causes.calls[:_MOST_CALLS]
        ],
        "combined": sum(call.count for call in causes.calls) != causes.pair_count
        and "combiner" in trace.job.steps,
        "results": [palette.chip(o.key, o.value) for o in causes.outputs[:_MOST_CHIPS]],
        "later": f"then, in {'the ' * (hooks[0] == t.SCRIPT)}{hooks[0]}" if hooks else "",
        "warnings": causes.notes,
        "note": f"The first {listed} of {many(causes.record_count, unit)} are shown."
        if listed < causes.record_count
        else "",
    }


def _rows(causes: Causes, trace: Trace, palette: Palette) -> list[Model]:
    reads = {(read.task, read.call): read for read in causes.records}
    rows: dict[Any, Model] = {}
    for pair in causes.pairs:
        place = pair.task, pair.call
        if place not in rows:
            if len(rows) == _MOST_ROWS:
                break
            read = reads.get((pair.task, -1 if pair.call is None else pair.call))
            record = read and records.record_model(read, records.unit_of_task(trace, pair.task))
            place_of = [records.file_name(read.path), record["label"]] if read and record else []
            where = ", ".join(filter(None, [str(pair.task), *place_of]))
            source = {"record": record} if record else {"hook": _hook(pair, trace)}
            rows[place] = {"where": where, "chips": [], "more": 0} | source
        if len(rows[place]["chips"]) < _MOST_CHIPS:
            rows[place]["chips"].append(palette.chip(pair.key, pair.value))
        else:
            rows[place]["more"] += 1
    return list(rows.values())


def _hook(pair: t.Emit, trace: Trace) -> str:
    if pair.method != t.SCRIPT or pair.task is None:
        return records.hook_label(pair.method)
    read = many(
        sum(piece.records for piece in trace.of(t.SplitRead, pair.task)), records.unit_of(trace)
    )
    return f"{read}, {records.split_label(trace, pair.task, True)}"


def sketch(trace: Trace, model: Model) -> Sketch:
    if model["shown"]:
        untested = "From the trace alone. run.why(key) also tests the job for state."
        return sketch_of(model["shown"] | {"note": untested})
    return Sketch("", model["sentence"], notes=["Call run.why(key)."] * model["search"])


def sketch_of(shown: Model) -> Sketch:
    inputs: list[list[Rich]] = [
        [
            [row["where"]],
            [code(row["record"]["text"] if "record" in row else row["hook"])],
            spaced(row["chips"]),
        ]
        for row in shown["rows"]
    ]
    calls: list[list[Rich]] = [[[call["task"]], [code(call["call"])]] for call in shown["calls"]]
    tables = [Table(["where", "input", "pairs"], inputs), Table(["where", "reduce call"], calls)]
    return Sketch("", shown["sentence"], tables, [shown["note"], *shown["warnings"]])
