"""A temporary folder to run a lesson in, so that the files it writes stay out of the checkout."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mrlab.cli.lessons import lessons


@contextmanager
def working_folder() -> Iterator[Path]:
    """Yield a folder like a student's. It has the lessons, since the checker links to them."""
    with tempfile.TemporaryDirectory(prefix="lesson-", ignore_cleanup_errors=True) as course:
        folder = Path(course) / "notebooks"
        folder.mkdir()
        for lesson in lessons():
            shutil.copy(lesson, folder)
        yield folder
