import pytest

import mrlab as mr
from mrlab.config import Config

TEXT = mr.text("a\n")


def test_run_beats_job_beats_conf():
    job = mr.Job(conf={"mapred.reduce.tasks": 2})
    more = {"mapreduce.job.reduces": "3"}
    runs = [
        mr.Job().run(TEXT),
        job.run(TEXT),
        job.run(TEXT, conf=more),
        job.replace(reducers=4).run(TEXT, conf=more),
        job.replace(reducers=4).run(TEXT, conf=more, reducers=5),
    ]
    assert [len(run.parts) for run in runs] == [1, 2, 3, 4, 5]


def test_tasks_see_old_and_new_names_and_their_own_number():
    def mapper(key, value, ctx):
        yield ctx.conf["mapred.task.partition"], (ctx.conf["mapred.reduce.tasks"], ctx.conf["file"])

    job = mr.Job(mapper=mapper, reducers=1, conf={"file": "${city}-${other}", "city": "Oslo"})
    output = job.run(mr.text({"a": "1", "b": "2"}), conf={"city": "Lima"}).output
    assert output == [(0, (1, "Lima-${other}")), (1, (1, "Lima-${other}"))]


def test_a_job_is_immutable_and_copies_its_conf():
    conf = {"words": ["a"]}
    job = mr.Job(conf=conf)
    conf["words"].append("b")
    assert job.conf["words"] == ["a"]
    with pytest.raises(AttributeError):
        job.reducers = 2


def test_a_task_cannot_pass_data_on_through_conf():
    def mapper(key, value, ctx):
        ctx.conf["seen"].append(value)
        yield value, len(ctx.conf["seen"])

    job = mr.Job(mapper=mapper, conf={"seen": []})
    assert job.run(mr.text({"a": "x", "b": "y"})).output == [("x", 1), ("y", 1)]
    assert job.conf["seen"] == []


@pytest.mark.parametrize(
    ("conf", "message"),
    [
        ({"mapreduce.job.reducers": 2}, "Did you mean 'mapreduce.job.reduces'"),
        ({"mrlab.record.max": 2}, "no property"),
        ({"mapreduce.job.reduces": "two"}, "whole number of at least 0, not 'two'"),
        ({"io.sort.mb": 0}, "of at least 1"),
        ({"io.sort.factor": 1}, "of at least 2"),
        ({"io.sort.spill.percent": 80}, "at most 1"),
        ({"mapreduce.map.output.compress": "yes"}, "true or false"),
        (
            {"mapred.compress.map.output": True, "mapred.map.output.compression.codec": "Snappy"},
            "no codec Snappy",
        ),
        ({"mapreduce.job.partitioner.class": "com.example.Mine"}, "Write it in Python"),
    ],
)
def test_bad_settings_are_refused(conf, message):
    with pytest.raises(mr.JobError, match=message):
        mr.Job().run(TEXT, conf=conf)


def test_other_hadoop_properties_are_kept():
    assert (
        Config({"mapreduce.reduce.memory.mb": "1k"}).get_int("mapreduce.reduce.memory.mb") == 1024
    )


def test_a_property_that_refers_to_itself():
    with pytest.raises(mr.JobError, match="refers to itself"):
        Config({"a": "${a}"})["a"]


def test_counters_that_never_moved_and_that_do_not_exist():
    counters = mr.Job(reducers=0).run(TEXT).counters
    assert (counters["Reduce input groups"], counters["Lines", "bad"]) == (0, 0)
    with pytest.raises(KeyError, match="Did you mean 'Map input records'"):
        counters["map input record"]


def test_counter_names_stay_text_in_the_table():
    run = mr.Job(mapper=lambda k, v, ctx: ctx.count("<b>", v)).run(mr.text("<img src=x>"))
    assert "<img" not in run.counters._repr_html_()
    assert "\t<b>\n\t\t<img src=x>=1" in repr(run.counters)


@pytest.mark.parametrize(
    "name", ["mapreduce.job.redcues", "io.sort.md", "textinputformat.record.delimeter"]
)
def test_one_slip_in_a_name(name):
    with pytest.raises(mr.JobError, match="Did you mean"):
        Config({name: 1})
