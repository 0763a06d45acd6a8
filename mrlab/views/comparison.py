"""Several runs side by side: their counters, and where their outputs differ."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from mrlab import counters as c
from mrlab.counters import Counters
from mrlab.errors.messages import many
from mrlab.formats.files import STAND_IN_LABEL
from mrlab.views.palette import identity
from mrlab.views.sketch import Sketch, Table
from mrlab.views.spans import Model, Rich, bar, bold, percent, show, visible
from mrlab.views.view import View
from mrlab.writables.closeness import unmatched

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MOST_DIFFERENCES = 12


class Comparison(View):
    """The result of `mr.compare`."""

    def __init__(
        self, counters: Mapping[str, Counters], outputs: Mapping[str, Sequence[Any]]
    ) -> None:
        self._counters, self._outputs = dict(counters), dict(outputs)

    @property
    def counters(self) -> "pd.DataFrame":
        """A row per counter and a column per run."""
        import pandas as pd

        rows = self._rows()
        frame = pd.DataFrame(list(rows.values()), list(rows), list(self._counters), dtype=object)
        return frame.astype("Int64" if frame.isna().any(axis=None) else "int64").rename_axis(
            "counter"
        )

    def to_frame(self) -> "pd.DataFrame":
        return self.counters

    @property
    def differences(self) -> "pd.DataFrame":
        """A row per key on which the outputs differ, with each run's values for it."""
        import pandas as pd

        rows = [[key, *values] for key, values in self._differences]
        return pd.DataFrame(rows, columns=["key", *self._outputs], dtype=object)

    @property
    def same_output(self) -> bool:
        """In any order, and but for the rounding of floats."""
        return not self._differences

    def plot(self, *names: str) -> "Axes":
        """A matplotlib chart of the named counters, or of the pairs at each stage."""
        import matplotlib.pyplot as plt

        names = names or (c.MAP_OUTPUT_RECORDS, c.REDUCE_INPUT_RECORDS, c.REDUCE_OUTPUT_RECORDS)
        runs, height = len(self._counters), 0.8 / len(self._counters)
        _, axes = plt.subplots(figsize=(7, 1.2 + 0.3 * runs * len(names)), layout="constrained")
        for number, (run, counters) in enumerate(self._counters.items()):
            places = [row + (number - (runs - 1) / 2) * height for row in range(len(names))]
            shade = str(0.15 + 0.65 * number / max(1, runs - 1))  # colour is kept for keys
            known = [name in counters or run in self._outputs for name in names]
            values = [
                counters[name] if k else math.nan for name, k in zip(names, known, strict=True)
            ]
            bars = axes.barh(places, values, height, color=shade)
            labels = [f"{value:,}  {run}" if value == value else "" for value in values]
            axes.bar_label(bars, labels, padding=3, parse_math=False)
        axes.set_yticks(range(len(names)), names)
        axes.invert_yaxis()
        axes.margins(x=0.3)
        axes.spines[["top", "right"]].set_visible(False)
        units = sorted({"bytes" if "bytes" in name else "records" for name in names})
        axes.set(title="Counters by run", xlabel=" or ".join(units))
        return axes

    def _rows(self) -> dict[str, list[int | None]]:
        """A published table may leave counters out. A run that lacks one has it at 0."""
        return {
            name if isinstance(name, str) else ": ".join(name): [
                counters[name] if name in counters or run in self._outputs else None
                for run, counters in self._counters.items()
            ]
            for name in Counters(self._counters.values())
        }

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
        values: list[dict[str, list[Any]]] = [defaultdict(list) for _ in self._outputs]
        for found, output in zip(values, self._outputs.values(), strict=True):
            for key, value in output if keys else ():
                if (name := identity(key)) in keys:
                    found[name].append(value)
        return [(key, [found[name] for found in values]) for name, key in keys.items()]

    def _sentence(self) -> Rich:
        if self._differences:
            return ["The outputs ", bold(f"differ on {many(len(self._differences), 'key')}"), "."]
        same = "The output is the same" if len(self._outputs) > 1 else "Side by side"
        costs = {
            run: n[c.SHUFFLE_BYTES] for run, n in self._counters.items() if c.SHUFFLE_BYTES in n
        }
        if len(set(costs.values())) < 2:
            return [
                same,
                ", and so are the bytes shuffled."
                if len(self._outputs) > 1 and len(costs) > 1
                else ".",
            ]
        low, high = min(costs, key=costs.__getitem__), max(costs, key=costs.__getitem__)
        saving = percent(costs[high] - costs[low], costs[high])
        return [
            f"{same}: ",
            bold(visible(low)),
            f" shuffles {saving} fewer bytes than {visible(high)}.",
        ]

    def model(self) -> Model:
        hidden = len(self._differences) - _MOST_DIFFERENCES
        stand_in = any(STAND_IN_LABEL in counters.about for counters in self._counters.values())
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
                [
                    show(key),
                    *(show(v[0]) if len(v) == 1 else show(v) if v else "absent" for v in values),
                ]
                for key, values in self._differences[:_MOST_DIFFERENCES]
            ],
            "note": f"{many(hidden, 'more key')} in .differences. " * (hidden > 0)
            + "The input is a generated stand-in." * stand_in,
        }

    def sketch(self) -> Sketch:
        model = self.model()
        rows = [[[row["name"]], *row["cells"]] for row in model["rows"]]
        differences: list[list[Rich]] = [[[text] for text in row] for row in model["differences"]]
        tables = [
            Table(["counter", *model["runs"]], rows),
            Table(["key", *model["withOutput"]], differences),
        ]
        return Sketch("Comparison", model["sentence"], tables, [model["note"]])


def _cell(value: int | None, most: int) -> Rich:
    return [] if value is None else [bar(max(0, value), most), f"{value:,}"]


def _identical(first: Sequence[Any], second: Sequence[Any]) -> bool:
    """The usual case, which needs neither output in memory."""
    try:
        return bool(first == second)
    except ValueError:  # arrays have no plain ==
        return False
