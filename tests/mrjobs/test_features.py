"""What an mrjob class may use, and what the views make of it."""

import json
import os
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mrjob import protocol
from mrjob.compat import jobconf_from_env
from mrjob.job import MRJob
from mrjob.step import MRStep

import mrlab as mr
from mrlab.mrjobs import lines, values
from tests.mrjobs.test_examples import lines as sorted_lines
from tests.mrjobs.test_examples import with_mrjob, with_mrlab

TEXT = "the cat\nthe dog\n"


class Count(MRJob):
    def mapper(self, _, line):
        for word in line.split():
            yield word, 1

    def reducer(self, word, counts):
        yield word, sum(counts)


def slow(value):
    return pytest.param(value, marks=pytest.mark.slow)


def output(cls, text=TEXT, args=(), **options):
    return mr.from_mrjob(cls, args).run(mr.text(text), **options).output


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: (
        st.lists(inner) | st.tuples(inner) | st.dictionaries(st.text() | st.integers(), inner)
    ),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(JSON, JSON)
def test_the_quick_way_to_write_json_gives_the_protocols_bytes(key, value):
    write = protocol.StandardJSONProtocol().write
    assert "\t".join(lines.encoder(write, lines.Layout())(key, value)).encode() == write(key, value)


@pytest.mark.parametrize("internal", ["JSON", "Repr", "Pickle", "Raw", "JSONValue"])
@pytest.mark.parametrize("final", ["JSON", *map(slow, ["Repr", "Raw", "RawValue"])])
def test_protocols_write_the_inline_runners_lines(internal, final, tmp_path):
    class Job(MRJob):
        INTERNAL_PROTOCOL = getattr(protocol, f"{internal}Protocol")
        OUTPUT_PROTOCOL = getattr(protocol, f"{final}Protocol")
        SORT_VALUES = True

        def split(self, _, line):
            for word in line.split():
                yield word[0], word

        def again(self, key, words):
            for word in words:
                yield key, word

        def pair(self, key, words):
            for word in words:
                yield str(key), f"{word}!"

        def steps(self):
            return [MRStep(mapper=self.split, reducer=self.again), MRStep(reducer=self.pair)]

    path = tmp_path / "in.txt"
    path.write_bytes('é"z" åb a\\n\r\n\nab aa\n'.encode() + b"caf\xe9")
    expected, _ = with_mrjob(Job, [], [str(path)])
    assert sorted_lines(with_mrlab(Job, [], path, tmp_path)[0]) == sorted_lines(expected) != []


def test_keys_sort_by_their_bytes_and_weigh_as_in_streaming():
    class Numbers(Count):
        def mapper(self, _, line):
            yield json.loads(line), 1

    run = mr.from_mrjob(Numbers).run(mr.text('9\n10\n"a"\n[1]\n9\nnull\n'))
    assert run.output == [("a", 1), (10, 1), (9, 2), ([1], 1), (None, 1)]
    assert (
        run.counters["Map output bytes"]
        == sum(map(len, ["9", "10", '"a"', "[1]", "9", "null"])) + 6 * 3
    )
    parts = mr.from_mrjob(Count).run(mr.text("a b c d"), reducers=3).parts
    assert all(mr.hash_partitioner(f'"{k}"', 1, 3) == n for n, p in enumerate(parts) for k, _ in p)


class Lists(MRJob):
    SORT_VALUES = True

    def mapper(self, _, line):
        yield "k", int(line)

    def reducer(self, key, numbers):
        yield key, list(numbers)


def test_a_group_larger_than_memory_is_sorted_on_disk(monkeypatch):
    monkeypatch.setattr(values, "_SORTED_AT_ONCE", 10_000)
    numbers = [n * 7919 % 1000 for n in range(1000)]
    assert output(Lists, "\n".join(map(str, numbers))) == [("k", sorted(numbers, key=str))]


def test_jobconf_can_sort_values_as_numbers():
    class Descending(Lists):
        JOBCONF = {  # noqa: RUF012
            "mapreduce.job.output.key.comparator.class": "KeyFieldBasedComparator",
            "mapreduce.partition.keycomparator.options": "-k1,1 -k2,2nr",
        }

    assert output(Descending, "9\n100\n25\n", reducers=3, splits=2) == [("k", [100, 25, 9])]


