"""Turning every column into small whole numbers that can be counted."""

from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from featsel.inputs import Target, as_mixed
from featsel.options import check_choice, check_count
from featsel.scaling import BLOCK_CELLS

Bins: TypeAlias = int | Literal["sqrt", "sturges"]
Strategy: TypeAlias = Literal["quantile", "uniform"]


def table_codes(table: pd.DataFrame, bins: Bins, strategy: Strategy = "quantile") -> np.ndarray:
    """Codes of shape (columns, rows). Blanks have a code of their own.

    Text, and numbers with at most `bins` values, are categories. Other numbers are cut into bins.
    """
    return codes_and_highest(table, bins, strategy)[0]


def codes_and_highest(
    table: pd.DataFrame, bins: Bins, strategy: Strategy
) -> tuple[np.ndarray, np.ndarray]:
    """The same with each column's highest code, which saves counting a second look."""
    n_bins = _count_bins(bins, len(table), strategy)
    if set(table.dtypes.to_numpy()) == {np.dtype(np.int64)}:
        integers = table.to_numpy().T
        # Small whole numbers are codes already. Read as unsigned, a negative one is huge.
        if (highest := integers.view(np.uint64).max(axis=1)).max() < n_bins:
            return np.ascontiguousarray(integers), highest
    values, is_category = as_mixed(table)
    codes = _number_codes(values.T, n_bins, strategy)
    codes[is_category] = np.nan_to_num(values.T[is_category] + 1)
    return codes, codes.max(axis=1)


def target_codes(target: Target, bins: Bins, strategy: Strategy = "quantile") -> np.ndarray:
    """The classes, or an amount cut into bins like any column."""
    if target.is_classes:
        return target.values.astype(np.uint32)
    n_bins = _count_bins(bins, len(target.values), strategy)
    return _number_codes(target.values[None, :], n_bins, strategy)[0]


def combine(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One code for each pair of codes that occurs."""
    pairs = first.astype(np.int64) * (int(second.max()) + 1) + second
    return pd.factorize(pairs)[0].astype(np.uint32)


def _number_codes(columns: np.ndarray, n_bins: int, strategy: Strategy) -> np.ndarray:
    codes = np.empty(columns.shape, dtype=np.uint32)
    step = max(1, BLOCK_CELLS // columns.shape[1])
    for start in range(0, len(columns), step):
        block = np.ascontiguousarray(columns[start : start + step])
        codes[start : start + step] = _cut(block, n_bins, strategy)
    return codes


def _count_bins(bins: Bins, n_rows: int, strategy: Strategy) -> int:
    check_choice("strategy", strategy, ["quantile", "uniform"])
    if isinstance(bins, str):
        check_choice("bins", bins, ["sqrt", "sturges"])
        return max(2, int(np.ceil(np.sqrt(n_rows) if bins == "sqrt" else 1 + np.log2(n_rows))))
    check_count("bins", bins, at_least=2)
    return min(bins, max(n_rows, 2))


def _cut(columns: np.ndarray, n_bins: int, strategy: Strategy) -> np.ndarray:
    """A value's code is the number of its column's edges that lie below it."""
    codes = np.zeros(columns.shape, dtype=np.min_scalar_type(n_bins))
    for edge in _edges(np.sort(columns, axis=1), n_bins, strategy).T:
        codes += (columns > edge[:, None]).view(np.uint8)
    codes[np.isnan(columns)] = n_bins
    return codes


def _edges(ordered: np.ndarray, n_bins: int, strategy: Strategy) -> np.ndarray:
    """The n_bins - 1 edges of each sorted column. Blanks sort last."""
    last = np.maximum((~np.isnan(ordered)).sum(axis=1, keepdims=True) - 1, 0)
    lowest, highest = ordered[:, :1], np.take_along_axis(ordered, last, axis=1)
    cuts = np.arange(1, n_bins)
    if strategy == "uniform":
        # A value on an edge goes to the upper bin, however the edge is rounded.
        edges = lowest + (highest - lowest) * (cuts / n_bins - 1e-9)
    else:
        edges = np.take_along_axis(ordered, cuts * last // n_bins, axis=1)
        # A value that fills several quantiles gets a bin to itself: one edge moves just below it.
        repeated = edges == np.hstack([edges[:, 1:], highest])
        edges = np.where(repeated, np.nextafter(edges, -np.inf), edges)

    rises = ordered[:, 1:] > ordered[:, :-1]
    for column in np.flatnonzero(rises.sum(axis=1) < n_bins):  # few values: a bin for each
        below_a_rise = ordered[column, :-1][rises[column]]
        edges[column] = np.inf
        edges[column, : len(below_a_rise)] = below_a_rise
    return edges
