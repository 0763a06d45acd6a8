"""The commands of docs/install.md, in clean environments outside the checkout. Then the course.

Only these tests use the package index. They are to pass on Windows and macOS too.
"""

import json
import os
import shutil
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress

import pytest

from mrlab.cli.lessons import lessons
from scripts.lab import free_port
from tests.manual import ROOT, commands_of

pytestmark = pytest.mark.slow

START, FROM_GIT, COLLECT_WHEELS, FROM_WHEELS = commands_of(ROOT / "docs/install.md")

RUN_NOTEBOOKS = """
import sys, pathlib, nbclient, nbformat, mrlab
assert "site-packages" in mrlab.__file__, mrlab.__file__
for path in map(pathlib.Path, sys.argv[1:]):
    notebook = nbformat.read(path, as_version=4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": path.parent}}).execute()
    nbformat.write(notebook, path)
"""


class Machine:
    """A new virtual environment, and a student's folder beside it."""

    def __init__(self, home):
        subprocess.run([sys.executable, "-m", "venv", home / "env"], check=True)
        self.home, self.tools = home, home / "env" / ("Scripts" if os.name == "nt" else "bin")
        self.variables = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("PYTHON", "JUPYTER", "MRLAB_DATA"))
        }
        self.variables["PATH"] = os.pathsep.join([str(self.tools), os.environ["PATH"]])

    def start(self, program, *arguments, cwd=None, **variables):
        return subprocess.Popen(
            [shutil.which(program, path=self.tools), *map(str, arguments)],
            cwd=cwd or self.home,
            env=self.variables | variables,
        )

    def run(self, *words, **options):
        assert self.start(*words, **options).wait() == 0

    def outputs_of(self, pattern, **variables):
        paths = sorted((self.home / "my-course").glob(pattern))
        self.run("python", "-c", RUN_NOTEBOOKS, *paths, **variables)
        notebooks = (json.loads(path.read_bytes()) for path in paths)
        return [json.dumps([cell.get("outputs") for cell in n["cells"]]) for n in notebooks]


@pytest.fixture(scope="module")
def offline(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("lab ü"))
    machine.run(*COLLECT_WHEELS[:-1], machine.home / COLLECT_WHEELS[-1], cwd=ROOT)
    machine.run(*FROM_WHEELS, PIP_CONFIG_FILE=os.devnull, PIP_FIND_LINKS="")
    machine.run(*START)
    return machine


def test_every_lesson_runs_without_the_data(offline):
    outputs = offline.outputs_of("notebooks/*.ipynb")
    for lesson, shown in zip(lessons(), outputs, strict=True):
        assert ("STAND-IN" in shown) == ('offline=\\"stand-in' in lesson.read_text("utf-8")), lesson
        assert '"stderr"' not in shown, lesson


def test_a_lesson_gives_the_published_figure_with_the_data(offline, real_data):
    [outputs] = offline.outputs_of("notebooks/01-*", MRLAB_DATA=str(real_data))
    assert "(2286, 2287)" in outputs and "STAND-IN" not in outputs


def test_every_assignment_runs_and_holds_no_solution(offline):
    outputs = offline.outputs_of("exercises/*/*.ipynb")
    assert len(outputs) == len(list(ROOT.glob("exercises/*/*.ipynb")))
    assert all("Not attempted" in each for each in outputs)


def test_start_opens_jupyterlab_with_the_widgets(offline):
    port = free_port()
    lab = offline.start(*START[:-1], "--no-browser", f"--port={port}", JUPYTER_TOKEN="secret")
    opener, page = urllib.request.build_opener(urllib.request.ProxyHandler({})), ""
    try:
        deadline = time.monotonic() + 90
        while not page and lab.poll() is None and time.monotonic() < deadline:
            time.sleep(0.5)
            with suppress(OSError):
                page = opener.open(f"http://localhost:{port}/lab?token=secret").read().decode()
        assert "anywidget" in page and "jupyterlab-manager" in page
        assert "mrlab-views" in page
        assert b"showStored" in opener.open(f"http://localhost:{port}/mrlab/views.js").read()
        opener.open(f"http://localhost:{port}/api/shutdown?token=secret", data=b"")
        assert lab.wait(60) == 0
    finally:
        lab.kill()


def test_from_a_git_url(tmp_path):
    machine = Machine(tmp_path)
    machine.run(*(w.replace("file:///path/to/mrlab", ROOT.as_uri()) for w in FROM_GIT))
    machine.run(*START)
    assert len(machine.outputs_of("*/**/01-*.ipynb")) == 2  # a lesson and an assignment
