"""Similar items

These problems go with [lesson 24](../../notebooks/24-similar-items.ipynb).
"""

import random
from collections import Counter, defaultdict
from itertools import combinations
from typing import Any

from mrlab.grading import Unique, job_problem, prediction

WORDS = ["ant", "bee", "cat", "dog"]


def sentence(rng: random.Random) -> str:
    return " ".join(rng.choices(WORDS, k=rng.randint(4, 9)))


def signature(rng: random.Random) -> str:
    """Draw three bands from a few, so that texts often agree, also in different bands."""
    bands = rng.choices(["1 5", "5 1", "1 7", "7 3", "3 3", "2 5", "9 2", "4 8"], k=3)
    return " ".join(bands)


def shingle_list(text: str, size: int) -> list[tuple[str, ...]]:
    words = text.split()
    return [tuple(words[start : start + size]) for start in range(len(words) - size + 1)]


def counting_repeats(texts: list[Any], size: int) -> Any:
    counts: Counter[tuple[str, ...]] = Counter()
    for row in texts:
        counts.update(shingle_list(row.text, size))
    return {shingle: count for shingle, count in counts.items() if count >= 2}


@job_problem(
    files={"texts": {"number": Unique(range(1000)), "text": sentence}},
    parameters={"size": range(2, 4)},
    slips={"A shingle that occurs twice in one text is counted twice": counting_repeats},
    hints=[
        "Put a text's shingles into a set, so that the mapper emits each of them once.",
        "The rest is a word count. Only the reducer knows whether a total reaches 2.",
    ],
)
def shared_shingles(texts: list[Any], size: int) -> Any:
    """In this problem, a shingle is a tuple of $size words that follow each other in a text. Every
    text has at least four words. For each shingle that occurs in at least two texts, emit the
    shingle and the number of texts in which it occurs."""
    counts: Counter[tuple[str, ...]] = Counter()
    for row in texts:
        counts.update(set(shingle_list(row.text, size)))
    return {shingle: count for shingle, count in counts.items() if count >= 2}


@job_problem(
    files={"plays": {"user": range(1, 9), "song": range(1, 900)}},
    parameters={"a": range(11, 90), "b": range(101, 190)},
    par=0.2,
    hints=[
        "Let the mapper emit the user, with both hashes of the song as a tuple.",
        "Take the smallest first hash and the smallest second hash separately. They may come from "
        "different songs.",
        "The smallest of several minima is the minimum of all, so the reducer can be the combiner.",
    ],
)
def listener_signatures(plays: list[Any], a: int, b: int) -> Any:
    """MinHash works for any sets, and not only for shingles. Each line says that a user played a
    song, so a user's set of songs is spread over many lines. The two hash functions are
    `($a * song + 1) % 1009` and `($b * song + 2) % 1009`. Emit each user's number and signature.
    The signature is a tuple of the user's MinHash under the first function and under the second.
    The fields `user` and `song` are whole numbers."""
    songs = defaultdict(set)
    for play in plays:
        songs[play.user].add(play.song)
    signatures = {}
    for user, played in songs.items():
        first = min((a * song + 1) % 1009 for song in played)
        second = min((b * song + 2) % 1009 for song in played)
        signatures[user] = (first, second)
    return signatures


def bands_of(row: Any) -> list[tuple[str, ...]]:
    hashes = row.signature.split()
    return [tuple(hashes[start : start + 2]) for start in (0, 2, 4)]


def ignoring_the_band(texts: list[Any]) -> Any:
    buckets = defaultdict(list)
    for row in texts:
        for band in bands_of(row):
            buckets[band].append(row.number)
    shared: Counter[tuple[int, int]] = Counter()
    for numbers in buckets.values():
        shared.update(combinations(sorted(numbers), 2))
    return shared


@job_problem(
    files={"texts": {"number": Unique(range(1000)), "signature": signature}},
    sizes=(8, 30, 100),
    slips={"Equal MinHashes in different bands are taken for a match": ignoring_the_band},
    hints=[
        "The first job's key is the band's number together with the band's two MinHashes.",
        "Let the first reducer emit each pair of its bucket with a 1. Turn the texts' numbers into "
        "ints and sort them first.",
        "A second job adds up the ones of each pair.",
    ],
)
def candidate_pairs(texts: list[Any]) -> Any:
    """Each line has a text's number and its signature, which is six MinHashes with spaces between
    them. Cut each signature into 3 bands of 2 rows. For each candidate pair, emit the key
    `(smaller number, larger number)` and the number of bands in which the two texts agree."""
    agreeing: Counter[tuple[int, int]] = Counter()
    for first, second in combinations(sorted(texts, key=lambda row: row.number), 2):
        for ours, theirs in zip(bands_of(first), bands_of(second), strict=True):
            if ours == theirs:
                agreeing[first.number, second.number] += 1
    return agreeing


@prediction(
    parameters={"kinds": range(3, 12), "copies": range(3, 8), "rows": [2, 3, 4, 5, 6]},
    given="""
    from mrlab.examples.similar import similar_items

    texts = []
    for kind in range($kinds):
        for copy in range($copies):
            texts.append(f"red{kind} green{kind} blue{kind}")
    data = mr.records(enumerate(texts))
    run = similar_items.run(data, conf={"hashes": 60, "rows": $rows})
    """,
    hints=[
        "Each text is sent once for each band, and there are 60 hashes to cut into bands.",
        "Equal texts have equal signatures, so they meet in a bucket of every band.",
        "A bucket of n texts holds n * (n - 1) / 2 pairs.",
    ],
)
def lsh_counters(run: Any) -> Any:
    """`similar_items` is the lesson's whole pipeline: it signs the texts, compares the texts of
    each bucket, and removes the repeats. In this input, two texts are either equal or share no
    shingle. `enumerate` numbers the texts from 0. Work out the four numbers without running the
    code. Count a comparison each time that a reducer compares two texts."""
    buckets = run.runs[1].counters
    return {
        "pairs that to_buckets emits": buckets["Map output records"],
        "buckets": buckets["Reduce input groups"],
        "comparisons": buckets["Texts", "compared"],
        "pairs in the final output": len(run.output),
    }
