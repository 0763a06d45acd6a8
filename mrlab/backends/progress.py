"""A progress bar for jobs that take long enough to need one."""

import io
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from mrlab.backends.notebook_line import NotebookLine, in_notebook
from mrlab.engine.logs.task_log import TaskLog
from mrlab.system import browser

PATIENCE = 2.0  # seconds that a job runs before its bar appears
REFRESH = 0.2  # seconds between two looks at the progress


@contextmanager
def progress_bar(
    label: str, fraction: Callable[[], float], started: float, wanted: bool = True
) -> Iterator[None]:
    """Show a bar during the block. A thread asks for the `fraction` done, so no loop reports it."""
    is_a_log = isinstance(sys.stderr, io.TextIOWrapper) and not sys.stderr.isatty()
    if is_a_log or browser.IN_BROWSER or not wanted:
        yield
        return
    finished = threading.Event()
    delay = max(REFRESH, started + PATIENCE - time.monotonic())
    # The stream is taken now: a running task has sys.stderr pointing at its log.
    file = NotebookLine() if in_notebook() else sys.stderr
    thread = threading.Thread(target=_draw, args=(label, fraction, delay, finished, file))
    thread.daemon = True
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()


def _draw(
    label: str, fraction: Callable[[], float], delay: float, finished: threading.Event, file: Any
) -> None:
    prompts = TaskLog.prompts  # a bar would be drawn over a debugger's prompt
    if finished.wait(delay) or TaskLog.prompts > prompts:
        return
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% |{bar}| {remaining} left"
    done = min(1.0, fraction())
    with tqdm(
        desc=label, total=1.0, initial=done, bar_format=layout, file=file, leave=False, ncols=60
    ) as bar:
        while not finished.wait(REFRESH) and TaskLog.prompts == prompts:
            bar.update(max(0.0, min(0.999, fraction()) - bar.n))
