"""Learn MapReduce and prototype jobs, with Hadoop's splits, partitions and counters.

>>> import mrlab as mr
>>> job = mr.Job(mapper=mr.token_count_mapper, reducer=mr.sum_reducer)
>>> job.run(mr.text("the cat\\nthe dog\\n")).output
[('cat', 1), ('dog', 1), ('the', 2)]
"""

from importlib import import_module
from typing import Any

from mrlab import datasets, testing, trace
from mrlab.checker import check
from mrlab.cluster.cluster import Cluster
from mrlab.cluster.costs import Costs
from mrlab.engine.runtime.classes import Mapper, Reducer
from mrlab.engine.runtime.context import Context
from mrlab.engine.runtime.schedule import Schedule
from mrlab.errors import (
    DataError,
    HdfsError,
    InputError,
    JobError,
    JobFailedError,
    MapReduceError,
    OutputError,
    QueryError,
    StepError,
    WorkerError,
)
from mrlab.formats.base import InputFormat
from mrlab.formats.csv_input import CsvInput
from mrlab.formats.json_input import JsonInput
from mrlab.formats.parquet_input import ParquetInput
from mrlab.formats.pattern_input import PatternInput
from mrlab.formats.records import records
from mrlab.formats.sequence import SequenceInput
from mrlab.formats.text import CombineInput, KeyValueInput, NLineInput, TextInput, text
from mrlab.formats.whole_files import WholeFileInput
from mrlab.iteration import NotConvergedError, iterate
from mrlab.job import Job
from mrlab.lib.key_fields import KeyFieldOrder, KeyFieldPartitioner
from mrlab.lib.partitioners import TotalOrderPartitioner, hash_partitioner
from mrlab.lib.steps import (
    identity_mapper,
    identity_reducer,
    inverse_mapper,
    regex_mapper,
    sum_reducer,
    token_count_mapper,
)
from mrlab.lib.streaming.step import streaming
from mrlab.mrjobs import from_mrjob
from mrlab.pipeline import Pipeline
from mrlab.run import Run
from mrlab.submit.scheduling import scheduled
from mrlab.system import browser
from mrlab.views.compare import compare
from mrlab.views.self_test import self_test
from mrlab.writables import Long, descending, hash_code, serialize, size_of

__version__ = "0.1.0.dev0"

if browser.IN_BROWSER:
    browser.prepare()


def __getattr__(name: str) -> Any:
    """`mr.plots`, `mr.examples`, `mr.hive` and `mr.pig` are loaded when they are first used."""
    if name in ("examples", "hive", "pig", "plots"):
        return import_module(f"mrlab.{name}")
    raise AttributeError(f"module 'mrlab' has no attribute {name!r}")


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext mrlab` adds the magics."""
    import_module("mrlab.magics").register(shell)


__all__ = [
    "Cluster",
    "CombineInput",
    "Context",
    "Costs",
    "CsvInput",
    "DataError",
    "HdfsError",
    "InputError",
    "InputFormat",
    "Job",
    "JobError",
    "JobFailedError",
    "JsonInput",
    "KeyFieldOrder",
    "KeyFieldPartitioner",
    "KeyValueInput",
    "Long",
    "MapReduceError",
    "Mapper",
    "NLineInput",
    "NotConvergedError",
    "OutputError",
    "ParquetInput",
    "PatternInput",
    "Pipeline",
    "QueryError",
    "Reducer",
    "Run",
    "Schedule",
    "SequenceInput",
    "StepError",
    "TextInput",
    "TotalOrderPartitioner",
    "WholeFileInput",
    "WorkerError",
    "check",
    "compare",
    "datasets",
    "descending",
    "from_mrjob",
    "hash_code",
    "hash_partitioner",
    "identity_mapper",
    "identity_reducer",
    "inverse_mapper",
    "iterate",
    "records",
    "regex_mapper",
    "scheduled",
    "self_test",
    "serialize",
    "size_of",
    "streaming",
    "sum_reducer",
    "testing",
    "text",
    "token_count_mapper",
    "trace",
]
