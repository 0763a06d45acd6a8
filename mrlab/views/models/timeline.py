"""A job on the simulated cluster: each node's attempts over time, and the story of its faults."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

from mrlab import trace as t
from mrlab.errors.messages import many
from mrlab.trace import Trace
from mrlab.views.palette import Palette
from mrlab.views.sketch import Sketch, Table
from mrlab.views.spans import Model, Rich, bold, first_lines, visible

_MOST_LINES, _SKETCHED_LANES, _COLUMNS = 8, 24, 64
_SIGNS = {t.FAILED: "x", t.KILLED: "-", t.LOST: "~"}


def seconds(time: float) -> str:
    return f"{time:,.1f} s".replace(".0 s", " s")


def critical_path(trace: Trace) -> list[int]:
    """List the indexes of the chain of attempts that decided how long the job took."""
    attempts, path = trace.of(t.TaskAttempt), []
    place = trace.of(t.ClusterRun)[0].last
    while place is not None and place not in path:
        path.append(place)
        place = attempts[place].after
    return path[::-1]


def rows_of(attempts: list[t.TaskAttempt]) -> list[int]:
    """Give each attempt the first free row of its node. A row stands for a slot."""
    ends: defaultdict[int, list[float]] = defaultdict(list)
    rows = []
    for attempt in attempts:
        own = ends[attempt.node]
        rows.append(next((row for row, end in enumerate(own) if end <= attempt.start), len(own)))
        own[rows[-1] : rows[-1] + 1] = [attempt.end]
    return rows


def waves(trace: Trace) -> int:
    """Count the most map attempts that one slot ran, one after another."""
    maps = [attempt for attempt in trace.of(t.TaskAttempt) if attempt.locality]
    slots = Counter(zip((attempt.node for attempt in maps), rows_of(maps), strict=True))
    return max(slots.values(), default=0)


def _description(attempt: t.TaskAttempt) -> str:
    text = str(attempt.task).capitalize()
    if attempt.number > 1:
        text += f", {'backup attempt' if attempt.backup else 'attempt'} {attempt.number}"
    text += f" began on node {attempt.node}"
    if attempt.locality:
        text += f" ({attempt.locality})"
    ended = {t.FAILED: "failed", t.KILLED: "was killed"}.get(attempt.state, "ended")
    text += f" at {seconds(attempt.start)}, and {ended} at {seconds(attempt.end)}"
    if attempt.reason:
        text += f"{', but' if attempt.state == t.LOST else ':'} {_reason(attempt)}"
    return f"{text}."


def _reason(attempt: t.TaskAttempt) -> str:
    return visible(attempt.reason.rstrip("."))


def _story(trace: Trace) -> Iterator[tuple[float, str]]:
    attempts = trace.of(t.TaskAttempt)
    for incident in trace.of(t.Incident):
        yield incident.time, _incident(incident, attempts)
    for attempt in attempts:
        task, node = attempt.task, attempt.node
        if attempt.state == t.FAILED:
            yield attempt.end, f"{task} fails on node {node}: {_reason(attempt)}"
        if attempt.backup:
            outcome = "wins" if attempt.state in (t.SUCCEEDED, t.LOST) else "does not win"
            yield attempt.start, f"{task} gets a backup on node {node}, which {outcome}"


def _incident(incident: t.Incident, attempts: list[t.TaskAttempt]) -> str:
    node = f"node {incident.node}"
    if incident.what == t.NOTICED:
        lost = sum(a.node == incident.node and a.state == t.LOST for a in attempts)
        again = f", with the output of {many(lost, 'finished map task')}" if lost else ""
        return f"the master gives up {node}{again}"
    return {
        t.DIED: f"{node} dies",
        t.SLOWED: f"{node} becomes {incident.amount:g} times slower",
        t.REPLICATED: f"{many(int(incident.amount), 'block')} of {node} copied to other nodes",
    }[incident.what]


def _round_times(end: float) -> list[float]:
    power = 10 ** math.floor(math.log10(end / 6))
    step = next(power * factor for factor in (1, 2, 5, 10) if end / (power * factor) <= 8)
    return [round(n * step, 9) for n in range(int(end / step) + 1)]


def model(trace: Trace, palette: Palette) -> Model:
    run, attempts = trace.of(t.ClusterRun)[0], trace.of(t.TaskAttempt)
    rows, critical, end = rows_of(attempts), set(critical_path(trace)), run.seconds or 1.0
    nodes: list[Model] = [{"rack": rack, "rows": 1, "bars": []} for rack in run.racks]
    for number in run.down:
        nodes[number][t.DIED] = 0
    for place, (attempt, row) in enumerate(zip(attempts, rows, strict=True)):
        node = nodes[attempt.node]
        node["rows"] = max(node["rows"], row + 1)
        node["bars"].append(_bar(attempt, row, place in critical))
    for incident in reversed(trace.of(t.Incident)):
        nodes[incident.node][incident.what] = incident.time
    story = list(_story(trace))  # what happened to nodes comes first, and so is never left out
    story[:_MOST_LINES] = sorted(story[:_MOST_LINES], key=lambda line: line[0])
    warnings = [f'"{fault}" did not happen in this job.' for fault in run.too_late]
    if run.failure:
        warnings.insert(0, visible(run.failure, 400))
    return {
        "sentence": _sentence(trace, run),
        "nodes": nodes,
        "end": end,
        "ticks": _round_times(end),
        "barrier": run.barrier if trace.job.reducers else None,
        "story": first_lines([f"{seconds(time)}: {text}." for time, text in story], _MOST_LINES),
        "warnings": warnings,
        "faults": run.faults,
        "backups": run.backups,
        "moment": max(1, round(0.6 * (run.barrier or end))),  # the default time of a fault
    }


def _bar(attempt: t.TaskAttempt, row: int, critical: bool) -> Model:
    assert attempt.task is not None
    return {
        "kind": attempt.task.kind,
        "name": f"{attempt.task.kind[0]}{attempt.task.number}" + "′" * min(3, attempt.number - 1),
        "row": row,
        "start": round(attempt.start, 3),
        "end": round(attempt.end, 3),
        "state": attempt.state,
        "critical": critical,
        "moving": [
            ["wait" if doing == "wait" else "network", round(start, 3), round(end, 3)]
            for doing, start, end in attempt.stretches
            if doing in ("fetch", "wait") or (doing == "read" and attempt.locality != t.NODE_LOCAL)
        ],
        "about": _description(attempt),
    }


def _sentence(trace: Trace, run: t.ClusterRun) -> Rich:
    if run.failure:
        return ["The job ", bold(f"failed after {seconds(run.seconds)}"), " of simulated time."]
    attempts, tasks = trace.of(t.TaskAttempt), trace.job.maps + trace.job.reducers
    extra = f" in {many(len(attempts), 'attempt')}" if len(attempts) > tasks else ""
    maps = [attempt for attempt in attempts if attempt.locality]
    local = sum(attempt.locality == t.NODE_LOCAL for attempt in maps)
    return [
        bold(f"{run.seconds:,.1f} simulated seconds"),
        f" for {many(tasks, 'task')}{extra}. The maps ran in {many(waves(trace), 'wave')}, "
        f"{local:,} of {len(maps):,} on their data's node.",
    ]


def changes(argument: str) -> Model:
    """Turn a request such as "on;slow node 1 by 5" into options for running the job again."""
    backups, _, faults = argument.partition(";")
    return {"backups": backups == "on", "faults": faults, "trace": False}


def offline_requests(model: Model) -> Iterator[str]:
    """List a request for each single change to the faults, with and without backups."""
    faults = model["faults"]
    scripts = [faults, *(faults[:at] + faults[at + 1 :] for at in range(len(faults)))]
    if len(model["nodes"]) <= 8:
        for node in range(len(model["nodes"])):
            scripts.append([*faults, f"kill node {node} at {model['moment']} s"])
            scripts.append([*faults, f"slow node {node} by 5"])
    return (f"timeline:{on};{';'.join(script)}" for script in scripts for on in ("on", "off"))


def sketch(trace: Trace, model: Model) -> Sketch:
    lanes: list[Rich] = [
        ["" if row else f"node {number}", _track(node, row, model["end"])]
        for number, node in enumerate(model["nodes"])
        for row in range(node["rows"])
    ]
    hidden = len(lanes) - _SKETCHED_LANES
    notes = [f"And {many(hidden, 'more slot')}."] if hidden > 0 else []
    notes += [
        "m: map. r: reduce. Capitals: the critical path. x: failed. -: killed. ~: output lost. "
        "#: dead."
    ]
    table = Table(["", f"0 to {seconds(model['end'])}"], lanes[:_SKETCHED_LANES])
    return Sketch("", model["sentence"], [table], [*notes, *model["story"], *model["warnings"]])


def _track(node: Model, row: int, end: float) -> str:
    """Draw one slot as a line of text."""
    bars = [bar for bar in node["bars"] if bar["row"] == row]
    if t.DIED in node:
        dead = {"name": "", "kind": "dead", "state": "", "critical": False}
        bars.append(dead | {"start": node[t.DIED], "end": end})
    text = [" "] * _COLUMNS
    for bar in bars:
        first, last = (round(_COLUMNS * bar[edge] / end) for edge in ("start", "end"))
        text[first:last] = _bar_text(bar, last - first)
    return "".join(text)


def _bar_text(bar: Model, width: int) -> str:
    if bar["kind"] == "dead":
        return "#" * width
    label = f"[{bar['name']}" if width > len(bar["name"]) else "["
    text = label.ljust(width, _SIGNS.get(bar["state"], bar["kind"][0]))[:width]
    return text.upper() if bar["critical"] else text
