"""Puts off Python's full garbage collections, but only for as long as they find nothing."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_LONGEST_WAIT = 10_000  # collections of the middle generation


@contextmanager
def fewer_full_collections() -> Iterator[None]:
    """The sort buffer holds millions of lists and no cycles, so searching it is wasted time.

    Young objects are searched as often as ever. Once any search finds a cycle, so are old ones.
    """
    young, middle, old = usual = gc.get_threshold()

    def adapt(phase: str, found: dict[str, int]) -> None:
        if phase == "stop" and found["collected"]:
            gc.set_threshold(*usual)
        elif phase == "stop" and found["generation"] == 2:
            wait = gc.get_threshold()[2] or old
            gc.set_threshold(young, middle, min(8 * wait, _LONGEST_WAIT))

    gc.callbacks.append(adapt)
    try:
        yield
    finally:
        gc.callbacks.remove(adapt)
        gc.set_threshold(*usual)
