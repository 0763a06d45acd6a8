import functools
import math
import operator
import random
import shutil
import sqlite3
from pathlib import Path

import pandas as pd
import pytest

import mrlab as mr

pytestmark = pytest.mark.usefixtures("shared_interpreters")

TEXT = "the cat sat\nthe dog\na cat and the dog ran\nthe end\n"
COUNTS = {"the": 4, "cat": 2, "dog": 2, "sat": 1, "a": 1, "and": 1, "ran": 1, "end": 1}
POINTS = [(n, x) for n, x in enumerate([0.1, 0.7, 1.9, 2.3, 4.1, 9.7, 10.3, 12.9])]
LINKS = {"a": ["b", "c"], "b": ["c"], "c": ["a", "d"], "d": ["a", "b", "c"]}

count = mr.Job(mr.token_count_mapper, mr.sum_reducer, mr.sum_reducer, name="count")


def mean(key, values):
    values = list(values)
    yield key, sum(values) / len(values)


def shares(text):
    counts = count.run(text, splits=2)
    total = mr.Job(lambda word, n: [("all", n)], mr.sum_reducer).run(counts, reducers=1)

    def share(word, n, ctx):
        yield word, n / dict(ctx.cache.pairs("total"))["all"]

    return mr.Job(share, cache={"total": total}).run(counts)


def entropy(text):
    counts = [n for _, n in count.run(text, workers=2).output]
    print("counted", counts)
    return -sum(n / sum(counts) * math.log2(n / sum(counts)) for n in counts)


def k_means(points, combiner=None):
    centres = sorted(random.sample([0.0, 1.0, 2.0], 2))
    while True:

        def nearest(_, x, centres=centres):
            yield min(range(2), key=lambda c: abs(x - centres[c])), x

        found = dict(mr.Job(nearest, mean, combiner).run(mr.records(points)).output)
        old, centres = centres, [found.get(n, centres[n]) for n in range(2)]
        if math.dist(old, centres) < 1e-9:
            return centres


def page_rank(links):
    def spread(page, rank):
        for other in links[page]:
            yield other, 0.85 * rank / len(links[page])
        yield page, 0.15 / len(links)

    job = mr.Job(spread, mr.sum_reducer, mr.sum_reducer)
    return mr.iterate(job, mr.records(dict.fromkeys(links, 0.25)), rounds=6)


def closes_over_a_run(text):
    counts = count.run(text)

    def share(word, n):
        yield word, n * len(counts.output) / counts.counters["Map output records"]

    return mr.iterate(mr.Job(share), counts, rounds=1, backend="spark", output="not written")


def table(text):
    return count.run(text).to_frame("word", "n").sort_values("n"), {"runs": 1}


def best_of_each_reducer(text):
    class Best(mr.Reducer):
        def setup(self):
            self.most = 0

        def reduce(self, word, ones):
            self.most = max(self.most, sum(ones))

        def cleanup(self):
            yield None, self.most

    return max(n for _, n in mr.Job(mr.token_count_mapper, Best).run(text).output)


@pytest.mark.parametrize(
    ("driver", "input", "expected"),
    [
        (shares, mr.text(TEXT), {word: n / 13 for word, n in COUNTS.items()}),
        (entropy, mr.text(TEXT), lambda bits: 2.7 < bits < 2.8),
        (closes_over_a_run, mr.text(TEXT), {word: n * 8 / 13 for word, n in COUNTS.items()}),
        (best_of_each_reducer, mr.text(TEXT), 4),
        (table, mr.text(TEXT), (pd.DataFrame(COUNTS.items()), {"runs": 1})),
        pytest.param(k_means, POINTS, [1.82, 32.9 / 3], marks=pytest.mark.slow),
        pytest.param(page_rank, LINKS, None, marks=pytest.mark.slow),
    ],
)
def test_right_drivers_pass_in_silence(driver, input, expected, capsys):
    report = mr.check(driver, input, expected=expected)
    assert report.ok, report
    assert "hash seeds" in report.tried[-2 if expected is not None else -1]
    assert capsys.readouterr() == ("", "")


def printed_by(finding, capsys, **names):
    exec(finding.code, {"mr": mr, **names})
    return capsys.readouterr().out.splitlines()


def test_a_finding_names_the_job_and_the_round(capsys):
    def driver(readings):
        run = mr.Job(name="copy").run(readings)
        for number in 1, 2, 3:
            job = mr.Job(lambda key, x, n=number: [(key if n < 3 else "all", x)], mean, mean)
            run = job.run(run)
        return run.output[0][1]

    [finding] = mr.check(driver, mr.records({"a": 2, "b": 7, "c": 9, "d": 30})).findings
    assert (finding.kind, finding.job, finding.round) == ("mean of means", "<lambda> + mean", 3)
    assert "in job 2 (<lambda> + mean), in round 3." in finding.message
    assert len(mr.Job().run(finding.input).output) == 3
    one, other = printed_by(finding, capsys, driver=driver)
    assert one != other and f"Your driver returns {one} without the combiner" in finding.message


