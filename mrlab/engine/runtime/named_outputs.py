"""`ctx.write` sends a pair to a named output, as Hadoop's MultipleOutputs does.

Such a pair goes past the shuffle, straight into a file of its task, such as `rare-r-00000`.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from mrlab import config
from mrlab.config import Config
from mrlab.errors import OutputError, RuleError
from mrlab.errors.messages import brief
from mrlab.formats.store import BlockFile, Part, PartWriter
from mrlab.writables import size_of
from mrlab.writables.copying import snapshot

# A slash would leave the folder, Windows allows none of the others, and _ or a dot hides a file.
_FORBIDDEN = '/\\:*?"<>|'
_FORBIDDEN_FIRST = ("_", ".", " ")
_NAME_BYTES = 200  # most file systems allow 255, and the task's number and a suffix follow

# So much may wait in memory, for all names together.
_WAITING_PAIRS = 20_000
_WAITING_BYTES = 2**22


class _Block:
    def __init__(self) -> None:
        self.keys: list[Any] = []
        self.values: list[Any] = []
        self.size = 0


class NamedOutputs:
    """Stores what one attempt writes. All names share one file, so that many names cost little."""

    def __init__(self, conf: Config, suffix: str, file: BlockFile) -> None:
        self._conf, self._suffix, self._file = conf, suffix, file
        self._writers: dict[str, PartWriter] = {}
        self._waiting: dict[str, _Block] = defaultdict(_Block)
        self._pairs = self._bytes = 0

    def write(self, name: str, key: Any, value: Any) -> None:
        if not isinstance(name, str) or name not in self._writers:
            self._add_name(name)
        key, value = snapshot(key), snapshot(value)
        size = size_of(key) + size_of(value)
        block = self._waiting[name]
        block.keys.append(key)
        block.values.append(value)
        block.size += size
        self._pairs += 1
        self._bytes += size
        if self._pairs >= _WAITING_PAIRS or self._bytes >= _WAITING_BYTES:
            self._store()

    def parts(self) -> dict[str, Part]:
        """Return the part of each name that has pairs so far."""
        self._store()
        parts = {name: writer.close() for name, writer in self._writers.items()}
        return {name: part for name, part in parts.items() if part}

    def _add_name(self, name: Any) -> None:
        _check_name(name)
        limit = self._conf.get_int(config.MAX_OUTPUT_NAMES, least=1)
        if len(self._writers) >= limit:
            raise RuleError(
                f"A task may write {limit:,} named outputs, and {brief(name)} is one more. Each "
                f"becomes a file. The limit is the property {config.MAX_OUTPUT_NAMES}."
            )
        self._writers[name] = PartWriter(f"{name}-{self._suffix}", self._file)

    def _store(self) -> None:
        for name, block in self._waiting.items():
            self._writers[name].write(block.keys, block.values, block.size)
        self._waiting.clear()
        self._pairs = self._bytes = 0


def _check_name(name: Any) -> None:
    if not isinstance(name, str):
        raise RuleError(
            f'ctx.write takes a name first, as in ctx.write("rare", key, value), and {brief(name)} '
            "is not text. If it is meant as the name, write str(...) around it."
        )
    if name.lower() == "part":
        raise RuleError(
            'The name "part" is reserved for the job\'s main output. Choose another name.'
        )
    if not _fits_a_file(name):
        raise RuleError(
            f"{brief(name)} cannot name an output, because it becomes the start of a file's name "
            f"in the output folder. A name is 1 to {_NAME_BYTES} bytes of printable text, holds "
            f"none of {_FORBIDDEN}, and does not start with _, a dot or a space."
        )


def _fits_a_file(name: str) -> bool:
    if not name.isprintable() or name.startswith(_FORBIDDEN_FIRST):
        return False
    return 0 < len(name.encode()) <= _NAME_BYTES and set(name).isdisjoint(_FORBIDDEN)


def refuse_names_of_one_file(names: Iterable[str]) -> None:
    """Refuse names that differ only in letter case, whose files would replace each other."""
    seen: dict[str, str] = {}
    for name in names:
        other = seen.setdefault(unicodedata.normalize("NFC", name).casefold(), name)
        if other != name:
            raise OutputError(
                f"The named outputs {other!r} and {name!r} differ only in letter case or in how an "
                "accent is stored, so on Windows or macOS they would share a file. Give ctx.write "
                "one spelling, such as name.lower()."
            )
