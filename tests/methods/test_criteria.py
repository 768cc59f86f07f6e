"""Each shortcut gives the scores that scikit-learn, or the plain loop, gives."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression, LogisticRegression, LogisticRegressionCV, Ridge
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import featsel as fs
from featsel.core.inputs import check_data

seeds = st.integers(0, 10**6)
troubles = st.sampled_from(["none", "copy", "sum", "near copy", "scale", "constant", "rare flag"])


def awkward_table(rng, n_rows, n_columns, trouble):
    X = rng.normal(size=(n_rows, n_columns))
    X[:, 1] = {
        "none": X[:, 1],
        "copy": X[:, 0],
        "sum": X[:, 0] + X[:, 2],
        "near copy": X[:, 0] + 1e-2 * X[:, 1],
        "scale": 1e9 + 1e6 * X[:, 1],
        "constant": 0.1,
        "rare flag": np.arange(n_rows) == 0,
    }[trouble]
    return X


def assert_same_scores(fast, plain, X, y, subsets, **tolerance):
    table, target = check_data(X, y)
    fast, plain = (criterion.prepare(table, target, None, 0)(table) for criterion in (fast, plain))
    for subset in subsets:
        others = [j for j in range(X.shape[1]) if j not in subset][:3]
        assert fast.score(subset) == pytest.approx(plain.score(subset), **tolerance)
        for method, candidates in ("with_each", others), ("without_each", subset[:3]):
            if candidates:
                expected = getattr(plain, method)(subset, candidates)
                assert getattr(fast, method)(subset, candidates) == pytest.approx(
                    expected, **tolerance
                )


@settings(max_examples=20)
@given(seeds, troubles, st.sampled_from([KFold(3), TimeSeriesSplit(2)]), st.booleans())
def test_least_squares(seed, trouble, cv, wide):
    rng = np.random.default_rng(seed)
    X = awkward_table(rng, 45, 60 if wide else 5, trouble)
    y = 100 + X[:, 0] - X[:, 2] + rng.normal(size=45)
    model = make_pipeline(StandardScaler(), LinearRegression())
    plain = fs.CrossValidated(model, cv, "neg_mean_squared_error")
    subsets = [[], [2, 0], [1, 0, 2], list(range(X.shape[1] - 1))]
    assert_same_scores(fs.CrossValidated(cv=cv), plain, X, y, subsets, rel=1e-6)


@settings(max_examples=15)
@given(seeds, troubles, st.sampled_from([2, 3]), st.sampled_from([0, 1]))
def test_logistic(seed, trouble, n_classes, overlap):
    rng = np.random.default_rng(seed)
    X = awkward_table(rng, 60, 5, trouble)
    y = pd.qcut(X[:, 0] + overlap * rng.normal(size=60), n_classes, labels=False)
    model = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cg", tol=1e-9))
    plain = fs.CrossValidated(model, StratifiedKFold(2), "neg_log_loss")
    fast = fs.CrossValidated(cv=StratifiedKFold(2))
    assert_same_scores(fast, plain, X, y, [[], [2, 0], [1, 0, 2, 4]], abs=2e-5)


@given(seeds, st.sampled_from([2, 40]))
def test_information_gain(seed, n_levels):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.integers(n_levels, size=(80, 5))).astype(str)
    _, target = check_data(table, rng.integers(3, size=80))
    scorer = fs.InformationGain().prepare(table, target, None, 0)(table)

    def gains(*subsets):
        return pytest.approx([fs.information_gain(table[s], target.given) for s in subsets])

    assert scorer.with_each([3, 1], [0, 4]) == gains([3, 1, 0], [3, 1, 4])
    assert scorer.without_each([3, 1, 0], [0, 3, 1]) == gains([3, 1], [1, 0], [3, 0])


def test_training_fit_is_the_residual_mean_square():
    X, y, _ = fs.datasets.make_running(task="regression")
    found = fs.forward_selection(X, y, 2, fs.TrainingFit())
    residuals = y - LinearRegression().fit(X[found.features], y).predict(X[found.features])
    assert found.history.score.iloc[-1] == pytest.approx(-np.mean(residuals**2))


def test_a_scorer_alone_keeps_the_default_model():
    X, y, _ = fs.datasets.make_running(100, n_noise=0, task="regression")
    named = fs.CrossValidated(scoring="neg_mean_squared_error")
    pd.testing.assert_frame_equal(
        fs.forward_selection(X, y, 2, named).history, fs.forward_selection(X, y, 2).history
    )


@pytest.mark.parametrize(
    "settings",
    [
        {"scoring": "neg_mean_squared_error"},
        {"scoring": ["r2", "neg_mean_squared_error"], "refit": "neg_mean_squared_error"},
        {"scoring": {"error": "neg_mean_squared_error"}, "refit": "error"},
    ],
)
def test_no_columns_are_scored_on_the_scale_of_a_tuned_model(settings):
    X, y, _ = fs.datasets.make_running(80, task="regression")
    tuned = make_pipeline(GridSearchCV(Ridge(), {"alpha": [1]}, cv=2, **settings))
    criterion = fs.CrossValidated(tuned, cv=2)
    assert fs.forward_selection(X[["info_0"]], y, criterion=criterion, margin=0).features == [
        "info_0"
    ]


class PenalisedScore(LogisticRegression):
    def score(self, X, y):
        return super().score(X, y) - 100


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("search", [fs.forward_selection, fs.backward_elimination])
@pytest.mark.parametrize(
    "model", [PenalisedScore(), LogisticRegressionCV(alphas=[1.0], cv=2, scoring="neg_log_loss")]
)
def test_a_model_may_score_on_any_scale(model, search):
    X, y, _ = fs.datasets.make_running(100)
    criterion = fs.CrossValidated(model, cv=2)
    assert search(X[["noise_0", "info_0"]], y, criterion=criterion).features == ["info_0"]


@pytest.mark.parametrize("n_classes", [2, 3])
def test_logistic_with_more_features_than_samples(n_classes):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(30, 50)), np.arange(30) % n_classes
    model = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cg", tol=1e-9))
    plain = fs.CrossValidated(model, StratifiedKFold(2), "neg_log_loss")
    fast = fs.CrossValidated(cv=StratifiedKFold(2))
    assert_same_scores(fast, plain, X, y, [list(range(48))], abs=1e-4)
