"""Capstone: networks

These problems use ideas from the whole course, above all from lessons
[13](../../notebooks/13-matrices.ipynb) and [16](../../notebooks/16-graphs.ipynb).
"""

from collections import Counter
from itertools import permutations
from typing import Any

from mrlab.grading import job_problem

CITIES = ["cork", "faro", "graz", "kyiv", "lima", "nice", "oslo", "pune"]
ITEMS = ["bun", "egg", "fig", "ham", "jam", "oil", "pie", "tea"]


@job_problem(
    files={"messages": {"sender": range(1, 13), "receiver": range(1, 13), "words": range(1, 40)}},
    parameters={"least": range(5, 25)},
    hints=[
        "A message from 3 to 7 must meet a message from 7 to 3. Which key could both have?",
        "Two messages in the same direction are not enough, so send the sender as the value.",
    ],
)
def pen_pals(messages: list[Any], least: int) -> Any:
    """Two different people are pen pals if each has sent the other a message of at least $least
    words. People are given by their numbers. Emit each couple of pen pals once, with the lower
    number as the key and the higher number as the value."""
    wrote = {(m.sender, m.receiver) for m in messages if m.words >= least}
    return [(a, b) for a, b in wrote if a < b and (b, a) in wrote]


@job_problem(
    files={"flights": {"start": CITIES, "end": CITIES, "price": range(20, 400)}},
    parameters={"tax": range(5, 60)},
    par=1.5,
    hints=[
        "A flight into a city must meet the flights out of it. Emit each flight under both of its "
        "cities, with a tag that says whether it arrives or leaves.",
        "A city's reducer pairs each arriving flight with each leaving one. Another job then keeps "
        "the lowest price for each start and end.",
        "To shuffle less, begin by keeping only the cheapest flight from each city to each other, "
        "with a combiner.",
    ],
)
def one_stop(flights: list[Any], tax: int) -> Any:
    """A trip with one stop is a flight from `start` to some city, and a second flight from there to
    `end`. The three cities must all differ. The trip costs the prices of both flights, plus a tax
    of $tax. For each `(start, end)` that has such a trip, emit the cost of the cheapest one.
    The file may list many flights from one city to another, at different prices."""
    best = {(f.start, f.end): f.price for f in sorted(flights, key=lambda f: -f.price)}
    trips = [(a, b, c) for a, b, c in permutations(CITIES, 3) if (a, b) in best and (b, c) in best]
    prices = [(best[a, b] + best[b, c] + tax, a, c) for a, b, c in trips]
    return {(a, c): price for price, a, c in sorted(prices, reverse=True)}


@job_problem(
    files={"reviews": {"user": range(1, 31), "item": ITEMS, "score": range(20)}},
    parameters={"good": range(6, 16)},
    hints=[
        "Let a first job bring together the items that one user likes. For every two of them, "
        "emit both (a, b) and (b, a).",
        "A second job's reducer then gets an item, with each other item once for every fan that "
        "they share. Count those, and choose the commonest.",
    ],
)
def also_liked(reviews: list[Any], good: int) -> Any:
    """A user is a fan of an item if at least one of that user's reviews gives it a score of $good
    or more. For each item, find the other item with which it shares the most fans, and emit
    `(item, (other item, number of shared fans))`. In a tie, choose the other item that comes first
    in the alphabet. Leave out an item that shares no fan with any other."""
    fans = {item: {r.user for r in reviews if r.item == item and r.score >= good} for item in ITEMS}
    shared = {a: Counter({b: len(fans[a] & fans[b]) for b in ITEMS if b != a}) for a in ITEMS}
    return {a: others.most_common(1)[0] for a, others in shared.items() if others.total()}
