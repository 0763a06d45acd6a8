"""The input format: it lists files, cuts them into splits and reads records from a split."""

import os
import re
from collections.abc import Iterable
from contextlib import closing
from typing import Any

from mrlab import config
from mrlab.config import Config
from mrlab.errors import InputError, JobError
from mrlab.errors.arguments import keywords_of, refuse_unknown
from mrlab.errors.messages import brief, suggestion
from mrlab.formats.files import ARCHIVES, DOCUMENTS, File, list_files
from mrlab.formats.schema import SCHEMA_FILE
from mrlab.formats.source import Decoding, Source, without_delimiter
from mrlab.formats.splits import FileRange, Split, cut_by_size, refuse_too_many, split_size
from mrlab.formats.store import Part


class InputFormat:
    """An input format turns files into records. To make your own, subclass it and write `read`.

    In `read`, `source.lines()` gives the (offset, line) pairs that belong to the split.

    A format that sets `splittable = False` gets each file whole, and can read its bytes from
    `source.open()`. A format that sets it to True may also call `source.open()`, but must then
    read only the records between `source.start` and `source.end`.

    >>> import mrlab as mr
    >>> class Prices(mr.InputFormat):
    ...     def read(self, source):
    ...         for offset, line in source.lines():
    ...             item, price = line.split()
    ...             yield item, float(price)
    >>> mr.Job().run(Prices(mr.text("tea 2.5\\nbun 1"))).output
    [('bun', 1.0), ('tea', 2.5)]
    """

    splittable = True
    unit = "record"  # the word for one, in views
    follows_split_size = True
    least_split_size = 1
    keyless = False  # whether a Streaming script gets only the value of each record
    uses_delimiter = True  # whether textinputformat.record.delimiter applies
    folder: Any = None  # where an earlier run wrote this input

    def __init__(
        self,
        paths: Any,
        encoding: str = "utf-8",
        errors: str = "strict",
        header: bool | int = False,
        keep_bom: bool = False,
        *,
        mapper: Any = None,
        **unknown: Any,
    ) -> None:
        if unknown:
            known = keywords_of(type(self).__init__, InputFormat.__init__)
            refuse_unknown(type(self).__name__, unknown, known)
        if type(self).read is InputFormat.read:
            _refuse_misspelt_read(type(self))
        self.paths = _flattened(paths)
        self.decoding = Decoding(encoding, errors, keep_bom)
        if not isinstance(header, int) or header < 0:
            raise JobError(f"header must be True, False or a number of lines, not {brief(header)}.")
        self.header = int(header)
        self.mapper = mapper

    def files(self, conf: Config, skipped: list[str] | None = None) -> list[File]:
        """List the input's files. The hidden ones that are left out are added to `skipped`."""
        recursive = conf.get_bool(config.RECURSIVE)
        files: list[File] = []
        for path in self.paths:
            found = [path] if isinstance(path, File) else list_files(path, recursive, skipped)
            files += map(self._readable, found)
        if skipped:  # like _SUCCESS, a schema is part of a job's output
            skipped[:] = [path for path in skipped if not re.search(f"/{SCHEMA_FILE}$", path)]
        return files

    def splits(self, files: list[File], conf: Config) -> list[Split]:
        blocks = {file.block_size for file in files}
        sizes = {block: split_size(conf, self.least_split_size, block) for block in blocks}
        estimate = sum(file.size // sizes[file.block_size] for file in files if self.can_cut(file))
        refuse_too_many(estimate, conf, "Use a larger split size")
        return [Split((piece,), self) for f in files for piece in self._cut(f, sizes[f.block_size])]

    def aligned(self, splits: list[Split], conf: Config) -> list[Split]:
        """Move the split boundaries, for a format that cannot start reading at any byte."""
        return splits

    def can_cut(self, file: File) -> bool:
        return self.splittable and self.decoding.splittable and file.compression is None

    def read(self, source: Source) -> Iterable[tuple[Any, Any]]:
        """Give the records of one range. By default they are its lines, keyed by offset."""
        return source.lines()

    def value_for_views(self, value: Any) -> Any:
        """Give a record's value as the trace and errors may hold it, and so any view or page."""
        return value

    def source(self, piece: FileRange, conf: Config) -> "closing[Source]":
        conf = conf if self.uses_delimiter else without_delimiter(conf)
        return closing(Source(piece, self.decoding, conf, self.header, self._may_open))

    @property
    def _may_open(self) -> bool:
        """Say whether the class sets `splittable` itself. If not, all tasks may read one file."""
        return any("splittable" in vars(c) for c in type(self).__mro__ if c is not InputFormat)

    def _cut(self, file: File, size: int) -> list[FileRange]:
        return cut_by_size(file, size) if self.can_cut(file) else [FileRange(file, 0, file.size)]

    def _readable(self, file: File) -> File:
        if self.splittable and file.path.lower().endswith(ARCHIVES):
            raise InputError(f"{file.path} is an archive. Unpack it and give its files as input.")
        if self.splittable and file.path.lower().endswith((".parquet", ".parq")):
            raise InputError(f"{file.path} is not plain text. Read it with mr.ParquetInput.")
        if self.splittable and file.path.lower().endswith(DOCUMENTS):
            raise InputError(f"{file.path} is not plain text. Save it as CSV or text first.")
        return file

    def __repr__(self) -> str:
        names = [path.path if isinstance(path, File) else os.fspath(path) for path in self.paths]
        return f"{type(self).__name__}({brief(names)})"


def bad_rows_skipped(choice: str) -> bool:
    if choice not in ("error", "skip"):
        raise JobError(f'bad_rows must be "error" or "skip", not {brief(choice)}.')
    return choice == "skip"


def _refuse_misspelt_read(cls: type) -> None:
    for name in vars(cls):
        if suggestion(name, ["read", "records", "read_records"], 0.75):
            raise JobError(f"{cls.__name__}.{name} would never be called. Did you mean 'read'?")


def _flattened(paths: Any) -> list[Any]:
    if isinstance(paths, str | os.PathLike | File):
        return [paths]
    if isinstance(paths, InputFormat) and not any(
        isinstance(getattr(p, "content", None), Part) for p in paths.paths
    ):
        if paths.decoding != Decoding() or paths.header or paths.mapper:
            raise JobError("Give the options to the outer format, the one that reads the text.")
        return paths.paths  # so that any format can read mr.text(...)
    if isinstance(paths, list | tuple) and paths:
        return [path for item in paths for path in _flattened(item)]
    raise InputError(f"A format reads a path, a list of paths or mr.text(...), not {brief(paths)}.")
