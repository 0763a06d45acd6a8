// Opens every tab, task, job and step of a view, and lists the text that cannot be read whole.
const SHORT_WORD = 12; // a word of a key that has up to this many characters must stay on one line
const KEY = ".chip > :is(.k, .part)";
const AXES = [
  ["overflowX", "left", "right"],
  ["overflowY", "top", "bottom"],
];

const nextFrame = () => new Promise((done) => requestAnimationFrame(done));
const settled = () => nextFrame().then(nextFrame).then(nextFrame); // a view fits itself in the frame after it is drawn
const shown = (root, selector) => [...root.querySelectorAll(selector)].filter((element) => element.checkVisibility());

/** Return a box for each line of a text. A box leaves out the blank above and below the letters. */
function linesOf(text, start, end) {
  const range = new Range();
  range.setStart(text, start);
  range.setEnd(text, end);
  const boxes = [...range.getClientRects()].filter((box) => box.width > 0.5);
  return boxes.map(({ left, right, top, bottom, height }) => ({ left, right, top: top + height / 5, bottom: bottom - height / 5 }));
}

function wordsOf(text) {
  return [...text.data.matchAll(/\S+/g)].map((word) => ({ word: word[0], lines: linesOf(text, word.index, word.index + word[0].length) }));
}

const isBroken = ({ word, lines }) => lines.length > 1 && word.length <= SHORT_WORD && /^[\w.]+$/.test(word);

/** List the boxes that the text of an element must stay in, from the inside out. `known` caches them. */
function framesOf(element, known) {
  if (element === document.body) return [];
  if (!known.has(element)) {
    const { overflowX, overflowY } = getComputedStyle(element);
    const outer = element.matches(":fullscreen") ? [] : framesOf(element.parentElement, known);
    const bounds = overflowX !== "visible" || element.matches(".chip, .lane, .run, .card");
    known.set(element, bounds ? [{ name: element.className, overflowX, overflowY, box: element.getBoundingClientRect() }, ...outer] : outer);
  }
  return known.get(element);
}

/** Say what hides a line, if anything. The line shrinks to the part that is scrolled into sight. */
function hiddenBy(line, frames, isKey) {
  for (const [overflow, start, end] of AXES) {
    let scrolls = false;
    for (const { name, box, [overflow]: rule } of frames) {
      const outside = line[start] < box[start] - 1 || line[end] > box[end] + 1;
      if (rule === "auto") {
        if (outside && start === "left" && isKey) return "needs sideways scrolling";
        scrolls = true;
      }
      if (outside && !scrolls) return `is cut by .${name}`;
      if (scrolls) Object.assign(line, { [start]: Math.max(line[start], box[start]), [end]: Math.min(line[end], box[end]) });
    }
  }
}

const overlap = (a, b) => AXES.every(([, start, end]) => Math.min(a[end], b[end]) - Math.max(a[start], b[start]) > 1);

function unreadable(root) {
  const faults = [];
  const placed = [];
  const frames = new Map();
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const text = texts.currentNode;
    const element = text.parentElement;
    if (!text.data.trim() || !element.checkVisibility({ visibilityProperty: true })) continue;
    const report = (fault) => faults.push(`"${text.data}" in .${element.className || element.parentElement.className} ${fault}`);
    const isKey = element.matches(KEY);
    let lines = linesOf(text, text.data.search(/\S/), text.data.trimEnd().length);
    if (lines.length > 1) {
      const words = wordsOf(text); // the space at the end of a line may hang over the edge
      lines = words.flatMap((word) => word.lines);
      if (isKey && words.some(isBroken)) report("is broken");
    }
    for (const line of lines) {
      const fault = hiddenBy(line, framesOf(element, frames), isKey);
      if (fault) report(fault);
      // A lane's heading stays in place while its lane scrolls under it.
      else if (!element.closest(".stepper .lane-head")) placed.push({ line, text, report });
    }
  }
  placed.sort((a, b) => a.line.top - b.line.top);
  placed.forEach(({ line, text, report }, index) => {
    for (let next = index + 1; placed[next]?.line.top < line.bottom; next++) {
      if (placed[next].text !== text && overlap(line, placed[next].line)) report(`overlaps "${placed[next].text.data}"`);
    }
  });
  return faults;
}

/** A step changes the words around the stage, but moves nothing on it. So the stage is left out until the end, which is quicker. */
function walkSteps(stepper) {
  const faults = [];
  const slider = stepper.querySelector("[role=slider]");
  const stage = stepper.querySelector(".flow");
  stage.hidden = true;
  while (slider.ariaValueNow !== slider.ariaValueMax) {
    stepper.querySelector('[aria-label="Next step"]').click();
    faults.push(...shown(stepper, ".head, .under, .line.now").flatMap(unreadable));
  }
  stage.hidden = false;
  return [...faults, ...unreadable(stepper)];
}

async function walkPanel(card) {
  if (card.matches(":fullscreen") || shown(card, ".stepper").length) await settled();
  const faults = [...unreadable(card), ...shown(card, ".stepper").flatMap(walkSteps)];
  for (const choice of shown(card, ".sorting [role=radio], .boundary, button.route")) {
    choice.click();
    faults.push(...unreadable(card));
  }
  for (const menu of shown(card, ".sorting select")) {
    for (const option of menu.options) {
      option.selected = true;
      menu.dispatchEvent(new Event("change"));
      faults.push(...unreadable(card));
    }
  }
  return faults;
}

async function walkCard(card) {
  const tabs = shown(card, "[role=tab]");
  const faults = tabs.length ? [] : await walkPanel(card);
  for (const tab of tabs) {
    tab.click();
    faults.push(...(await walkPanel(card)).map((fault) => `${tab.textContent}: ${fault}`));
  }
  return [...new Set(faults)];
}

async function walkView(root) {
  const faults = await walkCard(root.querySelector(".card"));
  for (let job = 0; job < shown(root, "button.job").length; job++) {
    shown(root, "button.job")[job].click();
    await nextFrame();
    faults.push(...(await walkCard(root.querySelector(".below .card"))).map((fault) => `job ${job + 1}: ${fault}`));
  }
  return faults;
}

Object.assign(window, { settled, unreadable, walkCard, walkView });
