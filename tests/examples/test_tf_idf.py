"""The drivers of lesson 23 agree with scikit-learn."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

import mrlab as mr
from mrlab.examples.counting import clean_words
from mrlab.examples.tf_idf import flatland_sections, search_documents, tf_idf


@pytest.fixture(scope="module")
def sections():
    return flatland_sections(mr.datasets.flatland(offline="stand-in"))


@pytest.fixture(scope="module")
def weights(sections):
    with mr.scheduled(mr.Schedule(reducers=3)):
        return tf_idf(mr.text(sections))


@pytest.fixture(scope="module")
def theirs(sections):
    vectorizer = CountVectorizer(analyzer=lambda text: [word for word, _ in clean_words(0, text)])
    counts = vectorizer.fit_transform(sections.values())
    idf = TfidfTransformer(smooth_idf=False).fit(counts).idf_ - 1  # it adds 1 to the logarithm
    matrix = normalize(counts, "l1").toarray() * idf
    names, words = list(sections), vectorizer.get_feature_names_out()
    return {(words[w], names[d]): matrix[d, w] for d, w in np.transpose(counts.nonzero())}


def test_the_book_has_22_sections_and_no_licence(sections):
    assert list(sections) == [f"section {number}" for number in range(1, 23)]
    assert not any("Gutenberg" in text for text in sections.values())


def test_every_weight_is_scikit_learns(weights, theirs):
    assert len(weights.output) == len(theirs) > 10_000
    assert dict(weights.output) == pytest.approx(theirs, abs=1e-12)


def test_a_search_ranks_by_the_sum_of_the_weights(sections, weights, theirs):
    found = search_documents(weights, "The NORTH, the south?")
    scores = {
        name: sum(theirs.get((word, name), 0) for word in ["the", "north", "south"])
        for name in sections
    }
    assert dict(found) == pytest.approx(scores, abs=1e-12)
    assert [score for _, score in found] == sorted(dict(found).values(), reverse=True)
    assert search_documents(weights, "xyzzy") == []


def test_the_checker_finds_nothing_in_the_drivers():
    def best(documents):
        return search_documents(tf_idf(documents), "cat food")

    documents = mr.text({"a": "the cat\ncat food\n", "b": "the dog\nthe cat\n", "c": "a bird\n"})
    expected = [("a", np.log(1.5) / 2 + np.log(3) / 4), ("b", np.log(1.5) / 4)]
    report = mr.check(best, documents, expected=expected)
    assert report.ok, report
