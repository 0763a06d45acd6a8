"""The registry lists the real data files, each with its address and checksum."""

import hashlib
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from mrlab.errors import DataError
from mrlab.errors.messages import suggestion
from mrlab.resources import course_folder


@dataclass(frozen=True)
class DataFile:
    path: str  # within a data folder, such as "flatland/pg201.txt"
    bytes: int
    sha256: str
    url: str

    def is_in(self, folder: Path) -> bool:
        try:
            return hashlib.sha256((folder / self.path).read_bytes()).hexdigest() == self.sha256
        except OSError:
            return False


@dataclass(frozen=True)
class DataSet:
    name: str
    title: str
    credit: str
    terms: str
    files: list[DataFile]


@cache
def data_sets() -> dict[str, DataSet]:
    text = (course_folder("datasets") / "registry.toml").read_text(encoding="utf-8")
    sets = {}
    for name, entry in tomllib.loads(text).items():
        files = [DataFile(f"{name}/{file}", **facts) for file, facts in entry.pop("files").items()]
        sets[name] = DataSet(name, files=files, **entry)
    return sets


def data_set(name: str) -> DataSet:
    if name not in data_sets():
        raise DataError(f"There is no data set {name!r}. There are {', '.join(data_sets())}.")
    return data_sets()[name]


def data_file(path: str) -> DataFile:
    files = {file.path: file for found in data_sets().values() for file in found.files}
    if path not in files:
        raise DataError(f"There is no data file {path!r}.{suggestion(path, files)}")
    return files[path]
