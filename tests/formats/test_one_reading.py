"""A table has one reading, whatever its splits, or is refused."""

import csv
import io
import pickle
from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mrlab as mr
from mrlab.formats import columns, csv_rows
from mrlab.formats.row import Row
from tests.formats.test_csv import rows, run
from tests.formats.test_typed_columns import column

each_split_count = pytest.mark.parametrize("splits", [1, 12])


def written(table, separator, **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows(table)
    return text.getvalue()


def values(text, splits=1, **options):
    return [list(row.values()) for row in rows(text, splits, **options)]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    ("kind", "first", "second"),
    [
        (float, "1.250", "3,5"),
        (float, "3,5", "1.250"),
        (float, "1.5", "3,5"),
        (float, "1,234.5", "1.234,5"),
        (date, "13/02/2024", "02/14/2024"),
        (date, "01.02.2024", "02-14-2024"),
        (datetime, "2/14/2024 9:30", "13/2/2024 9:30"),
    ],
)
def test_two_conventions_are_refused_by_both_lines(kind, first, second, separator):
    text = written([["k", "x"], ["a", first], *[["b", ""]] * 5, ["c", second]], separator)
    for splits in 1, 4:
        with pytest.raises(mr.InputError, match=r"line 2\b.*line 8\b|line 8\b.*line 2\b"):
            rows(text, splits, types={"x": kind}, bad_rows="skip")


@pytest.mark.parametrize("splits", [1, 7])
@pytest.mark.parametrize("before", [0, 30])
@pytest.mark.parametrize(
    ("kind", "plain", "first", "second"),
    [
        (float, "7", "1.250", "3,5"),
        (float, "7", "2,5", "3.5"),
        (date, "2024-01-01", "13/02/2024", "02/14/2024"),
    ],
)
def test_a_contradiction_is_refused_far_below_the_first_rows(
    kind, plain, first, second, before, splits, monkeypatch
):
    monkeypatch.setattr(columns, "_FIRST_ROWS", 10)
    cells = ["x", *[plain] * before, first, *[plain] * 30, second]
    text = "".join(f"k\t{cell}\n" for cell in cells)
    with pytest.raises(mr.InputError, match=rf"line {before + 33}: .* on line {before + 2} "):
        rows(text, splits, types={"x": kind})


@given(
    st.lists(st.sampled_from(["1.250", "1,250", "3,5", "3.5", "7", "1.234,5", ""]), max_size=5),
    st.sampled_from([int, float]),
    st.sampled_from(",;\t"),
    st.integers(1, 20),
)
def test_the_split_size_changes_neither_values_nor_refusals(cells, kind, separator, size):
    text = written([("k", cell) for cell in ["x", *cells]], separator)

    def outcome(size):
        table = mr.CsvInput(mr.text(text), types={"x": kind})
        try:
            return mr.Job().run(table, split_size=size).output
        except mr.InputError:
            return None

    assert outcome(size) == outcome(1000)


def test_workers_decide_alike():
    text = "k,day\n" + "a,01/02/2024\n" * 20 + "b,01/31/2024\n"
    table = mr.CsvInput(mr.text(text), types={"day": date})
    output = mr.Job().run(table, splits=4, workers=2).output
    assert {row["day"] for _, row in output} == {date(2024, 1, 2), date(2024, 1, 31)}


@pytest.mark.parametrize(
    ("kind", "separator", "cells", "expected"),
    [
        (float, ";", ["1.250", "3,5", "1.000,5"], [1250, 3.5, 1000.5]),
        (float, ";", ["1.250", "0.5"], [1.25, 0.5]),
        (float, ",", ['"1,250"', "3.5"], [1250, 3.5]),
        (int, ",", ['"1,250"', "3"], [1250, 3]),
        (int, ";", ["1.250", "1.000.000"], [1250, 10**6]),
        (float, ";", ["1 234,567", "-inf"], [1234.567, float("-inf")]),
        (float, ";", ["1.250e3"], [1250]),
    ],
)
def test_thousands(kind, separator, cells, expected):
    assert column(kind, *cells, separator=separator) == expected


@pytest.mark.parametrize("separator", ",;\t")
def test_a_fraction_is_not_taken_for_a_whole_number(separator):
    with pytest.raises(mr.InputError, match=r"line 3: .*could be 2.125 or 2125. Pass decimal="):
        column(int, "1", "2.125", "3", separator=separator)


