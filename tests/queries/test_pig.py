"""What SQLite cannot tell: bags, missing types and schemas, functions and the shell."""

from pathlib import Path

import pytest

import mrlab as mr
from tests.queries.conftest import LOADS


def dumped(pig, operator, before=""):
    return pig.execute(f"{before} out = {operator}; DUMP out;").rows


def test_nothing_runs_before_store_or_dump(pig):
    calls = []
    script = (
        "DEFINE f f; a = LOAD 'later' AS (x); b = FOREACH a GENERATE f(1); DESCRIBE b; EXPLAIN b;"
    )
    assert pig.execute(script, {"f": calls.append}).plan.jobs == 1 and calls == []
    Path("later").write_text("x\n")
    assert pig.execute("dump b").rows == [(None,)] and calls == [1]


def test_cogroup_keeps_each_inputs_null_keys_apart(pig):
    assert dumped(pig, "COGROUP people BY id, orders BY id") == [
        (None, [(None, "Cy", 7)], []),
        (None, [], [(None, 2.5)]),
        (1, [(1, "Ada Lo", 36)], [(1, 10.0), (1, 9.0)]),
        (2, [(2, "Bo", None)], []),
        (3, [], [(3, None)]),
    ]
    assert [row[0] for row in dumped(pig, "COGROUP people BY id INNER, orders BY id INNER")] == [1]


def test_count_skips_a_null_first_field_and_gets_a_combiner(pig):
    result = pig.execute(
        "g = GROUP orders ALL; c = FOREACH g GENERATE group, COUNT(orders), COUNT_STAR($1), "
        "SUM(orders.amount); DUMP c;"
    )
    assert (result.rows, result.counters["Reduce input records"]) == ([("all", 3, 4, 21.5)], 1)
    assert (
        pig.execute("SET pig.exec.nocombiner true; DUMP c;").counters["Reduce input records"] == 4
    )
    assert dumped(pig, "FOREACH g GENERATE TOP(1, 1, orders), orders.amount") == [
        ([(1, 10.0)], [(10.0,), (9.0,), (2.5,), (None,)])
    ]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("7 / 2", 3),
        ("-7 / 2", -3),
        ("7 / 2.0", 3.5),
        ("age / 0", None),
        ("(double) age / 8", 4.5),
        ("(int) name", None),
        ("(chararray) age", "36"),
        ("1 + 2 * 3 - -1", 8),
        ("(age > null ? 1 : 2)", None),
        ("(not age < 3 and name matches 'Ada.*' ? 'yes' : 'no')", "yes"),
        ("name MATCHES 'Ada'", False),
        ("TOKENIZE(name)", [("Ada",), ("Lo",)]),
        ("STRSPLIT('a.b..', '\\\\.')", ("a", "b")),
        ("STRSPLIT(name).$1", "Lo"),
        ("CONCAT(UPPER(name), '!', null)", None),
        ("SUBSTRING(name, 1, 3)", "da"),
        ("REPLACE(name, '[a-z]', '')", "A L"),
        ("REGEX_EXTRACT(name, ' (.*)', 1)", "Lo"),
        ("(SIZE(name), INDEXOF(name, 'L'), STARTSWITH(name, 'A'), TRIM(' a '))", (6, 4, True, "a")),
        ("(ROUND(-2.5), FLOOR(2.7), ABS(-age), SQRT(4))", (-2, 2.0, 36, 2.0)),
        ("BagToString(TOBAG(1, 2), '+')", "1+2"),
        ("IsEmpty(TOKENIZE(''))", True),
    ],
)
def test_expressions(pig, expression, value):
    assert repr(dumped(pig, f"FOREACH people GENERATE {expression}")[0]) == repr((value,))


