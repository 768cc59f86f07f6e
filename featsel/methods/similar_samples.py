"""For conditional permutation: the samples for which the other features predict the same value."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.special import ndtri

from featsel.core.arrays import as_mixed
from featsel.core.progress import with_progress
from featsel.core.scaling import standardise

N_SIMILAR = 5  # fewer would make the repeats alike, and more would be less alike in the rest
ROWS_PER_INDICATOR, MOST_INDICATORS = 20, 300  # rarer categories are matched, and not regressed on
MOST_DIRECTIONS = 8  # in more, a search for neighbours looks at nearly every sample


def similar_samples(
    table: pd.DataFrame, groups: list[list[int]], rng: np.random.Generator
) -> np.ndarray:
    """Each sample's possible donors, of shape (groups, N_SIMILAR, samples).

    A group is matched on its regression on the other features' values. If the regression on their
    ranks, or one of them alone, finds donors that are clearly more alike, it is matched on that.
    """
    if len(table) < 2 * table.shape[1]:
        raise ValueError(
            f"To predict each feature from the others, X needs {2 * table.shape[1]:,} rows, and it "
            f"has {len(table):,}. Use fewer features, or drop_column_importance."
        )
    values, is_categorical = as_mixed(table)
    ranks = pd.DataFrame(values).rank()
    normal_scores = ndtri((ranks / (ranks.count() + 1)).to_numpy())
    ranks = ranks.fillna(0).to_numpy()
    places = standardise(ranks).astype(np.float32)

    def unlikeness(features: list[int] | slice, donors: np.ndarray) -> np.ndarray:
        """For each feature, the mean squared gap in rank, or the share of other categories."""
        gaps = places[features].take(donors, axis=1) - places[features, None]
        gaps[is_categorical[features]] = gaps[is_categorical[features]] != 0
        return np.square(gaps).mean(axis=(1, 2))

    # How alike a feature is in neighbours by another: the idea of Chatterjee's (2021) correlation.
    by_feature = [_neighbours(key, rng, within_ties=True) for key in ranks.T]
    pairs = np.array([unlikeness(slice(None), donors[:1]) for donors in by_feature])
    by_values = _regressions(values, is_categorical, groups)
    by_ranks = _regressions(np.where(is_categorical, values, normal_scores), is_categorical, groups)
    similar = []
    for group in with_progress(groups, "Features", len(groups)):
        choices = [_matches(*next(fits), rng) for fits in (by_values, by_ranks)]
        if len(others := np.delete(np.arange(len(pairs)), group)):
            choices.append(by_feature[others[pairs[:, group][others].sum(axis=1).argmin()]])
        gaps = np.array([unlikeness(group, donors).sum() for donors in choices])
        gaps[0] *= max(0, 1 - 2 / np.sqrt(len(table)))  # the others must win by more than chance
        similar.append(choices[gaps.argmin()])
    return np.array(similar)


def _regressions(
    values: np.ndarray, is_categorical: np.ndarray, groups: list[list[int]]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each group's least squares fit on the others and its residuals, from one matrix inverse."""
    design, feature_of = _design(values, is_categorical)
    precision = np.linalg.inv(design @ design.T / len(values) + 1e-8 * np.eye(len(design)))
    scaled_residuals = precision @ design
    for group in groups:
        own = np.isin(feature_of, group)
        residuals = np.linalg.inv(precision[own][:, own]) @ scaled_residuals[own]
        yield design[own] - residuals, residuals


def _design(values: np.ndarray, is_categorical: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The numbers, then indicators of the commonest categories and gaps; and each one's feature."""
    numbers = pd.DataFrame(values[:, ~is_categorical])
    if (is_missing := np.isnan(values)).any():
        numbers = numbers.fillna(numbers.mean()).fillna(0)
    levels = np.where(is_missing, -1, np.where(is_categorical, values, np.nan))
    counts = [
        (count, j, level)
        for j in np.flatnonzero(is_categorical | is_missing.any(axis=0))
        for level, count in pd.Series(levels[:, j]).value_counts().items()
    ]
    common = sorted(counts)[::-1][: min(len(values) // ROWS_PER_INDICATOR, MOST_INDICATORS)]
    design = np.column_stack([numbers, *(levels[:, j] == level for _, j, level in common)])
    return standardise(design), np.r_[np.flatnonzero(~is_categorical), [j for _, j, _ in common]]


def _matches(predicted: np.ndarray, residuals: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The samples with the nearest predictions. If those are exact, each keeps its own value."""
    n = predicted.shape[1]
    if predicted.any() and abs(residuals).max() < 1e-4:
        return np.tile(np.arange(n), (N_SIMILAR, 1))
    if len(predicted) < 2 or n <= N_SIMILAR:
        return _neighbours(predicted.sum(axis=0).round(6), rng)
    directions = np.linalg.eigh(predicted @ predicted.T)[1][:, -MOST_DIRECTIONS:]
    points = predicted.T @ directions
    points += 1e-6 * rng.normal(size=points.shape)  # or in a tie, a few would give to all the rest
    nearest = KDTree(points).query(points, N_SIMILAR + 1, eps=3)[1]  # approximate, for speed
    return nearest[:, 1:].T


def _neighbours(key: np.ndarray, rng: np.random.Generator, within_ties: bool = False) -> np.ndarray:
    """The samples on either side of each, in the order of a key whose ties fall at random."""
    n, order = len(key), rng.permutation(len(key))
    order = order[key[order].argsort()]
    start, stop = np.zeros(n, int), np.full(n, n)
    if within_ties and np.count_nonzero(np.diff(key[order])) < n / 2.5:  # the key is discrete
        low, high = (key[order].searchsorted(key[order], side) for side in ("left", "right"))
        start, stop = np.where(high - low > 1, [low, high], [start, stop])
    width = np.minimum(stop - start, N_SIMILAR + 1)
    first = np.clip(np.arange(n) - width // 2, start, stop - width)
    steps = 1 + np.arange(N_SIMILAR)[:, None] % np.maximum(width - 1, 1)
    neighbours = np.empty((N_SIMILAR, n), int)
    neighbours[:, order] = order[first + (np.arange(n) - first + steps) % width]
    return neighbours
