import gc
import itertools
import pickle
import sys
import traceback

import pytest

import mrlab as mr

TEXT = mr.text({"prices.txt": "tea 2\nbun 1\njam ?\npie 4\n"})


def parse(line):
    item, price = line.split()
    return item, int(price)


def prices(offset, line):
    yield parse(line)


def test_error_says_where_and_keeps_only_the_students_frames():
    with pytest.raises(mr.MapReduceError) as caught:
        mr.Job(mapper=prices).run(TEXT, split_size=10)
    error = caught.value
    assert (error.phase, error.task, error.path, error.line) == ("map", "map 1", "prices.txt", 3)
    assert isinstance(error.__cause__, ValueError)
    for part in "mapper prices", "map phase", "task map 1", "prices.txt, line 3", "(12, 'jam ?')":
        assert part in str(error)
    frames = [frame.name for frame in traceback.extract_tb(error.__traceback__)]
    assert frames[1:] == ["prices", "parse"]
    assert "engine" not in "".join(traceback.format_exception(error)).replace(__file__, "")
    *_, (innermost, _) = traceback.walk_tb(error.__traceback__)
    assert innermost.f_locals["price"] == "?"  # where %debug opens
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


@pytest.mark.parametrize(
    ("role", "phase"),
    [
        ("combiner", "combine"),
        ("reducer", "reduce"),
        ("partitioner", "partition"),
        ("sort_key", "sort"),
        ("group_key", "group"),
    ],
)
def test_every_function_is_blamed_by_name_and_key(role, phase):
    def fragile(key, *rest):
        if key == "jam":
            raise LookupError("no jam")
        return {"partitioner": 0, "sort_key": key, "group_key": key}.get(role)

    with pytest.raises(mr.StepError, match=f"(?s)no jam.*{role} fragile.*'jam'") as caught:
        mr.Job(mapper=mr.token_count_mapper, **{role: fragile}).run(TEXT)
    assert caught.value.phase == phase
    assert traceback.extract_tb(caught.value.__traceback__)[-1].name == "fragile"


def test_sort_keys_that_cannot_be_compared():
    job = mr.Job(mapper=mr.token_count_mapper, sort_key=lambda k: int(k) if k.isdigit() else k)
    with pytest.raises(mr.StepError, match="must have the same type"):
        job.run(TEXT)


@pytest.mark.parametrize(
    ("text", "hint"), [("item price\n", "header=True"), ("tea 1\n\n", "is blank")]
)
def test_hints_for_a_header_and_a_blank_line(text, hint):
    with pytest.raises(mr.StepError, match=hint):
        mr.Job(mapper=prices).run(mr.text(text))


def test_cleanup_runs_after_map_raised_and_exit_is_an_error():
    cleaned = []

    class Quits(mr.Mapper):
        def map(self, offset, line):
            sys.exit(3)

        def cleanup(self):
            cleaned.append(True)

    with pytest.raises(mr.StepError, match="SystemExit") as caught:
        mr.Job(mapper=Quits).run(TEXT)
    assert (cleaned, caught.value.line) == ([True], 1)


@pytest.mark.parametrize("role", ["mapper", "combiner", "reducer"])
@pytest.mark.parametrize(
    ("limit", "value"), [("mrlab.call.max.pairs", ""), ("mrlab.call.max.bytes", "x" * 100)]
)
def test_a_step_that_yields_without_end_is_stopped(role, limit, value):
    def endless(key, _):
        while True:
            yield key, value

    with pytest.raises(mr.StepError, match=f"Does its loop ever end.*{limit}"):
        mr.Job(**{role: endless}).run(TEXT, conf={limit: 5000})


def test_large_values_are_not_gathered_by_the_thousand_before_they_are_counted():
    made = itertools.count()

    def endless(key, _):
        while True:
            yield key, str(next(made)) * 2**20

    with pytest.raises(mr.StepError, match="ever end"):
        mr.Job(mapper=endless).run(TEXT, conf={"mrlab.call.max.bytes": 2**22})
    assert next(made) < 10


def test_a_reducer_may_emit_all_of_a_large_group():
    run = mr.Job().run(mr.records([("k", 1)] * 9000), conf={"mrlab.call.max.pairs": 10})
    assert len(run.output) == 9000


def test_a_huge_pair_is_refused():
    def huge(offset, line):
        yield line, "x" * 2000

    with pytest.raises(mr.StepError, match=r"'tea 2' takes 2,009 bytes.*mrlab.record.max.bytes"):
        mr.Job(mapper=huge).run(TEXT, conf={"mrlab.record.max.bytes": 1000})


LARGE = mr.text("".join(f"{n:050}\n" for n in range(30_000)))


@pytest.mark.parametrize(
    ("problem", "raised"), [(KeyboardInterrupt, KeyboardInterrupt), (OSError, mr.StepError)]
)
@pytest.mark.parametrize("role", ["mapper", "reducer"])
def test_a_failure_leaves_nothing_behind(tmp_path, temporary_files, problem, raised, role):
    seen, stdout, thresholds = [], sys.stdout, gc.get_threshold()

    def late_failure(key, value):
        if key == 51 * 29_000:
            seen.extend(temporary_files.rglob("*"))
            raise problem
        yield key, str(key) * 20

    options = {"output": tmp_path / "new/out", "conf": {"io.sort.mb": 1}}
    with pytest.raises(raised):
        mr.Job(**{role: late_failure}).run(LARGE, **options)
    assert seen, "the job should have had files on disk when it failed"
    assert list(tmp_path.iterdir()) == list(temporary_files.iterdir()) == []
    assert (sys.stdout, gc.get_threshold()) == (stdout, thresholds)
    assert len(mr.Job().run(LARGE, **options).output) == 30_000


def test_large_output_waits_on_disk_and_goes_with_its_last_reader(temporary_files):
    output = mr.Job().run(LARGE).output
    gc.collect()
    assert len(list(temporary_files.glob("*/*"))) == 1
    assert (output[-1], output[1:3][0][0]) == ((51 * 29_999, f"{29_999:050}"), 51)
    del output
    gc.collect()
    assert list(temporary_files.iterdir()) == []


def test_a_failed_pipeline_leaves_no_files_of_its_earlier_jobs(temporary_files):
    with pytest.raises(mr.StepError) as caught:
        mr.Pipeline(mr.Job(), mr.Job(mapper=prices)).run(LARGE)
    assert caught.value.task == "map 0"  # the traceback is still in use
    assert list(temporary_files.iterdir()) == []
