"""The shortcuts against the plain algorithm, which a scorer given as a function always takes."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import check_scoring
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler, scale
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from featsel import permutation_importance
from featsel.datasets import load_watermelon, make_running
from featsel.fast import permutation_batches
from featsel.fast.metrics import METRICS
from featsel.methods import importance

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning", "ignore::scipy.linalg.LinAlgWarning"
)
quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)
REGRESSION_SCORES = [name for name in METRICS if name == "r2" or name.endswith("_error")]
CLASS_SCORES = ["accuracy", "balanced_accuracy", "f1", "neg_log_loss"]


def route(model, X, y, scoring=None, tolerance=1e-8, **options):
    """Assert that the answer is the plain one, and say which way it was reached."""
    expected = permutation_importance(model, X, y, 2, check_scoring(model, scoring), **options)
    with patch.object(importance, "plain_drops", wraps=importance.plain_drops) as plain:
        drops = permutation_importance(model, X, y, 2, scoring, **options)
    pd.testing.assert_frame_equal(drops, expected, rtol=tolerance, atol=tolerance)
    return "plain" if plain.called else "batched"


@st.composite
def awkward_data(draw):
    """A table, an amount (without error, its classes are separable) and groups of columns."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    X = rng.normal(size=(draw(st.integers(12, 60)), 4))
    amount = X @ rng.normal(size=4) + draw(st.sampled_from([0, 1])) * rng.normal(size=len(X))
    X[:, 1] = X[:, 0] + draw(st.sampled_from([0, 1e-9, 1e-4, 1])) * X[:, 1]
    X = X.round() if draw(st.booleans()) else X
    X = X * 10.0 ** (rng.integers(-6, 7, 4) * draw(st.booleans()))
    X[:, 2] += draw(st.sampled_from([0, 0, 1e3, 1e9]))
    groups = draw(st.sampled_from([None, {"pair": [0, 1], "overlap": [3, 1]}]))
    return pd.DataFrame(X) if draw(st.booleans()) else X, amount, groups


@quick
@given(
    awkward_data(),
    st.sampled_from([LinearRegression(), Ridge(), Lasso(0.1), DecisionTreeRegressor()]),
    st.sampled_from(REGRESSION_SCORES),
    st.booleans(),
)
def test_regressions_on_awkward_data(data, model, scoring, scaled):
    X, y, groups = data
    model = make_pipeline(StandardScaler(), model) if scaled else model
    # With values near 1e9, the model's own rounding depends on the shape of the batch.
    route(clone(model).fit(X, y), X, y, scoring, 1e-5, feature_groups=groups)


@quick
@given(
    awkward_data(),
    st.sampled_from(
        [LogisticRegression(), LogisticRegression(alpha=1e-8), DecisionTreeClassifier()]
    ),
    st.sampled_from(CLASS_SCORES),
    st.sampled_from([[0, 1], [1, 2], [-1, 1], [False, True], ["b", "a"], ["c", "a", "b"]]),
    st.booleans(),
)
def test_classifiers_on_awkward_data(data, model, scoring, labels, scaled):
    X, amount, groups = data
    y = np.array(labels)[pd.qcut(amount, len(labels), labels=False)]
    scoring = "accuracy" if scoring == "f1" and 1 not in labels else scoring
    model = make_pipeline(StandardScaler(), model) if scaled else model
    route(clone(model).fit(X, y), X, y, scoring, feature_groups=groups)


@pytest.mark.parametrize("scoring", CLASS_SCORES)
@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (LogisticRegression(), "batched"),
        (make_pipeline(StandardScaler(), LogisticRegression()), "batched"),
        (make_pipeline(PCA(3), LogisticRegression()), "batched"),
        (make_pipeline(FunctionTransformer(np.tanh), LogisticRegression()), "batched"),
        (RandomForestClassifier(3), "batched"),
        (GradientBoostingClassifier(n_estimators=3), "batched"),
        (GaussianNB(), "batched"),
        (DummyClassifier(strategy="stratified", random_state=0), "plain"),
        (make_pipeline(FunctionTransformer(scale), LogisticRegression()), "plain"),
    ],
)
def test_each_model_takes_its_route(model, expected, scoring):
    X, y, _ = make_running(60, n_noise=0)
    assert route(model.fit(X, y), X, y, scoring) == expected


@quick
@given(
    awkward_data(),
    st.sampled_from([LogisticRegression(), GaussianNB(), KNeighborsClassifier(3)]),
    st.sampled_from(["roc_auc", *CLASS_SCORES[:2], "neg_log_loss"]),
    st.sampled_from([[0, 1], [2, 1], ["b", "a"]]),
)
def test_our_scores_in_the_plain_loop(data, model, scoring, labels):
    X, amount, groups = data
    y = np.array(labels)[(amount > np.median(amount)).astype(int)]
    route(clone(model).fit(X, y), X, y, scoring, feature_groups=groups)


def test_predictions_in_an_unusual_shape_are_left_to_the_scorer():
    X, y, _ = make_running(40, n_noise=0, task="regression")

    class Tabular(Ridge):
        def predict(self, X):
            return pd.DataFrame(super().predict(X))

    assert route(Tabular().fit(X, y), X, y) == "plain"


