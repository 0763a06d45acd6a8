"""The stepper's figure at one moment, and its slides, each with the sentence that goes above it."""

from collections.abc import Iterable

from mrlab.trace import Trace
from mrlab.views.figures import phases, stepper
from mrlab.views.figures.page import figure
from mrlab.views.figures.shapes import Box
from mrlab.views.models import stepper as stepper_model
from mrlab.views.palette import Palette
from mrlab.views.spans import Model, Rich, bold

_MOST_PAIRS = 60  # that can be read on one slide. The live stepper scrolls, and so draws more.
_PALEST = 4  # of the palette's colours. It is the easiest to read when a page is printed in grey.
_SLIDE_SHAPE = 16 / 9
_WHAT_HAPPENS = {
    "read": "The input is cut into splits, and each map task reads the records of its own.",
    "map": "The mapper is called once for each record, and emits pairs of a key and a value.",
    "partition": "Each map task sorts its pairs by key, into one partition for each reducer.",
    "shuffle": "Each reduce task fetches its partition from every map task, across the network.",
    "group": "Each reduce task merges what it fetched, so that equal keys form one group.",
    "reduce": "The reducer is called once for each group, and what it emits is the output.",
}
_COMBINED = "Each map task sorts its pairs into one partition for each reducer, and combines them."


def moment(
    title: str, trace: Trace, palette: Palette, step: int | str | None, blank: Iterable[str]
) -> Box:
    # A step's number is the one that the live stepper shows, so that needs the very same model.
    most = stepper_model.MOST_PAIRS if _is_numbered(step) else _MOST_PAIRS
    return _moment_of(title, stepper_model.model(trace, palette, most), step, blank)


def _is_numbered(step: int | str | None) -> bool:
    return step is not None and not isinstance(step, str)


def _moment_of(title: str, model: Model, step: int | str | None, blank: Iterable[str]) -> Box:
    hidden = phases.phases_named(blank, model)
    number = len(model["steps"]) - 1 if step is None else phases.step_named(step, model)
    sentence: Rich = model["steps"][number]["sentence"]
    if isinstance(step, str):
        sentence = _about_phase(phases.phase_named(step, model), model)
    notes = [model["note"].removesuffix(" The counters are exact.")]
    if hidden:
        sentence = ["Fill in the empty boxes."]
        notes = [] if model["whole"] else ["Only a sample of this run is drawn."]
    drawing = stepper.draw(model, number, hidden, marks_step=_is_numbered(step))
    return figure(title, sentence, [drawing], notes)


def _about_phase(phase: str, model: Model) -> Rich:
    title = model["phases"][list(phases.last_steps(model)).index(phase)]["name"]
    return [bold(f"{title}."), " ", _COMBINED if "combine" in title else _WHAT_HAPPENS[phase]]


def slides(title: str, trace: Trace, palette: Palette) -> list[Box]:
    """Draw the end of each phase on a page of its own. All pages have the shape of a slide."""
    model = stepper_model.model(trace, palette, _MOST_PAIRS)
    figures = [_moment_of(title, model, name, ()) for name in phases.last_steps(model)]
    widest = max(each.width for each in figures)
    width = max(widest, _SLIDE_SHAPE * max(each.height for each in figures))
    return [Box(width, width / _SLIDE_SHAPE).add(each, (width - widest) / 2) for each in figures]


def worksheet(trace: Trace, blank: bool) -> Box:
    """Draw a small run for an upright page: with empty boxes to fill in, or with its answers."""
    model = stepper_model.model(trace, Palette(trace))
    for item in model["items"]:
        if "chip" in item:
            item["chip"] = item["chip"] | {"c": _PALEST}
    return stepper.draw_upright(model, blank)
