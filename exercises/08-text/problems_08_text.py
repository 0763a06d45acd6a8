"""Text

These problems go with [lesson 8](../../notebooks/08-text.ipynb). The problem `index` is based
on the slides *Apache Hadoop Developer Training*.

An answer may not use `mrlab.examples`, from which the lessons import some steps.
In place of `total`, write a reducer of your own or use `mr.sum_reducer`.
"""

import random
from collections import Counter
from itertools import pairwise
from typing import Any

from mrlab.grading import job_problem

WORDS = ["the", "cat", "dog", "sat", "ran", "big", "hen", "is"]
RARE = [f"word{n}" for n in range(300)]
STEMS = ["on", "art", "tea", "nap", "stop", "lime", "rats", "least", "notes", "listen"]
STEMS += ["noon", "teat", "ad", "bc"]


def sentence(rng: random.Random) -> str:
    return " ".join(rng.choices(WORDS, k=rng.randint(1, 5)))


def with_a_rare_word(rng: random.Random) -> str:
    return f"{rng.choice(WORDS)} {rng.choice(RARE)}"


def jumbled(rng: random.Random) -> str:
    stem = rng.choice(STEMS)
    cut = rng.randrange(len(stem))
    return stem[cut:] + stem[:cut]


def families(guesses: list[Any], limit: int, letters: Any) -> Any:
    words = {g.word: letters(g.word) for g in guesses if g.seconds <= limit}
    groups = [[other for other in words if words[other] == words[word]] for word in words]
    return {min(group): len(group) for group in groups}


@job_problem(
    files={"A": {"words": with_a_rare_word}, "B": {"words": with_a_rare_word}},
    practice=True,
    hints=[
        "Give the mapper a third parameter, ctx. Then Path(ctx.path).name is the name of its "
        "file, where Path comes from pathlib.",
        "A word may occur twice in one file, so the reducer must remove repeated names.",
    ],
)
def index(a: list[Any], b: list[Any]) -> Any:
    """Build an inverted index of the files `A` and `B`, whose lines hold words with spaces
    between them. For each word, emit the word and a sorted list of the names of the files that
    hold it. No name may be in a list twice."""
    words = {n: {w for line in f for w in line.words.split()} for n, f in (("A", a), ("B", b))}
    return {w: [n for n in words if w in words[n]] for w in words["A"] | words["B"]}


@job_problem(
    files={"text": {"words": sentence}},
    practice=True,
    par=1.0,
    hints=[
        "A key can be a tuple, and itertools.pairwise gives the neighbours in a list.",
        "The reducer only adds up counts, so it can be the combiner too.",
    ],
)
def neighbours(text: list[Any]) -> Any:
    """Count the pairs of neighbouring words within each line. For each pair that occurs, emit
    the key `(word, next word)` and the number of times that it occurs. A word that is followed
    by the same word, as in `is is`, makes a pair too."""
    return Counter(pair for line in text for pair in pairwise(line.words.split()))


@job_problem(
    files={"guesses": {"player": range(1, 30), "word": jumbled, "seconds": range(1, 40)}},
    parameters={"limit": range(25, 39)},
    hints=[
        "The words of a family must get the same key. What do they have in common that no other"
        " word has?",
        'Use the sorted letters as the key: "".join(sorted(word)).',
    ],
    slips={
        "How often a letter occurs matters too": lambda guesses, limit: families(
            guesses, limit, set
        )
    },
)
def anagrams(guesses: list[Any], limit: int) -> Any:
    """Each line records a word that a player guessed, and how many seconds that took. Use only
    the guesses that took at most $limit seconds.

    Two words belong to the same family if one is a rearrangement of the other's letters, like
    `stop` and `tops`. For each family, emit its word that comes first in alphabetical order,
    and the number of different words in the family. A family may have just one word."""
    return families(guesses, limit, Counter)
