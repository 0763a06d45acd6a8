"""Checks the still pictures that a page shows in place of live views."""

import base64

from playwright.sync_api import expect

FIGURE = 'img[src^="data:image/svg+xml"]'


def assert_drawn(picture):
    """The browser could decode the image, and has given it room."""
    expect(picture).to_be_visible()
    assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)") > 0


def svg_of(picture):
    return base64.b64decode(picture.get_attribute("src").partition(",")[2])
