"""Turns text, and the spans of a model, into boxes."""

import re
from collections.abc import Iterator

from mrlab.views.figures.layout import column, row, sized
from mrlab.views.figures.measuring import text_width
from mrlab.views.figures.shapes import INK, SOFT_INK, WHITE, Box, Font, Rectangle, Text
from mrlab.views.palette import COLOURS
from mrlab.views.spans import Model, Rich, Span

BODY, STRONG, HEADLINE = Font(14), Font(14, bold=True), Font(19)
SMALL, CODE = Font(12, colour=SOFT_INK), Font(13, mono=True)
CHIP_HEIGHT = 22

_LINE_HEIGHT, _BASELINE = 1.35, 1.02  # in font sizes
_CHIP_PADDING, _BAR_WIDTH = 5, 120
_WORD = re.compile(r"\S+ *| +")

Piece = Text | Box


def label(text: str, font: Font = BODY) -> Box:
    """Draw one line of text."""
    if not text:
        return Box()
    box = Box(text_width(text, font), font.size * _LINE_HEIGHT)
    return box.add(Text(text, font), 0, font.size * _BASELINE)


def paragraph(spans: Span | Rich, width: float, font: Font = BODY) -> Box:
    """Draw text or a model's sentence, in lines of at most `width`."""
    lines: list[list[Piece]] = [[]]
    room = width
    for piece in _pieces(spans, width, font):
        if piece is None:
            lines.append([])
            room = width
            continue
        if _width(piece, without_spaces=True) > room and lines[-1]:
            lines.append([])
            room = width
        lines[-1].append(piece)
        room -= _width(piece)
    if lines == [[]]:
        return Box()
    return column((sized(_line(line), height=font.size * _LINE_HEIGHT) for line in lines), 1)


def _pieces(span: Span | Rich, width: float, font: Font) -> Iterator[Piece | None]:
    """Cut spans into the pieces between which a line may end. None stands for a line break."""
    if isinstance(span, list):
        for each in span:
            yield from _pieces(each, width, font)
    elif isinstance(span, str):
        for number, line in enumerate(span.split("\n")):
            if number:
                yield None
            for word in _WORD.findall(line):
                yield from (Text(part, font) for part in _broken(word, width, font))
    elif "b" in span:
        yield from _pieces(span["b"], width, font._replace(bold=True))
    elif "code" in span:
        yield from _pieces(span["code"], width, font._replace(mono=True, size=font.size - 1))
    elif "bar" in span:
        yield row([bar(span["bar"]), Box(6, 0)])
    else:
        yield chip(span, width)


def _broken(word: str, width: float, font: Font) -> Iterator[str]:
    """Cut a word that is too long for a line, as a sentence in Chinese or a web address can be."""
    part, used = "", 0.0
    for character in word:
        needed = text_width(character, font)
        if part and used + needed > width + 0.01 and character != " ":
            yield part
            part, used = "", 0.0
        part += character
        used += needed
    yield part


def _width(piece: Piece, without_spaces: bool = False) -> float:
    if isinstance(piece, Box):
        return piece.width
    return text_width(piece.text.rstrip() if without_spaces else piece.text, piece.font)


def _line(pieces: list[Piece]) -> Box:
    """Join neighbouring words of one font, so that a reader can select them as one text."""
    joined: list[Piece] = []
    for piece in pieces:
        last = joined[-1] if joined else None
        if isinstance(piece, Text) and isinstance(last, Text) and last.font == piece.font:
            joined[-1] = Text(last.text + piece.text, piece.font)
        else:
            joined.append(piece)
    if joined and isinstance(joined[-1], Text):
        joined[-1] = Text(joined[-1].text.rstrip(), joined[-1].font)
    return row(label(*piece) if isinstance(piece, Text) else piece for piece in joined)


def chip(pair: Model, width: float = 300) -> Box:
    """Draw a key on its colour, beside its value if it has one. A long key or value wraps."""
    fill, ink = COLOURS[pair["c"]]
    key_font, room = Font(13, bold=True, mono=True, colour=ink), width - 4 * _CHIP_PADDING
    key_width = text_width(pair["k"], key_font)
    value = paragraph(pair.get("v", ""), max(room / 2, room - key_width), CODE)
    key = paragraph(pair["k"], room - value.width, key_font)
    height = max(CHIP_HEIGHT, key.height + 4, value.height + 4)
    key = sized(key, key.width + 2 * _CHIP_PADDING, height, across=0.5)
    if "v" in pair:
        value = sized(value, value.width + 2 * _CHIP_PADDING, height, across=0.5)
    box = Box(key.width + value.width, height)
    box.add(Rectangle(box.width, height, WHITE, radius=4))
    box.add(Rectangle(key.width, height, fill, radius=4))
    # The dark edge keeps a pale chip visible on a page that is printed in grey.
    box.add(Rectangle(box.width, height, stroke=INK, thickness=0.7, radius=4))
    return box.add(key).add(value, key.width)


def bar(share: float, width: float = _BAR_WIDTH) -> Box:
    return Box(share * width, 10).add(Rectangle(share * width, 10, "#7d8899"))
