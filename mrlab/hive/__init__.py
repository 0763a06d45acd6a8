"""Hive's SQL, compiled to mrlab jobs. Start at `warehouse.py`.

>>> import tempfile
>>> import mrlab as mr
>>> with tempfile.TemporaryDirectory() as folder:
...     mr.hive.Warehouse(folder).execute("SELECT explode(split('to be', ' '))").rows
[('to',), ('be',)]
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mrlab.hive.warehouse import Warehouse

__all__ = ["Warehouse"]


def __getattr__(name: str) -> Any:
    """Import sqlglot late, because tasks import this package on machines that lack it."""
    if name != "Warehouse":
        raise AttributeError(f"module 'mrlab.hive' has no attribute {name!r}")
    from mrlab.hive.warehouse import Warehouse

    return Warehouse
