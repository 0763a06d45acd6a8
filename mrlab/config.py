"""A job's properties, under Hadoop's old and new names."""

import copy
import re
from collections.abc import Iterator, Mapping
from typing import Any

from mrlab.errors import JobError, UnknownNameError
from mrlab.errors.messages import brief, suggestion

REDUCES = "mapreduce.job.reduces"
JOB_NAME = "mapreduce.job.name"
BLOCK_SIZE = "dfs.blocksize"
REPLICATION = "dfs.replication"
SPLIT_MIN = "mapreduce.input.fileinputformat.split.minsize"
SPLIT_MAX = "mapreduce.input.fileinputformat.split.maxsize"
RECURSIVE = "mapreduce.input.fileinputformat.input.dir.recursive"
DELIMITER = "textinputformat.record.delimiter"
KEY_VALUE_SEPARATOR = "mapreduce.input.keyvaluelinerecordreader.key.value.separator"
LINES_PER_MAP = "mapreduce.input.lineinputformat.linespermap"
SORT_MB = "mapreduce.task.io.sort.mb"
SORT_FACTOR = "mapreduce.task.io.sort.factor"
SPILL_PERCENT = "mapreduce.map.sort.spill.percent"
MIN_SPILLS = "mapreduce.map.combine.minspills"
MAP_COMPRESS = "mapreduce.map.output.compress"
MAP_CODEC = "mapreduce.map.output.compress.codec"
OUTPUT_SEPARATOR = "mapreduce.output.textoutputformat.separator"
OUTPUT_COMPRESS = "mapreduce.output.fileoutputformat.compress"
OUTPUT_CODEC = "mapreduce.output.fileoutputformat.compress.codec"
OUTPUT_COMPRESS_TYPE = "mapreduce.output.fileoutputformat.compress.type"
LAZY_OUTPUT = "mapreduce.output.lazyoutputformat.outputformat"
MARK_SUCCESS = "mapreduce.fileoutputcommitter.marksuccessfuljobs"
SKIP_RECORDS = "mapreduce.map.skip.maxrecords"
SKIP_GROUPS = "mapreduce.reduce.skip.maxgroups"
PARTITIONER = "mapreduce.job.partitioner.class"
SORT_COMPARATOR = "mapreduce.job.output.key.comparator.class"
GROUP_COMPARATOR = "mapreduce.job.output.group.comparator.class"
PARTITIONER_OPTIONS = "mapreduce.partition.keypartitioner.options"
PARTITIONER_FIELDS = "num.key.fields.for.partition"
COMPARATOR_OPTIONS = "mapreduce.partition.keycomparator.options"
FIELD_SEPARATOR = "mapreduce.map.output.key.field.separator"
LOG_KB = "mapreduce.task.userlog.limit.kb"
MAX_COUNTERS = "mapreduce.job.counters.max"
TASK_PARTITION = "mapreduce.task.partition"
TASK_IS_MAP = "mapreduce.task.ismap"
MAP_ATTEMPTS = "mapreduce.map.maxattempts"
REDUCE_ATTEMPTS = "mapreduce.reduce.maxattempts"
TIMEOUT = "mapreduce.task.timeout"
MAPS = "mapreduce.job.maps"
NEW_API = "mapred.mapper.new-api"
DEFAULT_FS = "fs.defaultFS"
TRACKER = "mapreduce.jobtracker.address"
MAX_RECORD_BYTES = "mrlab.record.max.bytes"
MAX_CALL_PAIRS = "mrlab.call.max.pairs"
MAX_CALL_BYTES = "mrlab.call.max.bytes"
MAX_CACHE_BYTES = "mrlab.cache.max.bytes"
MAX_OUTPUT_NAMES = "mrlab.output.max.names"
MAX_TASKS = "mrlab.job.max.tasks"
LINE_BREAKS = "mrlab.output.line.breaks"
SEED = "mrlab.seed"
ROUND = "mrlab.round"

_DEFAULT_CODEC = "org.apache.hadoop.io.compress.DefaultCodec"

