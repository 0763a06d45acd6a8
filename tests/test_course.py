import json
import re

import pytest

from mrlab.cli.lessons import lessons

INDEX = lessons()[0]
SOURCES = (
    r"Iacono|Heafield|PyMR|handout|\bslides?\b|wiki page|Carnegie|Developer Training|published"
)


def code_cells(path):
    return [cell for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]


@pytest.mark.parametrize("lesson", lessons(), ids=lambda path: path.name)
def test_lessons_are_stored_executed(lesson):
    """nbval compares nothing in a cell that has no execution count."""
    cells = code_cells(lesson)
    assert [cell["execution_count"] for cell in cells] == list(range(1, len(cells) + 1))
    assert "STAND-IN" not in lesson.read_text(encoding="utf-8")
    assert lesson.stat().st_size < 1_000_000


def test_the_index_lists_every_lesson_and_no_link_is_broken():
    names = {lesson.name for lesson in lessons()}
    links = [set(re.findall(r"\]\((\d\d-[^)]+)\)", p.read_text("utf-8"))) for p in lessons()]
    assert links[0] == names - {"00-index.ipynb"}
    assert set().union(*links) == names


def before_and_from_the_published_section(lesson):
    cells = json.loads(lesson.read_bytes())["cells"]
    text = "\n".join("".join(cell["source"]) for cell in cells)
    return text.partition("## The published")[::2]


@pytest.mark.parametrize("number", range(1, len(lessons())))
def test_a_lesson_ends_with_a_recap_things_to_try_its_sources_and_the_next(number):
    cells = json.loads(lessons()[number].read_bytes())["cells"]
    prose = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    headings = re.findall(r"^## (.*)", prose, re.MULTILINE)
    if headings[-1].startswith("The published"):
        headings.pop()
    assert headings[-2:] == ["Recap", "Try it"]
    assert not any(heading.startswith("The published") for heading in headings)
    for following in lessons()[number + 1 : number + 2]:
        assert prose.endswith(f"({following.name}).")


@pytest.mark.parametrize("lesson", lessons()[1:], ids=lambda path: path.name)
def test_a_lesson_names_no_source_until_its_closing_section(lesson):
    teaching, _ = before_and_from_the_published_section(lesson)
    assert re.findall(SOURCES, teaching, re.IGNORECASE) == []


def test_every_source_keeps_its_credit():
    closing = " ".join(before_and_from_the_published_section(lesson)[1] for lesson in lessons())
    names = ["Iacono", "Developer Training", "Carnegie Mellon", "PyMR", "Heafield"]
    assert [name for name in names if name not in closing] == []


@pytest.mark.parametrize("lesson", lessons(), ids=lambda path: path.name)
def test_no_lesson_transposes_with_zip(lesson):
    assert not any("zip(*" in "".join(cell["source"]) for cell in code_cells(lesson))


def test_the_six_week_plan_sets_every_lesson_and_only_assignments_that_exist():
    index = "".join("".join(cell["source"]) for cell in json.loads(INDEX.read_bytes())["cells"])
    plan = index.partition("## A six-week plan")[2].partition("\n## ")[0]
    weeks = plan.split("### Week ")[1:]
    assert len(weeks) == 6
    assert set(re.findall(r"\]\((\d\d-[^)]+)\)", plan)) == {each.name for each in lessons()[1:]}
    for week in weeks:
        assignments = re.findall(r"\]\((\.\./exercises/[^)]+)\)", week)
        assert assignments and all((INDEX.parent / path).exists() for path in assignments)
        assert "**Lab" in week
