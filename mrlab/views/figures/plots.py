"""Turns a matplotlib plot into SVG in which text is still text."""

import io
import re
import warnings
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from mrlab.views.figures.shapes import INK, SOFT_INK

# With a fixed salt, the names inside the file are the same each time.
_SETTINGS: dict[Any, str] = {"svg.fonttype": "none", "svg.hashsalt": "mrlab"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def plot_as_svg(plot: Figure, title: str, caption: str) -> str:
    """Draw a plot under a title and a caption, and leave the plot as it was."""
    line = 0.28 / plot.get_figheight()  # inches, as a share of the plot's height
    heads = [
        plot.text(0.01, 1 + 1.4 * line, title, size=9, color=SOFT_INK, parse_math=False),
        plot.text(0.01, 1 + 0.4 * line, caption, size=13, color=INK, parse_math=False),
    ]
    svg = io.StringIO()
    try:
        with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
            # The reader's fonts draw the text, so matplotlib's own need not have every character.
            warnings.filterwarnings("ignore", "Glyph .* missing")
            plot.savefig(svg, format="svg", bbox_inches="tight", metadata={"Date": None})
    finally:
        for head in heads:
            head.remove()
    return _NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], svg.getvalue())
