"""A script reports counters and its status on stderr. All other lines go to the task's log."""

import re
from collections import deque

from mrlab.engine.runtime.context import Context

_LAST_LINES = 12  # of stderr, in an error
_LONGEST_GROUP, _LONGEST_NAME = 128, 64  # Hadoop cuts a counter's names to these lengths
_COUNTER = re.compile(r"([^,]*),([^,]*),([+-]?\d{1,19}),*")


class Reporter:
    """Takes each line of a script's stderr. Unless `counts`, the counters are dropped."""

    def __init__(self, ctx: Context, counts: bool) -> None:
        self._ctx, self._counts = ctx, counts
        self._prefix = str(ctx.conf.get("stream.stderr.reporter.prefix", "reporter:"))
        self.last_lines: deque[str] = deque(maxlen=_LAST_LINES)
        self.dropped_counters = False

    def take(self, data: bytes) -> bool:
        """Act on a line, and say whether it reports progress."""
        line = data.decode(errors="replace").rstrip("\r\n")
        if line.startswith(f"{self._prefix}counter:"):
            self._count(line)
        elif not line.startswith(f"{self._prefix}status:"):
            print(line)  # to the task's log
            self.last_lines.append(line[:200])
        return line.startswith(self._prefix)

    def _count(self, line: str) -> None:
        counter = _COUNTER.fullmatch(line.removeprefix(f"{self._prefix}counter:").strip())
        if not counter or not -(2**63) <= int(counter[3]) < 2**63:
            print(f"Ignored, because a counter must have the form group,name,amount: {line}")
            note(
                self._ctx,
                "As in Hadoop, some of a script's counter lines were ignored. The form is "
                "group,name,amount, where the amount is a whole number with no space before it.",
            )
        elif self._counts:
            group, name = counter[1][:_LONGEST_GROUP], counter[2][:_LONGEST_NAME]
            self._ctx.count(group, name, int(counter[3]))
        else:
            self.dropped_counters = True


def note(ctx: Context, text: str) -> None:
    """Add to the run's notes, once."""
    if text not in ctx.notes:
        ctx.notes.append(text)
