import { arrow, bar, chip, h, note, number, rich, sentence, table } from "./dom.js";
import { wires } from "./wires.js";

export function drawPartitions(model) {
  const head = h("div.head", sentence(model.sentence));
  if (!model.reducers.length) return h("div", head);
  const footer = h("p.note.how", { "aria-live": "polite" });
  const crowded = model.reducers.length > 8;
  const cards = new Map(model.reducers.map((reducer) => [reducer.number, (crowded ? reducerColumn : reducerCard)(reducer)]));
  const roomy = model.reducers.length <= 4;
  let chosen = 0;

  const rows = model.keys.map((key, index) => {
    const hash = model.hashed && [arrow(), h("code", String(key.hash))];
    return h("button.route", { type: "button", onclick: () => choose(index) }, chip(key.chip), hash, arrow(), h("b", String(key.partition)));
  });
  const heads = h("div.route.label", h("span", "key"), model.hashed && [h("span"), h("span", "hash")], h("span"), h("span", model.rule));
  const board = h(
    "div.board",
    h(model.hashed ? "div.routes" : "div.routes.custom", heads, rows),
    crowded
      ? h(
          "div.histogram",
          h("span.label", "pairs at each reducer"),
          h("div.columns", [...cards.values()]),
          h("div.pairs", h("span.label", "hottest keys"), model.hottest.map(chip)),
        )
      : h(
          roomy ? "div.loads" : "div.loads.compact",
          h("span.label", model.reducers[0].cells && roomy ? "load: one cell per pair" : "load, and the hottest keys"),
          [...cards.values()],
        ),
  );
  const redraw = wires(board, () =>
    model.keys
      .map((key, i) => ({ from: rows[i], to: cards.get(key.partition), colour: key.chip.c, state: i === chosen ? "now" : "done" }))
      .filter((wire) => wire.to && !crowded),
  );

  function choose(index) {
    chosen = index;
    rows.forEach((row, other) => row.setAttribute("aria-pressed", other === index));
    cards.forEach((card, reducer) => card.classList.toggle("now", reducer === model.keys[index].partition));
    footer.replaceChildren(...rich(model.keys[index].how));
    redraw();
  }

  if (rows.length) choose(0);
  return h("div.partitions", head, h(roomy ? "div.beside" : "div.beside.apart", h("div.routing", board, footer), traffic(model)), note(model.note));
}

const reducerColumn = ({ number: index, about, share }) =>
  h(
    "div.column",
    { role: "img", "aria-label": `Reduce ${index}: ${about}`, title: `Reduce ${index}: ${about}` },
    h("div", h("span", { style: `height:${100 * share}%` })),
    String(index),
  );

function reducerCard({ number: index, about, share, cells, hot }) {
  return h(
    "section.lane",
    { "aria-label": `Reduce ${index}` },
    h("b", `Reduce ${index}`),
    h("span.about", about),
    cells?.length > 0 && h("div.pairs.cells", cells.map(chip)),
    h(cells ? "div.spare" : "div", bar(share)),
    h(cells ? "div.pairs.hot.spare" : "div.pairs.hot", hot.map(chip)),
  );
}

/** Draw a table of the pairs sent from each map task to each reducer. A darker cell has more. */
function traffic({ traffic: sources, reducers }) {
  const most = Math.max(1, ...sources.flatMap((source) => source.pairs));
  const cell = (pairs) => h("td", { style: `--heat:${Math.round((45 * pairs) / most)}%` }, number(pairs));
  const rows = sources.map((source) => h("tr", h("th", { scope: "row" }, source.name), source.pairs.map(cell)));
  const name = (reducer) => `${reducers.length <= 8 ? "reduce " : ""}${reducer.number}`;
  return h("div.traffic", table(["pairs sent", ...reducers.map(name)], rows));
}