@pytest.mark.slow
def test_a_loop_over_a_list_is_shrunk_to_a_list(capsys):
    def driver(points):
        return k_means(points, combiner=mean)

    [finding] = mr.check(driver, POINTS).findings
    assert finding.kind == "mean of means" and set(finding.input) < set(POINTS)
    assert len(set(printed_by(finding, capsys, driver=driver))) == 2


def first_word(text):
    return count.run(text).output[0][0]


def counted_in_a_variable(text):
    seen = []
    mr.Job(lambda offset, line: seen.append(line), reducers=0).run(text)
    return len(seen)


def counted_in_the_combiner(text):
    def total(word, counts, ctx):
        ctx.count("Words", "distinct")
        yield word, sum(counts)

    return count.replace(combiner=total).run(text).counters["Words", "distinct"]


def returns_nothing(text):
    mr.Job(lambda offset, line: [(0, line)], lambda _, lines: [(0, next(lines))]).run(text)
    count.run(text)


def chance_in_a_task(text):
    return mr.Job(lambda offset, line: [(line, random.random())]).run(count.run(text))


@pytest.mark.parametrize(
    ("driver", "kind"),
    [
        (first_word, "output order"),
        (counted_in_a_variable, "shared variable"),
        (counted_in_the_combiner, "counter varies"),
        (returns_nothing, "value order"),
        (chance_in_a_task, "not repeatable"),
    ],
)
def test_wrong_drivers(driver, kind):
    finding = mr.check(driver, mr.text(TEXT)).findings[0]
    assert (finding.kind, finding.round) == (kind, 1), finding
    assert finding.message.startswith("Your driver") and finding._repr_html_()


