"""These drivers weigh each word of each document by TF-IDF, and search with those weights.

Each file of the input is one document, so the files' names must differ.

>>> weights = tf_idf(mr.text({"a": "the cat", "b": "the dog"}))
>>> [(document, round(score, 3)) for document, score in search_documents(weights, "The dog")]
[('b', 0.347), ('a', 0.0)]
"""

import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import mrlab as mr
from mrlab.examples import Emits
from mrlab.examples.counting import clean_words, total

_SECTIONS = 22  # of Flatland


def word_in_document(offset: int, line: str, ctx: mr.Context) -> Emits:
    document = Path(str(ctx.path)).name
    for word, _ in clean_words(offset, line):
        yield (word, document), 1


count_terms = mr.Job(mapper=word_in_document, combiner=total, reducer=total, name="counts")


def count_by_document(key: tuple[str, str], count: int) -> Emits:
    _, document = key
    yield document, count


measure_lengths = mr.Job(mapper=count_by_document, combiner=total, reducer=total, name="lengths")


class TermFrequency(mr.Mapper):
    def setup(self) -> None:
        self.lengths = dict(self.ctx.cache.pairs("lengths"))

    def map(self, key: tuple[str, str], count: int) -> Emits:
        word, document = key
        yield word, (document, count / self.lengths[document])


def times_idf(word: str, values: Iterable[tuple[str, float]], ctx: mr.Context) -> Emits:
    frequencies = list(values)
    idf = math.log(ctx.conf["documents"] / len(frequencies))
    for document, tf in frequencies:
        yield (word, document), tf * idf


def tf_idf(documents: Any) -> mr.Run:
    """Give each (word, document) the word's share of the document, times log(N / df)."""
    counts = count_terms.run(documents)
    lengths = measure_lengths.run(counts)
    how_many = lengths.counters["Reduce output records"]
    weigh = mr.Job(TermFrequency, times_idf, cache={"lengths": lengths}, name="weights")
    return weigh.run(counts, conf={"documents": how_many})


def weight_if_in_query(key: tuple[str, str], weight: float, ctx: mr.Context) -> Emits:
    word, document = key
    if word in ctx.conf["query"]:
        yield document, weight


def highest_score_first(pair: tuple[str, float]) -> tuple[float, str]:
    document, score = pair
    return -score, document


def search_documents(weights: Any, query: str) -> list[tuple[str, float]]:
    """List the documents that have a word of the query, by the sum of those words' weights."""
    query_words = [word for word, _ in clean_words(0, query)]
    add_up = mr.Job(mapper=weight_if_in_query, combiner=total, reducer=total, name="scores")
    scores = add_up.run(weights, conf={"query": query_words})
    return sorted(scores.output, key=highest_score_first)


def flatland_sections(path: Path) -> dict[str, str]:
    """Cut Flatland at its headings. The stand-in has none, so it is cut into equal pieces."""
    text = path.read_text(encoding="utf-8-sig")
    if mr.datasets.is_stand_in(path):
        lines = text.splitlines(keepends=True)
        size = math.ceil(len(lines) / _SECTIONS)
        pieces = ["".join(lines[start : start + size]) for start in range(0, len(lines), size)]
    else:
        novel = text.partition("THE END of FLATLAND")[0]  # the licence after it has sections too
        pieces = re.split(r"^Section \d+\.", novel, flags=re.MULTILINE)[1:]
    return {f"section {number}": piece for number, piece in enumerate(pieces, 1)}
