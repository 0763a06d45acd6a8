"""A saved page: one HTML file that holds a view, its answers and the code that draws it."""

import html
import json
import os
from pathlib import Path

from mrlab.errors import OutputError
from mrlab.views.assets import script, stylesheet
from mrlab.views.figures.files import new_file
from mrlab.views.spans import Model

# Every release starts and ends its pages like this, which is how `is_saved_page` knows them.
_START = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
"""
_END = """
showSaved(document.querySelector("main"), JSON.parse(document.getElementById("data").textContent));
</script>
</html>
"""
_MIDDLE = """<title>{title}</title>
<style>{style}</style>
<body class="mrlab-page">
<noscript>{still}</noscript>
<main></main>
<script type="application/json" id="data">{data}</script>
<script type="module">{script}"""


def content(title: str, still: str, model: Model, answers: dict[str, Model]) -> bytes:
    """Return the page. `still` is the HTML that a reader without JavaScript sees."""
    data = json.dumps({"model": model, "answers": answers}, separators=(",", ":"))
    middle = _MIDDLE.format(
        title=html.escape(title),
        style=stylesheet(),
        still=still,
        data=data.replace("<", "\\u003c"),  # or a key could end the script element
        script=script(),
    )
    return (_START + middle + _END).encode(errors="backslashreplace")


def new_page(path: str | os.PathLike[str], overwrite: bool) -> Path:
    """Check the name of a page. It may replace a saved page, so that a notebook can run twice."""
    target = Path(path).expanduser()
    if target.suffix.lower() not in (".html", ".htm"):  # so that a slip replaces no notebook
        raise OutputError(f"The name of a saved page must end in .html, but it is {target.name!r}.")
    return new_file(target, (".html", ".htm"), overwrite or is_saved_page(target))


def is_saved_page(path: Path) -> bool:
    """Say whether this file is a page that mrlab saved."""
    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            return file.read(len(_START)) == _START and file.read().endswith(_END)
    except OSError:
        return False
