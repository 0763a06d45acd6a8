"""No view of a query's jobs holds text from a column that the query does not read."""

import json
import re

import pytest

import mrlab as mr
from tests.views.drawn import decoded

# No page has these letters otherwise, so even one of them in the close-up of a split is found.
SECRET = "жюяф"
STAFF = "".join(f"{team},{SECRET},{pay}\n" for team, pay in [("red", 3), ("blue", "x"), ("red", 5)])
STAFF += f"blue,{SECRET},1,{SECRET}\n"


@pytest.fixture
def staff(tmp_path):
    (tmp_path / "staff").write_text(STAFF, encoding="utf-8")
    return {"staff": (tmp_path / "staff").as_posix()}


def in_hive(query, staff, folder, **options):
    table = """CREATE EXTERNAL TABLE staff (team STRING, diagnosis STRING, pay INT)
        ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '$staff';"""
    return mr.hive.Warehouse(folder / "warehouse", **options).execute(table + query, staff)


def in_pig(script, staff, functions=None):
    loads = """
        staff = LOAD '$staff' USING PigStorage(',') AS (team:chararray, diagnosis, pay:int);
        raw = LOAD '$staff' USING PigStorage(',');"""
    return mr.pig.Grunt(functions, splits=2).execute(f"{loads} {script} DUMP r;", staff)


def holds_secret(text):
    return any(letter in text or json.dumps(letter)[1:-1] in text for letter in SECRET)


def all_that_is_shown(result, folder):
    """The saved page, which has every view and setting of each job, and what notebooks show."""
    texts = [result.save_html(folder / "page.html").read_text(encoding="utf-8"), repr(result)]
    for run in result.runs:
        texts += [repr(list(run.trace)), decoded(run.show().picture())]
        texts += [repr(run.why(key).lines) for key, _ in run.output[:1]]
    return "\n".join(texts)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT team, sum(pay) FROM staff GROUP BY team",
        "SELECT count(*) FROM staff",
        "SELECT team FROM (SELECT * FROM staff ORDER BY pay LIMIT 3) s",
        "SELECT /*+ MAPJOIN(b) */ a.team FROM staff a JOIN staff b ON a.pay = b.pay",
        "WITH s AS (SELECT * FROM staff LIMIT 9) SELECT team FROM s UNION ALL SELECT pay FROM s",
    ],
)
def test_hive_shows_no_unread_column(query, staff, tmp_path):
    assert not holds_secret(all_that_is_shown(in_hive(query, staff, tmp_path, splits=2), tmp_path))


@pytest.mark.parametrize(
    "script",
    [
        "f = FILTER raw BY $2 > 1; r = FOREACH f GENERATE $0;",
        "j = JOIN staff BY team, raw BY $0; r = FOREACH j GENERATE $0, $5;",
        "c = FOREACH raw GENERATE *; j = JOIN raw BY $0, c BY $0; r = FOREACH j GENERATE $0;",
        "g = GROUP raw BY $0; r = FOREACH g GENERATE group, raw.$2;",
        "g = GROUP staff BY team; f = FILTER g BY COUNT(staff) > 1; r = FOREACH f GENERATE group;",
        "g = COGROUP staff BY team, raw BY $0; r = FOREACH g GENERATE staff.pay, IsEmpty(raw);",
        "g = GROUP staff BY team; f = FOREACH g GENERATE FLATTEN($1); r = FOREACH f GENERATE $2;",
    ],
)
def test_pig_shows_no_unread_field(script, staff, tmp_path):
    assert not holds_secret(all_that_is_shown(in_pig(script, staff), tmp_path))


@pytest.mark.parametrize("schema", ["", "AS (name:chararray, team:chararray)"])
@pytest.mark.parametrize("step", ["FOREACH g GENERATE *", "FILTER g BY true", "LIMIT g 5"])
def test_counting_a_bag_skips_a_null_first_field_and_shows_no_other(schema, step, tmp_path):
    (tmp_path / "staff").write_text(f"{SECRET}\tred\n\tred\n{SECRET}\tred\n", encoding="utf-8")
    script = f"""a = LOAD '$file' {schema}; g = GROUP a BY $1; h = {step};
        direct = FOREACH g GENERATE COUNT(a); later = FOREACH h GENERATE COUNT(a);
        r = UNION direct, later; DUMP r;"""
    result = mr.pig.Grunt().execute(script, {"file": tmp_path / "staff"})
    assert result.rows == [(2,), (2,)]
    assert not holds_secret(all_that_is_shown(result, tmp_path))


def test_an_unread_partition_column_is_not_in_the_page(staff, tmp_path):
    script = """CREATE TABLE parted (team STRING) PARTITIONED BY (diagnosis STRING);
        INSERT INTO parted SELECT team, diagnosis FROM staff;
        SELECT team, count(*) FROM parted GROUP BY team"""
    page = in_hive(script, staff, tmp_path).save_html(tmp_path / "page.html")
    assert not holds_secret(page.read_text(encoding="utf-8"))


def test_the_fields_that_are_looked_at_in_a_bag_are_all_there(staff):
    script = """
        g = GROUP staff BY team; a = FOREACH g GENERATE group AS k, staff AS members;
        f = FILTER a BY SUM(members.pay) > 1; r = FOREACH f GENERATE members.diagnosis;"""
    assert in_pig(script, staff).rows == [([(SECRET,), (SECRET,)],)]


def test_the_views_still_show_what_was_read_and_where(staff, tmp_path):
    result = in_hive("SELECT team, sum(pay) FROM staff GROUP BY team", staff, tmp_path, splits=2)
    [run] = result.runs
    assert run.why("red").lines == ["red,********,3", "red,********,5"]
    [boundary] = run.show("splits").model()["tabs"][0]["model"]["files"][0]["boundaries"]
    assert re.fullmatch(r"red,\*{8},5↵", "".join(cell["text"] for cell in boundary["cells"]))
    assert "skip the unused fields" in json.dumps(run.show("stepper").model())


def test_a_column_that_is_read_is_shown(staff, tmp_path):
    result = in_hive("SELECT team FROM staff WHERE diagnosis != ''", staff, tmp_path)
    assert holds_secret(all_that_is_shown(result, tmp_path))


def test_an_error_does_not_quote_an_unread_field(staff):
    script = "DEFINE broken broken; r = FOREACH staff GENERATE broken(pay);"
    with pytest.raises(mr.StepError, match=r"'\*+,\*+,3'") as caught:
        in_pig(script, staff, {"broken": lambda pay: pay / 0})
    assert not holds_secret(str(caught.value))
