"""A run prints notes for the user under the cell, and some of what its tasks printed."""

import posixpath
import sys
from collections.abc import Sequence

from mrlab.counters import SKIPPED, Counters
from mrlab.errors.messages import many
from mrlab.formats.planning import Splitting
from mrlab.trace import JobStart, Skip

_MOST_LINES = 20
_MOST_FILES = 10
_MOST_SKIPS = 5
_WIDEST = 200


def echo(notes: list[str], logs: dict[str, str], failed: tuple[str, str] | None) -> None:
    """Print the first lines of the logs or, after a failure, the last before it."""
    logs = logs | dict([failed] if failed else [])
    lines = [f"[{task}] {line}" for task, log in logs.items() for line in log.splitlines()]
    left_out = len(lines) - _MOST_LINES
    if left_out > 0 and failed:
        lines = ["[earlier lines left out]", *lines[-_MOST_LINES:]]
    elif left_out > 0:
        lines = [*lines[:_MOST_LINES], "[more lines are in run.logs]"]
    shown = [line if len(line) <= _WIDEST else line[:_WIDEST] + "..." for line in lines]
    encoding = sys.stdout.encoding or "utf-8"
    for line in notes + shown:
        print(line.encode(encoding, "backslashreplace").decode(encoding))


def idle_workers(workers: int | None, job: JobStart) -> list[str]:
    if not workers or not 0 < job.maps < workers:
        return []
    reducers = f" and reducers={workers}" if 0 < job.reducers < workers else ""
    return [
        f"You asked for workers={workers}, but the job has only {many(job.maps, 'map task')}. To "
        f"keep all workers busy, pass splits={workers}{reducers}."
    ]


def skipped_files(paths: list[str]) -> list[str]:
    names = list(dict.fromkeys(map(posixpath.basename, paths)))
    if not names:
        return []
    shown = ", ".join(names[:_MOST_FILES])
    if len(names) > _MOST_FILES:
        shown += f" and {len(names) - _MOST_FILES:,} more"
    return [f"Skipped {shown}. As in Hadoop, a file whose name starts with _ or a dot is not read."]


def skipped_rows(counters: Counters) -> list[str]:
    counts = [f"{why}: {n:,}" for why, n in counters.groups.get(SKIPPED, {}).items() if n]
    return [f"Skipped {'; '.join(counts)}."] if counts else []


def bad_records(skips: list[Skip]) -> list[str]:
    if not skips:
        return []
    groups = sum(skip.path is None for skip in skips)
    amounts = {"bad record": len(skips) - groups, "bad group": groups}
    what = " and ".join(many(number, noun) for noun, number in amounts.items() if number)
    lines = [f"  {skip.place}: {skip.error}"[:_WIDEST] for skip in skips[:_MOST_SKIPS]]
    if len(skips) > _MOST_SKIPS:
        lines.append(f"  and {len(skips) - _MOST_SKIPS:,} more, which are in run.skipped")
    return [f"Skipped {what}:", *lines]


def other_splits(wanted: int | Sequence[int] | None, splitting: Splitting) -> list[str]:
    made = len(splitting.splits)
    if not made:
        return ["The input has no files or no records, so no map task ran."]
    if not isinstance(wanted, int) or wanted == made:
        return []
    if made > wanted:
        reason = "each file has splits of its own (mr.CombineInput packs small ones together)"
    else:
        reason = "the input is too short, compressed, or of a format that cannot be cut further"
    return [f"splits={wanted} gave {made}, because {reason}."]
