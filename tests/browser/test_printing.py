"""A saved page prints whole, in light colours, with its arrows and without its controls."""

import re

import pytest
from playwright.sync_api import expect

import mrlab as mr

pytestmark = pytest.mark.slow

COUNT = mr.Job(mapper=mr.token_count_mapper, reducer=mr.sum_reducer, reducers=2)
RUN = COUNT.run(mr.text("".join(f"w{n} the cat\n" for n in range(12))), splits=3)

# This listener runs after the page's own, so it sees what the browser is about to print.
WATCH = """() => addEventListener("beforeprint", () => {
  const seen = (selector) => [...document.querySelectorAll(selector)].filter(
    (element) => element.checkVisibility());
  const boxes = (selector) => seen(selector).map((element) => element.getBoundingClientRect());
  const targets = boxes(".wired .chip, .wired .lane");
  const hits = (tip) => targets.some((box) =>
    Math.abs(box.left - tip.right) < 5 && Math.abs(box.y + box.height / 2 - tip.y - 3) < 4);
  const [card] = boxes(".card");
  window.printed = {
    arrows: seen(".wires polygon").length,
    astray: boxes(".wires polygon").filter((tip) => !hits(tip)).length,
    scrolling: seen(".side, .stage, .results, .lines, .scroll").filter(
      (box) => box.scrollHeight > box.clientHeight + 4).length,
    outside: boxes(".chip, td, .job").filter((box) => box.right > card.right + 1).length,
    controls: seen(".icon, input, .plain, [aria-selected=false]").length,
    paper: getComputedStyle(seen(".card")[0]).backgroundColor,
    text: document.body.innerText,
  };
})"""
WHOLE = {"astray": 0, "scrolling": 0, "outside": 0, "controls": 0, "paper": "rgb(255, 255, 255)"}


def printed(page, landscape=False):
    page.evaluate(WATCH)
    pdf = page.pdf(format="A4", landscape=landscape)
    facts = page.evaluate("printed")
    assert {name: facts[name] for name in WHOLE} == WHOLE
    return facts | {"pages": len(re.findall(rb"/Type /Page\b", pdf))}


@pytest.mark.parametrize("width", [500, 1400])
def test_the_chosen_step_prints_with_all_its_arrows(saved, width):
    page = saved(RUN, width=width, color_scheme="dark")
    page.get_by_role("slider", name="Step").press("End")
    step = page.locator(".count").inner_text()
    facts = printed(page)
    assert facts["arrows"] >= 36 and facts["pages"] == 1 and step in facts["text"]
    expect(page.locator(".card")).to_have_css("background-color", "rgb(20, 24, 30)")
    expect(page.get_by_label("Next step")).to_be_visible()


@pytest.mark.parametrize("landscape", [False, True])
def test_the_chosen_tab_prints_on_one_page(saved, landscape):
    page = saved(RUN, width=600)
    for tab, has_arrows in ("Partitions", True), ("Sort and group", True), ("Lineage", False):
        page.get_by_role("tab", name=tab).click()
        facts = printed(page, landscape)
        assert facts["text"].startswith(tab) and facts["pages"] == 1
        assert (facts["arrows"] > 0) == has_arrows


def test_a_timeline_prints_without_its_controls(saved):
    run = COUNT.run(mr.text("a b\n" * 8), splits=4, backend=mr.Cluster(3))
    assert "node 2" in printed(saved(run.show("timeline")))["text"]


def test_a_wide_result_shrinks_to_the_page(saved, tmp_path):
    hive = mr.hive.Warehouse(tmp_path / "warehouse")
    hive.execute("CREATE TABLE t (a STRING); INSERT INTO t VALUES ('abcdefghijklmnopqrstuvwxyz')")
    columns = ", ".join(f"a AS column{n}" for n in range(7))
    assert "column6" in printed(saved(hive.execute(f"SELECT {columns} FROM t GROUP BY a")))["text"]
