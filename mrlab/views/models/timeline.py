"""A job on the simulated cluster: each node's attempts over time, and the story of its faults."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

from mrlab import trace as t
from mrlab.errors.messages import many
from mrlab.trace import Trace
from mrlab.views.palette import Palette
from mrlab.views.sketch import Sketch, Table
from mrlab.views.spans import Model, Rich, bold, visible

_MOST_LINES, _SKETCHED_LANES, _COLUMNS = 8, 24, 64
_SIGNS = {t.FAILED: "x", t.KILLED: "-", t.LOST: "~"}
_ENDINGS = {t.SUCCEEDED: "ended", t.FAILED: "failed", t.KILLED: "was killed", t.LOST: "ended"}


def is_simulated(trace: Trace) -> bool:
    return bool(trace.of(t.ClusterRun))


def seconds(time: float) -> str:
    return f"{time:,.1f} s".replace(".0 s", " s")


def critical_path(trace: Trace) -> list[int]:
    """The places of the attempts that each had to wait for the one before, up to the job's end."""
    attempts, path = trace.of(t.TaskAttempt), []
    place = trace.of(t.ClusterRun)[0].last
    while place is not None and place not in path:
        path.append(place)
        place = attempts[place].after
    return path[::-1]


def rows_of(attempts: list[t.TaskAttempt]) -> list[int]:
    """For each attempt, the first row of its node that is free. A row is as good as a slot."""
    ends: defaultdict[int, list[float]] = defaultdict(list)
    rows = []
    for attempt in attempts:
        own = ends[attempt.node]
        rows.append(next((row for row, end in enumerate(own) if end <= attempt.start), len(own)))
        own[rows[-1] : rows[-1] + 1] = [attempt.end]
    return rows


def waves(trace: Trace) -> int:
    """The most map attempts that one slot ran, one after another."""
    maps = [attempt for attempt in trace.of(t.TaskAttempt) if attempt.locality]
    slots = Counter(zip((attempt.node for attempt in maps), rows_of(maps), strict=True))
    return max(slots.values(), default=0)


def told(attempt: t.TaskAttempt) -> str:
    number = f", {'backup ' * attempt.backup}attempt {attempt.number}" * (attempt.number > 1)
    where = f"node {attempt.node}" + f" ({attempt.locality})" * bool(attempt.locality)
    reason = f"{', but' if attempt.state == t.LOST else ':'} {visible(attempt.reason.rstrip('.'))}"
    return (
        f"{str(attempt.task).capitalize()}{number} began on {where} at {seconds(attempt.start)}, "
        "and "
        f"{_ENDINGS[attempt.state]} at {seconds(attempt.end)}{reason * bool(attempt.reason)}."
    )


def _story(trace: Trace) -> Iterator[tuple[float, str]]:
    attempts = trace.of(t.TaskAttempt)
    for incident in trace.of(t.Incident):
        yield incident.time, _incident(incident, attempts)
    for attempt in attempts:
        if attempt.state == t.FAILED:
            yield (
                attempt.end,
                f"{attempt.task} fails on node {attempt.node}: "
                f"{visible(attempt.reason.rstrip('.'))}",
            )
        if attempt.backup:
            outcome = "wins" if attempt.state in (t.SUCCEEDED, t.LOST) else "does not win"
            yield (
                attempt.start,
                f"{attempt.task} gets a backup on node {attempt.node}, which {outcome}",
            )


def _incident(incident: t.Incident, attempts: list[t.TaskAttempt]) -> str:
    node = f"node {incident.node}"
    if incident.what == t.NOTICED:
        lost = sum(
            attempt.node == incident.node and attempt.state == t.LOST for attempt in attempts
        )
        again = f", with the output of {many(lost, 'finished map task')}" * bool(lost)
        return f"the master gives up {node}{again}"
    return {
        t.DIED: f"{node} dies",
        t.SLOWED: f"{node} becomes {incident.amount:g} times slower",
        t.REPLICATED: f"{many(int(incident.amount), 'block')} of {node} copied to other nodes",
    }[incident.what]


def _ticks(end: float) -> list[float]:
    """About six round numbers."""
    power = 10 ** math.floor(math.log10(end / 6))
    step = next(power * factor for factor in (1, 2, 5, 10) if end / (power * factor) <= 8)
    return [round(n * step, 9) for n in range(int(end / step) + 1)]