DEFAULTS: Mapping[str, Any] = {
    REDUCES: 1,
    BLOCK_SIZE: 128 * 2**20,
    SPLIT_MIN: 0,
    RECURSIVE: False,
    KEY_VALUE_SEPARATOR: "\t",
    LINES_PER_MAP: 1,
    SORT_MB: 100,
    SORT_FACTOR: 10,
    SPILL_PERCENT: 0.8,
    MIN_SPILLS: 3,
    MAP_COMPRESS: False,
    MAP_CODEC: _DEFAULT_CODEC,
    OUTPUT_SEPARATOR: "\t",
    OUTPUT_COMPRESS: False,
    OUTPUT_CODEC: _DEFAULT_CODEC,
    OUTPUT_COMPRESS_TYPE: "RECORD",
    FIELD_SEPARATOR: "\t",
    LOG_KB: 64,
    MAX_COUNTERS: 120,
    SKIP_RECORDS: 0,
    SKIP_GROUPS: 0,
    MAP_ATTEMPTS: 4,
    REDUCE_ATTEMPTS: 4,
    TIMEOUT: 60_000,
    MAX_RECORD_BYTES: 64 * 2**20,
    MAX_CALL_PAIRS: 5_000_000,
    MAX_CALL_BYTES: 2**29,
    MAX_CACHE_BYTES: 2**30,
    MAX_OUTPUT_NAMES: 1000,
    MAX_TASKS: 100_000,
    SEED: 0,
}

NEW_NAMES = {
    "mapred.reduce.tasks": REDUCES,
    "mapred.map.tasks": MAPS,
    "mapred.job.name": JOB_NAME,
    "mapred.min.split.size": SPLIT_MIN,
    "mapred.max.split.size": SPLIT_MAX,
    "mapred.input.dir.recursive": RECURSIVE,
    "io.sort.mb": SORT_MB,
    "io.sort.factor": SORT_FACTOR,
    "io.sort.spill.percent": SPILL_PERCENT,
    "min.num.spills.for.combine": MIN_SPILLS,
    "dfs.block.size": BLOCK_SIZE,
    "fs.default.name": DEFAULT_FS,
    "mapred.job.tracker": TRACKER,
    "mapred.textoutputformat.separator": OUTPUT_SEPARATOR,
    "key.value.separator.in.input.line": KEY_VALUE_SEPARATOR,
    "mapred.line.input.format.linespermap": LINES_PER_MAP,
    "mapred.text.key.partitioner.options": PARTITIONER_OPTIONS,
    "mapred.text.key.comparator.options": COMPARATOR_OPTIONS,
    "map.output.key.field.separator": FIELD_SEPARATOR,
    "mapreduce.partitioner.class": PARTITIONER,
    "mapred.partitioner.class": PARTITIONER,
    "mapred.output.key.comparator.class": SORT_COMPARATOR,
    "mapred.output.value.groupfn.class": GROUP_COMPARATOR,
    "mapred.compress.map.output": MAP_COMPRESS,
    "mapred.map.output.compression.codec": MAP_CODEC,
    "mapred.output.compress": OUTPUT_COMPRESS,
    "mapred.output.compression.codec": OUTPUT_CODEC,
    "mapred.output.compression.type": OUTPUT_COMPRESS_TYPE,
    "mapred.lazy.output.format": LAZY_OUTPUT,
    "mapred.skip.map.max.skip.records": SKIP_RECORDS,
    "mapred.skip.reduce.max.skip.groups": SKIP_GROUPS,
    "mapred.userlog.limit.kb": LOG_KB,
    "mapred.task.partition": TASK_PARTITION,
    "mapred.map.max.attempts": MAP_ATTEMPTS,
    "mapred.reduce.max.attempts": REDUCE_ATTEMPTS,
    "mapred.task.timeout": TIMEOUT,
    "mapred.task.is.map": TASK_IS_MAP,
    "mapreduce.job.counters.limit": MAX_COUNTERS,
}

_STREAMING = [
    f"stream.{name}".format(side)
    for side in ("map", "reduce")
    for name in (
        "num.{}.output.key.fields",
        "{}.output.field.separator",
        "{}.input.field.separator",
    )
]
_KNOWN = frozenset(
    {*DEFAULTS, *_STREAMING, *NEW_NAMES, *NEW_NAMES.values()}
    | {DELIMITER, REPLICATION, ROUND, LINE_BREAKS, MARK_SUCCESS}
)
_REFERENCE = re.compile(r"\$\{([^}$ ]+)\}")
_MAX_REFERENCES = 20  # Hadoop's limit, which ends a property that refers to itself
_SIZE = re.compile(r"([+-]?\d+)([kmgt]?)")


