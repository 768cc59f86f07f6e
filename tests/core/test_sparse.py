"""A sparse matrix gives what its dense form gives."""

import tracemalloc
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import featsel as fs

FILTERS = [
    lambda X, y: fs.variance(X),
    fs.anova_f,
    partial(fs.correlation, task="regression"),
    fs.chi_squared,
    fs.mutual_information,
    partial(fs.mutual_information, bins=4, strategy="uniform"),
]
FORMATS = [sparse.csr_matrix, sparse.csc_array, sparse.coo_array, sparse.lil_matrix]


@given(st.integers(0, 10**6), st.sampled_from(FORMATS), st.sampled_from([0, 2, 3]))
def test_filters_match_the_dense_answer(seed, as_sparse, n_classes):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(80, 12)) * (rng.random((80, 12)) < rng.random(12))
    X[:, :5] = np.c_[
        X[:, 0] + 1e9, X[:, 1].round(), np.abs(X[:, 2]), np.zeros(80), np.full(80, 0.1)
    ]
    y = np.arange(80) % n_classes if n_classes else rng.normal(size=80)
    for method in FILTERS:
        np.testing.assert_allclose(method(as_sparse(X), y), method(X, y), rtol=1e-8, atol=1e-12)


def test_repeated_entries_add_up_and_the_matrix_is_untouched():
    X = sparse.csc_array(([1.0, 2.0, 0.0], [0, 0, 1], [0, 3]), shape=(3, 1))
    assert fs.variance(X)[0] == pytest.approx(2)
    assert X.data.tolist() == [1, 2, 0]


def test_bad_cells_are_named_and_counting_takes_missing_values():
    X, y = np.array([[0, np.nan], [1, 0], [0, np.nan], [0, 1]]), [0, 1, 0, 1]
    assert fs.mutual_information(sparse.csr_array(X), y)[1] == 1
    with pytest.raises(ValueError, match="Features 1 have missing"):
        fs.anova_f(sparse.csr_array(X), y)
    with pytest.raises(ValueError, match=r"Features 0 have .* units"):
        fs.anova_f(sparse.csr_array(X[:, :1] * 1e-170), y)
    with pytest.raises(ValueError, match="Features 1 hold an infinity"):
        fs.chi_squared(sparse.csr_array(np.nan_to_num(X, nan=np.inf)), y)


def test_other_methods_convert_a_small_matrix():
    X, y, _ = fs.datasets.make_running(100)
    for method in partial(fs.rfe, k=3), fs.l1_selection, partial(fs.mrmr, k=3), fs.select:
        assert method(sparse.csr_array(X), y).features == method(X.to_numpy(), y).features


def test_a_large_matrix_stays_sparse_or_is_refused_with_its_size():
    X = sparse.random_array((20_000, 50_000), density=0.002, format="csr", rng=0)
    y = np.arange(20_000) % 2
    tracemalloc.start()
    for method in FILTERS:
        assert len(method(X, y)) == 50_000
    kept = fs.Selector(fs.anova_f, k=5).fit_transform(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sparse.issparse(kept) and kept.shape == (20_000, 5) and peak < 300e6
    with pytest.raises(ValueError, match=r"20,000×50,000 matrix would take 8\.0 GB"):
        fs.relieff(X, y)
