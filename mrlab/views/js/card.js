// The frame around every view: a heading, a caption and the full screen button.
import { iconButton } from "./controls.js";
import { h } from "./dom.js";
import { fitInFullScreen } from "./fullscreen.js";

export function card(heading, about, body) {
  async function toggle() {
    await (document.fullscreenElement ? document.exitFullscreen() : element.requestFullscreen());
    const scrubber = element.querySelector(".timeline");
    if (scrubber instanceof HTMLElement) scrubber.focus({ preventScroll: true }); // so that keys and a presenter's clicker reach it
  }

  const caption = about && h(about.includes("stand-in]") ? "span.caption.stand-in" : "span.caption", { title: about }, about);
  const enlarge = document.fullscreenEnabled && iconButton("fullScreen", "Full screen", toggle);
  const element = h("div.card", h("header", heading, caption, enlarge), body);
  fitInFullScreen(element);
  return element;
}
