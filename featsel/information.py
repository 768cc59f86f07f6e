"""Measures that count: entropy, information gain, mutual information and chi-squared."""

from collections.abc import Callable
from functools import reduce
from math import prod

import numpy as np
import pandas as pd

from featsel.binning import Bins, Strategy, codes_and_highest, combine, table_codes, target_codes
from featsel.counting import contingency_tables
from featsel.inputs import Column, Table, Task, check_column, check_data
from featsel.scaling import divide_or_zero
from featsel.selection import as_scores

MOST_CODES, MOST_COUNTS = 2**24, 2**16  # in one block of columns


def entropy(y: Column, *, bins: Bins = 10, task: Task = None) -> float:
    """The uncertainty of y in bits. Many distinct numbers are cut into bins, unless they are
    declared to be classes with `task="classification"`.

    Examples
    --------
    >>> entropy(["a", "a", "b", "c"])
    1.5
    """
    column = check_column(y)
    if task == "classification":
        column = column.astype("category")
    return entropy_of_codes(table_codes(column.to_frame(), bins)[0])


def information_gain(X: Table, y: Column, *, bins: Bins = 10, task: Task = None) -> float:
    """How many bits of y's entropy go when rows are grouped by all of X's columns together.

    Examples
    --------
    >>> information_gain([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    1.0
    """
    table, target = check_data(X, y, task)
    groups = reduce(combine, table_codes(table, bins))
    return gain_of_groups(groups, target_codes(target, bins))


def mutual_information(
    X: Table, y: Column, bins: Bins = 10, *, strategy: Strategy = "quantile", task: Task = None
) -> pd.Series:
    """The bits that each column, taken alone, shares with y.

    Parameters
    ----------
    bins
        A number, "sqrt" or "sturges". Text, and numbers with at most this many values, are
        categories, and a blank is one more. Other columns, and an amount in y, are cut into bins.
    strategy
        "quantile" puts equally many rows in each bin; "uniform" makes the bins equally wide.

    Examples
    --------
    >>> mutual_information([["a", 1], ["a", 2], ["b", 1], ["b", 2]], [0, 0, 1, 1]).tolist()
    [1.0, 0.0]
    """
    table, target = check_data(X, y, task)
    codes, highest = codes_and_highest(table, bins, strategy)
    bits = shared_bits(codes, target_codes(target, bins, strategy), highest)
    return as_scores(bits, table, "mutual information")


def chi_squared(
    X: Table, y: Column, bins: Bins = 10, *, strategy: Strategy = "quantile", task: Task = None
) -> pd.Series:
    """Pearson's statistic of each column's contingency table with y, without continuity
    correction. Columns become categories as in `mutual_information`.

    Examples
    --------
    >>> chi_squared([["a"], ["a"], ["b"], ["b"]], [0, 0, 1, 1]).tolist()
    [4.0]
    """
    table, target = check_data(X, y, task)
    codes, highest = codes_and_highest(table, bins, strategy)
    classes = target_codes(target, bins, strategy)
    scores = _for_each_table(chi_squared_of_tables, codes, classes, highest)
    return as_scores(scores, table, "chi-squared")


def entropy_of_codes(codes: np.ndarray) -> float:
    counts = np.bincount(codes)
    shares = counts[counts > 0] / len(codes)  # 0·log 0 = 0, so empty codes drop out
    return float(np.sum(shares * np.log2(1 / shares)))


def gain_of_groups(groups: np.ndarray, classes: np.ndarray) -> float:
    """H(y) − H(y | groups), where H(y | groups) = H(groups, y) − H(groups)."""
    remaining = entropy_of_codes(combine(groups, classes)) - entropy_of_codes(groups)
    return max(0.0, entropy_of_codes(classes) - remaining) if groups.any() else 0.0


def shared_bits(
    codes: np.ndarray, other: np.ndarray, highest: np.ndarray | None = None
) -> np.ndarray:
    """The mutual information of each coded column with one other."""
    highest = codes.max(axis=1) if highest is None else highest
    if (n_other := int(other.max())) > 32 and n_other * int(highest.max()) > 4 * len(other):
        # Most cells of the tables would be empty, so count only the pairs that occur.
        return np.array([gain_of_groups(column, other) for column in codes])
    return _for_each_table(bits_of_tables, codes, other, highest)


def expected_counts(observed: np.ndarray) -> np.ndarray:
    """What each table would hold if its column and the target were independent."""
    row_totals = observed.sum(axis=2, keepdims=True)
    class_totals = observed.sum(axis=1, keepdims=True)
    return row_totals * class_totals / observed[0].sum()


def chi_squared_of_tables(observed: np.ndarray) -> np.ndarray:
    expected = expected_counts(observed)
    return divide_or_zero((observed - expected) ** 2, expected).sum(axis=(1, 2))


def bits_of_tables(observed: np.ndarray) -> np.ndarray:
    ratio = divide_or_zero(observed, expected_counts(observed))
    logs = np.log2(np.where(observed > 0, ratio, 1))  # 0·log 0 = 0
    return (observed * logs).sum(axis=(1, 2)) / observed[0].sum()


def _for_each_table(
    statistic: Callable[[np.ndarray], np.ndarray],
    codes: np.ndarray,
    other: np.ndarray,
    highest: np.ndarray,
) -> np.ndarray:
    n_other = int(other.max()) + 1

    def of_block(first: int, last: int) -> np.ndarray:
        # A block's tables share a shape, so halving also keeps an ID from widening the others.
        shape = int(highest[first:last].max()) + 1, n_other
        width, middle = last - first, (first + last) // 2
        if width > 1 and (width * len(other) > MOST_CODES or width * prod(shape) > MOST_COUNTS):
            return np.concatenate([of_block(first, middle), of_block(middle, last)])
        return statistic(contingency_tables(codes[first:last], other, shape))

    return of_block(0, len(codes))
