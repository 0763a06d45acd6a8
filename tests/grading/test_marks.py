"""An answer in any form gets the mark that it deserves, here without a sandbox."""

import sys
from collections import Counter, OrderedDict, defaultdict, deque
from datetime import date, datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import mrlab as mr
from mrlab.backends.pool import WorkerPool
from mrlab.grading import load
from mrlab.grading.answer_files import answer_in, files_for
from mrlab.grading.marking.answer import AnswerError, reading_reply
from mrlab.grading.marking.cluster_run import ClusterRun
from mrlab.grading.marking.cost import CLUSTER
from mrlab.grading.marking.here import answer_here
from mrlab.grading.running.values import LIBRARY_CLASSES, decode, encode
from mrlab.grading.syntax_errors import syntax_error_behind
from tests.grading import rain


@pytest.fixture(scope="module")
def exercises(tmp_path_factory):
    path = tmp_path_factory.mktemp("rain") / "problems_rain.py"
    path.write_text(rain.PROBLEMS)
    return load(path)


@pytest.fixture(scope="module")
def pool():
    with WorkerPool() as pool:
        yield pool


def made_by(source):
    exec(source, variables := {"__name__": "__main__"})
    return variables["wet_days"]


@pytest.fixture
def judge(exercises, pool, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def judge(answer):
        answer = made_by(answer) if isinstance(answer, str) else answer
        return exercises.judge("wet_days", answer, None, pool)

    return judge


@pytest.mark.parametrize("form", rain.RIGHT)
def test_a_right_answer_in_any_form_gets_full_marks(form, judge, tmp_path):
    verdict = judge(rain.RIGHT[form])
    assert (verdict.state, verdict.share) == ("right", 1), verdict
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("place", rain.SERIAL)
def test_plain_python_in_one_place_gets_half(place, judge):
    verdict = judge(rain.SERIAL[place])
    assert (verdict.state, verdict.share) == ("right but not parallel", 0.5), verdict


def test_a_parallel_job_that_only_asks_for_one_reducer_loses_only_the_cost(judge):
    verdict = judge(rain.STEPS + "wet_days = mr.Job(wet, mr.sum_reducer, reducers=1)")
    assert (verdict.share, verdict.cause) == (0.8, "One reducer does all the work")


@pytest.mark.parametrize(
    "change",
    [
        "combiner=lambda town, counts: 1 / 0",
        "combiner=lambda town, counts: [(town, sum(counts) + 0 * (1 // (town != 'h')))]",
        "partitioner=lambda town, count, reducers: 0 if reducers < 3 else reducers",
        "reducer=lambda town, counts, held=__import__('threading').Lock(): [(town, sum(counts))]",
    ],
)
def test_a_job_that_fails_under_some_schedule_gets_nothing(change, judge):
    verdict = judge(rain.STEPS + f"wet_days = count.replace({change})")
    assert (verdict.state, verdict.share) == ("wrong", 0), verdict


def test_a_wrong_answer_is_shown_a_small_input(judge):
    verdict = judge(rain.STEPS.replace("> 20", "> 10") + "wet_days = count")
    assert verdict.state == "wrong" and len(verdict.case.splitlines()) <= 5, verdict


def test_code_from_the_examples_is_refused_as_the_sandbox_would(judge):
    source = "from mrlab.examples.counting import total\nwet_days = count.replace(reducer=total)"
    assert judge(rain.STEPS + source).cause == "The answer uses mrlab.examples"


def test_an_answer_may_mention_the_examples(judge):
    source = (
        "def add(key, counts):\n    'This is as in mrlab.examples.counting.'\n"
        "    yield key, sum(counts)\nwet_days = count.replace(reducer=add)"
    )
    assert judge(rain.STEPS + source).state.startswith("right")


def test_a_mapper_is_no_driver_and_a_driver_needs_a_job(judge):
    assert "must be an mr.Job" in judge(rain.STEPS + "wet_days = wet").cause
    assert "without running a job" in str(judge(lambda input: {"a": 1}))
    writing = judge(rain.STEPS + "wet_days = lambda input: count.run(input, output='out')")
    assert "cannot be run with output=" in str(writing)


def test_scripts_in_files_are_an_answer_and_their_text_counts_as_numbers(judge, tmp_path):
    scripts = {"mapper": rain.MAPPER, "combiner": rain.REDUCER, "Reducer-1": rain.REDUCER}
    for role, source in scripts.items():
        (tmp_path / f"wet_days_{role}.py").write_text(source)
    files = files_for("wet_days", [path.name for path in tmp_path.iterdir()], False)
    assert judge(answer_in("wet_days", files)).share == 1
    (tmp_path / "wet_days_mapper.py").write_text(rain.MAPPER.replace("town, 1", "town, 2"))
    assert "not their values" in judge(answer_in("wet_days", files)).cause


def test_two_files_for_one_answer_are_refused():
    files = files_for("wet_days", ["wet_days.py", "wet_days (1).py"], False)
    with pytest.raises(mr.JobError, match="not clear which"):
        answer_in("wet_days", files)


@pytest.mark.parametrize("form", ["a job", "classes of its own", "offsets as names"])
def test_the_graders_own_count_of_the_shuffle_is_the_engines(form, exercises):
    scheme, job = exercises.scheme("wet_days"), made_by(rain.RIGHT[form])
    run = job.run(mr.text(scheme.large.files), splits=CLUSTER.splits, reducers=CLUSTER.reducers)
    with answer_here(job) as answer:
        [measures] = ClusterRun(answer, scheme.large.files, scheme, CLUSTER).jobs
    assert measures.shuffle_bytes == run.counters["Reduce shuffle bytes"]


ATOMS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.integers().map(mr.Long),
    st.floats(allow_nan=False),
    st.text(),
    st.binary(),
    st.sampled_from([date(2024, 2, 29), datetime(2024, 1, 1, 12), Decimal("1.50")]),
)
VALUES = st.recursive(
    ATOMS,
    lambda inner: st.one_of(
        st.lists(inner, max_size=3),
        st.lists(inner, max_size=3).map(tuple),
        st.lists(inner, max_size=3).map(deque),
        st.frozensets(ATOMS, max_size=3),
        *(
            st.dictionaries(ATOMS, inner, max_size=3).map(kind)
            for kind in (dict, Counter, OrderedDict, lambda items: defaultdict(list, items))
        ),
    ),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(VALUES)
def test_a_value_keeps_its_type_between_tasks_and_its_size_for_the_grader(value):
    encoded = encode(value, LIBRARY_CLASSES)
    again = decode(encoded, LIBRARY_CLASSES)
    assert again == value and type(again) is type(value)
    assert mr.size_of(decode(encoded)) == mr.size_of(value)


@pytest.mark.parametrize(
    "data",
    [
        {"a": 1},
        [],
        ["eval", "1"],
        ["set", 1, 1],
        ["dict", ["tuple", "a", 1], ["tuple", "a", "more"]],
        ["bytes", "00", "more"],
        ["instance", "a message", ["tuple"]],
        ["array", "a message", ["list"]],
        ["set", ["list"]],
    ],
)
def test_a_value_that_could_hide_data_or_has_no_meaning_is_refused(data):
    with pytest.raises(AnswerError), reading_reply():
        decode(data)


def test_the_grader_never_opens_a_pickle():
    class Trap:
        def __reduce__(self):
            return int, ("this fails if it is ever opened",)

    assert repr(decode(encode(Trap(), LIBRARY_CLASSES))) == "<an object>"


@pytest.mark.parametrize(
    ("cells", "is_found"),
    [
        (["wet_days = ...", "def wet(_, line)\n    pass"], True),
        (["wet_days = 1", "def wet(_, line)\n    pass\nwet_days = 2"], True),
        (["def wet(_, line)\n    pass\nwet_days = 2", "wet_days = 1"], False),
        (["wet_days = 1", "print(("], False),
        (["print((", "wet_days = ...", "%time 1"], False),
    ],
)
def test_a_check_finds_the_syntax_error_behind_an_answer(cells, is_found, monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # a shell replaces it
    shell = InteractiveShell(config=Config({"HistoryManager": {"enabled": False}}))
    for cell in cells:
        shell.run_cell(cell, store_history=True)
    found = syntax_error_behind("wet_days", shell.user_ns["wet_days"] is ..., shell)
    assert ("SyntaxError: expected ':', in line 1" in (found or "")) == is_found
    assert is_found or found is None
