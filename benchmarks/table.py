"""CsvInput beside csv.DictReader, with and without types, in processor time.

python -m benchmarks.table [ROWS]

Each table is read alone, and then in a job that counts its rows by city, beside a loop that does
the same. With types, the loop converts the same columns by int, float and date.fromisoformat.
"""

import csv
import gc
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from pathlib import Path
from statistics import median
from typing import Any

import mrlab as mr
from mrlab.config import Config
from mrlab.formats.splits import FileRange

TYPES = {"id": int, "day": date, "price": float}
REPEATS = 5


def write_table(path: Path, rows: int, quote_all: bool) -> Path:
    rng = random.Random(0)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
        writer.writerow(["id", "day", "city", "price", "note"])
        for number in range(rows):
            day = date(2020, 1, 1) + timedelta(rng.randrange(1500))
            note = "paid late, by card" if rng.random() < 0.1 else "paid"
            price = f"{rng.uniform(0, 500):.2f}"
            writer.writerow([number, day, f"city {rng.randrange(100)}", price, note])
    return path


def by_dict_reader(path: Path, typed: bool) -> Iterator[dict[str, Any]]:
    row: dict[str, Any]
    with path.open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if typed:
                row["id"], row["price"] = int(row["id"]), float(row["price"])
                row["day"] = date.fromisoformat(row["day"])
            yield row


def by_csv_input(table: mr.CsvInput) -> Iterator[dict[str, Any]]:
    [file] = table.files(Config())
    with table.source(FileRange(file, 0, file.size), Config()) as source:
        for _, row in table.read(source):
            yield row


def cities(rows: Iterable[dict[str, Any]]) -> dict[str, int]:
    return Counter(row["city"] for row in rows)


def compare(path: Path, typed: bool) -> str:
    table = mr.CsvInput(path, types=TYPES if typed else None)
    if any(a != b for a, b in zip(by_dict_reader(path, typed), by_csv_input(table), strict=True)):
        sys.exit("CsvInput and csv.DictReader disagree.")
    job = mr.Job(lambda offset, row: [(row["city"], 1)], mr.sum_reducer)
    ways: dict[str, Callable[[], Any]] = {
        "bare": lambda: cities(by_dict_reader(path, typed)),
        "read": lambda: cities(by_csv_input(table)),
        "job": lambda: job.run(table),
    }
    times: dict[str, list[float]] = {way: [] for way in ways}
    for _ in range(REPEATS):  # they take turns, so that a busy moment of the machine hits all
        for way, work in ways.items():
            gc.collect()
            start = time.process_time()
            work()
            times[way].append(time.process_time() - start)
    bare, read, whole = (median(seconds) for seconds in times.values())
    return (
        f"{read / bare:.2f} times csv.DictReader (target 2), {whole / bare:.2f} as a whole job; "
        f"DictReader takes {bare:.2f} s"
    )


def main(rows: int = 200_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for quoting, quote_all in ("a tenth of the rows quoted", False), ("all quoted", True):
            path = write_table(Path(folder) / "table.csv", rows, quote_all)
            for kind, typed in ("Untyped", False), ("Typed", True):
                print(f"{kind}, {quoting}: {compare(path, typed)}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
