"""From a script to lark's trees, and errors that say what was expected."""

import functools
import re
from collections.abc import Callable, Container
from contextlib import AbstractContextManager
from itertools import takewhile
from pathlib import Path
from typing import Any, NoReturn

from lark import Lark, Token, UnexpectedInput

from mrlab.errors import QueryError, blaming
from mrlab.errors.messages import suggestion
from mrlab.pig.parameters import Substituted, substituted
from mrlab.relational.names import filled, is_number

_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "\\": "\\", "'": "'"}
_WORDS = {"NAME": "a name", "STRING": "text in 'single quotes'", "NUMBER": "a number", "$END": ";"}
_HOLDING_VALUES = ("literal", "parallel", "texts", "look_up", "map_of")  # rules of the grammar
# By what stands at the trouble, or just before it.
_ADVICE = {
    r'"': "Text goes in 'single quotes'.",
    r"'[^'\n]*(\n|$)": "This ' is never closed.",
    r"=(?!=)|<>": (
        "To compare, write == or !=. If this starts a new statement, end the one before with a "
        "semicolon."
    ),
    r"[\u2018\u2019\u201c\u201d]": "This is a curly quote. Text goes in 'straight single quotes'.",
    r"%(?i:declare|default)": "Write %default name value, or %declare name value.",
    r"\$\{?[A-Za-z_]": (
        "A variable from Python is only a value, so it cannot be a name or a keyword. Set such "
        "text with %declare."
    ),
    r"(?i)(cube|rollup)\b": "CUBE and ROLLUP are not supported. Use UNION on several GROUPs.",
    r"(?i)assert\b": "ASSERT is not supported. FILTER for the bad tuples, and DUMP them.",
    r"(?i)(mapreduce|native)\b": "MAPREDUCE, which runs a jar, is not supported. Use STREAM.",
    r"(?i)partition\b": "PARTITION BY, which names a Java class, is not supported. Leave it out.",
}


@functools.cache
def _grammar() -> Lark:
    text = Path(__file__).with_name("latin.lark").read_text(encoding="utf-8")
    return Lark(text, parser="lalr", propagate_positions=True)


def statements(script: str, texts: dict[str, str], given: Container[str]) -> list[tuple[int, Any]]:
    """Parse a script, with the parameters in `texts` and those that it sets itself."""
    whole = substituted(script, texts, given)
    text = whole.text
    try:
        tree: Any = _grammar().parse(text)
    except UnexpectedInput as error:
        problem = _syntax_error(text, error)
        problem.offset = whole.origin_of(problem.offset or 0)
        raise problem from None
    for body in tree.find_data("body"):
        body.children = [text[body.meta.start_pos + 1 : body.meta.end_pos - 1]]
    if text != script:
        _move_back(tree, whole)
    wanted = takewhile(lambda statement: statement.data != "quit", tree.children)
    return [(offset_of(statement), statement) for statement in wanted]


def _move_back(tree: Any, whole: Substituted) -> None:
    """Give each part of the tree the place that it had before the parameters were put in."""
    for node in tree.iter_subtrees():
        tokens = [child for child in node.children if isinstance(child, Token)]
        for part in [node.meta, *tokens]:
            if (start := getattr(part, "start_pos", None)) is not None:
                part.start_pos = whole.origin_of(start)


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
    if (
        before
        and "PARALLEL" in wanted
        and "(" in wanted
        and script[: before[0].start()].rstrip().endswith("=")
    ):
        advice = suggestion(before[0][0], keywords)  # a mistyped operator passed for a name
        return QueryError(f"{before[0][0]} is not an operator.{advice}", before[0].start())
    if not hint and wanted == ["(", ",", "="] and before:  # and so did a mistyped command
        word = before[0][0]
        advice = suggestion(word, keywords) or " Write name = ..."
        if word.upper() in keywords:
            advice = f" Give its result a name: name = {word} ..."
        return QueryError(f"{word} is not a command.{advice}", before[0].start())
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
    for tree in statement.iter_subtrees():
        if tree.data in _HOLDING_VALUES:
            tree.children = [_filled_in(child, value_of) for child in tree.children]


def _filled_in(token: Any, value_of: Callable[[str], str]) -> Any:
    if not isinstance(token, Token) or token.type not in ("STRING", "VARIABLE"):
        return token
    with errors_at(token):
        text = filled(text_of(token) if token.type == "STRING" else token, value_of)
    return token.update("NUMBER" if token.type == "VARIABLE" and is_number(text) else "TEXT", text)


def count_in(token: Token, least: int) -> int:
    digits = token.rstrip("lL")
    if not (digits.isdecimal() and len(digits) < 11 and int(digits) >= least):
        refuse(token, f"This must be a whole number from {least} up.")
    return int(digits)
