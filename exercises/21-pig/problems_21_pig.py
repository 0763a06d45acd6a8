"""Hive and Pig

These problems go with [lesson 20](../../notebooks/20-hive.ipynb) and
[lesson 21](../../notebooks/21-pig.ipynb).
"""

from collections import Counter
from typing import Any

from mrlab.grading import Unique, prediction, query_problem

PAGES = ["Atom", "Bach", "Cairo", "Delta", "Euler", "Fjord", "Gene", "Haiku"]
TOWNS = ["bern", "cork", "graz", "lyon", "oslo", "pisa", "riga", "york"]


@prediction(
    parameters={"days": range(4, 9), "shops": range(6, 30), "first": range(2, 4)},
    given='''
    import tempfile

    folder = tempfile.TemporaryDirectory()
    data = mr.hive.Warehouse(folder.name)
    rows = [(shop, shop % 2, day) for shop in range($shops) for day in range(1, $days + 1)]
    values = ", ".join(str(row) for row in rows)  # "(0, 0, 1), (0, 0, 2), ..."
    data.execute(f"""
        CREATE TABLE sales (shop INT, odd INT) PARTITIONED BY (day INT);
        INSERT INTO sales PARTITION (day) VALUES {values}""")
    run = data.execute("""
        SELECT shop, count(*) AS n FROM sales WHERE day >= $first AND odd = 1
        GROUP BY shop HAVING n > 1 ORDER BY n DESC, shop LIMIT 2""")
    ''',
    hints=[
        "Only a grouping, a join or a sort needs a job of its own.",
        "Each partition is a folder with one small file. Which folders are opened at all?",
        "The mapper tests `odd = 1`. Each task meets a shop only once, so its combiner has "
        "nothing to add up.",
    ],
)
def read_the_plan(run: Any) -> Any:
    """The code below fills a table with one row for each shop on each day, in one partition for
    each day. The shops are numbered from 0, and `odd` is 1 for those with odd numbers. Without
    running the code, work out how many jobs the last query needs. Then work out the number of map
    tasks and three counters for its *first* job."""
    first = run.runs[0]
    counters = ["Map input records", "Reduce input records", "Reduce output records"]
    return {"jobs": len(run.runs), "map tasks": len(first.splits)} | {
        name: first.counters[name] for name in counters
    }


def _busy(visits: list[Any], first: int, least: int) -> Any:
    totals: Counter[str] = Counter()
    for visit in visits:
        totals[visit.page] += (visit.views or 0) * (visit.project == "en" and visit.hour >= first)
    return {page: total for page, total in totals.items() if total >= least}


@query_problem(
    language="Hive",
    jobs=1,
    files={
        "visits": {
            "project": ["en", "en", "de"],
            "page": PAGES,
            "hour": range(24),
            "views": [None, *range(30)],
        }
    },
    parameters={"first": range(3, 15), "least": range(10, 28)},
    slips={
        "WHERE tests each row, and HAVING tests each group": lambda visits, first, least: _busy(
            [visit for visit in visits if (visit.views or 0) >= least], first, least
        )
    },
    hints=[
        "Test single rows in WHERE, and test a page's total in HAVING.",
        "Some views are NULL, but sum leaves those out by itself.",
    ],
)
def busy_pages(visits: list[Any], first: int, least: int) -> Any:
    """For each page of the project `en`, add up the views in the rows whose hour is $first or
    later. Give the page and its total, but only if the total is $least or more."""
    return _busy(visits, first, least)


def _large_orders(customers: list[Any], orders: list[Any], least: int) -> dict[str, int]:
    large = Counter(order.id for order in orders if order.amount >= least)
    return {customer.name: large[customer.id] for customer in customers}


@query_problem(
    language="Hive",
    jobs=2,
    files={
        "customers": {"id": Unique(range(40)), "name": Unique([f"c{n}" for n in range(100, 160)])},
        "orders": {"id": range(40), "amount": range(50)},
    },
    parameters={"least": range(10, 45)},
    slips={
        "Customers without a large order are lost: WHERE comes after the join": (
            lambda c, o, least: {k: n for k, n in _large_orders(c, o, least).items() if n}
        ),
        "count(*) also counts the row that an outer join fills with NULL": (
            lambda c, o, least: {k: n or 1 for k, n in _large_orders(c, o, least).items()}
        ),
    },
    hints=[
        "Which join keeps a customer who has no order?",
        "WHERE applies after the join, and would remove that customer. Test the amount in ON.",
    ],
)
def large_orders(customers: list[Any], orders: list[Any], least: int) -> Any:
    """Give every customer's name, and how many of their orders have an amount of $least or more.
    Include the customers for whom that number is 0. The column `id` of an order says which
    customer made it."""
    return _large_orders(customers, orders, least)


def _ranking(sales: list[Any], fee: int, places: int, ties: int) -> Any:
    totals: Counter[str] = Counter()
    for sale in sales:
        totals[sale.town] += sale.amount - fee
    return sorted(sorted(totals.items())[::ties], key=lambda row: -row[1])[:places]


@query_problem(
    language="Pig",
    jobs=2,
    ordered=True,
    files={"sales": {"town": TOWNS, "amount": range(40, 46)}},
    parameters={"fee": range(5, 39), "places": range(3, 6)},
    slips={"Ties are not in the order of the alphabet": lambda s, **v: _ranking(s, **v, ties=-1)},
    hints=[
        "SUM takes a column of a bag, so work out the profit before GROUP.",
        "ORDER takes several fields, each with its own direction. LIMIT is a step of its own.",
    ],
)
def best_towns(sales: list[Any], fee: int, places: int) -> Any:
    """A sale's profit is its amount minus a fee of $fee. Give the $places towns with the highest
    total profit, each with its total, starting with the highest. Put towns with equal totals in
    alphabetical order."""
    return _ranking(sales, fee, places, 1)


def _traffic(trips: list[Any], least: int) -> list[tuple[str, int, int]]:
    full = [trip for trip in trips if trip.people >= least]
    leaving, arriving = Counter(trip.origin for trip in full), Counter(trip.goal for trip in full)
    return [(town, leaving[town], arriving[town]) for town in sorted({*leaving, *arriving})]


@query_problem(
    language="Pig",
    jobs=1,
    files={"trips": {"origin": TOWNS, "goal": TOWNS, "people": range(40)}},
    parameters={"least": range(5, 35)},
    slips={
        "A town that is only left, or only reached, is lost": lambda trips, least: [
            row for row in _traffic(trips, least) if all(row)
        ]
    },
    hints=[
        "Two GROUPs and a JOIN are three jobs. Which operator groups two relations at once?",
        "COGROUP needs two relations with different names, so filter twice. "
        "A bag may be empty, and then COUNT is 0.",
    ],
)
def traffic(trips: list[Any], least: int) -> Any:
    """A trip goes from the town `origin` to the town `goal`. Consider only trips with $least people
    or more. For each town where such a trip starts or ends, give the town, the number of these
    trips that start there, and the number that end there."""
    return _traffic(trips, least)
