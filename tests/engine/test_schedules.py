"""Any schedule of a lawful job gives the plain-Python answer."""

import contextlib
from collections import Counter, defaultdict
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mrlab as mr
from mrlab.engine import tasks
from mrlab.engine.runtime import segments

schedules = st.builds(
    mr.Schedule,
    splits=st.none() | st.integers(1, 6) | st.lists(st.integers(1, 3), min_size=1, max_size=3),
    reducers=st.integers(1, 4),
    combiner_passes=st.integers(0, 3) | st.lists(st.integers(0, 2), min_size=1, max_size=3),
    spill_every=st.none() | st.integers(1, 5),
    value_order=st.sampled_from(["input", "reversed", "shuffled"]),
    retries=st.integers(0, 1),
    seed=st.integers(0, 5),
)
pairs = st.lists(
    st.tuples(st.sampled_from(["a", "b", "é", "", "dd"]), st.integers(-9, 9)), max_size=30
)
block_sizes = st.sampled_from([1, 2, 5, 20_000])


def run(job, source, schedule, block=20_000):
    """Tiny blocks and a tiny fan-in take small input down the paths of large input."""
    with (
        mock.patch.object(segments, "_BLOCK_PAIRS", block),
        mock.patch.object(tasks, "MERGE_WIDTH", max(2, block)),
    ):
        return job.run(source, schedule=schedule)


def grouped(pairs):
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


@given(st.text("ab \n", max_size=80), schedules, block_sizes, st.booleans())
def test_word_count(text, schedule, block, compress):
    job = mr.Job(
        mr.token_count_mapper,
        mr.sum_reducer,
        mr.sum_reducer,
        conf={"mapred.compress.map.output": compress},
    )
    result = run(job, mr.text(text), schedule, block)
    assert sorted(result.output) == sorted(Counter(text.split()).items())
    assert result.counters["Map output records"] == len(text.split())
    assert all(list(part) == sorted(part) for part in result.parts)


@given(pairs, schedules, block_sizes)
def test_mean_with_a_combiner(pairs, schedule, block):
    def with_count(key, number):
        yield key, (number, 1)

    def add(key, parts):
        yield key, tuple(map(sum, zip(*parts, strict=True)))

    def mean(key, parts):
        for _, (total, count) in add(key, parts):
            yield key, total / count

    result = run(
        mr.Job(mapper=with_count, combiner=add, reducer=mean), mr.records(pairs), schedule, block
    )
    assert sorted(result.output) == sorted((k, sum(v) / len(v)) for k, v in grouped(pairs).items())


@given(pairs, schedules, block_sizes, st.booleans())
def test_secondary_sort(pairs, schedule, block, total_order):
    def into_key(name, number):
        yield (name, number), number

    def listed(key, numbers, ctx):
        yield key[0], [(ctx.key[1], number) for number in numbers]

    def by_name(key, value, reducers):
        return mr.hash_partitioner(key[0], value, reducers)

    job = mr.Job(
        mapper=into_key,
        reducer=listed,
        sort_key=lambda key: (key[0], mr.descending(key[1])),
        group_key=lambda key: key[0],
        partitioner=mr.TotalOrderPartitioner() if total_order else by_name,
    )
    output = list(run(job, mr.records(pairs), schedule, block).output)
    expected = {k: [(n, n) for n in sorted(v, reverse=True)] for k, v in grouped(pairs).items()}
    assert (output if total_order else sorted(output)) == sorted(expected.items())


@given(pairs, schedules, block_sizes)
def test_values_come_in_input_order_by_default(pairs, schedule, block):
    def listed(key, values):
        yield key, list(values)

    result = run(
        mr.Job(reducer=listed), mr.records(pairs), schedule.replace(value_order="input"), block
    )
    assert dict(result.output) == grouped(pairs)


@given(pairs, schedules, block_sizes)
def test_shuffle_bytes_follow_from_the_pairs(pairs, schedule, block):
    result = run(mr.Job(), mr.records(pairs), schedule, block)
    data = sum(1 + len(key.encode()) + 4 for key, _ in pairs)
    assert result.counters["Map output bytes"] == data
    trailers = 6 * len(result.splits) * schedule.reducers
    assert result.counters["Reduce shuffle bytes"] == data + 2 * len(pairs) + trailers
    assert result.trace.complete
    assert sum(len(fetch.values) for fetch in result.trace.of(mr.trace.Fetch)) == len(pairs)


@given(pairs, schedules, block_sizes)
def test_a_reducer_may_leave_values_unread(pairs, schedule, block):
    def once(key, values):
        next(values)
        yield key, None

    result = run(mr.Job(reducer=once), mr.records(pairs), schedule, block)
    assert sorted(key for key, _ in result.output) == sorted(grouped(pairs))
    hot = {event.key: event.count for event in result.trace.of(mr.trace.HotKey)}
    assert hot == Counter(key for key, _ in pairs)


@given(
    st.lists(
        st.tuples(st.sampled_from([0, 1, True, 1.0, None]), st.sampled_from([3, 2500])), max_size=5
    )
)
def test_long_stretches_of_one_value_keep_their_order_and_types(stretches):
    """The sort buffer counts such values rather than storing them."""
    emitted = [("ab"[n % 2], value) for value, length in stretches for n in range(length)]

    def mapper(offset, line):
        for key, value in emitted:  # noqa: UP028
            yield key, value

    output = mr.Job(mapper).run(mr.text("x"), trace=False).output
    assert repr(list(output)) == repr(sorted(emitted, key=lambda pair: pair[0]))


@pytest.mark.parametrize("keys", [range(100), [*range(50), *range(49, 99)], range(100, 0, -1)])
def test_sorted_input_needs_no_merge_and_gives_the_same_groups(keys, monkeypatch):
    monkeypatch.setattr(segments, "_BLOCK_PAIRS", 5)
    job = mr.Job(reducer=lambda key, values: [(key, list(values))])
    pairs = mr.records([(key, n) for n, key in enumerate(keys)])
    expected = [(key, [n for n, k in enumerate(keys) if k == key]) for key in sorted(set(keys))]
    assert job.run(pairs, splits=2).output == expected


def test_reducer_that_swallows_an_error_of_the_group_key_still_fails():
    def first_values(key, values):
        with contextlib.suppress(Exception):
            yield key[0], list(values)

    job = mr.Job(reducer=first_values, group_key=lambda key: key[0] if key[1] < 3 else 1 / 0)
    with pytest.raises(mr.StepError, match="ZeroDivisionError"):
        job.run(mr.records([(("a", n), n) for n in range(5)]), trace=False)
