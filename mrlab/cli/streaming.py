"""`mrlab streaming`: the command line of Hadoop Streaming."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import click

from mrlab import config
from mrlab.cli.generic import PAIRS, Generic, HadoopCommand, assignment, cache_of, generic_options
from mrlab.cli.running import EXIT_CODES, reporting, running_options, submit
from mrlab.cli.streaming_classes import HADOOP, OUTPUT_FORMATS, full_name, short_name
from mrlab.cli.streaming_properties import Properties
from mrlab.cli.streaming_steps import input_of, step_of, variables_of, without_folder
from mrlab.cli.streaming_types import Classes, Step, check_classes
from mrlab.errors import JobError
from mrlab.formats.base import InputFormat
from mrlab.formats.files import comma_separated, without_password
from mrlab.job import Job
from mrlab.lib.streaming.environment import hadoop_url
from mrlab.lib.streaming.step import files_of

_LIB = HADOOP + "mapred.lib."
_GENERIC = "-D", "-conf", "-fs", "-jt", "-files", "-archives", "-libjars"
_REPLACED_BY_A_READER = "KeyValueTextInputFormat", "SequenceFileInputFormat", "StreamInputFormat"

_Decorator = Callable[[Callable[..., None]], Callable[..., None]]


class StreamingCommand(HadoopCommand):
    """This command reads its words as Hadoop's two parsers do, the generic one first."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        names = {name for parameter in self.get_params(ctx) for name in parameter.opts}
        args = [word[1:] if word.startswith("--") and word[1:] in names else word for word in args]
        own = None  # the first of Streaming's own options
        for word in args:
            if word in _GENERIC or re.match(r"-D[\w.-]+=", word):
                if own:
                    raise click.UsageError(
                        f'Hadoop says "Unrecognized option: {word}", because generic options must '
                        f"come first. Move {word} in front of {own}."
                    )
            elif word in names and not word.startswith("--"):
                own = own or word
        # Hadoop takes off a pair of double quotes that the shell has left around a value.
        return super().parse_args(ctx, [re.sub(r'\A"([^"]*)"\Z', r"\1", word) for word in args])


def _first(ctx: click.Context, parameter: click.Parameter, values: tuple[Any, ...]) -> Any:
    if len(set(values)) > 1:
        click.echo(f"As in Hadoop, only the first {parameter.opts[0]} counts.", err=True)
    return values[0] if values else None


def _once(*names: str, **settings: Any) -> _Decorator:
    return click.option(*names, multiple=True, callback=_first, **settings)


def _several(*names: str, **settings: Any) -> _Decorator:
    return click.option(*names, multiple=True, metavar="PATH...", **settings)


@click.command(cls=StreamingCommand, epilog=EXIT_CODES)
@_several("-input", "inputs", required=True, help="Read these files, folders or globs.")
@_once("-output", required=True, metavar="DIR", help="Write to this new folder.")
@_once("-mapper", metavar="COMMAND")
@_once("-reducer", metavar="COMMAND", help="Give a command, aggregate or NONE.")
@_once("-combiner", metavar="COMMAND")
@_once(
    "-numReduceTasks",
    "reducers",
    type=click.IntRange(0),
    help="Use this many reducers. 0 makes a map-only job.",
)
@_once("-partitioner", metavar="CLASS", help=f"Use a class such as {_LIB}KeyFieldBasedPartitioner.")
@click.option("-cmdenv", **PAIRS, help="Set an environment variable for the scripts.")
@_once("-inputformat", metavar="CLASS")
@_once(
    "-inputreader", metavar="SPEC", help="Read XML with StreamXmlRecordReader,begin=TEXT,end=TEXT."
)
@_once("-outputformat", metavar="CLASS")
@click.option("-lazyOutput", "lazy", is_flag=True, help="Write no file for an empty part.")
@_once("-io", metavar="KIND", help="Choose text or keyonlytext.")
@_several("-file", help="This is an older form of -files.")
@_several("-cacheFile", "cache_files", help="This is an older form of -files, as PATH#NAME.")
@_several(
    "-cacheArchive", "cache_archives", help="This is an older form of -archives, as PATH#NAME."
)
@click.option("-jobconf", **PAIRS, help="This is an older form of -D.")
@click.option("-verbose", "-debug", is_flag=True, expose_value=False, hidden=True)
@click.help_option("--help", "-help", "-info")
@generic_options
@running_options
def streaming(**options: Any) -> None:
    """Run scripts as a job, with the flags and the protocol of Hadoop Streaming.

    As in Hadoop, the generic options (-D, -conf, -fs, -jt, -files, -archives, -libjars) come first.
    """
    with reporting():
        generic = Generic.among(options)
        generic.add_libraries()
        given = {name: options.pop(name) for name in list(options) if name in _Flags.__match_args__}
        flags = _Flags(generic, **given)
        job, input = flags.job_and_input()
        for note in dict.fromkeys(flags.notes):
            click.echo(note, err=True)
        output_format = OUTPUT_FORMATS[flags.output_class]
        submit(job, input, flags.output, generic, output_format=output_format, **options)


