import { arrow, chip, h, more, note, number, sentence } from "./dom.js";

export function drawCombiner(model) {
  return h(
    "div.combiner",
    h("div.head", sentence(model.sentence)),
    h("div.cards.stage", model.tasks.map(combinerCard)),
    h("div.savings", model.bars.map(savingRow)),
    note(model.footer),
    note(model.note),
  );
}

function combinerCard(task) {
  const cell = ({ chips, more: hidden }) => h("div.pairs", chips.length || hidden ? [chips.map(chip), more(hidden)] : h("span.label", "dropped"));
  const between = (cells, separator) => cells.flatMap((node, i) => (i ? [separator(), node] : [node]));
  const columns = ["minmax(0,auto)", ...task.columns.slice(1).map(() => "1.8em minmax(0,auto)")].join(" ");
  const rows = [
    between(
      task.columns.map((name) => h("span.label", name)),
      () => h("span"),
    ),
    ...task.rows.map((row) => between(row.map(cell), arrow)),
  ];
  return h(
    "section.lane",
    { "aria-label": task.name },
    h("div.lane-head", h("b", task.name), h("span.about", task.about)),
    h(
      "div.merges",
      { style: `grid-template-columns:${columns}` },
      rows.map((cells) => h("div.merge", cells)),
    ),
    task.more && h("span.label", task.more),
  );
}

function savingRow({ name, sent, whole, change }) {
  const filled = h("span.sent", { style: `width:${(100 * sent) / Math.max(1, sent, whole)}%` });
  const saved = sent < whole ? `, ${number(whole - sent)} saved` : "";
  const figures = h("span", h("b", `${number(sent)} sent`), ` of ${number(whole)}${saved}`);
  return [h("b", name), h("span.meter", filled), figures, h("b.change", change)];
}
