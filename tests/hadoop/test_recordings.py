"""Every case that was recorded on Hadoop 3.5.0, through the public API."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

import mrlab as mr
from mrlab.writables import printed, vint
from tests.hadoop.catalogue import JOBS

RECORDED = Path(__file__).parent / "recorded"
FORMATS = {
    "text": mr.TextInput,
    "keyvalue": mr.KeyValueInput,
    "nline": mr.NLineInput,
    "combine": mr.CombineInput,
}


def load(name):
    return json.loads((RECORDED / name).read_text(encoding="utf-8"))


RECORDINGS = load("cases.json")


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = shutil.copytree(RECORDED / "inputs", tmp_path_factory.mktemp("hadoop") / "inputs")
    (folder / "gen").mkdir()
    for name, recipe in RECORDINGS["generated"].items():
        prefix, step, modulus = (
            recipe["prefix"] * recipe["repeat"],
            recipe["step"],
            recipe["modulus"],
        )
        words = [f"{prefix}{(i * i + step * i) % modulus}" for i in range(recipe["words"])]
        data = "".join(
            " ".join(words[i : i + 10]) + "\n" for i in range(0, len(words), 10)
        ).encode()
        assert hashlib.sha256(data).hexdigest() == recipe["sha256"]
        (folder / name).write_bytes(data)
    return folder


def run_case(case, inputs, output, **where):
    job = JOBS[case["job"]] if case["combiner"] else JOBS[case["job"]].replace(combiner=None)
    paths = [inputs / path for path in case["inputs"]]
    if case["input_format"] == "sequence":
        source = mr.SequenceInput(paths)
    else:
        source = FORMATS[case["input_format"]](paths, errors="surrogateescape")
    conf = case["conf"]
    if "textinputformat.record.delimiter" in conf:  # such records may hold line breaks
        conf = conf | {"mrlab.output.line.breaks": True}
    return job.run(source, conf=conf, output=output, output_format=case["output_format"], **where)


def with_markers_zeroed(data):
    at = 4
    for _ in "key", "value":
        at += 1 + data[at]
    marker = data[at + 6 : at + 22]
    return data.replace(marker, bytes(16))


@pytest.mark.parametrize("case", RECORDINGS["cases"], ids=lambda case: case["name"])
def test_case(case, inputs, tmp_path):
    check_case(case, inputs, tmp_path)


def check_case(case, inputs, tmp_path, **where):
    expect, output = case["expect"], tmp_path / "out"
    if case.get("output_exists"):
        output.mkdir()
    if "error" in expect:
        with pytest.raises((mr.InputError, mr.OutputError)):
            run_case(case, inputs, output, **where)
        assert [p for p in tmp_path.rglob("*") if p != output] == []
        return
    run = run_case(case, inputs, output, **where)

    assert expect["splits"] == [
        [[Path(r.path).relative_to(inputs).as_posix(), r.start, r.length] for r in split.ranges]
        for split in run.splits
    ]
    maps = [end for end in run.trace.of(mr.trace.TaskEnd) if end.task.kind == "map"]
    assert [end.counters["Map input records"] for end in maps] == expect["records_per_split"]
    if "spills" in expect:
        spills = [[s.records for s in run.trace.of(mr.trace.Spill, end.task)] for end in maps]
        assert spills == expect["spills"]

    groups = run.counters.groups
    standard = groups.pop("Map-Reduce Framework")
    stable = {k: v for k, v in standard.items() if k not in expect.get("unstable", [])}
    assert stable == expect["counters"]
    assert groups == expect["user_counters"]

    assert {path.name for path in output.iterdir()} == {"_SUCCESS", *expect["outputs"]}
    for name, part in expect["outputs"].items():
        data = (output / name).read_bytes()
        if "text" in part:
            assert data.decode() == part["text"]
        if "sha256_zero_sync" in part:
            assert hashlib.sha256(with_markers_zeroed(data)).hexdigest() == part["sha256_zero_sync"]
        else:
            assert hashlib.sha256(data).hexdigest() == part["sha256"]


def test_no_case_is_missing():
    assert len(RECORDINGS["cases"]) == 57


@pytest.mark.parametrize("splits", [1, 7])
@pytest.mark.parametrize(
    ("name", "file"), load("sequencefiles.json").items(), ids=lambda x: str(x)[:24]
)
def test_sequence_files_read_as_recorded(name, file, splits):
    run = mr.Job(reducers=0).run(mr.SequenceInput(RECORDED / "inputs" / name), splits=splits)
    in_file_order = sorted(zip(run.splits, run.parts, strict=True), key=lambda pair: pair[0].start)
    assert [list(pair) for _, part in in_file_order for pair in part] == file["records"]


PARSERS = {
    "Text": str,
    "Int": int,
    "Long": mr.Long,
    "Double": float,
    "Boolean": lambda text: text == "true",
    "Bytes": bytes.fromhex,
    "Null": lambda text: None,
}


@pytest.mark.parametrize("entry", [e for e in load("writables.json") if e["type"] in PARSERS])
def test_writables(entry):
    value = PARSERS[entry["type"]](entry["value"])
    assert mr.serialize(value).hex() == entry["hex"]
    assert mr.size_of(value) == len(entry["hex"]) // 2
    assert mr.hash_code(value) == entry["hash"]
    assert printed(value) == entry["printed"]


@pytest.mark.parametrize("entry", [e for e in load("writables.json") if e["type"] == "VLong"])
def test_variable_length_integers(entry):
    assert vint(int(entry["value"])).hex() == entry["hex"]
