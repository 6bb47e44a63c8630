"""A pickled forest or estimator keeps its figures, whichever version pickled it."""

import json
import pickle
from typing import Any

import pytest
import silvics
from stored import FITS, FIXTURES, TRAINING, figures


def assert_figures_of_fixture(fitted: Any, name: str) -> None:
    expected = json.loads((FIXTURES / f"v1-{name}.json").read_text())
    for part, found in figures(fitted).items():
        assert found == pytest.approx(expected[part], rel=1e-12, abs=1e-12), part


@pytest.mark.parametrize("name", FITS)
def test_a_pickle_of_the_first_version_keeps_its_figures(name: str) -> None:
    fitted = pickle.loads((FIXTURES / f"v1-{name}.pickle").read_bytes())
    assert_figures_of_fixture(fitted, name)
    assert_figures_of_fixture(pickle.loads(pickle.dumps(fitted)), name)


@pytest.mark.parametrize("name", FITS)
def test_a_new_pickle_gives_the_same_diagnosis(name: str) -> None:
    fitted = FITS[name]()
    assert pickle.loads(pickle.dumps(fitted)).diagnose().to_json() == fitted.diagnose().to_json()


def test_a_pickle_keeps_its_trees_even_if_its_options_would_now_grow_others() -> None:
    forest = silvics.fit(TRAINING, target="Price", trees=20)
    expected = figures(forest)
    parts, options, threads = forest._recipe
    forest._recipe = (parts, json.dumps({**json.loads(options), "mtry": 1}), threads)
    assert figures(pickle.loads(pickle.dumps(forest))) == expected
