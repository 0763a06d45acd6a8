"""From a script to lark's trees, and errors that say what was expected."""

import functools
import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NoReturn

from lark import Lark, Token, UnexpectedInput

from mrlab.errors import QueryError, blaming
from mrlab.errors.messages import suggestion
from mrlab.relational.names import filled, is_number

_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "\\": "\\", "'": "'"}
_WORDS = {"NAME": "a name", "STRING": "text in 'single quotes'", "NUMBER": "a number", "$END": ";"}
# By what stands at the trouble, or just before it.
_ADVICE = {
    r"\{\s*\(": "For a bag of values, write TOBAG(a, b).",
    r"\{": "A nested FOREACH is not supported. Use TOP, or FLATTEN the bag and GROUP again.",
    r"(?i)(rmf?|fs|sh)\b": "A script cannot delete files or run commands. STORE into a new folder.",
    r"\.\.": "Ranges of fields are not supported. List the fields.",
    r'"': "Text goes in 'single quotes'.",
    r"'[^'\n]*(\n|$)": "This ' is never closed.",
    r"=(?!=)|<>": "To compare, write == or !=. And does the statement before end with a semicolon?",
    r"(?i)register\b": "REGISTER is not needed. Write DEFINE name python_function;",
    r"%(?i:declare|default)": "This is not supported. Give $name a value in Python, or with -p.",
    r"(?i)(sample|rank|cube|stream)\b": "This is not supported. Use FILTER, ORDER and LIMIT.",
    r"(?i)onschema\b": "ONSCHEMA is not supported. Put the fields in one order with FOREACH.",
    r"(?i)case\b|when\b": "CASE is not supported. Write (condition ? value : otherwise).",
}


@functools.cache
def _grammar() -> Lark:
    text = Path(__file__).with_name("latin.lark").read_text(encoding="utf-8")
    return Lark(text, parser="lalr", propagate_positions=True)


def statements(script: str) -> list[tuple[int, Any]]:
    try:
        return [(offset_of(tree), tree) for tree in _grammar().parse(script).children]
    except UnexpectedInput as error:
        raise _syntax_error(script, error) from None


def _syntax_error(script: str, error: Any) -> QueryError:
    at_end = getattr(error, "token", None) is not None and error.token.type == "$END"
    at = len(script.rstrip()) if at_end else error.pos_in_stream
    if script[at - 1 : at + 1] in ("<>", ".."):
        at -= 1
    before = list(re.finditer(r"\w+", script[:at]))[-1:]
    for pattern, advice in _ADVICE.items():
        for place in at, *(word.start() for word in before):
            if re.compile(pattern).match(script, place):
                return QueryError(advice, place)
    fixed = {t.name: t.pattern.value for t in _grammar().terminals if t.pattern.type == "str"}
    keywords, spelled = list(filter(str.isalpha, fixed.values())), fixed | _WORDS
    names = error.interactive_parser.accepts() if getattr(error, "interactive_parser", None) else ()
    wanted = sorted({spelled[name] for name in names if name in spelled})
    found = "the end" if at_end else re.match(r"\w+|\S?", script[at:])[0]  # type: ignore[index]
    hint = suggestion(found, wanted, 0.7) if found.upper() not in wanted else ""
    if not hint and wanted == ["="] and before:  # a mistyped command passed for a relation's name
        word = before[0][0]
        advice = suggestion(word, keywords) or " Write name = ..."
        if word.upper() in keywords:
            advice = f" Give its result a name: name = {word} ..."
        return QueryError(f"{word} is no command.{advice}", before[0].start())
    if wanted == ["ALL", "BY"]:
        expected = " Write BY field, BY (first, second) or ALL."
    elif len(wanted) < 11:
        expected = f" Expected {' or '.join(wanted)}."
    else:
        expected = " Is a comma, a semicolon or a value missing?"
    return QueryError(f"Cannot read the statement at {found}.{hint or expected}", at)


def offset_of(node: Any) -> int:
    return int(getattr(node, "meta", node).start_pos)


def errors_at(node: Any) -> AbstractContextManager[None]:
    return blaming(offset_of(node))


def refuse(node: Any, problem: str) -> NoReturn:
    raise QueryError(problem, offset_of(node))


def text_of(token: str) -> str:
    r"""Return the text that a quoted string stands for.

    >>> text_of(r"'a\t\u0041\\.'")
    'a\tA\\.'
    """

    def character(match: re.Match[str]) -> str:
        return chr(int(match[1], 16)) if match[1] else _ESCAPES.get(match[2], match[0])

    return re.sub(r"\\(?:u([0-9a-fA-F]{4})|(.))", character, token[1:-1])


def fill_in(statement: Any, value_of: Callable[[str], str]) -> None:
    """Fill in each $name. This comes after parsing, so that a value is only ever a value."""
    for literal in statement.find_data("literal"):
        [token] = literal.children
        if token.type in ("STRING", "VARIABLE"):
            with errors_at(token):
                text = filled(text_of(token) if token.type == "STRING" else token, value_of)
            kind = "NUMBER" if token.type == "VARIABLE" and is_number(text) else "TEXT"
            literal.children = [token.update(kind, text)]


def count_in(token: Token, least: int) -> int:
    digits = token.rstrip("lL")
    if not (digits.isdecimal() and len(digits) < 11 and int(digits) >= least):
        refuse(token, f"This must be a whole number from {least} up.")
    return int(digits)
