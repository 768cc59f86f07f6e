"""The target: checking it, and deciding between classification and regression."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from featsel.core.arrays import EXTREME_UNITS, NUMBER_KINDS, TIME_KINDS, is_extreme, with_plain_type
from featsel.core.frames import as_pandas
from featsel.core.options import check_choice
from featsel.core.types import Column, Task

MAX_INFERRED_CLASSES = 10  # enough for digits, and few enough that most counts are regression


@dataclass(frozen=True)
class Target:
    """A checked target."""

    given: pd.Series  # as the user gave it, for the user's own model
    values: np.ndarray  # class numbers 0, 1, … in the labels' sorted order, or floats
    n_classes: int  # 0 for regression
    weights: np.ndarray | None = None  # of the samples, if the user gave any

    @property
    def is_classification(self) -> bool:
        return self.n_classes > 0

    @property
    def task(self) -> Task:
        return "classification" if self.is_classification else "regression"

    def take(self, rows: np.ndarray | slice) -> Target:
        weights = None if self.weights is None else self.weights[rows]
        return Target(self.given.iloc[rows], self.values[rows], self.n_classes, weights)

    def outputs(self) -> np.ndarray:
        """What a linear model predicts, of shape (outputs, samples): the centred target, an
        indicator of the second of two classes, or an indicator for each of more."""
        if not self.is_classification:
            return (self.values - self.values.mean())[None]
        return class_indicators(self.values, self.n_classes)[int(self.n_classes == 2) :]


def class_indicators(codes: np.ndarray, n_classes: int) -> np.ndarray:
    """One-hot encoding, of shape (classes, samples)."""
    return (codes == np.arange(n_classes)[:, None]).astype(float)


def check_target(y: Column, task: Task = None, any_units: bool = False) -> Target:
    """Check y, and decide between classification and regression unless `task` says."""
    check_choice("task", task, ["classification", "regression", None])
    series = check_column(y)
    is_number = series.dtype.kind in NUMBER_KINDS
    if series.dtype.kind in TIME_KINDS + "c" or (task == "regression" and not is_number):
        raise ValueError(f"The target has the type {series.dtype}. Convert it to real numbers.")
    values = series.to_numpy()
    labels = _distinct(values) if is_number else pd.factorize(pd.unique(values), sort=True)[1]
    if len(labels) < 2:
        raise ValueError(
            f"The target has one class or value only ({labels[0]}), so there is nothing to predict."
        )
    if task is None and is_number:
        task = "classification" if _look_like_classes(labels, len(series)) else "regression"
    if task == "regression":
        if not any_units and is_extreme(np.abs(labels[[0, -1]].astype(float)).max()):
            raise ValueError(f"The target has {EXTREME_UNITS}")
        return Target(series, values.astype(float), 0)
    if len(labels) == len(series) > 2:
        raise ValueError(
            "Every row of the target is a class of its own. If it is continuous, make it numbers."
        )
    codes = labels.searchsorted(values) if is_number else pd.Index(labels).get_indexer(values)
    return Target(series, codes, len(labels))


def as_series(y: Column) -> pd.Series:
    y = as_pandas(y)
    if np.ndim(y) != 1:
        raise ValueError(f"y must be one column (1-D), but its shape is {np.shape(y)}.")
    return y if isinstance(y, pd.Series) else pd.Series(y)


def check_column(y: Column) -> pd.Series:
    """Return y as a Series with no missing value."""
    series = as_series(y)
    if series.empty:
        raise ValueError("The target is empty.")
    can_be_missing = not isinstance(series.dtype, np.dtype) or series.dtype.kind not in "biu"
    if can_be_missing and (n_missing := pd.isna(series.array).sum()):
        raise ValueError(
            f"The target is missing in {n_missing} of {len(series)} rows. Leave those rows out."
        )
    if series.dtype.kind == "O":
        series = with_plain_type(series.infer_objects())
    if series.dtype.kind == "f" and np.isinf(series.to_numpy()).any():
        raise ValueError("The target holds an infinity. Leave those rows out.")
    return series


def task_of(model: Any, task: Task) -> Task:
    """A user's classifier or regressor settles the task, unless `task` does."""
    if model is None:
        return task
    if isinstance(model, type) or not hasattr(model, "fit"):
        raise ValueError(f"model must be an estimator, such as Ridge(), not {model!r}.")
    from sklearn.base import is_classifier, is_regressor

    if task is None and is_classifier(model):
        return "classification"
    return "regression" if task is None and is_regressor(model) else task


def _distinct(numbers: np.ndarray) -> np.ndarray:
    ordered = np.sort(numbers)  # several times quicker than np.unique
    return ordered[np.concatenate([[True], ordered[1:] != ordered[:-1]])]


def _look_like_classes(distinct: np.ndarray, n_samples: int) -> bool:
    """Numbers are classes if there are two, or up to ten whole ones of which some repeat."""
    few = len(distinct) <= min(MAX_INFERRED_CLASSES, n_samples - 1)
    return len(distinct) == 2 or (few and bool((distinct % 1 == 0).all()))
