import json
import re
from collections import Counter
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mrlab as mr
from mrlab.views.run_view import TABS
from mrlab.views.spans import as_text
from tests.engine.test_schedules import schedules
from tests.views.awkward import COUNT, MARKUP, RUNS, STORY
from tests.views.drawn import decoded, texts_of

OF_ANY_RUN = [name for name in TABS if name != "timeline"]


def tab(run, name):
    return run.show(name).model()["tabs"][0]["model"]


def tags_in(markup):
    tags = set()
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.update([tag, *dict(attributes)])
    parser.feed(markup)
    return tags


def assert_steps_add_up(run):
    model, added = tab(run, "stepper"), Counter()
    for step in model["steps"]:
        assert all(amount > 0 for amount in step["add"].values())
        added.update(step["add"])
    assert {name: added[name] for name, _ in model["totals"]} == {
        name: run.counters[name] for name, _ in model["totals"]
    }


@pytest.mark.parametrize("name", RUNS)
def test_three_forms_of_every_view(name):
    run = RUNS[name]()
    assert_steps_add_up(run)
    for view in map(run.show, OF_ANY_RUN):
        bundle = view._repr_mimebundle_()
        assert len(bundle) == 4
        assert bundle["text/plain"] == repr(view.redacted())
        assert bundle["text/plain"].replace("\n", "").isprintable()
        assert not re.search(r"0x[0-9a-f]{9}", bundle["text/plain"])
        assert tags_in(bundle["text/html"]) == {"img", "alt", "style", "src"}
        json.dumps(view.model(), allow_nan=False, ensure_ascii=False).encode()


@settings(max_examples=40)
@given(st.text("abc \n", max_size=50), schedules, st.booleans())
def test_views_of_any_schedule(text, schedule, combines):
    run = COUNT.replace(combiner=mr.sum_reducer if combines else None).run(
        mr.text(text), schedule=schedule
    )
    assert_steps_add_up(run)
    assert len(run.show().model()["tabs"]) == 7
    for word, count in run.output[:2]:
        why = run.why(word)
        assert (why.exact, why.pair_count) == (True, count)
        assert why.lines == [line for line in text.split("\n") if word in line.split()]


def test_a_large_run_sends_little_and_stores_none_of_its_lines():
    text = "".join(f"secret{n} line of text number {n}\n" for n in range(30_000))
    run = COUNT.run(mr.text(text), splits=300, reducers=50)
    assert len(json.dumps(run.show().model())) < 300_000
    assert "3 of 300 map tasks" in tab(run, "stepper")["note"]
    for name in OF_ANY_RUN:
        assert "line of text" not in decoded(run.show(name).redacted().picture())


def test_displaying_does_not_run_the_job_again_and_controls_leave_its_globals_alone():
    calls = []

    def mapper(offset, line):
        calls.append(line)
        yield line, 1

    run = mr.Job(mapper).run(STORY)
    run._repr_mimebundle_()
    assert len(run.show().answer("partitions:3")["reducers"]) == 3
    run.why("the cat ran")
    assert len(calls) == 4


def test_each_mapper_shows_its_own_code():
    steps = tab(RUNS["two mappers"](), "stepper")["steps"]
    assert [step["line"][0] for step in steps if "line" in step][:2] == ["mapper", "mapper 2"]


def test_a_line_on_the_boundary_belongs_to_the_earlier_split():
    [file] = tab(COUNT.run(STORY, split_size=12), "splits")["files"]
    assert file["boundaries"][0]["sentence"][0].startswith("A line starts right on the boundary")
    assert [record["task"] for record in file["owned"]] == [0, 0, 2, 3]


def test_skew_is_named():
    run = mr.Job(reducers=4).run(mr.records([("", 1)] * 97 + [("a", 1), ("b", 1), ("c", 1)]))
    assert "Skew: reduce 1 gets 98% of the pairs, and '' alone has 97." in repr(
        run.show("partitions")
    )


@pytest.mark.parametrize(
    ("sort_key", "roles"),
    [
        (None, ["group", "up", "up"]),
        (lambda key: (key[0], -key[1]), ["group", "down", ""]),
        (lambda key: (key[0], mr.descending(key[2])), ["group", "", "down"]),
    ],
)
def test_parts_of_a_key_that_group_and_that_sort(sort_key, roles):
    pairs = [(("a", 1, "x"), 0), (("a", 2, "y"), 0), (("b", 3, "z"), 0)]
    model = tab(
        mr.Job(sort_key=sort_key, group_key=lambda key: key[0]).run(mr.records(pairs)), "sort"
    )
    assert [
        role for _, role in model["tasks"][-1]["groups"][0]["pairs"][0]["chip"]["parts"]
    ] == roles


