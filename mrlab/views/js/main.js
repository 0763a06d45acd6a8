// The two ways in: as a widget with a kernel behind it, and in a saved page.
import { drawBlocks } from "./blocks.js";
import { drawComparison } from "./compare.js";
import { h } from "./dom.js";
import { drawFrames } from "./frames.js";
import { drawJobs } from "./jobs.js";
import { drawPrediction } from "./predict.js";
import { drawQuery } from "./query.js";
import { drawRun } from "./run.js";

const KINDS = { run: drawRun, jobs: drawJobs, compare: drawComparison, predict: drawPrediction, frames: drawFrames, blocks: drawBlocks, query: drawQuery };

/** `kernel` is {ask(request), live}: how a control gets its answer. */
function mount(parent, model, kernel) {
  // JupyterLab would take arrows and letters as its own shortcuts. Stopping that needs both this listener and the attribute below.
  const onkeydown = (event) => event.stopPropagation();
  const root = h("div.mrlab", { "data-lm-suppress-shortcuts": "true", onkeydown }, KINDS[model.kind](model, kernel));
  parent.append(root);
}

export function showSaved(parent, { model, answers }) {
  const missing = { error: "This needs the job to run again, which a saved page cannot do. Open the notebook." };
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const setTheme = () => document.body.classList.toggle("mrlab-dark", dark.matches);
  dark.onchange = setTheme;
  setTheme();
  mount(parent, model, { live: false, ask: async (request) => answers[request] ?? missing });
}

export default {
  render({ model, el }) {
    const pending = new Map();
    model.on("msg:custom", ({ id, answer }) => {
      pending.get(id)?.(answer);
      pending.delete(id);
    });
    const ask = (request) =>
      new Promise((resolve) => {
        const id = Math.random(); // one widget may be shown in several places
        pending.set(id, resolve);
        model.send({ id, request });
      });
    mount(el, model.get("model"), { live: true, ask });
  },
};