def test_counters_status_stderr_and_the_environment(capsys):
    class Reports(MRJob):
        JOBCONF = {"my.flag": True, "my.name": "job"}  # noqa: RUF012

        def report(self, _, line):
            self.increment_counter("lines, all", "seen", 2)
            self.set_status("busy")
            sys.stderr.write("reporter:counter:own,n,1\n")
            print("logged", file=sys.stderr)
            yield (
                [jobconf_from_env(n) for n in ("my.flag", "my.name", "map.input.file")],
                os.environ["A"],
            )

        def steps(self):
            return [MRStep(mapper=self.report, jobconf={"my.name": "step"})]

    before = dict(os.environ), os.getcwd(), list(sys.path)
    run = mr.from_mrjob(Reports, "--cmdenv A=b").run(mr.text({"x.txt": "a\n"}))
    assert run.output == [(["true", "step", "x.txt"], "b")]
    assert (run.counters["lines; all", "seen"], run.counters["own", "n"]) == (2, 1)
    assert run.runs[0].logs["map 0"] == "logged\n"
    assert before == (dict(os.environ), os.getcwd(), sys.path)


IN_A_CELL = """
import zipfile
from mrjob.job import MRJob

class Reads(MRJob):
    FILES = ["data/own.txt", "data/pack.zip"]
    ARCHIVES = ["data/pack.zip#pack"]
    DIRS = ["data"]

    def configure_args(self):
        super().configure_args()
        self.add_file_arg("--table")
        self.add_passthru_arg("--times", type=int, default=1)

    def mapper(self, _, line):
        for path in "own.txt", self.options.table, "pack/in.txt", "data/own.txt":
            with open(path) as file:
                yield file.read() * self.options.times, zipfile.is_zipfile("pack.zip")
"""


