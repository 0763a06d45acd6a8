"""Tracebacks that show the user's frames, and none of ours."""

import os
from collections.abc import Callable
from functools import partial
from traceback import walk_tb
from types import FrameType, TracebackType

from mrlab.errors import MapReduceError
from mrlab.errors.user_code import is_users_file

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


def is_ours(frame: FrameType) -> bool:
    """Tell mrlab's own frames from those of the job."""
    return frame.f_code.co_filename.startswith(_PACKAGE)


def _is_not_users(frame: FrameType) -> bool:
    path = frame.f_code.co_filename
    return is_ours(frame) or path.startswith("<frozen") or not is_users_file(path)


def users_frames(
    traceback: TracebackType | None, is_hidden: Callable[[FrameType], bool] = is_ours
) -> TracebackType | None:
    """Rebuild a traceback without mrlab's frames, or without those that are hidden."""
    kept = []
    while traceback is not None:
        if not is_hidden(traceback.tb_frame):
            kept.append(traceback)
        traceback = traceback.tb_next
    for entry in reversed(kept):
        traceback = TracebackType(traceback, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return traceback


class EngineFramesHidden:
    """Within this block, our errors lose our frames, so `%debug` opens in the student's."""

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, MapReduceError):
            error.__traceback__ = users_frames(error.__traceback__)
        elif isinstance(error, KeyboardInterrupt):
            _shorten(error)


def _shorten(interrupt: KeyboardInterrupt) -> None:
    """Have a notebook show an interrupt as one line, which says where the user's code stood."""
    interrupt.__traceback__ = users_frames(interrupt.__traceback__, _is_not_users)
    interrupt.__suppress_context__ = True
    line = "KeyboardInterrupt: The work was stopped."
    if places := list(walk_tb(interrupt.__traceback__)):
        frame, number = places[-1]
        line = f"KeyboardInterrupt: The work was stopped in {frame.f_code.co_name}, line {number}."
    vars(interrupt)["_render_traceback_"] = partial(list, [line])  # IPython looks for this name
