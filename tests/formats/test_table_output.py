import csv
import json
import tempfile
from collections import Counter, namedtuple
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mrlab as mr
from mrlab.writables.printing import literal

READERS = {"json": mr.JsonInput, "csv": mr.CsvInput, "parquet": mr.ParquetInput}
COMPRESS = "mapreduce.output.fileoutputformat.compress"
NAN = float("nan")
each_format = pytest.mark.parametrize("name", READERS)

TEXT = st.text("a1é\u0301 ,;\"'=-@\t\r\n\\\u2028\ufeff", max_size=5) | st.sampled_from(
    ["NaN", "null"]
)
ZONES = st.sampled_from([UTC, timezone(timedelta(hours=-5))])
SCALARS = [
    TEXT,
    st.booleans(),
    st.integers(),
    st.integers(-(10**70), 10**70),
    st.floats(),
    st.floats() | st.integers(-99, 99),
    st.binary(max_size=3),
    st.dates(),
    st.times(),
    st.datetimes(),
    st.datetimes(datetime(2, 1, 1), datetime(9998, 1, 1), timezones=ZONES),
    st.decimals(-(10**30), 10**30, places=3),
]
KEYS = [TEXT, st.integers(), st.dates(), st.tuples(TEXT, st.integers())]


def containers(columns):
    """From strategies for columns of one type, make those for columns of containers."""
    several = st.lists(columns, max_size=3)
    return st.one_of(
        columns.map(lambda c: c | st.none()),
        columns.map(lambda c: st.lists(c, max_size=2)),
        columns.map(lambda c: st.lists(c, max_size=2).map(tuple)),
        several.map(lambda cs: st.tuples(*cs)),
        several.map(lambda cs: st.fixed_dictionaries(dict(zip(["a", "Key", "=,"], cs)))),  # noqa: B905
        st.builds(st.dictionaries, st.sampled_from(KEYS), columns, max_size=st.just(2)),
        st.sampled_from(KEYS).map(lambda c: st.sets(c, max_size=2)),
    )


COLUMNS = st.recursive(st.sampled_from([*SCALARS, st.none()]), containers, max_leaves=3)
PAIRS = st.tuples(COLUMNS, COLUMNS).flatmap(lambda c: st.lists(st.tuples(*c), max_size=5))


def write(folder, name, pairs, **options):
    """Write any pairs, in order. A job may not have chosen its keys, so a reducer emits them."""
    job = mr.Job(
        reducer=lambda number, values: [next(values)],
        partitioner=lambda number, value, parts: number * parts // len(pairs),
    )
    job.run(mr.records(enumerate(pairs)), output=folder, output_format=name, **options)
    return folder


def read_back(folder, name, **options):
    lift = mr.Job(lambda key, value: [(0, (key, value))])
    return [pair for _, pair in lift.run(READERS[name](folder, pairs=True), **options).output]


def comparable(value):
    """Make NaN equal itself, and keep True from equalling 1."""
    if isinstance(value, dict):
        return {key: comparable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value), list(map(comparable, value))
    return isinstance(value, bool), value if value == value else "NaN"


@each_format
@settings(max_examples=40)
@given(PAIRS, st.integers(1, 3))
def test_pairs_read_back_equal(name, pairs, parts):
    with tempfile.TemporaryDirectory() as scratch:
        try:
            folder = write(Path(scratch, "out"), name, pairs, reducers=parts)
        except mr.OutputError as error:
            assert name == "parquet" and "Some dicts lack" in str(error)
        else:
            assert comparable(read_back(folder, name, splits=4)) == comparable(pairs)