def test_failures_of_a_job_and_of_the_driver():
    def divides(numbers):
        return mr.iterate(mr.Job(lambda k, n: [(k, n - 1 + 0 // n)]), numbers, rounds=4)

    [finding] = mr.check(divides, mr.records({"a": 9, "b": 2, "c": 8})).findings
    assert finding.round == 3 and "ZeroDivisionError" in finding.message
    assert finding.code.startswith("data = mr.records([('b', 2)])")
    [finding] = mr.check(lambda text: dict(count.run(text).output)["cow"], mr.text(TEXT)).findings
    assert finding.message.startswith("KeyError: 'cow'\n  in <lambda>, line")


@pytest.mark.slow
@pytest.mark.parametrize("runs_jobs", [True, False])
def test_a_loop_that_does_not_end_under_some_schedule(runs_jobs):
    job = mr.Job(reducer=lambda key, values: [(key, next(values))])

    def driver(pairs):
        done = job.run(mr.records(pairs)).output[0] == pairs[0]
        while not done:
            try:
                done = runs_jobs and job.run(mr.records(pairs)).output[0] == pairs[0]
            except Exception:
                continue
        return "done"

    finding = mr.check(driver, [("a", 1), ("a", 2)]).findings[0]
    cause = "has not finished" if runs_jobs else "keeps going without running a job"
    assert finding.kind == "value order" and cause in finding.message


@pytest.mark.slow
def test_loops_that_wait_for_exact_floats_or_for_nothing():
    def add(key, values):
        yield key, functools.reduce(operator.add, values)

    def exact(terms):
        while mr.Job(reducer=add).run(terms).output != [("a", 0.1 + 0.2 + 0.3)]:
            pass

    def forever(terms):
        while True:
            mr.Job().run(terms)

    terms = mr.records([("a", 0.1), ("a", 0.2), ("a", 0.3)])
    [finding] = mr.check(exact, terms).findings
    assert (finding.kind, finding.round) == ("endless loop", 1) and "max_jobs=" in finding.code
    [finding] = mr.check(forever, terms).findings
    assert finding.kind == "endless loop"
    assert finding.message == "The driver has not finished after 1,000 jobs."


def through_files(path):
    shutil.rmtree("work", ignore_errors=True)
    count.run(path, output="counts", overwrite=True)
    mr.Pipeline(mr.Job(), mr.Job()).run("counts/part-*", output="work/copy")
    lines = [line for p in Path("counts").glob("part-*") for line in p.read_text().splitlines()]
    with open("log.txt", "a") as log:
        print(len(lines), file=log)
    Path("side.txt").write_text(Path(path).read_text().upper())
    job = mr.Job(
        lambda _, line, ctx: [(ctx.cache["side.txt"].read_text()[:3], 1)], cache="side.txt"
    )
    result = mr.iterate(job, "work/copy", rounds=1, output="last")
    return sorted(lines), Path("log.txt").read_text(), result.output[0][0], Path("last").is_dir()


@pytest.mark.parametrize("ran_before", [pytest.param(False, marks=pytest.mark.slow), True])
def test_a_driver_reads_its_files_back_and_the_users_stay(tmp_path, monkeypatch, ran_before):
    def snapshot():
        return {p: p.is_dir() or (p.read_bytes(), p.stat().st_mtime_ns) for p in folder.rglob("*")}

    (folder := tmp_path / "own").mkdir()
    monkeypatch.chdir(folder)
    Path("in.txt").write_text("old\n")
    if ran_before:
        through_files("in.txt")
    Path("in.txt").write_text("b a\nb\n")
    before = snapshot()
    expected = ["a\t1", "b\t2"], "1\n2\n" if ran_before else "2\n", "B A", True
    report = mr.check(through_files, "in.txt", expected=expected)
    assert report.ok, report
    assert snapshot() == before


def test_a_folder_that_was_there_lists_the_drivers_files(tmp_path):
    def driver(text):
        (tmp_path / "w/old").unlink()
        count.run(text, output=tmp_path / "w/new")
        return [p.name for p in (tmp_path / "w").glob("*")], mr.Job().run(
            f"{tmp_path}/w/n*"
        ).output[0]

    (tmp_path / "w").mkdir()
    (tmp_path / "w/old").touch()
    report = mr.check(driver, mr.text("a"), expected=(["new"], (0, "a\t1")))
    assert report.ok, report
    assert [path.name for path in (tmp_path / "w").iterdir()] == ["old"]


def test_a_path_and_a_table_are_shrunk_in_their_own_form(tmp_path):
    def opens(path):
        return first_word(mr.text(path.read_text()))

    (tmp_path / "in.txt").write_text(TEXT)
    [finding] = mr.check(opens, tmp_path / "in.txt").findings
    assert len(finding.input.read_text().splitlines()) == 1 and "findings[0].input" in finding.code
    frame = pd.DataFrame({"line": TEXT.splitlines()})
    [finding] = mr.check(lambda rows: first_word(mr.text("\n".join(rows.line))), frame).findings
    assert len(finding.input.line) == 1


HISTORY = []


def test_variables_and_databases_are_left_alone(tmp_path):
    def remembers(text):
        HISTORY.append(count.run(text))
        return HISTORY[-1]

    def stores(text):
        database.executemany("insert into t values (?, ?)", count.run(text).output)

    assert mr.check(remembers, mr.text(TEXT)).ok and HISTORY == []
    database = sqlite3.connect(tmp_path / "db")
    database.execute("create table t (word, n)")
    with pytest.raises(mr.JobError, match=r"The driver changes t in an SQLite.*allow_writes"):
        mr.check(stores, mr.text(TEXT))
    assert database.execute("select * from t").fetchall() == []
    database.close()


def test_a_task_that_writes_is_a_finding(tmp_path):
    def mapper(offset, line):
        (tmp_path / "seen").write_text(line)

    report = mr.check(lambda text: mr.Job(mapper).run(text), mr.text(TEXT))
    assert report.findings[0].kind == "side effect" and not (tmp_path / "seen").exists()


def test_an_unexpected_result():
    [finding] = mr.check(best_of_each_reducer, mr.text(TEXT), expected=5).findings
    assert finding.message == "Your driver returns 4, but 5 was expected."
    words = mr.check(
        lambda t: sorted(dict(count.run(t).output)), mr.text("a b"), expected=["b", "a"]
    )
    assert words.findings[0].kind == "unexpected"


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (mean, r"takes \(key, values\).*put it in a job"),
        (mr.Mapper, "put it in a job"),
        (lambda text: count, "without running a job"),
    ],
)
def test_what_is_no_driver(function, message):
    with pytest.raises(mr.JobError, match=message):
        mr.check(function, mr.text(TEXT))


def test_scheduled_beats_splits_but_not_reducers():
    with mr.scheduled(mr.Schedule(splits=[1], reducers=3), max_jobs=2):
        free, fixed = count.run(mr.text(TEXT), splits=2), count.run(mr.text(TEXT), reducers=2)
        with pytest.raises(mr.JobError, match="not finished after 2 jobs"):
            count.run(mr.text(TEXT))
    assert (len(free.splits), len(free.parts), len(fixed.parts)) == (4, 3, 2)
    assert len(count.run(mr.text(TEXT)).parts) == 1
