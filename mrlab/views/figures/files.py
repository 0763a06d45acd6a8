"""Saves figures as SVG, PDF or PNG. Typst turns the SVG into the other two."""

import json
import os
import re
from pathlib import Path

from mrlab.errors import OutputError
from mrlab.errors.messages import listed
from mrlab.resources import write_whole
from mrlab.views.figures.shapes import Box
from mrlab.views.figures.svg import as_svg

SUFFIXES = ".svg", ".pdf", ".png"

# The drawings arrive as data, so no text of a user's is ever read as Typst's markup.
_DOCUMENT = b"""#set page(width: auto, height: auto, margin: 0pt)
#for drawing in json(bytes(sys.inputs.pages)) { page(image(bytes(drawing), format: "svg")) }"""
_PIXELS_PER_INCH = 192  # twice a screen's, so that a projector shows it sharply
_NO_GLYPH = re.compile(r"the text `(.*)` could not be displayed")


def new_file(path: str | os.PathLike[str], suffixes: tuple[str, ...], overwrite: bool) -> Path:
    """Check the name of a file that is about to be saved."""
    target = Path(path).expanduser()
    if target.suffix.lower() not in suffixes:
        endings = listed(suffixes).replace(" and ", " or ")
        raise OutputError(f"The file's name must end in {endings}, and {target.name!r} does not.")
    if os.path.lexists(target) and not overwrite:
        raise OutputError(f"{target} already exists. To replace it, add overwrite=True.")
    return target


def save_pages(pages: list[Box], target: Path) -> Path:
    """Write figures in the format of the file's suffix. Only a PDF can have more than one."""
    return save_drawings([as_svg(page) for page in pages], target)


def save_drawings(drawings: list[str], target: Path) -> Path:
    """Write pages that are already SVG."""
    suffix = target.suffix.lower()
    if suffix == ".svg":
        return write(target, drawings[0].encode())
    return write(target, _converted(drawings, suffix))


def write(target: Path, content: bytes) -> Path:
    try:
        write_whole(target, content)
    except OSError as error:
        raise OutputError(f"mrlab cannot write {target}: {error}") from None
    return target


def _converted(drawings: list[str], suffix: str) -> bytes:
    import typst

    pages = {"pages": json.dumps(drawings)}
    try:
        # The standard PDF/A refuses a character that no font has, where others draw an empty box.
        content = typst.compile(_DOCUMENT, sys_inputs=pages, pdf_standards=["a-2b"], timestamp=0)
    except typst.TypstError as error:
        if missing := _NO_GLYPH.search(str(error)):
            raise OutputError(
                f"No font on this computer can draw {missing[1]}. Install one that can, such as "
                "Noto Sans CJK for Chinese, Japanese and Korean, or save the figure as .svg."
            ) from None
        raise
    if suffix == ".png":
        content = typst.compile(_DOCUMENT, sys_inputs=pages, format="png", ppi=_PIXELS_PER_INCH)
    assert isinstance(content, bytes)
    return content
