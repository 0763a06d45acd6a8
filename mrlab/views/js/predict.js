import { asking } from "./controls.js";
import { h, rich, sentence } from "./dom.js";
import { card } from "./card.js";

export function drawPrediction(model, { ask, live }) {
  const feedback = h("p.verdict", { role: "status" });
  const request = asking(ask, feedback, (answer) => {
    feedback.className = answer.error || answer.right === false ? "verdict warning" : "verdict";
    feedback.replaceChildren(...rich(answer.sentence ?? [answer.error]));
  });
  const input = h("input", { type: "text", inputmode: "decimal", "aria-label": "Your guess", placeholder: "your guess" });
  const onsubmit = (event) => {
    event.preventDefault();
    request(`guess:${input.value}`);
  };
  const form = h(
    "form",
    { onsubmit },
    live && [input, h("button.plain.main", "Check")],
    h("button.plain", { type: "button", onclick: () => request("reveal") }, "Reveal"),
  );
  return card(h("h3", "Predict"), "", h("div.panel.predict", h("div.head", sentence([model.question]), form), feedback));
}
