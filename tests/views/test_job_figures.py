"""The figures of query plans, pipelines, iterations and plots of rounds."""

from xml.etree import ElementTree

import networkx as nx
import pytest
from pypdf import PdfReader

import mrlab as mr
from mrlab.views.figures.shapes import Path
from tests.views.awkward import COUNT, STORY
from tests.views.drawn import faults_of, places_of, texts_in, texts_of

TABLES = """CREATE TABLE birds (name STRING, home STRING);
CREATE TABLE homes (home STRING, place STRING);
INSERT INTO birds VALUES ('owl', 'wood'), ('wren', 'wood'), ('swan', 'lake');
INSERT INTO homes VALUES ('wood', '<b>Kent'), ('lake', '東京')"""
JOIN = """SELECT place, count(*) AS n FROM birds b JOIN homes h ON b.home = h.home
GROUP BY place ORDER BY n DESC"""
COUNTED = "SELECT home, count(*) AS n FROM birds GROUP BY home"
QUERIES = {
    "join": JOIN,
    "explain": f"EXPLAIN {JOIN}",
    "branches": f"SELECT * FROM ({COUNTED}) a JOIN (SELECT DISTINCT home FROM homes) b "
    "ON a.home = b.home",
    "cache": "SELECT /*+ MAPJOIN(h) */ name, place FROM birds b JOIN homes h ON b.home = h.home",
    "fetch": "EXPLAIN SELECT * FROM birds",
    "no rows": f"{COUNTED} HAVING n > 9",
    "many jobs": "EXPLAIN " + " UNION ALL ".join([COUNTED] * 15),
}
HALVE = mr.Job(mapper=lambda name, n: [(name, n // 2)], name="halve")
RESULTS = {
    "pipeline": lambda: mr.Pipeline(COUNT, mr.Job(mr.inverse_mapper, name="rank")).run(STORY),
    "three files": lambda: mr.Pipeline(COUNT.replace(name="東京" * 30)).run(
        mr.text({"a": "x", "b" * 70: "y", "c": ""})
    ),
    "long": lambda: mr.Pipeline(*[HALVE] * 20).run(mr.records([])),
    "iteration": lambda: mr.iterate(HALVE, mr.records([("n", 2**14), ("zero", 0)])),
    "state": lambda: mr.iterate(mr.Pipeline(*[HALVE] * 6), mr.records({"n": 64}), state={"n": 9}),
}


@pytest.fixture(scope="module")
def hive(tmp_path_factory):
    warehouse = mr.hive.Warehouse(tmp_path_factory.mktemp("warehouse"))
    warehouse.execute(TABLES)
    return warehouse


def joined_boxes(figure):
    """List the pairs of named boxes that an arrow joins."""
    areas = figure.areas()

    def box_at(x, y):
        for name, a in areas.items():
            if a.x - 9 <= x <= a.x + a.width + 9 and a.y - 9 <= y <= a.y + a.height + 9:
                return name
        return None

    pairs = set()
    for x, y, part in figure.walk():
        if isinstance(part, Path) and part.fill == "none":
            (x0, y0), *_, (x1, y1) = part.points
            pairs.add((box_at(x + x0, y + y0), box_at(x + x1, y + y1)))
    return {(a, b) for a, b in pairs if a != b and None not in (a, b)}


@pytest.mark.parametrize("name", QUERIES)
def test_a_plan_is_legible(hive, name):
    figure = hive.execute(QUERIES[name]).show().figure()
    assert faults_of(figure) == [] and figure.width < 1100
    assert ("The first 12 of 16 jobs are drawn." in texts_of(figure)) == (name == "many jobs")


def test_a_result_has_its_rows_and_every_line_of_its_plan(hive, tmp_path):
    result = hive.execute(JOIN)
    texts = texts_in(result.save(tmp_path / "join.svg").read_bytes())
    assert {"<b>Kent", "東京", "birds", "homes", "3 rows", "result"} <= set(texts)
    assert all(line in " ".join(texts) for _, _, line in result.plan.lines())
    explained = " ".join(texts_of(hive.execute(QUERIES["explain"]).show().figure()))
    assert "because" in explained and "3 rows" not in explained


def test_an_arrow_leads_from_each_job_to_those_that_read_it(hive):
    assert joined_boxes(hive.execute(JOIN).show().figure()) == {(1, 2), (2, 3), (3, "end")}
    branches = hive.execute(QUERIES["branches"]).show().figure()
    assert joined_boxes(branches) == {(1, 3), (2, 3), (3, "end")}


def test_a_result_without_a_job_stays_a_table(hive):
    texts = texts_of(hive.execute("SELECT * FROM birds").show().figure())
    assert "owl" in texts and "result" not in texts


@pytest.mark.parametrize("name", RESULTS)
def test_a_chain_of_jobs_is_legible(name):
    figure = RESULTS[name]().show().figure()
    assert faults_of(figure) == [] and figure.width < 1100
    assert ("5 more jobs" in texts_of(figure)) == (name == "long")


def test_a_pipeline_reads_from_left_to_right(tmp_path):
    result = RESULTS["pipeline"]()
    places = places_of(result.show().figure())
    order = "4 records", "6 records", "rank", "output"
    assert sorted(order, key=places.get) == list(order)
    with pytest.raises(mr.MapReduceError, match="each of its jobs does"):
        result.save(tmp_path / "a.svg", step=1)


def test_the_loop_returns_to_the_input_or_with_a_state_to_the_first_job():
    assert joined_boxes(RESULTS["iteration"]().show().figure()) >= {(0, 1), (1, "input")}
    assert joined_boxes(RESULTS["state"]().show().figure()) >= {(4, 5), (5, 6), (6, 0)}


def test_step_picks_a_round_of_an_iteration(tmp_path):
    result = RESULTS["iteration"]()
    whole = texts_in(result.save(tmp_path / "all.svg").read_bytes())
    assert "The table has 12 of the 16 rounds." in whole
    texts = texts_in(result.save(tmp_path / "3.svg", step=3).read_bytes())
    assert {"Round 3", "4096", "2048"} <= set(texts) and texts.count("changed") == 1
    for step in 0, 17, True, "map":
        with pytest.raises(mr.MapReduceError, match="rounds go from 1 to 16"):
            result.save(tmp_path / "no.svg", step=step)
    with pytest.raises(mr.MapReduceError, match="no blank="):
        result.save(tmp_path / "no.svg", blank="map")


def test_a_rounds_plot_is_saved_as_a_vector_with_text(tmp_path):
    network = nx.path_graph(["home", "<far>"])
    view = mr.plots.graph_rounds(network, [{"home": 0}, {"home": 0, "<far>": 1}], "$1 $2", "hops")
    first = view.save(tmp_path / "first.svg", step=0)
    texts = set(ElementTree.parse(first).getroot().itertext())
    assert {"<far>", "$1 $2", "At the start: 1 of 2 nodes reached."} <= texts
    [page] = PdfReader(view.save(tmp_path / "last.pdf")).pages
    assert "After round 1" in page.extract_text() and not page.images
    assert view.save(tmp_path / "again.svg", step=0).read_bytes() == first.read_bytes()
    for name, step, message in (
        ("last.pdf", 0, "overwrite"),
        ("a.jpg", 0, "end in"),
        ("a.png", 2, "0 to 1"),
    ):
        with pytest.raises(mr.MapReduceError, match=message):
            view.save(tmp_path / name, step)
