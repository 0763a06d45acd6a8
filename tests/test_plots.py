import itertools
import math

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_rgb

import mrlab as mr
from mrlab import plots


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


@pytest.mark.parametrize(
    ("value", "label"),
    [
        (54321.06, "54,321.06"),
        (1234.5, "1,234.5"),
        (np.int64(2286), "2,286"),
        (np.float64(0.1234567), "0.1234567"),
        (np.float32(2.5), "2.5"),
        (10**15 + 1, "1,000,000,000,000,001"),
        (0.1 + 0.2, "0.3"),
        (-7.0, "-7"),
        (2.5e-9, "2.5e-9"),
        (2 / 3, "≈0.6667"),
    ],
)
def test_a_bar_has_its_exact_figure_or_says_that_it_is_rounded(value, label):
    assert [text.get_text() for text in mr.plots.bars({"a": value}, "t", "x").texts] == [label]


def test_columns_draws_many_series_that_all_look_different():
    axes = mr.plots.columns({f"s{n}": {0: 1} for n in range(24)}, "t", "x", "y")
    assert len({(bar.get_facecolor(), bar.get_hatch()) for bar in axes.patches}) == 24


def test_twenty_clusters_have_colours_that_are_far_apart():
    points = [((n, n % 5), n) for n in range(20)]
    _, axes = plt.subplots()
    plots._clusters(axes, points, [[point for point, _ in points]])
    colours = [to_rgb(dots.get_facecolor()[0]) for dots in axes.get_legend().legend_handles]
    assert len(colours) == 20
    assert min(itertools.starmap(math.dist, itertools.combinations(colours, 2))) > 0.2
