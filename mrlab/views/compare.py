"""`mr.compare` shows the counters of several runs, and where their outputs differ."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from mrlab import counters as c
from mrlab.counters import Counters
from mrlab.errors import JobError
from mrlab.errors.messages import brief, many
from mrlab.formats.files import STAND_IN_LABEL
from mrlab.trace import ClusterRun, Trace
from mrlab.views.figures.compare import draw
from mrlab.views.figures.shapes import Box
from mrlab.views.models.counters import full_name
from mrlab.views.palette import identity
from mrlab.views.sketch import Sketch, Table
from mrlab.views.spans import Model, Rich, bar, bold, percent, show, show_key, visible
from mrlab.views.view import View
from mrlab.writables.closeness import unmatched

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MOST_DIFFERENCES = 12


def compare(*runs: Any, **named: Any) -> "Comparison":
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
        raise JobError("Pass the runs to compare, as in mr.compare(plain=run1, combined=run2).")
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


def _time_of(result: Any) -> dict[c.CounterName, int]:
    """Return the simulated time as one more counter, if the jobs ran on a cluster."""
    traces = (run.trace for run in getattr(result, "runs", [result]) if hasattr(run, "trace"))
    times = [end.seconds for trace in traces for end in trace.of(ClusterRun)]
    return {("Timeline", "simulated seconds"): round(sum(times))} if times else {}


class Comparison(View):
    """The result of `mr.compare`."""

    def __init__(self, counters: dict[str, Counters], outputs: dict[str, Sequence[Any]]) -> None:
        self._counters, self._outputs = counters, outputs

    @property
    def counters(self) -> "pd.DataFrame":
        """The counters, with a row per counter and a column per run."""
        import pandas as pd

        rows = self._rows()
        frame = pd.DataFrame(list(rows.values()), list(rows), list(self._counters), dtype=object)
        dtype: Any = "Int64" if frame.isna().any(axis=None) else "int64"
        return frame.astype(dtype).rename_axis("counter")

    def to_frame(self) -> "pd.DataFrame":
        return self.counters

    @property
    def differences(self) -> "pd.DataFrame":
        """The keys on which the outputs differ, with each run's values."""
        import pandas as pd

        rows = [[key, *values] for key, values in self._differences]
        return pd.DataFrame(rows, columns=["key", *self._outputs], dtype=object)

    @property
    def same_output(self) -> bool:
        """Say whether the outputs are equal, apart from order and the rounding of floats."""
        return not self._differences

    def plot(self, *names: str) -> "Axes":
        """Draw a bar chart of the named counters, or else of the pairs at each stage."""
        import matplotlib.pyplot as plt

        names = names or (c.MAP_OUTPUT_RECORDS, c.REDUCE_INPUT_RECORDS, c.REDUCE_OUTPUT_RECORDS)
        runs, height = len(self._counters), 0.8 / len(self._counters)
        _, axes = plt.subplots(figsize=(7, 1.2 + 0.3 * runs * len(names)), layout="constrained")
        for number, run in enumerate(self._counters):
            places = [row + (number - (runs - 1) / 2) * height for row in range(len(names))]
            shade = str(0.15 + 0.65 * number / max(1, runs - 1))  # colour is kept for keys
            values = [self._value(run, name) for name in names]
            lengths = [math.nan if value is None else value for value in values]
            bars = axes.barh(places, lengths, height, color=shade)
            labels = ["" if value is None else f"{value:,}  {run}" for value in values]
            axes.bar_label(bars, labels, padding=3, parse_math=False)
        axes.set_yticks(range(len(names)), names)
        axes.invert_yaxis()
        axes.margins(x=0.3)
        axes.spines[["top", "right"]].set_visible(False)
        units = sorted({"bytes" if "bytes" in name else "records" for name in names})
        axes.set(title="Counters by run", xlabel=" or ".join(units))
        return axes

    def _value(self, run: str, name: c.CounterName) -> int | None:
        """Return a counter. One that is absent is 0 in a run, but unknown in a published table."""
        counters = self._counters[run]
        return counters[name] if name in counters or run in self._outputs else None

    def _rows(self) -> dict[str, list[int | None]]:
        names = Counters(self._counters.values())
        return {full_name(n): [self._value(run, n) for run in self._counters] for n in names}

    @cached_property
    def _differences(self) -> list[tuple[Any, list[list[Any]]]]:
        first, *others = list(self._outputs.values()) or [[]]
        keys = {
            identity(key): key
            for other in others
            if not _identical(first, other)
            for side in unmatched(first, other)
            for key, _ in side
        }
        if not keys:
            return []
        values: list[dict[str, list[Any]]] = [defaultdict(list) for _ in self._outputs]
        for found, output in zip(values, self._outputs.values(), strict=True):
            for key, value in output:
                if (name := identity(key)) in keys:
                    found[name].append(value)
        return [(key, [found[name] for found in values]) for name, key in keys.items()]

    def _sentence(self) -> Rich:
        if self._differences:
            return ["The outputs ", bold(f"differ on {many(len(self._differences), 'key')}"), "."]
        same = "The output is the same" if len(self._outputs) > 1 else "Side by side"
        name = c.SHUFFLE_BYTES
        costs = {run: n[name] for run, n in self._counters.items() if name in n}
        if len(set(costs.values())) < 2:
            if len(self._outputs) > 1 and len(costs) > 1:
                return [same, ", and so are the bytes shuffled."]
            return [same, "."]
        low, high = min(costs, key=costs.__getitem__), max(costs, key=costs.__getitem__)
        saving = percent(costs[high] - costs[low], costs[high])
        verdict = f" shuffles {saving} fewer bytes than {visible(high)}."
        return [f"{same}: ", bold(visible(low)), verdict]

    def model(self) -> Model:
        hidden = len(self._differences) - _MOST_DIFFERENCES
        note = f"{many(hidden, 'more key')} in .differences. " if hidden > 0 else ""
        if any(STAND_IN_LABEL in counters.about for counters in self._counters.values()):
            note += "The input is a generated stand-in."
        return {
            "kind": "compare",
            "runs": [visible(run) for run in self._counters],
            "withOutput": [visible(run) for run in self._outputs],
            "sentence": self._sentence(),
            "rows": [
                {
                    "name": visible(name),
                    "differs": len(set(values) - {None}) > 1,
                    "cells": [_cell(value, max(v or 0 for v in values)) for value in values],
                }
                for name, values in self._rows().items()
            ],
            "differences": [
                [show_key(key), *map(_values_text, values)]
                for key, values in self._differences[:_MOST_DIFFERENCES]
            ],
            "note": note,
        }

    def shows(self, trace: Trace) -> bool:
        return any(trace.counters.groups == own.groups for own in self._counters.values())

    def figure(self) -> Box:
        return draw("Comparison", self.model())

    def sketch(self) -> Sketch:
        model = self.model()
        rows = [[row["name"], *row["cells"]] for row in model["rows"]]
        counters = Table(["counter", *model["runs"]], rows)
        differences = Table(["key", *model["withOutput"]], model["differences"])
        return Sketch("Comparison", model["sentence"], [counters, differences], [model["note"]])


def _cell(value: int | None, most: int) -> Rich:
    return [] if value is None else [bar(max(0, value), most), f"{value:,}"]


def _values_text(values: list[Any]) -> str:
    if not values:
        return "absent"
    return show(values[0] if len(values) == 1 else values)


def _identical(first: Sequence[Any], second: Sequence[Any]) -> bool:
    """Compare two outputs in order, which needs neither of them in memory."""
    try:
        return bool(first == second)
    except ValueError:  # arrays have no plain ==
        return False
