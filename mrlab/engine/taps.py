"""Taps on the engine's streams, which write the trace. Once its budget is spent, a tap is gone.

A map task traces its first records. From then on it follows their keys, and so does the reduce
task that gets them.
"""

import linecache
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, compress
from typing import Any

from mrlab import trace
from mrlab.engine.attempt import Attempt
from mrlab.engine.group import Observer
from mrlab.engine.partition import Partitioner
from mrlab.engine.segments import Chunk, Segment
from mrlab.engine.step import Step
from mrlab.errors import RuleError
from mrlab.formats.source import Source
from mrlab.formats.store import Pair
from mrlab.messages import brief
from mrlab.writables import size_of, sortable, sortables, vint_size
from mrlab.writables.copying import snapshot

_FEW = 12  # values of a key, or pairs from a call, that a sample shows
_LARGE = 4096  # bytes; of a larger value, only the start is kept
_BYTES_PER_EVENT = 256  # a large pair costs the budget as much as several small ones
_SEARCHED = 200  # keys of a chunk per followed key, from which bisection beats looking at each
_LATER_EVENTS = 12  # allowed after the map, for each event in the budget


def kept(value: Any) -> Any:
    """A value as an event holds it: copied, for the job may change it, and of bounded size."""
    if type(value) in (int, float):
        return value
    try:
        size = size_of(value)
        return snapshot(value) if size <= _LARGE else trace.Clipped(brief(value), size)
    except (RuleError, TypeError):  # a custom format's record may be anything, even an open file
        return trace.Clipped(type(value).__name__, 0)


def yielded(step: Step, key: Any, value: Any) -> tuple[Any, ...]:
    """The fields of a `trace.Yield`."""
    frame, line, code = step.frame, None, ""
    if frame is not None:
        line = frame.f_lineno
        code = linecache.getline(frame.f_code.co_filename, line, frame.f_globals).strip()
    method = trace.SCRIPT if step.is_script else step.method
    return step.call, method, key, kept(value), size_of(key), size_of(value), line, code


class Tap:
    def __init__(self, attempt: Attempt, budget: int) -> None:
        self.attempt, self.task, self.events = attempt, attempt.id, attempt.result.events
        self.budget = budget

    def affords(self, events: int = 1) -> bool:
        if self.budget <= 0:
            self.attempt.result.complete = False
            return False
        self.budget -= events
        return True

    def some(self, values: list[Any], have: int = 0) -> list[Any]:
        """All of a key's values while the trace is complete, else the first few."""
        shown = values if self.attempt.result.complete else values[: max(0, _FEW - have)]
        return list(map(kept, shown))


