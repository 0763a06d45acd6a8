"""Chooses the files that a student finds on the site."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import quote

from mrlab.cli.copies import Files, course_files
from mrlab.datasets.fetch import obtain
from mrlab.datasets.registry import data_sets
from mrlab.errors import CourseError
from mrlab.grading.teach.folder import Course, read_record
from mrlab.grading.teach.release_folder import ReleaseFolder

INDEX = "notebooks/00-index.ipynb"

_KERNEL = {"name": "python", "display_name": "Python (Pyodide)", "language": "python"}
_NO_HASH_SEEDS = """**In a browser, the checker cannot start other processes.** It therefore \
misses this lesson's mistake with Python's `hash`, which an installed mrlab finds."""
_LESSONS_THAT_DIFFER = {
    "notebooks/05-partitioners.ipynb": _NO_HASH_SEEDS,
    "notebooks/24-similar-items.ipynb": _NO_HASH_SEEDS,
    "notebooks/17-scaling.ipynb": "**Most cells of this lesson start other processes, which a "
    "browser cannot do.** You can read it here, but to run it you need mrlab installed.",
}
_INSTALLED_COPIES = "## Your copies"  # the index's section about `mrlab start`
_IN_THE_BROWSER = """## Your work lives in this browser

Python runs inside this page, so there is nothing to install. The first cell takes a little while.

Your work is saved every few seconds, **but only in this browser, on this device**. It is still \
here after you close the page. It is lost if you clear the browser's data or use a private window, \
and Safari deletes it after a week without a visit. To keep a notebook safe, or to hand it in, \
choose File, Download.

To get a fresh copy of a notebook, delete yours in the list of files at the left. If a cell never \
ends, choose Kernel, Restart Kernel."""


def site_files(course: Path | None, with_data: bool) -> tuple[Files, list[str]]:
    """Return the files by their paths on the site, and what the lecturer should know of them."""
    files = {path: content for unit in course_files() for path, content in unit.items()}
    assignments, notes = _released(Course.open(course)) if course else ({}, [])
    files |= assignments
    for path in files:
        if path.endswith(".ipynb"):
            files[path] = _for_the_browser(path, files[path], assignments)
    if with_data:
        files["data-credits.txt"] = _credits().encode()
    else:
        notes.append("The lessons will run on stand-ins. To include the real data, add --data.")
    return files, notes


def _released(course: Course) -> tuple[Files, list[str]]:
    """Take only what `mrlab course release` wrote, so that no stray solution is published."""
    files: Files = {}
    notes = []
    for name in course.assignments():
        written = (read_record(course.root / ".released" / f"{name}.json") or {}).get("files", {})
        folder = ReleaseFolder(course.root, name, written)
        shared = [Path(path) for path in written if path.startswith("release/")]
        if written and not shared:
            notes.append(f"{name} is left out, because each student has a copy of their own.")
        elif not any((course.root / path).exists() for path in shared):
            notes.append(f"{name} is left out, because it is not released.")
        else:
            files |= {_on_site(path): _as_released(folder, path) for path in shared}
            notes += _added_by_hand(course, name, shared)
    if not files:
        raise CourseError(
            f"{course.root} has no released assignment that all students share. Run `mrlab course "
            "release` first."
        )
    return files, notes


def _on_site(path: Path) -> str:
    return Path("assignments", *path.parts[1:]).as_posix()


def _as_released(folder: ReleaseFolder, path: Path) -> bytes:
    content = folder.intact(path)
    if content is None:
        raise CourseError(
            f"{path} has been changed or deleted since it was released, so it might hold an "
            "answer. Run `mrlab course release` again."
        )
    return content


def _added_by_hand(course: Course, name: str, released: list[Path]) -> list[str]:
    found = (course.root / "release" / name).glob("[!._]*")
    added = [path.relative_to(course.root) for path in sorted(found) if path.is_file()]
    return [
        f"{path} is left out, because you added it by hand. To publish it, put it in source/{name} "
        "and release again."
        for path in added
        if path not in released
    ]


def _for_the_browser(path: str, content: bytes, assignments: Files) -> bytes:
    notebook = json.loads(content)
    notebook["metadata"]["kernelspec"] = _KERNEL
    if path in _LESSONS_THAT_DIFFER:
        notebook["cells"].insert(1, _markdown("in-the-browser", _LESSONS_THAT_DIFFER[path]))
    if path == INDEX:
        cells = notebook["cells"]
        cells[:] = [c for c in cells if not "".join(c["source"]).startswith(_INSTALLED_COPIES)]
        cells.insert(2, _markdown("in-the-browser", _IN_THE_BROWSER))
        if assignments:
            cells.insert(3, _markdown("assignments", _list_of(assignments)))
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode() + b"\n"


def _list_of(assignments: Files) -> str:
    lines = [
        "## Your course's assignments\n\nThese are the ones to hand in. The exercises that the "
        "lessons link to have other numbers, and are only for practice.\n"
    ]
    for path in assignments:
        if path.endswith(".ipynb"):
            name = "".join(c if c.isalnum() else f"&#{ord(c)};" for c in Path(path).stem)
            lines.append(f"- [{name}](../{quote(path)})")
    return "\n".join(lines)


def _markdown(id: str, text: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "id": id, "metadata": {}, "source": text}


def _credits() -> str:
    return "\n".join(
        f"{entry.name}: {entry.title}\nCredit: {entry.credit}\nTerms: {entry.terms}\n"
        for entry in data_sets().values()
    )


def real_data() -> Files:
    wanted = [file for entry in data_sets().values() for file in entry.files]
    folder = obtain(wanted)
    return {file.path: (folder / file.path).read_bytes() for file in wanted}
