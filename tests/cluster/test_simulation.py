import math
import random
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import event, given, settings
from hypothesis import strategies as st

import mrlab as mr
from mrlab import trace as t

STORY = "the cat sat\nthe dog bit the cat\nthe cat ran\nthe dog ran\n" * 4
FREE = dict.fromkeys(("disk", "rack", "remote"), math.inf)
COUNT = mr.Job(mr.token_count_mapper, mr.sum_reducer, mr.sum_reducer)


def lines(count):
    """A map task for each, which takes 1 s to start and 9 s to work under TEN_SECONDS."""
    return mr.NLineInput(mr.text("x\n" * count))


TEN_SECONDS = mr.Costs(start=1, record=4.5, **FREE)


def cluster(nodes=2, **options):
    return mr.Cluster(nodes, **{"slots": 1, "backups": False, "costs": TEN_SECONDS} | options)


def story_of(run):
    return [(str(a.task), a.node, a.start, a.end, a.state) for a in run.timeline.attempts]


def job_counters(run):
    return {
        name: n for name, n in run.counters.groups["Job Counters"].items() if "local" not in name
    }


@st.composite
def survivable(draw):
    """A cluster whose faults leave a replica of every block."""
    nodes, times = draw(st.integers(1, 7)), st.integers(0, 60) | st.floats(0, 60)
    copies = draw(st.integers(1, min(3, nodes)))
    node = st.integers(0, nodes - 1)
    faults = [
        f"kill node {n} at {draw(times):.2f} s" for n in draw(st.sets(node, max_size=copies - 1))
    ]
    faults += [
        f"slow node {n} by {draw(st.integers(1, 9))} at {draw(times):.2f} s"
        for n in draw(st.lists(node, max_size=2))
    ]
    tasks = st.sampled_from(["map 0", "map 1", "map 2", "reduce 0", "reduce 1"])
    faults += [
        f"fail {task} {draw(st.integers(1, 3))} times"
        for task in sorted(draw(st.sets(tasks, max_size=2)))
    ]
    return mr.Cluster(
        nodes,
        racks=draw(st.integers(1, min(3, nodes))),
        slots=draw(st.integers(1, 2)),
        replication=copies,
        block_size=draw(st.integers(15, 120)),
        seed=draw(st.integers(0, 999)),
        failure_rate=draw(st.sampled_from([0, 0, 0.1, 0.3])),
        backups=draw(st.booleans()),
        timeout=draw(st.sampled_from([3, 10, 30])),
        costs=mr.Costs(
            start=draw(st.sampled_from([0, 1, 3])),
            record=draw(st.sampled_from([0, 0.25])),
            disk=50,
            rack=20,
            remote=8,
        ),
        faults=faults,
    )


@settings(max_examples=400)
@given(survivable(), st.integers(0, 3), st.booleans())
def test_faults_change_neither_output_nor_task_counters(cluster, reducers, stored):
    cluster.hdfs.pipe("/story", STORY.encode())
    input, options = (cluster.url("/story"), {}) if stored else (mr.text(STORY), {"splits": 5})
    options |= {
        "reducers": reducers,
        "conf": {"mapred.map.max.attempts": 30, "mapred.reduce.max.attempts": 30},
    }
    here, there = COUNT.run(input, **options), COUNT.run(input, **options, backend=cluster)
    assert there.parts == here.parts
    assert there.counters.of_tasks == here.counters
    assert list(there.trace)[: len(here.trace)] == list(here.trace)
    assert there.trace == COUNT.run(input, **options, backend=cluster).trace

    attempts, summary = there.timeline.attempts, there.trace.of(t.ClusterRun)[0]
    event(str(sorted({attempt.state for attempt in attempts})))
    assert max(Counter(a.task for a in attempts if a.state == t.SUCCEEDED).values(), default=1) == 1
    died = {i.node: i.time for i in there.trace.of(t.Incident) if i.what == t.DIED}
    for a in attempts:
        assert a.state and a.start <= a.end <= min(summary.seconds, died.get(a.node, math.inf))
        assert a.task.kind == "map" or a.start >= summary.barrier
        beside = [b for b in attempts if (b.node, b.task.kind) == (a.node, a.task.kind)]
        assert sum(b.start <= a.start < b.end for b in beside) <= summary.slots
    path = there.timeline.critical_path
    assert path[-1].end == summary.seconds and min(a.start for a in path) == 0
    assert str(there)


