"""Running a plan: each job once, after those that it reads."""

import pickle
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from mrlab import config
from mrlab.config import Config
from mrlab.counters import CounterName, Counters
from mrlab.engine.runtime.context import Context
from mrlab.errors import QueryError
from mrlab.formats.base import InputFormat
from mrlab.formats.files import File
from mrlab.formats.folders import TemporaryFolder
from mrlab.formats.splits import FileRange
from mrlab.formats.store import BlockFile, Pair, Part, PartWriter
from mrlab.job import Job
from mrlab.relational.functions.randomness import start_task
from mrlab.relational.sources import Reader
from mrlab.relational.stages import Branch, Flow, Stage, Table, as_row, stages_of
from mrlab.relational.steps import combiner_of, mapper_of, reducer_of
from mrlab.relational.tally import COUNT
from mrlab.run import Run

MOST_CACHED_ROWS = 1_000_000


class Execution:
    """An execution runs the jobs of one statement. `options` are keywords of `Job.run`."""

    def __init__(self, conf: Config, options: Mapping[str, Any]) -> None:
        self.runs: list[Run] = []
        self.stand_in = False
        self._conf = Config({config.MAX_COUNTERS: 10_000}, conf)  # each column may have one
        self._options = options
        self._done: dict[Stage, Run] = {}
        self._own: dict[CounterName, int] = {}  # of what the driver reads itself
        driver = Context(self._conf, {}, 0, self._own, "mapper")  # for what needs no job
        COUNT.set(driver.count)
        start_task(driver)

    @property
    def counters(self) -> Counters:
        return Counters([self._own, *(run.counters for run in self.runs)])

    def run(self, last: Stage, **output: Any) -> Run:
        for stage in stages_of(last)[:-1]:
            self._done[stage] = self._run(stage)
        return self._run(last, **output)

    def _run(self, stage: Stage, **output: Any) -> Run:
        inputs = [self._input(branch) for branch in stage.branches]
        cache: dict[str, Any] = {table.name: self._table(table) for table in stage.tables}
        for operator in stage.all_operators:
            cache.update(operator.files)
        job = Job(
            reducer=reducer_of(stage),
            combiner=combiner_of(stage),
            reducers=stage.reducers,
            conf=self._conf,
            cache=cache,
            name=f"job {len(self.runs) + 1}: {stage.title}",
            **stage.options,
        )
        options = dict(self._options)
        if all(isinstance(branch.source, Stage) for branch in stage.branches):
            options.pop("splits", None)  # the parts are files, with splits of their own
        self.runs.append(job.run(inputs, **options, **output))
        self.stand_in |= self.runs[-1].stand_in
        return self.runs[-1]

    def _input(self, branch: Branch) -> InputFormat:
        if isinstance(branch.source, Stage):
            input: InputFormat = self._done[branch.source].as_input()
            input.splittable = not branch.whole
            reader = _pair_reader(len(branch.reads))
        else:
            input, reader = branch.source.opened(branch.reads, self._conf)
        input.mapper = mapper_of(branch, reader)
        return input

    def _table(self, table: Table) -> File:
        pairs = self._done[table.stage].output if table.stage else self._read(table.flow)
        width = len(table.flow.layout)
        rows = [as_row(*pair, width) for pair in islice(pairs, MOST_CACHED_ROWS + 1)]
        if len(rows) > MOST_CACHED_ROWS:
            raise QueryError(
                f"The table that is to be joined in memory has over {MOST_CACHED_ROWS:,} rows. "
                "Use an ordinary join, without MAPJOIN, hive.auto.convert.join or USING "
                "'replicated'."
            )
        data = pickle.dumps(rows)
        return File(table.name, len(data), content=data)

    def fetch(self, flow: Flow, most: int | None = None) -> Part:
        """Read rows without a job. They are copied, so that they outlast their table."""
        folder, pairs = TemporaryFolder(), islice(self._read(flow), most)
        writer = PartWriter("rows", BlockFile(folder.path / "rows"))
        while batch := list(islice(pairs, 1000)):
            writer.write([key for key, _ in batch], [value for _, value in batch], 0)
        part = writer.close()
        part.belong_to(folder)
        return part

    def _read(self, flow: Flow) -> Iterator[Pair]:
        for input in map(self._input, flow.branches):
            for file in input.files(self._conf):
                yield from self._mapped(input, file)

    def _mapped(self, input: InputFormat, file: File) -> Iterator[Pair]:
        mapper = input.mapper()
        mapper.ctx = Context(self._conf, {}, 0, self._own, "mapper")
        mapper.ctx.path = file.path
        mapper.setup()
        self.stand_in |= file.stand_in
        with input.source(FileRange(file, 0, file.size), self._conf) as source:
            for key, value in input.read(source):
                yield from mapper.map(key, value)


def _pair_reader(width: int) -> Reader:
    return lambda ctx: lambda key, value: as_row(key, value, width)
