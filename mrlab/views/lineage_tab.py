"""Answers the requests of a run's Lineage tab.

    results:60         the page of results that starts at number 60
    why:7              the causes of result 7 of the trace
    output:7           the causes of the key of pair 7 of the whole output
    find:(Oslo, 2020)  the causes of a typed key
    key:0.1:1:0        the causes of key 1 of those that are drawn as 0.1, from row 0

After `why:7` and `output:7`, a further number is the row that the page of causes starts at.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

from mrlab import trace as t
from mrlab.errors import MapReduceError, ReplayError
from mrlab.formats.store import Pair
from mrlab.trace import Trace
from mrlab.views.lineage import find_causes
from mrlab.views.models import lineage as drawing
from mrlab.views.models.stepper import MOST_PAIRS
from mrlab.views.palette import Palette
from mrlab.views.rerun import Rerun
from mrlab.views.spans import Model
from mrlab.views.typed_keys import drawn_as, readings

_BUDGET = 60  # pairs that each map task traces in a replay


@dataclass
class LineageTab:
    trace: Trace
    rerun: Rerun
    palette: Palette
    _latest: tuple[str, drawing.Causes] | None = None  # a request, and what was found for it

    def answer(self, name: str, argument: str) -> Model | None:
        """Answer the request `name:argument`, or return None if it is not for this tab."""
        if name == "results":
            request = "why" if self.trace.complete else "output"
            return drawing.page_of_results(self._results(), int(argument), request, self.palette)
        if name in ("why", "output"):
            number, _, start = argument.partition(":")
            pick = drawing.results_in(self.trace)[int(number)] if name == "why" else None
            key = pick.key if pick else self.rerun.output()[int(number)][0]
            return self._explain(key, f"{name}:{number}", int(start or 0), pick)
        if name == "find":
            keys = self._drawn_as(argument)
            if len(keys) > 1:
                return drawing.choice_of_keys(keys, argument)
            return self._explain_typed(argument, keys, 0, 0)
        if name == "key":
            typed, number, start = argument.rsplit(":", 2)
            return self._explain_typed(typed, self._drawn_as(typed), int(number), int(start))
        return None

    def _results(self) -> Sequence[Pair]:
        if self.trace.complete:
            return [(result.key, result.value) for result in drawing.results_in(self.trace)]
        return self.rerun.output()

    def _drawn_as(self, typed: str) -> list[Any]:
        """Look among the keys of all results, and then among those that only the trace has."""
        with suppress(ReplayError):
            if keys := drawn_as(typed, (key for key, _ in self._results())):
                return keys
        events = chain(self.trace.of(t.Yield), self.trace.of(t.HotKey))
        return drawn_as(typed, (event.key for event in events))  # type: ignore[attr-defined]

    def _explain_typed(self, typed: str, keys: list[Any], number: int, start: int) -> Model:
        request = f"key:{typed}:{number}"
        *tried_first, last = keys[number : number + 1] or readings(typed)
        for key in tried_first:
            with suppress(MapReduceError):
                return self._explain(key, request, start)
        return self._explain(last, request, start)

    def _explain(self, key: Any, request: str, start: int, pick: t.Yield | None = None) -> Model:
        # A complete trace lists all records at once, so a later page needs no second replay.
        if start and self.trace.complete and self._latest and self._latest[0] == request:
            causes = self._latest[1]
        else:
            records = start + drawing.PAGE_OF_ROWS
            causes = find_causes(self.trace, self.rerun, key, _BUDGET, pick=pick, records=records)
            self._latest = request, causes
        return drawing.explanation(causes, self.trace, self.palette, request, start)

    def offline_requests(self) -> Iterator[str]:
        results = drawing.results_in(self.trace)
        if self.trace.complete:
            yield from (f"results:{n}" for n in range(0, len(results), drawing.PAGE_OF_RESULTS))
        for number, result in enumerate(results[:MOST_PAIRS]):
            yield f"why:{number}"
            starts = drawing.causes_in(self.trace, result.key, result).listed_pages()
            yield from (f"why:{number}:{start}" for start in starts)
