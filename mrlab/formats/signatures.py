"""What a file's first bytes say about why it cannot be read as text.

This module only explains errors. How a file is read depends on its name and on `encoding=` alone.
"""

import codecs
import re

HEAD = 4096  # the bytes that are looked at
_TOO_SHORT = 16  # bytes, to look like UTF-16 in spite of an odd one at the end

_COMPRESSIONS = {
    rb"\x1f\x8b\x08": ("gzip", ".gz"),
    rb"\x28\xb5\x2f\xfd": ("zstd", ".zst"),
    rb"BZh[1-9]1AY&SY": ("bzip2", ".bz2"),
    rb"\xfd7zXZ\x00": ("xz", ".xz"),
}


def wrong_name(path: str, head: bytes) -> str | None:
    """Explain a file whose name does not say that it is compressed, or Parquet.

    >>> wrong_name("a.txt", b"\\x1f\\x8b\\x08")
    'it seems to be compressed with gzip. Unpack it, or end its name in .gz.'
    """
    if head.startswith(b"PAR1\x15"):
        return "it seems to be a Parquet file. Read it with mr.ParquetInput."
    for signature, (codec, ending) in _COMPRESSIONS.items():
        if not re.match(signature, head):
            continue
        cause = f"it seems to be compressed with {codec}. Unpack it"
        if codec == "zstd":
            return f"{cause}, or install the package zstandard and end its name in .zst."
        if not path.lower().endswith(ending):
            return f"{cause}, or end its name in {ending}."
    if _is_snappy(head) and not path.lower().endswith(".snappy"):
        return "it seems to be compressed with Snappy. End its name in .snappy."
    return None


def _is_snappy(head: bytes) -> bool:
    """Snappy has no signature, but Hadoop's block and then its chunk both give the same length."""
    length, repeated = int.from_bytes(head[:4], "big"), 0
    for place, byte in enumerate(head[8:11]):  # seven bits each, lowest first
        repeated |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            break
    return (
        0 < length == repeated and length // 32 < int.from_bytes(head[4:8], "big") < 2 * length + 8
    )


def wide_encoding(head: bytes, given: str) -> str | None:
    """Explain a file that seems to be UTF-16 or UTF-32, and not in the encoding that was given.

    >>> wide_encoding("the cat".encode("utf-16-be"), "utf-8")
    'it seems to be UTF-16 without a byte-order mark. ... encoding="utf-16-be".'
    """
    for family in "utf-32", "utf-16":
        orders = [f"{family}-le", f"{family}-be"]
        if head.startswith(tuple("\ufeff".encode(order) for order in orders)):
            return _advice(family, family.upper(), given)
        likely = max(orders, key=lambda order: _latin_characters(head, order))
        if _is_text_in(head, likely):
            return _advice(likely, f"{family.upper()} without a byte-order mark", given)
    return None


def _advice(encoding: str, description: str, given: str) -> str | None:
    if codecs.lookup(given).name == encoding:
        return None
    return (
        f"it seems to be {description}. Name its encoding in its input format, such as "
        f'mr.TextInput, with encoding="{encoding}".'
    )


def _decoded(head: bytes, encoding: str) -> str:
    """Decode a head, which may end within a character. If it is not valid, give no text."""
    try:
        return codecs.getincrementaldecoder(encoding)().decode(head, final=len(head) < _TOO_SHORT)
    except UnicodeError:
        return ""


def _latin_characters(head: bytes, encoding: str) -> int:
    return len(re.findall("[\t-\xff]", _decoded(head, encoding)))


def _is_text_in(head: bytes, encoding: str) -> bool:
    """Tell wide text from UTF-8 that holds some NULs, which is read as it is."""
    text = _decoded(head, encoding)
    if not text or "\0" in text:
        return False
    if 2 * _latin_characters(head, encoding) > len(text):
        return True
    # In other scripts, only the spaces and line breaks have a zero byte.
    if _decoded(head, "utf-8") and not re.search(rb"[\x01-\x06\x0e-\x19]", head):
        return False  # it is valid UTF-8, without the control codes that such scripts would give
    breaks = text.count("\n")
    return 2 * breaks > head.count(b"\n") or 2 * text.count(" ") > head.count(b" ") or breaks > 3
