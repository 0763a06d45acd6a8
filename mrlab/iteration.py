"""Rounds of a job until its result settles: k-means, PageRank, breadth-first search."""

import copy
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from mrlab import config
from mrlab.backends.factory import BackendFactory
from mrlab.backends.in_process import InProcess
from mrlab.config import Config
from mrlab.counters import Counters
from mrlab.engine.commit.output_folder import OutputFolder, PartTask
from mrlab.engine.runtime.plan import Backend
from mrlab.errors import JobError, MapReduceError, StepError
from mrlab.errors.arguments import whole_number
from mrlab.errors.messages import brief
from mrlab.errors.tracebacks import EngineFramesHidden
from mrlab.formats.output import output_format_named
from mrlab.formats.store import IN_MEMORY, Pairs
from mrlab.job import Job
from mrlab.pipeline import Pipeline, PipelineRun, discarded_on_failure
from mrlab.run import Run
from mrlab.submit.inputs import input_formats
from mrlab.submit.interception import is_intercepted
from mrlab.submit.signatures import check_parameters
from mrlab.views.jobs_view import JobsView, RoundOfJobs
from mrlab.writables.fingerprint import fingerprint, fingerprint_of_all

_NO_STATE: Any = object()


@dataclass(frozen=True, repr=False)
class Round:
    """One round of an iteration, numbered from 1, with the state `before` and `after` it."""

    number: int
    runs: list[Run]
    before: Any
    after: Any

    @property
    def output(self) -> Pairs:
        return self.runs[-1].output

    @property
    def counters(self) -> Counters:
        return PipelineRun(self.runs).counters

    def __repr__(self) -> str:
        return f"<Round {self.number}: {brief(self.after)}>"


@dataclass(eq=False, repr=False)
class Iteration(PipelineRun):
    """The `rounds` of an iteration. Its `state` and `output` are those of the last."""

    rounds: list[Round]

    @property
    def state(self) -> Any:
        return self.rounds[-1].after

    @property
    def graph(self) -> Any:
        """The graph of the last round's jobs."""
        return PipelineRun(self.rounds[-1].runs).graph

    def show(self) -> JobsView:
        rounds = [
            RoundOfJobs([(run.trace, run.rerun) for run in round.runs], round.before, round.after)
            for round in self.rounds
        ]
        passed_on = "input" if isinstance(self.state, Pairs) else "state"
        return JobsView(rounds, loop=f"the next round's {passed_on}")


class NotConvergedError(MapReduceError):
    """The loop reached `max_rounds`. `.iteration` holds the rounds that ran.

    >>> import mrlab as mr
    >>> grow = mr.Job(mapper=lambda name, n: [(name, n + 1)])
    >>> mr.iterate(grow, mr.records({"n": 0}), max_rounds=3)
    Traceback (most recent call last):
    mrlab.iteration.NotConvergedError: The loop has not finished after 3 rounds...
    """

    iteration: Iteration


def iterate(
    job: Job | Pipeline | Callable[[Any], Job | Pipeline],
    input: Any,
    *,
    state: Any = _NO_STATE,
    update: Callable[[Any, Any], Any] | None = None,
    chain: bool = False,
    until: Callable[[Round], bool] | None = None,
    rounds: int | None = None,
    max_rounds: int = 50,
    **options: Any,
) -> Iteration:
    """Run a job again and again. Each run is called a round.

    Without `state`, each round reads the output of the one before.

    With `state`, every round reads `input`, and tasks find the state in `ctx.conf["state"]`.
    `job` may also be a function that makes a job from the state. `update(state, run)` returns the
    next state, which by default is `dict(run.output)`. With `chain=True`, there is a state and each
    round also reads the output of the one before.

    The loop stops after the given number of `rounds`, or when `until(round)` is true. Without
    either, it stops when a round changes nothing. If it has not stopped after `max_rounds`, it
    raises `NotConvergedError`. Other keywords are passed to `run`.

    >>> import mrlab as mr
    >>> def halve(name, number):
    ...     yield name, number // 2
    >>> result = mr.iterate(mr.Job(mapper=halve), mr.records([("n", 4)]))
    >>> [list(round.output) for round in result.rounds]
    [[('n', 2)], [('n', 1)], [('n', 0)], [('n', 0)]]
    """
    with EngineFramesHidden():
        if state is _NO_STATE and (update or not isinstance(job, Job | Pipeline)):
            raise JobError("Pass the state for the first round as state=...")
        cap = (
            whole_number("rounds", rounds, 1)
            if rounds is not None
            else whole_number("max_rounds", max_rounds, 1)
        )
        for name, function, given in (
            ("update", update, ["state", "run"]),
            ("until", until, ["round"]),
        ):
            if function is not None:
                check_parameters(name, function, given)
        factory = BackendFactory.among(options)
        factory.keeps_workers = False  # beside many rounds, starting them again costs little
        loop = _Loop(job, input_formats(input), state, update or _as_dict, chain, options)
        with discarded_on_failure(loop.runs), factory:
            while len(loop.rounds) < cap:
                latest = loop.next_round()
                if until(latest) if until else rounds is None and loop.settled:
                    return loop.finish()
            if rounds is not None:
                return loop.finish()
        error = NotConvergedError(
            f"The loop has not finished after {cap} rounds. {loop.diagnosis()}"
        )
        error.iteration = loop.result()
        raise error