def test_waves_and_the_barrier():
    run = mr.Job().run(lines(5), backend=cluster())
    assert story_of(run) == [
        *[(f"map {n}", n % 2, n // 2 * 10, n // 2 * 10 + 10, "succeeded") for n in range(5)],
        ("reduce 0", 0, 30, 76, "succeeded"),
    ]
    assert run.timeline.waves == 3
    assert [str(a.task) for a in run.timeline.critical_path] == [
        "map 0",
        "map 2",
        "map 4",
        "reduce 0",
    ]


def test_the_cost_model_by_hand():
    one = mr.Cluster(1, costs=mr.Costs(start=2, record=0.5, disk=4))
    run = COUNT.run(mr.text("a b a\n"), backend=one)
    written = 2 * (2 + 2 + 4) + 6
    assert [a.end - a.start for a in run.timeline.attempts] == [
        2 + 6 / 4 + (1 + 3 + 3) * 0.5 + written / 4,
        2 + written / 4 + (2 + 2) * 0.5 + 12 / 4,
    ]


def test_reads_are_local_rack_local_or_remote_and_cost_accordingly():
    three = mr.Cluster(4, slots=1, replication=1, backups=False, costs=mr.Costs(start=0, record=0))
    three.kill(1, 2, 3)
    for name in "abcd":
        three.hdfs.pipe(f"/in/{name}", b"x" * 10_000)
    three.revive(1, 2, 3)
    run = mr.Job(lambda key, value: None, reducers=0).run("hdfs:///in", backend=three)
    assert [(a.locality, a.end) for a in run.timeline.attempts] == [
        ("node-local", 1), ("rack-local", 4), ("remote", 10), ("remote", 10)
    ]  # fmt: skip
    assert [run.counters[f"{kind}local map tasks"] for kind in ("Data-", "Rack-", "Other ")] == [
        1,
        1,
        2,
    ]


def test_a_failed_attempt_runs_again_elsewhere_with_its_side_effect():
    effects = []

    def mapper(offset, line, ctx):
        print("hello")
        effects.append(line)
        ctx.count("Lines", "seen")
        yield line, 1

    run = mr.Job(mapper, reducers=0).run(lines(1), backend=cluster(faults="fail map 0"))
    assert story_of(run) == [("map 0", 0, 0, 5.5, "failed"), ("map 0", 1, 5.5, 15.5, "succeeded")]
    assert (effects, run.counters["Lines", "seen"], run.output) == (["x", "x"], 1, [("x", 1)])
    assert list(run.logs) == ["map 0, attempt 1", "map 0"]
    assert job_counters(run) == {"Failed map tasks": 1, "Launched map tasks": 2}


def test_a_dead_nodes_finished_map_output_is_made_again():
    run = mr.Job().run(lines(4), backend=cluster(faults="kill node 1 at 14 s"))
    assert story_of(run)[:6] == [
        ("map 0", 0, 0, 10, "succeeded"),
        ("map 1", 1, 0, 10, "lost"),
        ("map 2", 0, 10, 20, "succeeded"),
        ("map 3", 1, 10, 14, "killed"),
        ("map 3", 0, 42, 52, "succeeded"),  # 30 s after the heartbeat at 12 s
        ("map 1", 0, 52, 62, "succeeded"),
    ]
    assert job_counters(run) == {
        "Killed map tasks": 2,
        "Launched map tasks": 6,
        "Launched reduce tasks": 1,
    }
    map_only = mr.Job(reducers=0).run(lines(4), backend=cluster(faults="kill node 1 at 14 s"))
    assert map_only.counters["Launched map tasks"] == 5  # its output is in HDFS


def test_reducers_wait_for_lost_output_and_a_random_map_can_count_twice():
    draws = iter([1, 0])  # a generator without a seed gives another number the second time

    def scatter(offset, line):
        yield next(draws) if offset == 0 else 0, offset  # the shortest split is map 2

    # The reducer on node 1 has fetched all before node 2 dies, and the slow one on node 0 has not.
    faults = "slow node 0 by 2 at 10 s, kill node 2 at 11.5 s"
    run = mr.Job(scatter, reducers=2).run(lines(3), backend=cluster(3, faults=faults))
    assert "wait" in [stretch.doing for stretch in run.timeline.attempts[3].stretches]
    assert run.parts == [[(0, 0), (0, 2), (0, 4)], [(1, 0)]]
    assert (run.counters["Map output records"], run.counters["Reduce input records"]) == (3, 4)
    assert run.trace.of(mr.trace.Emit)[-1].key == 0


def test_blocks_are_replicated_in_time_to_survive_a_second_death():
    def run(second):
        faults = f"kill node 0 at 0 s, kill node 2 at {second} s"
        return mr.Job().run(lines(30), backend=cluster(4, replication=2, faults=faults))

    assert [i.what for i in run(40).trace.of(t.Incident)][:3] == ["died", "noticed", "replicated"]
    with pytest.raises(
        mr.JobFailedError, match=r"is missing: all its replicas were on dead nodes \(0, 2\)"
    ):
        run(1)


def test_a_straggler_gets_a_backup_and_only_one_commits(tmp_path):
    slow = cluster(faults="slow node 1 by 10")
    job = mr.Job(reducers=0)
    assert job.run(lines(2), backend=slow).timeline.seconds == 100
    run = job.run(lines(2), backend=slow.replace(backups=True), output=tmp_path / "out")
    assert story_of(run)[1:] == [("map 1", 1, 0, 28, "killed"), ("map 1", 0, 18, 28, "succeeded")]
    assert (tmp_path / "out/part-m-00001").read_text() == "0\tx\n"
    assert job_counters(run) == {"Killed map tasks": 1, "Launched map tasks": 3}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"faults": "fail reduce 0 4 times"}, "Task reduce 0 fails the job: 4 attempts failed"),
        ({"failure_rate": 1}, "crashed, by chance"),
        ({"faults": "kill the master at 5 s"}, "The master died at 5 s"),
        ({"faults": "kill rack 0, kill rack 1 at 2 s"}, "No node is left|is missing"),
    ],
)
def test_a_job_that_fails_leaves_a_timeline_and_no_output(
    options, message, tmp_path, temporary_files
):
    with pytest.raises(mr.JobFailedError, match=message) as caught:
        mr.Job().run(lines(2), backend=cluster(**options), output=tmp_path / "out")
    assert "The job failed after" in str(caught.value.timeline)
    assert caught.value.timeline.reply("timeline:on;")["nodes"]
    assert list(tmp_path.iterdir()) == list(temporary_files.iterdir()) == []


