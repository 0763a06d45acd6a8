"""`mrlab run`: a job from a Python file, on the command line."""

from typing import Any

import click

from mrlab.cli.generic import Generic, generic_options
from mrlab.cli.job_arguments import JobCommand, input_of, input_options, job_and_paths
from mrlab.cli.loading import is_job
from mrlab.cli.running import EXIT_CODES, reporting, running_options, submit
from mrlab.formats.output import OUTPUT_FORMATS


@click.command(cls=JobCommand, epilog=EXIT_CODES)
@click.argument("name", metavar="MODULE:JOB")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.argument("output")
@generic_options
@running_options
@input_options
@click.option("--output-format", default="text", type=click.Choice(OUTPUT_FORMATS))
def run(name: str, inputs: tuple[str, ...], output: str, **options: Any) -> None:
    """Run a job, a pipeline or an mrjob class, such as wordcount:job or jobs/mr_count.py.

    An INPUT is a file, a folder, a glob or a URL. OUTPUT is a folder that does not exist yet.
    Other options, and all words after --, go to an mrjob class.
    """
    with reporting():
        generic = Generic.among(options)
        job, paths, _ = job_and_paths(name, [*inputs, output], generic, is_job)
        if len(paths) < 2:
            raise click.UsageError("Give INPUT and OUTPUT, besides the job's own options.")
        job, input = input_of(job, paths[:-1], generic, options)
        submit(job, input, paths[-1], generic, **options)
