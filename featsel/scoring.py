"""Scoring subsets the plain way, one at a time. The shortcuts override parts of this."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from featsel.folds import Fold
from featsel.inputs import Target
from featsel.known_models import floats_for


class Scorer(ABC):
    """Scores subsets of one table, given as lists of column positions. Higher is better."""

    fits_per_subset = 1

    @abstractmethod
    def score(self, subset: list[int]) -> float:
        """The score of one subset, which may be empty."""

    def with_each(self, subset: list[int], candidates: list[int]) -> np.ndarray:
        """The score after adding each candidate to the subset."""
        return np.array([self.score([*subset, column]) for column in candidates])

    def without_each(self, subset: list[int], candidates: list[int]) -> np.ndarray:
        """The score after taking each candidate out of the subset."""
        return np.array([self.score([j for j in subset if j != column]) for column in candidates])

    @staticmethod
    def decoys(chosen: pd.DataFrame, column: pd.Series, orders: np.ndarray) -> pd.DataFrame:
        """Columns that look like `column` but know nothing of y: its values, in other orders."""
        if isinstance(column.dtype, np.dtype):
            return pd.DataFrame(column.to_numpy()[orders.T], index=column.index)
        return pd.DataFrame(dict(enumerate(column.array[o] for o in orders)), index=column.index)


class FunctionScorer(Scorer):
    """A user's own `f(X_subset, y)`."""

    def __init__(self, table: pd.DataFrame, target: Target, function: Callable[..., float]) -> None:
        self.table, self.target, self.function = table, target, function

    def score(self, subset: list[int]) -> float:
        if not subset:
            return -np.inf  # few functions can score no columns at all, so never ask
        return float(self.function(self.table.iloc[:, sorted(subset)], self.target.given))


class ModelScorer(Scorer):
    """Any scikit-learn model, fitted afresh for each subset and fold."""

    def __init__(
        self, table: pd.DataFrame, target: Target, folds: list[Fold], model: Any, scoring: Any
    ) -> None:
        from sklearn.dummy import DummyClassifier, DummyRegressor
        from sklearn.metrics import check_scoring

        self.model, self.scoring = model, check_scoring(model, scoring)
        self.blind_model = DummyClassifier() if target.is_classes else DummyRegressor()
        self.blind_scoring = check_scoring(self.blind_model, scoring or _tuned_for(model))
        self.table, self.y, self.folds = table, target.given, folds
        self.fits_per_subset = len(folds)
        # A scorer of the user's own is owed the table as it is.
        self.values = None if callable(scoring) else floats_for(model, table)
        if self.values is not None:
            self.y = target.given.to_numpy()

    def score(self, subset: list[int]) -> float:
        from sklearn.base import clone

        X = (
            self.table.iloc[:, sorted(subset)]
            if self.values is None
            else self.values[:, sorted(subset)]
        )
        model = self.model if subset else self.blind_model
        scoring = self.scoring if subset else self.blind_scoring
        scores = []
        for train, test in self.folds:
            fitted = clone(model).fit(X.take(train, axis=0), self.y.take(train))
            scores.append(scoring(fitted, X.take(test, axis=0), self.y.take(test)))
        return float(np.mean(scores))


def _tuned_for(model: Any) -> Any:
    """The scoring that a grid search's `score` uses. The empty subset needs the same scale."""
    from sklearn.pipeline import Pipeline

    if isinstance(model, Pipeline):
        return _tuned_for(model[-1])
    if not all(hasattr(model, name) for name in ["estimator", "scoring", "refit"]):
        return None
    if isinstance(model.refit, str):  # it names one of several scorers
        if isinstance(model.scoring, dict):
            return model.scoring[model.refit]
        if isinstance(model.scoring, list | tuple | set):
            return model.refit
    return model.scoring if isinstance(model.scoring, str) or callable(model.scoring) else None
