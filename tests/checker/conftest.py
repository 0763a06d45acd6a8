from contextlib import nullcontext

import pytest

from mrlab import checker
from mrlab.backends.interpreters import Interpreters


@pytest.fixture(scope="module")
def shared_interpreters():
    """Starting its interpreters is most of a small check, so the checks of a module share them."""
    with Interpreters() as pool, pytest.MonkeyPatch.context() as patch:
        patch.setattr(checker, "Interpreters", lambda: nullcontext(pool))
        yield
