"""Filters that also compare columns with each other, so that copies are not kept twice."""

import numpy as np
import pandas as pd

from featsel.binning import Bins, table_codes, target_codes
from featsel.filters import explained_share
from featsel.information import shared_bits
from featsel.inputs import Column, Table, Task, as_numbers, check_data
from featsel.long_work import with_progress
from featsel.options import check_k, check_range
from featsel.scaling import standardise
from featsel.selection import TIE, Selection, as_scores, best_first, first_best

BLOCK_COLUMNS = 256  # how many rows of the correlation matrix are held at once


def mrmr(X: Table, y: Column, k: int, *, bins: Bins = 10, task: Task = None) -> Selection:
    """Minimum redundancy, maximum relevance: add, k times, the column whose mutual information
    with y most exceeds its mean mutual information with the columns already chosen.

    Examples
    --------
    >>> X = pd.DataFrame({"a": [0, 0, 1, 1], "twin": [0, 0, 1, 1], "b": [0, 1, 0, 1]})
    >>> mrmr(X, ["p", "q", "r", "r"], k=2).features
    ['a', 'b']
    """
    table, target = check_data(X, y, task)
    check_k(k, table.shape[1])
    codes = table_codes(table, bins)
    relevance = shared_bits(codes, target_codes(target, bins))
    chosen, redundancy = mrmr_steps(codes, relevance, k)
    features = table.columns[chosen].tolist()
    history = {"feature": features, "relevance": relevance[chosen], "redundancy": redundancy}
    return Selection(features, as_scores(relevance, table, "relevance"), pd.DataFrame(history))


def mrmr_steps(codes: np.ndarray, relevance: np.ndarray, k: int) -> tuple[list[int], list[float]]:
    """The positions chosen, and the redundancy of each when it was chosen."""
    chosen, redundancy_when_chosen = [first_best(relevance)], [0.0]
    overlap = np.zeros(len(codes))
    # A constant column overlaps with nothing, but that must not win it a place.
    handicap = np.where(codes.min(axis=1) == codes.max(axis=1), 1000.0, 0.0)
    for _ in with_progress(range(1, k), "Choosing", k - 1):
        overlap += shared_bits(codes, codes[chosen[-1]])
        redundancy = overlap / len(chosen)
        merit = relevance - redundancy - handicap
        merit[chosen] = -np.inf
        chosen.append(first_best(merit))
        redundancy_when_chosen.append(redundancy[chosen[-1]])
    return chosen, redundancy_when_chosen


def prune_correlated(
    X: Table, y: Column, threshold: float = 0.9, *, bins: Bins = 10, task: Task = None
) -> Selection:
    """Go through the columns from most to least mutual information with y, and keep each one
    unless its absolute correlation with a column already kept is above `threshold`.

    Bins often give near copies the same information; the one with the higher `anova_f` then goes
    first. The history says which kept column each dropped one repeats.

    Examples
    --------
    >>> X = pd.DataFrame({"a": [1, 2, 3, 4], "minus_a": [8, 6, 4, 2], "b": [1, 0, 0, 1]})
    >>> prune_correlated(X, [0, 0, 1, 1]).features
    ['a', 'b']
    """
    check_range("threshold", threshold, 0, 1)
    table, target = check_data(X, y, task)
    values = as_numbers(table)
    relevance = shared_bits(table_codes(table, bins), target_codes(target, bins))
    by_fit = best_first(explained_share(values, target))
    order = by_fit[best_first(relevance[by_fit])]
    labels, columns = table.columns[order].tolist(), standardise(values).T[order]
    is_kept, dropped = np.ones(len(order), dtype=bool), []
    starts = range(0, len(order), BLOCK_COLUMNS)
    for start in with_progress(starts, "Comparing columns", len(starts)):
        stop = start + BLOCK_COLUMNS
        correlations = np.abs(columns[start:stop] @ columns[:stop].T) / len(table)
        for place, with_others in enumerate(correlations, start):
            with_kept = with_others[:place] * is_kept[:place]
            if with_kept.max(initial=0) > threshold + TIE:
                is_kept[place] = False
                dropped.append((labels[place], labels[first_best(with_kept)], with_kept.max()))
    history = pd.DataFrame(dropped, columns=["dropped", "repeats", "correlation"])
    features = [labels[place] for place in np.flatnonzero(is_kept)]
    return Selection(features, as_scores(relevance, table, "relevance"), history)
