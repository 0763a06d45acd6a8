"""Every error that mrlab raises on purpose."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class MapReduceError(Exception):
    """This is the base class of every error that mrlab raises on purpose.

    >>> import mrlab as mr
    >>> try:
    ...     mr.Job(reducers=-1)
    ... except mr.MapReduceError as error:
    ...     print(error)
    reducers must be a whole number of at least 0, not -1.
    """

    timeline: Any = None  # if it ended a job on the simulated cluster


class JobError(MapReduceError, ValueError):
    """The job or its settings cannot work, whatever the input.

    >>> import mrlab as mr
    >>> mr.Job(reduser=mr.sum_reducer)
    Traceback (most recent call last):
    mrlab.errors.JobError: Job has no keyword 'reduser'. Did you mean 'reducer'?
    """


class UnsendableError(JobError):
    """The job uses an object that exists only in this process."""


class QueryError(JobError):
    """A Hive or Pig statement is mistyped, or asks for what is not supported.

    `line` and `column` count from 1.

    >>> import mrlab as mr
    >>> mr.pig.Grunt().execute("DUMP birds;")
    Traceback (most recent call last):
    mrlab.errors.QueryError: Line 1, column 6: There is no relation birds...
    """

    def __init__(self, problem: str, offset: int | None = None) -> None:
        super().__init__(problem)
        self.offset = offset  # in the script
        self.line = self.column = 0
        self.script = self._quote = ""  # the file that it is in, if that was run by another

    def placed(self, script: str, otherwise: int) -> "QueryError":
        """Work out the line and column, unless a script inside this one has done so."""
        if not self.line:
            offset = min(len(script.rstrip()), otherwise if self.offset is None else self.offset)
            self.line, start = script.count("\n", 0, offset) + 1, script.rfind("\n", 0, offset) + 1
            self.column, first = offset - start + 1, max(start, offset - 70)
            text = script[first : offset + 30].partition("\n")[0].replace("\t", " ").rstrip()
            self._quote = f"\n  {text}\n  {'^':>{offset - first + 1}}"
        return self

    def __str__(self) -> str:
        if not self.line:
            return str(self.args[0])
        line = f"{self.script}, line" if self.script else "Line"
        return f"{line} {self.line}, column {self.column}: {self.args[0]}{self._quote}"


@contextmanager
def blaming(offset: int | None) -> Iterator[None]:
    """Give this offset in the script to any QueryError that has no place yet."""
    try:
        yield
    except QueryError as error:
        error.offset = offset if error.offset is None else error.offset
        raise


class WorkerError(MapReduceError):
    """A process that was to run a task could not load the job, or died.

    >>> import mrlab as mr
    >>> import os
    >>> mr.Job(mapper=lambda offset, line: os._exit(1)).run(mr.text("a"), workers=1)
    Traceback (most recent call last):
    mrlab.errors.WorkerError: ...
    """


class JobFailedError(MapReduceError):
    """The job failed on the simulated cluster. `.timeline` shows what happened.

    >>> import mrlab as mr
    >>> mr.Job().run(mr.text("a"), backend=mr.Cluster(faults="fail map 0 4 times"))
    Traceback (most recent call last):
    mrlab.errors.JobFailedError: ...map 0...
    """


class HdfsError(MapReduceError):
    """A command for the simulated HDFS cannot be carried out.

    >>> import mrlab as mr
    >>> mr.Cluster().shell("-cat /no-such-file")
    Traceback (most recent call last):
    mrlab.errors.HdfsError: ...no-such-file...
    """


class InputError(MapReduceError):
    """The input is missing or cannot be read.

    >>> import mrlab as mr
    >>> mr.Job().run("no-such-file.txt")
    Traceback (most recent call last):
    mrlab.errors.InputError: Input path does not exist: no-such-file.txt ...
    """


class InputChangedError(InputError):
    """An input file is no longer what it was when the job began."""


class ReplayError(MapReduceError):
    """A view cannot run the job again, because that would repeat a side effect."""


class OutputError(MapReduceError):
    """The output cannot be written where or how it was asked for.

    >>> import mrlab as mr
    >>> mr.Job().run(mr.text("a"), output=".")
    Traceback (most recent call last):
    mrlab.errors.OutputError: ...exists...
    """


class DataError(MapReduceError):
    """A course data set cannot be found or downloaded.

    >>> import mrlab as mr
    >>> mr.datasets.file("moby-dick.txt")
    Traceback (most recent call last):
    mrlab.errors.DataError: ...moby-dick.txt...
    """


class CourseError(MapReduceError):
    """An instructor's course cannot be made, graded or exported as asked."""


class RuleError(MapReduceError):
    """A step broke a rule of MapReduce. The engine adds where, as a StepError."""

    def __init__(self, message: str, rule: str = "") -> None:
        super().__init__(message)
        self.rule = rule  # its name, if it is one that the checker teaches


class UnknownNameError(MapReduceError, KeyError):
    """No counter, property, cached file or part has this name."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put the sentence in quotes


class StepError(MapReduceError):
    """A task failed in the job's own code. That code's exception, if any, is the cause.

    >>> import mrlab as mr
    >>> mr.Job(mapper=lambda offset, line: [(int(line), 1)]).run(mr.text("one"))
    Traceback (most recent call last):
    mrlab.errors.StepError: ValueError: invalid literal for int()...
    """

    phase = ""
    step = ""  # such as "mapper words"
    task = ""
    path: str | None = None
    line: int | None = None  # in the input file
    record: Any = None  # the (key, value) that went into the failing call, or its group's key
    hint = ""
    rule = ""

    def __init__(self, problem: str) -> None:
        super().__init__(problem)
        self.where: dict[str, str] = {}  # label to text, each a line of the message

    def __str__(self) -> str:
        task = f" of task {self.task}" if self.task else ""
        phase = f", {self.phase} phase" if self.phase else ""
        lines = [str(self.args[0]), f"  in the {self.step}{phase}{task}"]
        lines += [f"  {label + ':':8}{text}" for label, text in self.where.items()]
        return "\n".join(lines + ([f"Hint: {self.hint}"] if self.hint else []))
