"""What a notebook stores of a view."""

import base64
import gzip
import json
import random

import nbformat
import pytest
from nbclient import NotebookClient
from nbconvert import HTMLExporter

import mrlab as mr
from mrlab.views.frames import Frames
from mrlab.views.stored import MIME_TYPE
from tests.views.awkward import COUNT, STORY
from tests.views.drawn import decoded

LINES = "".join(f"ERROR\tsecret{n} of Ann\n" for n in range(3000))
JOBS = {
    "counts a field": mr.Job(lambda at, line: [(line.split()[0], 1)], mr.sum_reducer),
    "line as key": mr.Job(lambda at, line: [(line.upper(), 1)], mr.sum_reducer),
    "line as value": mr.Job(lambda at, line: [("ERROR", line)], lambda k, vs: [(k, max(vs))]),
    "fields as key": mr.Job(lambda at, line: [(tuple(line.split()), None)]),
    "line in halves": mr.Job(lambda at, line: [tuple(line.split("\t"))]),
    "value to key": mr.Job(lambda at, line: [(0, line)], lambda k, vs: [(v, k) for v in vs]),
    "map only": mr.Job(lambda at, line: [(at, line)], reducers=0),
    "combined": mr.Job(
        lambda at, line: [(at % 3, [line])], combiner=lambda k, vs: [(k, next(iter(vs)))]
    ),
}


def content_of(view):
    data = view._repr_mimebundle_()[MIME_TYPE]["data"]
    return json.loads(gzip.decompress(base64.b64decode(data)))


def all_that_is_stored(view):
    bundle = view._repr_mimebundle_()
    return json.dumps(
        [content_of(view), bundle["text/plain"], decoded(bundle["text/html"])]
    ).lower()


@pytest.mark.parametrize("name", JOBS)
@pytest.mark.parametrize("trace", [True, 300])
def test_no_tab_stores_a_line_of_a_large_run(name, trace):
    run = JOBS[name].run(mr.text(LINES), splits=3, trace=trace)
    assert "secret" in json.dumps(run.show().model())
    for view in run, *map(run.show, ["sort", "combiner", "partitions", "lineage"]):
        assert "secret" not in all_that_is_stored(view)


def test_a_large_run_keeps_its_keys_and_numbers():
    stored = content_of(JOBS["counts a field"].run(mr.text(LINES)))
    last = stored["model"]["tabs"][0]["model"]["items"][-1]["chip"]
    assert (last["k"], last["v"], stored["redacted"]) == ("ERROR", "3000", True)


def test_lines_that_pass_from_a_large_job_to_a_small_one_are_not_stored():
    grep = mr.Job(lambda at, line: [(at, line)] if "t7 " in line else [])
    result = mr.Pipeline(grep, mr.Job(mr.inverse_mapper)).run(mr.text(LINES))
    assert "secret7" in json.dumps(result.show().answer("job:0,1"))
    assert "job:0,1" in content_of(result)["answers"]
    assert "secret" not in all_that_is_stored(result)


def test_a_query_of_a_large_table_stores_its_rows_and_no_others(tmp_path):
    (tmp_path / "log.txt").write_text(LINES)
    result = mr.hive.Warehouse(tmp_path / "warehouse").execute(f"""
        CREATE TABLE log (line STRING);
        LOAD DATA LOCAL INPATH '{(tmp_path / "log.txt").as_posix()}' INTO TABLE log;
        SELECT count(DISTINCT line) FROM log""")
    assert "job:0" in content_of(result)["answers"]
    assert "secret" not in all_that_is_stored(result)


def test_a_small_run_is_stored_whole_in_a_few_kilobytes():
    run = COUNT.run(STORY)
    assert content_of(run)["model"] == json.loads(json.dumps(run.show().model()))
    assert len(json.dumps(run._repr_mimebundle_()[MIME_TYPE])) < 6000


def test_a_prediction_stores_no_answer():
    prediction = COUNT.run(STORY).predict(lambda trace: 987, "How many?")
    assert "987" not in all_that_is_stored(prediction)


def test_of_a_huge_view_only_the_picture_is_stored():
    frames = Frames("Noise", [])
    noise = base64.b64encode(random.Random(0).randbytes(600_000)).decode()
    frames._frames = [{"image": noise, "caption": "first"}, {"image": "AAAA", "caption": "last"}]
    bundle = frames._repr_mimebundle_()
    assert (bundle[MIME_TYPE]["data"], bundle["image/png"]) == (None, "AAAA")


def test_a_notebook_that_a_tool_runs_stores_no_widget_and_exports_the_picture():
    cell = "import mrlab as mr\nmr.Job(mr.token_count_mapper).run(mr.text('to be'))"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell)])
    NotebookClient(notebook).execute()
    [output] = notebook.cells[0].outputs
    assert set(output.data) == {"text/plain", "text/html", MIME_TYPE}
    assert "widgets" not in notebook.metadata
    assert "1 line became 2 pairs" in HTMLExporter().from_notebook_node(notebook)[0]
