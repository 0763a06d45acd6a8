"""A saved notebook's views after a reload, a restart, a shutdown and a night."""

import base64
import gzip
import json
import shutil

import nbformat
import pytest
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from mrlab.views.stored import MIME_TYPE
from scripts.lab import start_lab
from scripts.screenshots import SETUP, VIEWS
from tests.browser.pictures import assert_drawn, svg_of
from tests.manual import ROOT
from tests.views.drawn import texts_in

pytestmark = pytest.mark.slow
expect.set_options(timeout=20_000)

FRAMES = """from matplotlib.figure import Figure
from mrlab.views.frames import Frames
Frames("Rounds", [(Figure((1, 1)), "first"), (Figure((1, 1)), "last")])"""
KINDS = "stepper", "compare", "pipeline", "iteration", "timeline", "blocks", "query", "predict"
CELLS = {name: VIEWS[name] for name in KINDS} | {
    "frames": FRAMES,
    "large": 'job.run(mr.text("".join(f"secret line {n}\\n" for n in range(3000))))',
}
IN_THE_PICTURE = {
    "stepper": "the dog bit the cat",
    "pipeline": "rank",
    "iteration": "the next round's state",
    "timeline": "simulated time in seconds",
    "blocks": "live replicas",
    "query": "job 2: group",
}
CRASHES = """import os
def crash(key, value, reducers):
    return 0 if reducers == 2 else os._exit(1)
mr.Job(partitioner=crash, reducers=2).run(mr.text("a")).show("partitions")"""
RUN_AGAIN = "Run this cell again"
KERNEL = "jupyterapp.shell.currentWidget.sessionContext"


def view(tab, name):
    return tab.output(1 + list(CELLS).index(name)).locator(".mrlab")


def assert_steps(shown):
    shown.get_by_role("button", name="Next step").click()
    expect(shown.locator(".count")).to_contain_text("step 1 of")


def move_reducers(shown):
    shown.get_by_role("tab", name="Partitions").click()
    shown.get_by_role("slider", name="Reducers").press("ArrowRight")


def assert_refused(shown, control):
    """The control says what to do, and the view is as it was."""
    before = shown.inner_text().split()
    control()
    notice = shown.get_by_role("alert")
    expect(notice).to_contain_text(RUN_AGAIN, timeout=5000)
    assert shown.inner_text().replace(notice.inner_text(), "").split() == before
    assert shown.locator("[aria-busy]").count() == 0


def assert_all_kinds_work(tab):
    expect(tab.page.locator(".mrlab")).to_have_count(len(CELLS))
    view(tab, "pipeline").get_by_role("button", name="rank").click()
    expect(view(tab, "pipeline").locator(".below .caption")).to_contain_text("rank on")
    view(tab, "iteration").get_by_role("slider", name="Round").press("End")
    last = view(tab, "iteration").locator(".below .reduces .pairs .chip").last
    expect(last).to_have_attribute("title", "1, 11.0")
    view(tab, "query").get_by_role("button", name="job 2: group").click()
    for name in "stepper", "pipeline", "iteration", "query", "large":
        assert_steps(view(tab, name))
    view(tab, "frames").get_by_role("slider").press("End")
    expect(view(tab, "frames").locator(".sentence")).to_have_text("last")
    for each in view(tab, "stepper").get_by_role("tab").all():
        each.click()
        expect(view(tab, "stepper").locator(".sentence:visible")).not_to_be_empty()


@pytest.fixture(scope="module")
def yesterday(browser, tmp_path_factory):
    """The folder of a server that ran and saved the notebook, and has stopped since."""
    scratch = tmp_path_factory.mktemp("reopened")
    with start_lab(scratch, browser) as lab:
        tab = lab.notebook("views", [SETUP, *CELLS.values()])
        expect(view(tab, "large")).to_contain_text("secret line 0", timeout=60_000)
        tab.save()
    tab.page.close()
    return scratch


@pytest.fixture(scope="module")
def new_server(browser, yesterday):
    with start_lab(yesterday, browser) as lab:
        yield lab


@pytest.fixture
def today(browser, new_server):
    others = list(browser.contexts)
    yield new_server
    for context in browser.contexts:
        if context not in others:
            context.close()


def test_every_kind_of_view_works_the_next_day(today):
    tab = today.open("views.ipynb")
    assert_all_kinds_work(tab)
    run, large = view(tab, "stepper"), view(tab, "large")
    expect(run.locator(".lineage .text").first).to_have_text("the cat sat")
    expect(run.get_by_role("alert")).to_have_count(0)
    assert_refused(run, run.locator(".results button").first.click)
    run.get_by_role("tab", name="Combiner").click()
    assert_refused(run, run.get_by_role("radio", name="Off").click)
    expect(run.get_by_role("radio", name="Once")).to_be_checked()
    for name, button in ("timeline", "Slow"), ("blocks", "node 1"), ("predict", "Reveal"):
        assert_refused(view(tab, name), view(tab, name).get_by_role("button", name=button).click)
    expect(large).to_contain_text("stores no lines")
    assert "secret line" not in large.inner_text()
    assert tab.errors == []
    assert (today.folder / "views.ipynb").stat().st_size < 220_000


