import { h, note, rich, sentence, table } from "./dom.js";
import { card } from "./card.js";

export function drawComparison(model) {
  const counters = model.rows.map((row) =>
    h(
      row.differs ? "tr.differs" : "tr",
      h("th", { scope: "row" }, row.name),
      row.cells.map((cell) => h("td", h("div.measure", rich(cell)))),
    ),
  );
  const differences = model.differences.map((row) =>
    h(
      "tr",
      row.map((text) => h("td", h("code", text))),
    ),
  );
  return card(
    h("h3", "Comparison"),
    "",
    h(
      "div.panel.comparison",
      h("div.head", sentence(model.sentence)),
      differences.length > 0 && h("div.differences", table(["key", ...model.withOutput], differences)),
      table(["counter", ...model.runs], counters),
      note(model.note),
    ),
  );
}
