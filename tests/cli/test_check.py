"""`mrlab check`, and mrjob files on the command line."""

import sys
import textwrap

import pytest
from click.testing import CliRunner

import mrlab as mr
from mrlab.cli import main

MRJOB = """
from mrjob.job import MRJob

class Base(MRJob):
    def reducer(self, word, counts):
        yield word, sum(counts)

class MRLong(Base):
    FILES = ["skip.txt"]

    def configure_args(self):
        super().configure_args()
        self.add_passthru_arg("--least", type=int, default=1)
        self.add_passthru_arg("--header", action="store_true")

    def mapper(self, _, line):
        with open("skip.txt") as file:
            skipped = file.read().split()
        for word in line.split():
            if len(word) >= self.options.least and word not in skipped:
                yield word.upper() if self.options.header else word, 1

class MRTwice(MRLong):
    def reducer(self, word, counts):
        yield word, sum(counts) / len(list(counts))

if __name__ == "__main__":
    MRLong.run()
"""
PLAIN = """
import mrlab as mr

def last(word, offsets):
    yield word, list(offsets)[-1]

job = mr.Job(lambda offset, line: [(word, offset) for word in line.split()], last)
"""
DRIVER = """
def latest(input):
    return dict(job.run(input).output)
"""


@pytest.fixture
def mrlab(tmp_path, monkeypatch):
    (tmp_path / "jobs").mkdir()
    files = {"jobs/mr_long.py": MRJOB, "jobs/skip.txt": "dog", "in.txt": "a cat\ncat dog\n"}
    for name, text in (files | {"plain.py": PLAIN, "driven.py": PLAIN + DRIVER}).items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield lambda command: CliRunner().invoke(main, command.split())
    for name in "mr_long", "plain", "driven":
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    ("words", "written"),
    [
        ("in.txt out", '"a"\t1\n"cat"\t2\n'),
        ("--least 2 in.txt out --splits 2", '"cat"\t2\n'),
        ("in.txt -o out --least=2", '"cat"\t2\n'),
        ("in.txt out -- --least 2 --header", '"CAT"\t2\n'),
    ],
)
def test_run_takes_an_mrjob_file_with_its_options(mrlab, tmp_path, words, written):
    result = mrlab(f"run jobs/mr_long.py {words}")
    assert result.exit_code == 0, result.output
    assert (tmp_path / "out/part-00000").read_text() == written


@pytest.mark.parametrize(
    ("command", "code", "words"),
    [
        ("check jobs/mr_long.py in.txt --least 2", 0, "No difference found"),
        ("check jobs/mr_long.py:MRTwice in.txt", 1, "can be read only once"),
        pytest.param("check plain.py in.txt", 1, "order of values", marks=pytest.mark.slow),
        pytest.param("check driven.py in.txt", 1, "latest(", marks=pytest.mark.slow),
        pytest.param("check plain.py in.txt --may-vary sample", 0, "", marks=pytest.mark.slow),
        ("check plain.py missing.txt", 3, "missing.txt"),
        ("check plain.py in.txt --sed 1", 2, "Did you mean '--seed'"),
        ("check jobs/mr_long.py --least 2", 2, "INPUT"),
        ("run jobs/mr_long.py in.txt out --lest 2", 2, "unrecognized arguments: --lest"),
        ("run jobs/mr_long.py --least 2 in.txt", 2, "INPUT and OUTPUT"),
    ],
)
def test_exit_codes(mrlab, command, code, words):
    result = mrlab(command)
    assert result.exit_code == code, result.output
    assert words in result.output


def sample_code(output):
    return textwrap.dedent(
        "\n".join(line for line in output.split("\n") if line.startswith("    "))
    )


def test_the_sample_code_for_an_mrjob_class_runs_by_itself(mrlab):
    code = sample_code(mrlab("check jobs/mr_long.py:MRTwice in.txt --least 2").output)
    assert "mr.from_mrjob(MRTwice, ['--least', '2'])" in code
    with pytest.raises(mr.StepError, match="can be read only once"):
        exec(code, {})


def test_the_sample_code_finds_a_job_that_has_another_name(mrlab, tmp_path):
    source = PLAIN.replace("job =", "latest =").replace("list(offsets)", "offsets")
    (tmp_path / "plain.py").write_text(source)
    code = sample_code(mrlab("check plain.py in.txt").output)
    with pytest.raises(mr.StepError, match="cannot be indexed"):
        exec(source + code, {})


def test_a_missing_extra_is_named(mrlab, monkeypatch):
    monkeypatch.setitem(sys.modules, "mrjob.job", None)
    result = mrlab("run jobs/mr_long.py in.txt out")
    assert result.exit_code == 2 and ".[mrjob]" in result.output
