import { choices } from "./controls.js";
import { arrow, chip, h, more, note, say, sentence } from "./dom.js";
import { wires } from "./wires.js";

export function drawSorting(model) {
  if (!model.tasks.length) return h("div.head", sentence(model.sentence));
  const said = sentence([]);
  const body = h("div");
  const names = model.tasks.map((task) => task.name);

  function choose(index) {
    const task = model.tasks[index];
    say(said, task.sentence);
    body.replaceChildren(h("div.stage", mergeBoard(task)), note(task.footer));
  }

  choose(model.first);
  const picker = names.length <= 5 ? choices("radio", "Task", names, model.first, choose) : menu(names, model.first, choose);
  const hasParts = model.tasks.some((task) => task.runs[0]?.pairs[0].chip.parts);
  const parts = [
    ["groups and sorts", "group"],
    ["only sorts", "up"],
  ];
  const legend = hasParts && h("p.note", "Parts of a key: ", chip({ k: "", v: "value", c: 0, parts }));
  return h("div.sorting", h("div.head", said, picker), body, legend, note(model.note));
}

function menu(names, first, choose) {
  const options = names.map((name, index) => h("option", { selected: index === first ? "" : null }, name));
  return h("select", { "aria-label": "Task", onchange: (event) => choose(event.target.selectedIndex) }, options);
}

function mergeBoard(task) {
  const sources = new Map();
  const links = [];
  const runs = task.runs.map((run) => {
    const chips = run.pairs.map((pair) => sources.set(pair.id, chip(pair.chip)).get(pair.id));
    return h("div.run", h("b", run.name), chips);
  });
  const groups = task.groups.map((group) => {
    const chips = group.pairs.map((pair) => {
      const node = chip(pair.chip);
      links.push(...pair.from.map((id) => ({ from: sources.get(id), to: node, colour: pair.chip.c })));
      return node;
    });
    return h(
      "div.group",
      h(chips.length ? "div.stack.bracket" : "div.stack", chips, more(group.more)),
      h("div.call", group.label && h("span.label", group.label), h("code", group.call)),
      group.outputs ? arrow() : h("span"),
      h("div.stack", group.outputs?.map(chip), more(group.moreOutputs), group.outputs?.length === 0 && h("span.label", task.empty)),
    );
  });
  const [first, ...others] = task.heads.map((text) => h("span.label", text));
  const heads = h("div.group", others[0], others[1], h("span"), others[2]);
  const short = task.groups.every((group) => group.call.length <= 32);
  const board = h(short ? "div.merging.short" : "div.merging", h("div.runs", first, runs), h("div.groups", heads, groups));
  wires(board, () => links);
  return board;
}
