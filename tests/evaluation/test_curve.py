from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_wine
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import featsel as fs
from featsel.core.arrays import as_mixed
from featsel.core.target import check_target
from featsel.evaluation.default_models import Encoded, RidgeAndForest, ridge_weights

FOLDS = KFold(4, shuffle=True, random_state=0)


@pytest.mark.parametrize("method", [fs.anova_f, fs.variance, fs.mrmr, fs.forward_selection, fs.rfe])
@pytest.mark.parametrize(
    ("load", "model", "respond", "metric"),
    [
        (load_wine, GaussianNB(), "predict_proba", partial(roc_auc_score, multi_class="ovr")),
        (load_diabetes, Ridge(), "predict", r2_score),
    ],
)
def test_the_curve_is_what_a_pipeline_scores(method, load, model, respond, metric):
    X, y = load(
        return_X_y=True, as_frame=True, **{"scaled": False} if load is load_diabetes else {}
    )
    scores = fs.selection_curve(method, X, y, model, sizes=[2, 4], cv=FOLDS).scores
    for k in 2, 4:
        predicted = cross_val_predict(
            make_pipeline(fs.Selector(method, k), model), X, y, cv=FOLDS, method=respond
        )
        assert scores.loc[k, "score"] == pytest.approx(metric(y, predicted))


def test_noise_scores_at_chance_at_every_size():
    tables = (fs.datasets.make_noise(60, n_noise=300, random_state=seed) for seed in range(30))
    scores = [
        fs.selection_curve(fs.anova_f, X, y, GaussianNB(), sizes=[1, 10]).scores["score"]
        for X, y, _ in tables
    ]
    assert np.abs(np.mean(scores, axis=0) - 0.5).max() < 0.06  # four standard errors


def test_a_method_with_no_curve_is_named():
    with pytest.raises(ValueError, match="no curve"):
        fs.selection_curve(fs.information_gain, *fs.datasets.make_noise()[:2])


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_the_judging_forest_agrees_with_scikit_learns(task):
    X, y, _ = fs.datasets.make_running(1500, n_noise=3, task=task)
    train, test = np.arange(1000), np.arange(1000, 1500)
    ours = RidgeAndForest(Encoded(*as_mixed(X)), check_target(y), (train, test)).outcome(
        np.arange(13)
    )[1, :, -1]
    settings = {"min_samples_split": 5, "max_features": 4, "random_state": 0}
    if task == "regression":
        theirs = ExtraTreesRegressor(**settings).fit(X[:1000], y[:1000]).predict(X[1000:])
    else:
        theirs = (
            ExtraTreesClassifier(**settings).fit(X[:1000], y[:1000]).predict_proba(X[1000:])[:, 1]
        )
    assert r2_score(theirs, ours) > 0.97


def test_the_judge_takes_categories_and_missing_values():
    X, _, _ = fs.datasets.make_noise(400, n_noise=2)
    X["town"] = np.random.default_rng(0).choice(list("abcdef"), 400)
    X.loc[::3, "noise_0"] = np.nan
    y = X["town"].isin(["b", "e"]) + 1.1 * X["noise_0"].isna()  # each explains about half
    judge = RidgeAndForest(Encoded(*as_mixed(X)), check_target(y), np.split(np.arange(400), [300]))
    assert min(r2_score(y[300:], own) for own in judge.outcome(np.arange(3))) > 0.8


def test_wide_ridge_weights_are_scikit_learns():
    design, y = np.random.default_rng(0).normal(size=(50, 20)), np.arange(20.0)[:, None]
    expected = Ridge(25, fit_intercept=False).fit(design.T, y[:, 0]).coef_
    np.testing.assert_allclose(
        ridge_weights(design.astype("f4"), y.astype("f4"))[:, 0], expected, atol=1e-5
    )


def test_each_result_draws_its_own_evidence():
    X, y, _ = fs.datasets.make_running(100, n_noise=1, task="regression")
    X = X.rename(columns={"info_0": r"$\oops$"})
    steps, path, scores, curve = (
        m(X, y) for m in (fs.forward_selection, fs.l1_selection, fs.stability_selection, fs.rfe)
    )
    drawn = [result.plot() for result in (steps, path, scores, curve)]
    for axes in drawn:
        axes.figure.canvas.draw()  # a name is text, and never mathematics
    np.testing.assert_allclose(drawn[0].lines[0].get_ydata(), steps.history["score"])
    assert path.features[0] == drawn[1].get_legend().get_texts()[0].get_text()
    assert path.path.loc[path.alpha].abs().to_numpy() == pytest.approx(path.scores, abs=1e-2)
    assert sorted(bar.get_width() for bar in drawn[2].patches) == sorted(scores.scores)
    np.testing.assert_allclose(drawn[3].lines[0].get_ydata(), curve.curve.scores["score"][1:])
    plt.close("all")
