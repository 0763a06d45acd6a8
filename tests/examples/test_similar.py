"""The jobs that find similar texts, against brute force and against the S-curve's formula."""

import math
import random
import subprocess
import sys
from itertools import combinations, pairwise

import pytest

import mrlab as mr
from mrlab.examples import similar


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    rng, book = random.Random(3), tmp_path_factory.mktemp("book") / "book.txt"
    book.write_text(" ".join(f"w{rng.randrange(200)}" for _ in range(600)))
    return similar.passages_and_copies(book, 40, length=15)


def brute_force(texts, threshold):
    sets = {number: set(pairwise(text.split())) for number, text in texts}
    scores = {
        (i, j): len(sets[i] & sets[j]) / len(sets[i] | sets[j]) for i, j in combinations(sets, 2)
    }
    return {pair: score for pair, score in scores.items() if score >= threshold}


def test_shingles():
    assert similar.shingles("A b a b c") == {"a b", "b a", "b c"}
    assert similar.shingles("a b c d", 3) == {"a b c", "b c d"}
    assert similar.shingles("one") == {"one"} and similar.shingles("") == {""}


@pytest.mark.parametrize("groups", [2, 3, 7])
def test_the_all_pairs_job_is_exact_and_compares_each_pair_once(texts, groups):
    run = similar.all_text_pairs.run(mr.records(texts), conf={"groups": groups}, reducers=3)
    assert sorted(run.output) == sorted(brute_force(texts, 0.5).items()) != []
    assert run.counters["Texts", "compared"] == math.comb(len(texts), 2)
    assert run.counters["Map output records"] == len(texts) * (groups - 1)


@pytest.mark.parametrize("rows", [1, 3, 10])
def test_lsh_gives_just_the_similar_pairs_that_agree_in_a_band(texts, rows):
    signatures = {n: similar.min_hashes(similar.shingles(text), 60) for n, text in texts}
    truth = brute_force(texts, 0.5)
    expected = [
        ((i, j), score)
        for (i, j), score in truth.items()
        if any(
            signatures[i][n : n + rows] == signatures[j][n : n + rows] for n in range(0, 60, rows)
        )
    ]
    run = similar.similar_items.run(mr.records(texts), conf={"rows": rows}, splits=3, reducers=2)
    assert sorted(run.output) == expected != []
    assert run.runs[1].counters["Map output records"] == len(texts) * 60 // rows
    if rows != 3:
        assert (len(expected) == len(truth)) == (rows == 1)


def test_the_share_of_candidates_follows_the_formula():
    count, texts = 300, []
    for n in range(count):  # each pair shares 2 of its 4 shingles
        texts += [f"a{n} b{n} c{n} d{n}", f"a{n} b{n} c{n} e{n}"]
    run = similar.similar_items.run(mr.records(enumerate(texts)), conf={"hashes": 12, "rows": 3})
    chance = similar.candidate_chance(0.5, 4, 3)
    assert chance == pytest.approx(1695 / 4096)
    assert abs(len(run.output) / count - chance) < 3 * math.sqrt(chance * (1 - chance) / count)


def test_a_signature_is_the_same_in_another_process(monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "77")
    code = "from mrlab.examples.similar import *; print(min_hashes(shingles('a b c d'), 8))"
    there = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert there.strip() == str(similar.min_hashes(similar.shingles("a b c d"), 8))


def test_a_book_that_is_too_short_is_refused(tmp_path):
    (tmp_path / "book").write_text("a b c")
    with pytest.raises(ValueError, match="3 words, and 60 are needed"):
        similar.passages_and_copies(tmp_path / "book", 2)
