"""The views of a run that is too large to trace whole."""

import pytest

import mrlab as mr
from mrlab import trace
from tests.views.awkward import COUNT

LOG = mr.text("INFO fine\n" * 3996 + "ERROR disk\n" * 4)
NUMBERS = mr.text("".join(f"w{n:04} the\n" for n in range(4000)))


def grep(offset, line):
    if line.startswith("ERROR"):
        yield "ERROR", 1


class GrepInCleanup(mr.Mapper):
    found = 0

    def map(self, offset, line):
        self.found += line.startswith("ERROR")

    def cleanup(self):
        if self.found:
            yield "ERROR", self.found


def only_one(word, counts):
    if word == "w3456":
        yield word, sum(counts)


class LastOnly(mr.Reducer):
    def reduce(self, word, counts):
        self.last = word

    def cleanup(self):
        yield self.last, 1


def tabs(run):
    return {tab["name"]: tab["model"] for tab in run.show().model()["tabs"]}


@pytest.mark.parametrize("splits", [1, 50])
@pytest.mark.parametrize("mapper", [grep, GrepInCleanup])
def test_late_pairs_are_drawn_in_every_view(mapper, splits):
    run = mr.Job(mapper, mr.sum_reducer, reducers=20).run(LOG, splits=splits)
    views = tabs(run)
    for side in "maps", "reduces":
        assert any(row["pairs"] for lane in views["stepper"][side] for row in lane["rows"])
    assert {task["name"][0] for task in views["sort"]["tasks"] if task["groups"]} == {"M", "R"}
    assert views["combiner"]["tasks"][0]["rows"]
    assert views["partitions"]["keys"][0]["chip"]["k"] == "ERROR"
    assert [(chip["k"], chip["v"]) for chip in views["lineage"]["outputs"]] == [("ERROR", "4")]


def test_a_map_only_job_shows_the_lines_that_emit():
    stepper = tabs(mr.Job(grep, reducers=0).run(LOG))["stepper"]
    assert [item["text"] for item in stepper["items"] if "text" in item] == ["ERROR disk"] * 4


@pytest.mark.parametrize("reducers", [1, 50])
def test_the_results_of_a_reducer_that_filters_are_drawn(reducers):
    views = tabs(COUNT.replace(reducer=only_one).run(NUMBERS, reducers=reducers))
    items = views["stepper"]["items"]
    assert [item["chip"]["k"] for item in items if "output" in item] == ["w3456"]
    groups = [group for task in views["sort"]["tasks"] for group in task["groups"]]
    assert [g["call"] for g in groups if g.get("outputs")] == ['only_one("w3456", [1])']


def test_every_reduce_task_traces_a_result_from_its_cleanup():
    run = COUNT.replace(reducer=LastOnly).run(NUMBERS, reducers=30)
    assert [(event.key, event.value) for event in run.trace.of(trace.Output)] == run.output


def test_the_sample_does_not_grow_with_the_number_of_tasks():
    run = COUNT.run(NUMBERS, splits=90)
    sources = {event.task.number for event in run.trace.of(trace.Emit)}
    assert sources == {event.source for event in run.trace.of(trace.Fetch)} == set(range(32))


@pytest.mark.parametrize("budget", [True, False])
def test_the_combiner_switch_compares_whole_answers(budget):
    def wrong_late(word, counts):
        yield word, sum(counts) + (word == "w3456")

    view = COUNT.replace(combiner=wrong_late).run(NUMBERS, trace=budget).show()
    assert "w3456 gave 2 and now gives 1" in view.answer("combiner:0")["verdict"]["text"]
    assert view.answer("combiner:1")["verdict"] == {"same": True, "text": "The answer is the same."}


def walk(view, request):
    while request:
        page = view.answer(request)
        yield page
        request = page["pager"].get("next")


@pytest.mark.parametrize("budget", ["all", True, False])
def test_pages_reach_every_result_and_every_line(budget):
    lines = [f"w{n} the the the" for n in range(100)] + ["x" + " " * 40_000]
    run = COUNT.run(mr.text("\n".join(lines)), split_size=1000, trace=budget)
    view = run.show()
    pages = list(walk(view, "results:0"))
    assert [chip["k"] for p in pages for chip in p["outputs"]] == [k for k, _ in run.output]
    last = view.answer(f"{pages[1]['request']}:101")
    assert last["results"] == pages[1]["outputs"][-1:]
    for source, request in (view, "find:the"), (run.why("the", limit=7), "lines:0"):
        rows = [row for page in walk(source, request) for row in page["rows"]]
        assert [(row["record"]["text"], len(row["chips"])) for row in rows] == [
            (line, 3) for line in lines[:100]
        ]


def test_the_next_page_of_a_short_listing_skips_no_line():
    why = COUNT.run(NUMBERS, splits=2).why("the", limit=5)
    page = why.answer(why.answer("")["pager"]["next"])
    assert [row["record"]["text"] for row in page["rows"]] == [f"w{n:04} the" for n in range(5, 35)]


@pytest.mark.parametrize("budget", [True, False])
@pytest.mark.parametrize(
    "keys",
    [
        [("Oslo", 2020), ("a, b", 1), ("", -1), ("10", 0), ("a:b", 7)],
        [(("a", 1), 2 / 3), (("a", 2), 1e20)],
        ["10", " padded ", "tab\there", "None", "it's", "x" * 200, "(1, 2)", "{[1]}"],
        [1 / 3, 123456.789, float("inf")],
    ],
)
def test_a_key_is_found_as_it_is_drawn(keys, budget):
    view = mr.Job().run(mr.records(zip(keys, range(9), strict=False)), trace=budget).show()
    chips = view.answer("results:0")["outputs"]
    assert len(chips) == len(keys)
    for chip in chips:
        assert view.answer(f"find:{chip['k']}")["results"] == [chip]


def test_keys_that_are_drawn_alike_are_offered_in_full():
    view = mr.Job().run(mr.records([("'1'", "quoted"), ("1", "digit")])).show()
    choices = view.answer("find:'1'")["choices"]
    assert [choice["text"] for choice in choices] == ["\"'1'\"", "'1'"]
    assert [view.answer(c["request"])["results"][0]["v"] for c in choices] == ["quoted", "digit"]
