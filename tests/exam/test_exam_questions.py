"""The built-in kinds: right answers, equal difficulty, and papers that give nothing away."""

import dataclasses
import re
from functools import cache
from random import Random

import pytest

import mrlab as mr
from mrlab.grading.exam import pages
from mrlab.grading.exam.kinds import KINDS, combiner, phases, reducers
from mrlab.grading.exam.question import Room, Table
from mrlab.grading.exam.variants import questions_of
from mrlab.views.figures.flow import worksheet
from mrlab.views.figures.svg import as_svg
from tests.exam import sitting

EACH_KIND = pytest.mark.parametrize("kind", KINDS)


@cache
def drawn(kind, seed="everyday", count=12):
    return questions_of(kind, KINDS[kind], count, seed)


def printed(question):
    paper, key = (sitting.sections(page("", 1, [question]))[0] for page in (pages.paper, pages.key))
    return paper, sitting.answer_part(key)


def sit(kind, question):
    paper, key = printed(question)
    solved = getattr(sitting, kind.replace("-", "_"))(paper)
    if kind == "phases":
        assert solved == sitting.labels(key)
        return
    cells = {}
    for table in reversed(sitting.tables(key)):
        cells |= sitting.columns(table)
    assert solved and solved == {name: cells[name] for name in solved}


def assert_neighbours_differ(questions):
    for place, question in enumerate(questions):
        for other in questions[max(0, place - 3) : place]:
            same = [a == b for a, b in zip(question.answers, other.answers, strict=True)]
            assert sum(same) <= len(same) / 2


@EACH_KIND
def test_the_key_agrees_with_someone_who_has_only_the_paper(kind):
    for question in drawn(kind):
        sit(kind, question)


@EACH_KIND
def test_neighbours_share_at_most_half_of_their_answers(kind):
    assert_neighbours_differ(drawn(kind))


@pytest.mark.slow
@EACH_KIND
def test_many_seeds(kind):
    for seed in range(25):
        questions = drawn(kind, str(seed), 8)
        assert_neighbours_differ(questions)
        for question in questions:
            sit(kind, question)


@EACH_KIND
def test_a_question_stays_when_variants_are_added_and_changes_with_the_seed(kind):
    assert drawn(kind, count=3) == drawn(kind)[:3]
    assert drawn(kind, "another", 1)[0] != drawn(kind)[0]


@EACH_KIND
def test_a_paper_is_made_without_the_answers_and_has_the_same_room_in_every_variant(kind):
    layouts = set()
    for question in drawn(kind):
        paper = pages.paper("", 1, [question])
        bare = dataclasses.replace(question, solution=[], answers=[])
        assert paper == pages.paper("", 1, [bare])
        assert not re.search(r"<!--|<script|<desc|\b(id|alt|src|href|title|data-\w+)=", paper)
        boxes = re.findall(r'<td class="room.*?</td>|width="\d+" height="\d+" rx="4"', paper)
        assert boxes
        layouts.add((question.points, *boxes))
        for table in (block for block in question.spaces if isinstance(block, Table)):
            assert all(isinstance(cell, Room) for row in table.rows for cell in row[1:])
    assert len(layouts) == 1


def test_a_blank_picture_is_the_same_whatever_the_job_does():
    lines = mr.text("cat 3\nbear 2\ncat 4\nowl 9\n")
    jobs = [
        mr.Job(mapper=phases.mapper, reducer=phases.reducer, reducers=2),
        mr.Job(mapper=mr.token_count_mapper, partitioner=lambda k, v, n: 0, reducers=2),
    ]
    traces = [job.run(lines, splits=2).trace for job in jobs]
    assert len({as_svg(worksheet(trace, blank=True)) for trace in traces}) == 1
    assert len({as_svg(worksheet(trace, blank=False)) for trace in traces}) == 2


def test_a_picture_fits_an_upright_page_at_nearly_its_full_size():
    page_width = 180 / 25.4 * 96
    for question in drawn("phases"):
        assert max(question.spaces[0].width, question.solution[0].width) < page_width / 0.95


def test_the_order_of_the_choices_tells_nothing():
    rng = Random(0)
    assert len({tuple(combiner.ask(rng).answers) for _ in range(30)}) == 6
    easiest = set()
    for question in drawn("query"):
        easiest.add(
            next(n for n, row in enumerate(question.spaces[0].rows) if "* 2" in row[0].text)
        )
    assert len(easiest) >= 4


@pytest.mark.parametrize("step", [*reducers.FAMILIES[2], *reducers.FAMILIES[3]])
def test_a_counterexample_can_be_worked_through_by_hand(step):
    table = combiner._evidence(step)[1]
    rows = {name: cells for name, *cells in table.rows}
    assert table.header[1:] == ["without the combiner", "with the combiner"]
    shares = [eval(share) for share in rows["splits"][1].split(" / ")]
    plain = [value for _, value in step("a", [n for share in shares for n in share])]
    outputs = [[float(n) for n in re.findall(r"[\d.]+", cell)] for cell in rows["output"]]
    assert outputs[0] == pytest.approx(plain, abs=1e-3)
    assert outputs[1] == pytest.approx(sitting.reduced(step, *shares), abs=1e-3)
    assert outputs[0] != outputs[1]
    assert all(cell for cells in rows.values() for cell in cells)


def test_the_key_explains_the_map_side_join_and_no_other():
    for question in drawn("query"):
        for query, _, plan in question.solution[0].rows:
            assert ("MAPJOIN" in query.text) == ("join runs in the mappers" in plan)
