"""The slider of the k-means lesson must end at the published optimum."""

import json
from itertools import pairwise
from pathlib import Path

import pytest

import mrlab as mr
from mrlab.resources import course_folder
from tests.test_course import code_cells

FIGURES = json.loads((Path(__file__).parent / "published.json").read_text(encoding="utf-8"))
OPTIMUM = FIGURES["kmeans_result"]["expected"]["sum_of_squares"]


def run_lesson_through(last_words):
    """Run the lesson's own cells, up to the first that has these words, and return its names."""
    names = {}
    for cell in code_cells(course_folder("notebooks") / "14-k-means.ipynb"):
        source = "".join(cell["source"])
        exec(source, names)
        if last_words in source:
            return names
    pytest.fail(f"No cell has {last_words!r}.")


def test_the_slider_ends_at_the_optimum_and_another_start_does_not(real_data, monkeypatch):
    sliders = []
    monkeypatch.setattr(mr.plots, "k_means_rounds", lambda *arguments: sliders.append(arguments))
    lesson = run_lesson_through("other_result =")

    [(_, _, _, sums)] = sliders
    assert sums[-1] == pytest.approx(OPTIMUM, abs=1e-6)
    assert f"{sums[-1]:.4f}" == "590.6327"
    assert sums[0] > 4 * OPTIMUM
    assert sum(after < before for before, after in pairwise(sums)) >= 6
    assert all(after <= before for before, after in pairwise(sums))
    assert f"{lesson['sum_of_squares'](lesson['other_result'].state):.4f}" == "590.7277"


def test_the_slider_shows_enough_digits_to_tell_the_two_ends_apart():
    view = mr.plots.k_means_rounds("a point", [[(0, 0)]], [[((0, 0), 0)]], [OPTIMUM])
    assert "590.6327" in repr(view)