@pytest.mark.parametrize("name", ["json", "csv"])
@pytest.mark.parametrize(
    "values",
    [
        ["12", 12, "=a", "'-1", -1, "true", True, "", None, '"', ["x"], {"a": 1.5}, "NaN"],
        [10**5000, -1],
        [1, 1.0, NAN, -0.0, float("-inf")],
        [Decimal("2.50"), Decimal("NaN"), Decimal("-1E+400")],
        [{"a": date(2024, 1, 1), "b": None}, {"a": date(2024, 1, 2)}, {}],
        [{None: 1}, {"a": 2}],
        [datetime(2024, 1, 1, tzinfo=timezone(timedelta(hours=1)))],
        [frozenset({(1, 2)})],
    ],
)
def test_json_and_csv_keep_types_and_digits_too(tmp_path, name, values):
    folder = write(tmp_path / "out", name, list(enumerate(values)), reducers=2)
    found = [value for _, value in read_back(folder, name)]
    assert list(map(literal, found)) == list(map(literal, values))


@each_format
def test_subclasses_and_large_dicts_read_back_equal(tmp_path, name):
    Point = namedtuple("Point", "x y")
    stripes = [Counter({f"w{n}": 1 for n in range(start, start + 600)}) for start in (0, 600)]
    pairs = [(Point(np.int64(1), mr.Long(2)), stripe) for stripe in stripes]
    assert read_back(write(tmp_path / "out", name, pairs, reducers=2), name) == pairs


@pytest.mark.parametrize("name", ["json", "csv"])
def test_every_split_size_reads_each_pair_once(tmp_path, name):
    pairs = [("a\n\nb", 'say "x"\r\n'), ("", None), ("Total", '\n"\n')]
    folder = write(tmp_path / "out", name, pairs)
    for size in range(1, 60):
        assert read_back(folder, name, split_size=size) == pairs


@dataclass
class Reading:
    rain: int


@pytest.mark.parametrize(
    ("names", "values", "problem"),
    [
        (READERS, [date(2024, 1, 1), "2024-01-01"], "both date and str"),
        (READERS, [(1,), [1]], "both tuple and list"),
        (READERS, [datetime(2024, 1, 1), datetime(2024, 1, 1, tzinfo=UTC)], "time zone"),
        (READERS, [Reading(1)], "asdict"),
        (READERS, [np.arange(2)], "tolist"),
        (READERS, [pd.Timestamp(1)], "cannot store"),
        (READERS, ["fine", "\udcff"], r"pair \(1, .*not valid Unicode"),
        (READERS, [{"\udcff": 1}], "cannot hold"),
        (READERS, [json.loads("[" * 40 + "]" * 40)], "nested"),
        (["json", "csv"], ["a", NAN], "cannot hold the pair"),
        (["csv"], ["a\0"], "NUL"),
        (["parquet"], ["a", 1], "both str and int"),
        (["parquet"], [0.5, 2**53 + 1], "would be rounded"),
        (["parquet"], [10**80], "81 digits"),
        (["parquet"], [Decimal("NaN")], "no NaN"),
        (["parquet"], [time(1, tzinfo=UTC)], "time zone"),
        (["parquet"], [{None: 1}], "None as a key"),
        (["parquet"], [{"a": None}, {}], "Some dicts lack 'a'"),
    ],
)
def test_what_would_change_is_refused(tmp_path, names, values, problem):
    for name in names:
        with pytest.raises(mr.OutputError, match=problem):
            write(tmp_path / "out", name, list(enumerate(values)), reducers=2)
        assert list(tmp_path.iterdir()) == []


SALES = [
    (("Oslo", date(2024, 1, 31)), {"sold": 3, "price": Decimal("2.50"), "share": NAN}),
    (("Lima, PE", date(2024, 2, 1)), {"sold": -1, "price": Decimal(4), "share": 0.5}),
]


def test_pandas_reads_csv(tmp_path):
    part = write(tmp_path / "out", "csv", SALES) / "part-r-00000.csv"
    assert part.read_bytes() == (
        b"key_1,key_2,sold,price,share\n"
        b'Oslo,2024-01-31,3,2.50,NaN\n"Lima, PE",2024-02-01,-1,4,0.5\n'
    )
    assert pd.read_csv(part)[["sold", "price", "share"]].sum().tolist() == [2, 6.5, 0.5]


