"""What happens inside a task, in the order that a pair goes through it. Read `driver.py` first.

    A map task:     read, map, gather by key, partition, sort, combine, spill.
    A reduce task:  fetch, merge, group, reduce, write.

Most functions here take a stream and give a stream, so a task can handle more data than fits in
memory. Between the mapper and the reducer, the pairs of one key travel together as an *entry*:

    (sort key, key, list of values)

The sort key is the key itself, unless the job chooses another order. So the pairs ("the", 1) and
("the", 1) become the entry ("the", "the", [1, 1]). In a job that sorts words by their length, with
`sort_key=len`, that entry would be (3, "the", [1, 1]).

`job` holds the job's settings. An `attempt` is one try at running a task. It hands out the job's
functions, reads and writes the files, and keeps the counters. It also notes what happens, so that
the views can draw it: the calls that begin with `attempt.note_` do only that.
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
from mrlab.engine.runtime.values import Entry, Group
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

    # A buffer in memory gathers the pairs into one entry for each key, not yet sorted. It is handed
    # over whenever it is full, and once at the end. Emptying it to disk is called a spill.
    spills = []
    for buffer in attempt.gather_by_key(pairs):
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
        yield from mapper(key, value)  # this yields, one by one, all that the mapper yields


def spill(buffer: FullBuffer, job: Plan, attempt: MapAttempt) -> dict[int, Segment]:
    """Partition, sort and combine what is in the buffer, and write a segment for each reducer."""
    if job.partitioner is None:
        partitions = partition(buffer.entries, job.reducers)
    else:
        # A job may bring its own function that picks the reducer, called a partitioner. It can
        # look at the value too, so `gather_by_key` has called it already, for every pair.
        partitions = buffer.as_the_partitioner_chose()

    segments = {}
    for reducer_number in sorted(partitions):
        entries = sort(partitions[reducer_number])
        attempt.note_sorted(entries, reducer_number)
        passes = attempt.combiner_passes(reducer_number)  # none, if the job has no combiner
        combined = combine(entries, passes)
        segments[reducer_number] = attempt.write_map_output(combined, reducer_number)
    return segments


def partition(entries: list[Entry], reducers: int) -> dict[int, list[Entry]]:
    """Pick the reducer for each key: it is the key's hash, modulo the number of reducers.

    Unlike Python's `hash`, this hash is the same in every process and on every machine. So all map
    tasks send their pairs of one key to the same reducer, and they need not talk to each other.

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

    You can skip this function on a first reading. A combiner is optional: it is a reducer that runs
    early, in the map task. With one that adds, ("the", "the", [1, 1]) becomes ("the", "the", [2]).

    There is usually one pass. A cluster may make more or none, so `mr.check` tries that too.
    """
    for one_pass in passes:
        groups = group(entries, sort_key_of)
        pairs = call_reducer(one_pass.combiner, one_pass.keys_and_values(groups))
        entries = one_pass.as_entries(pairs)
    return entries


def merge_spills(spills: list[dict[int, Segment]], attempt: MapAttempt) -> dict[int, Segment]:
    """Make one segment for each reducer out of its segments in all the spills."""
    if len(spills) == 1:  # a small task makes only one
        return spills[0]

    by_reducer = defaultdict(list)
    for one_spill in spills:
        for reducer_number, segment in one_spill.items():
            by_reducer[reducer_number].append(segment)

    output = {}
    for reducer_number, segments in sorted(by_reducer.items()):
        passes = attempt.combiner_passes(reducer_number)  # after many spills, it runs once more
        if passes or attempt.compresses_output:
            entries = combine(merge_segments(segments, attempt), passes)
            output[reducer_number] = attempt.write_map_output(entries, reducer_number)
        else:
            # Merging now would save no bytes, so the sorted files travel side by side, counted as
            # one segment. The reduce task unpacks them, and merges them with all the others.
            output[reducer_number] = bundle(segments)
    return output


# The reduce task


def reduce_task(inbox: list[Segment], job: Plan, attempt: ReduceAttempt) -> Part:
    """Turn the segments that the shuffle gave to this reducer into one part of the output."""
    segments = attempt.fetch(inbox)  # on a cluster, they come over the network
    while len(segments) > MERGE_WIDTH:
        segments = merge_into_fewer(segments, attempt)
    entries = merge_segments(segments, attempt)
    groups = group(entries, job.ordering.group_key_of)

    # Of each group, the reducer gets the first entry's key, and one stream over the values of all
    # its entries. They are read from disk as it asks for them, so it can read them only once.
    pairs = call_reducer(attempt.reducer, attempt.keys_and_values(groups))
    return attempt.write_part(pairs)


def merge_into_fewer(segments: list[Segment], attempt: Attempt) -> list[Segment]:
    """Merge the segments in batches, since each open segment takes some memory."""
    fewer = []
    for start in range(0, len(segments), MERGE_WIDTH):
        batch = segments[start : start + MERGE_WIDTH]
        fewer.append(attempt.write_segment(merge_segments(batch, attempt)))
    return fewer


def merge_segments(segments: list[Segment], attempt: Attempt) -> Iterable[Entry]:
    """Read these segments as one sorted stream."""
    streams = [attempt.read_segment(segment) for segment in segments]
    return attempt.note_errors(merge(streams))


def merge(streams: list[Iterator[Entry]]) -> Iterable[Entry]:
    """Merge sorted streams into one, by always taking the smallest of their next entries.

    This is why map tasks sort: the entries of one key, from all map tasks, become neighbours.

    >>> from_map_0 = [("cat", "cat", [1]), ("the", "the", [2])]
    >>> from_map_1 = [("dog", "dog", [1]), ("the", "the", [1])]
    >>> list(merge([from_map_0, from_map_1]))
    [('cat', 'cat', [1]), ('dog', 'dog', [1]), ('the', 'the', [2]), ('the', 'the', [1])]
    """
    if len(streams) == 1:
        return streams[0]
    return heapq.merge(*streams, key=sort_key_of)


def group(entries: Iterable[Entry], group_key_of: Callable[[Entry], Any]) -> Iterator[Group]:
    """Put neighbouring entries that have the same group key together, for one reducer call.

    The group key is the sort key, unless the job chooses another. In a word count, the key, the
    sort key and the group key are all the word.

    >>> entries = [("cat", "cat", [1]), ("the", "the", [2]), ("the", "the", [1])]
    >>> for word, neighbours in group(entries, sort_key_of):
    ...     print(word, list(neighbours))
    cat [('cat', 'cat', [1])]
    the [('the', 'the', [2]), ('the', 'the', [1])]
    """
    return groupby(entries, group_key_of)


def call_reducer(reducer: StepFunction, keys_and_values: Iterable[Pair]) -> Iterator[Pair]:
    """Call the reducer once for each key and its values, and pass on every pair that it yields.

    >>> def total(word, counts):
    ...     yield word, sum(counts)
    >>> list(call_reducer(total, [("cat", [1]), ("the", [2, 1])]))
    [('cat', 1), ('the', 3)]
    """
    for key, values in keys_and_values:
        yield from reducer(key, values)
