"""Searches that are not greedy: try every subset, or try subsets at random."""

from collections.abc import Hashable, Iterable
from itertools import combinations, count
from math import comb

from featsel.core.feature_groups import FeatureGroups
from featsel.core.options import check_count
from featsel.core.progress import with_progress
from featsel.core.results import Selection
from featsel.core.types import Column, Seed, Table, Task
from featsel.methods.search import (
    MAX_SUBSETS,
    CriterionLike,
    Move,
    SubsetSearch,
    refuse_large_search,
)
from featsel.methods.sequential import greedy_steps, worth_taking

MAX_BACKWARD_FEATURES = 2000  # two million subsets, and matrices that grow with the square


def best_subset(
    X: Table,
    y: Column,
    k: int | None = None,
    criterion: CriterionLike = None,
    *,
    keep: Iterable[Hashable] = (),
    feature_groups: FeatureGroups = None,
    margin: float = 1.0,
    groups: Column | None = None,
    sample_weight: Column | None = None,
    task: Task = None,
    random_state: Seed = 0,
    max_subsets: float = MAX_SUBSETS,
) -> Selection:
    """Score every subset of k features, and keep the best.

    Without k, find the best subset of each size, and keep the highest-scoring one whose weakest
    feature earns its place. The history lists them. See `forward_selection` for the options.

    References
    ----------
    James, Witten, Hastie and Tibshirani (2021), *An Introduction to Statistical Learning*, 6.1.

    Examples
    --------
    >>> import featsel as fs
    >>> X, y = fs.datasets.load_watermelon()
    >>> best_subset(X.iloc[:, :6], y, k=2, criterion=fs.InformationGain()).features
    ['texture', 'touch']
    """
    search = SubsetSearch(
        X, y, k, criterion, margin, groups, task, random_state, keep, feature_groups, sample_weight
    )
    n_kept = len(search.keep)
    n_free = search.n_features - n_kept
    n_subsets = 2**n_free if k is None else comb(n_free, k - n_kept)
    refuse_large_search(n_subsets, max_subsets, "Give a smaller k, use forward_selection")
    if k is not None:
        best = best_of_size(search, k)
        return search.selection([best], best)
    winners = [best_of_size(search, size) for size in range(n_kept + 1, search.n_features + 1)]
    for winner in sorted(winners, key=lambda step: -step.score):
        weakest = search.best_removal(winner.subset)
        if weakest is not None and not worth_taking(search, winner, weakest):
            return search.selection(winners, winner)
    return search.selection(winners, search.start_at(search.keep))


def best_of_size(search: SubsetSearch, size: int) -> Move:
    """Every subset is some features plus one later feature, and those are scored together."""
    best, free = None, _free(search)
    if (n_added := size - len(search.keep)) == 0:
        return search.start_at(search.keep, "best")
    starts = combinations(range(len(free) - 1), n_added - 1)
    for first in with_progress(starts, "Subsets", comb(len(free) - 1, n_added - 1)):
        later = free[first[-1] + 1 if first else 0 :]
        step = search.best_addition([*search.keep, *(free[i] for i in first)], among=later)
        if step and (best is None or search.is_better(step.score, best.score)):
            best = step
    assert best is not None
    return Move("best", None, best.subset, best.score)


def las_vegas(
    X: Table,
    y: Column,
    criterion: CriterionLike = None,
    *,
    k: int | None = None,
    patience: int = 200,
    keep: Iterable[Hashable] = (),
    feature_groups: FeatureGroups = None,
    margin: float = 1.0,
    groups: Column | None = None,
    sample_weight: Column | None = None,
    task: Task = None,
    random_state: Seed = 0,
) -> Selection:
    """Draw subsets at random, and hold on to one that scores higher, or as high with fewer
    features. Stop after `patience` draws in a row have failed.

    With k, every draw has k features. Without, it begins with all the features, and at the end
    removes those that do not earn their place; `margin=0` skips that. See `forward_selection`
    for the other options.

    References
    ----------
    Liu and Setiono (1996), "Feature selection and classification: a probabilistic wrapper
    approach".

    Examples
    --------
    >>> import featsel as fs
    >>> X, y = fs.datasets.load_watermelon()
    >>> las_vegas(X.iloc[:, :6], y, fs.InformationGain(), k=2).features
    ['texture', 'touch']
    """
    check_count("patience", patience)
    search = SubsetSearch(
        X, y, k, criterion, margin, groups, task, random_state, keep, feature_groups, sample_weight
    )
    ends_backward = k is None and margin > 0
    if ends_backward and search.n_features > MAX_BACKWARD_FEATURES:
        raise ValueError(
            f"X has {search.n_features:,} features, and the backward elimination that ends "
            f"las_vegas takes {MAX_BACKWARD_FEATURES:,}. Give k, or pass margin=0 to skip it."
        )
    steps = las_vegas_steps(search, patience)
    if ends_backward:
        steps += greedy_steps(search, steps[-1], forward=False, floating=False)[1:]
    return search.selection(steps, steps[-1])


def las_vegas_steps(search: SubsetSearch, patience: int) -> list[Move]:
    """Each subset that was the best so far."""
    first = list(range(search.n_features)) if search.k is None else _draw(search)
    steps, failures = [search.start_at(first)], 0
    for _ in with_progress(count(), "Draws"):
        best, drawn = steps[-1], search.start_at(_draw(search), "draw")
        as_good = not search.is_better(best.score, drawn.score)
        smaller = len(drawn.subset) < len(best.subset)
        if search.is_better(drawn.score, best.score) or (as_good and smaller):
            steps.append(drawn)
            failures = 0
        else:
            failures += 1
        if failures == patience:
            break
    return steps


def _draw(search: SubsetSearch) -> list[int]:
    # Drawing the size first gives small subsets a chance; a coin for each feature would not.
    size = search.k or search.rng.integers(max(len(search.keep), 1), search.n_features + 1)
    drawn = search.rng.permutation(_free(search))[: size - len(search.keep)]
    return sorted([*search.keep, *drawn.tolist()])


def _free(search: SubsetSearch) -> list[int]:
    return [j for j in range(search.n_features) if j not in search.keep]
