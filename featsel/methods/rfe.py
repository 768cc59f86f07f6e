"""Recursive feature elimination: fit, rank, drop, and repeat."""

from collections.abc import Callable, Hashable, Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from featsel.core.arrays import as_numbers
from featsel.core.feature_groups import FeatureGroups, Units
from featsel.core.folds import make_folds
from featsel.core.frames import as_pandas
from featsel.core.inputs import check_data, check_groups
from featsel.core.options import check_count, check_k
from featsel.core.progress import with_progress
from featsel.core.results import Selection, as_scores
from featsel.core.sparse import is_sparse, take_rows
from featsel.core.target import task_of
from featsel.core.ties import best_first
from featsel.core.types import Column, Scoring, Seed, Table, Task
from featsel.evaluation.evaluators import ModelEvaluator
from featsel.evaluation.held_out import geometric_sizes, score_subsets
from featsel.evaluation.model_importance import MixedFeaturesError, NoImportanceError
from featsel.fast.rfe_weights import LeastSquaresWeights, LogisticWeights
from featsel.methods.criteria import default_model
from featsel.methods.importance import permutation_importance

N_SHUFFLES = 3  # for each feature in each round. Later rounds look again at those that survive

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
    scoring: Scoring = None,
    groups: Column | None = None,
    sample_weight: Column | None = None,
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
    scoring, sample_weight
        As for `selection_curve`. With a model of your own, a sparse X stays sparse.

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
    table, target = check_data(
        X, y, task_of(model, task), sample_weight, keep_sparse=model is not None
    )
    if not callable(importance) and importance not in (None, "permutation"):
        raise ValueError(f"importance must be 'permutation' or a function, not {importance!r}.")
    units, group_codes = Units(table, feature_groups), check_groups(X, groups)
    kept, rng = units.named(keep, "keep"), np.random.default_rng(random_state)
    has_shortcut = model is None and importance is None and sample_weight is None
    if model is None and not (has_shortcut and k is not None):
        as_numbers(table)  # for its message, which names the features
        model = default_model(target)

    def rank(rows: np.ndarray, sizes: list[int], evaluator: Any = None) -> np.ndarray:
        """On these training rows. An evaluator that is given remembers how its fits did."""
        fit: Importance
        if has_shortcut:
            quick = LogisticWeights if target.is_classification else LeastSquaresWeights
            fit = quick(table.iloc[rows], target.take(rows))
        else:
            evaluator = evaluator or ModelEvaluator(model, table, target, (rows, rows[:0]))
            fit = _model_importance(evaluator, importance, scoring, group_codes, rng)
        return eliminate(by_unit(fit, units, kept), sizes)

    curve, n_fits = None, 0
    if k is None:
        least = max(len(kept), 1)
        sizes = elimination_sizes(len(units), least, step)
        # The rounds nearest to a geometric series, whose fits then serve for the scores too.
        wanted = np.log(geometric_sizes(least, len(units)))
        tried = [0, *sorted({sizes[abs(np.log(sizes) - own).argmin()] for own in wanted})]

        def subsets(evaluator: Any) -> list[np.ndarray]:
            ranking = rank(evaluator.train, sizes, evaluator)
            return [units.positions(ranking[:size]) for size in tried]

        folds = make_folds(cv, X if is_sparse(X) else table, target, as_pandas(groups), rng)
        scores = score_subsets(subsets, table, target, folds, model, scoring, group_codes)
        k = min(size for size in tried if size >= scores.sufficient_size(tried))
        curve = scores.curve(tried, k)
        n_fits = len(folds) * (len(sizes) + has_shortcut * (len(tried) - 1))
    check_k(k, len(units), len(kept))
    sizes = elimination_sizes(len(units), k, step)
    ranking = rank(np.arange(len(table)), sizes)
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
    """The importance of groups of features: the Euclidean norm of their members', or the highest
    where none is above 0.

    Units in an earlier tier outrank those in a later one, and those in none come last.
    """
    if len(units) == len(units.of_feature) and not any(tiers):
        return importance

    def of_units(remaining: np.ndarray) -> np.ndarray:
        features = np.sort(units.positions(remaining))
        own, unit_of = importance(features), units.of_feature[features]
        norms, highest = (
            np.sqrt(np.bincount(unit_of, np.maximum(own, 0) ** 2)),
            np.full(len(units), -np.inf),
        )
        np.maximum.at(highest, unit_of, own)
        places = np.argsort(best_first(norms[remaining] + np.minimum(highest[remaining], 0)))
        boost = sum(np.isin(remaining, tier) * 2**level for level, tier in enumerate(tiers[::-1]))
        return 1.0 * boost * len(remaining) - places

    return of_units


def _model_importance(
    evaluator: ModelEvaluator,
    how: Any,
    scoring: Scoring,
    groups: np.ndarray | None,
    rng: np.random.Generator,
) -> Importance:
    """By the user's function, by the model's own importances, or else by permutation."""
    refitter, training = evaluator.refitter, evaluator.training
    split: list[np.ndarray] = []  # the rows to fit and to shuffle, once permutation is in use

    def by_function(features: np.ndarray) -> np.ndarray:
        fitted, X = evaluator.fitted(features)
        return refitter.of_features(_checked(how(fitted, X, training.given), X), features)

    def by_model(features: np.ndarray) -> np.ndarray:
        try:
            return by_permutation(features) if how or split else evaluator.importance(features)
        except MixedFeaturesError:
            raise
        except NoImportanceError:
            return by_permutation(features)

    def by_permutation(features: np.ndarray) -> np.ndarray:
        X = take_rows(refitter.only(features), evaluator.train)
        if not split:
            own_groups = None if groups is None else groups[evaluator.train]
            split.extend(make_folds(3, X, training, own_groups, rng)[0])
        (X_fit, fit), (X_try, tried) = ((take_rows(X, rows), training.take(rows)) for rows in split)
        fitted = refitter.fit(X_fit, fit.given, fit.weights)
        drops = permutation_importance(
            fitted,
            X_try,
            tried.given,
            N_SHUFFLES,
            scoring,
            sample_weight=tried.weights,
            random_state=rng,
        )
        return refitter.of_features(drops.mean().to_numpy(), features)

    if callable(how):
        refitter.values = (
            refitter.values if is_sparse(refitter.values) else None
        )  # it is owed the table
    return by_function if callable(how) else by_model


def _checked(importances: Any, X: Any) -> np.ndarray:
    if (
        isinstance(importances, pd.Series)
        and importances.index.isin(getattr(X, "columns", ())).all()
    ):
        importances = importances.reindex(X.columns)
    values = np.asarray(importances, dtype=float)
    if values.shape != X.shape[1:] or np.isnan(values).any():
        raise ValueError(f"importance must give one number for each of the {X.shape[1]} features.")
    return values
