"""Benjamini–Hochberg by permutation: against exact p-values, and its promise on real data."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

import featsel as fs
from benchmarks.discoveries import outcomes, planted, whole_table
from featsel.fast.shuffling import Shuffles
from featsel.methods.false_discoveries import N_MATCHES
from tests.rates import assert_seldom


@given(st.integers(0, 10**6), st.sampled_from([0.05, 0.1, 0.3]), st.sampled_from([0, 2, 3]))
def test_it_has_the_f_statistics_and_keeps_what_scipy_would(seed, fdr, n_classes):
    X, y, _ = planted(60, 40, 0.3, seed, n_informative=4)
    y = pd.qcut(y, n_classes, labels=False) if n_classes else y
    found = fs.fdr_selection(X := X.clip(0), y, fdr)
    np.testing.assert_allclose(found.scores, fs.anova_f(X, y), rtol=1e-8, atol=1e-12)
    expected = np.flatnonzero(stats.false_discovery_control(found.p_values) <= fdr * (1 + 1e-12))
    assert sorted(found.features) == expected.tolist()
    assert found.scores[found.features].is_monotonic_decreasing
    assert fs.fdr_selection(sparse.csr_array(X), y, fdr).features == found.features


def assert_estimates(found, exact):
    """The shuffles until h matches are h / p on average, with a relative error under 1 / √h."""
    ratios = np.asarray(exact) / np.asarray(found)
    assert ratios.mean() == pytest.approx(1, abs=4 / np.sqrt(N_MATCHES * len(ratios)))
    assert ratios.std() < 1.3 / np.sqrt(N_MATCHES)


@pytest.mark.parametrize("n_uses", [2, 3, 5])
def test_a_rare_word_gets_its_hypergeometric_p_value(n_uses):
    y, word = np.arange(400) < 20, np.zeros((400, 1))
    word[[0, 1, *range(100, 98 + n_uses)]] = 1
    exact = stats.hypergeom.sf(1, 400, 20, n_uses)
    assert stats.f.sf(fs.anova_f(word, y)[0], 1, 398) < exact / 20
    assert_estimates(
        [fs.fdr_selection(word, y, random_state=s).p_values[0] for s in range(100)], exact
    )


def test_normal_features_get_the_p_values_of_the_f_test():
    X, y = np.random.default_rng(0).normal(size=(200, 2000)), np.arange(200) % 3
    exact = stats.f_oneway(*(X[y == label] for label in range(3))).pvalue
    assert_estimates(fs.fdr_selection(X, y).p_values, exact)


def test_a_categorical_feature_and_missing_values_against_anova():
    rng = np.random.default_rng(0)
    town, y = rng.choice(["a", "b", "c", None], 200), rng.normal(size=200)
    size = np.where(y + rng.normal(size=200) > 1, np.nan, rng.normal(size=200))
    X = pd.DataFrame({"town": town, "size": size, "id": [f"n{i}" for i in range(200)]})
    found = fs.fdr_selection(X, y)
    assert found.scores["town"] == pytest.approx(
        stats.f_oneway(*(y[town == name] for name in ["a", "b", "c", None])).statistic
    )
    design = np.c_[np.ones(200), np.nan_to_num(size), np.isnan(size)]
    left = np.linalg.lstsq(design, y)[1][0]
    assert found.scores["size"] == pytest.approx((200 * y.var() - left) / 2 / (left / 197))
    assert found.features[0] == "size" and found.p_values["id"] == 1
    assert fs.fdr_selection(sparse.csc_array(size[:, None]), y).scores[0] == pytest.approx(
        found.scores["size"]
    )


@pytest.mark.parametrize(("n_uses", "n_rare"), [(3, 10), (30, 10), (100, 500), (500, 500)])
def test_the_tail_bound_is_above_the_exact_p_value(n_uses, n_rare):
    y, hits = np.arange(1000) < n_rare, np.arange(min(n_uses, n_rare) + 1)
    words = np.array([np.isin(range(1000), np.r_[:k, 1000 - n_uses + k : 1000]) for k in hits]).T
    columns = sparse.csc_array(words / words.std(axis=0) / np.sqrt(1000))
    shuffles = Shuffles(columns, hits, stats.zscore(1.0 * y)[None], np.random.default_rng(0))
    chances, scores = stats.hypergeom.pmf(hits, 1000, n_rare, n_uses), shuffles.real_scores
    exact = [chances[scores >= own - 1e-9].sum() for own in scores]
    assert (shuffles.tail_bounds() >= np.minimum(exact, 1)).all()
    assert shuffles.tail_bounds()[-1] < 0.02


@pytest.mark.parametrize("name", ["review words", "insurance", "Parkinson's speech"])
@pytest.mark.parametrize("is_rare", [True, False], ids=["rare class", "lognormal"])
def test_a_target_of_pure_chance_seldom_gives_a_discovery(name, is_rare):
    X = whole_table(name)[:600]

    def finds_something(seed):
        y = np.random.default_rng(seed).lognormal(size=X.shape[0])
        return fs.fdr_selection(X, y > np.quantile(y, 0.95) if is_rare else y).features

    assert_seldom(finds_something, rate=0.1, runs=40)


def test_it_has_the_power_of_the_f_test_on_normal_features():
    def by_f_test(X, y, seed):
        return np.flatnonzero(
            stats.false_discovery_control(stats.pearsonr(X.T, y, axis=1)[1]) <= 0.1
        )

    studies = [planted(300, 100, 0, seed) for seed in range(60)]
    ours = outcomes(lambda X, y, seed: fs.fdr_selection(X, y).features, studies)
    assert ours.fdr.mean() <= 0.1 + 3 * ours.fdr.sem()
    assert ours.power.mean() > outcomes(by_f_test, studies).power.mean() - 0.025


def test_a_large_sparse_table_stays_sparse():
    X = sparse.random_array((20_000, 20_000), density=0.002, format="csc", rng=0)
    y = X[:, [7]].toarray()[:, 0] > 0
    tracemalloc.start()
    found = fs.fdr_selection(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.features[0] == 7 and peak < 200e6


@pytest.mark.parametrize("method", [fs.fdr_selection, fs.knockoff_selection])
def test_grouped_rows_are_not_taken_for_independent_ones(method):
    X, y, _ = planted(40, 20, 0, 0)
    with pytest.raises(ValueError, match="share a group"):
        fs.Selector(method).fit(X, y, groups=np.arange(40) // 2)
