"""The engine

These go with [lesson 22](../../notebooks/22-engine.ipynb).
"""

import random
from collections import Counter, defaultdict
from typing import Any

import mrlab as mr
from mrlab.grading import job_problem, prediction

SHOPS = ["cork", "faro", "graz", "kyiv", "lima", "nice", "oslo", "pune"]
ITEMS = ["bun", "egg", "fig", "ham", "jam"]
WORDS = [f"w{n}" for n in range(90)]


def some_numbers(rng: random.Random) -> str:
    return " ".join(str(rng.randrange(12)) for _ in range(rng.randint(6, 14)))


def some_words(rng: random.Random) -> str:
    return " ".join(rng.choices(WORDS, k=rng.randint(1, 3)))


@prediction(
    parameters={"first": some_numbers, "second": some_numbers},
    given="""
    def each_number(offset, line):
        for number in line.split():
            yield int(number), 1


    def total(number, counts):
        yield number, sum(counts)


    data = mr.text({"one": "$first", "two": "$second"})
    run = mr.Job(mapper=each_number, combiner=total, reducer=total, reducers=3).run(data)
    """,
    hints=[
        "For each file, write down three partitions: the numbers with remainder 0, 1 and 2.",
        "After the combiner, a segment has one pair for each different number of its partition.",
        "A number that is in both files reaches its reducer as two pairs, which make one group.",
    ],
)
def be_the_engine(run: mr.Run) -> Any:
    """Follow the pairs of this job on paper, without running it. Each file is one split, and each
    map task spills once. The hash of a small whole number is the number itself, so the key 7 goes
    to reducer 7 % 3, which is reducer 1. Give each part as a list of pairs in the order in which
    the reducer emits them, such as `[(1, 2), (7, 1)]`, and each counter as a number."""
    return {
        "part 0": list(run.parts[0]),
        "part 2": list(run.parts[2]),
        "Combine input records": run.counters["Combine input records"],
        "Reduce input records": run.counters["Reduce input records"],
        "Reduce input groups": run.counters["Reduce input groups"],
    }


@prediction(
    parameters={"first": some_numbers, "second": some_numbers},
    given="""
    def by_remainder(offset, line):
        for number in line.split():
            yield int(number) % 2, int(number)


    def last_minus_first(key, values):
        numbers = list(values)
        yield key, numbers[-1] - numbers[0]


    def as_a_list(key, values):
        yield key, list(values)


    data = mr.text({"one": "$first", "two": "$second"})
    job = mr.Job(mapper=by_remainder, combiner=last_minus_first, reducer=as_a_list, reducers=1)
    run = job.run(data)
    """,
    hints=[
        "Sorting by the key leaves the values of one key in the order in which they were emitted.",
        "The combiner runs in each map task, and sees only the values from that task's file.",
        "The reducer gets one value from each map task that has the key.",
    ],
)
def order_of_values(run: mr.Run) -> Any:
    """This job's combiner depends on the order of its values, so the output reveals that order.
    Work out on paper, or with your own engine from the lesson, which list of values the reducer
    gets for each key. Each file is one split, and the combiner runs once in each map task. When
    keys are equal, the merge takes the pair from the file `one` first. If the reducer never gets a
    key, answer `[]` for it."""
    values = dict(run.output)
    return {"values of key 0": values.get(0, []), "values of key 1": values.get(1, [])}


@job_problem(
    files={"sales": {"shop": SHOPS, "item": ITEMS, "price": range(1, 40)}},
    parameters={"least": range(3, 18)},
    starter="""
    from itertools import groupby


    def item_by_shop(offset, line):
        row = dict(zip($sales, line.split("$separator"), strict=True))
        if int(row["price"]) >= $least:
            yield row["shop"], row["item"]


    def largest_group(shop, items):
        sizes = [len(list(same)) for _, same in groupby(items)]
        yield shop, max(sizes)


    most_sold = mr.Job(item_by_shop, largest_group)
    """,
    hints=[
        "groupby joins only neighbours. What does the engine do before it groups?",
        "The engine sorts the keys, but it does not sort the values of a key.",
    ],
)
def most_sold(sales: list[Any], least: int) -> Any:
    """Each line is one sale, and only sales with a price of at least $least count. For each shop
    with such sales, this job should emit how many times the shop sold its most popular item. Its
    reducer uses `groupby` as the engine does, but its numbers are often too small. Mend it."""
    sold = Counter((sale.shop, sale.item) for sale in sales if sale.price >= least)
    most: dict[str, int] = {}
    for (shop, _), times in sold.items():
        most[shop] = max(times, most.get(shop, 0))
    return most


@job_problem(
    files={"text": {"words": some_words}},
    parameters={"reducers": range(6, 24)},
    hints=[
        "Let your mapper emit the number of the word's reducer as the key, and the word as value.",
        "A reduce task gets a record for each word, and a group for each different word.",
    ],
)
def load_forecast(text: list[Any], reducers: int) -> Any:
    """Somebody plans to count the words in the field `words`, with $reducers reducers and no
    combiner. The words are separated by spaces, and a word will go to the reducer
    `mr.hash_partitioner(word, 1, $reducers)`. Write a job that forecasts the work of those
    reducers. For each one that will get any pairs, emit its number as the key. The value is a
    tuple of two numbers: how many pairs that reducer will get, and how many different words. These
    are its "Reduce input records" and its "Reduce input groups". Your own job only makes the
    forecast, so it must give the same answer however many reducers it is run with."""
    received = defaultdict(list)
    for line in text:
        for word in line.words.split():
            received[mr.hash_partitioner(word, 1, reducers)].append(word)
    return {number: (len(words), len(set(words))) for number, words in received.items()}
