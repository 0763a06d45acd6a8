// A Hive or Pig result: its rows, its plan as a tree, and the views of the chosen job.
import { asking } from "./controls.js";
import { h, problem, sentence } from "./dom.js";
import { drawPager, redraw } from "./pager.js";
import { card } from "./card.js";
import { drawRun } from "./run.js";

export function drawQuery(model, kernel) {
  const below = h("div.below");
  const buttons = [];
  const request = asking(kernel.ask, below, (run, place) => {
    const ask = (inner) => kernel.ask(`${place}/${inner}`);
    below.replaceChildren(run.error ? problem(run.error) : drawRun(run, { ...kernel, ask }));
  });

  function jobBox(node) {
    const phases = node.phases.map(([name, lines]) => [
      h("span.label", name),
      h(
        "span.does",
        lines.map((line) => h("code", line)),
      ),
    ]);
    const content = [h("b", node.label), h("span.phases", phases)];
    if (node.job === undefined) return h("div.job", content);
    const onclick = () => {
      buttons.forEach((other) => other.setAttribute("aria-pressed", other === button));
      request(`job:${node.job}`);
    };
    const button = h("button.job", { type: "button", "aria-pressed": false, onclick }, content);
    buttons.push(button);
    return button;
  }

  /** What feeds a step stands above it, side by side if there are several. */
  function branch(node) {
    const inputs = node.inputs.length > 0 && h("div.inputs", node.inputs.map(branch));
    const edge = h(node.cached ? "span.down.cached" : "span.down", h("span", node.cached ? "to the cache" : node.out));
    return h("div.branch", inputs, node.phases ? jobBox(node) : h("span.data", node.label), edge);
  }

  const rows = model.rows.length > 0 && drawRows(model, kernel.ask);
  const tree = (top, name) => [branch(top), h("div.branch", { style: "margin-bottom:1.2em" }, h("span.data", name))];
  const earlier = (model.earlier ?? []).map((top) => tree(top, `rows of ${top.label.split(":")[0]}`));
  const plan =
    model.plan?.phases &&
    h(
      "div.plan",
      h("div.scroll", earlier.flat(), tree(model.plan, "result")),
      buttons.length > 0 && h("p.note.screen-only", "Click a job to step through it."),
    );
  const warnings = model.warnings.map((text) => h("p.verdict.warning", text));
  const panel = h("div.panel.query", h("div.head", sentence(model.sentence)), warnings, h("div.beside", rows, plan));
  return h("div", card(h("h3", model.language), model.about, panel), below);
}

function drawRows(firstPage, ask) {
  const place = h("div");
  const failure = h("div");
  const turn = asking(ask, place, (page) => (page.error ? failure.replaceChildren(problem(page.error)) : show(page)));

  function show(page) {
    failure.replaceChildren();
    redraw(place, drawPager(page.pager, "rows", turn), pageTable(page));
  }

  show(firstPage);
  return h("div.rows", failure, place);
}

function pageTable({ columns, numeric, rows }) {
  const kind = (column) => (numeric[column] ? ".number" : "");
  const head = columns.map((name, column) => h(`th${kind(column)}`, name));
  const cell = (text, column) => h(`td${kind(column)}${text === "NULL" ? ".null" : ""}`, h("span", text));
  const body = rows.map((row) => h("tr", row.map(cell)));
  return h("div.scroll", h("table", h("thead", h("tr", head)), h("tbody", body)));
}
