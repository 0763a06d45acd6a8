"""The simulated HDFS as an fsspec file system, so that jobs and pandas read it like any other."""

import errno
import io
import posixpath
import re
import weakref
from itertools import count
from typing import Any

import fsspec

from mrlab.cluster.namenode import HOME, NameNode

PROTOCOL = "simhdfs"  # hdfs:// stays the real one's, except in a job that runs on the model

_NUMBERS = count(1)
_BY_NAME: "weakref.WeakValueDictionary[str, NameNode]" = weakref.WeakValueDictionary()


class Hdfs(fsspec.AbstractFileSystem):  # type: ignore[misc]
    protocol, root_marker, cachable = PROTOCOL, "/", False
    is_private = True

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name=name, **options)
        if name not in _BY_NAME:
            raise ValueError(f"there is no simulated cluster {name!r} in this process.")
        self.name, self.namenode = name, _BY_NAME[name]

    @classmethod
    def around(cls, namenode: NameNode) -> "Hdfs":
        _BY_NAME[name := f"cluster-{next(_NUMBERS)}"] = namenode
        return cls(name)

    @property
    def number(self) -> int:
        return int(self.name.rpartition("-")[2])

    @staticmethod
    def _get_kwargs_from_urls(url: str) -> dict[str, str]:
        return {"name": url.partition("://")[2].partition("/")[0]}

    @classmethod
    def _strip_protocol(cls, path: Any) -> Any:
        if isinstance(path, list):
            return list(map(cls._strip_protocol, path))
        inner = re.sub(r"^(sim)?hdfs://[^/]*/?", "/", str(path))
        return "/" + posixpath.normpath(posixpath.join(HOME, inner)).lstrip("/")

    def unstrip_protocol(self, path: str) -> str:
        return f"{PROTOCOL}://{self.name}{self._strip_protocol(path)}"

    def info(self, path: str, **options: Any) -> dict[str, Any]:
        entry = self.namenode.entry(path := self._strip_protocol(path))
        return {
            "name": path,
            "type": "directory" if entry.content is None else "file",
            "size": len(entry.content or b""),
            "mode": entry.mode,
            "replication": entry.replication,
            "version": [block.id for block in entry.blocks[:1]],  # each write makes new blocks
            "stand_in": entry.stand_in,
            "hdfs_block_size": entry.block_size,
        }

    def ls(self, path: str, detail: bool = True, **options: Any) -> list[Any]:
        path = self._strip_protocol(path)
        names = self.namenode.children(path) if self.isdir(path) else self.namenode.below(path)
        return list(map(self.info, names)) if detail else names

    def mkdir(self, path: str, create_parents: bool = True, **options: Any) -> None:
        path = self._strip_protocol(path)
        if create_parents and not self.exists(posixpath.dirname(path)):
            self.mkdir(posixpath.dirname(path))
        self.namenode.make_folder(path)

    def makedirs(self, path: str, exist_ok: bool = False) -> None:
        if not (exist_ok and self.isdir(path)):
            self.mkdir(path)

    def rmdir(self, path: str) -> None:
        if self.ls(path):
            raise OSError(errno.ENOTEMPTY, "Directory is not empty", path)
        self.namenode.remove(self._strip_protocol(path))

    def _rm(self, path: str) -> None:
        if self.isdir(path):
            self.rmdir(path)
        else:
            self.namenode.remove(self._strip_protocol(path))

    def mv(self, path1: str, path2: str, *args: Any, **options: Any) -> None:
        source, target = self._strip_protocol([path1, path2])
        sources = [source] if self.exists(source) else self.glob(source) or [source]
        for path in sources:
            inside = posixpath.join(target, posixpath.basename(path))
            self.namenode.rename(path, inside if self.isdir(target) else target)

    def cat_file(
        self, path: str, start: int | None = None, end: int | None = None, **options: Any
    ) -> bytes:
        return self.namenode.read(self._strip_protocol(path))[start:end]

    def cp_file(self, path1: str, path2: str, **options: Any) -> None:
        if self.isdir(path1):
            self.makedirs(path2, exist_ok=True)
        else:
            self.pipe_file(path2, self.cat_file(path1))

    def _open(self, path: str, mode: str = "rb", **options: Any) -> io.IOBase:
        if mode == "rb":
            return _Reader(self.namenode, path)
        if mode == "xb" and self.exists(path):
            raise FileExistsError(errno.EEXIST, "File exists", path)
        if mode not in ("wb", "xb"):
            raise OSError(
                errno.EINVAL, "A file in this HDFS can only be written whole, not changed", path
            )
        self.makedirs(posixpath.dirname(path), exist_ok=True)
        self.namenode.admit(path, 0)
        return _Writer(self.namenode, path)


class _Reader(io.RawIOBase):
    """This reads a block at a time, so only a task that needs a missing block fails."""

    def __init__(self, namenode: NameNode, path: str) -> None:
        self._namenode, self._path, self._entry = namenode, path, namenode.file(path)
        self._position, self.size = 0, len(self._entry.content or b"")

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self.size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        filled = 0
        while filled < len(buffer) and self._position < self.size:
            index, within = divmod(self._position, self._entry.block_size)
            if filled and not self._namenode.live(self._entry.blocks[index]):
                break
            block = self._namenode.block(self._path, self._entry, index)
            data = block[within : within + len(buffer) - filled]
            buffer[filled : filled + len(data)] = data
            filled, self._position = filled + len(data), self._position + len(data)
        return filled


class _Writer(io.BytesIO):
    def __init__(self, namenode: NameNode, path: str) -> None:
        super().__init__()
        self._namenode, self._path = namenode, path

    def __exit__(self, kind: Any, *failure: Any) -> None:
        if kind:  # a write that failed leaves the old file
            super().close()
        self.close()

    def close(self) -> None:
        if not self.closed:
            data = self.getvalue()
            super().close()
            self._namenode.write(self._path, data)


fsspec.register_implementation(PROTOCOL, Hdfs, clobber=True)
