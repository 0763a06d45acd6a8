"""Combiners

These go with [lesson 3](../../notebooks/03-combiners.ipynb).
"""

from typing import Any

import mrlab as mr
from mrlab.grading import job_problem, prediction

CITIES = ["cork", "faro", "graz", "kyiv", "lima", "nice", "oslo", "pune"]
ITEMS = ["bun", "egg", "fig", "ham", "jam", "oil", "pie", "tea"]


@job_problem(
    files={"days": {"city": CITIES, "day": range(1, 29), "degrees": range(-20, 40)}},
    parameters={"first": range(3, 12)},
    par=0.2,
    hints=[
        "A combiner must emit values of the form that it receives.",
        "Let the mapper emit (degrees, degrees), which is the lowest and highest of one reading.",
    ],
)
def extremes(days: list[Any], first: int) -> Any:
    """Write a job that gives each city's lowest and highest temperature, as the tuple
    `(lowest, highest)`. Use only the lines for day $first and later."""
    late = [d for d in days if d.day >= first]
    readings = {city: [d.degrees for d in late if d.city == city] for city in CITIES}
    return {city: (min(own), max(own)) for city, own in readings.items() if own}


@job_problem(
    files={"sales": {"city": CITIES, "item": ITEMS, "count": range(1, 9)}},
    parameters={"least": range(9, 20)},
    par=0.2,
    starter="""
    def sold(offset, line):
        # row is a dictionary from the name of each field to its text.
        row = dict(zip($sales, line.split("$separator"), strict=True))
        yield row["item"], int(row["count"])


    def if_popular(item, counts):
        total = sum(counts)
        if total >= $least:
            yield item, total


    popular = mr.Job(sold, if_popular, combiner=if_popular)
    """,
    hints=[
        "One map task sees only a share of an item's total. Can it tell if the item is popular?",
        "The combiner and the reducer need not be the same function.",
    ],
)
def popular(sales: list[Any], least: int) -> Any:
    """The job below should add up the counts of each item, and give only the items whose total is
    at least $least. It is right on one split, but not on several. Correct it, and keep its shuffle
    within the par, which is the limit given below."""
    totals = {item: sum(s.count for s in sales if s.item == item) for item in ITEMS}
    return {item: total for item, total in totals.items() if total >= least}


@job_problem(
    files={"bills": {"city": CITIES, "item": ITEMS, "amount": range(1, 300)}},
    slips={
        "An amount that occurs twice counts twice": lambda bills, n: [
            ("largest", sorted({b.amount for b in bills}, reverse=True)[:n])
        ]
    },
    parameters={"n": range(2, 8)},
    par=0.08,
    gathers=True,
    hints=[
        "If an amount is not among the largest of its split, can it be among the largest of all?",
        "Emit each amount as a list of one, always with the same key. Let a combiner keep only "
        "the largest few.",
    ],
)
def largest_bills(bills: list[Any], n: int) -> Any:
    """Write a job whose output is one pair. Its key is `"largest"`, and its value is a list of the
    $n largest amounts, from the highest down. An amount that occurs twice counts twice."""
    return [("largest", sorted((b.amount for b in bills), reverse=True)[:n])]


@prediction(
    parameters={"files": range(3, 12), "kinds": range(3, 20), "lines": range(20, 90)},
    given="""
    words = ""
    for n in range($lines):
        words += f"w{n % $kinds}\\n"

    files = {}
    for n in range($files):
        files[f"file {n}"] = words + f"only{n}\\n"

    data = mr.text(files)
    run = mr.Job(mr.token_count_mapper, mr.sum_reducer, combiner=mr.sum_reducer).run(data)
    """,
    hints=[
        "Each file has its own map task. Its combiner emits one pair for each different word of "
        "that file."
    ],
)
def combiner_counters(run: mr.Run) -> Any:
    """This code makes several files and counts their words. The combiner runs once in each map
    task. Work out three counters of the run without running it."""
    names = ["Combine input records", "Reduce input records", "Reduce output records"]
    return {name: run.counters[name] for name in names}
