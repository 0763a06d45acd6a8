import { icon, iconButton } from "./controls.js";
import { h, rich, say, sentence } from "./dom.js";
import { hasModifier } from "./keyboard.js";
import { drawCode, drawTicker } from "./panels.js";
import { drawStage } from "./stage.js";
import { drawScrubber } from "./scrubber.js";

const STEP_MILLISECONDS = 1100;
const KEYS = "Keys: ← → step, with Shift by phase. Space plays.";

export function drawStepper(model, { explain }) {
  const last = model.steps.length - 1;
  let position = 0;
  let timer = 0; // 0 while paused

  const said = sentence([]);
  const aside = h("p.note");
  const count = h("span.count", { style: `min-width:${2 * String(last).length + 8}ch` });
  const timeline = drawScrubber(model, jump);
  const stage = drawStage(model, (item) => (explain && "output" in item ? explain(item.output) : jump(item.at)));
  const [code, ticker] = [drawCode(model), drawTicker(model)];

  function go(target) {
    const next = Math.min(last, Math.max(0, target));
    const forward = next === position + 1;
    position = next;
    say(said, model.steps[position].sentence);
    aside.textContent = model.note || model.steps[position].aside || KEYS;
    aside.classList.toggle("screen-only", aside.textContent === KEYS);
    count.textContent = `step ${position} of ${last}`;
    for (const part of [timeline, stage, code, ticker]) part.show(position, forward);
  }

  function jump(target) {
    setPlaying(false);
    go(target);
  }

  function setPlaying(on) {
    clearInterval(timer);
    timer = on ? setInterval(tick, STEP_MILLISECONDS) : 0;
    play.replaceChildren(icon(on ? "pause" : "play"));
    play.title = on ? "Pause" : "Play";
    play.setAttribute("aria-label", play.title);
    if (on) go(position === last ? 0 : position + 1);
  }

  function tick() {
    if (position === last || !element.offsetParent) setPlaying(false);
    else go(position + 1);
  }

  const moves = {
    back: () => jump(position - 1),
    forward: () => jump(position + 1),
    phaseBack: () => jump(timeline.starts.findLast((start) => start < position) ?? 0),
    phaseForward: () => jump(timeline.starts.find((start) => start > position) ?? last),
    play: () => setPlaying(!timer),
  };
  const play = iconButton("play", "Play", moves.play);

  function onkeydown(event) {
    const action = {
      ArrowLeft: event.shiftKey ? moves.phaseBack : moves.back,
      ArrowRight: event.shiftKey ? moves.phaseForward : moves.forward,
      PageUp: moves.back, // what a presenter's clicker sends
      PageDown: moves.forward,
      Home: () => jump(0),
      End: () => jump(last),
      " ": event.target.matches("button") ? undefined : moves.play,
    }[event.key];
    if (!action || hasModifier(event)) return;
    event.preventDefault();
    action();
  }

  const legend = ["done", "now", "todo"].map((state) => h("span", h("span.chip", { "data-state": state }, h("span.k")), state === "todo" ? "to come" : state));
  const element = h(
    "div.stepper",
    { tabindex: -1, onkeydown },
    h(
      "div.head",
      h("div.sentences", said, reserve(model.steps)),
      h(
        "div.transport",
        { onclick: (event) => event.detail && timeline.element.focus({ preventScroll: true }) }, // so Space plays
        count,
        iconButton("phaseBack", "Previous phase", moves.phaseBack),
        iconButton("back", "Previous step", moves.back),
        play,
        iconButton("forward", "Next step", moves.forward),
        iconButton("phaseForward", "Next phase", moves.phaseForward),
      ),
    ),
    timeline.element,
    stage.element,
    h("div.under", aside, h("div.legend", legend)),
    h("div.panels", code.element, ticker.element),
  );
  go(0);
  return element;
}

/** Draw the longest sentences unseen. They keep room for any step's sentence, so the stage never moves. */
function reserve(steps) {
  const sentences = steps.map((step) => h("p.reserve", h("span", rich(step.sentence))));
  return sentences.sort((a, b) => b.textContent.length - a.textContent.length).slice(0, 5);
}
