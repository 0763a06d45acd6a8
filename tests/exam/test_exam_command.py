"""`mrlab exam`: its files, its seed, its refusals, and an instructor's own job."""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from click.testing import CliRunner

from mrlab.cli import main
from tests.exam import sitting

QUICK = "--kinds", "splits,partition"
JOB = '''
import random
import mrlab as mr

SKIPPED = {"the"}  # the answer is secret
SKIPPED.add("a")
UNUSED = "secret"

def wanted(word: str) -> bool:
    """The answer is secret."""
    return word not in SKIPPED

def words(offset, line):
    for word in set(line.split()):
        if wanted(word):
            yield word, 1

job = mr.Job(mapper=words, combiner=mr.sum_reducer, reducer=mr.sum_reducer, reducers=3)
map_only = mr.Job(mapper=words, reducers=0)
grouped = mr.Job(
    mapper=lambda key, line: [((0, key), key)],
    sort_key=lambda key: -key[1],
    group_key=lambda key: key[0],
)
lengthy = mr.Job(mapper=lambda key, line: [(f"{line}, copy {n}", key) for n in range(4)])
cached = mr.Job(mapper=words, cache=[__file__])
scripted = mr.Job(mapper=mr.streaming("cat"))
unordered = mr.Job(mapper=lambda key, line: [(0, list(set("abcdefgh")))])
wordy = mr.Job(mapper=lambda key, line: [(n, 1) for n in range(30)])
broken = mr.Job(mapper=lambda key, line: [(1 / 0, 1)])

def lines(rng):
    pool = ["東京", "</pre><b>", "`x`&amp;", "the", "a"]
    return [" ".join(rng.sample(pool, 3)) for _ in range(4)]

def endless(rng):
    while True:
        yield "a line"

def number(rng):
    return 7

if __name__ == "__main__":
    SKIPPED = "secret"
'''


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("mine.py").write_text(JOB, encoding="utf-8")
    yield
    for name in "mine", "mine_job":
        sys.modules.pop(name, None)


def exam(*words, fails=False):
    result = CliRunner().invoke(main, ["exam", *words])
    assert bool(result.exit_code) == fails, result.output
    assert not isinstance(result.exception, Exception), result.exception
    return result.output


def files(folder):
    found = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in found}


def test_a_drawn_seed_is_kept_with_the_keys_only_and_gives_the_exam_again():
    said = exam("a", "--variants", "2", *QUICK)
    exam("b", "--variants", "2", *QUICK)
    made = files("a")
    assert sorted(made) == [
        *("keys/key-001.html", "keys/key-002.html", "keys/seed.txt"),
        *("papers/paper-001.html", "papers/paper-002.html"),
    ]
    seed = made["keys/seed.txt"].strip()
    assert len(seed) == 24 and seed not in said and made != files("b")
    assert [name for name in made if seed in made[name]] == ["keys/seed.txt"]
    assert "Variant 2" in made["papers/paper-002.html"] and "Name" in made["papers/paper-002.html"]
    assert "Key to variant 2" in made["keys/key-002.html"]
    exam("c", "--variants", "2", "--seed", seed, *QUICK)
    assert files("c") == made


def test_a_question_does_not_depend_on_the_other_kinds():
    exam("a", "--variants", "3", "--seed", "1", *QUICK)
    exam("b", "--variants", "5", "--seed", "1", "--kinds", "Partition, network")
    a, b = (sitting.sections(files(name)["papers/paper-003.html"]) for name in "ab")
    assert sitting.tables(a[1]) == sitting.tables(b[0])


@pytest.mark.slow
def test_the_bytes_do_not_depend_on_the_hash_seed_or_the_locale():
    for name, locale in ("1", "C"), ("2", "C.UTF-8"):
        words = ["exam", name, "--variants", "3", "--seed", "秘", "--job", "mine.py:job"]
        env = os.environ | {"PYTHONHASHSEED": name, "LC_ALL": locale}
        command = [sys.executable, "-m", "mrlab", *words, "--generator", "mine.py:lines"]
        subprocess.run(command, env=env, check=True)
    assert len(files("1")) == 7 and files("1") == files("2")


def test_a_title_stays_text():
    exam("a", "--title", "期末 <script>`x`&amp;", *QUICK)
    for name in "papers/paper-001.html", "keys/key-001.html":
        assert files("a")[name].count("期末 &lt;script&gt;`x`&amp;amp;") == 2


def test_an_exam_is_replaced_only_when_asked_and_other_files_never():
    exam("a", "--variants", "3", *QUICK)
    Path("a/notes.txt").write_text("mine")
    before = files("a")
    assert "--overwrite" in exam("a", *QUICK, fails=True)
    Path("a/keys/marks.csv").write_text("mine")
    assert "marks.csv is not part of an exam" in exam("a", "--overwrite", *QUICK, fails=True)
    assert files("a") == before | {"keys/marks.csv": "mine"}
    Path("a/keys/marks.csv").unlink()
    exam("a", "--overwrite", *QUICK)
    assert len(files("a")) == 4 and files("a")["notes.txt"] == "mine"


@pytest.mark.parametrize(
    ("method", "turn"), [("write_bytes", 1), *(("rename", turn) for turn in range(4))]
)
def test_a_failure_while_writing_leaves_the_earlier_exam(monkeypatch, method, turn):
    exam("a", *QUICK)
    before, real, turns = files("a"), getattr(Path, method), iter(range(99))

    def failing(path, argument):
        if "unfinished" in f"{path}{argument}" and next(turns) == turn:
            raise OSError("The disk is full.")
        return real(path, argument)

    monkeypatch.setattr(Path, method, failing)
    assert "disk is full" in exam("a", "--overwrite", *QUICK, fails=True)
    assert files("a") == before and sorted(os.listdir("a")) == ["keys", "papers"]


