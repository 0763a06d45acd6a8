import gc
import multiprocessing
import os
import signal
import subprocess
import sys

import psutil
import pytest

import mrlab as mr
from mrlab.backends import pool, sending
from tests.backends.anywhere import STORY, Anywhere
from tests.backends.conftest import heeding_signals, wait_for


class TestWorkers(Anywhere):
    @pytest.fixture
    def where(self):
        return {"workers": 2}


def is_alive(pid):
    return psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("phase", ["map", "reduce"])
def test_a_killed_workers_task_is_retried_and_counted_once(phase, tmp_path, temporary_files):
    def die_once(when):
        if when == phase and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)

    def mapper(offset, line, ctx):
        ctx.count("Lines", "seen")
        if line == "29000":  # after spills have been written
            die_once("map")
        yield line, 1

    def reducer(key, ones):
        if key == "9990":  # after most of the part has
            die_once("reduce")
        yield key, sum(ones)

    job, lines = mr.Job(mapper, reducer), mr.text("".join(f"{n}\n" for n in range(30_000)))
    options = {"splits": 2, "schedule": mr.Schedule(spill_every=5000)}
    run = job.run(lines, workers=2, **options)
    assert list(run.logs.values()) == ["The worker of attempt 1 died.\n"]
    expected = job.run(lines, **options)
    assert (run.output, run.counters) == (expected.output, expected.counters)
    del run, expected
    gc.collect()
    assert list(temporary_files.iterdir()) == []


def test_a_task_that_always_kills_its_worker_fails_the_job(tmp_path):
    def crash(offset, line):
        with (tmp_path / "tries").open("a") as file:
            file.write("x")
        os._exit(1)

    with pytest.raises(mr.WorkerError, match="each of 4 attempts at task map 0"):
        mr.Job(crash).run(mr.text("a"), workers=1)
    assert (tmp_path / "tries").read_text() == "xxxx"


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_or_script_outlives_ctrl_c_or_the_parent(ending, tmp_path):
    code = """
import os, pathlib, subprocess, time
import mrlab as mr
def stay(offset, line):
    pathlib.Path(f"{os.getpid()}.pid").touch()
    time.sleep(600)
    yield line, 1
script = mr.streaming(["sh", "-c", f"touch {os.getcwd()}/$$.pid; sleep 600"])
mr.Job().run([mr.text("a", mapper=stay), mr.text("b", mapper=script)], workers=2, output="out")
"""
    (tmp_path / "tmp").mkdir()
    environment = os.environ | {"TMPDIR": str(tmp_path / "tmp")}
    parent = subprocess.Popen(
        [sys.executable, "-c", code],
        cwd=tmp_path,
        env=environment,
        stderr=subprocess.DEVNULL,
        preexec_fn=heeding_signals,
    )
    wait_for(lambda: len(list(tmp_path.glob("*.pid"))) == 2)
    parent.send_signal(ending)
    assert parent.wait(60) != 0
    wait_for(lambda: not any(is_alive(int(path.stem)) for path in tmp_path.glob("*.pid")), 20)
    if ending == signal.SIGINT:
        assert [path.name for path in tmp_path.rglob("*") if path.suffix != ".pid"] == ["tmp"]


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_script_without_a_main_guard_on_every_start_method(method, tmp_path):
    (tmp_path / "helper.py").write_text("STEP = 1\n")
    (tmp_path / "script.py").write_text(f"""
import multiprocessing, helper, mrlab as mr
multiprocessing.set_start_method({method!r})
helper.STEP = 2  # in this process only
class Words(mr.Mapper):
    def map(self, offset, line):
        yield from ((word, helper.STEP) for word in line.split())
print(mr.Job(Words, mr.sum_reducer).run(mr.text("a b\\na\\n"), splits=2, workers=2).output)
""")
    output = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True)
    assert output == "[('a', 4), ('b', 2)]\n"


def test_a_worker_that_is_starting_up_does_not_hear_ctrl_c():
    before = set(psutil.Process().children())
    with pool.WorkerPool() as workers:
        worker = workers.worker(0, 0)
        for child in set(psutil.Process().children()) - before:
            child.send_signal(signal.SIGINT)
        assert worker.is_ready()


