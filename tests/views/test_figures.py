"""Views are saved as vector figures, and a notebook's picture is the same figure."""

import re

import pytest
import typst
from PIL import Image
from pypdf import PdfReader

import mrlab as mr
from mrlab.views.figures.shapes import Path as Line
from mrlab.views.figures.svg import as_svg
from tests.views.awkward import COUNT, MARKUP, RUNS, STORY
from tests.views.drawn import decoded, faults_of, texts_in, texts_of

VIEWS = "stepper", "splits", "combiner", "partitions", "sort", "counters", "lineage"
PHASES = "read", "map", "partition", "shuffle", "group", "reduce"
RUN = COUNT.run(STORY, split_size=30)


def curves(figure):
    return sum(isinstance(part, Line) and part.curved for _, _, part in figure.walk())


def words_in(pdf):
    return [page.extract_text().split() for page in PdfReader(pdf).pages]


@pytest.mark.parametrize("name", RUNS)
def test_every_view_of_an_awkward_run_can_be_read(name):
    run = RUNS[name]()
    figures = [run.show(view).figure() for view in VIEWS] + run.show().slides()
    figures.append(run.show().figure_at(None, "map"))
    for figure in figures:
        assert texts_of(figure) and faults_of(figure) == []
    assert all(figure.width < 1700 and figure.height < 1500 for figure in figures[: len(VIEWS)])


def test_the_three_formats(tmp_path):
    texts = texts_in(RUN.save(tmp_path / "flow.svg").read_bytes())
    assert {"the dog bit the cat", "[3, 2]", "Reduce 1"} <= set(texts)
    [words] = words_in(RUN.save(tmp_path / "flow.PDF"))
    assert {"bit", "shuffle", "results"} <= set(words)
    assert not PdfReader(tmp_path / "flow.PDF").pages[0].images
    figure = RUN.show().figure()
    width, _ = Image.open(RUN.save(tmp_path / "flow.png")).size
    assert width == pytest.approx(2 * figure.width, abs=2)


def test_an_arrow_leads_each_pair_across_the_network_and_into_its_group():
    assert curves(RUN.show().figure()) == 2 * RUN.counters["Reduce input records"]


def test_the_picture_in_a_notebook_is_the_saved_figure(tmp_path):
    for name in VIEWS:
        saved = RUN.show(name).save(tmp_path / f"{name}.svg").read_text("utf-8")
        assert saved in decoded(RUN.show(name)._repr_mimebundle_()["text/html"])


def test_a_step_has_the_number_and_the_sentence_of_the_live_stepper():
    figure = RUN.show().figure_at(32, ())
    assert "".join(texts_of(figure)[1:8]) == (
        "cat2 travels from map 0 to reduce 1, because hash 128053 mod 2 = 1."
    )
    assert "[3, 2]" not in texts_of(figure)
    assert "the cat sat" not in texts_of(RUN.show().figure_at(0, ()))


def test_a_blank_phase_leaves_no_trace_of_its_answer():
    def blanked(factor, blank):
        job = COUNT.replace(reducer=lambda word, counts: [(word, sum(counts))] * factor, name="job")
        return as_svg(job.run(STORY, splits=2).show().figure_at(None, blank))

    assert blanked(1, ["reduce"]) == blanked(3, "Reduce")
    assert blanked(1, ["map"]) != blanked(3, ["map"])
    texts = texts_of(RUN.show().figure_at(None, PHASES[1:]))
    assert "the cat sat" in texts and not {"the", "cat", "1"} & set(texts)
    assert not any(re.search(r"\d (pair|sent|result)", text) for text in texts)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"step": 999}, "steps go from 0 to 49"),
        ({"step": True}, "no step True"),
        ({"blank": ["shufle"]}, "Did you mean 'shuffle'"),
        ({"step": "end"}, "Its phases are read, map, partition, shuffle, group and reduce"),
    ],
)
def test_an_unknown_step_or_phase(tmp_path, options, message):
    with pytest.raises(mr.MapReduceError, match=message):
        RUN.save(tmp_path / "flow.svg", **options)
    with pytest.raises(mr.MapReduceError, match="Only the stepper"):
        RUN.show("counters").save(tmp_path / "flow.svg", **options)
    assert list(tmp_path.iterdir()) == []


def test_slides_have_a_page_for_each_phase(tmp_path):
    pages = words_in(RUN.save_slides(tmp_path / "slides.pdf"))
    assert [words.count("bit") for words in pages] == [1, 2, 3, 4, 5, 6]
    [(width, height)] = {tuple(p.mediabox[2:]) for p in PdfReader(tmp_path / "slides.pdf").pages}
    assert width / height == pytest.approx(16 / 9, rel=0.01)
    assert len(words_in(RUNS["map only"]().save_slides(tmp_path / "map.pdf"))) == 2


def test_a_file_is_replaced_only_when_asked(tmp_path):
    target = tmp_path / "mine.pdf"
    target.write_text("mine")
    for save in RUN.save, RUN.save_slides:
        with pytest.raises(mr.OutputError, match="overwrite=True"):
            save(target)
    with pytest.raises(mr.OutputError, match=r"\.svg, \.pdf or \.png"):
        RUN.save(tmp_path / "lesson.ipynb", overwrite=True)
    assert target.read_text() == "mine"
    assert RUN.save(target, overwrite=True).read_bytes().startswith(b"%PDF")


def test_a_users_text_stays_text(tmp_path):
    keys = [*MARKUP.split(), "#pagebreak()", "$x^2$", '")', "&amp;", "]]>"]
    run = COUNT.run(mr.text("\n".join(keys)), reducers=0)
    written = "".join(texts_in(run.save(tmp_path / "a.svg").read_bytes()))
    [words] = words_in(run.save(tmp_path / "a.pdf"))
    assert [key for key in keys if key not in written or key not in "".join(words)] == []


@pytest.mark.slow  # it needs a font that only the full checks install
def test_chinese_japanese_and_korean_keys_are_drawn_as_text(tmp_path):
    [words] = words_in(COUNT.run(mr.text("明月光\nとうきょう\n서울\n")).save(tmp_path / "a.pdf"))
    assert {"明月光", "とうきょう", "서울"} <= set(words)


def test_a_character_that_no_font_has_is_an_error_and_not_an_empty_box(tmp_path, monkeypatch):
    compile = typst.compile
    monkeypatch.setattr(
        typst, "compile", lambda *a, **k: compile(*a, **k, ignore_system_fonts=True)
    )
    RUN.save(tmp_path / "latin.png")
    with pytest.raises(mr.OutputError, match='No font on this computer can draw "明'):
        COUNT.run(mr.text("明月光")).save(tmp_path / "a.png")


@pytest.mark.parametrize("lines", [40, 9000])
def test_a_large_run_is_drawn_as_a_sample_and_says_so(lines):
    run = COUNT.run(mr.text("the cat\n" * lines), splits=2)
    assert f"12 of {2 * lines:,} pairs" in " ".join(texts_of(run.show().figure()))
    assert "sample" in " ".join(texts_of(run.show().figure_at(None, "reduce")))