def own(job, generator="lines"):
    return "--kinds", "own", "--job", f"mine.py:{job}", "--generator", f"mine.py:{generator}"


SLOW = pytest.mark.slow


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--variants", "501"], "1<=x<=500"),
        (["--kinds", "splits,combinr"], "Did you mean 'combiner'?"),
        (["--kinds", ""], "The kinds are phases"),
        (["--seed", " "], "one line of text"),
        (["--kinds", "own"], "--job"),
        (["--job", "mine.py:job"], "either --input or --generator"),
        (["--job", "mine.py:job", "--input", "missing.txt"], "missing.txt"),
        (own("cached"), "cached files"),
        (own("scripted"), "cannot show the code"),
        (own("job", "endless"), "over 12 records"),
        (own("job", "number"), "must return text"),
        pytest.param(own("broken"), "ZeroDivisionError", marks=SLOW),
        pytest.param(own("unordered"), "order of a set", marks=SLOW),
        pytest.param(own("wordy"), "emits 120 pairs, and the limit is 20", marks=SLOW),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(words, message):
    assert message in exam("a", *words, fails=True)
    assert not Path("a").exists()


def pages_of(folder, number):
    made = files(folder)
    return made[f"papers/paper-{number:03}.html"], made[f"keys/key-{number:03}.html"]


def sit_own(folder, number):
    """Check the key against the paper's code and records. Return the records and the output."""
    made = files(folder)
    paper = sitting.sections(made[f"papers/paper-{number:03}.html"])[0]
    key = sitting.answer_part(sitting.sections(made[f"keys/key-{number:03}.html"])[0])
    assert "secret" not in made[f"papers/paper-{number:03}.html"]
    mapper = sitting.defined(sitting.text(paper.findall("pre")[1]))["words"]
    records = [(task, eval(record)) for task, record in sitting.tables(paper)[0][1:]]
    assert records == sorted(records)
    answers = {
        step: [eval(pair) for pair in cell.split("\n") if pair != "nothing"]
        for step, cell in sitting.tables(key)[0][1:]
        if "emits" in step
    }
    totals = Counter()
    for name in "map 0", "map 1":
        pairs = [pair for task, record in records if task == name for pair in mapper(*record)]
        assert Counter(answers[f"The mapper of {name} emits"]) == Counter(pairs)
        counts = Counter(word for word, _ in pairs)
        assert dict(answers.get(f"The combiner of {name} emits", counts)) == counts
        totals += counts
    assert dict(answers.get("The reducer emits", totals)) == totals
    return [line for _, (_, line) in records], totals


def test_an_own_job_with_a_generator():
    exam("a", "--variants", "3", "--seed", "1", *own("job"))
    totals = [sit_own("a", number)[1] for number in (1, 2, 3)]
    assert totals[0] != totals[1] != totals[2] != totals[0]
    assert set(sum(totals, Counter())) == {"東京", "</pre><b>", "`x`&amp;"}


@SLOW
def test_a_secondary_sort_of_ones_own_states_the_rules_that_its_key_follows():
    exam("a", "--seed", "1", *own("grouped"))
    paper, key = (sitting.sections(page)[0] for page in pages_of("a", 1))
    offsets = sorted((eval(pair)[0] for _, pair in sitting.tables(paper)[0][1:]), reverse=True)
    answers = dict(sitting.tables(sitting.answer_part(key))[0])
    assert answers["The reducer gets the groups"] == f"(0, {offsets[0]}) {offsets}"
    assert "by their keys' sort_key" in sitting.text(paper)
    assert "whose key is that of its first pair" in sitting.text(paper)


@SLOW
def test_long_answers_get_more_room_which_is_the_same_in_every_variant():
    exam("a", "--variants", "2", "--seed", "1", *own("lengthy"))
    first, second = (re.findall(r"height:(\d+)mm", pages_of("a", n)[0]) for n in (1, 2))
    answers = sitting.tables(sitting.answer_part(sitting.sections(pages_of("a", 1)[1])[0]))[0][1:]
    assert first == second
    for millimetres, (_, answer) in zip(first, answers, strict=True):
        assert int(millimetres) / 8 * 45 >= len(answer) > 150


@SLOW
def test_a_large_input_is_sampled_anew_for_each_variant_at_the_same_size():
    lines = [f"w{n % 7} the " + "x y z "[: n % 4 * 2] + f"line{n}" for n in range(9000)]
    Path("in.txt").write_text("\n".join(lines))
    words = "--kinds", "own", "--job", "mine.py:job", "--input", "in.txt", "--records", "4"
    assert "a sample of 4 records" in exam("a", "--variants", "5", "--seed", "1", *words)
    samples, totals = zip(*(sit_own("a", number) for number in range(1, 6)), strict=True)
    assert all(len(sample) == 4 and set(sample) < set(lines) for sample in samples)
    assert len(set(map(tuple, samples))) == 5
    sizes = [each.total() for each in totals]
    assert max(sizes) - min(sizes) <= 2


@SLOW
def test_an_input_too_small_to_vary_is_reported():
    Path("in.txt").write_text("the cat\na dog\n")
    words = "--kinds", "own", "--job", "mine.py:map_only", "--input", "in.txt"
    assert "same answer in some neighbouring" in exam("a", "--variants", "2", *words)
    assert sit_own("a", 2) == (["the cat", "a dog"], Counter(cat=1, dog=1))
    assert not re.search("reducer (gets|emits)", files("a")["papers/paper-001.html"])
