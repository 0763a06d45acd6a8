"""The result of a job."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mrlab.counters import REDUCE_INPUT_RECORDS, Counters
from mrlab.errors import UnknownNameError
from mrlab.errors.arguments import whole_number
from mrlab.errors.messages import brief, listed, suggestion
from mrlab.errors.tracebacks import EngineFramesHidden
from mrlab.formats.files import PathLike
from mrlab.formats.folders import TemporaryFolder
from mrlab.formats.records import RecordInput
from mrlab.formats.splits import Split
from mrlab.formats.store import Pairs, Part
from mrlab.trace import Skip, Trace
from mrlab.views.figures.files import new_file, save_pages
from mrlab.views.lineage import Lineage, find_causes
from mrlab.views.palette import Palette
from mrlab.views.prediction import Figure, Prediction
from mrlab.views.rerun import Rerun
from mrlab.views.run_view import RunView
from mrlab.views.timeline_view import Timeline
from mrlab.views.view import Shown

if TYPE_CHECKING:
    import pandas as pd


@dataclass(eq=False, repr=False)
class Run(Shown):
    """The result of a job. As the last line of a cell, it shows the job's steps.

    parts: the pairs that each reduce task wrote, each with its `.name`.
    splits: what each map task read.
    logs: what each task printed, by task: `run.logs["map 0"]`.
    trace: the events of every phase.
    folder: where the part files are, if `output=` was given.

    >>> import mrlab as mr
    >>> job = mr.Job(mapper=mr.token_count_mapper, reducer=mr.sum_reducer, reducers=2)
    >>> run = job.run(mr.text("the cat\\nthe dog\\n"))
    >>> run.parts, run.counters["Map output records"]
    ([[('the', 2)], [('cat', 1), ('dog', 1)]], 4)
    """

    parts: list[Part]
    splits: list[Split]
    logs: dict[str, str]
    trace: Trace
    folder: PathLike | None
    stand_in: bool  # whether any of the input was generated in place of real data
    again: Callable[..., "Run"]
    named_parts: dict[str, list[Part]]

    @cached_property
    def output(self) -> Pairs:
        """The pairs of all parts, in order. Large output is read from disk as it is needed."""
        return Pairs([block for part in self.parts for block in part.blocks])

    @cached_property
    def named(self) -> "NamedOutputs":
        """What the steps gave to `ctx.write`, by name: `run.named["rare"]`."""
        return NamedOutputs(
            {
                name: NamedOutput(self.named_parts[name], self.stand_in, self.folder)
                for name in sorted(self.named_parts)
            }
        )

    @property
    def skipped(self) -> list[Skip]:
        """The bad records that the job skipped, each with its `.path`, `.line` and `.error`."""
        return self.trace.of(Skip)

    @cached_property
    def counters(self) -> Counters:
        return self.trace.counters

    def to_frame(self, key: str = "key", value: str = "value") -> "pd.DataFrame":
        """Return the output as a table of two columns, which may be given names."""
        return frame_of(self.output, [key, value])

    def show(self, *views: str) -> RunView:
        """Show all the views as tabs, or those that are named.

        They are "stepper", "splits", "combiner", "partitions", "sort", "counters", "lineage" and,
        on an `mr.Cluster`, "timeline".
        """
        with EngineFramesHidden():
            return RunView(self.trace, self.rerun, *views)

    def save_slides(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Save the run as a PDF with one slide for each phase."""
        with EngineFramesHidden():
            target = new_file(path, (".pdf",), overwrite)
            return save_pages(self.show("stepper").slides(), target)

    @property
    def timeline(self) -> Timeline:
        """The attempts of a run on an `mr.Cluster`, node by node."""
        with EngineFramesHidden():
            return Timeline(self.trace, self.rerun)

    def why(self, key: Any, limit: int = 200, *, allow_writes: bool = False) -> Lineage:
        """Find the reduce call, pairs and input records behind the results with this key.

        It runs the job again, keeping up to `limit` pairs from each map task. Steps that
        write outside their task may do so again only with `allow_writes`.

        >>> import mrlab as mr
        >>> job = mr.Job(mapper=mr.token_count_mapper, reducer=mr.sum_reducer)
        >>> job.run(mr.text("the cat\\na dog\\nthe end\\n")).why("the").lines
        ['the cat', 'the end']
        """
        with EngineFramesHidden():
            limit = whole_number("limit", limit, 1)
            rerun = partial(self.rerun, allow_writes=allow_writes)
            causes = find_causes(self.trace, rerun, key, limit, self.output)
        again = partial(find_causes, self.trace, rerun, key, limit)
        return Lineage(causes, self.trace, Palette(self.trace), again)

    def predict(
        self,
        figure: Figure = REDUCE_INPUT_RECORDS,
        question: str | None = None,
        *,
        choices: Iterable[Any] | None = None,
        ordered: bool = False,
    ) -> Prediction:
        """Ask the reader to guess something about this run, and mark the guess.

        `figure` is the name of a counter, the name of a phase ("map", "shuffle", "group" or
        "output"), or a function of the trace that returns a number, text or pairs. With `choices`,
        the reader picks one of them. With `ordered`, pairs must be typed in the right order.

        >>> import mrlab as mr
        >>> print(mr.Job().run(mr.text("a\\nb\\n")).predict("Map input records"))
        Predict
        How many times is the mapper called?
        <BLANKLINE>
        Run this cell to check your guess.
        """
        with EngineFramesHidden():
            return Prediction(self.trace, self.output, figure, question, choices, ordered)

    @property
    def rerun(self) -> Rerun:
        """A function for the views, which gives this run's trace with some choices changed."""
        return Rerun(self.again, self.output)

    def discard(self) -> None:
        """Delete the output's temporary files now, rather than when it is no longer in use."""
        for pairs in [self.output, *self.named.values()]:
            for file, _, _ in pairs.blocks:
                if isinstance(file.owner, TemporaryFolder):
                    file.owner.remove()

    def as_input(self, mapper: Any = None) -> RecordInput:
        """Return the output as the next job's input, with its types. Each part is a file."""
        return RecordInput(self.parts, mapper, self.stand_in, self.folder)


