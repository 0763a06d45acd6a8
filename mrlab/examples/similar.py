"""These jobs find the pairs of similar texts among records of the form (number, text).

>>> import mrlab as mr
>>> texts = ["the cat sat on the mat", "a dog ran off", "the cat sat on the rug"]
>>> similar_items.run(mr.records(enumerate(texts)), conf={"threshold": 0.6}).output
[((0, 2), 0.6666666666666666)]
"""

import hashlib
import random
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path
from typing import Any

import mrlab as mr
from mrlab.examples import Emits
from mrlab.examples.matrices import to_group_pairs

Signature = tuple[int, ...]


def shingles(text: str, size: int = 2) -> set[str]:
    """Return every run of `size` words. A shorter text is its own single shingle."""
    tokens = text.lower().split()
    starts = max(1, len(tokens) - size + 1)
    found = set()
    for start in range(starts):
        found.add(" ".join(tokens[start : start + size]))
    return found


def jaccard(first: set[str], second: set[str]) -> float:
    return len(first & second) / len(first | second)


def stable_hash(seed: int, shingle: str) -> int:
    """Hash a shingle in the same way in every process. Each seed gives another hash function."""
    digest = hashlib.sha256(f"{seed} {shingle}".encode()).digest()
    return int.from_bytes(digest[:4], "big")


def min_hashes(shingle_set: set[str], length: int) -> Signature:
    smallest = []
    for seed in range(length):
        smallest.append(min(stable_hash(seed, shingle) for shingle in shingle_set))
    return tuple(smallest)


def with_signature(number: int, text: str, ctx: mr.Context) -> Emits:
    yield number, (text, min_hashes(shingles(text), ctx.conf["hashes"]))


sign_texts = mr.Job(with_signature, reducers=0, conf={"hashes": 60}, name="sign")


def to_buckets(number: int, signed_text: tuple[str, Signature], ctx: mr.Context) -> Emits:
    text, signature = signed_text
    rows = ctx.conf["rows"]
    for start in range(0, len(signature), rows):
        band = start // rows
        yield (band, signature[start : start + rows]), (number, text)


def compare_bucket(bucket: Any, texts: Iterable[tuple[int, str]], ctx: mr.Context) -> Emits:
    for (i, first), (j, second) in combinations(sorted(texts), 2):
        ctx.count("Texts", "compared")
        score = jaccard(shingles(first), shingles(second))
        if score >= ctx.conf["threshold"]:
            yield (i, j), score


def pair_once(pair: tuple[int, int], scores: Iterable[float]) -> Emits:
    yield pair, max(scores)  # the scores of one pair are all equal


lsh = mr.Pipeline(
    mr.Job(to_buckets, compare_bucket, conf={"rows": 3, "threshold": 0.5}, name="buckets"),
    mr.Job(combiner=pair_once, reducer=pair_once, name="once"),
)

similar_items = mr.Pipeline(sign_texts, lsh)


def candidate_chance(s: float, bands: int, rows: int) -> float:
    """Return the chance that two texts of similarity `s` share at least one bucket."""
    return 1 - (1 - s**rows) ** bands


def compare_text_groups(
    pair: tuple[int, int], texts: Iterable[tuple[int, str]], ctx: mr.Context
) -> Emits:
    groups = ctx.conf["groups"]
    sets = {number: shingles(text) for number, text in texts}
    compared = 0
    for i, j in combinations(sorted(sets), 2):
        own, following = i % groups, (i + 1) % groups
        # Two of one group meet in many calls. Only the call with the next group compares them.
        if own != j % groups or set(pair) == {own, following}:
            compared += 1
            score = jaccard(sets[i], sets[j])
            if score >= ctx.conf["threshold"]:
                yield (i, j), score
    ctx.count("Texts", "compared", compared)


all_text_pairs = mr.Job(
    to_group_pairs, compare_text_groups, conf={"groups": 4, "threshold": 0.5}, name="all pairs"
)


def passages_and_copies(path: Path, count: int, length: int = 30) -> list[tuple[int, str]]:
    """Cut `count` passages of `length` words from a book, and follow each with an edited copy.

    In a copy, up to two thirds of the words are replaced by words from anywhere in the book.
    """
    book = path.read_text(encoding="utf-8-sig").split()
    if len(book) < count * length:
        raise ValueError(f"{path} has {len(book)} words, and {count * length} are needed.")
    rng = random.Random(1)
    texts = []
    for start in range(0, count * length, length):
        passage = book[start : start + length]
        texts.append(" ".join(passage))
        edits = rng.randint(0, length * 2 // 3)
        for place in rng.sample(range(length), edits):
            passage[place] = rng.choice(book)
        texts.append(" ".join(passage))
    return list(enumerate(texts))
