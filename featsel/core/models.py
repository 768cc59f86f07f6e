"""Giving a user's model the table that it expects: in its order, or with features left out."""

from collections.abc import Callable, Hashable
from copy import deepcopy
from functools import cached_property, partial
from inspect import signature
from typing import Any

import numpy as np
import pandas as pd

from featsel.core.options import name_some
from featsel.core.sparse import SparseTable, is_sparse

# Settings that refer to features by name or position, in scikit-learn, LightGBM, XGBoost,
# CatBoost and feature-engine. A FunctionTransformer's `func` may do so too.
FEATURE_SETTINGS = {
    *("cat_features", "categorical_feature", "categorical_features", "categories", "cols"),
    *("embedding_features", "feature_types", "feature_weights", "func", "ignored_features"),
    *("interaction_constraints", "interaction_cst", "monotone_constraints", "monotonic_cst"),
    *("text_features", "variables"),
}


class Refitter:
    """Fits fresh copies of a model to subsets of a table's features.

    A model that refers to features by name or position would miss one that is dropped, or take
    another for it. So it receives them all, and those outside the subset are made constant.
    `whole` is the table that it refers to, where that is not `table` itself.
    """

    def __init__(
        self,
        model: Any,
        table: pd.DataFrame,
        values: np.ndarray | None = None,
        whole: pd.DataFrame | None = None,
    ) -> None:
        self.model, self.table = model, table
        self.values: Any = table.matrix if isinstance(table, SparseTable) else values
        self.needs_every_column = refers_to_features(model)
        self.whole = table if whole is None else whole

    def only(self, features: Any) -> Any:
        """The table with just these features' information: as `values`, if those were given."""
        if is_sparse(self.values):
            if self.needs_every_column:
                return self.values.multiply(np.isin(self.table.columns, features)).tocsr()
            return self.values[:, features].tocsr()
        if not self.needs_every_column:
            return self.table.iloc[:, features] if self.values is None else self.values[:, features]
        X = _padded(self.table.iloc[:, features], self._constants)
        return X if self.values is None else X.to_numpy(self.values.dtype)

    def fit(self, X: Any, y: Any, weights: np.ndarray | None = None) -> Any:
        from sklearn import clone, config_context

        try:
            model = clone(self.model)
        except RuntimeError:  # CatBoost copies a list of cat_features, which clone forbids
            model = deepcopy(self.model)
        if weights is None:
            return model.fit(X, y)
        with config_context(enable_metadata_routing=False):
            return model.fit(X, y, **dict.fromkeys(_weight_parameters(model), weights))

    def of_features(self, importances: np.ndarray, features: np.ndarray) -> np.ndarray:
        """From one for each column that the model was given, to one for each of these features."""
        return importances[features] if self.needs_every_column else importances

    @cached_property
    def _constants(self) -> dict[Hashable, pd.Series]:
        return _first_values(self.whole)


def _weight_parameters(model: Any, is_last: bool = True) -> list[str]:
    """Where `fit` takes weights. A Pipeline's last step must, and any earlier one may."""
    if steps := getattr(model, "steps", None):
        return [
            f"{name}__{parameter}"
            for name, step in steps
            for parameter in _weight_parameters(step, is_last and name == steps[-1][0])
        ]
    parameters = signature(model.fit).parameters if hasattr(model, "fit") else {}
    if "sample_weight" in parameters or (
        is_last and any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    ):
        return ["sample_weight"]
    if is_last:
        raise ValueError(f"{type(model).__name__} cannot be fitted with sample_weight.")
    return []


def weighted_call(function: Callable[..., float], *args: Any, weights: np.ndarray | None) -> float:
    """Call a scorer or a criterion, with the weights if there are any."""
    if weights is None:
        return float(function(*args))
    try:
        return float(function(*args, sample_weight=weights.copy()))
    except TypeError as error:  # a scorer's signature hides that of the metric inside it
        if "sample_weight" not in str(error):
            raise
        raise ValueError(f"The score must accept sample_weight, but {error}.") from error


def weighted_score(
    scorer: Callable[..., float], model: Any, X: Any, y: Any, weights: np.ndarray | None
) -> float:
    from sklearn import config_context

    # With routing on, a Pipeline's `score` refuses weights that its last step has not requested.
    with config_context(enable_metadata_routing=None if weights is None else False):
        return weighted_call(scorer, model, X, y, weights=weights)


def for_part_of(table: pd.DataFrame, model: Any) -> Any:
    """The model in a form that a table can be given to after some columns were set aside."""
    if model is None or not refers_to_features(model):
        return model
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer

    pad = partial(_padded, constants=_first_values(table))
    return make_pipeline(FunctionTransformer(pad), model)


def _first_values(table: pd.DataFrame) -> dict[Hashable, pd.Series]:
    """For each feature, a value of its own type that is not missing, if it has one."""
    return {name: column.iloc[[column.notna().argmax()]] for name, column in table.items()}


def _padded(X: pd.DataFrame, constants: dict[Hashable, pd.Series]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            name: X[name] if name in X else value.repeat(len(X)).set_axis(X.index)
            for name, value in constants.items()
        }
    )


def refers_to_features(model: Any) -> bool:
    for path, value in model.get_params().items():
        setting = path.rpartition("__")[2]
        if setting == "transformers" and not all(callable(part[2]) for part in value):
            return True  # a ColumnTransformer, unless it picks columns by their type
        is_automatic = isinstance(value, str) and value in ("auto", "from_dtype")
        if setting in FEATURE_SETTINGS and not (
            value is None or is_automatic or isinstance(value, np.ufunc)
        ):
            return True
    return False


def fitted_order(model: Any, labels: pd.Index) -> np.ndarray:
    """The positions of these columns in the order of the names that the model was fitted on.

    LightGBM records the names, but then reads a table by position.
    """
    recorded = getattr(model, "feature_names_in_", getattr(model, "feature_names_", None))
    fitted, given = (
        pd.Index([str(name).replace(" ", "_") for name in names])  # as LightGBM spells them
        for names in ([] if recorded is None else recorded, labels)
    )
    if not (fitted.is_unique and given.is_unique):
        return np.arange(len(given))
    places = fitted.get_indexer(given)
    if fitted.isin(given).all():
        return np.argsort(np.where(places < 0, len(given), places), kind="stable")
    if len(fitted) == len(given) and (places != np.arange(len(given)))[places >= 0].any():
        absent = name_some(fitted.difference(given))
        raise ValueError(f"The model was fitted on the features {absent}, which X does not have.")
    return np.arange(len(given))


def constant_features(table: pd.DataFrame) -> np.ndarray:
    return np.array([column.array[1:].equals(column.array[:-1]) for _, column in table.items()])
