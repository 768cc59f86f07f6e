"""How each method takes part in the scoreboard."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

import featsel as fs
from featsel.core.results import Selection
from featsel.core.target import check_target

# With three bins, a few hundred rows can fill the groups that three features make.
BY_GAIN = {"criterion": fs.InformationGain(bins=3)}


class Contestant(NamedTuple):
    """A method, with its default settings unless `options` says otherwise."""

    name: str
    method: Callable[..., Any]
    family: str
    growth: str  # of its work at its defaults, with n rows, p features and k kept
    told_k: bool
    options: dict[str, Any] = {}  # noqa: RUF012 (never changed)

    def pick(self, X: pd.DataFrame, y: pd.Series, k: int) -> tuple[list[Hashable], int]:
        """The features that it keeps, and the number of models that it fitted or subsets scored."""
        selector = fs.Selector(self.method, k if self.told_k else None, **self.options).fit(X, y)
        return selector.features_, getattr(selector.result_, "n_fits", None) or 0


def forest_importance(X: pd.DataFrame, y: pd.Series) -> Selection:
    return _one_fit(fs.tree_importance(X, y))


def on_small_forest(
    importance: Callable[..., pd.DataFrame], n_repeats: int
) -> Callable[[pd.DataFrame, pd.Series], Selection]:
    """An importance needs a model and held-out rows: a forest, and the last third."""

    def method(X: pd.DataFrame, y: pd.Series) -> Selection:
        rows, target, (train, test) = X.to_numpy(float), y.to_numpy(), _split(len(X))
        training = tuple(map(tuple, rows[train])), tuple(target[train])
        forest = _small_forest(*training, check_target(y).is_classification)
        drops = importance(forest, rows[test], target[test], n_repeats)
        return _one_fit(drops.mean().set_axis(X.columns))

    return method


@lru_cache(1)  # three importances in a row ask for the same forest
def _small_forest(rows: tuple, target: tuple, is_classification: bool) -> Any:
    kind = RandomForestClassifier if is_classification else RandomForestRegressor
    return kind(15, random_state=0).fit(np.array(rows), np.array(target))


def tree_drop_column(X: pd.DataFrame, y: pd.Series) -> Selection:
    """LOCO refits for each feature, so it gets one tree and one split."""
    model = QuickTree(check_target(y).is_classification)
    scores = fs.drop_column_importance(model, X, y, [_split(len(X))]).mean()
    return Selection(scores.index.tolist(), scores, n_fits=X.shape[1] + 1)


class QuickTree(BaseEstimator):
    """A tree judged by squared error, without the input checks that cost more than its fit."""

    def __init__(self, is_classification: bool) -> None:
        self.is_classification = is_classification

    def fit(self, X: pd.DataFrame, y: pd.Series) -> QuickTree:
        self.classes_ = np.unique(y)
        tree = DecisionTreeRegressor(min_samples_leaf=5, random_state=0)
        self.tree_ = tree.fit(X.to_numpy(np.float32), self._outputs(y), check_input=False)
        return self

    def score(self, X: pd.DataFrame, y: pd.Series) -> float:
        predicted = self.tree_.predict(X.to_numpy(np.float32), check_input=False)
        return -float(np.mean((predicted - self._outputs(y)) ** 2))

    def _outputs(self, y: pd.Series) -> np.ndarray:
        """On the classes' indicators, squared error splits as Gini impurity does."""
        values = y.to_numpy()
        return (values[:, None] == self.classes_ if self.is_classification else values) * 1.0


def _split(n_rows: int) -> list[np.ndarray]:
    return np.split(np.arange(n_rows), [n_rows * 2 // 3])


def _one_fit(scores: pd.Series) -> Selection:
    """Scores with their cost, for `Selector` to cut."""
    return Selection(scores.index.tolist(), scores, n_fits=1)


# Each key is the name of the function in featsel.
CONTESTANTS = {
    "variance": Contestant("Variance", fs.variance, "filter", "np", True),
    "correlation": Contestant("Correlation", fs.correlation, "filter", "np", True),
    "anova_f": Contestant("ANOVA F", fs.anova_f, "filter", "np", True),
    "chi_squared": Contestant("Chi-squared", fs.chi_squared, "filter", "np log n", True),
    "mutual_information": Contestant(
        "Mutual information", fs.mutual_information, "filter", "np log n", True
    ),
    "mrmr": Contestant("mRMR", fs.mrmr, "filter", "np(k + log n)", True),
    "relief": Contestant("Relief", fs.relief, "filter", "n²p", True),
    "relieff": Contestant("ReliefF", fs.relieff, "filter", "n²p", True),
    "best_subset": Contestant("Exhaustive search", fs.best_subset, "filter", "npᵏ", True, BY_GAIN),
    "las_vegas": Contestant("Las Vegas search", fs.las_vegas, "filter", "kn a draw", True, BY_GAIN),
    "rfe": Contestant("RFE", fs.rfe, "wrapper", "p fits", True),
    "tree_importance": Contestant(
        "Tree importance", forest_importance, "embedded", "1 forest", True
    ),
    "permutation_importance": Contestant(
        "Permutation importance",
        on_small_forest(fs.permutation_importance, 10),
        "wrapper",
        "10p predictions",
        True,
    ),
    "conditional_importance": Contestant(
        "Conditional importance",
        on_small_forest(fs.conditional_importance, 2),
        "wrapper",
        "10p predictions",
        True,
    ),
    "drop_column_importance": Contestant("LOCO", tree_drop_column, "wrapper", "5p fits", True),
    "shapley_importance": Contestant(
        "Shapley importance",
        on_small_forest(fs.shapley_importance, 1),
        "wrapper",
        "p(41,000 + 16n) rows predicted",
        True,
    ),
    "variance_threshold": Contestant(
        "Variance threshold", fs.variance_threshold, "filter", "np", False
    ),
    "prune_correlated": Contestant(
        "Correlation pruning", fs.prune_correlated, "filter", "np²", False
    ),
    "fdr_selection": Contestant("Benjamini–Hochberg", fs.fdr_selection, "filter", "300np", False),
    "forward_selection": Contestant(
        "Forward selection", fs.forward_selection, "wrapper", "kp fits", False
    ),
    "backward_elimination": Contestant(
        "Backward elimination", fs.backward_elimination, "wrapper", "p² fits", False
    ),
    "l1_selection": Contestant("Lasso", fs.l1_selection, "embedded", "6 paths", False),
    "stability_selection": Contestant(
        "Stability selection", fs.stability_selection, "embedded", "50 fits", False
    ),
    "knockoff_selection": Contestant(
        "Knockoffs", fs.knockoff_selection, "embedded", "np² + p³, 4 fits", False
    ),
    "shadow_selection": Contestant("Boruta", fs.shadow_selection, "wrapper", "20 forests", False),
    "select": Contestant("featsel's select", fs.select, "wrapper", "np³ at most, RFEs", False),
}
METHOD_NAMES = {function: contestant.name for function, contestant in CONTESTANTS.items()}
