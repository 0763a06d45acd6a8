"""What `mrlab run` and `mrlab check` share: the job, its own options, and how its input is read."""

import ast
import inspect
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import click

from mrlab import config
from mrlab.cli.generic import PAIRS, Generic, HadoopCommand, assignment, with_options
from mrlab.cli.loading import found, found_with_name
from mrlab.config import Config
from mrlab.engine.runtime.binding import name_of
from mrlab.errors import JobError
from mrlab.errors.messages import suggestion
from mrlab.formats.csv_input import CsvInput
from mrlab.formats.files import comma_separated
from mrlab.formats.json_input import JsonInput
from mrlab.formats.parquet_input import ParquetInput
from mrlab.formats.pattern_input import PatternInput
from mrlab.formats.sequence import SequenceInput
from mrlab.formats.text import CombineInput, KeyValueInput, NLineInput, TextInput
from mrlab.formats.whole_files import WholeFileInput
from mrlab.job import Job
from mrlab.mrjobs import is_mrjob
from mrlab.pipeline import Pipeline

FORMATS: dict[str, Any] = {
    "text": TextInput,
    "keyvalue": KeyValueInput,
    "nline": NLineInput,
    "combine": CombineInput,
    "csv": CsvInput,
    "json": JsonInput,
    "sequence": SequenceInput,
    "parquet": ParquetInput,
    "whole": WholeFileInput,
    "pattern": PatternInput,
}
_OPTIONS = [
    click.option(
        "--input-format",
        metavar="NAME",
        help=f"Read the input as {', '.join(FORMATS)}, or with your own MODULE:CLASS.",
    ),
    click.option("--input-option", **PAIRS, help="Pass an option to the input format."),
    click.option("--encoding", help="Name the input's encoding, if it is not UTF-8."),
    click.option(
        "--errors", help="Say how to treat bytes that cannot be decoded, such as surrogateescape."
    ),
    click.option("--header", is_flag=True, help="Skip the first line of each file."),
]
input_options = partial(with_options, _OPTIONS)
_UNKNOWN = "mrlab.unknown_option"


class JobCommand(HadoopCommand):
    """This command leaves the options that it does not know to the job, if it is an mrjob class."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = {n: p for p in self.get_params(ctx) for n in p.opts if n.startswith("-")}
        ours: list[str] = []
        others: list[str] = []
        words = iter(args)
        for word in words:
            name = "-D" if word.startswith("-D") else word.partition("=")[0]
            if word == "--":
                others += words
            elif name in options:
                ours.append(word)
                if word == name and not getattr(options[name], "is_flag", False):
                    if (value := next(words, None)) is None:
                        return super().parse_args(ctx, ours)  # click says that it is missing
                    ours.append(value)
            elif word.startswith(("–", "—")) or (word.startswith("-") and not others):
                return super().parse_args(ctx, args)  # which refuses it
            else:
                if word.startswith("-"):
                    problem = f"There is no option {name}.{suggestion(name, options)}"
                    ctx.meta.setdefault(_UNKNOWN, problem)
                others.append(word)
        return super().parse_args(ctx, [*ours, "--", *others])


def job_and_paths(
    name: str, words: Sequence[str], generic: Generic, is_wanted: Callable[[Any], bool]
) -> tuple[Any, list[str], list[str]]:
    """Return the pipeline or the driver function, and the words that are not the job's options.

    The third result is the lines of Python that give the job the name `job`, for sample code.
    """
    generic.add_libraries()
    variable, job = found_with_name(name, is_wanted, "job")
    definition = [] if variable == "job" or inspect.isfunction(job) else [f"job = {variable}"]
    unknown = click.get_current_context().meta.get(_UNKNOWN)
    if is_mrjob(job):
        job, words, definition = _from_mrjob(job, words, generic)
    elif unknown:
        raise click.UsageError(unknown)
    if not inspect.isfunction(job):
        job = Pipeline(*(_configured(each, generic) for each in Pipeline(job).jobs))
    return job, list(words), definition


def _from_mrjob(
    cls: type, words: Sequence[str], generic: Generic
) -> tuple[Pipeline, list[str], list[str]]:
    """Let the class's own parser tell its options from the paths. Its -o names the output."""
    from mrlab.mrjobs.arguments import instance_of
    from mrlab.mrjobs.planning import jobs_of

    args = [*words, *(f"--jobconf={name}={value}" for name, value in generic.conf.given.items())]
    options = instance_of(cls, args).options
    paths = [*options.args, *filter(None, [options.output_dir])]
    own = [word for word in args if word not in options.args]
    arguments = f"{cls.__name__}, {own!r}" if own else cls.__name__
    definition = [
        "import mrlab as mr",
        f"from {cls.__module__} import {cls.__name__}",
        f"job = mr.from_mrjob({arguments})",
    ]
    return Pipeline(*jobs_of(cls, args, with_paths=True)), paths, definition


