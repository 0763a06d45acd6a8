"""What happens inside a task, in the order that a pair goes through it. Read `driver.py` first.

    A map task:     read, map, partition, sort, combine, spill, merge.
    A reduce task:  fetch, merge, group, reduce, write.

Most functions here take a stream and give a stream, so a task can handle more data than fits in
memory. From the sort buffer to the reducer, the pairs of one key travel together as an *entry*:

    (sort key, key, list of values)

So the pairs ("the", 1) and ("the", 1) become the entry ("the", "the", [1, 1]). The sort key is
what entries are sorted by. It is the key itself, unless the job has a `sort_key` function.

`job` holds the job's settings. An `attempt` is one try at running a task. It hands out the job's
functions, reads and writes the files, and keeps the counters and the trace.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from mrlab.engine.attempts.combiner_pass import CombinerPass
from mrlab.engine.attempts.map_attempt import MapAttempt
from mrlab.engine.attempts.reduce_attempt import ReduceAttempt
from mrlab.engine.runtime.attempt import Attempt
from mrlab.engine.runtime.plan import Plan
from mrlab.engine.runtime.segments import Segment, bundle
from mrlab.engine.runtime.sort_buffer import FullBuffer
from mrlab.engine.runtime.values import Entry, Group, Values
from mrlab.formats.splits import Split
from mrlab.formats.store import Pair, Part
from mrlab.writables.hashing import positive_hash

StepFunction = Callable[[Any, Any], Iterable[Pair]]  # a mapper, a combiner or a reducer

sort_key_of = itemgetter(0)  # takes an entry, and returns its sort key
MERGE_WIDTH = 100  # the most segments that a reduce task merges at once


# The map task


def map_task(split: Split, job: Plan, attempt: MapAttempt) -> dict[int, Segment]:
    """Turn one split into a sorted segment for each reducer, by the reducer's number."""
    records = attempt.read(split)
    pairs = call_mapper(attempt.mapper, records)

    # The pairs gather in memory, in the sort buffer. Whenever it is full, and once at the end,
    # it is emptied to disk. That is called a spill, and a small task makes only one.
    spills = []
    for buffer in attempt.fill_sort_buffer(pairs):
        spills.append(spill(buffer, job, attempt))
    return merge_spills(spills, attempt)


def map_only_task(split: Split, job: Plan, attempt: MapAttempt) -> Part:
    """Run a map task of a job that has no reducers. Its pairs are the output, unsorted."""
    records = attempt.read(split)
    pairs = call_mapper(attempt.mapper, records)
    return attempt.write_part(pairs)


def call_mapper(mapper: StepFunction, records: Iterable[Pair]) -> Iterator[Pair]:
    """Call the mapper once for each record, and pass on every pair that it yields.

    >>> def words(offset, line):
    ...     for word in line.split():
    ...         yield word, 1
    >>> list(call_mapper(words, [(0, "the cat"), (8, "the")]))
    [('the', 1), ('cat', 1), ('the', 1)]
    """
    for key, value in records:
        yield from mapper(key, value)


def spill(buffer: FullBuffer, job: Plan, attempt: MapAttempt) -> dict[int, Segment]:
    """Partition, sort and combine what is in the buffer, and write a segment for each reducer."""
    if job.partitioner is None:
        partitions = partition(buffer.entries, job.reducers)
    else:
        # A job's own partitioner may look at the value too, so it was asked for every pair, as
        # the pair went into the buffer.
        partitions = buffer.as_the_partitioner_chose()

    segments = {}
    for reducer_number in sorted(partitions):
        entries = sort(partitions[reducer_number])
        attempt.trace_sorted(entries, reducer_number)
        combined = combine(entries, attempt.combiner_passes(reducer_number))
        segments[reducer_number] = attempt.write_map_output(combined, reducer_number)
    return segments


def partition(entries: list[Entry], reducers: int) -> dict[int, list[Entry]]:
    """Pick the reducer for each key: it is the key's hash, modulo the number of reducers.

    A key has the same hash in every task and on every machine. So all map tasks send their pairs
    of that key to the same reducer, and they need not talk to each other.

    >>> positive_hash("cat"), positive_hash("the")
    (128053, 144592)
    >>> dict(partition([("the", "the", [1, 1]), ("cat", "cat", [1])], reducers=2))
    {0: [('the', 'the', [1, 1])], 1: [('cat', 'cat', [1])]}
    """
    if reducers == 1:
        return {0: entries}
    partitions = defaultdict(list)
    for entry in entries:
        _, key, _ = entry
        reducer_number = positive_hash(key) % reducers
        partitions[reducer_number].append(entry)
    return partitions


