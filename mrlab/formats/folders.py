"""Temporary folders that cost nothing until a task writes to them."""

import secrets
import shutil
import tempfile
import weakref
from pathlib import Path


class TemporaryFolder:
    """Only a name at first. It is removed by `remove`, or when the last reference to it goes."""

    def __init__(self) -> None:
        self.path = Path(tempfile.gettempdir()) / f"mrlab-{secrets.token_hex(8)}"
        self.remove = weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)
