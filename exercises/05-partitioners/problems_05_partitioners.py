"""Partitioners

These go with [lesson 5](../../notebooks/05-partitioners.ipynb).
"""

import random
from collections import Counter
from string import ascii_lowercase
from typing import Any

from mrlab.grading import job_problem

ITEMS = ["bun", "egg", "fig", "ham", "jam", "oil", "pie", "tea"]
PAGES = ["about", "blog", "cart", "docs", "help", "news", "shop"]


def some_words(rng: random.Random) -> str:
    return " ".join(rng.choice(ascii_lowercase) + rng.choice("aeo") for _ in range(3))


def filed_by_letter(run: Any, text: list[Any]) -> str | None:
    if len(run.parts) != 26:
        return "The job must set reducers=26"
    parts = zip(ascii_lowercase, run.parts, strict=True)
    misfiled = any(word[0] != letter for letter, part in parts for word, _ in part)
    return "A word is in the wrong part" if misfiled else None


@job_problem(
    files={"text": {"words": some_words}},
    practice=True,
    rule=filed_by_letter,
    hints=[
        "A partitioner takes the key, the value and the number of reducers, and returns the "
        "number of one reducer.",
        'The ord of a letter gives its place in the alphabet: ord("c") - ord("a") is 2.',
    ],
)
def letter_files(text: list[Any]) -> Any:
    """Write a word count whose output has 26 parts. Part 0 holds the words that start with a, part
    1 those that start with b, and so on. Every word starts with a small letter."""
    return Counter(word for line in text for word in line.words.split())


def filed_by_band(run: Any, sales: list[Any], low: int, high: int) -> str | None:
    if len(run.parts) != 3:
        return "The job must set reducers=3"
    places = ((n, price) for n, part in enumerate(run.parts) for price, _ in part)
    misfiled = any(n != (price >= low) + (price >= high) for n, price in places)
    return "A price is in the wrong part" if misfiled else None


@job_problem(
    files={"sales": {"item": ITEMS, "price": range(1, 40), "count": range(1, 9)}},
    parameters={"low": range(8, 17), "high": range(22, 33)},
    rule=filed_by_band,
    hints=[
        "Make the price the key, as an integer, so that the partitioner can compare it.",
        "Check where a price goes that is exactly on one of the two boundaries.",
    ],
)
def price_bands(sales: list[Any], low: int, high: int) -> Any:
    """Write a job that adds up the counts for each price. Its output must have three parts. Part 0
    holds the prices below $low, part 2 holds those of $high or more, and part 1 holds the rest."""
    return {s.price: sum(t.count for t in sales if t.price == s.price) for s in sales}


@job_problem(
    files={"sales": {"item": ITEMS, "price": range(1, 40), "count": range(1, 9)}},
    parameters={"dear": range(5, 20)},
    starter="""
    def dear_ones(offset, line):
        # row is a dictionary from the name of each field to its text.
        row = dict(zip($sales, line.split("$separator"), strict=True))
        if int(row["price"]) > $dear:
            yield row["item"], int(row["count"])


    def in_turn(item, count, reducers):
        return count % reducers


    dear_items = mr.Job(dear_ones, mr.sum_reducer, partitioner=in_turn)
    """,
    hints=[
        "Where do two lines for the same item go, if their counts differ?",
        "Either keep each key together, or add a job that brings the partial sums together.",
    ],
)
def dear_items(sales: list[Any], dear: int) -> Any:
    """The job below should add up each item's counts, over the lines with a price above $dear. Its
    partitioner is meant to give even loads, but the job is right only with one reducer. Correct
    it, so that it is right with any number of reducers."""
    lines = [s for s in sales if s.price > dear]
    return {s.item: sum(t.count for t in lines if t.item == s.item) for s in lines}


@job_problem(
    files={"visits": {"page": ["home"] * 28 + PAGES, "user": range(300), "hour": range(24)}},
    parameters={"closed": range(24)},
    hints=[
        "Four visits in five are to one page. Which key would spread them over the reducers?",
        "A first job can remove the repeats, with (page, user) as its key.",
        "The second job of your mr.Pipeline only adds up, so give it a combiner.",
    ],
)
def hot_page(visits: list[Any], closed: int) -> Any:
    """Count the different users of each page, and ignore the visits in hour $closed. One page has
    most of the visits, so it is a hot key. Spread its work, so that no single call of a reducer
    gets most of the shuffled pairs. Your answer may be a pipeline of two jobs."""
    return Counter(page for page, _ in {(v.page, v.user) for v in visits if v.hour != closed})
