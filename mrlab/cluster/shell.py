"""`hdfs dfs` for the simulated HDFS."""

import glob
import os
import posixpath
import re
import stat
from pathlib import Path
from typing import Any

from mrlab import config
from mrlab.cluster.filesystem import Hdfs
from mrlab.cluster.namenode import USER
from mrlab.config import Config
from mrlab.errors import HdfsError
from mrlab.errors.arguments import command_words
from mrlab.errors.messages import suggestion
from mrlab.formats.files import STAND_IN_FOLDER
from mrlab.views.block_map import BlockMap

# name: (its flags, its arguments). A bracket is optional, and dots mean several.
USAGE = {
    "-mkdir": ("-p", "PATH..."),
    "-put": ("-f", "LOCAL... [PATH]"),
    "-copyFromLocal": ("-f", "LOCAL... [PATH]"),
    "-ls": ("-R", "[PATH...]"),
    "-cat": ("", "PATH..."),
    "-get": ("-f", "PATH... [LOCAL]"),
    "-copyToLocal": ("-f", "PATH... [LOCAL]"),
    "-mv": ("", "PATH... TARGET"),
    "-rm": ("-r -R -f -skipTrash", "PATH..."),
    "-chmod": ("-R", "MODE PATH..."),
    "-setrep": ("-R -w", "NUMBER PATH..."),
    "fsck": ("-files -blocks -locations -racks", "[PATH]"),
}
_MOST_SHOWN = 100_000  # bytes, by -cat
_WHO = {"u": 0o700, "g": 0o070, "o": 0o007, "a": 0o777}
_WHAT = {"r": 0o444, "w": 0o222, "x": 0o111}


def usage(name: str) -> str:
    flags, arguments = USAGE[name]
    return " ".join([name, *(f"[{flag}]" for flag in flags.split()), arguments])


def run_command(hdfs: Hdfs, line: str) -> str | BlockMap:
    """Run a command, and return what it prints. Only `fsck` gives more than text."""
    try:
        words = command_words(line)
    except ValueError as error:
        raise HdfsError(f"Cannot read the command: {error}.") from None
    words, conf = _without_properties(words[1:] if words[:1] in (["dfs"], ["fs"]) else words)
    name, *rest = words or ["-help"]
    if name == "-help":
        return "\n".join(map(usage, USAGE))
    if name not in USAGE:
        hint = suggestion(name, USAGE, 0.75) or " Try -help."
        raise HdfsError(f"There is no command {name}.{hint}")
    if {"|", ">"} & set(rest) or any(word.startswith("-D") for word in rest):
        raise HdfsError("There are no pipes here, and -D goes before the command.")
    flags = {word for word in rest if word in USAGE[name][0].split()}
    arguments = [word for word in rest if word not in flags]
    _check(name, arguments)
    method = {"-copyFromLocal": "put", "-copyToLocal": "get"}.get(name, name.lstrip("-"))
    try:
        return getattr(_Command(hdfs, flags, conf), method)(*arguments) or ""
    except OSError as error:
        problem = f"`{error.filename}': {error.strerror}" if error.filename else error
        raise HdfsError(f"{name.lstrip('-')}: {problem}") from None


def _without_properties(words: list[str]) -> tuple[list[str], Config]:
    conf = Config()
    while words and words[0].startswith("-D"):
        setting, words = words[0][2:], words[1:]
        if not setting:
            setting, words = "".join(words[:1]), words[1:]
        name, _, value = setting.partition("=")
        conf = Config(conf, {name: value})
    if unknown := set(conf.given) - {config.BLOCK_SIZE, config.REPLICATION}:
        raise HdfsError(
            f"-D takes {config.BLOCK_SIZE} and {config.REPLICATION}, not {min(unknown)!r}."
        )
    return words, conf


def _check(name: str, arguments: list[str]) -> None:
    expected = USAGE[name][1]
    least = sum(not word.startswith("[") for word in expected.split())
    paths = arguments[1:] if name == "-chmod" else arguments  # a mode may begin with a dash
    if options := [word for word in paths if word.startswith("-")]:
        raise HdfsError(f"There is no option {options[0]}. Usage: {usage(name)}")
    if len(arguments) < least or ("..." not in expected and len(arguments) > 1):
        raise HdfsError(f"Usage: {usage(name)}")