def test_the_jobs_own_error_is_tried_four_times():
    tries = []

    def flaky(offset, line):
        tries.append(line)
        yield line, 1 / (len(tries) > until)

    until = 3
    assert mr.Job(flaky).run(lines(1), backend=cluster()).counters["Failed map tasks"] == 3
    until = 99
    with pytest.raises(mr.StepError, match="4 attempts failed, on the nodes 0, 1,") as caught:
        mr.Job(flaky).run(lines(1), backend=cluster())
    assert isinstance(caught.value.__cause__, ZeroDivisionError) and len(tries) == 8


def test_the_failure_rate_is_per_attempt_and_leaves_global_chance_alone():
    state = random.getstate()
    run = mr.Job(reducers=0).run(lines(600), backend=cluster(10, failure_rate=0.1, seed=1))
    assert 0.07 < run.counters["Failed map tasks"] / run.counters["Launched map tasks"] < 0.13
    assert random.getstate() == state


def test_a_thousand_blocks_on_fifty_dual_cores_take_ten_waves():
    large = mr.Cluster(50, racks=5, block_size=8)
    large.hdfs.pipe("/in", b"the cat\n" * 1000)
    run = COUNT.run("hdfs:///in", backend=large)
    assert (run.timeline.waves, run.counters["Launched map tasks"]) == (10, 1000)
    assert run.counters["Data-local map tasks"] > 900
    assert all(a.end <= b.start for a, b in pairwise(run.timeline.critical_path))


def test_the_controls_run_the_job_again_and_leave_the_cluster_alone():
    base = cluster(faults="kill node 0 at 500 s")
    view = mr.Job().run(lines(4), backend=base).timeline
    assert '"kill node 0 at 500 s" did not happen' in str(view)
    assert view.reply("timeline:off;slow node 1 by 5")["end"] > view.seconds
    assert view.reply("timeline:on;kill master at 1 s")["warnings"][0].startswith("The master died")
    assert "numbered 0 to 1" in view.reply("timeline:on;kill node 7")["error"]
    assert mr.Job().run(lines(4), backend=base).timeline.seconds == view.seconds


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"nodes": 0}, "of at least 1"),
        ({"nodes": 10**9}, "from 1 to 200"),
        ({"nodes": 2, "racks": 3}, "racks"),
        ({"failure_rate": 10}, "from 0 to 1"),
        ({"failure_rate": float("nan")}, "from 0 to 1"),
        ({"block_size": "big"}, "block_size"),
        ({"timeout": 1}, "timeout"),
        ({"faults": "explode node 1"}, "Write it like one of these"),
        ({"faults": ["kill node 6 at 3 s"]}, "numbered 0 to 5"),
        ({"faults": "slow node 1 by 0.5"}, "times slower"),
        ({"backup": False}, "Did you mean 'backups'"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(mr.JobError, match=message):
        mr.Cluster(**options)


def test_only_a_simulated_run_has_a_timeline():
    with pytest.raises(mr.MapReduceError, match=r"backend=mr\.Cluster"):
        mr.Job().run(lines(1)).timeline  # noqa: B018
