"""The one scikit-learn transformer, which puts any of the methods in a Pipeline."""

import warnings
from collections.abc import Callable, Hashable
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

import featsel as fs
from featsel.core.dispatch import Method
from featsel.core.frames import as_narwhals, as_pandas
from featsel.core.inputs import check_table
from featsel.core.options import check_count, check_k, check_range, name_some
from featsel.core.ties import best_first
from featsel.core.types import Column, Table, Task

# scikit-learn asks an estimator beforehand whether it takes missing values. These methods do not.
NEED_NUMBERS = {
    *("variance", "variance_threshold", "correlation", "anova_f", "prune_correlated", "rfe"),
    *("forward_selection", "backward_elimination", "best_subset", "las_vegas"),
    *("l1_selection", "stability_selection"),
}


class Selector(SelectorMixin, BaseEstimator):
    """Run a method in `fit`, and keep its features in `transform`.

    A pandas, Polars or Arrow table stays one, with its names and types, and its features in their
    order. A sparse matrix stays sparse.

    Parameters
    ----------
    method
        A function of (X, y) or (X) that gives scores or a Selection.
    k, share, threshold
        Keep the k best features, the best share of them (rounded up), or those that score above
        the threshold. Scores need exactly one of these. Where the method has a `k` or a
        `threshold` of its own, it receives the value instead.
    at_least
        If the method keeps fewer features than this, the best of the others make up the number.
        Where its scores tie, or it gives none, the best are those most related to y by
        themselves. Set it to 1 before a model that cannot be fitted to no features.
    **options
        The method's other options. `set_params` and `GridSearchCV` can change them.

    Attributes
    ----------
    features_
        The kept labels, best or first chosen first.
    result_
        What the method returned.

    Examples
    --------
    >>> import featsel as fs
    >>> X, y = fs.datasets.load_watermelon()
    >>> Selector(fs.mutual_information, k=2, bins=2).fit_transform(X, y).columns.tolist()
    ['texture', 'navel']
    """

    # With metadata routing switched on, these reach `fit` without being asked for.
    __metadata_request__fit: ClassVar = {"groups": True, "sample_weight": True}
    _output: str | None = None

    def __init__(
        self,
        method: Callable[..., Any],
        k: int | None = None,
        *,
        share: float | None = None,
        threshold: float | None = None,
        at_least: int = 0,
        **options: Any,
    ) -> None:
        self.method = method
        self.k = k
        self.share = share
        self.threshold = threshold
        self.at_least = at_least
        self._options = options

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params = super().get_params(deep) | self._options
        for name, option in self._options.items():
            if deep and isinstance(option, BaseEstimator):
                params |= {f"{name}__{key}": value for key, value in option.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        own = super().get_params(deep=False)
        options = {name: params.pop(name) for name in list(params) if "__" not in name}
        params |= {name: options.pop(name) for name in list(options) if name in own}
        self._options = self._options | options
        return super().set_params(**params)

    def fit(
        self, X: Table, y: Column | None = None, groups: Column | None = None, **fit_params: Column
    ) -> Self:
        """Choose the features. `groups` goes to any method that can take it.

        Those are the ones that cross-validate or test against chance, and any with `**options`.
        `sample_weight` goes to the method too, which refuses it if it cannot use it.
        """
        # Naming sample_weight above would tell scikit-learn that every method takes it.
        method = Method(self.method, self._options)
        if not _is_table(X):
            dtype = object if isinstance(X, list) else None
            X = check_array(X, accept_sparse=["csc", "csr"], dtype=dtype, ensure_all_finite=False)
        table = check_table(X, keep_sparse=True)
        self._check_names(table if _is_table(X) else X, reset=True)
        cut = self._cut(table.shape[1])
        own = {name: cut.pop(name) for name in list(cut) if method.takes(name)}
        y = y if y is None or np.iterable(y) else np.asarray(y)
        self.result_ = method(X, y, groups, **fit_params, **own)
        self.features_ = self._kept(cut)
        check_count("at_least", self.at_least, at_least=0)
        if len(self.features_) < self.at_least:
            runners_up = self._best_first(X, y, table.columns)
            self.features_ = list(dict.fromkeys([*self.features_, *runners_up]))[: self.at_least]
        if leaks := [name for name in getattr(self.result_, "leaks", ()) if name in self.features_]:
            warnings.warn(
                f"Possible data leakage: {name_some(leaks)} predicts the target almost perfectly. "
                "If it is known at the moment of prediction, name it in keep=; else in exclude=.",
                stacklevel=2,
            )
        self.support_ = np.zeros(table.shape[1], dtype=bool)
        self.support_[table.columns.get_indexer(self.features_)] = True
        return self

    def transform(self, X: Table) -> Any:
        """Keep the chosen features."""
        if not _is_table(X):
            return super().transform(X)
        kept = self.get_support(indices=True)
        self._check_names(X, reset=False)
        frame = as_narwhals(X)
        if frame is None:
            return X.iloc[:, kept]
        # scikit-learn would make pandas of it through one array, which loses the types.
        wants_pandas = (self._output or get_config()["transform_output"]) == "pandas"
        dropped = np.compress(~self.support_, frame.columns).tolist()
        smaller = frame.drop(dropped).to_native()  # selecting no columns would lose the rows
        return as_pandas(smaller) if wants_pandas else smaller

    def set_output(self, *, transform: str | None = None) -> Self:
        self._output = transform or self._output
        return super().set_output(transform=transform)

    def __sklearn_clone__(self) -> Self:
        return super().__sklearn_clone__().set_output(transform=self._output)

    def _check_names(self, X: Table, reset: bool) -> None:
        """Record or compare the labels. scikit-learn itself does so only if they are all text."""
        if _is_table(X) and not (labels := _labels_of(X)).equals(pd.RangeIndex(len(labels))):
            X = pd.DataFrame(np.empty((0, len(labels))), columns=[str(label) for label in labels])
        validate_data(self, X, skip_check_array=True, reset=reset)

    def _cut(self, n_features: int) -> dict[str, Any]:
        """The k or the threshold, for the method if it has one, or else to apply to its scores."""
        cut: dict[str, Any] = {"k": self.k, "threshold": self.threshold}
        if self.share is not None:
            check_range("share", self.share, 0, 1, open_low=True)
            if self.k is not None:
                raise ValueError("Give Selector either k or share, not both.")
            cut["k"] = int(np.ceil(round(self.share * n_features, 9)))
        if cut["k"] is not None:
            check_k(cut["k"], n_features)
        return {name: value for name, value in cut.items() if value is not None}

    def _kept(self, cut: dict[str, Any]) -> list[Hashable]:
        scores = self.result_
        if not isinstance(scores, pd.Series | pd.DataFrame) and hasattr(scores, "features"):
            if not cut:
                return list(self.result_.features)
            scores = getattr(self.result_, "scores", None)
        if not isinstance(scores, pd.Series):
            raise ValueError("Selector's method gave no score for each feature to choose by.")
        if len(cut) != 1:
            raise ValueError("To choose by scores, give Selector one of k, share or threshold.")
        ranked = scores.iloc[best_first(scores.to_numpy())]
        kept = ranked.iloc[: cut["k"]] if "k" in cut else ranked[ranked > cut["threshold"]]
        return kept.index.tolist()

    def _best_first(self, X: Table, y: Column | None, labels: pd.Index) -> pd.Index:
        """All the features by the method's scores, and where those tie, by their own relevance."""
        if y is not None:
            relevance = _relevance(X, y, self._options.get("task"))
            labels = labels[best_first(relevance.to_numpy())]
        if isinstance(ranking := getattr(self.result_, "ranking", None), pd.Series):
            return ranking.sort_values().index
        is_scores = isinstance(self.result_, pd.Series)
        scores = self.result_ if is_scores else getattr(self.result_, "scores", None)
        return labels if scores is None else labels[best_first(scores.reindex(labels).to_numpy())]

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = callable(self.method) and Method(self.method, {}).takes_y
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        own_model = any(self._options.get(name) is not None for name in ["model", "criterion"])
        needs_numbers = getattr(self.method, "__name__", "") in NEED_NUMBERS and not own_model
        tags.input_tags.allow_nan = not needs_numbers
        tags.input_tags.string = True  # the method accepts or refuses categorical features
        tags.input_tags.sparse = True
        return tags


def _is_table(X: Table) -> bool:
    return isinstance(X, pd.DataFrame) or as_narwhals(X) is not None


def _labels_of(table: Table) -> pd.Index:
    return (
        table.columns if isinstance(table, pd.DataFrame) else pd.Index(as_narwhals(table).columns)
    )


def _relevance(X: Table, y: Column, task: Task) -> pd.Series:
    try:
        return fs.anova_f(X, y, task=task)
    except ValueError:  # categorical features or missing values
        return fs.mrmr(X, y, 1, bins=4, task=task).scores
