"""The figures of the timeline and the block map."""

import pytest

import mrlab as mr
from mrlab.views.figures.shapes import Rectangle
from mrlab.views.figures.svg import as_svg
from tests.views.awkward import COUNT
from tests.views.drawn import faults_of, places_of, texts_in, texts_of


def timeline(nodes=4, blocks=9, job=COUNT, **options):
    cluster = mr.Cluster(nodes, block_size=1200, **options)
    cluster.hdfs.pipe("/story.txt", b"the cat sat\n" * 100 * blocks)
    try:
        return job.run("hdfs:///story.txt", backend=cluster).timeline
    except mr.MapReduceError as error:
        return error.timeline


def block_map(files, nodes=6, dead=(), **options):
    cluster = mr.Cluster(nodes, block_size=10, **options)
    for path, blocks in files.items():
        cluster.hdfs.pipe(path, b"x" * 10 * blocks)
    if dead:
        cluster.kill(*dead)
    return cluster


VIEWS = {
    "faults": lambda: timeline(slots=1, faults="fail map 2, kill node 2 at 5 s"),
    "lost output": lambda: timeline(3, 30, slots=1, faults="kill node 2 at 12 s", timeout=9),
    "dense": lambda: timeline(40, 120, faults="kill node 7 at 6 s", timeout=3),
    "straggler": lambda: timeline(6, 20, faults="slow node 1 by 8"),
    "empty": lambda: timeline(1, 0),
    "map only": lambda: timeline(job=COUNT.replace(reducers=0)),
    "failed": lambda: timeline(2, faults="kill node 0 at 1 s, kill node 1 at 2 s"),
    "many nodes": lambda: timeline(200, 150, faults="slow node 190 by 5"),
    "many waves": lambda: timeline(1, 520, slots=1),
    "no blocks": lambda: block_map({}).show(),
    "dead nodes": lambda: block_map({"/a.txt": 6, "/b": 3}, dead=(0, 3, 4), replication=2).show(),
    "long names": lambda: block_map({f"/東京/<b>{'x' * 40}{n}": 1 for n in range(40)}).show(),
    "many blocks": lambda: block_map({"/big": 1200}, 200, dead=(150,)).show(),
}


@pytest.mark.parametrize("name", VIEWS)
def test_a_figure_is_legible_and_small(name):
    figure = VIEWS[name]().figure()
    assert faults_of(figure) == []
    assert figure.width < 1200 and figure.height < 1200 and len(as_svg(figure)) < 150_000


def test_an_attempt_stands_in_its_nodes_lane_above_its_time_on_the_axis():
    view = VIEWS["faults"]()
    places = places_of(view.figure())
    origin = places["0"][0] + 3.3  # half the width of the 0
    bars = [(x, p.width) for x, _, p in view.figure().walk() if isinstance(p, Rectangle)]
    scale = bars[1][1] / view.seconds  # the first lane, which follows the page
    for attempt in view.attempts:
        bar = origin + scale * attempt.start, scale * (attempt.end - attempt.start)
        assert pytest.approx(bar, abs=1.5) in bars
        name = f"{attempt.task.kind[0]}{attempt.task.number}" + "′" * (attempt.number - 1)
        if bar[1] > 40:
            assert places[name][1] == pytest.approx(places[f"node {attempt.node}"][1], abs=8)


def test_the_legend_explains_what_is_drawn_and_the_story_follows():
    texts = texts_of(VIEWS["faults"]().figure())
    assert {"failed", "critical path", "node silent", "barrier", "5 s: node 2 dies."} <= set(texts)
    assert not {"failed", "reduce (r)", "barrier"} & set(texts_of(VIEWS["map only"]().figure()))


def test_a_sample_keeps_the_nodes_with_faults_and_says_that_it_is_one():
    said = " ".join(texts_of(VIEWS["many nodes"]().figure()))
    assert "of 200 nodes are drawn." in said and "node 190 (slow)" in said
    assert any("as one bar" in text for text in texts_of(VIEWS["many waves"]().figure()))
    texts = texts_of(VIEWS["many blocks"]().figure())
    assert {"node 150 (dead)", "24 of 200 nodes are drawn."} <= set(texts)
    assert "24 of 1,200 blocks are drawn." in texts


def test_a_square_stands_for_each_replica():
    view = VIEWS["dead nodes"]()
    figure = view.figure()
    rows = {n: places_of(figure)[f"node {n}{' (dead)' * (n in view.dead)}"][1] for n in range(6)}
    squares = [(x, y) for x, y, p in figure.walk() if isinstance(p, Rectangle) and p.width == 16]
    columns = {}
    for x, y in sorted(squares[:-2]):  # the last two are the legend's
        columns.setdefault(x, []).append(min(rows, key=lambda node: abs(rows[node] - y - 12)))
    assert list(columns.values()) == [sorted(block.replicas) for block in view.blocks]
    assert {"/a.txt", "/b", "missing", "under-replicated"} <= set(texts_of(figure))


def test_a_cluster_and_its_run_are_saved(tmp_path):
    cluster = block_map({"/<b>&": 2})
    assert "/<b>&" in texts_in(cluster.save(tmp_path / "blocks.svg").read_bytes())
    run = COUNT.run(mr.text("a"), backend=cluster)
    assert "simulated time in seconds" in texts_in(run.save(tmp_path / "run.svg").read_bytes())
