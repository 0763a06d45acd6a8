"""From Java's regular expressions, which Hive and Pig use, to those of Python.

The two look alike, but differ in which characters a class, a dot or a flag stands for. So each
piece is written out in a form that needs no flag. Everyday patterns then need only `re`, which
is all that a browser has at hand, and the others need the package `regex`.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from mrlab.errors import QueryError

_ESCAPE = r"\\(?:[pPx]\{[^}]*\}|[pPc].|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|0[0-3]?[0-7]{1,2}|k<\w+>|.)"
_OPENING = r"\((?:\?(?:<?[=!]|>|<[a-zA-Z]\w*>|[idmsuxU]*(?:-[idmsuxU]*)?[:)]))?"
_PIECE = re.compile(rf"{_ESCAPE}|{_OPENING}|\{{\d+(?:,\d*)?\}}|.", re.DOTALL)
_PIECE_OF_CLASS = re.compile(rf"{_ESCAPE}|&&|.", re.DOTALL)
_QUOTED = re.compile(
    r"\\Q(.*?)(?:\\E|\Z)|(\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)|\\.",
    re.DOTALL,
)
# These are Unicode's classes, references to groups, folded case, and a class within a class.
_BEYOND_RE = re.compile(r"\\[pdwsbBGXg]|\(\?i|\[[^\]]*\[")

_LINE_ENDS = r"\n\r\x85\u2028\u2029"
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "a": "\a", "e": "\x1b"}
_SHORTHANDS = {
    "d": "0-9",
    "w": "a-zA-Z0-9_",
    "s": r" \t-\r",
    "h": r" \t\xa0\u1680\u180e\u2000-\u200a\u202f\u205f\u3000",
    "v": rf"\x0b\f{_LINE_ENDS}",
}
_POSIX = "Lower Upper ASCII Alpha Digit Alnum Punct Graph Print Blank Cntrl XDigit Space"
_JAVA_PROPERTIES = {
    "javaLowerCase": r"\p{Lowercase}",
    "javaUpperCase": r"\p{Uppercase}",
    "javaLetter": r"\p{L}",
    "javaDigit": r"\p{Nd}",
    "javaLetterOrDigit": r"\p{L}\p{Nd}",
    "javaWhitespace": r"[[\p{Z}\t-\r\x1c-\x1f]--[\xa0\u2007\u202f]]",
}
_ANCHORS = {r"\A": r"\A", r"\z": r"\Z", r"\b": r"\b", r"\B": r"\B", r"\G": r"\G", r"\X": r"\X"}
_ANCHORS[r"\R"] = rf"(?:\r\n|[{_SHORTHANDS['v']}])"


@lru_cache(maxsize=1024)
def compiled(text: str) -> Any:
    r"""Compile a pattern that is written for Java.

    >>> compiled(r"[\p{Alpha}&&[^b]]+").findall("abcé")
    ['a', 'c']
    """
    try:
        pattern = "".join(_Translation(text).pieces())
        if "(?<" in text or _BEYOND_RE.search(pattern):
            return _compiled_by_regex(pattern)
        return re.compile(pattern)
    except (re.error, ValueError, OverflowError) as error:
        reason = getattr(error, "msg", error)
        raise QueryError(f"{text!r} is not a valid regular expression in Java: {reason}.") from None


def _compiled_by_regex(pattern: str) -> Any:
    import regex

    try:
        return regex.compile(pattern, regex.V1)
    except regex.error as error:
        raise ValueError(error.msg) from None


class _Translation:
    def __init__(self, text: str) -> None:
        self._text, self._at = _QUOTED.sub(_unquoted, text), 0
        self._flags: list[set[str]] = [set()]  # of each group that is open

    def _has(self, flag: str) -> bool:
        return flag in self._flags[-1]

    def _take(self, form: re.Pattern[str]) -> str:
        """Take the next piece, or "" at the end. The flag x skips spaces and comments."""
        if self._has("x") and (gap := re.match(r"(\s|#.*)+", self._text[self._at :], re.ASCII)):
            self._at += gap.end()
        piece = found[0] if (found := form.match(self._text, self._at)) else ""
        self._at += len(piece)
        return piece

    def _skip(self, text: str) -> bool:
        is_next = self._text.startswith(text, self._at)
        self._at += len(text) if is_next else 0
        return is_next

    def pieces(self) -> Iterator[str]:
        while piece := self._take(_PIECE):
            if piece[0] in "()":
                yield self._bracket(piece)
            elif piece == "{":
                raise ValueError("a { that begins no count needs a backslash")
            elif piece[0] in "*+?|{":
                yield piece
            elif piece in (".", "^", "$", r"\Z"):
                yield self._about_lines(piece)
            elif piece in _ANCHORS:
                yield f"(?:{_ANCHORS[piece]})"  # Java lets even an anchor be repeated
            elif group := re.fullmatch(r"\\(?:k<(\w+)>|([1-9]))", piece):
                yield rf"(?{'i-f' if self._has('i') else ''}:\g<{group[1] or group[2]}>)"
            else:
                yield self._one_character(piece)

    def _bracket(self, piece: str) -> str:
        """Open or close a group, or set flags, which last until their group is closed."""
        if piece == ")":
            self._flags = self._flags[:-1] or self._flags
            return piece
        if piece == "(" and self._text.startswith(("?", "*"), self._at):
            raise ValueError("Java has no such kind of group")
        if not piece.endswith(")"):
            self._flags.append(self._flags[-1])
        if not (flags := re.fullmatch(r"\(\?(\w*)-?(\w*)[:)]", piece)):
            return piece
        self._flags[-1] = (self._flags[-1] | set(flags[1])) - set(flags[2])
        return "(?:" if piece.endswith(":") else ""

    def _about_lines(self, piece: str) -> str:
        ends = r"\n" if self._has("d") else _LINE_ENDS
        if piece == ".":
            return "(?s:.)" if self._has("s") else f"[^{ends}]"
        outside_crlf = "" if self._has("d") else r"(?!(?<=\r)\n)"
        if piece == "^":
            return rf"(?:(?<![^{ends}]){outside_crlf}(?!\Z))" if self._has("m") else r"(?:\A)"
        if piece == "$" and self._has("m"):
            return rf"(?:{outside_crlf}(?![^{ends}]))"
        last_end = ends if self._has("d") else rf"\r\n|[{ends}]"
        return rf"(?:(?=(?:{last_end})?\Z){outside_crlf})"

    def _one_character(self, piece: str) -> str:
        whole = self._class() if piece == "[" else self._named(piece)
        if not whole:
            whole = f"[{self._range(_character(piece), _character(piece))}]"
        folds_all = self._has("i") and (self._has("u") or self._has("U"))
        return f"(?i-f:[{whole}])" if folds_all else whole

    def _class(self) -> str:
        """Translate what follows a [. It may hold further classes, and && intersects."""
        negation = "^" if self._skip("^") else ""
        sides = [""]
        while (piece := self._take(_PIECE_OF_CLASS)) != "]" or sides == [""]:
            if not piece:
                raise ValueError("a [ is never closed")
            if piece == "&&":
                sides.append("")
            else:
                sides[-1] += self._class() if piece == "[" else self._member(piece)
        if len(sides) == 1:
            return f"[{negation}{sides[0]}]"
        return f"[{negation}{'&&'.join(f'[{side}]' for side in sides if side)}]"

    def _member(self, piece: str) -> str:
        if piece[1:] in _SHORTHANDS and not self._has("U"):
            return _SHORTHANDS[piece[1:]]
        if named := self._named(piece):
            return named
        is_range = not self._text.startswith(("-]", "-["), self._at) and self._skip("-")
        last = self._take(_PIECE_OF_CLASS) if is_range else piece
        return self._range(_character(piece), _character(last))

    def _range(self, first: str, last: str) -> str:
        """Write a range of characters. The flag i alone adds the other case only of A to Z."""
        if not last or first > last:
            raise ValueError("a range of characters is reversed or has no end")
        members = f"\\U{ord(first):08x}"
        if first != last:
            members += f"-\\U{ord(last):08x}"
        if self._has("i"):
            inside = map(chr, range(ord(first), min(ord(last), 127) + 1))
            members += "".join(letter.swapcase() for letter in inside if letter.isalpha())
        return members

    def _named(self, piece: str) -> str:
        r"""Translate a class such as \d or \p{Punct}. Any other piece gives ""."""
        letter = piece[1:2].lower() if piece[0] == "\\" else ""
        if letter == "p":
            members = self._property(piece[2:].strip("{}"))
        elif letter in ("d", "w", "s") and self._has("U"):
            members = f"\\{letter}"
        elif letter in _SHORTHANDS:
            members = _SHORTHANDS[letter]
        else:
            return ""
        return f"[^{members}]" if piece[1].isupper() else f"[{members}]"

    def _property(self, name: str) -> str:
        if self._has("i") and name in ("Lower", "Upper", "Ll", "Lu", "Lt"):
            name = "LC" if len(name) == 2 else "Alpha"
        if name in _POSIX.split() and not self._has("U"):
            return rf"[[[:{name.lower()}:]]&&[\x00-\x7f]]"
        return _JAVA_PROPERTIES.get(name, rf"\p{{{name.removeprefix('Is')}}}")


def _unquoted(found: re.Match[str]) -> str:
    r"""Write out the characters of \Q...\E, and the one that Java writes as two \u escapes."""
    text = bytes.fromhex(found[2].replace(r"\u", "")).decode("utf-16-be") if found[2] else found[1]
    if text is None:
        return found[0]
    return "".join(f"\\x{{{ord(character):x}}}" for character in text)


def _character(piece: str) -> str:
    """Give the one character that a piece stands for."""
    if piece == "\\":
        raise ValueError("it ends with a backslash")
    if not piece.startswith("\\"):
        return piece
    letter, rest = piece[1], piece[2:]
    if letter in "xu0" and rest:
        return chr(int(rest.strip("{}"), 8 if letter == "0" else 16))
    if letter == "c" and rest:
        return chr(ord(rest) ^ 64)
    if letter.isascii() and letter.isalnum() and letter not in _CONTROLS:
        raise ValueError(f"{piece} has no meaning there")
    return _CONTROLS.get(letter, letter)
