"""The causes of a result, read from a trace and laid out from input to output."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from mrlab import trace as t
from mrlab.engine.tracing.tap import LARGE
from mrlab.errors.messages import many
from mrlab.formats.store import Pair
from mrlab.trace import TaskId, Trace
from mrlab.views.models import records
from mrlab.views.mrjob_steps import is_mrjobs
from mrlab.views.pager import pager_of
from mrlab.views.palette import Palette, identity, map_events
from mrlab.views.sketch import Sketch, Table
from mrlab.views.spans import Model, Rich, bold, code, spaced, visible
from mrlab.writables import sortable

PAGE_OF_RESULTS, PAGE_OF_ROWS = 60, 30
UNTESTED = "This uses only the trace. run.why(key) also tests the job for state."
_SAMPLED_RESULTS, _MOST_CHIPS, _MOST_CALLS = 20, 8, 5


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
    cut_short: set[TaskId | None] = field(default_factory=set)  # tasks with unlisted records

    def rows(self) -> list[list[t.Emit]]:
        """Group the pairs by their record. A task's setup and cleanup share one more row."""
        rows = defaultdict(list)
        for pair in self.pairs:
            rows[pair.task, pair.call].append(pair)
        return list(rows.values())

    def rows_without_gap(self) -> int:
        """Count the rows that are listed before the first one that is not."""
        tasks = [row[0].task for row in self.rows()]
        for number, (task, following) in enumerate(pairwise(tasks), 1):
            if task != following and task in self.cut_short:
                return number
        return len(tasks)

    def has_page_at(self, start: int) -> bool:
        """Say whether a page is listed in full. The last row before a gap may lack some pairs."""
        return len(self.pairs) == self.pair_count or start + PAGE_OF_ROWS < self.rows_without_gap()

    def listed_pages(self) -> list[int]:
        """Return the first row of each page that is listed in full, if there are several."""
        starts = range(0, len(self.rows()), PAGE_OF_ROWS)
        return list(filter(self.has_page_at, starts)) if len(starts) > 1 else []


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
        listed = Counter(read.task for read in reads)
        causes.cut_short = {match.task for match in matched if listed[match.task] < match.records}
    if any(pair.method == t.SCRIPT for pair in pairs):
        causes.notes.append(
            "The mapper is a script, so mrlab cannot tell which line made it print a pair. Any "
            "record of these tasks may be behind this result."
        )
    elif any(pair.call is None for pair in pairs) or any(match.outside for match in matched):
        causes.notes.append(
            f"The mapper keeps state: it emits this key in {_hooks(trace, 'mapper')}, so any "
            "record of those tasks may be behind it."
        )
    if trace.job.reducers and any(output.call is None for output in outputs):
        hooks = _hooks(trace, "reducer")
        note = f"The reducer emits this in {hooks}, so any of its calls may be behind it."
        if outputs[0].method == t.SCRIPT:
            note = "The reducer is a script, so any key of its task may be behind it."
        causes.notes.append(f"{note} The call with the same key is shown." if calls else note)
    elif outputs and not pairs and "combiner" in trace.job.scripts:
        causes.notes.append("No mapper emitted this key. The combiner's script made it.")
    elif matched and trace.job.reducers and len(places) > len(calls):
        causes.notes.append(f"More calls emit this key. The first {len(calls)} were followed.")
    return causes


def _hooks(trace: Trace, role: str) -> str:
    return f"{role}_init or {role}_final" if is_mrjobs(trace) else "setup or cleanup"


def _pairs(trace: Trace, calls: list[t.ReduceCall]) -> list[t.Emit]:
    emits = map_events(trace, t.Emit)
    if trace.of(t.Matched):  # a focused replay has traced no others
        return emits
    wanted = {(identity(key), c.task and c.task.number) for c in calls for key, _ in c.pairs}
    both = zip(emits, map_events(trace, t.Partition), strict=True)
    return [emit for emit, choice in both if (identity(emit.key), choice.partition) in wanted]


def model(trace: Trace, palette: Palette) -> Model:
    results, page = results_in(trace), first_results(trace, palette)
    listed, total = len(page["outputs"]), _total(trace)
    sources = Counter(identity(emit.key) for emit in trace.of(t.Emit))
    first = max(range(listed), key=lambda n: sources[identity(results[n].key)], default=0)
    shown = None
    if trace.complete and results:  # displaying a run must not run the job again
        causes = causes_in(trace, results[first].key, results[first])
        shown = explanation(causes, trace, palette, f"why:{first}")
    sentence: Rich = ["Choose a result, to see ", bold("the input behind it"), "."]
    if not total:
        sentence = ["The job has ", bold("no output"), " to explain."]
    return page | {"shown": shown, "first": first, "sentence": sentence, "search": total > 0}


def _total(trace: Trace) -> int:
    return sum(commit.records for commit in trace.of(t.Commit))


