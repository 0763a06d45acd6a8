"""Run the lessons on the real data and store their outputs: python -m scripts.refresh_notebooks"""

import os
import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from mrlab.cli.lessons import lessons
from mrlab.datasets.fetch import obtain
from mrlab.datasets.registry import data_sets
from mrlab.grading import cells
from mrlab.grading.problem import PRACTICE
from mrlab.resources import course_folder
from mrlab.views.stored import MIME_TYPE
from scripts.working_folder import working_folder


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]
    with working_folder() as folder:
        resources = {"metadata": {"path": str(folder)}}
        NotebookClient(notebook, timeout=60, record_timing=False, resources=resources).execute()
    notebook.metadata["language_info"] = {"name": "python"}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            # A committed lesson is read on GitHub or untrusted, where only a view's picture shows.
            output.get("data", {}).pop(MIME_TYPE, None)
    nbformat.write(notebook, path)  # type: ignore[no-untyped-call]


if __name__ == "__main__":
    for source in course_folder("exercises").glob("[!.]*/*.ipynb"):
        cells.write(cells.refreshed(source, PRACTICE), source)
    folder = obtain([file for entry in data_sets().values() for file in entry.files])
    os.environ.update(MRLAB_DATA=str(folder), PYTHONHASHSEED="0", TQDM_DISABLE="1")
    for lesson in map(Path, sys.argv[1:] or lessons()):
        start = time.monotonic()
        refresh(lesson)
        print(
            f"{lesson.name}: {time.monotonic() - start:.0f} s, {lesson.stat().st_size // 1000} kB"
        )
