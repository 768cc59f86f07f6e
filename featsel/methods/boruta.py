"""Boruta: a feature is kept if it keeps beating shuffled copies of all the features."""

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from featsel.core.inputs import check_data, check_groups
from featsel.core.options import check_count, check_range
from featsel.core.progress import with_progress
from featsel.core.resampling import shuffled_rows
from featsel.core.results import Selection, as_scores
from featsel.core.ties import best_first
from featsel.core.types import Column, Seed, Table, Task
from featsel.methods.random_forest import MaxFeatures, forest_shares, rank_features

BINOMIAL_LEVEL = 0.05  # of the binomial test, shared among the features
ROOT_DRAWS = 10  # times that a feature is tried at a root, as with BorutaPy's automatic forest size


def shadow_selection(
    X: Table,
    y: Column,
    *,
    min_share: float = 1.0,
    n_rounds: int = 20,
    n_trees: int | None = None,
    max_depth: int | None = 10,
    max_features: MaxFeatures = "sqrt",
    groups: Column | None = None,
    task: Task = None,
    random_state: Seed = 0,
) -> Selection:
    """Boruta: keep every feature that a forest uses more than chance explains, redundant or not.

    Each round grows a forest on the features and their shadows, which are shuffled copies. One
    that beats the best shadow scores a hit. To be kept, it needs significantly more hits than a
    fair coin would give, and hits in at least `min_share` of the rounds.

    Parameters
    ----------
    min_share
        By default a feature must win every round, and about one table of pure noise in twenty
        keeps anything. With 0, Boruta's binomial test decides alone: it finds weaker features,
        and also those that are lucky in these rows, whose luck is the same in every round.
    n_trees, max_depth, max_features
        Each round's forest, as in `tree_importance`. By default it has 100 trees, or on a wide
        table enough for every feature to be tried at the root about ten times.
    groups
        A label for each row. Shadows are then shuffled a group at a time, so that they are as
        lucky as a feature that is constant within groups can be.

    Returns
    -------
    Selection
        The features, strongest first. `scores` is each feature's share of hits, `history` gives
        each round's best shadow, and `n_fits` counts forests.

    References
    ----------
    Kursa and Rudnicki (2010), "Feature selection with the Boruta package".

    Examples
    --------
    >>> from featsel.datasets import make_running
    >>> X, y, truth = make_running()
    >>> set(shadow_selection(X, y).features) == {*truth.causes, *truth.copies}
    True
    """
    table, target = check_data(X, y, task)
    check_range("min_share", min_share, 0, 1)
    fewest_rounds = int(
        np.ceil(np.log2(table.shape[1] / BINOMIAL_LEVEL))
    )  # or no feature could pass
    check_count("n_rounds", n_rounds, at_least=fewest_rounds)
    ranks, is_categorical = rank_features(table)
    is_categorical = np.tile(is_categorical, 2)
    rng, group_codes = np.random.default_rng(random_state), check_groups(X, groups)
    if n_trees is None:  # a split draws √(2p) of the 2p features and shadows
        n_trees = max(100, int(ROOT_DRAWS * np.sqrt(2 * table.shape[1])))

    shares = np.empty((n_rounds, len(is_categorical)))
    for round_shares in with_progress(shares, "Boruta rounds", n_rounds):
        both = np.vstack([ranks, _shadows(ranks, group_codes, rng)])
        round_shares[:] = forest_shares(
            both, is_categorical, target, n_trees, max_depth, max_features, rng
        )
    real, shadows = _beyond_own_shadow(*np.hsplit(shares, 2))
    bars = shadows.max(axis=1, initial=0)
    hits = real > bars[:, None]
    kept = _passes_binomial_test(hits) & (hits.mean(axis=0) >= min_share)

    history = pd.DataFrame(
        {"best_shadow": table.columns[shadows.argmax(axis=1)], "bar": bars, "hits": hits.sum(1)},
        index=pd.RangeIndex(1, n_rounds + 1, name="round"),
    )
    order = best_first(real.mean(axis=0))
    return Selection(
        features=table.columns[order[kept[order]]].tolist(),
        scores=as_scores(hits.mean(axis=0), table, "hit_share"),
        history=history,
        n_fits=n_rounds,
    )


def _shadows(ranks: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator) -> np.ndarray:
    if groups is None:
        return rng.permuted(ranks, axis=1)
    return np.array([feature[shuffled_rows(len(groups), groups, rng)] for feature in ranks])


def _beyond_own_shadow(real: np.ndarray, shadows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far each importance exceeds the mean of the feature's own shadow, relative to that mean.

    Boruta compares them raw, and then the shadow of one ID feature outdoes every real feature.
    """
    usual = shadows.mean(axis=0)
    # A divisor below the median would magnify the luck of a seldom-used feature, like a rare word.
    scale = np.maximum(usual, np.median(usual[usual > 0]) if usual.any() else 1.0)
    return (real - usual) / scale, (shadows - usual) / scale


def _passes_binomial_test(hits: np.ndarray) -> np.ndarray:
    """Boruta's one-sided binomial test, with Bonferroni's correction for the number of features."""
    n_rounds, n_features = hits.shape
    chance_of_as_many = bdtrc(hits.sum(axis=0) - 1, n_rounds, 0.5)
    return chance_of_as_many <= BINOMIAL_LEVEL / n_features
