"""What a saved question is about: the job's code, its settings and its input."""

from mrlab.trace import Read, Trace
from mrlab.views.redaction import is_large
from mrlab.views.source_code import source_lines
from mrlab.views.spans import LONGEST_KEY, Model, show_key, visible

_MOST_RECORDS = 60


def model(trace: Trace) -> Model:
    code = [
        {"role": role, "name": name, "lines": source_lines(trace.steps.get(role))}
        for role, name in trace.job.steps.items()
    ]
    reads = trace.of(Read)
    if is_large(trace) or len(reads) > _MOST_RECORDS:
        note = f"The input, {visible(trace.job.input)}, is too large to show."
        return {"code": code, "input": [], "note": f"{note} {_settings(trace)}"}
    return {"code": code, "input": _input(trace, reads), "note": _settings(trace)}


def _input(trace: Trace, reads: list[Read]) -> list[Model]:
    # Which task reads a record may itself be the question, so it is told only if the reader
    # needs it for a combiner, or cannot work it out from a split size.
    job = trace.job
    by_task = job.maps > 1 and ("combiner" in job.steps or not job.split_size)
    records: dict[str, list[list[str]]] = {}
    for read in reads:
        name = read.path.rsplit("/", 1)[-1]
        title = f"{name}, read by {read.task}" if by_task else name
        value = read.value
        text = visible(value, LONGEST_KEY) if isinstance(value, str) else show_key(value)
        records.setdefault(visible(title), []).append([show_key(read.key), text])
    return [{"title": title, "records": rows} for title, rows in records.items()]


def _settings(trace: Trace) -> str:
    job = trace.job
    tasks = "1 reduce task" if job.reducers == 1 else f"{job.reducers or 'no'} reduce tasks"
    if job.split_size and job.maps > 1:
        return f"The split size is {job.split_size:,} bytes, and the job has {tasks}."
    return f"The job has {tasks}."