def test_map_output_does_not_pass_through_the_parent(monkeypatch):
    replies, unpack = [], sending.TaskSender.unpack
    monkeypatch.setattr(
        sending.TaskSender, "unpack", lambda *args: replies.append(args[1]) or unpack(*args)
    )

    def mapper(offset, line):
        yield from [(1, "first"), (1, "in" + "-transit")]

    def reducer(key, values):
        yield key, len(list(values))

    assert mr.Job(mapper, reducer).run(mr.text("a"), workers=1, trace=False).output == [(1, 2)]
    assert len(replies) == 2 and not any(b"in-transit" in reply for reply in replies)


def test_all_workers_hash_alike(monkeypatch, word_count):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    job = word_count.replace(partitioner=lambda key, value, n: hash(key) % n, reducers=5)
    assert sorted(job.run(STORY, splits=4, workers=3).output) == word_count.run(STORY).output


def test_too_few_splits_are_kept_and_the_run_says_once_what_to_pass(capsys):
    result = mr.iterate(mr.Job(), mr.text("a\nb\n"), rounds=2, workers=2)
    assert len(result.runs[0].splits) == 1
    assert capsys.readouterr().out == (
        "You asked for workers=2, but the job has only 1 map task. "
        "To keep all workers busy, pass splits=2 and reducers=2.\n"
    )


def test_the_rounds_of_an_iteration_share_workers_which_end_with_it():
    def whose(key, pids):
        yield key, [*pids, os.getpid()]

    [(_, pids)] = mr.iterate(mr.Job(whose), mr.records({0: []}), rounds=3, workers=1).output
    assert len(set(pids)) == 1 and pids[0] != os.getpid() and not is_alive(pids[0])


def in_a_worker(function):
    return mr.Job(lambda offset, line: [(0, function())]).run(mr.text("a"), workers=1).output[0][1]


def test_a_warm_worker_serves_the_next_job_unless_it_died_or_a_new_one_would_differ(monkeypatch):
    first = in_a_worker(os.getpid)
    assert in_a_worker(os.getpid) == first
    os.kill(first, signal.SIGKILL)
    wait_for(lambda: not is_alive(first))
    assert mr.Job().run(mr.text("a"), workers=1).logs == {}
    second = in_a_worker(os.getpid)
    monkeypatch.setenv("CITY", "Oslo")
    assert in_a_worker(lambda: os.environ["CITY"]) == "Oslo" and not is_alive(second)


def test_a_warm_worker_sees_edited_and_new_modules(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "folder").mkdir()  # a package without __init__.py

    def imported():
        from folder import settings

        return settings.CITY, os.getpid()

    pid = in_a_worker(os.getpid)
    for city in "Oslo", "Tromsø":
        (tmp_path / "folder" / "settings.py").write_text(f"CITY = {city!r}", encoding="utf-8")
        assert in_a_worker(imported) == (city, pid)


def test_a_warm_worker_ends_when_idle_and_keeps_no_child(monkeypatch):
    child = in_a_worker(lambda: subprocess.Popen(["sleep", "600"]).pid)
    wait_for(lambda: not is_alive(child), 20)
    monkeypatch.setattr(pool, "IDLE_SECONDS", 0.01)
    pid = in_a_worker(os.getpid)
    wait_for(lambda: not is_alive(pid), 20)


def test_a_thread_that_a_step_leaves_does_not_keep_python_from_exiting():
    code = """
import threading, time, mrlab as mr
def mapper(offset, line):
    threading.Thread(target=time.sleep, args=[600]).start()
mr.Job(mapper).run(mr.text("a"), workers=1)
"""
    assert subprocess.run([sys.executable, "-c", code], timeout=120).returncode == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"workers": 0}, "of at least 1"),
        ({"workers": "many"}, '"all"'),
        ({"workers": 10**6}, "up to 256"),
        ({"backend": "dask"}, "pass workers="),
        ({"workers": 2, "backend": "spark"}, "not both"),
        ({"workers": 2, "schedule": mr.Schedule(hash_seeds=[1])}, "processes of its own"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(mr.JobError, match=message):
        mr.Job().run(STORY, **options)


def test_spark_without_the_extra_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark.sql", None)
    with pytest.raises(mr.JobError, match=r"\.\[spark\]"):
        mr.Job().run(STORY, backend="spark")
