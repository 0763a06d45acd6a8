"""A plot for each round, under a slider."""

import base64
import html
import io
from collections.abc import Iterable
from typing import Any

from matplotlib.figure import Figure
from PIL import Image

from mrlab.views.figures.plots import plot_as_svg
from mrlab.views.figures.rounds import round_named
from mrlab.views.sketch import Sketch
from mrlab.views.spans import Model
from mrlab.views.view import View


class Frames(View):
    """A plot for each round. All are drawn beforehand, so the slider needs no kernel."""

    def __init__(self, title: str, frames: Iterable[tuple[Figure, str]]) -> None:
        self._title, self._plots = title, list(frames)
        self._frames = [{"image": _png(plot), "caption": caption} for plot, caption in self._plots]

    def model(self) -> Model:
        return {"kind": "frames", "title": self._title, "frames": self._frames}

    def sketch(self) -> Sketch:
        *earlier, last = (frame["caption"] for frame in self._frames)
        return Sketch(self._title, [last], notes=earlier)

    def drawing(self, step: int | str | None, blank: Iterable[str]) -> str:
        """Draw the plot of the round `step`, where 0 is the start, or else of the last round."""
        plot, caption = self._plots[round_named(step, blank, range(len(self._plots)))]
        return plot_as_svg(plot, self._title, caption)

    def picture(self) -> str:
        last = self._frames[-1]
        alt = html.escape(last["caption"])
        return f'<img alt="{alt}" src="data:image/png;base64,{last["image"]}">'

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
