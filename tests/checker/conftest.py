from contextlib import nullcontext

import pytest

from mrlab import checker
from mrlab.backends.pool import WorkerPool


@pytest.fixture(scope="module")
def shared_interpreters():
    """Starting its interpreters is most of a small check, so the checks of a module share them."""
    with WorkerPool() as pool, pytest.MonkeyPatch.context() as patch:
        patch.setattr(checker, "WorkerPool", lambda: nullcontext(pool))
        yield
