"""Jobs in a chain: each reads what the one before it wrote."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from mrlab.backends.factory import BackendFactory
from mrlab.counters import Counters
from mrlab.engine.runtime.schedule import Schedule
from mrlab.errors import JobError, StepError
from mrlab.errors.messages import brief
from mrlab.errors.tracebacks import EngineFramesHidden
from mrlab.formats.records import RecordInput
from mrlab.formats.store import Pairs, Part
from mrlab.job import Job
from mrlab.run import NamedOutputs, Run
from mrlab.submit.inputs import input_formats
from mrlab.submit.scheduling import schedule_for
from mrlab.submit.submission import Submission, output_folder
from mrlab.trace import Skip
from mrlab.views.jobs_view import JobsView, RoundOfJobs, job_graph
from mrlab.views.lineage import Lineage
from mrlab.views.view import Shown

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

_FOR_THE_FIRST = ("splits", "split_size")
_FOR_THE_LAST = ("output", "output_format", "overwrite")


@dataclass(eq=False, repr=False)
class PipelineRun(Shown):
    """The runs of several jobs. The output is the last one's, and the counters are totals."""

    runs: list[Run]

    @property
    def output(self) -> Pairs:
        return self.runs[-1].output

    @property
    def parts(self) -> list[Part]:
        return self.runs[-1].parts

    @property
    def named(self) -> NamedOutputs:
        return self.runs[-1].named

    @property
    def skipped(self) -> list[Skip]:
        return [skip for run in self.runs for skip in run.skipped]

    @property
    def counters(self) -> Counters:
        about = f"{len(self.runs)} jobs on {self.runs[0].trace.job.input}"
        return Counters((run.counters for run in self.runs), about)

    def to_frame(self, key: str = "key", value: str = "value") -> "pd.DataFrame":
        return self.runs[-1].to_frame(key, value)

    @property
    def graph(self) -> "nx.DiGraph[str]":
        """The jobs as a networkx graph, with the number of `records` on each edge."""
        return job_graph([run.trace for run in self.runs])

    @property
    def timeline(self) -> Any:
        raise AttributeError("Each job has a timeline of its own, such as .runs[0].timeline.")

    def show(self) -> JobsView:
        return JobsView([RoundOfJobs([(run.trace, run.rerun) for run in self.runs])])

    def why(self, key: Any, limit: int = 200, *, allow_writes: bool = False) -> Lineage:
        """Explain a result of the last job. The records behind it are the earlier job's results."""
        return self.runs[-1].why(key, limit, allow_writes=allow_writes)

    def as_input(self, mapper: Any = None) -> RecordInput:
        return self.runs[-1].as_input(mapper)


@contextmanager
def discarded_on_failure(runs: list[Run]) -> Iterator[None]:
    """Delete these runs' files on an error, since a notebook's traceback would keep them."""
    try:
        yield
    except BaseException:
        for run in runs:
            run.discard()
        raise


class Pipeline:
    """A chain of jobs. Pairs keep their types from one job to the next.

    >>> import mrlab as mr
    >>> count = mr.Job(mapper=mr.token_count_mapper, reducer=mr.sum_reducer)
    >>> rank = mr.Job(mapper=mr.inverse_mapper, sort_key=mr.descending)
    >>> mr.Pipeline(count, rank).run(mr.text("a b b")).output
    [(2, 'b'), (1, 'a')]
    """

    def __init__(self, *jobs: "Job | Pipeline") -> None:
        if not jobs or not all(isinstance(job, Job | Pipeline) for job in jobs):
            raise JobError(f"Write mr.Pipeline(first_job, second_job, ...), not {brief(jobs)}.")
        self.jobs: Sequence[Job] = ()
        for item in jobs:
            added = item.jobs if isinstance(item, Pipeline) else [item]
            self.jobs = (*self.jobs, *added)

    def run(self, input: Any, **options: Any) -> PipelineRun:
        """Run the jobs in turn. This takes the keywords of `Job.run`.

        `splits` and `split_size` apply to the first job, and the keywords for output to the last.
        The others apply to every job, but `reducers` does not change a job that sets its own.
        """
        with EngineFramesHidden():
            inputs = input_formats(input, self.jobs[0].input_format)
            runs: list[Run] = []
            with discarded_on_failure(runs), BackendFactory.among(options):
                self.refuse_output(inputs, options)
                for number, job in enumerate(self.jobs):
                    try:
                        runs.append(
                            job.run(runs[-1] if runs else inputs, **self._for(number, options))
                        )
                    except StepError as error:
                        if len(self.jobs) > 1:
                            error.where["job"] = f"{number + 1} of {len(self.jobs)} in the pipeline"
                        raise
            return PipelineRun(runs)

    def refuse_output(self, inputs: list[Any], options: dict[str, Any]) -> None:
        """Refuse a bad output folder now. The last job would do so only after the others' work."""
        if options.get("output") is not None:
            conf = Submission(self.jobs[0], inputs, conf=options.get("conf")).plan().conf
            files = [file for input in inputs for file in input.files(conf)]
            output_folder(
                options["output"], options.get("overwrite", False), self.jobs, inputs, files
            )

    def _for(self, number: int, options: dict[str, Any]) -> dict[str, Any]:
        job = self.jobs[number]
        others: list[str] = []
        if number > 0:
            others += _FOR_THE_FIRST
        if number < len(self.jobs) - 1:
            others += _FOR_THE_LAST
        own = {name: value for name, value in options.items() if name not in others}
        if job.fixed_reducers(own.get("conf")) is not None:
            own.pop("reducers", None)
        if isinstance(own.get("schedule"), Schedule):
            own["schedule"] = schedule_for(job, own["schedule"], own.get("conf"))
        return own

    def __repr__(self) -> str:
        return f"Pipeline({', '.join(map(repr, self.jobs))})"
