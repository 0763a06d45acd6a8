"""What course scripts use: nested blocks, scalars, macros, parameters, STREAM and the like."""

import shlex
import subprocess
import sys
from pathlib import Path

import cloudpickle
import pytest

import mrlab as mr
from tests.queries.test_pig import dumped

SALES = """
sales = LOAD 'sales' USING PigStorage(',') AS (who:chararray, item:chararray, price:int);
g = GROUP sales BY item;
everything = GROUP sales ALL;
total = FOREACH everything GENERATE SUM(sales.price) AS sum, COUNT_STAR(sales) AS n;
"""
PYTHON = shlex.quote(Path(sys.executable).as_posix())


@pytest.fixture
def shop(pig):
    Path("sales").write_text("ann,tea,4\nann,jam,7\nbob,tea,5\nbob,tea,5\ncy,bun,\ndee,jam,2\n")
    pig.execute(SALES)
    return pig


@pytest.fixture
def jobs(monkeypatch):
    """Each job that is run, with its input."""
    jobs, run = [], mr.Job.run

    def noted(job, input, **options):
        jobs.append((job, input))
        return run(job, input, **options)

    monkeypatch.setattr(mr.Job, "run", noted)
    return jobs


@pytest.mark.parametrize(
    ("block", "values"),
    [
        ("d = DISTINCT sales.who; GENERATE COUNT(d)", [1, 2, 2]),
        ("w = sales.who; d = DISTINCT w; GENERATE BagToString(d)", ["cy", "ann_dee", "ann_bob"]),
        ("f = FILTER sales BY price > 4; GENERATE SUM(f.price)", [None, 7, 10]),
        ("sales = FILTER sales BY price > 4; GENERATE COUNT(sales)", [0, 1, 2]),
        ("m = MAX(sales.price); f = FILTER sales BY price == m; GENERATE COUNT(f)", [0, 1, 2]),
        ("f = FILTER sales BY price * total.n > total.sum; GENERATE COUNT(f)", [0, 1, 3]),
        (
            "o = ORDER sales BY price DESC, who; l = LIMIT o 1; GENERATE FLATTEN(l.who)",
            ["cy", "ann", "bob"],
        ),
        ("o = ORDER sales BY who DESC; GENERATE BagToString(o.$2)", ["null", "2_7", "5_5_4"]),
        ("l = LIMIT sales COUNT(sales) - 1; GENERATE SIZE(l)", [0, 1, 2]),
        ("t = FOREACH sales GENERATE price * 2 AS p; GENERATE MIN(t.p)", [None, 4, 8]),
        ("t = FOREACH sales GENERATE FLATTEN(TOBAG(who, group)); GENERATE COUNT(t)", [2, 4, 6]),
        ("a = sales.who; b = sales.price; c = CROSS a, b; GENERATE SUM(c.price)", [None, 18, 42]),
    ],
)
def test_nested_foreach(shop, block, values):
    assert dumped(shop, f"FOREACH g {{ {block}; }}") == [(value,) for value in values]


def test_a_block_needs_no_semicolon_and_keeps_the_combiner(shop):
    result = shop.execute("r = FOREACH g { n = COUNT(sales); GENERATE group, n; } DUMP r")
    assert result.rows == [("bun", 1), ("jam", 2), ("tea", 3)]
    assert result.counters["Reduce input records"] == 3
    block = "{ o = ORDER raw BY $1; f = FILTER o BY $1 > 5; GENERATE f.$1; }"
    assert dumped(shop, f"FOREACH (GROUP raw ALL) {block}") == [([("10",), ("9",)],)]


