// A run's card: its views as tabs, each with the control that runs the job again.
import { card } from "./card.js";
import { asking, choices, slider } from "./controls.js";
import { drawCombiner } from "./combiner.js";
import { drawCounters } from "./counters.js";
import { h, number, problem, sentence } from "./dom.js";
import { drawLineage } from "./lineage.js";
import { drawPartitions } from "./partitions.js";
import { drawSorting } from "./sorting.js";
import { drawSplits } from "./splits.js";
import { drawStepper } from "./stepper.js";
import { drawTimeline } from "./timeline.js";

const VIEWS = {
  timeline: drawTimeline,
  stepper: drawStepper,
  splits: drawSplits,
  combiner: drawCombiner,
  partitions: drawPartitions,
  sort: drawSorting,
  counters: drawCounters,
  lineage: drawLineage,
};

const CONTROLS = {
  splits: (tab, set) => slider("Split size", tab.options, tab.setting, (n) => `${number(n)} bytes`, set, tab.quick),
  combiner: (tab, set) => choices("radio", "Combiner", ["Off", "Once", "Twice"], tab.setting, set),
  partitions: (tab, set) => slider("Reducers", tab.options, tab.setting, number, set, tab.quick),
};

export function drawRun(model, kernel) {
  const panels = model.tabs.map((tab) => h("div.panel", { "data-view": tab.name, "aria-label": tab.title }));
  const lineage = model.tabs.findIndex((tab) => tab.name === "lineage");

  function explain(output) {
    if (tabs) tabs.choose(lineage);
    panels[lineage].firstChild.explain(output);
  }

  function open(index) {
    panels.forEach((panel, other) => (panel.hidden = other !== index));
    if (panels[index].firstChild) return;
    fillPanel(panels[index], model.tabs[index], { ...kernel, explain: lineage >= 0 && explain });
  }

  /** After a click with the mouse on the stepper's tab, the arrow keys step instead of choosing a tab. */
  function focusStepper(event) {
    const scrubber = panels.find((panel) => !panel.hidden).querySelector(".stepper .timeline");
    if (event.detail) scrubber?.focus({ preventScroll: true });
  }

  const titles = model.tabs.map((tab) => tab.title);
  const tabs = titles.length > 1 && choices("tab", "Views of the run", titles, 0, open);
  panels.forEach((panel) => panel.setAttribute("role", tabs ? "tabpanel" : "group"));
  if (tabs) tabs.addEventListener("click", focusStepper);
  open(0);
  return card(tabs || h("h3", titles[0]), model.about, panels);
}

function fillPanel(panel, tab, kernel) {
  const body = h("div.body");
  const draw = (model) => {
    const verdict = model.verdict && h(model.verdict.same ? "p.verdict" : "p.verdict.warning", model.verdict.text);
    if (verdict) return h("div", draw({ ...model, verdict: null }), verdict);
    if (!model.error) return VIEWS[tab.name](model, kernel);
    return h("div", h("div.head", sentence(["There is no picture for this setting."])), problem(model.error));
  };
  if (!tab.options || !(kernel.live || tab.quick)) return panel.append(draw(tab.model));
  // The control stays put while the view under it is redrawn, so a drag is not cut short.
  let setting = tab.setting; // of the view that is shown
  const control = CONTROLS[tab.name](tab, (value) => request(`${tab.name}:${value}`));
  const show = (model, sent) => {
    setting = Number(sent.split(":")[1]);
    body.replaceChildren(draw(model));
  };
  const request = asking(kernel.ask, body, show, () => control.mark(setting));
  body.append(draw(tab.model));
  panel.classList.add("controlled");
  panel.append(h("div.control", control), body);
}
