"""A hint fits its question, and no answer stands beside an open question."""

import json

import numpy as np
import pytest

import mrlab as mr
from mrlab.views.spans import as_text


@pytest.fixture
def run(word_count):
    return word_count.run(mr.text("the cat sat\nthe dog bit the cat\nthe cat ran\nthe dog ran\n"))


def hint(prediction, guess):
    hints = prediction.answer("key")["hints"]
    return "".join(each["text"] for each in hints if each["expected"] == {"whole": str(guess)})


def is_covered(shown):
    return shown._repr_mimebundle_()["text/html"].startswith("<details>")


def test_a_hint_names_only_a_counter_that_could_be_taken_for_the_answer(run):
    spills = run.predict(lambda trace: len(trace.of(mr.trace.Spill)), "How many spills are there?")
    groups, emitted = run.counters["Reduce input groups"], run.counters["Map output bytes"]
    assert "this run's" not in hint(spills, run.counters["Map input records"])
    assert "this run's" not in hint(run.predict("Reduce shuffle bytes"), groups)
    assert "“Map output bytes”" in hint(run.predict("Reduce shuffle bytes"), emitted)


@pytest.mark.parametrize(
    "view", [lambda run: run, lambda run: run.why("the"), lambda run: mr.compare(a=run, b=run)]
)
def test_only_the_view_after_an_open_question_is_covered(run, view):
    run.predict()._repr_mimebundle_()
    assert is_covered(view(run))
    assert not is_covered(view(run))


def test_a_view_of_another_run_is_not_covered(run, word_count):
    run.predict()._repr_mimebundle_()
    assert not is_covered(word_count.run(mr.text("a")))


@pytest.mark.parametrize(("reply", "covered"), [("reveal", False), ("key", True)])
def test_a_question_is_open_until_its_answer_is_shown(run, reply, covered):
    question = run.predict("Reduce input groups")
    question._repr_mimebundle_()
    question.answer(reply)
    assert is_covered(run) == covered


@pytest.mark.parametrize(
    ("phase", "answer"),
    [
        ("map", "(b, 1) (a, 1) (b, 1)"),
        ("shuffle", "(a, 1) (b, 2)"),
        ("group", "(a, [1]) (b, [2])"),
        ("Output", "(a, 1) (b, 2)"),
    ],
)
def test_a_phase_is_answered_by_its_pairs(phase, answer):
    job = mr.Job(mapper=mr.token_count_mapper, combiner=mr.sum_reducer, reducer=mr.sum_reducer)
    assert as_text(job.run(mr.text("b a b")).predict(phase).answer("reveal")["answer"]) == answer


@pytest.mark.parametrize(
    ("answer", "form"),
    [
        (np.int64(3), "number"),
        (np.float32(0.5), "number"),
        ("3", "text"),
        ([1, 2], "text"),
        (np.array([1, 2]), "text"),
        ({"a": 1}, "pairs"),
        (zip("ab", [1, 2], strict=True), "pairs"),
        (np.True_, "choice"),
    ],
)
def test_the_answer_decides_how_a_guess_is_entered(run, answer, form):
    assert run.predict(lambda trace: answer, "What?").model()["form"] == form


@pytest.mark.parametrize(
    ("answer", "choices", "message"),
    [
        (None, None, "returned None"),
        (object(), None, "must be a number, text or pairs"),
        ([(n, n) for n in range(51)], None, "too many to type"),
        (3, [1, 2], "Exactly one of the choices"),
        (3, [3, 3.0], "but 2 of them are"),
        (3, [3], "two or more different"),
        ("a", "ab", "must be a list"),
    ],
)
def test_a_question_that_cannot_be_marked_is_refused(run, answer, choices, message):
    with pytest.raises(mr.JobError, match=message):
        run.predict(lambda trace: answer, "What?", choices=choices)


def test_a_phase_is_never_answered_from_a_sample(word_count):
    with pytest.raises(mr.JobError, match="only a sample"):
        word_count.run(mr.text("a\n" * 40), trace=2).predict("map")


def test_a_notebook_gets_neither_the_answers_nor_the_input(run):
    test = mr.self_test([run.predict("output"), run.predict(lambda trace: "dog", "Which?")])
    for view in test, run.predict("map"):
        assert "dog" not in json.dumps([view.model(), repr(view), list(view.stored_requests())])
        assert "the dog ran" in json.dumps(view.saved_model())
    with pytest.raises(mr.JobError, match=r"made by run\.predict"):
        mr.self_test(run)


def test_a_saved_question_shows_no_lines_of_a_large_input(word_count):
    given = word_count.run(mr.text("secret\n" * 6000)).predict().saved_model()["given"]
    assert "secret" not in json.dumps(given) and "too large to show" in given["note"]