def test_scalars(shop):
    assert dumped(shop, "FILTER sales BY price * 4 > total.sum") == [("ann", "jam", 7)]
    shares = dumped(shop, "FOREACH g GENERATE COUNT(sales) * 100 / (int) total.$1")
    assert shares == [(16,), (33,), (50,)]
    assert dumped(shop, "FOREACH (GROUP sales BY price > total.n) GENERATE COUNT(sales)") == [
        (1,),
        (4,),
        (1,),
    ]
    shop.execute("one = FILTER sales BY price == 7; none = FILTER sales BY price == 8;")
    assert dumped(shop, "FOREACH total GENERATE one.who, none.who") == [("ann", None)]
    assert dumped(shop, "FOREACH (CROSS one, total) GENERATE total.n") == [(6,)]
    with pytest.raises(mr.StepError, match=r"sales is used as a scalar.*more than one tuple"):
        dumped(shop, "FOREACH total GENERATE sales.who")


@pytest.mark.parametrize(
    ("items", "row"),
    [
        ("..name, $1..", (1, "Ada Lo", "Ada Lo", 36)),
        ("TOTUPLE(name .. age), TOTUPLE(*)", (("Ada Lo", 36), (1, "Ada Lo", 36))),
        ("CASE id WHEN 2 THEN 'b' WHEN 1 THEN 'a' END, CASE id WHEN 2 THEN 1 END", ("a", None)),
        (
            "CASE WHEN age > null THEN 1 ELSE 2 END, CASE WHEN id eq 1 THEN 1 ELSE .5 END",
            (None, 1.0),
        ),
        (
            "{(1, 'a'), (2, 'b')}, {}, ['k'#1]#'k', [name, id]",
            ([(1, "a"), (2, "b")], [], 1, {"Ada Lo": 1}),
        ),
        ("FLATTEN(['k'#age])", ("k", 36)),
        ("FLATTEN(['k'#age, 'j'#name]) AS key", ("k",)),
        ("(id == 1 ? {('none')} : TOKENIZE(name)).token", ([("none",)],)),
        ("(id == 2 ? {} : TOKENIZE(name)).token", ([("Ada",), ("Lo",)],)),
        ("(tuple(int, chararray)) STRSPLIT('1 2')", ((1, "2"),)),
        ("STRSPLIT('1 2') AS t:(a:int, b:int), TOKENIZE('a') AS b:bag{}", ((1, 2), [("a",)])),
        ("org.apache.pig.builtin.UPPER(name)", ("ADA LO",)),
    ],
)
def test_generate(pig, items, row):
    assert repr(dumped(pig, f"FOREACH people GENERATE {items}")[0]) == repr(row)


def test_ranges_in_keys_and_without_a_schema(shop):
    assert len(dumped(shop, "GROUP sales BY who..item")) == 5
    assert dumped(shop, "ORDER sales BY item.. DESC")[0] == ("bob", "tea", 5)
    assert dumped(shop, "FOREACH raw GENERATE 0, $1..")[2:] == [(0, "2.5"), (0,)]
    assert dumped(shop, "FOREACH raw GENERATE ..$2")[0] == ("1", "10", None)


def test_a_field_without_a_type_is_read_as_a_map(pig):
    Path("maps").write_text("[a#1,b#2]\n")
    assert dumped(pig, "FOREACH (LOAD 'maps' AS (m)) GENERATE m#'b'") == [("2",)]
    script = "a = FOREACH (LOAD 'maps' AS (m:map[int])) GENERATE m#'$key'; DUMP a"
    assert pig.execute(script, {"key": "a"}).rows == [(1,)]


def test_rank(shop):
    def ranks(operator):
        return [row[0] for row in dumped(shop, operator)]

    assert ranks("RANK sales BY price DESC") == [1, 2, 2, 4, 5, 6]
    assert ranks("RANK sales BY price DESC DENSE") == [1, 2, 2, 3, 4, 5]
    assert dumped(shop, "FOREACH (FILTER out BY rank_sales == 3) GENERATE who") == [("ann",)]
    assert dumped(shop, "RANK raw")[-1] == (4, "3")


