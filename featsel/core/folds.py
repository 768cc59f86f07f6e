"""Splitting rows into folds, the same way for every method that cross-validates."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from featsel.core.options import Option, OptionError, check_count
from featsel.core.target import Target
from featsel.core.types import Column, Seed

type Fold = tuple[np.ndarray, np.ndarray]  # positions of the training and the held-out rows


def make_folds(
    cv: Any, table: pd.DataFrame, target: Target, groups: Column | None, random_state: Seed
) -> list[Fold]:
    """Folds from a number, a scikit-learn splitter, or (train, test) pairs of row positions.

    A number gives shuffled folds that keep the classes' shares, and keep each group whole.
    """
    if isinstance(cv, Integral):
        check_count("cv", cv, at_least=2)
        cv = _default_splitter(int(cv), target, groups is not None, random_state)
    if hasattr(cv, "split") and not isinstance(cv, str):
        cv = cv.split(table, target.values, groups)
    elif not np.iterable(cv) or isinstance(cv, str):
        raise ValueError(f"cv must be a number, a splitter or (train, test) pairs, not {cv!r}.")
    rows = np.arange(table.shape[0])
    folds = [(rows[train], rows[test]) for train, test in cv]
    if not folds:
        raise ValueError("cv gave no folds. A generator of folds can be used only once.")
    if target.is_classification:
        for train, _ in folds:
            _refuse_missing_class(target, train)
    return folds


def _default_splitter(n_folds: int, target: Target, grouped: bool, random_state: Seed) -> Any:
    from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

    if target.is_classification:
        # A class with three rows cannot appear in five folds.
        n_folds = max(2, min(n_folds, int(np.bincount(target.values).min())))
        splitter = StratifiedGroupKFold if grouped else StratifiedKFold
    else:
        splitter = GroupKFold if grouped else KFold
    seed = int(np.random.default_rng(random_state).integers(2**32))
    return splitter(n_folds, shuffle=True, random_state=seed)


def _refuse_missing_class(target: Target, train: np.ndarray) -> None:
    unseen = np.bincount(target.values[train], minlength=target.n_classes)[target.values] == 0
    if unseen.any():
        raise OptionError(
            f"One fold has no training row of class {target.given.iloc[unseen.argmax()]}. "
            "Merge or drop rare classes, use other folds, or pass ",
            Option("task", "regression"),
            " if the target is continuous.",
        )
