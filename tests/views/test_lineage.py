import itertools
import uuid

import pytest

import mrlab as mr
from tests.views.awkward import COUNT, RUNS, STORY

LINES = "".join(f"w{n % 3000} n{n}\n" for n in range(9000))
BOTH_SIZES = pytest.mark.parametrize("trace", ["all", False])


@BOTH_SIZES
def test_lines_behind_a_key(trace):
    why = COUNT.run(mr.text(LINES), splits=3, trace=trace).why("w2999")
    assert why.lines == ["w2999 n2999", "w2999 n5999", "w2999 n8999"]
    assert (why.exact, why.outputs[0].value, why.calls[0].count) == (True, 3, 3)
    assert why.to_frame()["offset"].tolist() == [LINES.index(line) for line in why.lines]


def test_a_frequent_key_is_counted_exactly_and_listed_in_part():
    why = RUNS["sampled"]().why("the", limit=5)
    assert (why.pair_count, why.record_count, len(why.records)) == (9000, 9000, 10)
    assert "The first 10 of 9,000 lines" in repr(why)


@BOTH_SIZES
def test_a_result_under_another_key_than_its_group(trace):
    def split(offset, line):
        yield tuple(line.split()), 1

    def shout(key, values):
        yield key[0].upper(), sum(values)

    job = mr.Job(split, shout, group_key=lambda key: key[0])
    assert job.run(mr.text(LINES), trace=trace).why("W7").lines == ["w7 n7", "w7 n3007", "w7 n6007"]
    inverted = COUNT.replace(reducer=lambda word, counts: [(sum(counts), word)])
    assert inverted.run(STORY, trace=trace).why(1).lines == ["the cat sat", "the dog bit the cat"]


@BOTH_SIZES
def test_map_only(trace):
    assert COUNT.run(STORY, reducers=0, trace=trace).why("ran").lines == [
        "the cat ran",
        "the dog ran",
    ]


@BOTH_SIZES
def test_a_key_that_the_reducer_dropped(trace):
    why = COUNT.replace(reducer=lambda word, counts: []).run(STORY, trace=trace).why("sat")
    assert (why.outputs, why.lines) == ([], ["the cat sat"])
    assert "nothing was emitted" in repr(why)


@BOTH_SIZES
def test_a_mapper_that_remembers_is_not_exact(trace):
    class UnderHeading(mr.Mapper):
        heading = None

        def map(self, offset, line):
            if line.startswith("#"):
                self.heading = line
            else:
                yield self.heading, 1

    why = mr.Job(UnderHeading, mr.sum_reducer).run(mr.text("#x\np\n"), trace=trace).why("#x")
    assert (why.lines, why.exact) == (["p"], False)
    assert "The mapper keeps state" in repr(why)


def test_setup_and_cleanup_are_not_exact():
    notes = RUNS["hooks"]().why("lines").notes
    assert [note[:22] for note in notes] == ["The mapper keeps state", "The reducer emits this"]


@BOTH_SIZES
def test_a_job_that_does_not_repeat_is_not_exact(trace):
    def stamped(word, counts):
        yield word, uuid.uuid4().hex

    def ticket(word, counts):
        yield word, next(tickets)

    tickets = itertools.count()
    for reducer in stamped, ticket:
        why = COUNT.replace(reducer=reducer).run(STORY, trace=trace).why("sat")
        assert "a different result when it was run again" in why.notes[0]


def test_a_small_run_still_answers_when_its_file_is_gone(tmp_path):
    (tmp_path / "a.txt").write_text("a b\n")
    run = COUNT.run(tmp_path / "a.txt")
    (tmp_path / "a.txt").unlink()
    assert (run.why("a").lines, run.why("a").exact) == (["a b"], False)


@BOTH_SIZES
def test_an_unknown_key(trace):
    with pytest.raises(mr.MapReduceError, match="no key 'cats'"):
        COUNT.run(STORY, trace=trace).why("cats")


@pytest.mark.parametrize("key", ["one", "two"])
def test_state_in_a_variable_is_not_exact(key):
    chapter = None

    def by_chapter(offset, line):
        nonlocal chapter
        if line.startswith("#"):
            chapter = line[1:]
        else:
            yield chapter, 1

    assert not mr.Job(by_chapter, mr.sum_reducer).run(mr.text("#one\na\n#two\nb\n")).why(key).exact


def test_a_reducer_that_remembers_is_not_exact():
    class Running(mr.Reducer):
        total = 0

        def reduce(self, word, counts):
            self.total += sum(counts)
            yield word, self.total

    assert (
        "The reducer keeps state" in COUNT.replace(reducer=Running).run(STORY).why("the").notes[0]
    )


def test_clicking_one_of_many_results_with_one_key():
    inverted = COUNT.replace(reducer=lambda word, counts: [(sum(counts), word)], reducers=1)
    view = inverted.run(mr.text(LINES), splits=2).show()
    listed = view.model()["tabs"][-1]["model"]["outputs"]
    assert view.answer("why:19")["results"] == [listed[19]]
    assert view.answer("find:3")["results"][0]["k"] == "3"
