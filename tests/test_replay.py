"""Views and the checker run a job again, and that changes nothing outside its tasks."""

import csv
import gzip
import http.server
import logging
import os
import random
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from sqlite3 import connect

import pandas as pd
import pytest

import mrlab as mr
from mrlab.errors import InputChangedError, ReplayError
from mrlab.grading import load
from mrlab.resources import course_folder

TEXT = "the cat\na dog\nthe end\n"


def job_that(effect, **options):
    def total(word, counts):
        effect(word)
        yield word, sum(counts)

    return mr.Job(mr.token_count_mapper, total, **options)


def contents(folder):
    return {path: path.is_dir() or path.read_bytes() for path in folder.rglob("*")}


def append(folder, word):
    with open(folder / "words.txt", "a") as file:
        file.write(word)


def replace_atomically(folder, word):
    with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as file:
        file.write(word)
    os.replace(file.name, folder / "words.txt")


def append_and_swallow(folder, word):
    with suppress(Exception):
        append(folder, word)


def append_in_a_thread(folder, word):
    with ThreadPoolExecutor(1) as pool:
        pool.submit((folder / f"{word}.txt").write_text, os.urandom(8).hex())


def insert(folder, word):
    with closing(connect(folder / "words.db")) as connection, connection:
        connection.execute("CREATE TABLE IF NOT EXISTS words (word)")
        connection.execute("INSERT INTO words VALUES (?)", [word])


def delete_tree(folder, word):
    shutil.rmtree(folder / "mine", ignore_errors=True)


EFFECTS = [
    append,
    replace_atomically,
    append_and_swallow,
    append_in_a_thread,
    insert,
    delete_tree,
    lambda folder, word: (folder / "mine" / "notes.txt").unlink(missing_ok=True),
    lambda folder, word: (folder / os.urandom(4).hex()).mkdir(),
    lambda folder, word: pd.DataFrame([word]).to_csv(folder / "words.csv", mode="a"),
    lambda folder, word: shutil.copyfile(__file__, folder / os.urandom(4).hex()),
    lambda folder, word: subprocess.run([sys.executable, "-S", "-c", "open('x', 'a')"], cwd=folder),
]


def look_in_every_way(job, run, pages):
    why = run.why("the")
    assert why.lines == ["the cat", "the end"]
    assert not why.exact and "allow_writes=True" in why.notes[0]
    assert "side effect" in run.show().reply("partitions:3")["error"]
    assert "side effect" in run.save_html(pages / "run.html").read_text(encoding="utf-8")
    assert [finding.kind for finding in mr.check(job, mr.text(TEXT)).findings] == ["side effect"]


@pytest.mark.parametrize("effect", EFFECTS)
def test_looking_repeats_no_side_effect(effect, tmp_path, tmp_path_factory):
    job = job_that(lambda word: effect(tmp_path, word))
    run = job.run(mr.text(TEXT))
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "notes.txt").write_text("written since")
    before = contents(tmp_path)
    look_in_every_way(job, run, tmp_path_factory.mktemp("pages"))
    assert contents(tmp_path) == before


WRITERS = {
    "write": lambda file: lambda word: file.write(f"{word}\n"),
    "print": lambda file: lambda word: print(word, file=file),
    "csv": lambda file: csv.writer(file, delimiter="|").writerow,
}


@pytest.mark.parametrize("opener", [open, gzip.open])
@pytest.mark.parametrize("writer", WRITERS)
def test_file_that_was_opened_earlier_is_guarded_and_still_works(writer, opener, tmp_path):
    with opener(tmp_path / "words", "wt") as file:
        job = job_that(WRITERS[writer](file))
        look_in_every_way(job, job.run(mr.text(TEXT)), tmp_path)
        file.write("last\n")
    with opener(tmp_path / "words", "rt") as file:
        assert file.read().replace("|", "").split() == ["a", "cat", "dog", "end", "the", "last"]