@pytest.mark.parametrize("model", [GaussianNB(), DecisionTreeClassifier(), LogisticRegression()])
@pytest.mark.parametrize("encoded", [False, True])
def test_numbers_of_several_types(model, encoded):
    X, y, _ = make_running(80, n_noise=0)
    X = X.assign(info_0=X["info_0"] > 0, info_1=(3 * X["info_1"]).astype("int16"))
    if encoded:  # this step must still be given whole numbers, or the large ones would merge
        X["info_1"] = X["info_1"].astype("int64") + 2**60
        encode = make_column_transformer((OneHotEncoder(sparse_output=False), ["info_1"]))
        model = make_pipeline(encode, model)
    assert (
        route(clone(model).fit(X, y), X.astype({"info_2": "float32"}), y, "accuracy") == "batched"
    )


class Centring(Ridge):
    def predict(self, X):
        return super().predict(X - X.mean())


@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: model,
        lambda model: make_pipeline("passthrough", model),
        lambda model: GridSearchCV(make_pipeline(Ridge()), {"ridge": [model]}, cv=2),
        FrozenEstimator,
    ],
)
def test_a_subclass_is_not_trusted_wherever_it_stands(wrap):
    X, y, _ = make_running(40, n_noise=0, task="regression")
    assert route(wrap(Centring().fit(X, y)).fit(X, y), X, y, "r2") == "plain"


def test_a_wrapper_that_cannot_be_fitted_is_not_trusted():
    X, y, _ = make_running(40, n_noise=0, task="regression")

    class Rule:
        classes_ = np.array([False, True])

        def predict_proba(self, X):
            chance = X["info_0"].rank() / (len(X) + 1)
            return np.column_stack([1 - chance, chance])

        def predict(self, X):
            return self.predict_proba(X)[:, 1] > 0.5

    assert permutation_importance(Rule(), X, y > 0).mean().idxmax() == "info_0"


@pytest.mark.parametrize("method", ["score", "predict"])
def test_a_method_replaced_on_one_object_is_used(method):
    X, y, _ = make_running(40, n_noise=0, task="regression")
    model = Ridge().fit(X, y)
    own = {"score": lambda X, y: X.iloc[0, 0], "predict": lambda X: X["info_0"].cumsum()}
    setattr(model, method, own[method])
    assert route(model, X, y) == "plain"


def test_unusual_linear_models():
    X, y, _ = make_running(60, n_noise=0)
    single = X.astype("float32")
    assert route(Ridge().fit(single, y), single, y, tolerance=1e-5) == "batched"
    assert route(LogisticRegression().fit(X, y).sparsify(), X, y, "accuracy") == "batched"
    assert route(Ridge().fit(X, y.to_frame()), X.astype("Float64"), y) == "batched"
    assert route(Ridge(fit_intercept=False).fit(X, y), X, y) == "batched"
    assert route(LogisticRegression().fit(X, y), X, y.mask(y.index < 9, 2), "accuracy") == "batched"


def test_text_categories_and_blanks_in_batches():
    X, y = load_watermelon()
    X = X.astype({"root": "category", "color": object}).mask(np.eye(17, 8, dtype=bool))
    encode = make_column_transformer((OneHotEncoder(), list(X)[:6]), remainder="passthrough")
    boosting = HistGradientBoostingClassifier(max_iter=3, min_samples_leaf=2)
    model = make_pipeline(encode.set_params(sparse_threshold=0), boosting).fit(X, y)
    assert route(model, X, y, "neg_log_loss") == "batched"


@pytest.mark.parametrize("shape", [(300, 4), (10, 60)])
def test_batches_are_bounded(shape, monkeypatch):
    monkeypatch.setattr(permutation_batches, "BATCH_CELLS", 700)
    X = np.random.default_rng(0).normal(size=shape)
    model = DecisionTreeRegressor().fit(X, X[:, 0])
    assert route(model, X, X[:, 0]) == "batched"
    with patch.object(type(model), "predict", side_effect=model.predict) as predict:
        permutation_importance(model, X, X[:, 0], 1)
    assert max(call.args[0].size for call in predict.call_args_list[2:]) <= 700


def test_a_batch_keeps_every_type():
    X = pd.DataFrame(
        {
            "amount": [0.5, np.nan, 2],
            "text": ["a", None, "b"],
            "large": pd.array([2**60 + 1, None, 3], dtype="Int64"),
            "category": pd.Categorical(["u", "v", None]),
            "reversed": pd.Categorical(["u", "v", None], categories=["v", "u"]),
            "day": pd.date_range("2020-01-01", periods=3, tz="UTC"),
            "objects": pd.Series(["a", None, "b"], dtype=object),
            "flag": [True, False, True],
            "size": [1.0, 2, 3],
        }
    )
    order = np.array([2, 0, 1])
    batch = permutation_batches.Blocks(X).shuffles(
        np.arange(3), np.tile(order, (9, 1)), np.eye(9, dtype=bool)
    )
    for j in range(9):
        expected = importance.shuffled(X, [j], order)
        pd.testing.assert_frame_equal(batch[j::9].reset_index(drop=True), expected)
