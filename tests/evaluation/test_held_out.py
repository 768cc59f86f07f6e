"""The one routine that scores subsets, through the curve, RFE and the Selector."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
import sklearn
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import featsel as fs
from featsel.core.inputs import check_data
from featsel.evaluation.held_out import HeldOutScores
from featsel.evaluation.metrics import default_score

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(200, 5)), columns=list("edcba"))
y = 3 * X.a + 2 * X.b + X.c + rng.normal(0, 0.3, 200)


@given(st.integers(0, 10**6), st.integers(2, 4))
def test_the_roc_auc_is_scikit_learns_with_ties_and_weights(seed, n_classes):
    rng = np.random.default_rng(seed)
    classes, weights = np.arange(40) % n_classes, rng.random(40)
    confidences = rng.integers(5, size=(40, n_classes)) * 1.0
    target = check_data(confidences, classes, None, weights)[1]
    each = [
        roc_auc_score(classes == k, confidences[:, k], sample_weight=weights)
        for k in range(n_classes == 2, n_classes)
    ]
    assert default_score(confidences, target, np.arange(40))[0] == pytest.approx(np.mean(each))


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_the_standard_error_is_the_scores_spread_over_new_samples(n_classes):
    scores, errors = [], []
    for seed in range(400):
        rng = np.random.default_rng(seed)
        truth = np.arange(300) % 10 % n_classes if n_classes else rng.normal(size=300)
        signal = np.eye(n_classes)[truth] if n_classes else truth[:, None]
        predicted = signal + 0.7 * rng.normal(size=signal.shape)
        score, influences = default_score(predicted, check_data(signal, truth)[1], np.arange(300))
        scores.append(score)
        errors.append(np.linalg.norm(influences))
    assert np.mean(errors) == pytest.approx(np.std(scores), rel=0.15)


def size_for(scores):
    flat = np.array([0, *scores])[:, None]
    errors = np.full((*flat.shape, 1), 0.1)  # so the tolerance is 0.03
    return HeldOutScores(flat, errors, list, ("model",), "R²").sufficient_size([0, 1, 4, 16, 64])


def test_the_size_by_hand_and_that_it_moves_smoothly():
    # Pooled, the last two are 0.80. And 0.77 lies 0.7 of the way from 4 to 16, in logarithms.
    assert size_for([0.5, 0.7, 0.82, 0.78]) == 11
    assert size_for([0.8, 0.8, 0.8, 0.81]) == 1
    sizes = [
        size_for([0.7, 0.7 + gain, 0.7 + gain, 0.7 + gain]) for gain in np.arange(0, 0.1, 0.005)
    ]
    assert np.diff(sizes).max() == 1


@pytest.mark.parametrize("model", [None, LogisticRegression(), LinearSVC()])
def test_the_default_score_sees_a_rare_class(model):
    rare = y + 4 * np.random.default_rng(1).normal(size=200) > 8
    assert fs.selection_curve(fs.anova_f, X, rare, model).scores["score"].max() > 0.75
    assert fs.rfe(X, rare, model=model).curve.scores["score"].max() > 0.75


@pytest.mark.parametrize("scoring", ["neg_log_loss", "f1", lambda model, X, y: model.score(X, y)])
def test_any_scorer_gives_what_cross_val_score_does(scoring):
    folds, model = KFold(4), GaussianNB()
    curve = fs.selection_curve(fs.anova_f, X, y > 0, model, cv=folds, scoring=scoring)
    pipeline = make_pipeline(fs.Selector(fs.anova_f, 2), model)
    expected = cross_val_score(pipeline, X, y > 0, cv=folds, scoring=scoring)
    assert curve.scores.loc[2].tolist() == pytest.approx(
        [expected.mean(), expected.std(ddof=1) / 2]
    )
    assert set("ab") <= set(fs.rfe(X, y > 0, scoring=scoring).features)
    assert set("ab") <= set(fs.select(X, y > 0, scoring=scoring).features)


def test_folds_of_one_row_can_be_scored():
    curve = fs.selection_curve(fs.anova_f, X[:40], y[:40] > 0, GaussianNB(), cv=LeaveOneOut())
    assert curve.scores["score"].max() > 0.85


@pytest.mark.parametrize("model", [None, Ridge(), make_pipeline(StandardScaler(), Ridge())])
def test_rows_of_no_weight_change_nothing(model):
    weights, spoiled = 1.0 * (X.index < 100), y.where(X.index < 100, 50 * X.d)
    found, clean = (fs.rfe(X, own, model=model, sample_weight=weights) for own in (spoiled, y))
    assert found.features == list("abc")
    pd.testing.assert_frame_equal(found.curve.scores, clean.curve.scores)
    assert fs.selection_curve(fs.rfe, X, spoiled, model, sample_weight=weights).k == 3


def test_a_selector_passes_weights_on_or_refuses_them():
    weights, spoiled = 1.0 * (X.index < 40), y.where(X.index >= 40, 3 * X.d)
    with sklearn.config_context(enable_metadata_routing=True):
        last = LinearRegression().set_fit_request(sample_weight=True)
        pipeline = make_pipeline(fs.Selector(fs.rfe, 1), last)
        assert pipeline.fit(X, spoiled, sample_weight=weights)[0].features_ == ["d"]
        with pytest.raises(ValueError, match="cannot use sample_weight"):
            make_pipeline(fs.Selector(fs.anova_f, 1), last).fit(X, y, sample_weight=weights)
        opted_out = fs.Selector(fs.anova_f, 1).set_fit_request(sample_weight=False)
        assert make_pipeline(opted_out, last).fit(X, y, sample_weight=weights)[0].features_ == ["a"]
    with pytest.raises(ValueError, match="cannot be fitted with sample_weight"):
        fs.rfe(X, y, 1, KNeighborsRegressor(), sample_weight=weights)


def test_the_curve_calls_a_method_as_the_selector_does():
    calls, groups = [], np.arange(200) // 10

    def spread(X, **options):
        calls.append(set(options))
        return X.std()

    fs.Selector(spread, 2, ddof=0).fit(X, y, groups=groups)
    fs.selection_curve(spread, X, y, Ridge(), groups=groups, ddof=0)
    assert len(calls) == 6 and all(call == {"groups", "ddof"} for call in calls)


@pytest.mark.parametrize("method", [fs.forward_selection, fs.rfe])
def test_the_curve_keeps_what_must_stay_and_groups_whole(method):
    seen = []

    class Noting(Ridge):
        def fit(self, X, y):
            seen.append(set(X))
            return super().fit(X, y)

    curve = fs.selection_curve(method, X, y, Noting(), keep=["e"], feature_groups={"g": ["a", "d"]})
    assert curve.scores.index.tolist() == [0, 1, 2, 3, 4]
    assert all("e" in own and ("a" in own) == ("d" in own) for own in seen)


def test_negative_importances_keep_their_order_beside_keep():
    def log_weight(model, X, y):
        return np.log(abs(model.coef_) / abs(model.coef_).sum())

    assert set(fs.rfe(X, y, 3, Ridge(), importance=log_weight, keep=["c"]).features) == set("abc")


def test_a_sparse_matrix_stays_sparse_for_a_users_model():
    words = sparse.random_array((20_000, 18_000), density=0.001, format="csr", rng=0)
    target = words[:, :5].sum(axis=1)
    tracemalloc.start()
    curve = fs.selection_curve(fs.anova_f, words, target, Ridge(0.01), cv=2)
    kept = fs.rfe(words, target, model=Ridge(0.01), step=0.5, cv=2).features
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert set(range(5)) <= set(kept) and max(curve.k, len(kept)) < 50 and peak < 300e6
