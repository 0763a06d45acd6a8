"""`mrlab check`: the checker, on the command line."""

import inspect
import re
import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any

import click

from mrlab import checker
from mrlab.cli.generic import Generic, generic_options
from mrlab.cli.job_arguments import JobCommand, input_of, input_options, job_and_paths
from mrlab.cli.loading import is_job_or_driver
from mrlab.cli.running import reporting
from mrlab.errors import JobError

if TYPE_CHECKING:
    from mrlab.checker.report import Report

_EXIT_CODES = (
    "\nThe exit code is 0 if nothing was found, 1 if there is a finding, 2 if the command\nor "
    "the job is wrong, 3 if the input cannot be read, and 130 after an interrupt."
)

# The report names the keywords of Python. Here, they are options.
_AS_OPTIONS = {
    "budget=None": "--budget 0",
    r"allow_writes=True to mr\.\w+( or (to )?run\.why)?": "--allow-writes",
    r'mr\.check\(\.\.\., may_vary=("[\w ]+")\)': r"--may-vary \1",
    r"mr\.TextInput\(\.\.\., header=True\)": "--header",
}


@click.command(cls=JobCommand, epilog=_EXIT_CODES)
@click.argument("name", metavar="FILE[:NAME]")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@generic_options
@input_options
@click.option(
    "--may-vary",
    multiple=True,
    metavar="WHAT",
    help="Say what may differ between answers: ties, sample, 'list order' or 'per partition'.",
)
@click.option(
    "--total-order", is_flag=True, help="Require the output to be sorted across all part files."
)
@click.option("--tolerance", type=float, help="Let floats differ by this fraction.")
@click.option(
    "--budget",
    default=checker.BUDGET,
    help="Check a sample of this many records. 0 checks all of them.",
)
@click.option("--seed", default=0, help="Seed the random choice of ways to run the job.")
@click.option(
    "--allow-writes",
    is_flag=True,
    help="Let the job write files or use the network in each of the many runs.",
)
def check(name: str, inputs: tuple[str, ...], **options: Any) -> None:
    """Find out whether a job would give another answer on a cluster.

    FILE holds a job, a pipeline, an mrjob class, or a driver function that takes the input.
    Other options, and all words after --, go to an mrjob class.
    """
    with reporting():
        generic = Generic.among(options)
        if generic.backend:
            raise JobError("The checker always runs the job on this machine. Leave out -jt.")
        job, paths, definition = job_and_paths(name, inputs, generic, is_job_or_driver)
        job, input = input_of(job, paths, generic, options)
        if inspect.isfunction(job):
            if generic.cache:
                raise JobError(
                    "A driver passes files to its jobs itself, with cache=. Leave out -files."
                )
            options["conf"] = generic.conf.given or None
        options["budget"] = options["budget"] or None
        options["may_vary"] = list(options["may_vary"]) or None
        with redirect_stdout(sys.stderr):
            report = _checked(job, input, options)
    report.about = f"{name} on {report.about.partition(' on ')[2]}"
    for finding in report.findings:
        if finding.code:
            finding.code = "\n".join([*definition, finding.code])
    text = repr(report)
    for keyword, option in _AS_OPTIONS.items():
        text = re.sub(keyword, option, text)
    click.echo(text)
    if not report.ok:
        raise SystemExit(3 if report.findings[0].kind == "unreadable input" else 1)


def _checked(_job: Any, input: Any, options: dict[str, Any]) -> "Report":
    """The checker calls a job after its variable, unless that begins with an underscore."""
    return checker.check(_job, input, **options)
