import os
import signal
import subprocess
import sys

import pytest

from tests.backends.conftest import heeding_signals, wait_for

JOBS = """
import time
import mrlab as mr

def words(offset, line, ctx):
    print("debug")
    for word in line.split():
        if len(word) >= ctx.conf["least"]:
            yield word, 1

def parse(offset, line):
    yield int(line), None

def look_up(offset, line, ctx):
    import shouting
    yield shouting.shout(ctx.cache["side"].read_text()), ctx.conf["colour"]

def stay(offset, line):
    open("started", "w").close()
    time.sleep(600)

count = mr.Job(words, mr.sum_reducer, conf={"least": 1})
one_part = count.replace(reducers=1)
ranked = mr.Pipeline(count, mr.Job(mr.inverse_mapper, sort_key=mr.descending))
failing, looking, staying = mr.Job(parse), mr.Job(look_up), mr.Job(stay)
cities = mr.Job(lambda offset, row: [(row["city"], row["n"])])
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "jobs.py").write_text(JOBS)
    (tmp_path / "in.txt").write_text("the cat\nthe horse\n")
    return tmp_path


@pytest.fixture
def mrlab(folder):
    def run(*words):
        words = [
            part for word in words for part in (word.split() if isinstance(word, str) else word)
        ]
        done = subprocess.run(
            [sys.executable, "-m", "mrlab", *words], cwd=folder, capture_output=True, text=True
        )
        assert done.stdout == ""
        done.parts = {path.name: path.read_text() for path in sorted(folder.glob("out/part-*"))}
        return done

    return run


def test_a_run_writes_parts_counters_and_a_page(mrlab, folder):
    done = mrlab("run jobs:count in.txt in.txt out --html views.html --workers 3")
    assert (done.returncode, done.parts) == (0, {"part-r-00000": "cat\t2\nhorse\t2\nthe\t4\n"})
    assert "\tMap-Reduce Framework\n\t\tMap input records=4\n" in done.stderr
    assert "pass --splits 3 and -D mapreduce.job.reduces=3." in done.stderr
    assert "horse" in (folder / "views.html").read_text()


def test_the_driver_beats_d_which_beats_conf_files_and_the_jobs_defaults(mrlab, folder):
    (folder / "site.xml").write_text(
        "<configuration><property><name>mapreduce.job.reduces</name><value>3</value></property>"
        "<property><name>least</name><value>4</value></property></configuration>"
    )
    done = mrlab("run jobs.py:count -conf site.xml in.txt out")
    assert (len(done.parts), "".join(done.parts.values())) == (3, "horse\t1\n")
    done = mrlab(
        "run jobs:count -Dmapreduce.job.reduces=5 -D mapred.reduce.tasks=2 -conf site.xml in.txt "
        "out --overwrite"
    )
    assert len(done.parts) == 2
    done = mrlab(
        "run jobs:one_part -D mapred.reduce.tasks=10 -fs file:/// -jt local in.txt out --overwrite"
    )
    assert len(done.parts) == 1 and "reducers=1, which overrides -D" in done.stderr


def test_a_pipeline_a_table_and_another_file_system(mrlab, folder):
    assert mrlab("run jobs:ranked in.txt out").parts["part-r-00000"].startswith("2\tthe\n")
    (folder / "t.csv").write_bytes("city;n\nMalmö;2\n".encode("cp1252"))
    done = mrlab("run jobs:cities t.csv out --input-format csv --overwrite")
    assert done.returncode == 3 and "--encoding cp1252" in done.stderr
    done = mrlab(
        "run jobs:cities -fs",
        [f"file://{folder}"],
        "/t.csv out --input-format csv --encoding cp1252 --overwrite",
    )
    assert done.parts == {"part-r-00000": "Malmö\t2\n"}


def test_files_and_libraries_reach_workers(mrlab, folder):
    (folder / "lib").mkdir()
    (folder / "lib/shouting.py").write_text("shout = str.upper")
    (folder / "x.txt").write_text("hi")
    done = mrlab(
        "run jobs:looking -files x.txt#side -libjars lib -D colour=a=b in.txt out --workers 1"
    )
    assert done.parts == {"part-r-00000": "HI\ta=b\n" * 2}


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ("jobs:failing in.txt out", 1, "in.txt, line 1"),
        ("jobs:cuont in.txt out", 2, "Did you mean 'count'?"),
        ("jobs in.txt out", 2, "It has count, one_part"),
        ("job:count in.txt out", 2, "Did you mean 'jobs'?"),
        ("broken:job in.txt out", 2, "ZeroDivisionError"),
        ("jobs:count in.txt", 2, "Missing argument"),
        ("jobs:count –D least=2 in.txt out", 2, "long dash"),
        ("jobs:count -flies x in.txt out", 2, "Did you mean '-files'?"),
        ("jobs:count -D least in.txt out", 2, "NAME=VALUE"),
        ("jobs:count -D least=few in.txt out", 2, "least must be a number"),
        ("jobs:count -conf in.txt in.txt out", 2, "XML"),
        ("jobs:count -jt master:54311 in.txt out", 2, "job tracker"),
        ("jobs:count -libjars x.jar in.txt out", 2, "Java"),
        ("jobs:count --html jobs.py in.txt out", 2, ".html"),
        ("jobs:count nothing.txt out", 3, "does not exist"),
        ("jobs:count -files nothing in.txt out", 3, "in the cache"),
        ("jobs:count in.txt .", 4, "--overwrite"),
        ("jobs:count jobs.py in.txt --overwrite", 4, "is a file"),
    ],
)
def test_exit_codes(mrlab, folder, words, code, message):
    (folder / "broken.py").write_text("1 / 0")
    done = mrlab("run", words)
    assert (done.returncode, done.parts) == (code, {})
    assert message in done.stderr and f"mrlab{os.sep}cli" not in done.stderr


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_run_leaves_nothing(folder, ending):
    process = subprocess.Popen(
        [sys.executable, "-m", "mrlab", "run", "jobs:staying", "in.txt", "new/out"],
        cwd=folder,
        preexec_fn=heeding_signals,
    )
    wait_for((folder / "started").exists)
    process.send_signal(ending)
    assert process.wait(60) == 130 and not (folder / "new").exists()


def test_options_reach_the_jobs_own_format(mrlab, folder):
    (folder / "t.csv").write_text("date,min,max\n01/02/24,1,3\nTotal,1,3\n")
    words = "--input-option dates=%d/%m/%y --input-option total_row=True --header t.csv out"
    done = mrlab("run", f"mrlab.examples.means:monthly_mean {words}")
    assert list(done.parts.values()) == ["022024\t3.0\n"], done.stderr


def test_streaming_with_hadoops_flags(mrlab, folder):
    (folder / "bin").mkdir()
    (folder / "bin/map.sh").write_text(
        '#!/bin/sh\nfor w in $(cat); do printf "$KIND:$w\\t1\\n"; done\n'
    )
    (folder / "more.txt").write_text("cat\n")
    done = mrlab(
        "streaming -files bin/map.sh -D mapred.map.tasks=3 -input in.txt more.txt -input "
        "more.txt,more.txt",
        "-output out -mapper map.sh -reducer aggregate -numReduceTasks 2 -cmdenv KIND=LongValueSum",
    )
    assert list(done.parts) == ["part-00000", "part-00001"]
    assert sorted("".join(done.parts.values()).splitlines()) == ["cat\t4", "horse\t1", "the\t2"]
    assert "Map tasks: 5." in done.stderr


def test_streaming_partitions_and_sorts_by_fields(mrlab, folder):
    """The example in Hadoop's manual for Streaming, with its comparator's options."""
    (folder / "in.txt").write_text("11.12.1.2\n11.14.2.3\n11.11.4.1\n11.12.1.1\n11.14.2.2\n")
    done = mrlab(
        "streaming -D stream.map.output.field.separator=. -D stream.num.map.output.key.fields=4",
        "-D map.output.key.field.separator=. -D mapreduce.partition.keypartitioner.options=-k1,2",
        "-D "
        "mapreduce.job.output.key.comparator.class=org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator",
        "-D mapreduce.partition.keycomparator.options=-k4,4nr -D mapreduce.job.reduces=12",
        "-input in.txt -output out -mapper /bin/cat -combiner cat -reducer cat",
        "-partitioner org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner",
    )
    assert sorted(filter(None, done.parts.values())) == [
        "11.11.4.1\t\n",
        "11.12.1.2\t\n11.12.1.1\t\n",
        "11.14.2.3\t\n11.14.2.2\t\n",
    ], done.stderr


def test_streaming_without_a_reducer_and_with_a_failing_script(mrlab):
    done = mrlab("streaming -jt local -input in.txt -output out -reducer NONE -mapper", ["cut -c1"])
    assert done.parts == {"part-00000": "t\t\nt\t\n"}
    done = mrlab("streaming -input in.txt -output other -mapper", ["ls --no-such-option"])
    assert done.returncode == 1 and "no-such-option" in done.stderr
