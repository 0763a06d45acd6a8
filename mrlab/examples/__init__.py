"""These are the finished jobs of the lessons, for reuse.

>>> import mrlab as mr
>>> from mrlab.examples import counting
>>> counting.word_count.run(mr.text("The cat. The end.")).output
[('cat', 1), ('end', 1), ('the', 2)]
"""

from collections.abc import Iterator
from typing import Any

Emits = Iterator[tuple[Any, Any]]  # what a step returns
