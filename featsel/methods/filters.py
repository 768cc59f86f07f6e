"""Univariate filters built on sums of squares: variance, correlation and the F statistic."""

from typing import Any

import numpy as np
import pandas as pd

from featsel.core.arrays import as_numbers
from featsel.core.inputs import check_data, check_table
from featsel.core.options import check_range
from featsel.core.results import Selection, as_scores
from featsel.core.scaling import divide_or_zero
from featsel.core.sparse import is_sparse
from featsel.core.target import Target, class_indicators
from featsel.core.types import Column, Table, Task

MAX_OFFSET = 10  # standard deviations from 0. Up to here, Σx² − n·mean² loses only two digits


def variance(X: Table) -> pd.Series:
    """Each feature's mean squared distance from its mean (ddof 0).

    References
    ----------
    Kuhn and Johnson (2013), *Applied Predictive Modeling*, section 3.5.

    Examples
    --------
    >>> variance([[1, 5], [3, 5]]).tolist()
    [1.0, 0.0]
    """
    table = check_table(X, keep_sparse=True)
    total, _ = sums_of_squares(as_numbers(table), np.empty((0, len(table))))
    return as_scores(total / len(table), table, "variance")


def variance_threshold(X: Table, threshold: float = 0.0) -> Selection:
    """Keep the features whose `variance` is above `threshold`. Only 0 is free of units.

    References
    ----------
    Kuhn and Johnson (2013), *Applied Predictive Modeling*, section 3.5.

    Examples
    --------
    >>> variance_threshold([[1, 5], [3, 5]]).features
    [0]
    """
    check_range("threshold", threshold, 0, np.inf)
    scores = variance(X)
    return Selection(scores.index[scores.to_numpy() > threshold].tolist(), scores)


def correlation(X: Table, y: Column, *, task: Task = None) -> pd.Series:
    """The absolute Pearson correlation of each feature with a continuous or binary target.

    References
    ----------
    Guyon and Elisseeff (2003), "An introduction to variable and feature selection".

    Examples
    --------
    >>> correlation([[4, 1], [3, 3], [2, 2], [1, 4]], [1.5, 2.5, 3.5, 4.5]).round(2).tolist()
    [1.0, 0.8]
    """
    table, target = check_data(X, y, task, keep_sparse=True)
    if target.n_classes > 2:
        raise ValueError(
            f"y has {target.n_classes} classes, and a correlation would depend on how they are "
            "numbered. Use anova_f, or pass task='regression' if y is continuous or ordinal."
        )
    return as_scores(np.sqrt(r_squared(as_numbers(table), target)), table, "correlation")


def anova_f(X: Table, y: Column, *, task: Task = None) -> pd.Series:
    """The F statistic: the variance that the target explains against what it leaves.

    Classes explain a feature by their means, and a continuous target by a straight line.
    A feature that is explained perfectly scores infinity.

    References
    ----------
    Fisher (1925), *Statistical Methods for Research Workers*.

    Examples
    --------
    >>> anova_f([[1], [3], [5], [7]], ["a", "a", "b", "b"]).round(2).tolist()
    [8.0]
    """
    table, target = check_data(X, y, task, keep_sparse=True)
    n_parameters = target.n_classes or 2
    if len(table) <= n_parameters:
        raise ValueError(f"anova_f needs more than {n_parameters} rows, but X has {len(table)}.")
    share = r_squared(as_numbers(table), target)
    return as_scores(f_statistics(share, len(table), n_parameters - 1), table, "F")


def f_statistics(share: np.ndarray, n_samples: int, target_df: int, df: Any = 1) -> np.ndarray:
    """F from R². With several degrees of freedom on both sides, R² is Pillai's trace."""
    most = np.minimum(df, target_df)
    explained = divide_or_zero(share, df * target_df)
    residual_df = most * (n_samples - 1 - np.maximum(df, target_df))
    unexplained = np.where(share > most - 1e-12, 0, most - share)  # what is left there is rounding
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(residual_df > 0, explained * residual_df / unexplained, 0)


def r_squared(values: Any, target: Target) -> np.ndarray:
    """The share of each feature's sum of squares that the target explains."""
    if target.n_classes > 2:
        contrasts = class_indicators(target.values, target.n_classes)
    else:
        contrasts = (target.values - target.values.mean())[None]
    total, explained = sums_of_squares(values, contrasts)
    share = divide_or_zero(explained, total)
    return np.where(share > 1 - 1e-12, 1.0, share)  # what is left there is rounding


def sums_of_squares(
    values: Any, contrasts: np.ndarray, is_shifted: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's squared distance from its mean: in all, and along orthogonal contrasts."""
    n_samples = values.shape[0]
    mean = np.ones(n_samples) @ values / n_samples
    raw = (
        values.power(2).sum(axis=0) if is_sparse(values) else np.einsum("ij,ij->j", values, values)
    )
    total = np.maximum(raw - n_samples * mean**2, 0)
    along = contrasts @ values - contrasts.sum(axis=1)[:, None] * mean
    explained = (along**2 / np.vecdot(contrasts, contrasts)[:, None]).sum(axis=0)
    if not is_shifted and (is_far := raw > MAX_OFFSET**2 * total).any():
        # Measuring from the first row keeps the digits that a large offset would swamp.
        far = values[:, is_far].toarray() if is_sparse(values) else values[:, is_far]
        total[is_far], explained[is_far] = sums_of_squares(far - far[0], contrasts, True)
    return total, explained
