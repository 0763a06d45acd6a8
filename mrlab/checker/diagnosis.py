"""Names the misconception behind a difference, from what the two runs did and not from the code."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mrlab import trace as t
from mrlab.checker.words import differing_key, pairs_text
from mrlab.errors.messages import listed, many
from mrlab.formats.store import Pair
from mrlab.trace import Trace
from mrlab.views.palette import identity, maps_of
from mrlab.views.spans import quoted, show, show_values
from mrlab.writables.closeness import close, unmatched

Diagnosis = tuple[str, str]  # the misconception's kind, and its explanation


@dataclass
class Evidence:
    """The traces of the job at fault, without and with the freedom."""

    left: Trace
    right: Trace
    tolerance: float
    # What a record emits when it follows another record of the input, or itself.
    after_others: Callable[[t.Read], list[list[Pair]]]
    averages: Callable[[str, t.Call], bool]  # whether the "combiner" or "reducer" of a call does

    def outputs(self, trace: Trace) -> list[Pair]:
        return [
            (e.key, e.value)
            for e in (trace.of(t.Output) if trace.job.reducers else trace.of(t.Emit))
        ]

    def about_the_key(self, events: list[Any]) -> list[Any]:
        """Those for the key that came out differently, or all if there are none such."""
        keys = differing_key(self.outputs(self.left), self.outputs(self.right), self.tolerance)
        return [e for e in events if keys and identity(e.key) == identity(keys[0])] or events


def diagnose(freedom: str, evidence: Evidence) -> Diagnosis:
    return {"combiner": _combiner, "splits": _splits, "reducers": _reducers, "value order": _order}[
        freedom
    ](evidence)


def _values(call: t.Call) -> list[Any]:
    return [value for _, value in call.pairs]


def _shown(call: t.Call) -> str:
    return show_values(_values(call), call.count)


def _combiner(evidence: Evidence) -> Diagnosis:
    trace = evidence.right if evidence.right.of(t.CombineCall) else evidence.left
    made: dict[Any, list[Any]] = defaultdict(list)
    for pair in trace.of(t.Combined):
        made[pair.task, pair.spill, pair.repeat, identity(pair.key)].append(pair.value)
    calls = evidence.about_the_key([c for m in maps_of(trace) for c in trace.of(t.CombineCall, m)])
    results = [made[call.task, call.spill, call.repeat, identity(call.key)] for call in calls]
    both = list(zip(calls, results, strict=True))
    if dropped := [call for call, result in both if not result]:
        return "combiner drops pairs", (
            f"On {dropped[0].task} the combiner got {_shown(dropped[0])} for "
            f"{quoted(dropped[0].key)} "
            "and passed nothing on, so the reducer never learns of it."
        )
    steps = listed(f"{_shown(call)} into {listed(map(show, result))}" for call, result in both)
    turned = f"The combiner turns {steps}" if both else "The combiner is given nothing"
    if _averages_twice(evidence, calls):
        smallest = min(calls, key=lambda call: call.count)
        lone = f"the lone {show(_values(smallest)[0])}" if smallest.count == 1 else "a small share"
        return (
            "mean of means",
            f"{turned}. Those are averaged again, so {lone} weighs as much as several.",
        )
    combined = any(
        value != 1 for call in evidence.right.of(t.ReduceCall) for value in _values(call)
    )
    if combined and _counts_its_values(evidence.left) and _counts_its_values(evidence.right):
        return (
            "counts combined values",
            f"{turned}, and the reducer then counts how many values it gets.",
        )
    reduced = [
        listed(map(_shown, evidence.about_the_key(side.of(t.ReduceCall))[:1]))
        for side in (evidence.left, evidence.right)
    ]
    return (
        "combiner changes answer",
        f"{turned}, so the reducer gets {reduced[1]} in place of {reduced[0]}.",
    )


def _averages_twice(evidence: Evidence, combining: list[t.Call]) -> bool:
    if all(call.count < 2 for call in combining):
        return False
    return all(evidence.averages(role, combining[0]) for role in ("combiner", "reducer"))


def _counts_its_values(trace: Trace) -> bool:
    sizes = {(call.task, call.call): call.count for call in trace.of(t.ReduceCall)}
    outputs = trace.of(t.Output)
    return bool(outputs) and all(close(o.value, sizes.get((o.task, o.call or 0))) for o in outputs)


def emitted_by_record(trace: Trace) -> list[tuple[t.Read, list[Pair]]]:
    """In input order."""
    return [
        (read, [(e.key, e.value) for e in trace.of(t.Emit, task) if e.call == read.call])
        for task in maps_of(trace)
        for read in trace.of(t.Read, task)
    ]


def _splits(evidence: Evidence) -> Diagnosis:
    left, right = emitted_by_record(evidence.left), emitted_by_record(evidence.right)
    for (_, before), (read, after) in zip(left, right, strict=False):
        if unmatched(before, after, evidence.tolerance) == ([], []):
            continue
        record, place = (
            quoted(read.value),
            "begins a split" if read.call == 0 else "is in a later split",
        )
        what = (
            f"The record {record} gives {pairs_text(before)}, but {pairs_text(after)} when it "
            f"{place}"
        )
        position_only = all(
            unmatched(before, pairs) == ([], []) for pairs in evidence.after_others(read)
        )
        if read.call == 0 and not after and position_only:
            return "header per task", f"{what}: each map task starts afresh, and skips its first."
        return "mapper remembers", f"{what}: that map task has not seen what came before."
    late = [
        f"{task} emits "
        f"{pairs_text((e.key, e.value) for e in evidence.right.of(t.Emit, task) if e.call is None)}"
        for task in maps_of(evidence.right)
    ]
    return (
        "answer per map task",
        f"Setup and cleanup run once in every task, which knows only its split: {listed(late)}.",
    )


def torn_key(trace: Trace) -> tuple[Any, list[int]] | None:
    """A key, or keys that sort equal, in several partitions."""
    places: dict[str, dict[int, Any]] = defaultdict(dict)
    for call in trace.of(t.ReduceCall):
        places[identity(call.group)][call.task.number if call.task else 0] = call.key
    return next(((next(iter(p.values())), sorted(p)) for p in places.values() if len(p) > 1), None)


def _reducers(evidence: Evidence) -> Diagnosis:
    few, trace = sorted((evidence.left, evidence.right), key=lambda trace: trace.job.reducers)
    shares = {call.task: [] for call in trace.of(t.ReduceCall)}  # type: ignore[var-annotated]
    for call in trace.of(t.ReduceCall):
        shares[call.task].append(quoted(call.key))
    sharing = "; ".join(f"{task} gets {listed(keys)}" for task, keys in list(shares.items())[:4])
    if unmatched(evidence.outputs(few), evidence.outputs(trace), evidence.tolerance) == ([], []):
        return (
            "total order",
            f"Each part is sorted by itself, and the keys are dealt out: {sharing}.",
        )
    if torn := torn_key(trace):
        where = listed(f"reduce {number}" for number in torn[1])
        return (
            "key in two partitions",
            f"The pairs of {quoted(torn[0])} go to {where}, and each sees only its own.",
        )
    by_call = [
        Counter(identity((o.key, o.value)) for o in side.of(t.Output) if o.call is not None)
        for side in (few, trace)
    ]
    if by_call[0] == by_call[1] or by_call[0].total() != by_call[1].total():
        reducers = many(trace.job.reducers, "reducer")
        return (
            "answer per reducer",
            f"With {reducers}, each works out an answer from its own keys: {sharing}.",
        )
    return (
        "reducer remembers",
        f"What a call emits depends on the keys before it in the same task: {sharing}.",
    )


def _order(evidence: Evidence) -> Diagnosis:
    for before in evidence.about_the_key(evidence.left.of(t.ReduceCall)):
        for after in evidence.right.of(t.ReduceCall):
            if identity(after.group) == identity(before.group) and identity(
                after.pairs
            ) != identity(before.pairs):
                if identity(after.key) != identity(before.key):
                    keys = f"{quoted(before.key)} and {quoted(after.key)}"
                    return (
                        "value order",
                        f"The keys {keys} sort equal, so they are one group, and either may come "
                        "first.",
                    )
                orders = f"{_shown(before)} or as {_shown(after)}"
                return "value order", f"The values of {quoted(before.key)} may arrive as {orders}."
    return "value order", "The values of a key may arrive in any order."
