// Under the stepper's stage: the job's own code, and the counters as they tick.
import { h, number, reveal } from "./dom.js";

const KEYWORDS = /\b(def|for|in|if|else|elif|yield|from|return|while|not|and|or|lambda)\b/;
const MOST_LINES = 5;

export function drawCode(model) {
  const listings = Object.fromEntries(Object.entries(model.code).map(([role, lines]) => [role, listing(role, lines)]));
  const height = Math.min(MOST_LINES, Math.max(1, ...Object.values(model.code).map((l) => l.length)));
  const element = h("div.code", { style: `--lines:${height}` });

  function show(position) {
    const [role, line, text] = model.steps[position].line ?? [];
    const next = model.steps.slice(position).find((step) => step.line)?.line[0];
    element.replaceChildren(listings[next ?? Object.keys(listings).at(-1)] ?? "");
    element.querySelectorAll(".stray").forEach((stray) => stray.remove());
    element.querySelectorAll(".line.now").forEach((old) => old.classList.remove("now"));
    if (!role || !text) return;
    const box = listings[role].children[1];
    const index = model.code[role].findIndex(([n, code]) => n === line && text.startsWith(code.trim().slice(0, 60)));
    // A pair may come from a helper function, which is not in the listing.
    const current = index >= 0 ? box.children[index] : box.appendChild(h("div.line.stray", `… ${text}`));
    current.classList.add("now");
    reveal(box, current);
  }

  return { element, show };
}

export function listing(role, lines, title = `Your ${role}`) {
  const styled = (text) => text.split(KEYWORDS).map((piece, i) => (i % 2 ? h("b", piece) : piece));
  const rows = lines.map(([, text]) => h("div.line", { style: `--indent:${text.search(/\S/)}ch` }, styled(text)));
  return h("div.listing", h("h4", title), h("div.lines", rows.length ? rows : h("span.label", "no source to show")));
}

export function drawTicker(model) {
  const digits = Math.max(0, ...model.totals.map(([, total]) => number(total).length));
  const cells = model.totals.map(() => ({ value: h("b", { style: `width:${digits}ch` }), of: h("span.of", { style: `width:${digits + 2.5}ch` }) }));
  const rows = model.totals.map(([name], index) => h("div.tick", { "data-counter": name }, h("span.name", name), cells[index].value, cells[index].of));

  function show(position) {
    model.totals.forEach(([name, total], index) => {
      const amounts = model.steps.slice(0, position + 1).map((step) => step.add[name] ?? 0);
      cells[index].value.textContent = number(amounts.reduce((a, b) => a + b));
      cells[index].of.replaceChildren(amounts.at(-1) ? h("span", `+${number(amounts.at(-1))}`) : `of ${number(total)}`);
      rows[index].classList.toggle("now", amounts.at(-1) > 0);
    });
  }

  return { element: h("div.ticker", { role: "group", "aria-label": "Counters" }, rows), show };
}
