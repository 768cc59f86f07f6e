"""Knockoffs: their parts against plain answers, and their promise on real and Gaussian features."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize

import featsel as fs
from benchmarks.discoveries import by_knockoffs, outcomes, planted, with_effect
from featsel.core.scaling import standardise
from featsel.methods import knockoffs


def assert_controlled(studies, least_power):
    """The mean share of false discoveries may pass 0.1 only by its own sampling error."""
    found = outcomes(by_knockoffs, studies)
    assert found.fdr.mean() <= 0.1 + 3 * found.fdr.sem()
    assert found.power.mean() > least_power


@pytest.mark.parametrize(
    ("name", "effect"),
    [("insurance", "steps"), ("digits", "bends"), ("digits", "count"), ("review words", "count")],
)
def test_the_promise_on_real_features(name, effect):
    assert_controlled((with_effect(name, effect, seed) for seed in range(25)), 0.4)


@pytest.mark.parametrize("has_classes", [False, True])
def test_the_promise_on_gaussian_features(has_classes):
    studies = (planted(400, 50, 0.5, seed, 15, has_classes) for seed in range(40))
    assert_controlled(studies, 0.75)


@pytest.mark.parametrize(
    "partner",
    [lambda x, e: x + 0.5 * e, lambda x, e: x + 0.15 * e, lambda x, e: abs(x) + e],
    ids=["correlated", "near duplicate", "curved"],
)
def test_the_promise_beside_redundant_features(partner):
    def study(seed):
        first, other, noise = np.random.default_rng(seed).normal(size=(3, 1000, 15))
        y = (first + abs(first)).sum(axis=1) + 2 * noise[:, 0]
        return np.hstack([first, partner(first, other)]), y, set(range(15))

    assert_controlled(map(study, range(40)), 0.1)


def test_categorical_features_and_groups_go_in_or_out_whole():
    rng = np.random.default_rng(0)
    codes, numbers = rng.integers(4, size=(1000, 10)), rng.normal(size=(1000, 10))
    y = (codes[:, :6] == 2).sum(axis=1) + numbers[:, :6].sum(axis=1) + rng.normal(size=1000)
    X = pd.DataFrame(codes).astype(str).add_prefix("c").join(pd.DataFrame(numbers).add_prefix("x"))
    twins = {f"pair {j}": [f"x{j}", f"twin{j}"] for j in range(3)}
    X = X.assign(**{twin: 2 * X[own] for own, twin in twins.values()}, flat=1)
    X.loc[::15, "x5"] = np.nan
    found = fs.knockoff_selection(X, y, feature_groups=twins)
    informative = {f"{kind}{j}" for kind in "cx" for j in range(6)} | {"twin0", "twin1", "twin2"}
    assert informative <= set(found.features) and found.note is None
    assert found.scores["twin0"] == found.scores["x0"] and found.scores["flat"] == 0


def test_an_empty_list_says_why():
    X = np.random.default_rng(0).normal(size=(300, 6))
    found = fs.knockoff_selection(X, X[:, :3].sum(axis=1))
    assert not found.features
    for shown in repr(found), found._repr_html_():
        assert "at least 10 features or none, and 3 stood out" in shown and "significant" in shown


def test_too_many_features_are_refused_before_the_work():
    with pytest.raises(ValueError, match="takes 5,000 features"):
        fs.knockoff_selection(np.random.default_rng(0).normal(size=(40, 5001)), np.arange(40))


def test_the_threshold_by_hand():
    statistics = np.array([9.0, 8, 7, 6, -5, 4, 3, -2, -1, 0])
    thresholds = [knockoffs.knockoff_threshold(statistics, fdr) for fdr in (0.2, 0.25, 0.34)]
    assert thresholds == [np.inf, 6, 3]


def test_swapping_a_group_with_its_knockoffs_changes_no_correlation():
    X = np.exp(planted(100_000, 3, 0.7, 0, n_informative=1)[0] / 2)
    groups = [standardise(np.array([x, np.log(x), x > 1]).T) for x in X.T]
    both = np.vstack([*groups, knockoffs.group_knockoffs(groups, np.cov, np.random.default_rng(1))])
    swapped, (first, n_rows) = both.copy(), (len(groups[0]), len(both) // 2)
    swapped[:first], swapped[n_rows:][:first] = both[n_rows:][:first], both[:first]
    np.testing.assert_allclose(np.cov(swapped), np.cov(both), atol=0.04)
    assert np.cov(both)[0, n_rows] < 0.7  # or a feature would be its own knockoff


def test_the_gaps_are_near_those_of_a_general_optimiser():
    correlations = 0.6 ** abs(np.subtract.outer(range(3), range(3)))

    def minus_entropy(gaps):
        spectrum = np.concatenate([np.linalg.eigvalsh(2 * correlations - np.diag(gaps)), gaps])
        return -np.log(spectrum).sum() if spectrum.min() > 0 else np.inf

    best = optimize.minimize(minus_entropy, [0.1] * 3, method="Nelder-Mead").x
    found = knockoffs.maximum_entropy_gaps(correlations, np.linalg.inv(correlations))
    np.testing.assert_allclose(found, best, rtol=0.06)
