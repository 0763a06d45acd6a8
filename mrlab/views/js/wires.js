// Curves from one element to another, drawn over their container and redrawn when it resizes.
import { svg } from "./dom.js";

/** Draw wires, each of which is {from, to, colour, state}, and return a function that draws them again. */
export function wires(container, currentWires) {
  const layer = svg("svg", { class: "wires", "aria-hidden": "true", preserveAspectRatio: "none" });
  container.classList.add("wired");
  container.append(layer);

  function draw() {
    const origin = container.getBoundingClientRect();
    layer.setAttribute("viewBox", `0 0 ${origin.width} ${origin.height}`); // so that the wires shrink with a printed page
    const last = (wire) => Number(wire.state === "now");
    const ordered = currentWires().sort((a, b) => last(a) - last(b));
    layer.replaceChildren(...ordered.flatMap((wire) => curve(wire, origin)));
  }

  new ResizeObserver(draw).observe(container);
  container.addEventListener("layout", draw);
  return draw;
}

function curve({ from, to, colour, state }, origin) {
  const [a, b] = [from, to].map((element) => element.getBoundingClientRect());
  const [x1, y1] = [a.right - origin.left + 1, a.top + a.height / 2 - origin.top];
  const [x2, y2] = [b.left - origin.left - 2, b.top + b.height / 2 - origin.top];
  if (x2 - x1 < 10) return []; // in a narrow panel the two are stacked, and order says it all
  const middle = (x1 + x2 - 6) / 2;
  return svg(
    "g",
    { class: `c${colour} ${state ?? "done"}` },
    svg("path", { d: `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2 - 6} ${y2}` }),
    svg("polygon", { points: `${x2},${y2} ${x2 - 7},${y2 - 3.5} ${x2 - 7},${y2 + 3.5}` }),
  );
}
