import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from mrlab.cli import main
from mrlab.cli.lessons import first_lesson, lessons

ROOT = Path(__file__).parents[1]


def code_cells(path):
    return [cell for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]


def test_start_copies_without_outputs_and_never_overwrites(tmp_path):
    folder = tmp_path / "my course [1]"
    assert CliRunner().invoke(main, ["start", str(folder), "--no-lab"]).exit_code == 0
    copy = folder / "notebooks" / first_lesson().name
    assert [cell["source"] for cell in code_cells(copy)] == [
        c["source"] for c in code_cells(first_lesson())
    ]
    assert all(
        cell["outputs"] == [] and cell["execution_count"] is None for cell in code_cells(copy)
    )
    copy.write_text("my notes")
    assert "0 added" in CliRunner().invoke(main, ["start", str(folder), "--no-lab"]).output
    assert copy.read_text() == "my notes"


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


@pytest.mark.parametrize("number", range(1, len(lessons())))
def test_a_lesson_ends_with_a_recap_things_to_try_and_the_next(number):
    cells = json.loads(lessons()[number].read_bytes())["cells"]
    prose = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    assert re.findall(r"^## (.*)", prose, re.MULTILINE)[-2:] == ["Recap", "Try it"]
    for following in lessons()[number + 1 : number + 2]:
        assert prose.endswith(f"({following.name}).")
