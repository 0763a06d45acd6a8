// The three ways in: as a widget with a kernel behind it, from an output that a notebook stored, and in a saved page.
import { drawBlocks } from "./blocks.js";
import { bridges, connect } from "./bridge.js";
import { drawComparison } from "./compare.js";
import { h, note } from "./dom.js";
import { drawFrames } from "./frames.js";
import { drawJobs } from "./jobs.js";
import { shareKeyboard } from "./keyboard.js";
import { covered, drawPrediction, drawSelfTest } from "./predict.js";
import { layOutForPrint } from "./print.js";
import { drawQuery } from "./query.js";
import { drawRun } from "./run.js";
import { unpack } from "./stored.js";

const KINDS = {
  run: drawRun,
  jobs: drawJobs,
  compare: drawComparison,
  predict: drawPrediction,
  selfTest: drawSelfTest,
  frames: drawFrames,
  blocks: drawBlocks,
  query: drawQuery,
};

const NO_KERNEL = { unavailable: "This control needs the kernel. Run this cell again to use it." };
const NOT_SAVED = { unavailable: "This needs the job to run again, which a saved page cannot do. Open the notebook." };
const REDACTED = "A notebook stores no lines or text values of a large run. Run this cell again to see them.";
const NO_EXTENSION = "This view will be gone when the notebook is next opened. To keep it, install mrlab where JupyterLab runs, and restart that.";
const CONNECT_MILLISECONDS = 1500; // how long after its output a widget may take to connect

/** `kernel` is {ask(request), live}: how a control gets its answer. */
function mount(parent, model, kernel, remark = "") {
  const draw = () => KINDS[model.kind](model, kernel);
  const root = h("div.mrlab", model.cover ? covered(model.cover, draw) : draw(), note(remark));
  shareKeyboard(root);
  parent.replaceChildren(root);
  return root;
}

export function addStylesheet(text) {
  document.head.append(h("style", text));
}

export function showSaved(parent, { model, answers }) {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const setTheme = () => document.body.classList.toggle("mrlab-dark", dark.matches);
  dark.onchange = setTheme;
  setTheme();
  layOutForPrint(parent);
  mount(parent, model, { live: false, ask: async (request) => answers[request] ?? NOT_SAVED });
}

/** Ask the kernel, and failing that, look among the answers that the output stores. */
async function answerTo(request, stored) {
  const answer = await bridges.get(stored.key)?.ask(request);
  if (answer) return answer;
  const content = await unpack(stored).catch(() => null);
  return content?.answers[request] ?? NO_KERNEL;
}

/** Draw a stored output, or throw an error if that cannot be done. The extension's loader.js calls this. */
export async function showStored(parent, stored) {
  const { model, answers, redacted } = await unpack(stored);
  const waited = new Promise((resolve) => setTimeout(resolve, CONNECT_MILLISECONDS));

  async function ask(request) {
    if (!bridges.has(stored.key) && !answers[request]) await waited;
    return answerTo(request, stored);
  }

  const root = mount(parent, model, { live: true, ask }, redacted ? REDACTED : "");
  // The widget's model is the same, unless this one is redacted, so the widget need not draw it again.
  root.classList.toggle("whole", !redacted);
  root.dataset.key = stored.key;
}

export default {
  /** Offer the widget's bridge to its outputs. This is called even if the widget itself is never drawn. */
  initialize({ model }) {
    const key = model.get("key");

    function show(parent, stored, remark = "") {
      const shown = parent.firstElementChild;
      if (shown?.matches(".whole") && shown.dataset.key === key) return;
      mount(parent, model.get("model"), { live: true, ask: (request) => answerTo(request, stored) }, remark);
    }

    bridges.set(key, { ask: connect(model), show });
    dispatchEvent(new Event(`mrlab:${key}`));
  },

  /** Draw the widget where there is no extension, as in VS Code. */
  render({ model, el }) {
    const key = model.get("key");
    bridges.get(key)?.show(el, { key }, globalThis._JUPYTERLAB ? NO_EXTENSION : "");
  },
};
