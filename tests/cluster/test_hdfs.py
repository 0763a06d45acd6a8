import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell

import mrlab as mr

TEXT = "".join(f"line {n}\n" for n in range(100))  # 790 bytes


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text(TEXT)
    return mr.Cluster(6, block_size=100)


@given(st.integers(1, 12), st.integers(1, 4), st.integers(1, 5), st.integers(0, 99), st.data())
def test_placement_is_rack_aware_before_and_after_a_loss(nodes, racks, copies, seed, data):
    cluster = mr.Cluster(
        nodes, racks=min(racks, nodes), replication=copies, seed=seed, block_size=50
    )
    cluster.hdfs.pipe("/a", TEXT.encode())
    before = cluster.show()
    for block in before.blocks:
        own = [before.racks[node] for node in block.replicas]
        assert len(set(block.replicas)) == len(block.replicas) == min(copies, nodes)
        assert len(set(own)) >= min(2, len(set(before.racks)), len(own))
        if len(own) >= 3 and before.racks.count(own[1]) > 1 and own[0] != own[1]:
            assert own[1] == own[2]
    dead = data.draw(st.integers(0, nodes - 1))
    cluster.kill(dead)
    cluster.heal()
    after, live_racks = cluster.show(), {r for n, r in enumerate(before.racks) if n != dead}
    for old, block in zip(before.blocks, after.blocks, strict=True):
        live = after.live(block)
        assert (
            len(set(live))
            == len(live)
            == (0 if old.replicas == (dead,) else min(copies, nodes - 1))
        )
        if len(old.replicas) < 4:  # with more, a second rack is likely rather than certain
            assert len({after.racks[node] for node in live}) >= min(2, len(live_racks), len(live))


def test_a_block_whose_last_replica_is_gone(cluster):
    cluster.shell("-put a.txt /")
    first = cluster.show().blocks[0]
    cluster.kill(*first.replicas[:2])
    assert first in cluster.show().under_replicated and cluster.hdfs.cat("/a.txt").decode() == TEXT
    cluster.kill(first.replicas[2])
    cluster.heal()
    assert first in cluster.show().missing and "CORRUPT" in str(cluster.shell("fsck /"))
    message = "[Bb]lock 0 of /a.txt is missing: all its replicas were on dead nodes"
    for read in (
        lambda: cluster.shell("-cat /a.txt"),
        lambda: mr.Job().run(cluster.url("/a.txt")),
        lambda: mr.Job().run("hdfs:///a.txt", backend=cluster),
    ):
        with pytest.raises(mr.MapReduceError, match=message):
            read()
    cluster.revive(*first.replicas)
    cluster.heal()
    assert {len(block.replicas) for block in cluster.show().blocks} == {3}


def test_jobs_and_pandas_use_it_like_any_file_system(cluster, word_count):
    cluster.shell("-put a.txt")
    cluster.shell("-D dfs.blocksize=400 -Ddfs.replication=1 -put a.txt b.txt")
    run = word_count.run(
        ["hdfs:///user/student/a.txt", cluster.url("b.txt")], output="hdfs:///o/ut", backend=cluster
    )
    assert [split.length for split in run.splits] == [400, 390, *[100] * 7, 90]
    table = pd.read_csv(cluster.url("/o/ut/part-r-00000"), sep="\t", header=None)
    assert table.values.tolist()[-1] == ["line", 200]
    assert cluster.hdfs.ls("/o", detail=False) == ["/o/ut"]
    pipeline = mr.Pipeline(word_count, mr.Job())
    pipeline.run(
        "hdfs:///user/student/*.txt", output="hdfs:///o/ut", overwrite=True, backend=cluster
    )
    mr.iterate(mr.Job(), cluster.url("/o/ut"), rounds=1, output=cluster.url("/next"), workers=1)
    assert cluster.shell("-cat /next/part*").endswith("line\t200")
    assert run.why("7").lines == ["line 7", "line 7"]
    with pytest.raises(mr.InputError):
        mr.Job().run("simhdfs://nowhere/a")


def test_only_tasks_that_need_a_missing_block_fail(cluster):
    cluster.shell("-D dfs.replication=1 -put a.txt /")
    blocks = cluster.show().blocks
    cluster.kill(blocks[5].replicas[0])
    lost = {block.number for block in cluster.show().missing}
    with pytest.raises(mr.JobFailedError) as caught:
        mr.Job().run("hdfs:///a.txt", backend=cluster)
    failed = {a.task.number for a in caught.value.timeline.attempts if a.state == "failed"}
    assert lost <= failed <= lost | {number - 1 for number in lost}  # a last line may run into it


def test_failed_writes_leave_the_old_files(cluster):
    cluster.shell("-put a.txt /")
    with pytest.raises(TypeError):
        cluster.hdfs.pipe("/a.txt", "text")
    options = {"output": "hdfs:///o", "backend": cluster, "overwrite": True}
    mr.Job().run("hdfs:///a.txt", conf={"dfs.replication": 1}, **options)
    cluster.shell("-chmod 555 /o")
    before = cluster.shell("-ls -R /")
    with pytest.raises(mr.OutputError, match="read-only"):
        mr.Job().run("hdfs:///a.txt", **options)
    assert cluster.shell("-ls -R /") == before and cluster.hdfs.cat("/a.txt").decode() == TEXT
    assert cluster.hdfs.info("/o/part-r-00000")["replication"] == 1
    with pytest.raises(mr.InputError, match=r"it is hdfs:///a\.txt"):
        mr.Job().run("/a.txt", backend=cluster)


