"""The importance that a user's own model gives each feature, read through its Pipeline."""

from copy import deepcopy
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from featsel.core.folds import Fold, make_folds
from featsel.core.models import Refitter
from featsel.core.sparse import is_sparse
from featsel.core.target import Target
from featsel.core.types import Seed
from featsel.fast.known_models import floats_for
from featsel.methods.criteria import default_model
from featsel.methods.importance import permutation_importance

N_SHUFFLES = 3  # for each feature in each round. Later rounds look again at those that survive
# LightGBM and XGBoost can count splits, or the rows in them. A strong binary feature needs one
# split, where a weak continuous one takes many, so we ask for the gain in their place.
GAIN_FOR_COUNT = {"split": "gain"} | dict.fromkeys(["weight", "cover", "total_cover"], "total_gain")


class ModelImportance:
    """Fits the model afresh to the features at some positions, and gives each one's importance."""

    def __init__(
        self,
        model: Any,
        table: pd.DataFrame,
        target: Target,
        how: Any,
        groups: np.ndarray | None,
        random_state: Seed,
    ) -> None:
        if not callable(how) and how not in (None, "permutation"):
            raise ValueError(f"importance must be 'permutation' or a function, not {how!r}.")
        model = default_model(target) if model is None else model
        self.table, self.target, self.how, self.groups = table, target, how, groups
        values = None if callable(how) else floats_for(model, table)
        self.refitter = Refitter(model, table, values)
        self.y = target.given if values is None else target.given.to_numpy()
        self.rng = np.random.default_rng(random_state)

    def __call__(self, features: np.ndarray) -> np.ndarray:
        importances = self._of_columns(self.refitter.only(features))
        return importances[features] if self.refitter.needs_every_column else importances

    def _of_columns(self, X: Any) -> np.ndarray:
        if self.how == "permutation":
            return self._by_permutation(X)
        fitted = self.refitter.fit(X, self.y)
        if callable(self.how):
            return _checked(self.how(fitted, X, self.y), X)
        *transformers, estimator = _steps_of(fitted)
        if not (hasattr(estimator, "coef_") or hasattr(estimator, "feature_importances_")):
            self.how = "permutation"
            return self._by_permutation(X)
        return self._traced(transformers, estimator, X)

    def _by_permutation(self, X: Any) -> np.ndarray:
        train, test = self._split
        fitted = self.refitter.fit(X.take(train, axis=0), self.y.take(train))
        held_out = X.take(test, axis=0), self.y.take(test)
        drops = permutation_importance(fitted, *held_out, N_SHUFFLES, random_state=self.rng)
        return drops.mean().to_numpy()

    @cached_property
    def _split(self) -> Fold:
        return make_folds(3, self.table, self.target, self.groups, self.rng)[0]

    @staticmethod
    def _traced(transformers: list[Any], estimator: Any, X: Any) -> np.ndarray:
        n_features = X.shape[1]
        sources = np.arange(n_features)  # of each column that the next step receives
        for transformer in transformers:
            made = transformer.transform(deepcopy(X))  # a step may work in place
            sources, X = sources[_source_columns(transformer, X, made)], made
        return np.bincount(sources, _own_importance(estimator, X), minlength=n_features)


def _own_importance(estimator: Any, X: Any) -> np.ndarray:
    if not hasattr(estimator, "coef_"):
        if (kind := getattr(estimator, "importance_type", None)) in GAIN_FOR_COUNT:
            estimator.importance_type = GAIN_FOR_COUNT[kind]
        return estimator.feature_importances_
    weights = np.atleast_2d(estimator.coef_)
    if hasattr(estimator, "get_booster"):  # XGBoost's coef_ scrambles the classes' weights
        weights = np.array(list(estimator.get_booster().get_score().values()), ndmin=2)
        weights = weights.reshape(X.shape[1], -1).T
    # To a linear model that accepts missing values, they are zeros.
    return np.linalg.norm(weights, axis=0) * np.nan_to_num(_cells(X, float)).std(axis=0)


def _checked(importances: Any, X: pd.DataFrame) -> np.ndarray:
    if isinstance(importances, pd.Series) and importances.index.isin(X.columns).all():
        importances = importances.reindex(X.columns)
    values = np.asarray(importances, dtype=float)
    if values.shape != X.shape[1:] or np.isnan(values).any():
        raise ValueError(f"importance must give one number for each of the {X.shape[1]} features.")
    return values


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
            raise ValueError(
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
