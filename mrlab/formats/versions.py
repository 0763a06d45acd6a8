"""Telling whether a file has changed since a job listed it."""

import os
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from mrlab.errors import InputChangedError, InputError
from mrlab.formats.files import is_local

# Two quick saves can share a time stamp, so up to this size a local file's content decides.
_SMALL = 2**20
# The names under which fsspec's stores give what changes with a file.
_STAMPS = "size", "ETag", "etag", "generation", "mtime", "modify", "created", "version"


@dataclass(frozen=True)
class Version:
    """A version is one state of a file. `name` is its path as a message shows it."""

    name: str
    fs: Any = field(compare=False)
    path: str
    stamp: Any

    @classmethod
    def of(cls, fs: Any, path: str, name: str) -> "Version":
        return cls(name, fs, path, _stamp(fs, path))


def _stamp(fs: Any, path: str) -> Any:
    """Return what changes whenever the file does, or None if the file cannot be read."""
    try:
        if not is_local(fs):
            info = fs.info(path)
            return [info.get(name) for name in _STAMPS]
        status = os.stat(path)
        if status.st_size > _SMALL:
            return status.st_size, status.st_mtime_ns, status.st_ino
        with open(path, "rb") as file:
            return status.st_size, zlib.crc32(file.read())
    except OSError:
        return None


def refuse_changed(versions: Iterable[Version], when: str) -> None:
    """Raise for the first file that is no longer as it was. `when` goes into the message."""
    for version in versions:
        version.fs.invalidate_cache()
        stamp = _stamp(version.fs, version.path)
        if stamp is None and version.stamp is not None:
            raise InputError(f"{version.name} has been moved or deleted {when}.") from None
        if stamp != version.stamp:
            problem = f"{version.name} has been changed {when}. Run the job again."
            raise InputChangedError(problem) from None
