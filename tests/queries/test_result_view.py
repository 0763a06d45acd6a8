"""A result shows exact values, has pages, and is complete where it describes something."""

import pytest
from IPython.core.interactiveshell import InteractiveShell

import mrlab as mr

DOUBLES = ["54321.06", "1234567.89", "0.1234567", "0.30000000000000004"]


def pig_on(tmp_path, lines, schema, script):
    (tmp_path / "in").write_text("\n".join(lines))
    load = f"a = LOAD '$file' AS ({schema});"
    return mr.pig.Grunt().execute(load + script, {"file": tmp_path / "in"})


def cells(result):
    return [cell for row in result.show().model()["rows"] for cell in row]


def test_doubles_are_shown_in_full_also_inside_a_bag(tmp_path):
    flat = pig_on(tmp_path, DOUBLES, "x:double", "DUMP a;")
    nested = pig_on(tmp_path, DOUBLES, "x:double", "b = GROUP a ALL; DUMP b;")
    assert cells(flat) == DOUBLES
    for value in DOUBLES:
        assert value in repr(flat) and f"({value})" in cells(nested)[1]


def test_the_pages_hold_every_row_once(tmp_path):
    view = pig_on(tmp_path, map(str, range(45)), "x:int", "DUMP a;").show()
    pages = [view.model()]
    while "next" in pages[-1]["pager"]:
        pages.append(view.answer(pages[-1]["pager"]["next"]))
    assert [row for page in pages for row in page["rows"]] == [[str(n)] for n in range(45)]
    assert pages[-1]["pager"] == {"text": "Rows 41–45 of 45", "previous": "rows:20"}


def test_a_cell_that_is_cut_says_how_much_is_missing(tmp_path):
    [cell] = cells(pig_on(tmp_path, ["x" * 2500], "x:chararray", "DUMP a;"))
    assert cell == "x" * 2000 + "… and 500 more characters"


def test_hive_describes_everything(tmp_path):
    hive, names = mr.hive.Warehouse(tmp_path), [f"column_{n}" for n in range(45)]
    hive.execute(f"CREATE TABLE t ({', '.join(f'{name} INT' for name in names)})")
    assert set(names) <= set(cells(hive.execute("DESCRIBE t")))
    assert len(hive.execute("SELECT * FROM t").show().model()["columns"]) == 45
    functions = hive.execute("SHOW FUNCTIONS")
    assert len(functions.rows) > 50 and all(name in repr(functions) for (name,) in functions.rows)


def test_pig_describes_and_illustrates_everything(tmp_path):
    schema = ", ".join(f"field_{n}:int" for n in range(250))
    assert "field_249" in repr(pig_on(tmp_path, ["1"], schema, "DESCRIBE a;"))
    lines = [letter * 150 for letter in "abc"]
    shown = cells(pig_on(tmp_path, lines, "x:chararray", "b = GROUP a ALL; ILLUSTRATE b;"))
    assert all(line in shown[-1] for line in lines)


@pytest.mark.parametrize(
    ("cell", "line"),
    [
        ("%%pig\n\nDUMP nosuch;", 3),
        ("%%hive found\nSHOW TABLES;\nSELECT x FROM nosuch;", 3),
        ("\n\n%%pig\nDUMP nosuch;", 4),
    ],
)
def test_an_error_in_a_magic_has_the_editors_line(cell, line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shell = InteractiveShell()
    mr.load_ipython_extension(shell)
    assert str(shell.run_cell(cell).error_in_exec).startswith(f"Line {line}, ")
