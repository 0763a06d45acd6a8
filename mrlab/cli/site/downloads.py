"""Fetches what the browser needs, with pip and npm. Each file is pinned by hash, and kept."""

import hashlib
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from mrlab.datasets.fetch import cache_folder
from mrlab.errors import DataError
from mrlab.errors.messages import listed

PINS = tomllib.loads(Path(__file__).with_name("pins.toml").read_text("utf-8"))


def sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def wheels() -> list[Path]:
    """Return the wheels of the packages that the kernel and mrlab need in a browser."""
    if missing := _missing(PINS["wheels"]):
        wanted = ["==".join(name.split("-")[:2]) for name in missing]
        browser = f"--platform={PINS['platform']}", f"--python-version={PINS['python']}"
        pip = sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"
        _download([*pip, *browser, *wanted], missing)
    return [_cache() / name for name in PINS["wheels"]]


def interpreter() -> Path:
    """Return the archive of Pyodide's interpreter, which its makers publish on npm."""
    if missing := _missing(PINS["interpreter"]):
        npm = shutil.which("npm")
        if npm is None:
            raise DataError(
                f"Downloading Pyodide {PINS['pyodide']} needs npm, which comes with Node.js. "
                "Install that, or give Pyodide's full distribution with --pyodide."
            )
        _download([npm, "pack", "--fetch-retries=0", f"pyodide@{PINS['pyodide']}"], missing)
    [name] = PINS["interpreter"]
    return _cache() / str(name)


def _cache() -> Path:
    return cache_folder() / "site"


def _missing(hashes: dict[str, str]) -> dict[str, str]:
    return {name: hash for name, hash in hashes.items() if not _has_hash(_cache() / name, hash)}


def _has_hash(path: Path, hash: str) -> bool:
    return path.is_file() and sha256(path) == hash


def _download(command: list[str], hashes: dict[str, str]) -> None:
    """Run a command in an empty folder, and keep its files only if they have the right hashes."""
    _cache().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=_cache()) as folder:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        if done.returncode:
            reason = "\n".join(done.stderr.strip().splitlines()[-3:])
            raise DataError(
                f"The site needs {listed(hashes, 3)}, but the download failed. Check your "
                f"connection.\n{reason}"
            )
        for name, hash in hashes.items():
            if not _has_hash(Path(folder, name), hash):
                raise DataError(f"The download of {name} has the wrong checksum.")
            Path(folder, name).replace(_cache() / name)
