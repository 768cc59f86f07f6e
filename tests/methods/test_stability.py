import numpy as np
import pytest
from scipy.stats import norm
from sklearn.linear_model import Lasso
from sklearn.preprocessing import scale

import featsel as fs
from benchmarks.discoveries import whole_table
from featsel.core.resampling import half_samples
from featsel.core.target import check_target
from featsel.datasets import make_noise, make_running
from tests.rates import assert_seldom, assert_usually

TASKS = ["regression", "classification"]


def test_shares_match_scikit_learn_on_the_same_halves():
    X, y, _ = make_running(120, task="regression")
    model = Lasso(0.1, tol=1e-12, max_iter=10**6)
    halves = half_samples(check_target(y), None, 20, np.random.default_rng(0))
    votes = [model.fit(scale(X.iloc[rows]), y.iloc[rows]).coef_ != 0 for rows in halves]
    selection = fs.stability_selection(X, y, 20, alpha=0.1, threshold=0.5)
    np.testing.assert_allclose(selection.scores, np.mean(votes, axis=0))
    assert set(selection.features) == set(X.columns[np.mean(votes, axis=0) >= 0.5])
    assert selection.alpha == 0.1 and selection.n_fits == 21


def test_halves_have_no_repeat_and_every_class():
    y = np.repeat([0, 1, 2], [20, 5, 1])
    for rows in half_samples(check_target(y), None, 10, np.random.default_rng(0)):
        assert len(set(rows)) == len(rows) and np.bincount(y[rows]).tolist() == [10, 2, 1]


@pytest.mark.parametrize("task", TASKS)
def test_finds_each_cause_or_its_copy_and_almost_no_noise(task):
    def noise_kept(seed):
        X, y, truth = make_running(task=task, random_state=seed)
        kept = set(fs.stability_selection(X, y).features)
        assert all(kept & set(truth.group(cause)) for cause in truth.causes)
        return kept & set(truth.noise)

    assert_seldom(noise_kept, rate=0.02, runs=25)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(("n_rows", "n_noise"), [(100, 20), (60, 3), (40, 200)])
def test_pure_noise_nearly_always_gives_nothing(task, n_rows, n_noise):
    def kept(seed):
        X, y, _ = make_noise(n_rows, n_noise=n_noise, task=task, random_state=seed)
        return fs.stability_selection(X, y).features

    assert_seldom(kept, rate=0.04, runs=80)


def test_rare_words_seldom_pass_by_meeting_a_rare_class():
    words = whole_table("review words")[:300]
    words = words[:, words.getnnz(axis=0) >= 2][:, ::10].toarray()

    def kept(seed):
        return fs.stability_selection(
            words, np.random.default_rng(seed).permutation(300) < 15
        ).features

    assert_seldom(kept, rate=0.1, runs=100)


def test_default_alpha_follows_the_error_so_a_strong_cause_does_not_hide_a_weak_one():
    def keeps_just_both(seed):
        X = np.random.default_rng(seed).normal(size=(2000, 11))
        selection = fs.stability_selection(X[:, :10], 100 * X[:, 0] + 0.3 * X[:, 1] + X[:, 10])
        alpha = pytest.approx(norm.isf(0.025 / 10) / np.sqrt(2000), rel=0.05)
        return selection.features == [0, 1] and selection.alpha == alpha

    assert_usually(keeps_just_both, rate=0.97, runs=20)


def test_rare_separable_and_several_classes_with_duplicate_and_constant_columns():
    X = np.random.default_rng(0).normal(size=(60, 3))
    X = np.c_[X, 1e6 * X[:, 0], np.full(60, 0.1)]
    for y in [X[:, 0] > 0, X[:, 0] >= np.sort(X[:, 0])[-4], np.digitize(X[:, 0], [-0.5, 0.5])]:
        shares = fs.stability_selection(X, y).scores
        assert shares.idxmax() == 0 and shares[[3, 4]].tolist() == [0, 0]


def test_elastic_net_keeps_copies_together():
    X, y, truth = make_running()
    assert set(truth.group("info_0")) <= set(fs.stability_selection(X, y, l1_ratio=0.5).features)


def test_seed_decides_the_halves():
    X, y, _ = make_running()
    first, again, other = (fs.stability_selection(X, y, random_state=s).scores for s in (0, 0, 1))
    assert first.equals(again) and not first.equals(other)


@pytest.mark.parametrize("name", ["n_resamples", "threshold", "alpha"])
def test_bad_options_are_refused(name):
    with pytest.raises(ValueError, match=name):
        fs.stability_selection(*make_noise()[:2], **{name: 0})
