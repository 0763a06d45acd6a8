"""Draws the questions of each variant from the seed."""

from collections.abc import Mapping
from random import Random

from mrlab.grading.exam.question import Ask, Question

MOST_VARIANTS = 500
NEIGHBOURS = 3  # the earlier variants from which a variant's answers must differ
_TRIES = 200  # enough that a built-in kind all but never runs out of them


def variants_of(kinds: Mapping[str, Ask], count: int, seed: str) -> list[list[Question]]:
    """Return the questions of each variant, in the order of the kinds."""
    by_kind = [questions_of(name, ask, count, seed) for name, ask in kinds.items()]
    return [list(questions) for questions in zip(*by_kind, strict=True)]


def questions_of(kind: str, ask: Ask, count: int, seed: str) -> list[Question]:
    """Draw one kind's question for each variant.

    A question depends only on the seed, its kind and the variants before it. So it stays the same
    when variants or kinds are added.
    """
    questions: list[Question] = []
    for number in range(1, count + 1):
        rng = Random(f"{kind} {number} {seed}")  # a text seed does not depend on Python's hash()
        questions.append(_unlike(questions[-NEIGHBOURS:], ask, rng))
    return questions


def can_be_copied(question: Question, other: Question) -> bool:
    """Say whether more than half of the answers are the same in two variants."""
    same = sum(a == b for a, b in zip(question.answers, other.answers, strict=False))
    return 2 * same > len(question.answers)


def _unlike(neighbours: list[Question], ask: Ask, rng: Random) -> Question:
    """Draw until a question suits. An instructor's input may allow none, and the best is taken."""

    def faults(question: Question) -> tuple[int, int]:
        return sum(can_be_copied(question, other) for other in neighbours), question.misfit

    drawn = []
    for _ in range(_TRIES):
        drawn.append(ask(rng))
        if faults(drawn[-1]) == (0, 0):
            break
    return min(drawn, key=faults)
