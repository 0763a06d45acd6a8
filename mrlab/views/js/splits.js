import { h, note, number, say, sentence } from "./dom.js";

export function drawSplits(model) {
  const said = sentence(model.sentence);
  const zoom = h("div.zoom");
  const footer = h("p.note");
  const marks = []; // each boundary with its button, and the records of its file

  function choose(chosen) {
    const { boundary } = chosen;
    for (const mark of marks) {
      mark.button.setAttribute("aria-pressed", mark === chosen);
      mark.records.forEach(([, node]) => node.classList.remove("now"));
    }
    const crossing = ([record]) => record.end === boundary.end && record.start === boundary.start;
    chosen.records.find(crossing)?.[1].classList.add("now");
    say(said, boundary.sentence);
    footer.textContent = boundary.footer;
    zoom.replaceChildren(...(boundary.cells?.length ? closeUp(boundary) : []));
  }

  const largest = Math.max(1, ...model.files.map((file) => file.extent));
  const files = model.files.map((file) => fileNode(file, largest, marks, choose));
  if (marks.length) choose(marks[0]);
  return h("div.splits", h("div.head", said), files, zoom, footer, note(model.note));
}

function fileNode(file, largest, marks, choose) {
  const at = (offset) => `${(100 * offset) / Math.max(1, file.extent)}%`;
  const span = (start, end) => `left:${at(start)};width:${at(end - start)}`;
  const splits = file.splits.map((split) => {
    const size = `${number(split.length)} bytes`;
    const attributes = { style: span(split.start, split.start + split.length), title: `Split ${split.task}: ${size}` };
    return h("div.band", attributes, h("span", h("span.wide", "Split "), String(split.task), h("span.wider", `: ${size}`)));
  });
  const records = file.owned.map((record) => {
    const attributes = { style: span(record.start, record.end), title: `${record.name}: map ${record.task}` };
    const owner = h("b", h("span.wide", "map "), String(record.task));
    return [record, h("div.owned", attributes, h("span.wide", record.name), owner)];
  });
  const stride = Math.ceil((file.boundaries.length * String(file.extent).length * largest) / file.extent / 45);
  const buttons = file.boundaries.map((boundary, index) => {
    const mark = { boundary, records };
    const label = `Boundary at byte ${boundary.at}`;
    const attributes = { type: "button", style: `left:${at(boundary.at)}`, "aria-label": label, title: label };
    const roomy = index % stride === 0 && boundary.at < 0.87 * file.extent;
    mark.button = h("button.boundary", { ...attributes, onclick: () => choose(mark) }, roomy && h("span", number(boundary.at)));
    marks.push(mark);
    return mark.button;
  });
  return h(
    "div.file",
    h("div.label", `${file.name}, ${number(file.size)} bytes`),
    h(
      "div.ruler",
      { style: `width:${Math.max(25, (100 * file.extent) / largest)}%` },
      h("div.strip.bands", splits),
      h("div.ticks", h("span", "0"), h("span", number(file.extent))),
      h(
        "div.strip.owners",
        records.map(([, node]) => node),
      ),
      buttons,
    ),
  );
}

/** Draw the line on a boundary. Each character has a box as wide as its bytes. */
function closeUp(boundary) {
  const cells = boundary.cells.map((cell, index) => {
    const cut = boundary.at - cell.at;
    const line =
      cut >= 0 &&
      cut < cell.bytes &&
      h(
        "i.cut",
        { style: `left:${(100 * cut) / cell.bytes}%` },
        h("span", { style: `--shift:${(-100 * index) / boundary.cells.length}%` }, `boundary at ${number(boundary.at)}`),
      );
    return h(cut <= 0 ? "span.cell.beyond" : "span.cell", { style: `flex-grow:${cell.bytes}` }, cell.text, line);
  });
  const [first, last] = [boundary.cells[0], boundary.cells.at(-1)];
  const bytes = last.at + last.bytes - first.at;
  return [
    h(
      "div.close-up",
      { style: `max-width:${Math.max(22, bytes * 2.6)}em` },
      h("div.cells", first.at > boundary.start && h("span.gap", "…"), cells, last.at + last.bytes < boundary.end && h("span.gap", "…")),
      h("div.callouts", h("b", boundary.before), h("b", boundary.beyond)),
    ),
  ];
}