class MapTap(Tap):
    def __init__(self, attempt: Attempt, mapper: Step, partitioner: Partitioner | None) -> None:
        super().__init__(attempt, attempt.tracing.budget)
        self.followed: dict[Any, Any] = {}  # keys, by their sortable form
        self.later = Tap(attempt, _LATER_EVENTS * self.budget)
        self.value_for_views: Callable[[Any], Any] = lambda value: value  # the reader sets it
        self._mapper, self._partitioner = mapper, partitioner
        mapper.watch(self._emitted)

    def records(self, records: Iterator[Pair], source: Source) -> Iterator[Pair]:
        return chain(self._traced(records, source), records)

    def _traced(self, records: Iterator[Pair], source: Source) -> Iterator[Pair]:
        for record in records:
            if not self.affords():
                self._mapper.unwatch(self._emitted)
                yield record
                return
            self._read(self._mapper.calls, record, source)
            yield record

    def _read(self, call: int, record: Pair, source: Source) -> None:
        start, end = source.span or (None, None)
        key, value = kept(record[0]), kept(self.value_for_views(record[1]))
        self.events.append(trace.Read(self.task, call, source.path, start, end, key, value))

    def _emitted(self, key: Any, value: Any) -> None:
        event = trace.Emit(self.task, *yielded(self._mapper, key, value))
        size = event.key_bytes + min(event.value_bytes, _LARGE)
        if not self.affords(1 + size // _BYTES_PER_EVENT):
            self._mapper.unwatch(self._emitted)
            return
        self.events.append(event)
        if self._partitioner:
            self.events.append(trace.Partition(self.task, key, *self._partitioner.explain(key)))
            self.followed.setdefault(sortable(key), key)

    def finish(self) -> None:
        """Called after the mapper's cleanup."""
        mapper = self._mapper
        value_bytes = mapper.emitted_bytes - mapper.key_bytes
        self.events.append(
            trace.MapOutput(self.task, mapper.emitted, mapper.key_bytes, value_bytes)
        )

    def sorted(self, chunk: Chunk, spill: int, partition: int) -> None:
        for key, run, order in self._followed_runs(chunk):
            if self.later.affords():
                place = spill, partition, order
                self.events.append(trace.Sort(self.task, key, self.some(run), len(run), *place))

    def sampled(self, chunks: Iterable[Chunk], sample: list[Any]) -> Iterator[Chunk]:
        """Note the followed pairs that go into a segment, for the reduce task that fetches it."""
        for chunk in chunks:
            for key, run, _ in self._followed_runs(chunk):
                _, values, count = (
                    sample.pop() if sample and _same(sample[-1][0], key) else (0, [], 0)
                )
                sample.append((key, values + self.some(run, len(values)), count + len(run)))
            yield chunk

    def _followed_runs(self, chunk: Chunk) -> Iterator[tuple[Any, list[Any], Any]]:
        if not self.followed:
            return iter(())
        own_order, orders = self.attempt.plan.ordering.sort_key, chunk.orders
        if not own_order and len(orders) > _SEARCHED * len(self.followed):
            spans = (range(bisect_left(orders, k), bisect_right(orders, k)) for k in self.followed)
            return ((chunk.keys[at], chunk.runs[at], orders[at]) for at in sorted(chain(*spans)))
        labels = sortables(chunk.keys) if own_order else orders
        runs = zip(*chunk.columns(), strict=True)
        return compress(runs, map(self.followed.__contains__, labels))


def _same(first: Any, second: Any) -> bool:
    return bool(sortable(first) == sortable(second))


class CallTap(Observer):
    """Traces the calls for followed groups, and what those calls, setup and cleanup emit."""

    def __init__(self, tap: Tap, step: Step, labels: Iterable[Any]) -> None:
        self.tap, self.step, self.followed = tap, step, set(labels)
        self.call: trace.Call | None = None
        self._shown = 0  # pairs from the current call
        self._listen(True)

    def new_call(self, *fields: Any) -> trace.Call:
        return trace.ReduceCall(self.tap.task, *fields)

    def new_yield(self, *fields: Any) -> trace.Yield:
        return trace.Output(self.tap.task, *fields)

    def wanted(self, labels: list[Any]) -> Iterable[int]:
        if self.followed.isdisjoint(labels):
            return ()
        return compress(range(len(labels)), map(self.followed.__contains__, labels))

    def begin(self, label: Any, key: Any) -> None:
        traced = label in self.followed and self.tap.affords()
        self.call = self.new_call(self.step.calls, key, label, [], 0) if traced else None
        self._listen(traced)
        if self.call:
            self.tap.events.append(self.call)

    def given(self, keys: list[Any], runs: list[list[Any]]) -> None:
        if not self.call:
            return
        self.call.count += sum(map(len, runs))
        for key, run in zip(keys, runs, strict=True):
            if not (shown := self.tap.some(run, len(self.call.pairs))):
                break
            self.call.pairs += [(key, value) for value in shown]

    def bulk(self, chunk: Chunk) -> None:
        self._listen(False)

    def traced(self, calls: Iterable[Pair]) -> Iterator[Pair]:
        """Pass the calls on, and listen again after the last, for cleanup."""

        def after() -> Iterator[Pair]:
            self._listen(True)
            yield from ()

        return chain(calls, after())

    def _listen(self, on: bool) -> None:
        if on or self._shown >= 0:
            self.step.unwatch(self._emitted)
        if on:
            self.step.watch(self._emitted)
        self._shown = 0 if on else -1

    def _emitted(self, key: Any, value: Any) -> None:
        enough = self.step.call is not None and self._shown >= _FEW
        if (enough and not self.tap.attempt.result.complete) or not self.tap.affords():
            self._listen(False)
            return
        self._shown += 1
        self.tap.events.append(self.new_yield(*yielded(self.step, kept(key), value)))


class CombineTap(CallTap):
    def __init__(self, tap: MapTap, step: Step, place: dict[str, Any]) -> None:
        keys = list(tap.followed.values()) if tap.later.budget > 0 else []
        super().__init__(tap.later, step, tap.attempt.plan.ordering.orders(keys))
        self._place = place

    def new_call(self, *fields: Any) -> trace.Call:
        return trace.CombineCall(self.tap.task, *fields, **self._place)

    def new_yield(self, *fields: Any) -> trace.Yield:
        return trace.Combined(self.tap.task, *fields, **self._place)


def shuffle_events(task: trace.TaskId, source: int, segment: Segment) -> Iterator[trace.Event]:
    yield trace.Shuffle(
        task, source, segment.records, segment.size, segment.data_bytes, segment.raw_bytes
    )
    for key, values, count in segment.sample:
        sizes = [_framed(key) + _framed(value) for value in values]
        yield trace.Fetch(task, key, values, count, source, sizes)


def _framed(value: Any) -> int:
    size = value.size if isinstance(value, trace.Clipped) else size_of(value)
    return vint_size(size) + size
