"""What the figures of a run's splits, combiner, partitions, sort and lineage say, and where."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mrlab as mr
from mrlab.views.figures.measuring import text_width
from mrlab.views.figures.shapes import Path, Rectangle, Text
from mrlab.views.figures.svg import as_svg
from tests.views.awkward import COUNT, MARKUP, RUNS, STORY
from tests.views.drawn import decoded, faults_of, texts_in, texts_of
from tests.views.lesson_like import LESSON_LIKE, PLAIN

VIEWS = "splits", "combiner", "partitions", "sort", "lineage"
RUN = COUNT.run(STORY, split_size=30)


def places(figure, text):
    """List the centres of the places where a text is written."""
    return [
        (x + text_width(text, part.font) / 2, y - 0.35 * part.font.size)
        for x, y, part in figure.walk()
        if isinstance(part, Text) and part.text == text
    ]


def lines(figure, kind):
    """List the two ends of each "curved" or "dashed" line."""
    return [
        [(x + across, y + down) for across, down in (part.points[0], part.points[-1])]
        for x, y, part in figure.walk()
        if isinstance(part, Path) and getattr(part, kind)
    ]


def nearest(figure, point, texts):
    def distance(text):
        return min(abs(x - point[0]) + 5 * abs(y - point[1]) for x, y in places(figure, text))

    return min(texts, key=distance)


def said(figure):
    return " ".join(" ".join(texts_of(figure)).split())


@pytest.mark.parametrize("name", LESSON_LIKE)
def test_figures_are_legible_and_small(name):
    run = LESSON_LIKE[name]()
    for figure in (run.show(view).figure() for view in VIEWS):
        assert faults_of(figure) == []
        assert figure.width < 1100 and figure.height < 1300 and len(as_svg(figure)) < 70_000
        assert "Choose" not in said(figure)


@settings(max_examples=20)
@given(st.text("ab é明\n", max_size=40), st.integers(1, 20), st.integers(0, 12))
def test_figures_of_any_small_run(text, split_size, reducers):
    run = COUNT.run(mr.text(text), split_size=split_size, reducers=reducers)
    assert [fault for view in VIEWS for fault in faults_of(run.show(view).figure())] == []


def test_the_ruler_is_to_scale_and_the_close_up_is_cut_at_the_same_byte():
    figure = RUN.show("splits").figure()
    [(start, _)], [(end, _)] = places(figure, "0"), places(figure, "56")
    on_ruler, in_close_up = (top[0] for top, _ in lines(figure, "dashed"))
    assert (on_ruler - start) / (end - start) == pytest.approx(30 / 56)
    # Map 0 reads to the end of its second line, which is byte 32.
    assert (places(figure, "map 0")[-1][0] - start) / (end - start) == pytest.approx(16 / 56)
    assert places(figure, "a")[-1][0] < in_close_up < places(figure, "t")[-1][0]
    assert "2 bytes read past it" in texts_of(figure)


def test_splits_that_have_no_room_are_named_or_counted():
    assert "The first 12 of its 150 splits" in said(RUNS["many splits"]().show("splits").figure())
    text = said(LESSON_LIKE["files"]().show("splits").figure())
    assert "Split 2 starts at byte 72, and has 4 bytes and 0 lines." in text
    assert "c.txt , 0 bytes Map 4 has nothing to read." in text
    run = COUNT.run(mr.text({f"{n}.txt": "a\n" for n in range(7)}))
    assert "5 of 7 files are drawn." in said(run.show("splits").figure())


def test_the_combiner_turns_a_row_of_pairs_into_one():
    figure = RUN.show("combiner").figure()
    [(x, y)] = places(figure, "3")
    assert sum(abs(down - y) < 1 and across < x for across, down in places(figure, "the")) == 4
    assert "9 sent of 14, 5 saved −36%" in said(figure)
    text = said(RUNS["many splits"]().show("combiner").figure())
    assert f"room for {text.count('before after')} map tasks" in text


def test_an_arrow_leads_from_each_key_to_the_reducer_that_wrote_it():
    figure = RUN.show("partitions").figure()
    hashes = {"144592": 0, "128053": 1, "143429": 1, "129435": 1, "127340": 0, "142462": 0}
    areas, reached = figure.areas(), {}
    for start, (_, y) in lines(figure, "curved"):
        [reducer] = [
            n for n in (0, 1) if 0 < y - areas["reducer", n].y < areas["reducer", n].height
        ]
        reached[nearest(figure, start, hashes)] = reducer
    assert reached == hashes


def test_each_of_many_reducers_has_a_bar():
    texts = texts_of(LESSON_LIKE["large"]().show("partitions").figure())
    loads = [texts[texts.index(f"reduce {n}") + 1] for n in range(16)]
    assert sum(int(load.replace(",", "")) for load in loads) == 12_000


def test_a_negative_hash_is_explained():
    assert "& 0x7fffffff" in said(LESSON_LIKE["negative hash"]().show("partitions").figure())


def test_an_arrow_leads_each_pair_from_its_run_to_its_group():
    figure, keys = RUN.show("sort").figure(), [key for key, _ in RUN.output]
    ends = [[nearest(figure, end, keys) for end in line] for line in lines(figure, "curved")]
    assert len(ends) == RUN.counters["Reduce input records"]
    assert all(source == target for source, target in ends)
    assert 'sum_reducer("the", [3, 2])' in texts_of(figure)


def test_the_sort_shows_spills_and_the_parts_of_a_key_and_counts_what_it_leaves_out():
    assert "spill 4" in texts_of(RUNS["spills"]().show("sort").figure())
    assert {"9↓", "group Oslo"} <= set(
        texts_of(LESSON_LIKE["secondary sort"]().show("sort").figure())
    )
    text = said(LESSON_LIKE["dense"]().show("sort").figure())
    assert f"no room for the last {21 - text.count('sum_reducer(')} groups" in text


def test_lineage_reads_from_the_records_to_the_result():
    figure = RUN.why("dog").figure()
    order = "the dog bit the cat", "1", 'sum_reducer("dog", [1, 1])', "2"
    across = [places(figure, text)[-1][0] for text in order]
    assert across == sorted(across) and len(lines(figure, "curved")) == 2
    assert "the cat sat" not in texts_of(figure)
    assert "This uses only the trace." in said(RUN.show("lineage").figure())


def test_lineage_says_what_it_leaves_out_and_what_is_not_exact():
    figure = RUNS["sampled"]().why("cat").figure()
    assert f"9,000 lines, and the figure has room for {len(places(figure, 'the cat'))}" in said(
        figure
    )
    figure = RUNS["hooks"]().why("lines").figure()
    assert "Not exact. The mapper keeps state" in said(figure) and faults_of(figure) == []


def test_a_comparison_has_bars_to_scale_for_the_counters_that_differ():
    figure = mr.compare(plain=PLAIN.run(STORY, split_size=30), combined=RUN).figure()
    longer, shorter = [
        part.width
        for _, _, part in figure.walk()
        if isinstance(part, Rectangle) and part.fill != "none"
    ][:2]
    assert shorter / longer == pytest.approx(114 / 164, abs=0.001)
    assert "Map output materialized bytes plain 164 combined 114" in said(figure)
    assert "the same in every run Map input records: 4" in said(figure)


def test_a_comparison_of_awkward_runs():
    runs = {MARKUP: RUNS["chinese"](), "long": RUNS["long keys"](), "none": RUNS["no input"]()}
    figure = mr.compare(**runs, published={"Map input records": 4}).figure()
    assert {"明月光", "absent", "not given"} <= set(texts_of(figure))
    assert faults_of(figure) == faults_of(mr.compare(RUN).figure()) == []


@pytest.mark.parametrize("view", VIEWS)
def test_a_stored_picture_holds_no_line_of_a_large_run(view):
    text = mr.text("".join(f"{n} secret of Ann\n" for n in range(3000)))
    shown = mr.Job(lambda at, line: [(line, line)]).run(text, splits=3).show(view)

    def letters(svg):  # the close-up of a boundary writes each character on its own
        return "".join(texts_in(svg))

    stored = decoded(shown._repr_mimebundle_()["text/html"]).partition("base64,")[2]
    assert "secret" in letters(as_svg(shown.figure()))
    assert "secret" not in letters(stored.removesuffix('">'))


def test_a_text_that_starts_with_a_space_asks_the_browser_to_keep_it():
    assert 'xml:space="preserve"> reads all of it.<' in as_svg(RUN.show("splits").figure())
