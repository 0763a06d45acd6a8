"""The `mrlab` command."""

from pathlib import Path
from typing import Any

import click

from mrlab import __version__
from mrlab.cli import check, exam, lessons, queries, run, site, streaming
from mrlab.datasets.fetch import data_folder, obtain, share
from mrlab.datasets.registry import data_set, data_sets
from mrlab.errors import MapReduceError
from mrlab.grading.teach import commands

_FOLDER = click.Path(file_okay=False, path_type=Path)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (MapReduceError, OSError) as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Commands)
@click.version_option(__version__, prog_name="mrlab")
def main() -> None:
    """Learn MapReduce and prototype jobs in JupyterLab."""


for command in commands.course, run.run, streaming.streaming, queries.hive, queries.pig:
    main.add_command(command)
main.add_command(check.check)
main.add_command(exam.exam)
main.add_command(lessons.start)
main.add_command(site.site)


@main.group()
def data() -> None:
    """The real data sets that the lessons use."""


@data.command("list")
def list_data() -> None:
    """Show each data set, its credit and terms, and whether it is here."""
    folder = data_folder()
    click.echo(f"Data folder: {folder}")
    for entry in data_sets().values():
        here = sum(file.is_in(folder) for file in entry.files)
        size = sum(file.bytes for file in entry.files) / 1000
        files = f"{here} of {len(entry.files)} files here"
        click.echo(f"\n{entry.name}: {files}, {size:,.0f} kB in all")
        click.echo(f"  {entry.title}\n  Credit: {entry.credit}\n  Terms: {entry.terms}")


@data.command()
@click.argument("names", nargs=-1)
@click.option("--to", type=_FOLDER, help="Fill this folder, for a class to share as MRLAB_DATA.")
def fetch(names: tuple[str, ...], to: Path | None) -> None:
    """Download the named data sets, or all of them."""
    for entry in [data_set(name) for name in names or data_sets()]:
        if to:
            share(entry.files, to.absolute())
        click.echo(f"{entry.name}: ready in {(to or obtain(entry.files)) / entry.name}")
    if to:
        click.echo(f"To use it, set MRLAB_DATA={to.absolute()}. It may be read-only.")