def _as_dict(state: Any, run: Any) -> Any:
    mapping = {key: value for key, value in run.output if isinstance(key, Hashable)}
    if len(mapping) < len(run.output):
        raise JobError(
            "The output cannot become a dict, because its keys repeat or are lists. Pass update=, "
            "a function that returns the next state."
        )
    return mapping


def _fingerprint(task: PartTask) -> int:
    return fingerprint_of_all(task.part)


class _Loop:
    def __init__(
        self, job: Any, inputs: Any, state: Any, update: Any, chain: bool, options: dict[str, Any]
    ) -> None:
        self.job, self.inputs, self.update, self.options = job, inputs, update, options
        self.factory: BackendFactory = options["backend"]
        self.has_state = state is not _NO_STATE
        self.chain = chain or not self.has_state
        self.state = state if self.has_state else None
        self.rounds: list[Round] = []
        self.runs: list[Run] = []
        # What each round started from. The first input is not yet pairs, so it equals nothing.
        self.starts: list[Any] = [None if self.chain else fingerprint(state)]
        with self.factory:
            self.pipeline().refuse_output(inputs, options)
        self.writing = {name: options.pop(name, None) for name in ("output", "overwrite")}

    def pipeline(self) -> Pipeline:
        made = isinstance(self.job, Job | Pipeline)
        pipeline = Pipeline(self.job if made else self.job(copy.deepcopy(self.state)))
        self.jobs = pipeline.jobs  # the latest
        return pipeline

    def next_round(self) -> Round:
        number, before = len(self.rounds) + 1, self.state
        about = {config.ROUND: number} | ({"state": before} if self.has_state else {})
        options = self.options | {"conf": Config(self.options.get("conf"), about)}
        input = self.inputs
        if self.rounds and self.chain:
            input = self.rounds[-1].runs[-1]
            options.pop("splits", None)  # the parts are files, with splits of their own
        try:
            result = self.pipeline().run(input, **options)
        except StepError as error:
            error.where["round"] = str(number)
            raise
        self.runs += result.runs
        self.state = self.update(copy.deepcopy(before), result) if self.has_state else result.output
        if self.state is None:
            raise JobError("update must return the next state, and it returned None.")
        parts = list(map(PartTask, result.parts))
        small = sum(part.size for part in result.parts) <= IN_MEMORY and not self.factory.writes
        backend = InProcess(progress=False) if small else self._backend()
        output = sum(backend.run("compare", _fingerprint, parts)) if self.chain else 0
        self.starts.append(output + (fingerprint(self.state) if self.has_state else 0))
        self.rounds.append(Round(number, result.runs, before, self.state))
        return self.rounds[-1]

    def _backend(self) -> Backend:
        """Return the backend for work on a round's parts, which may be in Spark."""
        if is_intercepted():  # the jobs have not run on their own backend either
            return InProcess(progress=False)
        job = self.jobs[-1]
        conf = Config(job.conf, self.options.get("conf"))
        return self.factory.backend(conf, job.functions(), progress=False)

    @property
    def settled(self) -> bool:
        return bool(self.starts[-1] == self.starts[-2])

    def diagnosis(self) -> str:
        for later, start in enumerate(self.starts):
            if (earlier := self.starts.index(start)) < later:
                return (
                    f"Round {later + 1} started from the same input as round {earlier + 1}, so "
                    "the rounds only repeat. Does each round read what the one before it wrote, "
                    "and can `until` ever be true?"
                )
        return (
            "Each round still changes the result. Floats may never become exactly equal. Use "
            "until= to stop at a tolerance, when the change is small enough, or raise max_rounds."
        )

    def result(self) -> Iteration:
        return Iteration(self.runs, self.rounds)

    def finish(self) -> Iteration:
        """Write the last round's output, if that was asked for, and return the result."""
        path, last = self.writing["output"], self.rounds[-1].runs[-1]
        if path is not None:
            conf = Config(self.jobs[-1].conf, self.options.get("conf"))
            output_format = output_format_named(self.options.get("output_format", "text"), conf)
            folder = OutputFolder(path, bool(self.writing["overwrite"]), [])
            with folder.staging():
                named = last.named_parts.values()
                folder.commit(last.parts, output_format, conf, self._backend(), named)
            last.folder = path
        return self.result()
