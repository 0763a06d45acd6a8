"""What the commands that run jobs share: options, the report and exit codes."""

import re
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

import click

from mrlab.cli.generic import Generic, with_options
from mrlab.errors import InputError, JobError, MapReduceError, OutputError, StepError
from mrlab.formats.files import without_password
from mrlab.views.saved_page import is_saved_page

EXIT_CODES = (
    "\nThe exit code is 0 on success, 1 if a task failed, 2 if the command or the job is\nwrong, "
    "3 if the input cannot be read, 4 if the output cannot be written, and 130\nafter an "
    "interrupt."
)

FILE = click.Path(dir_okay=False, path_type=Path)
_CODES = {JobError: 2, InputError: 3, OutputError: 4}

# Messages name the keywords of Python. Here, they are options.
_AS_OPTIONS = {
    r"overwrite=True": "--overwrite",
    r"\b(workers|splits)=(\d+)": r"--\1 \2",
    r"\breducers=(\d+)": r"-D mapreduce.job.reduces=\1",
    r'(mr\.TextInput\(path, )?\b(encoding|errors)="([\w-]+)"\)?': r"--\2 \3",
    r"mr\.TextInput\(\.\.\., header=True\)": "--header",
    r'conf=\{["\']([\w.]+)["\']: (True|\.\.\.)\}( to the job or to run)?': r"-D \1=\2",
    r" To use the string itself as the input, pass mr\.text\(string\)\.": "",
}


def _page(ctx: click.Context, parameter: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter("the name of a saved page must end in .html.")
    if path and path.exists() and not is_saved_page(path):
        raise click.BadParameter(
            f"{path} already exists, and mrlab did not save it. Choose another name, or delete it."
        )
    return path


def _workers(ctx: click.Context, parameter: click.Parameter, text: str | None) -> Any:
    return int(text) if text and text.isdecimal() else text


workers_option = click.option(
    "--workers", metavar="N|all", callback=_workers, help="Run the tasks in this many processes."
)
html_option = click.option(
    "--html", type=FILE, callback=_page, help="Save the views as an HTML page."
)
_OPTIONS = [
    workers_option,
    click.option("--splits", type=int, help="Use this many map tasks."),
    click.option("--overwrite", is_flag=True, help="Replace an earlier job's output."),
    html_option,
]
running_options = partial(with_options, _OPTIONS)


class _AsOptions:
    """This replaces stdout while a job runs, since its notes and logs belong on stderr."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self._stream = sys.stderr

    def write(self, text: str) -> int:
        return self._stream.write(text if text.startswith("[") else in_options(text))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def in_options(message: str) -> str:
    for keyword, option in _AS_OPTIONS.items():
        message = re.sub(keyword, option, message)
    return message


@contextmanager
def reporting() -> Iterator[None]:
    """Turn a failure into a message and an exit code."""
    endings = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    fatal = [each for each in endings if signal.getsignal(each) is signal.SIG_DFL]  # not nohup
    for ending in fatal:
        signal.signal(ending, signal.default_int_handler)  # so that we clean up
    try:
        yield
    except KeyboardInterrupt:
        click.echo("Interrupted.", err=True)
        raise SystemExit(130) from None
    except MapReduceError as error:
        if isinstance(error, StepError):
            error.hint = in_options(error.hint)
            if error.__cause__:
                traceback.print_exception(error.__cause__, chain=False)
        message = str(error) if isinstance(error, StepError) else in_options(str(error))
        click.echo(f"Error: {message}", err=True)
        codes = (code for kind, code in _CODES.items() if isinstance(error, kind))
        raise SystemExit(next(codes, 1)) from None
    finally:
        for ending in fatal:
            signal.signal(ending, signal.SIG_DFL)


def submit(
    job: Any, input: Any, output: str, generic: Generic, html: Path | None, **options: Any
) -> None:
    """Run a job or a pipeline, and report on stderr as Hadoop does."""
    output = generic.path(output)
    with redirect_stdout(_AsOptions()):
        result = job.run(input, output=output, backend=generic.backend, **options)
    for run in getattr(result, "runs", [result]):
        start = run.trace.job
        click.echo(f"Job {start.name} completed successfully", err=True)
        click.echo(f"Map tasks: {start.maps}. Reduce tasks: {start.reducers}.", err=True)
        click.echo(repr(run.counters), err=True)
    click.echo(f"Output directory: {without_password(output)}", err=True)
    if html:
        click.echo(f"Views: {result.save_html(html)}", err=True)
