"""A plot for each round, under a slider."""

import base64
import io
from collections.abc import Iterable
from typing import Any

from matplotlib.figure import Figure
from PIL import Image

from mrlab.views.sketch import Sketch
from mrlab.views.spans import Model
from mrlab.views.view import View


class Frames(View):
    """A plot for each round. All are drawn beforehand, so the slider needs no kernel."""

    def __init__(self, title: str, frames: Iterable[tuple[Figure, str]]) -> None:
        self._title = title
        self._frames = [{"image": _png(figure), "caption": caption} for figure, caption in frames]

    def model(self) -> Model:
        return {"kind": "frames", "title": self._title, "frames": self._frames}

    def sketch(self) -> Sketch:
        *earlier, last = (frame["caption"] for frame in self._frames)
        return Sketch(self._title, [last], notes=earlier)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        bundle = super()._repr_mimebundle_(**options) | {"image/png": self._frames[-1]["image"]}
        del bundle["text/html"]
        return bundle


def _png(figure: Figure) -> str:
    """Draw a figure in 256 colours, because a notebook stores every frame."""
    full, data = io.BytesIO(), io.BytesIO()
    figure.savefig(full, format="png", dpi=100)
    Image.open(full).convert("RGB").quantize(method=Image.Quantize.FASTOCTREE).save(data, "png")
    return base64.b64encode(data.getvalue()).decode()
