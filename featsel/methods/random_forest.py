"""Mean decrease in impurity (MDI): the impurity that each feature's splits remove in a forest."""

from typing import Literal

import numpy as np
import pandas as pd

from featsel.core.arrays import as_mixed
from featsel.core.inputs import check_data
from featsel.core.options import check_choice, check_count, check_range
from featsel.core.progress import run_jobs
from featsel.core.results import as_scores
from featsel.core.scaling import divide_or_zero
from featsel.core.target import Target
from featsel.core.types import Column, Seed, Table, Task
from featsel.fast.cart import Bootstrap, grow_tree
from featsel.fast.ranks import MISSING_RANK, dense_ranks

type MaxFeatures = int | float | Literal["sqrt", "log2"] | None

LARGE_TREE = 20_000  # rows × features drawn. A smaller tree is grown before a thread wakes


def tree_importance(
    X: Table,
    y: Column,
    n_trees: int = 100,
    *,
    task: Task = None,
    max_depth: int | None = None,
    max_features: MaxFeatures = None,
    random_state: Seed = 0,
) -> pd.Series:
    """Each feature's share of the Gini impurity, or variance, that a random forest removes.

    Categorical features and missing values are taken as they are. The shares are measured on the
    training rows, so an irrelevant feature scores above 0, and more so the more values it has:
    leave IDs out. If no feature can be split, every score is 0.

    Parameters
    ----------
    max_depth
        The most splits from root to leaf. By default, trees grow until their leaves are pure.
    max_features
        How many features are drawn at each split: a count, a share such as 0.3, "sqrt" or "log2".
        The default is scikit-learn's: "sqrt" for classification and all features for regression.

    References
    ----------
    Breiman (2001), "Random forests"; for the bias, Strobl et al. (2007).

    Examples
    --------
    >>> from featsel.datasets import make_xor
    >>> X, y, truth = make_xor()
    >>> sorted(tree_importance(X, y).nlargest(2).index)
    ['xor_0', 'xor_1']
    """
    table, target = check_data(X, y, task, any_units=True)
    ranks, is_categorical = rank_features(table)
    rng = np.random.default_rng(random_state)
    shares = forest_shares(ranks, is_categorical, target, n_trees, max_depth, max_features, rng)
    return as_scores(shares, table, "tree_importance")


def forest_shares(
    ranks: np.ndarray,
    is_categorical: np.ndarray,
    target: Target,
    n_trees: int,
    max_depth: int | None,
    max_features: MaxFeatures,
    rng: np.random.Generator,
) -> np.ndarray:
    """Grow each tree on a bootstrap sample, and average the features' shares of its gains."""
    n_features, n_rows = ranks.shape
    check_count("n_trees", n_trees)
    if max_depth is not None:
        check_count("max_depth", max_depth)
    depth = int(min(max_depth or n_rows, n_rows))
    n_drawn = _count_drawn(max_features, n_features, target)
    targets = tree_targets(target)
    # Categories are ordered by each class's share in turn; missing values are tried first and last.
    n_orders = np.where(is_categorical, len(targets), 1 + (ranks == MISSING_RANK).any(axis=1))

    def one_tree(rng: np.random.Generator) -> np.ndarray:
        weights = np.bincount(rng.integers(n_rows, size=n_rows), minlength=n_rows).astype(float)
        sample = Bootstrap(ranks, is_categorical, n_orders, targets, weights)
        decrease = grow_tree(sample, n_drawn, depth, rng)
        return divide_or_zero(decrease, decrease.sum())

    # Threads need a generator for each tree. For small trees, neither is worth setting up.
    is_large = n_rows * n_drawn > LARGE_TREE
    generators = rng.spawn(n_trees) if is_large else [rng] * n_trees
    total = sum(run_jobs(one_tree, generators, "Growing trees", is_large), np.zeros(n_features))
    return divide_or_zero(total, total.sum())


def rank_features(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Ranks of shape (features, rows), and a flag for each categorical feature.

    A split depends only on the order of a feature's values, so one sort serves every tree.
    """
    values, is_categorical = as_mixed(table, any_units=True)
    return dense_ranks(values.T), is_categorical


def tree_targets(target: Target) -> np.ndarray:
    """An indicator for each of many classes, or else the target itself."""
    if target.n_classes > 2:
        return target.outputs()
    shifted = target.values - target.values.min()
    return (shifted / shifted.max())[None, :]  # from 0 to 1, so that squares cannot overflow


def _count_drawn(max_features: MaxFeatures, n_features: int, target: Target) -> int:
    if max_features is None:
        max_features = "sqrt" if target.is_classification else 1.0
    if isinstance(max_features, str):
        check_choice("max_features", max_features, ["sqrt", "log2"])
        return max(1, int(np.sqrt(n_features) if max_features == "sqrt" else np.log2(n_features)))
    if isinstance(max_features, float | np.floating):
        check_range("max_features, as a share,", max_features, 0, 1, open_low=True)
        return max(1, int(max_features * n_features))
    check_count("max_features", max_features)
    check_range("max_features", max_features, 1, n_features)
    return int(max_features)
