"""`mrlab streaming`: the command line of Hadoop Streaming."""

import re
from collections.abc import Mapping
from typing import Any

import click

from mrlab import config
from mrlab.cli.generic import PAIRS, Generic, HadoopCommand, assignment, generic_options
from mrlab.cli.running import EXIT_CODES, reporting, running_options, submit
from mrlab.config import Config
from mrlab.errors import JobError
from mrlab.formats.base import InputFormat
from mrlab.formats.files import comma_separated
from mrlab.formats.sequence import SequenceInput
from mrlab.formats.text import CombineInput, KeyValueInput, NLineInput, TextInput
from mrlab.job import Job
from mrlab.lib.steps import inverse_mapper, token_count_mapper
from mrlab.lib.streaming.aggregate import aggregate, aggregate_partly, long_sum
from mrlab.lib.streaming.step import streaming as script
from mrlab.submit.cache import cache_entries

_INPUT_FORMATS: dict[str, Any] = {
    "TextInputFormat": TextInput,
    "KeyValueTextInputFormat": KeyValueInput,
    "NLineInputFormat": NLineInput,
    "CombineTextInputFormat": CombineInput,
    "SequenceFileInputFormat": SequenceInput,
    "SequenceFileAsTextInputFormat": SequenceInput,
}
_OUTPUT_FORMATS = {"TextOutputFormat": "text", "SequenceFileOutputFormat": "sequence"}
_JAVA_STEPS = {
    "IdentityMapper": None,
    "IdentityReducer": None,
    "InverseMapper": inverse_mapper,
    "TokenCountMapper": token_count_mapper,
    "LongSumReducer": long_sum,
}
_MAPS = 2  # the default on a cluster; the local runner forces 1


@click.command(cls=HadoopCommand, epilog=EXIT_CODES)
@click.option(
    "-input",
    "inputs",
    multiple=True,
    required=True,
    metavar="PATH...",
    help="Files, folders or globs.",
)
@click.option("-output", required=True, metavar="DIR", help="A folder that does not exist yet.")
@click.option("-mapper", metavar="COMMAND")
@click.option("-reducer", metavar="COMMAND", help="Or aggregate, or NONE.")
@click.option("-combiner", metavar="COMMAND")
@click.option("-numReduceTasks", "reducers", type=click.IntRange(0), help="0 for a map-only job.")
@click.option("-partitioner", metavar="CLASS", help="Such as KeyFieldBasedPartitioner.")
@click.option("-cmdenv", **PAIRS, help="A variable for the scripts.")
@click.option("-file", multiple=True, metavar="PATH...", help="The older form of -files.")
@click.option("-inputformat", default="TextInputFormat", metavar="CLASS")
@click.option("-outputformat", default="TextOutputFormat", metavar="CLASS")
@click.option("-jobconf", **PAIRS, help="The older form of -D.")
@click.option("-verbose", is_flag=True, expose_value=False, hidden=True)
@generic_options
@running_options
def streaming(
    inputs: tuple[str, ...], output: str, inputformat: str, outputformat: str, **options: Any
) -> None:
    """Run scripts as a job, with the flags and the protocol of Hadoop Streaming."""
    with reporting():
        options["defined"] += options.pop("jobconf")
        generic = Generic.among(options)
        generic.add_libraries()
        job = _job(generic, options)
        kind = _class("-inputformat", inputformat, _INPUT_FORMATS)
        paths = list(map(generic.path, comma_separated(inputs)))
        # Hadoop does not decode what it hands to a script.
        input = kind(paths) if kind is SequenceInput else kind(paths, errors="surrogateescape")
        output_format = _class("-outputformat", outputformat, _OUTPUT_FORMATS)
        job = job.replace(conf=Config(job.conf, _old_api(input, job.conf)))
        submit(job, input, output, generic, output_format=output_format, **options)


def _job(generic: Generic, options: dict[str, Any]) -> Job:
    """Make the job, and take its flags out of the options."""
    env = dict(map(assignment, options.pop("cmdenv")))
    commands = {role: options.pop(role) for role in ("mapper", "combiner", "reducer")}
    reducers, partitioner = options.pop("reducers"), options.pop("partitioner")
    if commands["reducer"] == "NONE":
        commands["reducer"], reducers = None, 0
    steps = {role: _step(role, command, env) for role, command in commands.items() if command}
    if commands["reducer"] == "aggregate":
        steps |= {"reducer": aggregate, "combiner": aggregate_partly}
    conf = Config(generic.conf, {config.PARTITIONER: partitioner} if partitioner else None)
    cache = generic.cache | cache_entries(list(options.pop("file")))
    return Job(**steps, reducers=reducers, conf=conf, cache=cache)


def _step(role: str, command: str, env: Mapping[str, str]) -> Any:
    if re.fullmatch(r"org\.apache\.[\w.$]+", command):
        return _class(f"-{role}", command, _JAVA_STEPS)
    return script(command, env)


def _class(option: str, name: str, known: Mapping[str, Any]) -> Any:
    if name.rpartition(".")[2] not in known:
        raise JobError(
            f"mrlab cannot run the Java class {name}. {option} knows {', '.join(known)}."
        )
    return known[name.rpartition(".")[2]]


def _old_api(input: InputFormat, conf: Config) -> dict[str, Any]:
    """Streaming uses Hadoop's older API: other names for parts, and splits by a number of maps."""
    if isinstance(input, CombineInput):
        return {config.NEW_API: False}
    maps = 1 if conf.get(config.TRACKER) == "local" else conf.get_int(config.MAPS, _MAPS, least=1)
    total = sum(file.size for file in input.files(conf))
    return {config.NEW_API: False, config.SPLIT_MAX: max(1, total // maps)}
