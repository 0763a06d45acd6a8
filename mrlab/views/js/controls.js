import { h, svg } from "./dom.js";
import { hasModifier } from "./keyboard.js";

const ICONS = {
  phaseBack: "M3 3h2v10H3zM13 3v10L6 8z",
  back: "M10.5 2.5 12 4 8 8l4 4-1.5 1.5L5 8z",
  play: "M5 2.5v11L14 8z",
  pause: "M4 3h3v10H4zM9 3h3v10H9z",
  forward: "M5.5 2.5 4 4l4 4-4 4 1.5 1.5L11 8z",
  phaseForward: "M11 3h2v10h-2zM3 3v10l7-5z",
  fullScreen: "M2 2h5v1.6H3.6V7H2zM9 2h5v5h-1.6V3.6H9zM2 9h1.6v3.4H7V14H2zM12.4 9H14v5H9v-1.6h3.4z",
};

export const icon = (name) => svg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

export const iconButton = (name, label, onclick) => h(`button.icon.${name}`, { type: "button", "aria-label": label, title: label, onclick }, icon(name));

/**
 * Make a row of buttons of which one is chosen, by click or arrow keys. `role` is "tab" or "radio".
 * The element gets a `choose(index)` method.
 */
export function choices(role, label, names, first, onchoose) {
  const state = role === "tab" ? "aria-selected" : "aria-checked";
  const buttons = names.map((name, index) => h("button", { type: "button", role, onclick: () => choose(index) }, name));
  let chosen;

  function mark(index) {
    chosen = index;
    buttons.forEach((button, other) => {
      button.setAttribute(state, other === index);
      button.tabIndex = other === Math.max(0, index) ? 0 : -1;
    });
  }

  function choose(index) {
    mark(index);
    onchoose(index);
  }

  function onkeydown(event) {
    const moves = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: -1 };
    if (!(event.key in moves) || hasModifier(event)) return;
    event.preventDefault();
    choose((moves[event.key] + names.length) % names.length);
    buttons[chosen].focus();
  }

  mark(first);
  const group = role === "tab" ? ["div.tabs", "tablist"] : ["div.segmented", "radiogroup"];
  const element = h(group[0], { role: group[1], "aria-label": label, onkeydown }, buttons);
  return Object.assign(element, { choose, mark });
}

/**
 * Make a slider over the given values. It reports a value when it is let go, or at once if `live`.
 * The element gets a `mark(value)` method, which moves it without a report.
 */
export function slider(label, values, first, describe, onchoose, live = false) {
  const input = h("input", { type: "range", min: 0, max: values.length - 1, "aria-label": label });
  const shown = h("output");

  function update() {
    shown.textContent = describe(values[input.value]);
    input.setAttribute("aria-valuetext", shown.textContent);
  }

  function mark(value) {
    input.value = values.indexOf(value);
    update();
  }

  shown.style.minWidth = `${describe(values.at(-1)).length}ch`;
  input.addEventListener("input", update);
  input.addEventListener(live ? "input" : "change", () => onchoose(values[input.value]));
  mark(first);
  return Object.assign(h("label.slider", h("span", label), input, shown), { mark });
}

/**
 * Wrap `ask` for one place on the page. One request is out at a time, and of those made
 * meanwhile only the last is sent, so a slow job is not run for every stop of a slider.
 * If there is no kernel to answer, the place keeps what it shows, a notice says why, and `undo` sets the control back.
 */
export function asking(ask, place, onanswer, undo = () => {}) {
  const notice = h("p.verdict.warning.notice", { role: "alert" });
  let waiting = null;
  let busy = false;
  let byUser = false;

  function receive(answer, request) {
    notice.remove();
    if (!answer.unavailable) return onanswer(answer, request);
    if (!byUser) return;
    notice.textContent = answer.unavailable;
    place.before(notice);
    undo();
  }

  return async (request) => {
    waiting = request;
    byUser = place.isConnected; // a view may also ask while it is being drawn
    if (busy) return;
    busy = true;
    place.setAttribute("aria-busy", true);
    while (waiting !== null) {
      const sent = waiting;
      waiting = null;
      const answer = await ask(sent);
      if (waiting === null) receive(answer, sent);
    }
    busy = false;
    place.removeAttribute("aria-busy");
  };
}
