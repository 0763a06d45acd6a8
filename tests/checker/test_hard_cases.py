"""Jobs on which a checker could easily say the wrong thing."""

import functools
import itertools
import statistics

import numpy as np
import pytest

import mrlab as mr
from mrlab.testing import MapDriver
from tests.checker.test_rounding import step
from tests.checker.wrong_jobs import COUNT, keyed, mean

pytestmark = pytest.mark.usefixtures("shared_interpreters")

CITIES = mr.text("city,t\noslo,3\nlima,4\noslo,5\nrome,1\nlima,2\n")


def cell(source):
    """The variables of a notebook after this cell has run."""
    variables = {"__name__": "__main__", "mr": mr, "functools": functools}
    exec(source, variables)
    return variables


def kinds(report):
    return [finding.kind for finding in report.findings]


def test_a_cached_helper_is_sent_to_other_interpreters():
    job = cell("""
@functools.cache
def stem(word): return stem(word[:-1]) if word.endswith("s") else word
def words(offset, line):
    for word in line.split(): yield stem(word), 1
job = mr.Job(words, mr.sum_reducer)
""")["job"]
    report = mr.check(job, mr.text("cats cat\ndogs\n"))
    assert report.ok and "hash seeds" in repr(report)


@pytest.mark.parametrize(
    ("start", "test", "assignment"),
    [("True", "seen", "False"), ("None", "seen is None", "line"), ("None", "seen is None", "[1]")],
)
def test_a_flag_that_an_earlier_run_has_set_is_still_found(start, test, assignment, capsys):
    notebook = cell(f"""
seen = {start}
def cities(offset, line):
    global seen
    if {test}: seen = {assignment}
    else: yield line.split(",")[0], 1
job = mr.Job(cities, mr.sum_reducer)
""")
    job = notebook["job"]
    job.run(CITIES)
    left = notebook["seen"]
    report = mr.check(job, CITIES)
    assert kinds(report) == ["shared variable"] and notebook["seen"] is left
    exec(report.findings[0].code, notebook)
    first, second = capsys.readouterr().out.splitlines()[-2:]
    assert first != second


def test_a_table_loaded_on_first_use_is_no_fault_after_a_run_either():
    job = cell("""
table = None
def cities(offset, line):
    global table
    if table is None: table = {"oslo": "Norway"}
    yield table.get(line.split(",")[0], "?"), 1
job = mr.Job(cities, mr.sum_reducer)
""")["job"]
    job.run(CITIES)
    assert mr.check(job, CITIES).ok


def test_the_code_for_a_side_effect_shows_the_variable(capsys):
    notebook = cell("""
log = []
def cities(offset, line):
    log.append(line)
    yield line, 1
job = mr.Job(cities, mr.sum_reducer)
""")
    exec(mr.check(notebook["job"], CITIES).findings[0].code, notebook)
    first, second = capsys.readouterr().out.splitlines()[-2:]
    assert first != second


def test_state_in_a_partial_is_named_and_left_alone():
    def numbered(seen, key, values):
        seen.append(key)
        yield key, len(seen)

    seen = []
    report = mr.check(mr.Job(mr.token_count_mapper, functools.partial(numbered, seen)), CITIES)
    assert kinds(report) == ["shared variable"] and seen == []


@pytest.mark.parametrize(
    ("result", "values"),
    [
        (lambda v: f"total {sum(v)}", [0.1, 0.2, 0.3]),
        (lambda v: round(sum(v) / len(v), 2), [3.85, 35.35, 23.8, 2.1]),
        (sum, [40004.0, 609.9, -40613.9]),
        (sum, [np.array([x / 7], dtype="f4") for x in (29, 30, 119)]),
    ],
)
def test_the_rounding_of_floats_is_no_fault(result, values):
    def reducer(key, values):
        yield key, result(list(values))

    assert mr.check(mr.Job(reducer=reducer), keyed("a", *values)).ok


@pytest.mark.parametrize("values", [(0.1, 0.2), (16.27, 16.29), (1.1e-8, 3.3e-8), (100, 101)])
def test_close_numbers_do_not_hide_a_reliance_on_order(values):
    def last(key, values):
        yield key, list(values)[-1]

    assert kinds(mr.check(mr.Job(reducer=last), keyed("a", *values))) == ["value order"]


def test_a_threshold_that_the_sample_never_reaches_is_tried_on_everything():
    def frequent(key, counts):
        if (total := sum(counts)) >= 80:
            yield key, total

    job = mr.Job(mr.token_count_mapper, frequent, combiner=frequent)
    assert kinds(mr.check(job, mr.text("a\n" * 100), budget=20)) == ["combiner drops pairs"]


def test_the_sample_is_smaller_if_each_record_makes_many_pairs():
    def pairs(offset, line):
        for pair in itertools.permutations(line.split(), 2):
            yield pair, 1

    report = mr.check(mr.Job(pairs, mr.sum_reducer), mr.text("a b c d e f\n" * 400), budget=400)
    assert report.ok and "sample of 200 records" in repr(report)


def test_only_two_means_are_called_a_mean_of_means():
    def largest(key, values):
        yield key, max(values)

    def median(key, values):
        yield key, statistics.median(values)

    for job in mr.Job(reducer=largest, combiner=mean), mr.Job(reducer=median, combiner=median):
        assert kinds(mr.check(job, keyed("a", 1, 2, 9, 30, 50))) == ["combiner changes answer"]


@pytest.mark.parametrize(
    ("combine", "reduce", "is_mean"),
    [
        (max, lambda values: f"{sum(values)} times", False),
        (statistics.fmean, lambda values: f"{sum(values)} in all", False),
        (lambda values: (min(values) + max(values)) / 2, statistics.fmean, False),
        (statistics.fmean, lambda values: f"{statistics.fmean(values) * 1.8 + 32:.1f} F", True),
        (lambda values: sum(values) // len(values), statistics.fmean, True),
    ],
)
def test_a_mean_is_known_by_what_it_does(combine, reduce, is_mean):
    job = mr.Job(combiner=step(combine), reducer=step(reduce))
    [kind] = kinds(mr.check(job, keyed("a", 1, 1, 2, 9, 30)))
    assert kind == ("mean of means" if is_mean else "combiner changes answer")


def test_a_median_of_points_is_no_mean():
    median = step(lambda points: tuple(map(statistics.median, zip(*points, strict=True))))
    report = mr.check(mr.Job(combiner=median, reducer=median), keyed(0, (1, 2), (3, 8), (10, 9)))
    assert kinds(report) == ["combiner changes answer"]


def test_numbers_joined_into_a_key_get_the_advice_to_use_a_tuple():
    [advice] = mr.check(COUNT, mr.text("2,1 10,1")).advice
    assert "'10,1' sorts before '2,1'" in advice.message and "tuple" in advice.message
    assert not mr.check(COUNT, mr.text("oslo,norway lima,peru")).advice


def test_expectations_may_be_dicts_but_text_is_never_taken_for_a_pair():
    driver = MapDriver(mr.token_count_mapper).with_input(0, "ab cd")
    driver.with_outputs({"ab": 1, "cd": 1}).run_test()
    for method in driver.with_inputs, driver.with_outputs:
        with pytest.raises(mr.InputError, match="'ab' is not one"):
            method(["ab"])


def test_a_frame_of_keys_and_values_is_an_expectation():
    frame = COUNT.run(CITIES).to_frame()
    assert mr.check(COUNT, CITIES, expected=frame).ok
    assert not mr.check(COUNT, CITIES, expected=frame[1:]).ok
