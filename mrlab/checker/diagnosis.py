"""A diagnosis names the misconception behind a difference, from runs and not from the code."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mrlab import trace as t
from mrlab.checker.numbers import changed, parts_of
from mrlab.checker.sample import Record
from mrlab.checker.trial import Runner
from mrlab.checker.words import differing_key, pairs_text
from mrlab.engine.checks.combiner import shape_of
from mrlab.engine.runtime.schedule import Schedule
from mrlab.errors.messages import listed, many
from mrlab.formats.records import records
from mrlab.formats.store import Pair
from mrlab.job import Job
from mrlab.trace import Trace
from mrlab.views.palette import identity, maps_of
from mrlab.views.spans import quoted, show, show_values
from mrlab.writables.closeness import close, unmatched

Diagnosis = tuple[str, str]  # the misconception's kind, and its explanation


# The median, midrange, trimmed mean, sum and count of these numbers all differ from their mean.
_NUMBERS, _MEAN = (11, 15, 23, 59), 27
_SAME_MEAN, _OTHER_MEAN = (5, 6, 8, 89), (11, 15, 23, 459)


@dataclass
class Evidence:
    """The evidence is two traces of the job at fault, without and with the choice."""

    runner: Runner
    job: int
    sample: list[Record]
    left: Trace
    right: Trace
    tolerance: float

    def about_the_key(self, events: list[Any]) -> list[Any]:
        """Keep the events of the key that came out differently, or all if it has none."""
        keys = differing_key(_outputs(self.left), _outputs(self.right), self.tolerance)
        return [e for e in events if keys and identity(e.key) == identity(keys[0])] or events

    def after_others(self, read: t.Read) -> list[list[Pair]]:
        """Return what a record emits when it follows itself, and other records of the input."""
        job, roles = self.runner.jobs[self.job], self.left.job.mapper_roles
        mapper = self.left.steps[roles[0]] if len(set(roles)) == 1 else None
        of_file = (r.origin.input.mapper for r in self.sample if r.origin.file.path == read.path)
        alone = job.replace(mapper=mapper or next(of_file, None) or job.mapper, reducers=0)
        runner = Runner([alone], [], self.runner.conf, 0, self.runner.pool)
        others = [(read.key, read.value)]
        if self.job == 0:
            others += [(record.key, record.value) for record in self.sample[-2:]]
        inputs = (records([other, (read.key, read.value)], name=read.path) for other in others)
        trials = (runner.run([input], Schedule(), "all") for input in inputs)
        return [_emitted_by_record(trial.runs[0].trace)[-1][1] for trial in trials if trial.runs]


def averages(runner: Runner, job: int, role: str, call: t.Call) -> bool:
    """Say whether a job's "combiner" or "reducer" averages values like those of a call."""
    own = runner.jobs[job]
    alone = Job(reducer=getattr(own, role), conf=own.conf, cache=own.cache)

    def with_number(n: int) -> Any:
        return changed(call.pairs[0][1], lambda _, unit: float(n) if unit else n, integers=True)

    def result_for(numbers: Sequence[int]) -> list[Any]:
        pairs = [(call.key, with_number(n)) for n in numbers]
        if own.protocols:
            pairs = [own.protocols.encode_mapped(*pair) for pair in pairs]
        output = runner.run([records(pairs)], [Schedule()], jobs=[alone]).output
        if own.protocols:
            output = [own.protocols.decode_emitted(role, *pair) for pair in output]
        return [value for _, value in output]

    result = result_for(_NUMBERS)
    if any(close(number.value, _MEAN) for number in parts_of(result)[1]):
        return True
    # It may convert the mean, as to Fahrenheit. A sum would change if the numbers came twice.
    follows_mean = all(close(result, result_for(same)) for same in (_SAME_MEAN, _NUMBERS * 2))
    return follows_mean and not close(result, result_for(_OTHER_MEAN))


def _outputs(trace: Trace) -> list[Pair]:
    events = trace.of(t.Output) if trace.job.reducers else trace.of(t.Emit)
    return [(event.key, event.value) for event in events]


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
    for call, result in both:
        if not result:
            return "combiner drops pairs", (
                f"On {call.task} the combiner got {_shown(call)} for {quoted(call.key)} "
                "and passed nothing on, so the reducer never learns of it."
            )
    steps = listed(f"{_shown(call)} into {listed(map(show, result))}" for call, result in both)
    turned = f"The combiner turns {steps}" if both else "The combiner is given nothing"
    if _averages_twice(evidence, calls):
        smallest = min(calls, key=lambda call: call.count)
        lone = f"the lone {show(_values(smallest)[0])}" if smallest.count == 1 else "a small group"
        effect = f"These means are averaged again, so {lone} weighs as much as a larger group."
        return "mean of means", f"{turned}. {effect}"
    combined = any(v != 1 for call in evidence.right.of(t.ReduceCall) for v in _values(call))
    if combined and _counts_its_values(evidence.left) and _counts_its_values(evidence.right):
        effect = "the reducer then counts how many values it gets"
        return "counts combined values", f"{turned}, and {effect}."
    before, after = (
        listed(map(_shown, evidence.about_the_key(side.of(t.ReduceCall))[:1]))
        for side in (evidence.left, evidence.right)
    )
    effect = f"the reducer gets {after} in place of {before}"
    return "combiner changes answer", f"{turned}, so {effect}."


