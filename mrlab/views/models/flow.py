"""The tables of the stepper's still form, which shows the flow at its last step."""

from typing import Any

from mrlab import counters as c
from mrlab.trace import TaskEnd, Trace
from mrlab.views.sketch import Table
from mrlab.views.spans import Model, Rich, bar, bold, code, spaced

_MOST_CHIPS = 60  # beyond this, totals are shown
_MOST_TASKS = 8
_COLUMNS = {
    "map": {"records": c.MAP_INPUT_RECORDS, "pairs": c.MAP_OUTPUT_RECORDS},
    "reduce": {
        "pairs": c.REDUCE_INPUT_RECORDS,
        "groups": c.REDUCE_INPUT_GROUPS,
        "results": c.REDUCE_OUTPUT_RECORDS,
    },
}


def tables_of(trace: Trace, model: Model) -> list[Table]:
    small = model["whole"] and trace.counters[c.MAP_OUTPUT_RECORDS] <= _MOST_CHIPS
    # Totals carry no line of the input, so they are fit to be stored with any data.
    return _lanes(model) if small else _totals(trace)


def _lanes(model: Model) -> list[Table]:
    items = model["items"]

    def chips(numbers: list[int]) -> Rich:
        return spaced(items[number]["chip"] for number in numbers)

    def rows(lane: Model) -> list[list[Any]]:
        table: list[list[Any]] = []
        for row in lane["rows"]:
            source = items[row["record"]] if "record" in row else {"text": row["hook"]}
            given = code(source["text"]) if "text" in source else source["chip"]
            table.append(["", given, chips(row["pairs"])])
        if lane in model["maps"]:
            table += [["", bin["name"], chips(bin["items"])] for bin in lane["bins"]]
        table = table or [["", "nothing", ""]]
        table[0][0] = bold(lane["name"])
        return table

    return [
        Table(["task", given, "pairs"], [row for lane in model[side] for row in rows(lane)])
        for side, given in (("maps", "input"), ("reduces", "group"))
    ]


def _totals(trace: Trace) -> list[Table]:
    ends = trace.of(TaskEnd)
    names = [name for columns in _COLUMNS.values() for name in columns.values()]
    most = max((end.counters.get(name, 0) for end in ends for name in names), default=0)
    tables = []
    for kind, columns in _COLUMNS.items():
        tasks = [end for end in ends if end.task and end.task.kind == kind]
        rows: list[list[Any]] = []
        for end in tasks[:_MOST_TASKS]:
            counts = [end.counters[name] for name in columns.values()]
            rows.append(
                [bold(str(end.task).capitalize()), *([bar(n, most), f"{n:,}"] for n in counts)]
            )
        if len(tasks) > _MOST_TASKS:
            rows.append([f"and {len(tasks) - _MOST_TASKS:,} more", *("" for _ in columns)])
        tables.append(Table(["task", *columns], rows))
    return tables
