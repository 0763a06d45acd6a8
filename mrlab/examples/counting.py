"""These jobs count words, find the top N, and share the counting among reducers."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any
from unicodedata import normalize

import mrlab as mr
from mrlab.examples import Emits

PUNCTUATION_MARKS = "_|$#<>^=[]*/\\,;.-:()?!\"'“”„‘’«»–—…"
PUNCTUATION = str.maketrans(PUNCTUATION_MARKS, " " * len(PUNCTUATION_MARKS))


def words(offset: int, line: str) -> Emits:
    for word in line.split():
        yield word, 1


def clean_words(offset: int, line: str) -> Emits:
    line = normalize("NFC", line)  # é can be saved as one character or as two
    line = line.lower().translate(PUNCTUATION)
    for word in line.split():
        yield word, 1


def total(word: Any, counts: Iterable[float]) -> Emits:
    yield word, sum(counts)


word_count = mr.Job(mapper=clean_words, combiner=total, reducer=total)


def by_falling_count(pair: tuple[str, int]) -> tuple[int, str]:
    """Sort higher counts first, and words with equal counts in alphabetical order."""
    word, count = pair
    return -count, word


class TopN(mr.Reducer):
    """This keeps every total until the end, so it must be the only reducer, and no combiner."""

    def setup(self) -> None:
        self.totals: dict[str, int] = {}

    def reduce(self, word: str, counts: Iterator[int]) -> None:
        self.totals[word] = sum(counts)

    def cleanup(self) -> Emits:
        n = self.ctx.conf.get_int("top.n", 20)
        commonest = heapq.nsmallest(n, self.totals.items(), key=by_falling_count)
        yield from commonest


top_words = mr.Job(mapper=clean_words, combiner=total, reducer=TopN, reducers=1)


class CountInMapper(mr.Mapper):
    def setup(self) -> None:
        self.counts: Counter[str] = Counter()

    def map(self, offset: int, line: str) -> None:
        for word, one in clean_words(offset, line):
            self.counts[word] += one

    def cleanup(self) -> Emits:
        yield from self.counts.items()


top_words_in_mapper = mr.Job(mapper=CountInMapper, reducer=TopN, reducers=1)


def first_letter(word: str, count: int, reducers: int) -> int:
    letter = word.lower()[0]
    if letter < "a":
        return 0
    if letter > "z":
        return 25
    return ord(letter) - ord("a")


word_count_by_letter = word_count.replace(partitioner=first_letter, reducers=26)


def salted_words(offset: int, line: str) -> Emits:
    salt = mr.hash_code(str(offset)) % 16  # from the record, so a retry picks the same
    for word in line.split():
        yield (word, salt), 1


def without_salt(key: tuple[str, int], count: int) -> Emits:
    word, _salt = key
    yield word, count


two_phase_count = mr.Pipeline(
    mr.Job(mapper=salted_words, combiner=total, reducer=total),
    mr.Job(mapper=without_salt, reducer=total),
)
