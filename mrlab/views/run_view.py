"""A run's display: its views as tabs, or one of them alone."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

from mrlab.engine.tracing.budget import LESSON_BYTES
from mrlab.errors import MapReduceError, UnknownNameError
from mrlab.errors.messages import suggestion
from mrlab.trace import ClusterRun, Output, SplitRead, Trace
from mrlab.views.figures import flow
from mrlab.views.figures.combiner import draw as draw_combiner
from mrlab.views.figures.lineage import draw as draw_lineage
from mrlab.views.figures.partitions import draw as draw_partitions
from mrlab.views.figures.shapes import Box
from mrlab.views.figures.sorting import draw as draw_sorting
from mrlab.views.figures.splits import draw as draw_splits
from mrlab.views.figures.timeline import draw as draw_timeline
from mrlab.views.lineage_tab import LineageTab
from mrlab.views.models import (
    combiner,
    counters,
    lineage,
    partitions,
    sorting,
    splits,
    stepper,
    timeline,
)
from mrlab.views.palette import Palette
from mrlab.views.redaction import is_large, redact
from mrlab.views.rerun import Rerun
from mrlab.views.sketch import Sketch
from mrlab.views.spans import Model, visible
from mrlab.views.view import View
from mrlab.writables.closeness import differences

TABS: dict[str, tuple[str, Any]] = {  # name: (title, module)
    "timeline": ("Timeline", timeline),
    "stepper": ("Stepper", stepper),
    "splits": ("Splits", splits),
    "combiner": ("Combiner", combiner),
    "partitions": ("Partitions", partitions),
    "sort": ("Sort and group", sorting),
    "counters": ("Counters", counters),
    "lineage": ("Lineage", lineage),
}
# A view that is not listed here is drawn as the tables of its sketch.
_FIGURES: dict[str, Callable[[str, Model], Box]] = {
    "timeline": draw_timeline,
    "splits": draw_splits,
    "combiner": draw_combiner,
    "partitions": draw_partitions,
    "sort": draw_sorting,
    "lineage": draw_lineage,
}
# The option of job.run that a tab's control changes.
_CONTROLS = {"splits": "split_size", "combiner": "combiner_passes", "partitions": "reducers"}
_NOT_REPEATED = (
    "This job no longer repeats its first run: its variables have changed, or it is random. Run "
    "the cell again for a fair comparison."
)
_SAVED_TIMELINES = 2**18  # bytes of input, up to which a saved page can add a fault


class RunView(View):
    def __init__(
        self, trace: Trace, rerun: Rerun, *names: str, palette: Palette | None = None
    ) -> None:
        self._trace, self._rerun, self._palette = trace, rerun, Palette(trace, palette)
        self._size = sum(piece.length for piece in trace.of(SplitRead))
        self._quick = self._size <= LESSON_BYTES  # then the job runs at every stop of a slider
        self._lineage = LineageTab(trace, rerun, self._palette)
        known = [name for name in TABS if name != "timeline" or trace.of(ClusterRun)]
        titles = {title.lower(): name for name, (title, _) in TABS.items()}
        self._names = [titles.get(str(name).lower(), str(name).lower()) for name in names or known]
        for name in self._names:
            if name == "timeline" and name not in known:
                raise UnknownNameError("Only a run with backend=mr.Cluster(...) has a timeline.")
            if name not in TABS:
                hint = suggestion(name, TABS) or f" There are {', '.join(known)}."
                raise UnknownNameError(f"There is no view {name!r}.{hint}")

    def _tab(self, name: str, trace: Trace) -> Model:
        return TABS[name][1].model(trace, self._palette)  # type: ignore[no-any-return]

    def _options(self, name: str) -> list[int]:
        return TABS[name][1].options(self._trace) if name in _CONTROLS else []

    def model(self) -> Model:
        tabs = []
        for name in self._names:
            tab: Model = {"name": name, "title": TABS[name][0]}
            tab["model"] = self._tab(name, self._trace)
            if options := self._options(name):
                setting = TABS[name][1].setting(self._trace)
                tab |= {"quick": self._quick, "options": options, "setting": setting}
            tabs.append(tab)
        return {"kind": "run", "about": self._about(), "tabs": tabs}

    def redacted(self) -> "RunView":
        return self.without_lines() if is_large(self._trace) else self

    def without_lines(self) -> "RunView":
        return RunView(redact(self._trace), self._rerun, *self._names, palette=self._palette)

    def shows(self, trace: Trace) -> bool:
        return trace is self._trace

    def sketch(self) -> Sketch:
        name = self._names[0]
        sketch: Sketch = TABS[name][1].sketch(self._trace, self._tab(name, self._trace))
        sketch.title = self._title()
        return sketch

    def _title(self) -> str:
        heading = TABS[self._names[0]][0] if len(self._names) == 1 else "Run"
        return f"{heading}: {self._about()}"

    def figure(self) -> Box:
        name = self._names[0]
        if name == "stepper":
            return self.figure_at(None, ())
        if name not in _FIGURES:
            return super().figure()
        return _FIGURES[name](self._title(), self._tab(name, self._trace))

    def figure_at(self, step: int | str | None, blank: Iterable[str]) -> Box:
        if "stepper" not in self._names:
            return super().figure_at(step, blank)
        return flow.moment(self._about(), self._trace, self._palette, step, blank)

    def slides(self) -> list[Box]:
        return flow.slides(self._about(), self._trace, self._palette)

    def _about(self) -> str:
        return visible(self._trace.counters.about)

    def answer(self, request: str) -> Model:
        if not request:
            return self.model()
        name, _, argument = request.partition(":")
        if name in _CONTROLS:
            run, verdict = self._rerun.again(**{_CONTROLS[name]: int(argument)}), None
            if name == "combiner":
                verdict = combiner.verdict(self._rerun.output(), run.output)
            if (self._quick or (verdict and not verdict["same"])) and not self._repeats:
                verdict = {"same": False, "text": _NOT_REPEATED}
            return self._tab(name, run.trace) | {"verdict": verdict}
        if name == "timeline":
            return self._tab(name, self._rerun_with_faults(argument))
        return self._lineage.answer(name, argument) or super().answer(request)

    def _rerun_with_faults(self, faults: str) -> Trace:
        """Run the job again and return its trace, even if the faults make it fail."""
        try:
            return self._rerun(**timeline.changes(faults))
        except MapReduceError as error:
            if error.timeline is None:
                raise
            return error.timeline._trace  # type: ignore[no-any-return]

    @cached_property
    def _repeats(self) -> bool:
        again = self._rerun.again()
        same_counters = again.counters == self._trace.counters.of_tasks
        if not same_counters or differences(self._rerun.output(), again.output) != ([], []):
            return False
        # The first output may be gone, and made anew above, but the trace is of the first run.
        traces = self._trace, again.trace
        before, after = ([(o.key, o.value) for o in trace.of(Output)] for trace in traces)
        return differences(before, after) == ([], [])

    def offline_requests(self) -> Iterator[str]:
        small = self._size <= _SAVED_TIMELINES and self._trace.job.maps <= 50
        if small and "timeline" in self._names:
            yield from timeline.offline_requests(self._tab("timeline", self._trace))
        if not self._quick:
            return
        for name in self._names:
            yield from (f"{name}:{option}" for option in self._options(name))
        if "lineage" in self._names:
            yield from self._lineage.offline_requests()
