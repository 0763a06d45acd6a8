"""An everyday pattern is run by `re`, and matches just what the package `regex` would."""

import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import mrlab as mr
from mrlab.relational.functions import java_regex

PIECES = (
    r"a b é - . ^ $ | * + ? *? ++ {2} ( ) (?: (?= (?! (?> (?i) (?m) (?s) \s \S \d \W \R \z \Z \. "
    r"[a-c] [^a] [\s,] [^\w-] [\Sa] [a[b]] [a-c&&[^b]] \h \v"
)


@pytest.mark.parametrize(
    "text", [" ", ",", r"\s+", r"\W+", r"[^a-z\d]", r"^(\d+)-(.*)$", "(?i)a|b", r"^*\z?"]
)
def test_everyday_patterns_need_only_the_standard_library(text):
    assert isinstance(java_regex.compiled(text), re.Pattern)


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=5), st.text("abAé1 ,-.\r\n", max_size=8))
def test_both_engines_find_the_same_matches(pieces, text):
    try:
        chosen = java_regex.compiled("".join(pieces))
    except mr.QueryError:
        assume(False)
    other = java_regex._compiled_by_regex(chosen.pattern)
    assert [m.regs for m in chosen.finditer(text)] == [m.regs for m in other.finditer(text)]
