"""All text can be read whole at 1280 by 720, in a notebook and in full screen."""

import json
import re
from pathlib import Path

import pytest

import mrlab as mr
from mrlab.cli.lessons import lessons
from mrlab.views.assets import script, stylesheet
from scripts.lab import Tab
from tests.browser.lesson_views import stored, views_of
from tests.views.awkward import COUNT, RUNS
from tests.views.drawn import texts_in

OUTPUT_WIDTH = 848  # pixels, in JupyterLab with the file browser open
WALK = Path(__file__).with_name("walk.js")
# A lesson that displays a view has its figure among its stored outputs.
LESSONS = [path for path in lessons() if "image/svg+xml;base64" in path.read_text(encoding="utf-8")]
LONG_VALUES = ["24-similar-items"]  # whose values are whole texts, which a view must shorten
LONG_KEYS = {
    "address": "https://example.org/" + "wiki/Distributed_computing/" * 9 + "?page=",
    "tuple": ("Llanfairpwllgwyngyll", "United Kingdom of Great Britain", 54321.0625, "x" * 60),
    "chinese": "床前明月光疑是地上霜举头望明月低头思故乡" * 5,
}


@pytest.fixture(scope="module")
def page(browser):
    page = browser.new_page(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")
    tab = Tab(page)
    page.set_content(f'<!doctype html><main style="width:{OUTPUT_WIDTH}px"></main>')
    page.add_style_tag(content=stylesheet())
    page.add_script_tag(content=script() + "window.showSaved = showSaved;", type="module")
    page.add_script_tag(path=WALK, type="module")
    page.wait_for_function("'showSaved' in window && 'walkView' in window")
    yield page
    page.close()
    assert tab.errors == []


def draw(page, view):
    page.evaluate("document.fullscreenElement && document.exitFullscreen()")
    page.locator("main").evaluate(
        "(main, view) => { main.replaceChildren(); showSaved(main, JSON.parse(view)); }",
        json.dumps(view),
    )


def enter_full_screen(page):
    page.get_by_role("button", name="Full screen").first.click()
    page.wait_for_function("document.fullscreenElement !== null")
    page.evaluate("settled()")


def type_size(page):
    return page.locator(".card").first.evaluate("c => parseFloat(getComputedStyle(c).fontSize)")


def shortened(model, names):
    """List the keys and values that Python has cut short. A count of more values is no cut."""
    if isinstance(model, list):
        return [text for item in model for text in shortened(item, names)]
    if not isinstance(model, dict):
        return []
    texts = [model.get(name) for name in names]
    texts += [part[0] for part in model.get("parts", []) if isinstance(part, list)]
    cut = [text for text in texts if isinstance(text, str) and re.search(r"…(?! \d)", text)]
    return cut + shortened(list(model.values()), names)


def faults_of(page, view, long_values=False):
    names = ("k", "label") if long_values else ("k", "label", "v", "call")
    faults = [f"{text} is shortened" for text in shortened(view, names)]
    faults += [f"Figure: {fault}" for fault in view["figure"]["faults"]]
    page.evaluate("document.fullscreenElement && document.exitFullscreen()")
    # The figure's layout only estimates the widths of texts, and the browser knows the real ones.
    drawn = "(main, svg) => { main.innerHTML = svg; return unreadable(main); }"
    faults += [f"SVG: {f}" for f in page.locator("main").evaluate(drawn, view["figure"]["svg"])]
    draw(page, view)
    faults += page.locator(".mrlab").evaluate("root => walkView(root)")
    draw(page, view)
    enter_full_screen(page)
    faults += [f"Full screen: {f}" for f in page.evaluate("walkCard(document.fullscreenElement)")]
    if type_size(page) < 18:
        faults.append(f"Full screen: the type has only {type_size(page)} pixels")
    return faults


@pytest.mark.slow
@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_no_text_of_a_lesson_is_cut(page, lesson, tmp_path):
    views = views_of(lesson, tmp_path)
    assert views
    faults = [faults_of(page, view, lesson.stem in LONG_VALUES) for view in views]
    assert [f"View {n}: {fault}" for n, found in enumerate(faults) for fault in found] == []


@pytest.mark.slow
def test_the_lab_gives_a_view_the_width_that_is_tested_here(lab):
    tab = lab.open("notebooks/09-joins.ipynb")
    tab.run_all()
    view = tab.page.locator(".mrlab", has_text="join_streaming").first
    assert view.bounding_box()["width"] == OUTPUT_WIDTH
    assert tab.page.locator(".jp-FileBrowser").is_visible()
    tab.page.add_script_tag(path=WALK, type="module")
    tab.page.wait_for_function("'walkView' in window")
    view.scroll_into_view_if_needed()
    assert view.evaluate("root => walkView(root)") == []
    tab.page.close()


@pytest.mark.parametrize("name", LONG_KEYS)
def test_a_long_key_wraps_and_is_whole_in_every_view(page, name):
    key = LONG_KEYS[name]
    job = COUNT.replace(mapper=mr.identity_mapper)
    view = stored(job.run(mr.records([(key, 1), (key, 2), (key[:1], 3)]), splits=2).show())
    assert faults_of(page, view) == []
    whole = key if isinstance(key, str) else f"({', '.join(map(str, key))})"
    assert whole in page.locator(".flow .k").all_text_contents()
    assert whole.replace(" ", "") in "".join(texts_in(view["figure"]["svg"])).replace(" ", "")


def test_the_walk_finds_text_that_is_cut_broken_or_covered(page):
    draw(page, stored(RUNS["story"]().show("sort")))
    spoil = "(key, style) => { key.style = style; return unreadable(key.closest('.card')).join() }"
    for style, fault in {
        "flex:none; width:1em; overflow:hidden; white-space:pre": "is cut",
        "flex:none; width:1em": "is broken",
        "translate: 0.2em; margin-right: -1.5em": "overlaps",
    }.items():
        assert fault in page.locator(".k").first.evaluate(spoil, style)


def test_full_screen_enlarges_a_small_stepper_and_fills_the_screen(page):
    draw(page, stored(COUNT.run(mr.text("a b\nb c\n"), reducers=1).show("stepper", "counters")))
    enter_full_screen(page)
    assert type_size(page) >= 22
    panels = page.locator(".panels").bounding_box()
    assert 690 < panels["y"] + panels["height"] <= 720
    assert page.locator(".side").evaluate_all("s => s.every(e => e.scrollHeight <= e.clientHeight)")
    stepper_size = type_size(page)
    page.get_by_role("tab", name="Counters").click()
    page.evaluate("settled()")
    assert 18 <= type_size(page) < stepper_size
    page.get_by_role("button", name="Full screen").click()
    page.wait_for_function("getComputedStyle(document.querySelector('.card')).fontSize === '14px'")