def test_each_column_has_its_own_convention():
    types = {"a": float, "b": float, "c": date, "d": date}
    text = "a;b;c;d\n1.5;1,5;13/02/2024;02/13/2024\n1.250;1,250;01/02/2024;01/02/2024\n"
    assert values(text, types=types)[1] == [1.25, 1.25, date(2024, 2, 1), date(2024, 1, 2)]


@pytest.mark.parametrize(
    ("cell", "options", "moment"),
    [
        ("2024-01-31 12:30:05", {}, datetime(2024, 1, 31, 12, 30, 5)),
        ("2024-01-31", {}, datetime(2024, 1, 31)),
        ("2024-01-31T12:30:05.25Z", {}, datetime(2024, 1, 31, 12, 30, 5, 250_000, UTC)),
        (
            "2024-01-31 12:30+01:00",
            {},
            datetime(2024, 1, 31, 12, 30, 0, 0, timezone(timedelta(hours=1))),
        ),
        ("1/31/2024 12:05 AM", {}, datetime(2024, 1, 31, 0, 5)),
        ("Jan. 31, 2024, 1:05:09 pm", {}, datetime(2024, 1, 31, 13, 5, 9)),
        ("01/02/24 9:30", {"dates": "%d/%m/%y"}, datetime(2024, 2, 1, 9, 30)),
        ("2024013109", {"dates": "%Y%m%d%H"}, datetime(2024, 1, 31, 9)),
    ],
)
def test_dates_with_a_time_of_day(cell, options, moment):
    assert column(datetime, cell, **options) == [moment]
    assert column(date, cell, **options) == [moment.date()]


@pytest.mark.parametrize("kind", [date, datetime])
@pytest.mark.parametrize("options", [{}, {"dates": "%Y-%m-%d"}])
@pytest.mark.parametrize("rest", ["99:99xyz", "25:00:00", "13:00 PM", "12:30 until 2024-02-05"])
def test_only_a_time_of_day_may_follow_a_date(kind, rest, options):
    with pytest.raises(mr.InputError, match="is not a date"):
        column(kind, f"2024-01-31 {rest}", **options)


@pytest.mark.parametrize(
    "text",
    [
        "1990,2000\n1991,2001\n",
        "0,1\n0,2\n",
        "1e3,2e3\n3e3,4e3\n",
        "1e3 2e3\n3e3 4e3\n",
        '"2019";"2020"\n1;2\n',
        "NA,2019\n1,2\n",
        "10%,20%\n1,2\n",
        "$1,−2\n$3,4\n",
        "Oslo,2019\nLima,2020\n",
    ],
)
def test_a_first_row_of_numbers_is_the_header_only_if_said_so(text):
    with pytest.raises(mr.InputError, match=r"line 1: .*columns=.*skip=0"):
        rows(text)
    assert len(rows(text, skip=0)) == 1


def test_text_among_numbers_is_data():
    text = "name,score,2019,50%\nann,absent,,\nbob,7,1,1\ncy,8,2,2\ndi,9,3,3\n"
    assert [row["score"] for row in rows(text)] == ["absent", "7", "8", "9"]


@each_split_count
@pytest.mark.parametrize(
    "closing",
    [
        "Total sales,,11",
        "TOTAL (2 items),,11\n,,\n\n",
        "Sales total:,,11",
        "3,Grand Total,11",
        "Total sales,,11\nGrand total,,11",
        "Total sales,,11\nAverage,,5.5",
        "Subtotal,,11\nTotal,,12" + "\n,," * 150,
    ],
)
def test_a_closing_total_is_never_silently_data(closing, splits):
    text = f"item,shop,sold\nTotal Energies,a,4\njam,b,7\n{closing}"
    with pytest.raises(mr.InputError, match="total_row=True"):
        rows(text, splits)
    assert [row["sold"] for row in rows(text, splits, total_row=True)] == ["4", "7"]


@each_split_count
@pytest.mark.parametrize("footnote", ["As counted,", "Source: ACME, 2024", "Exported:,2024-01-31"])
def test_a_footnote_does_not_hide_the_total(footnote, splits):
    with pytest.raises(mr.InputError, match="line 4: the last row begins with 'Total sales'"):
        rows(f"item,sold\ntea,4\njam,7\nTotal sales,11\n\n{footnote}\n", splits)