class NamedOutput(Pairs):
    """The pairs of one named output. Like a run, it has `parts` and can be a job's input."""

    def __init__(self, parts: list[Part], stand_in: bool, folder: PathLike | None) -> None:
        super().__init__([block for part in parts for block in part.blocks])
        self.parts, self._stand_in, self._folder = parts, stand_in, folder

    def to_frame(self, key: str = "key", value: str = "value") -> "pd.DataFrame":
        return frame_of(self, [key, value])

    def as_input(self, mapper: Any = None) -> RecordInput:
        return RecordInput(self.parts, mapper, self._stand_in, self._folder)


class NamedOutputs(dict[str, NamedOutput]):
    def __missing__(self, name: str) -> NamedOutput:
        others = f"It wrote {listed(map(repr, self))}." if self else "It never called ctx.write."
        raise UnknownNameError(
            f"The job wrote no pair to {brief(name)}.{suggestion(name, self)} {others} If that "
            f"can happen, write run.named.get({brief(name)}, [])."
        )


def frame_of(pairs: Pairs, names: list[str]) -> "pd.DataFrame":
    import pandas as pd

    columns = list(zip(*pairs, strict=True)) or [(), ()]
    return pd.concat(map(series_of, columns), axis=1, keys=names)


def series_of(column: Sequence[Any]) -> "pd.Series[Any]":
    """Make a column for pandas, which would round integers that stand beside a None or a float."""
    import pandas as pd

    return pd.Series(list(column), dtype=object if _mixed(column) else None)


def _mixed(column: Sequence[Any]) -> bool:
    integers = sum(isinstance(item, int) for item in column)
    return 0 < integers < len(column)
