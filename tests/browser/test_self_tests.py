"""The rules of marking, as a student meets them in a saved self-test."""

import pytest
from playwright.sync_api import expect

import mrlab as mr

pytestmark = pytest.mark.slow

COUNT = mr.Job(mapper=mr.token_count_mapper, reducer=mr.sum_reducer)
RUN = COUNT.run(mr.text("the cat\nthe dog\n"))
MARKUP = "</script><img src=x onerror=alert(1)>"
WIDE = str.maketrans({chr(code): chr(code + 0xFEE0) for code in range(0x21, 0x7F)})


def about(answer, run=RUN, **options):
    return run.predict(lambda trace: answer, "What is it?", **options)


# Each case has a question, its right guesses, and wrong guesses with a part of their feedback.
CASES = [
    (
        about(1200),
        ["1200", " 1,200 ", "1 200", "1200.0", "1.2e3", "1200".translate(WIDE)],
        {"1201": "too high", "12,00": "Type a number", "1.200": "too low", "": "Type a number"},
    ),
    (about(2**53 + 1), [str(2**53 + 1)], {str(2**53): "Try again"}),
    (about(2 / 3), ["0.667", ".6667", "2/3"], {"0.7": "more digits", "0.669": "too high"}),
    (about(1000.0), ["1000"], {"1004": "too high"}),
    (about(0.0), ["0", "-0.0"], {"0.001": "too high"}),
    (about("New York"), ["new  york", '"New York"', "“New York”"], {"NewYork": "not the answer"}),
    (about("cat", COUNT.run(mr.text("Cat cat"))), ["'cat'"], {"Cat": "capital letters"}),
    (about("007"), ["007"], {"7": "not the answer"}),
    (about([1, 2, 3]), ["1 2 3", "[1,2,3]"], {"3, 2, 1": "not the", "1, 23": "not the"}),
    (about({"a", "b"}), ["b, a", "{'a', 'b'}"], {"a, a": "not the answer"}),
    (
        RUN.predict("output"),
        [
            "the 2\ncat 1\ndog 1",
            "The,2\n\ncat\t1\ndog -> 1\n",
            "(the, 2) (cat, 1)(dog,1)",
            "[('the', 2),\n ('cat', 1),\n ('dog', 1)]",
            '{"the": 2, "cat": 1, "dog":1}',
            "the 2, cat 1, dog 1",
            "the, 2; cat, 1; dog, 1;",
            "the 2 cat 1 dog 1",
        ],
        {
            "the 2\ncat 1": "1 pair is missing. Look again at the key dog.",
            "the 2": "You have 1 right pair. 2 pairs are missing. Try again.",
            "the 1\ncat 1\ndog 1": "the value is wrong in (the 1). Try",
            "the 2\ncat 1\ndog 1\ncat 1": "too many of (cat 1)",
            "the 2\ncat 1\ndog 1\nowl 1": "does not have (owl 1)",
            "(the, 2, cat) (1, dog, 1)": "0 right pairs",
            "2 the\n1 cat\n1 dog": "0 right pairs",
            "[]": "3 pairs are missing",
            "((('": "0 right pairs",
        },
    ),
    (RUN.predict("map"), ["the 1;the 1;cat 1;dog 1"], {"the 1;cat 1;dog 1": "1 pair is missing"}),
    (
        RUN.predict("output", ordered=True),
        ["cat 1, dog 1, the 2"],
        {"dog 1, cat 1, the 2": "wrong order"},
    ),
    (
        mr.Job().run(mr.records([("a", 1), ("a", 2), ("b", 3)])).predict("group"),
        ["a, [2, 1]\nb, [3]", "a: 1, 2\nb: 3", "(a, [1,2]), (b, [3])"],
        {"a, [1, 1]\nb, [3]": "the value is wrong", "a, [1]\nb, [2, 3]": "0 right"},
    ),
    (
        about([(("Oslo", 2020), 1.5), (("New York", 2021), -2)]),
        ["((oslo, 2020), 1.5), ((New York, 2021), -2)", "Oslo\t2020\t1.5\nNew York, 2021, -2"],
        {"(2020, Oslo), 1.5\n(New York, 2021), -2": "1 right pair"},
    ),
    (
        about([("cat,", 1), ("don't", 1)]),
        ["'cat,' 1\ndon't 1", """[('cat,', 1), ("don't", 1)]"""],
        {"cat, 1\ndon't, 1": "1 right pair"},
    ),
    (
        COUNT.run(mr.text("The cat")).predict("output"),
        ["The 1, cat 1"],
        {"the 1, cat 1": "capital letters", "The, [1]\ncat,, 1": "0 right"},
    ),
    (about([("a", 1)]), ["a 1", "[(a, 1)]", "{a: 1}"], {"a": "0 right", "a 1 1": "0 right"}),
    (about([]), ["[]", "none"], {"a 1": "does not have", "": "Type your pairs"}),
    (
        about({"東京": 2, "猫": 1}),
        ["(猫,1)(東京,2)".translate(WIDE), "「東京」、2\n猫\u30001"],
        {"京都 2\n猫 1": "does not have (京都 2)"},
    ),
]
GUESS = """async (question, guess) => {
  question.querySelector("[name=guess]").value = guess;
  question.querySelector("form").requestSubmit();
  await new Promise((resolve) => setTimeout(resolve));
  return question.querySelector("[role=status]").textContent;
}"""


def test_right_guesses_are_right_and_wrong_ones_are_explained(saved):
    page = saved(mr.self_test([question for question, _, _ in CASES]))
    mistakes = []
    for question, (_, right, wrong) in zip(page.locator(".question").all(), CASES, strict=True):
        for guess, wanted in (dict.fromkeys(right, "Right: ") | wrong).items():
            feedback = question.evaluate(GUESS, guess)
            if wanted not in feedback or feedback.startswith("Right") != (guess in right):
                mistakes.append((guess, feedback))
    assert mistakes == []


def test_choices_are_marked_and_a_revealed_answer_does_not_count(saved):
    page = saved(mr.self_test(RUN.predict("Reduce input groups", choices=[2, 3]), about(True)))
    first, second = page.locator(".question").all()
    expect(page.locator(".given")).to_have_count(1)
    expect(page.locator(".given")).to_contain_text("def sum_reducer")
    expect(page.locator(".given")).to_contain_text("the dog")
    for choice, feedback in (None, "Choose an answer"), ("2", "not the answer"), ("3", "Right: 3"):
        if choice:
            first.get_by_label(choice).check()
        first.get_by_role("button", name="Check").click()
        expect(first.get_by_role("status")).to_contain_text(feedback)
    second.get_by_role("button", name="Reveal").click()
    expect(second.get_by_role("status")).to_contain_text("The answer is Yes")
    second.get_by_label("Yes").check()
    second.get_by_role("button", name="Check").click()
    expect(second.get_by_role("status")).to_contain_text("Right")
    expect(page.locator(".score")).to_contain_text("1 of 2")


def test_the_text_of_a_question_stays_text(saved):
    run = mr.Job().run(mr.text(MARKUP))
    page = saved(run.predict(lambda trace: MARKUP, MARKUP, choices=[MARKUP, "no"]))
    page.get_by_role("button", name="Reveal").click()
    for part in ".given", ".sentence", ".options", ".verdict":
        expect(page.locator(part)).to_contain_text(MARKUP)
    assert page.locator("main img").count() == 0
