"""Reads what a figure says, and finds what would make it hard to read."""

import base64
import re
from itertools import combinations
from xml.etree import ElementTree

from mrlab.views.figures.measuring import text_width
from mrlab.views.figures.shapes import Text
from mrlab.views.figures.svg import as_svg


def decoded(html):
    """Return HTML with each embedded SVG spelled out, so that a test can search it."""
    return re.sub(r"(?<=svg\+xml;base64,)[^\"]+", lambda m: base64.b64decode(m[0]).decode(), html)


def texts_in(svg):
    """Parse an SVG, which must hold nothing but shapes and text, and list its texts."""
    root = ElementTree.fromstring(svg)
    tags = {element.tag.rpartition("}")[2] for element in root.iter()}
    assert tags <= {"svg", "rect", "path", "text"}
    return [element.text or "" for element in root.iter("{http://www.w3.org/2000/svg}text")]


def texts_of(figure):
    return texts_in(as_svg(figure))


def faults_of(figure):
    """List the texts that leave the figure or lie on one another."""
    places = []
    for x, y, part in figure.walk():
        if isinstance(part, Text) and part.text.strip():
            right = x + text_width(part.text.rstrip(), part.font)
            places.append(
                (x, y - 0.75 * part.font.size, right, y + 0.1 * part.font.size, part.text)
            )
    faults = [
        f"{text!r} leaves the figure"
        for left, top, right, bottom, text in places
        if min(left, top) < 0 or right > figure.width or bottom > figure.height
    ]
    for a, b in combinations(places, 2):
        if a[0] < b[2] - 0.5 and b[0] < a[2] - 0.5 and a[1] < b[3] and b[1] < a[3]:
            faults.append(f"{a[4]!r} lies on {b[4]!r}")
    return faults


def places_of(figure):
    """Find where each text starts. Of equal texts, the first one counts."""
    texts = [(part.text, (x, y)) for x, y, part in figure.walk() if isinstance(part, Text)]
    return dict(reversed(texts))
