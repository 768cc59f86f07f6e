"""What can be relied on in a user's model, which decides the shortcuts that are safe for it."""

from typing import Any

import numpy as np
import pandas as pd

from featsel.core.models import refers_to_features

# Estimators whose public names start like these begin by turning the table into floats,
ONLY_NUMBERS = (
    "calibration.", "decomposition.PCA", "discriminant_analysis.", "ensemble.ExtraTrees",
    "ensemble.RandomForest", "linear_model.", "model_selection.KFold",
    "model_selection.StratifiedKFold", "naive_bayes.", "neural_network.", "pipeline.",
    "preprocessing.MaxAbsScaler", "preprocessing.MinMaxScaler", "preprocessing.RobustScaler",
    "preprocessing.StandardScaler", "svm.", "tree.",
)  # fmt: skip
# and these treat a row the same whatever rows come with it.
ROW_BY_ROW = (
    "featsel:selector.", "calibration.", "compose.", "decomposition.PCA", "discriminant_analysis.",
    "dummy.", "ensemble.", "feature_selection.", "impute.MissingIndicator", "impute.SimpleImputer",
    "linear_model.", "model_selection.", "naive_bayes.", "neural_network.", "pipeline.",
    "preprocessing.", "svm.", "tree.", "catboost:", "lightgbm:", "xgboost:",
)  # fmt: skip
# Left alone, whole numbers and flags become float64 too. float32 would stay as it is.
BECOME_FLOATS = {
    np.dtype(name) for name in ["float64", "int64", "int32", "int16", "int8", "uint8", "bool"]
}
GIVEN_ROWS = ["func", "inverse_func", "kernel", "scoring"]  # settings that may be a user's function


def predicts_row_by_row(model: Any) -> bool:
    """Whether all of a model is known code. A user's own step might rank, lag or centre rows."""
    return _is_known(model, ROW_BY_ROW)


def floats_for(model: Any, table: pd.DataFrame) -> np.ndarray | None:
    """The array that this model would make of the table on every call, if that is certain.

    Any other model needs the table as it is: it may look at names or types.
    """
    types = set(table.dtypes)
    # Neighbours that tie are ordered differently among whole numbers.
    names = (*ONLY_NUMBERS, "neighbors.") if types == {np.dtype(float)} else ONLY_NUMBERS
    if types <= BECOME_FLOATS and _is_known(model, names) and not refers_to_features(model):
        return np.asfortranarray(table.to_numpy(float))
    return None


def _public_name(kind: type) -> str:
    """Such as "svm.SVC" for scikit-learn's own classes, whichever private module defines them."""
    package, _, module = kind.__module__.partition(".")
    prefix = "" if package == "sklearn" else f"{package}:"
    return f"{prefix}{module.partition('.')[0]}.{kind.__name__}"


def _is_known(model: Any, names: tuple[str, ...]) -> bool:
    return hasattr(model, "fit") and _is_made_of(model, names)


def _is_made_of(part: Any, names: tuple[str, ...]) -> bool:
    if isinstance(part, list | tuple):
        return all(_is_made_of(item, names) for item in part)
    if isinstance(part, str) or not (hasattr(part, "fit") or hasattr(part, "split")):
        return True  # a setting or a fitted value
    if not _public_name(type(part)).startswith(names):
        return False
    if type(part).__name__ == "DummyClassifier" and part.strategy in ["stratified", "uniform"]:
        return False  # it guesses at random
    for name, value in vars(part).items():
        sees_rows = name in GIVEN_ROWS or hasattr(type(part), name)
        if sees_rows and callable(value) and not isinstance(value, np.ufunc):
            return False
    return _is_made_of(list(vars(part).values()), names)
