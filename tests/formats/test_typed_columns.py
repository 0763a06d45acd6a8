from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mrlab as mr
from tests.formats.test_csv import rows


def column(kind, *cells, separator="\t", **options):
    text = "".join(f"k{separator}{cell}\n" for cell in ("x", *cells))
    whole, cut = (rows(text, n, types={"x": kind}, skip=0, **options) for n in (1, 50))
    assert whole == cut
    return [row["x"] for row in whole]


@pytest.mark.parametrize(
    ("kind", "cells", "values"),
    [
        (float, ["12,5", "1.234,5", "1\xa0234,5", "−3", "1e3"], [12.5, 1234.5, 1234.5, -3, 1000]),
        (float, ["1,234", "1,234.5"], [1234, 1234.5]),
        (float, ["1,234", "0,5", "１２,５"], [1.234, 0.5, 12.5]),
        (float, ["1.234", "0.125"], [1.234, 0.125]),
        (float, ["1.234"], [1.234]),
        (float, ["", "n/a", "NaN", "1"], [None, None, None, 1]),
        (int, ["12.0", "1,234", "9007199254740993.0"], [12, 1234, 2**53 + 1]),
        (date, ["02/01/2024", "31/01/2024"], [date(2024, 1, 2), date(2024, 1, 31)]),
        (date, ["2/1/2024", "1/31/2024"], [date(2024, 2, 1), date(2024, 1, 31)]),
        (
            date,
            ["02.01.2024", "2 Jan 2024", "20240102", "2024-01-02 09:00 CET"],
            [date(2024, 1, 2)] * 4,
        ),
        (date, ["1122000", "13122000"], [date(2000, 12, 1), date(2000, 12, 13)]),
    ],
)
def test_cells_as_people_write_them(kind, cells, values):
    assert column(kind, *cells) == values


@given(
    st.lists(st.dates(date(1900, 1, 1), date(2100, 1, 1)), max_size=4),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d%m%Y", "%Y%m%d", "%d-%b-%Y", "%B %d, %Y"]),
)
def test_one_telling_date_settles_a_column(days, spelling):
    days = [*days, date(2024, 1, 31)]
    assert column(date, *(day.strftime(spelling) for day in days)) == days


@pytest.mark.parametrize(
    ("kind", "cells", "options", "message"),
    [
        (float, ["1,234"], {"bad_rows": "skip"}, "line 2: .* could be 1234.0 or 1.234"),
        (float, ["1.234"], {"separator": ";"}, "Pass decimal="),
        (float, ["1_000"], {}, "is not a number"),
        (float, ["1,5"], {"decimal": "."}, "'1,5' is not a number"),
        (float, ["1", "5 kg"], {}, "line 3: in 'x', '5 kg' is not a number"),
        (int, ["1.5"], {}, "not a whole number"),
        (date, ["01/02/2024"], {}, "could be 2024-02-01 or 2024-01-02"),
        (date, ["1/31/2024"], {"dates": "%d/%m/%Y"}, "the opposite order"),
        (date, ["45365"], {}, "spreadsheet"),
        (date, ["1/31/24"], {}, 'pass dates="%m/%d/%y"'),
        (int, ["1.000"], {}, "could be 1 or 1000"),
    ],
)
def test_a_doubtful_cell_is_named(kind, cells, options, message):
    with pytest.raises(mr.InputError, match=message):
        column(kind, *cells, **options)


def test_the_options_settle_it():
    assert column(float, "1,234", decimal=",") == [1.234]
    assert column(date, "01/02/24", dates="%m/%d/%y") == [date(2024, 1, 2)]


def test_a_time_of_day_is_dropped_whatever_the_spelling():
    for dates in "%d/%m/%Y", "%d/%m/%Y %H:%M":
        assert column(date, "01/02/2024 10:00:05", dates=dates) == [date(2024, 2, 1)]


def test_a_column_that_does_not_tell_follows_the_others():
    text, types = "a\tb\n01/02/2024\t13/02/2024\n", {"a": date, "b": date}
    assert rows(text, types=types)[0]["a"] == date(2024, 2, 1)
    types = {"a": float, "b": float}
    assert rows("a\tb\n1,234\t1,5\n", types=types) == [{"a": 1.234, "b": 1.5}]
    with pytest.raises(mr.InputError, match=r"'1,5' on line 2 has a decimal comma. Pass decimal="):
        rows("a\tb\n1.234\t1,5\n", types=types)


def test_a_decimal_comma_is_no_separator():
    assert rows("1,5\n2,25\n", types=float, decimal=",") == [{"column 1": 1.5}, {"column 1": 2.25}]


def test_first_rows_without_a_good_value_are_no_title():
    options = {"columns": ["name", "n"], "types": {"n": float}}
    assert [row["n"] for row in rows("a,\nb,NA\nc,2\n", **options)] == [None, None, 2]
    with pytest.raises(mr.InputError, match=r"line 1: .*'\$3' is not a number"):
        rows("a,$3\nc,2\n", **options)


def test_typed_names_find_the_header_below_an_exports_details():
    text = "Account;DE123\n\nText;Amount\nx;-1,5\n"
    assert rows(text, types={"amount": float}) == [{"Text": "x", "Amount": -1.5}]


def test_a_typed_column_must_exist_in_some_spelling():
    assert rows("User ID,b\n1,x\n", types={"user_id": int})[0]["userId"] == 1
    with pytest.raises(mr.InputError, match="Did you mean 'rain'"):
        rows("rain,b\n1,x\n", types={"rian": int})
    with pytest.raises(mr.JobError, match="types must give int"):
        rows("a\n1\n", types={"a": bool})