def model(trace: Trace, palette: Palette) -> Model:
    run, attempts = trace.of(t.ClusterRun)[0], trace.of(t.TaskAttempt)
    rows, critical, end = rows_of(attempts), set(critical_path(trace)), run.seconds or 1.0
    nodes: list[Model] = [
        {"rack": rack, "rows": 1, "bars": []} | ({t.DIED: 0} if number in run.down else {})
        for number, rack in enumerate(run.racks)
    ]
    for place, (attempt, row) in enumerate(zip(attempts, rows, strict=True)):
        node = nodes[attempt.node]
        node["rows"] = max(node["rows"], row + 1)
        node["bars"].append(_bar(attempt, row, place in critical))
    for incident in reversed(trace.of(t.Incident)):
        nodes[incident.node][incident.what] = incident.time
    story = list(_story(trace))  # what happened to nodes comes first, and so is never left out
    lines = [
        f"{seconds(time)}: {text}."
        for time, text in sorted(story[:_MOST_LINES], key=lambda s: s[0])
    ]
    more = [f"And {len(story) - _MOST_LINES:,} more."] * (len(story) > _MOST_LINES)
    return {
        "sentence": _sentence(trace, run),
        "nodes": nodes,
        "end": end,
        "ticks": _ticks(end),
        "barrier": run.barrier if trace.job.reducers else None,
        "story": lines + more,
        "warnings": [visible(run.failure, 400)] * bool(run.failure)
        + [f'"{fault}" did not happen in this job.' for fault in run.too_late],
        "faults": run.faults,
        "backups": run.backups,
        "moment": max(1, round(0.6 * (run.barrier or end))),  # a telling time for a fault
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
        "told": told(attempt),
    }


def _sentence(trace: Trace, run: t.ClusterRun) -> Rich:
    if run.failure:
        return ["The job ", bold(f"failed after {seconds(run.seconds)}"), " of simulated time."]
    attempts, tasks = trace.of(t.TaskAttempt), trace.job.maps + trace.job.reducers
    extra = f" in {many(len(attempts), 'attempt')}" * (len(attempts) > tasks)
    maps = [attempt for attempt in attempts if attempt.locality]
    local = sum(attempt.locality == t.NODE_LOCAL for attempt in maps)
    return [
        bold(f"{run.seconds:,.1f} simulated seconds"),
        f" for {many(tasks, 'task')}{extra}. The maps ran in {many(waves(trace), 'wave')}, "
        f"{local:,} of {len(maps):,} beside their data.",
    ]


def request(backups: bool, faults: list[str]) -> str:
    """As the controls write it."""
    return f"timeline:{'on' if backups else 'off'};{';'.join(faults)}"


def changes(argument: str) -> Model:
    backups, _, faults = argument.partition(";")
    return {"backups": backups == "on", "faults": faults, "trace": False}


def offline_requests(model: Model) -> Iterator[str]:
    """Each single change, with and without backups."""
    faults = model["faults"]
    scripts = [faults, *(faults[:at] + faults[at + 1 :] for at in range(len(faults)))]
    for node in range(len(model["nodes"])) if len(model["nodes"]) <= 8 else ():
        scripts += [
            [*faults, f"kill node {node} at {model['moment']} s"],
            [*faults, f"slow node {node} by 5"],
        ]
    return (request(backups, script) for script in scripts for backups in (True, False))


def sketch(trace: Trace, model: Model) -> Sketch:
    lanes: list[list[Rich]] = [
        [[f"node {number}" * (not row)], [_track(node, row, model["end"])]]
        for number, node in enumerate(model["nodes"])
        for row in range(node["rows"])
    ]
    hidden = len(lanes) - _SKETCHED_LANES
    notes = [f"And {many(hidden, 'more slot')}."] * (hidden > 0)
    notes += [
        "m: map. r: reduce. Capitals: the critical path. x: failed. -: killed. ~: output lost. "
        "#: dead."
    ]
    table = Table(["", f"0 to {seconds(model['end'])}"], lanes[:_SKETCHED_LANES])
    return Sketch("", model["sentence"], [table], [*notes, *model["story"], *model["warnings"]])


def _track(node: Model, row: int, end: float) -> Model:
    """One slot as bars for a picture, and as a line of text."""
    bars = [bar for bar in node["bars"] if bar["row"] == row]
    if t.DIED in node:
        bars.append(
            {
                "start": node[t.DIED],
                "end": end,
                "name": "",
                "kind": "dead",
                "state": "",
                "critical": False,
            }
        )
    text = [" "] * _COLUMNS
    for bar in bars:
        first, last = (round(_COLUMNS * bar[edge] / end) for edge in ("start", "end"))
        sign = _SIGNS.get(bar["state"], "#" if bar["kind"] == "dead" else bar["kind"][0])
        name = bar["name"].upper() if bar["critical"] else bar["name"]
        label = f"[{name}" if last - first > len(name) and name else "[" * bool(name)
        text[first:last] = label.ljust(last - first, sign.upper() if bar["critical"] else sign)[
            : last - first
        ]
    shapes = [
        [
            round(100 * bar["start"] / end, 1),
            round(100 * (bar["end"] - bar["start"]) / end, 1),
            bar["name"],
            bar["kind"],
            bar["state"],
            bar["critical"],
        ]
        for bar in bars
    ]
    return {"track": shapes, "text": "".join(text)}
