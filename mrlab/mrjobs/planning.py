"""Makes a job of each step of an mrjob class."""

import re
import shlex
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from mrjob.conf import combine_jobconfs
from mrjob.job import MRJob
from mrjob.step import MRStep

from mrlab import config
from mrlab.config import Config
from mrlab.engine.runtime.binding import name_of
from mrlab.engine.runtime.classes import StepClass
from mrlab.errors import JobError, MapReduceError
from mrlab.errors.messages import listed
from mrlab.formats.text import NLineInput
from mrlab.job import Job
from mrlab.lib.key_fields import KeyFieldPartitioner
from mrlab.mrjobs import steps
from mrlab.mrjobs.arguments import instance_of, side_files
from mrlab.mrjobs.decoding import Coding, StepProtocols
from mrlab.mrjobs.inputs import ProtocolLines, RawFiles
from mrlab.mrjobs.lines import Layout, drops_keys
from mrlab.mrjobs.wording import ROLES, refuse_misspelt
from mrlab.views.source_code import source_lines

_KEY_FIELDS = "stream.num.map.output.key.fields"
_PLAIN_FORMAT = re.compile(r".*\.(TextInput|NLineInput|TextOutput)Format")
_SEPARATOR = "stream.map.output.field.separator"


def jobs_of(cls: Any, args: Sequence[str], with_paths: bool = False) -> list[Job]:
    """Return the jobs. `with_paths` lets the arguments name the input too, as a command's do."""
    refuse_misspelt(cls, MRJob)
    job = instance_of(cls, args)
    if job.options.args and not with_paths:
        raise JobError(
            f"{job.options.args[0]!r} is not an option of {cls.__name__}. "
            "Give the input to run, and only the job's own options here."
        )
    try:
        _refuse_what_needs_java(job)
        _warn_of_java_formats(job)
        cache, task_args = side_files(job, args)
        return [_StepPlan(cls, job, n, task_args).job(cache) for n in range(len(job.steps()))]
    except MapReduceError:
        raise
    except (TypeError, ValueError, AttributeError) as error:
        raise JobError(f"Cannot make the steps of {cls.__name__}: {error}") from error


def _refuse_what_needs_java(job: Any) -> None:
    name = type(job).__name__
    if not job.steps():
        raise JobError(f"{name} has no mapper, reducer or steps.")
    for number, step in enumerate(job.steps(), 1):
        if not isinstance(step, MRStep):
            raise JobError(
                f"Step {number} of {name} is a {type(step).__name__}. mrlab runs only an MRStep, "
                "and no Spark or jar step. Run this job with mrjob itself."
            )
        if step["mapper_raw"] and number > 1:
            raise JobError(
                f"Step {number} of {name} has mapper_raw, but only the first step may have one."
            )


def _warn_of_java_formats(job: Any) -> None:
    names = filter(None, [job.hadoop_input_format(), job.hadoop_output_format()])
    if left_out := [name for name in names if not _PLAIN_FORMAT.fullmatch(name)]:
        warnings.warn(
            f"{type(job).__name__} runs without Java's {listed(left_out)}, as in mrjob's inline "
            "runner. It reads and writes plain lines.",
            stacklevel=4,
        )


