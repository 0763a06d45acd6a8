"""The sort buffer holds millions of lists and no cycles, so searching it for some wastes time."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def fewer_full_collections() -> Iterator[None]:
    """Search older objects a tenth as often, but only for as long as no search finds a cycle.

    Young objects are searched as often as ever.
    """
    young, middle, old = usual = gc.get_threshold()
    relaxed = young, 10 * middle, old

    def adapt(phase: str, found: dict[str, int]) -> None:
        if phase == "stop" and found["collected"]:
            gc.set_threshold(*usual)
        elif phase == "stop" and found["generation"] == 2:
            gc.set_threshold(*relaxed)

    gc.set_threshold(*relaxed)
    gc.callbacks.append(adapt)
    try:
        yield
    finally:
        gc.callbacks.remove(adapt)
        gc.set_threshold(*usual)


@contextmanager
def no_collections() -> Iterator[None]:
    """Pause the collector for a block that runs none of the job's code, and so makes no cycles."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
