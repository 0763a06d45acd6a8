"""Samples, lineage, progress and interrupts, in a real JupyterLab."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

SETUP = """
import time, psutil, mrlab as mr
from mrlab.backends import progress
progress.PATIENCE = 0
import os; os.environ.pop("TQDM_DISABLE", None)

def grep(offset, line):
    if line.startswith("ERROR"):
        yield "ERROR", 1

def count(key, values):
    yield key, len(list(values))

def slow(offset, line):
    time.sleep(0.01)
    yield offset, line

words = mr.Job(mr.token_count_mapper, mr.sum_reducer)
lines = mr.text("x\\n" * 6000)
"""
VIEWS = {
    "grep": 'mr.Job(grep, count, count).run(mr.text("INFO\\n" * 19996 + "ERROR disk\\n" * 4))',
    "pages": 'words.run(mr.text("".join(f"w{n} the\\n" for n in range(100)))).show("lineage")',
    "keys": """keys = [("Oslo", 2020), ("a", 0), ("x" * 310, 1), ("x" * 310, 2)]
mr.Job().run(mr.records(zip(keys, range(4)))).show("lineage")""",
    "ends": 'run = mr.Job(slow).run(mr.text("x\\n" * 100))',
}
LONG = [
    "mr.Job(slow).run(lines)",
    "mr.Job(slow).run(lines, splits=2, workers=2)",
    "mr.iterate(mr.Pipeline(mr.Job(), mr.Job(slow)), lines, workers=1)",
    """open("x.txt", "w").write("x\\n" * 6000)
grunt = mr.pig.Grunt({"wait": lambda text: time.sleep(0.01)})
grunt.execute("DEFINE wait wait;")
grunt.execute("a = LOAD 'x.txt' AS (x); b = FOREACH a GENERATE wait(x); DUMP b;")""",
]
WORKERS = "[p for p in psutil.Process().children() if 'popen_loky' in ' '.join(p.cmdline())]"
RUN_CELL = """(n) => {
  jupyterapp.shell.currentWidget.content.activeCellIndex = n;
  jupyterapp.commands.execute("notebook:run-cell");
}"""
OUTPUTS = "(n) => jupyterapp.shell.currentWidget.content.widgets[n].model.outputs.toJSON()"


@pytest.fixture(scope="module")
def notebook(lab):
    # Running all cells stops at the one that raises. The tests run those after it.
    tab = lab.notebook("large", [SETUP, *VIEWS.values(), "1 / 0", *LONG, WORKERS])
    expect(tab.output(len(VIEWS) + 1)).to_contain_text("ZeroDivisionError", timeout=60_000)
    return tab


def view(notebook, name):
    return notebook.output(1 + list(VIEWS).index(name))


def test_a_grep_has_pairs_to_draw_and_a_true_verdict(notebook):
    grep = view(notebook, "grep")
    expect(grep).to_contain_text("A sample: 4 of 4 pairs")
    grep.get_by_role("tab", name="Sort and group").click()
    expect(grep.locator(".sorting .call code")).to_have_text(['count("ERROR", [4])'])
    grep.get_by_role("tab", name="Combiner").click()
    grep.get_by_role("radio", name="Off").click()
    expect(grep.locator(".warning")).to_contain_text("ERROR gave 1 and now gives 4")


def test_lineage_has_pages_of_results_and_of_lines(notebook):
    lineage = view(notebook, "pages")
    for first in 30, 60, 90:
        lineage.get_by_role("button", name="Next page of input").click()
        expect(lineage.locator(".record .text").first).to_have_text(f"w{first} the")
    expect(lineage).to_contain_text("Lines 91–100 of 100")
    lineage.get_by_role("button", name="Next page of results").click()
    expect(lineage).to_contain_text("Results 61–101 of 101")
    lineage.locator(".pick").last.click()
    expect(lineage.locator(".record .text")).to_have_text(["w99 the"])


def test_lineage_takes_a_key_as_it_is_drawn(notebook):
    lineage = view(notebook, "keys")

    def ask(text):
        lineage.get_by_role("textbox").fill(text)
        lineage.get_by_role("button", name="Why?").click()

    ask("(Oslo, 2020)")
    expect(lineage.locator(".record .text")).to_have_text(["((Oslo, 2020), 0)"])
    ask("(Oslo, 2021)")
    expect(lineage.get_by_role("alert")).to_contain_text("no key")
    expect(lineage.locator(".record .text")).to_have_text(["((Oslo, 2020), 0)"])
    ask(lineage.locator(".pick .k").last.text_content())
    expect(lineage.locator(".sentence")).to_contain_text("2 keys are drawn as")
    lineage.locator(".answer button").last.click()
    expect(lineage.locator(".outcome .v")).to_have_text(["3"])


def test_a_bar_leaves_nothing_to_see(notebook):
    outputs = notebook.page.evaluate(OUTPUTS, len(VIEWS))
    assert [output["data"] for output in outputs] == [{}]
    expect(view(notebook, "ends").locator(".jp-OutputArea-output")).to_have_count(0)


@pytest.mark.parametrize("number", range(len(LONG)))
def test_long_work_shows_progress_and_stops_with_one_line(notebook, number):
    cell, last = len(VIEWS) + 2 + number, len(VIEWS) + 2 + len(LONG)
    notebook.page.evaluate(RUN_CELL, cell)
    expect(notebook.output(cell)).to_contain_text(re.compile(r"map +[1-9]\d?%"), timeout=20_000)
    notebook.command("notebook:interrupt-kernel")
    stopped = re.compile(r"^\s*KeyboardInterrupt: The work was stopped[^\n]*\.\s*$")
    expect(notebook.output(cell)).to_have_text(stopped, use_inner_text=True)
    notebook.page.evaluate(RUN_CELL, last)
    expect(notebook.output(last).locator("pre")).to_have_text("[]")
