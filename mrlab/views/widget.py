"""The widget that connects a view to the browser."""

import traceback
from typing import Any

import anywidget
import traitlets

from mrlab.views.assets import script, stylesheet


class Widget(anywidget.AnyWidget):
    _esm = script()
    _css = stylesheet()
    model = traitlets.Dict().tag(sync=True)

    def __init__(self, view: Any) -> None:
        super().__init__(model=view.model())
        self._view = view
        self.on_msg(self._reply)

    def _reply(self, widget: Any, message: dict[str, Any], buffers: Any) -> None:
        try:
            answer = self._view.reply(str(message["request"]))
        except (Exception, KeyboardInterrupt) as error:  # or the browser would wait for ever
            answer = {"error": "".join(traceback.format_exception_only(error))}
        self.send({"id": message["id"], "answer": answer})


def live_form(view: Any) -> dict[str, Any]:
    reference = {"version_major": 2, "version_minor": 0, "model_id": Widget(view).model_id}
    return {"application/vnd.jupyter.widget-view+json": reference}
