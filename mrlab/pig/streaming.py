"""STREAM, which sends a relation's tuples through a command, and DEFINE of such a command."""

import os
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NoReturn

from mrlab.errors import QueryError
from mrlab.lib.streaming.launch import files_named
from mrlab.pig.parsing import errors_at, refuse, text_of
from mrlab.pig.relation import Relation
from mrlab.pig.storage import Storage
from mrlab.relational import nodes as n
from mrlab.relational import types as t
from mrlab.relational.expressions import Column, Row
from mrlab.relational.names import filled
from mrlab.relational.sources import ALL_FIELDS, absolute
from mrlab.relational.tally import UNEVEN, UNPARSED, count


@dataclass(frozen=True)
class Command:
    words: Sequence[str]
    files: Mapping[str, str] = field(default_factory=dict)  # names and paths, for its folder
    input: Storage = field(default_factory=Storage)
    output: Storage = field(default_factory=Storage)

    def over(self, relation: Relation, schema: dict[str, t.Type] | None) -> Relation:
        types = schema or {ALL_FIELDS: t.LOOSE}
        made, line = list(map(Column, types.values(), types)), self.input.line(relation)
        node = n.Stream([relation.node], line, self.words, self._reader(schema), made, self.files)
        return Relation(node, list(schema) if schema else None)

    def _reader(self, schema: dict[str, t.Type] | None) -> Callable[[str], Row]:
        syntax, quotes = self.output.syntax, self.output.quotes
        cut = quotes.fields if quotes else partial(str.split, sep=syntax.separator)
        if schema is None:
            return lambda line: (tuple(text or None for text in cut(line)),)
        parsers = [
            syntax.parser(type, partial(count, UNPARSED, f"STREAM: {name}"))
            for name, type in schema.items()
        ]

        def read(line: str) -> Row:
            texts = cut(line)
            if len(texts) != len(parsers):
                count(UNEVEN, f"STREAM: {'short' if len(texts) < len(parsers) else 'long'}")
            values = [parse(text) for parse, text in zip(parsers, texts, strict=False)]
            return (*values, *[None] * (len(parsers) - len(values)))

        return read


def _refuse_variable(name: str) -> NoReturn:
    raise QueryError(
        f"${name} is not set by the script, and a variable from Python cannot be part of a "
        r"command. Set it with %declare, or write \$ for the sign itself."
    )


def command_in(token: Any) -> Command:
    """Read a command in `backticks`. It needs a shell only if it has a pipe or a redirection."""
    with errors_at(token):
        text = filled(token[1:-1].replace("\\`", "`").replace("\\$", "$$"), _refuse_variable)
    try:
        words = shlex.split(text)
        signs = list(shlex.shlex(text, punctuation_chars=True))
    except ValueError as error:
        refuse(token, f"Cannot read this command. {error}.")
    if not words:
        refuse(token, "The command is empty.")
    if any(sign[0] in "|&;<>" for sign in signs):
        return Command(["bash", "-c", text], files_named(words))
    return Command(words)


def with_option(
    command: Command, option: Any, path: Callable[[str], str], storage: Callable[[Any], Storage]
) -> Command:
    """Add one of DEFINE's clauses: SHIP, CACHE, INPUT or OUTPUT."""
    word, *parts = option.children
    kind, has_paths = word.lower(), parts[0].type == "STRING"
    if kind in ("ship", "cache") and has_paths:
        files = dict(command.files)
        for part in parts:
            place, _, name = (
                text_of(part).partition("#") if kind == "cache" else (text_of(part), "", "")
            )
            place = absolute(path(place))
            if "/" in name or "\\" in name:
                refuse(part, "After #, write a file's name without a folder.")
            files[name or os.path.basename(place)] = place
        return replace(command, files=files)
    if (kind, parts[0].lower()) not in (("input", "stdin"), ("output", "stdout")):
        refuse(
            word,
            f"This {word} clause is not supported. You can use SHIP('file'), CACHE('file#name'), "
            "INPUT(stdin USING ...) and OUTPUT(stdout USING ...).",
        )
    if kind == "input":
        return replace(command, input=storage(parts[1]))
    return replace(command, output=storage(parts[1]))
