"""TF-IDF and search

These go with [lesson 23](../../notebooks/23-tf-idf.ipynb). Here the whole collection is one file.
Each line names its document in the field `document`, so you do not need `ctx.path`. The field
`words` holds words in lower case, with spaces between them. A document may have many lines,
anywhere in the file.
"""

import math
import random
from collections import Counter, defaultdict
from typing import Any

from mrlab.grading import job_problem

WORDS = """the and cat dog hen fox owl rain wind snow hill road barn pond gate tree leaf seed
corn milk wool nest frog moth lamb goat reed moss fern clay"""
VOCABULARY = WORDS.split()
COMMONNESS = [1 / rank for rank in range(1, len(VOCABULARY) + 1)]


def some_words(rng: random.Random) -> str:
    return " ".join(rng.choices(VOCABULARY, COMMONNESS, k=rng.randint(2, 4)))


def a_query(rng: random.Random) -> str:
    return " ".join(sorted(rng.sample(VOCABULARY[1:10], 3)))


LINES = {"document": [f"d{n}" for n in range(40)], "words": some_words}


def words_by_document(lines: list[Any]) -> dict[str, list[str]]:
    documents = defaultdict(list)
    for line in lines:
        documents[line.document].extend(line.words.split())
    return documents


def frequencies_without(lines: list[Any], ignored: str) -> Counter[str]:
    """Count the documents that have each word."""
    frequencies: Counter[str] = Counter()
    for words in words_by_document(lines).values():
        frequencies.update(sorted(set(words) - {ignored}))
    return frequencies


def counting_repeats(lines: list[Any], ignored: str) -> Any:
    return Counter(word for line in lines for word in line.words.split() if word != ignored)


@job_problem(
    files={"lines": LINES},
    parameters={"ignored": VOCABULARY[:8]},
    hints=[
        "Emit the word as the key, and the document as the value.",
        "One document may reach the reducer several times. A set removes the repeats.",
    ],
    slips={"A document counts only once for a word, however often it has it": counting_repeats},
)
def document_frequency(lines: list[Any], ignored: str) -> Any:
    """For each word except `$ignored`, emit the word and its document frequency, which is the
    number of different documents that contain it."""
    return frequencies_without(lines, ignored)


def idf_by_lines(lines: list[Any], extra: int) -> Any:
    frequencies = frequencies_without(lines, "")
    return {word: math.log((len(lines) + extra) / df) for word, df in frequencies.items()}


@job_problem(
    files={"lines": LINES},
    parameters={"extra": range(1, 30)},
    hints=[
        "Begin with `def smoothed_idf(lines):`. Run two jobs on `lines`, and return the last run.",
        'If a job emits one pair for each document, its counter "Reduce output records" is N.',
        'Run the second job with conf={"documents": n}. Its reducer reads ctx.conf["documents"].',
    ],
    slips={"N is the number of different documents, and not the number of lines": idf_by_lines},
)
def smoothed_idf(lines: list[Any], extra: int) -> Any:
    """With the lesson's idf, a word that is in every document weighs nothing. One remedy is to
    pretend that there are some more documents, with none of our words. For each word, emit it and
    `math.log((N + $extra) / df)`. N is the number of different documents, and df is the number of
    those that contain the word. Your answer is a driver: a function named `smoothed_idf` that
    takes the input, runs jobs on it, and returns the last run."""
    documents = len(words_by_document(lines))
    frequencies = frequencies_without(lines, "")
    return {word: math.log((documents + extra) / df) for word, df in frequencies.items()}


def scores_for(lines: list[Any], query: str, by_length: bool = True) -> Any:
    documents, frequencies = words_by_document(lines), frequencies_without(lines, "")
    scores: dict[str, float] = defaultdict(float)
    for document, words in documents.items():
        for word in query.split():
            if word in words:
                tf = words.count(word) / (len(words) if by_length else 1)
                scores[document] += tf * math.log(len(documents) / frequencies[word])
    return dict(scores)


@job_problem(
    files={"lines": LINES},
    parameters={"query": a_query},
    hints=[
        "The lesson's jobs do nearly all of it. The first mapper must read the document's name "
        "from the line.",
        "A document's length counts all its words, and not only those of the query.",
        "Put the run with the lengths in the cache, and let a last job add up the weights.",
    ],
    slips={
        "The count must be divided by the document's length": lambda lines, query: scores_for(
            lines, query, by_length=False
        )
    },
)
def query_scores(lines: list[Any], query: str) -> Any:
    """Score the documents for the query `$query`. As in the lesson, a word's weight in a document
    is its count there, divided by the document's number of words, times `math.log(N / df)`. For
    each document that contains at least one word of the query, emit its name and the sum of the
    weights of the query's words, even if that sum is 0. Your answer is a driver: a function named
    `query_scores` that takes the input, runs jobs on it, and returns the last run. Write all its
    steps yourself, and import none of the lesson's jobs."""
    return scores_for(lines, query)
