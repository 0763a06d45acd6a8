// Lays a saved page out for paper. A browser tells a script nothing of the paper's size, so wires cannot be drawn for it.
// The page gets a fixed width instead (see 9-print.css), is drawn at that width, and the browser shrinks it to fit.

export function layOutForPrint(page) {
  const cards = () => [...page.querySelectorAll(".card")];
  const boxes = () => [...page.querySelectorAll(".scroll, .stage")];

  function layOut(printing) {
    document.body.classList.toggle("mrlab-print", printing);
    for (const box of boxes()) box.style.removeProperty("--shrink");
    for (const each of cards()) each.style.removeProperty("--card-height");
    for (const part of page.querySelectorAll(".viewport, .wired")) part.dispatchEvent(new Event("layout"));
    if (!printing) return;
    // What would scroll sideways is made smaller.
    for (const box of boxes()) {
      if (box.scrollWidth > box.clientWidth + 1) box.style.setProperty("--shrink", String((0.98 * box.clientWidth) / box.scrollWidth));
    }
    for (const each of cards()) each.style.setProperty("--card-height", String(each.offsetHeight));
  }

  addEventListener("beforeprint", () => layOut(true));
  addEventListener("afterprint", () => layOut(false));
}
