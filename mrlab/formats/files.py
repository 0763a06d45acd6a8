"""Listing the files that a job's input paths stand for."""

import glob
import io
import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import IO, Any

import fsspec
from fsspec.compression import compr
from fsspec.implementations.local import LocalFileSystem
from fsspec.implementations.memory import MemoryFileSystem
from fsspec.utils import infer_compression

from mrlab import config
from mrlab.errors import InputError
from mrlab.errors.messages import suggestion
from mrlab.formats.codecs import DeflateReader
from mrlab.formats.snappy import SnappyReader

PathLike = str | os.PathLike[str]

ARCHIVES = (".zip", ".jar", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
DOCUMENTS = (".xlsx", ".ods", ".docx", ".odt", ".pdf", ".parquet")
STAND_IN_FOLDER = "mrlab-stand-in"  # generated data lives here, and is labelled wherever shown
STAND_IN_LABEL = "[generated stand-in]"  # views/js/run.js looks for it too

_READERS = {"deflate": DeflateReader, "snappy": SnappyReader}  # Hadoop's, which fsspec lacks
_OBJECT_STORES = {"s3", "gs", "gcs", "abfs", "az", "oss"}
# What Hadoop itself leaves in a job's folder.
_MARKER = re.compile(r"_SUCCESS|_logs|_temporary(-\w+(-old)?)?|\..+\.crc")
_AS_TEXT = "To use the string itself as the input, pass mr.text(string)."
_FOR_THE_MODEL = ". For the simulated HDFS, pass backend=cluster, or the path as cluster.url(path)."
# While a job runs on the simulated cluster, hdfs:// is that cluster's.
SIMULATED_HDFS: ContextVar[Any] = ContextVar("SIMULATED_HDFS", default=None)
# While a driver is checked, this gives the place that stands in for a path which it has written.
REDIRECTED: ContextVar[Callable[[str], str]] = ContextVar("REDIRECTED", default=str)


@dataclass(frozen=True)
class File:
    """A file is in a file system or, if it has no `fs`, is content in memory under a name."""

    path: str
    size: int
    fs: Any = field(default=None, repr=False, compare=False)
    content: Any = field(default=None, repr=False, compare=False)
    stand_in: bool = False
    block_size: int | None = None  # in the simulated HDFS, where a file keeps the one it was given

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def compression(self) -> str | None:
        _, dot, ending = self.path.lower().rpartition(".")
        if dot and ending in _READERS:
            return ending
        return infer_compression(self.path.lower())  # type: ignore[no-any-return]

    def open_raw(self) -> IO[bytes]:
        return self.fs.open(self.path, "rb") if self.fs else io.BytesIO(self.content)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open the file's bytes, decompressed if its name says so."""
        with self.open_raw() as raw:
            if self.compression in _READERS:
                yield io.BufferedReader(_READERS[self.compression](raw))
            else:
                yield compr[self.compression](raw, mode="rb")


def locate(path: PathLike) -> tuple[Any, str]:
    """Return the file system of a path or URL, and the path within it."""
    text = re.sub(r"^file:/(?!/)", "file:///", os.fspath(path))  # as Hadoop writes it
    text = REDIRECTED.get()(text)
    if "://" not in text:  # fsspec would read "::" in a local name as a chain of URLs
        path = os.path.abspath(os.path.expanduser(text))
        return LocalFileSystem(), LocalFileSystem._strip_protocol(path)
    if (hdfs := SIMULATED_HDFS.get()) and text.startswith("hdfs://"):
        return hdfs, hdfs._strip_protocol(text)
    try:
        fs, inner = fsspec.url_to_fs(text)
    except Exception as error:  # a store may connect at once, and each has errors of its own
        advice = _FOR_THE_MODEL if text.startswith("hdfs://") else ""
        raise InputError(f"Cannot open {without_password(text)}: {error}{advice}") from None
    fs.invalidate_cache()  # fsspec would list a folder as it was at the first run
    return fs, inner


def without_password(path: str) -> str:
    return re.sub(r"(://[^/:@]*):[^/]*@", r"\1:***@", path)


def is_local(fs: Any) -> bool:
    return isinstance(fs, LocalFileSystem)


def is_private(fs: Any) -> bool:
    """Say whether this file system exists only in this process."""
    return isinstance(fs, MemoryFileSystem) or getattr(fs, "is_private", False)


def has_buckets(fs: Any) -> bool:
    """Say whether this is an object store, where a path begins with the name of a bucket."""
    protocols = [fs.protocol] if isinstance(fs.protocol, str) else fs.protocol
    return not _OBJECT_STORES.isdisjoint(protocols)


def comma_separated(arguments: Iterable[str]) -> list[str]:
    """Commas separate paths, except in braces and in the name of a file that exists.

    >>> comma_separated(["a,{b,c}.txt"])
    ['a', '{b,c}.txt']
    """
    return [
        path
        for word in arguments
        for path in ([word] if os.path.exists(word) else re.split(r",(?![^{}]*\})", word))
    ]


def children(fs: Any, folder: str) -> list[str]:
    """Return the paths in a folder. In S3, an object named like the folder only marks it."""
    entries = fs.ls(folder, detail=True)  # without the details, some stores give bare names
    marker = folder.rstrip("/") + "/"
    return sorted({entry["name"].rstrip("/") for entry in entries if entry["name"] != marker})


def files_below(fs: Any, folder: str) -> list[str]:
    """Return the files at every level of a folder, without S3's markers of folders."""
    return sorted(path for path in fs.find(folder) if not path.endswith("/") and path != folder)


def list_files(
    path: PathLike, recursive: bool = False, skipped: list[str] | None = None
) -> list[File]:
    """Return the files that one input path stands for, in name order.

    Hidden files are left out, as in Hadoop. Their paths are added to `skipped`.
    """
    skipped = [] if skipped is None else skipped
    if not re.fullmatch(r"[^\n\0]+", os.fspath(path)):
        raise InputError(
            f"A string given as input is taken as a path, but this one is not a path. {_AS_TEXT}"
        )
    (fs, inner), given = locate(path), without_password(os.fspath(path))
    try:
        found = [inner] if fs.exists(inner) else _matches(fs, inner, skipped)
        visible = _visible(found, skipped)
        if not visible:
            raise InputError(_why_missing(fs, inner, given, hidden=bool(found)))
        return [file for match in visible for file in _files_in(fs, match, recursive, skipped)]
    except OSError as error:
        raise InputError(f"Cannot list {given}: {error}") from None


def is_hidden(path: str) -> bool:
    return posixpath.basename(path.rstrip("/")).startswith(("_", "."))


def _visible(paths: Iterable[str], skipped: list[str]) -> list[str]:
    visible = []
    for path in paths:
        if not is_hidden(path):
            visible.append(path)
        elif not _MARKER.fullmatch(posixpath.basename(path)):
            skipped.append(path)
    return visible


def _matches(fs: Any, pattern: str, skipped: list[str]) -> list[str]:
    """Expand a glob. The folders that exist at its start are literal, brackets and all."""
    root = _existing_folder(fs, pattern)
    if not re.search(r"[*?\[{]", pattern[len(root) :]):
        return []
    patterns = _without_braces(pattern[len(root) :].replace("[^", "[!"))  # as Hadoop negates
    found = (match for rest in patterns for match in fs.glob(glob.escape(root) + rest))
    matches = sorted({match.rstrip("/") for match in found} - {root.rstrip("/")})
    if "**" not in pattern[len(root) :]:
        return matches
    # `**` goes into every folder itself, so hidden folders must be left out here.
    files = [match for match in matches if not fs.isdir(match)]
    return [file for file in files if _visible([_first_hidden(root, file)], skipped)]


def _first_hidden(root: str, file: str) -> str:
    """Return the first hidden folder on the way from `root` to the file, or else the file."""
    path = root
    for name in file[len(root) :].strip("/").split("/"):
        path = posixpath.join(path, name)
        if is_hidden(path):
            break
    return path


def _existing_folder(fs: Any, path: str) -> str:
    parent = posixpath.dirname(path)
    return parent if parent == path or fs.exists(parent) else _existing_folder(fs, parent)


def _without_braces(pattern: str) -> list[str]:
    """Hadoop's globs have alternatives: {a,b}.txt is a.txt and b.txt."""
    braces = re.search(r"\{([^{}]*)\}", pattern)
    if braces is None:
        return [pattern]
    before, after = pattern[: braces.start()], pattern[braces.end() :]
    return [p for option in braces[1].split(",") for p in _without_braces(before + option + after)]


def _why_missing(fs: Any, inner: str, given: str, hidden: bool) -> str:
    if hidden:
        return (
            f"Hadoop skips names that start with _ or a dot, so {given} would not be read. Rename "
            "it."
        )
    folder = _existing_folder(fs, inner)
    nearby = map(posixpath.basename, children(fs, folder) if fs.isdir(folder) else [])
    hint = suggestion(inner[len(folder) :].strip("/").split("/")[0], nearby, cutoff=0.75)
    if (hdfs := SIMULATED_HDFS.get()) and fs is not hdfs and hdfs.glob(given):
        hint = f" In the cluster, it is hdfs://{hdfs._strip_protocol(given)}."
    if not hint and " " in given and "/" not in given:
        hint = f" {_AS_TEXT}"
    return f"Input path does not exist: {given} (looked in {folder}).{hint}"


def _files_in(fs: Any, path: str, recursive: bool, skipped: list[str]) -> Iterator[File]:
    if not fs.isdir(path):
        name = path if is_local(fs) else fs.unstrip_protocol(path)
        info = fs.info(path) if is_private(fs) else {}
        stand_in = STAND_IN_FOLDER in path.split("/") or info.get("stand_in", False)
        yield File(name, _size(fs, path), fs, None, stand_in, info.get("hdfs_block_size"))
        return
    for child in _visible(children(fs, path), skipped):
        if fs.isdir(child) and not recursive:
            raise InputError(
                f'The input folder holds another folder, {child}, so Hadoop says "Not a file". '
                "Name the files with a glob, "
                f'or read all levels with conf={{"{config.RECURSIVE}": True}}.'
            )
        yield from _files_in(fs, child, recursive, skipped)


def _size(fs: Any, path: str) -> int:
    # A link's own size is not its file's, and a pipe has none: splits need the real one.
    if is_local(fs):
        size = os.path.getsize(path) if os.path.isfile(path) else None
    else:
        size = fs.size(path)
    if size is None:
        raise InputError(
            f"{path} is not a file of known size, so it cannot be split. Copy it to an ordinary "
            "file first."
        )
    return int(size)
