import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mrlab as mr

ROWS = [{"city": "Oslo", "temp": "9"}, {"city": "Lima", "temp": "21"}]


def run(text, splits=1, **options):
    return mr.Job().run(mr.CsvInput(mr.text(text), **options), splits=splits)


def rows(text, splits=1, **options):
    return [row for _, row in run(text, splits, **options).output]


cells = st.text('a,;"\n\r\té', max_size=6).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(cells, cells), max_size=6), st.sampled_from(",;\t|"), st.integers(1, 30))
def test_any_split_size_reads_each_row_once(table, separator, size):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("a", "b"), *table])
    quote = "auto" if separator in ",;" else '"'  # or else a quoted row may look like two rows
    output = (
        mr.Job().run(mr.CsvInput(mr.text(text.getvalue()), quote=quote), split_size=size).output
    )
    assert [(row["a"], row["b"]) for _, row in output] == table


@pytest.mark.parametrize("splits", [1, 6])
@pytest.mark.parametrize(
    "text",
    [
        "city,temp\nOslo,9\nLima,21",
        "\ufeffcity;temp\r\nOslo;9\r\nLima;21\r\n",
        "city\ttemp\rOslo\t9\rLima\t21\r",
        'city, temp\n"Oslo", "9"\nLima, 21\n',
        "\n\ncity,temp\n\nOslo,9\n,\nLima,21\n \n",
        "Weather\ncity,temp\nOslo,9\nLima,21\n",
        "Weather, as measured\n\ncity;temp\nOslo;9\nLima;21\n",
        "Weather,\n,\ncity,temp\nOslo,9\nLima,21\n",
        "city,temp,,\nOslo,9,,\nLima,21,,\n",
        "city,temp\nOslo,9\n\ufeffcity,temp\nLima,21\n",
        "city,temp\n Oslo ,9\nLima,\xa021\n",
        "sep=;\ncity;temp\nOslo;9\nLima;21\n",
    ],
)
def test_as_people_save_it(text, splits):
    assert rows(text, splits) == ROWS


def test_decimal_commas_do_not_hide_the_semicolon():
    assert rows("a;b\n1,5;2,5\n3,5;4,5\n")[0] == {"a": "1,5", "b": "2,5"}


def test_a_single_column_may_hold_separators():
    assert rows("tags\nx\na;b\ny\n") == [{"tags": "x"}, {"tags": "a;b"}, {"tags": "y"}]


def test_each_file_has_its_own_header():
    assert rows({"a": "city,temp\nOslo,9\n", "b": "temp;city\n21;Lima", "c": ""}) == ROWS


def test_columns_are_found_in_any_letter_case():
    [row] = rows("City,TEMP\nOslo,9\n")
    assert (row["city"], row.get("temp"), "Temp" in row, row.get("rain")) == (
        "Oslo",
        "9",
        True,
        None,
    )
    with pytest.raises(KeyError, match=r"no column 'rain'.*\['City', 'TEMP'\]"):
        row["rain"]


def test_skipped_rows_are_counted_and_shown(capsys):
    counters = run("Weather\n\ncity,temp\n\nOslo,9\n,\n", splits=4).counters
    assert counters.groups["Skipped"] == {"empty rows": 2, "rows above the table": 1}
    assert "Skipped empty rows: 2; rows above the table: 1." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n1,2,3\n", "line 3: this row has 3 fields"),
        ("a,b\n1,2\n1\n", "line 3: this row has 1 fields"),
        ('a,b\n1,2\n"open,3\n4,5\n', "line 3: a quote in this row is not closed"),
        ('"a,b\n1,2\n', "line 1: a quote"),
        ("a,b\n,kg\nx,1\ny,2\n", "line 2: this row has 'kg' above a column of numbers"),
        ("a,b\nx,1\ny,2\nTotal,3\n,\n", "line 4: the last row begins with 'Total'"),
        ("a,b\nx,1\ny,2\nTotal,3\nSource: us,\n", "line 4: the last row begins with 'Total'"),
        ("a,a\n1,2\n", "line 1: the header has 'a' twice"),
        ("a,b;c\n1,2;3\n", "Say which, with separator="),
        ("Names\nfirst,last\nAda,King\n", "line 1: .*title above the header, pass skip=1"),
        ("Weather, 2024\ncity,day,temp\nOslo,1,9\n", "line 2: .*set skip="),
    ],
)
def test_what_is_ambiguous_or_broken_is_named(text, message):
    with pytest.raises(mr.InputError, match=message):
        rows(text)


