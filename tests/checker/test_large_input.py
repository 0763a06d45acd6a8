"""What the checker makes of input that is larger than its budget."""

import gzip

import pytest

import mrlab as mr
from mrlab.checker import checking
from mrlab.checker.sample import read_sample
from mrlab.config import Config

pytestmark = pytest.mark.usefixtures("shared_interpreters")

TOTAL = mr.Job(lambda offset, line: [("sum", int(line))], mr.sum_reducer)


def ones_but_for(line):
    return mr.text("1\n" * 1234 + f"{line}\n" + "1\n" * 765)


def test_a_record_outside_the_sample_is_the_smallest_case():
    [finding] = mr.check(TOTAL, ones_but_for("oops"), budget=20).findings
    assert finding.error.line == 1235
    assert "mr.text('oops\\n')" in finding.code


def test_a_reducer_that_fails_outside_the_sample_is_found():
    job = TOTAL.replace(reducer=lambda key, numbers: [(key, sum(1 / n for n in numbers))])
    [finding] = mr.check(job, ones_but_for(0), budget=20).findings
    assert "ZeroDivisionError" in finding.message


@pytest.mark.parametrize("expected", [None, {}])
def test_a_bad_row_outside_the_sample_is_found(expected):
    table = mr.CsvInput(mr.text("n,m\n" + "1,2\n" * 1234 + "1,2,3\n" + "1,2\n" * 765))
    report = mr.check(mr.Job(), table, budget=20, expected=expected)
    assert [finding.kind for finding in report.findings] == ["unreadable input"]


def test_the_verdict_says_whether_it_covers_only_a_sample(monkeypatch):
    report = mr.check(TOTAL, ones_but_for(2), budget=20)
    assert report.ok and not report.only_a_sample and "one run on all of the input" in report.tried
    monkeypatch.setattr(checking, "LARGEST_INPUT", 1000)
    report = mr.check(TOTAL, ones_but_for("oops"), budget=20)
    assert report.only_a_sample
    assert repr(report).splitlines()[1].startswith("No difference found in a sample.")


@pytest.mark.parametrize(
    ("name", "encoding"), [("a.csv", "utf-8"), ("a.csv", "utf-16"), ("a.csv.gz", "utf-8")]
)
def test_a_table_is_sampled_throughout_in_whole_rows(tmp_path, name, encoding):
    rows = "".join(f'{n},"one\n{n},two"\n' for n in range(1000, 2000))
    data = f"n,text\n{rows}".encode(encoding)
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith("gz") else data)
    table = mr.CsvInput(tmp_path / name, encoding, types={"n": int})
    sample, whole = read_sample([table], Config(), 50)
    assert not whole and len(sample) == 50
    assert len({record.value["n"] // 200 for record in sample}) == 5
    assert all(record.value["text"] == f"one\n{record.value['n']},two" for record in sample)
