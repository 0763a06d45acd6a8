"""The browser's files. A widget gets one script, so the ES modules are joined here."""

import json
import re
from functools import cache
from pathlib import Path

from mrlab.views.palette import COLOURS

_HERE = Path(__file__).parent
_EXPORT = re.compile(r"^export (?!default)", re.MULTILINE)
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w.]+)";\n', re.MULTILINE)


@cache
def script() -> str:
    """Join the modules, each after its imports. They share one scope, so names must differ."""
    sources: dict[str, str] = {}

    def add(name: str) -> None:
        source = (_HERE / "js" / name).read_text(encoding="utf-8")
        for needed in _IMPORT.findall(source):
            if needed not in sources:
                add(needed)
        sources[name] = _EXPORT.sub("", _IMPORT.sub("", source))

    add("main.js")
    return "\n".join(sources.values())


@cache
def stylesheet() -> str:
    sheets = [path.read_text(encoding="utf-8") for path in sorted((_HERE / "css").glob("*.css"))]
    keys = [
        f".mrlab .c{n} {{ --key: {fill}; --on-key: {ink}; }}"
        for n, (fill, ink) in enumerate(COLOURS)
    ]
    return "\n".join(sheets + keys)


def stored_views_module() -> str:
    """Return the JavaScript with which JupyterLab's extension draws a notebook's stored views."""
    return f"{script()}addStylesheet({json.dumps(stylesheet())});\nexport {{ showStored }};\n"
