"""Recursive feature elimination: fit, drop the column that the model leans on least, repeat."""

from collections.abc import Callable
from functools import cached_property
from itertools import count
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from featsel.elimination_weights import LeastSquaresWeights, LogisticWeights
from featsel.inputs import Column, Table, Task, check_data, task_of
from featsel.known_models import floats_for, predicts_row_by_row
from featsel.long_work import with_progress
from featsel.options import check_count, check_k
from featsel.selection import Selection, as_scores, best_first

# Fits the model to the columns at these positions, and gives the importance of each.
Importances: TypeAlias = Callable[[np.ndarray], np.ndarray]


def rfe(
    X: Table, y: Column, k: int, model: Any = None, step: float = 1, *, task: Task = None
) -> Selection:
    """Drop the least important columns and refit, until k are left.

    Parameters
    ----------
    model
        An estimator, or a Pipeline that ends in one, with `coef_` or `feature_importances_`.
        A coefficient is multiplied by its column's standard deviation, so that units do not count.
        The default is least squares or logistic regression on standardised columns.
    step
        How many columns go after each fit; below 1, that share of those that are left.

    Returns
    -------
    Selection
        `ranking` places every column, from 1; `scores` counts the columns that each outlasted.

    Examples
    --------
    >>> from featsel.datasets import make_running
    >>> X, y, truth = make_running()
    >>> rfe(X.filter(regex="info_[012]|noise"), y, k=3).features
    ['info_0', 'info_1', 'info_2']
    """
    table, target = check_data(X, y, task_of(model, task))
    check_k(k, table.shape[1])
    if not (isinstance(step, float) and 0 < step < 1):
        check_count("step", step)
    importances: Importances
    if model is None:
        importances = (LogisticWeights if target.is_classes else LeastSquaresWeights)(table, target)
    else:
        importances = _ModelImportances(model, table, target.given)

    ticks = with_progress(count(), "Fits")

    def ticking(columns: np.ndarray) -> np.ndarray:
        next(ticks)
        return importances(columns)

    order, rounds = eliminate(ticking, table.shape[1], k, step)
    labels, places = table.columns[order].tolist(), np.argsort(order) + 1
    history = pd.DataFrame(
        [(size, labels[kept:size]) for size, kept in rounds], columns=["size", "dropped"]
    )
    return Selection(
        labels[:k],
        as_scores(len(order) - places, table, "outlasted"),
        history,
        ranking=pd.Series(places, index=table.columns, name="rank"),
        n_fits=len(rounds) + 1,
    )


def eliminate(
    importances: Importances, n_columns: int, k: int, step: float
) -> tuple[np.ndarray, list[tuple[int, int]]]:
    """All positions, best first, and the number of columns before and after each round."""
    order, size = np.arange(n_columns), n_columns
    rounds: list[tuple[int, int]] = []
    while True:
        left = np.sort(order[:size])
        order[:size] = left[best_first(importances(left))]
        if size == k:
            return order, rounds
        n_dropped = int(step) if step >= 1 else max(1, int(step * size))
        rounds.append((size, max(k, size - n_dropped)))
        size = rounds[-1][1]


class _ModelImportances:
    """A user's model, fitted afresh each time."""

    def __init__(self, model: Any, table: pd.DataFrame, y: pd.Series) -> None:
        self.model, self.table, self.values = model, table, floats_for(model, table)
        self.y = y if self.values is None else y.to_numpy()

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        from sklearn.base import clone
        from sklearn.pipeline import Pipeline

        X = self.table.iloc[:, columns] if self.values is None else self.values[:, columns]
        fitted = clone(self.model).fit(X, self.y)
        is_transformed = isinstance(fitted, Pipeline) and len(fitted) > 1
        if is_transformed:
            X = fitted[:-1].transform(X)
            _refuse_new_columns(fitted[:-1], len(columns), X.shape[1])
        fitted = fitted[-1] if isinstance(fitted, Pipeline) else fitted
        if hasattr(fitted, "coef_"):
            sizes = np.linalg.norm(np.atleast_2d(fitted.coef_), axis=0)
            return sizes * (_spreads(X) if is_transformed else self.spreads[columns])
        if (importances := getattr(fitted, "feature_importances_", None)) is not None:
            return importances
        raise ValueError(
            f"rfe ranks by coef_ or feature_importances_, and {type(fitted).__name__} has neither. "
            "Use backward_elimination(X, y, criterion=CrossValidated(model))."
        )

    @cached_property
    def spreads(self) -> np.ndarray:
        return _spreads(self.table)


def _spreads(X: Table) -> np.ndarray:
    return np.asarray(X, dtype=float).std(axis=0)


def _refuse_new_columns(steps: Any, n_given: int, n_made: int) -> None:
    """Importances belong to the last step's columns, so those must be X's, in X's order."""
    unnamed = [f"x{j}" for j in range(n_given)]  # as scikit-learn calls an array's columns
    made = names = [name.split("__")[-1] for name in getattr(steps, "feature_names_in_", unnamed)]
    knows_names = hasattr(steps, "feature_names_in_") or predicts_row_by_row(steps)
    if knows_names and all(hasattr(step, "get_feature_names_out") for step in steps):
        made = [name.split("__")[-1] for name in steps.get_feature_names_out()]
    if n_made != n_given or made != names:
        raise ValueError(
            "This Pipeline adds, mixes or reorders columns, so rfe cannot tell whose importance "
            "is whose. Transform X first, or use backward_elimination with CrossValidated(model)."
        )