class _StepPlan:
    def __init__(self, cls: Any, job: Any, number: int, args: list[str]) -> None:
        self._class, self._job, self._number, self._args = cls, job, number, tuple(args)
        self._step, self._count = job.steps()[number], len(job.steps())
        self._described = self._step.description(number)
        self._conf = self._properties()
        self._shuffles = "reducer" in self._described or "combiner" in self._described
        self._output = Layout(is_final=number == self._count - 1)
        if self._output.is_final and _ends_without_keys(job, self._described):
            self._output = replace(self._output, fields=0)
        self._mapped = self._shuffle_layout() if self._shuffles else self._output
        # If Hadoop's key is more than mrjob's, the engine's sort has ordered the values already.
        self._has_wide_keys = self._shuffles and (
            self._mapped.fields > 1 or drops_keys(self._mapped_coding().read)
        )
        self._sorts_values = bool(job.sort_values()) and not self._has_wide_keys

    def job(self, cache: dict[str, Any]) -> Job:
        name = self._class.__name__
        # Hadoop may skip a combiner, and one that rewrote wide keys would spoil their order.
        combines = "combiner" in self._described and not self._has_wide_keys
        return Job(
            mapper=self._phase("mapper"),
            combiner=self._phase("combiner") if combines else None,
            reducer=self._phase("reducer") if "reducer" in self._described else None,
            partitioner=self._partitioner(),
            group_key=self._group_key(),
            reducers=None if self._shuffles else 0,
            conf=self._conf,
            cache=cache,
            name=name if self._count == 1 else f"{name}, step {self._number + 1}",
            input_format=self._input_format(),
            protocols=self._protocols(),
        )

    def _properties(self) -> Config:
        job = self._job
        given = combine_jobconfs(job.jobconf(), job.options.jobconf, self._step["jobconf"])
        if job.partitioner():
            given[config.PARTITIONER] = job.partitioner()
        return Config({config.NEW_API: False, config.LINE_BREAKS: True}, given)

    def _shuffle_layout(self) -> Layout:
        conf = self._conf
        is_compared = self._job.sort_values() and conf.is_set(config.SORT_COMPARATOR)
        fields = conf.get_int(_KEY_FIELDS, 2 if is_compared else 1, least=1)
        return Layout(fields, str(conf.get(_SEPARATOR, "\t")))

    def _partitioner(self) -> Any:
        """SORT_VALUES brings Hadoop's KeyFieldBasedPartitioner, which has a hash of its own."""
        if self._job.sort_values() and not self._conf.is_set(config.PARTITIONER):
            return KeyFieldPartitioner(str(self._conf.get(config.PARTITIONER_OPTIONS, "-k1,1")))
        return None

    def _group_key(self) -> Any:
        if not self._has_wide_keys or self._kind("reducer") != "script":
            return None
        return no_key if drops_keys(self._mapped_coding().read) else first_field

    def _input_format(self) -> Any:
        if self._number > 0:
            return None
        if self._step["mapper_raw"]:
            return RawFiles
        if str(self._job.hadoop_input_format()).endswith(".NLineInputFormat"):
            return partial(NLineInput, errors="surrogateescape")
        return ProtocolLines

    def _kind(self, role: str) -> str | None:
        """Return "script" for the class's own methods, "command", or None if there is neither."""
        return self._described.get(role, {}).get("type")  # type: ignore[no-any-return]

    def _phase(self, role: str) -> type:
        """Make the class that the engine runs as this step's mapper, combiner or reducer."""
        step, described = self._step, self._described.get(role, {})
        functions = [step[role + end] for end in ("_init", "", "_final")]
        if role == "mapper" and step["mapper_raw"]:
            functions[1] = step["mapper_raw"]
        own = [f for f in functions if f and getattr(f, "__module__", "") != "mrjob.step"]
        name = name_of(functions[1]) if functions[1] in own else f"identity_{role}"
        lines = [line for function in own for line in source_lines(function)]
        base: type = steps.RawMapper if role == "mapper" and step["mapper_raw"] else steps.Methods
        members: dict[str, Any] = {} if functions[2] else {"cleanup": StepClass.cleanup}
        command: Sequence[str] = ()
        if not described:
            base, members = steps.LinesAsTheyAre, {"write": self._mapped_coding().write}
        elif text := described.get("command"):
            base, members, command = steps.Command, {}, shlex.split(text)
            name, lines = f"{role}_cmd", [(0, f"$ {text}")]
        elif text := described.get("pre_filter"):
            # As in mrjob, its exit status is ignored: grep fails if no line matches.
            base, members, command = steps.Filtered, {}, ["sh", "-c", f"{text} | cat"]
            lines = [(0, f"$ {text}"), *lines]
        writes = self._output if role == "reducer" else self._mapped
        variables = dict(self._job.options.cmdenv or {})
        about = self._args, variables, self._number, role, self._mapped, writes
        has_commands = any(each[f"{r}_cmd"] for each in self._job.steps() for r in ROLES)
        members["phase"] = steps.Phase(*about, self._sorts_values, has_commands, tuple(command))
        members |= {"job_class": self._class, "numbered_lines": lines}
        # In the class's own module, it counts as the user's code, whose variables are isolated.
        return type(name, (base,), members | {"__module__": self._class.__module__})

    def _protocols(self) -> StepProtocols:
        commands = [
            role for role in ROLES if {"command", "pre_filter"} & set(self._described.get(role, ()))
        ]
        return StepProtocols(
            self._class.__name__,
            self._coding_after(self._number - 1, Layout()) if self._number else None,
            self._mapped_coding(),
            self._coding_after(self._number, self._output),
            self._sorts_values,
            frozenset(commands),
        )

    def _mapped_coding(self) -> Coding:
        if self._kind("mapper") == "script":
            read, write = self._job.pick_protocols(self._number, "combiner")  # the mapper's output
            return Coding(read, write, self._mapped)
        if self._kind("mapper") is None:
            return self._coding_after(self._number - 1, self._mapped)
        return Coding(None, None, self._mapped)

    def _coding_after(self, number: int, layout: Layout) -> Coding:
        """Return the coding of the lines that a step ends with."""
        described = self._job.steps()[number].description(number)
        role = _last_role(described)
        if described[role]["type"] != "script":
            return Coding(None, None, layout)
        _, write = self._job.pick_protocols(number, role)
        return Coding(getattr(getattr(write, "__self__", None), "read", None), write, layout)


def _last_role(described: dict[str, Any]) -> str:
    return "reducer" if "reducer" in described else "mapper"


def _ends_without_keys(job: Any, described: dict[str, Any]) -> bool:
    is_script = described[_last_role(described)]["type"] == "script"
    return is_script and drops_keys(job.output_protocol().write)


def first_field(key: str) -> str:
    """Return mrjob's key, where Hadoop's key holds some of the value too."""
    return key.partition("\t")[0]


def no_key(line: str) -> str:
    """Put all lines into one group, as a protocol that has no keys does."""
    return ""
