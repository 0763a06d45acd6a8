"""Joins

These problems go with lessons [9](../../notebooks/09-joins.ipynb) and
[10](../../notebooks/10-parameters.ipynb). When a problem has two input files, your one mapper
gets the lines of both. Give it a third parameter, `ctx`, and tell the files apart with a test
such as `ctx.path.endswith("places")`. The problem `staff_join` is based on the slides *Apache
Hadoop Developer Training*.

An answer may not use `mrlab.examples`, from which the lessons import some steps.
Copy `first_field` and `by_first_field` from [lesson 6](../../notebooks/06-sorting.ipynb).
"""

from typing import Any

from mrlab.grading import Unique, job_problem
from mrlab.trace import Emit

CITIES = ["cork", "faro", "graz", "kyiv", "lima", "nice", "oslo", "pune"]
COINS = ["chf", "dkk", "eur", "gbp", "inr", "jpy", "nok", "pen", "uah", "usd"]
CUSTOMERS = {"customer": Unique(range(1, 26)), "city": CITIES}
ORDERS = {"customer": range(1, 26), "amount": range(1, 200)}


def sorted_by_the_shuffle(run: Any, *tables: Any) -> str | None:
    keys = (e.key for r in run.runs if "group_key" in r.trace.job.steps for e in r.trace.of(Emit))
    composite = any(not isinstance(key, str | int) for key in keys)
    return None if composite else "A secondary sort needs a tuple as its key, and a group_key"


@job_problem(
    files={
        "staff": {"employee": Unique(range(100, 1000)), "place": range(1, 11)},
        "places": {"place": Unique(range(1, 11)), "city": CITIES},
    },
    practice=True,
    rule=sorted_by_the_shuffle,
    hints=[
        "Use (place, 0) as the key for a line of places, and (place, 1) for a line of staff. "
        "The city then reaches the reducer first.",
        "Group and partition by the first field of the key. Some groups have employees but no "
        "city.",
    ],
)
def staff_join(staff: list[Any], places: list[Any]) -> Any:
    """Join the employees with their places. Emit `(employee, city)` for each employee whose
    place is in the file `places`, and leave out the others. Use a secondary sort with a
    `group_key`, so that the reducer does not have to keep a list of employees."""
    return [(s.employee, p.city) for s in staff for p in places if s.place == p.place]


@job_problem(
    files={
        "payments": {"city": CITIES, "coin": COINS, "amount": range(1, 60)},
        "rates": {"coin": Unique(COINS), "cents": range(1, 150)},
    },
    cached=["rates"],
    parameters={"fee": range(5, 40)},
    par=0,
    hints=[
        'Write a mapper class. In setup, read the lines of self.ctx.cache["rates"].read_text() '
        "into a dictionary.",
        "A map-side join needs no reducer, so say reducers=0.",
    ],
)
def in_cents(payments: list[Any], rates: list[Any], fee: int) -> Any:
    """Convert payments to cents with a map-side join. A `coin` is a currency, and the cached
    file `rates` says how many cents one unit of it is worth. For each payment, emit its city
    and its cost in cents. The cost is the amount times the coin's cents, plus a fee of $fee.
    Leave out a payment whose coin has no rate.

    Your job needs no `cache=`, because the check supplies the file."""
    return [(p.city, p.amount * r.cents + fee) for p in payments for r in rates if p.coin == r.coin]


@job_problem(
    files={"customers": CUSTOMERS, "orders": ORDERS},
    parameters={"large": range(180, 198)},
    hints=[
        "Use the customer as the key, and tag each value with its file. The mapper can drop the"
        " orders that are not large.",
        "The reducer emits a customer only if it got a city and no large order.",
    ],
)
def small_customers(customers: list[Any], orders: list[Any], large: int) -> Any:
    """An order is large if its amount is $large or more. Emit `(customer, city)` for each
    customer in the file `customers` who has no large order. That includes the customers who
    have no order at all."""
    big = {order.customer for order in orders if order.amount >= large}
    return [(c.customer, c.city) for c in customers if c.customer not in big]


@job_problem(
    files={"customers": CUSTOMERS, "orders": ORDERS},
    parameters={"cap": range(100, 190)},
    hints=[
        "The join groups by customer, and the sum groups by city. So you need an mr.Pipeline of"
        " two jobs.",
        "The first reducer should emit nothing unless it has both a city and at least one order.",
    ],
)
def city_sales(customers: list[Any], orders: list[Any], cap: int) -> Any:
    """For each city, emit the city and the total amount that its customers ordered. An order of
    more than $cap counts as exactly $cap. Ignore an order whose customer is not in the file
    `customers`, and leave out a city that has no orders."""
    sales = [(c.city, o.amount) for c in customers for o in orders if c.customer == o.customer]
    return {c: sum(min(x, cap) for own, x in sales if own == c) for c in dict(sales)}
