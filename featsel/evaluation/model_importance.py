"""The importance that a user's own model gives each feature, read through its Pipeline."""

from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from featsel.core.sparse import is_sparse

# LightGBM and XGBoost can count splits, or the rows in them. A strong binary feature needs one
# split, where a weak continuous one takes many, so we ask for the gain in their place.
GAIN_FOR_COUNT = {"split": "gain"} | dict.fromkeys(["weight", "cover", "total_cover"], "total_gain")


class NoImportanceError(ValueError):
    """The model has no importances of its own."""


class MixedFeaturesError(NoImportanceError):
    """A step such as PCA leaves no way to say whose importance is whose."""


def own_importance(fitted: Any, X: Any) -> np.ndarray:
    """One for each column of the rows X that it was fitted on."""
    *transformers, estimator = _steps_of(fitted)
    if not (hasattr(estimator, "coef_") or hasattr(estimator, "feature_importances_")):
        raise NoImportanceError
    n_features = X.shape[1]
    sources = np.arange(n_features)  # of each column that the next step receives
    for transformer in transformers:
        made = transformer.transform(deepcopy(X))  # a step may work in place
        sources, X = sources[_source_columns(transformer, X, made)], made
    return np.bincount(sources, _of_estimator(estimator, X), minlength=n_features)


def _of_estimator(estimator: Any, X: Any) -> np.ndarray:
    if not hasattr(estimator, "coef_"):
        if (kind := getattr(estimator, "importance_type", None)) in GAIN_FOR_COUNT:
            estimator.importance_type = GAIN_FOR_COUNT[kind]
        return estimator.feature_importances_
    weights = np.atleast_2d(estimator.coef_)
    if hasattr(estimator, "get_booster"):  # XGBoost's coef_ scrambles the classes' weights
        weights = np.array(list(estimator.get_booster().get_score().values()), ndmin=2)
        weights = weights.reshape(X.shape[1], -1).T
    if is_sparse(X):
        means, squares = (np.ravel(cells.mean(axis=0)) for cells in (X, X.power(2)))
        return np.linalg.norm(weights, axis=0) * np.sqrt(np.maximum(squares - means**2, 0))
    # To a linear model that accepts missing values, they are zeros.
    return np.linalg.norm(weights, axis=0) * np.nan_to_num(_cells(X, float)).std(axis=0)


def _steps_of(model: Any) -> list[Any]:
    if not isinstance(model, Pipeline):
        return [] if model is None or isinstance(model, str) else [model]  # "passthrough"
    return [step for _, part in model.steps for step in _steps_of(part)]


def _source_columns(transformer: Any, X: Any, made: Any) -> np.ndarray:
    """For each column that a step makes, the one that it was made from.

    Unless its names say so, this is found by experiment. Move some of X's columns down a row, and
    what was made from them moves too. One such trial gives one binary digit of every source.
    """
    if _keeps_names(transformer, X.shape[1]):
        return np.arange(X.shape[1])
    made, down = _cells(made), np.roll(np.arange(X.shape[0]), 1)
    sources = np.zeros(made.shape[1], dtype=int)
    for digit in range((X.shape[1] - 1).bit_length()):
        is_moved = (np.arange(X.shape[1]) >> digit & 1).astype(bool)
        trial = _cells(transformer.transform(_with_rows_moved(X, is_moved, down)))
        stayed, followed = _same_columns(trial, made), _same_columns(trial, made[down])
        if not (stayed | followed).all():
            raise MixedFeaturesError(
                f"This Pipeline's {type(transformer).__name__} mixes features, so rfe cannot tell "
                "whose importance is whose. Pass importance='permutation'."
            )
        sources += ~stayed << digit
    return np.minimum(sources, X.shape[1] - 1)


def _keeps_names(transformer: Any, n_columns: int) -> bool:
    unnamed = [f"x{j}" for j in range(n_columns)]  # as scikit-learn calls an array's columns
    given = list(getattr(transformer, "feature_names_in_", unnamed))
    try:
        made = list(transformer.get_feature_names_out())
    except AttributeError, TypeError, ValueError:  # it, or a part of it, reports no names
        return False
    # A ColumnTransformer puts a part's name and two underscores in front.
    return given in (made, [str(name).partition("__")[2] for name in made])


def _with_rows_moved(X: Any, is_moved: np.ndarray, order: np.ndarray) -> Any:
    if not isinstance(X, pd.DataFrame):
        return np.where(is_moved, _cells(X)[order], _cells(X))
    moved = X.copy()
    for j in np.flatnonzero(is_moved):
        moved.isetitem(j, X.iloc[order, j].set_axis(X.index))
    return moved


def _same_columns(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    if first.dtype.kind == "f":
        return np.isclose(first, second, rtol=1e-12, atol=0, equal_nan=True).all(axis=0)
    return (
        (pd.DataFrame(first).eq(pd.DataFrame(second)) | pd.isna(first) & pd.isna(second))
        .all()
        .to_numpy()
    )


def _cells(X: Any, dtype: Any = None) -> np.ndarray:
    return np.asarray(X.toarray() if is_sparse(X) else X, dtype=dtype)
