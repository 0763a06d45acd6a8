"""These jobs build an inverted index, find words that occur together, and count tweets."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import mrlab as mr
from mrlab.examples import Emits
from mrlab.examples.counting import clean_words, total
from mrlab.examples.sorting import by_first_field


def nonword_tokens(offset: int, line: str) -> Emits:
    """Split as Java's `line.split("\\W+")` does, which keeps some empty tokens."""
    tokens = re.split(r"\W+", line, flags=re.ASCII)
    while line and tokens and not tokens[-1]:
        tokens.pop()
    for token in tokens:
        yield token, 1


def postings(offset: int, line: str, ctx: mr.Context) -> Emits:
    for word in line.split():
        yield word, Path(str(ctx.path)).name


def distinct_files(word: str, files: Iterable[str]) -> Emits:
    yield word, sorted(set(files))


inverted_index = mr.Job(mapper=postings, reducer=distinct_files)


def neighbours(offset: int, line: str) -> Emits:
    for pair in pairwise(word for word, _ in clean_words(offset, line)):
        yield pair, 1


pairs = mr.Job(mapper=neighbours, combiner=total, reducer=total)


def stripe(offset: int, line: str) -> Emits:
    for (word, following), _ in neighbours(offset, line):
        yield word, {following: 1}


def add_stripes(word: str, stripes: Iterable[dict[str, int]]) -> Emits:
    merged: Counter[str] = Counter()
    for counts in stripes:
        merged.update(counts)
    yield word, dict(sorted(merged.items()))


stripes = mr.Job(mapper=stripe, combiner=add_stripes, reducer=add_stripes)


def neighbours_and_total(offset: int, line: str) -> Emits:
    for pair, _ in neighbours(offset, line):
        yield pair, 1
        yield (pair[0], None), 1  # None sorts first


class Share(mr.Reducer):
    def reduce(self, pair: tuple[str, str | None], counts: Iterator[int]) -> Emits:
        if pair[1] is None:
            self.word_total = sum(counts)
        else:
            yield pair, sum(counts) / self.word_total


relative_frequencies = mr.Job(
    mapper=neighbours_and_total, combiner=total, reducer=Share, partitioner=by_first_field
)


def normalised(offset: int, tweet: str) -> Emits:
    for token in unicodedata.normalize("NFD", tweet).split():  # é becomes e and an accent
        if word := re.sub(r"[^A-Za-z0-9'#]", "", token).lower():
            yield word, 1


def long_a_words(offset: int, tweet: str) -> Emits:
    for token in tweet.split():
        if len(token) >= 10 and token.startswith("a"):
            yield token, 1


def useful_words(offset: int, tweet: str) -> Emits:
    for token in tweet.split():
        if len(token) >= 8 and token[0].isalpha():
            yield token, 1
