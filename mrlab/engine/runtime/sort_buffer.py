"""The sort buffer holds map output in memory, by key, until it must be spilled."""

from collections import Counter, defaultdict, deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import repeat
from operator import add, mul
from typing import Any

from mrlab.engine.accounting.buffer_space import BufferSpace
from mrlab.engine.runtime.garbage import no_collections
from mrlab.engine.runtime.partitioner import OwnPartitioner
from mrlab.engine.runtime.plan import Plan
from mrlab.engine.runtime.step import Batch
from mrlab.engine.runtime.values import Entry
from mrlab.writables import measure, sizes, sortables


@dataclass
class FullBuffer:
    """What one spill is made from: an entry for each key, in the order that the keys arrived."""

    entries: list[Entry]
    choices: list[int]  # for each entry, the reducer that the job's own partitioner chose
    records: int
    data: int  # the bytes of the keys and values
    lengths: int  # the bytes that say how long each is

    def as_the_partitioner_chose(self) -> dict[int, list[Entry]]:
        if not self.choices:
            return {0: self.entries}
        partitions: defaultdict[int, list[Entry]] = defaultdict(list)
        _append_each(partitions, self.choices, self.entries)
        return partitions


class SortBuffer:
    """Gathers pairs by key as they arrive, so that each key is hashed and sorted only once."""

    def __init__(self, plan: Plan, partitioner: OwnPartitioner) -> None:
        self._space = BufferSpace(plan.conf)
        self._plan, self._partitioner = plan, partitioner
        # The job's own partitioner may send one key to several reducers.
        self._by_choice = plan.partitioner is not None and plan.reducers > 1
        self._most_records = plan.schedule.spill_every or 2**62
        self._clear()

    def _clear(self) -> None:
        self._lists: defaultdict[Any, list[Any]] = defaultdict(list)
        self._keys: dict[Any, Any] = {}  # for a list that is filed under a stand-in, its key
        # While every value is the same, counting the keys costs half as much as storing it.
        self._tally: Counter[Any] = Counter()
        self._tallied: Any = None
        self._records = self._data = self._lengths = 0

    def fill(self, batches: Iterable[Batch]) -> Generator[FullBuffer, None, None]:
        """Take in map output, and yield the buffer's content whenever Hadoop would spill it."""
        for batch in batches:
            count, choices = len(batch.keys), self._partitioner.take()
            if self._space.holds(count, batch.size) and self._records + count <= self._most_records:
                self._space.add(count, batch.size)
                self._hold(batch, choices)
            else:
                yield from self._one_by_one(batch, choices)
        if self._records:
            yield from self._hand_over()

    def _one_by_one(self, batch: Batch, choices: list[int]) -> Iterator[FullBuffer]:
        """Find the very pair at which the buffer is full."""

        def hold(start: int, stop: int) -> None:
            keys, values = batch.keys[start:stop], batch.values[start:stop]
            size, lengths = map(add, measure(keys), measure(values))
            self._hold(Batch(keys, values, size, lengths, "", batch.constant), choices[start:stop])

        start = 0
        each = zip(sizes(batch.keys), sizes(batch.values), strict=True)
        for index, (key_size, value_size) in enumerate(each):
            waiting = self._records + index - start
            if waiting and (self._space.full or waiting >= self._most_records):
                if index > start:
                    hold(start, index)
                start = index
                yield from self._hand_over()
                self._space.restart()
            self._space.add_record(key_size, key_size + value_size)
        hold(start, len(batch.keys))

    def _hold(self, batch: Batch, choices: list[int]) -> None:
        labels, values = self._labels(batch.keys), batch.values
        if self._by_choice:
            labels = list(zip(choices, labels, strict=True))
        if self._tally and not (batch.constant and values[0] == self._tallied):
            self._store_tally()
        if batch.constant:
            self._tally.update(labels)
            self._tallied = values[0]
        else:
            _append_each(self._lists, labels, values)
        self._records += len(values)
        self._data += batch.size
        self._lengths += batch.lengths

    def _labels(self, keys: list[Any]) -> list[Any]:
        """Return what to file these keys under. A dict would take 0.0 and -0.0 for one key."""
        example = next((key for key in keys if key is not None), "")
        labels = keys if type(example) in (str, int) else sortables(keys)
        if labels is not keys:
            labels = [None if k is None else label for k, label in zip(keys, labels, strict=True)]
            self._keys.update(zip(labels, keys, strict=True))
        return labels

    def _store_tally(self) -> None:
        values = map(mul, repeat([self._tallied]), self._tally.values())
        deque(map(list.extend, map(self._lists.__getitem__, self._tally), values), maxlen=0)
        self._tally.clear()

    def _hand_over(self) -> Iterator[FullBuffer]:
        """Yield the content once, to be spilled, and then free it."""
        keys, lists = self._take_lists()
        choices = []
        if self._by_choice:
            choices, keys = [label[0] for label in keys], [label[1] for label in keys]
        if self._keys:
            keys = [self._keys.get(label, label) for label in keys]
        totals = self._records, self._data, self._lengths
        self._clear()  # first, so that the entries can take its memory
        orders = self._plan.ordering.orders(keys)
        with nullcontext() if self._plan.combiner else no_collections():
            buffer = FullBuffer(list(zip(orders, keys, lists, strict=True)), choices, *totals)
            del orders, keys, lists
            yield buffer
            buffer.entries.clear()

    def _take_lists(self) -> tuple[list[Any], list[list[Any]]]:
        """Return the labels, and each one's list of values."""
        for label in self._lists.keys() & self._tally.keys():
            self._lists[label] += [self._tallied] * self._tally.pop(label)
        # Keys with equal counts share one list, which nothing ever changes.
        shared = {count: [self._tallied] * count for count in set(self._tally.values())}
        tallied = map(shared.__getitem__, self._tally.values())
        return [*self._lists, *self._tally], [*self._lists.values(), *tallied]


def _append_each(lists: defaultdict[Any, list[Any]], labels: list[Any], items: list[Any]) -> None:
    """Do `lists[label].append(item)` for each item, with the loop in C."""
    deque(map(list.append, map(lists.__getitem__, labels), items), maxlen=0)
