"""The commands that change the tree of files."""

import posixpath
import re

from mrlab import config
from mrlab.cluster.shell.command import Command
from mrlab.config import Config
from mrlab.errors import HdfsError

_WHO = {"u": 0o700, "g": 0o070, "o": 0o007, "a": 0o777}
_WHAT = {"r": 0o444, "w": 0o222, "x": 0o111}


class Changing(Command):
    def mkdir(self, *paths: str) -> None:
        for path in paths:
            if "-p" in self.flags:
                self.hdfs.makedirs(path, exist_ok=True)
            else:
                self.hdfs.mkdir(path, create_parents=False)

    def touchz(self, *paths: str) -> None:
        for path in map(self.hdfs._strip_protocol, paths):
            if self.hdfs.isfile(path) and self.hdfs.size(path):
                raise OSError(0, "Not a zero-length file", path)
            self.namenode.write(path, b"", *self._layout())

    def rmdir(self, *patterns: str) -> None:
        for path in self._found(*patterns):
            if not self.hdfs.isdir(path):
                raise NotADirectoryError(0, "Is not a directory", path)
            if not ("--ignore-fail-on-non-empty" in self.flags and self.namenode.children(path)):
                self.hdfs.rmdir(path)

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


def changed_mode(old: int, mode: str) -> int:
    """Apply a mode of chmod to the old permissions.

    >>> oct(changed_mode(0o755, "g+w,o=")), oct(changed_mode(0o755, "600"))
    ('0o770', '0o600')
    """
    if re.fullmatch(r"0?[0-7]{3}", mode):
        return int(mode, 8)
    for clause in mode.split(","):
        if not (found := re.fullmatch(r"([ugoa]*)([-+=])([rwx]*)", clause)):
            raise HdfsError(
                f"chmod: {mode} is not a valid mode. Write three digits, or a change such as g+w."
            )
        who = 0o777 if "a" in found[1] or not found[1] else sum(_WHO[c] for c in set(found[1]))
        bits = who & sum(_WHAT[c] for c in set(found[3]))
        old = {"+": old | bits, "-": old & ~bits, "=": old & ~who | bits}[found[2]]
    return old
