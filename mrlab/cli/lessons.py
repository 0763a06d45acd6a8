"""A student's own copy of the lessons and exercises, and JupyterLab on it."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from mrlab.datasets.fetch import shared_folder
from mrlab.errors import OutputError
from mrlab.grading.cells import for_students
from mrlab.resources import course_folder, write_whole


def lessons() -> list[Path]:
    return sorted(course_folder("notebooks").glob("*.ipynb"))


def first_lesson() -> Path:
    return next(lesson for lesson in lessons() if lesson.name.startswith("01"))


def copy_missing(name: str, pattern: str, folder: Path) -> list[Path]:
    """Add the course's files that `folder/name` lacks. A file that is there is never touched."""
    added = []
    try:
        for file in sorted(course_folder(name).glob(pattern)):
            target = folder / name / file.relative_to(course_folder(name))
            if not os.path.lexists(target):
                write_whole(target, _blank(file) if file.suffix == ".ipynb" else file.read_bytes())
                added.append(target)
    except OSError as error:
        raise OutputError(f"Cannot copy the {name} to {folder}: {error}") from None
    return added


def _blank(path: Path) -> bytes:
    """Return a notebook without its outputs, solutions and hidden tests."""
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            source = for_students("".join(cell["source"])).splitlines(keepends=True)
            cell.update(source=source, outputs=[], execution_count=None)
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode() + b"\n"


def open_lab(folder: Path, options: Sequence[str] = ()) -> int:
    """Run JupyterLab in `folder`, on the first lesson, until it is shut down."""
    first = quote(f"/lab/tree/notebooks/{first_lesson().name}")
    command = [sys.executable, "-P", "-m", "jupyterlab", f"--LabApp.default_url={first}", *options]
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in a container
        command.append("--allow-root")
    # If nbgrader is installed, its instructors' tabs would crowd a student's lab.
    settings = Path(__file__).with_name("lab_settings")
    environment = dict(os.environ)
    for name, path in ("PATH", Path(sys.executable).parent), ("JUPYTER_CONFIG_PATH", settings):
        environment[name] = os.pathsep.join(filter(None, [str(path), os.getenv(name)]))
    if shared := shared_folder():
        environment["MRLAB_DATA"] = str(shared)  # a kernel starts in its notebook's folder
    lab = subprocess.Popen(command, cwd=folder, env=environment)
    while True:
        try:
            return lab.wait()
        except KeyboardInterrupt:  # the lab gets it too, and asks whether to shut down
            continue
