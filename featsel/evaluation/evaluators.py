"""An evaluator fits models to subsets of one fold's training rows, and tries them on the rest."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import check_scoring

from featsel.core.folds import Fold
from featsel.core.models import Refitter, weighted_score
from featsel.core.sparse import SparseTable, take_rows
from featsel.core.target import Target
from featsel.core.types import Scoring
from featsel.evaluation.model_importance import own_importance
from featsel.fast.known_models import floats_for


class Evaluator(ABC):
    """It remembers how each fit did, so the fit that ranks a subset also scores it."""

    names: tuple[str, ...]  # of its models

    def __init__(self, target: Target, fold: Fold, scoring: Scoring) -> None:
        self.target, (self.train, self.test) = target, fold
        if target.weights is not None:
            self.train = self.train[target.weights[self.train] > 0]
        self.scorer = None if scoring is None else _one_scorer(scoring)
        self.classes = target.given.iloc[np.unique(target.values, return_index=True)[1]].to_numpy()
        self._outcomes: dict[bytes, np.ndarray] = {}

    @abstractmethod
    def fit(self, features: np.ndarray) -> Callable[[], np.ndarray]:
        """Fit to these sorted positions and `record` the outcome. It gives a function for their
        importances, which can be costly."""

    def importance(self, features: np.ndarray) -> np.ndarray:
        return self.fit(features)()

    def outcome(self, features: np.ndarray) -> np.ndarray:
        """Each model's score, or without a scorer its predictions of shape (samples, outputs)."""
        features = np.sort(features).astype(int)
        if not len(features):
            self.record(features, [self._blind()] * len(self.names))
        elif features.tobytes() not in self._outcomes:
            self.fit(features)
        return self._outcomes[features.tobytes()]

    def record(self, features: np.ndarray, models: list[Any], X: Any = None) -> None:
        """Try fitted models on the held-out rows X. Plain predictions may stand for a model."""
        if not len(self.test):
            return
        outcome: list[Any]
        if self.scorer is None:
            outcome = [self._predictions(model, X) for model in models]
        else:
            held_out = self.target.take(self.test)
            outcome = [
                weighted_score(
                    self.scorer, self._as_model(model), X, held_out.given, held_out.weights
                )
                for model in models
            ]
        self._outcomes[features.astype(int).tobytes()] = np.array(outcome)

    def _blind(self) -> np.ndarray:
        """With no feature, every class is as likely as any other, and a number is the mean."""
        if self.target.is_classification:
            return np.full((len(self.test), self.target.n_classes), 1 / self.target.n_classes)
        training = self.target.take(self.train)
        return np.full((len(self.test), 1), np.average(training.values, weights=training.weights))

    def _predictions(self, model: Any, X: Any) -> np.ndarray:
        """The target, or the model's confidence in each class: probabilities, if it has them."""
        if isinstance(model, np.ndarray):
            return model
        if not self.target.is_classification:
            return np.reshape(model.predict(X), (-1, 1))
        columns = np.asarray(getattr(model, "classes_", ()))[:, None] == self.classes
        if len(columns) and hasattr(model, "predict_proba"):
            return np.asarray(model.predict_proba(X)) @ columns
        if len(columns) and hasattr(model, "decision_function"):
            margins = np.reshape(model.decision_function(X), (len(self.test), -1))
            margins = np.hstack([-margins, margins]) if margins.shape[1] == 1 else margins
            if margins.shape[1] == len(columns):  # an SVC may give one for each pair of classes
                return margins @ columns
        return 1.0 * (np.reshape(model.predict(X), (-1, 1)) == self.classes)

    def _as_model(self, model: Any) -> Any:
        if not isinstance(model, np.ndarray):
            return model
        return _Classes(model, self.classes) if self.target.is_classification else _Numbers(model)


class ModelEvaluator(Evaluator):
    """A user's own model."""

    names = ("model",)

    def __init__(
        self, model: Any, table: pd.DataFrame, target: Target, fold: Fold, scoring: Scoring = None
    ) -> None:
        super().__init__(target, fold, scoring)
        # An array spares each fit the work of checking a table, where nothing can mind.
        is_plain = not (callable(scoring) or isinstance(table, SparseTable))
        self.refitter = Refitter(model, table, floats_for(model, table) if is_plain else None)
        self.training = target.take(self.train)

    def fitted(self, features: np.ndarray) -> tuple[Any, Any]:
        """The fitted model, and the rows that it was given."""
        X = self.refitter.only(features)
        X_train = take_rows(X, self.train)
        model = self.refitter.fit(X_train, self.training.given, self.training.weights)
        self.record(features, [model], take_rows(X, self.test))
        return model, X_train

    def fit(self, features: np.ndarray) -> Callable[[], np.ndarray]:
        model, X = self.fitted(features)
        return lambda: self.refitter.of_features(own_importance(model, X), features)


class _Numbers(RegressorMixin, BaseEstimator):
    """Predictions that are already made, in the form that a scorer asks of a model."""

    def __init__(self, predicted: np.ndarray) -> None:
        self.predicted = predicted

    def predict(self, X: Any) -> np.ndarray:
        return self.predicted[:, 0]


class _Classes(ClassifierMixin, BaseEstimator):
    def __init__(self, confidences: np.ndarray, classes_: np.ndarray) -> None:
        self.confidences, self.classes_ = confidences, classes_

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.confidences.argmax(axis=1)]

    def predict_proba(self, X: Any) -> np.ndarray:
        chances = self.confidences.clip(1e-3, 1)  # a linear model's may lie outside 0 to 1
        return chances / chances.sum(axis=1, keepdims=True)


def _one_scorer(scoring: Scoring) -> Callable[..., float]:
    if not (isinstance(scoring, str) or callable(scoring)):
        raise ValueError(f"scoring must be one scorer's name or a function, not {scoring!r}.")
    return check_scoring(scoring=scoring)
