"""CMA-ES takes no options from its surroundings, and leaves none in them."""

import numpy as np
import pytest
from cma.utilities import utils

import greedybounds as gb

pytestmark = pytest.mark.usefixtures("short_search")


def search():
    """Return the course of a search for a smooth peak, which CMA-ES polishes."""

    def peak(x):
        return 1 / (1 + np.square(x - [0.31, 0.77, 0.52]).sum())

    forall = {"x": gb.Box(3, 0, 1)}
    theorem = gb.Theorem(id="t", statement="y <= 2", measure=peak, forall=forall, effort=0.3)
    [result] = gb.check(theorem, jobs=1).theorems
    assert result.verdict == "holds"
    return result.instances_tried, result.progress


def test_a_signals_file_in_the_working_folder_is_ignored(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    without = search()
    (tmp_path / "cma_signals.in").write_text('{"maxiter": 1}')
    assert search() == without


def test_the_verbosity_of_cma_is_left_as_it_was(monkeypatch):
    monkeypatch.setattr(utils, "global_verbosity", 2)
    search()
    assert utils.global_verbosity == 2