def test_rank_numbers_tuples_in_the_order_of_the_relation(pig):
    numbers = [n**3 for n in range(200)]
    Path("numbers").write_text("".join(f"{n}\n" for n in numbers))
    grunt = mr.pig.Grunt(splits=7)
    grunt.execute("a = LOAD 'numbers' AS (n:int);")
    assert dumped(grunt, "RANK a") == list(enumerate(numbers, 1))
    assert dumped(grunt, "RANK (ORDER a BY n DESC PARALLEL 3)") == list(enumerate(numbers[::-1], 1))


def test_sample_draws_for_each_tuple_after_a_flatten(pig):
    Path("line").write_text("w " * 2000)
    pig.execute("w = FOREACH (LOAD 'line' AS (l:chararray)) GENERATE FLATTEN(TOKENIZE(l));")
    assert 400 < len(dumped(pig, "SAMPLE w 0.25")) < 600
    assert dumped(pig, "SAMPLE w 0") == []


def test_union_on_schema(pig):
    pig.execute("j = FOREACH (JOIN people BY id, orders BY id) GENERATE name, amount;")
    assert set(dumped(pig, "UNION ONSCHEMA j, orders")) >= {("Ada Lo", 9.0, None), (None, 9.0, 1)}
    assert pig.execute("DESCRIBE out").rows == [
        ("out: {people::name: chararray,amount: double,id: int}",)
    ]


def test_otherwise_all_keeps_nulls(pig):
    split = "SPLIT people INTO rest OTHERWISE ALL, old IF age > 30;"
    assert dumped(pig, "FOREACH rest GENERATE name", split) == [("Bo",), ("Cy",)]


def test_a_parameter_of_the_script_is_text_and_one_from_python_a_value(pig):
    script = """
        %declare test 'age > 9'
        %default who 'Bo';
        %declare greeting 'to $who'
        a = FILTER people BY $test OR name == '$who'; -- $nothing
        b = FOREACH a GENERATE name, '${greeting}s \\$who'; DUMP b;"""
    assert pig.execute(script).rows == [("Ada Lo", "to Bos $who"), ("Bo", "to Bos $who")]
    fresh = mr.pig.Grunt()
    fresh.execute("people = LOAD 'people' USING PigStorage(',') AS (id, name, age:int);")
    for grunt in fresh, pig:
        rows = grunt.execute(script, {"who": "x' OR 'a'=='a"}).rows
        assert rows == [("Ada Lo", "to x' OR 'a'=='as $who")]
    assert pig.execute(script.replace("'Bo'", "'Cy'")).rows[1][0] == "Cy"


def test_a_variable_may_follow_a_backslash_as_in_a_windows_path(pig):
    script = r"a = FOREACH people GENERATE 'data\\$file'; DUMP a"
    assert pig.execute(script, {"file": "x"}).rows[0] == ("data\\x",)


def test_run_with_parameters(pig):
    Path("s.pig").write_text("%default n 1\na = LIMIT people $n;\nDUMP a")
    assert len(pig.execute("run -param n=2 s.pig").rows) == 2
    assert len(pig.execute("run s.pig").rows) == 1


def test_macros(shop):
    Path("m.pig").write_text("""
        DEFINE top(rel, key, n) RETURNS best, rest {
            sales = FILTER $rel BY price > 4;  -- not the caller's }
            both = COGROUP sales BY $key, $rel BY $key;
            $best = FOREACH both { l = LIMIT sales $n; GENERATE COUNT(l), COUNT($rel); };
            $rest = named($rel, '$key');
        };
        DEFINE named(rel, text) RETURNS o { $o = FOREACH (LIMIT $rel 1) GENERATE '$text'; }
        DEFINE show(rel) RETURNS void { DUMP $rel; };""")
    shop.execute("IMPORT 'm.pig'; a, b = top(sales, 'item', $n);", {"n": 1})
    assert shop.execute("show(a);").rows == [(0, 1), (1, 2), (1, 3)]
    assert shop.execute("DUMP b").rows == [("item",)]
    assert len(shop.execute("DUMP sales").rows) == 6 and "both" not in repr(shop)
    assert dumped(shop, "FOREACH @ GENERATE *", "c = b;") == [("item",)]
    assert shop.execute("c = named(b, '$x'); DUMP c", {"x": "', 1, '"}).rows == [("', 1, '",)]


