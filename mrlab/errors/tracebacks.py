"""Tracebacks that show the user's frames, and none of ours."""

import os
from types import FrameType, TracebackType

from mrlab.errors import MapReduceError

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


def is_ours(frame: FrameType) -> bool:
    """Tell mrlab's own frames from those of the job."""
    return frame.f_code.co_filename.startswith(_PACKAGE)


def users_frames(traceback: TracebackType | None) -> TracebackType | None:
    """Rebuild a traceback without mrlab's frames."""
    kept = []
    while traceback is not None:
        if not is_ours(traceback.tb_frame):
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
