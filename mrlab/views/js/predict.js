import { asking } from "./controls.js";
import { h, rich, sentence } from "./dom.js";
import { card } from "./card.js";

export function drawPrediction(model, { ask, live }) {
  const feedback = h("p.verdict", { role: "status" });
  const request = asking(ask, feedback, (answer) => {
    feedback.className = answer.error || answer.right === false ? "verdict warning" : "verdict";
    feedback.replaceChildren(...rich(answer.sentence ?? [answer.error]));
    if (!answer.error && answer.right !== false) uncover(model.question);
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

/** Cover a view that answers a question. It is drawn when it is opened, since it measures its own size. */
export function covered({ question, label }, draw) {
  const cover = h("details.cover", { "data-question": question }, h("summary", label));
  cover.addEventListener("toggle", () => cover.replaceWith(draw()), { once: true });
  return cover;
}

function uncover(question) {
  for (const cover of document.querySelectorAll(".mrlab .cover")) {
    if (cover.getAttribute("data-question") === question) cover.setAttribute("open", "");
  }
}
