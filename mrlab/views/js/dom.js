// Elements are built here and nowhere else, from text nodes: data can never become markup.

/**
 * The type of element that a spec such as "input.wide" names.
 * @template {string} Spec
 * @typedef {Spec extends `${infer Tag}.${string}` ? ElementOf<Tag> : Spec extends keyof HTMLElementTagNameMap ? HTMLElementTagNameMap[Spec] : HTMLElement} ElementOf
 */

/**
 * Make an element, as in h("div.a.b", {attributes}, ...children). A function, such as `onclick`, is a listener.
 * @template {string} Spec
 * @param {Spec} spec
 * @returns {ElementOf<Spec>}
 */
export function h(spec, ...rest) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const hasAttributes = rest[0]?.constructor === Object;
  for (const [name, value] of Object.entries(hasAttributes ? rest.shift() : {})) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== null) setAttribute(element, name, value);
  }
  element.append(...rest.flat(Infinity).filter((child) => child || child === 0));
  return /** @type {ElementOf<Spec>} */ (element);
}

/** A model may come from anyone's notebook, so no attribute may run a script or load a file. */
function setAttribute(element, name, value) {
  const active = /^(on|src|href|action|formaction)/i.test(name) || (name === "style" && /url\(|["'\\]/i.test(value));
  if (active) throw new Error(`A view cannot set ${name} to ${value}.`);
  element.setAttribute(name, value);
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) setAttribute(element, name, value);
  element.append(...children);
  return element;
}

export const number = (value) => value.toLocaleString("en-US");

export const prefersLessMotion = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** Draw a key in its colour, with its value beside it. */
export function chip({ k, v, c, parts }) {
  // Only text with a long word may break within words, so that a narrow column never splits 42 in two.
  const piece = (spec, text) => h(/\S{17}/.test(text) ? `${spec}.long` : spec, text);
  const key = parts ? parts.map(([text, role]) => piece(role === "group" ? "span.k" : `span.part.${role || "idle"}`, text)) : piece("span.k", k);
  const title = v === undefined ? k : `${k}, ${v}`;
  return h(`span.chip.c${c}`, { title }, key, v !== undefined && piece("span.v", v));
}

export const bar = (share) => h("span.bar", h("span", { style: `width:${100 * share}%` }));

/** Draw the spans of a sentence, which spans.py describes. */
export function rich(spans) {
  return spans.map((span) => {
    if (typeof span === "string") return span;
    if ("k" in span) return chip(span);
    if ("bar" in span) return bar(span.bar);
    return "b" in span ? h("b", span.b) : h("code", span.code);
  });
}

export const sentence = (spans) => h("p.sentence", { "aria-live": "polite" }, h("span", rich(spans)));

export const say = (element, spans) => element.replaceChildren(h("span", rich(spans)));

export const note = (text) => text && h("p.note", text);

export const more = (count) => count > 0 && h("span.more", `+${number(count)}`);

export const problem = (text) => h("pre.problem", { role: "alert" }, text);

export const arrow = () => h("span.arrow", { "aria-hidden": "true" });

export function table(header, rows) {
  const head = h(
    "tr",
    header.map((name) => h("th", { scope: "col" }, name)),
  );
  return h("div.scroll", h("table", h("thead", head), h("tbody", rows)));
}

/** Scroll `box` to show `element`. Unlike scrollIntoView, this leaves the notebook still. */
export function reveal(box, element) {
  const [outer, inner] = [box, element].map((e) => e.getBoundingClientRect());
  const margin = Math.min(36, outer.height / 5);
  const above = Math.min(0, inner.top - outer.top - margin);
  box.scrollTop += above || Math.max(0, inner.bottom - outer.bottom + margin);
}
