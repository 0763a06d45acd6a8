"""The Hive and Pig lessons keep their tables beside the notebook, and can be run again."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import mrlab as mr

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
HIVE, PIG = "20-hive.ipynb", "21-pig.ipynb"


def run_lesson(name, folder, data, until=None):
    """Return each cell's text. With `until`, kill the kernel after the cell with those words."""
    notebook = nbformat.read(ROOT / "notebooks" / name, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    if until:
        last = next(number for number, cell in enumerate(cells) if until in cell.source)
        cells = cells[: last + 1]
    notebook.cells = cells
    client = NotebookClient(
        notebook,
        resources={"metadata": {"path": str(folder)}},
        shutdown_kernel="immediate",
        coalesce_streams=True,
    )
    client.execute(env=os.environ | {"MRLAB_DATA": str(data)})
    return [[text_of(output) for output in cell.outputs] for cell in cells]


def text_of(output):
    return output.text if output.output_type == "stream" else output.data["text/plain"]


def run_both_at_once(folder, data):
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda name: run_lesson(name, folder, data), [HIVE, PIG]))


def test_a_second_run_shows_the_same_and_keeps_a_students_own_table(tmp_path):
    no_data = tmp_path / "no data"
    no_data.mkdir()
    first = run_both_at_once(tmp_path, no_data)

    hive = mr.hive.Warehouse(tmp_path / "hive-lesson/warehouse")
    assert hive.execute("SELECT count(*) FROM birds").rows == [(5,)]
    hive.execute("CREATE DATABASE mine; CREATE TABLE mine.names AS SELECT name FROM birds")
    other = mr.hive.Warehouse(tmp_path / "pig-lesson/warehouse")
    assert other.execute("SHOW TABLES").rows == [("counts",)]
    assert list((tmp_path / "pig-lesson/top").glob("part-*"))

    assert [run_lesson(name, tmp_path, no_data) for name in (HIVE, PIG)] == first
    assert hive.execute("SELECT count(*) FROM mine.names").rows == [(5,)]


def test_stand_ins_and_a_half_run_leave_no_trace_in_a_run_on_real_data(tmp_path, real_data):
    used, fresh, no_data = (tmp_path / name for name in ("used", "fresh", "no data"))
    for folder in used, fresh, no_data:
        folder.mkdir()
    assert "STAND-IN" in str(run_both_at_once(used, no_data))
    run_lesson(HIVE, used, no_data, until="CREATE EXTERNAL TABLE")
    run_lesson(PIG, used, no_data, until="COGROUP")

    again = [run_lesson(name, used, real_data) for name in (PIG, HIVE)]
    assert again[::-1] == run_both_at_once(fresh, real_data)
    assert all("Simon_Pegg" in str(shown) and "STAND-IN" not in str(shown) for shown in again)


def test_nbval_and_the_refresh_script_leave_nothing_beside_a_lesson(tmp_path):
    lesson = tmp_path / "lesson.ipynb"
    cell = nbformat.v4.new_code_cell("open('left.txt', 'w').close()")
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), lesson)
    refresh = "import sys, pathlib, scripts.refresh_notebooks as r; "
    refresh += "r.refresh(pathlib.Path(sys.argv[1]))"
    nbval = ["-m", "pytest", "-c", "pyproject.toml", "-p", "conftest", "-p", "no:cacheprovider"]
    for words in ["-c", refresh], nbval:
        subprocess.run([sys.executable, *words, lesson], cwd=ROOT, check=True)
        assert list(tmp_path.iterdir()) == [lesson]
    assert not (ROOT / "left.txt").exists()
