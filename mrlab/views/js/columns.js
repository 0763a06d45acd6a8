// How wide the stage's columns are. Five columns of pairs must share a panel of any width, so as
// room runs out, records move above their pairs, then pairs fold in two, then the sides stack.

// All in em.
const CHARACTER = 0.55;
const PADDING = 0.85; // around a key, and around a value
const WIDEST = 11;
const FRAME = { maps: 8.4, network: 4.4, reduces: 4.9 }; // labels, arrows and margins

const width = (text) => CHARACTER * [...text].reduce((sum, c) => sum + (c > "\u2e7f" ? 1.7 : 1), 0);

function needs(chips, valuesWrap = false) {
  const halves = chips.map(({ k, v }) => [width(k) + PADDING, width(v) + PADDING]);
  const widest = (measure, most) => Math.min(most, Math.max(3.6, ...halves.map(measure)));
  return {
    folded: widest(([k, v]) => Math.max(k, valuesWrap ? Math.min(v, 7) : v) + 0.2, WIDEST),
    whole: widest(([k, v]) => k + v + 0.2, (valuesWrap ? 1 : 1.5) * WIDEST),
  };
}

/** Return a function that lays `flow` out for a given width in em. */
export function columnLayout(model, flow) {
  const items = (lanes, pick) =>
    lanes
      .flatMap(pick)
      .filter((n) => n !== undefined)
      .map((n) => model.items[n]);
  const chips = (lanes, pick) => items(lanes, pick).map((item) => item.chip);
  const [pairs, sources] = [(lane) => lane.rows.flatMap((row) => row.pairs), (lane) => lane.rows.map((row) => row.record)];
  const columns = [
    { name: "sent", times: 2, ...needs(chips(model.maps, (lane) => lane.bins.flatMap((bin) => bin.items))) },
    { name: "result", times: 1, ...needs(chips(model.reduces, pairs)) },
    { name: "emitted", times: 1, ...needs(chips(model.maps, pairs)) },
    { name: "group", times: 1, ...needs(chips(model.reduces, sources), true) },
  ];
  if (model.maps.some((lane) => lane.rows.some((row) => row.pairs.length > 2))) {
    columns[2].whole = Math.min(2 * columns[2].whole + 0.5, WIDEST); // room for two side by side
  }
  const record = Math.max(5.2, ...items(model.maps, sources).map((item) => width(item.text) * 1.04));

  return (room) => {
    const least = columns.reduce((sum, c) => sum + c.times * c.folded, FRAME.maps + FRAME.network + FRAME.reduces);
    const stacked = least > room + 3 || room < 48;
    const size = {};
    let spare = room - least;
    if (stacked) spare = room - FRAME.reduces - columns.reduce((sum, c) => sum + c.folded, -columns[2].folded);
    for (const { name, times, folded, whole } of columns) {
      const cost = stacked ? Number(name !== "emitted") : times;
      const wanted = name === "group" && !stacked && record < spare ? Math.min(whole, folded + spare - record) : whole;
      const extra = Math.max(0, Math.min(wanted - folded, spare / cost || 0));
      size[name] = folded + extra;
      spare -= extra * cost;
      flow.style.setProperty(`--${name}`, `${size[name]}em`);
    }
    if (stacked || !model.reduces.length) spare = room - FRAME.maps - size.sent - size.emitted;
    flow.style.setProperty("--record", `${record}em`);
    flow.style.setProperty("--reduces", `${FRAME.reduces + size.sent + size.group + size.result}em`);
    flow.classList.toggle("records-above", record > spare + 0.01);
    flow.classList.toggle("stacked", stacked);
  };
}
