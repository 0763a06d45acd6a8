"""mrlab beside a bare loop, with counters and the default trace on.

python -m benchmarks.speed [flatland] [warm] [words] [matrix] [shapes] [import]
                           [display] [check] [cluster] [query]
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import mrlab as mr
from benchmarks import workloads
from benchmarks.shapes import SHAPES
from benchmarks.workloads import WORD_COUNT, bare_loop, pairs_of, race, timed, total
from mrlab.examples import counting
from mrlab.views.assets import script, stylesheet

_IMPORT_TIME = "import time; t = time.perf_counter(); import mrlab; print(time.perf_counter() - t)"


def beside_bare_loop(name: str, job: mr.Job, path: Path, repeats: int, target: float) -> str:
    """Time a job and the bare loop in turns, so that a busy moment of the machine hits both."""
    bare, ours = [], []
    for _ in range(repeats):
        seconds, expected = timed(lambda: bare_loop(job.mapper, job.reducer, path))
        bare.append(seconds)
        expected = hash(tuple(sorted(expected)))
        seconds, run = timed(lambda: job.run(path))
        ours.append(seconds)
        if hash(tuple(run.output)) != expected:
            sys.exit(f"{name}: mrlab and the bare loop disagree.")
    ratio = median(ours) / median(bare)
    return (
        f"{name}: {ratio:.2f} times the bare loop (target {target}); "
        f"{median(ours):.3f} s against {median(bare):.3f} s"
    )


def flatland(folder: Path) -> str:
    return beside_bare_loop("Word count, Flatland", WORD_COUNT, workloads.book(), 21, 4.0)


def warm_workers(folder: Path) -> str:
    """Time a small job whose workers are still there from the job before it."""
    book, job = workloads.book(), WORD_COUNT.replace(combiner=total)
    ways: dict[str, Callable[[], Any]] = {
        "bare": partial(bare_loop, job.mapper, total, book),
        "workers": partial(pairs_of, job, book, splits=4, reducers=2, workers=2),
    }
    first, _ = timed(ways["workers"])
    seconds = race("Warm workers", ways, 21)
    return (
        f"Flatland with workers=2: {first / seconds['bare']:.1f} times the bare loop in the first "
        f"run, {seconds['workers'] / seconds['bare']:.1f} in later ones (target 8)"
    )


def large_text(folder: Path) -> str:
    path = workloads.write_text(folder / "words.txt", 10**8)
    return beside_bare_loop("Word count, 100 MB", WORD_COUNT, path, 3, 2.0)


def matrix(folder: Path) -> str:
    path = workloads.write_tridiagonal(folder / "matrix.txt", 10**6)
    vector = [float(j % 10) for j in range(10**6)]
    job = mr.Job(mapper=workloads.times_vector(vector), reducer=total)
    return beside_bare_loop("Matrix times vector, 1,000,000 rows", job, path, 3, 1.6)


def other_shapes(folder: Path) -> str:
    lines = []
    for name, make in SHAPES.items():
        job, input, bare = make(folder)
        ways: dict[str, Callable[[], Any]] = {
            "bare": bare,
            "here": partial(pairs_of, job, input),
            "workers": partial(pairs_of, job, input, splits=4, reducers=2, workers=2),
        }
        seconds = race(name, ways, 3)
        here, workers = (seconds[way] / seconds["bare"] for way in ("here", "workers"))
        lines.append(
            f"{name}: {here:.2f} times the bare loop (target 3.5), {workers:.2f} with workers=2; "
            f"the loop takes {seconds['bare']:.1f} s"
        )
    return "\n".join(lines)


def in_new_process(code: str, *arguments: Any) -> float:
    return float(subprocess.check_output([sys.executable, "-c", code, *map(str, arguments)]))


def import_time(folder: Path) -> str:
    return (
        f"import mrlab: {median(in_new_process(_IMPORT_TIME) for _ in range(9)):.2f} s (target 0.3)"
    )


def display(folder: Path) -> str:
    """Time the first display of a session, which imports the widget libraries too."""
    path = workloads.write_text(folder / "words.txt", 10**8)
    running, run = timed(lambda: WORD_COUNT.run(path, splits=8))
    showing, bundle = timed(run._repr_mimebundle_)
    sent = len(json.dumps([bundle, run.show().model(), script(), stylesheet()]))
    explaining, _ = timed(lambda: run.why("Sphere"))
    return (
        f"Display of a 100 MB run: {showing:.2f} s (target 1), {sent / 1000:.0f} kB (target 1000); "
        f"why: {explaining / running:.1f} times the run"
    )


def check(folder: Path) -> str:
    story = mr.text("the cat sat\nthe dog bit the cat\nthe cat ran\nthe dog ran\n" * 5)
    wrong = counting.top_words.replace(combiner=counting.TopN)
    work = {
        "a right job on 20 lines": lambda: mr.check(WORD_COUNT, story),
        "a right job on Flatland": lambda: mr.check(WORD_COUNT, workloads.book()),
        "the top-20 combiner on Flatland": lambda: mr.check(wrong, workloads.book()),
    }
    times = (
        f"{median(timed(job)[0] for _ in range(3)):.2f} s for {name}" for name, job in work.items()
    )
    return f"mr.check: {', '.join(times)} (target 2 s for the first)"


def cluster(folder: Path) -> str:
    model = mr.Cluster(50, racks=5, block_size=228, failure_rate=0.02, faults="kill node 7 at 10 s")
    model.hdfs.pipe("/book", workloads.book().read_bytes())
    ways = {
        "here": partial(pairs_of, WORD_COUNT, model.url("/book"), reducers=10),
        "model": partial(pairs_of, WORD_COUNT, model.url("/book"), reducers=10, backend=model),
    }
    seconds = race("Cluster", ways, 3)
    return (
        f"1,000 tasks on 50 simulated nodes: {seconds['model']:.1f} s, "
        f"{seconds['model'] / seconds['here']:.2f} times the run in process"
    )


def query(folder: Path) -> str:
    path = workloads.write_sales(folder / "sales.txt", 10**8)
    hive, pig, variables = mr.hive.Warehouse(folder / "warehouse"), mr.pig.Grunt(), {"sales": path}
    hive.execute(workloads.SALES_TABLE, variables)
    ways: dict[str, Callable[[], Any]] = {
        "hand": partial(pairs_of, workloads.SALES_BY_HAND, path),
        "Hive": lambda: hive.execute(workloads.SALES_IN_HIVE).rows,
        "Pig": lambda: pig.execute(workloads.SALES_IN_PIG, variables).rows,
    }
    seconds = race("Group by", ways, 3)
    ratios = (f"{way} {seconds[way] / seconds['hand']:.2f}" for way in ("Hive", "Pig"))
    return (
        f"Group by, 100 MB: {', '.join(ratios)} times the hand-written job (target 3), "
        f"which takes {seconds['hand']:.1f} s"
    )


BENCHMARKS = {
    "import": import_time,
    "flatland": flatland,
    "warm": warm_workers,
    "words": large_text,
    "matrix": matrix,
    "shapes": other_shapes,
    "display": display,
    "check": check,
    "cluster": cluster,
    "query": query,
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(BENCHMARKS):
        sys.exit(__doc__)
    for name in sys.argv[1:] or BENCHMARKS:
        with tempfile.TemporaryDirectory() as scratch:
            print(BENCHMARKS[name](Path(scratch)), flush=True)
