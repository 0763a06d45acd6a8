"""A real JupyterLab on loopback, in Chromium: for the browser tests and the README's pictures."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from playwright.sync_api import Browser, ConsoleMessage, Locator, Page, sync_playwright

_EXTENSION = Path(__file__).parents[1] / "jupyter"
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# Nothing that would have the lab look outside this machine.
_OFFLINE = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},  # so every output is in the page
}
# The extra `site` installs JupyterLite's kernel, which an ordinary lab fails to load, and skips.
_FROM_JUPYTERLITE = "Shared module @jupyterlite/services doesn't exist"
_KERNEL_IS_IDLE = """() => {
  const kernel = window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel;
  return kernel?.status === "idle" && kernel.connectionStatus === "connected";
}"""
_CELLS_HAVE_RUN = """() => [...jupyterapp.shell.currentWidget.model.cells].every(
  (cell) => cell.type !== "code" || !cell.sharedModel.source || cell.executionCount
)"""


def chromium() -> str | None:
    names = os.environ.get("MRLAB_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def open_browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium(), args=_QUIET)


@dataclass
class Tab:
    """A page, with the errors that its console has shown."""

    page: Page
    errors: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", self._logged)

    def _logged(self, message: ConsoleMessage) -> None:
        if message.type == "error" and _FROM_JUPYTERLITE not in message.text:
            self.errors.append(f"{message.text} ({message.location['url'][:100]})")

    def command(self, name: str, **arguments: object) -> None:
        self.page.evaluate(
            "async ([n, a]) => { await jupyterapp.commands.execute(n, a); }", [name, arguments]
        )

    def run_all(self) -> None:
        self.page.wait_for_function(_KERNEL_IS_IDLE, timeout=90_000)
        self.command("notebook:run-all-cells")

    def save(self) -> None:
        """Save the notebook, once its cells have run."""
        self.page.wait_for_function(_CELLS_HAVE_RUN, timeout=90_000)
        self.command("docmanager:save")

    def set_theme(self, theme: str) -> None:
        self.command("apputils:change-theme", theme=f"JupyterLab {theme.title()}")
        light = json.dumps(theme == "light")
        self.page.wait_for_selector(f'body[data-jp-theme-light="{light}"]', state="attached")
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def output(self, cell: int) -> Locator:
        return self.page.locator(".jp-CodeCell").nth(cell).locator(".jp-OutputArea")


@dataclass
class Lab:
    folder: Path
    browser: Browser
    address: str
    token: str

    def open(self, path: str = "", application: str = "lab") -> Tab:
        """Open a page at 1280 by 720 on this notebook, or else where `mrlab start` leads."""
        page = self.browser.new_page(
            viewport={"width": 1280, "height": 720}, reduced_motion="reduce"
        )
        where = f"lab/workspaces/{secrets.token_hex(4)}/tree/{path}" if path else ""
        if application == "notebook":
            where = f"notebooks/{path}"
        tab = Tab(page)
        page.goto(f"{self.address}/{where}?token={self.token}")
        page.wait_for_selector(".jp-Notebook .jp-Cell", timeout=90_000)
        return tab

    def notebook(self, name: str, cells: list[str]) -> Tab:
        """Write a notebook of these code cells, open it and run it."""
        v4 = nbformat.v4
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        content = v4.new_notebook(cells=list(map(v4.new_code_cell, cells)), metadata=kernel)  # type: ignore[no-untyped-call]
        nbformat.write(content, self.folder / f"{name}.ipynb")  # type: ignore[no-untyped-call]
        tab = self.open(f"{name}.ipynb")
        tab.run_all()
        return tab


@contextmanager
def start_lab(scratch: Path, browser: Browser) -> Iterator[Lab]:
    """Start the lab as a student does, with `mrlab start`, but with settings of its own."""
    folder = scratch / "course"
    folder.mkdir(exist_ok=True)
    with serve(["mrlab", "start", str(folder)], folder, scratch, browser) as lab:
        yield lab


@contextmanager
def serve(words: list[str], folder: Path, scratch: Path, browser: Browser) -> Iterator[Lab]:
    """In `folder`, run a Python module that starts a lab. Its settings go to `scratch`."""
    for name, values in _SETTINGS.items():
        settings = scratch / "config/lab/user-settings/@jupyterlab" / f"{name}.jupyterlab-settings"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(json.dumps(values))
    homes = {"JUPYTER_CONFIG_DIR": "config", "JUPYTER_DATA_DIR": "data", "IPYTHONDIR": "ipython"}
    environment = os.environ | {name: str(scratch / folder) for name, folder in homes.items()}
    # The extension comes from this checkout, whatever is installed.
    environment["JUPYTER_PATH"] = str(_EXTENSION / "share")
    environment["JUPYTER_CONFIG_PATH"] = str(_EXTENSION / "etc")
    port, token = free_port(), secrets.token_hex(16)
    command = [sys.executable, "-m", *words, "--no-browser"]
    command += ["--ip=127.0.0.1", f"--port={port}", f"--IdentityProvider.token={token}"]
    command += ["--LabApp.expose_app_in_browser=True", *_OFFLINE]
    command += ["--JupyterNotebookApp.expose_app_in_browser=True"]
    with (scratch / "lab.log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    lab = Lab(folder, browser, f"http://127.0.0.1:{port}", token)
    try:
        _wait_for(port, server, scratch / "lab.log")
        yield lab
    finally:
        if server.poll() is None:
            browser.new_context().request.post(f"{lab.address}/api/shutdown?token={token}")
            server.wait(60)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _wait_for(port: int, server: "subprocess.Popen[bytes]", log: Path) -> None:
    for _ in range(600):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        if server.poll() is not None:
            break
        time.sleep(0.1)
    raise RuntimeError(f"JupyterLab did not start:\n{log.read_text()}")
