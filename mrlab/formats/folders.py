"""Temporary folders that cost nothing until a task writes to them."""

import secrets
import shutil
import tempfile
import weakref
from pathlib import Path


class TemporaryFolder:
    """Names a folder without making it. It is removed by `remove`, or with its last reference."""

    def __init__(self) -> None:
        self.path = Path(tempfile.gettempdir()) / f"mrlab-{secrets.token_hex(8)}"
        self.remove = weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)
