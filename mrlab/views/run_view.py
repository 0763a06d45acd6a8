"""A run's display: its views as tabs, or one of them alone."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from mrlab.engine.tracing.budget import LESSON_BYTES
from mrlab.errors import MapReduceError, UnknownNameError
from mrlab.errors.messages import suggestion
from mrlab.trace import SplitRead, Trace
from mrlab.views.lineage import Rerun, find_causes
from mrlab.views.models import (
    combiner,
    counters,
    flow,
    lineage,
    partitions,
    sorting,
    splits,
    stepper,
    timeline,
)
from mrlab.views.palette import Palette
from mrlab.views.sketch import Sketch
from mrlab.views.spans import Model, visible
from mrlab.views.view import View

# name: (title, its model, its still form)
TABS: dict[str, tuple[str, Any, Any]] = {
    "timeline": ("Timeline", timeline.model, timeline.sketch),
    "stepper": ("Stepper", stepper.model, flow.sketch),
    "splits": ("Splits", splits.model, splits.sketch),
    "combiner": ("Combiner", combiner.model, combiner.sketch),
    "partitions": ("Partitions", partitions.model, partitions.sketch),
    "sort": ("Sort and group", sorting.model, sorting.sketch),
    "counters": ("Counters", counters.model, counters.sketch),
    "lineage": ("Lineage", lineage.model, lineage.sketch),
}
# name: (the choice that its control changes, the module that knows the options)
_CONTROLS: dict[str, tuple[str, Any]] = {
    "splits": ("split_size", splits),
    "combiner": ("combiner_passes", combiner),
    "partitions": ("reducers", partitions),
}
_NOT_REPEATED = (
    "This job no longer repeats its first run: its variables have changed, or it is "
    "random. Run the cell again to compare like with like."
)
_LINEAGE_BUDGET = 60
_SAVED_TIMELINES = 2**18  # bytes of input, up to which a saved page can add a fault


class RunView(View):
    def __init__(
        self, trace: Trace, rerun: Rerun, *names: str, palette: Palette | None = None
    ) -> None:
        self._trace, self._rerun, self._palette = trace, rerun, Palette(trace, palette)
        known = [name for name in TABS if name != "timeline" or timeline.is_simulated(trace)]
        titles = {title.lower(): name for name, (title, _, _) in TABS.items()}
        self._names = [titles.get(str(name).lower(), str(name).lower()) for name in names or known]
        for name in self._names:
            if name == "timeline" and name not in known:
                raise UnknownNameError("Only a run with backend=mr.Cluster(...) has a timeline.")
            if name not in TABS:
                hint = suggestion(name, TABS) or f" There are {', '.join(known)}."
                raise UnknownNameError(f"There is no view {name!r}.{hint}")

    @cached_property
    def _size(self) -> int:
        return sum(piece.length for piece in self._trace.of(SplitRead))

    @property
    def _quick(self) -> bool:
        """If so, a slider runs the job as it moves, and a saved page has all its stops."""
        return self._size <= LESSON_BYTES

    def _tab(self, name: str, trace: Trace) -> Model:
        return TABS[name][1](trace, self._palette)  # type: ignore[no-any-return]

    def _options(self, name: str) -> list[int]:
        return _CONTROLS[name][1].options(self._trace) if name in _CONTROLS else []

    def model(self) -> Model:
        tabs = []
        for name in self._names:
            tab: Model = {
                "name": name,
                "title": TABS[name][0],
                "model": self._tab(name, self._trace),
            }
            if options := self._options(name):
                tab |= {
                    "quick": self._quick,
                    "options": options,
                    "setting": _CONTROLS[name][1].setting(self._trace),
                }
            tabs.append(tab)
        return {"kind": "run", "about": visible(self._trace.counters.about), "tabs": tabs}

    def sketch(self) -> Sketch:
        name = self._names[0]
        title, _, still = TABS[name]
        sketch: Sketch = still(self._trace, self._tab(name, self._trace))
        sketch.title = (
            f"{title if len(self._names) == 1 else 'Run'}: {visible(self._trace.counters.about)}"
        )
        return sketch

    def answer(self, request: str) -> Model:
        name, _, argument = request.partition(":")
        if name in _CONTROLS:
            trace = self._rerun(**{_CONTROLS[name][0]: int(argument)})
            verdict = combiner.verdict(self._trace, trace) if name == "combiner" else None
            if (self._quick or (verdict and not verdict["same"])) and not self._repeats:
                verdict = {"same": False, "text": _NOT_REPEATED}
            return self._tab(name, trace) | {"verdict": verdict}
        if name == "timeline":
            return self._tab(name, self._under(argument))
        if name == "why":
            result = lineage.results_in(self._trace)[int(argument)]
            return self._why(result.key, result)
        return self._find(argument) if name == "find" else super().answer(request)

    def _under(self, faults: str) -> Trace:
        """A job that its faults have ended has a timeline too."""
        try:
            return self._rerun(**timeline.changes(faults))
        except MapReduceError as error:
            if error.timeline is None:
                raise
            return error.timeline._trace  # type: ignore[no-any-return]

    @cached_property
    def _repeats(self) -> bool:
        again = self._rerun()
        return (
            again.counters == self._trace.counters.of_tasks
            and combiner.verdict(self._trace, again)["same"]
        )

    def _why(self, key: Any, pick: Any = None) -> Model:
        causes = find_causes(self._trace, self._rerun, key, _LINEAGE_BUDGET, pick=pick)
        return lineage.explanation(causes, self._trace, self._palette)

    def _find(self, typed: str) -> Model:
        """What is typed is a key as Python writes it, if the job has that key, or else text."""
        with suppress(ValueError, SyntaxError, MapReduceError):
            return self._why(ast.literal_eval(typed))
        return self._why(typed)

    def offline_requests(self) -> Iterator[str]:
        if (
            "timeline" in self._names
            and self._size <= _SAVED_TIMELINES
            and self._trace.job.maps <= 50
        ):
            yield from timeline.offline_requests(self._tab("timeline", self._trace))
        if not self._quick:
            return
        for name in self._names:
            yield from (f"{name}:{option}" for option in self._options(name))
        if "lineage" in self._names:
            listed = min(len(lineage.results_in(self._trace)), stepper.MOST_PAIRS)
            yield from (f"why:{number}" for number in range(listed))
