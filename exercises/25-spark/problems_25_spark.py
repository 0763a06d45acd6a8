"""From MapReduce to Spark

These problems go with [lesson 25](../../notebooks/25-spark.ipynb). You read Spark programs in them,
but you answer with mrlab, so you do not need Spark.

The programs use `lambda`, which writes a small function without a name. For example,
`lambda a, b: a + b` is the lesson's function `add`.
"""

from collections import Counter, defaultdict
from typing import Any

from mrlab.grading import job_problem, prediction

CITIES = ["cork", "faro", "graz", "kyiv", "lima", "nice", "oslo", "pune"]


@job_problem(
    files={"rides": {"city": CITIES, "minutes": range(1, 60), "fare": range(3, 90)}},
    parameters={"least": range(5, 25)},
    par=0.2,
    hints=[
        "The filter and the map both go into the mapper.",
        "A combiner cannot pass on a difference. What two numbers does the reducer need?",
        "Let each fare travel as (lowest, highest), and subtract only in the reducer.",
    ],
)
def fare_gap(rides: list[Any], least: int) -> Any:
    """In this Spark program, `rides` is an RDD with one item for each line of the file.
    `ride.city` is that line's field `city`, and `ride.fare` and `ride.minutes` are numbers. The
    program uses `groupByKey`, so it shuffles every fare that passes the filter. Write an mrlab job
    that gives the same pairs as `result`, but merges values before the shuffle, as `reduceByKey`
    would.

    ```python
    long_rides = rides.filter(lambda ride: ride.minutes >= $least)
    fares = long_rides.map(lambda ride: (ride.city, ride.fare))
    result = fares.groupByKey().mapValues(lambda group: max(group) - min(group))
    ```"""
    fares = defaultdict(list)
    for ride in rides:
        if ride.minutes >= least:
            fares[ride.city].append(ride.fare)
    return {city: max(group) - min(group) for city, group in fares.items()}


@job_problem(
    files={"orders": {"city": CITIES[:4], "customer": range(1, 5), "amount": range(1, 60)}},
    parameters={"least": range(30, 60)},
    par=0.45,
    hints=[
        "There are two wide transformations, so you need a pipeline of two jobs.",
        "The filter needs a customer's whole total, so it cannot go into the first combiner.",
        "For par, the first job needs a combiner that only adds.",
    ],
)
def good_customers(orders: list[Any], least: int) -> Any:
    """In this Spark program, `orders` is an RDD with one item for each line of the file. Its fields
    `customer` and `amount` are numbers. Write an `mr.Pipeline` that gives the same pairs as
    `result`, with one job for each shuffle. Each item of `totals` is `((city, customer), total)`,
    so `pair[0][0]` is the city.

    ```python
    amounts = orders.map(lambda order: ((order.city, order.customer), order.amount))
    totals = amounts.reduceByKey(lambda a, b: a + b)
    large = totals.filter(lambda pair: pair[1] >= $least)
    ones = large.map(lambda pair: (pair[0][0], 1))
    result = ones.reduceByKey(lambda a, b: a + b)
    ```"""
    totals: Counter[tuple[str, int]] = Counter()
    for order in orders:
        totals[order.city, order.customer] += order.amount
    return Counter(city for (city, _), total in totals.items() if total >= least)


@prediction(
    parameters={"files": range(2, 7), "lines": range(20, 90), "keys": range(3, 12)},
    given="""
    def by_remainder(offset, line):
        yield int(line) % $keys, 1

    numbers = "".join(f"{n}\\n" for n in range($lines))
    data = mr.text({f"file {n}": numbers for n in range($files)})
    grouping = mr.Job(by_remainder, mr.sum_reducer)
    reducing = mr.Job(by_remainder, mr.sum_reducer, combiner=mr.sum_reducer)
    run = grouping.run(data), reducing.run(data)
    """,
    hints=[
        "One of the two jobs has a combiner. Which of Spark's two methods is it like?",
        "With a combiner, each map task sends one value for each key that it has seen.",
        "Nothing is cached, so each job reads all the files.",
    ],
)
def shuffled_values(run: Any) -> Any:
    """One of these two jobs works as `groupByKey` does, and the other as `reduceByKey` does. Each
    file is one split, which Spark would call a partition. All the files hold the same lines, with
    one number on each. `mr.sum_reducer` adds up a key's values. Work out the three answers without
    running the code."""
    grouping, reducing = run[0].counters, run[1].counters
    return {
        "values shuffled by the job like reduceByKey": reducing["Reduce input records"],
        "values shuffled by the job like groupByKey": grouping["Reduce input records"],
        "lines read by both jobs together": (
            grouping["Map input records"] + reducing["Map input records"]
        ),
    }
