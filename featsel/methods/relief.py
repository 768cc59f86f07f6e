"""Relief and ReliefF: a feature is good if it differs between near rows whose targets differ."""

import numpy as np
import pandas as pd

from featsel.core.arrays import as_mixed
from featsel.core.inputs import check_data
from featsel.core.options import check_count
from featsel.core.results import as_scores
from featsel.core.scaling import divide_or_zero
from featsel.core.target import Target
from featsel.core.types import Column, Seed, Table, Task
from featsel.fast.nearest_neighbors import Space, neighbor_pairs, summed_differences

MISSING_VALUE = -2.0  # where one is put: more than 1 from every scaled number and category code
MISSING_TO_NUMBER = 1 / 3  # the mean gap between two numbers drawn evenly from 0 to 1


def relief(
    X: Table, y: Column, *, sample: int | None = None, task: Task = None, random_state: Seed = 0
) -> pd.Series:
    """The mean squared difference to each row's nearest miss, less that to its nearest hit.

    A hit is a row of the same class and a miss is a row of another; nearness is Euclidean.
    Everything else is as in `relieff` with one neighbour: several classes give one miss from
    each, and a continuous target makes the one nearest row part hit and part miss.

    References
    ----------
    Kira and Rendell (1992), "The feature selection problem: traditional methods and a new
    algorithm".

    Examples
    --------
    >>> X = pd.DataFrame({"skin": ["dark", "dark", "pale", "pale"], "size": [1, 2, 1, 3]})
    >>> relief(X, ["ripe", "ripe", "green", "green"]).to_dict()
    {'skin': 1.0, 'size': -0.5}
    """
    table, target = check_data(X, y, task)
    visited = _visited_rows(len(table), sample, random_state)
    scores = miss_minus_hit(_as_space(table, squared=True), target, visited, neighbors=1)
    return as_scores(scores, table, "relief")


def relieff(
    X: Table,
    y: Column,
    neighbors: int = 10,
    *,
    sample: int | None = None,
    task: Task = None,
    random_state: Seed = 0,
) -> pd.Series:
    """The mean difference to each row's nearest misses, less that to its nearest hits.

    Numbers, whole ones included, differ by their gap as a share of the feature's range.
    Categories differ by 0 or 1. A missing value is 1 from any category and 1/3 from any number.
    Distance is the sum of these differences. Misses count by their class's share of the rows. In
    regression (RReliefF), a neighbour is a miss to the extent that its target differs.

    Parameters
    ----------
    neighbors
        How many rows to take from each class; a smaller class gives all it has.
        Rows that tie for the last places share them.
    sample
        Visit at most this many rows, drawn at random. Their neighbours still come from all rows.

    References
    ----------
    Kononenko (1994); Robnik-Šikonja and Kononenko (2003), "Theoretical and empirical analysis of
    ReliefF and RReliefF".

    Examples
    --------
    >>> from featsel.datasets import make_xor
    >>> X, y, _ = make_xor()
    >>> sorted(relieff(X, y).nlargest(2).index)
    ['xor_0', 'xor_1']
    """
    table, target = check_data(X, y, task)
    check_count("neighbors", neighbors)
    visited = _visited_rows(len(table), sample, random_state)
    scores = miss_minus_hit(_as_space(table, squared=False), target, visited, int(neighbors))
    return as_scores(scores, table, "relieff")


def miss_minus_hit(space: Space, target: Target, visited: np.ndarray, neighbors: int) -> np.ndarray:
    """Each feature's mean difference to the near misses, less that to the near hits."""
    if target.is_classification:
        y, classes, weigh = target.values, target.values, weigh_by_class
    else:  # there are no classes, so all rows compete to be neighbours
        y = _min_max_scale(target.values)
        classes, weigh = np.zeros(len(y), dtype=int), weigh_by_target_gap
    to_misses, to_hits = np.zeros((2, space.points.shape[1]))
    n_misses = n_hits = 0.0
    for rows, others, votes in neighbor_pairs(space, classes, visited, neighbors):
        as_miss, as_hit = votes * weigh(y, rows, others)
        to_misses += summed_differences(space, rows, others, as_miss)
        to_hits += summed_differences(space, rows, others, as_hit)
        n_misses, n_hits = n_misses + as_miss.sum(), n_hits + as_hit.sum()
    if n_misses == 0:
        raise ValueError(
            "Every row visited has the same y as its nearest rows, so there is no miss to learn "
            "from. Use relieff with more neighbors, or task='classification'."
        )
    return to_misses / n_misses - divide_or_zero(to_hits, np.array(n_hits))


def weigh_by_class(y: np.ndarray, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """How much each pair counts as a miss and as a hit. A common class's misses count more."""
    share = np.bincount(y) / len(y)
    own, other = y[rows], y[others]
    return np.array([(own != other) * share[other] / (1 - share[own]), own == other])


def weigh_by_target_gap(y: np.ndarray, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The same for a scaled regression: targets 0.3 apart make 0.3 of a miss and 0.7 of a hit."""
    gap = np.abs(y[rows] - y[others])
    return np.array([gap, 1 - gap])


def _as_space(table: pd.DataFrame, squared: bool) -> Space:
    values, is_categorical = as_mixed(table, any_units=True)
    points = _min_max_scale(values)
    points[:, is_categorical] = values[:, is_categorical]
    points[is_missing := np.isnan(values)] = MISSING_VALUE
    is_plain = ~is_categorical & ~is_missing.any(axis=0)
    return Space(points, np.where(is_categorical, 1, MISSING_TO_NUMBER), squared, is_plain)


def _min_max_scale(values: np.ndarray) -> np.ndarray:
    """A copy in which each feature runs from 0 to 1, NaN aside. A constant one becomes 0."""
    scaled = np.multiply(values, 0.5, order="C")  # halved, so that no range can overflow
    scaled -= np.fmin.reduce(scaled)
    spread = np.fmax.reduce(scaled)
    scaled /= np.where(spread > 0, spread, 1)
    return scaled


def _visited_rows(n_rows: int, sample: int | None, random_state: Seed) -> np.ndarray:
    if sample is None:
        return np.arange(n_rows)
    check_count("sample", sample)
    return np.random.default_rng(random_state).permutation(n_rows)[:sample]
