"""What all views share: three forms from one model, and a page that works offline."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mrlab.errors import MapReduceError, UnknownNameError
from mrlab.errors.tracebacks import EngineFramesHidden
from mrlab.trace import Trace
from mrlab.views import covers, saved_page, stored
from mrlab.views.figures.files import SUFFIXES, new_file, save_drawings, write
from mrlab.views.figures.page import from_sketch
from mrlab.views.figures.shapes import Box
from mrlab.views.figures.svg import as_image, as_svg
from mrlab.views.sketch import Sketch
from mrlab.views.spans import Model, as_text, clip


class View(ABC):
    @abstractmethod
    def model(self) -> Model:
        """Return what the browser draws at first. Its "kind" names the drawing function."""

    @abstractmethod
    def sketch(self) -> Sketch:
        """Return what the view says, as sentences and tables. Its plain text comes from this."""

    def figure(self) -> Box:
        """Draw the view as a still figure, which is also its picture in a notebook."""
        return from_sketch(self.sketch())

    def figure_at(self, step: int | str | None, blank: Iterable[str]) -> Box:
        """Draw one moment of the view, with some phases left empty."""
        raise UnknownNameError(
            "Only the stepper has steps and phases, so this view takes no step= or blank=. "
            'Write run.show("stepper").save(...).'
        )

    def answer(self, request: str) -> Model:
        """Return what the browser draws when a control sends a request, such as "splits:30"."""
        raise MapReduceError(f"This view has no answer to {request!r}.")

    def offline_requests(self) -> Iterable[str]:
        """List the requests whose answers a saved page needs."""
        return ()

    def stored_requests(self) -> Iterable[str]:
        """List the requests whose answers a notebook stores. None may run the job again."""
        return ()

    def redacted(self) -> "View":
        """Return this view without the input lines of a large run, or itself if it shows none."""
        return self

    def shows(self, trace: Trace) -> bool:
        """Say whether this view shows that run, and so may answer a question about it."""
        return False

    def reply(self, request: str) -> Model:
        """Answer a request, or return the error if the job fails under the new setting."""
        try:
            return self.answer(request)
        except MapReduceError as error:
            return {"error": clip(str(error), 2000).encode(errors="backslashreplace").decode()}

    def save(
        self,
        path: str | os.PathLike[str],
        step: int | str | None = None,
        blank: Iterable[str] = (),
        *,
        overwrite: bool = False,
    ) -> Path:
        """Save the view as a figure. The file's suffix is .svg, .pdf or .png.

        For the stepper, `step` is the number of a step or the name of a phase, and `blank` names
        the phases to leave as empty boxes. A file that exists is replaced only with `overwrite`.
        """
        with EngineFramesHidden():
            target = new_file(path, SUFFIXES, overwrite)
            return save_drawings([self.drawing(step, blank)], target)

    def drawing(self, step: int | str | None, blank: Iterable[str]) -> str:
        """Return the SVG that `save` writes or converts."""
        is_whole = step is None and not blank
        return as_svg(self.figure() if is_whole else self.figure_at(step, blank))

    def picture(self) -> str:
        """Return the figure as HTML, for a reader who has no JavaScript."""
        sketch = self.sketch()
        return as_image(self.figure(), f"{sketch.title}. {as_text(sketch.sentence)}")

    def saved_model(self) -> Model:
        """Return what a saved page draws at first. It has no notebook around it to explain it."""
        return self.model()

    def save_html(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write one file that needs neither Python nor a network. It holds the data it shows.

        It replaces a page that mrlab saved. Any other file is replaced only with `overwrite`.
        """
        with EngineFramesHidden():
            target = saved_page.new_page(path, overwrite)
            answers = {request: self.reply(request) for request in self.offline_requests()}
            title, model = self.sketch().title, self.saved_model()
            return write(target, saved_page.content(title, self.picture(), model, answers))

    def __repr__(self) -> str:
        return self.sketch().text()

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        from mrlab.views.widget import WIDGET_TYPE, Widget, has_browser

        kept = self.redacted()
        sketch, model = kept.sketch(), kept.model()
        picture, cover = kept.picture(), {}
        question = covers.take()
        if question and self.shows(question.trace):
            picture = covers.covered_picture(picture)
            cover = {"cover": {"question": question.text, "label": covers.LABEL}}
        answers = ((request, kept.reply(request)) for request in kept.stored_requests())
        output = stored.pack(model | cover, answers, redacted=kept is not self)
        bundle = {"text/plain": sketch.text(), "text/html": picture, stored.MIME_TYPE: output}
        # Without a browser, the widget's whole state would go into the notebook, and an export
        # would show the widget, which needs the network, in place of the picture.
        if has_browser():
            widget = Widget(self, (model if kept is self else self.model()) | cover)
            output["key"] = widget.key
            bundle[WIDGET_TYPE] = widget.reference()
        return bundle


class Shown(ABC):
    """A result that displays as its view."""

    @abstractmethod
    def show(self) -> View: ...

    def save(
        self,
        path: str | os.PathLike[str],
        step: int | str | None = None,
        blank: Iterable[str] = (),
        *,
        overwrite: bool = False,
    ) -> Path:
        """Save the first of the views as a figure: an .svg, .pdf or .png file."""
        return self.show().save(path, step, blank, overwrite=overwrite)

    def save_html(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Save the interactive views as one file that works offline."""
        return self.show().save_html(path, overwrite=overwrite)

    def __repr__(self) -> str:
        return repr(self.show())

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return self.show()._repr_mimebundle_(**options)
