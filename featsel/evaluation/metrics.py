"""The default scores, each with every sample's influence on it, from which errors are estimated.

A sample's influence is how far it pulls the score from its mean. The root of the summed squares is
the standard error, and differences of influences give the error of a difference, as in
DeLong's test.
"""

import numpy as np

from featsel.core.target import Target
from featsel.core.types import Scoring


def metric_name(target: Target, scoring: Scoring) -> str:
    if scoring is not None:
        return scoring if isinstance(scoring, str) else "score"
    return "ROC AUC" if target.is_classification else "R²"


def default_score(
    predictions: np.ndarray, target: Target, rows: np.ndarray
) -> tuple[float, np.ndarray]:
    """The score of predictions for these rows, of shape (rows, outputs), and their influences."""
    weights = np.ones(len(rows)) if target.weights is None else target.weights[rows]
    if target.is_classification:
        return _mean_roc_auc(predictions, target.values[rows], weights)
    mean = np.average(target.values, weights=target.weights)
    variance = np.average((target.values - mean) ** 2, weights=target.weights)
    errors, spreads = (
        np.array([predictions[:, 0], np.full(len(rows), mean)]) - target.values[rows]
    ) ** 2
    unexplained = np.average(errors, weights=weights) / variance
    pulls = (unexplained * spreads - errors) / variance
    return 1 - unexplained, (pulls - np.average(pulls, weights=weights)) * weights / weights.sum()


def _mean_roc_auc(
    confidences: np.ndarray, y: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """Of each class against the rest, so that a rare class counts as much as a common one."""
    classes = np.unique(y[weights > 0])
    if len(classes) < 2:
        return np.nan, np.zeros(len(y))
    each = [_roc_auc(confidences[:, k], y == k, weights) for k in classes[len(classes) == 2 :]]
    return np.mean([auc for auc, _ in each]), np.mean([own for _, own in each], axis=0)


def _roc_auc(
    confidence: np.ndarray, is_positive: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """The chance that a positive sample outranks a negative one. A tie counts half."""
    level = np.unique(confidence, return_inverse=True)[1]
    positive, negative = (
        weights * flags / (weights @ flags) for flags in (is_positive, ~is_positive)
    )

    def share_below(shares: np.ndarray) -> np.ndarray:
        at_level = np.bincount(level, shares)
        return (np.cumsum(at_level) - at_level / 2)[level]

    rightly_ranked = np.where(is_positive, share_below(negative), 1 - share_below(positive))
    auc = rightly_ranked @ positive
    return auc, (rightly_ranked - auc) * (positive + negative)
