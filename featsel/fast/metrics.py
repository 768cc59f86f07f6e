"""The scores that we work out ourselves. Predictions have the shape (shuffles, rows, …)."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import Pipeline

from featsel.core.options import name_some

USUAL_SCORES = {
    **dict.fromkeys(["RegressorMixin.score", "CatBoostRegressor.score"], "r2"),
    **dict.fromkeys(["ClassifierMixin.score", "CatBoostClassifier.score"], "accuracy"),
    "KNeighborsClassifier.score": "accuracy",
}


@dataclass(frozen=True)
class Metric:
    """A score in two steps, so that many tables' rows can go to the model in one call."""

    respond: Callable[[Any], np.ndarray]
    measure: Callable[[np.ndarray], np.ndarray]
    ranks_rows: bool = False

    def __call__(self, X: Any) -> float:
        return float(self.measure(np.asarray(self.respond(X))[None])[0])

    def without_names(self) -> Metric:
        """For an array in place of a table, whose checking can take longer than the predictions."""

        def respond(X: np.ndarray) -> np.ndarray:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "X does not have valid feature names")
                return self.respond(X)

        return replace(self, respond=respond)


def classifier_metric(
    model: Any, y: np.ndarray, n_samples: int, weights: np.ndarray | None = None
) -> Metric:
    """A score that sees a rare class, as accuracy does not.

    It is the log loss if the model gives probabilities, and otherwise the ROC AUC of each class
    against the rest: by the decision function, or failing that by the predicted class.
    """
    is_class = class_matches(model, y)

    def mean_log_chance(probabilities: np.ndarray) -> np.ndarray:
        losses = log_losses(np.einsum("snk,nk->sn", probabilities, is_class), 1 / n_samples)
        return -np.average(losses, axis=1, weights=weights)

    if hasattr(model, "predict_proba"):
        return Metric(model.predict_proba, mean_log_chance)

    settings = model.get_params().values() if hasattr(model, "get_params") else []
    is_pairwise = any(isinstance(value, str) and value == "ovo" for value in settings)  # an SVC

    def confidences(X: Any) -> np.ndarray:
        if is_pairwise or not hasattr(model, "decision_function"):
            return np.reshape(model.predict(X), (-1, 1)) == np.asarray(model.classes_)
        margins = np.reshape(model.decision_function(X), (len(y), -1))
        return np.hstack([-margins, margins]) if margins.shape[1] == 1 else margins

    def mean_auc(confidence: np.ndarray) -> np.ndarray:
        present = np.flatnonzero(is_class.any(axis=0) & ~is_class.all(axis=0))
        aucs = [roc_auc(confidence[..., k], is_class[:, k], weights) for k in present]
        return np.mean(aucs or [np.full(len(confidence), 0.5)], axis=0)

    return Metric(confidences, mean_auc, ranks_rows=True)


def is_fitted_classifier(model: Any) -> bool:
    """A CatBoost regressor has `classes_` too, but an empty list of them."""
    return hasattr(model, "predict") and len(getattr(model, "classes_", ())) > 0


def class_matches(model: Any, y: np.ndarray) -> np.ndarray:
    """Whether each sample is of each of the model's classes. A rare class may be new to it."""
    is_class = y[:, None] == np.asarray(model.classes_)
    if (unknown := ~is_class.any(axis=1)).mean() >= 0.5:
        labels = name_some(pd.unique(y[unknown]).tolist())
        raise ValueError(f"The model was not fitted on the classes {labels}.")
    return is_class


def log_losses(chance_of_truth: np.ndarray, least: float) -> np.ndarray:
    """A forest can say 0, and without a floor one such sample would outweigh all the rest."""
    return -np.log(np.maximum(chance_of_truth, least), dtype=float)


def named_metric(model: Any, y: np.ndarray, scoring: Any) -> Metric | None:
    """Our version of one of scikit-learn's scorers, which reads the same method of the model."""
    if (name := scorer_name(model, scoring)) is None:
        return None

    def respond(X: Any) -> np.ndarray:
        if name == "neg_log_loss":
            return np.asarray(model.predict_proba(X))
        if name != "roc_auc":
            return np.ravel(model.predict(X))
        if hasattr(model, "decision_function"):
            return model.decision_function(X)
        return np.asarray(model.predict_proba(X))[:, -1]

    return Metric(respond, lambda responses: METRICS[name](responses, y), name == "roc_auc")


def scorer_name(model: Any, scoring: Any) -> str | None:
    """The score's name in METRICS, or None if it is not certain to be one of those."""
    if scoring is not None:
        return scoring if isinstance(scoring, str) and scoring in METRICS else None
    if type(model) is Pipeline:
        return scorer_name(model[-1], None)
    return USUAL_SCORES.get(getattr(getattr(model, "score", None), "__qualname__", ""))


def squared_error(predicted: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.square(predicted - y.astype(float)).mean(axis=1)


def neg_log_loss(probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
    """As scikit-learn has it: of two classes only the second is read, and 0 and 1 are clipped."""
    codes = np.unique(y, return_inverse=True)[1]
    if probabilities.shape[2] <= 2:
        of_truth = np.abs((codes == 0) - probabilities[..., -1])
    else:
        of_truth = probabilities[:, np.arange(len(y)), codes]
    eps = np.finfo(of_truth.dtype).eps
    return np.log(of_truth.clip(eps, 1 - eps)).mean(axis=1, dtype=float)


def f1(predicted: np.ndarray, y: np.ndarray) -> np.ndarray:
    flagged, positive = predicted == 1, y == 1
    return 2 * (flagged & positive).sum(axis=1) / (flagged.sum(axis=1) + positive.sum())


def balanced_accuracy(predicted: np.ndarray, y: np.ndarray) -> np.ndarray:
    codes = pd.factorize(y)[0]
    sizes = np.bincount(codes)
    return np.where(predicted == y, 1 / sizes[codes], 0).sum(axis=1) / len(sizes)


def roc_auc(
    confidences: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """The chance that a row of the second class outranks one of the first; a tie counts half."""
    if weights is not None:
        return np.array([roc_auc_score(y, row, sample_weight=weights) for row in confidences])
    is_second = y == y.max()
    firsts, seconds = np.sort(confidences[:, ~is_second]), np.sort(confidences[:, is_second])
    outranked = [
        first.searchsorted(second, "left").mean() + first.searchsorted(second, "right").mean()
        for first, second in zip(firsts, seconds, strict=True)
    ]
    return np.array(outranked) / (2 * firsts.shape[1])


METRICS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "accuracy": lambda predicted, y: (predicted == y).mean(axis=1),
    "balanced_accuracy": balanced_accuracy,
    "f1": f1,
    "roc_auc": roc_auc,
    "neg_log_loss": neg_log_loss,
    "r2": lambda predicted, y: 1 - squared_error(predicted, y) / y.var(dtype=float),
    "neg_mean_squared_error": lambda predicted, y: -squared_error(predicted, y),
    "neg_root_mean_squared_error": lambda predicted, y: -np.sqrt(squared_error(predicted, y)),
    "neg_mean_absolute_error": lambda predicted, y: -abs(predicted - y.astype(float)).mean(axis=1),
}
