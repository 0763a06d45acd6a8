"""`mrlab exam`: printable papers in several variants, and their keys."""

import inspect
import secrets
import sys
from contextlib import redirect_stdout
from itertools import pairwise
from pathlib import Path
from typing import Any

import click

from mrlab.backends.pool import WorkerPool
from mrlab.cli.loading import found
from mrlab.errors.messages import many
from mrlab.grading.exam import folder, own_input
from mrlab.grading.exam.kinds import KINDS, OWN, kinds_named
from mrlab.grading.exam.kinds.own import OwnJob
from mrlab.grading.exam.question import Question
from mrlab.grading.exam.variants import MOST_VARIANTS, can_be_copied, variants_of
from mrlab.job import Job

_SHORTEST_SECRET = 12  # characters


@click.command()
@click.argument("target", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--variants", default=1, type=click.IntRange(1, MOST_VARIANTS), help="Write this many papers."
)
@click.option("--seed", help="Draw the data from this secret text. By default, a new one is made.")
@click.option("--kinds", help=f"Ask only these, with commas between: {', '.join([*KINDS, OWN])}.")
@click.option("--title", default="MapReduce exam", help="Put this title on papers and keys.")
@click.option("--job", metavar="FILE[:NAME]", help="Add a question on a job of your own.")
@click.option("--input", metavar="PATH", help="Draw that job's records from this input.")
@click.option(
    "--records",
    default=6,
    type=click.IntRange(1, own_input.MOST_RECORDS),
    help="Draw this many records from --input for each paper. The default is 6.",
)
@click.option("--generator", metavar="FILE:NAME", help="Or get its records from this function.")
@click.option("--overwrite", is_flag=True, help="Replace an earlier exam in DIR.")
def exam(
    target: Path, variants: int, seed: str | None, title: str, overwrite: bool, **options: Any
) -> None:
    """Write exam papers to DIR/papers, and their worked keys to DIR/keys."""
    names = _kinds(options)
    seed = secrets.token_hex(12) if seed is None else seed.strip()
    if not seed or not seed.isprintable():
        raise click.UsageError("The seed must be one line of text. Leave out --seed to get one.")
    folder.refuse_to_replace(target, overwrite)
    with WorkerPool() as pool, redirect_stdout(sys.stderr):
        kinds = {name: KINDS.get(name) or _own_job(options, seed, pool).ask for name in names}
        papers = variants_of(kinds, variants, seed)
    folder.write(target, folder.files_of(title, papers, seed), overwrite)
    click.echo(
        f"Wrote {many(variants, 'paper')} of {many(len(names), 'question')} to "
        f"{target / folder.PAPERS}.\nThe keys and the seed are in {target / folder.KEYS}. "
        "Keep that folder secret."
    )
    if OWN in names:
        _report_on_own([questions[names.index(OWN)] for questions in papers])
    if len(seed) < _SHORTEST_SECRET:
        _note(
            "A student who guesses this short seed can make the keys. "
            "For a real exam, leave out --seed."
        )


def _kinds(options: dict[str, Any]) -> list[str]:
    names = list(KINDS) if options["kinds"] is None else kinds_named(options["kinds"].split(","))
    sources = [name for name in ("input", "generator") if options[name] is not None]
    if options["job"] is None:
        if sources or OWN in names:
            raise click.UsageError("Name the job for your own question with --job FILE[:NAME].")
        return names
    if len(sources) != 1:
        raise click.UsageError("With --job, give either --input or --generator.")
    return names if OWN in names else [*names, OWN]


def _own_job(options: dict[str, Any], seed: str, pool: WorkerPool) -> OwnJob:
    job = found(options["job"], lambda value: isinstance(value, Job), "mr.Job")
    if options["generator"] is not None:
        generator = found(options["generator"], inspect.isfunction, "function")
        return OwnJob(job, own_input.made_by(generator, job), seed, pool)
    draw, available = own_input.samples_of(options["input"], job, options["records"])
    own = OwnJob(job, draw, seed, pool)
    if available > options["records"]:
        _note(f"Each paper has a sample of {many(options['records'], 'record')} of your input.")
    return own


def _report_on_own(questions: list[Question]) -> None:
    if any(can_be_copied(a, b) for a, b in pairwise(questions)):
        _note(
            "Your job has the same answer in some neighbouring variants. To avoid that, give a "
            "more varied --input or --generator, or fewer --records."
        )
    if any(question.misfit for question in questions):
        _note(
            "Your job makes more pairs or groups in some variants than in others. Compare the keys."
        )


def _note(text: str) -> None:
    click.echo(text, err=True)