def test_stream(shop):
    Path("twice.py").write_text(
        "import sys\n"
        "for line in sys.stdin:\n"
        "    print(line.split(',')[0], line.count(','), sep='\\t')\n"
    )
    shop.execute(
        f"DEFINE cut `{PYTHON} twice.py` INPUT(stdin USING PigStorage(',')) SHIP('twice.py');"
    )
    assert dumped(shop, "STREAM total THROUGH cut AS (sum:int, commas:int)") == [(23, 1)]
    assert dumped(shop, "STREAM total THROUGH cut") == [("23", "1")]


@pytest.mark.skipif(sys.platform == "win32", reason="It needs a shell.")
def test_stream_through_a_pipeline(shop):
    assert dumped(shop, "STREAM total THROUGH `tr 2 9 | cut -f 1` AS (n:int)") == [(93,)]
    assert dumped(shop, r"STREAM total THROUGH `awk '{print \$2, \$NF}'`") == [("6 6",)]


def test_csv_is_stored_and_loaded_again(pig):
    text = 'id,title\n1,"Tea, ""green"""\n2,"two\nlines"\n3,\n'
    Path("t.csv").write_bytes(text.encode())
    pig.execute("""
        REGISTER /usr/lib/pig/piggybank.jar
        DEFINE Csv org.apache.pig.piggybank.storage.CSVExcelStorage();
        t = LOAD 't.csv' USING Csv(',', 'YES_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER')
            AS (id:int, title:chararray);
        STORE t INTO 'out' USING Csv(',', 'YES_MULTILINE', 'UNIX', 'WRITE_OUTPUT_HEADER');""")
    assert pig.execute("DUMP t").rows == [(1, 'Tea, "green"'), (2, "two\nlines"), (3, "")]
    assert Path("out/part-r-00000").read_bytes() == text.encode()


def test_rmf_lets_store_replace_only_an_earlier_output(pig):
    for count in 1, 2:
        pig.execute(f"fs -rm -f -r out\na = LIMIT people {count}; STORE a INTO 'out';")
    assert len(dumped(pig, "LOAD 'out'")) == 2
    with pytest.raises(mr.OutputError, match="already exists"):
        pig.execute("STORE a INTO 'out';")
    Path("out/notes.txt").write_text("mine")
    with pytest.raises(mr.OutputError, match=r"also holds notes\.txt"):
        pig.execute("rmf people; rmf out; STORE a INTO 'out';")
    assert Path("people").exists() and Path("out/notes.txt").exists()


def test_what_only_tunes_a_cluster_gets_a_note(pig):
    for script in (
        "SET pig.tmpfilecompression true",
        "j = JOIN people BY id, orders BY id USING 'skewed' PARALLEL 2",
        "g = GROUP people BY id USING 'collected'",
        "fs -get output/ .",
    ):
        assert "does nothing here" in pig.execute(script).message


@pytest.mark.parametrize(
    "operator",
    [
        "FOREACH g { o = ORDER sales BY item; l = LIMIT o 1; GENERATE FLATTEN(l); }",
        "FOREACH sales GENERATE price + one.price",
        "RANK sales BY price",
    ],
)
def test_the_jobs_pass_the_checker_and_run_on_workers(shop, operator, jobs):
    before = SALES + "one = FILTER sales BY price == 7;"
    result = shop.execute(f"{before} out = {operator}; DUMP out;")
    assert jobs and all(mr.check(job, input).ok for job, input in list(jobs))
    assert dumped(mr.pig.Grunt(workers=2), operator, before) == result.rows


