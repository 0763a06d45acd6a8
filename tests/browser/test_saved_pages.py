"""Saved pages run the same drawing code, so the awkward cases are tried here."""

import pytest
from playwright.sync_api import expect

import mrlab as mr
from tests.views.awkward import COUNT, RUNS, STORY

OVERFLOWING = """root => {
  const edge = root.getBoundingClientRect().right + 1;
  return [...root.querySelectorAll("*")]
    .filter((e) => !e.parentElement.closest(".scroll, .lines, .chip, .band, .owned, .wires"))
    .filter((e) => e.getBoundingClientRect().right > edge)
    .map((e) => e.className);
}"""


@pytest.mark.parametrize("name", RUNS)
def test_every_view_draws_and_stays_inside_a_wide_and_a_narrow_panel(saved, name):
    page = saved(RUNS[name](), reduced_motion="reduce")
    page.get_by_role("slider").press("End")
    for width in 920, 500:
        page.set_viewport_size({"width": width, "height": 720})
        for tab in page.get_by_role("tab").all():
            tab.click()
            expect(page.locator(".sentence:visible")).not_to_be_empty()
            page.evaluate(
                "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
            )
            assert page.locator(".mrlab").evaluate(OVERFLOWING) == [], tab.inner_text()
    text = page.locator(".mrlab").text_content()
    assert "undefined" not in text and "[object" not in text and "false" not in text
    assert page.locator(".mrlab :is(img, script)").count() == 0
    assert page.evaluate("window.ran") is None


def test_a_query_shows_its_rows_as_text_and_opens_each_job(saved, tmp_path):
    result = mr.hive.Warehouse(tmp_path / "warehouse").execute("""
        CREATE TABLE t AS SELECT '<img src=x onerror=window.ran=1>' AS a;
        SELECT a, count(*) AS n FROM t GROUP BY a ORDER BY n""")
    page = saved(result, 500)
    expect(page.locator(".rows td").first).to_contain_text("<img")
    assert page.locator(".mrlab").evaluate(OVERFLOWING) == []
    for job in "job 1: group", "job 2: order":
        page.get_by_role("button", name=job).click()
        expect(page.locator(".below")).to_contain_text(job)
    assert page.locator(".mrlab :is(img, script)").count() == 0


def test_a_thousand_attempts_on_fifty_nodes_fit_on_a_screen(saved):
    cluster = mr.Cluster(50, racks=5, block_size=8, faults="kill node 7 at 10 s")
    cluster.hdfs.pipe("/<img src=x onerror=window.ran=1>", b"the cat\n" * 1000)
    run = COUNT.run("hdfs:///<img*", backend=cluster)
    for view, width in (run.timeline, 920), (run.timeline, 500), (cluster, 500):
        page = saved(view, width)
        assert page.locator(".mrlab").evaluate(OVERFLOWING) == []
        assert page.locator(".mrlab :is(img, script)").count() == 0
    page = saved(run.timeline)
    sizes = page.locator(".gantt .attempt.succeeded").evaluate_all(
        "bars => bars.map(bar => Math.min(bar.offsetWidth, bar.offsetHeight))"
    )
    assert len(sizes) >= 1000 and min(sizes) >= 3
    assert page.locator(".mrlab").bounding_box()["height"] < 720


def test_a_saved_timeline_can_add_a_fault(saved):
    page = saved(COUNT.run(STORY, splits=4, backend=mr.Cluster(3, slots=1)))
    page.get_by_label("Node", exact=True).select_option("1")
    page.get_by_role("button", name="Kill").click()
    expect(page.locator(".story")).to_contain_text("node 1 dies")


def test_controls_and_lineage_work_without_a_kernel(saved):
    page = saved(RUNS["story"]())
    page.get_by_role("tab", name="Combiner").click()
    page.get_by_role("radio", name="Off").click()
    expect(page.locator(".savings")).to_contain_text("164 sent")
    page.get_by_role("tab", name="Partitions").click()
    page.get_by_role("slider", name="Reducers").press("End")
    expect(page.locator(".loads .lane")).to_have_count(8)
    page.get_by_role("tab", name="Lineage").click()
    page.locator(".pick", has_text="ran").click()
    expect(page.locator(".lineage .text")).to_have_text(["the cat ran", "the dog ran"])


def test_rounds_work_without_a_kernel(saved):
    page = saved(mr.iterate(mr.Job(lambda key, n: [(key, n // 2)]), mr.records([("n", 4)])))
    page.get_by_role("slider", name="Round").press("ArrowRight")
    expect(page.locator(".reduces .pairs .chip")).to_have_attribute("title", "n, 1")


@pytest.mark.parametrize(("motion", "flying"), [("no-preference", 1), ("reduce", 0)])
def test_pairs_fly_unless_motion_is_reduced(saved, motion, flying):
    page = saved(RUNS["story"](), reduced_motion=motion)
    page.get_by_role("slider").press("Shift+ArrowRight")
    page.get_by_role("slider").press("Shift+ArrowRight")
    step = """() => {
      document.querySelector('[aria-label="Next step"]').click();
      return document.getAnimations().length;
    }"""
    assert page.evaluate(step) == flying


def test_a_key_has_one_colour_in_every_view_and_every_control_a_name(saved):
    page = saved(COUNT.run(STORY, split_size=30), color_scheme="dark")
    page.get_by_role("slider").press("End")
    for tab in page.get_by_role("tab").all():
        tab.click()
    colours = page.locator(".chip[title] .k").evaluate_all(
        "keys => keys.map(k => [k.textContent, getComputedStyle(k).backgroundColor])"
    )
    assert (
        len(set(map(tuple, colours))) == len(dict(colours)) == len(set(dict(colours).values())) == 6
    )
    names = page.locator("button, input, select, [role=slider]").evaluate_all(
        "all => all.map(e => e.getAttribute('aria-label') || e.textContent)"
    )
    assert len(names) > 20 and all(names)
    expect(page.locator(".card")).to_have_css("background-color", "rgb(20, 24, 30)")


def test_full_screen_gives_the_keys_to_the_stepper(saved):
    page = saved(RUNS["story"]())
    page.get_by_role("button", name="Full screen").click()
    expect(page.get_by_role("slider")).to_be_focused()
    page.keyboard.press("PageDown")
    expect(page.locator(".count")).to_contain_text("step 1 of")


def test_both_ends_of_a_transfer_stay_in_sight_on_a_crowded_stage(saved):
    words = "".join(f"w{n % 23}" + " \n"[n % 5 == 4] for n in range(100))
    page = saved(COUNT.run(mr.text(words), splits=4, reducers=3), reduced_motion="reduce")
    page.get_by_text("Sort and group").last.click()
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".sentence")).to_contain_text("travels")
    for end in ".source", '[data-state="now"]':
        expect(page.locator(f".flow .chip{end}")).to_be_in_viewport(ratio=0.9)


def test_lineage_turns_its_pages_without_a_kernel(saved):
    run = COUNT.run(mr.text("".join(f"the {n % 2}\n" for n in range(40))))
    for view in run.show("lineage"), run.why("the"):
        page = saved(view)
        for name, text in ("Next", "Lines 31–40 of 40"), ("Previous", "Lines 1–30 of 40"):
            page.get_by_role("button", name=f"{name} page of input").click()
            expect(page.locator(".answer .pages")).to_contain_text(text)
