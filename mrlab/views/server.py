"""A Jupyter server extension that serves the views' code to the renderer in JupyterLab."""

from typing import Any

from jupyter_server.auth.decorator import allow_unauthenticated
from jupyter_server.base.handlers import JupyterHandler

from mrlab.views.assets import stored_views_module


class _Code(JupyterHandler):
    """The code is the same for everyone and holds no data, so it needs no login."""

    @allow_unauthenticated
    def get(self) -> None:
        self.set_header("Content-Type", "text/javascript; charset=utf-8")
        self.set_header("Cache-Control", "no-cache")
        self.write(stored_views_module())


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.web_app.add_handlers(".*$", [(f"{server.base_url}mrlab/views.js", _Code)])
