"""Works out how wide a text is without opening a font, so that every machine draws the same figure.

Arial, Helvetica and Liberation Sans share their widths, and each system has one of them.
"""

import unicodedata

from mrlab.views.figures.shapes import Font

# These are in thousandths of the font's size.
_REGULAR = {
    222: "ijl‘’'′",
    278: " !,./:;I[\\]ft·|",
    333: "()-`r“”{}",
    389: '*"',
    500: "Jcksvxyz^",
    556: "#$0123456789?L_abdeghnopqu–",
    584: "+<=>~×−",
    611: "FTZ",
    667: "&ABEKPSVXY",
    722: "CDHNRUw",
    778: "GOQ",
    833: "Mm",
    889: "%",
    1000: "W@—…→",
}
_BOLD = {
    278: " ,./I\\ijl·‘’|'′",
    333: "!()-:;[]`ft",
    389: "*r{}",
    500: 'z“”"',
    556: "#$0123456789J_aceksvxy–",
    584: "+<=>^~×−",
    611: "?FLTZbdghnopqu",
    667: "EPSVXY",
    722: "&ABCDHKNRU",
    778: "GOQw",
    833: "M",
    889: "%m",
    1000: "W@—…→",
}
_WIDTHS = {
    bold: {character: width for width, characters in table.items() for character in characters}
    for bold, table in ((False, _REGULAR), (True, _BOLD))
}
_MONO, _OTHER, _WIDE, _EMOJI = 602, 720, 1000, 1250


def text_width(text: str, font: Font) -> float:
    """Return the width of one line of text.

    >>> text_width("cat", Font(10)), text_width("東京", Font(10, mono=True))
    (13.34, 20.0)
    """
    return sum(_width(character, font) for character in text) * font.size / 1000


def _width(character: str, font: Font) -> int:
    category = unicodedata.category(character)
    if category in ("Mn", "Me", "Cf"):  # an accent sits on the letter before it
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return _EMOJI if category == "So" else _WIDE
    if font.mono:
        return _MONO
    letter = unicodedata.normalize("NFD", character)[0]
    return _WIDTHS[font.bold].get(letter, _OTHER)
