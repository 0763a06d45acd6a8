"""What a notebook stores of a view, so that the view can be drawn without a kernel.

The output of type MIME_TYPE has a `version`, the `key` of its widget, and `data`, which is JSON in
gzip in base64. The JSON has the view's `model`, the `answers` to some requests, and whether it is
`redacted`. js/stored.js reads it.
"""

import base64
import gzip
import json
from collections.abc import Iterable
from typing import Any

from mrlab.views.spans import Model

MIME_TYPE = "application/vnd.mrlab.view+json"
VERSION = 1
_ANSWER_BYTES = 300_000  # of JSON, after which no more answers are added
_MOST_BYTES = 500_000  # as stored. Of a larger view, a notebook keeps only the picture.


def pack(model: Model, answers: Iterable[tuple[str, Model]], redacted: bool) -> dict[str, Any]:
    kept, size = {}, 0
    for request, answer in answers:
        kept[request] = answer
        size += len(json.dumps(answer))
        if size > _ANSWER_BYTES:
            break
    content = {"model": model, "answers": kept, "redacted": redacted}
    text = json.dumps(content, separators=(",", ":"))
    data = base64.b64encode(gzip.compress(text.encode(), mtime=0)).decode()
    return {"version": VERSION, "data": data if len(data) <= _MOST_BYTES else None}
