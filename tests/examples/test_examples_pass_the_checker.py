import importlib
import math
import pkgutil

import networkx as nx
import pytest

import mrlab as mr
from mrlab import examples
from mrlab.examples import (
    counting,
    graphs,
    joins,
    kmeans,
    matrices,
    means,
    movies,
    pages,
    parameters,
    similar,
    sorting,
    text,
    tf_idf,
)

STORY = mr.text(
    {"a": "The cat sat\nthe cat ran far\n\nA dog sat\n" * 3, "b": "the dog ran\nthe end\n"}
)
PEOPLE, PLACES = "1 Ada 13\n2 Bo 13\n3 Cy 7\n4 Di 5\n", "13 New York\n7 Oslo\n9 Lima\n"
COUNTS = mr.text("en A 3 0\nde A 9 0\nen B 3 0\nen.d C 1 0\nen A 1 0\nen D 4 0\n")
ENTRIES = [((1, 1), 0.1), ((1, 2), 0.2), ((2, 1), 0.3), ((2, 2), 0.7)]
PICTURES = mr.records((n, n) for n in range(9))
POINTS = list(enumerate([(0.1, 0.2), (1.0, 0.3), (5.0, 5.1), (4.2, 6.0), (0.7, 0.7)]))
CENTRES = {"state": [(0.0, 0.0), (5.0, 5.0), (9.0, 0.0)]}
RATINGS = mr.CsvInput(
    mr.text("userId,movieId,rating\n1,1,4.0\n2,1,3.5\n1,2,1.0\n3,2,5.0\n3,3,2.0\n")
)
VECTORS = [(m, movies.unit({m: 0.3, m + 1: -0.1, 9: 0.2 * m})) for m in range(5)]
FILMS = {"state": [VECTORS[0][1], VECTORS[3][1]], "canopies": [{0, 1, 9}, {3, 4, 9}]}
TEXTS = list(enumerate(["a b c d e", "x y z", "a b c d f", "A b c d e", "x y", ""]))
SIGNED = [(n, (t, similar.min_hashes(similar.shingles(t), 12))) for n, t in TEXTS]
GRAPH = nx.gnm_random_graph(8, 14, seed=1)

CASES = [
    *(
        (job, STORY, {})
        for job in (counting.word_count, counting.word_count_by_letter, counting.two_phase_count)
    ),
    *((job, STORY, {"top.n": 3}) for job in (counting.top_words, counting.top_words_in_mapper)),
    *(
        (job, STORY, {})
        for job in (text.inverted_index, text.pairs, text.stripes, text.relative_frequencies)
    ),
    *(
        (job, STORY, {})
        for job in (means.mean_word_length, parameters.sample, parameters.java_sample)
    ),
    (tf_idf.count_terms, STORY, {}),
    (tf_idf.measure_lengths, mr.records({("a", "x"): 2, ("a", "y"): 1, ("b", "x"): 3}), {}),
    (parameters.search("cat"), STORY, {}),
    (parameters.count_without(mr.text("the a")), STORY, {}),
    (parameters.takings, mr.text("tea 0.1\ntea 0.2\nbun ?\ntea 0.3\n"), {}),
    (
        means.monthly_mean,
        mr.text("01012000,0,0.1\n02012000,0,0.2\n04012000,0,\n03012000,0,4\n01022000,0,1\n"),
        {},
    ),
    (sorting.by_value_descending, mr.records(zip("abcdef", [3, 1, 3, 9, 2, 2], strict=True)), {}),
    (sorting.secondary_sort, mr.text("John Smith\nJohn Rambo\nBill Rod\nJohn Andrews\n"), {}),
    (joins.map_side_join(mr.text("IN India")), mr.text("Ada 01 IN\nBo 02 NO\n"), {}),
    (
        joins.reduce_side_join,
        [mr.text(PEOPLE, mapper=joins.employee), mr.text(PLACES, mapper=joins.location)],
        {},
    ),
    (
        joins.sorted_join,
        [
            mr.text(PEOPLE, mapper=joins.employee_second),
            mr.text(PLACES, mapper=joins.location_first),
        ],
        {},
    ),
    (joins.forum_join, lambda: joins.forum_inputs(mr.datasets.forum()), {}),
    (pages.add_requests, COUNTS, {}),
    (pages.rank, mr.records({"A": 3, "B": 3, "C": 1}), {"top.n": 1}),
    (pages.top_pages, COUNTS, {"top.n": 2}),
    (pages.top_of_english_pages, pages.EnglishPages(COUNTS), {"top.n": 2}),
    (matrices.times(mr.text("1\n2\n")), mr.records(ENTRIES), {}),
    (
        matrices.matrix_product,
        [mr.records(ENTRIES, mapper=m) for m in (matrices.left_entry, matrices.right_entry)],
        {},
    ),
    (matrices.similarity, PICTURES, {}),
    (matrices.all_pairs, PICTURES, {}),
    *(
        (job, mr.records(TEXTS), {"hashes": 12})
        for job in (similar.sign_texts, similar.similar_items, similar.all_text_pairs)
    ),
    (similar.lsh, mr.records(SIGNED), {}),
    (kmeans.read_points, mr.text("1 2\n\n3 4\n"), {}),
    *(
        (job, mr.records(POINTS), CENTRES)
        for job in (kmeans.one_round, kmeans.labels, kmeans.objective, kmeans.two_phase)
    ),
    (kmeans.large_k, kmeans.once_per_share(POINTS, 2), CENTRES),
    (movies.mean_rating, RATINGS, {}),
    (movies.vectors, RATINGS, {"mean": 3.1, "least ratings": 2}),
    *(
        (job, mr.records(VECTORS), FILMS)
        for job in (movies.cosine_round, movies.members, movies.pick_canopies, movies.mark_canopies)
    ),
    (movies.canopy_round, mr.records((m, (v, [0, 1])) for m, v in VECTORS), FILMS),
    (graphs.breadth_first, graphs.as_records(GRAPH, lambda node: node and math.inf), {}),
    (graphs.components, graphs.as_records(GRAPH, lambda node: node), {}),
    (graphs.rank_round, graphs.as_records(GRAPH, lambda node: 1 / 8), {"pages": 8, "state": 0.0}),
    (graphs.triangles, mr.records(list(GRAPH.edges)), {}),
]


@pytest.mark.parametrize(("job", "input", "conf"), CASES)
def test_no_finding(job, input, conf):
    report = mr.check(
        job,
        input() if callable(input) else input,
        conf=conf,
        expected=lambda output: len(output) > 0 or "sample" in job.may_vary,
    )
    assert report.ok, report


def test_no_example_is_left_out():
    modules = [
        importlib.import_module(f"mrlab.examples.{m.name}")
        for m in pkgutil.iter_modules(examples.__path__)
    ]
    jobs = {
        name: job
        for m in modules
        for name, job in vars(m).items()
        if isinstance(job, mr.Job | mr.Pipeline)
    }
    assert len(jobs) > 30
    assert [name for name, job in jobs.items() if not any(job is case[0] for case in CASES)] == []
