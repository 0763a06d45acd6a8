"""The taps behind `run.why`. In a replay, they trace only what leads to one result."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

from mrlab import trace
from mrlab.engine.checks.limits import limited_step
from mrlab.engine.runtime.attempt import Attempt
from mrlab.engine.runtime.context import Context
from mrlab.engine.runtime.partitioner import OwnPartitioner
from mrlab.engine.runtime.plan import MapTask
from mrlab.engine.runtime.segments import Segment
from mrlab.engine.runtime.step import GroupObserver
from mrlab.engine.runtime.values import Entry, GroupReader
from mrlab.engine.tracing.map_tap import MapTap
from mrlab.engine.tracing.reduce_tap import ReduceTap
from mrlab.engine.tracing.tap import Tap, yield_fields
from mrlab.errors import MapReduceError
from mrlab.formats.source import Source
from mrlab.formats.store import Pair
from mrlab.writables import sortable
from mrlab.writables.copying import snapshot
from mrlab.writables.fingerprint import fingerprint

_TRIED_ALONE = 25  # records of a task; each needs a new mapper, with its setup
_MOST_VALUES = 100_000  # of a group that is tried alone


class FocusTap(MapTap):
    """Traces the pairs of the wanted groups with their records, and tests the mapper for state."""

    def __init__(self, attempt: Attempt, task: MapTask, partitioner: OwnPartitioner) -> None:
        super().__init__(attempt, task, partitioner)
        assert task.tracing.focus is not None
        attempt.result.complete = False
        ordering = attempt.plan.ordering
        self._group_of: Any = sortable
        if attempt.plan.reducers and (ordering.sort_key or ordering.group_key):
            self._group_of = lambda key: ordering.groups([key])[0]
        self._wanted = set(map(self._group_of, task.tracing.focus.groups))
        self._least_records = task.tracing.focus.records
        self._matched = trace.Matched(self.task, 0, 0, 0)
        self._latest_call: int | None = None
        self._first: tuple[str, Pair] | None = None
        self._samples: dict[int, tuple[str, Pair, list[int]]] = {}  # by call

    def records(self, records: Iterator[Pair], source: Source) -> Iterator[Pair]:
        self._source = source
        if self._first is None and (head := list(islice(records, 1))):
            self._first = source.path, head[0]
            return chain(head, records)
        return records

    def _emitted(self, key: Any, value: Any) -> None:
        if self._group_of(key) not in self._wanted:
            return
        call = self._mapper.call
        new_record = call is not None and call != self._latest_call
        self._latest_call = call
        self._matched.pairs += 1
        self._matched.records += new_record
        self._matched.outside += call is None
        if self.affords() or (call is not None and self._matched.records <= self._least_records):
            if new_record and call is not None and self._source:
                self._note(call, self._source)
            self.events.append(trace.Emit(self.task, *yield_fields(self._mapper, key, value)))
            self.followed.setdefault(sortable(key), key)
        if call in self._samples:
            self._samples[call][2].append(fingerprint((key, value)))

    def _note(self, call: int, source: Source) -> None:
        record = self._mapper.key, self._mapper.value
        self._read(call, record, source)
        if len(self._samples) < _TRIED_ALONE:
            self._samples[call] = source.path, record, []

    def finish(self) -> None:
        super().finish()
        self.events.append(self._matched)
        dependent = self._dependent()
        if self._first and self._samples and not dependent:
            # State in a global is as the task left it. Its first record may set it otherwise.
            self._alone(*self._first)
            dependent = self._dependent()
        self.events += [trace.Dependent(self.task, call) for call in dependent]

    def _dependent(self) -> list[int]:
        """Return the calls whose record gives other pairs when a new mapper gets it alone."""
        samples = self._samples.items()
        return [
            call for call, (path, record, pairs) in samples if self._alone(path, record) != pairs
        ]

    def _alone(self, path: str, record: Pair) -> list[int] | None:
        pairs = _one_call(self.attempt, snapshot(record), path)
        if pairs is None:
            return None
        return [fingerprint(pair) for pair in pairs if self._group_of(pair[0]) in self._wanted]


class FocusedReduceTap(ReduceTap):
    """Also reports what the reducer emits under the wanted key, and tests it for state."""

    def __init__(self, attempt: Attempt, inbox: list[Segment]) -> None:
        super().__init__(attempt, inbox)
        assert attempt.tracing.focus is not None
        self._focus, self._found = attempt.tracing.focus, Tap(attempt, self.tap.budget)
        self._wanted = sortable(self._focus.output)
        self._inputs: dict[int, list[Entry]] = {}  # of followed calls
        self._results: dict[int | None, list[int]] = {}
        self._values_kept = 0
        self.step.watch(self._result)

    def begin(self, group_key: Any, reader: GroupReader) -> None:
        if self.tap.budget > 0:
            reader.listeners.append(partial(self._given, self.step.calls - 1))
        super().begin(group_key, reader)

    def _given(self, call: int, entry: Entry) -> None:
        order, key, values = entry
        self._values_kept += len(values)
        if self._values_kept > _MOST_VALUES:
            self._inputs.pop(call, None)
        else:
            self._inputs.setdefault(call, []).append((order, key, snapshot(values)))

    def _result(self, key: Any, value: Any) -> None:
        reducer, task = self.step, self.tap.task
        if sortable(key) != self._wanted or self._focus.call not in (None, (task, reducer.call)):
            return
        if reducer.call in self._inputs:
            self._results.setdefault(reducer.call, []).append(fingerprint(value))
        if self._found.affords():
            fields = (*yield_fields(reducer, key, value), reducer.key)
            self.tap.events.append(trace.Found(task, *fields))

    def finish(self) -> None:
        super().finish()
        for call, entries in self._inputs.items():
            if call in self._results and self._alone(entries) != self._results[call]:
                self.tap.events.append(trace.Dependent(self.tap.task, call))

    def _alone(self, entries: list[Entry]) -> list[int] | None:
        pairs = _one_call(self.tap.attempt, (None, iter(entries)))
        if pairs is None:
            return None
        return [fingerprint(value) for key, value in pairs if sortable(key) == self._wanted]


def _one_call(attempt: Attempt, given: Pair, path: str | None = None) -> list[Pair] | None:
    """Return what a new instance of the task's step emits from one record or group.

    If it fails, return None.
    """
    role = attempt.step.role
    ctx = Context(attempt.conf, attempt.plan.cache, attempt.id.number, {}, role)
    ctx.path = path
    step = limited_step(role, attempt.step.code, ctx, None)
    pairs: list[Pair] = []
    try:
        calls = step.records([given]) if role == "mapper" else step.groups([given], GroupObserver())
        emitted = (pair for call in calls for pair in step.function(*call))
        for batch in step.batches(emitted):
            if batch.method not in ("setup", "cleanup"):
                pairs += zip(batch.keys, batch.values, strict=True)
    except MapReduceError:
        return None
    return pairs