@pytest.mark.parametrize("workers", [None, slow(2)])
@pytest.mark.parametrize("args", [["--table", "own.txt"], ["--tab=own.txt"]])
def test_files_go_with_a_class_from_a_cell(args, workers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    (tmp_path / "data/own.txt").write_text("a")
    (tmp_path / "own.txt").write_text("b")
    with zipfile.ZipFile(tmp_path / "data/pack.zip", "w") as archive:
        archive.writestr("in.txt", "c")
    cell = {"__name__": "a_notebook"}
    exec(IN_A_CELL, cell)
    found = output(cell["Reads"], "x", [*args, "--times", 2], workers=workers)
    assert found == [("aa", True), ("bb", True), ("cc", True), ("aa", True)]


def test_mapper_raw_gets_a_file_even_from_memory():
    class Sizes(MRJob):
        def mapper_raw(self, path, uri):
            yield uri, os.path.getsize(path)

    assert sorted(output(Sizes, {"a.zip": "abc", "b": ""})) == [("a.zip", 3), ("b", 0)]


def test_commands_and_filters_in_every_role():
    class Commands(Count):
        def steps(self):
            return [
                MRStep(
                    mapper=self.mapper,
                    combiner_cmd="cat",
                    reducer=self.reducer,
                    reducer_pre_filter="grep -v dog",
                ),
                MRStep(mapper_cmd="tr a-z A-Z", reducer=self.reducer),
            ]

    class EndsInACommand(MRJob):
        def steps(self):
            return [MRStep(mapper_cmd="cat", reducer_cmd="wc -l")]

    assert output(Commands) == [("CAT", 1), ("THE", 2)]
    assert [int(key) for key, _ in output(EndsInACommand)] == [2]


def test_each_task_and_role_has_an_instance_of_its_own():
    class Marks(Count):
        def mapper_init(self):
            self.mapped = True

        def combiner(self, word, counts):
            yield word, int(hasattr(self, "mapped"))

    assert output(Marks, "a") == [("a", 0)]


def test_runs_chain_with_other_classes_and_with_plain_jobs(tmp_path):
    class Doubles(MRJob):
        INPUT_PROTOCOL = protocol.JSONProtocol

        def mapper(self, word, count):
            yield word, 2 * count

    chain = mr.Pipeline(mr.from_mrjob(Count), mr.from_mrjob(Doubles), mr.Job(mr.inverse_mapper))
    assert chain.run(mr.text(TEXT)).output == [(2, "cat"), (2, "dog"), (4, "the")]
    assert mr.from_mrjob(Doubles).run(mr.records([("a", 1)])).output == [("a", 2)]
    mr.from_mrjob(Count).run(mr.text("a a"), output=tmp_path / "out", output_format="sequence")
    assert mr.Job().run(mr.SequenceInput(tmp_path / "out")).output == [("a", 2)]


class Pairs(Count):
    combiner = Count.reducer

    def mapper(self, _, line):
        yield line.split(), 1

    def mapper_final(self):
        yield {"end": True}, 0


def test_views_show_decoded_values_and_the_classs_own_code(tmp_path):
    run = mr.from_mrjob(Pairs).run(mr.text(TEXT), splits=2, reducers=2).runs[0]
    first = run.trace.of(mr.trace.Emit)[0]
    assert (first.key, first.value, first.code) == (["the", "cat"], 1, "yield line.split(), 1")
    page = run.save_html(tmp_path / "run.html").read_text(encoding="utf-8")
    assert "[the, cat]" in page and "def mapper_final(self):" in page
    assert '\\"the\\", \\"cat\\"' not in page
    assert "mapper_init or mapper_final" in run.why({"end": True}).notes[0]


@pytest.mark.parametrize("trace", [True, False])
def test_lineage_takes_decoded_keys(trace):
    run = mr.from_mrjob(Pairs).run(mr.text(TEXT * 2), splits=2, trace=trace)
    why = run.why(("the", "dog"))
    assert why.lines == ["the dog"] * 2 and why.exact


def test_lineage_through_a_protocol_without_keys():
    from mrjob.examples.mr_most_used_word import MRMostUsedWord

    run = mr.from_mrjob(MRMostUsedWord).run(mr.text("cat cat dog"), trace=False)
    assert run.output == [(None, "cat")]
    assert run.why(None).lines == [[2, "cat"], [1, "dog"]]


def test_an_output_protocol_need_not_read(tmp_path):
    class Commas:
        def write(self, key, value):
            return f"{key},{value}".encode()

    class Job(Count):
        OUTPUT_PROTOCOL = Commas

    written, run = with_mrlab(Job, [], mr.text("a a"), tmp_path)
    assert (written, run.output) == (b"a,2\n", [("a,2", None)])


def test_objects_travel_with_the_pickle_protocol():
    class Job(MRJob):
        INTERNAL_PROTOCOL = protocol.PickleProtocol

        def mapper(self, _, line):
            yield (1, 2), {line}

        def reducer(self, key, sets):
            yield str(key), sorted(set().union(*sets))

    assert output(Job, "b\na") == [("(1, 2)", ["a", "b"])]


def test_a_damaged_line_is_named_with_its_place():
    class Job(Count):
        INPUT_PROTOCOL = protocol.JSONValueProtocol

    with pytest.raises(mr.StepError, match=r"(?s)cannot read the line '{oops'.*text, line 2"):
        output(Job, '"a"\n{oops\n')
    assert output(Job, '"a"\n{oops\n', conf={"mapreduce.map.skip.maxrecords": 1}) == [("a", 1)]


def test_files_as_people_save_them():
    for encoding in "utf-8", "utf-8-sig", "latin-1":
        run = mr.from_mrjob(Count).run(mr.text("é\r\né".encode(encoding)))
        assert (run.output, run.why("é").lines) == ([("é", 2)], ["é", "é"])
    with pytest.raises(mr.InputError, match='encoding="utf-16"'):
        output(Count, "é\n".encode("utf-16"))
    assert mr.from_mrjob(Count).run(mr.text("é\n", encoding="utf-16")).output == [("é", 1)]


@pytest.mark.parametrize(
    ("cls", "args", "message"),
    [
        (Count([]), [], "Pass the class itself"),
        (Count, ["--top", "3"], "unrecognized arguments: --top"),
        (Count, ["book.txt"], "Give the input to run"),
        (type("Empty", (MRJob,), {}), [], "has no mapper, reducer or steps"),
    ],
)
def test_bad_arguments_are_refused(cls, args, message):
    with pytest.raises(mr.JobError, match=message):
        mr.from_mrjob(cls, args)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "mrlab.mrjobs.planning", raising=False)
    monkeypatch.setitem(sys.modules, "mrjob.conf", None)
    with pytest.raises(mr.JobError, match=r"\.\[mrjob\]"):
        mr.from_mrjob(Count)


PICKLES = """
import mrlab as mr
from mrjob.job import MRJob
from mrjob.protocol import PickleProtocol

class Point:
    def __init__(self, x):
        self.x = x

class Points(MRJob):
    INTERNAL_PROTOCOL = PickleProtocol

    def mapper(self, _, line):
        yield 1, Point(line)

    def reducer(self, key, points):
        yield key, sorted(point.x for point in points)

print(mr.from_mrjob(Points).run(mr.text("b\\na\\n"), splits=2, workers=2).output)
print(mr.check(Points, mr.text("b\\na\\n")).ok)
"""


@pytest.mark.slow
def test_a_notebooks_objects_are_pickled_in_other_processes():
    done = subprocess.run([sys.executable, "-c", PICKLES], capture_output=True, text=True)
    assert done.stdout == "[(1, ['a', 'b'])]\nTrue\n", done.stderr
