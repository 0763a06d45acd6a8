"""Sorted runs being merged: a map task's spills, and a reduce task's segments and calls."""

from collections import defaultdict, deque
from itertools import count
from typing import Any

from mrlab import counters as c
from mrlab import trace as t
from mrlab.errors.messages import many
from mrlab.trace import TaskId, Trace
from mrlab.views.models.key_parts import KeyParts
from mrlab.views.models.records import call_text, empty_label, hook_label
from mrlab.views.mrjob_steps import sorts_values
from mrlab.views.palette import Palette, identity, maps_of, reduces_of
from mrlab.views.sketch import Sketch, Table
from mrlab.views.spans import Model, Rich, bold, code, show_key, spaced

_AFTER_THE_CALLS = "cleanup", "reducer_final", t.SCRIPT
_MOST_TASKS, _MOST_RUNS, _SOME_RUNS = 12, 12, 3
_ALL_PAIRS, _SOME_KEYS, _SOME_VALUES = 60, 6, 2


def model(trace: Trace, palette: Palette) -> Model:
    if not trace.job.reducers:
        sentence = ["A ", bold("map-only"), " job neither sorts nor groups."]
        return {"sentence": sentence, "tasks": []}
    drawer = _Drawer(trace, palette)
    maps = [drawer.map_task(task) for task in _offered(trace, maps_of(trace))]
    reduces = [drawer.reduce_task(task) for task in _offered(trace, reduces_of(trace))]
    sizes = [_interest(task) for task in reduces]
    many_tasks = max(trace.job.maps, trace.job.reducers) > _MOST_TASKS
    return {
        "tasks": maps + reduces,
        "reducers": trace.job.reducers,
        "first": len(maps) + sizes.index(max(sizes)),
        "note": f"Up to {_MOST_TASKS} tasks of each kind can be chosen." if many_tasks else "",
    }


def _offered(trace: Trace, tasks: list[TaskId]) -> list[TaskId]:
    """Return the first tasks, and prefer those of which the trace has results or pairs."""
    best = sorted(tasks, key=lambda n: (not trace.of(t.Output, n), not trace.of(t.KeyRun, n)))
    best = best[:_MOST_TASKS]
    return [task for task in tasks if task in best]


def _interest(task: Model) -> tuple[bool, int]:
    groups = task["groups"]
    return any(group["outputs"] for group in groups), sum(len(group["pairs"]) for group in groups)


class _Runs:
    """The sorted runs in the left column. A pair in the merged column claims its source here."""

    def __init__(self) -> None:
        self._runs: dict[str, list[Model]] = defaultdict(list)
        self._waiting: dict[str, deque[Model]] = defaultdict(deque)
        self._ids = count()

    def add(self, run: str, key: Any, chip: Model) -> None:
        if run in self._runs or len(self._runs) < _MOST_RUNS:
            pair = {"chip": chip, "id": next(self._ids)}
            self._runs[run].append(pair)
            self._waiting[identity(key)].append(pair)

    def claim(self, key: Any, chip: Model, all_of_them: bool = False) -> list[int]:
        waiting = self._waiting[identity(key)]
        found = list(waiting) if all_of_them else [p for p in waiting if p["chip"] == chip][:1]
        for pair in found:
            waiting.remove(pair)
        return [pair["id"] for pair in found]

    def unclaimed(self, key: Any) -> list[Model]:
        return [pair["chip"] for pair in self._waiting[identity(key)]]

    def model(self) -> list[Model]:
        return [{"name": name, "pairs": pairs} for name, pairs in self._runs.items()]


