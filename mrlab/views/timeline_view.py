"""`run.timeline`: the timeline alone, with its figures."""

from typing import TYPE_CHECKING

from mrlab.trace import ClusterRun, Incident, TaskAttempt, Trace
from mrlab.views.models import timeline
from mrlab.views.rerun import Rerun
from mrlab.views.run_view import RunView

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = "task", "number", "node", "start", "end", "state", "locality", "backup", "reason"


class Timeline(RunView):
    """What happened on the simulated cluster.

    seconds: how long the job took.  attempts: all of them, in the order that they began.
    critical_path: the chain of attempts that decided how long the job took.
    waves: the most map attempts that one slot ran.  incidents: what happened to nodes, and when.
    """

    def __init__(self, trace: Trace, rerun: Rerun) -> None:
        super().__init__(trace, rerun, "timeline")
        self.seconds = trace.of(ClusterRun)[0].seconds
        self.attempts = trace.of(TaskAttempt)
        self.incidents = trace.of(Incident)
        self.critical_path = [self.attempts[place] for place in timeline.critical_path(trace)]
        self.waves = timeline.waves(trace)

    def to_frame(self) -> "pd.DataFrame":
        """Return a table with a row for each attempt."""
        import pandas as pd

        rows = [[str(a.task), *(getattr(a, name) for name in _COLUMNS[1:])] for a in self.attempts]
        return pd.DataFrame(rows, columns=list(_COLUMNS))
