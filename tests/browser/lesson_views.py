"""Runs a lesson and collects what the browser needs to draw each view that the lesson displays."""

import json
import re
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from mrlab.views.figures.svg import as_svg
from mrlab.views.view import View
from tests.views.drawn import faults_of

_FIRST_CELL = """
import runpy, sys
sys.path.append({root!r})
runpy.run_path({script!r})["record_views"]({target!r})
"""


def stored(view):
    """Return a view's model, those of its first round's jobs, and its figure with any faults."""
    jobs = [r for r in view.offline_requests() if re.fullmatch(r"job:(0,)?\d+", r)]
    answers = {request: view.reply(request) for request in jobs}
    figure = view.redacted().figure()
    drawn = {"svg": as_svg(figure), "faults": faults_of(figure)}
    return {"model": view.model(), "answers": answers, "figure": drawn}


def record_views(target):
    """Make each view that is displayed add a line to a file. This runs in the lesson's kernel."""

    def record(view, **options):
        with open(target, "a", encoding="utf-8") as file:
            print(json.dumps(stored(view)), file=file)
        return {"text/html": ""}

    View._repr_mimebundle_ = record


def views_of(lesson, scratch):
    target = scratch / f"{lesson.stem}.jsonl"
    target.touch()
    notebook = nbformat.read(lesson, as_version=4)
    root = str(Path(__file__).parents[2])
    first = _FIRST_CELL.format(root=root, script=__file__, target=str(target))
    notebook.cells.insert(0, nbformat.v4.new_code_cell(first))
    resources = {"metadata": {"path": str(lesson.parent)}}
    NotebookClient(notebook, timeout=120, resources=resources).execute()
    return [json.loads(line) for line in target.read_text(encoding="utf-8").splitlines()]
