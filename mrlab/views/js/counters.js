import { chip, h, note, sentence, table } from "./dom.js";

export function drawCounters(model) {
  const rows = model.rows.map((row, index) => [
    index > 0 && row.group !== model.rows[index - 1].group && h("tr", h("th.group", { colspan: 4 }, row.group)),
    h(
      "tr",
      { "data-counter": row.name },
      h("th", { scope: "row" }, row.name),
      h("td.figure", row.value),
      h("td.sum", row.sum && `= ${row.sum}`),
      h("td.meaning", row.meaning),
    ),
  ]);
  return h(
    "div.counters",
    h("div.head", sentence(model.sentence)),
    table(["Map-Reduce Framework", "", "made of", "meaning"], rows),
    model.example && pairBytes(model.example),
    note(model.note),
  );
}

function pairBytes(example) {
  const parts = example.parts.map(({ name, bytes }) =>
    h(
      "div.bytes",
      h(
        "div",
        bytes.map((byte) => h("code", byte)),
      ),
      h("span.label", `${name}: ${bytes.length}`),
    ),
  );
  return h("div.example", h("span", chip(example.chip), " in bytes"), parts);
}
