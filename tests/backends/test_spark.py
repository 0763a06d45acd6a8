"""One class, so that one process of the test run starts the cluster."""

import _thread
import importlib.util
import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

import mrlab as mr
from mrlab.backends import sending
from mrlab.backends.spark.rdd_file import RddFile
from tests.backends.anywhere import STORY, Anywhere, by_first, files_in, numbers
from tests.backends.conftest import wait_for
from tests.backends.standalone import Standalone

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = Standalone(tmp_path_factory.mktemp("spark"))
    try:
        cluster.start()
        yield cluster
    finally:
        cluster.stop()


@pytest.fixture(scope="module")
def spark(cluster):
    from pyspark.sql import SparkSession

    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.executor.memory": "600m",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.shuffle.io.maxRetries": "0",
        "spark.shuffle.readHostLocalDisk": "false",  # as if the workers were two machines
        "spark.locality.wait": "0",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", cluster.python)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        session = SparkSession.builder.master(cluster.url).config(map=settings).getOrCreate()
    yield session
    session.stop()


class TestSpark(Anywhere):
    @pytest.fixture
    def where(self, spark):
        return {"backend": spark}

    def test_executors_have_only_the_mrlab_that_was_sent(self, spark):
        def look(offset, line):
            yield importlib.util.find_spec("mrlab").origin, bool(importlib.util.find_spec("pandas"))

        [(origin, has_pandas)] = mr.Job(look).run(mr.text("a"), backend="spark").output
        assert "mrlab.zip" in origin and not has_pandas

    def test_with_an_output_folder_no_data_comes_to_the_driver(self, spark, tmp_path, monkeypatch):
        replies, unpack = [], sending.TaskSender.unpack
        monkeypatch.setattr(
            sending.TaskSender, "unpack", lambda *a: replies.append(a[1]) or unpack(*a)
        )
        monkeypatch.setattr(RddFile, "_fetch_from", None)
        data = numbers(tmp_path / "numbers.txt", 50_000)
        grouped = mr.Job(by_first, group_key=abs, reducers=2)
        mr.Pipeline(grouped, mr.Job()).run(data, splits=2, output=tmp_path / "a", backend=spark)
        first = grouped.run(data, output=tmp_path / "b", backend=spark)
        mr.iterate(mr.Job(), first, output=tmp_path / "c", backend=spark)
        assert files_in(tmp_path / "a") == files_in(tmp_path / "c")
        assert len(files_in(tmp_path / "a")["part-r-00000"]) == data.stat().st_size
        assert max(map(len, replies)) < data.stat().st_size / 20

    def test_ctrl_c_cancels_the_tasks(self, spark, tmp_path, word_count):
        def stay(offset, line):
            (tmp_path / "started").touch()
            time.sleep(600)

        def interrupt():
            wait_for((tmp_path / "started").exists)
            _thread.interrupt_main()

        threading.Thread(target=interrupt).start()
        with pytest.raises(KeyboardInterrupt):
            mr.Job(stay).run(STORY, backend=spark)
        assert word_count.run(STORY, backend=spark).output == word_count.run(STORY).output

    def test_a_task_that_always_crashes(self, spark):
        with pytest.raises(mr.WorkerError, match=r"Spark gave up the map phase.*failed 4 times"):
            mr.Job(lambda offset, line: os._exit(1)).run(mr.text("a"), backend=spark)

    def test_a_session_of_our_own_from_the_command_line(self, tmp_path):
        (tmp_path / "in.txt").write_text("b\na\nb\n")
        flags = [
            "-jt",
            "spark",
            "-input",
            "in.txt",
            "-output",
            "out",
            "-mapper",
            "cat",
            "-reducer",
            "uniq",
        ]
        environment = {name: value for name, value in os.environ.items() if "SPARK" not in name}
        command = [sys.executable, "-m", "mrlab", "streaming", *flags]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)
        assert files_in(tmp_path / "out") == {"part-00000": b"a\t\nb\t\n", "_SUCCESS": b""}

    def test_a_worker_is_killed_with_map_output_on_it(self, spark, cluster, tmp_path):
        """Last but one, for it leaves one worker."""

        def mapper(offset, line, ctx):
            if line.startswith("0 "):
                (tmp_path / f"mapped-{time.time_ns()}").touch()
                (tmp_path / "mapper").write_text(str(os.getppid()))
            ctx.count("Lines", "seen")
            yield from by_first(offset, line)

        def reducer(key, values):
            (tmp_path / "reducing").touch() if key < 8 else None
            while key < 8 and not (tmp_path / "killed").exists():
                time.sleep(0.05)
            yield key, list(values)

        def kill():
            wait_for((tmp_path / "reducing").exists)
            family = psutil.Process(int((tmp_path / "mapper").read_text())).parents()
            [worker] = {process.pid for process in family} & {p.pid for p in cluster.processes}
            os.killpg(worker, signal.SIGKILL)
            (tmp_path / "killed").touch()

        job, data = mr.Job(mapper, reducer, reducers=4), numbers(tmp_path / "numbers.txt", 20_000)
        threading.Thread(target=kill).start()
        there = job.run(data, splits=4, output=tmp_path / "there", backend=spark)
        assert len(list(tmp_path.glob("mapped-*"))) == 2 and cluster.alive_workers() == 1
        here = job.run(data, splits=4, output=tmp_path / "here")
        assert there.counters == here.counters
        assert files_in(tmp_path / "there") == files_in(tmp_path / "here")

    def test_after_the_session_has_stopped(self, spark, tmp_path):
        data = numbers(tmp_path / "numbers.txt", 30_000)
        kept = mr.Job(by_first).run(data, backend=spark)
        written = mr.Job(by_first).run(data, output=tmp_path / "out", backend=spark)
        spark.stop()
        assert kept.output == mr.Job(by_first).run(data).output
        with pytest.raises(mr.WorkerError, match="Read the part files"):
            written.output[0]
        with pytest.raises(mr.JobError, match="has been stopped"):
            mr.Job().run(data, backend=spark)
