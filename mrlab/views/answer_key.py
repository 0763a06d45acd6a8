"""Turns the answer to a prediction into the data from which js/marking.js marks a guess.

All rules of marking are in that file, so a notebook and a saved page mark alike.
"""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any

from mrlab.errors import JobError
from mrlab.errors.messages import brief
from mrlab.formats.store import Pairs
from mrlab.trace import Clipped, Read, Trace, Yield
from mrlab.views.spans import Model, Rich, bold, code, show_key, spaced
from mrlab.writables.types import fields_of, is_array, is_record, plain

MOST_PAIRS = 50
_WORD = re.compile(r"[^\W\d_]+")


class AnyOrder(list[Any]):
    """A list whose items may be typed in any order."""


@dataclass
class AnswerKey:
    field: Model  # how a guess is entered, which tells nothing of the answer
    marking: Model
    shown: Rich  # the answer, as it is revealed


def prepare(answer: Any, trace: Trace, choices: Iterable[Any] | None, ordered: bool) -> AnswerKey:
    answer = _simplified(answer)
    if answer is None:
        raise JobError("The function returned None. It must return a number, text or pairs.")
    if choices is not None:
        return _choice_key(answer, choices, ordered)
    if isinstance(answer, bool):
        return _choice_key("Yes" if answer else "No", ["Yes", "No"], ordered)
    if _is_pairs(answer):
        return _pairs_key(answer, trace, ordered)
    wanted = expected(answer)
    form = "number" if "whole" in wanted or "real" in wanted else "text"
    marking = {"expected": wanted, "matchCase": _case_matters(answer, trace)}
    return AnswerKey({"form": form}, marking, [bold(_written(answer))])


def expected(value: Any) -> Model:
    """Describe a value that the reader has to type. An integer is text, so that it stays exact.

    >>> expected(("Oslo", 2))
    {'items': [{'text': 'Oslo'}, {'whole': '2'}], 'anyOrder': False}
    """
    value = plain(value.tolist() if is_array(value) else value)
    if isinstance(value, Clipped):
        raise JobError(f"The answer has a value that is too long to type: {brief(value)}.")
    if value is None or isinstance(value, bool):
        return {"text": str(value), "anyCase": True}
    if isinstance(value, str | date):
        return {"text": str(value)}
    if isinstance(value, int):
        return {"whole": str(int(value))}
    if isinstance(value, float | Decimal | Fraction):
        return {"real": float(value)} if math.isfinite(value) else {"text": str(value)}
    if isinstance(value, Mapping):
        value = AnyOrder(value.items())
    if isinstance(value, tuple) or is_record(value):
        value = list(fields_of(value))
    if isinstance(value, list | Set):
        any_order = isinstance(value, AnyOrder | Set)
        return {"items": [expected(item) for item in value], "anyOrder": any_order}
    raise JobError(f"The answer must be a number, text or pairs, not {brief(value)}.")


def _simplified(value: Any) -> Any:
    """Make a list of any collection of pairs, and a Python value of a NumPy one."""
    if isinstance(value, Mapping):
        value = value.items()
    if isinstance(value, Pairs | Iterator):
        value = list(islice(value, MOST_PAIRS + 1))
    if isinstance(value, Set | list) and len(value) > MOST_PAIRS:
        raise JobError(
            f"The answer has over {MOST_PAIRS} pairs or items, which is too many to type. "
            "Ask about a run on a smaller input."
        )
    if isinstance(value, Set) and _is_pairs(list(value)):
        return list(value)
    return plain(value.tolist() if is_array(value) else value)


def _is_pairs(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(v, tuple) and len(v) == 2 for v in value)


def _pairs_key(pairs: list[tuple[Any, Any]], trace: Trace, ordered: bool) -> AnswerKey:
    marking = {
        "pairs": [expected(pair) for pair in pairs],
        "keys": [show_key(key) for key, _ in pairs],
        "matchCase": _case_matters(pairs, trace),
    }
    shown = spaced(code(show_key(pair)) for pair in pairs) or [bold("no pairs")]
    return AnswerKey({"form": "pairs", "ordered": bool(ordered)}, marking, shown)


def _choice_key(answer: Any, choices: Iterable[Any], ordered: bool) -> AnswerKey:
    if isinstance(choices, str) or not isinstance(choices, Iterable):
        raise JobError(f"choices= must be a list, such as [4, 9, 14], not {brief(choices)}.")
    options = [_simplified(choice) for choice in choices]
    labels = [_written(option) for option in options]
    if len(options) < 2 or len(set(labels)) < len(labels):
        raise JobError(f"choices= needs two or more different choices, not {brief(labels)}.")
    right = [n for n, option in enumerate(options) if _is_same(option, answer, ordered)]
    if len(right) != 1:
        raise JobError(
            f"Exactly one of the choices must be the answer, which is {brief(answer)}, but "
            f"{len(right)} of them are."
        )
    field = {"form": "choice", "choices": labels}
    return AnswerKey(field, {"choice": right[0]}, [bold(labels[right[0]])])


def _is_same(choice: Any, answer: Any, ordered: bool) -> bool:
    if isinstance(answer, float) and isinstance(choice, int | float):
        return math.isclose(choice, answer)
    if _is_pairs(answer) and _is_pairs(choice) and not ordered:
        same_counts = all(choice.count(pair) == answer.count(pair) for pair in answer)
        return same_counts and len(choice) == len(answer)
    return bool(choice == answer)


def _written(value: Any) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value:,}"
    if isinstance(value, str) and value and value == value.strip():
        return value
    if value and _is_pairs(value):
        return " ".join(map(show_key, value))
    return show_key(value)


def _words(value: Any) -> set[str]:
    if isinstance(value, list | tuple | Set):
        return {word for item in value for word in _words(item)}
    if isinstance(value, Mapping):
        return _words(list(value.items()))
    if is_record(value):
        return _words(fields_of(value))
    return set(_WORD.findall(value)) if isinstance(value, str) else set()


def _case_matters(answer: Any, trace: Trace) -> bool:
    """Say whether a guess in another letter case could stand for a different answer."""
    if not trace.complete:
        return True
    words = _words(answer)
    keys = _words([event.key for event in trace.of(Yield)])
    # Beside the key "cat", the capital of "The" is part of the answer. Among names, it is not.
    if words & keys and len({key.islower() for key in keys if key.lower() != key.upper()}) > 1:
        return True
    events: list[Read | Yield] = [*trace.of(Read), *trace.of(Yield)]
    seen = words | _words([(event.key, event.value) for event in events])
    folded = {word.lower() for word in words}
    return sum(word.lower() in folded for word in seen) > len(folded)
