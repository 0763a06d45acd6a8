// Questions about a run: one prediction, or several as a self-test.
import { asking } from "./controls.js";
import { h, note, rich, sentence } from "./dom.js";
import { card } from "./card.js";
import { markGuess } from "./marking.js";
import { listing } from "./panels.js";

export function drawPrediction(model, { ask }) {
  return card(h("h3", "Predict"), "", h("div.panel.predict", drawGiven(model.given), drawQuestion(model, ask)));
}

export function drawSelfTest({ title, questions }, { ask }) {
  const solved = new Set();
  const score = h("p.score", { "aria-live": "polite" });
  const showScore = () => (score.textContent = `You have answered ${solved.size} of ${questions.length} correctly.`);
  const parts = questions.map((question, index) => {
    const onsolved = () => solved.add(index) && showScore();
    return [drawGiven(question.given), drawQuestion(question, (request) => ask(`${index}/${request}`), `${index + 1}. `, onsolved)];
  });
  showScore();
  return card(h("h3", title), "", h("div.panel.predict.several", parts, score));
}

/** Draw the job and the input that a saved question is about. */
function drawGiven(given) {
  if (!given) return null;
  const code = given.code.map(({ role, name, lines }) => listing(role, lines.length ? lines : [[0, name]], `The ${role.replace("_", " ")}`));
  const row = ([key, value]) => [h("span.label", key), h("span", value)];
  const heads = ["key", "value"].map((name) => h("span.label", name));
  const input = given.input.map(({ title, records }) =>
    h(
      "div",
      h("h4", `Input: ${title}`),
      h(
        "div.records",
        heads.map((head) => head.cloneNode(true)),
        records.map(row),
      ),
    ),
  );
  return h("section.given.lane", h("div.beside", code.length > 0 && h("div.stack", code), h("div.stack", input, note(given.note))));
}

/** `onsolved` is called for a right guess, unless the answer was revealed before it. */
function drawQuestion(model, ask, prefix = "", onsolved = () => {}) {
  const feedback = h("p.verdict", { role: "status" });
  let revealed = false;

  /** The key is fetched for each guess and is never kept, so a notebook cannot store it. */
  async function respond(request) {
    if (request === "key") {
      const guess = String(new FormData(form).get("guess") ?? "");
      const key = await ask("key");
      if (key.unavailable || key.error) return key;
      const mark = markGuess(model, key, guess);
      if (!mark.right) return mark;
    }
    return ask("reveal");
  }

  function show(reply, request) {
    feedback.className = reply.answer ? "verdict" : "verdict warning";
    if (!reply.answer) return feedback.replaceChildren(...rich(reply.sentence ?? [reply.error]));
    const start = request === "key" ? { b: "Right: " } : "The answer is ";
    feedback.replaceChildren(...rich([start, ...reply.answer, `. ${reply.reason}`]));
    if (request === "reveal") revealed = true;
    if (!revealed) onsolved();
    uncover(model.question);
  }

  const request = asking(respond, feedback, show);
  const onsubmit = (event) => {
    event.preventDefault();
    request("key");
  };
  const reveal = h("button.plain", { type: "button", onclick: () => request("reveal") }, "Reveal");
  const form = h("form", { onsubmit }, guessField(model), h("button.plain.main", "Check"), reveal);
  const isTall = model.form === "pairs" || model.form === "choice";
  return h(isTall ? "div.question.tall" : "div.question", h("div.head", sentence([prefix + model.question]), form), feedback);
}

/** A question without a `form` asks for a number. */
function guessField({ form, choices, ordered }) {
  const typing = { name: "guess", "aria-label": "Your guess", autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  if (form === "choice") {
    const options = choices.map((text, index) => h("label", h("input", { type: "radio", name: "guess", value: index }), h("span", text)));
    return h("div.options", { role: "radiogroup", "aria-label": "Your guess" }, options);
  }
  if (form === "pairs") {
    const order = ordered ? "in the right order" : "in any order";
    const help = `Type one pair on each line, ${order}. Put quotes around text that has a comma or a bracket.`;
    return h("div.options", h("textarea", { ...typing, rows: 4, placeholder: "key, value" }), h("span.label", help));
  }
  return h(form === "text" ? "input.words" : "input", { ...typing, type: "text", placeholder: "your guess" });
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
