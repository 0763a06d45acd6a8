"""How a view runs its job again, and how it gets at the job's whole output."""

import weakref
from collections.abc import Callable
from typing import Any

from mrlab.formats.store import Pairs
from mrlab.trace import Trace


class Rerun:
    """Calling it gives the run's trace with some choices changed, such as `reducers=3`.

    It holds the first output only weakly, or a widget would keep that run's files for ever.
    """

    def __init__(self, again: Callable[..., Any], output: Pairs | None = None) -> None:
        self.again = again
        self._output = None if output is None else weakref.ref(output)

    def __call__(self, **changes: Any) -> Trace:
        return self.again(**changes).trace  # type: ignore[no-any-return]

    def output(self) -> Pairs:
        """Return the first run's output. If that is gone, run the job again to get it."""
        output = self._output() if self._output else None
        if output is None or any(file.is_deleted for file, _, _ in output.blocks):
            return self.again(trace=False).output  # type: ignore[no-any-return]
        return output
