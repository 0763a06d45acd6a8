"""Runs a lesson and collects what the browser needs to draw each view that the lesson displays."""

import json
import re

import nbformat
from nbclient import NotebookClient

from mrlab.views.view import View

_FIRST_CELL = """
import runpy
runpy.run_path({script!r})["record_views"]({target!r})
"""


def stored(view):
    """Return a view's model, its static picture, and the models of the jobs of its first round."""
    jobs = [r for r in view.offline_requests() if re.fullmatch(r"job:(0,)?\d+", r)]
    answers = {request: view.reply(request) for request in jobs}
    picture = view.redacted().sketch().html()
    return {"model": view.model(), "answers": answers, "picture": picture}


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
    first = _FIRST_CELL.format(script=__file__, target=str(target))
    notebook.cells.insert(0, nbformat.v4.new_code_cell(first))
    resources = {"metadata": {"path": str(lesson.parent)}}
    NotebookClient(notebook, timeout=120, resources=resources).execute()
    return [json.loads(line) for line in target.read_text(encoding="utf-8").splitlines()]