@pytest.mark.parametrize("name", [":memory:", "words.db"])
def test_connection_that_was_opened_earlier_is_guarded(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with closing(sqlite3.connect(name)) as connection:
        cursor = connection.execute("CREATE TABLE words (word)")
        job = job_that(lambda word: cursor.execute("INSERT INTO words VALUES (?)", [word]))
        look_in_every_way(job, job.run(mr.text(TEXT)), tmp_path)
        cursor.execute("INSERT INTO words VALUES ('last')")
        assert connection.execute("SELECT count(*) FROM words").fetchall() == [(6,)]


def test_simulated_hdfs_is_guarded(tmp_path):
    hdfs = mr.Cluster().hdfs
    job = job_that(lambda word: hdfs.pipe_file(f"/{os.urandom(4).hex()}", b"x"))
    run = job.run(mr.text(TEXT))
    with pytest.raises(ReplayError, match="simulated HDFS"):
        run.again()


@pytest.fixture
def server():
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.methods.append(self.command)
            self.send_response(204)
            self.end_headers()

        def do_POST(self):
            self.do_GET()

        def log_message(self, *arguments):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.methods, httpd.url = [], f"http://127.0.0.1:{httpd.server_port}"
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        yield httpd
        httpd.shutdown()


def test_requests_may_read_but_not_write(server):
    def run_with(data):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return job_that(lambda word: opener.open(server.url, data).close()).run(mr.text("a"))

    assert run_with(None).why("a").exact
    assert "POST request" in run_with(b"").why("a").notes[0]
    assert server.methods.count("POST") == 1
    run = job_that(lambda word: socket.create_connection(server.server_address).close())
    assert "network connection" in run.run(mr.text("a")).why("a").notes[0]


def test_reading_printing_and_private_files_go_on_working(tmp_path):
    insert(tmp_path, "cat")
    (tmp_path / "stop.txt").write_text("a")

    def harmless(word):
        print((tmp_path / "stop.txt").read_text())
        tmp_path.mkdir(exist_ok=True)
        with closing(sqlite3.connect(tmp_path / "words.db")) as connection:
            assert connection.execute("SELECT * FROM words").fetchall() == [("cat",)]
        with tempfile.TemporaryFile() as file, open(os.devnull, "w") as nowhere:
            print(file.write(b"x"), file=nowhere)
        folder = Path(tempfile.mkdtemp())
        (folder / "inner").mkdir()
        insert(folder / "inner", word)
        replace_atomically(folder, word)
        shutil.rmtree(folder)
        mr.Job(cache=[tmp_path / "stop.txt"]).run(mr.text(word))

    job = job_that(harmless)
    assert job.run(mr.text(TEXT)).why("the").exact
    assert mr.check(job, mr.text("a b")).ok


@pytest.mark.parametrize("mode", ["a", "w"])
def test_log_that_a_step_opens_keeps_every_message(mode, tmp_path, request):
    log, name = tmp_path / "job.log", request.node.name

    def logged(word):
        logger = logging.getLogger(name)
        if not logger.handlers:
            logger.addHandler(logging.FileHandler(log, mode))
        logger.warning("saw %s", word)

    log.write_text("earlier\n")
    assert mr.check(job_that(logged), mr.text("a b")).ok
    job_that(logged).run(mr.text("real"))
    logging.getLogger(name).handlers.pop().close()
    lines = log.read_text().splitlines()
    assert (lines[0], lines[-1], set(lines[1:-1])) == ("earlier", "saw real", {"saw a", "saw b"})


def test_writes_can_be_allowed(tmp_path):
    def written():
        return len((tmp_path / "words.txt").read_text())

    job = job_that(lambda word: append(tmp_path, "x"))
    assert job.run(mr.text("a")).why("a", allow_writes=True).exact and written() > 1
    assert job.replace(allow_writes=True).run(mr.text("a")).again().output == [("a", 1)]
    assert mr.check(job, mr.text("a"), allow_writes=True).ok
    assert mr.check(job.replace(allow_writes=True), mr.text("a")).ok


def test_workers_are_guarded_too(tmp_path):
    job = job_that(lambda word: append(tmp_path, word))
    run = job.run(mr.text("a b\n" * 10_000), workers=1)
    why = run.why("a")
    assert why.lines and "words.txt" in why.notes[0]
    with pytest.raises(ReplayError, match=r"its reducer total has a side effect\. It writes to"):
        run.again(reducers=2)
    assert (tmp_path / "words.txt").read_text() == "ab"


def test_replay_leaves_the_random_numbers_and_stops_at_no_breakpoint(monkeypatch):
    stops = []
    monkeypatch.setattr(sys, "breakpointhook", lambda: stops.append(1))
    run = job_that(lambda word: (random.random(), breakpoint())).run(mr.text("a"))
    state = random.getstate()
    run.why("a")
    assert (random.getstate(), stops) == (state, [1])


def test_again_takes_any_field_of_a_schedule():
    job = mr.Job(reducer=lambda key, values: [(key, list(values))])
    run = job.run(mr.records([("a", 1), ("a", 2), ("a", 3)]))
    assert run.again(value_order="reversed").output == [("a", [3, 2, 1])]
    assert len(run.again(splits=[1, 2]).splits) == 2
    with pytest.raises(mr.JobError, match="Did you mean 'reducers'"):
        run.again(reducer=2)


@pytest.mark.parametrize("new", [b"new\n" * 100, b"new\n" * 120, b"", b"\xff" * 400, None])
def test_input_that_changes_during_a_run_fails_it(new, tmp_path):
    path = tmp_path / "words.txt"
    path.write_bytes(b"old\n" * 100)

    class SavedMeanwhile(mr.Mapper):
        def cleanup(self):
            if self.ctx.task == 0:
                path.unlink() if new is None else path.write_bytes(new)

    with pytest.raises(mr.InputError, match=r"words\.txt has been (changed|.* deleted) while"):
        mr.Job(SavedMeanwhile).run(path, splits=2, output=tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("filler", [0, 10_000])
def test_input_that_changed_since_the_run_is_refused(filler, tmp_path, word_count):
    path = tmp_path / "words.txt"
    path.write_text("a dog\n" * filler + "the cat\n")
    run = word_count.run(path)
    path.write_text("a dog\n" * filler + "the fox\n")
    with pytest.raises(InputChangedError, match="since the run"):
        run.why("the")
    assert "since the run" in run.show().reply("partitions:2")["error"]


def test_large_file_cached_file_and_hdfs_file_are_watched_too(tmp_path):
    large, side, cluster = tmp_path / "large.txt", tmp_path / "side.txt", mr.Cluster()
    large.write_text(("x" * 2**10 + "\n") * 2**10)
    side.write_text("a")
    cluster.hdfs.pipe_file("in.txt", b"a")
    runs = [
        mr.Job().run(large),
        mr.Job(cache=[side]).run(mr.text("a")),
        mr.Job().run(cluster.url("in.txt")),
    ]
    large.write_text(("y" * 2**10 + "\n") * 2**10)
    side.write_text("b")
    cluster.hdfs.pipe_file("in.txt", b"b")
    for run in runs:
        with pytest.raises(InputChangedError):
            run.again()


def test_replay_reads_only_the_files_of_the_first_run(tmp_path, word_count):
    (tmp_path / "a.txt").write_text("the cat\n")
    run = word_count.run(tmp_path)
    (tmp_path / "b.txt").write_text("the dog\n")
    (tmp_path / "a.txt").write_text("the cat\n")  # saved again, but the same
    assert run.again(reducers=2).counters["Map input records"] == 1


def test_check_of_an_exercise_writes_nothing(tmp_path):
    exercises = load(course_folder("exercises") / "01-first-jobs/problems_01_first_jobs.py")
    job = job_that(lambda word: append(tmp_path, word), allow_writes=True)
    assert "side effect" in exercises.judge("warm_days", job).cause
    exercises = load(course_folder("exercises") / "21-pig/problems_21_pig.py")
    name, problem = next(
        (n, p)
        for n, p in exercises.problems.items()
        if hasattr(p, "language") and p.language == "Pig"
    )
    script = f"STORE {next(iter(problem.files))} INTO '{tmp_path.as_posix()}/out';"
    assert "outside its task" in exercises.judge(name, script).case
    assert list(tmp_path.iterdir()) == []
