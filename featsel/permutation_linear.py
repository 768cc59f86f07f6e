"""A linear model's output is a sum of one term for each column. A shuffle moves only that term."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn import linear_model as linear
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from featsel.long_work import with_progress
from featsel.permutation_metrics import METRICS
from featsel.scaling import BLOCK_CELLS

AMOUNT_SCORES = [name for name in METRICS if name == "r2" or name.endswith("_error")]
LABEL_SCORES = ["accuracy", "balanced_accuracy", "f1"]
SCORES_OF = {
    linear.LogisticRegression: [*LABEL_SCORES, "neg_log_loss"],
    **dict.fromkeys([linear.LinearRegression, linear.Ridge, linear.RidgeCV], AMOUNT_SCORES),
    **dict.fromkeys([linear.Lasso, linear.LassoCV, linear.ElasticNet], AMOUNT_SCORES),
}
# These treat each column alone, so scaling and then shuffling equals shuffling and then scaling.
SCALERS = [StandardScaler, MinMaxScaler, RobustScaler]
MOST_ROUNDING = 1e-9  # as a share of the target's spread, or in logits


def is_linear(model: Any, name: str) -> bool:
    """Whether this is exactly a model and score listed above, in double precision."""
    *scalers, last = _steps(model)
    return (
        all(type(scaler) in SCALERS for scaler in scalers)
        and name in SCORES_OF.get(type(last), [])
        and (name != "f1" or last.classes_[-1] == 1)  # so that label 1 is class number 1
        and isinstance(last.coef_, np.ndarray)
        and last.coef_.dtype == float
    )


def linear_drops(
    model: Any, X: Any, y: np.ndarray, name: str, groups: list[list[int]], orders: list[np.ndarray]
) -> np.ndarray | None:
    """The drops, or None where adding the terms in another order could change them."""
    *scalers, last = _steps(model)
    is_logistic = type(last) is linear.LogisticRegression
    for scaler in scalers:
        X = scaler.transform(X.copy())
    values, weights = np.asarray(X, dtype=float).T, np.atleast_2d(last.coef_)
    intercepts = np.reshape(last.intercept_, (-1, 1))
    largest_sum = (abs(weights) @ abs(values).max(axis=1)).max() + abs(intercepts).max()
    rounding = len(values) * np.finfo(float).eps * largest_sum
    if rounding > MOST_ROUNDING * (1 if is_logistic else y.std(dtype=float)):
        return None

    # Shape (groups, outputs, rows). The first group is empty, and so gives the baseline.
    terms = np.array([np.dot(weights[:, columns], values[columns]) for columns in [[], *groups]])
    other_terms = weights @ values + intercepts - terms
    truth = pd.Index(last.classes_).get_indexer(y) if is_logistic else y
    scores = np.empty((len(orders), len(terms)))
    step = max(1, BLOCK_CELLS // terms[0].size)
    jobs = list(product(range(0, len(terms), step), range(len(orders))))
    for start, repeat in with_progress(jobs, "Shuffles", len(jobs)):
        some = slice(start, start + step)
        outputs = terms[some].take(orders[repeat], axis=2)
        outputs += other_terms[some]
        if name in LABEL_SCORES:
            predictions = _clear_winners(outputs, 2 * rounding)
        else:
            predictions = _probabilities(outputs) if is_logistic else outputs[:, 0]
        if predictions is None:
            return None
        scores[repeat, some] = METRICS[name](predictions, truth)
    return scores[:, :1] - scores[:, 1:]


def _steps(model: Any) -> list[Any]:
    return [step for _, step in model.steps] if type(model) is Pipeline else [model]


def _clear_winners(logits: np.ndarray, margin: float) -> np.ndarray | None:
    """The predicted class numbers, or None if any class wins by no more than the margin."""
    if logits.shape[1] == 1:
        return logits[:, 0] > 0 if abs(logits).min() > margin else None
    leads = logits >= logits.max(axis=1, keepdims=True) - margin
    winners = np.einsum("gkn,k->gn", leads, np.arange(logits.shape[1], dtype=np.int32))
    return winners if np.count_nonzero(leads) == winners.size else None


def _probabilities(logits: np.ndarray) -> np.ndarray:
    if logits.shape[1] > 1:
        return softmax(logits, axis=1).swapaxes(1, 2)
    with np.errstate(over="ignore"):  # infinite odds against give a probability of 0
        return (1 / (1 + np.exp(-logits))).swapaxes(1, 2)
