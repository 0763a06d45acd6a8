"""The command `mrlab site`, which builds the course as a static JupyterLite site."""

import importlib.util
from pathlib import Path

import click

from mrlab.cli.site import building, contents
from mrlab.errors import OutputError

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("folder", metavar="DIR", type=_FOLDER)
@click.option("--course", type=_FOLDER, help="Also publish this course's released assignments.")
@click.option("--data", is_flag=True, help="Include the real data sets, in place of stand-ins.")
@click.option(
    "--pyodide",
    type=click.Path(exists=True, path_type=Path),
    help="Take pandas and matplotlib from this folder or archive of Pyodide's full distribution.",
)
def site(folder: Path, course: Path | None, data: bool, pyodide: Path | None) -> None:
    """Build a site in DIR that runs the lessons and exercises in a browser.

    Upload DIR to any host for static files. Students then need only the link.
    """
    if importlib.util.find_spec("jupyterlite_pyodide_kernel") is None:
        raise OutputError(
            'Building a site needs the extra `site`. In mrlab\'s folder, run: pip install ".[site]"'
        )
    files, notes = contents.site_files(course, data)
    click.echo("Building the site. The first time, this downloads about 20 MB.")
    notes += building.build(folder, files, contents.real_data() if data else {}, pyodide)
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    click.echo(f"The site is in {folder}, and takes {size / 1e6:.0f} MB.")
    for note in notes:
        click.echo(note)
    click.echo(
        "To try it, run `python -m http.server --bind 127.0.0.1` in that folder, and open "
        "http://localhost:8000. To publish it, upload the folder to a host that uses HTTPS."
    )