class _Drawer:
    def __init__(self, trace: Trace, palette: Palette) -> None:
        self.trace, self.palette, self.parts = trace, palette, KeyParts(trace)
        self.ends = {end.task: end for end in trace.of(t.TaskEnd)}

    def chip(self, key: Any, value: Any) -> Model:
        parts = self.parts.of(key)
        return self.palette.chip(key, value) | ({"parts": parts} if parts else {})

    def reduce_task(self, task: TaskId) -> Model:
        n, calls = self.ends[task].counters, self.trace.of(t.ReduceCall, task)
        pairs, groups = n[c.REDUCE_INPUT_RECORDS], n[c.REDUCE_INPUT_GROUPS]
        whole = self.ends[task].complete and pairs <= _ALL_PAIRS
        fetches, most = self.trace.of(t.Fetch, task), pairs if whole else _SOME_VALUES
        if not whole:
            sources = list(dict.fromkeys(fetch.source for fetch in fetches))[:_SOME_RUNS]
            fetches = [fetch for fetch in fetches if fetch.source in sources]
            fetched = {identity(fetch.key) for fetch in fetches}
            calls = [c for c in calls if any(identity(key) in fetched for key, _ in c.pairs)]
            calls = self._with_results(task, calls[:_SOME_KEYS])
            keys = {identity(key) for call in calls for key, _ in call.pairs}
            fetches = [fetch for fetch in fetches if identity(fetch.key) in keys]
        runs = _Runs()
        for fetch in fetches:
            for value in fetch.values[:most]:
                runs.add(f"from map {fetch.source}", fetch.key, self.chip(fetch.key, value))
        outputs = self.trace.of(t.Output, task)
        made = [self._call(call, whole, runs, outputs) for call in calls]
        late = [output for output in outputs if output.method in _AFTER_THE_CALLS]
        if late:
            label = hook_label(outputs[-1].method)
            made.append({"pairs": [], "call": label, **self._outputs(late)})
        about = f"{many(pairs, 'pair')} in {many(groups, 'group')}"
        footer = f"{about}. "
        if not whole:
            footer += f"{len(calls)} of them are drawn, with some of their values. "
        if self.parts.apply:
            footer += "The values come in their keys' order."
        elif sorts_values(self.trace):
            footer += "SORT_VALUES sorts the values too, by their encoded text."
        else:
            footer += "Hadoop sorts keys, but promises no order for values."
        return {
            "name": str(task).capitalize(),
            "sentence": self._sentence(task, pairs),
            "about": about,
            "empty": empty_label(self.trace, task),
            "heads": ["sorted runs", "merged", "reduce calls", "output"],
            "runs": runs.model(),
            "groups": made,
            "footer": footer,
        }

    def _with_results(self, task: TaskId, calls: list[t.ReduceCall]) -> list[t.ReduceCall]:
        """If none of these calls emits anything, replace the last ones with calls that do."""
        numbers = {output.call for output in self.trace.of(t.Output, task)}
        if any(call.call in numbers for call in calls):
            return calls
        emitting = [call for call in self.trace.of(t.ReduceCall, task) if call.call in numbers]
        emitting = emitting[: _SOME_KEYS // 2]
        return sorted(calls[: _SOME_KEYS - len(emitting)] + emitting, key=lambda call: call.call)

    def _outputs(self, outputs: list[t.Output]) -> Model:
        chips = [self.palette.chip(output.key, output.value) for output in outputs]
        return {"outputs": chips[:6], "moreOutputs": len(chips[6:])}

    def _call(self, call: t.ReduceCall, whole: bool, runs: _Runs, outputs: list[t.Output]) -> Model:
        chips = [(key, self.chip(key, value)) for key, value in call.pairs]
        if not whole:  # prefer those that are drawn in a run
            keys = {identity(key): key for key, _ in call.pairs}.values()
            in_runs = [(key, chip) for key in keys for chip in runs.unclaimed(key)]
            chips = in_runs or chips[:_SOME_VALUES]
        return {
            "pairs": [{"chip": chip, "from": runs.claim(key, chip)} for key, chip in chips],
            "more": call.count - len(chips),
            "call": call_text(self.trace, call),
            "label": f"group {show_key(call.group)}" if self.parts.apply else "",
            **self._outputs([output for output in outputs if output.call == call.call]),
        }

    def _sentence(self, task: TaskId, pairs: int) -> Rich:
        if not pairs:
            return ["No key came to ", bold(task), ", so its reducer is never called."]
        if "group_key" in self.trace.job.steps:
            return [
                "Whole keys are sorted, but a part groups them: ",
                bold("one call per group"),
                ".",
            ]
        return ["Merging puts equal keys side by side: ", bold("one call per key"), "."]

    def map_task(self, task: TaskId) -> Model:
        spills, sorts = self.trace.of(t.Spill, task), self.trace.of(t.Sort, task)
        pairs = sum(spill.records for spill in spills)
        whole = self.trace.complete and pairs <= _ALL_PAIRS
        keys, most = list(dict.fromkeys(identity(run.key) for run in sorts)), pairs
        if not whole:
            keys, most = keys[:_SOME_KEYS], 1 if len(spills) > 2 else _SOME_VALUES
        runs = _Runs()
        for run in sorts:
            if identity(run.key) in keys:
                for value in run.values[:most]:
                    runs.add(f"spill {run.spill}", run.key, self.chip(run.key, value))
        combined = self.ends[task].counters[c.COMBINE_INPUT_RECORDS] > 0
        segments: dict[Any, list[Model]] = defaultdict(list)
        for fetch in self.trace.of(t.Fetch):
            if fetch.source == task.number and identity(fetch.key) in keys:
                segment = segments[fetch.task]
                for value in fetch.values[: pairs if whole else _SOME_VALUES]:
                    chip = self.chip(fetch.key, value)
                    sources = runs.claim(fetch.key, chip, combined)
                    segment.append({"chip": chip, "from": sources})
        sizes = ", ".join(f"{spill.records:,}" for spill in spills[:8])
        if len(spills) > 8:
            sizes += ", …"
        footer = f"Pairs in each spill: {sizes}." if spills else ""
        if extra := sum(not merge.final for merge in self.trace.of(t.Merge, task)):
            footer += f" They take {many(extra, 'extra merge pass')}."
        if not whole:
            footer += f" {many(len(keys), 'key')} drawn, with their first values."
        return {
            "name": str(task).capitalize(),
            "sentence": _spill_sentence(task, len(spills)),
            "heads": ["sorted spills", "combined" if combined else "merged", "partition", ""],
            "runs": runs.model(),
            "groups": [{"pairs": p, "call": f"to {to}"} for to, p in segments.items()],
            "footer": footer,
        }


def _spill_sentence(task: TaskId, spills: int) -> Rich:
    if spills > 1:
        counted = bold(f"{spills:,} sorted spills")
        return ["The buffer filled up, so ", counted, " are merged into one."]
    if spills:
        fits = f"The output of {task} fits its buffer: "
        return [fits, bold("one spill"), ", sorted by partition and key."]
    return [bold(str(task).capitalize()), " emitted nothing, so it has nothing to sort."]


def sketch(trace: Trace, model: Model) -> Sketch:
    if not model["tasks"]:
        return Sketch("", model["sentence"])
    tasks = [task for task in model["tasks"] if task["name"].startswith("Reduce")][:4]
    tables = []
    for task in tasks:
        rows = [
            [spaced(p["chip"] for p in g["pairs"]), code(g["call"]), spaced(g["outputs"])]
            for g in task["groups"]
        ]
        tables.append(Table([f"{task['name']}: merged", "reduce call", "output"], rows))
    notes = [f"{task['name']}: {task['footer']}" for task in tasks]
    return Sketch("", model["tasks"][model["first"]]["sentence"], tables, notes)
