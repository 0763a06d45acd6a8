"""A built site on loopback, in a Chromium that can reach no other host.

`python -m scripts.site DIR [PATTERN...]` runs the lessons of a site that was built with --data. It
lists the cells that fail, and those whose text differs from the stored lesson's.
"""

import json
import re
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import quote

from playwright.sync_api import BrowserContext, Page, sync_playwright

from mrlab.resources import course_folder, write_whole
from scripts.lab import Tab, chromium

_ONLY_LOOPBACK = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
]
_OPENED = """(name) => {
  const panel = window.jupyterapp?.shell.currentWidget;
  const kernel = panel?.sessionContext?.session?.kernel;
  return panel?.context?.path.endsWith(name) && kernel?.status === "idle";
}"""
# Unlike Run All, this goes on after a cell that fails.
_RUN_CELL = """async (number) => {
  const notebook = jupyterapp.shell.currentWidget.content;
  notebook.activeCellIndex = number;
  await jupyterapp.commands.execute("notebook:run-cell");
  return notebook.widgets[number].model.toJSON().outputs;
}"""
# What the checker says of hash seeds differs in a browser, which cannot try them.
_HASH_SEEDS = re.compile(r"^(Other hash seeds were not tried|Tried: ).*", re.MULTILINE)
_CELLS = "() => jupyterapp.shell.currentWidget.model.toJSON().cells"


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments: Any) -> None:
        """Log nothing."""


@contextmanager
def served(folder: Path) -> Iterator[str]:
    """Serve a folder as plain files, and yield its address."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=str(folder)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


def offline_context(browser_type: Any) -> BrowserContext:
    browser = browser_type.launch(executable_path=chromium(), args=_ONLY_LOOPBACK)
    context: BrowserContext = browser.new_context(
        viewport={"width": 1280, "height": 900}, reduced_motion="reduce"
    )
    context.set_default_timeout(60_000)
    return context


def expose_application(site: Path) -> None:
    """Let a script drive JupyterLab, which a site does not allow by itself."""
    settings = json.loads((site / "jupyter-lite.json").read_bytes())
    settings["jupyter-config-data"]["exposeAppInBrowser"] = True
    write_whole(site / "jupyter-lite.json", json.dumps(settings).encode())


def open_notebook(context: BrowserContext, address: str, path: str) -> Tab:
    tab = Tab(context.new_page())
    tab.page.goto(f"{address}/lab/index.html?workspace=v{time.time_ns()}&path={quote(path)}")
    wait_until_open(tab.page, path)
    return tab


def wait_until_open(page: Page, path: str) -> None:
    page.wait_for_function(_OPENED, arg=path)


def cells_of(page: Page) -> list[dict[str, Any]]:
    return list(page.evaluate(_CELLS))


def run_cell(page: Page, number: int) -> list[dict[str, Any]]:
    return list(page.evaluate(_RUN_CELL, number))


def run_cells(page: Page) -> list[str]:
    """Run the open notebook, and describe each error. Code cells are counted from 1."""
    numbers = [n for n, cell in enumerate(cells_of(page)) if cell["cell_type"] == "code"]
    errors = []
    for count, number in enumerate(numbers, 1):
        for output in run_cell(page, number):
            if output["output_type"] == "error":
                errors.append(f"cell {count}: {output['ename']}: {output['evalue'][:200]}")
    return errors


def differences(page: Page, lesson: Path) -> list[str]:
    """List the cells whose text differs from the output that the lesson has stored."""
    both = cells_of(page), json.loads(lesson.read_bytes())["cells"]
    ours, stored = ([text_of(c) for c in cells if c["cell_type"] == "code"] for cells in both)
    return [
        f"cell {count} differs: {here[:150]!r}"
        for count, (here, there) in enumerate(zip(ours, stored, strict=True), 1)
        if here != there and not here.startswith("error")
    ]


def text_of(cell: dict[str, Any]) -> str:
    if any(output["output_type"] == "error" for output in cell["outputs"]):
        return "error"
    texts = (o.get("text") or o.get("data", {}).get("text/plain", "") for o in cell["outputs"])
    return " ".join(_HASH_SEEDS.sub("", "".join(map("".join, texts))).split())


def main(site: Path, patterns: list[str]) -> None:
    expose_application(site)
    lessons = [p for each in patterns for p in sorted(course_folder("notebooks").glob(each))]
    with served(site) as address, sync_playwright() as playwright:
        context = offline_context(playwright.chromium)
        for lesson in lessons:
            start = time.monotonic()
            page = open_notebook(context, address, f"notebooks/{lesson.name}").page
            ready = time.monotonic()
            faults = run_cells(page) + differences(page, lesson)
            times = f"ready after {ready - start:.0f} s, ran in {time.monotonic() - ready:.0f} s"
            print(f"{lesson.name}: {times}", *faults, sep="\n  ", flush=True)
            page.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["*.ipynb"])
