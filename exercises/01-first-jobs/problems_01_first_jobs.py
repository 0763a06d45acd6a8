"""First jobs

These go with [lesson 1](../../notebooks/01-word-count.ipynb).
"""

from collections import Counter
from typing import Any

import mrlab as mr
from mrlab.grading import job_problem, prediction

CITIES = ["cork", "faro", "graz", "kyiv", "lima", "nice", "oslo", "pune"]
ITEMS = ["bun", "egg", "fig", "ham", "jam", "oil", "pie", "tea"]
PAGES = ["about", "blog", "cart", "docs", "help", "home", "news", "shop"]


@job_problem(
    files={"days": {"city": CITIES, "day": range(1, 29), "degrees": range(-5, 30)}},
    parameters={"limit": range(5, 20)},
    hints=[
        "This is like a word count, with the city as the key. Emit nothing for a colder day.",
        "Cut the line with line.split. Its fields are text, so compare int(degrees) with the "
        "limit.",
    ],
    slips={
        "A day at exactly the limit is not warmer than it": lambda days, limit: Counter(
            d.city for d in days if d.degrees >= limit
        )
    },
)
def warm_days(days: list[Any], limit: int) -> Any:
    """Each line gives the temperature in one city on one day. Write a job that counts, for each
    city, the lines with more than $limit degrees. Leave out a city that has no such line."""
    return Counter(d.city for d in days if d.degrees > limit)


@job_problem(
    files={"sales": {"city": CITIES, "item": ITEMS, "price": range(1, 9), "count": range(1, 6)}},
    parameters={"free": ITEMS},
    hints=[
        "What do you want one result for? Make that the key.",
        "Multiply the price by the count in the mapper. Then the reducer only has to add.",
    ],
)
def takings(sales: list[Any], free: str) -> Any:
    """A line says that `count` pieces of an item were sold in a city, at `price` each. Write a job
    that gives the money taken in each city, which is the sum of price times count. Ignore the
    lines for the item `$free`, which was given away."""
    paid = [sale for sale in sales if sale.item != free]
    return {c: sum(s.price * s.count for s in paid if s.city == c) for c in {s.city for s in paid}}


@job_problem(
    files={"visits": {"page": PAGES, "user": range(1, 13), "seconds": range(1, 40)}},
    parameters={"least": range(5, 20)},
    hints=[
        "A value does not have to be a number that is added up. What must the reducer know?",
        "Emit the user as the value. In the reducer, put the values into a set.",
    ],
    slips={
        "A user who comes back is counted again": lambda visits, least: Counter(
            v.page for v in visits if v.seconds >= least
        )
    },
)
def readers(visits: list[Any], least: int) -> Any:
    """Each line is one visit of a user to a web page. Write a job that counts, for each page, the
    different users who stayed at least $least seconds in one visit. Leave out a page that has no
    such user."""
    return Counter(page for page, _ in {(v.page, v.user) for v in visits if v.seconds >= least})


@prediction(
    parameters={"lines": range(20, 90), "kinds": range(3, 20), "word": ITEMS},
    given="""
    text = ""
    for n in range($lines):
        text += f"$word w{n % $kinds} $word\\n"

    data = mr.text(text)
    run = mr.Job(mr.token_count_mapper, mr.sum_reducer).run(data, splits=3, reducers=2)
    """,
    hints=[
        "The mapper gets one record for each line, and emits one pair for each word. The reducer "
        "gets one group for each different word."
    ],
)
def first_counters(run: mr.Run) -> Any:
    """This code makes a text and counts its words. Work out three counters of the run without
    running it, and put your numbers in place of the dots."""
    names = ["Map input records", "Map output records", "Reduce input groups"]
    return {name: run.counters[name] for name in names}
