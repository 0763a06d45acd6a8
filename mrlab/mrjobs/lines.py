"""In mrjob, a protocol writes each pair as a line, and Hadoop cuts that line at a tab.

The engine gets the two pieces as the key and the value. So it sorts, groups, partitions and sizes
them by their encoded bytes, as Hadoop does. A line without a tab has the value None.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from mrlab.errors import RuleError
from mrlab.errors.messages import brief
from mrlab.formats.store import Pair
from mrlab.writables.types import ATOMS, utf8

Encoded = tuple[Any, Any]  # the text before the tab and the text after it, or None for either
Encoder = Callable[[Any, Any], Encoded]
Read = Callable[[bytes], Pair]
Write = Callable[[Any, Any], bytes]

_REMEMBERED = 4096  # small values, such as counts, that are not encoded or decoded again


@dataclass(frozen=True)
class Layout:
    """Says how a step's lines are cut into a key and a value."""

    fields: int = 1  # that make the key; with 0, all of the line is the value
    separator: str = "\t"
    is_final: bool = False  # whether the lines go to the part files, and to no other step

    def cut(self, line: str) -> Encoded:
        """Cut a line as Hadoop Streaming does.

        >>> Layout().cut('"cat"\\t1'), Layout(fields=2).cut("a\\tb\\tc"), Layout().cut("cat")
        (('"cat"', '1'), ('a\\tb', 'c'), ('cat', None))
        """
        if not self.fields:
            return None, line
        if self.fields == 1:
            first, separator, rest = line.partition(self.separator)
            return first, rest if separator else None
        *key, value = line.split(self.separator, self.fields)
        return (line, None) if len(key) < self.fields else (self.separator.join(key), value)

    def joined(self, key: str | None, value: str | None) -> str:
        if key is None or value is None:
            return key or value or ""
        return key + self.separator + value


def protocol_name(method: Any) -> str:
    """Name the protocol that this `read` or `write` belongs to."""
    return type(method.__self__).__name__ if hasattr(method, "__self__") else "The protocol"


def drops_keys(method: Any) -> bool:
    """Say whether this is a method of a protocol such as RawValueProtocol, which has no keys."""
    return protocol_name(method).endswith("ValueProtocol")


def is_mrjobs(method: Any, name: str) -> bool:
    """Say whether this is a method of mrjob's own protocol of that name, and not of a subclass."""
    owner = type(getattr(method, "__self__", None))
    return (owner.__module__, owner.__name__) == ("mrjob.protocol", name)


def is_plain_json(method: Any, layout: Layout) -> bool:
    """Say whether each side of a line is one JSON value, so that no line need be put together."""
    is_cut_at_the_tab = (layout.fields, layout.separator) == (1, "\t")
    return is_cut_at_the_tab and is_mrjobs(method, "StandardJSONProtocol")


def decoded(read: Read, line: str) -> Pair:
    """Read a line with a protocol, as mrjob does."""
    try:
        return read(utf8(line).rstrip(b"\r\n"))
    except Exception as error:
        if type(getattr(read, "__self__", None)).__module__ != "mrjob.protocol":
            raise  # the traceback leads into the job's own protocol
        raise ValueError(  # the record is bad, and not the job, so it may be skipped
            f"{protocol_name(read)} cannot read the line {brief(line)} ({error}). "
            "Does INPUT_PROTOCOL or INTERNAL_PROTOCOL fit what was written?"
        ) from None


def encoder(write: Write, layout: Layout) -> Encoder:
    """Return a function that writes a pair with this protocol, and cuts the line."""

    def encode(key: Any, value: Any) -> Encoded:
        try:
            data = write(key, value)
            line = str(data, "utf-8", "surrogateescape")
        except Exception as error:
            raise _unwritable(write, key, value, error) from None
        if "\n" in line and not layout.is_final:
            raise RuleError(
                f"{protocol_name(write)} wrote {brief(line)}, which has a line break and would be "
                "read back as two pairs. JSONProtocol can carry any text."
            )
        return layout.cut(line)

    def encode_json(key: Any, value: Any) -> Encoded:
        try:
            return writer(type(key), _json_text)(key), writer(type(value), _json_text)(value)
        except Exception:
            return encode(key, value)  # the protocol itself says what is wrong

    writer = _JSON_WRITERS.get
    return encode_json if is_plain_json(write, layout) else encode


# json.dumps sets up an encoder for each value, which takes longer than all else that happens to a
# pair. This is the same encoder with the same settings, set up once.
_quoted = json.encoder.encode_basestring_ascii
_json_pieces = json.encoder.c_make_encoder(  # type: ignore[attr-defined]
    None, json.JSONEncoder().default, _quoted, None, ": ", ", ", False, False, True
)
_JSON_WRITERS: dict[type, Callable[[Any], str]] = {str: _quoted, int: lru_cache(_REMEMBERED)(repr)}


def _json_text(value: Any) -> str:
    return "".join(_json_pieces(value, 0))


class JsonValues(dict[str, Any]):
    """Gives the value of a JSON text, and remembers short ones that cannot be changed.

    >>> JsonValues()["[1, 2]"]
    [1, 2]
    """

    parse = json.JSONDecoder().raw_decode

    def __missing__(self, text: str) -> Any:
        value, _ = self.parse(text)
        if len(self) < _REMEMBERED and len(text) < 20 and type(value) in ATOMS:
            self[text] = value
        return value


def _unwritable(write: Write, key: Any, value: Any, error: Exception) -> RuleError:
    problem = f"{protocol_name(write)} cannot write the pair {brief((key, value))} ({error})."
    if isinstance(value, Iterator):
        return RuleError(f"{problem} Wrap the value in list(...), as in list(values).")
    if "JSON" not in protocol_name(write):
        return RuleError(problem)
    rule = "unusable key"
    with suppress(Exception):
        write(key, None)
        rule = ""  # the value is at fault
    remedy = "JSON holds text, numbers, lists and dicts. Convert it, as with sorted(a_set)."
    return RuleError(f"{problem} {remedy}", rule)
