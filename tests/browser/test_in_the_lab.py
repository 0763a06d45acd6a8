"""Each view in a real JupyterLab, checked against the trace of the same job run here."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from mrlab import trace
from mrlab.cli.lessons import first_lesson
from scripts.screenshots import SETUP, VIEWS
from tests.browser.pictures import FIGURE, assert_drawn, svg_of
from tests.views.drawn import texts_in

expect.set_options(timeout=20_000)

NASTY = '<img/src=x/onerror="window.ran=1"> </script><script>window.ran=1</script> $x$'
CELLS = VIEWS | {
    "large": 'job.run(mr.text("".join(f"w{n} the\\n" for n in range(30_000))), splits=3)',
    "mean": "mr.Job(combiner=mean, reducer=mean).run(mr.records([(0, 2), (0, 4), (0, 9)]), "
    'splits=2).show("combiner")',
    "fixed": 'job.replace(partitioner=lambda k, v, n: 1).run(story).show("partitions")',
    "nasty": f"job.replace(name='<img src=x onerror=window.ran=1>').run(mr.text({NASTY!r}))",
}


@pytest.fixture(scope="module")
def here():
    """The notebook's variables, made again in this process."""
    names = {}
    exec(SETUP, names)
    return names


@pytest.fixture(scope="module")
def notebook(lab):
    return lab.notebook("views", [SETUP, *CELLS.values()])


@pytest.fixture
def view(notebook):
    yield lambda name: notebook.output(1 + list(CELLS).index(name)).locator(".mrlab")
    assert notebook.errors == []


def pairs_in(locator):
    return locator.locator(".chip").evaluate_all("chips => chips.map(chip => chip.title)")


def titles(events):
    return [f"{event.key}, {event.value}" for event in events]


def ticker(stepper):
    rows = stepper.locator(".tick").all()
    return {row.get_attribute("data-counter"): int(row.locator("b").inner_text()) for row in rows}


def test_stepper_follows_the_trace_step_by_step(view, notebook, here):
    stepper, run, keyboard = view("stepper"), here["run"], notebook.page.keyboard
    cells = notebook.page.locator(".jp-Cell").count()
    stepper.get_by_role("button", name="Next phase").click()
    stepper.get_by_role("button", name="Next phase").click()
    places = "chips => chips.map(c => [c.offsetLeft, c.offsetTop, c.offsetWidth])"
    before = stepper.locator(".flow .chip").evaluate_all(places), stepper.bounding_box()["height"]
    for count, emit in enumerate(run.trace.of(trace.Emit), 1):
        expect(stepper.locator('.flow [data-state="now"]')).to_have_attribute(
            "title", titles([emit])[0]
        )
        expect(stepper.locator(".sentence")).to_contain_text(f"words on {emit.task}")
        expect(stepper.locator(".line.now")).to_have_text("yield word, 1")
        assert ticker(stepper)["Map output records"] == count
        keyboard.press("ArrowRight")
    expect(stepper.locator(".line.now")).to_have_text("yield word, sum(counts)")
    keyboard.press("Shift+ArrowRight")
    expect(stepper.get_by_role("slider")).to_have_attribute("aria-valuetext", re.compile("Shuffle"))
    keyboard.press("b")
    keyboard.press("End")
    assert ticker(stepper) == {name: run.counters[name] for name in ticker(stepper)}
    assert pairs_in(stepper.locator(".reduces .pairs")) == titles(run.trace.of(trace.Output))
    assert (
        stepper.locator(".flow .chip").evaluate_all(places),
        stepper.bounding_box()["height"],
    ) == before
    keyboard.press("Home")
    assert set(ticker(stepper).values()) == {0}
    assert notebook.page.locator(".jp-Cell").count() == cells


def test_stepper_plays_scrubs_and_fits_a_projector(view, notebook):
    stepper = view("stepper")
    slider = stepper.get_by_role("slider")
    stepper.locator(".track").last.click()
    expect(slider).to_have_attribute("aria-valuetext", re.compile("Reduce"))
    stepper.get_by_role("button", name="Play").click()
    expect(slider).to_have_attribute("aria-valuetext", re.compile("the end"))
    expect(stepper.get_by_role("button", name="Play")).to_be_visible()
    assert (
        stepper.bounding_box()["height"]
        <= notebook.page.locator(".jp-WindowedPanel-outer").bounding_box()["height"]
    )


def test_clicking_a_result_opens_its_lineage(view):
    run = view("stepper")
    run.locator('.reduces .pairs .chip[title="dog, 2"]').click()
    expect(run.get_by_role("tab", name="Lineage")).to_have_attribute("aria-selected", "true")
    expect(run.locator(".lineage .text")).to_have_text(["the dog bit the cat", "the dog ran"])
    run.get_by_role("tab", name="Lineage").press("ArrowRight")
    expect(run.locator(".stepper")).to_be_visible()


