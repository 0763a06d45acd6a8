// A pipeline or an iteration: its graph, and under it the views of the chosen job.
import { asking, slider } from "./controls.js";
import { h, number, problem, say, sentence, note, table } from "./dom.js";
import { card } from "./card.js";
import { drawRun } from "./run.js";

export function drawJobs(model, kernel) {
  let round = model.rounds[0];
  let job = 0;
  const said = sentence([]);
  const [graph, facts, below] = [h("div.graph"), h("div.beside"), h("div.below")];
  const request = asking(kernel.ask, below, showRun);

  function showRun(run, place) {
    const open = below.querySelector('[role="tab"][aria-selected="true"]')?.textContent;
    const ask = (inner) => kernel.ask(`${place}/${inner}`);
    below.replaceChildren(run.error ? problem(run.error) : drawRun(run, { ...kernel, ask }));
    [...below.querySelectorAll("button")].find((button) => button.matches("[role=tab]") && button.textContent === open)?.click();
  }

  function showRound() {
    say(said, round.sentence);
    graph.replaceChildren(...round.columns.map(column), model.loop ? h("div.loop", model.loop) : "");
    const state = round.state.map(([name, before, after, changed]) =>
      h(
        changed ? "tr.differs" : "tr",
        [name, before, after].map((text) => h("td", h("code", text))),
      ),
    );
    const counters = round.counters.map(([name, value]) => h("tr", h("td", name), h("td.figure", value)));
    facts.replaceChildren(state.length ? table(["", "before", "after"], state) : "", counters.length ? table(["your counters", ""], counters) : "");
  }

  function choose(nextRound, nextJob) {
    [round, job] = [nextRound, nextJob];
    showRound();
    request(`job:${round.number},${job}`);
  }

  function column(nodes) {
    const edge = (node) => node.id !== "output" && h("span.edge", h("span", node.out));
    return h(
      "div.nodes",
      nodes.map((node) => h("div.link", node.kind === "job" ? jobNode(node) : h("span.data", node.label), edge(node))),
    );
  }

  function jobNode(node) {
    const index = Number(node.id.split(" ")[1]) - 1;
    const onclick = () => {
      choose(round, index);
      graph.querySelectorAll("button")[index].focus();
    };
    const tasks = `${node.maps} map, ${node.reducers} reduce`;
    const shuffled = node.reducers ? `${number(node.shuffled)} pairs shuffled` : "no shuffle";
    const attributes = { type: "button", "aria-pressed": index === job, onclick };
    return h("button.job", attributes, h("b", node.label), h("span.label", tasks), h("span.label", shuffled));
  }

  const describe = (chosen) => String(chosen.number + 1);
  const rounds = model.rounds.length > 1 && slider("Round", model.rounds, round, describe, (chosen) => choose(chosen, job), true);
  showRound();
  showRun(model.run, `job:${round.number},0`);
  const panel = h("div.panel.jobs", h("div.head", said, rounds), h("div.scroll", graph), facts, note(model.note));
  return h("div", card(h("h3", model.loop ? "Iteration" : "Pipeline"), model.about, panel), below);
}
