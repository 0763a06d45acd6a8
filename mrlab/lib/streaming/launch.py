"""What a script starts with: its words, a folder of its own, and the job's properties."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mrlab import config
from mrlab.engine.runtime.context import Context
from mrlab.errors import JobError, RuleError
from mrlab.errors.arguments import command_words
from mrlab.errors.messages import brief
from mrlab.writables.printing import literal, printed
from mrlab.writables.types import ATOMS

_SHELL_ONLY = {"|", "||", "&&", "&", ";", "<", ">", ">>", "2>", "2>&1"}
_LONGEST_VARIABLE = 32_000  # characters; Windows takes no more


def words_of(command: Any) -> list[str]:
    """Split a command as a shell would, though none will run it.

    >>> words_of("tr ' ' '|'")
    ['tr', ' ', '|']
    """
    if isinstance(command, os.PathLike):
        command = [command]
    if isinstance(command, list | tuple) and command:
        return [os.fspath(word) if isinstance(word, os.PathLike) else str(word) for word in command]
    if not isinstance(command, str) or not command.strip():
        raise JobError(
            f'mr.streaming takes a command such as "python map.py", not {brief(command)}.'
        )
    try:
        words = command_words(command)
    except ValueError as error:
        raise JobError(f"Cannot read the command {command!r}: {error}.") from None
    unquoted = re.sub(r"""\\.|'[^']*'|"(\\.|[^"\\])*\"""", "x", command).split()
    if found := _SHELL_ONLY.intersection(unquoted):
        raise JobError(
            f"As in Hadoop, no shell runs the command, so {min(found)} would be an argument. "
            f"Write: bash -o pipefail -c {shlex.quote(command)}"
        )
    return words


def files_named(words: Sequence[str]) -> dict[str, str]:
    """Find the local files that a command mentions, even within `sh -c`. They go with the job."""
    inner = re.split(r"""[\s|;&<>()'"=]+""", " ".join(words))
    relative = (word for word in [*words, *inner] if not os.path.isabs(word))
    return {word: os.path.abspath(word) for word in relative if os.path.isfile(word)}


def copy_cache(folder: Path, cache: Mapping[str, Path], words: Sequence[str]) -> list[str]:
    """Copy the cached files to the task's folder, and return the words that will run there."""
    places = {}
    for name, source in cache.items():
        outside = os.path.isabs(name) or ".." in Path(name).parts
        places[name] = target = folder / (source.name if outside else name)
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, target, dirs_exist_ok=True)
        else:
            shutil.copyfile(source, target)
    for path in folder.rglob("*"):
        path.chmod(0o700)  # Hadoop, too, makes all of them executable
    return [str(places[word]) if word in places and ".." in word else word for word in words]


def runnable(words: Sequence[str], folder: Path, environment: Mapping[str, str]) -> list[str]:
    """Find the command's program among the task's files, or else on the path."""
    name, *arguments = words
    own = folder / name
    if os.path.isabs(name) and (folder / own.name).is_file():  # as after -file /a/b.py
        own = folder / own.name
    if not own.is_file():
        if found := shutil.which(name, path=environment["PATH"]):
            return [found, *arguments]
        raise RuleError(
            f"There is no program {name!r} on the path, nor among the task's files. "
            f"{listing(folder)}"
        )
    with own.open("rb") as file:
        first_line = file.readline(256)
    if own.suffix.lower() == ".py" and (os.name == "nt" or not first_line.startswith(b"#!")):
        return [sys.executable, str(own), *arguments]
    if first_line.startswith(b"#!") and first_line.endswith(b"\r\n"):
        raise RuleError(
            f"{name} has Windows line ends, which spoil its #! line, here as on a cluster. Save "
            f'it with LF line ends, or name its interpreter, as in "python {name}".'
        )
    if not os.access(own, os.X_OK):
        own = Path(shutil.copy(own, folder))
        own.chmod(0o700)
    return [str(own), *arguments]


def listing(folder: Path) -> str:
    names = ", ".join(sorted(path.name for path in folder.iterdir())) or "nothing"
    return f"The task's folder holds {names}. Add files with cache=[...], or with -files."


def environment_of(ctx: Context, own: Mapping[str, str]) -> dict[str, str]:
    """Every property is a variable, under its old and new names: `a.b` becomes `a_b`."""
    properties = {**ctx.conf, **_about_task(ctx)}
    properties |= {old: properties[new] for old, new in _OLD_NAMES.items() if new in properties}
    variables = {}
    for name, value in properties.items():
        text = printed(value) if type(value) in ATOMS else literal(value)
        if len(text) < _LONGEST_VARIABLE and "\0" not in text:
            variables[re.sub(r"[^A-Za-z0-9]", "_", name)] = text
    # "python" is to be this Python, and to read UTF-8 whatever the locale.
    path = os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])
    return {"PYTHONUTF8": "1", **os.environ, **variables, "PATH": path, **own}


_OLD_NAMES = config.NEW_NAMES | {
    "map.input.file": "mapreduce.map.input.file",
    "map.input.start": "mapreduce.map.input.start",
    "map.input.length": "mapreduce.map.input.length",
    "mapred.job.id": "mapreduce.job.id",
    "mapred.tip.id": "mapreduce.task.id",
    "mapred.task.id": "mapreduce.task.attempt.id",
}


def _about_task(ctx: Context) -> dict[str, Any]:
    task = f"local_0001_{'r' if ctx.role == 'reducer' else 'm'}_{ctx.task:06}"
    about: dict[str, Any] = {
        "mapreduce.job.id": "job_local_0001",
        "mapreduce.task.id": f"task_{task}",
        "mapreduce.task.attempt.id": f"attempt_{task}_{ctx.attempt}",
    }
    if split := ctx.split:
        scheme = "file:" if os.path.isabs(split.path) else ""
        about["mapreduce.map.input.file"] = scheme + split.path
        about["mapreduce.map.input.start"] = split.start
        about["mapreduce.map.input.length"] = split.length
    return about