@each_split_count
def test_rows_that_only_look_like_a_total(splits):
    assert len(rows("firm,n\n" + "Total Energies,4\n" * 120 + "BP,7\n", splits)) == 121
    assert len(rows("id,film\n1,Heat\n2,Total Recall (1990)\n", splits)) == 2
    text = "firm,n\nBP,7\nTotal Energies,4\nTotal,11\n"
    assert [row["n"] for row in rows(text, splits, total_row=True)] == ["7", "4"]
    with pytest.raises(mr.InputError, match="'Total Energies' may be data"):
        rows(text.replace("Total,", "Total sales,"), splits, total_row=True)


@each_split_count
@pytest.mark.parametrize("separator", ["\t", "|", "::"])
@pytest.mark.parametrize(
    "table",
    [
        [["1", '"so it begins'], ["2", "the middle"], ["3", 'a nail of 2"'], ["4", "the end"]],
        [["1", '"so'], ["2", 'an empty ""'], ["3", '2"']],
        [["ann", '"so'], ["bob", '2"']],
        [["1", '"whole"'], ["2", '"Al" Y'], ["3", "x"]],
        [["1", "x"], ["2", '"never closed']],
        [['"big', '12"'], ["x", "y"]],
        [["1", "a", '"x'], ["2", 'b"', "y"]],
    ],
)
def test_stray_quotes_are_text(table, separator, splits):
    header = ["a", "b", "c"][: len(table[0])]
    text = "".join(separator.join(row) + "\n" for row in [header, *table])
    assert values(text, splits) == table


@each_split_count
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize(
    "cell", ["two\nlines", "a\tb", 'say "hi"', "for x:\n\tprint(x)", "a\nb\tc"]
)
def test_a_tsv_that_was_written_with_quotes_is_read_with_them(cell, quoting, splits):
    table = [["1", cell], ["2", "plain"]]
    text = written([["id", "text"], *table], "\t", quoting=quoting, lineterminator="\n")
    assert values(text, splits) == table


@each_split_count
def test_a_stray_quote_in_a_tsv_with_quoting_is_refused_by_both_lines(splits, monkeypatch):
    strays = '3\t"so\n4\t2"\n'
    with pytest.raises(mr.InputError, match=r"line 4: .*Line 2 has a quoted cell.*quote=None"):
        rows('id\ttext\n1\t"a\tb"\n2\tc\n' + strays, splits)
    monkeypatch.setattr(csv_rows, "_QUOTES_TELL_WITHIN", 4)
    with pytest.raises(mr.InputError, match=r"line 4: .*Line 2 has a quoted cell"):
        rows('id\ttext\n1\t"a"\n2\tc\n' + strays, splits)
    assert values("id\ttext\n" + strays, splits, quote='"') == [["3", "so\n4\t2"]]


def test_a_bar_inside_quotes_is_no_separator():
    assert values('"a|b|c",1\n"d|e|f",2\n', columns=["x", "y"]) == [["a|b|c", "1"], ["d|e|f", "2"]]


@each_split_count
@pytest.mark.parametrize("options", [{}, {"separator": "::"}])
def test_two_colons_separate_columns(options, splits):
    text = '1::Star Trek: Generations::Action|Sci-Fi\n2::"a::b, c"::Drama\n'
    found = values(text, splits, columns=["id", "title", "genres"], **options)
    assert found == [["1", "Star Trek: Generations", "Action|Sci-Fi"], ["2", "a::b, c", "Drama"]]


@pytest.mark.parametrize("separator", ["", "\n", '"', 1])
def test_what_cannot_separate_columns_is_refused(separator):
    with pytest.raises(mr.JobError, match="separator must be"):
        run("a\n", separator=separator)


def test_a_row_finds_its_columns_after_it_has_changed():
    row = Row({"User ID": 1, "Day": 2})
    assert (row["user_id"], "rain" in row) == (1, False)
    assert pickle.dumps(row) == pickle.dumps(Row(row))
    row.pop("User ID")
    assert "user_id" not in row
    row["Rain"] = 3
    assert row["rain"] == 3
    row.update(RAIN=4)
    assert row.get("rain") is None
