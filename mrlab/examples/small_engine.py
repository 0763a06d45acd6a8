"""This is the small engine that lesson 22 builds. It keeps everything in lists.

It runs a job whose steps are plain functions without `ctx`, and which names its number of reducers.
A split is a list of records, and a segment and a part are lists of pairs.

>>> job = mr.Job(mapper=mr.token_count_mapper, reducer=mr.sum_reducer, reducers=2)
>>> parts, counters = my_run_job([[(0, "the cat")], [(0, "the dog")]], job)
>>> parts
[[('the', 2)], [('cat', 1), ('dog', 1)]]
"""

import heapq
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import Any

import mrlab as mr

Pairs = list[tuple[Any, Any]]


def key_of_pair(pair: tuple[Any, Any]) -> Any:
    return pair[0]


def my_reduce(reducer: Any, sorted_pairs: Iterable[tuple[Any, Any]]) -> tuple[Pairs, int]:
    """Call a reducer or a combiner for each key. Return its pairs, and the number of calls."""
    output: Pairs = []
    calls = 0
    for key, neighbours in groupby(sorted_pairs, key=key_of_pair):
        values = [value for _, value in neighbours]
        output.extend(reducer(key, iter(values)))
        calls += 1
    return output, calls


def my_map(split: Pairs, job: Any, counters: Counter[str]) -> list[Pairs]:
    """Call the mapper for each record, and return a list of pairs for each reducer."""
    partitions: list[Pairs] = [[] for _ in range(job.reducers)]
    for record_key, record_value in split:
        counters["Map input records"] += 1
        for key, value in job.mapper(record_key, record_value):
            counters["Map output records"] += 1
            number = mr.hash_partitioner(key, value, job.reducers)
            partitions[number].append((key, value))
    return partitions


def my_spill(partition: Pairs, job: Any, counters: Counter[str]) -> Pairs:
    """Sort and combine the pairs that one map task has for one reducer."""
    segment = sorted(partition, key=key_of_pair)
    if job.combiner is not None:
        counters["Combine input records"] += len(segment)
        segment, _ = my_reduce(job.combiner, segment)
        counters["Combine output records"] += len(segment)
    return segment


def my_reduce_task(inbox: list[Pairs], job: Any, counters: Counter[str]) -> Pairs:
    merged = list(heapq.merge(*inbox, key=key_of_pair))
    part, calls = my_reduce(job.reducer, merged)
    counters["Reduce input records"] += len(merged)
    counters["Reduce input groups"] += calls
    counters["Reduce output records"] += len(part)
    return part


def my_run_job(splits: list[Pairs], job: Any) -> tuple[list[Pairs], Counter[str]]:
    """Run a job, and return its parts and its counters."""
    counters: Counter[str] = Counter()
    inboxes: list[list[Pairs]] = [[] for _ in range(job.reducers)]
    for split in splits:
        for number, partition in enumerate(my_map(split, job, counters)):
            inboxes[number].append(my_spill(partition, job, counters))
    parts = [my_reduce_task(inbox, job, counters) for inbox in inboxes]
    return parts, counters
