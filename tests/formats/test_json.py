import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mrlab as mr
from mrlab.formats.json_input import MAX_DEPTH

texts = st.text('a"\n\u2028é', max_size=4)


def run(text, split_size=1000, **options):
    return mr.Job().run(mr.JsonInput(mr.text(text), **options), split_size=split_size)


@given(
    st.lists(st.dictionaries(texts, st.lists(texts) | st.none()), max_size=5), st.integers(1, 40)
)
def test_any_split_size_reads_each_line_once(values, size):
    text = "\ufeff" + "\r\n\n".join(json.dumps(value, ensure_ascii=False) for value in values)
    assert [value for _, value in run(text, size).output] == values


def test_an_accent_is_one_character_however_it_was_saved():
    assert run('{"a": ["e\\u0301"]}').output == [(0, {"a": ["\xe9"]})]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": 1}\n{"a": 1,}\n', "line 2: .* is not JSON"),
        ('[{"a": 1}, {"a": 2}]', "one JSON document"),
        ('\n{\n  "a": 1\n}\n', "line 2: this is one JSON document"),
    ],
)
def test_what_is_not_json_lines_is_named(text, message):
    with pytest.raises(mr.InputError, match=message):
        run(text)


def test_skipped_lines_are_counted():
    result = run('{"a": 1}\n\n{"a"\n', bad_rows="skip")
    assert result.counters.groups["Skipped"] == {"bad rows": 1, "empty rows": 1}


def nested(depth, opening='{"é": ', closing="}"):
    return '{"a": 1}\n' + opening * depth + "1" + closing * depth + "\n"


@pytest.mark.parametrize("brackets", [('{"é": ', "}"), ("[", "]")])
@pytest.mark.parametrize("depth", [MAX_DEPTH + 1, 400, 100_000])
def test_deep_nesting_is_refused_by_line_and_limit(depth, brackets):
    with pytest.raises(mr.InputError, match=f"text, line 2: .*limit is {MAX_DEPTH} levels"):
        run(nested(depth, *brackets), split_size=10**7)


@pytest.mark.parametrize("brackets", [('{"é": ', "}"), ("[", "]")])
def test_the_deepest_value_can_be_run_and_saved(brackets, tmp_path):
    text = mr.JsonInput(mr.text(nested(MAX_DEPTH, *brackets)))
    result = mr.Job().run(text, output=tmp_path / "out")
    result.save_html(tmp_path / "run.html")
    assert len(result.output) == 2


def test_many_brackets_are_not_deep_ones():
    value = {"text": "[" * 500, "items": [[]] * 500}
    assert run(json.dumps(value), split_size=10**7).output == [(0, value)]