@dataclass
class _Flags:
    """Holds Streaming's own options, and makes the job that Hadoop would make of them."""

    generic: Generic
    inputs: tuple[str, ...]
    output: str
    mapper: str | None
    reducer: str | None
    combiner: str | None
    reducers: int | None
    partitioner: str | None
    cmdenv: tuple[str, ...]
    inputformat: str | None
    inputreader: str | None
    outputformat: str | None
    lazy: bool
    io: str | None
    file: tuple[str, ...]
    cache_files: tuple[str, ...]
    cache_archives: tuple[str, ...]
    jobconf: tuple[str, ...]
    notes: list[str] = field(default_factory=list, init=False)

    def job_and_input(self) -> tuple[Job, InputFormat]:
        properties = self._properties()
        reducers = properties.conf.get_int(config.REDUCES, least=0)
        properties.check(reducers)
        input, records = self._input(properties)
        steps, classes = self._steps(properties.conf, reducers)
        typed_output = OUTPUT_FORMATS[self.output_class] == "sequence"
        mapped = check_classes(records, classes, properties.take_classes(), typed_output)
        partitioner = properties.take_partitioner(self.partitioner, reducers)
        sort_key = properties.take_order(mapped.key, reducers)
        conf, cache = properties.for_older_api(input), self._cache(steps)
        job = Job(**steps, partitioner=partitioner, sort_key=sort_key, conf=conf, cache=cache)
        return job, input

    @property
    def output_class(self) -> str:
        return full_name("-outputformat", self.outputformat or HADOOP + "mapred.TextOutputFormat")

    @property
    def _paths(self) -> list[str]:
        return list(map(self.generic.path, comma_separated(self.inputs)))

    def _properties(self) -> Properties:
        older = ({name: value} for name, value in map(assignment, self.jobconf))
        properties = Properties([*self.generic.layers, *older], self.notes)
        if self.reducers is not None:
            properties.set(config.REDUCES, self.reducers)
        if self.reducer == "NONE":
            properties.set(config.REDUCES, 0)
        if self.lazy:
            properties.set(config.LAZY_OUTPUT, self.output_class)
        if self.io:
            for pipe in "map.input", "map.output", "reduce.input", "reduce.output":
                properties.set(f"stream.{pipe}", self.io)
        if self.inputreader:
            name, *settings = self.inputreader.split(",")
            properties.set("stream.recordreader.class", full_name("-inputreader", name))
            for setting in settings:
                name, _, value = setting.partition("=")
                properties.set(f"stream.recordreader.{name}", value)
        return properties

    def _input(self, properties: Properties) -> tuple[InputFormat, Classes]:
        default = "StreamInputFormat" if self.inputreader else "TextInputFormat"
        name = full_name("-inputformat", self.inputformat or default)
        if self.inputreader and short_name(name) in _REPLACED_BY_A_READER:
            name = full_name("-inputformat", "StreamInputFormat")
        elif self.inputreader:
            self.notes.append(f"As in Hadoop, -inputreader is ignored with {short_name(name)}.")
        return input_of(name, self._paths, properties.take_reader(), properties.conf)

    def _steps(self, conf: config.Config, reducers: int) -> tuple[dict[str, Any], dict[str, Step]]:
        env = variables_of(self.cmdenv, self.notes)
        about = {
            "mapreduce.input.fileinputformat.inputdir": _urls(self._paths),
            "mapreduce.output.fileoutputformat.outputdir": _urls([self.generic.path(self.output)]),
            config.JOB_NAME: conf.get(config.JOB_NAME, "streamjob.jar" if self.file else None),
        }
        steps, classes = {}, {}
        for role, command in self._commands(reducers).items():
            command = without_folder(command, self.file)
            steps[role], classes[role] = step_of(role, command, conf, env=env, properties=about)
        return steps, classes

    def _commands(self, reducers: int) -> dict[str, str]:
        commands = {"mapper": _LIB + "IdentityMapper" if self.mapper is None else self.mapper}
        if not reducers:
            if self.combiner or self.reducer not in (None, "NONE"):
                self.notes.append("As in Hadoop, only the mapper runs in a job with 0 reducers.")
            return commands
        commands["reducer"] = _LIB + "IdentityReducer" if self.reducer is None else self.reducer
        if self.combiner is not None:
            commands["combiner"] = self.combiner
        if commands["reducer"].lower() == "aggregate":
            if self.combiner:
                self.notes.append("As in Hadoop, -reducer aggregate replaces the -combiner.")
            commands["reducer"] = _LIB + "aggregate.ValueAggregatorReducer"
            commands["combiner"] = _LIB + "aggregate.ValueAggregatorCombiner"
        return commands

    def _cache(self, steps: dict[str, Any]) -> dict[str, Any]:
        for path in self.file:
            if not os.path.exists(path.removeprefix("file:")):
                raise JobError(
                    f'Hadoop says "File: {path} does not exist". After -file, spaces separate the '
                    "names. Commas and #NAME belong to -files."
                )
        if len(self.generic.files) > 1:
            self.notes.append("On a cluster, only the first -files counts. Write -files a,b.")
        for path in comma_separated([*self.cache_files, *self.cache_archives]):
            if not path.partition("#")[2]:
                raise JobError(
                    f'Hadoop says "You need to specify the uris as scheme://path#linkname". '
                    f"Write {path}#NAME, with the name that the script opens."
                )
        # The older options name what is on the default file system already.
        files = map(self.generic.path, comma_separated(self.cache_files))
        archives = map(self.generic.path, comma_separated(self.cache_archives))
        cache = cache_of(
            [*self.generic.files, *self.file, *files], [*self.generic.archives, *archives]
        )
        for name in files_of(steps):
            if name.removeprefix("./").split("/")[0] not in cache:
                self.notes.append(
                    f"On a cluster, tasks would not find {name}. Ship it with -files, and name it "
                    "without a folder."
                )
        return cache


def _urls(paths: Iterable[str]) -> str:
    return ",".join(without_password(hadoop_url(path)) for path in paths)
