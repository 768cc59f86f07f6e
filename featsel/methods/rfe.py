"""Recursive feature elimination: fit, rank, drop, and repeat."""

from collections.abc import Callable, Hashable, Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from featsel.core.feature_groups import FeatureGroups, Units
from featsel.core.folds import Fold, make_folds
from featsel.core.frames import as_pandas
from featsel.core.inputs import check_data, check_groups
from featsel.core.options import check_count, check_k
from featsel.core.progress import with_progress
from featsel.core.results import Selection, as_scores
from featsel.core.target import task_of
from featsel.core.ties import best_first
from featsel.core.types import Column, Seed, Table, Task
from featsel.fast.rfe_weights import LeastSquaresWeights, LogisticWeights
from featsel.methods.held_out import HeldOutScores, geometric_sizes

# Fits a model to the features at some positions, and gives the importance of each.
type Importance = Callable[[np.ndarray], np.ndarray]


def rfe(
    X: Table,
    y: Column,
    k: int | None = None,
    model: Any = None,
    step: float = 1,
    *,
    importance: str | Callable[..., Any] | None = None,
    keep: Iterable[Hashable] = (),
    feature_groups: FeatureGroups = None,
    cv: Any = 5,
    groups: Column | None = None,
    task: Task = None,
    random_state: Seed = 0,
) -> Selection:
    """Drop the least important features and refit, until k are left.

    Parameters
    ----------
    k
        Without it, the elimination is repeated in each fold of `cv`, and k is chosen from the
        held-out scores as `selection_curve` chooses it.
    model
        Any estimator or Pipeline. The default is least squares or logistic regression on
        standardised features.
    step
        How many features go after each fit; below 1, that share of those that are left.
    importance
        "permutation", which holds a third of the rows out, or `f(fitted_model, X, y)`. The default
        is `coef_` times the feature's standard deviation, or else `feature_importances_` (by
        gain, never by a count of splits), or else "permutation".

    Returns
    -------
    Selection
        `ranking` places every feature, from 1; `scores` counts the features that each outlasted.
        Without k, `curve` has the held-out scores.

    References
    ----------
    Guyon, Weston, Barnhill and Vapnik (2002), "Gene selection for cancer classification using
    support vector machines".

    Examples
    --------
    >>> from featsel.datasets import make_running
    >>> X, y, truth = make_running()
    >>> rfe(X.filter(regex="info_[012]|noise"), y, k=3).features
    ['info_0', 'info_1', 'info_2']
    """
    table, target = check_data(X, y, task_of(model, task))
    units, group_codes = Units(table, feature_groups), check_groups(X, groups)
    kept, rng = units.named(keep, "keep"), np.random.default_rng(random_state)

    def rank(rows: np.ndarray | slice, sizes: list[int]) -> np.ndarray:
        part, own_groups = (
            (table.iloc[rows], target.take(rows)),
            None if group_codes is None else group_codes[rows],
        )
        if model is None and importance is None:
            fit = (LogisticWeights if target.is_classification else LeastSquaresWeights)(*part)
            return eliminate(by_unit(fit, units, kept), sizes)
        from featsel.methods.model_importance import ModelImportance  # loads scikit-learn

        return eliminate(
            by_unit(ModelImportance(model, *part, importance, own_groups, rng), units, kept), sizes
        )

    curve, n_fits = None, 0
    if k is None:
        from featsel.methods.criteria import default_model
        from featsel.methods.judges import judge_maker

        sizes = elimination_sizes(len(units), max(len(kept), 1), step)
        tried = [
            size
            for size in geometric_sizes(len(units), [*range(10), sizes[-1]])
            if sizes[-1] <= size <= len(units)
        ]
        folds = make_folds(cv, table, target, as_pandas(groups), rng)
        make_judge = judge_maker(
            default_model(target) if model is None else model, table, target, 0
        )

        def predict(fold: Fold) -> list[np.ndarray]:
            ranking, judge = rank(fold[0], sizes), make_judge(fold)
            return [judge.predict(units.positions(ranking[:size])) for size in tried]

        scores = HeldOutScores(predict, tried, target, folds, group_codes)
        curve, n_fits = (
            scores.curve(k := scores.one_standard_error_size()),
            len(folds) * len([*sizes, *tried]),
        )
    check_k(k, len(units), len(kept))
    sizes = elimination_sizes(len(units), k, step)
    ranking = rank(slice(None), sizes)
    places = np.argsort(units.positions(ranking)) + 1
    labels = units.labels[ranking].tolist()
    rounds = [(size, labels[smaller:size]) for size, smaller in pairwise(sizes)]
    return Selection(
        units.features(ranking[:k]),
        as_scores(len(places) - places, table, "outlasted"),
        pd.DataFrame(rounds, columns=["size", "dropped"]),
        ranking=pd.Series(places, index=table.columns, name="rank"),
        n_fits=n_fits + len(sizes),
        curve=curve,
    )


def eliminate(importance: Importance, sizes: list[int]) -> np.ndarray:
    """All positions, best first. `importance` fits a model to the features that it is given."""
    ranking = np.arange(sizes[0])
    for size in with_progress(sizes, "Fits", len(sizes)):
        remaining = np.sort(ranking[:size])  # drop
        importances = importance(remaining)  # fit
        ranking[:size] = remaining[best_first(importances)]  # rank
    return ranking


def elimination_sizes(n_features: int, k: int, step: float) -> list[int]:
    """How many features each fit has, from all of them down to k."""
    if not (isinstance(step, float) and 0 < step < 1):
        check_count("step", step)
    sizes = [n_features]
    while sizes[-1] > k:
        n_dropped = int(step) if step >= 1 else max(1, int(step * sizes[-1]))
        sizes.append(max(k, sizes[-1] - n_dropped))
    return sizes


def by_unit(importance: Importance, units: Units, *tiers: list[int]) -> Importance:
    """The importance of groups of features: the Euclidean norm of their members'.

    Units in the first tier outrank those in the second, and those outrank all the others.
    """
    if len(units) == len(units.of_feature) and not any(tiers):
        return importance

    def of_units(remaining: np.ndarray) -> np.ndarray:
        features = np.sort(units.positions(remaining))
        own = importance(features)
        norms = np.bincount(units.of_feature[features], np.maximum(own, 0) ** 2)[remaining]
        places = np.argsort(best_first(norms))
        boost = sum(np.isin(remaining, tier) * 2**level for level, tier in enumerate(tiers[::-1]))
        return 1.0 * boost * len(remaining) - places

    return of_units
