import random
from dataclasses import dataclass

import numpy as np
import pytest

import mrlab as mr
from mrlab.checker.misconceptions import MISCONCEPTIONS
from mrlab.cli.lessons import lessons
from mrlab.examples import counting
from tests.checker import right_jobs, wrong_jobs
from tests.checker.wrong_jobs import COUNT, TOTALS, Best, keyed, mean
from tests.views.test_models import tags_in

pytestmark = pytest.mark.usefixtures("shared_interpreters")


def check(name):
    _, make, input, options = wrong_jobs.CASES[name]
    job = make()
    return job, mr.check(job, input, **options)


def kinds(findings):
    return [finding.kind for finding in findings]


@pytest.mark.parametrize("name", wrong_jobs.CASES)
def test_a_wrong_job_gets_its_diagnosis(name):
    _, report = check(name)
    assert not report.ok
    assert kinds(report.findings) == [wrong_jobs.CASES[name][0]], report
    assert (
        report.findings[0].title in repr(report)
        and report.findings[0].lesson in report._repr_html_()
    )


@pytest.mark.parametrize("name", right_jobs.CASES)
def test_a_right_job_is_not_accused(name):
    make, input = right_jobs.CASES[name]
    report = mr.check(make(), input)
    assert report.ok, report
    assert "hash seeds" in repr(report)


@pytest.mark.parametrize(
    "name",
    [
        "mean_as_combiner",
        "threshold_in_the_combiner",
        "top_one_per_reducer_in_a_pipeline",
        "order_expected_across_two_fixed_parts",
        "lines_under_their_heading",
        "running_sum_is_not_reset",
        "last_value_taken_as_latest",
        "built_in_hash_with_two_fixed_reducers",
        "paragraphs_in_a_splittable_format",
    ],
)
def test_the_printed_code_shows_the_difference(name, capsys):
    job, report = check(name)
    exec(report.findings[0].code, {"mr": mr, "job": job, "report": report})
    first, second = capsys.readouterr().out.splitlines()
    assert first != second


def test_the_case_is_minimal_and_in_the_students_own_numbers():
    readings = keyed("Oslo", *random.Random(1).choices(range(30), k=60))
    [finding] = mr.check(mr.Job(combiner=mean, reducer=mean), readings).findings
    without, with_it = finding.runs
    assert (without.counters["Map input records"], len(without.splits)) == (3, 2)
    assert finding.schedules[0].replace(combiner_passes=1) == finding.schedules[1]
    for run in without, with_it:
        assert f"(Oslo, {float(f'{run.output[0][1]:.6g}')})" in finding.message
    assert "the lone" in finding.message


def test_top_20_as_combiner_is_caught_on_flatland(real_data):
    report = mr.check(counting.top_words.replace(combiner=counting.TopN), mr.datasets.flatland())
    [finding] = report.findings
    assert (finding.kind, finding.declare) == ("combiner drops pairs", "")
    assert finding.runs[0].counters["Map output records"] <= 45
    assert "a sample of 1,500 records" in repr(report)


@pytest.mark.parametrize(
    ("name", "declaration"),
    [
        ("sampling_seeded_by_task_number", "sample"),
        ("tie_for_the_best", "ties"),
        ("tie_between_numbered_items", "ties"),
        ("one_summary_per_reducer", "per partition"),
        ("unordered_lists_and_joined_lists", "list order"),
    ],
)
def test_undeclared_the_finding_says_how_to_declare_it(name, declaration):
    make, input = right_jobs.CASES[name]
    job = make().replace(may_vary=None)
    [finding] = mr.check(job, input).findings
    assert f'may_vary="{declaration}"' in finding.declare
    assert mr.check(job, input, may_vary=declaration).ok


def test_a_declaration_excuses_only_what_it_names():
    first = mr.Job(reducer=lambda key, entries: [(key, next(entries))], may_vary="ties")
    assert kinds(mr.check(first, keyed("k", ("a", 5), ("b", 4))).findings) == ["value order"]
    two = mr.Job(reducer=lambda key, values: [(key, list(values)[:2])], may_vary="list order")
    assert kinds(mr.check(two, keyed("k", 1, 2, 3)).findings) == ["value order"]
    unseeded = wrong_jobs.unseeded_sample().replace(may_vary="sample")
    assert kinds(mr.check(unseeded, right_jobs.TEXT).findings) == ["not repeatable"]
    by_score = first.replace(may_vary={"ties": lambda key, entry: entry[1]})
    assert mr.check(by_score, keyed("k", ("a", 5, 1.0), ("b", 5, 2.0))).ok


def test_a_real_fault_is_found_behind_a_harmless_difference():
    job = mr.Job(combiner=mean, reducer=lambda key, values: [(key, list(values))])
    assert len(mr.check(job, keyed("k", 1, 2, 4)).findings) == 2


