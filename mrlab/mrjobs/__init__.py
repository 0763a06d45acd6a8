"""Runs a class that was written for the mrjob package, unchanged.

`planning.py` makes a job of each of its steps, and `steps.py` calls its methods. As on Hadoop, its
pairs travel as lines of text (`lines.py`), which `decoding.py` turns back into values to be shown.
"""

import os
import sys
from collections.abc import Iterable
from typing import Any

from mrlab.errors import JobError
from mrlab.errors.arguments import command_words
from mrlab.errors.messages import brief
from mrlab.errors.tracebacks import EngineFramesHidden
from mrlab.pipeline import Pipeline

INSTALL = 'mrjob classes need the extra `mrjob`. In mrlab\'s folder, run: pip install ".[mrjob]"'


def from_mrjob(cls: type, args: Iterable[Any] | str = ()) -> Pipeline:
    """Make a pipeline of a subclass of `MRJob`, with one job for each of its steps.

    `args` are the job's own options, as on its command line. The input is given to `run`.

    >>> import mrlab as mr
    >>> from mrjob.examples.mr_word_freq_count import MRWordFreqCount
    >>> mr.from_mrjob(MRWordFreqCount).run(mr.text("The cat\\nthe dog\\n")).output
    [('cat', 1), ('dog', 1), ('the', 2)]
    """
    with EngineFramesHidden():
        try:
            from mrlab.mrjobs.planning import jobs_of
        except ModuleNotFoundError as error:
            raise JobError(f"{INSTALL} ({error}).") from None
        if not is_mrjob(cls):
            raise JobError(
                f"mr.from_mrjob takes a subclass of MRJob, not {brief(cls)}. Pass the class itself "
                'and its options beside it, as in mr.from_mrjob(MRCount, ["--top", "3"]).'
            )
        words = command_words(args) if isinstance(args, str) else args
        texts = [os.fspath(w) if isinstance(w, os.PathLike) else str(w) for w in words]
        return Pipeline(*jobs_of(cls, texts))


def is_mrjob(value: Any) -> bool:
    """Say whether this is a subclass of `MRJob`. It cannot be if mrjob was never imported."""
    base = getattr(sys.modules.get("mrjob.job"), "MRJob", ())
    return isinstance(value, type) and issubclass(value, base) and value is not base
