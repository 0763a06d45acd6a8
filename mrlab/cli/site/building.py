"""Has JupyterLite build the site in a folder of its own, which then replaces the older site."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from mrlab.cli.copies import Files
from mrlab.cli.site import downloads, runtime
from mrlab.cli.site.contents import INDEX
from mrlab.cli.site.site_folder import SiteFolder
from mrlab.errors import OutputError
from mrlab.resources import write_whole
from mrlab.views.assets import stored_views_module

_KERNEL = "@jupyterlite/pyodide-kernel-extension"
_SETTINGS = {
    "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": 3},  # seconds
    "@jupyterlab/notebook-extension:tracker": {"kernelShutdown": True},  # when its tab is closed
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false"},
}
# A reload restores the open tabs of its workspace, and starts a Python for each. So every visit
# gets a new workspace, or it would start one for each notebook that the student has ever opened.
_OPEN_THE_INDEX = (
    f"<script>location.replace(`lab/index.html?workspace=v${{Date.now()}}&path={INDEX}`)</script>"
)


def build(folder: Path, files: Files, data: Files, distribution: Path | None) -> list[str]:
    """Build the site, and return what the lecturer should know."""
    site = SiteFolder(folder)
    with tempfile.TemporaryDirectory() as scratch, site.replaced() as output:
        lite = Path(scratch)
        notes = runtime.write(lite / "static" / "pyodide", data, distribution)
        for path, content in files.items():
            write_whole(lite / "files" / path, content)
        _configure(lite, output)
        _run_jupyterlite(lite)
        _finish(output)
    return notes


def _configure(lite: Path, output: Path) -> None:
    kernel = {
        "pyodideUrl": "./static/pyodide/pyodide.mjs",
        "loadPyodideOptions": {"packages": ["mrlab"]},  # so that no cell has to install it
        "disablePyPIFallback": True,
    }
    page = {"appName": "mrlab", "litePluginSettings": {f"{_KERNEL}:kernel": kernel}}
    options = {
        "output_dir": str(output),
        "apps": ["lab"],
        "no_sourcemaps": True,
        "no_unused_shared_packages": True,
        # Whatever else is installed, such as nbgrader's tabs, stays out of the site.
        "ignore_sys_prefix": ["federated_extensions"],
        "federated_extensions": [str(path) for path in _extensions()],
    }
    _write_json(lite / "jupyter_lite_config.json", {"LiteBuildConfig": options})
    _write_json(
        lite / "jupyter-lite.json", {"jupyter-lite-schema-version": 0, "jupyter-config-data": page}
    )
    _write_json(lite / "overrides.json", _SETTINGS)


def _extensions() -> list[Path]:
    """List JupyterLab's extensions. Those for widgets must match the browser's own packages."""
    from jupyter_core.paths import jupyter_path

    found = [
        w for w in downloads.wheels() if w.name.startswith(("anywidget", "jupyterlab_widgets"))
    ]
    for name in _KERNEL, "mrlab-views":
        places = [Path(folder, name) for folder in jupyter_path("labextensions")]
        if not any(place.is_dir() for place in places):
            raise OutputError(f"JupyterLab's extension {name} is missing. Install mrlab again.")
        found.append(next(place for place in places if place.is_dir()))
    return found


def _write_json(path: Path, content: Any) -> None:
    write_whole(path, json.dumps(content).encode())


def _run_jupyterlite(lite: Path) -> None:
    command = [sys.executable, "-P", "-m", "jupyterlite_core", "build"]
    done = subprocess.run(command, cwd=lite, capture_output=True, text=True, errors="replace")
    if done.returncode:
        last_lines = "\n".join(done.stderr.strip().splitlines()[-8:])
        raise OutputError(f"JupyterLite could not build the site.\n{last_lines}")


def _finish(output: Path) -> None:
    """Add the views' code, which a Jupyter server would serve, and make the site open the index."""
    write_whole(output / "mrlab" / "views.js", stored_views_module().encode())
    write_whole(output / ".nojekyll", b"")  # or GitHub Pages leaves out names that start with _
    _make_read_only(output, INDEX)
    page = (output / "index.html").read_text("utf-8")
    write_whole(
        output / "index.html", page.replace("<head>", f"<head>{_OPEN_THE_INDEX}", 1).encode()
    )


def _make_read_only(output: Path, name: str) -> None:
    """Keep a browser from saving its own copy of a file, which would hide every later version."""
    listing = output / "api" / "contents" / Path(name).parent / "all.json"
    folder = json.loads(listing.read_bytes())
    for file in folder["content"]:
        if file["path"] == name:
            file["writable"] = False
    _write_json(listing, folder)