def sort(entries: list[Entry]) -> list[Entry]:
    """Sort the entries of one partition, so that later phases can merge them.

    >>> sort([("dog", "dog", [1]), ("cat", "cat", [1])])
    [('cat', 'cat', [1]), ('dog', 'dog', [1])]
    """
    return sorted(entries, key=sort_key_of)


def combine(entries: Iterable[Entry], passes: list[CombinerPass]) -> Iterable[Entry]:
    """Run the combiner over sorted entries, so that fewer pairs have to cross the network.

    A combiner is a reducer that runs in the map task, so it uses `group` and `call_reducer` from
    below. With one that adds, ("the", "the", [1, 1]) becomes ("the", "the", [2]).

    There is usually one pass, and none if the job has no combiner. Hadoop may make any number.
    """
    for one_pass in passes:
        groups = one_pass.watch(group(entries, sort_key_of))
        pairs = call_reducer(one_pass.combiner, groups)
        entries = one_pass.as_entries(pairs)
    return entries


def merge_spills(spills: list[dict[int, Segment]], attempt: MapAttempt) -> dict[int, Segment]:
    """Make one segment for each reducer out of its segments in all the spills."""
    if len(spills) == 1:
        return spills[0]

    by_reducer = defaultdict(list)
    for one_spill in spills:
        for reducer_number, segment in one_spill.items():
            by_reducer[reducer_number].append(segment)

    output = {}
    for reducer_number, segments in sorted(by_reducer.items()):
        passes = attempt.combiner_passes(reducer_number)  # after many spills, it runs once more
        if passes or attempt.compresses:
            entries = combine(merge_segments(segments, attempt), passes)
            output[reducer_number] = attempt.write_map_output(entries, reducer_number)
        else:
            # Merging now would save no bytes, so it is left to the reduce task.
            output[reducer_number] = bundle(segments)
    return output


# The reduce task


def reduce_task(inbox: list[Segment], job: Plan, attempt: ReduceAttempt) -> Part:
    """Turn the segments that the shuffle gave to this reducer into one part of the output."""
    segments = attempt.fetch(inbox)
    while len(segments) > MERGE_WIDTH:
        segments = merge_into_fewer(segments, attempt)
    entries = merge_segments(segments, attempt)
    groups = attempt.watch(group(entries, job.ordering.group_key_of))
    pairs = call_reducer(attempt.reducer, groups)
    return attempt.write_part(pairs)


def merge_into_fewer(segments: list[Segment], attempt: Attempt) -> list[Segment]:
    """Merge the segments in batches, since each open segment takes some memory."""
    fewer = []
    for start in range(0, len(segments), MERGE_WIDTH):
        batch = segments[start : start + MERGE_WIDTH]
        fewer.append(attempt.write_segment(merge_segments(batch, attempt)))
    return fewer


def merge_segments(segments: list[Segment], attempt: Attempt) -> Iterator[Entry]:
    """Read these segments as one sorted stream."""
    streams = [attempt.read_segment(segment) for segment in segments]
    return attempt.explain_sort_errors(merge(streams))


def merge(streams: list[Iterator[Entry]]) -> Iterable[Entry]:
    """Merge sorted streams into one, by always taking the smallest of their next entries.

    This is why map tasks sort: the entries of one key, from all map tasks, become neighbours.

    >>> from_map_0 = [("cat", "cat", [1]), ("the", "the", [2])]
    >>> from_map_1 = [("dog", "dog", [1]), ("the", "the", [1])]
    >>> list(merge([from_map_0, from_map_1]))
    [('cat', 'cat', [1]), ('dog', 'dog', [1]), ('the', 'the', [2]), ('the', 'the', [1])]
    """
    return heapq.merge(*streams, key=sort_key_of)


def group(entries: Iterable[Entry], group_key_of: Callable[[Entry], Any]) -> Iterator[Group]:
    """Join neighbouring entries that have the same group key into one (key, values) group.

    The group key is the sort key, unless the job has a `group_key` function. `Values` is a stream
    over the entries' lists, which is why a reducer can read its values only once.

    >>> entries = [("cat", "cat", [1]), ("the", "the", [2]), ("the", "the", [1])]
    >>> for key, values in group(entries, sort_key_of):
    ...     print(key, list(values))
    cat [1]
    the [2, 1]
    """
    for group_key, neighbours in groupby(entries, group_key_of):
        values = Values(group_key, neighbours)
        yield values.key, values


def call_reducer(reducer: StepFunction, groups: Iterable[Group]) -> Iterator[Pair]:
    """Call the reducer once for each group, and pass on every pair that it yields.

    >>> def total(word, counts):
    ...     yield word, sum(counts)
    >>> list(call_reducer(total, [("cat", [1]), ("the", [2, 1])]))
    [('cat', 1), ('the', 3)]
    """
    for key, values in groups:
        yield from reducer(key, values)