@pytest.mark.parametrize(
    ("kind", "job", "input"),
    [
        ("skew", mr.Job(reducers=4), mr.records([("", 1)] * 97 + [("a", 1), ("b", 1), ("c", 1)])),
        ("idle combiner", mr.Job(combiner=mr.sum_reducer, reducer=mr.sum_reducer), TOTALS),
        ("digits as text", COUNT, mr.text("9 100 25")),
        ("digits as text", COUNT, mr.text("1,2 1,3 2,1")),
        ("digits as text", COUNT, mr.text("A,2,1 A,10,1")),
        ("header as data", COUNT, mr.text({"a": "city\noslo\n", "b": "city\nlima\n"})),
        ("header as data", mr.Job(), mr.text("city,temp\noslo,9\nlima,21\n")),
        ("quoted line break", mr.Job(), mr.text('1,"a\nb"\n2,c\n')),
        ("answer per reducer", mr.Job(reducer=Best, reducers=2), TOTALS),
        ("no output", mr.Job(lambda key, value: None), TOTALS),
    ],
)
def test_advice_is_no_finding(kind, job, input):
    report = mr.check(job, input)
    assert (report.ok, kinds(report.advice)) == (True, [kind])


def test_a_clean_report_says_what_was_tried_and_gives_no_idle_advice():
    report = mr.check(
        counting.word_count, right_jobs.TEXT, expected=lambda output: len(output) == 7
    )
    assert (report.findings, report.advice) == ([], [])
    for words in (
        "splits",
        "reducers",
        "combiner",
        "reversed",
        "retried",
        "hash seeds",
        "does not prove",
    ):
        assert words in repr(report)


def test_a_fixed_number_of_reducers_is_not_varied():
    assert "reducers" not in " ".join(mr.check(COUNT.replace(reducers=1), right_jobs.TEXT).tried)


def test_checking_is_seeded_and_leaves_everything_as_it_was(capsys):
    seen, table = [], {"kept": [1]}

    @dataclass(frozen=True)
    class Key:
        text: str

        def shout(self):
            return table

    def mapper(offset, line):
        print(line)
        table["last"] = line
        seen.append(random.random() + np.random.random())
        yield Key(line), 1

    method, states = Key.shout, (random.getstate(), str(np.random.get_state()))
    first, second = (repr(mr.check(mr.Job(mapper), right_jobs.TEXT)) for _ in range(2))
    assert first == second
    assert mr.check(mr.Job(lambda offset, line: [(Key(line), 1)]), right_jobs.TEXT).ok
    assert (seen, table, Key.shout) == ([], {"kept": [1]}, method)
    assert (random.getstate(), str(np.random.get_state())) == states
    assert capsys.readouterr().out == ""


def test_job_that_writes_files_is_stopped_and_reported(tmp_path):
    log, summary = tmp_path / "log.txt", tmp_path / "new.txt"
    log.write_text("before\n")

    def mapper(offset, line):
        with open(log, "a") as file:
            file.write(line)
        summary.write_text(line)
        yield line, 1

    [finding] = mr.check(mr.Job(mapper), mr.text("abc\n")).findings
    assert finding.kind == "side effect"
    assert finding.message.startswith(f"It writes to {log}, outside its task.")
    assert (log.read_text(), summary.exists()) == ("before\n", False)


LARGE = mr.text("".join(f"{n // 2} {'ab'[n % 2]}\n" for n in range(9001)))


def test_large_input_is_sampled_from_all_over_and_the_report_says_so():
    def late_crash(offset, line):
        yield 1 / (int(line.split()[0]) < 3000), 1

    assert "a sample of 100 records, because its limit is 100" in repr(
        mr.check(COUNT, LARGE, budget=100)
    )
    [finding] = mr.check(mr.Job(late_crash), LARGE, budget=100).findings
    assert finding.error.line == 6001


def test_a_join_is_not_accused_of_what_sampling_did():
    def both_sides(number, sides):
        first, second = sorted(sides)
        yield number, first + second

    job = mr.Job(lambda offset, line: [line.split()], both_sides)
    report = mr.check(job, mr.text("".join(f"{n // 2} x\n" for n in range(300))), budget=25)
    assert report.ok and "all of the input was used" in repr(report)


def test_an_expectation_is_about_all_of_the_input():
    job = COUNT.replace(mapper=lambda offset, line: [(line[-1], 1)])
    assert mr.check(job, LARGE, expected={"a": 4501, "b": 4500}, budget=50).ok
    assert not mr.check(job, LARGE, expected={"a": 4500, "b": 4500}, budget=50).ok


def test_data_stays_text_in_a_report():
    report = mr.check(
        mr.Job(combiner=mean, reducer=mean), keyed("<img src=x onerror=alert(1)>", 1, 2, 6)
    )
    assert not report.ok and "img" not in tags_in(report._repr_html_())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"may_vary": "tie"}, "Did you mean 'ties'"),
        ({"expected": 3}, "expected must be"),
        ({"expected": lambda output: output}, "True or False"),
        ({"budget": 0}, "whole number"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(mr.JobError, match=message):
        mr.check(mr.Job(), TOTALS, **options)


def test_a_missing_file_is_no_finding_about_the_job(tmp_path):
    with pytest.raises(mr.InputError):
        mr.check(COUNT, tmp_path / "absent")


def test_every_lesson_that_is_linked_exists():
    assert {m.lesson for m in MISCONCEPTIONS.values()} <= {lesson.stem for lesson in lessons()}
