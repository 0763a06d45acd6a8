"""The whole data flow, one lane per task, as a script of steps."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import accumulate
from typing import Any

from mrlab import counters as c
from mrlab import trace as t
from mrlab.engine.accounting.segment_bytes import TRAILER_SIZE
from mrlab.errors.messages import many
from mrlab.trace import TaskId, Trace
from mrlab.views.models import combiner, flow, records
from mrlab.views.models.storyboard import Storyboard
from mrlab.views.palette import Palette, identity, maps_of, reduces_of
from mrlab.views.sketch import Sketch
from mrlab.views.source_code import source_lines
from mrlab.views.spans import Model, Rich, bold, code, show_key, show_values

# Up to these sizes everything is drawn. Beyond them, only a small sample is.
MOST_PAIRS, _ALL_LANES = 240, 12
_SOME_PAIRS, _SOME_LANES, _SOME_VALUES = 12, 3, 3
_LONGEST_GROUP = 80  # characters

_TICKING = (
    c.MAP_INPUT_RECORDS,
    c.MAP_OUTPUT_RECORDS,
    c.COMBINE_OUTPUT_RECORDS,
    c.SHUFFLE_BYTES,
    c.REDUCE_INPUT_RECORDS,
    c.REDUCE_INPUT_GROUPS,
    c.REDUCE_OUTPUT_RECORDS,
)


def model(trace: Trace, palette: Palette, most_pairs: int = MOST_PAIRS) -> Model:
    return _Stepper(trace, palette, most_pairs).model()


def sketch(trace: Trace, model: Model) -> Sketch:
    return Sketch("", overview(trace), flow.tables_of(trace, model))


def overview(trace: Trace) -> Rich:
    n, unit = trace.counters, records.unit_of(trace)
    read = f"{many(n[c.MAP_INPUT_RECORDS], unit)} became {many(n[c.MAP_OUTPUT_RECORDS], 'pair')}"
    if not trace.job.reducers:
        return [
            f"{read}, ",
            bold("written as they came"),
            f": no shuffle and no sort.{_asides(trace)}",
        ]
    crossed = f"{n[c.REDUCE_INPUT_RECORDS] + n[c.REDUCE_SKIPPED_RECORDS]:,} crossed the network"
    results = bold(many(n[c.REDUCE_OUTPUT_RECORDS], "result"))
    return [f"{read}, {crossed}, and ", results, f" came out.{_asides(trace)}"]


def _asides(trace: Trace) -> str:
    """Say what went past the usual path, as further sentences."""
    written = sum(commit.records for commit in trace.of(t.NamedCommit))
    skipped = len(trace.of(t.Skip))
    named = f" {many(written, 'pair')} went to named outputs." if written else ""
    return named + (f" The job skipped {many(skipped, 'failed call')}." if skipped else "")


def _first_values(call: t.ReduceCall, most: int) -> str:
    """Write up to `most` of a call's values. If they are long, write fewer, but each one whole."""
    values = [value for _, value in call.pairs]
    while most > 1 and len(show_values(values, call.count, most)) > _LONGEST_GROUP:
        most -= 1
    return show_values(values, call.count, most)