class _Command:
    def __init__(self, hdfs: Hdfs, flags: set[str], conf: Config) -> None:
        self.hdfs, self.namenode, self.flags, self.conf = hdfs, hdfs.namenode, flags, conf

    def _found(self, *patterns: str, required: bool = True) -> list[str]:
        """A path that exists is literal. Any other may be a glob."""
        found: list[str] = []
        for path in map(self.hdfs._strip_protocol, patterns):
            matches = [path] if self.hdfs.exists(path) else self.hdfs.glob(path)
            if not matches and required:
                self.namenode.entry(path)
            found += matches
        return found

    def mkdir(self, *paths: str) -> None:
        for path in paths:
            if "-p" in self.flags:
                self.hdfs.makedirs(path, exist_ok=True)
            else:
                self.hdfs.mkdir(path, create_parents=False)

    def put(self, *arguments: str) -> None:
        *patterns, target = arguments if len(arguments) > 1 else (*arguments, ".")
        sources = [Path(path) for pattern in patterns for path in _local(pattern)]
        names = [Path(os.path.abspath(source)).name for source in sources]
        for source, path in zip(sources, self._targets(names, target), strict=True):
            for each in [source, *sorted(source.rglob("*"))]:
                inner = each.relative_to(source).as_posix()
                self._put_one(each, posixpath.normpath(f"{path}/{inner}"))

    def _targets(self, names: list[str], target: str) -> list[str]:
        path = self.hdfs._strip_protocol(target)
        if self.hdfs.isdir(path):
            return [posixpath.join(path, name) for name in names]
        if len(names) > 1 or target.endswith("/"):
            raise NotADirectoryError(0, "No such directory", path)
        return [path]

    def _put_one(self, source: Path, path: str) -> None:
        if self.hdfs.exists(path) and "-f" not in self.flags:
            raise FileExistsError(0, "File exists", path)
        if source.is_dir():
            self.hdfs.makedirs(path, exist_ok=True)
            return
        if not source.is_file():
            raise OSError(0, "Is not a regular file", str(source))
        size, replication = (
            self.conf.get_int(name, least=1) if self.conf.is_set(name) else None
            for name in (config.BLOCK_SIZE, config.REPLICATION)
        )
        self.namenode.admit(path, source.stat().st_size, size)
        self.namenode.write(path, source.read_bytes(), size, replication)
        self.namenode.entry(path).stand_in = STAND_IN_FOLDER in source.absolute().parts

    def ls(self, *patterns: str) -> str:
        lines = []
        for path in self._found(*patterns or ["."]):
            if not self.hdfs.isdir(path):
                lines.append(self._listed(path))
            elif "-R" in self.flags:
                lines += map(self._listed, self.namenode.below(path)[1:])
            elif children := self.namenode.children(path):
                lines += [f"Found {len(children)} items", *map(self._listed, children)]
        return "\n".join(lines)

    def _listed(self, path: str) -> str:
        """Describe a path as Hadoop lists it, without the date."""
        entry = self.namenode.entry(path)
        mode = stat.filemode(entry.mode | (stat.S_IFDIR if entry.content is None else stat.S_IFREG))
        size = len(entry.content or b"")
        return f"{mode} {entry.replication or '-':>3} {USER} supergroup {size:>10} {path}"

    def cat(self, *patterns: str) -> str:
        paths = self._found(*patterns)
        data = b"".join(self.namenode.read(path)[: _MOST_SHOWN + 1] for path in paths)
        more = "\n[The rest is left out. Use -get.]" if len(data) > _MOST_SHOWN else ""
        return data[:_MOST_SHOWN].decode(errors="replace").removesuffix("\n") + more

    def get(self, *arguments: str) -> None:
        *patterns, name = arguments if len(arguments) > 1 else (*arguments, ".")
        sources, target = self._found(*patterns), Path(name).expanduser()
        if not target.is_dir() and (len(sources) > 1 or name.endswith("/")):
            raise NotADirectoryError(0, "No such directory", name)
        copies: dict[Path, bytes | None] = {}  # all is read and checked before any is written
        for source in sources:
            top = target / posixpath.basename(source) if target.is_dir() else target
            for path in self.namenode.below(source):
                copy = top / posixpath.relpath(path, source)
                if copy in copies or (copy.exists() and "-f" not in self.flags):
                    raise FileExistsError(0, "File exists", str(copy))
                copies[copy] = None if self.hdfs.isdir(path) else self.namenode.read(path)
        for copy, data in copies.items():
            if data is None:
                copy.mkdir(exist_ok=True)
            else:
                copy.write_bytes(data)

    def mv(self, *arguments: str) -> None:
        sources = self._found(*arguments[:-1])
        targets = self._targets(list(map(posixpath.basename, sources)), arguments[-1])
        for source, target in zip(sources, targets, strict=True):
            self.namenode.rename(source, target)

    def rm(self, *patterns: str) -> str:
        paths = self._found(*patterns, required="-f" not in self.flags)
        for path in paths:
            if self.hdfs.isdir(path) and not self.flags & {"-r", "-R"}:
                raise IsADirectoryError(0, "Is a directory", path)
        for path in filter(self.hdfs.exists, paths):
            self.namenode.remove(path)
        return "\n".join(f"Deleted {path}" for path in paths)

    def chmod(self, mode: str, *patterns: str) -> None:
        for top in self._found(*patterns):
            paths = self.namenode.below(top) if "-R" in self.flags else [top]
            for path in paths:
                entry = self.namenode.entry(path)
                entry.mode = changed_mode(entry.mode, mode)

    def setrep(self, number: str, *patterns: str) -> str:
        replication = Config({config.REPLICATION: number}).get_int(config.REPLICATION, least=1)
        files = [name for path in self._found(*patterns) for name, _ in self.namenode.files(path)]
        for path in files:
            self.namenode.set_replication(path, replication)
        return "\n".join(f"Replication {replication} set: {path}" for path in files)

    def fsck(self, path: str = "/") -> Any:
        return self.namenode.block_map(self.hdfs._strip_protocol(path))


def _local(pattern: str) -> list[str]:
    path = os.path.expanduser(pattern)
    found = [path] if os.path.exists(path) else sorted(glob.glob(path))
    if not found:
        raise FileNotFoundError(0, "No such file or directory", pattern)
    return found


def changed_mode(old: int, mode: str) -> int:
    """Apply a mode of chmod to the old permissions.

    >>> oct(changed_mode(0o755, "g+w,o=")), oct(changed_mode(0o755, "600"))
    ('0o770', '0o600')
    """
    if re.fullmatch(r"0?[0-7]{3}", mode):
        return int(mode, 8)
    for clause in mode.split(","):
        if not (found := re.fullmatch(r"([ugoa]*)([-+=])([rwx]*)", clause)):
            raise HdfsError(f"chmod: {mode} is no mode. Write three digits, or such as g+w.")
        who = 0o777 if "a" in found[1] or not found[1] else sum(_WHO[c] for c in set(found[1]))
        bits = who & sum(_WHAT[c] for c in set(found[3]))
        old = {"+": old | bits, "-": old & ~bits, "=": old & ~who | bits}[found[2]]
    return old
