"""Keeping the features that are related to the target, with few false discoveries among them.

The F distribution's tail is far too thin for a sparse or skewed feature. So the p-values come from
shuffling the target, which assumes nothing about either's distribution.
"""

from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from featsel.core.arrays import as_mixed, check_sizes
from featsel.core.inputs import check_data, refuse_shared_groups
from featsel.core.linalg import whitening
from featsel.core.options import check_range
from featsel.core.progress import with_progress
from featsel.core.results import Selection, as_scores
from featsel.core.scaling import divide_or_zero, standardise
from featsel.core.sparse import SparseTable
from featsel.core.target import Target
from featsel.core.ties import best_first
from featsel.core.types import Column, Seed, Table, Task
from featsel.fast.shuffling import Shuffles
from featsel.methods.filters import f_statistics, sums_of_squares

N_MATCHES = 20  # shuffles that must match a feature. Its p-value is then good to about a quarter
SMALL_P = 0.001  # a discovery is shuffled until its p-value is known, or known to be below this
LEAST_FDR = 1e-4  # the shuffles needed grow as 1 / fdr


def fdr_selection(
    X: Table,
    y: Column,
    fdr: float = 0.1,
    *,
    groups: Column | None = None,
    task: Task = None,
    random_state: Seed = 0,
) -> Selection:
    """Test each feature alone by its F statistic, and keep those that pass Benjamini–Hochberg.

    On average, at most the share `fdr` of the kept features are unrelated to the target. The
    p-values come from a sequential permutation test, so they hold for features and targets of any
    distribution. A redundant feature is related to the target, so it is kept too.

    Returns
    -------
    Selection
        `scores` are the F statistics, and `p_values` their p-values before any correction. The
        shuffling stops once it can change no decision, so for a kept feature a p-value of 0.001 or
        less is an upper bound.

    References
    ----------
    Benjamini and Hochberg (1995), "Controlling the false discovery rate"; Besag and Clifford
    (1991), "Sequential Monte Carlo p-values".

    Examples
    --------
    >>> from featsel.datasets import make_running
    >>> X, y, _ = make_running()
    >>> fdr_selection(X[["info_0", "corr_0", "noise_0"]], y).features
    ['info_0', 'corr_0']
    """
    check_range("fdr", fdr, LEAST_FDR, 1)
    refuse_shared_groups(X, groups)
    table, target = check_data(X, y, task, keep_sparse=True)
    (columns, feature_of, df), outputs = _unit_columns(table), _unit_outputs(target)
    shuffles = Shuffles(columns, feature_of, outputs, np.random.default_rng(random_state))
    p_values = sequential_p_values(shuffles, fdr)
    scores = f_statistics(shuffles.real_scores / len(table), len(table), len(outputs), df)
    ranking = best_first(scores)
    return Selection(
        table.columns[ranking[p_values[ranking] <= _cutoff(p_values, fdr)]].tolist(),
        as_scores(scores, table, "F"),
        p_values=as_scores(p_values, table, "p-value"),
    )


def n_discoveries(p_values: np.ndarray, fdr: float) -> int:
    """The largest rank i at which the i-th smallest of m p-values is at most fdr · i / m."""
    ranks = np.arange(1, len(p_values) + 1)
    return int(ranks[np.sort(p_values) <= fdr * ranks / len(p_values)].max(initial=0))


def sequential_p_values(shuffles: Shuffles, fdr: float) -> np.ndarray:
    """Shuffle until h shuffles have matched a feature. If that takes t, its p-value is h / t.

    A null feature is matched soon. Any other's p-value can only fall, so it needs no more shuffles
    once Benjamini–Hochberg keeps it.
    """
    bounds = shuffles.tail_bounds()
    n_left, n_used = np.full(len(bounds), N_MATCHES), np.zeros(len(bounds))
    for doubling in with_progress(count(), "Shuffling"):
        p_values = np.minimum(bounds, N_MATCHES / (n_used + n_left))
        is_undecided = (n_left > 0) & (p_values > min(_cutoff(p_values, fdr), SMALL_P))
        if not len(undecided := np.flatnonzero(is_undecided)):
            break
        n_used[undecided] += shuffles.race(undecided, n_left, 64 << doubling)
    return p_values


def _cutoff(p_values: np.ndarray, fdr: float) -> float:
    return fdr * n_discoveries(p_values, fdr) / len(p_values)


def _unit_outputs(target: Target) -> np.ndarray:
    """The target, or the indicators of its classes, made uncorrelated and standardised."""
    outputs = standardise(target.outputs().T)
    return whitening(outputs @ outputs.T / outputs.shape[1])[0].T @ outputs


def _unit_columns(table: pd.DataFrame) -> tuple[Any, np.ndarray, np.ndarray]:
    """Sparse columns whose squared products with the outputs add up to their feature's n · R², the
    feature of each, and each feature's degrees of freedom."""
    if isinstance(table, SparseTable):
        numbers, is_categorical = check_sizes(table), np.zeros(table.shape[1], bool)
    else:
        values, is_categorical = as_mixed(table)
        dense = pd.DataFrame(values[:, ~is_categorical])
        numbers = sparse.csc_array(dense - dense.median())  # which keeps counts sparse
    blocks = [
        _of_numbers(numbers),
        *(_of_categories(values[:, j]) for j in np.flatnonzero(is_categorical)),
    ]
    feature_of = np.concatenate(
        [
            np.tile(np.flatnonzero(~is_categorical), 2),
            np.repeat(np.flatnonzero(is_categorical), [own.shape[1] for own in blocks[1:]]),
        ]
    )
    order = np.argsort(feature_of, kind="stable")
    columns, feature_of = sparse.hstack(blocks, format="csc")[:, order], feature_of[order]
    return (
        columns,
        feature_of,
        np.bincount(feature_of, np.diff(columns.indptr) > 0) - is_categorical,
    )


def _of_numbers(numbers: Any) -> Any:
    """The features with their means for missing values, and then an indicator of those for each."""
    known, missing = numbers.copy(), numbers.copy()
    known.data, missing.data = np.nan_to_num(numbers.data), np.isnan(numbers.data) * 1.0
    missing.eliminate_zeros()
    means = divide_or_zero(known.sum(axis=0), numbers.shape[0] - missing.sum(axis=0))
    columns = sparse.hstack([known + missing @ sparse.diags_array(means), missing], format="csc")
    squares = sums_of_squares(columns, np.empty((0, numbers.shape[0])))[0]
    return (columns @ sparse.diags_array(divide_or_zero(1.0, np.sqrt(squares)))).tocsc()


def _of_categories(codes: np.ndarray) -> Any:
    """An indicator for each category, of which being missing is one."""
    _, places, counts = np.unique(codes, return_inverse=True, return_counts=True)
    return sparse.csc_array((counts[places] ** -0.5, (np.arange(len(codes)), places)))
