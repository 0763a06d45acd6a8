"""A hint fits its question, and no answer stands beside an open question."""

import pytest

import mrlab as mr


@pytest.fixture
def run(word_count):
    return word_count.run(mr.text("the cat sat\nthe dog bit the cat\nthe cat ran\nthe dog ran\n"))


def hint(prediction, guess):
    return "".join(span for span in prediction.mark(guess)["sentence"] if isinstance(span, str))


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


@pytest.mark.parametrize(
    ("reply", "covered"), [("reveal", False), ("guess:6", False), ("guess:5", True)]
)
def test_a_question_is_open_until_it_is_guessed_or_revealed(run, reply, covered):
    question = run.predict("Reduce input groups")
    question._repr_mimebundle_()
    question.answer(reply)
    assert is_covered(run) == covered
