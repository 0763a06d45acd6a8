"""Mistakes that one run can prove are refused or prevented, and correct jobs never are."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
import pytest

import mrlab as mr
from mrlab.engine.checks import groups

NUMBERS = mr.records([("a", 1), ("a", 2), ("a", 3)])


def refused(message, job, source=NUMBERS, **options):
    with pytest.raises(mr.StepError, match=message) as caught:
        job.run(source, **options)
    return caught.value


@pytest.mark.parametrize(
    "use",
    [
        lambda values: (sum(values), len(list(values))),
        lambda values: (next(iter(values)), list(values)),
        lambda values: (max(values), ",".join(values)),
        len,
        lambda values: values[0],
        np.mean,
        np.array,
        reversed,
        lambda values: values.sort(),
        lambda values: values,
    ],
)
def test_values_are_a_stream(use):
    def reducer(key, values):
        yield key, use(values)

    refused(r"list\(values\)", mr.Job(reducer=reducer))


def test_next_and_then_a_loop_is_fine():
    def reducer(key, values):
        yield key, (next(values), [value for value in values])  # noqa: C416

    assert mr.Job(reducer=reducer).run(NUMBERS).output == [("a", (1, [2, 3]))]


@pytest.mark.parametrize("keep", [lambda values: values, lambda values: (v for v in values)])
def test_values_kept_for_later_are_not_silently_empty(keep):
    class Late(mr.Reducer):
        def reduce(self, key, values):
            self.values = keep(values)

        def cleanup(self):
            yield "sum", sum(self.values)

    refused(r"can no longer be read.*list\(values\)", mr.Job(reducer=Late))


def test_combiner_that_changes_the_shape():
    def combiner(key, values):
        values = list(values)
        yield key, (sum(values), len(values))

    error = refused(
        r"a sequence, \(6, 3\), but the mapper emits a number", mr.Job(combiner=combiner)
    )
    assert error.phase == "combine"


@pytest.mark.parametrize("trace", [True, False])
@pytest.mark.parametrize("text", ["A a", "a b c d e F"[::-1].swapcase()])
def test_combiner_that_changes_the_key(text, trace):
    def combiner(word, counts):
        yield word if word.islower() else word.lower(), sum(counts)

    job = mr.Job(mapper=mr.token_count_mapper, combiner=combiner)
    refused("key 'a' when it was given 'A'", job, mr.text(text), trace=trace)


def test_combiner_that_invents_a_key_in_cleanup():
    class Extra(mr.Reducer):
        def cleanup(self):
            yield "total", 0

    refused("'total', which it never received", mr.Job(combiner=Extra))


@pytest.mark.parametrize(
    "wrap",
    [lambda x: x, lambda x: (1, x), lambda x: {"k": [x]}, lambda x: defaultdict(lambda: 0, k=x)],
)
@pytest.mark.parametrize("reducers", [0, 1])
def test_value_changed_after_it_was_emitted(wrap, reducers):
    def mapper(offset, line):
        seen = []
        for word in line.split():
            seen.append(word)
            yield "k", wrap(seen)

    run = mr.Job(mapper=mapper, reducers=reducers).run(mr.text("x y"))
    assert [value for _, value in run.output] == [wrap(["x"]), wrap(["x", "y"])]


def test_array_and_object_changed_after_they_were_emitted():
    class Box:
        pass

    def mapper(offset, line):
        array, box = np.zeros(1), Box()
        for box.n in 1, 2:
            array += 1
            yield "k", (array, box)

    output = mr.Job(mapper=mapper).run(mr.text("x")).output
    assert [(array[0], box.n, type(box)) for _, (array, box) in output] == [
        (1, 1, Box),
        (2, 2, Box),
    ]


@pytest.mark.parametrize(
    ("key", "remedy"),
    [
        ([1], r"tuple\("),
        ({1}, "sorted"),
        ({"a": 1}, "tuple"),
        (("a", [1]), r"tuple\("),
        (np.ones(2), r"tuple\("),
        (1, "mixed types"),
    ],
)
def test_unusable_key_names_line_and_record(key, remedy):
    def mapper(offset, line):
        yield (key if line == "bad" else line), 1

    error = refused(remedy, mr.Job(mapper=mapper), mr.text("ok\n" * 3000 + "bad\nok\n"))
    assert (error.line, error.record) == (3001, (9000, "bad"))
    assert 'yield (key if line == "bad" else line), 1' in str(error)


@pytest.mark.parametrize("choice", [-1, 2, 0.5, None, "0"])
def test_partition_out_of_range(choice):
    error = refused("from 0 to 1", mr.Job(partitioner=lambda k, v, n: choice, reducers=2))
    assert (error.phase, error.line) == ("partition", 1)


EVENTS = mr.records([(("a", 1), 0), (("b", 2), 0), (("a", 3), 0)])


@pytest.mark.parametrize("in_memory", [1, 1000])
def test_grouping_that_disagrees_with_sorting(monkeypatch, in_memory):
    monkeypatch.setattr(groups, "_IN_MEMORY", in_memory)
    job = mr.Job(sort_key=lambda key: key[1], group_key=lambda key: key[0])
    refused(r"\('a', 1\) and \('a', 3\) .*reduced twice", job, EVENTS)


def test_partitioning_that_disagrees_with_grouping(tmp_path):
    job = mr.Job(group_key=lambda key: key[0], reducers=2)
    source = mr.records([(("a", 1), 0), (("a", 2), 0)])
    refused(
        "group 'a', but went to the partitions 0 and 1",
        job,
        source,
        splits=2,
        output=tmp_path / "o",
    )
    assert list(tmp_path.iterdir()) == []


def returns_pair(offset, line):
    return tuple(line.split())


def returns_words(offset, line):
    return line.split()


def yields_words(offset, line):
    yield from line.split()


def yields_three(offset, line):
    yield line, 1, 2


def yields_then_returns(offset, line):
    if not line:
        yield line, 0
    return line, 1


def yields_sometimes_a_word(offset, line):
    yield line[:2] if line else (line, 1)


@pytest.mark.parametrize(
    "mapper",
    [
        returns_pair,
        returns_words,
        yields_words,
        yields_three,
        yields_then_returns,
        yields_sometimes_a_word,
    ],
)
def test_not_a_pair(mapper):
    assert refused("yield", mr.Job(mapper=mapper), mr.text("NY CA")).line == 1


def test_returning_a_list_of_pairs_is_fine():
    job = mr.Job(mapper=lambda offset, line: [(word, 1) for word in line.split()])
    assert job.run(mr.text("NY CA")).output == [("CA", 1), ("NY", 1)]


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("reduse", "reduce"),
        ("Reduce", "reduce"),
        ("reducer", "reduce"),
        ("map", "reduce"),
        ("clean_up", "cleanup"),
        ("close", "cleanup"),
        ("setUp", "setup"),
    ],
)
def test_misspelt_method(name, meant):
    method = (lambda self, key, values: None) if meant == "reduce" else (lambda self: None)
    with pytest.raises(mr.JobError, match=f"'{name}'.*Did you mean '{meant}'"):
        mr.Job(reducer=type("Total", (mr.Reducer,), {name: method}))


def test_helper_methods_are_not_taken_for_slips():
    class Words(mr.Mapper):
        def clean(self, word):
            return word.lower()

        def map(self, offset, line):
            yield from ((self.clean(word), 1) for word in line.split())

    assert mr.Job(mapper=Words).run(mr.text("A")).output == [("a", 1)]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"reduser": mr.sum_reducer}, "Did you mean 'reducer'"),
        ({"mapper": mr.Mapper()}, "Pass the class"),
        ({"mapper": mr.Reducer}, "subclass of mr.Mapper"),
        ({"mapper": lambda line: []}, r"called with \(key, value\)"),
        ({"mapper": mr.identity_mapper(1, 2)}, "without calling it"),
        ({"partitioner": lambda key, n: 0}, r"\(key, value, reducers\)"),
        ({"partitioner": mr.TotalOrderPartitioner}, "Pass an instance"),
        ({"reducers": 1.5}, "whole number"),
        ({"cache": {"words": {"a", "b"}}}, "through conf"),
    ],
)
def test_a_job_of_the_wrong_form(keywords, message):
    with pytest.raises(mr.JobError, match=message):
        mr.Job(**keywords)


def test_in_mapper_combining_and_shared_globals_are_not_refused():
    stop_words, calls = {"the"}, []

    class Count(mr.Mapper):
        def __init__(self):
            self.counts = Counter()

        def map(self, offset, line):
            calls.append(line)
            self.counts.update(set(line.split()) - stop_words)

        def cleanup(self):
            yield from self.counts.items()

    run = mr.Job(mapper=Count, reducer=mr.sum_reducer).run(mr.text("the cat\n" * 4), splits=2)
    assert (run.output, len(calls)) == ([("cat", 4)], 4)


def test_two_phase_reduce_is_not_refused():
    spread = mr.Job(reducer=mr.sum_reducer, partitioner=lambda key, value, n: value % n, reducers=2)
    result = mr.Pipeline(spread, mr.Job(reducer=mr.sum_reducer)).run(NUMBERS)
    assert (result.runs[0].output, result.output) == ([("a", 2), ("a", 4)], [("a", 6)])


def test_seeded_sampling_repeats_on_a_retry_and_differs_by_task():
    def sample(key, value, ctx):
        yield ctx.task, ctx.random.random()

    job = mr.Job(mapper=sample)
    output = job.run(NUMBERS, splits=3).output
    assert output == job.run(NUMBERS, splits=3, schedule=mr.Schedule(retries=1)).output
    assert len({draw for _, draw in output}) == 3
    assert output != job.run(NUMBERS, splits=3, conf={"mrlab.seed": 1}).output


def test_a_combiner_may_keep_the_top_few_or_change_the_container():
    def single(key, number):
        yield key, [number]

    def top_two(key, lists):
        yield key, tuple(sorted(n for numbers in lists for n in numbers)[-2:])

    assert mr.Job(single, top_two, top_two).run(NUMBERS).output == [("a", (2, 3))]


@pytest.mark.parametrize("role", ["sort_key", "group_key"])
def test_stop_iteration_in_a_key_function_drops_nothing(role):
    job = mr.Job(**{role: lambda key: next(c for c in key if c.isdigit())})
    assert refused("StopIteration", job, mr.records([("a1", 1), ("b", 2), ("c3", 3)])).record == "b"


def test_sort_keys_without_an_order_and_fields_that_would_be_lost():
    @dataclass(frozen=True)
    class Key:
        name: str
        note: int = field(compare=False)

    refused("Sets have no order", mr.Job(sort_key=frozenset))
    refused("compare=False", mr.Job(), mr.records([(Key("a", 1), 1)]))


def test_values_of_none_keep_their_order_among_other_keys():
    pairs = [(None, 0), ("a", 0), *((None, n) for n in range(1, 40))]
    assert [n for key, n in mr.Job().run(mr.records(pairs)).output if key is None] == list(
        range(40)
    )


def test_decorators_hide_neither_slips_nor_helpers():
    def logged(method):
        return lambda self, key, value: method(self, key, value)

    class Words(mr.Mapper):
        def clean(self, word):
            return word.lower()

        @logged
        def map(self, offset, line):
            yield self.clean(line), 1

    assert mr.Job(Words).run(mr.text("A")).output == [("a", 1)]
    with pytest.raises(mr.JobError, match="Did you mean 'reduce'"):
        mr.Job(reducer=type("R", (mr.Reducer,), {"reducer": staticmethod(lambda key, values: ())}))
    with pytest.raises(mr.JobError, match="pass that as reducer="):
        mr.Job(type("Both", (Words,), {"reduce": lambda self, key, values: ()}))


def test_a_schedule_leaves_a_map_only_job_map_only():
    job = mr.Job(reducer=mr.sum_reducer, conf={"mapred.reduce.tasks": 0})
    assert len(job.run(NUMBERS, schedule=mr.Schedule(reducers=2)).output) == 3
    assert len(mr.Pipeline(job).run(NUMBERS, reducers=2).output) == 3
