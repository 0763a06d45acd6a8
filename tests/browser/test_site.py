"""A student uses a built site in Chromium, under a sub-path, with every other host blocked."""

import json
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from scripts import site
from scripts.lab import Tab
from tests.grading import classroom

pytestmark = pytest.mark.slow

ASSIGNMENT = f"assignments/{classroom.NAME}/{classroom.NAME}.ipynb"
INDEX, LESSON = "notebooks/00-index.ipynb", "notebooks/01-word-count.ipynb"
COUNT = "import mrlab as mr\njob = mr.Job(mr.token_count_mapper, mr.sum_reducer)\n"


@pytest.fixture(scope="module")
def built(browser, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("site")
    course, folder = classroom.small_course(scratch / "course"), scratch / "www/~me/term 1"

    def build(*options):
        classroom.mrlab("site", folder, *options)
        site.expose_application(folder)

    build("--course", course)
    with site.served(scratch / "www") as host:
        address = f"{host}/~me/term%201"
        yield SimpleNamespace(course=course, folder=folder, host=host, address=address, build=build)


@pytest.fixture
def student(browser, built):
    """A browser that has never seen the site. It may ask for nothing from another host."""
    context, requests = site.offline_context(browser.browser_type), []
    context.on("request", lambda request: requests.append(request.url))
    yield context
    context.browser.close()
    fetched = [url for url in requests if url.startswith("http")]
    assert any(url.endswith("pyodide.asm.wasm") for url in fetched)
    assert [url for url in fetched if not url.startswith(f"{built.host}/")] == []


def write(page, number, source):
    script = (
        "([n, s]) => jupyterapp.shell.currentWidget.model.cells.get(n).sharedModel.setSource(s)"
    )
    page.evaluate(script, [number, source])


def said(outputs):
    texts = (o.get("text") or o.get("evalue") or o["data"]["text/plain"] for o in outputs)
    return "\n".join(map("".join, texts))


def run(page, source):
    """Run some code in the index's one cell, and return what it shows."""
    write(page, 1, source)
    return said(site.run_cell(page, 1))


def wait_until_saved(page):
    page.wait_for_function("() => !jupyterapp.shell.currentWidget.model.dirty")


def test_the_link_opens_the_index_and_lesson_1_runs_and_steps(student, built):
    page = Tab(student.new_page()).page
    page.goto(f"{built.address}/")
    site.wait_until_open(page, INDEX)
    expect(page.get_by_role("heading", name="Your work lives in this browser")).to_be_visible()
    assert "('the', 2)" in said(site.run_cell(page, 1))
    page.get_by_role("link", name="1. Word count").first.click()
    site.wait_until_open(page, LESSON)
    assert site.run_cells(page) == []
    assert "This site was built without the real data" in json.dumps(site.cells_of(page))

    def stepper():
        number = [cell["source"] for cell in site.cells_of(page)].index("run")
        page.evaluate("(n) => jupyterapp.shell.currentWidget.content.scrollToItem(n)", number)
        return page.locator(f'[data-windowed-list-index="{number}"] .mrlab').last

    view = stepper()
    view.get_by_text("click here to look").click()
    view.get_by_role("button", name="Next step").click()
    expect(view).to_contain_text("step 1 of")
    view.get_by_role("tab", name="Partitions").click()
    view.get_by_role("slider").press("ArrowRight")  # this runs the job again, in the kernel
    expect(view).to_contain_text("mod 3")
    wait_until_saved(page)
    page.reload()
    site.wait_until_open(page, LESSON)
    view = stepper()  # the notebook has stored it, and no cell has run yet
    view.get_by_text("click here to look").click()
    view.get_by_role("button", name="Next step").click()
    expect(view).to_contain_text("step 1 of")


def test_the_checker_the_cluster_hive_and_pig_run_and_the_rest_says_why_not(student, built):
    page = site.open_notebook(student, built.address, INDEX).page
    report = run(
        page,
        COUNT + "def mean(key, values):\n    values = list(values)\n"
        "    yield key, sum(values) / len(values)\n"
        "mr.check(mr.Job(combiner=mean, reducer=mean), mr.records(('a', n) for n in (2, 7, 9)))",
    )
    assert "1 finding" in report and "Other hash seeds were not tried" in report
    cluster = "backend=mr.Cluster(3, faults='fail map 0')"
    assert "simulated seconds" in run(page, f"job.run(mr.text('a b'), {cluster})")
    for code in "workers=2", "backend='spark'":
        assert "needs mrlab installed" in run(page, f"job.run(mr.text('a'), {code})")
    assert "Streaming needs mrlab installed" in run(page, "mr.streaming('cat')")
    assert "only as .svg" in run(page, "job.run(mr.text('a')).save('a.pdf')")
    assert run(page, "__import__('numpy').arange(4).sum().item()") == "6"
    run(page, "%load_ext mrlab\nopen('birds.txt', 'w').write('owl wood\\nwren wood\\n')")
    pig = "%%pig\nb = LOAD 'birds.txt' USING PigStorage(' ');\ng = GROUP b BY $1;\nDUMP g;"
    assert "(owl,wood)" in run(page, pig).replace(" ", "")
    table = "CREATE TABLE b (line STRING); LOAD DATA LOCAL INPATH 'birds.txt' INTO TABLE b"
    run(page, f'mr.hive.Warehouse("kept").execute("{table}")')
    page.reload()
    site.wait_until_open(page, INDEX)
    query = "SELECT split(line, ' +')[1], count(*) FROM b GROUP BY split(line, ' +')[1]"
    assert run(page, f'{COUNT}list(mr.hive.Warehouse("kept").execute("{query}").rows)') == (
        "[('wood', 2)]"
    )


def test_an_answer_is_checked_kept_and_handed_in(student, built, real_data):
    page = site.open_notebook(student, built.address, ASSIGNMENT).page
    solved = classroom.solved(built.course)
    setup, answer, check = (
        classroom.place_of(solved, suffix) for suffix in ("-setup", "days-answer", "days-check")
    )

    def verdict(source):
        write(page, answer, source)
        return said([o for number in (setup, answer, check) for o in site.run_cell(page, number)])

    endless = "def spin(offset, line):\n    while True:\n        pass\n    yield\n"
    assert "stopped after" in verdict(f"{endless}warm_days = mr.Job(spin)")
    assert "Right." in verdict(solved.cells[answer].source)
    wait_until_saved(page)
    page.reload()
    site.wait_until_open(page, ASSIGNMENT)
    assert site.cells_of(page)[answer]["source"] == solved.cells[answer].source
    page.close()

    built.build("--course", built.course, "--data")
    tab = site.open_notebook(student, built.address, ASSIGNMENT)
    with tab.page.expect_download() as download:
        tab.command("docmanager:download")
    classroom.hand_in(built.course, "student-1", download.value.path().read_bytes())
    classroom.mrlab("course", "grade", built.course)
    assert float(classroom.grades(built.course)["student-1"][0]) == 10
    page = site.open_notebook(student, built.address, INDEX).page
    assert run(page, f"{COUNT}len(job.run(mr.datasets.flatland()).output)") == "8340"


def test_a_package_that_is_not_in_the_site_is_asked_for_only_when_needed(browser, built):
    context, elsewhere = site.offline_context(browser.browser_type), []
    context.on("requestfailed", lambda request: elsewhere.append(request.url))
    page = site.open_notebook(context, built.address, INDEX).page
    assert "needs the package pandas" in run(page, f"{COUNT}job.run(mr.text('a')).to_frame()")
    assert any("/pandas-" in url for url in elsewhere)
    context.browser.close()