def test_split_size_slider_runs_the_engine(view, here):
    splits = view("splits")
    expect(splits.locator(".owned.now")).to_have_text("line 2map 0")
    expect(splits.locator(".cell.beyond")).to_have_count(2)
    splits.get_by_role("slider").press("Home")
    size = int(splits.locator("output").inner_text().split()[0])
    again = here["job"].run(here["story"], split_size=size)
    expect(splits.locator(".band")).to_have_count(len(again.splits))
    reads = sorted(again.trace.of(trace.Read), key=lambda read: read.offset)
    expect(splits.locator(".owned b")).to_have_text([str(read.task) for read in reads])


def test_combiner_switch(view, here):
    combiner = view("combiner")
    for label, run in ("Off", here["plain"]), ("Twice", here["run"]):
        combiner.get_by_role("radio", name=label).click()
        sent = [
            f"{run.counters[name]} sent"
            for name in ("Reduce input records", "Reduce shuffle bytes")
        ]
        expect(combiner.locator(".savings span b")).to_have_text(sent)
        expect(combiner.locator(".verdict")).to_have_text("The answer is the same.")
    expect(combiner.locator(".merge").first).to_have_text("beforeoncetwice")
    view("mean").get_by_role("radio", name="Off").click()
    expect(view("mean").locator(".warning")).to_contain_text("0 gave 6.0 and now gives 5.0")


def test_reducer_slider(view, here):
    partitions = view("partitions")
    partitions.get_by_role("slider").press("ArrowRight")
    again = here["job"].run(here["story"], split_size=30, reducers=3)
    choices = {choice.key: choice for choice in again.trace.of(trace.Partition)}.values()
    expect(partitions.locator("button.route")).to_have_text(
        [f"{c.key}{c.hash}{c.partition}" for c in choices]
    )
    traffic = sorted(again.trace.of(trace.Shuffle), key=lambda shuffle: shuffle.source)
    expect(partitions.locator(".traffic td")).to_have_text([str(s.records) for s in traffic])


def test_a_rerun_that_fails_shows_the_error(view):
    view("fixed").get_by_role("slider").press("Home")
    expect(view("fixed").get_by_role("alert")).to_contain_text("returned 1, but with reducers=1")


def test_sort_and_group_tells_the_parts_of_a_key_apart(view):
    sort = view("sort")
    expect(sort.locator(".groups .bracket").last.locator(".k")).to_have_text(["John"] * 3)
    expect(sort.locator(".groups .bracket").last.locator(".part.up")).to_have_text(
        ["Andrews", "Rambo", "Smith"]
    )
    expect(sort.locator(".wires g")).to_have_count(5)
    sort.get_by_role("radio", name="Map 0").click()
    expect(sort.locator(".sentence")).to_contain_text("one spill")


def test_counters(view, here):
    for name, value in here["run"].counters.items():
        expect(view("counters").locator(f'[data-counter="{name}"] .figure')).to_have_text(
            str(value)
        )
    expect(view("counters")).to_contain_text("72 of data + 9 pairs × 2 + 4 segments × 6")


def test_lineage_of_a_key_outside_the_sample(view):
    expect(view("lineage").locator(".text")).to_have_count(3)
    large = view("large")
    expect(large.locator(".under")).to_contain_text("A sample: 12 of 60,000 pairs")
    large.get_by_role("tab", name="Lineage").click()
    large.get_by_label("Key to explain").fill("w29999")
    large.get_by_label("Key to explain").press("Enter")
    expect(large.locator(".lineage .text")).to_have_text(["w29999 the"])


def test_comparison(view):
    expect(
        view("compare").locator("tr", has_text="Reduce shuffle bytes").locator("td")
    ).to_have_text(["164", "114"])


def test_pipeline_and_iteration(view):
    pipeline, iteration = view("pipeline"), view("iteration")
    expect(pipeline.locator(".edge")).to_have_text(["4 records", "6 records", "6 records"])
    pipeline.get_by_role("button", name="rank").click()
    expect(pipeline.locator(".below .caption")).to_contain_text("rank on part-r-00000")
    iteration.get_by_role("slider", name="Round").press("End")
    expect(iteration.locator(".jobs .sentence")).to_contain_text("Round 3 of 3")
    expect(iteration.locator(".below .reduces .pairs .chip").last).to_have_attribute(
        "title", "1, 11.0"
    )