def input_of(job: Any, paths: Sequence[str], generic: Generic, options: dict[str, Any]) -> Any:
    """Take the input's options out of a command's, and return the job with its input."""
    flags = {flag: options.pop(flag) for flag in ("encoding", "errors", "header")}
    reading = {flag: value for flag, value in flags.items() if value}
    for option, text in map(assignment, options.pop("input_option")):
        reading[option] = _typed(text)
    name = options.pop("input_format")
    files = list(map(generic.path, comma_separated(paths)))
    if not files:
        raise click.UsageError("Missing argument 'INPUT...'.")
    if inspect.isfunction(job):
        if name or reading:
            return job, _input(_format(name or "text"), files, reading)
        return job, files[0] if len(files) == 1 else files  # a driver may read them in its own way
    first, *later = job.jobs
    input = _input(_format(name) if name else first.input_format or TextInput, files, reading)
    first = first.replace(input_format=None)
    return Pipeline(first, *later) if later else first, input


def _typed(text: str) -> Any:
    """Read True, 2 and ["a", "b"] as Python does. All else is text."""
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def _format(name: str) -> Any:
    if ":" in name:
        return found(name, inspect.isclass, "format")
    if name.lower() in FORMATS:
        return FORMATS[name.lower()]
    raise JobError(
        f"--input-format must be one of {', '.join(FORMATS)}, or MODULE:CLASS, not {name}."
    )


def _input(kind: Any, paths: list[str], reading: dict[str, Any]) -> Any:
    if getattr(kind, "func", kind) is CsvInput:
        reading.pop("header", None)  # it finds its header without being told
    try:
        return kind(paths, **reading)
    except TypeError as error:
        raise JobError(f"The format {name_of(kind)} does not take these options: {error}") from None


def _configured(job: Job, generic: Generic) -> Job:
    """A job's `conf` holds defaults, which -D beats. Its keywords are the driver's, and beat -D."""
    if job.reducers is not None and generic.conf.is_set(config.REDUCES):
        note = f"The job's code says reducers={job.reducers}, which overrides -D, as in Hadoop."
        click.echo(note, err=True)
    own = {
        name: _like(value, name, generic.conf)
        for name, value in job.conf.given.items()
        if generic.conf.is_set(name) and name not in config.DEFAULTS
    }
    conf = Config(job.conf, generic.conf, own)
    return job.replace(conf=conf, cache={**job.cache, **generic.cache})


def _like(default: Any, name: str, conf: Config) -> Any:
    """Read a property of -D as the type of the job's default, which its steps expect."""
    readers: dict[type, Any] = {bool: conf.get_bool, int: conf.get_int, float: conf.get_float}
    if isinstance(default, str | None):
        return conf.given[name]
    kind = type(default)
    if kind not in readers:
        raise JobError(
            f"-D can set only text or a number, but the job's {name} is a {kind.__name__}."
        )
    if kind is int and re.search("[.eE]", conf[name]):
        kind = float
    return readers[kind](name)
