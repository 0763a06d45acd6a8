"""Predict, then reveal: a question whose answer is in the trace."""

from collections.abc import Callable, Iterable
from typing import Any

from mrlab import counters as c
from mrlab.errors import JobError
from mrlab.trace import Trace
from mrlab.views import answer_key, covers, phase_pairs
from mrlab.views.models import given
from mrlab.views.models.counters import MEANINGS, arithmetic, full_name
from mrlab.views.sketch import Sketch
from mrlab.views.spans import Model
from mrlab.views.view import View

_QUESTIONS = {
    c.MAP_INPUT_RECORDS: "How many times is the mapper called?",
    c.MAP_OUTPUT_RECORDS: "How many pairs do the mappers emit?",
    c.MAP_OUTPUT_BYTES: "How many bytes do the mappers emit?",
    c.COMBINE_OUTPUT_RECORDS: "How many pairs come out of the combiner?",
    c.REDUCE_INPUT_GROUPS: "How many times is the reducer called?",
    c.SHUFFLE_BYTES: "How many bytes cross the network?",
    c.REDUCE_INPUT_RECORDS: "How many pairs cross the network?",
    c.REDUCE_OUTPUT_RECORDS: "How many pairs are in the output?",
}
# For each counter, these are the ones that a student may take it for.
_CONFUSED_WITH = {
    c.MAP_INPUT_RECORDS: [c.MAP_OUTPUT_RECORDS],
    c.MAP_OUTPUT_RECORDS: [c.MAP_INPUT_RECORDS, c.REDUCE_INPUT_RECORDS, c.REDUCE_INPUT_GROUPS],
    c.MAP_OUTPUT_BYTES: [c.SHUFFLE_BYTES],
    c.COMBINE_OUTPUT_RECORDS: [c.MAP_OUTPUT_RECORDS, c.REDUCE_INPUT_GROUPS],
    c.SHUFFLE_BYTES: [c.MAP_OUTPUT_BYTES],
    c.REDUCE_INPUT_RECORDS: [c.MAP_OUTPUT_RECORDS, c.REDUCE_INPUT_GROUPS],
    c.REDUCE_INPUT_GROUPS: [c.MAP_OUTPUT_RECORDS, c.REDUCE_INPUT_RECORDS, c.REDUCE_OUTPUT_RECORDS],
    c.REDUCE_OUTPUT_RECORDS: [c.REDUCE_INPUT_GROUPS, c.REDUCE_INPUT_RECORDS],
}

Figure = c.CounterName | Callable[[Trace], Any]


class Prediction(View):
    """A question about a run. The browser gets the answer only when the reader makes a guess."""

    def __init__(
        self,
        trace: Trace,
        output: Iterable[tuple[Any, Any]],
        figure: Figure,
        question: str | None,
        choices: Iterable[Any] | None,
        ordered: bool,
    ) -> None:
        self.trace, self._reason, hints = trace, "", []
        if callable(figure):
            if question is None:
                raise JobError("To ask about a figure of your own, also pass question=.")
            answer = figure(trace)
        elif phase := phase_pairs.phase_named(figure, trace):
            answer = phase_pairs.pairs(phase, trace, output)
            question = question or phase_pairs.QUESTIONS[phase]
        else:
            name = full_name(figure)
            answer, made_of = trace.counters[figure], arithmetic(trace, figure)
            self._reason = f"It is the counter “{name}”" + (f": {made_of}." if made_of else ".")
            question = question or _QUESTIONS.get(name, f"What will “{name}” be?")
            hints = _hints(name, trace)
        self._question = str(question)
        self._key = answer_key.prepare(answer, trace, choices, ordered)
        self._key.marking["hints"] = hints
        self._open = covers.OpenQuestion(self._question, trace)

    def model(self) -> Model:
        return {"kind": "predict", "question": self._question} | self._key.field

    def saved_model(self) -> Model:
        return self.model() | {"given": given.model(self.trace)}

    def sketch(self) -> Sketch:
        choices = [f"○ {choice}" for choice in self._key.field.get("choices", [])]
        notes = ["Run this cell to check your guess."]
        return Sketch("Predict", [self._question], lead=choices, notes=notes)

    def offline_requests(self) -> list[str]:
        return ["key", "reveal"]

    def answer(self, request: str) -> Model:
        if request == "key":
            return self._key.marking
        if request == "reveal":
            covers.settle(self._open)
            return {"answer": self._key.shown, "reason": self._reason}
        return super().answer(request)

    def cover_next_view(self) -> None:
        covers.ask(self._open)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        bundle = super()._repr_mimebundle_(**options)
        self.cover_next_view()
        return bundle


def _hints(name: str, trace: Trace) -> list[Model]:
    """List what to tell a reader who gives another counter in place of this one."""
    counters = trace.counters
    return [
        {
            "expected": answer_key.expected(counters[other]),
            "text": f"It is this run's “{other}”. {MEANINGS[other]}",
        }
        for other in _CONFUSED_WITH.get(name, [])
        if counters[other]
    ]
