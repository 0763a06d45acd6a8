"""Turns whatever a user gives as input into a list of input formats."""

import os
from collections.abc import Callable, Iterable
from typing import Any

from mrlab.errors import InputError, JobError
from mrlab.errors.messages import brief
from mrlab.formats.base import InputFormat
from mrlab.formats.files import STAND_IN_LABEL, File
from mrlab.formats.records import records
from mrlab.formats.source import Decoding
from mrlab.formats.text import TextInput
from mrlab.submit.signatures import check_step


def input_formats(input: Any, for_text: Callable[..., Any] | None = None) -> list[InputFormat]:
    """Return the input's formats. `for_text` is the job's own, which reads plain paths and text."""
    found = _formats(input)
    return [_read_by(for_text, f) if for_text and type(f) is TextInput else f for f in found]


def _read_by(input_format: Callable[..., Any], text: InputFormat) -> InputFormat:
    made = input_format(text.paths)
    if not isinstance(made, InputFormat):
        raise JobError(
            "input_format must return an input format when it is called with paths, but it "
            f"returned {brief(made)}."
        )
    made.decoding = made.decoding if text.decoding == Decoding() else text.decoding
    made.header, made.mapper = text.header or made.header, text.mapper or made.mapper
    return made


def _formats(input: Any) -> list[InputFormat]:
    if isinstance(input, InputFormat):
        if not hasattr(input, "paths"):
            raise InputError(f"{type(input).__name__}.__init__ must call super().__init__(paths).")
        if input.mapper is not None:
            check_step("mapper", input.mapper)
        return [input]
    if isinstance(input, str | os.PathLike):
        return [TextInput(input)]
    if hasattr(input, "as_input") or hasattr(input, "iloc"):
        return [records(input)]
    if (
        isinstance(input, Iterable)
        and not isinstance(input, dict | set | bytes)
        and not hasattr(input, "read")
    ):
        items = list(input)
        if items and not any(isinstance(item, tuple | int | float) for item in items):
            return [found for item in items for found in _formats(item)]
    raise InputError(
        f"Cannot use {brief(input)} as input. Give a path or a list of paths, mr.text(string) "
        "for lines, mr.records(pairs) for pairs, a DataFrame or an earlier run."
    )


def described(files: list[File]) -> str:
    """Return a short name for the input. Generated data is always labelled as such."""
    names = list(dict.fromkeys(file.name for file in files))
    text = ", ".join(names) if len(names) <= 2 else f"{names[0]} and {len(names) - 1} more"
    if any(file.stand_in for file in files):
        return f"{text} {STAND_IN_LABEL}"
    return text or "no files"
