"""This module finds real data on this machine, or downloads it once."""

import logging
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from mrlab.datasets.registry import DataFile
from mrlab.errors import DataError
from mrlab.system import browser

_TIMEOUTS = 2, 15  # seconds to connect, and to wait for more bytes


def cache_folder() -> Path:
    if os.environ.get("MRLAB_CACHE"):
        return Path(os.environ["MRLAB_CACHE"]).expanduser().absolute()
    import pooch

    return Path(pooch.os_cache("mrlab"))


def shared_folder() -> Path | None:
    name = os.environ.get("MRLAB_DATA")
    return Path(name).expanduser().absolute() if name else None


def data_folder() -> Path:
    return shared_folder() or cache_folder()


def obtain(files: Sequence[DataFile]) -> Path:
    """Return a folder that holds these files. The folder MRLAB_DATA is never written to."""
    folder = data_folder()
    for file in files:
        if file.is_in(folder):
            continue
        if shared_folder():
            fault = "differs from the original" if (folder / file.path).exists() else "is missing"
            raise DataError(
                f"{file.path} {fault} in {folder}, the folder that MRLAB_DATA names. "
                "Fill it with `mrlab data fetch --to FOLDER`, or unset MRLAB_DATA."
            )
        download(file, folder)
    return folder


def share(files: Sequence[DataFile], folder: Path) -> None:
    """Fill a folder that anyone may read, from what is on this machine if possible."""
    for file in files:
        target = folder / file.path
        source = next((f for f in (folder, data_folder(), cache_folder()) if file.is_in(f)), None)
        try:
            made = [parent for parent in target.parents if not parent.exists()]
            target.parent.mkdir(parents=True, exist_ok=True)
            if source is None:
                download(file, folder)
            elif source != folder:
                shutil.copyfile(source / file.path, target)
            for path in (*made, target.parent, target):
                path.chmod(path.stat().st_mode | (0o555 if path.is_dir() else 0o444))
        except OSError as error:
            raise DataError(f"Cannot write to {folder}: {error}") from None


def download(file: DataFile, folder: Path) -> None:
    """Download a file. Pooch checks it under a temporary name, so a bad one leaves nothing."""
    if browser.IN_BROWSER:
        raise DataError("This site was built without the real data.")
    if os.environ.get("MRLAB_OFFLINE", "0").lower() not in ("", "0", "false"):
        raise _unavailable(file, "MRLAB_OFFLINE forbids downloads")
    import pooch
    import requests

    pooch.get_logger().setLevel(logging.WARNING)
    mirror = os.environ.get("MRLAB_MIRROR")
    url = f"{mirror.rstrip('/')}/{file.path}" if mirror else file.url
    target, downloader = folder / file.path, pooch.HTTPDownloader(timeout=_TIMEOUTS)
    try:
        pooch.retrieve(url, f"sha256:{file.sha256}", target.name, target.parent, None, downloader)
        return
    except requests.HTTPError as error:
        status = getattr(error.response, "status_code", None)
        reason = f"the server answered {status}"
        if status == 429:
            reason += " (too many requests, as when a class shares one address; wait a few minutes)"
    except requests.exceptions.ChunkedEncodingError:
        reason = "the connection was cut"
    except requests.RequestException:
        reason = "the server cannot be reached"
    except ValueError:
        reason = "the download has the wrong checksum (is a Wi-Fi login page in the way?)"
    except OSError as error:
        reason = f"it cannot be saved ({error})"
    raise _unavailable(file, reason)


def _unavailable(file: DataFile, reason: str) -> DataError:
    return DataError(
        f"Cannot download {file.path}: {reason}.\nRun `mrlab data fetch` when you are online, or "
        "set MRLAB_DATA to a folder made by `mrlab data fetch --to FOLDER`."
    )