def test_predict(view):
    predict = view("predict")
    assert "9" not in predict.locator(".panel").inner_html()
    for guess, verdict in (
        ("14", "too high. It is this run's “Map output records”"),
        ("x", "Type a number"),
        ("9", "Right"),
    ):
        predict.get_by_label("Your guess").fill(guess)
        predict.get_by_label("Your guess").press("Enter")
        expect(predict.get_by_role("status")).to_contain_text(verdict)


def test_data_stays_text(view, notebook):
    nasty = view("nasty")
    for tab in nasty.get_by_role("tab").all():
        tab.click()
    expect(nasty.locator(".results")).to_contain_text("</script><script>window.ran=1</script>")
    assert nasty.locator("img, script").count() == 0
    assert notebook.page.evaluate("window.ran") is None


def test_both_themes(view, notebook):
    for theme, paper in ("dark", "rgb(20, 24, 30)"), ("light", "rgb(255, 255, 255)"):
        notebook.set_theme(theme)
        expect(view("counters").locator(".card")).to_have_css("background-color", paper)


def test_mrlab_start_opens_lesson_1_and_it_runs(lab):
    tab = lab.open()
    expect(tab.page.locator(".jp-NotebookPanel:visible h1")).to_contain_text("word count")
    tab.run_all()
    tab.page.locator(".mrlab .cover summary").click()  # the first stepper follows a question
    expect(tab.page.locator(".jp-NotebookPanel:visible .stepper")).to_have_count(2)
    expect(tab.page.locator(".jp-NotebookPanel:visible .predict")).to_have_count(2)
    assert tab.page.locator('[data-mime-type="application/vnd.jupyter.stderr"]').count() == 0
    assert tab.errors == []


def test_a_stored_lesson_shows_its_pictures_though_it_is_untrusted(lab):
    shutil.copy(first_lesson(), lab.folder / "stored.ipynb")
    assert "widget-view" not in json.dumps(json.loads(first_lesson().read_bytes()))
    tab = lab.open("stored.ipynb")
    tab.page.locator(".jp-RenderedHTML summary").click()  # the first stepper follows a question
    pictures = tab.page.locator(f".jp-RenderedHTML {FIGURE}")
    for picture in pictures.all():
        assert_drawn(picture)
    assert any("cat" in texts_in(svg_of(picture)) for picture in pictures.all())
    assert tab.page.locator(".mrlab").count() == 0


def test_debug_opens_in_the_students_frame(lab):
    cell = (
        "import mrlab as mr\ndef price(at, line):\n    secret = line * 2\n    yield line, int(line)"
    )
    tab = lab.notebook("debug", [cell, "mr.Job(price).run(mr.text('ab'))", "%debug"])
    expect(tab.output(1)).to_contain_text("text, line 1")
    assert "mrlab/" not in tab.output(1).inner_text()
    tab.page.locator(".jp-CodeCell").nth(2).click()
    tab.page.keyboard.press("Shift+Enter")
    tab.page.locator(".jp-Stdin-input").fill("p secret")
    tab.page.keyboard.press("Enter")
    expect(tab.output(2)).to_contain_text("'abab'")


def test_timeline_controls_simulate_the_job_again(view, here):
    timeline, cluster = view("timeline"), here["cluster"]

    def shows(**changes):
        run = here["job"].run("hdfs:///story.txt", backend=cluster.replace(**changes))
        expect(timeline.locator(".sentence")).to_contain_text(f"{run.timeline.seconds:.1f} sim")
        assert timeline.locator(".gantt .attempt").count() == len(run.timeline.attempts)
        assert timeline.locator(".gantt .critical").count() == len(run.timeline.critical_path)

    shows()
    timeline.get_by_role("button", name="Undo: kill node 2").click()
    shows(faults="fail map 2")
    timeline.locator(".slots").nth(3).click()
    timeline.get_by_role("button", name="Slow").click()
    shows(faults="fail map 2, slow node 3 by 5")
    timeline.get_by_role("radio", name="Off").click()
    shows(faults="fail map 2, slow node 3 by 5", backups=False)
    timeline.get_by_label("Time in seconds").fill("1")
    for node in "0123":
        timeline.get_by_label("Node", exact=True).select_option(node)
        timeline.get_by_role("button", name="Kill", exact=True).click()
    expect(timeline.locator(".warning")).to_contain_text("No node is left")


def test_block_map_shows_what_a_death_would_cost(view, here):
    blocks, report = view("blocks"), here["cluster"].show()
    assert blocks.locator(".replica").count() == 3 * len(report.blocks)
    blocks.get_by_role("button", name="node 1").click()
    harmed = sum(1 in block.replicas for block in report.blocks)
    expect(blocks.locator(".sentence")).to_contain_text(f"{harmed} under-replicated")
    assert blocks.locator(".under").count() == harmed
