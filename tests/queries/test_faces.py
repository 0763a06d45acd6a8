"""The magics, the commands and the view of a result."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell

import mrlab as mr


def mrlab(*words):
    return subprocess.run([sys.executable, "-m", "mrlab", *words], capture_output=True, text=True)


def test_the_magics_keep_their_state_and_read_the_notebooks_variables(hive):
    shell = InteractiveShell()
    mr.load_ipython_extension(shell)
    shell.user_ns |= {"file": Path("orders"), "twice": lambda n: 2 * n}
    shell.run_cell_magic("hive", "found", "SELECT max(id) FROM people")
    assert shell.user_ns["found"].rows == [(7,)]
    shell.run_cell_magic(
        "pig", "", "DEFINE twice twice; a = LOAD '$file' AS (n:int); b = FILTER a BY n > 5;"
    )
    assert shell.run_cell_magic("pig", "", "c = FOREACH b GENERATE twice($0); DUMP c;").rows == [
        (18,)
    ]
    shell.user_ns["other"] = mr.hive.Warehouse("other")
    with pytest.raises(UsageError, match="Line 3, column 6: There is no table people"):
        shell.run_cell_magic("hive", "", "SELECT *\nFROM people")


def test_mrlab_hive(hive):
    Path("q.sql").write_text(
        "\ufeffSELECT id, tags, pair.n FROM nested WHERE id < 'c';\r\nSHOW DATABASES;",
        encoding="utf-8",
    )
    done = mrlab("hive", "-f", "q.sql", "--html", "q.html", "--workers", "1")
    assert (done.returncode, done.stdout) == (0, 'a\t["x","y","z"]\t7\nb\t[]\tNULL\ndefault\n')
    assert "Map input records=4" in done.stderr and "map only" in Path("q.html").read_text("utf-8")
    done = mrlab("hive", "-e", "SELECT nope FROM people")
    assert done.returncode == 2 and "Line 1, column 8" in done.stderr
    assert mrlab("hive", "-f", "missing.sql").returncode == 3


def test_mrlab_pig(hive):
    Path("mine.py").write_text("def twice(n):\n    return 2 * n\n")
    Path("s.pig").write_text(
        "DEFINE twice twice; a = LOAD '$in' AS (n:int, m:int); b = FILTER a BY n > 1;\n"
        "g = GROUP b BY twice(n); DESCRIBE b; DUMP g;"
    )
    done = mrlab("pig", "-x", "local", "-param", "in=orders", "--functions", "mine.py", "s.pig")
    assert done.stdout == "b: {n: int,m: int}\n(4,{(2,5)})\n(18,{(9,)})\n", done.stderr


def test_a_result_shows_rows_plan_and_each_job(hive):
    result = hive.execute(
        "SELECT city, count(*) n FROM people JOIN orders ON id = who GROUP BY city ORDER BY n"
    )
    model = json.loads(json.dumps(result.show().model()))
    assert model["rows"] == [["lima", "1"], ["oslo", "3"]]
    assert [node["label"] for node in model["plan"]["inputs"][0]["inputs"][0]["inputs"]] == [
        "people",
        "orders",
    ]
    assert "finish count(*)" in json.dumps(result.show().answer("job:1"))
    assert result.runs[1].why("oslo").pair_count == 3
