"""`mr.compare`."""

from collections.abc import Mapping
from typing import Any

from mrlab.counters import CounterName, Counters
from mrlab.errors import JobError
from mrlab.errors.messages import brief
from mrlab.trace import ClusterRun
from mrlab.views.comparison import Comparison


def compare(*runs: Any, **named: Any) -> Comparison:
    """Put the counters of several runs side by side, and find where their outputs differ.

    A dict of counter names and values, such as a published table, can stand beside them.

    >>> import mrlab as mr
    >>> job = mr.Job(mapper=mr.token_count_mapper, reducer=mr.sum_reducer)
    >>> text = mr.text("a a a b")
    >>> combined = job.replace(combiner=mr.sum_reducer)
    >>> both = mr.compare(plain=job.run(text), combined=combined.run(text))
    >>> both.same_output, both.counters.loc["Reduce input records"].tolist()
    (True, [4, 2])
    """
    columns = {f"run {number}": run for number, run in enumerate(runs, 1)} | named
    if not columns:
        raise JobError("Give some runs, as in mr.compare(plain=run1, combined=run2).")
    counters, outputs = {}, {}
    for name, run in columns.items():
        if isinstance(run, Mapping):
            for counter in run:
                Counters()[counter]  # refuses a mistyped name
            counters[name] = Counters([run])
        elif hasattr(run, "counters") and hasattr(run, "output"):
            counters[name], outputs[name] = Counters([run.counters, _time_of(run)]), run.output
        else:
            raise JobError(f"mr.compare takes what job.run(...) returns, not {brief(run)}.")
    return Comparison(counters, outputs)


def _time_of(result: Any) -> dict[CounterName, int]:
    """As one more row, for jobs on the simulated cluster."""
    traces = (run.trace for run in getattr(result, "runs", [result]) if hasattr(run, "trace"))
    times = [end.seconds for trace in traces for end in trace.of(ClusterRun)]
    return {("Timeline", "simulated seconds"): round(sum(times))} if times else {}
