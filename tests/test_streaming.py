import gzip
import sys
import zipfile

import psutil
import pytest

import mrlab as mr
from tests.backends.conftest import wait_for

STORY = "the cat\nthe dög\n\nthe end\n"
MAPPER = """import sys
for line in sys.stdin:
    for word in line.split():
        print(word, 1, sep="\\t")
"""
REDUCER = """import itertools, sys
pairs = (line.rstrip("\\n").split("\\t") for line in sys.stdin)
for word, group in itertools.groupby(pairs, lambda pair: pair[0]):
    print(word, sum(int(count) for _, count in group), sep="\\t")
"""
MUCH = mr.text("a line of some length\n" * 50_000)
IMPATIENT = {"mapreduce.task.timeout": 700}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "map.py").write_text(MAPPER)
    (tmp_path / "reduce.py").write_text(REDUCER)
    return tmp_path


def sh(script):
    return mr.streaming(["sh", "-c", script])


def mapped(mapper, input=None, **conf):
    return mr.Job(mapper, reducers=0).run(input or mr.text(STORY), conf=conf)


def test_word_count_has_the_counters_of_the_same_job_in_text(word_count):
    def words(offset, line):
        yield from ((word, "1") for word in line.split())

    def total(word, counts):
        yield word, str(sum(map(int, counts)))

    reducer = mr.streaming("python reduce.py")
    scripts, functions = (
        job.run(mr.text(STORY), splits=2, reducers=2)
        for job in (mr.Job(mr.streaming("map.py"), reducer, reducer), mr.Job(words, total, total))
    )
    assert (scripts.parts, scripts.counters) == (functions.parts, functions.counters)
    assert dict(scripts.output) == {"cat": "1", "dög": "1", "end": "1", "the": "3"}


def test_a_line_is_cut_at_the_nth_separator_or_is_all_key():
    lines = mr.text("a.b.c.d\na.b\na\n")
    conf = {"stream.map.output.field.separator": ".", "stream.num.map.output.key.fields": 2}
    assert mapped(mr.streaming("cat"), lines, **conf).output == [
        ("a.b", "c.d"),
        ("a.b", ""),
        ("a", ""),
    ]


def test_keys_are_text_and_a_reducer_gets_the_trailing_tab():
    job = mr.Job(mr.streaming("cat"), mr.streaming("tr '\\t' '|'"))
    assert job.run(mr.text("9\n10\n")).output == [("10|", ""), ("9|", "")]


def test_only_plain_text_input_loses_its_key():
    cat = mr.streaming("cat")
    assert mapped(cat, mr.NLineInput(mr.text("a\nb\n"), lines=2)).output == [("0", "a"), ("2", "b")]
    assert mapped(cat, mr.KeyValueInput(mr.text("k\tv"))).output == [("k", "v")]
    assert mapped(cat, mr.records({(1, 2): 0.5})).output == [("1", "2\t0.5")]


def test_bytes_that_are_not_utf8_pass_through(folder):
    input = mr.text(b"caf\xe9\r\n", errors="surrogateescape")
    mr.Job(mr.streaming("cat"), mr.streaming("cat")).run(input, output="out")
    assert (folder / "out/part-r-00000").read_bytes() == b"caf\xe9\t\n"


def test_what_a_reducer_without_input_writes_is_dropped():
    run = mr.Job(mr.streaming("cat"), mr.streaming("wc -l"), reducers=3).run(mr.text("a\n"))
    assert [key.strip() for key, _ in run.output] == ["1"]


def test_a_string_is_cut_by_hadoops_rules_with_a_note(capsys):
    assert mapped(mr.streaming(r"echo a\\b x='y z'")).output == [(r"a\\b x= y z", "")]
    assert "a backslash stays" in capsys.readouterr().out


def test_the_checker_finds_a_combiner_that_changes_keys():
    job = mr.Job(mr.streaming("cat"), combiner=mr.streaming("uniq -c"))
    assert "combiner" in str(mr.check(job, mr.text(STORY)).findings[0])


def test_a_script_may_print_as_much_as_a_compressed_input_holds():
    packed = mr.text({"a.gz": gzip.compress(b"a line\n" * 20_000)})
    run = mapped(mr.streaming("cat"), packed, **{"mrlab.call.max.pairs": 1000})
    assert len(run.output) == 20_000


def test_an_archive_that_the_command_names_stays_a_file(folder):
    zipfile.ZipFile(folder / "side.zip", "w").close()
    assert mapped(sh("test -f side.zip && echo file")).output == [("file", "")]


def test_stderr_has_counters_status_and_the_log():
    said = [
        "reporter:counter:G,n,2",
        "reporter:counter:G,n,3",
        "reporter:status:fine",
        "hello",
        "reporter:counter:G,a,b,1",
    ]
    run = mapped(sh("; ".join(f"echo {line} >&2" for line in said)))
    assert run.counters.groups["G"] == {"n": 5}
    assert [line[:7] for line in run.logs["map 0"].splitlines()] == ["hello", "Ignored"]


def test_properties_are_variables_under_old_and_new_names(folder):
    (folder / "in.txt").write_text("x\n")
    run = mapped(mr.streaming("env", env={"OWN": 7}), "in.txt", **{"my.name-x": "$(a b)"})
    found = dict(key.split("=", 1) for key, _ in run.output if "=" in key)
    assert found["map_input_file"] == found["mapreduce_map_input_file"] == f"file:{folder}/in.txt"
    assert (found["mapred_task_partition"], found["mapreduce_task_ismap"]) == ("0", "true")
    assert (found["OWN"], found["my_name_x"], found["mapred_reduce_tasks"]) == ("7", "$(a b)", "0")
    assert found["mapreduce_task_attempt_id"] == "attempt_local_0001_m_000000_0"


