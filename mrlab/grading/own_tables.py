"""A problem's input may come from the instructor's own data file or generator."""

import functools
import random
import re
from collections import namedtuple
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from mrlab.errors import InputError, JobError
from mrlab.errors.messages import brief
from mrlab.formats.csv_input import CsvInput
from mrlab.formats.text import TextInput
from mrlab.job import Job

_SAMPLE = 2000  # rows of a generator, from which its columns and its characters are learnt
_WHOLE = re.compile(r"0|-?[1-9]\d*")  # so that a code such as 007 stays text
_DECIMAL = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")


class OwnTable:
    """Its rows are all named tuples, or else all strings, which are whole lines."""

    def draw(self, size: int, rng: random.Random, earlier: Iterable[list[Any]] = ()) -> list[Any]:
        """Return about `size` rows. `earlier` has those of the problem's files before this one."""
        raise NotImplementedError

    @cached_property
    def sample(self) -> list[Any]:
        rows = self.draw(_SAMPLE, random.Random(0))
        if not rows:
            raise JobError(
                "A function that generates a problem's input returned no rows. It must return at "
                "least one."
            )
        return rows

    @property
    def columns(self) -> list[str]:
        return list(getattr(self.sample[0], "_fields", ()))


class DataFile(OwnTable):
    """Each input is a seeded choice of this file's rows, in the file's order.

    A `.csv` or `.tsv` file has a header, and takes the options of `mr.CsvInput`. Its columns of
    numbers become numbers. Any other file is plain lines. `join` names a column that an earlier
    file of the problem has too, so that rows which match are chosen.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "rain.csv")
    ...     _ = path.write_text("town,mm\\nOslo,12\\nLima,0\\n")
    ...     DataFile(path).sample
    [row(town='Oslo', mm=12), row(town='Lima', mm=0)]
    """

    def __init__(self, path: str | Path, *, join: str | None = None, **options: Any) -> None:
        path = Path(path).resolve()
        if not path.is_file():
            raise InputError(f"There is no data file {path}.")
        self.sample, self._join = _rows_in(path, options), join
        if not self.sample:
            raise InputError(f"The data file {path} has no rows.")
        if join is not None and join not in self.columns:
            raise InputError(
                f"{path.name} has no column {join!r} to join on. Its columns are {self.columns}."
            )

    def draw(self, size: int, rng: random.Random, earlier: Iterable[list[Any]] = ()) -> list[Any]:
        rows = self.sample
        size = min(size, len(rows) - len(rows) // 5)  # so that no two inputs are the same
        chosen = rng.sample(range(len(rows)), size)
        if column := self._join:
            keys = {getattr(r, column) for table in earlier for r in table if hasattr(r, column)}
            matches = [n for n, row in enumerate(rows) if getattr(row, column) in keys]
            matches = rng.sample(matches, min(len(matches), size - size // 5))
            chosen = list(dict.fromkeys([*matches, *chosen]))[:size]
        return [rows[n] for n in sorted(chosen)]


class EachRow(OwnTable):
    """A function of a `random.Random` makes each row, as a dict of fields or as a line.

    >>> EachRow(lambda rng: {"low": (n := rng.randrange(9)), "high": n + 1}).columns
    ['low', 'high']
    """

    def __init__(self, function: Callable[[random.Random], Any]) -> None:
        self._function = function

    def draw(self, size: int, rng: random.Random, earlier: Iterable[list[Any]] = ()) -> list[Any]:
        return _as_rows([self._function(rng) for _ in range(size)])


class WholeFile(OwnTable):
    """A function of a `random.Random` and a size makes all the rows, or the file's text.

    >>> chain = WholeFile(lambda rng, size: [{"page": n, "link": n + 1} for n in range(size)])
    >>> chain.draw(2, random.Random())
    [row(page=0, link=1), row(page=1, link=2)]
    """

    def __init__(self, function: Callable[[random.Random, int], Any]) -> None:
        self._function = function

    def draw(self, size: int, rng: random.Random, earlier: Iterable[list[Any]] = ()) -> list[Any]:
        made = self._function(rng, size)
        if isinstance(made, str):
            return re.split(r"\r?\n", made.rstrip("\r\n")) if made else []
        return _as_rows(list(made))


def _as_rows(made: list[Any]) -> list[Any]:
    if all(isinstance(row, str) for row in made):
        return [line.removesuffix("\n") for line in made]
    rows = [row._asdict() if hasattr(row, "_asdict") else row for row in made]
    for row in rows:
        if not isinstance(row, Mapping) or row.keys() != rows[0].keys():
            raise JobError(
                f"A generator's rows must all be lines, or all be dicts with the same keys. One is "
                f"{brief(row)}."
            )
    names = tuple(rows[0])
    return [_row_type(names)(*(row[name] for name in names)) for row in rows]


@functools.cache
def _row_type(headings: tuple[str, ...]) -> Any:
    names = [re.sub(r"\W+", "_", str(heading)).strip("_") for heading in headings]
    return namedtuple("row", names, rename=True)


_LAST_READ: dict[Path, tuple[Any, list[Any]]] = {}  # the problems are loaded for each student


def _rows_in(path: Path, options: dict[str, Any]) -> list[Any]:
    state = hash(path.read_bytes()), options
    if path not in _LAST_READ or _LAST_READ[path][0] != state:
        _LAST_READ[path] = state, _read(path, options)
    return _LAST_READ[path][1]


def _read(path: Path, options: dict[str, Any]) -> list[Any]:
    is_table = not {".csv", ".tsv"}.isdisjoint(suffix.lower() for suffix in path.suffixes)
    input = (CsvInput if is_table else TextInput)(path, **options)
    records = [record for _, record in Job(reducers=0).run(input).output]
    if is_table and records:
        for column in records[0].keys() - options.get("types", {}).keys():
            _make_numbers(records, column)
    return _as_rows(records)


def _make_numbers(records: list[dict[str, Any]], column: str) -> None:
    """Convert a column if all its cells are numbers or empty. An empty one becomes None."""
    cells = [record[column] for record in records if record[column]]
    for kind, spelling in (int, _WHOLE), (float, _DECIMAL):
        if cells and all(map(spelling.fullmatch, cells)):
            for record in records:
                record[column] = kind(record[column]) if record[column] else None
            return
