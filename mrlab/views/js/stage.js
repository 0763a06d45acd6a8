// The stepper's stage. Everything is laid out once, so a step changes looks but never places.
import { columnLayout } from "./columns.js";
import { arrow, prefersLessMotion, chip, h, reveal } from "./dom.js";
import { wires } from "./wires.js";

export function drawStage(model, onpick) {
  const nodes = model.items.map((item, index) => {
    const node = item.chip ? chip(item.chip) : recordNode(item);
    node.dataset.item = index;
    node.addEventListener("click", () => onpick(item));
    return node;
  });
  const flow = h(
    "div.flow",
    h(
      "div.side.maps",
      model.maps.map((lane) => mapLane(lane, nodes, model.reduces.length > 0)),
    ),
    model.reduces.length > 0 && [
      h("div.network", "across the network"),
      h(
        "div.side.reduces",
        model.reduces.map((lane) => reduceLane(lane, nodes)),
      ),
    ],
  );
  flow.classList.toggle("map-only", model.reduces.length === 0);
  const element = h("div.viewport", flow);
  const layOut = columnLayout(model, flow);
  const sides = [...flow.querySelectorAll(".side")];

  /** Make the type a little smaller if that lets everything be seen at once. In full screen, the card chooses the size. */
  function fit() {
    const scales = element.closest(".card:fullscreen") ? [1] : [1, 0.93, 0.86, 0.8, 0.93];
    for (const scale of scales) {
      flow.style.fontSize = `${scale}em`;
      layOut(element.clientWidth / parseFloat(getComputedStyle(flow).fontSize));
      if (sides.every((side) => side.scrollHeight <= side.clientHeight + 1)) break;
    }
  }

  function resize() {
    if (!element.clientWidth) return;
    fit();
    redraw();
  }

  // Resizing waits for the next frame, or the browser would report the change of height as a resize loop.
  new ResizeObserver(() => requestAnimationFrame(resize)).observe(element);
  element.addEventListener("layout", resize);
  layOut(61);

  const redraw = wires(flow, () =>
    model.items
      .flatMap((item, index) =>
        (item.wire ? item.from : []).map((parent) => ({ from: nodes[parent], to: nodes[index], colour: item.chip.c, state: nodes[index].dataset.state })),
      )
      .filter((wire) => inSight(wire.from) && inSight(wire.to)),
  );
  sides.forEach((side) => side.addEventListener("scroll", redraw));

  function show(position, animate) {
    const focus = model.steps[position].focus;
    const behind = ancestors(model.items, focus);
    model.items.forEach((item, index) => {
      nodes[index].dataset.state = index === focus ? "now" : item.at <= position ? "done" : "todo";
      nodes[index].classList.toggle("source", model.items[focus]?.from.includes(index) ?? false);
      if (!item.chip) markKey(nodes[index], item, behind.has(index) && sourceKey(model, behind, index));
    });
    // Both ends of the step are brought into sight, each on its own side.
    const ends = focus === undefined ? [] : [...model.items[focus].from.slice(0, 1), focus];
    ends.forEach((index) => reveal(nodes[index].closest(".side"), nodes[index]));
    redraw();
    if (animate && focus !== undefined && !prefersLessMotion()) travel(flow, nodes, model.items[focus], focus);
  }

  return { element, show };
}

function inSight(node) {
  const [box, side] = [node, node.closest(".side")].map((e) => e.getBoundingClientRect());
  return box.bottom > side.top + box.height && box.top < side.bottom - box.height / 2;
}

const recordNode = (item) => h("div.record", item.label && h("span.label", item.label), h("span.text", item.text));

function rowNode(row, nodes) {
  const source = row.record === undefined ? h("span.hook", row.hook) : nodes[row.record];
  const pairs = row.pairs.map((item) => nodes[item]);
  return h("div.row", source, arrow(), h("div.pairs", pairs.length ? pairs : h("span.label", row.empty)));
}

const binNode = (bin, nodes) =>
  h(
    "div.bin",
    h("span.label", bin.name),
    h(
      "div.stack",
      bin.items.map((item) => nodes[item]),
    ),
  );

function mapLane(lane, nodes, shuffles) {
  const head = h("div.lane-head", h("b", lane.name), h("span.about", lane.about), h("span", `${lane.emitted} → ${lane.part}`));
  return h(
    "section.lane",
    { "aria-label": lane.name },
    head,
    h(
      "div.rows",
      lane.rows.map((row) => rowNode(row, nodes)),
      lane.idle && h("span.label", lane.idle),
    ),
    shuffles &&
      h(
        "div.bins",
        lane.bins.map((bin) => binNode(bin, nodes)),
      ),
  );
}

function reduceLane(lane, nodes) {
  return h(
    "section.lane",
    { "aria-label": lane.name },
    h("div.lane-head", h("b", lane.name), h("span.about", lane.about), h("code", lane.part)),
    h(
      "div.bins",
      lane.bins.map((bin) => binNode(bin, nodes)),
    ),
    h(
      "div.rows",
      lane.rows.map((row) => rowNode(row, nodes)),
    ),
  );
}

function ancestors(items, start) {
  const found = new Set(start === undefined ? [] : [start]);
  for (const index of found) items[index].from.forEach((parent) => found.add(parent));
  return found;
}

/** Find a pair that came from this record and leads to the current item. */
const sourceKey = (model, behind, record) => [...behind].map((index) => model.items[index]).find((item) => item.from.includes(record))?.chip;

/** Colour the key where it stands in the record's text as a whole word. */
function markKey(node, item, key) {
  const wanted = key ? `${key.c} ${key.k}` : "";
  if ((node.dataset.marked ?? "") === wanted) return;
  node.dataset.marked = wanted;
  const pieces = item.text.split(/([\p{L}\p{N}]+)/u);
  const isKey = (piece) => key && piece.toLowerCase() === key.k.toLowerCase();
  node.lastChild.replaceChildren(...pieces.map((p) => (isKey(p) ? h(`mark.c${key.c}`, p) : p)));
}

/** Copies of the new pair fly in from where it was made. */
function travel(flow, nodes, item, index) {
  flow.querySelectorAll(".flying").forEach((flyer) => flyer.remove());
  const origin = flow.getBoundingClientRect();
  const place = (node) => {
    const box = node.getBoundingClientRect();
    return { transform: `translate(${box.left - origin.left}px, ${box.top - origin.top}px)` };
  };
  if (!item.chip) return;
  for (const parent of item.from.slice(0, 12)) {
    const source = nodes[parent];
    const flyer = (source.matches(".chip") ? source : nodes[index]).cloneNode(true);
    flyer.className = `chip flying c${item.chip.c}`;
    flyer.dataset.state = "done";
    flyer.removeAttribute("data-item");
    flow.append(flyer);
    const path = [place(source.querySelector("mark") ?? source), place(nodes[index])];
    flyer.animate(path, { duration: 480, easing: "ease-in-out" }).onfinish = () => flyer.remove();
  }
}
