"""Marks a prediction, and a schedule that is meant to break a job."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from mrlab.checker.words import pairs_text
from mrlab.errors.messages import listed
from mrlab.grading.marking.answer import Answer, AnswerError, reading_reply
from mrlab.grading.marking.cases import Scheme
from mrlab.grading.running.answers import DATA, SCHEDULE
from mrlab.grading.running.values import decode_pairs, encode
from mrlab.grading.verdict import NOT_ATTEMPTED, RIGHT, WRONG, Verdict, wrong_type
from mrlab.writables.closeness import unmatched, unwrapped


@dataclass(frozen=True, kw_only=True)
class PuzzleScheme(Scheme):
    given: str  # the code that the student reads


@dataclass(frozen=True, kw_only=True)
class PredictionScheme(PuzzleScheme):
    digests: dict[str, str]  # of the right figures, so that a released scheme does not show them

    def verdict(self, answer: Answer) -> Verdict:
        figures = answer.value if answer.kind == DATA else None
        if not isinstance(figures, dict):
            return Verdict(WRONG, cause="The answer must be a dict, with the given keys")
        if figures.keys().isdisjoint(self.digests):
            return Verdict(NOT_ATTEMPTED)
        missed = [
            name
            for name, right in self.digests.items()
            if digest(self.given, name, figures.get(name)) != right
        ]
        total = len(self.digests)
        reasons = [f"{total - len(missed)} of {total} figures are right."]
        if not missed:
            return Verdict(RIGHT, 1.0, reasons=reasons)
        cause = f"Think again about {listed(missed)}"
        return Verdict(WRONG, 1 - len(missed) / total, cause, reasons, reasons)


def digest(given: str, name: str, figure: Any) -> str:
    """Return a text that is the same for equal figures, to nine digits of a float.

    >>> digest("", "mean", 0.1 + 0.2) == digest("", "mean", 0.3) != digest("", "mean", 0.4)
    True
    """
    return hashlib.sha256(ascii((given, name, _canonical(figure))).encode()).hexdigest()


def _canonical(value: Any) -> Any:
    value = unwrapped(value)
    if isinstance(value, float):
        value = value if value.is_integer() else float(f"{value:.9g}")
        return int(value) if value.is_integer() else value
    if isinstance(value, list | tuple):
        return list(map(_canonical, value))
    if isinstance(value, Mapping | set | frozenset):
        items = value.items() if isinstance(value, Mapping) else value
        return sorted(map(_canonical, items), key=repr)
    return int(value) if isinstance(value, int) else value


@dataclass(frozen=True, kw_only=True)
class BreakingScheme(PuzzleScheme):
    target: list[Any]  # which the statement shows
    on_cluster: bool

    def verdict(self, answer: Answer) -> Verdict:
        noun, form = ("script", "a string") if self.on_cluster else ("schedule", "an mr.Schedule")
        kind, types = (DATA, (str, list, tuple)) if self.on_cluster else (SCHEDULE, (dict,))
        if answer.kind != kind or not isinstance(answer.value, types):
            return wrong_type(answer.shown, form)
        try:
            choices = encode(answer.value)
            reply = answer.ask_apart("puzzle", self.seconds, given=self.given, choices=choices)
        except AnswerError as error:
            return Verdict(WRONG, cause=f"The {noun} cannot be used", details=error.details)
        with reading_reply():
            output, usual = decode_pairs(reply["output"]), decode_pairs(reply["usual"])
        if unmatched(output, self.target) == ([], []):
            return Verdict(RIGHT, 1.0, reasons=[f"The {noun} gives that output."])
        harmless = unmatched(output, usual) == ([], [])
        cause = f"The job survives this {noun}" if harmless else "The job breaks in another way"
        details = [
            f"It gives {pairs_text(output)}, but the problem asks for {pairs_text(self.target)}."
        ]
        return Verdict(WRONG, cause=cause, details=details)