def test_pandas_reads_json_lines(tmp_path):
    part = (
        write(tmp_path / "out", "json", [(("a", 1), NAN), (("é", 2), 0.5)]) / "part-r-00000.jsonl"
    )
    lines = '{"key": ["a", 1], "value": "NaN"}\n{"key": ["é", 2], "value": 0.5}\n'
    assert part.read_text("utf-8") == lines
    assert pd.read_json(part, lines=True)["value"].sum() == 0.5
    part = write(tmp_path / "rows", "json", [(None, {"a": 1})]) / "part-r-00000.jsonl"
    assert part.read_text() == '{"a": 1}\n'


def test_pandas_reads_a_parquet_folder_with_empty_parts(tmp_path):
    folder = write(tmp_path / "out", "parquet", SALES, reducers=5)
    assert pd.read_parquet(folder)["price"].sum() == Decimal("6.5")
    types = [str(kind) for kind in pq.read_schema(folder / "part-r-00004.parquet").types]
    assert types == ["string", "date32[day]", "int64", "decimal128(38, 2)", "double"]


def test_no_csv_cell_is_a_formula(tmp_path):
    texts = ["=1+1", "+a", "-a", "@a", " =a", "\ta", "'=a"]
    folder = write(tmp_path / "out", "csv", [(text, {"=name": text}) for text in texts])
    with (folder / "part-r-00000.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [["key", "'=name"]] + [["'" + t] * 2 for t in texts]
    rows = mr.Job().run(mr.CsvInput(folder)).output
    assert [row for _, row in rows] == [{"key": text, "=name": text} for text in texts]


@pytest.mark.parametrize(
    ("name", "ending"), [("json", ".jsonl.gz"), ("csv", ".csv.gz"), ("parquet", ".parquet")]
)
def test_compressed_parts_that_are_overwritten(tmp_path, name, ending, capsys):
    conf = {COMPRESS: True, f"{COMPRESS}.codec": "GzipCodec"}
    for pairs in [("a", 1)], [(date(2024, 1, 1), "b")]:
        folder = write(tmp_path / "out", name, pairs, conf=conf, overwrite=True)
        assert read_back(folder / f"part-r-00000{ending}", name) == read_back(folder, name) == pairs
    assert capsys.readouterr().out == ""


@each_format
def test_a_named_output_has_its_own_schema(tmp_path, name):
    def sort_out(key, value, ctx):
        ctx.write("days", date(2024, 1, value), key)
        yield key, value

    for _ in range(2):
        options = {"output": tmp_path / "out", "output_format": name, "overwrite": True}
        mr.Job(sort_out).run(mr.records([("a", 1)]), **options)
    assert read_back(tmp_path / "out/days-*", name) == [(date(2024, 1, 1), "a")]
    assert read_back(tmp_path / "out/part-*", name) == [("a", 1)]


@each_format
@pytest.mark.parametrize(
    "damage", [lambda data: data[:-3], lambda data: data.replace(b"Oslo", b'O"\x01o')]
)
def test_damaged_parts(tmp_path, name, damage):
    [part] = write(tmp_path / "out", name, SALES).glob("part-*")
    part.write_bytes(damage(part.read_bytes()))
    with pytest.raises(mr.InputError, match=r"part-r-00000.*damaged"):
        read_back(part, name)


@pytest.mark.parametrize(
    ("schema", "problem"),
    [(None, "has no schema"), (b"{", "is damaged"), (b'{"version": 2}', "later release")],
)
def test_a_schema_that_cannot_be_used(tmp_path, schema, problem):
    path = write(tmp_path / "out", "json", SALES) / "_part.schema"
    path.write_bytes(schema) if schema else path.unlink()
    with pytest.raises(mr.InputError, match=problem):
        read_back(path.parent, "json")


@each_format
@pytest.mark.slow
def test_workers_write_and_read(tmp_path, name):
    folder = write(tmp_path / "out", name, SALES, reducers=3, workers=2)
    assert comparable(read_back(folder, name, workers=2)) == comparable(SALES)