def test_a_session_at_the_shell(cluster, tmp_path):
    (tmp_path / "my [data]/deep").mkdir(parents=True)
    (tmp_path / "my [data]/deep/é.txt").write_text("é\n", encoding="utf-8")
    for command in (
        "-mkdir -p /tmp/in",
        "dfs -copyFromLocal *.txt 'my [data]' /tmp/in",
        "-chmod g+w /tmp",
        "-chmod -R 700 '/tmp/in/my [data]'",
        "-setrep -w 2 /tmp/in/a.txt",
        "-mv /tmp/in/a.txt /tmp/b.txt",
    ):
        cluster.shell(command)
    assert cluster.shell("-ls /tmp").split("\n") == [
        "Found 2 items",
        "-rw-r--r--   2 student supergroup        790 /tmp/b.txt",
        "drwxr-xr-x   - student supergroup          0 /tmp/in",
    ]
    assert "drwxrwxr-x" in cluster.shell("-ls /")
    blocks = cluster.show("/tmp/b.txt")
    assert {frozenset(blocks.racks[n] for n in b.replicas) for b in blocks.blocks} == {
        frozenset({0, 1})
    }
    cluster.shell("-get /tmp back")
    assert (tmp_path / "back/b.txt").read_text() == TEXT
    assert (tmp_path / "back/in/my [data]/deep/é.txt").read_text("utf-8") == "é\n"
    assert cluster.shell("-rm -r -f /tmp/in /nothing") == "Deleted /tmp/in"
    assert cluster.hdfs.find("/") == ["/tmp/b.txt"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("-put a.txt", "put: `/user/student/a.txt': File exists"),
        ("-put b.txt", "No such file"),
        ("-put a.txt /no/where", "`/no': No such file"),
        ("-put a.txt new/", "No such directory"),
        ("-put a.txt /locked", "Permission denied"),
        ("-D dfs.blocksize=1 -put big", "at most 1 GiB in 50,000 blocks"),
        ("-get a.txt", "File exists"),
        ("-mkdir /a/b", "No such file"),
        ("-mkdir a.txt/b", "Is not a directory"),
        ("-rm /user", "Is a directory"),
        ("-rm -r /", "root"),
        ("-rm a.txt b.txt", "No such file"),
        ("-mv /user /user/student", "into itself"),
        ("-cat /user", "Is a directory"),
        ("-chmod 99 a.txt", "not a valid mode"),
        ("-setrep 0 a.txt", "of at least 1"),
        ("-setrep a.txt", "Usage: -setrep"),
        ("-ls -l", "no option -l"),
        ("ls", "Did you mean '-ls'"),
        ("-ls 'open", "quotation"),
    ],
)
def test_a_bad_command_names_its_cause_and_changes_nothing(cluster, tmp_path, command, message):
    for setup in "-put a.txt", "-mkdir /locked", "-chmod -w /locked":
        cluster.shell(setup)
    (tmp_path / "a.txt").write_text("mine")
    (tmp_path / "big").write_bytes(bytes(60_000))
    before = cluster.shell("-ls -R /")
    with pytest.raises(mr.MapReduceError, match=message):
        cluster.shell(command)
    assert cluster.shell("-ls -R /") == before and (tmp_path / "a.txt").read_text() == "mine"


def test_the_magic_uses_the_newest_cluster(cluster, capsys):
    shell = InteractiveShell()
    mr.load_ipython_extension(shell)
    with pytest.raises(UsageError, match="no cluster yet"):
        shell.run_line_magic("hdfs", "-ls")
    shell.user_ns |= {"new": mr.Cluster(), "old": cluster, "name": "a.txt"}
    shell.run_line_magic("hdfs", "-put {name} /")
    shell.run_line_magic("hdfs", "-cat /a.txt")
    assert capsys.readouterr().out == TEXT and not cluster.show().blocks
    assert len(shell.run_line_magic("hdfs", "fsck / -files -blocks").blocks) == 1
    with pytest.raises(UsageError, match="No such file"):
        shell.run_line_magic("hdfs", "-cat /b.txt")


def test_the_magic_says_once_that_it_has_changed_cluster(capsys):
    shell = InteractiveShell()
    mr.load_ipython_extension(shell)
    shell.user_ns["small"] = mr.Cluster()
    shell.run_line_magic("hdfs", "-mkdir /a")
    assert capsys.readouterr().out == ""
    shell.user_ns["big"] = mr.Cluster(nodes=8)
    shell.run_line_magic("hdfs", "-mkdir /a")
    shell.run_line_magic("hdfs", "-mkdir /b")
    assert capsys.readouterr().out.count("changed to the cluster `big`") == 1
