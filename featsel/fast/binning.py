"""Discretisation: every feature as small whole numbers, its codes, which can be counted."""

from typing import Literal

import numpy as np
import pandas as pd

from featsel.core.arrays import HAS_INFINITY, as_mixed
from featsel.core.options import check_choice, check_count
from featsel.core.scaling import CACHE_CELLS
from featsel.core.sparse import SparseTable
from featsel.core.target import Target
from featsel.fast.compiling import compiled
from featsel.fast.counting import Codes, SparseCodes

type Bins = int | Literal["sqrt", "sturges"]
type Strategy = Literal["quantile", "uniform"]


def bin_table(table: pd.DataFrame, bins: Bins, strategy: Strategy = "quantile") -> Codes:
    """Categorical features, and numbers with at most `bins` values, get a code for each value.
    Other numbers are cut into bins. Missing values have a code of their own."""
    n_bins = _count_bins(bins, len(table), strategy)
    if isinstance(table, SparseTable):
        table.refuse(np.isinf(table.matrix.data), HAS_INFINITY)
        matrix = table.matrix
        codes, zero_codes = _cut_sparse(
            matrix.data, matrix.indptr, len(table), n_bins, strategy == "uniform"
        )
        return SparseCodes(matrix, codes, zero_codes, n_bins + 1)
    values, is_categorical = as_mixed(table, keep_integers=True, any_units=True)
    # Small whole numbers are codes already. Read as unsigned, a negative one is huge.
    if values.dtype == np.int64 and (highest := values.view(np.uint64).max(axis=0)).max() < n_bins:
        return Codes(np.ascontiguousarray(values.T), highest + 1)
    codes = _bin_numbers(values.T, n_bins, strategy)
    if is_categorical.any():
        codes[is_categorical] = np.nan_to_num(values.T[is_categorical] + 1)
    return Codes(codes, codes.max(axis=1) + 1)


def bin_target(target: Target, bins: Bins, strategy: Strategy = "quantile") -> np.ndarray:
    """The classes, or a continuous target cut into bins like any feature."""
    if target.is_classification:
        return target.values.astype(np.uint32)
    n_bins = _count_bins(bins, len(target.values), strategy)
    return _bin_numbers(target.values[None, :], n_bins, strategy)[0]


def _count_bins(bins: Bins, n_samples: int, strategy: Strategy) -> int:
    check_choice("strategy", strategy, ["quantile", "uniform"])
    if isinstance(bins, str):
        check_choice("bins", bins, ["sqrt", "sturges"])
        return max(
            2, int(np.ceil(np.sqrt(n_samples) if bins == "sqrt" else 1 + np.log2(n_samples)))
        )
    check_count("bins", bins, at_least=2)
    return int(min(bins, max(n_samples, 2)))


def _bin_numbers(features: np.ndarray, n_bins: int, strategy: Strategy) -> np.ndarray:
    codes = np.zeros(features.shape, dtype=np.uint32)
    step = max(1, CACHE_CELLS // features.shape[1])
    for start in range(0, len(features), step):
        block, own = (
            np.array(features[start : start + step], float, order="C"),
            codes[start : start + step],
        )
        _cut_dense(block, np.sort(block), n_bins, strategy == "uniform", own)
    return codes


@compiled
def _cut_dense(
    features: np.ndarray, ordered: np.ndarray, n_bins: int, uniform: bool, codes: np.ndarray
) -> None:
    for j in range(len(features)):
        _digitise(features[j], _edges(ordered[j], 0, n_bins, uniform), n_bins, codes[j])


@compiled
def _cut_sparse(
    stored: np.ndarray, starts: np.ndarray, n_samples: int, n_bins: int, uniform: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The code of each stored value, and of each feature's zeros."""
    codes, zero_codes = np.zeros(len(stored), np.uint32), np.zeros(len(starts) - 1, np.uint32)
    for j in range(len(zero_codes)):
        values = stored[starts[j] : starts[j + 1]]
        n_zeros = n_samples - len(values)
        ordered = np.sort(np.concatenate((values, np.zeros(min(n_zeros, 1)))))
        edges = _edges(ordered, max(n_zeros - 1, 0), n_bins, uniform)
        _digitise(values, edges, n_bins, codes[starts[j] : starts[j + 1]])
        zero_codes[j] = np.sum(edges < 0)
    return codes, zero_codes


@compiled
def _digitise(values: np.ndarray, edges: np.ndarray, n_bins: int, codes: np.ndarray) -> None:
    """A value's code is the number of edges that lie below it."""
    for edge in edges:
        for i in range(len(values)):
            codes[i] += values[i] > edge
    for i in range(len(values)):
        codes[i] = n_bins if np.isnan(values[i]) else codes[i]


@compiled
def _edges(ordered: np.ndarray, n_more_zeros: int, n_bins: int, uniform: bool) -> np.ndarray:
    """At most n_bins - 1 edges for a sorted feature, of whose zeros some may have been left out."""
    last = len(ordered) - 1
    while last > 0 and np.isnan(ordered[last]):  # missing values sort last
        last -= 1
    edges, n_rises = np.empty(n_bins), 0
    for i in range(last):
        if ordered[i + 1] > ordered[i]:
            edges[n_rises] = ordered[i]
            if (n_rises := n_rises + 1) == n_bins:
                break
    if n_rises < n_bins:  # few values: a bin for each
        return edges[:n_rises]
    n_negative = np.sum(ordered < 0) if n_more_zeros else 0
    for cut in range(1, n_bins + 1):
        rank = cut * (last + n_more_zeros) // n_bins
        edges[cut - 1] = ordered[rank - min(max(rank - n_negative, 0), n_more_zeros)]
    for cut in range(1, n_bins):
        if uniform:  # a value on an edge goes to the upper bin, however the edge is rounded
            edges[cut - 1] = ordered[0] + (ordered[last] - ordered[0]) * (cut / n_bins - 1e-9)
        elif edges[cut - 1] == edges[cut]:  # a value that fills several quantiles gets its own bin
            edges[cut - 1] = np.nextafter(edges[cut], -np.inf)
    return edges[:-1]