def test_a_mistyped_view():
    with pytest.raises(mr.MapReduceError, match="Did you mean 'splits'"):
        RUNS["story"]().show("split")


def test_a_saved_page_holds_no_markup_of_the_data_and_replaces_only_pages(tmp_path):
    page = RUNS["markup"]().save_html(tmp_path / "site/run.html").read_text(encoding="utf-8")
    assert "<img/" not in page and "<!--" not in page and page.count("</script>") == 2
    with pytest.raises(mr.OutputError, match=r"must end in \.html"):
        RUNS["story"]().save_html(tmp_path / "lesson.ipynb")


def test_a_prediction_keeps_its_answer_to_itself():
    prediction = RUNS["story"]().predict("Reduce shuffle bytes")
    assert "114" not in json.dumps(
        [prediction.model(), repr(prediction), texts_of(prediction.figure())]
    )
    assert prediction.answer("key")["expected"] == {"whole": "114"}
    spills = RUNS["spills"]().predict(
        lambda trace: len(trace.of(mr.trace.Spill)), "How many spills?"
    )
    assert spills.answer("key")["expected"] == {"whole": "5"}


def test_comparison():
    plain, combined = COUNT.replace(combiner=None).run(STORY), COUNT.run(STORY, reducers=3)
    counts = COUNT.replace(reducer=lambda word, counts: [(word, len(list(counts)))]).run(STORY)
    both = mr.compare(plain, combined=combined, published={"Map output records": 14})
    assert both.same_output
    assert both.counters.loc["Map output records"].to_dict() == {
        "run 1": 14,
        "combined": 14,
        "published": 14,
    }
    assert [text.get_text() for text in both.plot("Reduce input records").texts] == [
        "14  run 1",
        "6  combined",
        "",
    ]
    wrong = mr.compare(right=plain, **{MARKUP: counts})
    assert wrong.differences.set_index("key").loc["the"].tolist() == [[5], [1]]
    assert "differ on 4 keys" in repr(wrong)
    assert MARKUP.split()[0] in "".join(texts_of(wrong.figure()))


def test_comparison_forgives_rounding_only():
    def run(value):
        return mr.Job().run(mr.records([("a", [value])]))

    assert mr.compare(run(0.1 + 0.2), run(0.3)).same_output
    assert not mr.compare(run(0.3001), run(0.3)).same_output


def test_the_job_graph_has_the_records_on_its_edges():
    best = mr.Job(lambda word, count: [(word, count)] * (count > 2))
    graph = mr.Pipeline(COUNT, best).run(STORY).graph
    assert list(graph.edges(data="records")) == [
        ("input 1", "job 1", 4),
        ("job 1", "job 2", 6),
        ("job 2", "output", 2),
    ]


def test_each_spills_combiner_call_shows_its_own_values():
    run = COUNT.run(mr.text("a b a c a b\n" * 2), reducers=1, schedule=mr.Schedule(spill_every=7))
    model = tab(run, "stepper")
    steps = [step for step in model["steps"] if step.get("line", [""])[0] == "combiner"][:2]
    assert [as_text(step["sentence"]) for step in steps] == [
        "(a, 4) is what the combiner makes of [1, 1, 1, 1] in spill 0 of map 0.",
        "(a, 2) is what the combiner makes of [1, 1] in spill 1 of map 0.",
    ]
    assert [len(model["items"][step["focus"]]["from"]) for step in steps] == [4, 2]


def test_the_combiner_is_not_blamed_for_a_changed_variable():
    stop = {"the"}
    run = COUNT.replace(
        mapper=lambda at, line: [(w, 1) for w in line.split() if w not in stop]
    ).run(STORY)
    stop.clear()
    assert "no longer repeats" in run.show().answer("combiner:0")["verdict"]["text"]


def test_a_key_keeps_its_colour_from_round_to_round():
    swap = mr.Job(lambda key, value: [(1 - key, value)])
    view = mr.iterate(swap, mr.records([(0, "a"), (1, "b"), (1, "c")]), rounds=2, splits=1).show()
    chips = [view.answer(f"job:{round},0")["tabs"][-1]["model"]["outputs"] for round in (0, 1)]
    assert len({(chip["k"], chip["c"]) for both in chips for chip in both}) == 2