def test_tasks_need_no_lark(shop, jobs):
    shop.execute("""
        c = LOAD 'sales' USING CSVExcelStorage() AS (who, item, price:int);
        d = FOREACH (GROUP c BY who) {
            o = ORDER c BY price; f = FILTER o BY price < total.n; u = DISTINCT f;
            GENERATE (tuple(int)) STRSPLIT('1'), FLATTEN(['k'#group]), u; }
        STORE (RANK (SAMPLE d 0.5)) INTO 'out' USING CSVExcelStorage();""")
    steps = [(job.reducer, [each.mapper for each in inputs]) for job, inputs in jobs]
    load = "import sys, pickle; sys.modules['lark'] = None; pickle.load(sys.stdin.buffer)"
    subprocess.run([sys.executable, "-c", load], input=cloudpickle.dumps(steps), check=True)


def test_dump_alone_and_quit(pig):
    assert len(pig.execute("a = LIMIT people 2; DUMP; quit\nDUMP people").rows) == 2


REFUSALS = """
a = FOREACH g { x = ^DISTINCT group; GENERATE x; } | group is not a bag
a = FOREACH g { x = FILTER sales BY ^prize > 1; GENERATE x; } | Did you mean 'price'
a = FOREACH sales GENERATE ^price..who | must come before
a = FOREACH sales GENERATE total.^summ | Did you mean 'sum'
a = GROUP raw BY ^$1.. | needs a last field
a = FOREACH sales GENERATE ^total | write total.field
a = UNION ONSCHEMA sales, ^raw | a name for each field of raw
a = SAMPLE sales ^10 | from 0 to 1
a = LIMIT sales ^total.n | LIMIT by a field or a scalar
a = ^CUBE sales BY CUBE(who, item) | CUBE and ROLLUP
a = GROUP sales BY who ^PARTITION BY x.Y | PARTITION BY
^ASSERT sales BY price > 0 | ASSERT is not
^fs -get output copy | fs -get is not supported
a = FOREACH sales GENERATE ^com.x.Stem(who) | from a jar
a = STREAM sales THROUGH ^`grep $word` | cannot be part of a command
a = STREAM sales THROUGH ^nothing | no command nothing
a = FILTER ^$word BY price > 1 | only a value
%declare day ^`date` | shell command
%declare long 'price > 1 AND price > 2' a = FILTER sales BY $long AND ^prize > 1 | Did you mean
a = ^tally(sales) | no macro tally
DEFINE m(r) RETURNS o { $o = m($r); }; ^a = m(sales) | calls itself
DEFINE m(r) RETURNS o { $o = FILTER $r BY x; }; ^a = m(sales) | In the macro m, at `$o = FILTER
DEFINE m(r) RETURNS o { o = $r; }; a = ^m(sales) | never assigns $o
DEFINE m(r) RETURNS o { $o = $r; }; ^a = m() | takes 1 argument
a = LOAD 'x' USING CSVExcelStorage(^',', 'MULTI') | NO_MULTILINE or YES_MULTILINE
"""


@pytest.mark.parametrize("case", REFUSALS.strip().split("\n"))
def test_a_refusal_names_the_feature(shop, case):
    script, words = case.split(" | ")
    with pytest.raises(mr.QueryError) as caught:
        shop.execute("DESCRIBE raw;\n" + script.replace("^", "") + ";", {"word": "sales"})
    assert words in str(caught.value)
    assert (caught.value.line, caught.value.column) == (2, script.index("^") + 1), caught.value


def test_parameters_cannot_grow_without_bound(pig):
    with pytest.raises(mr.QueryError, match="With its parameters put in"):
        pig.execute("%declare a 'xx'\n" + "%declare a '$a$a'\n" * 60)


def test_an_empty_field_of_csv_is_not_null_even_without_a_schema(pig):
    assert dumped(pig, "LOAD 'people' USING CSVLoader()")[2] == ("", "Cy", "7")
    assert dumped(pig, "LOAD 'people' USING PigStorage(',')")[2] == (None, "Cy", "7")
