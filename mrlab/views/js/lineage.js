import { asking } from "./controls.js";
import { arrow, chip, h, more, note, problem, say, sentence } from "./dom.js";

/** The element gets an `explain(number)` method, for a result that was clicked elsewhere. */
export function drawLineage(model, { ask, live }) {
  const said = sentence(model.sentence ?? []);
  const body = h("div.answer");
  const request = asking(ask, body, show);
  const buttons = model.outputs.map((output, index) => h("button.pick", { type: "button", onclick: () => explain(index) }, chip(output)));

  function press(index) {
    buttons.forEach((button, other) => button.setAttribute("aria-pressed", other === index));
  }

  function explain(index) {
    press(index);
    request(`why:${index}`);
  }

  function show(answer) {
    say(said, answer.sentence ?? model.sentence);
    body.replaceChildren(answer.error ? problem(answer.error) : causes(answer));
  }

  const input = h("input", { type: "text", "aria-label": "Key to explain", placeholder: "any key" });
  const onsubmit = (event) => {
    event.preventDefault();
    press(-1);
    request(`find:${input.value}`);
  };
  const search = live && model.search && h("form", { onsubmit }, input, h("button.plain", "Why?"));
  if (model.shown) {
    press(model.first);
    show(model.shown);
    if (model.outputs.length) explain(model.first); // asks again, because only a replay tests the job for state
  }
  const element = h(
    "div.lineage",
    h("div.head", said, search),
    buttons.length > 0 && h("div.pairs.results", { role: "group", "aria-label": "Results" }, buttons),
    note(model.note),
    body,
  );
  return Object.assign(element, { explain });
}

function causes(answer) {
  const rows = answer.rows.map((row) => {
    const label = h("span.label", row.where);
    const source = h("div.record", label, h("span.text", row.record?.text ?? row.hook));
    return h("div.row", source, arrow(), h("div.pairs", row.chips.map(chip), more(row.more)));
  });
  const calls = answer.calls.map(({ task, call }) => {
    const label = answer.combined ? `after the combiner, on ${task}` : `on ${task}`;
    return h("div.call", h("span.label", label), h("code", call));
  });
  const results = answer.results.length > 0 && h("div.pairs", answer.later ? h("span.label", answer.later) : arrow(), answer.results.map(chip));
  return h(
    "div",
    answer.warnings.map((warning) => h("p.verdict.warning", `Not exact. ${warning}`)),
    h("div.causes", h("div.stage", h("div.rows.bracket", rows)), h("div.outcome", calls, results)),
    note(answer.note),
  );
}
