"""Predict, then reveal: a question whose answer is in the trace."""

import math
import re
from collections.abc import Callable
from typing import Any

from mrlab import counters as c
from mrlab.errors import JobError, MapReduceError
from mrlab.errors.messages import brief
from mrlab.trace import Trace
from mrlab.views import covers
from mrlab.views.models.counters import MEANINGS, arithmetic, full_name
from mrlab.views.sketch import Sketch
from mrlab.views.spans import Model, Rich, bold
from mrlab.views.view import View
from mrlab.writables.types import plain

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
_THOUSANDS = re.compile(r"-?\d{1,3}(,\d{3})+(\.\d+)?")

Figure = c.CounterName | Callable[[Trace], float]


class Prediction(View):
    """A question about a run. Its answer stays in Python until it is guessed or asked for."""

    def __init__(self, trace: Trace, figure: Figure, question: str | None) -> None:
        self._trace = trace
        self._confused_with: list[str] = []
        if callable(figure):
            if question is None:
                raise JobError("To ask about a figure of your own, also pass question=.")
            self._answer, self._reason = plain(figure(trace)), ""
            if not isinstance(self._answer, int | float):
                raise JobError(f"The figure must be a number, not {brief(self._answer)}.")
        else:
            name = full_name(figure)
            self._confused_with = _CONFUSED_WITH.get(name, [])
            self._answer, made_of = trace.counters[figure], arithmetic(trace, figure)
            self._reason = f"It is the counter “{name}”" + (f": {made_of}." if made_of else ".")
            question = question or _QUESTIONS.get(name, f"What will “{name}” be?")
        self._question = str(question)
        self._open = covers.OpenQuestion(self._question, trace)

    def model(self) -> Model:
        return {"kind": "predict", "question": self._question}

    def sketch(self) -> Sketch:
        return Sketch("Predict", [self._question], notes=["Run this cell to check your guess."])

    def offline_requests(self) -> list[str]:
        return ["reveal"]

    def answer(self, request: str) -> Model:
        if request == "reveal":
            covers.settle(self._open)
            sentence = ["The answer is ", bold(f"{self._answer:,}"), f". {self._reason}"]
            return {"sentence": sentence}
        return self.mark(_number(request.removeprefix("guess:")))

    def mark(self, guess: float) -> Model:
        close = isinstance(self._answer, float) and math.isclose(guess, self._answer, rel_tol=0.005)
        if guess == self._answer or close:
            covers.settle(self._open)
            sentence: Rich = [bold(f"Right: {self._answer:,}."), f" {self._reason}"]
            return {"right": True, "sentence": sentence}
        sentence = [bold(f"{guess:,} is too {'high' if guess > self._answer else 'low'}."), " "]
        for name in self._confused_with:
            if guess and self._trace.counters[name] == guess:
                sentence.append(f"It is this run's “{name}”. {MEANINGS[name]} ")
                break
        return {"right": False, "sentence": [*sentence, "Try again."]}

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        bundle = super()._repr_mimebundle_(**options)
        covers.ask(self._open)
        return bundle


def _number(typed: str) -> float:
    digits = typed.strip().replace(" ", "")
    try:
        number = float(digits.replace(",", "") if _THOUSANDS.fullmatch(digits) else digits)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise MapReduceError("Type a number, such as 12 or 2.5.")
    return int(number) if number.is_integer() else number
