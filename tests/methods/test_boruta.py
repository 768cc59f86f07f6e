"""Selection against shadows: its power, its error rate and its record."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from featsel import shadow_selection
from featsel.datasets import load_watermelon, make_noise, make_running, make_xor
from tests.rates import assert_seldom


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("seed", range(2))
def test_causes_and_their_copies_are_kept(task, seed):
    X, y, truth = make_running(task=task, random_state=seed)
    kept = shadow_selection(X, y).features
    assert set(kept) >= {*truth.causes, *truth.copies}
    assert len(set(kept) & set(truth.noise)) <= 1  # one may be lucky
    assert kept.index("corr_0") < kept.index("info_2")


def test_pure_noise_rarely_passes_and_the_binomial_test_alone_is_laxer():
    def kept(seed, **options):
        X, y, _ = make_noise(60, n_noise=10, random_state=seed)
        return shadow_selection(X, y, **options).features

    assert_seldom(kept, rate=0.05, runs=100)
    assert any(kept(seed, min_share=0) and not kept(seed) for seed in range(100))


def test_an_interaction_is_found():
    X, y, truth = make_xor(800, n_noise=4)
    assert set(shadow_selection(X, y).features) >= set(truth.causes)


def test_an_id_neither_passes_nor_hides_the_causes():
    def passes(seed):
        X, y, truth = make_running(random_state=seed)
        kept = shadow_selection(X.assign(id=[f"row {i}" for i in X.index]), y).features
        assert set(truth.causes) <= set(kept)
        return "id" in kept

    assert_seldom(passes, rate=0.05, runs=5)


def test_text_blanks_and_a_flag_among_measurements():
    X, y, _ = make_noise(400, n_noise=5)
    hints = y.to_numpy() ^ (np.random.default_rng(1).random((3, 400)) < 0.3)
    X = X.assign(
        flag=hints[0], word=np.where(hints[1], "b", "a"), holes=np.where(hints[2], np.nan, 1.0)
    )
    assert set(shadow_selection(X, y).features) >= {"flag", "word", "holes"}


def test_nothing_to_split_keeps_nothing():
    selection = shadow_selection(np.ones((6, 2)), [0, 1] * 3)
    assert selection.features == []
    assert selection.scores.tolist() == [0, 0]


@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 999), st.integers(9, 25), st.sampled_from([0, 0.9, 1]))
def test_the_record_explains_the_decision(seed, n_rounds, min_share):
    X, y, _ = make_running(80, n_noise=2, random_state=seed)
    X = X.assign(flat=0.1)
    selection = shadow_selection(X, y, n_rounds=n_rounds, n_trees=20, min_share=min_share)
    hits = (selection.scores * n_rounds).round().astype(int)
    p_values = hits.map(lambda count: binomtest(count, n_rounds, alternative="greater").pvalue)
    passed = (p_values <= 0.05 / X.shape[1]) & (selection.scores >= min_share)
    assert set(selection.features) == set(X.columns[passed])
    assert selection.n_fits == len(selection.history) == n_rounds
    assert selection.history["hits"].sum() == hits.sum()
    assert selection.scores["flat"] == 0


def test_units_change_nothing_and_inputs_are_unchanged():
    X, y = load_watermelon()
    before = X.copy()
    first, second = (shadow_selection(t, y) for t in (X, X.assign(sugar=X["sugar"] * 1e6 + 1e9)))
    pd.testing.assert_frame_equal(first.history, second.history)
    pd.testing.assert_frame_equal(X, before)


@pytest.mark.parametrize(
    ("name", "value"), [("min_share", 1.5), ("n_rounds", 7), ("n_trees", 0), ("max_depth", -1)]
)
def test_a_bad_option_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        shadow_selection(*load_watermelon(), **{name: value})


def test_many_redundant_features_of_a_wide_table_are_kept():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 3000)), np.arange(60) % 2
    X[:, :30] += 2 * y[:, None]
    kept = shadow_selection(X, y).features
    # About 0.2 irrelevant features are kept, so three have a chance of 1 in 1,000.
    assert len(kept) >= 20 and sum(j >= 30 for j in kept) <= 2


def test_rare_words_seldom_pass_by_meeting_a_rare_class():
    def kept(seed):
        rng = np.random.default_rng(seed)
        X = rng.random((200, 20)) < np.geomspace(0.005, 0.05, 20)
        y = rng.permutation(200) < 10
        return shadow_selection(X, y, n_trees=30, random_state=seed).features

    assert_seldom(kept, rate=0.05, runs=150)
