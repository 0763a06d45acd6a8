// The stepper's scrubber: one track per phase, as wide as its steps or at least as its name.
import { h } from "./dom.js";

export function drawScrubber(model, go) {
  const last = model.steps.length - 1;
  const phases = model.phases.map((phase, i) => ({ ...phase, length: (model.phases[i + 1]?.first ?? last) - phase.first })).filter((phase) => phase.length > 0);
  const tracks = phases.map(() => h("div.track", h("span")));
  const columns = phases.map((phase, i) => {
    const style = `flex-grow:${phase.length};--steps:${phase.length <= 40 ? phase.length : 1}`;
    return h("div.phase", { style }, h("span.name", phase.name), tracks[i]);
  });
  const element = h("div.timeline", { role: "slider", tabindex: 0, "aria-label": "Step", "aria-valuemin": 0, "aria-valuemax": last }, columns);

  function scrub({ clientX }) {
    const boxes = tracks.map((track) => track.getBoundingClientRect());
    const index = boxes.findLastIndex((box) => box.left <= clientX);
    if (index < 0) return go(0);
    const share = (clientX - boxes[index].left) / boxes[index].width;
    go(phases[index].first + Math.floor(share * phases[index].length));
  }

  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    const name = columns.findIndex((column) => column.firstChild === event.target);
    if (name >= 0) go(phases[name].first);
    else scrub(event);
  });
  element.addEventListener("pointermove", (event) => {
    if (element.hasPointerCapture(event.pointerId) && event.movementX) scrub(event);
  });

  function show(position) {
    let current = position ? "the end" : "the start";
    phases.forEach((phase, i) => {
      const done = position - phase.first + 1;
      const now = done >= 1 && done <= phase.length;
      tracks[i].firstChild.style.width = `${Math.min(100, Math.max(0, (100 * done) / phase.length))}%`;
      columns[i].classList.toggle("now", now);
      if (now) current = phase.name;
    });
    element.setAttribute("aria-valuenow", position);
    element.setAttribute("aria-valuetext", `step ${position} of ${last}, ${current}`);
  }

  return { element, show, starts: [0, ...phases.map((phase) => phase.first), last] };
}
