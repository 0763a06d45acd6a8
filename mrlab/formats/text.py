"""The formats whose records are lines."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import islice, pairwise
from typing import Any

from mrlab import config
from mrlab.config import Config
from mrlab.errors import InputError, JobError
from mrlab.errors.arguments import whole_number
from mrlab.errors.messages import brief
from mrlab.formats.base import InputFormat
from mrlab.formats.files import File
from mrlab.formats.source import Decoding, Source, without_delimiter
from mrlab.formats.splits import FileRange, Split, refuse_too_many


class TextInput(InputFormat):
    """This format gives a record per line: (byte offset, line). It is the default format.

    >>> import mrlab as mr
    >>> mr.Job().run(mr.TextInput(mr.text("city\\noslo\\nlima\\n"), header=True)).output
    [(5, 'oslo'), (10, 'lima')]
    """

    unit = "line"
    keyless = True


def text(content: str | bytes | Mapping[str, str | bytes], **options: Any) -> TextInput:
    """Use a string as an input file, or a dict of names and strings as several files.

    It takes the options of `TextInput`, and any other format can read it in place of paths.

    >>> import mrlab as mr
    >>> mr.Job().run(mr.text("the cat\\nthe dog\\n")).output
    [(0, 'the cat'), (8, 'the dog')]
    """
    files, encoding = [], Decoding(options.get("encoding", "utf-8")).encoding
    for name, data in (content if isinstance(content, Mapping) else {"text": content}).items():
        if not isinstance(data, str | bytes):
            raise InputError(
                f"mr.text takes a string or a dict of strings, not {brief(data)}. "
                "Join a list of lines with '\\n'.join(lines); give a path to run as it is."
            )
        encoded = data.encode(encoding, "surrogateescape") if isinstance(data, str) else data
        files.append(File(str(name), len(encoded), content=encoded))
    return TextInput(files, **options)


class KeyValueInput(TextInput):
    """This format cuts each line at the first tab or other `separator`: (key, value).

    >>> import mrlab as mr
    >>> mr.Job().run(mr.KeyValueInput(mr.text("oslo=9\\nlima"), separator="=")).output
    [('lima', ''), ('oslo', '9')]
    """

    keyless = uses_delimiter = False

    def __init__(self, *args: Any, separator: str | None = None, **options: Any) -> None:
        super().__init__(*args, **options)
        if separator == "":
            raise JobError("separator must not be empty.")
        self.separator = separator

    def read(self, source: Source) -> Iterator[tuple[str, str]]:
        # Hadoop uses only the property's first character.
        separator = self.separator or str(source.conf[config.KEY_VALUE_SEPARATOR])[:1] or "\t"
        for _, line in super().read(source):
            key, _, value = line.partition(separator)
            yield key, value


class NLineInput(TextInput):
    """This format reads text, and gives each map task `lines` lines (by default, one).

    >>> import mrlab as mr
    >>> len(mr.Job().run(mr.NLineInput(mr.text("a\\nb\\nc\\n"), lines=2)).splits)
    2
    """

    follows_split_size = keyless = uses_delimiter = False

    def __init__(self, *args: Any, lines: int | None = None, **options: Any) -> None:
        super().__init__(*args, **options)
        self.lines = None if lines is None else whole_number("lines", lines, 1)

    def splits(self, files: list[File], conf: Config) -> list[Split]:
        lines = self.lines or conf.get_int(config.LINES_PER_MAP, least=1)
        return [Split((piece,), self) for file in files for piece in self._every(lines, file, conf)]

    def _every(self, lines: int, file: File, conf: Config) -> list[FileRange]:
        whole = FileRange(file, 0, file.size)
        if not self.can_cut(file):
            return [whole]
        any_bytes = Decoding("latin-1", "surrogateescape", keep_bom=True)  # only offsets matter
        most = conf.get_int(config.MAX_TASKS) + 1
        with closing(Source(whole, any_bytes, without_delimiter(conf))) as source:
            starts = [int(at) for at, _ in islice(source.lines(), 0, most * lines, lines)]
        refuse_too_many(len(starts), conf, "Give each task more lines")
        # A line belongs to the range that holds the byte before it, so all move back by one.
        cuts = [max(0, at - 1) for at in [*starts, file.size]]
        return [FileRange(file, a, b - a) for a, b in pairwise(cuts)]


class CombineInput(TextInput):
    """This format reads text, and packs small files into one split, up to the split size if set.

    >>> import mrlab as mr
    >>> mr.Job().run(mr.CombineInput(mr.text({"a": "one\\n", "b": "two\\n"}))).splits
    [Split(a:0+4, b:0+4)]
    """

    keyless = False

    def splits(self, files: list[File], conf: Config) -> list[Split]:
        most = conf.get_int(config.SPLIT_MAX, 0, least=0)
        if most:
            refuse_too_many(sum(f.size for f in files) // most, conf, "Use a larger split size")
        splits, rest, size = [], [], 0
        for file in files:
            for chunk in self._chunks(file, most):
                rest.append(chunk)
                size += chunk.length
                if most and size >= most:  # empty files wait for the last split
                    splits.append(Split(tuple(each for each in rest if each.length), self))
                    rest, size = [each for each in rest if not each.length], 0
        return [*splits, Split(tuple(rest), self)] if rest else splits

    def _chunks(self, file: File, most: int) -> Iterator[FileRange]:
        start = 0
        while most and self.can_cut(file) and file.size - start > most:
            left = file.size - start
            length = left // 2 if left < 2 * most else most  # two halves rather than a sliver
            yield FileRange(file, start, length)
            start += length
        yield FileRange(file, start, file.size - start)