def test_a_script_has_its_own_folder_with_the_cache(folder):
    (folder / "stop.txt").write_text("the\n")
    script = sh("name=stop; cat $name.txt && echo spoilt > $name.txt")
    with pytest.raises(mr.StepError, match=r"folder holds nothing. Add files"):
        mapped(script)
    assert mr.Job(script, cache="stop.txt").run(mr.text("")).output == [("the", "")]
    assert (folder / "stop.txt").read_text() == "the\n"


def test_a_script_in_a_folder_above_or_below(folder, monkeypatch):
    (folder / "a b").mkdir()
    (folder / "a b/inner.py").write_text(MAPPER)
    assert len(mapped(mr.streaming("python 'a b/inner.py'")).output) == 6
    monkeypatch.chdir("a b")
    assert len(mapped(mr.streaming("python ../map.py")).output) == 6


@pytest.mark.parametrize(
    ("mapper", "input", "conf", "message"),
    [
        (
            mr.streaming([sys.executable, "-c", "1 / 0"]),
            None,
            {},
            r"status 1(.|\n)*\| ZeroDivisionError",
        ),
        (sh("kill -9 $$"), MUCH, {}, "ended by signal 9"),
        (sh("sleep 600"), MUCH, IMPATIENT, "For 0.7 s the script took no input"),
        (sh("sleep 600 & exit 0"), None, IMPATIENT, "mapreduce.task.timeout"),
        (sh("exec >&- 2>&-; sleep 600"), None, IMPATIENT, "mapreduce.task.timeout"),
        (sh("yes noise >&2"), None, IMPATIENT, r"\| noise"),
        (mr.streaming("head -1"), MUCH, {}, "broken pipe"),
        (mr.streaming("yes"), None, {"mrlab.call.max.pairs": 10_000}, "still going"),
        (
            mr.streaming("cat /dev/zero"),
            None,
            {"mrlab.record.max.bytes": "1m"},
            "without a line break",
        ),
        (mr.streaming("no-such-program x"), None, {}, "There is no program 'no-such-program'"),
    ],
)
def test_a_bad_script_gives_an_error_and_is_ended(mapper, input, conf, message):
    before = set(psutil.Process().children(recursive=True))
    with pytest.raises(mr.StepError, match=message):
        mapped(mapper, input, **conf)
    wait_for(lambda: set(psutil.Process().children(recursive=True)) <= before, 10)


def test_a_script_that_fills_both_pipes_before_it_reads():
    run = mapped(sh("yes out | head -200000; yes err | head -200000 >&2; wc -l"), MUCH)
    assert (len(run.output), run.output[-1][0].strip()) == (200_001, "50000")
    assert len(run.logs["map 0"]) < 70_000


def test_a_slow_script_that_reports_its_status_is_left_alone():
    script = sh("for i in $(seq 25); do echo reporter:status:$i >&2; sleep 0.1; done; echo done")
    assert mapped(script, **{"mapred.task.timeout": 2000}).output == [("done", "")]


def test_scripts_as_windows_and_editors_save_them(folder):
    (folder / "crlf.py").write_bytes(
        f"#!/usr/bin/env python3\n{MAPPER}".replace("\n", "\r\n").encode()
    )
    (folder / "bare.sh").write_text("cat\n")
    with pytest.raises(mr.StepError, match="Windows line ends"):
        mapped(mr.streaming("./crlf.py"))
    assert len(mapped(mr.streaming("bare.sh")).output) == 4
    assert len(mapped(mr.streaming("python crlf.py")).output) == 6


@pytest.mark.parametrize("command", ["sort | uniq", "cat > out", "", "echo 'open", 7])
def test_commands_that_need_a_shell_or_are_none(command):
    with pytest.raises(mr.JobError):
        mr.streaming(command)


def test_files_named_inside_a_shells_command_go_along(folder):
    assert len(mapped(mr.streaming("sh -c 'python map.py|sort'")).output) == 6
    (folder / "plain.sh").write_text("#!/bin/sh\ncat\n")  # and not executable
    assert len(mapped(mr.streaming(folder / "plain.sh")).output) == 4


def test_a_pair_with_a_line_break_is_refused():
    with pytest.raises(mr.StepError, match="two pairs"):
        mr.Job(reducer=mr.streaming("cat")).run(mr.records({"a": "b\nc"}))
    with pytest.raises(mr.StepError, match="two pairs"):
        mapped(mr.streaming("cat"), mr.records({"a": "b\nc"}))


def test_the_checker_passes_a_right_job_and_finds_a_forgotten_last_key(folder):
    (folder / "forgetful.awk").write_text(
        '$1 != word { if (NR > 1) print word "\\t" n; word = $1; n = 0 } { n += $2 }'
    )
    job = mr.Job(
        mr.streaming("awk '{ for (i = 1; i <= NF; i++) print $i \"\\t1\" }'"),
        mr.streaming("uniq -c"),
    )
    assert mr.check(job, mr.text(STORY)).ok
    report = mr.check(job.replace(reducer=mr.streaming("awk -f forgetful.awk")), mr.text(STORY))
    assert "reducer" in str(report.findings[0])


def test_views_and_lineage_by_task():
    run = mr.Job(mr.streaming("map.py"), mr.streaming("reduce.py")).run(mr.text(STORY), splits=2)
    assert run.trace == run.again().trace
    assert "$ map.py" in str(run.show().model())
    why = run.why("cat")
    assert not why.exact and {str(pair.task) for pair in why.pairs} == {"map 0"}
    assert "cannot tell which line" in why.notes[0] and "2 lines" in str(why)