class Config(Mapping[str, Any]):
    """A job's read-only properties. Of several layers the last wins, whichever name it uses.

    >>> conf = Config({"mapreduce.job.reduces": 2}, {"mapred.reduce.tasks": "3"})
    >>> conf.get_int("mapreduce.job.reduces")
    3
    >>> Config({"city": "Oslo", "file": "${city}.csv"})["file"]
    'Oslo.csv'
    """

    def __init__(self, *layers: Mapping[str, Any] | None) -> None:
        self._given: dict[str, Any] = {}
        for layer in layers:
            if isinstance(layer, Config):
                self._given.update(layer._given)
            elif isinstance(layer, Mapping):
                self._given.update(_checked(name, value) for name, value in layer.items())
            elif layer is not None:
                raise JobError(f"conf must be a dict of properties, not {brief(layer)}.")

    def __getitem__(self, name: str) -> Any:
        value = self._raw(name)
        return self._expanded(name, value) if isinstance(value, str) and "${" in value else value

    def __contains__(self, name: object) -> bool:
        name = NEW_NAMES.get(str(name), name)
        return name in self._given or name in DEFAULTS

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401

    def __iter__(self) -> Iterator[str]:
        return iter({**DEFAULTS, **self._given})

    def __len__(self) -> int:
        return len({**DEFAULTS, **self._given})

    def __repr__(self) -> str:
        return f"Config({self._given!r})"

    @property
    def given(self) -> dict[str, Any]:
        """The properties that were set, before any ${name} is expanded."""
        return dict(self._given)

    def is_set(self, name: str) -> bool:
        """Say whether this property was given, rather than left at its default."""
        return NEW_NAMES.get(name, name) in self._given

    def get_int(self, name: str, default: int | None = None, *, least: int | None = None) -> int:
        """Return a property as a whole number. Text such as "64m" counts in powers of 1024."""
        value = self[name] if default is None else self.get(name, default)
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        match = _SIZE.fullmatch(str(value).strip().lower())
        number = int(match[1]) * 1024 ** " kmgt".index(match[2] or " ") if match else None
        if number is None or (least is not None and number < least):
            floor = "" if least is None else f" of at least {least}"
            raise JobError(f"{name} must be a whole number{floor}, not {brief(value)}.")
        return int(number)

    def get_float(self, name: str, default: float | None = None) -> float:
        value = self[name] if default is None else self.get(name, default)
        try:
            return float(value)
        except (TypeError, ValueError):
            raise JobError(f"{name} must be a number, not {brief(value)}.") from None

    def get_bool(self, name: str, default: bool | None = None) -> bool:
        value = self[name] if default is None else self.get(name, default)
        word = str(value).strip().lower()
        if word not in ("true", "false"):
            raise JobError(f"{name} must be true or false, not {brief(value)}.")
        return word == "true"

    def _raw(self, name: str) -> Any:
        name = NEW_NAMES.get(name, name)
        if name in self._given:
            return self._given[name]
        if name in DEFAULTS:
            return DEFAULTS[name]
        raise UnknownNameError(
            f"The property {name!r} is not set.{suggestion(name, self._given)} "
            f"Pass conf={{{name!r}: ...}} to the job or to run."
        )

    def _expanded(self, name: str, text: str) -> str:
        """Replace each ${other}. One that names no property stays as it is."""
        for _ in range(_MAX_REFERENCES + 1):
            match = next((m for m in _REFERENCE.finditer(text) if m[1] in self), None)
            if match is None:
                return text
            text = text[: match.start()] + str(self._raw(match[1])) + text[match.end() :]
        raise JobError(f"The property {name} refers to itself, or to over 20 others.")


def _checked(name: Any, value: Any) -> tuple[str, Any]:
    """Return the property under its new name, and refuse a mistyped one, which Hadoop ignores."""
    if not isinstance(name, str):
        raise JobError(f"A property's name must be text, not {brief(name)}.")
    if name not in _KNOWN and "." in name:
        ours = name.startswith("mrlab.")
        hint = suggestion(name, _KNOWN, cutoff=0.6 if ours else 1 - 1.05 / len(name))  # one slip
        if hint or ours:
            raise JobError(f"There is no property {name!r}.{hint}")
    try:
        return NEW_NAMES.get(name, name), copy.deepcopy(value)
    except TypeError as error:
        raise JobError(f"The property {name} cannot be sent to tasks: {error}.") from None
