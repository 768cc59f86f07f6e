import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import featsel as fs
from tests.rates import assert_seldom


@given(st.integers(0, 10**6), st.integers(1, 6))
def test_best_subset_matches_brute_force(seed, k):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(30, 6)) @ rng.normal(size=(6, 6)), rng.normal(size=30)

    def residual_squares(subset):
        return np.linalg.lstsq(np.c_[np.ones(30), X[:, subset]], y)[1][0]

    best = min(combinations(range(6), k), key=residual_squares)
    assert fs.best_subset(X, y, k, fs.TrainingFit()).features == list(best)


@pytest.mark.parametrize("search", [fs.best_subset, fs.las_vegas])
def test_finds_a_pair_that_greedy_search_cannot_start_on(search):
    def greedy_start(seed):
        X, y, truth = fs.datasets.make_xor(n_noise=4, random_state=seed)
        assert search(X > 0, y, criterion=fs.InformationGain()).features == truth.causes
        return fs.forward_selection(X > 0, y, criterion=fs.InformationGain()).features

    assert_seldom(greedy_start, rate=0.1, runs=15)


@pytest.mark.parametrize("search", [fs.best_subset, fs.las_vegas])
def test_noise_rarely_earns_a_place(search):
    def kept(seed):
        X, y, _ = fs.datasets.make_noise(n_noise=6, task="regression", random_state=seed)
        return search(X, y).features

    assert_seldom(kept, rate=0.05, runs=30)


def test_las_vegas_only_ever_improves():
    X, y, _ = fs.datasets.make_running(task="regression")
    history = fs.las_vegas(X, y, margin=0).history
    assert len(history) > 1
    assert history.score.is_monotonic_increasing


@pytest.mark.parametrize(
    ("search", "n_columns", "size"),
    [
        (fs.best_subset, 30, "1,073,741,824"),
        (fs.best_subset, 20_000, r"over 2\^20000"),
        (fs.backward_elimination, 1000, "500,500"),
    ],
)
def test_a_hopeless_search_is_refused_with_its_size(search, n_columns, size):
    X, y, _ = fs.datasets.make_noise(20, n_noise=n_columns)
    with pytest.raises(ValueError, match=size):
        search(X, y)


@pytest.mark.parametrize("target", [np.sign, np.exp])
def test_las_vegas_needs_memory_in_proportion_to_a_wide_table(target):
    X = np.random.default_rng(0).normal(size=(50, 5000))
    with pytest.raises(ValueError, match=r"5,000 features.*margin=0"):
        fs.las_vegas(X, target(X[:, 0]))
    fs.las_vegas(X[:, :5], target(X[:, 0]), patience=1)  # imports are not the method's memory
    tracemalloc.start()
    fs.las_vegas(X, target(X[:, 0]), patience=2, margin=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12 * X.nbytes
