import pytest

import mrlab as mr
from mrlab.examples import counting, parameters
from mrlab.testing import CombineDriver, Context, JobDriver, MapDriver, ReduceDriver


def test_only_the_whole_job_is_sorted():
    assert MapDriver(counting.words).with_input(None, "foo bar foo").run() == [
        ("foo", 1),
        ("bar", 1),
        ("foo", 1),
    ]
    assert ReduceDriver(counting.total).with_inputs([("foo", [1, 1]), ("bar", [1])]).run() == [
        ("foo", 2),
        ("bar", 1),
    ]
    driver = JobDriver(counting.word_count).with_input(None, "foo bar foo")
    assert driver.run() == [("bar", 1), ("foo", 2)]
    assert driver.counters["Combine output records"] == 2


def test_a_mismatch_is_an_assertion_error_with_a_diff():
    driver = MapDriver(counting.words).with_input(0, "a b").with_outputs([("a", 1), ("b", 2)])
    with pytest.raises(AssertionError) as caught:
        driver.with_counter("Map output records", 3).run_test()
    assert str(caught.value).splitlines() == [
        "The output differs: 1 missing, 1 unexpected. "
        "Below, - marks an expected pair and + an actual one.",
        "  ('a', 1)",
        "- ('b', 2)",
        "+ ('b', 1)",
        "The counter 'Map output records' is 2, and 3 was expected.",
    ]


def test_order_and_rounding():
    driver = ReduceDriver(counting.total).with_inputs([("a", [0.1, 0.2]), ("b", [1])])
    driver.with_outputs([("b", 1), ("a", 0.3)]).run_test(order_matters=False)
    with pytest.raises(AssertionError, match="another order"):
        driver.run_test()


def test_no_expected_output_means_none():
    with pytest.raises(AssertionError, match="1 unexpected"):
        MapDriver(counting.words).with_input(0, "a").run_test()
    with pytest.raises(mr.JobError, match="no input"):
        MapDriver(counting.words).run_test()


def test_classes_counters_conf_and_cache():
    mapper = MapDriver(parameters.WithoutStopWords, cache={"stop words": mr.text("the")})
    assert mapper.with_input(0, "the cat").run() == [("cat", 1)]
    top = ReduceDriver(counting.TopN, conf={"top.n": 1}).with_inputs([("a", [1]), ("b", [2])])
    assert top.run() == [("b", 2)]
    prices = MapDriver(parameters.valid_prices).with_input(0, "tea ?")
    with pytest.raises(AssertionError, match="is 1, and 0 was expected"):
        prices.with_counter("RecordType", "invalidRecord", 0).run_test()


@pytest.mark.parametrize(
    ("driver", "step", "message"),
    [
        (ReduceDriver, lambda key, values: [(key, len(values))], "stream"),
        (CombineDriver, lambda key, values: [(key.lower(), 1)], "must not change keys"),
        (CombineDriver, lambda key, values: [(key, (1, 1))], "the same form that it receives"),
    ],
)
def test_drivers_keep_the_engines_rules(driver, step, message):
    with pytest.raises(mr.StepError, match=message):
        driver(step).with_input("A", [1]).run()


def test_a_context_stands_alone_and_draws_as_a_task_does():
    ctx = Context(path="a.txt", task=0, key="k", cache=mr.text({"f": "x"}))
    assert (ctx.path, ctx.key, ctx.cache["f"].read_text()) == ("a.txt", "k", "x")
    job = mr.Job(lambda key, value, ctx: [(0, ctx.random.random())])
    assert job.run(mr.text("x")).output == [(0, ctx.random.random())]
