import { slider } from "./controls.js";
import { h, say, sentence } from "./dom.js";
import { card } from "./card.js";

export function drawFrames({ title, frames }) {
  const said = sentence([]);
  const image = h("img");

  function show(frame) {
    say(said, [frame.caption]);
    Object.assign(image, { src: `data:image/png;base64,${frame.image}`, alt: frame.caption });
  }

  show(frames[0]);
  const rounds = slider("Round", frames, frames[0], (frame) => String(frames.indexOf(frame)), show, true);
  return card(h("h3", title), "", h("div.panel.frames", h("div.head", said, rounds), image));
}
