"""An expression is given only a row and no context, so it counts what it loses here."""

from collections.abc import Callable
from contextvars import ContextVar

UNPARSED, UNEVEN = "Fields that did not parse", "Uneven lines"  # groups of counters

# The `ctx.count` of the task that is running, or of the driver.
COUNT: ContextVar[Callable[[str, str], None]] = ContextVar(
    "COUNT", default=lambda group, name: None
)


def count(group: str, name: str) -> None:
    COUNT.get()(group, name)
