"""`mrlab start` updates the copies that a user has never edited, and no others."""

import json
import shutil
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner

from mrlab.cli import copies, main

LESSON = "notebooks/04-means.ipynb"
ASSIGNMENT = "exercises/14-clustering/14-clustering.ipynb"
PROBLEMS = "exercises/14-clustering/problems_14_clustering.py"
NEWEST = {path: content for files in copies.course_files() for path, content in files.items()}


@pytest.fixture
def folder(tmp_path):
    """A folder with one lesson and one assignment, as the first release copied them."""
    stored = Path(__file__).parents[1] / "stored" / "workspace-1"
    return Path(shutil.copytree(stored, tmp_path / "my course [1]"))


def start(folder):
    result = CliRunner().invoke(main, ["start", str(folder), "--no-lab"])
    assert result.exit_code == 0, result.output
    return result.output


def change(path, how):
    notebook = nbformat.read(path, 4)
    how(notebook)
    nbformat.write(notebook, path)
    return path.read_bytes()


def run_and_save(notebook):
    notebook.metadata["language_info"] = {"name": "python", "version": "3.12.1"}
    for cell in notebook.cells:
        cell.metadata.update(editable=True, slideshow={"slide_type": ""})
        cell.metadata.setdefault("tags", [])
        if cell.cell_type == "code":
            cell.update(execution_count=1, outputs=[nbformat.v4.new_output("stream", text="1")])
    notebook.cells.append(nbformat.v4.new_code_cell(""))  # as after running the last cell


def add_a_note(notebook):
    notebook.cells[-1].source += " Mine."


def make_slides(notebook):
    notebook.cells[0].metadata["slideshow"] = {"slide_type": "slide"}


def test_copies_have_no_outputs_or_solutions(tmp_path):
    start(tmp_path)
    cells = json.loads((tmp_path / LESSON).read_bytes())["cells"]
    assert all(not cell.get("outputs") and not cell.get("execution_count") for cell in cells)
    assert b"SOLUTION" not in (tmp_path / ASSIGNMENT).read_bytes()
    assert start(tmp_path) == f"Your lessons and exercises are in {tmp_path}.\n"


def test_copies_that_were_only_run_are_updated(folder):
    change(folder / LESSON, run_and_save)
    (folder / PROBLEMS).write_bytes((folder / PROBLEMS).read_bytes().replace(b"\n", b"\r\n"))
    assert "updated 2 notebooks that you had not edited" in start(folder)
    assert [path for path in NEWEST if (folder / path).read_bytes() != NEWEST[path]] == []


def test_a_copy_that_is_up_to_date_keeps_its_outputs(tmp_path):
    start(tmp_path)
    saved = change(tmp_path / LESSON, run_and_save)
    assert "edited" not in start(tmp_path)
    assert (tmp_path / LESSON).read_bytes() == saved


@pytest.mark.parametrize("edit", [add_a_note, make_slides, lambda notebook: notebook.cells.pop(3)])
def test_an_edited_copy_is_left_alone_and_named_every_time(folder, edit):
    saved = change(folder / LESSON, edit)
    for _ in range(2):
        assert f"left them alone:\n  {LESSON} (has a newer version)\nTo get" in start(folder)
        assert (folder / LESSON).read_bytes() == saved


def test_an_edit_of_the_newest_version_is_not_called_outdated(tmp_path):
    start(tmp_path)
    change(tmp_path / LESSON, add_a_note)
    assert start(tmp_path).endswith(f"left them alone:\n  {LESSON}\n")


def test_an_answer_keeps_the_problems_that_it_was_written_for(folder):
    problems = (folder / PROBLEMS).read_bytes()
    assert problems != NEWEST[PROBLEMS]
    change(folder / ASSIGNMENT, add_a_note)
    start(folder)
    assert (folder / PROBLEMS).read_bytes() == problems
    (folder / ASSIGNMENT).unlink()
    start(folder)
    assert (folder / PROBLEMS).read_bytes() == NEWEST[PROBLEMS]


def test_later_versions_update_the_copies_of_this_one(tmp_path, monkeypatch):
    start(tmp_path)
    later = NEWEST[LESSON].replace(b"Recap", b"Summary")
    monkeypatch.setattr(copies, "course_files", lambda: [{LESSON: later}])
    assert "updated 1 notebook " in start(tmp_path)
    assert (tmp_path / LESSON).read_bytes() == later


@pytest.mark.parametrize("content", [b"my notes", b"", b"[]", b'{"cells": [1]}', b"\xff"])
def test_a_damaged_copy_or_record_loses_nothing(folder, content):
    (folder / LESSON).write_bytes(content)
    (folder / copies.RECORD).write_bytes(content)
    assert LESSON in start(folder)
    assert (folder / LESSON).read_bytes() == content


def test_a_newer_mrlabs_folder_is_refused_untouched(folder):
    (folder / copies.RECORD).write_text('{"version": 2, "copies": {}}')
    before = (folder / LESSON).read_bytes()
    assert "Upgrade mrlab" in CliRunner().invoke(main, ["start", str(folder), "--no-lab"]).output
    assert (folder / LESSON).read_bytes() == before
