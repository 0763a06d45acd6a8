"""Chained jobs

These problems go with lessons [11](../../notebooks/11-chained-jobs.ipynb) and
[12](../../notebooks/12-testing.ipynb). The first two are based on the slides *Apache Hadoop
Developer Training*.

An answer may not use `mrlab.examples`, from which the lessons import some steps.
In place of `total`, write a reducer of your own or use `mr.sum_reducer`.
"""

from collections import Counter
from typing import Any

from mrlab.grading import job_problem

CITIES = ["cork", "faro", "graz", "kyiv", "lima", "nice", "oslo", "pune"]
ITEMS = ["bun", "egg", "fig", "ham", "jam", "oil", "pie", "tea"]
HOUR = {
    "project": ["en", "en", "en", "en.d", "de"],
    "title": [f"Page_{n}" for n in range(25)],
    "requests": range(1, 30),
    "bytes": range(1000, 9000),
}


def top_ten(hour: list[Any]) -> Any:
    english = [line for line in hour if line.project == "en"]
    totals = {e.title: sum(f.requests for f in english if f.title == e.title) for e in english}
    return sorted(totals.items(), key=lambda page: (-page[1], page[0]))[:10]


@job_problem(
    files={"hour": HOUR},
    practice=True,
    ordered=True,
    hints=[
        "Use an mr.Pipeline. Add up in the first job, and rank in the second.",
        "Only the second job needs reducers=1.",
    ],
)
def top_pages(hour: list[Any]) -> Any:
    """Add up the requests for each title of the project `en`. Emit `(title, total)` for the ten
    titles with the highest totals, from the highest down. Titles with equal totals come in
    Python's order for strings, so `Page_15` comes before `Page_5`. The job that adds up must
    work with any number of reducers."""
    return top_ten(hour)


def filtered_by_the_format(run: Any, hour: list[Any]) -> str | None:
    read = run.runs[0].counters["Map input records"]
    english = sum(line.project == "en" for line in hour)
    return None if read == english else "The format should yield one record for each line of en"


@job_problem(
    files={"hour": HOUR},
    practice=True,
    ordered=True,
    with_format=True,
    rule=filtered_by_the_format,
    hints=[
        "Write a subclass of mr.InputFormat. Its method read(self, source) loops over "
        "source.lines(), which gives (offset, line) pairs.",
    ],
)
def top_pages_by_format(hour: list[Any]) -> Any:
    """Give the same output as in `top_pages`, but split the lines and skip the other projects
    in an input format. The format must yield one record for each line of the project `en`.

    Your answer is a tuple of the format's class and the pipeline: `top_pages_by_format =
    (YourFormat, your_pipeline)`."""
    return top_ten(hour)


@job_problem(
    files={"visits": {"user": range(1, 40), "day": range(1, 15), "seconds": range(1, 40)}},
    parameters={"least": range(3, 18)},
    hints=[
        "In the first job, count the different active days of each user. That count is the key "
        "of the second job.",
    ],
)
def loyalty(visits: list[Any], least: int) -> Any:
    """Each line is one visit to a web site. A user is active on a day if at least one of their
    visits on that day lasts $least seconds or more.

    Count each user's active days. Then emit `(days, users)`, where `users` is the number of
    users who have exactly that many active days. Leave out the users who were never active, and
    any number of days that no user has."""
    active = {(v.user, v.day) for v in visits if v.seconds >= least}
    return Counter(Counter(user for user, _ in active).values())


@job_problem(
    files={"sales": {"city": CITIES, "item": ITEMS, "count": range(1, 4)}},
    parameters={"withdrawn": ITEMS},
    par=0.65,
    hints=[
        "In the first job, add up the counts under the key (city, item). A second job then "
        "chooses each city's winner.",
        "Among a city's items, the smallest tuple (-total, item) is the winner, even in a tie.",
        "To shuffle no more than par allows, give the first job a combiner.",
    ],
)
def best_seller(sales: list[Any], withdrawn: str) -> Any:
    """Each line says that a city sold `count` pieces of an item. Ignore the item `$withdrawn`.
    For each city, emit the city and the item of which it sold the most pieces in total. If
    several items tie, choose the one that comes first in alphabetical order."""
    sold = [(s.city, s.item) for s in sales if s.item != withdrawn for _ in range(s.count)]
    return {c: max(ITEMS, key=lambda item: sold.count((c, item))) for c in dict(sold)}
