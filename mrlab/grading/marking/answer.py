"""An answer as the grader sees it: a description, and a way to have it run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

from mrlab.checker.misconceptions import MISCONCEPTIONS
from mrlab.grading.running.handler import OUT_OF_MEMORY
from mrlab.grading.running.values import decode
from mrlab.views.spans import clip

Message = dict[str, Any]
Serve = Callable[[Message], Message]  # answers what the student's side asks in turn


class AnswerError(Exception):
    """The answer failed. Its `cause` is a fixed phrase, while its `details` may quote the input."""

    def __init__(self, kind: Any, text: Any) -> None:
        super().__init__(kind)
        self.cause = "The job runs out of memory" if kind == OUT_OF_MEMORY else title_of(kind)
        self.details = clip(str(text), 1500).split("\n")


def title_of(kind: Any) -> str:
    """Name a kind of mistake. Only our own phrases are used, whatever the other side has sent."""
    known = isinstance(kind, str) and kind in MISCONCEPTIONS
    return MISCONCEPTIONS[kind if known else "error"].title


class Place(Protocol):
    """A place is where a student's code runs."""

    def ask(self, request: Message, seconds: float, serve: Serve | None) -> Message:
        """Return the reply to a request, or raise TooSlowError after so much processor time."""

    def forget(self) -> None:
        """Start afresh, so that nothing is known there of the inputs so far."""


@dataclass
class Answer:
    """`home` may keep what it has seen. Each request to `apart` gets a process of its own."""

    about: Message  # as `running.answers.described` gives it, and for a job also its `code`
    home: Place
    apart: Place

    @property
    def kind(self) -> Any:
        return self.about.get("kind")

    @property
    def shown(self) -> str:
        return clip(str(self.about.get("shown")), 500)

    @property
    def value(self) -> Any:
        """The value of an answer that is plain data."""
        with reading_reply():
            return decode(self.about["value"])

    def ask(self, do: str, seconds: float, serve: Serve | None = None, **more: Any) -> Message:
        request = {"do": do, "answer": self.about.get("code"), **more}
        return self._reply(self.home, request, seconds, serve)

    def ask_apart(
        self, do: str, seconds: float, serve: Serve | None = None, **more: Any
    ) -> Message:
        return self._reply(self.apart, {"do": do, **more}, seconds, serve)

    def _reply(self, place: Place, request: Message, seconds: float, serve: Any) -> Message:
        reply = place.ask(request | {"written": self.about.get("written")}, seconds, serve)
        with reading_reply():
            if "error" in reply:
                raise AnswerError(reply["error"]["kind"], reply["error"]["text"])
        return reply


@contextmanager
def reading_reply() -> Iterator[None]:
    """Treat a reply that does not have the agreed form as a failure of the answer."""
    try:
        yield
    except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, RecursionError):
        raise AnswerError(
            "error", "The process that ran the answer sent a reply that cannot be read."
        ) from None
