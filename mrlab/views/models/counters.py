"""Hadoop's counter table, with what each row means and how its figure comes about."""

from mrlab import counters as c
from mrlab.engine.accounting.segment_bytes import TRAILER_SIZE
from mrlab.errors.messages import many
from mrlab.trace import Clipped, Emit, MapOutput, Merge, Shuffle, Spill, TaskEnd, Trace
from mrlab.views.palette import Palette
from mrlab.views.sketch import Sketch, Table
from mrlab.views.spans import Model, bold, visible
from mrlab.writables import serialize

MEANINGS = {
    c.MAP_SKIPPED_RECORDS: "Records on which the mapper failed, not counted as input.",
    c.REDUCE_SKIPPED_GROUPS: "Keys on which the reducer failed, not counted as input.",
    c.REDUCE_SKIPPED_RECORDS: "The pairs of those keys.",
    c.MAP_INPUT_RECORDS: "Calls of the mapper: one per record.",
    c.MAP_OUTPUT_RECORDS: "Pairs that mappers emitted.",
    c.MAP_OUTPUT_BYTES: "Bytes of those pairs, before any combining.",
    c.MATERIALIZED_BYTES: "What map tasks left on disk for the reducers.",
    c.COMBINE_INPUT_RECORDS: "Pairs that went into a combiner, in every pass.",
    c.COMBINE_OUTPUT_RECORDS: "Pairs that came out of it.",
    c.REDUCE_INPUT_GROUPS: "Calls of the reducer: one per group of keys.",
    c.SHUFFLE_BYTES: "Bytes that crossed the network.",
    c.REDUCE_INPUT_RECORDS: "Pairs that crossed the network.",
    c.REDUCE_OUTPUT_RECORDS: "Pairs that reducers wrote.",
    c.SPILLED_RECORDS: "Pairs written to disk, counted at every write.",
    c.SHUFFLED_MAPS: "Segments fetched, empty ones too.",
    c.MERGED_MAP_OUTPUTS: "Segments that reducers merged.",
    c.DATA_LOCAL_MAPS: "Attempts that ran on a node with their block.",
    c.RACK_LOCAL_MAPS: "Attempts that read their block from within their rack.",
    c.OTHER_LOCAL_MAPS: "Attempts that read it from another rack.",
} | {
    f"{how} {kind} tasks": meaning
    for kind in ("map", "reduce")
    for how, meaning in (
        ("Launched", "Attempts, with retries and backups."),
        ("Failed", "Attempts that ended in an error."),
        ("Killed", "Attempts stopped as duplicates or with their node."),
    )
}
_MOST_TERMS, _MOST_BYTES, _MOST_ROWS = 5, 24, 150


def model(trace: Trace, palette: Palette) -> Model:
    rows = [
        {
            "group": visible(c.in_group(name)[0]),
            "name": visible(name[1]) if isinstance(name, tuple) else name,
            "value": f"{value:,}",
            "meaning": "Your own, from ctx.count." if isinstance(name, tuple) else MEANINGS[name],
            "sum": arithmetic(trace, name),
        }
        for name, value in list(trace.counters.items())[:_MOST_ROWS]
    ]
    n = trace.counters
    moved = bold(many(n[c.SHUFFLE_BYTES], "byte"))
    sentence = ["The shuffle, a job's main cost, moved ", moved, "."]
    if not trace.job.reducers:
        sentence = ["A ", bold("map-only"), " job has no shuffle, and few counters."]
    hidden = len(n) - len(rows)
    note = f"{many(hidden, 'more counter')} are in run.counters." if hidden else ""
    return {"sentence": sentence, "rows": rows, "example": _example(trace, palette), "note": note}


def full_name(name: c.CounterName) -> str:
    return name if isinstance(name, str) else ": ".join(name)


def arithmetic(trace: Trace, name: c.CounterName) -> str:
    """Say how a counter's value follows from other figures, or else from the tasks' shares."""
    job = trace.job
    if name == c.MAP_OUTPUT_BYTES:
        outputs = trace.of(MapOutput)
        keys, values = sum(o.key_bytes for o in outputs), sum(o.value_bytes for o in outputs)
        return f"{keys:,} of keys + {values:,} of values"
    if name in (c.MATERIALIZED_BYTES, c.SHUFFLE_BYTES):
        return _shuffle_bytes(trace)
    if name == c.SPILLED_RECORDS and job.reducers:
        merged = sum(m.records for m in trace.of(Merge) if m.task and m.task.kind == "map")
        terms = [
            (sum(spill.written for spill in trace.of(Spill)), "spilled"),
            (merged, "merged"),
            (trace.counters[c.REDUCE_INPUT_RECORDS], "at reducers"),
        ]
        return " + ".join(f"{number:,} {what}" for number, what in terms if number)
    if name in (c.SHUFFLED_MAPS, c.MERGED_MAP_OUTPUTS) and job.reducers:
        return f"{many(job.maps, 'map')} × {many(job.reducers, 'reducer')}"
    shares = [(end.task, end.counters[name]) for end in trace.of(TaskEnd) if end.counters.get(name)]
    if len(shares) > _MOST_TERMS:
        return f"summed over {len(shares):,} tasks"
    return " + ".join(f"{number:,} on {task}" for task, number in shares)


def _shuffle_bytes(trace: Trace) -> str:
    segments = trace.of(Shuffle)
    data, raw = sum(s.data_bytes for s in segments), sum(s.raw_bytes for s in segments)
    pairs, count = sum(s.records for s in segments), sum(s.segments for s in segments)
    lengths = raw - data - TRAILER_SIZE * count
    extra = f"{many(pairs, 'pair')} × 2" if lengths == 2 * pairs else f"{lengths:,} of lengths"
    terms = f"{data:,} of data + {extra} + {many(count, 'segment')} × {TRAILER_SIZE}"
    return terms if raw == sum(s.bytes for s in segments) else f"{terms} = {raw:,}, compressed"


def _example(trace: Trace, palette: Palette) -> Model | None:
    emits = (e for e in trace.of(Emit) if not isinstance(e.value, Clipped))
    emit = next((e for e in emits if e.key_bytes + e.value_bytes <= _MOST_BYTES), None)
    if emit is None or not trace.job.reducers:
        return None
    key, value = serialize(emit.key), serialize(emit.value)
    parts = ("lengths, in a segment", bytes([len(key), len(value)])), ("key", key), ("value", value)
    return {
        "chip": palette.chip(emit.key, emit.value),
        "parts": [{"name": name, "bytes": data.hex(" ").split()} for name, data in parts if data],
    }


def sketch(trace: Trace, model: Model) -> Sketch:
    rows = []
    for row in model["rows"]:
        name = row["name"] if row["group"] == c.FRAMEWORK else f"{row['group']}: {row['name']}"
        rows.append([name, bold(row["value"]), row["sum"]])
    table = Table(["counter", "value", "made of"], rows)
    return Sketch("", model["sentence"], [table], [model["note"]])
