"""The record reader of a map task."""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from typing import Any

from mrlab.counters import SKIPPED
from mrlab.engine.runtime.attempt import Attempt
from mrlab.engine.runtime.bytecode import ignores_key
from mrlab.engine.runtime.failures import step_error
from mrlab.engine.tracing.map_tap import MapTap
from mrlab.engine.tracing.tap import copy_for_trace
from mrlab.errors import InputError, RuleError, StepError
from mrlab.errors.messages import brief
from mrlab.formats.base import InputFormat
from mrlab.formats.row import Row
from mrlab.formats.source import Source
from mrlab.formats.splits import Split
from mrlab.formats.store import Pair
from mrlab.trace import Skip


class RecordReader(ExitStack):
    """Reads the ranges of a split in turn. As a context, it adds the input's line to errors."""

    def __init__(self, attempt: Attempt, split: Split, tap: MapTap) -> None:
        super().__init__()
        mapper = attempt.step
        self._attempt, self._split, self._mapper, self._tap = attempt, split, mapper, tap
        self._source: Source | None = None
        self._bytes_done = 0
        self._bytes_unpacked = 0  # more than that, if a file is compressed
        self._unnumbered: dict[int, Skip] = {}  # skipped records of this range, by offset
        mapper.ctx.path, mapper.ctx.split = split.path, split
        attempt.progress = self._progress

    def records(self) -> Iterator[Pair]:
        return chain.from_iterable(self._ranges())

    def _ranges(self) -> Iterator[Iterable[Pair]]:
        input, mapper = self._split.input, self._mapper
        for piece in self._split.ranges:
            source = self._source = self.enter_context(input.source(piece, self._attempt.conf))
            mapper.ctx.path, calls_before = piece.path, mapper.calls
            plain_lines = type(input).read is InputFormat.read
            source.with_offsets = not (plain_lines and ignores_key(mapper.code))
            ours = input.read.__module__.startswith("mrlab.formats")
            records = iter(input.read(source) if ours else _guarded(input, source))
            head = list(islice(records, 1))
            first = source.span
            yield self._tap.records(chain(head, records), source)
            self._finish(source, first, mapper.calls - calls_before)
        # Only cleanup is left, which may emit as much as it has gathered.
        mapper.input_pairs = mapper.input_bytes = self._bytes_unpacked

    def _finish(self, source: Source, first: tuple[int, int] | None, records: int) -> None:
        self._tap.range_read(source, first, records)
        for reason, number in source.skipped.items():
            self._mapper.ctx.count(SKIPPED, reason, number)
        self._number_skipped(source)
        source.close()
        self._bytes_done += source.length
        end = source.span[1] if source.span else 0
        self._bytes_unpacked += max(source.length, end - source.start)

    def locate_skipped(self, event: Skip) -> None:
        """Give the event the current record, and its place in the input."""
        source = self._source
        assert source is not None
        record = self._tap.shown((self._mapper.key, self._mapper.value), source)
        event.key, event.value = map(copy_for_trace, record)
        event.path = source.path
        if source.record_number:
            event.line, event.unit = source.record_number, "record"
        elif source.span:
            self._unnumbered[source.span[0]] = event

    def _number_skipped(self, source: Source) -> None:
        """Count the lines before all skipped records at once, since that reads the file again."""
        if self._unnumbered:
            for offset, line in source.line_numbers(self._unnumbered).items():
                self._unnumbered.pop(offset).line = line

    def _progress(self) -> float:
        span = self._source and self._source.span
        within = span[0] - self._source.start if self._source and span else 0
        return min(1.0, (self._bytes_done + within) / max(1, self._split.length))

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        if isinstance(error, StepError) and error.phase in ("read", "map", "partition"):
            self._locate(error)
        super().__exit__(kind, error, traceback)

    def _locate(self, error: StepError) -> None:
        source = self._source
        if error.path is not None:  # from a job that ran inside this one's mapper
            return
        error.path = place = source.path if source else self._split.path
        if source and source.span and ("record" in error.where or error.phase == "read"):
            error.line = source.record_number or source.line_number(source.span[0])
            place += f", {'record' if source.record_number else 'line'} {error.line:,}"
        error.where = {"input": place} | error.where
        error.hint = _hint(error, self._split) or error.hint
        if source and "record" in error.where:
            record = self._tap.shown((self._mapper.key, self._mapper.value), source)
            error.where["record"] = brief(record)
            if error.phase == "map":
                error.record = record


def _hint(error: StepError, split: Split) -> str:
    line, cause = error.record[1] if error.record else None, error.__cause__
    if isinstance(line, str) and isinstance(cause, TypeError) and "string indices" in str(cause):
        return "The value is a line of text. For named fields, use mr.CsvInput or mr.JsonInput."
    if not isinstance(cause, ValueError | IndexError) or error.phase != "map":
        return ""
    if isinstance(line, Row) and re.match("could not convert|invalid literal", str(cause)):
        return (
            'Let mr.CsvInput(..., types={"name": float}) convert the column. It reads numbers '
            "such as 1.234,5, and gives None for an empty cell."
        )
    if isinstance(line, str) and not line.strip():
        return "This line is blank. Begin the mapper with `if not line.strip(): return`."
    if isinstance(line, str) and error.line == 1 and not split.input.header:
        return "If this first line is a header, read the file with mr.TextInput(..., header=True)."
    return ""


def _guarded(input: Any, source: Source) -> Iterator[Pair]:
    """Read a format that the user wrote, and turn its mistakes into errors that name it."""
    try:
        for record in input.read(source):
            if not isinstance(record, tuple) or len(record) != 2:
                raise RuleError(
                    f"The input format's read method yielded {brief(record)}, which is not a "
                    "(key, value) pair."
                )
            yield record
    except InputError:
        raise
    except Exception as error:
        failure = step_error(error, "input format", type(input).__name__)
        raise failure from failure.__cause__
