"""Means

These go with [lesson 4](../../notebooks/04-means.ipynb).
"""

from statistics import fmean, pvariance
from typing import Any

from mrlab.grading import breaking, job_problem

ITEMS = ["bun", "egg", "fig", "ham", "jam", "oil", "pie", "tea"]
WORDS = ["Hey", "How", "Henry", "Is", "It", "Today", "To", "Dear", "Do", "a", "and", "on", "over"]


@job_problem(
    files={"text": {"words": lambda rng: " ".join(rng.choices(WORDS, k=rng.randint(1, 6)))}},
    practice=True,
    par=0.2,
    hints=[
        "The key is word[0].",
        "Emit (length, 1) as the value, add up in a combiner, and divide only in the reducer.",
    ],
)
def word_lengths(text: list[Any]) -> Any:
    """Each line holds some words. Write a job that gives, for each first letter, the mean length of
    the words that start with it. A capital letter and a small letter are different keys."""
    words = [word for line in text for word in line.words.split()]
    return {c: fmean(len(w) for w in words if w[0] == c) for c in {w[0] for w in words}}


@job_problem(
    files={"sales": {"item": ITEMS, "price": range(1, 30), "count": range(1, 16)}},
    parameters={"most": range(7, 15)},
    par=0.2,
    hints=[
        "The mean price is all the money paid, divided by the number of all the pieces.",
        "Emit the money and the pieces of a line as one tuple. A combiner can add up both.",
    ],
    slips={
        "A line with a larger count must weigh more": lambda sales, most: {
            s.item: fmean(t.price for t in sales if t.item == s.item and t.count <= most)
            for s in sales
            if s.count <= most
        }
    },
)
def unit_price(sales: list[Any], most: int) -> Any:
    """A line says that `count` pieces of an item were sold at `price` each. Write a job that gives,
    for each item, the mean price of one piece. Ignore the lines with a count above $most."""
    retail = [s for s in sales if s.count <= most]
    pieces = {i: [s.price for s in retail if s.item == i for _ in range(s.count)] for i in ITEMS}
    return {item: fmean(prices) for item, prices in pieces.items() if prices}


@job_problem(
    files={"scales": {"item": ITEMS, "batch": range(1, 10), "grams": range(90, 120)}},
    parameters={"spoilt": range(1, 10)},
    par=0.2,
    hints=[
        "The variance is the mean of the squares, minus the square of the mean.",
        "Emit (grams, grams * grams, 1), and add up each of the three fields.",
    ],
)
def spread(scales: list[Any], spoilt: int) -> Any:
    """Each line gives the weight in grams of one piece of an item. Write a job that gives the
    variance of each item's weights, which is their mean squared distance from their mean. For
    example, the weights 100, 100 and 106 have the mean 102, so their variance is
    (4 + 4 + 16) / 3 = 8. Ignore the lines of batch $spoilt."""
    grams = {i: [s.grams for s in scales if s.item == i and s.batch != spoilt] for i in ITEMS}
    return {item: float(pvariance(weights)) for item, weights in grams.items() if weights}


@breaking(
    parameters={"before": range(2, 40), "after": range(41, 90), "peak": range(100, 1000, 30)},
    given="""
    def mean(key, values):
        values = list(values)
        yield key, sum(values) / len(values)


    millimetres = [0] * $before + [$peak] + [0] * $after
    data = mr.records([("rain", mm) for mm in millimetres])
    job = mr.Job(combiner=mean, reducer=mean)
    """,
    hints=[
        "In this job every split has the same weight, however many readings it holds.",
        "Try giving the wet day a split of its own.",
    ],
)
def flood(before: int, after: int, peak: int) -> Any:
    """It rained on only one of the days below, so the mean rainfall is small. But the job takes a
    mean of means. Choose the splits so that it gives far too much."""
    return [("rain", peak / 3)]
