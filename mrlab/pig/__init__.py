"""Pig Latin, compiled to mrlab jobs. Start at `grunt.py`.

>>> import mrlab as mr
>>> mr.pig.Grunt().execute("pets = LOAD 'pets' AS (age:int); DESCRIBE pets;").rows
[('pets: {age: int}',)]
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mrlab.pig.grunt import Grunt

__all__ = ["Grunt"]


def __getattr__(name: str) -> Any:
    """Import lark late, because tasks import this package on machines that lack it."""
    if name != "Grunt":
        raise AttributeError(f"module 'mrlab.pig' has no attribute {name!r}")
    from mrlab.pig.grunt import Grunt

    return Grunt
