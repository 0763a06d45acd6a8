"""The causes of a result, read from a trace and laid out from input to output."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from mrlab import trace as t
from mrlab.errors.messages import many
from mrlab.trace import Trace
from mrlab.views.models import records
from mrlab.views.palette import Palette, identity, map_events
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
    if not trace.job.reducers:
        return [*map_events(trace, t.Emit)]
    return [*trace.of(t.Found if trace.of(t.Matched) else t.Output)]


def causes_in(trace: Trace, key: Any, pick: t.Yield | None = None) -> Causes:
    wanted = sortable(key)
    outputs = [result for result in results_in(trace) if sortable(result.key) == wanted]
    outputs = [o for o in outputs if pick is None or (o.task, o.call) == (pick.task, pick.call)]
    places = {(output.task, output.call) for output in outputs}
    calls = [call for call in trace.of(t.ReduceCall) if (call.task, call.call) in places]
    # A key that was reduced, but emitted later or not at all.
    calls = calls or [call for call in trace.of(t.ReduceCall) if sortable(call.key) == wanted]
    pairs = [output for output in outputs if isinstance(output, t.Emit)]
    if trace.job.reducers:
        pairs = _pairs(trace, calls)
    origins = {(pair.task, pair.call) for pair in pairs}
    reads = [read for read in map_events(trace, t.Read) if (read.task, read.call) in origins]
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
        causes.notes.append(f"{note} The call with the same key is shown." if calls else note)
    elif matched and trace.job.reducers and len(places) > len(calls):
        causes.notes.append(f"More calls emit this key. The first {len(calls)} were followed.")
    return causes


def _pairs(trace: Trace, calls: list[t.ReduceCall]) -> list[t.Emit]:
    emits = map_events(trace, t.Emit)
    if trace.of(t.Matched):  # a focused replay has traced no others
        return emits
    wanted = {(identity(key), c.task and c.task.number) for c in calls for key, _ in c.pairs}
    both = zip(emits, map_events(trace, t.Partition), strict=True)
    return [emit for emit, choice in both if (identity(emit.key), choice.partition) in wanted]


def model(trace: Trace, palette: Palette) -> Model:
    results = results_in(trace)
    total = sum(commit.records for commit in trace.of(t.Commit))
    most = _MOST_OUTPUTS if trace.complete else _MOST_OUTPUTS // 3
    chips = [palette.chip(result.key, result.value) for result in results[:most]]
    sources = Counter(identity(emit.key) for emit in trace.of(t.Emit))
    first = max(range(len(chips)), key=lambda n: sources[identity(results[n].key)], default=0)
    shown = None
    if trace.complete and results:  # displaying a run must not run the job again
        shown = explanation(causes_in(trace, results[first].key, results[first]), trace, palette)
    sentence: Rich = ["Choose a result, to see ", bold("the input behind it"), "."]
    if not total:
        sentence = ["The job has ", bold("no output"), " to explain."]
    note = f"{len(chips)} of {many(total, 'result')} are listed." if len(chips) < total else ""
    return {
        "outputs": chips,
        "shown": shown,
        "first": first,
        "sentence": sentence,
        "note": note,
        "search": total > 0,
    }


def explanation(causes: Causes, trace: Trace, palette: Palette) -> Model:
    inputs = many(causes.record_count, records.unit_of(trace))
    hooks = sorted({o.method for o in causes.outputs if o.call is None and trace.job.reducers})
    later = ""
    if hooks:
        later = f"then, in the {hooks[0]}" if hooks[0] == t.SCRIPT else f"then, in {hooks[0]}"
    rows = _rows(causes, trace, palette)
    listed = sum("record" in row for row in rows)
    calls = causes.calls[:_MOST_CALLS]
    reduced = sum(call.count for call in causes.calls)
    return {
        "sentence": _sentence(causes, palette, inputs, hooks),
        "rows": rows,
        "calls": [{"task": str(c.task), "call": records.call_text(trace, c)} for c in calls],
        "combined": reduced != causes.pair_count and "combiner" in trace.job.steps,
        "results": [palette.chip(o.key, o.value) for o in causes.outputs[:_MOST_CHIPS]],
        "later": later,
        "warnings": causes.notes,
        "note": f"The first {listed} of {inputs} are shown."
        if listed < causes.record_count
        else "",
    }


def _sentence(causes: Causes, palette: Palette, inputs: str, hooks: list[str]) -> Rich:
    chip = palette.chip(causes.key)
    if len(causes.outputs) == 1:
        chip = palette.chip(causes.key, causes.outputs[0].value)
    origin = many(causes.pair_count, "pair")
    if causes.record_count:
        origin += f" on {inputs}"
    if not causes.outputs:
        return [
            chip,
            f" was reduced from {origin}, but ",
            bold("nothing was emitted"),
            " under it.",
        ]
    if hooks and not causes.calls:
        return [chip, " is emitted in ", bold(f"the reducer's {hooks[0]}"), ", by no one call."]
    return [chip, " comes from at least " if causes.notes else " comes from ", bold(origin), "."]


def _rows(causes: Causes, trace: Trace, palette: Palette) -> list[Model]:
    reads: dict[Any, t.Read] = {(read.task, read.call): read for read in causes.records}
    rows: dict[Any, Model] = {}
    for pair in causes.pairs:
        place = pair.task, pair.call
        if place not in rows:
            if len(rows) == _MOST_ROWS:
                break
            where = [str(pair.task)]
            if read := reads.get(place):
                record = records.record_model(trace, read)
                where += filter(None, [records.file_name(read.path), record["label"]])
            source = {"record": record} if read else {"hook": _hook(pair, trace)}
            rows[place] = {"where": ", ".join(where), "chips": [], "more": 0} | source
        if len(rows[place]["chips"]) < _MOST_CHIPS:
            rows[place]["chips"].append(palette.chip(pair.key, pair.value))
        else:
            rows[place]["more"] += 1
    return list(rows.values())


def _hook(pair: t.Emit, trace: Trace) -> str:
    if pair.method != t.SCRIPT or pair.task is None:
        return records.hook_label(pair.method)
    read = sum(piece.records for piece in trace.of(t.SplitRead, pair.task))
    return f"{many(read, records.unit_of(trace))}, {records.split_label(trace, pair.task, True)}"


def sketch(trace: Trace, model: Model) -> Sketch:
    if model["shown"]:
        untested = "From the trace alone. run.why(key) also tests the job for state."
        return sketch_of(model["shown"] | {"note": untested})
    return Sketch("", model["sentence"], notes=["Call run.why(key)."] if model["search"] else [])


def sketch_of(shown: Model) -> Sketch:
    inputs = []
    for row in shown["rows"]:
        source = row["record"]["text"] if "record" in row else row["hook"]
        inputs.append([row["where"], code(source), spaced(row["chips"])])
    calls = [[call["task"], code(call["call"])] for call in shown["calls"]]
    tables = [Table(["where", "input", "pairs"], inputs), Table(["where", "reduce call"], calls)]
    return Sketch("", shown["sentence"], tables, [shown["note"], *shown["warnings"]])