def changed_shape(trace: Trace) -> Diagnosis | None:
    """Find a value from the combiner that is unlike all that the mapper emits.

    The engine refuses that at once, unless it sees only encoded values, as with an mrjob class.
    """
    emitted = {shape_of(emit.value): emit.value for emit in trace.of(t.Emit)}
    for pair in trace.of(t.Combined):
        if pair.value is not None and shape_of(pair.value) not in emitted:
            shape, example = next(iter(emitted.items()))
            return "combiner changes shape", (
                f"The combiner emits {shape_of(pair.value)}, {show(pair.value)}, but the "
                f"mapper emits {shape}, such as {show(example)}. Hadoop may skip the combiner "
                "or run it again on its own output, so both must emit the same form. Make the "
                "mapper emit the combiner's form."
            )
    return None


def _averages_twice(evidence: Evidence, calls: list[t.Call]) -> bool:
    return any(call.count > 1 for call in calls) and all(
        averages(evidence.runner, evidence.job, role, calls[0]) for role in ("combiner", "reducer")
    )


def _counts_its_values(trace: Trace) -> bool:
    sizes = {(call.task, call.call): call.count for call in trace.of(t.ReduceCall)}
    outputs = trace.of(t.Output)
    return bool(outputs) and all(close(o.value, sizes.get((o.task, o.call or 0))) for o in outputs)


def _emitted(trace: Trace, task: Any, call: int | None) -> list[Pair]:
    return [(emit.key, emit.value) for emit in trace.of(t.Emit, task) if emit.call == call]


def _emitted_by_record(trace: Trace) -> list[tuple[t.Read, list[Pair]]]:
    reads = (read for task in maps_of(trace) for read in trace.of(t.Read, task))
    return [(read, _emitted(trace, read.task, read.call)) for read in reads]


def _splits(evidence: Evidence) -> Diagnosis:
    left, right = _emitted_by_record(evidence.left), _emitted_by_record(evidence.right)
    for (_, before), (read, after) in zip(left, right, strict=False):
        if not any(unmatched(before, after, evidence.tolerance)):
            continue
        place = "begins a split" if read.call == 0 else "is in a later split"
        what = f"The record {quoted(read.value)} gives {pairs_text(before)}"
        what += f", but {pairs_text(after)} when it {place}"
        depends_on_others = any(any(unmatched(before, p)) for p in evidence.after_others(read))
        if read.call == 0 and not after and not depends_on_others:
            return "header per task", f"{what}. Every map task skips the first record of its split."
        return "mapper remembers", f"{what}. A map task does not see the records of earlier splits."
    trace = evidence.right
    late = (f"{task} emits {pairs_text(_emitted(trace, task, None))}" for task in maps_of(trace))
    reason = "Setup and cleanup run once in every map task, and each task sees only its own split"
    return "answer per map task", f"{reason}: {listed(late)}."


def divided_key(trace: Trace) -> tuple[Any, list[int]] | None:
    """Find a key, or keys that sort equal, in several partitions. Return it and their numbers."""
    places: dict[str, dict[int, Any]] = defaultdict(dict)
    for call in trace.of(t.ReduceCall):
        places[identity(call.group)][call.task.number if call.task else 0] = call.key
    return next(((next(iter(p.values())), sorted(p)) for p in places.values() if len(p) > 1), None)


def _reducers(evidence: Evidence) -> Diagnosis:
    few, trace = sorted((evidence.left, evidence.right), key=lambda trace: trace.job.reducers)
    shares = defaultdict(list)
    for call in trace.of(t.ReduceCall):
        shares[call.task].append(quoted(call.key))
    sharing = "; ".join(f"{task} gets {listed(keys)}" for task, keys in list(shares.items())[:4])
    if not any(unmatched(_outputs(few), _outputs(trace), evidence.tolerance)):
        reason = "The keys are divided among the reducers, and each sorts only its own"
        return "total order", f"{reason}: {sharing}."
    if divided := divided_key(trace):
        where = listed(f"reduce {number}" for number in divided[1])
        reason = f"The pairs of {quoted(divided[0])} go to {where}, so no reducer sees them all."
        return "key in two partitions", reason
    before, after = (
        Counter(identity((o.key, o.value)) for o in side.of(t.Output) if o.call is not None)
        for side in (few, trace)
    )
    if before == after or before.total() != after.total():
        reason = "each works out an answer from its own keys"
        reducers = many(trace.job.reducers, "reducer")
        return "answer per reducer", f"With {reducers}, {reason}: {sharing}."
    reason = "What the reducer emits for a key depends on the keys before it in the same task"
    return "reducer remembers", f"{reason}: {sharing}."


def _order(evidence: Evidence) -> Diagnosis:
    for before in evidence.about_the_key(evidence.left.of(t.ReduceCall)):
        for after in evidence.right.of(t.ReduceCall):
            is_same_group = identity(after.group) == identity(before.group)
            if not is_same_group or identity(after.pairs) == identity(before.pairs):
                continue
            if identity(after.key) != identity(before.key):
                keys = (
                    f"The keys {quoted(before.key)} and {quoted(after.key)} are equal in the sort "
                    "order"
                )
                return "value order", f"{keys}, so they are one group, and either may come first."
            orders = f"{_shown(before)} or as {_shown(after)}"
            return "value order", f"The values of {quoted(before.key)} may arrive as {orders}."
    return "value order", "The values of a key may arrive in any order."


# For each choice: how to diagnose a difference, and the kind of finding if a run fails.
DIAGNOSES = {
    "combiner": (_combiner, "combiner changes answer"),
    "splits": (_splits, "mapper remembers"),
    "reducers": (_reducers, "reducer remembers"),
    "value order": (_order, "value order"),
}
