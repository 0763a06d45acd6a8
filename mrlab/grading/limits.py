"""The time limit stops an endless loop. It uses no alarm signal, since Windows has none."""

import _thread
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from mrlab.system import browser


class TooSlowError(Exception):
    """The block used up its time."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Limit a block's processor time, so that a busy machine costs nobody a mark."""
    fired = threading.Event()
    interrupted_after = browser.interrupted_after if browser.IN_BROWSER else _interrupted_after
    try:
        with interrupted_after(seconds, fired.set):
            yield
    except KeyboardInterrupt:
        if not fired.is_set():
            raise
    if fired.is_set():
        raise TooSlowError(f"It was stopped after {seconds:g} seconds")


@contextmanager
def _interrupted_after(seconds: float, on_interrupt: Callable[[], None]) -> Iterator[None]:
    deadline, done = time.process_time() + seconds, threading.Event()

    def watch() -> None:
        while not done.wait(0.2):  # again and again, in case the loop catches it
            if time.process_time() > deadline:
                on_interrupt()
                _thread.interrupt_main()

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # it may be ignored
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        try:
            yield
        finally:
            done.set()
            watcher.join()
    finally:
        signal.signal(signal.SIGINT, handler)
