"""Hadoop's generic options, which every job's command takes: -D, -conf, -fs, -jt and the files."""

import glob
import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any
from xml.etree import ElementTree

import click

from mrlab import config
from mrlab.config import Config
from mrlab.errors import JobError
from mrlab.errors.messages import suggestion
from mrlab.formats.files import comma_separated
from mrlab.submit.cache import AsFile, cache_entries

PAIRS: dict[str, Any] = {"multiple": True, "metavar": "NAME=VALUE"}
_OPTIONS = [
    click.option("-D", "defined", **PAIRS, help="Set a property."),
    click.option(
        "-conf", "conf_files", multiple=True, metavar="XML", help="Read properties from a file."
    ),
    click.option("-fs", metavar="URL", help="Use this file system for paths that do not name one."),
    click.option("-jt", metavar="WHERE", help="Run on local, spark or spark://host:port."),
    click.option("-files", multiple=True, metavar="A,B", help="Give these files to every task."),
    click.option(
        "-archives", multiple=True, metavar="A,B", help="Unpack these archives for every task."
    ),
    click.option(
        "-libjars",
        multiple=True,
        metavar="A,B",
        help="Import modules from these folders or zip files.",
    ),
]


def with_options(options: list[Any], command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(options):
        command = option(command)
    return command


generic_options = partial(with_options, _OPTIONS)


class HadoopCommand(click.Command):
    """This command's long options have one dash, which click would take for short ones."""

    # These take all the words up to the next option.
    several = "-input", "-file", "-cacheFile", "-cacheArchive"

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = {n: p for p in self.get_params(ctx) for n in p.opts if n.startswith("-")}
        words: list[str] = []
        latest, wants_value = "", False
        for at, word in enumerate(args):
            if wants_value:
                wants_value = False
            elif word == "--":
                return super().parse_args(ctx, words + args[at:])
            elif word.startswith(("-", "–", "—")):
                latest = _known(word, options)
                wants_value = word == latest and not getattr(options[latest], "is_flag", False)
            elif latest in self.several:
                words.append(latest)
            words.append(word)
        return super().parse_args(ctx, words)


def _known(word: str, options: Iterable[str]) -> str:
    name = "-D" if word.startswith("-D") else word.partition("=")[0]
    if name in options:
        return name
    if word[0] != "-":
        raise click.UsageError(
            f"{word} begins with a long dash, which often happens in copied text. Type a hyphen "
            "instead."
        )
    raise click.UsageError(f"There is no option {name}.{suggestion(name, options)}")


@dataclass(frozen=True)
class Generic:
    defined: Sequence[str]
    conf_files: Sequence[str]
    fs: str | None
    jt: str | None
    files: Sequence[str]
    archives: Sequence[str]
    libjars: Sequence[str]

    @classmethod
    def among(cls, options: dict[str, Any]) -> "Generic":
        """Take the generic options out of a command's."""
        return cls(**{name: options.pop(name) for name in cls.__dataclass_fields__})

    @cached_property
    def conf(self) -> Config:
        return Config(*self.layers)

    @cached_property
    def layers(self) -> list[dict[str, str]]:
        """The properties as they were written. -D beats the -conf files, which beat -fs and -jt."""
        places = {config.DEFAULT_FS: self.fs, config.TRACKER: self.jt}
        given = {name: value for name, value in places.items() if value is not None}
        defined = ({name: value} for name, value in map(assignment, self.defined))
        return [given, *map(_properties_in, self.conf_files), *defined]

    @property
    def cache(self) -> dict[str, Any]:
        return cache_of(self.files, self.archives)

    @property
    def backend(self) -> str | None:
        where = str(self.conf.get(config.TRACKER, "local"))
        if where != "local" and not re.fullmatch(r"spark(://.+)?", where):
            raise JobError(
                f"mrlab cannot submit to a Hadoop job tracker, such as {where}. "
                "-jt takes local, spark or spark://host:port."
            )
        return None if where == "local" else where

    def path(self, path: str) -> str:
        """A path that names no file system is on the default one."""
        fs = str(self.conf.get(config.DEFAULT_FS, "local"))
        if "://" in path or fs in ("local", "file:///", "file://"):
            return path
        if "://" not in fs:
            raise JobError(f"-fs takes local or a URL such as s3://bucket, not {fs}.")
        return f"{fs.removesuffix('/')}/{path.lstrip('/')}"

    def add_libraries(self) -> None:
        for path in comma_separated(self.libjars):
            if path.lower().endswith(".jar"):
                raise JobError(
                    f"{path} is a Java library, which mrlab cannot use. -libjars takes folders "
                    "and zips of Python modules."
                )
            if not os.path.exists(path):
                raise JobError(f"-libjars names {path}, which does not exist.")
            sys.path.insert(0, os.path.abspath(path))


def cache_of(files: Iterable[str], archives: Iterable[str]) -> dict[str, Any]:
    """Name the entries of the cache. As in Hadoop, only the archives are unpacked."""
    plain = [*_each_match(files)]
    entries = cache_entries([*plain, *_each_match(archives)])
    return entries | {name: AsFile(path) for name, path in cache_entries(plain).items()}


def _each_match(arguments: Iterable[str]) -> list[str]:
    """Cut lists at their commas, and expand each * that the shell has left."""
    paths = []
    for path in comma_separated(arguments):
        matches = sorted(glob.glob(path)) if "*" in path and not os.path.exists(path) else []
        paths += matches or [path]
    return list(dict.fromkeys(paths))


def assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (equals and name.strip()):
        raise JobError(f"Write NAME=VALUE with no spaces around the sign, not {text!r}.")
    return name.strip(), value


def _properties_in(path: str) -> dict[str, str]:
    try:
        root = ElementTree.parse(path).getroot()
    except (OSError, ElementTree.ParseError, ValueError) as error:
        raise JobError(f"Cannot read {path} as Hadoop's XML of properties: {error}") from None
    names = [item.findtext("name", item.get("name")) for item in root]
    values = [item.findtext("value", item.get("value")) for item in root]
    if root.tag != "configuration" or not all(names) or None in values:
        raise JobError(
            f"{path} must be a <configuration> of <property> elements, each with a <name> and a "
            "<value>."
        )
    return {str(name).strip(): str(value) for name, value in zip(names, values, strict=True)}
