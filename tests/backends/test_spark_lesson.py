"""Lesson 25 and its `%%spark` cells. nbval skips those cells, so their results are tested here."""

import inspect
import re
import sys

import nbformat
import pytest
from IPython.core.error import UsageError
from nbclient import NotebookClient

from mrlab.backends.spark import cells
from mrlab.errors import WorkerError
from mrlab.grading import load
from mrlab.magics import Magics
from mrlab.resources import course_folder

LESSON = course_folder("notebooks") / "25-spark.ipynb"
PROBLEMS = course_folder("exercises") / "25-spark" / "problems_25_spark.py"


def shown(cell):
    return "".join(out.get("text") or out["data"]["text/plain"] + "\n" for out in cell.outputs)


def in_spark(notebook):
    return [cell for cell in notebook.cells if cell.source.startswith("%%spark")]


def shuffle_bytes(text):
    return int(re.search(r"wrote ([\d,]+) bytes", text)[1].replace(",", ""))


def assert_what_the_lesson_says(notebook):
    lazy, count, grouped, reduced, combined, means, chain, uncached, cached = map(
        shown, in_spark(notebook)[:9]
    )
    assert lazy == "Spark ran no job.\n"
    assert "[('cat', 1), ('dog', 1), ('end', 1), ('sat', 2), ('the', 3)]" in count
    assert "1 job in 2 stages" in count
    assert "shuffle: 12000\n" in grouped and "shuffle: 24\n" in combined
    assert all("as mrlab: True" in text for text in (grouped, reduced, means))
    assert 0 < shuffle_bytes(reduced) == shuffle_bytes(combined) < shuffle_bytes(grouped) / 10
    assert "[(1, 3), (2, 1), (3, 1)]\nSpark ran 1 job in 3 stages" in chain
    [by_mrlab] = (shown(cell) for cell in notebook.cells if "lines_read = 0" in cell.source)
    assert by_mrlab.count("centre at") == 3 and by_mrlab.endswith("lines read: 1500\n")
    assert uncached.startswith(by_mrlab + "Spark ran 5 jobs in 10 stages")
    assert cached == uncached.replace("lines read: 1500", "lines read: 300")


def test_the_stored_outputs_are_sparks():
    notebook = nbformat.read(LESSON, 4)
    assert_what_the_lesson_says(notebook)
    assert all("nbval-ignore-output" in cell.metadata.tags for cell in in_spark(notebook))


def program_of(name):
    """Make a cell that says whether a statement's Spark program agrees with its specification."""
    problem = load(PROBLEMS)[name]
    [file], [rows] = problem.files, problem.tables(30).values()
    program = re.search(r"```python\n(.*?)```", problem.statement(), re.DOTALL)[1]
    expected = dict(problem.specification(rows, **problem.values))
    assert expected
    return (
        "from types import SimpleNamespace\n"
        f"rows = [SimpleNamespace(**row) for row in {[row._asdict() for row in rows]}]\n"
        f"{file} = sc.parallelize(rows, 2)\n{inspect.cleandoc(program)}\n"
        f"dict(result.collect()) == {expected}"
    )


@pytest.mark.slow
def test_the_lesson_on_real_spark(monkeypatch):
    pytest.importorskip("pyspark")
    monkeypatch.delenv("MRLAB_SKIP_SPARK")
    further = [
        "word_counts.count()",
        "sc.getConf().get('spark.driver.bindAddress'), sc.uiWebUrl",
        program_of("fare_gap"),
        program_of("good_customers"),
        "x = 1\nx / 0",
    ]
    notebook = nbformat.read(LESSON, 4)
    notebook.cells += [nbformat.v4.new_code_cell(f"%%spark\n{code}") for code in further]
    notebook.cells[-1].metadata.tags = ["raises-exception"]
    NotebookClient(notebook, timeout=180).execute()

    assert_what_the_lesson_says(notebook)
    again, address, fare_gap, good_customers = map(shown, notebook.cells[-5:-1])
    assert again.startswith("5\nSpark ran 1 job in 1 stage, and wrote 0 bytes")
    assert address.startswith("('127.0.0.1', None)")
    assert fare_gap.startswith("True\nSpark ran 1 job in 2 stages")
    assert good_customers.startswith("True\nSpark ran 1 job in 3 stages")
    [error] = notebook.cells[-1].outputs
    assert error.ename == "ZeroDivisionError"
    assert "----> 3 x / 0" in re.sub(r"\x1b\[[\d;]*m", "", "\n".join(error.traceback))


def skipped(capsys):
    Magics(shell=None).spark("", "1 / 0")
    return capsys.readouterr().out


def test_a_cell_is_skipped_on_request(capsys, monkeypatch):
    monkeypatch.setenv("MRLAB_SKIP_SPARK", "1")
    assert skipped(capsys) == "This cell was skipped, because MRLAB_SKIP_SPARK is set.\n"


def test_a_cell_is_skipped_without_pyspark(capsys, monkeypatch):
    monkeypatch.delenv("MRLAB_SKIP_SPARK")
    monkeypatch.setitem(sys.modules, "pyspark", None)
    assert skipped(capsys) == "This cell was skipped, because PySpark is not installed.\n"


def test_a_cell_is_skipped_if_spark_does_not_start(capsys, monkeypatch):
    def refuse(backend):
        raise WorkerError("Spark did not start.")

    monkeypatch.delenv("MRLAB_SKIP_SPARK")
    monkeypatch.setattr(cells.importlib.util, "find_spec", lambda name: name)
    monkeypatch.setattr(cells, "context_for", refuse)
    assert "Java 17" in skipped(capsys)


def test_code_on_the_first_line_is_refused():
    with pytest.raises(UsageError, match="below it"):
        Magics(shell=None).spark("x = 1", "x")
