"""Predictions, query results and the magics, as a student meets them in JupyterLab."""

import pytest
from playwright.sync_api import expect

from scripts.screenshots import SETUP

pytestmark = pytest.mark.slow
expect.set_options(timeout=20_000)

PRICES = """%load_ext mrlab
open("prices.txt", "w").write("".join(f"{54321 + n}.06\\n" for n in range(45)));"""
CELLS = {
    "setup": SETUP,
    "question": 'run.predict("Reduce input records")',
    "view": 'run.show("combiner")',
    "skipped question": "run.predict(lambda trace: 2, 'How many spills are there?')",
    "skipped view": "run",
    "self-test": 'mr.self_test(run.predict(choices=[9, 14]), run.predict("output"))',
    "view after the test": 'run.show("counters")',
    "prices": PRICES,
    "dump": "%%pig\na = LOAD 'prices.txt' AS (price:double);\nDUMP a;",
    "functions": "%%hive\nSHOW FUNCTIONS",
    "clusters": "small = mr.Cluster()\n%hdfs -mkdir /a\nbig = mr.Cluster(nodes=8)\n%hdfs -mkdir /a",
    "error": "%%pig\n\nDUMP nosuch;",
}


@pytest.fixture(scope="module")
def output(lab):
    tab = lab.notebook("questions", list(CELLS.values()))
    return lambda name: tab.output(list(CELLS).index(name))


def test_the_view_after_a_question_opens_with_the_right_guess(output):
    expect(output("view").locator(".mrlab")).to_have_text(
        "This shows the answer. Make your guess first, or click here to look."
    )
    guess = output("question").get_by_label("Your guess")
    guess.fill("14")
    guess.press("Enter")
    expect(output("question").get_by_role("status")).to_contain_text("“Map output records”")
    expect(output("view").locator(".cover")).to_be_visible()
    guess.fill("9")
    guess.press("Enter")
    expect(output("view")).to_contain_text("off the network")
    expect(output("skipped view").locator(".cover")).to_be_visible()


def test_a_covered_view_opens_with_a_click_and_a_hint_fits_its_question(output):
    guess = output("skipped question").get_by_label("Your guess")
    guess.fill("4")
    guess.press("Enter")
    expect(output("skipped question").get_by_role("status")).to_have_text(
        "4 is too high. Try again."
    )
    output("skipped view").locator("summary").click()
    expect(output("skipped view").locator(".stepper")).to_be_visible()


def test_a_self_test_is_marked_with_the_kernel(output):
    choice, pairs = (output("self-test").locator(".question").nth(n) for n in (0, 1))
    choice.get_by_label("9").check()
    choice.get_by_role("button", name="Check").click()
    expect(choice.get_by_role("status")).to_contain_text("Right: 9")
    pairs.get_by_label("Your guess").press_sequentially("the 5\ncat 2\nbit 1")
    pairs.get_by_role("button", name="Check").click()
    expect(pairs.get_by_role("status")).to_contain_text("the value is wrong in (cat 2)")
    expect(output("view after the test").locator(".cover")).to_be_visible()


def test_a_result_has_pages_of_exact_values(output):
    cells = output("dump").locator(".rows td")
    expect(cells.first).to_have_text("54321.06")
    for first in "54341.06", "54361.06":
        output("dump").get_by_label("Next page of rows").click()
        expect(cells.first).to_have_text(first)
    expect(output("dump")).to_contain_text("Rows 41–45 of 45")
    expect(output("dump").get_by_label("Next page of rows")).to_be_disabled()


def test_the_magics_are_complete_and_say_where_they_are(output):
    expect(output("functions").get_by_role("cell", name="upper", exact=True)).to_be_visible()
    expect(output("clusters")).to_contain_text("changed to the cluster `big`")
    expect(output("error")).to_contain_text("Line 3, column 6")
