// Full screen: a card gets the largest type at which all of it is in sight.

// How much room the screen has, in em. At 1280 by 720, these give type of 36, 18 and 20 pixels.
const LEAST_ROOM = { width: 36, height: 18 };
const MOST_ROOM = { width: 71, height: 40 };
const ROOM_TO_SCROLL = { width: 64, height: 36 }; // for a card that is too large to be seen whole
const SHRINK = 0.96;

/** Keep the type of `card` fitted to the screen whenever the card is in full screen. */
export function fitInFullScreen(card) {
  const sizeFor = (room) => Math.max(14, Math.min(card.offsetWidth / room.width, card.offsetHeight / room.height));
  let size = 0;
  let fittedTo = "";

  function setSize(pixels) {
    size = pixels;
    card.style.setProperty("--em", `${size}px`);
    card.querySelectorAll(".viewport").forEach((stage) => stage.dispatchEvent(new Event("layout")));
  }

  function fit() {
    if (!card.matches(":fullscreen")) return;
    const tab = card.querySelector('[role="tab"][aria-selected="true"]');
    const situation = `${card.offsetWidth} ${card.offsetHeight} ${tab?.textContent}`;
    // Within one tab the type never grows again, or a slider would keep moving under the pointer.
    if (situation === fittedTo && !overflows(card)) return;
    const [smallest, largest] = [sizeFor(MOST_ROOM), situation === fittedTo ? size : sizeFor(LEAST_ROOM)];
    fittedTo = situation;
    setSize(smallest);
    const wrapped = wrappedKeys(card);
    setSize(largest);
    while (size > smallest && (overflows(card) || wrappedKeys(card) > wrapped)) setSize(Math.max(smallest, size * SHRINK));
    if (overflows(card)) setSize(sizeFor(ROOM_TO_SCROLL));
    if (overflowsSideways(card)) setSize(smallest);
  }

  // A view's parts keep their size while they fit, so a change of size means a new tab, a new answer or a new screen.
  const observer = new ResizeObserver(() => requestAnimationFrame(fit));
  card.addEventListener("fullscreenchange", () => {
    observer.disconnect();
    card.style.removeProperty("--em");
    fittedTo = "";
    if (!card.matches(":fullscreen")) return;
    fit();
    for (const part of [card, ...card.children]) observer.observe(part);
  });
}

const scrollBoxes = (card) => [card, ...card.querySelectorAll(".side, .stage, .scroll, .results")];
const overflowsSideways = (card) => scrollBoxes(card).some((box) => box.scrollWidth > box.clientWidth + 1);
const overflows = (card) => overflowsSideways(card) || scrollBoxes(card).some((box) => box.scrollHeight > box.clientHeight + 1);

/** Count the keys that take more than one line. */
function wrappedKeys(card) {
  const keys = [...card.querySelectorAll(".chip > :is(.k, .part)")];
  return keys.filter((key) => {
    const text = new Range();
    text.selectNodeContents(key);
    return text.getClientRects().length > 1;
  }).length;
}
