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
    if line != "":  # Java drops empty tokens at the end, unless the whole line is empty
        while tokens and tokens[-1] == "":
            tokens.pop()
    for token in tokens:
        yield token, 1


def postings(offset: int, line: str, ctx: mr.Context) -> Emits:
    file_name = Path(str(ctx.path)).name
    for word in line.split():
        yield word, file_name


def distinct_files(word: str, files: Iterable[str]) -> Emits:
    yield word, sorted(set(files))


inverted_index = mr.Job(mapper=postings, reducer=distinct_files)


def neighbours(offset: int, line: str) -> Emits:
    line_words = [word for word, one in clean_words(offset, line)]
    for pair in pairwise(line_words):
        yield pair, 1


pairs = mr.Job(mapper=neighbours, combiner=total, reducer=total)


def stripe(offset: int, line: str) -> Emits:
    for pair, one in neighbours(offset, line):
        word, following = pair
        yield word, {following: one}


def add_stripes(word: str, stripes: Iterable[dict[str, int]]) -> Emits:
    merged: Counter[str] = Counter()
    for counts in stripes:
        merged.update(counts)
    yield word, dict(sorted(merged.items()))


stripes = mr.Job(mapper=stripe, combiner=add_stripes, reducer=add_stripes)


def neighbours_and_total(offset: int, line: str) -> Emits:
    for pair, one in neighbours(offset, line):
        word, following = pair
        yield (word, following), one
        yield (word, None), one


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
    decomposed = unicodedata.normalize("NFD", tweet)  # é becomes e and an accent
    for token in decomposed.split():
        word = re.sub(r"[^A-Za-z0-9'#]", "", token).lower()
        if word:
            yield word, 1


def long_a_words(offset: int, tweet: str) -> Emits:
    for token in tweet.split():
        if len(token) >= 10 and token.startswith("a"):
            yield token, 1


def useful_words(offset: int, tweet: str) -> Emits:
    for token in tweet.split():
        if len(token) >= 8 and token[0].isalpha():
            yield token, 1