def test_without_a_schema_or_types(pig):
    assert dumped(pig, "FILTER raw BY $0 IS NOT NULL") == [("1", "10"), ("1", "9"), ("3",)]
    assert dumped(pig, "FOREACH raw GENERATE $1 * 2, $1 + $1, $7")[0] == (20, 20.0, None)
    assert [row[1:] for row in dumped(pig, "ORDER raw BY $1")] == [(), ("10",), ("2.5",), ("9",)]
    assert dumped(pig, "FOREACH g GENERATE group, SUM(raw.$1)", "g = GROUP raw BY $0;") == [
        (None, 2.5),
        ("1", 19.0),
        ("3", None),
    ]
    assert dumped(pig, "JOIN people BY id, raw BY $0")[0] == (1, "Ada Lo", 36, "1", "10")
    assert {len(row) for row in dumped(pig, "UNION people, orders")} == {2, 3}
    assert pig.execute("DESCRIBE out").rows == [("Schema for out unknown.",)]
    assert list(pig.execute("DUMP raw").to_frame()) == ["$0", "$1"]


def test_a_wrong_separator_is_counted_and_told(pig):
    result = pig.execute("a = LOAD 'people' AS (id:int, name); DUMP a;")
    assert result.rows == [(None, None)] * 3 and result.unparsed == 3
    assert "3 lines with too few fields" in str(result)


def test_describe_and_illustrate(pig):
    pig.execute(
        "j = JOIN people BY id, orders BY id; g = GROUP j BY (name, age); f = FOREACH g GENERATE "
        "FLATTEN(group), AVG(j.amount) AS mean;"
    )
    assert pig.execute("DESCRIBE f").rows == [
        ("f: {group::name: chararray,group::age: int,mean: double}",)
    ]
    assert "j: {(people::id: int,people::name: chararray," in pig.execute("DESCRIBE g").rows[0][0]
    assert pig.execute("ILLUSTRATE f").rows[-2:] == [
        ("g", "((Ada Lo,36),{(1,Ada Lo,36,1,10.0),(1,Ada Lo,36,1,9.0)})"),
        ("f", "(Ada Lo,36,9.5)"),
    ]


def test_store_and_load_again(pig):
    stored = pig.execute(
        "g = GROUP people BY age > 9 PARALLEL 2; STORE g INTO 'out' USING PigStorage('|');"
    )
    assert (stored.rows, len(stored.runs)) == ([], 1)
    assert Path("out/part-r-00000").read_text() == "|{(2,Bo,)}\ntrue|{(1,Ada Lo,36)}\n"
    loaded = dumped(
        pig,
        "LOAD 'out' USING PigStorage('|') AS (old:boolean, b:bag{t:tuple(id:int, name:chararray, "
        "age:int)})",
    )
    assert loaded == pig.execute("DUMP g").rows
    with pytest.raises(mr.OutputError, match="already exists"):
        pig.execute("STORE people INTO 'out';")
    with pytest.raises(mr.StepError, match="holds the separator"):
        pig.execute("STORE people INTO 'spaces' USING PigStorage(' ');")
    assert not Path("spaces").exists()
    Path("maps").write_text("[a#1,b#2]\t(x,y)\n")
    assert dumped(
        pig, "FOREACH m GENERATE n#'b' + 1, t.q", "m = LOAD 'maps' AS (n:map[int], t:(p, q));"
    ) == [(3, "y")]


@pytest.mark.parametrize("where", [{}, {"workers": 2}])
def test_python_functions(pig, where):
    def initials(name) -> list:
        return [word[0] for word in name.split()]

    def spread(bag) -> int:
        return len(bag)

    grunt = mr.pig.Grunt(
        {"initials": initials, "spread": spread, "untyped": lambda n: 1 / n}, **where
    )
    grunt.execute(
        LOADS + "DEFINE letters initials; DEFINE spread spread(); DEFINE inverse untyped;"
    )
    assert dumped(grunt, "FOREACH people GENERATE id, FLATTEN(letters(name)) AS letter") == [
        (1, "A"),
        (1, "L"),
        (2, "B"),
        (None, "C"),
    ]
    assert dumped(grunt, "FOREACH g GENERATE spread(orders) / 3", "g = GROUP orders ALL;") == [(1,)]
    with pytest.raises(mr.StepError, match="people, line 2") as caught:
        dumped(grunt, "FOREACH people GENERATE inverse(age)")
    assert isinstance(caught.value.__cause__, TypeError)


