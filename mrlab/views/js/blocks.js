// The block map: nodes down, blocks across. A click on a node shows what its death would cost.
import { asking } from "./controls.js";
import { h, note, number, problem, sentence } from "./dom.js";
import { card } from "./card.js";

export function drawBlocks(model, kernel) {
  const deadIn = (grid) => grid.nodes.flatMap((node, n) => (node.dead ? [n] : []));
  const really = deadIn(model.grid).join();
  const panel = h("div.panel.blocks");
  let dead = new Set(deadIn(model.grid));
  let clicked = -1;
  let shown = model.grid;
  const ask = asking(kernel.ask, panel, show, () => show(shown));

  function toggle(n) {
    if (!dead.delete(n)) dead.add(n);
    clicked = n;
    ask(`dead:${[...dead].sort((a, b) => a - b).join()}`);
  }

  function show(grid) {
    if (grid.error) return panel.querySelector(".note")?.replaceWith(h("div.note", problem(grid.error)));
    shown = grid;
    dead = new Set(deadIn(grid));
    const hint = deadIn(grid).join() === really ? "Click a node to see what its death would cost." : "This is a what-if. The cluster is as it was.";
    panel.replaceChildren(h("div.head", sentence(grid.sentence)), h("div.scroll", blockTable(grid, toggle)), note(grid.note + hint));
    panel.querySelectorAll("button")[clicked]?.focus({ preventScroll: true });
  }

  show(model.grid);
  return card(h("h3", "Blocks"), model.about, panel);
}

function blockTable(grid, toggle) {
  const blocks = grid.files.flatMap((file) => file.blocks.map((block) => ({ ...block, file })));
  const danger = (block) => (block.live === 0 ? ".missing" : block.live < block.wanted ? ".under" : "");
  const files = grid.files.map((file) => h("th.file", { colspan: file.blocks.length, title: file.path }, h("span", file.name)));
  const numbers = blocks.map((block) => h("th", { scope: "col", title: `${number(block.length)} bytes` }, String(block.number)));
  const rows = grid.nodes.map((node, n) => {
    const first = n === 0 || node.rack !== grid.nodes[n - 1].rack;
    const name = h("button.plain", { type: "button", "aria-pressed": node.dead, onclick: () => toggle(n) }, `node ${n}${node.dead ? " ✕" : ""}`);
    const replica = (block) => h(`span.replica.c${block.file.c}`, { role: "img", "aria-label": node.dead ? "lost" : "replica" }, node.dead && "✕");
    const cells = blocks.map((block) => h("td", block.replicas.includes(n) && replica(block)));
    return h(`tr${first ? ".first" : ""}${node.dead ? ".dead" : ""}`, h("th.label", first && `rack ${node.rack}`), h("th", { scope: "row" }, name), cells);
  });
  const counts = blocks.map((block) => h(`td.count${danger(block)}`, String(block.live)));
  const filled = blocks.length > 0;
  return h(
    grid.nodes.length > 12 || blocks.length > 24 ? "table.tight" : "table",
    filled && h("thead", h("tr", h("th", { colspan: 2 }), files), h("tr", h("th.label", { colspan: 2 }, "block"), numbers)),
    h("tbody", rows, filled && h("tr.first", h("th.label", { colspan: 2 }, "live replicas"), counts)),
  );
}
