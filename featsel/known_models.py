"""What can be relied on in a user's model, which decides the shortcuts that are safe for it."""

from typing import Any

import numpy as np
import pandas as pd

# Estimators from these modules begin by turning the table into one array of floats,
ONLY_NUMBERS = (
    "sklearn.calibration", "sklearn.decomposition._pca", "sklearn.discriminant_analysis",
    "sklearn.ensemble._forest", "sklearn.linear_model", "sklearn.model_selection._split",
    "sklearn.naive_bayes", "sklearn.neural_network", "sklearn.pipeline",
    "sklearn.preprocessing._data", "sklearn.svm", "sklearn.tree",
)  # fmt: skip
# and those from these treat a row the same whatever rows come with it.
ROW_BY_ROW = (
    "featsel.selector", "sklearn.calibration", "sklearn.compose", "sklearn.decomposition._pca",
    "sklearn.discriminant_analysis", "sklearn.dummy", "sklearn.ensemble",
    "sklearn.feature_selection", "sklearn.impute._base", "sklearn.linear_model",
    "sklearn.model_selection", "sklearn.naive_bayes", "sklearn.neural_network",
    "sklearn.pipeline", "sklearn.preprocessing", "sklearn.svm", "sklearn.tree",
)  # fmt: skip
# Left alone, whole numbers and flags become float64 too. float32 would stay as it is.
BECOME_FLOATS = {
    np.dtype(name) for name in ["float64", "int64", "int32", "int16", "int8", "uint8", "bool"]
}
GIVEN_ROWS = ["func", "inverse_func", "kernel", "scoring"]  # settings that may be a user's function


def predicts_row_by_row(model: Any) -> bool:
    """Whether all of a model is known code. A user's own step might rank, lag or centre rows."""
    return _is_made_of(model, ROW_BY_ROW)


def floats_for(model: Any, table: pd.DataFrame) -> np.ndarray | None:
    """The array that this model would make of the table on every call, if that is certain.

    Any other model needs the table as it is: it may look at names or types.
    """
    types = set(table.dtypes)
    # Neighbours that tie are ordered differently among whole numbers.
    modules = (*ONLY_NUMBERS, "sklearn.neighbors") if types == {np.dtype(float)} else ONLY_NUMBERS
    if types <= BECOME_FLOATS and _is_made_of(model, modules):
        return np.asfortranarray(table.to_numpy(float))
    return None


def _is_made_of(part: Any, modules: tuple[str, ...]) -> bool:
    if isinstance(part, list | tuple):
        return all(_is_made_of(item, modules) for item in part)
    if isinstance(part, str) or not (hasattr(part, "fit") or hasattr(part, "split")):
        return True  # a setting or a fitted value
    if not type(part).__module__.startswith(modules):
        return False
    if type(part).__name__ == "DummyClassifier" and part.strategy in ["stratified", "uniform"]:
        return False  # it guesses at random
    for name, value in vars(part).items():
        sees_rows = name in GIVEN_ROWS or hasattr(type(part), name)
        if sees_rows and callable(value) and not isinstance(value, np.ufunc):
            return False
    return _is_made_of(list(vars(part).values()), modules)
