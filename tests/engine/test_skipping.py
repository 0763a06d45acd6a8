"""A job may skip the records on which a step fails, up to a number set in a property."""

from collections import Counter

import pytest

import mrlab as mr
from mrlab.views.models import stepper
from mrlab.views.palette import Palette

RECORDS, GROUPS = "mapreduce.map.skip.maxrecords", "mapreduce.reduce.skip.maxgroups"
TEXT = mr.text({"n.txt": "1\nx\n2\n3\ny\n4\n"})


def number(offset, line):
    yield "sum", int(line)


TOTAL = mr.Job(number, mr.sum_reducer)


@pytest.mark.parametrize(
    "options",
    [{}, {"splits": 4}, {"splits": 2, "workers": 2}, {"splits": 3, "backend": mr.Cluster()}],
)
def test_bad_records_are_skipped_counted_and_listed(options, capsys):
    run = TOTAL.run(TEXT, conf={RECORDS: 2}, **options)
    assert run.output == [("sum", 10)]
    assert run.counters["Map skipped records"] == 2
    assert run.counters["Map input records"] == 4
    assert [(s.path, s.line, s.key, s.value) for s in run.skipped] == [
        ("n.txt", 2, 2, "x"),
        ("n.txt", 5, 8, "y"),
    ]
    assert "Skipped 2 bad records:\n  n.txt, line 2: ValueError" in capsys.readouterr().out


@pytest.mark.parametrize("splits", [1, 2, 6])
def test_the_limit_is_for_the_whole_job(splits, tmp_path):
    with pytest.raises(mr.StepError, match="skip 1 bad record, and this is one more") as caught:
        TOTAL.run(TEXT, conf={RECORDS: 1}, splits=splits, output=tmp_path / "out")
    assert (caught.value.line, caught.value.record[1]) == (5, "y")
    assert list(tmp_path.iterdir()) == []


def test_nothing_is_skipped_unless_asked():
    with pytest.raises(mr.StepError, match="invalid literal"):
        TOTAL.run(TEXT)
    assert "Map skipped records" not in TOTAL.run(mr.text("1"), conf={RECORDS: 1}).counters


def test_a_failed_call_leaves_nothing_behind():
    class Untidy(mr.Mapper):
        def setup(self):
            self.lines = []

        def map(self, offset, line):
            self.lines.append(line)
            self.ctx.count("Lines", "seen")
            self.ctx.write("seen", None, line)
            yield "lines", 1
            int(line)

        def cleanup(self):
            yield "sum", sum(map(int, self.lines))

    run = mr.Job(Untidy, mr.sum_reducer).run(TEXT, conf={"mapred.skip.map.max.skip.records": 9})
    assert run.output == [("lines", 4), ("sum", 10)]
    assert run.counters["Lines", "seen"] == len(run.named["seen"]) == 4


def test_a_good_record_is_not_lost_to_what_a_failed_call_spoiled():
    class RunningTotal(mr.Mapper):
        def setup(self):
            self.lines = []

        def map(self, offset, line):
            self.lines.append(line)
            yield line, sum(map(int, self.lines))

    run = mr.Job(RunningTotal, reducers=0).run(TEXT, conf={RECORDS: 2})
    assert run.output == [("1", 1), ("2", 3), ("3", 6), ("4", 10)]
    assert [skip.value for skip in run.skipped] == ["x", "y"]


def test_a_reducer_skips_whole_groups():
    def inverses(key, values):
        for value in values:
            yield key, 1 / value

    pairs = mr.records([("a", 1), ("b", 2), ("b", 0), ("b", 4), ("c", 4)])
    run = mr.Job(reducer=inverses).run(pairs, conf={GROUPS: 1})
    assert run.output == [("a", 1.0), ("c", 0.25)]
    assert repr(run.skipped) == "[<key 'b': ZeroDivisionError: division by zero>]"
    names = ["skipped groups", "skipped records", "input groups", "input records"]
    assert [run.counters[f"Reduce {name}"] for name in names] == [1, 3, 2, 2]


def test_a_broken_rule_is_no_bad_record():
    with pytest.raises(mr.StepError, match="not a \\(key, value\\) pair"):
        mr.Job(lambda offset, line: [line]).run(TEXT, conf={RECORDS: 100})


def test_a_script_cannot_skip():
    with pytest.raises(mr.JobError, match="which line made a script fail"):
        mr.Job(mr.streaming("cat")).run(TEXT, conf={RECORDS: 1})


def test_sampling_views_and_the_checker_skip_too():
    job = mr.Job(lambda offset, line: [(int(line), 1)], conf={RECORDS: 2}, reducers=2)
    run = job.replace(partitioner=mr.TotalOrderPartitioner()).run(TEXT)
    assert [key for key, _ in run.output] == [1, 2, 3, 4]
    assert run.why(3).lines == ["3"]
    assert mr.check(job, TEXT).ok


def test_the_steppers_counters_add_up():
    job = mr.Job(lambda o, line: [(int(line) % 2, 1)], lambda k, ones: [(1 / k, sum(ones))])
    run = job.run(TEXT, conf={RECORDS: 2, GROUPS: 1})
    assert "on which the reducer failed" in str(run.show().model())
    trace = run.trace
    model = stepper.model(trace, Palette(trace))
    counted = Counter()
    for step in model["steps"]:
        counted.update(step["add"])
    assert dict(counted) == dict(model["totals"])
    assert dict(model["totals"])["Reduce input records"] == 2
