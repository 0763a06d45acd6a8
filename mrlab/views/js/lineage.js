import { asking } from "./controls.js";
import { arrow, chip, h, more, problem, say, sentence } from "./dom.js";
import { drawPager, redraw } from "./pager.js";

/** The element gets an `explain(number)` method, for a result that was clicked elsewhere. */
export function drawLineage(model, { ask, live }) {
  const said = sentence(model.sentence ?? []);
  const list = h("div");
  const failure = h("div");
  const body = h("div.answer");
  const request = asking(ask, body, unlessFailed(show));
  const turnPage = asking(ask, list, unlessFailed(listResults));
  let chosen = null; // the request behind the result that is explained

  /** An error is put beside what is shown, which stays. */
  function unlessFailed(draw) {
    return (answer, sent) => {
      failure.replaceChildren(answer.error ? problem(answer.error) : "");
      if (!answer.error) draw(answer, sent);
    };
  }

  function markChosen() {
    for (const button of list.querySelectorAll(".pick")) button.setAttribute("aria-pressed", String(button.getAttribute("value") === chosen));
  }

  function listResults(page) {
    const buttons = page.outputs.map((output, index) => {
      const value = `${page.request}:${page.start + index}`;
      return h("button.pick", { type: "button", value, onclick: () => request(value) }, chip(output));
    });
    const results = buttons.length > 0 && h("div.pairs.results", { role: "group", "aria-label": "Results" }, buttons);
    redraw(list, results, drawPager(page.pager, "results", turnPage));
    markChosen();
  }

  function show(answer, sent) {
    chosen = sent.split(":", 2).join(":");
    markChosen();
    say(said, answer.sentence);
    if (answer.choices) redraw(body, keyChoices(answer.choices, request));
    else redraw(body, drawPager(answer.pager, "input", request), causes(answer));
  }

  const input = h("input", { type: "text", "aria-label": "Key to explain", placeholder: "any key" });
  const onsubmit = (event) => {
    event.preventDefault();
    request(`find:${input.value}`);
  };
  const search = live && model.search && h("form", { onsubmit }, input, h("button.plain", "Why?"));
  const explain = (index) => request(`why:${index}`);
  listResults(model);
  if (model.shown) {
    show(model.shown, `why:${model.first}`);
    if (model.outputs.length) explain(model.first); // asks again, because only a replay tests the job for state
  }
  return Object.assign(h("div.lineage", h("div.head", said, search), list, failure, body), { explain });
}

function keyChoices(choices, send) {
  const buttons = choices.map(({ text, request }) => h("button.plain", { type: "button", onclick: () => send(request) }, h("code", text)));
  return h("div.pages", buttons);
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
  );
}