def test_split_cross_run_and_exec(pig):
    Path("more.pig").write_text(
        "/* two\nlines */ SPLIT people INTO old IF age > 9, young IF age <= 9; -- no more\n"
    )
    Path("loop.pig").write_text("RUN loop.pig")
    assert dumped(pig, "CROSS old, young", "run more.pig;") == [(1, "Ada Lo", 36, None, "Cy", 7)]
    with pytest.raises(
        mr.QueryError, match=r"more\.pig, line 2, column 16: There is no relation people"
    ):
        pig.execute("exec 'more.pig'")
    with pytest.raises(mr.QueryError, match="without end"):
        pig.execute("RUN loop.pig")


REFUSALS = """
DUMP ^peple | Did you mean 'people'
^DUMPP people | Did you mean 'DUMP'
^FILTER people BY id > 1 | Give its result a name
a = ^FLITER people BY id > 1 | Did you mean 'FILTER'
a = FILTER people ^id > 1 | Expected BY
a = FILTER people BY ^nmae == 'x' | Did you mean 'name'
a = FILTER people BY id ^= 1 | write ==
a = FILTER people BY name == ^"x" | single quotes
a = FILTER people BY name == ^'x | never closed
a = FILTER people BY ^name > 1 | is a chararray
a = FILTER people BY ^name | of type chararray, and a condition is needed
a = FILTER people BY ^$3 > 1 | from $0 to $2
a = FILTER raw BY ^id > 1 | has no schema
a = LIMIT people 2 ^b = LIMIT a 1 | a semicolon
a = LIMIT people ^1.5 | whole number
a = LOAD 'x' AS (n:^string) | text is chararray
a = LOAD 'x' AS (n, ^n) | Two fields
a = LOAD 'x' ^USING JsonLoader() | PigStorage
a = LOAD 'x' USING PigStorage(^'::') | one character
a = FOREACH people GENERATE ^count(id) | Did you mean 'COUNT'
a = FOREACH people GENERATE ^SUM(age) | First GROUP
g = GROUP people ALL; a = FOREACH g GENERATE SUM(^age) | Write people.age
g = GROUP people ALL; a = FOREACH g GENERATE ^SUM(people) | one field of a bag
g = GROUP people ALL; a = FOREACH g GENERATE MAX(people.^agee) | Did you mean 'age'
g = GROUP people ALL; a = FOREACH g { x = DISTINCT people; ^} | GENERATE
a = FOREACH people GENERATE ^id AS (a, b) | AS names 2
j = JOIN people BY id, orders BY id; a = FOREACH j GENERATE ^id | people::id or orders::id
a = JOIN people BY id, ^people BY id | appears twice
a = JOIN ^people BY id, orders BY id LEFT | An outer join takes exactly two
a = JOIN people BY id FULL, orders BY id USING ^'replicated' | inner or a left
a = JOIN people BY id, orders BY id USING ^'skewd' | Did you mean 'skewed'
a = JOIN people BY (id, age), orders BY ^id | has 1 fields
^REGISTER 'x.py' USING jython AS x | DEFINE
DEFINE f ^os.system | no Python function os.system
SET ^pig.x 1 | not supported
"""


@pytest.mark.parametrize("case", REFUSALS.strip().split("\n"))
def test_a_refusal_has_its_place_and_advice(pig, case):
    script, words = case.split(" | ")
    with pytest.raises(mr.QueryError) as caught:
        pig.execute("DESCRIBE raw;\n" + script.replace("^", "") + ";")
    assert words in str(caught.value)
    assert (caught.value.line, caught.value.column) == (2, script.index("^") + 1), caught.value