def test_the_remedies_work():
    assert rows("Names\nfirst,last\nAda,King\n", skip=1) == [{"first": "Ada", "last": "King"}]
    assert rows('a\tb\n"Al" Y\t2\n', quote=None) == [{"a": '"Al" Y', "b": "2"}]
    assert rows("a,b;c\n1,2;3\n", separator=";") == [{"a,b": "1,2", "c": "3"}]


def test_error_names_the_line_where_the_row_starts():
    def number(offset, row):
        yield row["a"], int(row["b"])

    with pytest.raises(mr.StepError) as caught:
        mr.Job(mapper=number).run(mr.CsvInput(mr.text('a,b\n"x\ny",1\n"p\nq",z\n')))
    assert caught.value.line == 4


@pytest.mark.parametrize(
    "text",
    [
        "name,\nAnn,\nBob,\nCy,left\nDi,\n",
        "word,\nthe,many\nof,3\n",
        "genres\nAction|Comedy\nDrama|War\nDrama|1990\n",
        "oslo,9\nlima,21\n",
    ],
)
def test_data_is_never_taken_for_a_title_or_a_header(text):
    with pytest.raises(mr.InputError, match="skip="):
        rows(text)


def test_headers_of_years_and_files_without_a_header():
    assert rows("city,2019\nOslo,9\n") == [{"city": "Oslo", "2019": "9"}]
    assert rows("Oslo,9\nLima,21\n", splits=3, columns=["city", "temp"]) == ROWS


def test_spaces_are_data_only_in_quotes():
    assert rows('a,b\n x ," y "\n') == [{"a": "x", "b": " y "}]
    assert rows('a , b\n x , "y, z"\n') == [{"a": "x", "b": "y, z"}]


def test_an_accent_is_one_character_however_it_was_saved():
    assert rows("city\nSa\u0303o\n") == [{"city": "S\xe3o"}]


@pytest.mark.parametrize("splits", [1, 9])
def test_only_the_last_row_can_be_a_total(splits):
    text = "a,b\ntotal,1\ny,2\nTotal,3\n\n"
    assert [row["b"] for row in rows(text, splits, total_row=True)] == ["1", "2"]
    assert [row["b"] for row in rows(text, splits, total_row=False)] == ["1", "2", "3"]
    assert len(rows("a,b\ntotal,1\ny,2\n", splits)) == 2


def test_bad_rows_can_be_skipped_and_counted():
    result = run("a,b\nx,1\ny\nz,two\n", types={"b": int}, bad_rows="skip")
    assert (len(result.output), result.counters["Skipped", "bad rows"]) == (1, 2)


def test_a_keyword_of_pandas_is_answered_with_ours():
    with pytest.raises(mr.JobError, match=r"no keyword 'sep'.*separator"):
        mr.CsvInput("a.csv", sep=";")
    with pytest.raises(mr.JobError, match="Did you mean 'encoding'"):
        mr.KeyValueInput("a.txt", encodng="cp1252")


def test_a_job_may_bring_its_own_format(tmp_path):
    job = mr.Job(lambda offset, row: [(row["city"], row["temp"])], input_format=mr.CsvInput)
    (path := tmp_path / "a.csv").write_bytes("city;temp\nKöln;9\n".encode("cp1252"))
    text = mr.TextInput(path, encoding="cp1252")
    assert job.run(text).output == mr.Pipeline(job).run(text).output == [("Köln", "9")]
    assert mr.check(job, text).ok
    with pytest.raises(mr.StepError, match=r"use mr\.CsvInput"):
        job.replace(input_format=None).run(text)
