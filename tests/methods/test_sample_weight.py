"""Weights in the searches and importances: against repeated rows, dropped rows and scikit-learn."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal
from sklearn import config_context, inspection
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.metrics import get_scorer, make_scorer, r2_score
from sklearn.model_selection import PredefinedSplit
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import featsel as fs

N = 90
rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(N, 3)), columns=list("abc"))
W = rng.integers(4, size=N)
Y = X.a * W + X.b + rng.normal(size=N)  # the effect of a grows with the weight
CLASSES = pd.Series(np.where(Y > 0, "yes", "no"))
FOLD = np.arange(N) % 3
KEPT, REPEATED = np.flatnonzero(W), np.repeat(np.arange(N), W)

SEARCHES = [
    fs.forward_selection,
    fs.backward_elimination,
    fs.best_subset,
    partial(fs.las_vegas, patience=3),
]
SHUFFLES = [fs.permutation_importance, fs.conditional_importance]
IMPORTANCES = [*SHUFFLES, fs.drop_column_importance, fs.shapley_importance]


def scaled_ridge():
    return make_pipeline(StandardScaler(), Ridge(10))


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("y", [Y, CLASSES], ids=["regression", "classification"])
def test_a_search_counts_a_weight_as_repeated_rows(search, y):
    def history(rows, **options):
        criterion = fs.CrossValidated(cv=PredefinedSplit(FOLD[rows]))
        return search(X.iloc[rows], y.iloc[rows], k=2, criterion=criterion, **options).history

    assert_frame_equal(history(np.arange(N), sample_weight=W), history(REPEATED), rtol=1e-3)


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("scoring", [None, "neg_mean_absolute_error"])
def test_a_pipeline_is_fitted_and_scored_with_weights(routing, scoring):
    model, criterion = scaled_ridge(), fs.TrainingFit(scaled_ridge(), scoring)
    search = partial(fs.forward_selection, k=2, criterion=criterion)
    loco = partial(fs.drop_column_importance, model, scoring=scoring)
    with config_context(enable_metadata_routing=routing):
        history = search(X, Y, sample_weight=W).history
        drops = loco(X, Y, PredefinedSplit(FOLD), sample_weight=W)
    repeated = X.iloc[REPEATED], Y.iloc[REPEATED]
    assert_frame_equal(history, search(*repeated).history)
    assert_frame_equal(drops, loco(*repeated, PredefinedSplit(FOLD[REPEATED])))


@pytest.mark.parametrize("groups", [None, np.arange(N) // 3])
def test_a_function_and_its_probes_never_see_a_row_of_weight_zero(groups):
    def calls(rows):
        seen = []

        def criterion(X, y, sample_weight):
            seen.append(np.column_stack([X, y, sample_weight]).tolist())
            return abs(np.average(X.sum(axis=1) * y, weights=sample_weight))

        own = None if groups is None else groups[rows]
        data = X.iloc[rows], Y.iloc[rows]
        fs.forward_selection(*data, criterion=criterion, groups=own, sample_weight=W[rows])
        return seen

    assert calls(np.arange(N)) == calls(KEPT)


def test_a_class_of_weight_zero_is_left_out_of_the_search_and_its_folds():
    y = CLASSES.where(W > 0, "unknown")
    weighted = fs.best_subset(X, y, 2, sample_weight=W > 0)
    dropped = fs.best_subset(X.iloc[KEPT], y.iloc[KEPT], 2)
    assert_frame_equal(weighted.history, dropped.history, rtol=1e-3)


def test_the_default_score_takes_a_fold_that_lacks_a_class():
    held_out = (CLASSES == "yes") & (FOLD == 0)
    criterion = fs.CrossValidated(cv=PredefinedSplit(np.where(held_out, 0, -1)))
    search = partial(fs.best_subset, X, CLASSES, 1, criterion)
    assert_frame_equal(search(sample_weight=np.ones(N)).history, search().history, rtol=1e-3)


def test_a_copy_does_not_earn_its_place_by_sharing_the_penalty():
    table, y = X[["a"]].assign(copy=X.a), X.a > 0
    result = fs.forward_selection(table, y, None, fs.TrainingFit(), sample_weight=W)
    assert result.features == ["a"]


def test_a_fold_without_weight_is_skipped():
    loco = partial(fs.drop_column_importance, Ridge(), X, Y)
    assert len(loco(PredefinedSplit(FOLD), sample_weight=FOLD)) == 2
    with pytest.raises(ValueError, match="sample_weight"):
        loco(PredefinedSplit(FOLD), sample_weight=FOLD == 0)


@pytest.mark.parametrize("importance", IMPORTANCES)
@pytest.mark.parametrize("kind", [pd.DataFrame, np.asarray, lambda X: pl.DataFrame(dict(X))])
def test_an_importance_leaves_out_rows_of_weight_zero(importance, kind):
    model = LinearRegression().fit(kind(X), Y)
    weighted = importance(model, kind(X), Y, 2, sample_weight=W > 0)
    assert_frame_equal(weighted, importance(model, kind(X.iloc[KEPT]), Y.iloc[KEPT], 2))


@pytest.mark.parametrize("importance", SHUFFLES)
@pytest.mark.parametrize(
    ("model", "y", "scoring", "name"),
    [
        (scaled_ridge(), Y, None, "r2"),
        (LogisticRegression(alpha=20), CLASSES, None, "neg_log_loss"),  # never down to the floor
        (RidgeClassifier(), CLASSES, None, "roc_auc"),
        (RidgeClassifier(), CLASSES, "accuracy", "accuracy"),
    ],
)
def test_a_shuffle_is_scored_as_scikit_learn_would(importance, model, y, scoring, name):
    def reference(model, X, y):
        return get_scorer(name)(model, X, y, sample_weight=W + 1)

    model.fit(X, y)
    with config_context(enable_metadata_routing=True):
        drops = importance(model, X, y, 2, scoring, sample_weight=W + 1)
    assert_frame_equal(drops, importance(model, X, y, 2, reference))


def test_permutation_agrees_with_scikit_learn():
    model, weights = LinearRegression().fit(X, Y), W**2 + 0.1
    drops = fs.permutation_importance(model, X, Y, 100, sample_weight=weights)
    theirs = inspection.permutation_importance(
        model, X, Y, n_repeats=100, sample_weight=weights, random_state=0
    )
    assert (abs(drops.mean() - theirs.importances_mean) < 6 * drops.sem()).all()


def test_sage_adds_up_to_the_weighted_score():
    model = LinearRegression().fit(X, Y)
    blind = np.full(N, np.average(model.predict(X), weights=W))
    gain = model.score(X, Y, W) - r2_score(Y, blind, sample_weight=W)
    shares = fs.shapley_importance(model, X, Y, 2, sample_weight=W / 1000).mean()
    assert shares.sum() == pytest.approx(gain, abs=1e-12)


@pytest.mark.parametrize(("model", "y"), [(Ridge(), Y), (LogisticRegression(), CLASSES)])
def test_sage_counts_a_weight_as_repeated_rows(model, y):
    weights = np.where(X.a > 0.5, 9, 1)  # so that it matters who the donors are
    rows = np.repeat(np.arange(N), weights)
    sage = partial(fs.shapley_importance, model.fit(X, y), n_repeats=20)
    if y is CLASSES:
        sage = partial(sage, scoring="neg_log_loss")  # the default's floor depends on the rows
    weighted, repeated = sage(X, y, sample_weight=weights), sage(X.iloc[rows], y.iloc[rows])
    assert weighted.mean().sum() == pytest.approx(repeated.mean().sum())
    np.testing.assert_allclose(weighted.mean(), repeated.mean(), atol=0.015)


@pytest.mark.parametrize(
    "criterion",
    [
        fs.InformationGain(),
        lambda X, y: 0.0,
        fs.CrossValidated(KNeighborsRegressor()),
        fs.CrossValidated(scoring=lambda model, X, y: 0.0),
        fs.CrossValidated(scoring=make_scorer(lambda y, predicted: 0.0)),
    ],
)
def test_a_criterion_that_cannot_use_weights_refuses_them(criterion):
    with pytest.raises(ValueError, match="sample_weight"):
        fs.forward_selection(X, Y, 1, criterion, sample_weight=W)


@pytest.mark.parametrize("importance", IMPORTANCES[:3])
def test_a_scorer_that_cannot_use_weights_refuses_them(importance):
    with pytest.raises(ValueError, match="sample_weight"):
        importance(Ridge().fit(X, Y), X, Y, scoring=lambda model, X, y: 0.0, sample_weight=W)