def test_controls_work_after_a_reload_and_until_the_kernel_ends(today):
    tab = today.notebook("endings", ["import mrlab as mr\nmr.Job().run(mr.text('a'))", CRASHES])
    run, crashes = (tab.output(cell).locator(".mrlab") for cell in (0, 1))
    tab.save()
    tab.page.reload()
    tab.page.wait_for_function("globalThis.mrlabBridges?.size === 2")
    for ending in "restartKernel", "crash", "shutdown":
        if ending != "restartKernel":
            tab.run_all()
            expect(tab.page.locator(".notice")).to_have_count(0)
        move_reducers(run)
        expect(run.locator(".loads .lane")).to_have_count(2)
        if ending == "crash":
            crashes.get_by_role("slider").press("End")
            tab.page.get_by_role("dialog").get_by_role("button", name="Ok").click()
            expect(crashes.get_by_role("alert")).to_contain_text(RUN_AGAIN)
        else:
            tab.page.evaluate(f"async () => {{ await {KERNEL}.{ending}(); }}")
        assert_refused(run, lambda: run.get_by_role("slider", name="Reducers").press("End"))
        run.get_by_role("tab", name="Stepper").click()
        assert_steps(run)


def test_untrusted_and_exported_notebooks_show_the_pictures(today):
    notebook = nbformat.read(today.folder / "views.ipynb", as_version=4)
    for cell in notebook.cells:
        cell.metadata.pop("trusted", None)
    notebook.cells[0].source += "\n# changed elsewhere"
    nbformat.write(notebook, today.folder / "untrusted.ipynb")
    untrusted = today.open("untrusted.ipynb").page
    exported = today.browser.new_context(offline=True).new_page()
    exported.set_content(HTMLExporter().from_notebook_node(notebook)[0])
    for page in untrusted, exported:
        pictures = page.locator(".jp-OutputArea img")
        expect(pictures).to_have_count(len(CELLS))
        assert page.locator(".mrlab").count() == 0
        for name, picture in zip(CELLS, pictures.all(), strict=True):
            assert_drawn(picture)
            if name in IN_THE_PICTURE:
                assert IN_THE_PICTURE[name] in texts_in(svg_of(picture))
        assert b"secret line" not in svg_of(pictures.last)


def test_version_1_opens_and_what_cannot_be_drawn_shows_its_picture(today):
    notebook = nbformat.read(ROOT / "tests/stored/views-1.ipynb", as_version=4)

    def add(**stored):
        data = {MIME_TYPE: stored, "text/html": "<b>the picture</b>"}
        outputs = [nbformat.v4.new_output("display_data", data)]
        notebook.cells.append(nbformat.v4.new_code_cell(outputs=outputs))

    add(version=2, data=notebook.cells[1].outputs[0].data[MIME_TYPE]["data"])
    add(version=1, data="damaged")
    for title in {"ONCLICK": "window.ran=1"}, {"constructor": "Object", "onclick": "window.ran=1"}:
        model = {"kind": "frames", "title": title, "frames": [{"image": "", "caption": ""}]}
        content = json.dumps({"model": model, "answers": {}}).encode()
        add(version=1, data=base64.b64encode(gzip.compress(content)).decode())
    nbformat.write(notebook, today.folder / "stored.ipynb")
    tab = today.open("stored.ipynb")
    tab.page.evaluate("void jupyterapp.commands.execute('notebook:trust')")
    tab.page.get_by_role("dialog").get_by_role("button", name="Trust").click()
    assert_all_kinds_work(tab)
    expect(tab.page.get_by_text("the picture", exact=True)).to_have_count(4)


def test_without_the_extension_a_view_works_and_says_that_it_will_not_last(today, yesterday):
    settings = yesterday / "config/labconfig"
    settings.mkdir()
    (settings / "page_config.json").write_text('{"disabledExtensions": {"mrlab-views": true}}')
    try:
        tab = today.notebook("bare", ["import mrlab as mr\nmr.Job().run(mr.text('a'))"])
    finally:
        shutil.rmtree(settings)
    run = tab.output(0).locator(".mrlab")
    move_reducers(run)
    expect(run.locator(".loads .lane")).to_have_count(2)
    expect(run).to_contain_text("install mrlab where JupyterLab runs")


@pytest.mark.parametrize("application", ["lab", "notebook"])
def test_the_keyboard_serves_both_the_view_and_the_notebook(today, application):
    path = today.folder / f"keys-{application}.ipynb"
    sources = "import mrlab as mr\nmr.Job().run(mr.text('a'))", "6 * 7"
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = list(map(nbformat.v4.new_code_cell, sources))
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), path)
    tab = today.open(path.name, application)
    tab.run_all()
    run, press = tab.output(0).locator(".mrlab"), tab.page.keyboard.press
    expect(tab.output(1)).to_contain_text("42")
    move_reducers(run)
    expect(run.locator(".loads .lane")).to_have_count(2)

    run.get_by_role("tab", name="Stepper").click()
    for key, step in ("PageDown", 1), ("ArrowRight", 2), ("PageUp", 1):
        press(key)
        expect(run.locator(".count")).to_contain_text(f"step {step} of")
    run.get_by_role("tab", name="Stepper").press("PageDown")
    expect(run.locator(".count")).to_contain_text("step 2 of")

    run.get_by_role("button", name="Next step").click()
    with tab.page.expect_response(lambda r: r.request.method == "PUT" and path.name in r.url):
        press("ControlOrMeta+s")
    assert MIME_TYPE in path.read_text("utf-8")
    prompt = tab.page.locator(".jp-InputPrompt").first
    press("Shift+Enter")
    expect(prompt).to_have_text("[3]:")
    run.get_by_role("tab", name="Lineage").click()
    run.get_by_label("Key to explain").click()
    press("Shift+Enter")
    expect(prompt).to_have_text("[4]:")
