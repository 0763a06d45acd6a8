"""The view that follows an open question is covered, so that Run All gives no answer away."""

import html
from dataclasses import dataclass

from mrlab.trace import Trace

LABEL = "This shows the answer. Make your guess first, or click here to look."


@dataclass
class OpenQuestion:
    text: str
    trace: Trace  # of the run that it asks about


_waiting: list[OpenQuestion] = []  # the last question, until it is answered or a view follows it


def ask(question: OpenQuestion) -> None:
    _waiting[:] = [question]


def settle(question: OpenQuestion) -> None:
    if _waiting and _waiting[0] is question:
        _waiting.clear()


def take() -> OpenQuestion | None:
    """Return the question that the next view follows, if it is still open, and forget it."""
    return _waiting.pop() if _waiting else None


def covered_picture(picture: str) -> str:
    return f"<details><summary>{html.escape(LABEL)}</summary>{picture}</details>"
