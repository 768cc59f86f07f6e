"""Scoring subsets the plain way, one at a time, by a user's own model or function."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics import check_scoring, log_loss, make_scorer

from featsel.core.arrays import as_numbers
from featsel.core.folds import Fold
from featsel.core.models import Refitter, constant_features, weighted_call, weighted_score
from featsel.core.scoring import Scorer
from featsel.core.target import Target
from featsel.fast.known_models import floats_for
from featsel.fast.logistic_search import LogisticScorer
from featsel.fast.metrics import scorer_name


class FunctionScorer(Scorer):
    """A user's own `f(X_subset, y)`."""

    def __init__(self, table: pd.DataFrame, target: Target, function: Callable[..., float]) -> None:
        self.table, self.target, self.function = table, target, function

    def score(self, subset: list[int]) -> float:
        if not subset:
            return -np.inf  # few functions can score no features at all, so never ask
        X = self.table.iloc[:, sorted(subset)]
        return weighted_call(self.function, X, self.target.given, weights=self.target.weights)


class ModelScorer(Scorer):
    """Any scikit-learn model, fitted afresh for each subset and fold.

    `table` is the user's `whole` table, or some of its features with their random probes.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        target: Target,
        folds: list[Fold],
        model: Any,
        scoring: Any,
        whole: pd.DataFrame,
    ) -> None:
        self.scoring = check_scoring(model, scoring)
        dummy = DummyClassifier() if target.is_classification else DummyRegressor()
        # A model with a `score` of its own may use any scale, so no dummy can be compared with it.
        self.dummy_scoring = scoring or scorer_name(model, None)
        self.folds, self.fits_per_subset = folds, len(folds)
        self.weights = [[target.take(rows).weights for rows in fold] for fold in folds]
        # A scorer of the user's own is owed the table as it is.
        values = None if callable(scoring) else floats_for(model, table)
        self.y = target.given if values is None else target.given.to_numpy()
        self.model = Refitter(model, table, values, whole)
        self.dummy = Refitter(dummy, table, values)
        self.is_constant = constant_features(table)

    def score(self, subset: list[int]) -> float:
        # Constants say no more than no features do, and CatBoost refuses to be fitted to them.
        if not self.is_constant[subset].all() or (subset and self.dummy_scoring is None):
            return self._mean_score(self.model, self.scoring, sorted(subset))
        if self.dummy_scoring is None:
            return -np.inf
        return self._mean_score(self.dummy, check_scoring(self.dummy.model, self.dummy_scoring), [])

    def _mean_score(
        self, model: Refitter, scoring: Callable[..., float], subset: list[int]
    ) -> float:
        X, scores = model.only(subset), []
        for (train, test), (w_train, w_test) in zip(self.folds, self.weights, strict=True):
            fitted = model.fit(X.take(train, axis=0), self.y.take(train), w_train)
            X_test, y_test = X.take(test, axis=0), self.y.take(test)
            scores.append(weighted_score(scoring, fitted, X_test, y_test, w_test))
        return float(np.mean(scores))


class DefaultScorer(ModelScorer):
    """The default model, score and probes, for weighted rows, which the shortcuts do not take."""

    def __init__(self, table: pd.DataFrame, target: Target, folds: list[Fold], model: Any) -> None:
        table = pd.DataFrame(as_numbers(table))
        target = replace(target, given=pd.Series(target.values))
        super().__init__(table, target, folds, model, "neg_mean_squared_error", table)
        self.is_classification = target.is_classification
        if self.is_classification:
            self.scoring = self.dummy_scoring = make_scorer(
                log_loss,
                response_method="predict_proba",
                greater_is_better=False,
                labels=np.arange(target.n_classes),  # a held-out fold may lack one
            )

    def probes(self, chosen: pd.DataFrame, others: pd.DataFrame, order: np.ndarray) -> pd.DataFrame:
        shortcut: Any = LogisticScorer if self.is_classification else Scorer
        return shortcut.probes(self, chosen, others, order)
