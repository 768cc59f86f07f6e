"""What can be relied on in a fitted model, which decides the shortcuts that are safe for it."""

from typing import Any

import numpy as np
import pandas as pd

# Estimators from these modules begin by turning the table into one array of floats.
NUMBERS_ONLY = (
    "sklearn.calibration", "sklearn.decomposition._pca", "sklearn.discriminant_analysis",
    "sklearn.ensemble", "sklearn.linear_model", "sklearn.model_selection", "sklearn.naive_bayes",
    "sklearn.neural_network", "sklearn.pipeline", "sklearn.preprocessing._data", "sklearn.svm",
    "sklearn.tree",
)  # fmt: skip
# These treat a row the same whatever rows come with it.
ROW_BY_ROW = (
    *NUMBERS_ONLY, "featsel.selector", "sklearn.compose", "sklearn.dummy",
    "sklearn.feature_selection", "sklearn.impute._base", "sklearn.preprocessing",
)  # fmt: skip


def predicts_row_by_row(model: Any) -> bool:
    """Whether all of a model is known code. A user's own step might rank, lag or centre rows."""
    return _is_made_of(model, ROW_BY_ROW)


def as_model_sees(model: Any, X: Any) -> Any:
    """X with its numbers all made floats now, if the model would do so again on every call."""
    types = set(X.dtypes) if isinstance(X, pd.DataFrame) else set()
    are_numbers = all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in types)
    if are_numbers and np.dtype(float) in types and _is_made_of(model, NUMBERS_ONLY):
        return pd.DataFrame(X.to_numpy(float), X.index, X.columns, copy=False)
    return X


def _is_made_of(part: Any, modules: tuple[str, ...]) -> bool:
    if isinstance(part, list | tuple):
        return all(_is_made_of(item, modules) for item in part)
    if not hasattr(part, "fit"):
        return True  # a setting or a fitted value
    if not type(part).__module__.startswith(modules):
        return False
    if type(part).__name__ == "DummyClassifier" and part.strategy in ["stratified", "uniform"]:
        return False  # it guesses at random
    for name, value in vars(part).items():
        runs_in_predict = name in ["func", "inverse_func", "kernel"] or hasattr(type(part), name)
        if runs_in_predict and callable(value) and not isinstance(value, np.ufunc):
            return False
    return _is_made_of(list(vars(part).values()), modules)
