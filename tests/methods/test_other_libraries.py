"""LightGBM, XGBoost and CatBoost, with their own categorical features and missing values."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.metrics import check_scoring
from sklearn.pipeline import make_pipeline
from xgboost import XGBClassifier, XGBRegressor

import featsel as fs

INFORMATIVE = {"town", "floor area"}
ON_FITTED = [fs.permutation_importance, fs.conditional_importance, fs.shapley_importance]
each_library = pytest.mark.parametrize("library", ["lightgbm", "xgboost", "catboost"])
each_task = pytest.mark.parametrize("n_classes", [0, 2, 3])


def houses(n_classes=0, n=400, seed=0):
    rng = np.random.default_rng(seed)
    chance, area = rng.normal(size=(2, n))
    town = rng.integers(3, size=n)
    y = 2 * (town == 1) + area + 0.2 * rng.normal(size=n)
    area[::25] = np.nan
    towns = pd.Categorical.from_codes(town, ["north", "south", "west"])
    X = pd.DataFrame({"chance": chance, "same": 1.0, "town": towns, "floor area": area})
    return X, pd.qcut(y, n_classes, labels=False) if n_classes else y


def booster(library, n_classes=0, **options):
    options = {"n_estimators": 8, "learning_rate": 0.4, "max_depth": 3} | options
    if library == "lightgbm":
        return (LGBMClassifier if n_classes else LGBMRegressor)(verbose=-1, n_jobs=1, **options)
    if library == "xgboost":
        kind = XGBClassifier if n_classes else XGBRegressor
        return kind(enable_categorical=True, n_jobs=1, **options)
    options = {"cat_features": ["town"], "one_hot_max_size": 3} | options
    kind = CatBoostClassifier if n_classes else CatBoostRegressor
    return kind(verbose=0, thread_count=1, allow_writing_files=False, **options)


@each_library
@each_task
@pytest.mark.parametrize("importance", [*ON_FITTED, fs.drop_column_importance])
def test_importances(library, n_classes, importance):
    model = booster(library, n_classes).fit(*houses(n_classes, seed=1))
    drops = importance(model, *houses(n_classes), 2).mean()
    assert drops[list(INFORMATIVE)].min() > 0.1 > 0.06 > abs(drops["chance"])
    assert drops["same"] == 0


@each_library
@pytest.mark.parametrize(
    ("n_classes", "scoring"), [(0, None), (3, "accuracy"), (2, "neg_log_loss")]
)
def test_batches_give_what_scikit_learns_scorer_gives(library, n_classes, scoring):
    X, y = houses(n_classes)
    model = booster(library, n_classes).fit(X, y)
    expected = fs.permutation_importance(model, X, y, 2, check_scoring(model, scoring))
    found = fs.permutation_importance(model, X, y, 2, scoring)
    np.testing.assert_allclose(found, expected, atol=1e-6)


@each_library
@pytest.mark.parametrize("importance", ON_FITTED)
def test_columns_in_another_order_are_followed_by_name(library, importance):
    X, y = houses()
    model, backwards = booster(library).fit(X, y), X.iloc[:, ::-1]
    found = importance(model, backwards, y)
    assert list(found) == list(backwards)
    np.testing.assert_allclose(found.mean()[list(X)], importance(model, X, y).mean(), atol=0.05)


def test_names_are_followed_in_a_pipeline_and_a_polars_table():
    X, y = houses()
    X = pl.from_pandas(X[["chance", "floor area"]])
    model = make_pipeline(booster("lightgbm")).fit(X, y)
    assert fs.permutation_importance(model, X[:, ::-1], y).mean().idxmax() == "floor area"


REFITTING = {
    "rfe": lambda X, y, model: fs.rfe(X, y, 2, model),
    "rfe by permutation": lambda X, y, model: fs.rfe(X, y, 2, model, importance="permutation"),
    "forward": lambda X, y, model: fs.forward_selection(X, y, 2, fs.CrossValidated(model, 2)),
    "backward": lambda X, y, model: fs.backward_elimination(X, y, 2, fs.TrainingFit(model)),
    "best subset": lambda X, y, model: fs.best_subset(X, y, 2, fs.TrainingFit(model)),
    "Las Vegas": lambda X, y, model: fs.las_vegas(X, y, fs.TrainingFit(model), k=2, patience=40),
    "select": lambda X, y, model: fs.select(X, y, k=2, model=model),
}


@each_library
@pytest.mark.parametrize("n_classes", [0, 3])
@pytest.mark.parametrize("method", REFITTING)
def test_methods_that_refit(library, n_classes, method):
    found = REFITTING[method](*houses(n_classes), booster(library, n_classes))
    assert set(found.features) == INFORMATIVE


@each_library
@pytest.mark.parametrize("n_classes", [0, 3])
def test_methods_that_choose_the_number(library, n_classes):
    X, y = houses(n_classes)
    model = booster(library, n_classes)
    curve = fs.selection_curve(fs.mutual_information, X, y, model, cv=2)
    assert curve.scores["score"][2] > curve.scores["score"][1] + 0.05
    assert set(fs.Selector(fs.rfe, model=model, cv=2).fit_transform(X, y)) >= INFORMATIVE


@pytest.mark.parametrize("cat_features", [["town"], [2]])
def test_random_probes_reach_a_model_under_the_columns_that_it_knows(cat_features):
    model = booster("catboost", cat_features=cat_features)
    search = fs.forward_selection(*houses(), criterion=fs.CrossValidated(model, 2))
    assert set(search.features[:2]) == INFORMATIVE


@pytest.mark.parametrize("cat_features", [("town",), [2], (2,), np.array([2])])
@pytest.mark.parametrize("method", ["rfe", "forward", "select"])
def test_every_spelling_of_cat_features(cat_features, method):
    model = booster("catboost", cat_features=cat_features)
    assert set(REFITTING[method](*houses(), model).features) == INFORMATIVE
    assert not model.is_fitted()


def test_loco_with_cat_features_is_a_true_drop():
    X, y = houses()
    # Without its own randomness, which depends on the number of columns.
    exact = {"random_strength": 0, "bootstrap_type": "No"}

    def score(rest):
        model = booster("catboost", cat_features=list({"town"} & set(rest)), **exact)
        return model.fit(rest[:200], y[:200]).score(rest[200:], y[200:])

    split = [np.split(np.arange(400), 2)]
    found = fs.drop_column_importance(booster("catboost", **exact), X, y, split).mean()
    np.testing.assert_allclose(found, [score(X) - score(X.drop(columns=j)) for j in X], atol=1e-6)


def flag_and_line(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(500, 5)), columns=list("abcde"))
    X["flag"] = rng.integers(0, 2, 500)
    return X, X.a + 3 * X.flag + 0.5 * rng.normal(size=500)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "model", [LGBMRegressor(verbose=-1, n_jobs=1), XGBRegressor(importance_type="weight", n_jobs=1)]
)
def test_rfe_does_not_rank_by_the_count_of_splits(model, seed):
    assert set(fs.rfe(*flag_and_line(seed), 2, model, step=2).features) == {"a", "flag"}


@pytest.mark.filterwarnings("ignore:.*gblinear")
@each_task
def test_rfe_with_xgboosts_linear_booster(n_classes):
    X, y = flag_and_line(0)
    X.loc[::30, "a"] = np.nan
    model = (XGBClassifier if n_classes else XGBRegressor)(booster="gblinear", n_jobs=1)
    y = pd.qcut(y, n_classes, labels=False) if n_classes else y
    assert set(fs.rfe(X, y, 2, model, step=4).features) == {"a", "flag"}
