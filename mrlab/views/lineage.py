"""Why a result is what it is: the reduce call, pairs and input records behind it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from mrlab import trace as t
from mrlab.errors import InputChangedError, MapReduceError, ReplayError, UnknownNameError
from mrlab.errors.messages import brief, suggestion
from mrlab.trace import Focus, Trace
from mrlab.views.figures.lineage import explanation
from mrlab.views.figures.shapes import Box
from mrlab.views.models import lineage as drawing
from mrlab.views.models.lineage import Causes
from mrlab.views.palette import Palette, identity
from mrlab.views.sketch import Sketch
from mrlab.views.spans import Model, show_key
from mrlab.views.view import View
from mrlab.writables import sortable
from mrlab.writables.closeness import unmatched

if TYPE_CHECKING:
    import pandas as pd

Replay = Callable[..., Trace]

_MOST_GROUPS = 20  # behind one output key


@dataclass(repr=False)
class Lineage(View):
    """The answer of `run.why(key)`.

    outputs: the results with that key.  calls: the reduce calls that gave them.
    pairs: what mappers emitted for those calls.  records: the input behind those pairs.
    pair_count, record_count: how many there are in all, for the lists may be cut short.
    notes: what keeps this from being exact, if anything.
    """

    causes: Causes
    trace: Trace
    palette: Palette = field(compare=False)
    find_again: Callable[..., Causes] = field(compare=False)  # for a later page of records

    def __getattr__(self, name: str) -> Any:
        if name in Causes.__dataclass_fields__:
            return getattr(self.causes, name)
        raise AttributeError(f"A lineage has no {name!r}.")

    @property
    def exact(self) -> bool:
        return not self.causes.notes

    @property
    def lines(self) -> list[Any]:
        """The values of the input records, which for text are its lines."""
        return [record.value for record in self.causes.records]

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        rows = [(r.path, r.offset, str(r.task), r.value) for r in self.causes.records]
        return pd.DataFrame(rows, columns=["file", "offset", "task", "record"])

    def model(self) -> Model:
        model = {"outputs": [], "shown": self.answer("")}
        tab = {"name": "lineage", "title": "Lineage", "model": model}
        return {"kind": "run", "about": self.trace.counters.about, "tabs": [tab]}

    def answer(self, request: str) -> Model:
        """Answer "lines:30" with the page that starts at that row, and "" with the first."""
        start, causes = int(request.removeprefix("lines:") or 0), self.causes
        if request and not causes.has_page_at(start):
            causes = self.find_again(records=start + drawing.PAGE_OF_ROWS)
        return drawing.explanation(causes, self.trace, self.palette, "lines", start)

    def offline_requests(self) -> list[str]:
        return [f"lines:{start}" for start in self.causes.listed_pages()]

    def shows(self, trace: Trace) -> bool:
        return trace is self.trace

    def sketch(self) -> Sketch:
        sketch = drawing.sketch_of(self.answer(""))
        sketch.title = self._title()
        return sketch

    def figure(self) -> Box:
        return explanation(self._title(), self.answer(""))

    def _title(self) -> str:
        return f"Lineage of {show_key(self.causes.key)}"


def find_causes(
    trace: Trace,
    rerun: Replay,
    key: Any,
    limit: int,
    output: Sequence[Any] | None = None,
    pick: t.Yield | None = None,
    records: int = 0,
) -> Causes:
    """Replay the job with its trace focused on `key`, or on the one result `pick`.

    A complete trace has the answer already. The replay then only tests the mapper for state.
    The first `records` records are listed, even if they have more pairs than the `limit`.
    """
    known = drawing.causes_in(trace, key, pick) if trace.complete else None
    if known and not (known.outputs or known.calls):
        raise _unknown(key, trace)
    try:
        replay = _replay(trace, rerun, Focus(key, (), limit, records=records), known, pick)
    except ReplayError as error:
        traced = known or drawing.causes_in(trace, key, pick)
        if not (traced.outputs or traced.calls):  # of large input, only a sample is traced
            raise
        traced.notes.append(f"This is only what the first run traced. {error}")
        return traced
    except MapReduceError as error:
        if known is None or (isinstance(error, InputChangedError) and pick is None):
            raise
        known.notes.append(f"The job could not be run again to test its mapper: {error.args[0]}")
        return known
    causes = known or drawing.causes_in(replay, key, pick)
    repeats = _repeats(trace, replay, key, output)
    if not repeats:
        causes.notes.append(
            "The job gave a different result when it was run again: it is random, or it reads "
            f"something that has changed. This is the {'first' if known else 'second'} run."
        )
    dependent = {event.task.kind for event in replay.of(t.Dependent) if event.task}
    if "reduce" in dependent:
        causes.notes.append(
            "The reducer keeps state or draws random numbers: run on this group alone, it gives a "
            "different result. So other keys may have affected it."
        )
    if "map" in dependent:
        causes.notes.append(
            "The mapper keeps state or draws random numbers: run on one of these records alone, "
            "it gives different pairs. So unlisted records may have affected this result."
        )
    if repeats and not (causes.outputs or causes.calls):
        raise _unknown(key, trace)
    return causes


def _replay(
    trace: Trace, rerun: Replay, focus: Focus, known: Causes | None, pick: t.Yield | None
) -> Trace:
    """Replay the group with the result's key, and then any other groups that emitted that key."""
    key = focus.output
    custom = {"sort_key", "group_key"} & set(trace.job.steps)
    calls = (known or drawing.causes_in(trace, key, pick)).calls
    groups = [call.key for call in calls] or ([] if custom else [key])
    call = (pick.task, pick.call) if pick else None
    replay = rerun(trace=replace(focus, groups=tuple(groups), call=call))
    followed = {(call.task, call.call) for call in replay.of(t.ReduceCall)}
    results = [f for f in replay.of(t.Found) if f.call is not None]
    if known or pick or all((found.task, found.call) in followed for found in results):
        return replay
    origins = {identity(found.origin): found.origin for found in results}
    return rerun(trace=replace(focus, groups=tuple(origins.values())[:_MOST_GROUPS]))


def _repeats(trace: Trace, replay: Trace, key: Any, output: Sequence[Any] | None) -> bool:
    if trace.counters.of_tasks != replay.counters.of_tasks:
        return False
    kind = t.Found if trace.job.reducers else t.Emit
    again = [(e.key, e.value) for e in replay.of(kind) if not isinstance(e.value, t.Clipped)]
    if output is None:
        output = [(e.key, e.value) for e in drawing.results_in(trace)]
        if not trace.complete:
            return not unmatched(_with_key(output, key), again)[0] or len(again) > 10
    return not unmatched(again, _with_key(output, key))[0]


def _with_key(pairs: Sequence[Any], key: Any) -> list[Any]:
    wanted = sortable(key)
    return [p for p in pairs if sortable(p[0]) == wanted and not isinstance(p[1], t.Clipped)]


def _unknown(key: Any, trace: Trace) -> UnknownNameError:
    keys = [result.key for result in drawing.results_in(trace)]
    hint = suggestion(key, [k for k in keys if isinstance(k, str)], 0.7)
    example = f" Its keys look like {brief(keys[0])}." if keys and not hint else ""
    named = " `why` does not search named outputs." if trace.of(t.NamedCommit) else ""
    return UnknownNameError(f"The output has no key {brief(key)}.{hint}{example}{named}")
