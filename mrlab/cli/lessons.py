"""The command `mrlab start`, which opens JupyterLab on a student's own copy of the course."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

import click

from mrlab.cli.copies import Changes, bring_up_to_date
from mrlab.datasets.fetch import shared_folder
from mrlab.errors.messages import many
from mrlab.resources import course_folder


def lessons() -> list[Path]:
    return sorted(course_folder("notebooks").glob("*.ipynb"))


def first_lesson() -> Path:
    return next(lesson for lesson in lessons() if lesson.name.startswith("01"))


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.argument("lab_options", nargs=-1, type=click.UNPROCESSED)
@click.option("--no-lab", is_flag=True, help="Only copy the lessons and exercises.")
def start(folder: Path, lab_options: tuple[str, ...], no_lab: bool) -> None:
    """Copy the lessons and exercises to DIR, and open JupyterLab there.

    Copies that you have never edited are brought up to date, and edited ones are left alone.
    Other options, such as --no-browser or --port, go to JupyterLab.
    """
    if str(folder).startswith("-"):
        raise click.UsageError("Give DIR before JupyterLab's options.")
    _report(bring_up_to_date(folder), folder)
    if not no_lab:
        raise SystemExit(open_lab(folder, lab_options))


def _report(changes: Changes, folder: Path) -> None:
    click.echo(f"Your lessons and exercises are in {folder}.")
    if changes.added:
        click.echo(f"mrlab added {many(len(changes.added), 'notebook')}.")
    if changes.updated:
        updated = many(len(changes.updated), "notebook")
        click.echo(f"mrlab updated {updated} that you had not edited.")
    if changes.edited:
        click.echo("You have edited these, so mrlab left them alone:")
    for name in changes.edited:
        click.echo(f"  {name} (has a newer version)" if name in changes.outdated else f"  {name}")
    if changes.outdated:
        click.echo(
            "To get a newer version beside yours, rename your lesson or your assignment's folder, "
            "and run this command again."
        )


def open_lab(folder: Path, options: Sequence[str] = ()) -> int:
    """Run JupyterLab in `folder`, on the first lesson, until it is shut down."""
    first = quote(f"/lab/tree/notebooks/{first_lesson().name}")
    command = [sys.executable, "-P", "-m", "jupyterlab", f"--LabApp.default_url={first}", *options]
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in a container
        command.append("--allow-root")
    # If nbgrader is installed, its instructors' tabs would crowd a student's lab.
    settings = Path(__file__).with_name("lab_settings")
    environment = dict(os.environ)
    for name, path in ("PATH", Path(sys.executable).parent), ("JUPYTER_CONFIG_PATH", settings):
        environment[name] = os.pathsep.join(filter(None, [str(path), os.getenv(name)]))
    if shared := shared_folder():
        environment["MRLAB_DATA"] = str(shared)  # a kernel starts in its notebook's folder
    lab = subprocess.Popen(command, cwd=folder, env=environment)
    while True:
        try:
            return lab.wait()
        except KeyboardInterrupt:  # the lab gets it too, and asks whether to shut down
            continue
