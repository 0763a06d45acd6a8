"""A line of text under a notebook's cell, which can be rewritten and then taken away."""

import io
import sys
from typing import Any, ClassVar


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class NotebookLine(io.TextIOBase):
    """Shows the text that was written last. A stream would stay in the notebook, even if blank.

    Jupyter can only empty an output, and not remove it. So all the lines of a cell share one.
    """

    encoding = "utf-8"
    _latest: ClassVar[str] = ""  # the id of the output that was made last

    def __init__(self) -> None:
        shell: Any = sys.modules["IPython"].get_ipython()
        self._publish = shell.display_pub.publish
        self._id = f"mrlab-progress-{shell.parent_header.get('msg_id')}"

    def write(self, text: str) -> int:
        exists, line = NotebookLine._latest == self._id, text.strip()
        if line or exists:
            data = {"text/plain": line} if line else {}
            self._publish(data, transient={"display_id": self._id}, update=exists)
            NotebookLine._latest = self._id
        return len(text)
