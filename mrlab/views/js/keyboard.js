// Shares the keyboard between a view and the notebook around it.

const SUPPRESS = "data-lm-suppress-shortcuts";
const CLICKER = { PageUp: "back", PageDown: "forward" };

export const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;

/** Say whether a key is left to the notebook. Letters are not, because a clicker's button for a blank screen sends B, which would add a cell. */
function isForNotebook(event) {
  if (hasModifier(event) || /^(Escape|F\d+)$/.test(event.key)) return true;
  if (event.key === "Enter") return event.shiftKey;
  return /^Arrow(Up|Down)$/.test(event.key) && !event.target.matches("input, select");
}

/** Jupyter Notebook looks for a shortcut before the view gets the key, unless the key's target has this attribute. */
function suppressShortcuts(event) {
  if (event.target.closest?.(".mrlab") && !isForNotebook(event)) event.target.setAttribute(SUPPRESS, "true");
}

/** Step the stepper that is in sight, wherever in the view the focus is. */
function followClicker(event) {
  const name = CLICKER[event.key];
  if (!name || event.defaultPrevented || event.target.matches("[type=range]")) return;
  const button = [...event.currentTarget.querySelectorAll(`.stepper button.${name}`)].find((each) => each.offsetParent);
  if (!button) return;
  event.preventDefault();
  button.click();
}

export function shareKeyboard(root) {
  globalThis.mrlabKeys ??= suppressShortcuts; // each widget has its own copy of this code, and one listener is enough
  addEventListener("keydown", globalThis.mrlabKeys, true);
  root.addEventListener("keydown", (event) => {
    event.target.removeAttribute(SUPPRESS);
    if (isForNotebook(event)) return;
    event.stopPropagation();
    followClicker(event);
  });
}
