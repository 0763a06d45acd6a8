// The buttons that turn the pages of a long list.
import { h } from "./dom.js";

/** Draw a pager, which has a `text`, and the requests for the `previous` and `next` pages if there are any. */
export function drawPager(pager, what, send) {
  if (!pager) return null;
  const button = (name, request) =>
    h("button.plain", { type: "button", "aria-label": `${name} page of ${what}`, disabled: request ? null : "", onclick: () => send(request) }, name);
  return h("div.pages", button("Previous", pager.previous), button("Next", pager.next), h("span.label", pager.text));
}

/** Replace the content of `place`. If a button of its pager had the focus, the new pager gets it. */
export function redraw(place, ...content) {
  const focused = place.contains(document.activeElement) && document.activeElement?.getAttribute("aria-label");
  place.replaceChildren(...content.filter(Boolean));
  const buttons = [...place.querySelectorAll(".pages button:enabled")];
  if (focused) (buttons.find((button) => button.getAttribute("aria-label") === focused) ?? buttons[0])?.focus({ preventScroll: true });
}
