"""`mrlab hive` and `mrlab pig`: scripts from a file. Rows go to stdout, and all else to stderr."""

import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

import click

from mrlab.cli.generic import PAIRS, HadoopCommand, assignment, with_options
from mrlab.cli.loading import imported
from mrlab.cli.running import EXIT_CODES, FILE, html_option, reporting, workers_option
from mrlab.relational.casts import as_text
from mrlab.relational.session import HEADER, Session, read_script
from mrlab.writables.types import utf8

_OPTIONS = [
    click.option("-f", "file", type=FILE, help="Run the script in this file."),
    click.option("-e", "text", metavar="STATEMENTS", help="Run these statements."),
    click.option("-D", "--hiveconf", "defined", **PAIRS, help="Set a property."),
    click.option(
        "-p", "-param", "--hivevar", "variables", **PAIRS, help="Set a variable for the script."
    ),
    workers_option,
    html_option,
]


def _shared(command: Callable[..., Any]) -> click.Command:
    return click.command(cls=HadoopCommand, epilog=EXIT_CODES)(with_options(_OPTIONS, command))


@_shared
@click.option("--warehouse", default="warehouse", show_default=True, metavar="DIR")
def hive(warehouse: str, **options: Any) -> None:
    """Run a script of Hive's SQL."""
    from mrlab.hive.warehouse import Warehouse

    def cell(value: Any) -> str:
        if isinstance(value, list | dict):
            return json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=as_text)
        return "NULL" if value is None else as_text(value)

    _run(partial(Warehouse, warehouse), lambda row: "\t".join(map(cell, row)), **options)


@_shared
@click.argument("script", required=False, type=FILE)
@click.option("-x", type=click.Choice(["local", "mapreduce"]), expose_value=False, hidden=True)
@click.option(
    "--functions", metavar="MODULE", help="Load the functions for DEFINE from this Python file."
)
def pig(script: Path | None, file: Path | None, functions: str | None, **options: Any) -> None:
    """Run a script of Pig Latin."""
    from mrlab.pig.grunt import Grunt
    from mrlab.pig.schemas import written

    def grunt(**own: Any) -> Grunt:
        return Grunt(vars(imported(functions)) if functions else None, **own)

    if script and file:
        raise click.UsageError("Give one script.")
    _run(grunt, written, file=script or file, **options)


def _run(
    start: Callable[..., Session],
    line: Callable[[Any], str],
    file: Path | None,
    text: str | None,
    defined: tuple[str, ...],
    variables: tuple[str, ...],
    workers: Any,
    html: Path | None,
) -> None:
    if (file is None) == (text is None):
        raise click.UsageError("Give the script either with -f or with -e.")
    stdout, shown = sys.stdout.buffer, None  # UTF-8, as the tables are, whatever the locale
    with reporting(), redirect_stdout(sys.stderr):
        script = read_script(file) if file else str(text)
        session = start(conf=dict(map(assignment, defined)), workers=workers)
        for result in session.results(script, dict(map(assignment, variables))):
            if result.columns and session.conf.get_bool(HEADER, False):
                click.echo(utf8("\t".join(result.columns)), stdout)
            is_data = result.runs or result.language == "Hive"
            for row in result:
                click.echo(utf8(line(row) if is_data else "\t".join(row)), stdout)
            for note in *(repr(run.counters) for run in result.runs), *result.warnings:
                click.echo(note, err=True)
            if result.message and is_data:
                click.echo(result.message, err=True)
            shown = result if result.plan or not shown else shown
        if html and shown:
            click.echo(f"Views: {shown.save_html(html)}", err=True)
