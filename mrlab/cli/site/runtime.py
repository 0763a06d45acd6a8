"""Puts together the Python that runs in the browser: Pyodide, some packages, and mrlab itself.

Pyodide's lock file says where each package is, and what it depends on. mrlab gets an entry there.
"""

import json
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import mrlab
from mrlab.cli.copies import Files
from mrlab.cli.site import downloads
from mrlab.cli.site.downloads import PINS, sha256
from mrlab.errors import DataError
from mrlab.resources import course_folder
from mrlab.system.browser import DATA_FOLDER, FROM_PYODIDE

LOCK = "pyodide-lock.json"
_INTERPRETER = "pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip"
_LEFT_TO_DOWNLOAD = (
    "pandas, matplotlib and regex are not in the site. When a cell needs one, as a plot does, the "
    "student's browser downloads it from Pyodide's own server. To include them, add --pyodide with "
    f"the full distribution of Pyodide {PINS['pyodide']}."
)

Packages = dict[str, dict[str, Any]]  # the lock's entries, by name


def write(folder: Path, data: Files, distribution: Path | None) -> list[str]:
    """Fill a folder with the runtime, and return what the lecturer should know."""
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        source = _unpacked(distribution or downloads.interpreter(), Path(scratch))
        lock = _read_lock(source)
        for name in _INTERPRETER:
            _copy(source / name, folder)
        packages = lock["packages"]
        included = _with_dependencies(FROM_PYODIDE, packages) if distribution else set()
        for name in sorted(included):
            _copy(source / packages[name]["file_name"], folder, packages[name]["sha256"])
    for wheel in downloads.wheels():
        if _name_of(wheel) not in included | set(PINS["extensions_only"]):
            _enter(_copy(wheel, folder), packages)
    _enter(_pack_mrlab(folder, data), packages)
    _leave_the_rest_to_download(packages, folder)
    (folder / LOCK).write_text(json.dumps(lock), encoding="utf-8")
    return [] if distribution else [_LEFT_TO_DOWNLOAD]


def _unpacked(source: Path, scratch: Path) -> Path:
    """Return the folder that has the lock file, within a folder or an archive."""
    folder = source
    if source.is_file():
        folder = scratch
        try:
            options: dict[str, Any] = {} if zipfile.is_zipfile(source) else {"filter": "data"}
            shutil.unpack_archive(source, folder, **options)
        except (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile) as error:
            raise DataError(f"{source} cannot be unpacked: {error}") from None
    locks = [*folder.glob(LOCK), *folder.glob(f"*/{LOCK}")]
    if not locks:
        raise DataError(f"{source} has no {LOCK}, so it is not a distribution of Pyodide.")
    return locks[0].parent


def _read_lock(source: Path) -> Any:
    try:
        lock = json.loads((source / LOCK).read_bytes())
        platform = f"pyemscripten_{lock['info']['abi_version']}_wasm32"
    except (ValueError, LookupError, TypeError):
        platform = ""
    if platform != PINS["platform"]:
        raise DataError(
            f"That distribution is of another version of Pyodide. The site needs {PINS['pyodide']}."
        )
    return lock


def _with_dependencies(names: Iterable[str], packages: Packages) -> set[str]:
    found = {_normalized(name) for name in names}
    for name in list(found):
        found |= _with_dependencies(packages[name]["depends"], packages)
    return found


def _copy(file: Path, folder: Path, hash: str | None = None) -> Path:
    if not file.is_file():
        raise DataError(
            f"That distribution of Pyodide lacks {file.name}. The full one is called "
            f"pyodide-{PINS['pyodide']}.tar.bz2."
        )
    if hash and sha256(file) != hash:
        raise DataError(f"{file.name} is damaged: its checksum is not the one in {LOCK}.")
    return Path(shutil.copyfile(file, folder / file.name))


def _normalized(name: str) -> str:
    return name.lower().replace("_", "-")


def _name_of(wheel: Path) -> str:
    return _normalized(wheel.name.split("-")[0])


def _enter(wheel: Path, packages: Packages) -> None:
    """Make the lock point to a wheel on the site, whether or not Pyodide knows the package."""
    name = _name_of(wheel)
    new = {"name": name, "imports": [name], "depends": [], "install_dir": "site"}
    entry = packages.setdefault(name, new | {"package_type": "package"})
    entry.update(file_name=wheel.name, version=wheel.name.split("-")[1], sha256=sha256(wheel))
    entry["depends"] = PINS["depends"].get(name, entry["depends"])


def _leave_the_rest_to_download(packages: Packages, folder: Path) -> None:
    from jupyterlite_pyodide_kernel.constants import PYODIDE_CDN_URL

    for entry in packages.values():
        if not (folder / entry["file_name"]).exists():
            entry["file_name"] = f"{PYODIDE_CDN_URL}/{entry['file_name']}"


def _pack_mrlab(folder: Path, data: Files) -> Path:
    """Make a wheel of the running mrlab, without the course's files, which hold the solutions."""
    package = Path(mrlab.__file__).parent
    files = {
        "mrlab/course_files/datasets/registry.toml": course_folder("datasets") / "registry.toml"
    }
    for path in sorted(package.rglob("*")):
        name = path.relative_to(package.parent)
        if path.is_file() and not {"course_files", "__pycache__"} & set(name.parts):
            files[name.as_posix()] = path
    contents = {name: path.read_bytes() for name, path in files.items()}
    # Among the student's files, the browser would decode a text file and so change its bytes.
    contents |= {f"mrlab/{DATA_FOLDER}/{name}": content for name, content in data.items()}
    about = f"Metadata-Version: 2.1\nName: mrlab\nVersion: {mrlab.__version__}\n"
    contents[f"mrlab-{mrlab.__version__}.dist-info/METADATA"] = about.encode()
    wheel = folder / "mrlab.zip"
    with zipfile.ZipFile(wheel, "w") as archive:
        for member, content in contents.items():
            archive.writestr(zipfile.ZipInfo(member), content, zipfile.ZIP_DEFLATED)
    # The hash in its name keeps a browser from using the wheel that it cached from an older site.
    return wheel.rename(folder / f"mrlab-{mrlab.__version__}-0{sha256(wheel)[:8]}-py3-none-any.whl")