def first_results(trace: Trace, palette: Palette) -> Model:
    """List the results that the trace holds. For a large run, these are a sample."""
    pairs = [(result.key, result.value) for result in results_in(trace)]
    if trace.complete:
        return page_of_results(pairs, 0, "why", palette)
    page, total = page_of_results(pairs[:_SAMPLED_RESULTS], 0, "why", palette), _total(trace)
    if len(page["outputs"]) < total:
        text = f"A sample: {len(page['outputs'])} of {many(total, 'result')}"
        page["pager"] = {"text": text, "next": "results:0"}
    return page


def page_of_results(pairs: Sequence[Pair], start: int, request: str, palette: Palette) -> Model:
    """List a page of these results. A click on number 7 sends the `request` with ":7"."""
    chips = [palette.chip(key, value) for key, value in pairs[start : start + PAGE_OF_RESULTS]]
    stop = start + len(chips)
    pager = pager_of("result", "results", range(start, stop), len(pairs), PAGE_OF_RESULTS)
    return {"outputs": chips, "start": start, "request": request, "pager": pager}


def choice_of_keys(keys: list[Any], typed: str) -> Model:
    """Ask which key is meant, and write each in full."""
    choices = [
        {"text": visible(identity(key), LARGE), "request": f"key:{typed}:{number}:0"}
        for number, key in enumerate(keys[:PAGE_OF_RESULTS])
    ]
    sentence = [bold(many(len(keys), "key")), " are drawn as ", code(typed), ". Choose one."]
    return {"sentence": sentence, "choices": choices}


def explanation(
    causes: Causes, trace: Trace, palette: Palette, request: str, start: int = 0
) -> Model:
    """Lay out the page of rows from `start`. The `request` with ":30" gives the one from 30."""
    inputs = many(causes.record_count, records.unit_of(trace))
    hooks = sorted({o.method for o in causes.outputs if o.call is None and trace.job.reducers})
    later = ""
    if hooks:
        later = f"then, in the {hooks[0]}" if hooks[0] == t.SCRIPT else f"then, in {hooks[0]}"
    reads = {(read.task, read.call): read for read in causes.records}
    page = causes.rows()[start : start + PAGE_OF_ROWS]
    rows = [_row(pairs, reads, trace, palette) for pairs in page]
    listed = sum("record" in row for row in rows)
    calls = causes.calls[:_MOST_CALLS]
    reduced = sum(call.count for call in causes.calls)
    return {
        "sentence": _sentence(causes, palette, inputs, hooks),
        "inputs": inputs,
        "rows": rows,
        "pager": _pager_of_rows(causes, trace, request, start),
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
        return [
            chip,
            " is emitted in ",
            bold(f"the reducer's {hooks[0]}"),
            ", not in a reduce call.",
        ]
    return [chip, " comes from at least " if causes.notes else " comes from ", bold(origin), "."]


def _pager_of_rows(causes: Causes, trace: Trace, request: str, start: int) -> Model | None:
    hooks = sum(row[0].call is None for row in causes.rows())
    noun = "row" if hooks else records.unit_of(trace)
    shown = range(start, min(start + PAGE_OF_ROWS, causes.rows_without_gap()))
    return pager_of(noun, request, shown, causes.record_count + hooks, PAGE_OF_ROWS)


def _row(pairs: list[t.Emit], reads: dict[Any, t.Read], trace: Trace, palette: Palette) -> Model:
    first = pairs[0]
    where = [str(first.task)]
    chips = [palette.chip(pair.key, pair.value) for pair in pairs[:_MOST_CHIPS]]
    row: Model = {"chips": chips, "more": len(pairs) - len(chips)}
    if read := reads.get((first.task, first.call)):
        row["record"] = records.record_model(trace, read)
        where += filter(None, [records.file_name(read.path), row["record"]["label"]])
    else:
        row["hook"] = _hook(first, trace)
    return row | {"where": ", ".join(where)}


def _hook(pair: t.Emit, trace: Trace) -> str:
    if pair.method != t.SCRIPT or pair.task is None:
        return records.hook_label(pair.method)
    read = sum(piece.records for piece in trace.of(t.SplitRead, pair.task))
    return f"{many(read, records.unit_of(trace))}, {records.split_label(trace, pair.task, True)}"


def sketch(trace: Trace, model: Model) -> Sketch:
    if model["shown"]:
        return sketch_of(model["shown"] | {"note": UNTESTED})
    return Sketch("", model["sentence"], notes=["Call run.why(key)."] if model["search"] else [])


def sketch_of(shown: Model) -> Sketch:
    inputs = []
    for row in shown["rows"]:
        source = row["record"]["text"] if "record" in row else row["hook"]
        inputs.append([row["where"], code(source), spaced(row["chips"])])
    calls = [[call["task"], code(call["call"])] for call in shown["calls"]]
    tables = [Table(["where", "input", "pairs"], inputs), Table(["where", "reduce call"], calls)]
    return Sketch("", shown["sentence"], tables, [shown["note"], *shown["warnings"]])