class _Stepper:
    def __init__(self, trace: Trace, palette: Palette, most_pairs: int) -> None:
        self.trace, self.chip, self.job = trace, palette.chip, trace.job
        self.unit, totals = records.unit_of(trace), trace.counters
        self.combines = totals[c.COMBINE_INPUT_RECORDS] > 0
        names = [n for n in _TICKING if n in totals and (self.combines or "Combine" not in n)]
        self.script = Storyboard({name: totals[name] for name in names})
        self.ends = {end.task: end.counters for end in trace.of(t.TaskEnd)}
        sizes = c.MAP_INPUT_RECORDS, c.MAP_OUTPUT_RECORDS, c.REDUCE_OUTPUT_RECORDS
        self.whole = (
            trace.complete
            and max(totals[name] for name in sizes) <= most_pairs
            and max(self.job.maps, self.job.reducers) <= _ALL_LANES
        )
        self.maps = self._chosen(maps_of(trace), lambda task: bool(trace.of(t.Emit, task)))
        self.emits = {task: self._first_emits(task) for task in self.maps}
        self.keys = {task: {identity(e.key) for e in emits} for task, emits in self.emits.items()}
        self.reduces = self._chosen(reduces_of(trace), self._interest)
        self.lanes: dict[Any, Model] = {task: self._lane(task) for task in self.maps + self.reduces}
        # Where items are, for later ones to name as their parents.
        self.rows: dict[tuple[Any, Any], Model] = {}  # by task and call
        self.emitted: dict[Any, list[int]] = defaultdict(list)  # by task, key and reducer
        self.spill_of: dict[int, int] = {}
        self.choices: dict[Any, t.Partition] = {}  # by key and reducer
        self.sent: list[tuple[t.Fetch, int, int]] = []  # which value of it, and its item
        self.arrived: dict[tuple[Any, str], list[int]] = defaultdict(list)  # by task and key
        self.filtered = False  # whether only calls that get none of the drawn pairs emit

    def _chosen(self, tasks: list[TaskId], interest: Callable[[TaskId], Any]) -> list[TaskId]:
        if self.whole or len(tasks) <= _SOME_LANES + 1:
            return tasks
        best = sorted(tasks, key=interest, reverse=True)[:_SOME_LANES]
        return [task for task in tasks if task in best]

    def _interest(self, task: TaskId) -> tuple[bool, int]:
        fetches = sum(len(self._fetches(source, task)) for source in self.maps)
        return bool(self.trace.of(t.Output, task)), fetches

    def _first_emits(self, task: TaskId) -> list[t.Emit]:
        emits = self.trace.of(t.Emit, task)
        return emits if self.whole else emits[: _SOME_PAIRS // max(1, len(self.maps))]

    def _lane(self, task: TaskId) -> Model:
        n = self.ends[task]
        lane: Model = {"name": str(task).capitalize(), "rows": [], "bins": []}
        part = next((commit.part for commit in self.trace.of(t.Commit, task)), "")
        if task.kind == "reduce":
            return lane | {"about": many(n[c.REDUCE_INPUT_RECORDS], "pair"), "part": part}
        paths = {piece.path for piece in self.trace.of(t.SplitRead)}
        about = records.split_label(self.trace, task, with_file=len(paths) > 1)
        sent = sum(s.records for s in self.trace.of(t.Shuffle) if s.source == task.number)
        emitted = many(n[c.MAP_OUTPUT_RECORDS], "pair")
        if not n[c.MAP_INPUT_RECORDS]:
            lane["idle"] = f"no {self.unit} starts in this split"
        return lane | {"about": about, "emitted": emitted, "part": part or f"{sent:,} sent"}

    def model(self) -> Model:
        script, totals = self.script, self.script.totals
        waiting = many(totals.get(c.MAP_INPUT_RECORDS, 0), self.unit)
        splits = many(self.job.maps, "split")
        script.step([bold(waiting), f" in {splits}. Step forward, or press play."])
        self._read()
        self._map()
        if self.job.reducers:
            self._partition()
            self._shuffle()
            self._group()
            self._reduce()
        script.step(overview(self.trace))
        roles = [r for r in self.trace.steps if r.startswith(("mapper", "combiner", "reducer"))]
        return {
            "maps": [self.lanes[task] for task in self.maps],
            "reduces": [self.lanes[task] for task in self.reduces],
            "items": script.items,
            "steps": script.steps,
            "phases": script.phases,
            "totals": list(totals.items()),
            "code": {role: source_lines(self.trace.steps[role]) for role in roles},
            "whole": self.whole,
            "note": self._left_out(),
        }

    def _left_out(self) -> str:
        if self.whole:
            return ""
        pairs = self.trace.counters[c.MAP_OUTPUT_RECORDS]
        shown = sum(map(len, self.emits.values()))
        note = f"A sample: {shown} of {many(pairs, 'pair')}, and what became of their keys."
        if self.filtered:
            note += " These give no result, so the first results are drawn too."
        if len(self.maps) < self.job.maps:
            note += f" {len(self.maps)} of {self.job.maps:,} map tasks are drawn."
        if len(self.reduces) < self.job.reducers:
            note += f" {len(self.reduces)} of {self.job.reducers:,} reduce tasks are drawn."
        return f"{note} The counters are exact."

    def _rest(self, name: str, noun: str, verb: str, *also: str) -> None:
        """Add one step for the part of a phase that is not drawn, so that the counters add up."""
        if rest := self.script.missing(name, *also):
            more = many(rest.get(name, 0), f"more {noun}")
            where = "In earlier passes, " if self.whole else "Outside this sample, "
            self.script.step([where, bold(more), f" {verb}."], rest)

    def _read(self) -> None:
        self.script.begin("Read")
        for task in self.maps:
            reads, emits = self.trace.of(t.Read, task), self.emits[task]
            skipped = {skip.call for skip in self.trace.of(t.Skip, task)}
            if not self.whole:
                calls = {emit.call for emit in emits}
                reads = [read for read in reads if read.call in calls] or reads[:3]
            for read in reads:
                record = records.record_model(self.trace, read)
                label = record["label"]
                what = f"the {self.unit} at {label}" if label else code(record["text"])
                sentence: Rich = [bold(str(task).capitalize()), " reads ", what, "."]
                added = {} if read.call in skipped else {c.MAP_INPUT_RECORDS: 1}
                item = self.script.bring(record, [], sentence, added)
                self._row(task, read.call, record=item)
        self._rest(c.MAP_INPUT_RECORDS, self.unit, "went in")

    def _row(self, task: Any, call: int | str, **content: Any) -> Model:
        if (task, call) not in self.rows:
            row = {"pairs": [], "empty": records.empty_label(self.trace, task), **content}
            self.rows[task, call] = row
            rows = self.lanes[task]["rows"]
            rows.insert(0 if call == "setup" else len(rows), row)
        return self.rows[task, call]

    def _emit_step(self, event: t.Yield, role: str, counter: str) -> int:
        hook = event.call is None and event.method != t.SCRIPT
        call = event.method if event.call is None else event.call
        row = self._row(event.task, call, hook=records.hook_label(event.method))
        chip = self.chip(event.key, event.value)
        when = f", in {event.method}" if hook else ""
        name = self.job.steps[role]
        sentence: Rich = [chip, " is emitted by ", code(name), " on ", bold(event.task), f"{when}."]
        parents = [row["record"]] if "record" in row else []
        line = [role, event.line, event.code]
        item = self.script.bring({"chip": chip}, parents, sentence, {counter: 1}, line=line)
        row["pairs"].append(item)
        return item

    def _writes(self, task: TaskId, role: str) -> None:
        """Add the pairs that the drawn calls send to named outputs, and mark the skipped calls."""
        for skip in self.trace.of(t.Skip, task):
            if (task, skip.call) in self.rows:
                self.rows[task, skip.call]["empty"] = "failed, and skipped"
        writes = self.trace.of(t.Write, task)
        writes = [
            write for write in writes if write.call is None or (task, write.call) in self.rows
        ]
        for write in writes[: MOST_PAIRS if self.whole else _SOME_VALUES]:
            call = write.method if write.call is None else write.call
            row = self._row(task, call, hook=records.hook_label(write.method))
            chip = self.chip(write.key, write.value)
            sentence: Rich = [chip, " goes straight to the named output ", code(write.name), "."]
            labelled = chip | {"v": f"{chip['v']} → {write.name}"}
            parents, line = (
                [row["record"]] if "record" in row else [],
                [role, write.line, write.code],
            )
            row["pairs"].append(
                self.script.bring({"chip": labelled}, parents, sentence, {}, line=line)
            )

    def _map(self) -> None:
        self.script.begin("Map")
        for task in self.maps:
            role = self.job.mapper_roles[task.number]
            spill_ends = list(accumulate(spill.records for spill in self.trace.of(t.Spill, task)))
            choices = self.trace.of(t.Partition, task)
            for number, emit in enumerate(self.emits[task]):
                item = self._emit_step(emit, role, c.MAP_OUTPUT_RECORDS)
                if self.job.reducers:
                    choice, self.spill_of[item] = choices[number], bisect_right(spill_ends, number)
                    key, target = identity(emit.key), TaskId("reduce", choice.partition)
                    self.emitted[task, key, target].append(item)
                    self.choices[key, target] = choice
            self._writes(task, role)
        self._rest(c.MAP_OUTPUT_RECORDS, "pair", "came out of the mapper")

    def _partition(self) -> None:
        self.script.begin("Partition, combine" if self.combines else "Partition")
        for task in self.maps:
            for target in self.reduces:
                items = [item for f in self._fetches(task, target) for item in self._send(task, f)]
                if items:
                    self.lanes[task]["bins"].append({"name": f"to {target}", "items": items})
        self._rest(c.COMBINE_OUTPUT_RECORDS, "pair", "came out of the combiner")

    def _fetches(self, source: TaskId, target: TaskId) -> list[t.Fetch]:
        fetches = (f for f in self.trace.of(t.Fetch, target) if f.source == source.number)
        return [fetch for fetch in fetches if identity(fetch.key) in self.keys[source]]

    def _send(self, task: TaskId, fetch: t.Fetch) -> list[int]:
        """Add the steps that put one key's pairs in their partition."""
        parents = self.emitted[task, identity(fetch.key), fetch.task]
        origins = combiner.origins(self.trace, task, fetch)
        values = fetch.values
        if not self.whole:
            values = values[: _SOME_VALUES if origins else len(parents)]
        items: list[int] = []
        for index, value in enumerate(values):
            chip = self.chip(fetch.key, value)
            if origins and (origin := origins[index]):
                items.append(self._combined(chip, origin, parents))
            else:
                why = self._why(fetch)
                sentence: Rich = [chip, " is sorted into the partition for ", bold(fetch.task), why]
                alike = [p for p in parents if self.script.items[p]["chip"] == chip]
                earlier = sum(self.script.items[i]["chip"] == chip for i in items)
                items.append(self.script.bring({"chip": chip}, alike[earlier:][:1], sentence, {}))
            self.sent.append((fetch, index, items[-1]))
        return items

    def _combined(self, chip: Model, origin: combiner.Origin, parents: list[int]) -> int:
        made, values, where = origin.made, code(origin.values), f" {origin.where}."
        sentence: Rich = [chip, " is what the ", bold("combiner"), " makes of ", values, where]
        sources = [p for p in parents if made.spill in (None, self.spill_of.get(p))]
        added, line = {c.COMBINE_OUTPUT_RECORDS: 1}, ["combiner", made.line, made.code]
        return self.script.bring({"chip": chip}, sources, sentence, added, line=line)

    def _why(self, fetch: t.Fetch) -> str:
        choice = self.choices.get((identity(fetch.key), fetch.task))
        if "partitioner" in self.job.steps or choice is None:
            return ", as your partitioner chose."
        if self.job.reducers == 1:
            return ", the only reducer."
        return f", because hash {records.hash_arithmetic(choice, self.job.reducers)}."

    def _shuffle(self) -> None:
        self.script.begin("Shuffle")
        self.script.totals[c.REDUCE_INPUT_RECORDS] += self.trace.counters[c.REDUCE_SKIPPED_RECORDS]
        segments = {(s.task, s.source): s for s in self.trace.of(t.Shuffle)}
        moved: Counter[Any] = Counter()
        for fetch, index, parent in sorted(self.sent, key=lambda sent: sent[0].task or ()):
            segment, chip = segments[fetch.task, fetch.source], self.script.items[parent]["chip"]
            size = fetch.sizes[index] if segment.bytes == segment.raw_bytes else 0
            aside = f"This pair takes {size} bytes, with its two lengths." if size else ""
            if size and moved[fetch.task, fetch.source] == segment.records - 1:
                size += TRAILER_SIZE
                aside += f" The segment's end takes {TRAILER_SIZE} more."
            source, why = f"map {fetch.source}", self._why(fetch)
            sentence = [chip, " travels from ", bold(source), " to ", bold(fetch.task), why]
            added = {c.SHUFFLE_BYTES: size, c.REDUCE_INPUT_RECORDS: 1}
            wired = {"chip": chip, "wire": True}
            item = self.script.bring(wired, [parent], sentence, added, aside=aside)
            bins = self.lanes[fetch.task]["bins"]
            if not moved[fetch.task, fetch.source]:
                bins.append({"name": f"from {source}", "items": []})
            bins[-1]["items"].append(item)
            moved[fetch.task, fetch.source] += 1
            self.arrived[fetch.task, identity(fetch.key)].append(item)
        self._rest_of_shuffle(self.trace.of(t.Shuffle))

    def _rest_of_shuffle(self, segments: list[t.Shuffle]) -> None:
        if self.script.missing(c.REDUCE_INPUT_RECORDS):
            self._rest(c.REDUCE_INPUT_RECORDS, "pair", "crossed the network", c.SHUFFLE_BYTES)
        elif rest := self.script.missing(c.SHUFFLE_BYTES):
            empty = bold(many(sum(s.segments for s in segments if not s.records), "empty segment"))
            sentence: Rich = ["The reducers also fetch ", empty, f", at {TRAILER_SIZE} bytes each."]
            if any(segment.bytes != segment.raw_bytes for segment in segments):
                size = bold(many(rest[c.SHUFFLE_BYTES], "byte"))
                sentence = ["Compressed, all that takes ", size, "."]
            self.script.step(sentence, rest)

    def _group(self) -> None:
        """Add the calls that the drawn pairs go into. If none of them emits, add some that do."""
        self.script.begin("Sort and group")
        drawn = {(e.task, e.call) for e in self.trace.of(t.ReduceCall) if self._arrivals(e)}
        calls = {(e.task, e.call) for e in self.trace.of(t.Output) if e.call is not None}
        self.filtered = bool(calls) and calls.isdisjoint(drawn)
        for task in self.reduces:
            emitting = [output.call for output in self.trace.of(t.Output, task)]
            added = emitting[:_SOME_VALUES] if self.filtered else []
            for call in sorted(self.trace.of(t.ReduceCall, task), key=lambda call: call.call):
                if (parents := self._arrivals(call)) or call.call in added:
                    self._row(task, call.call, record=self._call(call, parents))
        self._rest(c.REDUCE_INPUT_GROUPS, "group", "formed")
        if skipped := self.trace.counters[c.REDUCE_SKIPPED_RECORDS]:
            self.script.totals[c.REDUCE_INPUT_RECORDS] -= skipped
            sentence: Rich = [
                "Skipped groups hold ",
                bold(many(skipped, "pair")),
                ", which no longer count.",
            ]
            self.script.step(sentence, {c.REDUCE_INPUT_RECORDS: -skipped})

    def _arrivals(self, call: t.ReduceCall) -> list[int]:
        keys = dict.fromkeys(identity(key) for key, _ in call.pairs)
        return [item for key in keys for item in self.arrived[call.task, key]]

    def _call(self, call: t.ReduceCall, parents: list[int]) -> int:
        chip = self.chip(call.key) | {"v": _first_values(call, 6 if self.whole else 2)}
        what = "equal keys"
        if "group_key" in self.job.steps:
            what = f"the keys of group {show_key(call.group)}"
        start = f" is one call on {call.task}"
        sentence: Rich = [chip, f"{start}: sorting put {what} ", bold("side by side"), "."]
        if call.count == 1:
            sentence = [chip, f"{start}, with a ", bold("single value"), "."]
        wired = {"chip": chip, "wire": True}
        is_skipped = any(skip.call == call.call for skip in self.trace.of(t.Skip, call.task))
        added = {} if is_skipped else {c.REDUCE_INPUT_GROUPS: 1}
        return self.script.bring(wired, parents, sentence, added)

    def _reduce(self) -> None:
        self.script.begin("Reduce")
        numbers = {id(output): number for number, output in enumerate(self.trace.of(t.Output))}
        for task in self.reduces:
            shown: Counter[Any] = Counter()
            for output in self.trace.of(t.Output, task):
                shown[output.call] += 1
                drawn = output.call is None or (task, output.call) in self.rows
                if drawn and (self.whole or shown[output.call] <= _SOME_VALUES):
                    item = self._emit_step(output, "reducer", c.REDUCE_OUTPUT_RECORDS)
                    self.script.items[item]["output"] = numbers[id(output)]
            self._writes(task, "reducer")
        self._rest(c.REDUCE_OUTPUT_RECORDS, "result", "came out")
