"""The widget that connects a view to the browser."""

import traceback
import uuid
from typing import Any

import anywidget
import traitlets
from IPython.core.getipython import get_ipython

from mrlab.views.assets import script, stylesheet

WIDGET_TYPE = "application/vnd.jupyter.widget-view+json"


class Widget(anywidget.AnyWidget):
    _esm = script()
    _css = stylesheet()
    key = traitlets.Unicode().tag(sync=True)  # its id, by which a stored output finds it
    model = traitlets.Dict().tag(sync=True)

    def __init__(self, view: Any, model: dict[str, Any]) -> None:
        key = uuid.uuid4().hex
        super().__init__(model_id=key, key=key, model=model)
        self._view = view
        self.on_msg(self._reply)

    def reference(self) -> dict[str, Any]:
        return {"version_major": 2, "version_minor": 0, "model_id": self.key}

    def _reply(self, widget: Any, message: dict[str, Any], buffers: Any) -> None:
        try:
            answer = self._view.reply(str(message["request"]))
        except KeyboardInterrupt:  # a restart also begins with an interrupt
            answer = {"unavailable": "The kernel was interrupted before it could answer."}
        except BaseException as error:  # or the browser would wait for ever
            answer = {"error": "".join(traceback.format_exception_only(error))}
        self.send({"id": message["id"], "answer": answer})


def has_browser() -> bool:
    """Say whether anyone can use a widget. A tool that only runs a notebook accepts no input."""
    kernel = getattr(get_ipython(), "kernel", None)
    return kernel is None or kernel.get_parent().get("content", {}).get("allow_stdin") is not False
