"""Storage, faults and stragglers

These problems go with [lesson 18](../../notebooks/18-storage.ipynb) and
[lesson 19](../../notebooks/19-faults.ipynb).
"""

from collections import Counter
from itertools import accumulate
from typing import Any

import mrlab as mr
from mrlab.grading import breaking, job_problem, prediction

SHOPS = ["arcade", "bridge", "corner", "dock", "hill", "market", "park", "square"]


@prediction(
    parameters={"nodes": range(4, 10), "size": range(3000, 9000, 10), "copies": range(2, 5)},
    given="""
    cluster = mr.Cluster($nodes, slots=2, block_size=100, replication=$copies)
    cluster.hdfs.pipe("/log", b"a message\\n" * ($size // 10))  # $size bytes
    data = cluster.url("/log")
    run = mr.Job(reducers=0).run(data, backend=cluster)
    """,
    hints=[
        "The last block may be short, but it has as many replicas as any other.",
        "If the last block is at most a tenth of the block size, it gets no map task of its own.",
        "All tasks take about equally long, and every node runs two at once.",
    ],
)
def blocks_and_waves(run: mr.Run) -> Any:
    """Work out three numbers without running the code below: how many replicas of blocks the
    cluster stores in all, how many map tasks the job has, and in how many waves they run. The
    first argument of `mr.Cluster` is the number of nodes."""
    hdfs = run.splits[0].ranges[0].file.fs
    blocks = hdfs.namenode.entry("/log").blocks
    return {
        "replicas stored": sum(len(block.replicas) for block in blocks),
        "map tasks": len(run.splits),
        "waves": run.timeline.waves,
    }


@prediction(
    parameters={"death": [n for n in range(11, 79) if n % 10 and n % 4], "rounds": range(12, 30)},
    given="""
    fast = float("inf")  # infinitely many bytes a second, so reading takes no time
    cluster = mr.Cluster(
        nodes=3,
        slots=1,
        costs=mr.Costs(start=10, record=0, disk=fast, rack=fast, remote=fast),
        heartbeat=4,
        timeout=20,
        backups=False,
        faults="kill node 1 at $death s",
    )
    data = mr.NLineInput(mr.text("line\\n" * 3 * $rounds))  # a map task for each line
    run = mr.Job().run(data, backend=cluster)
    """,
    hints=[
        "Heartbeats are sent at 0 s, 4 s, 8 s and so on. Which was the node's last one?",
        "The attempt that was running is killed. What was lost with that node's disk?",
        "Hadoop counts an attempt whose output is lost as killed, too.",
    ],
)
def after_a_death(run: mr.Run) -> Any:
    """In the code below, every attempt takes exactly 10 s, and one of the three nodes dies. Without
    running it, work out when the master gives that node up, and the values of two counters. The
    time-out is counted from the node's last heartbeat."""
    return {
        "second at which the master gives the node up": run.timeline.incidents[1].time,
        "Killed map tasks": run.counters["Killed map tasks"],
        "Launched map tasks": run.counters["Launched map tasks"],
    }


@breaking(
    parameters={"failures": lambda rng: rng.sample([0, 0, 1, 1, 2, 2, 3, 3], 5)},
    given="""
    import itertools

    tickets = itertools.count(1)  # as a database would hand out numbers


    def number(offset, name):
        yield name, next(tickets)


    data = mr.text({name: name for name in "abcde"})  # the files of map 0 to map 4
    job = mr.Job(number)
    cluster = mr.Cluster(nodes=1, slots=1)
    """,
    hints=[
        "An attempt that fails still uses up a number, and its task is tried again at once.",
        'To make map 1 fail once and map 3 twice, write "fail map 1, fail map 3 2 times".',
    ],
)
def burn_tickets(failures: list[int]) -> Any:
    """This job should number its five records from 1 to 5, and each record has a map task of its
    own. But its mapper has a side effect: each call of `next(tickets)` uses up a number. Show that
    failed attempts change the result, by choosing which tasks fail and how often. The tasks run in
    order, and one that fails is tried again before the next task starts."""
    return list(zip("abcde", accumulate(count + 1 for count in failures), strict=True))


@job_problem(
    files={"payments": {"shop": SHOPS, "receipt": range(12), "amount": range(60)}},
    parameters={"least": range(5, 30)},
    starter="""
    counted = set()


    def new_receipts(offset, line):
        # `row` is a dictionary from each field's name to its text.
        row = dict(zip($payments, line.split("$separator"), strict=True))
        if int(row["amount"]) >= $least and (row["shop"], row["receipt"]) not in counted:
            counted.add((row["shop"], row["receipt"]))
            yield row["shop"], 1


    receipts = mr.Job(new_receipts, mr.sum_reducer)
    """,
    hints=[
        "Suppose that an attempt fills `counted` and then fails. What does the next attempt emit?",
        "Do without `counted`, and emit the receipts. Which step sees all receipts of one shop?",
    ],
)
def receipts(payments: list[Any], least: int) -> Any:
    """For each shop, the job below should count the different receipt numbers that have a payment
    of $least or more. It gives a wrong answer if a task is tried again. Change it so that it is
    always right."""
    return Counter(shop for shop, _ in {(p.shop, p.receipt) for p in payments if p.amount >= least})
