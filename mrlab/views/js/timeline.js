// A job on the simulated cluster: a lane for each node, and controls that break it.
import { asking, choices } from "./controls.js";
import { h, number, problem, sentence } from "./dom.js";

const HINT = "Point at an attempt for its story. Click in a lane to choose a node and a time.";
const LEGEND = [
  ["map", "map"],
  ["reduce", "reduce"],
  ["map.moved", "over the network"],
  ["waited", "waiting"],
  ["failed", "failed"],
  ["map.killed", "killed"],
  ["map.lost", "output lost"],
  ["critical", "critical path"],
];

export function drawTimeline(first, kernel) {
  let { faults, backups } = first;
  const [head, body, script] = [h("div.head"), h("div.body"), h("div.script")];
  const node = h(
    "select",
    { "aria-label": "Node" },
    first.nodes.map((_, n) => h("option", { value: n }, `node ${n}`)),
  );
  const time = h("input", { type: "number", min: 0, value: first.moment, "aria-label": "Time in seconds" });
  time.disabled = !kernel.live; // a saved page has the answers for this one time
  let shown = { faults, backups };
  const ask = asking(kernel.ask, body, show, restore);

  function restore() {
    ({ faults, backups } = shown);
    showScript();
    backupSwitch.mark(Number(backups));
  }

  function change(nextFaults, nextBackups) {
    [faults, backups] = [nextFaults, nextBackups];
    showScript();
    ask(`timeline:${backups ? "on" : "off"};${faults.join(";")}`);
  }

  function showScript() {
    const undo = (index) => () => {
      change(
        faults.filter((_, other) => other !== index),
        backups,
      );
      node.focus();
    };
    script.replaceChildren(
      ...faults.map((fault, i) => h("button.fault", { type: "button", "aria-label": `Undo: ${fault}`, onclick: undo(i) }, fault, h("span.screen-only", " ✕"))),
    );
  }

  function pick(chosen, seconds) {
    node.value = chosen;
    if (kernel.live) time.value = String(Math.round(seconds));
  }

  function show(model) {
    shown = { faults, backups };
    if (model.error) return body.replaceChildren(problem(model.error));
    head.replaceChildren(sentence(model.sentence));
    body.replaceChildren(...gantt(model, pick));
  }

  const button = (label, fault) => h("button.plain", { type: "button", onclick: () => change([...faults, fault()], backups) }, label);
  const backupSwitch = choices("radio", "Backup tasks", ["Off", "On"], Number(backups), (on) => change(faults, on === 1));
  const controls = h(
    "div.breaking",
    node,
    button("Slow ×5", () => `slow node ${node.value} by 5`),
    button("Kill", () => `kill node ${node.value} at ${Math.max(0, Number(time.value))} s`),
    h("label", "at ", time, " s"),
    h("span.gap"),
    h("div.breaking", h("span.label", "Backup tasks"), backupSwitch),
  );
  showScript();
  show(first);
  return h("div.cluster", head, controls, script, body);
}

function gantt(model, pick) {
  const rows = model.nodes.reduce((sum, node) => sum + node.rows, 0);
  const height = rows <= 8 ? 1.9 : rows <= 14 ? 1.5 : rows <= 20 ? 1 : Math.max(0.25, 24 / rows); // of a row, in em
  const share = (time) => `${(100 * time) / model.end}%`;
  const span = (start, end) => `left:${share(start)};width:${share(end - start)}`;
  const detail = h("p.detail.screen-only", HINT);
  const everyNth = Math.ceil(0.95 / ((height * rows) / model.nodes.length));

  function attempt(bar) {
    const within = (time) => `${(100 * time) / (bar.end - bar.start || 1)}%`;
    const moving = bar.moving.map(([kind, from, to]) => h(`i.${kind}`, { style: `left:${within(from - bar.start)};width:${within(to - from)}` }));
    const attributes = { style: `${span(bar.start, bar.end)};--row:${bar.row}`, title: bar.about, onpointerenter: () => (detail.textContent = bar.about) };
    return h(`div.attempt.${bar.kind}.${bar.state}${bar.critical ? ".critical" : ""}`, attributes, moving, height >= 1 && h("span", bar.name));
  }

  function lane(node, n) {
    const onclick = (event) => {
      const box = event.currentTarget.getBoundingClientRect();
      pick(n, (model.end * (event.clientX - box.left)) / box.width);
    };
    const roomy = height * node.rows >= 1;
    const noticed = node.noticed ?? (node.died ? model.end : 0);
    const track = h(
      "div.slots",
      { onclick },
      "slowed" in node && h("div.slowed", { style: span(node.slowed, node.died ?? model.end) }),
      "died" in node && h("div.silent", { style: span(node.died, noticed) }, roomy && h("span", "silent")),
      "died" in node && h("div.dead", { style: span(noticed, model.end) }, roomy && h("span", "dead")),
      node.bars.map(attempt),
    );
    const newRack = n === 0 || node.rack !== model.nodes[n - 1].rack;
    const slow = "slowed" in node && everyNth === 1 ? " (slow)" : "";
    const name = h("span.name", h("span", newRack && `rack ${node.rack}`), h("b", n % everyNth === 0 && `node ${n}${slow}`));
    return h(newRack ? "div.node.first" : "div.node", { style: `--rows:${node.rows}` }, name, track);
  }

  const ticks = model.ticks.map((time) => h("span", { style: `left:${share(time)}` }, `${number(time)} s`));
  const barrier = model.barrier !== null && h("div.barrier", { style: `left:${share(model.barrier)}` }, h("span", "barrier"));
  const label = `The attempts of ${model.nodes.length} nodes over ${number(Math.round(model.end))} seconds`;
  return [
    h(
      height < 1 ? "div.gantt.dense" : "div.gantt",
      { style: `--height:${height}em`, role: "img", "aria-label": label },
      model.nodes.map(lane),
      h("div.axis", ticks),
      h("div.over", barrier),
    ),
    h(
      "div.key",
      LEGEND.map(([kind, name]) => h("span", h(`div.attempt.${kind}`), name)),
    ),
    detail,
    ...model.warnings.map((text) => h("p.verdict.warning", text)),
    h(
      "ul.story",
      model.story.map((line) => h("li", line)),
    ),
  ];
}
