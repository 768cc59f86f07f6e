import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression
from sklearn.metrics import adjusted_mutual_info_score, mutual_info_score

import featsel as fs
from tests.rates import assert_usually


def adjusted_bits(a, b):
    """scikit-learn's adjusted score is (MI − E) / (mean entropy − E), which gives away E."""
    shared, score = mutual_info_score(a, b), adjusted_mutual_info_score(a, b)
    entropy = (mutual_info_score(a, a) + mutual_info_score(b, b)) / 2
    return max(0, shared - (shared - score * entropy) / (1 - score)) / np.log(2)


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.sampled_from([3, 80, 200]))
def test_mrmr_matches_a_plain_version(seed, n_levels):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.integers(n_levels, size=(120, 5))).astype(str)
    y = np.where(rng.random(120) < 0.5, rng.integers(3, size=120), X[4].astype(int) % 3)
    chosen = []

    def merit(j):
        overlap = [adjusted_bits(X[j], X[other]) for other in chosen]
        return round(adjusted_bits(X[j], y) - np.mean(overlap or [0]), 8)

    for _ in range(3):
        chosen.append(max((j for j in X if j not in chosen), key=merit))
    found = fs.mrmr(X, y, 3)
    assert found.features == chosen
    np.testing.assert_allclose(found.scores, [adjusted_bits(X[j], y) for j in X], atol=1e-3)


@pytest.mark.parametrize("n_rows", [100, 200, 1000])
def test_mrmr_is_not_drawn_to_a_feature_by_its_number_of_values(n_rows):
    def is_right(seed):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.normal(size=(n_rows, 2)), columns=["first", "second"])
        y = X["first"] + X["second"] > 0
        X = X.assign(coin=rng.integers(2, size=n_rows), id=np.arange(n_rows).astype(str))
        return set(fs.mrmr(X, y, 2).features) == {"first", "second"}

    assert_usually(is_right, rate=0.98, runs=60)


def test_mrmr_takes_a_constant_column_last():
    X = pd.DataFrame({"flat": 1, "a": [0, 0, 1, 1, 2, 2], "twin": [0, 0, 1, 1, 2, 2]})
    assert fs.mrmr(X, [0, 0, 0, 1, 1, 1], 3).features == ["a", "twin", "flat"]


@given(st.integers(0, 10**6), st.floats(0.3, 0.95), st.sampled_from([8, 300]))
def test_pruning_keeps_no_pair_and_drops_nothing_without_cause(seed, threshold, n_columns):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(60, 4)) @ rng.normal(size=(4, n_columns)))
    y = X[0] + rng.normal(size=60)
    result, r = fs.prune_correlated(X, y, threshold), X.corr().abs()
    kept = result.features
    assert np.triu(r.loc[kept, kept], 1).max() <= threshold + 1e-8
    assert sorted([*kept, *result.history.dropped]) == list(X)
    for dropped, repeats, _ in result.history.itertuples(index=False):
        assert repeats in kept
        assert r.loc[dropped, repeats] > threshold
        assert result.scores[repeats] >= result.scores[dropped] - 1e-9
    assert fs.prune_correlated(X.iloc[:, ::-1], y, threshold).features == kept


@pytest.mark.parametrize("seed", range(5))
def test_pruning_leaves_one_of_each_group(seed):
    X, y, truth = fs.datasets.make_running(random_state=seed)
    kept = set(fs.prune_correlated(X, y, threshold=0.85).features)
    assert [len(kept & set(truth.group(cause))) for cause in truth.causes] == [1, 1, 1]


@given(st.integers(0, 10**6))
def test_variance_inflation_is_that_of_a_regression_on_the_others(seed):
    X, _, _ = fs.datasets.make_running(60, n_noise=2, random_state=seed)
    fits = {name: (X.drop(columns=name), X[name]) for name in X}
    expected = [1 / (1 - LinearRegression().fit(*fit).score(*fit)) for fit in fits.values()]
    np.testing.assert_allclose(fs.variance_inflation(X), expected, rtol=1e-6)


def test_only_the_features_in_an_exact_dependence_have_infinite_inflation():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 3)), columns=list("abc"))
    factors = fs.variance_inflation(X.assign(total=X.a + X.b, constant=1))
    assert np.isinf(factors).tolist() == [True, True, False, True, False]
    assert (factors["c"], factors["constant"]) == (pytest.approx(fs.variance_inflation(X)["c"]), 0)


def test_without_a_target_pruning_keeps_the_earlier_feature():
    X = pd.DataFrame({"b": [1, 0, 0, 1], "minus_a": [8, 6, 4, 2], "a": [1, 2, 3, 4]})
    assert fs.prune_correlated(X).features == ["b", "minus_a"]
